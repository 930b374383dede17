"""The originals, their history, and which of them the parameters select."""
