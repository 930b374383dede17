"""The limits on input, each far above real use."""

LINE_BYTES = 64 * 2**20
FILE_BYTES = 16 * 2**30
FILE_LINES = 2_000_000
BAD_LINES = 1_000
NESTING = 200
CONTAINERS = 500_000  # Arrays and objects in one line or document. The engine's longest frame has 65,000.
DOCUMENT_BYTES = 64 * 2**20
LOG_BYTES = 512 * 2**20  # A mapping gets each file as one text.
ARCHIVE_MEMBERS = 200_000
ARCHIVE_EXPANSION = 1_000
ARCHIVE_FREE_BYTES = 2**30  # An archive may unpack to this much whatever its own size.
