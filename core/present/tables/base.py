"""A table of results as data, and its forms for a terminal, a spreadsheet and a document."""

import csv
import html
import io
import math
import textwrap
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from core.data.cells.marks import guarded
from core.data.table import spell
from core.wording import number

_SMALLEST_P_SHOWN = 1e-16
_TERMINAL_WIDTH = 100


class PValue(float):
    """A probability, of which readers want few digits."""


# An int is a count. NaN is a number that does not hold, shown as a dash; None is a blank.
Cell = float | int | str | None


@dataclass(frozen=True)
class Heading:
    text: str
    # One sentence on what the column holds.
    tip: str = ""


@dataclass(frozen=True)
class Line:
    label: str
    cells: tuple[Cell, ...]
    tip: str = ""


@dataclass(frozen=True)
class ReportTable:
    """The first heading stands over the lines' labels. All text is plain."""

    title: str
    headings: tuple[Heading, ...]
    lines: tuple[Line, ...]
    # What a reader must know about the numbers, such as why some are missing.
    notes: tuple[str, ...] = ()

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

    @property
    def grid(self) -> list[Sequence[Cell]]:
        """The headings, then each line."""
        headings = [heading.text for heading in self.headings]
        return [headings, *((line.label, *line.cells) for line in self.lines)]


def shown(cell: Cell, digits: int = 4) -> str:
    """A cell as people read it."""
    if cell is None or isinstance(cell, str):
        return cell or ""
    if isinstance(cell, int):
        return f"{cell:,}"
    if isinstance(cell, PValue):
        tiny = cell < _SMALLEST_P_SHOWN
        return f"<{number(_SMALLEST_P_SHOWN)}" if tiny else number(cell, digits // 2 + 1)
    return number(cell, digits)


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
