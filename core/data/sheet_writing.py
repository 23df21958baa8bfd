"""Write a table as xlsx, using numeric and date cells where that is lossless."""

import math
import re
from datetime import datetime
from typing import Any, BinaryIO

from core.data.drafts import scratch_folder
from core.data.table import Column, Kind, Table
from core.data.written import QUOTED_NA
from core.errors import WriteError
from core.progress import report
from core.wording import count

# Written into empty rows, which readers would otherwise skip.
EMPTY_ROW_MARK = "NA"
CELLS_AT_ONCE, _LEAST_ROWS = 20_000, 200
_SHEET_ROWS, _SHEET_COLUMNS, _CELL_LENGTH = 1_048_576, 16_384, 32_767
# Spreadsheets disagree on serial dates before this one.
_FIRST_DAY = datetime(1900, 3, 1)
_BARE_NUMBER = re.compile(r"\s*[-+−]?[.,]?\d[\d.,'’\s]*(?:[eE][-+]?\d+)?\s*")
_ISO_DATE = re.compile(r"\d{4}-\d\d-\d\d(?:[ T]\d\d:\d\d(?::\d\d(?:\.\d+)?)?)?")
# Identifiers: a leading zero, more digits than a spreadsheet keeps, or a telephone number.
_CODE = re.compile(r"^ *(?:0\d+ *$|-?\d{16,} *$|\+[\d ]{8,}$)", re.MULTILINE)


class _Exact(float):
    """A float that keeps 17 significant digits. XlsxWriter would format it with 16."""

    def __format__(self, _: str) -> str:
        return repr(float(self)).upper()


def rows_at_once(table: Table) -> int:
    """Each column of each part has a fixed cost, so even a wide table's parts have many rows."""
    return max(_LEAST_ROWS, CELLS_AT_ONCE // max(1, len(table.columns)))


def check_fits_sheet(table: Table) -> None:
    if table.row_count >= _SHEET_ROWS or len(table.columns) > _SHEET_COLUMNS:
        raise WriteError(
            f"A sheet holds {count(_SHEET_ROWS - 1, 'row')} of {count(_SHEET_COLUMNS, 'column')} "
            "at most. Save this table as CSV."
        )


def write_workbook(table: Table, file: BinaryIO) -> None:
    import xlsxwriter

    # XlsxWriter leaves its temporary files behind if it is interrupted.
    with scratch_folder() as scratch:
        book = xlsxwriter.Workbook(file, {"constant_memory": True, "tmpdir": str(scratch)})
        try:
            _fill_sheet(table, book)
        finally:
            try:
                book.close()
            except xlsxwriter.exceptions.FileCreateError as error:
                raise error.args[0] from None


def _fill_sheet(table: Table, book: Any) -> None:
    sheet = book.add_worksheet("Data")
    day_format = book.add_format({"num_format": "yyyy-mm-dd"})
    time_format = book.add_format({"num_format": "yyyy-mm-dd hh:mm:ss"})
    bold = book.add_format({"bold": True})

    def write(row: int, position: int, cell: float | str | datetime) -> None:
        if isinstance(cell, datetime):
            is_day = cell.time() == datetime.min.time()
            sheet.write_datetime(row, position, cell, day_format if is_day else time_format)
        elif not isinstance(cell, str):
            sheet.write_number(row, position, _Exact(cell))
        elif len(cell) > _CELL_LENGTH:
            raise WriteError(f"Row {row} has more text than a cell holds. Save it as CSV.")
        elif cell:
            sheet.write_string(row, position, cell, None if row else bold)

    sheet.freeze_panes(1, 0)
    for position, column in enumerate(table.columns):
        narrowest = 19 if column.kind is Kind.DATE else 10
        sheet.set_column(position, position, min(40, max(narrowest, len(column.name) + 2)))
        write(0, position, column.name)
    step = rows_at_once(table)
    has_codes = [_has_codes(column) for column in table.columns]
    for index, parts in enumerate(zip(*(c.parts(step) for c in table.columns), strict=True)):
        report("Saving", index * step / table.row_count)
        columns = map(_sheet_cells, parts, has_codes)
        for row, cells in enumerate(zip(*columns, strict=True), index * step + 1):
            is_empty = all(cell == "" for cell in cells)
            for position, cell in enumerate(cells):
                write(row, position, EMPTY_ROW_MARK if is_empty else cell)


def _has_codes(column: Column) -> bool:
    """Return whether any cell is an identifier. Then all stay text, so that the column sorts."""
    if column.kind is not Kind.NUMBER or (column.texts is None and column.written is None):
        return False
    parts = (part.cells().tolist() for part in column.parts(CELLS_AT_ONCE))
    return any(_CODE.search("\n".join(c for c in part if isinstance(c, str))) for part in parts)


def _sheet_cells(column: Column, has_codes: bool) -> list[float | str | datetime]:
    def converted(cell: float | str, value: float) -> float | str | datetime:
        if not isinstance(cell, str):
            return cell if math.isfinite(cell) else repr(cell)
        if column.kind is Kind.DATE and math.isfinite(value) and _ISO_DATE.fullmatch(cell):
            timestamp = datetime.fromisoformat(cell)
            return timestamp if timestamp >= _FIRST_DAY else cell
        is_number = column.kind is Kind.NUMBER and not has_codes
        is_number |= column.kind is Kind.DATE and cell == repr(value).removesuffix(".0")
        if is_number and math.isfinite(value) and _BARE_NUMBER.fullmatch(cell):
            return value
        return "NA" if cell == QUOTED_NA else cell

    return list(map(converted, column.cells().tolist(), column.values.tolist()))
