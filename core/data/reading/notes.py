"""Saying how a table was read, and what else it could have meant."""

from collections import Counter
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace

import numpy as np

from core.data.cells.conventions import ColumnOptions, Seen, Tally
from core.data.cells.dates import CENTURY_PIVOT
from core.data.reading.options import ONE_COLUMN, SEPARATORS, WIDE_SPACES, Assumption, Reading
from core.data.reading.rows import WORD
from core.data.reading.scan import Scan
from core.data.reading.tidy import Occurrences
from core.data.table import Kind, Table
from core.wording import count, listed, quoted

_ENCODING_NAMES = dict.fromkeys(("ascii", "utf-8", "utf-8-sig"), "") | {
    "utf-16": "UTF-16",
    "cp1252": "Windows-1252",
}
_MOST_COLUMN_NOTES = 5


@dataclass(frozen=True)
class Strays:
    """The cells of a column of numbers or dates that hold something else."""

    rows: Occurrences
    example: str


def strays_in(table: Table) -> dict[str, Strays]:
    found = {}
    for column in table.columns:
        if column.texts is not None and column.kind is not Kind.TEXT:
            gaps = np.flatnonzero(np.isnan(column.values))
            if len(rows := gaps[column.texts[gaps].astype(bool)]):
                first = int(rows[0])
                found[column.name] = Strays(Occurrences(len(rows), first), column.text_at(first))
    return found


