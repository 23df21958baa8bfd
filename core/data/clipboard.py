"""Copy and paste cell ranges in the tab-separated format that spreadsheets use."""

import csv
import io
from collections.abc import Sequence

from core.arrays import Indices
from core.data.cells.marks import guarded, unguarded
from core.data.display import full_text
from core.data.table import Column, Kind
from core.errors import EditError
from core.progress import report

# Text takes many times the memory of the numbers, both here and in the receiving program.
MAX_CLIPBOARD_CELLS = 10_000_000
_ROWS_AT_ONCE = 2000


def copied_text(
    columns: Sequence[Column], rows: Indices, *, names: bool = False, decimal: str = "."
) -> str:
    """Return the cells at full precision, with formula-like text escaped by an apostrophe."""
    _check_size(len(columns) * len(rows), "Export the table instead.")
    out = io.StringIO()
    writer = csv.writer(out, "excel-tab")
    if names:
        writer.writerow(guarded(column.name) for column in columns)
    for start in range(0, len(rows), _ROWS_AT_ONCE):
        report("Copying", start / len(rows))
        for row in rows[start : start + _ROWS_AT_ONCE].tolist():
            cells = [_copied_cell(column, row, decimal) for column in columns]
            # csv.writer would quote a single empty cell.
            writer.writerow([] if cells == [""] else cells)
    return out.getvalue()


def split_rows(text: str) -> list[list[str]]:
    _check_size(text.count("\t") + text.count("\n"), "Save them as a file and open that.")
    try:
        rows = csv.reader(io.StringIO(text, None), "excel-tab", strict=True)
        # `list` would hold the GIL until the last row.
        return [row for row in rows]  # noqa: C416
    except csv.Error:
        # Spreadsheets do not escape a cell such as `"Best" buy`.
        return [line.rstrip("\n").split("\t") for line in io.StringIO(text, None)]


def split_cells(text: str) -> list[list[str]]:
    """Split clipboard text into columns of cells, keeping empty rows and cells."""
    rows = split_rows(text)
    width = max([1, *map(len, rows)])
    _check_size(width * len(rows), "Save them as a file and open that.")
    columns = []
    for position in range(width if rows else 0):
        report("Pasting", position / width)
        columns.append([unguarded(row[position]) if position < len(row) else "" for row in rows])
    return columns


def _copied_cell(column: Column, row: int, decimal: str) -> str:
    text = full_text(column, row)
    if column.kind is Kind.TEXT or column.is_stray(row):
        return guarded(text)
    return text.replace(".", decimal) if column.kind is Kind.NUMBER else text


def _check_size(cells: int, advice: str) -> None:
    if cells > MAX_CLIPBOARD_CELLS:
        raise EditError(f"The clipboard can hold at most {MAX_CLIPBOARD_CELLS:,} cells. {advice}")
