"""Read a file or clipboard text into a table."""

from core.data.cells.conventions import ColumnOptions
from core.data.reading.load import read_table, read_text
from core.data.reading.options import SEPARATORS, ReadOptions
from core.data.reading.result import Assumption, Loaded, Reading

__all__ = [
    "SEPARATORS",
    "Assumption",
    "ColumnOptions",
    "Loaded",
    "ReadOptions",
    "Reading",
    "read_table",
    "read_text",
]
