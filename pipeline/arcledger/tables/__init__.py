"""Rows to tables. `sql/` has one file a table, and `sql/internal/` the steps between them."""
