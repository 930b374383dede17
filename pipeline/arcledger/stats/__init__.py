"""What chance explains. These functions take arrays of scores, and know nothing of files or tables."""