def describe(scan: Scan, table: Table, strays: Mapping[str, Strays]) -> Reading:
    source, layout = scan.source, scan.source.layout
    tallies = dict(zip(layout.names, scan.tallies, strict=True))
    decimal = _usual_decimal(table, tallies)
    assumptions = (*_layout_assumptions(scan, table), *_column_assumptions(scan, table))
    notes = (
        *_layout_notes(scan),
        *_row_notes(scan),
        *_cell_notes(table, tallies, strays),
        *dict.fromkeys(assumption.sentence for assumption in assumptions),
    )
    return Reading(
        options=scan.options,
        sheets=source.sheets,
        sheet=source.sheet,
        encoding=source.encoding,
        separator=layout.separator,
        header=layout.top.header is not None,
        skip_rows=_first_row(scan),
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


def _first_row(scan: Scan) -> int:
    top = scan.source.layout.top
    return top.data if top.header is None else top.header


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


def _excerpt(*texts: str) -> str:
    text = next((each for each in texts if any(map(str.isalnum, each))), texts[0])
    return quoted(text if len(text) <= 40 else text[:39] + "…")


def _layout_notes(scan: Scan) -> Iterator[str]:
    source, layout, odd = scan.source, scan.source.layout, scan.oddities
    if len(source.sheets) > 1 and scan.options.sheet is None:
        others = [name for name in source.sheets if name != source.sheet]
        yield f"Read the sheet {quoted(source.sheet or '')}. There is also {listed(others)}."
    for rows, where in ((layout.titles, "above the table"), (layout.units, "under the header")):
        if rows:
            yield f"Skipped {count(len(rows), 'row')} {where} ({_excerpt(*rows)})."
    if odd.footer and not (odd.footer_has_values and scan.options.skip_footer is None):
        yield _footer_sentence(scan)
    if layout.has_row_names:
        yield "The header is one name short, so the first column was taken for row names."
    elif layout.header and len(layout.header) < len(layout.profile.letters.rstrip(WORD)):
        yield "The header has fewer names than the rows have cells. They name the first columns."
    if odd.comments:
        yield f"Skipped {count(odd.comments, 'comment')} among the rows."
    if odd.repeated_headers:
        yield f"Skipped {count(odd.repeated_headers, 'repeat')} of the header."


def _footer_sentence(scan: Scan) -> str:
    footer = scan.oddities.footer
    return f"Skipped {count(len(footer), 'row')} below the table ({_excerpt(*footer)})."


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
        yield f"{_rows(odd.remarked)} a remark past the last column ({_excerpt(odd.remark)})."
    if odd.unplaced:
        yield (
            f"{_rows(odd.unplaced)} too many or too few cells to tell which is which. The text "
            "is kept in the first column, and the values count as missing."
        )


def _cell_notes(
    table: Table, tallies: dict[str, Tally], found: Mapping[str, Strays]
) -> Iterator[str]:
    strays = [(column, found[column.name]) for column in table.columns if column.name in found]
    for column, stray in strays[:_MOST_COLUMN_NOTES]:
        example = f"{_excerpt(stray.example)} in row {stray.rows.first + 1:,}"
        if stray.rows.count == 1:
            yield f"{quoted(column.name)} has {example}, which is not a {column.kind}."
        else:
            cells = f"{stray.rows.count:,} cells that are not {column.kind}s"
            yield f"{quoted(column.name)} has {cells}, such as {example}."
    if rest := [column.name for column, _ in strays[_MOST_COLUMN_NOTES:]]:
        yield f"There are stray words in {listed(rest)} too."

    def showing(seen: Seen, kind: Kind) -> list[str]:
        return [c.name for c in table.columns if c.kind is kind and tallies[c.name].counts[seen]]

    if names := showing(Seen.PERCENT, Kind.NUMBER):
        yield f"In {listed(names)}, 5% is read as 5."
    if names := showing(Seen.SHORT_YEAR, Kind.DATE):
        first = 1900 + CENTURY_PIVOT
        yield f"In {listed(names)}, two-digit years are read as {first} to {first + 99}."


def _layout_assumptions(scan: Scan, table: Table) -> Iterator[Assumption]:
    layout, options = scan.source.layout, scan.options
    # The names change with the layout, so what was said about columns no longer applies.
    fresh = replace(options, columns=())
    if layout.top.is_doubtful:
        has_header = layout.top.header is not None
        taken, other = ("names", "data") if has_header else ("data", "names")
        flipped = replace(fresh, header=not has_header, skip_rows=_first_row(scan))
        yield Assumption(
            None, f"The first row was read as {taken}.", f"Read it as {other}", flipped
        )
    if scan.oddities.footer_has_values and options.skip_footer is None:
        yield Assumption(
            None, _footer_sentence(scan), "Keep as data", replace(options, skip_footer=0)
        )
    commas = scan.tallies[0].examples.get(Seen.COMMA)
    if layout.separator == ONE_COLUMN and options.separator is None and commas:
        sentence = f"{quoted(commas)} was read as one number."
        flipped = replace(fresh, separator=",", header=False, skip_rows=layout.top.data)
        yield Assumption(None, sentence, "Split at commas", flipped)


def _column_assumptions(scan: Scan, table: Table) -> Iterator[Assumption]:
    has_points = any("." in tally.examples.get(Seen.POINT, "") for tally in scan.tallies)
    # Outside a file with semicolons, nobody doubts that 1.234 has a decimal point.
    doubts_points = scan.source.layout.separator == ";" and not has_points
    for tally, wish, how in zip(scan.tallies, scan.wishes, scan.plan.conventions, strict=True):
        name, examples = wish.name, tally.examples
        if name not in table:
            continue
        if how.kind is Kind.NUMBER and not (wish.decimal or tally.decimal):
            example = examples.get(Seen.COMMA_OR_GROUP)
            if how.decimal == "," or doubts_points:
                example = example or examples.get(Seen.POINT_OR_GROUP)
            if example:
                mark = "comma" if "," in example else "point"
                meanings = [f"a decimal {mark}", f"a thousands {mark}"]
                taken, other = meanings if how.decimal in example else reversed(meanings)
                flipped = scan.options.with_column(name, decimal="." if how.decimal == "," else ",")
                sentence = f"In {quoted(name)}, {quoted(example)} was read with {taken}."
                yield Assumption(name, sentence, f"Read with {other}", flipped)
        is_open = wish.day_first is None and tally.day_first is None
        if how.kind is Kind.DATE and is_open and (example := examples.get(Seen.EITHER_FIRST)):
            taken, other = ("day", "month") if how.day_first else ("month", "day")
            flipped = scan.options.with_column(name, day_first=not how.day_first)
            sentence = f"In {quoted(name)}, {quoted(example)} was read with the {taken} first."
            yield Assumption(name, sentence, f"Read with the {other} first", flipped)
        if how.na_is_code and "NA" in table[name].categories[1]:
            flipped = replace(scan.options, missing=(*scan.options.missing, "NA"))
            sentence = f"In {quoted(name)}, “NA” was read as a code like the others."
            yield Assumption(name, sentence, "Read as missing", flipped)
