"""One sheet of an xlsx, xls or ods workbook, as a layout and blocks of rows."""

import re
import zipfile
from collections.abc import Iterator
from itertools import islice
from pathlib import Path
from typing import TYPE_CHECKING

from core.data.reading.blocks import Block
from core.data.reading.layout import layout_of_rows
from core.data.reading.options import ReadOptions
from core.data.reading.rows import LiteralRow, outline, value_count
from core.data.reading.sheet_sizes import check_sizes
from core.data.reading.sources import TASK, Source
from core.data.table import NameIndex
from core.errors import ReadError
from core.progress import report
from core.wording import listed, quoted

if TYPE_CHECKING:
    from python_calamine import CalamineSheet, CalamineWorkbook

_BLOCK_CELLS = 100_000
_LEAST_BLOCK_ROWS = 300


def workbook_source(path: Path, options: ReadOptions) -> Source:
    from python_calamine import CalamineError, CalamineWorkbook, PasswordError

    try:
        check_sizes(path)
        # From the open file, so that the content tells the format, and not the suffix.
        with path.open("rb") as file, CalamineWorkbook.from_filelike(file) as book:
            names = tuple(book.sheet_names)
            sheet = _choose_sheet(book, options.sheet)
    except PasswordError as error:
        raise ReadError(f"{quoted(path.name)} has a password. Save a copy without it.") from error
    except (CalamineError, zipfile.BadZipFile) as error:
        raise ReadError(
            f"{quoted(path.name)} is a damaged workbook, or an archive of another kind."
        ) from error

    def blocks() -> Iterator[tuple[Block, float]]:
        step = max(_LEAST_BLOCK_ROWS, _BLOCK_CELLS // sheet.width)
        step += (options.skip_rows or 0) + (options.skip_footer or 0)
        rows, done = map(LiteralRow, sheet.iter_rows()), 0
        current = list(islice(rows, step))
        while len(following := list(islice(rows, step))) == step:
            yield Block(current, is_first=not done), done / (sheet.total_height + 1)
            current, done = following, done + step
        yield Block(current + following, is_first=not done, is_last=True), 1.0

    head, _ = next(blocks())
    return Source(layout_of_rows(head.content, options), blocks, None, names, sheet.name)


def _choose_sheet(book: "CalamineWorkbook", wanted: str | None) -> "CalamineSheet":
    """The sheet asked for, or else the first visible one that has a table with numbers."""
    from python_calamine import SheetTypeEnum, SheetVisibleEnum

    if wanted is not None:
        sheet = book.get_sheet_by_name(_find(book.sheet_names, wanted), load_merged_cells=False)
        if not sheet.height:
            raise ReadError(f"The sheet {quoted(sheet.name)} is empty.")
        return sheet
    fallback = None
    for entry in sorted(book.sheets_metadata, key=lambda e: e.visible != SheetVisibleEnum.Visible):
        if entry.typ != SheetTypeEnum.WorkSheet:
            continue
        report(TASK)
        sheet = book.get_sheet_by_name(entry.name, load_merged_cells=False)
        if not sheet.height:
            continue
        values = [value_count(outline(row)) for row in sheet.to_python(nrows=_LEAST_BLOCK_ROWS)]
        with_values = sum(map(bool, values))
        if with_values > 2 and (sum(values) > with_values or 2 * with_values > len(values)):
            return sheet
        if fallback is None or sum(values) > fallback[0]:
            fallback = sum(values), sheet
    if fallback is None:
        raise ReadError("The workbook is empty.")
    return fallback[1]


def _find(names: list[str], wanted: str) -> str:
    if places := NameIndex(names).places(wanted):
        return names[places[0]]
    if re.fullmatch("[0-9]{1,5}", wanted) and 1 <= int(wanted) <= len(names):
        return names[int(wanted) - 1]
    raise ReadError(f"There is no sheet {quoted(wanted)}. The sheets are {listed(names, 20)}.")
