"""Saying how a table was read."""

import re
from collections import Counter
from collections.abc import Iterator, Mapping
from dataclasses import dataclass

import numpy as np

from core.data.cells.codes import Extremes
from core.data.cells.conventions import ColumnOptions, Seen, Tally
from core.data.cells.dates import CENTURY_PIVOT
from core.data.reading.assumptions import assumptions_of, excerpt, first_row, footer_sentence
from core.data.reading.options import ONE_COLUMN, SEPARATORS, WIDE_SPACES, Reading
from core.data.reading.rows import NUMBER, WORD, outline
from core.data.reading.scan import DATE_NAME, Scan
from core.data.reading.tidy import Occurrences
from core.data.table import Kind, Table
from core.wording import count, listed, quoted

_ENCODING_NAMES = dict.fromkeys(("ascii", "utf-8", "utf-8-sig"), "") | {
    "utf-16": "UTF-16",
    "cp1252": "Windows-1252",
}
_MOST_COLUMN_NOTES = 5
# What `_stray_notes` writes. Projects store their notes as plain sentences.
_STRAY_NOTE = re.compile(
    r"“.*” has (.*, which is not a \w+|[\d,]+ cells that are not \w+, such as .*)\."
    r"|There are stray words in .* too\.",
    re.DOTALL,
)
# How a spreadsheet counts the days from 1982 to 2064.
_DAY_NUMBERS = (30_000, 60_000)


@dataclass(frozen=True)
class Strays:
    """The cells of a column of numbers or dates that hold something else."""

    rows: Occurrences
    example: str


def strays_in(table: Table) -> dict[str, Strays]:
    found = {}
    for column in table.columns:
        if column.texts is not None and column.kind is not Kind.TEXT:
            gaps = np.flatnonzero(column.missing)
            if len(rows := gaps[column.texts[gaps].astype(bool)]):
                first = int(rows[0])
                found[column.name] = Strays(Occurrences(len(rows), first), column.text_at(first))
    return found


def describe(
    scan: Scan, table: Table, strays: Mapping[str, Strays], extremes: Mapping[str, Extremes]
) -> Reading:
    source, layout = scan.source, scan.source.layout
    tallies = dict(zip(layout.names, scan.tallies, strict=True))
    decimal = _usual_decimal(table, tallies)
    assumptions = tuple(assumptions_of(scan, table, extremes))
    notes = (
        *_layout_notes(scan),
        *_row_notes(scan),
        *cell_notes(table, tallies, strays),
        *_text_notes(scan),
        *_day_number_notes(table, extremes),
        *dict.fromkeys(assumption.sentence for assumption in assumptions),
    )
    return Reading(
        options=scan.options,
        sheets=source.sheets,
        sheet=source.sheet,
        encoding=source.encoding,
        separator=layout.separator,
        header=layout.top.header is not None,
        skip_rows=first_row(scan),
        skip_footer=scan.oddities.footer_rows,
        decimal=decimal,
        day_first=any(c.day_first for c in table.columns if c.kind is Kind.DATE),
        columns=tuple(ColumnOptions(c.name, c.kind, c.decimal, c.day_first) for c in table.columns),
        summary=_summary(scan, decimal),
        notes=notes,
        assumptions=assumptions,
    )


def _usual_decimal(table: Table, tallies: dict[str, Tally]) -> str:
    """Whole numbers read the same either way, so their columns have no say."""
    marked = (Seen.POINT, Seen.COMMA, Seen.POINT_OR_GROUP, Seen.COMMA_OR_GROUP)
    numeric = [column for column in table.columns if column.kind is Kind.NUMBER]
    voters = [column for column in numeric if tallies[column.name].total(*marked)] or numeric
    votes = Counter(column.decimal for column in voters)
    return "," if votes[","] > votes["."] else "."


def _summary(scan: Scan, decimal: str) -> str:
    source, layout = scan.source, scan.source.layout
    if layout.separator is None:
        origin = f"sheet {quoted(source.sheet or '')}"
    elif layout.separator in (ONE_COLUMN, WIDE_SPACES):
        origin = "separated by wide spaces" if layout.separator else "one column"
    elif layout.separator in SEPARATORS:
        origin = SEPARATORS[layout.separator].removesuffix("s") + "-separated"
    else:
        origin = f"separated by {quoted(layout.separator)}"
    skipped = [
        count(amount, f"{what} row")
        for amount, what in (
            (len(layout.titles), "title"),
            (len(layout.units), "unit"),
            (scan.oddities.footer_rows, "footer"),
        )
        if amount
    ]
    parts = (
        origin,
        "decimal commas" if decimal == "," else "",
        _ENCODING_NAMES.get(source.encoding or "", source.encoding),
        "no header" if layout.top.header is None else "",
        " and ".join(skipped) + " skipped" if skipped else "",
    )
    summary = ", ".join(filter(None, parts))
    return summary[0].upper() + summary[1:]


