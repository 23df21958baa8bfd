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
    r"""Settings that override what the reader detects. None means detect it from the content.

    Parameters
    ----------
    sheet : str, optional
        The name of a workbook's sheet, or its number counted from 1.
    encoding : str, optional
        A Python codec name, such as "cp1250".
    separator : str, optional
        One character, or a key of `SEPARATORS`.
    header : bool, optional
        Whether a row names the columns.
    skip_rows : int, optional
        Rows above the header (or the data, if there is no header), including blank ones.
    skip_footer : int, optional
        Non-blank rows to exclude at the end. 0 turns off summary and footnote detection.
    decimal : {".", ","}, optional
        The decimal mark of every column.
    day_first : bool, optional
        Whether ambiguous dates such as 01/02/2024 start with the day.
    missing : tuple of str
        Additional missing-value markers, such as "-200".
    columns : tuple of ColumnOptions
        Settings for individual columns.
    max_rows : int, optional
        Stop after this many rows, for a preview.
    exclude_doubtful : bool, optional
        Whether to exclude rows that may be a summary or a second table. None asks a question.

    Examples
    --------
    >>> from core.data.reading import read_text
    >>> read_text("1,2\n3,5", ReadOptions(separator=",", header=True)).table.names
    ('1', '2')
    """

    sheet: str | None = None
    encoding: str | None = None
    separator: str | None = None
    header: bool | None = None
    skip_rows: int | None = None
    skip_footer: int | None = None
    decimal: str | None = None
    day_first: bool | None = None
    missing: tuple[str, ...] = ()
    columns: tuple[ColumnOptions, ...] = ()
    max_rows: int | None = None
    exclude_doubtful: bool | None = None

    def with_column(self, name: str, **changes: Any) -> "ReadOptions":
        """Return a copy with `ColumnOptions` fields set for the column `name`."""
        before = next((each for each in self.columns if each.name == name), ColumnOptions(name))
        others = tuple(each for each in self.columns if each is not before)
        return replace(self, columns=(*others, replace(before, **changes)))

    def with_setting(self, column: str | None, setting: str) -> "ReadOptions":
        r"""Return a copy with one choice of a note or question applied.

        Parameters
        ----------
        column : str or None
            The note's `column`. None if it concerns the whole file.
        setting : str
            The `setting` of one of the note's `choices`, such as "day-first".

        Returns
        -------
        ReadOptions
            The options with which to read the file again.

        Examples
        --------
        >>> from core.data.reading import read_text
        >>> text = "day,sales\n01/02/2024,5\n03/04/2024,8"
        >>> reading = read_text(text).reading
        >>> [question] = reading.questions
        >>> options = reading.options.with_setting(question.column, "day-first")
        >>> read_text(text, options).reading.day_first
        True
        """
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
