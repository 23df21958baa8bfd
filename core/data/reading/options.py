"""The options that override what the reader detects."""

from dataclasses import dataclass, replace
from typing import Any

from core.data.cells.conventions import ColumnOptions
from core.data.cells.settings import column_setting

# Separators: any run of whitespace; a tab or at least two spaces; no separator.
SPACES, WIDE_SPACES, ONE_COLUMN = " ", "  ", ""
SEPARATORS = {
    "\t": "tabs",
    ";": "semicolons",
    "|": "bars",
    ",": "commas",
    SPACES: "spaces",
    WIDE_SPACES: "wide spaces",
    ONE_COLUMN: "one column",
}


@dataclass(frozen=True)
class ReadOptions:
    """Overrides. None leaves a choice to the content."""

    sheet: str | None = None
    encoding: str | None = None
    # One character, or a key of SEPARATORS.
    separator: str | None = None
    header: bool | None = None
    # Rows above the header (or the data, if there is none), empty ones included.
    skip_rows: int | None = None
    # Non-blank rows to exclude at the end. 0 turns off summary and footnote detection.
    skip_footer: int | None = None
    decimal: str | None = None
    day_first: bool | None = None
    # Additional missing-value markers, such as "-200".
    missing: tuple[str, ...] = ()
    columns: tuple[ColumnOptions, ...] = ()
    # Stop after this many rows, for a preview.
    max_rows: int | None = None
    # Whether to exclude rows that may be a summary or a second table.
    exclude_doubtful: bool | None = None

    def with_column(self, name: str, **changes: Any) -> "ReadOptions":
        """These options with fields of `ColumnOptions` set for one column."""
        before = next((each for each in self.columns if each.name == name), ColumnOptions(name))
        others = tuple(each for each in self.columns if each is not before)
        return replace(self, columns=(*others, replace(before, **changes)))

    def with_setting(self, column: str | None, setting: str) -> "ReadOptions":
        """These options with a `Choice` taken, for a column or for the whole file."""
        if column is not None:
            return self.with_column(column, **column_setting(setting))
        name, _, value = setting.partition(":")
        if name in ("include-rows", "exclude-rows"):
            return replace(self, exclude_doubtful=name == "exclude-rows")
        if name == "keep-totals":
            return replace(self, skip_footer=0)
        if name in ("missing", "keep-codes"):
            return replace(self, missing=(*self.missing, value))
        # A new layout changes the column names, so per-column options are dropped.
        header = {"header": True, "start": None}.get(name, False)
        separator = "," if name == "split-commas" else self.separator
        return replace(self, columns=(), header=header, skip_rows=int(value), separator=separator)

    def has_layout_of(self, other: "ReadOptions") -> bool:
        """Return whether both options split a file into the same rows and cells."""
        names = ("sheet", "encoding", "separator", "header", "skip_rows", "skip_footer")
        return all(getattr(self, name) == getattr(other, name) for name in names)
