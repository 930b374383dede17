"""The endings of packed files."""

import re

COMPRESSED = re.compile(r"\.(gz|zstd?|bz2|xz)$", re.IGNORECASE)
ARCHIVE = re.compile(r"\.(zip|tgz|tar(\.(gz|zstd?|bz2|xz))?)$", re.IGNORECASE)
