"""What the user asks of the reader."""

from dataclasses import dataclass, replace
from typing import Any

from core.data.cells.conventions import ColumnOptions
from core.data.cells.settings import column_setting

# Any run of spaces and tabs; a tab or two spaces or more; none at all.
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
    # Filled rows below the data. With 0, no row is taken for a summary or a footnote.
    skip_footer: int | None = None
    decimal: str | None = None
    day_first: bool | None = None
    # Marks for a missing value beside the usual ones, such as "-200".
    missing: tuple[str, ...] = ()
    columns: tuple[ColumnOptions, ...] = ()
    # Stop after this many rows, for a preview.
    max_rows: int | None = None
    # Whether to exclude the rows that may be a summary or another table.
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
        # The names change with the layout, so what was said about columns no longer applies.
        header = {"header": True, "start": None}.get(name, False)
        separator = "," if name == "split-commas" else self.separator
        return replace(self, columns=(), header=header, skip_rows=int(value), separator=separator)

    def has_layout_of(self, other: "ReadOptions") -> bool:
        """Whether both cut a file into the same rows and cells, however they read those."""
        names = ("sheet", "encoding", "separator", "header", "skip_rows", "skip_footer")
        return all(getattr(self, name) == getattr(other, name) for name in names)
