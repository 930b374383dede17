- id: arcledger-check
  name: arcledger check
  description: Check ARC-AGI-3 recordings and game metadata.
  entry: arcledger check
  language: python
  files: (^|/)metadata\.json$|\.jsonl(\.(gz|zst|xz|bz2))?$
  # It uses every core by itself, and compares the files with one another.
  require_serial: true
