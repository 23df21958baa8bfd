"""Build the `Reading`: the detected settings and the notes for the user."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import count as counting
from itertools import takewhile

import numpy as np
from numpy.typing import NDArray

from core.data.cells.codes import Extremes
from core.data.cells.conventions import ColumnOptions
from core.data.cells.decisions import with_examples
from core.data.cells.forms import CellFormat, form_of
from core.data.cells.shapes import shape_of
from core.data.cells.tally import Tally
from core.data.cells.units import PLAIN
from core.data.notes import Note, choices
from core.data.reading.blocks import reason_array
from core.data.reading.options import ONE_COLUMN, SPACES, WIDE_SPACES, ReadOptions
from core.data.reading.result import Reading
from core.data.reading.rows import NUMBER, WORD, cell_types
from core.data.reading.scan import DATE_NAME, Scan
from core.data.table import Kind, Reason, Table, spell
from core.lazy import pd
from core.messages import Value
from core.wording import count, quoted

STRAY_CODES = ("stray", "strays", "other_unit", "other_units")
EXCLUSION_CODES = ("excluded_row", "excluded_rows")
_ENCODING_NAMES = dict.fromkeys(("ascii", "utf-8", "utf-8-sig"), "") | {"utf-16": "UTF-16"}
_LAYOUT_NAMES = {
    "\t": "Tab-separated",
    ";": "Semicolon-separated",
    "|": "Bar-separated",
    ",": "Comma-separated",
    SPACES: "Space-separated",
    WIDE_SPACES: "Separated by wide spaces",
    ONE_COLUMN: "One column",
}
_ROWS_NAMED = 5
_CELLS_QUOTED = 6
# Spreadsheet serial dates from 1982 to 2064.
_DAY_NUMBERS = (30_000, 60_000)


@dataclass(frozen=True)
class InvalidCells:
    """The cells of a numeric or date column that could not be parsed."""

    count: int
    first_row: int
    example: str


def invalid_cells(table: Table) -> dict[str, InvalidCells]:
    found = {}
    for column in table.columns:
        if column.texts is not None and column.kind is not Kind.TEXT:
            gaps = np.flatnonzero(column.missing)
            rows = np.setdiff1d(gaps[column.texts[gaps].astype(bool)], table.not_data, True)
            if len(rows):
                found[column.name] = InvalidCells(
                    len(rows), int(rows[0]), column.text_at(int(rows[0]))
                )
    return found


def extremes_of(table: Table) -> dict[str, Extremes]:
    rows = table.not_data
    return {
        column.name: Extremes.of(np.delete(column.values, rows) if len(rows) else column.values)
        for column in table.columns
        if column.kind is Kind.NUMBER
    }


def describe(
    scan: Scan,
    table: Table,
    strays: Mapping[str, InvalidCells],
    extremes: Mapping[str, Extremes],
    rows: Table | Mapping[int, str],
) -> Reading:
    """Summarise a finished scan. `rows` supplies the text of the non-data rows."""
    source, layout, found = scan.source, scan.source.layout, scan.rows
    decimal = _usual_decimal(table, dict(zip(layout.names, scan.tallies, strict=True)))
    other = found.other_table
    messages = (
        *_file_notes(scan),
        *_layout_notes(scan),
        *exclusion_notes(
            reason_array(found.reasons, scan.row_count),
            rows,
            other[1] if other and not other[0] else None,
        ),
        *_row_notes(scan),
        *stray_notes(table, strays),
        *_column_notes(scan, table, extremes),
        *code_notes(scan.options, scan.declared, extremes),
    )
    last_rows = counting(scan.row_count - 1, -1)
    return Reading(
        options=scan.options,
        sheets=source.sheets,
        sheet=source.sheet,
        encoding=source.encoding or source.cell_encoding,
        separator=layout.separator,
        header=layout.top.header is not None,
        skip_rows=layout.first_row,
        skip_footer=len(
            list(
                takewhile(
                    lambda row: 0 < found.reasons.get(row, 0) < Reason.POSSIBLE_SUMMARY, last_rows
                )
            )
        ),
        decimal=decimal,
        day_first=any(c.day_first for c in table.columns if c.kind is Kind.DATE),
        columns=tuple(ColumnOptions(c.name, c.kind, c.decimal, c.day_first) for c in table.columns),
        summary=_summary(scan, decimal),
        messages=messages,
        declared_missing=scan.declared,
        context=scan.context,
    )


def _usual_decimal(table: Table, tallies: dict[str, Tally]) -> str:
    """Return the most common decimal mark, ignoring integer columns if there are others."""
    numeric = [column for column in table.columns if column.kind is Kind.NUMBER]
    voters = [
        c for c in numeric if tallies[c.name].numbers > tallies[c.name].counts[CellFormat.NUMBER]
    ]
    votes = Counter(column.decimal for column in voters or numeric)
    return "," if votes[","] > votes["."] else "."


def _encoding_name(encoding: str) -> str:
    return _ENCODING_NAMES.get(encoding, re.sub(r"^cp(?=125\d$)", "Windows-", encoding))


def _summary(scan: Scan, decimal: str) -> str:
    source, layout = scan.source, scan.source.layout
    if source.format_name:
        origin = f"{source.format_name} file"
    elif layout.separator is None:
        origin = f"Sheet {quoted(source.sheet or '')}"
    else:
        origin = _LAYOUT_NAMES.get(layout.separator, f"Separated by {quoted(layout.separator)}")
    parts = (
        origin,
        "decimal commas" if decimal == "," else "",
        _encoding_name(source.encoding or ""),
        "no header" if layout.top.header is None else "",
        f"{count(len(layout.titles), 'title row')} skipped" if layout.titles else "",
    )
    return ", ".join(filter(None, parts))


def _about_rows(code: str, rows: Sequence[int], **values: Value) -> Note:
    return Note(code, {"count": len(rows), **values}, rows=tuple(rows[:_ROWS_NAMED]))


def _file_notes(scan: Scan) -> Iterator[Note]:
    source = scan.source
    if len(source.sheets) > 1 and scan.options.sheet is None:
        others = tuple(name for name in source.sheets if name != source.sheet)
        yield Note("other_sheets", {"sheet": source.sheet or "", "others": others})
    if source.hidden_rows:
        yield _about_rows("hidden_rows", source.hidden_rows)
    if source.encoding_is_assumed:
        yield Note(
            "encoding_assumed",
            {"encoding": _encoding_name(source.encoding or source.cell_encoding or "")},
        )
    layout = source.layout
    for name, is_named, tally in zip(layout.names, layout.is_named, scan.tallies, strict=True):
        if is_named and not tally.filled and source.sheet and scan.row_count:
            yield Note("no_stored_values", column=name)


def _layout_notes(scan: Scan) -> Iterator[Note]:
    layout = scan.source.layout
    if titles := layout.titles:
        cell = next((each for each in titles if any(map(str.isalnum, each))), titles[0])
        yield Note("titles", {"count": len(titles), "cell": cell[:100]})
    if layout.top.is_doubtful:
        has_header = layout.top.header is not None
        code, other = ("read_as_names", "no-header") if has_header else ("read_as_data", "header")
        yield Note(code, choices=choices(f"{other}:{layout.first_row}"))
    if layout.has_row_names:
        yield Note("row_names")
    elif layout.header and len(layout.header) < len(layout.profile.types.rstrip(WORD)):
        yield Note("few_names")
    types = layout.profile.types
    if (
        re.fullmatch(f"{WORD}{NUMBER}{{4,}}", types)
        and scan.row_count < len(types) - 2
        and WORD not in cell_types(layout.header[1:])
    ):
        yield Note("sideways")
    commas = scan.tallies[0].examples.get(CellFormat.COMMA)
    if layout.separator == ONE_COLUMN and scan.options.separator is None and commas:
        yield Note(
            "one_number", {"cell": commas}, choices=choices(f"split-commas:{layout.top.data}")
        )


def row_text(table: Table, row: int) -> str:
    return " ".join(filter(None, (column.text_at(row) for column in table.columns[:_CELLS_QUOTED])))


def exclusion_notes(
    reasons: NDArray[np.uint8] | None,
    texts: Table | Mapping[int, str],
    other_table: int | None = None,
) -> Iterator[Note]:
    """Yield one note per reason. `other_table` is the file row where a second table starts."""
    if reasons is None:
        return
    odd = np.flatnonzero(reasons)
    alike = {
        Reason(int(each)): odd[reasons[odd] == each].tolist() for each in pd.unique(reasons[odd])
    }

    def text(row: int) -> str:
        if isinstance(texts, Table):
            return row_text(texts, row)[:100] if row < texts.row_count else ""
        return texts.get(row, "")[:100]

    for reason, rows in alike.items():
        cell = text(rows[0])
        opening = [f"start:{other_table}"] * (other_table is not None)
        if reason >= Reason.POSSIBLE_SUMMARY:
            is_table = reason is Reason.POSSIBLE_TABLE
            note = _about_rows(
                "doubtful_table" if is_table else "doubtful_summary", rows, cell=cell
            )
            offered = choices("include-rows", "exclude-rows", *opening * is_table)
            cells = tuple(filter(None, map(text, rows[:4])))
            yield replace(note, choices=offered, is_question=True, cells=cells)
        else:
            code = EXCLUSION_CODES[len(rows) > 1 or not cell]
            note = _about_rows(code, rows, cell=cell, reason=int(reason))
            settings = ["keep-totals"] * (reason <= Reason.STATISTIC)
            yield replace(
                note, choices=choices(*settings, *opening * (reason is Reason.OTHER_TABLE))
            )


def _row_notes(scan: Scan) -> Iterator[Note]:
    found = scan.rows
    remarked = [row for row in found.overflow if row not in found.reasons]
    for code, rows in (
        ("namesake", found.label_only),
        ("short_rows", [row for row in found.short if row not in found.reasons]),
        ("joined_rows", found.joined),
        ("overflow", remarked),
    ):
        if rows:
            yield _about_rows(code, rows)


def stray_notes(table: Table, found: Mapping[str, InvalidCells]) -> Iterator[Note]:
    for column in (column for column in table.columns if column.name in found):
        strays = found[column.name]
        values: dict[str, Value] = {"cells": strays.count, "kind": column.kind.value}
        values["cell"] = strays.example[:100]
        has_unit = column.unit not in ("", PLAIN) and form_of(shape_of(strays.example)).unit != ""
        values |= {"unit": column.unit} if has_unit else {}
        yield Note(
            STRAY_CODES[2 * has_unit + (strays.count > 1)], values, column.name, (strays.first_row,)
        )


def _column_notes(scan: Scan, table: Table, extremes: Mapping[str, Extremes]) -> Iterator[Note]:
    beside, (first, last) = scan.side_notes(), _DAY_NUMBERS
    for position, (override, decision) in enumerate(
        zip(scan.overrides, scan.decisions, strict=True)
    ):
        name = override.name
        if name not in table:
            continue
        for note in decision.notes:
            yield with_examples(note, scan.tallies[position], override, scan.context)
        if position in beside:
            yield Note("side_notes", column=name, choices=choices("number"))
        if name in scan.packed_dates:
            yield Note("packed_dates", column=name, choices=choices("number"))
        span = extremes.get(name) if table[name].kind is Kind.NUMBER else None
        # Spreadsheets use different epochs, so serial dates cannot be converted safely.
        if span and first < span.low <= span.high < last and DATE_NAME.search(name):
            yield Note("day_numbers", column=name)


def code_notes(
    options: ReadOptions, declared: Iterable[str], extremes: Mapping[str, Extremes]
) -> Iterator[Note]:
    if "" in options.missing:
        return
    if codes := tuple(code for code in declared if code not in options.missing):
        yield Note("declared_missing", {"codes": codes}, choices=choices("keep-codes"))
    suspects: dict[str, list[str]] = {}
    for name, span in extremes.items():
        for code in span.suspects:
            suspects.setdefault(spell(code), []).append(name)
    for mark, names in suspects.items():
        values: dict[str, Value] = {"cell": mark, "columns": tuple(names)}
        yield Note("possible_code", values, choices=choices(f"missing:{mark}"))
