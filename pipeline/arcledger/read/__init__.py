"""Bytes to rows. This package decodes and measures; the schemas decide what is valid."""
