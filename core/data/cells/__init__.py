"""Parse cell text as a number, a date, text or a missing value."""

from core.data.cells.columns import parse_column, parse_entry, retype

__all__ = ["parse_column", "parse_entry", "retype"]
