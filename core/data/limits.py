"""How much Springline opens. Past these, it refuses at once rather than run out of memory."""

from core.errors import ReadError

MAX_FILE_BYTES = 2_000_000_000
# Where nobody edits, files of this size together are fitted block by block.
STREAMED_BYTES = 800_000_000
# As many as a spreadsheet has.
MAX_COLUMNS = 16_384
MAX_LINE_LENGTH = 4_000_000
# Rows times columns, empty cells included: each takes 8 bytes or more.
MAX_CELLS = 250_000_000
MAX_UNPACKED_BYTES = 1_000_000_000
# Workbook libraries hold the whole rectangle around a sheet's cells, at 32 bytes each.
MAX_SHEET_CELLS = 25_000_000


class TooLargeError(ReadError):
    """A text file is too large to hold in memory. It can still be read block by block."""
