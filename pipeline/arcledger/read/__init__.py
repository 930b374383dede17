"""Recordings to rows, one for each step."""
