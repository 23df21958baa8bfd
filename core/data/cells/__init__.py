"""What the text of a cell means: a number, a date, a word, or nothing."""

from core.data.cells.columns import parse_column, parse_entry, retype

__all__ = ["parse_column", "parse_entry", "retype"]
