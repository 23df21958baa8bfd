"""A table of results as data, and its forms for a terminal, a spreadsheet and a document."""

import csv
import html
import io
import math
import re
import textwrap
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from operator import itemgetter
from typing import Self

from core.data.cells.marks import guarded
from core.data.table import spell
from core.wording import number

_SMALLEST_P_SHOWN = 1e-16
_P_DECIMALS = 4
_TERMINAL_WIDTH = 100


class PValue(float):
    """A probability, of which readers want few digits."""


class Rounded(float):
    """A number with the text that the window and reports show for it. Copies get every digit."""

    text: str

    def __new__(cls, value: float, text: str = "") -> Self:
        rounded = super().__new__(cls, value)
        rounded.text = text
        return rounded


# An int is a count. NaN is a number that does not hold, shown as a dash; None is a blank.
Cell = float | int | str | None


@dataclass(frozen=True)
class Heading:
    text: str
    # One sentence on what the column holds.
    tip: str = ""
    # A window that is too narrow for all columns hides those with the highest number first.
    optional: int = 0


@dataclass(frozen=True)
class Interval:
    """An estimate to plot. The ends are NaN if it has no interval."""

    centre: float
    low: float = math.nan
    high: float = math.nan

    @property
    def excludes_zero(self) -> bool:
        """Without an interval, whether the estimate itself is not 0."""
        return self.low > 0 or self.high < 0 if self.low < self.high else bool(self.centre)


@dataclass(frozen=True)
class Line:
    label: str
    cells: tuple[Cell, ...]
    tip: str = ""
    interval: Interval | None = None


@dataclass(frozen=True)
class ReportTable:
    """The first heading stands over the lines' labels. All text is plain."""

    title: str
    headings: tuple[Heading, ...]
    lines: tuple[Line, ...]
    # What a reader must know about the numbers, such as why some are missing.
    notes: tuple[str, ...] = ()
    # Set if the lines' intervals are to be plotted beside them.
    plot: Heading | None = None

    def cell(self, row: int, column: int) -> Cell:
        """Column 0 holds the labels."""
        line = self.lines[row]
        return line.cells[column - 1] if column else line.label

    def part(self, rows: Iterable[int], columns: Iterable[int]) -> "ReportTable":
        """Some lines and columns, with their labels and headings."""
        kept = [column for column in columns if column]
        lines = (
            Line(self.lines[row].label, tuple(self.cell(row, column) for column in kept))
            for row in rows
        )
        headings = tuple(self.headings[column] for column in (0, *kept))
        return ReportTable(self.title, headings, tuple(lines), self.notes)

    def sorted_by(self, column: int, *, descending: bool) -> "ReportTable":
        """Lines without a value in `column` come last either way."""

        def key(line: Line) -> tuple[object, ...] | None:
            cell = line.cells[column - 1] if column else line.label
            if isinstance(cell, str):
                # Runs of digits count as numbers, so that x2 comes before x10.
                parts = re.split(r"(\d{1,18})", cell.casefold())
                return 1, [int(part) if index % 2 else part for index, part in enumerate(parts)]
            return None if cell is None or math.isnan(cell) else (0, cell)

        keyed = [(key(line), line) for line in self.lines]
        known = sorted((p for p in keyed if p[0]), key=itemgetter(0), reverse=descending)
        lines = [line for _, line in known] + [line for found, line in keyed if not found]
        return replace(self, lines=tuple(lines))

    @property
    def plot_range(self) -> tuple[float, float]:
        """A range that holds zero and every interval."""
        intervals = filter(None, (line.interval for line in self.lines))
        ends = [end for each in intervals for end in (each.centre, each.low, each.high)]
        finite = [0.0, *(end for end in ends if abs(end) < 1e300)]
        return (min(finite), max(finite)) if any(finite) else (-1.0, 1.0)

    @property
    def grid(self) -> list[Sequence[Cell]]:
        """The headings, then each line."""
        headings = [heading.text for heading in self.headings]
        return [headings, *((line.label, *line.cells) for line in self.lines)]


