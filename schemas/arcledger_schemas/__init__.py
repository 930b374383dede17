"""What valid ARC-AGI-3 data looks like: the pandera models and the finding codes.

Import the module you need. `domain` and `codes` load without pandera.
"""
