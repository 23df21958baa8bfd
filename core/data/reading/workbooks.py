"""One sheet of an xlsx, xls or ods workbook, as a layout and blocks of rows."""

import re
import zipfile
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from core.data import limits
from core.data.reading.blocks import Block
from core.data.reading.layout import layout_of_rows
from core.data.reading.options import ONE_COLUMN, ReadOptions
from core.data.reading.row_blocks import MIN_BLOCK_ROWS, in_blocks
from core.data.reading.rows import LiteralRow, cell_types, is_blank, value_count
from core.data.reading.sheet_sizes import measure
from core.data.reading.sources import TASK, Source, text_source
from core.data.table import NameIndex
from core.errors import ReadError
from core.progress import report
from core.wording import listed, quoted

if TYPE_CHECKING:
    from python_calamine import CalamineSheet, CalamineWorkbook

# Maps a row where merged cells start to their (column, last row) pairs.
Merges = dict[int, list[tuple[int, int]]]

# Above this many bytes of text, interning equal strings is worth its time.
_MUCH_TEXT = 50_000_000


def workbook_source(path: Path, options: ReadOptions) -> Source:
    from python_calamine import CalamineError, CalamineWorkbook, PasswordError

    try:
        measures = measure(path)
        # Pass a file object, so that the format is detected from the content, not the suffix.
        with path.open("rb") as file, CalamineWorkbook.from_filelike(file) as book:
            names = tuple(book.sheet_names)
            sheet = _choose_sheet(book, options.sheet)
    except PasswordError as error:
        raise ReadError(f"{quoted(path.name)} has a password. Save a copy without it.") from error
    except (CalamineError, zipfile.BadZipFile) as error:
        raise ReadError(
            f"{quoted(path.name)} is a damaged workbook, or an archive of another kind."
        ) from error

    height = sheet.total_height + 1

    def blocks(merges: Merges) -> Iterator[tuple[Block, float]]:
        rows = _rows(sheet, merges) if merges else map(LiteralRow, sheet.iter_rows())
        rows = _interned(rows) if measures.text > _MUCH_TEXT else rows
        return in_blocks(rows, height, sheet.width, options)

    runs = measures.hidden.get(names.index(sheet.name), ())
    hidden = tuple(sorted({row for run in runs for row in range(run.start, min(run.stop, height))}))
    if sheet.width == 1 and (text := _as_text(sheet, options)):
        return replace(text, sheets=names, sheet=sheet.name, hidden_rows=hidden)
    head, _ = next(blocks({}))
    assert isinstance(head.content, list)
    layout = layout_of_rows(head.content, options)
    merges = _merges(sheet, layout.top.data)
    return Source(layout, partial(blocks, merges), None, names, sheet.name, hidden_rows=hidden)


def _interned(rows: Iterator[LiteralRow]) -> Iterator[LiteralRow]:
    """Intern equal strings, since calamine creates a new one for each cell."""
    texts: dict[str, str] = {}
    for row in rows:
        yield LiteralRow(texts.setdefault(c, c) if isinstance(c, str) else c for c in row)


def _as_text(sheet: "CalamineSheet", options: ReadOptions) -> Source | None:
    """Return a text source if each cell of a one-column sheet is a CSV line, else None."""
    lines = [row[0] for row in _interned(map(LiteralRow, sheet.iter_rows()))]
    if options.separator == ONE_COLUMN or not all(isinstance(line, str) for line in lines):
        return None
    # Joining the lines makes several copies in memory.
    if sum(len(str(line)) for line in lines) > limits.MAX_TEXT_BYTES // 2:
        return None
    with suppress(ReadError):
        source = text_source("\n".join(map(str, lines)), options)
        return source if source.layout.is_clearly_a_table else None
    return None


def _merges(sheet: "CalamineSheet", first_row: int) -> Merges:
    """Return the vertically merged cells from `first_row` on."""
    from python_calamine import MergedCellsNotLoaded, MergedCellsNotSupported

    merges: Merges = {}
    _, margin = sheet.start or (0, 0)
    with suppress(MergedCellsNotLoaded, MergedCellsNotSupported):
        for (top, left), (bottom, right) in sheet.merged_cell_ranges:
            if top >= first_row and left == right and 0 <= left - margin < sheet.width:
                merges.setdefault(top, []).append((left - margin, bottom))
    return merges


def _rows(sheet: "CalamineSheet", merges: Merges) -> Iterator[LiteralRow]:
    """Yield the rows, repeating a merged cell's value in every row that it spans."""
    carried: dict[int, tuple[int, object]] = {}
    for index, row in enumerate(map(LiteralRow, sheet.iter_rows())):
        for position, (bottom, cell) in carried.items():
            if index <= bottom and not is_blank(row):
                row[position] = cell
        for position, bottom in merges.get(index, ()):
            carried[position] = bottom, row[position]
        yield row


def _load_sheet(book: "CalamineWorkbook", name: str) -> "CalamineSheet":
    from python_calamine import MergedCellsNotSupported

    try:
        return book.get_sheet_by_name(name, load_merged_cells=True)
    except MergedCellsNotSupported:
        return book.get_sheet_by_name(name, load_merged_cells=False)


def _choose_sheet(book: "CalamineWorkbook", wanted: str | None) -> "CalamineSheet":
    """Return the requested sheet, or else the first visible one with a numeric table."""
    from python_calamine import SheetTypeEnum, SheetVisibleEnum

    if wanted is not None:
        sheet = _load_sheet(book, _find(book.sheet_names, wanted))
        if not sheet.height:
            raise ReadError(f"The sheet {quoted(sheet.name)} is empty.")
        return sheet
    fallback = None
    for entry in sorted(book.sheets_metadata, key=lambda e: e.visible != SheetVisibleEnum.Visible):
        if entry.typ != SheetTypeEnum.WorkSheet:
            continue
        report(TASK)
        sheet = _load_sheet(book, entry.name)
        if not sheet.height:
            continue
        values = [value_count(cell_types(row)) for row in sheet.to_python(nrows=MIN_BLOCK_ROWS)]
        with_values = sum(map(bool, values))
        if with_values > 2 and (sum(values) > with_values or 2 * with_values > len(values)):
            return sheet
        if fallback is None or sum(values) > fallback[0]:
            fallback = sum(values), sheet
    if fallback is None:
        raise ReadError("The workbook is empty.")
    return fallback[1]


def _find(names: list[str], wanted: str) -> str:
    if positions := NameIndex(names).places(wanted):
        return names[positions[0]]
    if re.fullmatch("[0-9]{1,5}", wanted) and 1 <= int(wanted) <= len(names):
        return names[int(wanted) - 1]
    raise ReadError(f"There is no sheet {quoted(wanted)}. The sheets are {listed(names, 20)}.")
