"""Questions that are answered from the tables and the originals."""