def _layout_notes(scan: Scan) -> Iterator[str]:
    source, layout, odd = scan.source, scan.source.layout, scan.oddities
    if len(source.sheets) > 1 and scan.options.sheet is None:
        others = [name for name in source.sheets if name != source.sheet]
        yield f"Read the sheet {quoted(source.sheet or '')}. There is also {listed(others)}."
    pairs = zip(layout.names, layout.is_named, scan.tallies, strict=True)
    empty = [name for name, is_named, tally in pairs if is_named and not tally.filled]
    if empty and source.sheet and scan.row_count:
        yield (
            f"No values are stored in {listed(empty)}. If they are formulas, open the workbook in "
            "a spreadsheet and save it again."
        )
    for rows, where in ((layout.titles, "above the table"), (layout.units, "under the header")):
        if rows:
            yield f"Skipped {count(len(rows), 'row')} {where} ({excerpt(*rows)})."
    if odd.footer and not (odd.footer_has_values and scan.options.skip_footer is None):
        yield footer_sentence(scan)
    if layout.has_row_names:
        yield "The header is one name short, so the first column was taken for row names."
    elif layout.header and len(layout.header) < len(layout.profile.letters.rstrip(WORD)):
        yield "The header has fewer names than the rows have cells. They name the first columns."
    letters = layout.profile.letters
    if (
        re.fullmatch(f"{WORD}{NUMBER}{{4,}}", letters)
        and scan.row_count < len(letters) - 2
        and WORD not in outline(layout.header[1:])
    ):
        yield "The rows look like variables. Springline needs each variable in a column."
    if odd.comments:
        yield f"Skipped {count(odd.comments, 'comment')} among the rows."
    if odd.repeated_headers:
        yield f"Skipped {count(odd.repeated_headers, 'repeat')} of the header."


def _rows(rows: Occurrences) -> str:
    """ "Row 7 has", "Row 7 and 2 more have"."""
    more = f"and {rows.count - 1:,} more have" if rows.count > 1 else "has"
    return f"Row {rows.first + 1:,} {more}"


def _row_notes(scan: Scan) -> Iterator[str]:
    odd = scan.oddities
    if odd.short:
        yield f"{_rows(odd.short)} too few cells. The last ones were taken to be empty."
    if odd.joined:
        yield f"{_rows(odd.joined)} a separator inside a text, which was kept in one cell."
    if odd.remarked:
        yield f"{_rows(odd.remarked)} a remark past the last column ({excerpt(odd.remark)})."
    if odd.unplaced:
        yield (
            f"{_rows(odd.unplaced)} too many or too few cells to tell which is which. The text "
            "is kept in the first column, and the values count as missing."
        )


def notes_in_force(reading: Reading, table: Table) -> tuple[str, ...]:
    """`reading`'s notes, with those on stray cells as they are for `table`, edited since."""
    others = tuple(note for note in reading.notes if not _STRAY_NOTE.fullmatch(note))
    return (*_stray_notes(table, strays_in(table)), *others)


def _stray_notes(table: Table, found: Mapping[str, Strays]) -> Iterator[str]:
    strays = [(column, found[column.name]) for column in table.columns if column.name in found]
    for column, stray in strays[:_MOST_COLUMN_NOTES]:
        example = f"{excerpt(stray.example)} in row {stray.rows.first + 1:,}"
        if stray.rows.count == 1:
            yield f"{quoted(column.name)} has {example}, which is not a {column.kind}."
        else:
            cells = f"{stray.rows.count:,} cells that are not {column.kind}s"
            yield f"{quoted(column.name)} has {cells}, such as {example}."
    if rest := [column.name for column, _ in strays[_MOST_COLUMN_NOTES:]]:
        yield f"There are stray words in {listed(rest)} too."


def cell_notes(
    table: Table, tallies: dict[str, Tally], found: Mapping[str, Strays]
) -> Iterator[str]:
    yield from _stray_notes(table, found)

    def showing(seen: Seen, kind: Kind) -> list[str]:
        return [c.name for c in table.columns if c.kind is kind and tallies[c.name].counts[seen]]

    if names := showing(Seen.PERCENT, Kind.NUMBER):
        yield f"In {listed(names)}, 5% is read as 5."
    for name in (column.name for column in table.columns if column.kind is Kind.NUMBER):
        tally = tallies[name]
        if tally.unit:
            example = excerpt(tally.examples[Seen.MEASURE])
            yield f"In {quoted(name)}, the unit of {example} is left off."
        if len(tally.currencies) > 1:
            signs = listed(sorted(tally.currencies))
            yield f"{quoted(name)} has amounts in {signs}, which were not converted."
    if names := showing(Seen.SHORT_YEAR, Kind.DATE):
        first = 1900 + CENTURY_PIVOT
        yield f"In {listed(names)}, two-digit years are read as {first} to {first + 99}."


def _text_notes(scan: Scan) -> Iterator[str]:
    """A column of text takes no role by default, which matters where it is half numbers."""
    beside = scan.side_notes(scan.tallies)
    for place, (tally, wish) in enumerate(zip(scan.tallies, scan.wishes, strict=True)):
        is_text = tally.kind is Kind.TEXT and not wish.kind and place not in beside
        if is_text and tally.words and 3 * tally.numbers >= tally.filled:
            yield (
                f"{quoted(wish.name)} was read as text: {tally.filled - tally.numbers:,} of its "
                f"{tally.filled:,} cells are not numbers, such as {excerpt(*tally.words)}."
            )


def _day_number_notes(table: Table, extremes: Mapping[str, Extremes]) -> Iterator[str]:
    """Programs count days from different starts, so these cannot be turned into dates."""
    first, last = _DAY_NUMBERS
    for name in (column.name for column in table.columns if column.kind is Kind.NUMBER):
        if DATE_NAME.search(name) and first < extremes[name].low <= extremes[name].high < last:
            yield (
                f"{quoted(name)} seems to hold a spreadsheet's day numbers, and was read as "
                "numbers. For dates, format the cells as dates and save the file again."
            )
