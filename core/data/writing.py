"""A table as CSV, TSV or xlsx, at full precision and with no text turned into a formula."""

import csv
import io
import math
import tempfile
from collections.abc import Iterator
from datetime import datetime
from functools import partial
from pathlib import Path
from typing import Any, BinaryIO, TextIO

from core.data.atomic import atomic_write
from core.data.cells.marks import COMMENT_SIGNS, guarded
from core.data.table import EPOCH, Column, Kind, Table, spell
from core.errors import WriteError
from core.progress import report
from core.wording import count, quoted

_SEPARATORS = {".csv": ",", ".tsv": "\t", ".tab": "\t", ".txt": "\t"}
_CELLS_AT_ONCE = 20_000
_SHEET_ROWS, _SHEET_COLUMNS, _CELL_LENGTH = 1_048_576, 16_384, 32_767
# Spreadsheets disagree about days before this one.
_FIRST_SHEET_DAY = (datetime(1900, 3, 1) - EPOCH).days
_LAST_SHEET_DAY = (datetime.max - EPOCH).days
# Readers pass over a row with nothing in it.
_EMPTY_ROW_MARK = "NA"


def write_table(
    table: Table,
    path: Path,
    *,
    separator: str | None = None,
    decimal: str = ".",
    encoding: str = "utf-8-sig",
) -> None:
    """Save `table` in the format that the suffix names. The rest applies to text files.

    Excel needs the byte-order mark of the default encoding to read accents.
    """
    suffix = path.suffix.lower()
    if suffix == ".xlsx":
        _check_fits_sheet(table)
        with atomic_write(path) as file:
            _write_workbook(table, file)
        return
    if suffix not in _SEPARATORS:
        raise WriteError(f"{quoted(path.name)} must end in .csv, .tsv, .txt or .xlsx.")
    separator = separator or (";" if (suffix, decimal) == (".csv", ",") else _SEPARATORS[suffix])
    with atomic_write(path) as file:
        text = io.TextIOWrapper(file, encoding, newline="")
        try:
            write_text(table, text, separator, decimal, "\r\n")
        except UnicodeEncodeError as error:
            letter = quoted(error.object[error.start])
            raise WriteError(f"{encoding} has no {letter}. Save as UTF-8.") from error
        text.detach()


def _slices(table: Table) -> Iterator[slice]:
    step = max(1, _CELLS_AT_ONCE // max(1, len(table.columns)))
    for start in range(0, table.row_count, step):
        report("Saving", start / table.row_count)
        yield slice(start, start + step)


def _cells(column: Column, rows: slice) -> list[float | str]:
    """Values, but the text where there is no value or where digits would be lost ("007")."""
    values: list[float | str] = column.values[rows].tolist()
    if column.texts is None:
        return values
    is_number = column.kind is Kind.NUMBER
    return [
        text if text is not None and (value != value or (is_number and text.isdigit())) else value
        for value, text in zip(values, column.texts[rows], strict=True)
    ]


def write_text(
    table: Table, file: TextIO, separator: str = ",", decimal: str = ".", line_end: str = "\n"
) -> None:
    """Write to an open stream, such as standard output."""
    writer_with = partial(csv.writer, file, delimiter=separator, lineterminator=line_end)
    plain = writer_with()
    # In quotes, a text cannot pass for two, nor a row for a comment.
    in_quotes = writer_with(quoting=csv.QUOTE_ALL)
    are_words = all(name.replace("_", "").isalnum() for name in table.names)
    (plain if are_words else in_quotes).writerow(map(guarded, table.names))
    is_lone_text = [column.kind for column in table.columns] == [Kind.TEXT]
    empty = "" if separator != " " else _EMPTY_ROW_MARK
    for rows in _slices(table):
        columns = [
            [text or empty for text in _spelled(column, rows, decimal)] for column in table.columns
        ]
        # The writer quotes only those line breaks that occur in its own line ending.
        quotes_all = is_lone_text or any("\r" in "".join(texts) for texts in columns)
        for row in zip(*columns, strict=True):
            writer = in_quotes if quotes_all or row[0].startswith(COMMENT_SIGNS) else plain
            writer.writerow(row if any(row) else [_EMPTY_ROW_MARK] * len(row))


def _spelled(column: Column, rows: slice, decimal: str) -> list[str]:
    cells = _cells(column, rows)
    if column.kind is Kind.DATE:
        return [guarded(c) if isinstance(c, str) else spell(c, Kind.DATE) for c in cells]
    # `spell` gives the same text, but takes several times as long.
    return [
        guarded(cell)
        if isinstance(cell, str)
        else ("" if cell != cell else repr(cell).removesuffix(".0").replace(".", decimal))
        for cell in cells
    ]


class _Exact(float):
    """XlsxWriter formats numbers to 16 digits, and some need 17."""

    def __format__(self, _: str) -> str:
        return repr(float(self)).upper()


def _check_fits_sheet(table: Table) -> None:
    if table.row_count >= _SHEET_ROWS or len(table.columns) > _SHEET_COLUMNS:
        raise WriteError(
            f"A sheet holds {count(_SHEET_ROWS - 1, 'row')} of {count(_SHEET_COLUMNS, 'column')} "
            "at most. Save this table as CSV."
        )


def _write_workbook(table: Table, file: BinaryIO) -> None:
    import xlsxwriter

    # The library keeps rows in temporary files, and leaves them behind when it is stopped.
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as scratch:
        book = xlsxwriter.Workbook(file, {"constant_memory": True, "tmpdir": scratch})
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

    def write(row: int, place: int, cell: float | str, kind: Kind) -> None:
        if isinstance(cell, str):
            if len(cell) > _CELL_LENGTH:
                raise WriteError(f"Row {row} has more text than a cell holds. Save it as CSV.")
            sheet.write_string(row, place, cell, None if row else bold)
        elif kind is Kind.NUMBER and math.isfinite(cell):
            sheet.write_number(row, place, _Exact(cell))
        elif kind is Kind.DATE and _FIRST_SHEET_DAY <= cell < _LAST_SHEET_DAY:
            moment = datetime.fromisoformat(spell(cell, kind))
            sheet.write_datetime(row, place, moment, time_format if cell % 1 else day_format)
        elif not math.isnan(cell):
            sheet.write_string(row, place, spell(cell, kind))

    sheet.freeze_panes(1, 0)
    for place, column in enumerate(table.columns):
        narrowest = 19 if column.kind is Kind.DATE else 10
        sheet.set_column(place, place, min(40, max(narrowest, len(column.name) + 2)))
        write(0, place, column.name, Kind.TEXT)
    for rows in _slices(table):
        columns = [_cells(column, rows) for column in table.columns]
        for row, cells in enumerate(zip(*columns, strict=True), rows.start + 1):
            is_empty = all(cell != cell for cell in cells)
            for place, (cell, column) in enumerate(zip(cells, table.columns, strict=True)):
                write(row, place, _EMPTY_ROW_MARK if is_empty else cell, column.kind)
