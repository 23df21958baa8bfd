"""What the user asks of the reader, and what the reader answers."""

from dataclasses import dataclass, replace
from typing import Any

from core.data.cells.conventions import ColumnOptions
from core.data.table import Table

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
    # Filled rows below the data.
    skip_footer: int | None = None
    decimal: str | None = None
    day_first: bool | None = None
    # Marks for a missing value beside the usual ones, such as "-200".
    missing: tuple[str, ...] = ()
    columns: tuple[ColumnOptions, ...] = ()
    # Stop after this many rows, for a preview.
    max_rows: int | None = None

    def with_column(self, name: str, **changes: Any) -> "ReadOptions":
        """These options with `kind`, `decimal` or `day_first` set for one column."""
        before = next((each for each in self.columns if each.name == name), ColumnOptions(name))
        others = tuple(each for each in self.columns if each.name != name)
        return replace(self, columns=(*others, replace(before, **changes)))


@dataclass(frozen=True)
class Assumption:
    """Something that could be read two ways. Reading again with `options` takes the other."""

    # None when it concerns the whole file.
    column: str | None
    sentence: str
    # The label of a button: "Read as month first".
    alternative: str
    options: ReadOptions


@dataclass(frozen=True)
class Reading:
    """How a table was read. `notes` include the sentences of the `assumptions`."""

    options: ReadOptions = ReadOptions()
    sheets: tuple[str, ...] = ()
    sheet: str | None = None
    # None for a workbook, and the encoding also for the clipboard.
    encoding: str | None = None
    separator: str | None = None
    header: bool = True
    skip_rows: int = 0
    skip_footer: int = 0
    decimal: str = "."
    day_first: bool = False
    columns: tuple[ColumnOptions, ...] = ()
    summary: str = ""
    notes: tuple[str, ...] = ()
    assumptions: tuple[Assumption, ...] = ()


@dataclass(frozen=True)
class Loaded:
    table: Table
    reading: Reading
