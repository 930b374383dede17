"""Whether two files are one play. This is rule 1 of docs/reference/totals.md, and no other package decides it.

An id decides where both have one. Without ids, one must be the start of the other, and a time or a thought must show
that this is no coincidence. Each module applies that to the evidence that its callers have:

- `files` to two contents of one path, before either is validated. The store asks it when a path is overwritten.
- `signs` to hashes, which are all that is left of a play that was forgotten or excluded.
- `sessions` to validated steps. `validate/identity/` asks it which files are copies and parts.
"""