def holds(cell: Cell) -> bool:
    """Whether it is a finite number."""
    return isinstance(cell, int | float) and math.isfinite(cell)


def shown(cell: Cell, digits: int = 4) -> str:
    """A cell to so many significant digits."""
    if cell is None or isinstance(cell, str):
        return cell or ""
    if isinstance(cell, int):
        return f"{cell:,}"
    if isinstance(cell, PValue):
        tiny = cell < _SMALLEST_P_SHOWN
        return f"<{number(_SMALLEST_P_SHOWN)}" if tiny else number(cell, digits // 2 + 1)
    return number(cell, digits, steady=isinstance(cell, Rounded))


def for_reading(cell: Cell, digits: int = 4) -> str:
    """A cell as the window and reports show it. `digits` applies to plain numbers."""
    if isinstance(cell, Rounded):
        return cell.text
    if isinstance(cell, PValue) and math.isfinite(cell):
        smallest = 10.0**-_P_DECIMALS
        return "<" * (cell < smallest) + f"{max(cell, smallest):.{_P_DECIMALS}f}"
    return shown(cell, digits)


def in_full(cell: Cell, decimal: str = ".") -> str:
    """A cell for a spreadsheet: every digit of a number, and text that cannot be a formula."""
    if cell is None or isinstance(cell, str):
        return guarded(cell or "")
    return spell(float(cell)).replace(".", decimal) if math.isfinite(cell) else ""


def as_text(table: ReportTable, digits: int = 6) -> str:
    """Aligned columns under the title, then the notes."""
    grid = [[" ".join(shown(cell, digits).split()) for cell in row] for row in table.grid]
    first, *others = (max(map(len, column)) for column in zip(*grid, strict=True))
    rows = (
        "  ".join([label.ljust(first), *map(str.rjust, cells, others)]).rstrip()
        for label, *cells in (grid if table.lines else [])
    )
    return "\n".join([table.title, *(f"  {row}" for row in rows), *map(wrapped, table.notes)])


def wrapped(sentence: str) -> str:
    """A sentence for a terminal, indented under its title."""
    return textwrap.fill(
        sentence,
        _TERMINAL_WIDTH,
        initial_indent="  ",
        subsequent_indent="    ",
        break_long_words=False,
        break_on_hyphens=False,
    )


def as_tsv(table: ReportTable, decimal: str = ".") -> str:
    text = io.StringIO()
    writer = csv.writer(text, delimiter="\t", lineterminator="\n")
    writer.writerows([in_full(cell, decimal) for cell in row] for row in table.grid)
    return text.getvalue()


def as_html(table: ReportTable, digits: int = 6, *, paste_decimal: str | None = None) -> str:
    """A <table> with its notes below.

    With `paste_decimal`, it is for the clipboard, where spreadsheets prefer HTML to plain text:
    numbers are spelled so that they read as numbers, and text so that it stays text.
    """

    def content(cell: Cell) -> tuple[str, str]:
        if paste_decimal is None:
            return "", shown(cell, digits)
        if not isinstance(cell, float):
            return " style=\"mso-number-format:'\\@'\"" * isinstance(cell, str), in_full(cell)
        if not math.isfinite(cell):
            return "", ""
        # A document shows the rounded text; Excel and LibreOffice take the attributes.
        full = in_full(cell)
        rounded = f"{cell:.{digits}g}".replace(".", paste_decimal)
        return f' x:num="{full}" sdval="{full}"', rounded

    def row(cells: Sequence[Cell], tag: str) -> str:
        parts = (
            f'<{tag} align="{"right" if column else "left"}"{extra}>{html.escape(text)}</{tag}>'
            for column, (extra, text) in enumerate(map(content, cells))
        )
        return f"<tr>{''.join(parts)}</tr>"

    head, *lines = table.grid
    body = "\n".join(row(line, "td") for line in lines)
    notes = (note if paste_decimal is None else guarded(note) for note in table.notes)
    return (
        f'<table cellpadding="3"><thead>{row(head, "th")}</thead>\n<tbody>{body}</tbody></table>'
        + "".join(f"\n<p>{html.escape(note)}</p>" for note in notes)
    )
