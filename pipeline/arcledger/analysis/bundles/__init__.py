"""One agent's result in a zip, with all that is needed to compute it again."""
