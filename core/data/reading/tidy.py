"""Rows of any length into columns, with an account of each row that did not fit."""

from collections.abc import Sequence
from dataclasses import dataclass, field

from core.data import limits
from core.data.cells.marks import COMMENT_SIGNS, trimmed
from core.data.reading.captions import footer_start
from core.data.reading.layout import Layout, captions
from core.data.reading.rows import (
    TOKENS,
    WORD,
    Row,
    is_blank,
    is_comment,
    is_repeat_of,
    is_ruled_line,
    outline,
    texts_of,
    unquoted,
    value_count,
)
from core.data.reading.totals import speaks_of_sum
from core.errors import ReadError
from core.wording import quoted

# Stands for a cell that a sheet holds as a number or a date. No trimmed text equals it.
_A_VALUE = "\0"


@dataclass
class Occurrences:
    """How many rows show something, and the first of them, counting the table's rows from 0."""

    count: int = 0
    first: int = 0

    def __bool__(self) -> bool:
        return self.count > 0

    def add(self, row: int, count: int = 1) -> None:
        self.first = self.first if self else row
        self.count += count

    def extend(self, other: "Occurrences", first_row: int) -> None:
        self.add(first_row + other.first, other.count)


@dataclass
class Oddities:
    comments: int = 0
    repeated_headers: int = 0
    subtotals: int = 0
    # Rows that ended early, and whose last cells are empty.
    short: Occurrences = field(default_factory=Occurrences)
    # Rows with a text that held the separator.
    joined: Occurrences = field(default_factory=Occurrences)
    # Rows whose cells cannot be told apart. Their whole text is in the first cell.
    unplaced: Occurrences = field(default_factory=Occurrences)
    # Rows with words after their last cell, and one such remark.
    remarked: Occurrences = field(default_factory=Occurrences)
    remark: str = ""
    footer: tuple[str, ...] = ()
    footer_rows: int = 0
    footer_has_values: bool = False

    def extend(self, other: "Oddities", first_row: int) -> None:
        self.comments += other.comments
        self.repeated_headers += other.repeated_headers
        self.subtotals += other.subtotals
        for name in ("short", "joined", "unplaced", "remarked"):
            getattr(self, name).extend(getattr(other, name), first_row)
        self.remark = self.remark or other.remark
        self.footer += other.footer
        self.footer_rows += other.footer_rows
        self.footer_has_values |= other.footer_has_values


def tidy_rows(
    rows: Sequence[Row], lines: Sequence[str], layout: Layout, *, is_first: bool, is_last: bool
) -> tuple[list[Row], Oddities]:
    """The rows of data, each as wide as the table. `lines` is needed if columns are lined up."""
    odd = Oddities()
    if is_last:
        rows = _without_footer(rows, layout, odd, is_whole=is_first)
    width = len(layout.names)
    most_rows = limits.MAX_SHEET_CELLS // width
    if len(rows) > most_rows and sum(map(any, rows)) > most_rows:
        raise ReadError(f"The table has {width:,} columns, but most rows have far fewer.")
    spaced, labels = layout.profile.spaced, layout.subtotal_column
    names = {name.casefold() for name in layout.header}
    tidy: list[Row] = []
    for index, row in enumerate(rows):
        first = row[0] if row else ""
        start = trimmed(first).casefold() if isinstance(first, str) else _A_VALUE
        is_plain = start and not start.startswith(COMMENT_SIGNS) and start not in names
        if labels is not None and speaks_of_sum("".join(texts_of(row[labels : labels + 1]))):
            odd.subtotals += 1
        elif is_plain and len(row) == width:
            tidy.append(row)
        elif is_blank(row) or (len(row) != width and is_ruled_line(row)):
            continue
        elif start in names and _is_header(row, layout):
            odd.repeated_headers += 1
        elif is_comment(row, None if spaced and start[:2] in "# " else width):
            odd.comments += 1
        elif len(row) == width:
            tidy.append(row)
        else:
            line = lines[index] if layout.spans else ""
            tidy.append(_fitted(row, line, layout, odd, len(tidy)))
    return tidy, odd


def _is_header(row: Row, layout: Layout) -> bool:
    """A row of text or of years may equal the header and still be data."""
    has_misfits = layout.profile.compare(outline(row))[1] > 0
    if not has_misfits or is_repeat_of(layout.header, row):
        return has_misfits
    if sorted(map(str.casefold, texts_of(row))) == sorted(map(str.casefold, layout.header)):
        raise ReadError(
            f"The row {quoted(captions([row])[0][:60])} repeats the header in another order, so "
            "the columns change places below it. Put the parts in one order, or in separate files."
        )
    return False


def _without_footer(
    rows: Sequence[Row], layout: Layout, odd: Oddities, *, is_whole: bool
) -> Sequence[Row]:
    if layout.skip_footer is None:
        end = footer_start(rows, layout.profile, layout.header, is_whole=is_whole)
    else:
        filled = [index for index, row in enumerate(rows) if not is_blank(row)]
        end = [*filled, len(rows)][max(0, len(filled) - layout.skip_footer)]
    footer = [row for row in rows[end:] if not is_blank(row)]
    odd.footer, odd.footer_rows = captions(footer), len(footer)
    odd.footer_has_values = any(layout.profile.compare(outline(row))[0] for row in footer)
    return rows[:end]


def _fitted(row: Row, line: str, layout: Layout, odd: Oddities, number: int) -> Row:
    width = len(layout.names)
    cells = texts_of(row)
    if len(cells) < width and not layout.profile.spaced:
        if any(layout.is_named[len(cells) :]) or layout.profile.letters[len(cells) :].strip(WORD):
            odd.short.add(number)
        return cells + [""] * (width - len(cells))
    if len(cells) > width:
        if not any(cells[width:]):
            return cells[:width]
        if joined := _joined(cells, layout):
            if not layout.profile.spaced:
                odd.joined.add(number)
            return joined
        is_remark = not value_count(outline(cells[width:])) or cells[width].startswith("#")
        if is_remark and not layout.profile.compare(outline(cells[:width]))[1]:
            odd.remarked.add(number)
            odd.remark = odd.remark or " ".join(cells[width:]).strip()
            return cells[:width]
    elif lined_up := _lined_up(line, layout):
        return lined_up
    odd.unplaced.add(number)
    return [" | ".join(cells)] + [""] * (width - 1)


def _joined(cells: list[str], layout: Layout) -> list[str] | None:
    """The row with its surplus put back into one text, if the values then fall into place."""
    profile = layout.profile
    surplus = len(cells) - profile.width
    glue = " " if profile.spaced else f"{layout.separator} "
    for place, letter in enumerate(profile.letters):
        pieces = cells[place : place + surplus + 1]
        is_tail = profile.spaced and place == profile.width - 1
        if letter != WORD or (value_count(outline(pieces)) and not is_tail):
            continue
        text = glue.join(filter(None, pieces))
        joined = [*cells[:place], text, *cells[place + surplus + 1 :]]
        if all(pieces[:-1]) and not profile.compare(outline(joined))[1]:
            return joined
    return None


def _lined_up(line: str, layout: Layout) -> list[str] | None:
    """The cells of a line with gaps, each under the one column that it overlaps."""
    if not layout.spans or layout.separator is None:
        return None
    cells = [""] * len(layout.spans)
    for token in TOKENS[layout.separator].finditer(line.expandtabs()):
        places = [
            place
            for place, (start, end) in enumerate(layout.spans)
            if token.start() < end and start < token.end()
        ]
        if len(places) != 1 or cells[places[0]]:
            return None
        cells[places[0]] = unquoted(token[0])
    return cells
