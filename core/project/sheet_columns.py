"""New rows for a workbook: numbers and dates where nothing is lost by that, and otherwise text."""

import re
from collections import Counter
from collections.abc import Iterator
from datetime import date, datetime, timedelta

import numpy as np

from core.data.cells.batch import as_text, is_number
from core.data.cells.marks import unguarded
from core.data.table import EPOCH, Column, Kind
from core.progress import report
from core.project.new_rows import NewRows
from core.project.written_rows import Cells, cell_text

_IS_BARE = {
    Kind.NUMBER: re.compile(r"\s*[-+−]?[.,]?\d[\d.,'’\s]*(?:[eE][-+]?\d+)?\s*").fullmatch,
    Kind.DATE: re.compile(r"\s*\d{4}-\d\d-\d\d(?:[ T]\d\d:\d\d(?::\d\d)?)?\s*").fullmatch,
}
# A leading zero, more digits than a spreadsheet keeps, or a telephone number.
_CODE = re.compile(r"^ *(?:0\d|-?\d{16,} *$|\+[\d ]{8,}$)", re.MULTILINE)


def sheet_columns(rows: NewRows) -> list[Column]:
    table, is_text = rows.table, rows.written.is_text
    columns = [
        Column(column.name, kind, np.full(len(column), np.nan), np.full(len(column), None))
        for column, kind in zip(table.columns, _kinds(rows), strict=True)
    ]
    for part, place, cells in _pieces(rows):
        column = columns[place]
        assert column.texts is not None
        if not is_text:
            column.values[part] = [_value(cell, column.kind) for cell in cells]
        elif is_bare := _IS_BARE.get(column.kind):
            bare = [bool(is_bare(str(cell))) for cell in cells]
            column.values[part] = np.where(bare, table.columns[place].values[part], np.nan)
        for row in np.flatnonzero(~np.isfinite(column.values[part])).tolist():
            text = cell_text(cells[row])
            column.texts[part.start + row] = (unguarded(text) if is_text else text) or None
    return columns


def _pieces(rows: NewRows) -> Iterator[tuple[slice, int, Cells]]:
    for part, columns in rows.written.parts():
        report("Preparing", part.start / rows.table.row_count)
        for place, cells in enumerate(columns):
            yield part, place, cells


def _kinds(rows: NewRows) -> list[Kind]:
    """In a text file, one code makes its whole column text, so that the column still sorts."""
    kinds = [column.kind for column in rows.table.columns]
    lead_of_dates = Counter[int]()
    for _, place, cells in _pieces(rows):
        if not rows.written.is_text:
            lead_of_dates[place] += sum(isinstance(c, date) - is_number(c) for c in cells)
            kinds[place] = Kind.DATE if lead_of_dates[place] > 0 else Kind.NUMBER
        elif kinds[place] is Kind.NUMBER and _CODE.search("\n".join(map(str, cells))):
            kinds[place] = Kind.TEXT
    return kinds


def _value(cell: object, kind: Kind) -> float:
    """What a workbook holds as `kind` stays so."""
    if kind is Kind.DATE and isinstance(cell, date):
        return (datetime.fromisoformat(as_text(cell)) - EPOCH) / timedelta(days=1)
    if kind is Kind.NUMBER and isinstance(cell, int | float) and is_number(cell):
        return cell
    return np.nan
