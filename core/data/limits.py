"""Size limits. Larger files are refused immediately rather than exhausting memory."""

from core.errors import ReadError

MAX_FILE_BYTES = 2_000_000_000
# Outside the editor, files of this total size are streamed.
STREAMED_BYTES = 800_000_000
# The same as Excel's limit.
MAX_COLUMNS = 16_384
MAX_LINE_LENGTH = 4_000_000
# Rows times columns, empty cells included: each takes 8 bytes or more.
MAX_CELLS = 250_000_000
# Candidate summary rows, each of which is kept in memory to be checked.
MAX_SUMMARY_ROWS = 1_000_000
MAX_UNPACKED_BYTES = 1_000_000_000
# calamine holds the bounding rectangle of a sheet's cells, at 32 bytes per cell.
MAX_SHEET_CELLS = 25_000_000
# A file stores repeated text once, but libraries and exports copy it for each cell.
MAX_TEXT_BYTES = 400_000_000
# Stata, SPSS and ARFF files. Their values are held once by a library and once by the table.
MAX_DATASET_BYTES = 1_000_000_000
MAX_DATASET_CELLS = 50_000_000
# An SPSS file, with every string padded to its declared width.
MAX_PADDED_BYTES = 4_000_000_000


class TooLargeError(ReadError):
    """A text file is too large to hold in memory. It can still be read block by block."""


def check_text(size: int) -> None:
    if size > MAX_TEXT_BYTES:
        raise ReadError(
            f"The cells hold at least {size / 1e6:,.0f} MB of text, counting every repeat, and the "
            f"limit is {MAX_TEXT_BYTES / 1e6:,.0f} MB. Remove the columns with long texts."
        )


def check_dataset_bytes(size: int) -> None:
    if size > MAX_DATASET_BYTES:
        raise ReadError(
            f"The file is {size / 1e6:,.0f} MB, and the limit for its format is "
            f"{MAX_DATASET_BYTES / 1e6:,.0f} MB. Save fewer variables, or save it as CSV."
        )
