"""Align ragged rows to the table's columns. Non-data rows are kept, with a `Reason`."""

from collections.abc import Sequence
from dataclasses import dataclass, field

from core.data import limits
from core.data.cells.marks import COMMENT_SIGNS, trimmed
from core.data.reading.captions import is_footnote
from core.data.reading.layout import Layout, captions
from core.data.reading.other_tables import ROWS_COMPARED, other_table_reason
from core.data.reading.rows import (
    TOKENS,
    WORD,
    Row,
    filled_count,
    is_blank,
    is_comment,
    is_repeat_of,
    is_ruled_line,
    outline,
    texts_of,
    unquoted,
    value_count,
)
from core.data.table import Reason
from core.errors import ReadError
from core.wording import quoted

# Placeholder for a numeric or date cell of a sheet. No trimmed text equals it.
_A_VALUE = "\0"
_LONGEST_FOOTER = 100


@dataclass
class Tidy:
    """The non-blank rows of a block, each at the table's width. Indices are zero-based."""

    rows: list[Row] = field(default_factory=list)
    reasons: dict[int, Reason] = field(default_factory=dict)
    # Text beyond the last column.
    overflow: dict[int, str] = field(default_factory=dict)
    # Rows with too few cells, and rows in which text containing the separator was rejoined.
    short: list[int] = field(default_factory=list)
    joined: list[int] = field(default_factory=list)
    # Rows that follow a blank line.
    gaps: list[int] = field(default_factory=list)
    # Each row's index among all rows of the block, blank ones included.
    places: list[int] = field(default_factory=list)


def tidy_rows(rows: Sequence[Row], lines: Sequence[str], layout: Layout, start: int) -> Tidy:
    """Align `rows[start:]`. `lines` is needed only for fixed-width files."""
    width = len(layout.names)
    most_rows = limits.MAX_SHEET_CELLS // width
    if len(rows) > most_rows and sum(map(any, rows)) > most_rows:
        raise ReadError(f"The table has {width:,} columns, but most rows have far fewer.")
    tidy, names = Tidy(), {name.casefold() for name in layout.header}
    for index in range(start, len(rows)):
        row = rows[index]
        first = row[0] if row else ""
        text = trimmed(first).casefold() if isinstance(first, str) else _A_VALUE
        is_plain = text and not text.startswith(COMMENT_SIGNS) and text not in names
        if not is_plain or len(row) != width:
            if is_blank(row):
                tidy.gaps += [len(tidy.rows)] * (tidy.gaps[-1:] != [len(tidy.rows)])
                continue
            if text in names and _is_header(row, layout):
                tidy.reasons[len(tidy.rows)] = Reason.HEADER
            elif is_comment(row, None if layout.profile.spaced and text[:2] in "# " else width):
                tidy.reasons[len(tidy.rows)] = Reason.NOTE
            if len(row) != width:
                row = _fitted(row, lines[index] if layout.spans else "", layout, tidy)
        tidy.rows.append(row)
        tidy.places.append(index)
    gaps = [gap for gap in tidy.gaps if 0 < gap < len(tidy.rows)]
    # Ignore the gaps in a double-spaced file.
    tidy.gaps = gaps if 2 * len(gaps) < len(tidy.rows) else []
    return tidy


def other_table_start(
    tidy: Tidy, layout: Layout, idle: Sequence[int], *, is_first: bool
) -> tuple[int, Reason] | None:
    """Return the row where a second table starts and its `Reason`, or None."""
    rows, reasons = tidy.rows, tidy.reasons
    for start in sorted({*tidy.gaps, *idle})[-_LONGEST_FOOTER:] if layout.header else ():
        if reasons.get(start) in (Reason.HEADER, Reason.UNITS):
            continue
        at = start
        while at < min(start + 3, len(rows) - 1) and filled_count(outline(rows[at])) == 1:
            at += 1
        above, below = (
            [rows[row] for row in part if row not in reasons or reasons[row] is Reason.UNPLACED]
            for part in (
                range(max(0, start - ROWS_COMPARED), start),
                range(at + 1, min(at + ROWS_COMPARED, len(rows))),
            )
        )
        if not is_first and start < ROWS_COMPARED:
            # The rows above are in the previous block, which is parsed separately.
            above = [*layout.reference_rows, *above]
        is_apart, profile = start in tidy.gaps or at > start, layout.profile
        reason = other_table_reason(
            above, rows[at], below, profile, layout.header, is_apart=is_apart
        )
        if reason:
            return start, reason
    return None


def mark_footnotes(tidy: Tidy, layout: Layout) -> None:
    rows = tidy.rows
    last_gap = max(tidy.gaps, default=len(rows))
    for row in range(len(rows) - 1, max(0, len(rows) - _LONGEST_FOOTER), -1):
        if tidy.reasons.get(row, Reason.UNPLACED) is Reason.UNPLACED:
            is_apart = row in tidy.gaps or last_gap < row < last_gap + 5
            verdict = is_footnote(rows[row], layout.profile, is_apart=is_apart)
            if verdict:
                tidy.reasons[row] = Reason.NOTE
            elif verdict is not None:
                return


def _is_header(row: Row, layout: Layout) -> bool:
    """Return whether a row repeats the header. Text or years can equal it and still be data."""
    has_misfits = layout.profile.compare(outline(row))[1] > 0
    if not has_misfits or is_repeat_of(layout.header, row):
        return has_misfits
    if sorted(map(str.casefold, texts_of(row))) == sorted(map(str.casefold, layout.header)):
        raise ReadError(
            f"The row {quoted(captions([row])[0][:60])} repeats the header in another order, so "
            "the columns change places below it. Put the parts in one order, or in separate files."
        )
    return False


def _fitted(row: Row, line: str, layout: Layout, tidy: Tidy) -> Row:
    """Pad or merge a row to the table's width, recording any overflow in `aligned`."""
    width, profile, number = len(layout.names), layout.profile, len(tidy.rows)
    cells, glue = texts_of(row), " " if profile.spaced else layout.separator or " "
    padded = [*row[:width], *[""] * (width - len(row))]
    surplus = glue.join(cells[width:]).strip(glue)
    has_values = profile.compare(profile.lenient(row) or outline(row))[0] > 0
    if number in tidy.reasons or is_ruled_line(row):
        tidy.reasons.setdefault(number, Reason.NOTE)
    elif len(cells) > width and not surplus:
        return padded
    elif len(cells) > width and (joined := _joined(cells, layout)):
        tidy.joined += [number] * (not profile.spaced)
        return joined
    elif len(cells) < width and (lined_up := _lined_up(line, layout)):
        return lined_up
    elif profile.valued and not has_values and not value_count(outline(row)):
        tidy.reasons[number] = Reason.NOTE
    elif len(cells) < width and not profile.spaced:
        if any(layout.is_named[len(cells) :]) or profile.letters[len(cells) :].strip(WORD):
            tidy.short.append(number)
    else:
        is_remark = surplus and (not value_count(outline(cells[width:])) or surplus[0] == "#")
        if not is_remark or profile.compare(outline(padded))[1]:
            tidy.reasons[number] = Reason.UNPLACED
    if profile.spaced and tidy.reasons.get(number) is Reason.NOTE:
        return [" ".join(cells), *[""] * (width - 1)]
    if surplus:
        tidy.overflow[number] = surplus
    return padded


def _joined(cells: list[str], layout: Layout) -> list[str] | None:
    """Rejoin extra cells into one text cell, if the other cells then match their columns."""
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
    """Assign the cells of a short fixed-width line to the columns that they overlap."""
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
