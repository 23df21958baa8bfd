"""Measure a workbook before it is unpacked.

A small file can describe a huge sheet, and the workbook library allocates all of it at once.
"""

import re
import zipfile
import zlib
from collections.abc import Iterator
from pathlib import Path

from core.data import limits
from core.data.reading.sources import TASK
from core.errors import ReadError
from core.progress import report

_CHUNK = 1 << 20
# Cells that only carry a format close at once, and do not count.
_XLSX_CELL = re.compile(rb"""[<:]c\s(?:[^>]*?\s)?r=["']([A-Za-z]+)(\d{1,12})["'][^>]*(?<!/)>""")
_XLSX_UNNAMED_CELL = re.compile(rb"c(?<=[<:]c)(?:>|\s(?![^>]*\br=))")
_XLSX_ROW_OR_CELL = re.compile(rb"""<(?:\w+:)?(row|c)(?=[\s>])(?:[^>]*?\sr=["'](\d{1,12}))?""")
_ODS_TAG = re.compile(rb"<(?:\w+:)?(table|table-row|table-cell|covered-table-cell)(\s[^>]*|/)?>")
_ODS_REPEATS = re.compile(rb"""-repeated=["'](\d{1,18})""")


def check_sizes(path: Path) -> None:
    if not zipfile.is_zipfile(path):
        # An xls file is not packed, and its sheets end at 65,536 rows of 256 columns.
        _check_unpacked(path.stat().st_size)
        return
    with zipfile.ZipFile(path) as archive:
        _check_unpacked(sum(member.file_size for member in archive.infolist()))
        try:
            for name in archive.namelist():
                if name == "content.xml":
                    _check_ods(_chunks(archive, name))
                elif name.endswith("workbook.bin"):
                    raise ReadError("This is a binary workbook (xlsb). Save it as xlsx or CSV.")
                elif name.lower().endswith(".xml"):
                    _check_xlsx(_chunks(archive, name))
        except (zlib.error, EOFError, RuntimeError) as error:
            raise zipfile.BadZipFile from error


def _check_unpacked(size: int) -> None:
    if size > limits.MAX_UNPACKED_BYTES:
        raise ReadError(
            f"The workbook unpacks to {size / 1e6:,.0f} MB, and the limit is "
            f"{limits.MAX_UNPACKED_BYTES / 1e6:,.0f} MB. Save the sheet as CSV."
        )


def _check_area(rows: int, columns: int, others: int = 0) -> None:
    if rows * columns + others > limits.MAX_SHEET_CELLS:
        raise ReadError(
            f"A sheet spans {rows:,} rows and {columns:,} columns, and the limit is "
            f"{limits.MAX_SHEET_CELLS:,} cells. Clear any cell far from the table, or save the "
            "sheet as CSV."
        )


def _chunks(archive: zipfile.ZipFile, name: str) -> Iterator[bytes]:
    """The member in pieces that end between tags."""
    with archive.open(name) as member:
        rest = b""
        while chunk := member.read(_CHUNK):
            report(TASK)
            whole, end, rest = (rest[-_CHUNK:] + chunk).rpartition(b">")
            yield whole + end


def _check_xlsx(chunks: Iterator[bytes]) -> None:
    rows = columns = unnamed = 0
    for chunk in chunks:
        # Cells need not say where they are. Then they follow one another along their row.
        if _XLSX_UNNAMED_CELL.search(chunk):
            for tag, number in _XLSX_ROW_OR_CELL.findall(chunk):
                unnamed = unnamed + 1 if tag == b"c" else 0
                if tag == b"row":
                    rows = max(rows, int(number)) if number else rows + 1
                columns = max(columns, unnamed)
            _check_area(rows, columns)
        if cells := _XLSX_CELL.findall(chunk):
            letters, numbers = (set(each) for each in zip(*cells, strict=True))
            rows = max(rows, *map(int, numbers))
            columns = max(columns, *map(_column_number, letters))
            _check_area(rows, columns)


def _column_number(letters: bytes) -> int:
    places = enumerate(reversed(letters.upper()[:8]))
    return sum((letter - ord("A") + 1) * int(26**place) for place, letter in places)


def _check_ods(chunks: Iterator[bytes]) -> None:
    """All sheets of an ods file are loaded together. Repeats count up to the last value."""
    earlier = row = column = rows = columns = 0
    for chunk in chunks:
        for tag, attributes in _ODS_TAG.findall(chunk):
            found = _ODS_REPEATS.search(attributes)
            repeats = int(found[1]) if found else 1
            if tag == b"table":
                earlier += rows * columns
                row = column = rows = columns = 0
            elif tag == b"table-row":
                row, column = row + repeats, 0
            else:
                column += repeats
                if b"value" in attributes or b"formula" in attributes:
                    rows, columns = row, max(columns, column)
                    _check_area(rows, columns, earlier)
