"""What else a file could have meant, each with the options that read it the other way."""

from collections.abc import Iterator, Mapping
from dataclasses import replace

from core.data.cells.codes import Extremes
from core.data.cells.conventions import ColumnOptions, Convention, Seen, Tally, doubtful_cell
from core.data.reading.options import ONE_COLUMN, Assumption, ReadOptions
from core.data.reading.scan import Scan
from core.data.table import Column, Kind, Table, spell
from core.wording import count, listed, quoted


def assumptions_of(
    scan: Scan, table: Table, extremes: Mapping[str, Extremes]
) -> Iterator[Assumption]:
    yield from _layout_assumptions(scan)
    yield from _code_assumptions(scan, table, extremes)
    has_points = any("." in tally.examples.get(Seen.POINT, "") for tally in scan.tallies)
    # Outside a file with semicolons, nobody doubts that 1.234 has a decimal point.
    doubts_points = scan.source.layout.separator == ";" and not has_points
    for tally, wish, how in zip(scan.tallies, scan.wishes, scan.plan.conventions, strict=True):
        if wish.name in table:
            column = table[wish.name]
            yield from column_assumptions(column, tally, how, wish, scan.options, doubts_points)


def first_row(scan: Scan) -> int:
    top = scan.source.layout.top
    return top.data if top.header is None else top.header


def excerpt(*texts: str) -> str:
    text = next((each for each in texts if any(map(str.isalnum, each))), texts[0])
    return quoted(text if len(text) <= 40 else text[:39] + "…")


def footer_sentence(scan: Scan) -> str:
    footer = scan.oddities.footer
    return f"Skipped {count(len(footer), 'row')} below the table ({excerpt(*footer)})."


def _layout_assumptions(scan: Scan) -> Iterator[Assumption]:
    layout, options = scan.source.layout, scan.options
    # The names change with the layout, so what was said about columns no longer applies.
    fresh = replace(options, columns=())
    if layout.top.is_doubtful:
        has_header = layout.top.header is not None
        taken, other = ("names", "data") if has_header else ("data", "names")
        flipped = replace(fresh, header=not has_header, skip_rows=first_row(scan))
        yield Assumption(
            None, f"The first row was read as {taken}.", f"Read it as {other}", flipped
        )
    if scan.oddities.footer_has_values and options.skip_footer is None:
        yield Assumption(
            None, footer_sentence(scan), "Keep as data", replace(options, skip_footer=0)
        )
    commas = scan.tallies[0].examples.get(Seen.COMMA)
    if layout.separator == ONE_COLUMN and options.separator is None and commas:
        sentence = f"{quoted(commas)} was read as one number."
        flipped = replace(fresh, separator=",", header=False, skip_rows=layout.top.data)
        yield Assumption(None, sentence, "Split at commas", flipped)
    if subtotals := scan.oddities.subtotals:
        sentence = f"Skipped {count(subtotals, 'row')} of totals among the rows."
        yield Assumption(None, sentence, "Keep as data", replace(options, skip_footer=0))
    for name in scan.packed_dates:
        sentence = f"The numbers in {quoted(name)} were read as dates: year, month and day."
        flipped = options.with_column(name, kind=Kind.NUMBER)
        yield Assumption(name, sentence, "Read as numbers", flipped)
    for name in (layout.names[place] for place in scan.side_notes(scan.tallies)):
        sentence = f"The few cells of {quoted(name)}, beside the table, were read as remarks."
        flipped = options.with_column(name, kind=Kind.NUMBER)
        yield Assumption(name, sentence, "Read as numbers", flipped)


def _code_assumptions(
    scan: Scan, table: Table, extremes: Mapping[str, Extremes]
) -> Iterator[Assumption]:
    def marking(mark: str) -> ReadOptions:
        return replace(scan.options, missing=(*scan.options.missing, mark))

    if scan.declared:
        sentence = f"Read {listed(scan.declared)} as missing, as the lines above the table say."
        yield Assumption(None, sentence, "Read as numbers", marking(""))
    suspects: dict[str, list[str]] = {}
    for column in table.columns if "" not in scan.options.missing else ():
        for code in extremes[column.name].suspects if column.kind is Kind.NUMBER else ():
            suspects.setdefault(spell(code), []).append(column.name)
    for mark, names in suspects.items():
        sentence = (
            f"In {listed(names)}, {quoted(mark)} was read as a number, but it stands apart "
            f"and may be a code for “no value” (--missing {mark})."
        )
        yield Assumption(None, sentence, "Read as missing", marking(mark))


def column_assumptions(
    column: Column,
    tally: Tally,
    how: Convention,
    wish: ColumnOptions,
    options: ReadOptions,
    doubts_points: bool = False,
) -> Iterator[Assumption]:
    name = column.name

    def read(cell: str, way: str, other: str, flipped: ReadOptions) -> Assumption:
        sentence = f"In {quoted(name)}, {excerpt(cell)} was read {way}."
        return Assumption(name, sentence, f"Read {other}", flipped)

    cell = doubtful_cell(tally, how, doubts_points=doubts_points)
    if cell and how.kind is Kind.NUMBER and not wish.decimal:
        mark = "comma" if "," in cell else "point"
        meanings = [f"with a decimal {mark}", f"with a thousands {mark}"]
        taken, other = meanings if how.decimal in cell else reversed(meanings)
        decimal = "." if how.decimal == "," else ","
        yield read(cell, taken, other, options.with_column(name, decimal=decimal))
    if cell and how.kind is Kind.DATE and wish.day_first is None:
        orders = ["with the day first", "with the month first"]
        taken, other = orders if how.day_first else reversed(orders)
        yield read(cell, taken, other, options.with_column(name, day_first=not how.day_first))
    if how.na_is_code and "NA" in column.categories[1]:
        flipped = replace(options, missing=(*options.missing, "NA"))
        yield read("NA", "as a code like the others", "as missing", flipped)
    if how.kind is Kind.TEXT and tally.unit and not wish.kind:
        flipped = options.with_column(name, kind=Kind.NUMBER)
        yield read(tally.examples[Seen.MEASURE], "as a category", "as numbers", flipped)
    if how.respellings:
        (word, usual), *others = how.respellings
        more = f", and {count(len(others), 'more spelling')} likewise" if others else ""
        flipped = options.with_column(name, kind=Kind.TEXT)
        yield read(word, f"as {excerpt(usual)}{more}", "as written", flipped)
