"""Rows to findings, by the schemas."""
