"""Where files come from: folders, archives, URLs, the API and the published catalogue."""
