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
    cell_types,
    filled_count,
    is_blank,
    is_comment,
    is_repeat_of,
    is_ruled_line,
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
class AlignedRows:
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
    source_rows: list[int] = field(default_factory=list)


def align_rows(
    rows: Sequence[Row], lines: Sequence[str], layout: Layout, start: int
) -> AlignedRows:
    """Align `rows[start:]`. `lines` is needed only for fixed-width files."""
    width = len(layout.names)
    most_rows = limits.MAX_SHEET_CELLS // width
    if len(rows) > most_rows and sum(map(any, rows)) > most_rows:
        raise ReadError(f"The table has {width:,} columns, but most rows have far fewer.")
    aligned, names = AlignedRows(), {name.casefold() for name in layout.header}
    for index in range(start, len(rows)):
        row = rows[index]
        first = row[0] if row else ""
        text = trimmed(first).casefold() if isinstance(first, str) else _A_VALUE
        is_plain = text and not text.startswith(COMMENT_SIGNS) and text not in names
        if not is_plain or len(row) != width:
            if is_blank(row):
                aligned.gaps += [len(aligned.rows)] * (aligned.gaps[-1:] != [len(aligned.rows)])
                continue
            if text in names and _is_header(row, layout):
                aligned.reasons[len(aligned.rows)] = Reason.HEADER
            elif is_comment(row, None if layout.profile.spaced and text[:2] in "# " else width):
                aligned.reasons[len(aligned.rows)] = Reason.NOTE
            if len(row) != width:
                row = _fit_to_width(row, lines[index] if layout.spans else "", layout, aligned)
        aligned.rows.append(row)
        aligned.source_rows.append(index)
    gaps = [gap for gap in aligned.gaps if 0 < gap < len(aligned.rows)]
    # Ignore the gaps in a double-spaced file.
    aligned.gaps = gaps if 2 * len(gaps) < len(aligned.rows) else []
    return aligned


def other_table_start(
    aligned: AlignedRows, layout: Layout, valueless: Sequence[int], *, is_first: bool
) -> tuple[int, Reason] | None:
    """Return the row where a second table starts and its `Reason`, or None."""
    rows, reasons = aligned.rows, aligned.reasons
    for start in sorted({*aligned.gaps, *valueless})[-_LONGEST_FOOTER:] if layout.header else ():
        if reasons.get(start) in (Reason.HEADER, Reason.UNITS):
            continue
        at = start
        while at < min(start + 3, len(rows) - 1) and filled_count(cell_types(rows[at])) == 1:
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
        is_apart, profile = start in aligned.gaps or at > start, layout.profile
        reason = other_table_reason(
            above, rows[at], below, profile, layout.header, is_apart=is_apart
        )
        if reason:
            return start, reason
    return None


def mark_footnotes(aligned: AlignedRows, layout: Layout) -> None:
    rows = aligned.rows
    last_gap = max(aligned.gaps, default=len(rows))
    for row in range(len(rows) - 1, max(0, len(rows) - _LONGEST_FOOTER), -1):
        if aligned.reasons.get(row, Reason.UNPLACED) is Reason.UNPLACED:
            is_apart = row in aligned.gaps or last_gap < row < last_gap + 5
            verdict = is_footnote(rows[row], layout.profile, is_apart=is_apart)
            if verdict:
                aligned.reasons[row] = Reason.NOTE
            elif verdict is not None:
                return


def _is_header(row: Row, layout: Layout) -> bool:
    """Return whether a row repeats the header. Text or years can equal it and still be data."""
    has_misfits = layout.profile.compare(cell_types(row))[1] > 0
    if not has_misfits or is_repeat_of(layout.header, row):
        return has_misfits
    if sorted(map(str.casefold, texts_of(row))) == sorted(map(str.casefold, layout.header)):
        raise ReadError(
            f"The row {quoted(captions([row])[0][:60])} repeats the header in another order, so "
            "the columns below it do not match. Give both parts the same column order, or save "
            "them as separate files."
        )
    return False


def _fit_to_width(row: Row, line: str, layout: Layout, aligned: AlignedRows) -> Row:
    """Pad or merge a row to the table's width, recording any overflow in `aligned`."""
    width, profile, number = len(layout.names), layout.profile, len(aligned.rows)
    cells, joiner = texts_of(row), " " if profile.spaced else layout.separator or " "
    padded = [*row[:width], *[""] * (width - len(row))]
    surplus = joiner.join(cells[width:]).strip(joiner)
    has_values = profile.compare(profile.lenient_types(row) or cell_types(row))[0] > 0
    if number in aligned.reasons or is_ruled_line(row):
        aligned.reasons.setdefault(number, Reason.NOTE)
    elif len(cells) > width and not surplus:
        return padded
    elif len(cells) > width and (joined := _joined(cells, layout)):
        aligned.joined += [number] * (not profile.spaced)
        return joined
    elif len(cells) < width and (fixed_width := _split_fixed_width(line, layout)):
        return fixed_width
    elif profile.value_columns and not has_values and not value_count(cell_types(row)):
        aligned.reasons[number] = Reason.NOTE
    elif len(cells) < width and not profile.spaced:
        if any(layout.is_named[len(cells) :]) or profile.types[len(cells) :].strip(WORD):
            aligned.short.append(number)
    else:
        is_remark = surplus and (not value_count(cell_types(cells[width:])) or surplus[0] == "#")
        if not is_remark or profile.compare(cell_types(padded))[1]:
            aligned.reasons[number] = Reason.UNPLACED
    if profile.spaced and aligned.reasons.get(number) is Reason.NOTE:
        return [" ".join(cells), *[""] * (width - 1)]
    if surplus:
        aligned.overflow[number] = surplus
    return padded


def _joined(cells: list[str], layout: Layout) -> list[str] | None:
    """Rejoin extra cells into one text cell, if the other cells then match their columns."""
    profile = layout.profile
    surplus = len(cells) - profile.width
    joiner = " " if profile.spaced else f"{layout.separator} "
    for position, cell_type in enumerate(profile.types):
        pieces = cells[position : position + surplus + 1]
        is_tail = profile.spaced and position == profile.width - 1
        if cell_type != WORD or (value_count(cell_types(pieces)) and not is_tail):
            continue
        text = joiner.join(filter(None, pieces))
        joined = [*cells[:position], text, *cells[position + surplus + 1 :]]
        if all(pieces[:-1]) and not profile.compare(cell_types(joined))[1]:
            return joined
    return None


def _split_fixed_width(line: str, layout: Layout) -> list[str] | None:
    """Assign the cells of a short fixed-width line to the columns that they overlap."""
    if not layout.spans or layout.separator is None:
        return None
    cells = [""] * len(layout.spans)
    for token in TOKENS[layout.separator].finditer(line.expandtabs()):
        positions = [
            position
            for position, (start, end) in enumerate(layout.spans)
            if token.start() < end and start < token.end()
        ]
        if len(positions) != 1 or cells[positions[0]]:
            return None
        cells[positions[0]] = unquoted(token[0])
    return cells
