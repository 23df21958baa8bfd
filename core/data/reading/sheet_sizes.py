"""Check a workbook's size before loading it, and collect its hidden rows.

A small file can describe a huge sheet, and calamine allocates all of it at once.
"""

import posixpath
import re
import zipfile
import zlib
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path
from xml.etree import ElementTree

import numpy as np
from numpy.typing import NDArray

from core.data import limits
from core.data.reading.sources import TASK
from core.data.reading.xls_records import measure_xls
from core.errors import ReadError
from core.progress import report

_CHUNK = 1 << 20
_LONGEST_INDEX = 1 << 24
# Below this length, tags are counted as text rather than stripped.
_SHORT = 100
_TAG = re.compile(rb"</?\w[^<>]*>")
_LONG_TEXT = re.compile(rb"(?:^|>)([^<>]{%d,})" % _SHORT)
# Self-closing cells hold only formatting and are skipped. Patterns start with a literal character
# because that searches several times faster.
_XLSX_CELL = re.compile(
    rb"""c(?<=[<:]c)\s(?:[^>]*?\s)??r=["']([A-Za-z]++)(\d{1,12}+)["'][^>]*+(?<!/)>"""
)
_XLSX_UNNAMED_CELL = re.compile(rb"c(?<=[<:]c)(?:>|\s(?!r=|[^>]*\br=))")
_XLSX_ROW_OR_CELL = re.compile(rb"""<(?:\w+:)?(row|c)(?=[\s>])(?:[^>]*?\sr=["'](\d{1,12}))?""")
_XLSX_ROW = re.compile(rb"row(?<=[<:]row)(?=[\s/>])([^<>]*)>")
_XLSX_ROW_NUMBER = re.compile(rb"""\sr=["'](\d{1,12})""")
_XLSX_HIDDEN = re.compile(rb"""hidden=["'](?:1|true)""")
_XLSX_STRING = re.compile(rb"<(?:\w+:)?si[\s/>]")
# A shared-string cell. Captures the index if it is the first child element.
_XLSX_STRING_CELL = re.compile(
    rb"""t=["']s["'][^<>]*+(?<!/)>\s*+"""
    rb"(?!</|<(?:\w+:)?v\s*/>|<v></)(?:<(?:\w+:)?v>(\d{1,9})<)?"
)
_SHORTEST_STRING_CELL = len('<c t="s"><v>0</v></c>')
_ODS_TAG = re.compile(rb"<(?:\w+:)?(table|table-row|table-cell|covered-table-cell)(\s[^>]*|/|)>")
_ODS_REPEATS = re.compile(rb"""-repeated=["'](\d{1,18})""")
_ODS_HIDDEN = re.compile(rb"""visibility=["'](?:collapse|filter)""")
_ODS_SPACES = re.compile(rb""":c=["'](\d{1,18})""")
_ODS_TEXT_ATTRIBUTE = re.compile(rb"""(?:string-value|formula)=("[^"]*|'[^']*)""")


@dataclass(frozen=True)
class Measures:
    # Approximate bytes of text that calamine will hold. 0 if it is known to be small.
    text: int = 0
    # Zero-based ranges of hidden rows, by sheet index.
    hidden: dict[int, list[range]] = field(default_factory=dict)


def measure(path: Path) -> Measures:
    """Measure a workbook. Raises ReadError if it exceeds the limits."""
    with path.open("rb") as file:
        is_packed = file.read(2) == b"PK"
    if not is_packed:
        # An xls file is not compressed, and has at most 65,536 rows and 256 columns.
        _check_unpacked(path.stat().st_size)
        return Measures(*measure_xls(path))
    with zipfile.ZipFile(path) as archive:
        _check_unpacked(sum(member.file_size for member in archive.infolist()))
        names = archive.namelist()
        if any(name.endswith("workbook.bin") for name in names):
            raise ReadError("This is a binary workbook (xlsb). Save it as xlsx or CSV.")
        try:
            xlsx = _measure_xlsx(archive)
            return _measure_ods(_chunks(archive, "content.xml")) if "content.xml" in names else xlsx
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
    """Yield a zip member in chunks that do not split a tag."""
    with archive.open(name) as member:
        rest = b""
        while chunk := rest + member.read(_CHUNK):
            report(TASK)
            cut = chunk.rfind(b"<") if len(chunk) > len(rest) else 0
            cut = cut if cut > 0 else len(chunk)
            yield chunk[:cut]
            rest = chunk[cut:]


def _measure_xlsx(archive: zipfile.ZipFile) -> Measures:
    names = [name for name in archive.namelist() if name != "content.xml"]
    tables = [name for name in names if name.lower().endswith("sharedstrings.xml")]
    lengths = _string_lengths(chunk for name in tables for chunk in _chunks(archive, name))
    positions = _sheet_indices(archive)
    most_text, hidden = 0, {}
    for name in names:
        position = positions.get(name.lower())
        if position is None and (name in tables or not name.lower().endswith(".xml")):
            continue
        sheet = _XlsxSheet(archive.getinfo(name).file_size, lengths)
        _check_xlsx_area(map(sheet.add, _chunks(archive, name)))
        most_text = max(most_text, sheet.text)
        if position is not None and sheet.hidden:
            rows = _hidden_by_count(_chunks(archive, name)) if -1 in sheet.hidden else sheet.hidden
            hidden[position] = [range(row, row + 1) for row in rows]
    return Measures(most_text, hidden)


def _sheet_indices(archive: zipfile.ZipFile) -> dict[str, int]:
    """Map each sheet's lower-case zip member name to its sheet index."""

    def elements(ending: str, tag: str) -> list[ElementTree.Element]:
        for name in archive.namelist():
            if name.lower().endswith(ending):
                with archive.open(name) as member:
                    return ElementTree.fromstring(member.read(_LONGEST_INDEX)).findall(tag)
        return []

    try:
        links = elements("workbook.xml.rels", "{*}Relationship")
        sheets = elements("workbook.xml", "{*}sheets/{*}sheet")
    except (ElementTree.ParseError, ValueError, LookupError):
        # calamine is more tolerant, so let it decide whether the file is damaged.
        return {}
    targets = {link.get("Id"): link.get("Target", "").lower() for link in links}
    return {
        posixpath.join("/xl", targets[link].removeprefix("xl/")).lstrip("/"): position
        for position, sheet in enumerate(sheets)
        for attribute, link in sheet.items()
        if attribute.endswith("}id") and link in targets
    }


def _string_lengths(chunks: Iterator[bytes]) -> NDArray[np.int64]:
    """Return the byte length of each shared string, with the maximum appended."""
    lengths, total = [np.zeros(1, np.int64)], 0
    for chunk in chunks:
        pieces = _XLSX_STRING.split(chunk)
        sizes = np.fromiter(map(len, pieces), np.int64, len(pieces)) - len("<t></t></si>")
        for position in np.flatnonzero(sizes > _SHORT):
            sizes[position] = len(_TAG.sub(b"", pieces[position]))
        sizes = sizes.clip(0)
        # The first piece continues the last string of the previous chunk.
        lengths[-1][-1] += sizes[0]
        if len(sizes) > 1:
            lengths.append(sizes[1:])
        limits.check_text(total := total + int(sizes.sum()))
    found = np.concatenate(lengths)[1:]
    return np.append(found, found.max(initial=0))


class _XlsxSheet:
    """Accumulates a sheet's text size and hidden rows. An unnumbered row is recorded as -1."""

    def __init__(self, size: int, lengths: NDArray[np.int64]) -> None:
        self.text = 0
        self.hidden: list[int] = []
        self._lengths = lengths
        # Counting is slow, so skip it when the limit cannot be reached.
        most_shared = size // _SHORTEST_STRING_CELL * int(lengths[-1])
        self._counts_shared = size + most_shared > limits.MAX_TEXT_BYTES // 2
        self._counts_own = size > limits.MAX_TEXT_BYTES // 2

    def add(self, chunk: bytes) -> bytes:
        if self._counts_shared:
            # A cell whose index is not found counts as the longest string.
            indices = [int(index or -1) for index in _XLSX_STRING_CELL.findall(chunk)]
            known = np.minimum(np.array(indices, np.int64), len(self._lengths) - 1)
            self.text += int(self._lengths[known].sum())
        if self._counts_own:
            self.text += sum(map(len, _LONG_TEXT.findall(chunk)))
        limits.check_text(self.text)
        if _XLSX_HIDDEN.search(chunk):
            for attributes in filter(_XLSX_HIDDEN.search, _XLSX_ROW.findall(chunk)):
                number = _XLSX_ROW_NUMBER.search(attributes)
                self.hidden.append(int(number[1]) - 1 if number else -1)
        return chunk


def _hidden_by_count(chunks: Iterator[bytes]) -> Iterator[int]:
    """Yield the hidden rows, giving an unnumbered row the previous number plus one."""
    row = 0
    for chunk in chunks:
        for attributes in _XLSX_ROW.findall(chunk):
            number = _XLSX_ROW_NUMBER.search(attributes)
            row = max(1, int(number[1])) if number else row + 1
            if _XLSX_HIDDEN.search(attributes):
                yield row - 1


def _check_xlsx_area(chunks: Iterator[bytes]) -> None:
    rows = columns = unnamed = 0
    for chunk in chunks:
        # Cell references are optional. A cell without one follows the previous cell.
        if _XLSX_UNNAMED_CELL.search(chunk):
            for tag, number in _XLSX_ROW_OR_CELL.findall(chunk):
                unnamed = unnamed + 1 if tag == b"c" else 0
                if tag == b"row":
                    rows = max(rows, int(number)) if number else rows + 1
                columns = max(columns, unnamed)
            _check_area(rows, columns)
        if cells := _XLSX_CELL.findall(chunk):
            letters, numbers = {cell[0] for cell in cells}, {cell[1] for cell in cells}
            rows = max(rows, *map(int, numbers))
            columns = max(columns, *map(_column_number, letters))
            _check_area(rows, columns)


def _column_number(letters: bytes) -> int:
    positions = enumerate(reversed(letters.upper()[:8]))
    return sum((letter - ord("A") + 1) * int(26**position) for position, letter in positions)


def _measure_ods(chunks: Iterator[bytes]) -> Measures:
    """Measure all sheets, since ods loads them together. Trailing empty repeats are ignored."""
    earlier = row = column = rows = columns = text = copies = 0
    position, row_repeats = -1, 1
    hidden: dict[int, list[range]] = {}
    for chunk in chunks:
        continued, *parts = _ODS_TAG.split(chunk)
        text += copies * _ods_text(b"", continued)
        has_unwritten_text = b"string-value" in chunk or b":c=" in chunk
        for tag, attributes, content in zip(parts[::3], parts[1::3], parts[2::3], strict=True):
            found = b"-repeated" in attributes and _ODS_REPEATS.search(attributes)
            repeats, copies = int(found[1]) if found else 1, 0
            if tag == b"table":
                earlier, position = earlier + rows * columns, position + 1
                row = column = rows = columns = 0
            elif tag == b"table-row":
                if _ODS_HIDDEN.search(attributes):
                    hidden.setdefault(position, []).append(range(row, row + repeats))
                row, column, row_repeats = row + repeats, 0, repeats
            else:
                column += repeats
                if b"value" in attributes or b"formula" in attributes:
                    if row > rows or column > columns:
                        rows, columns = row, max(columns, column)
                        _check_area(rows, columns, earlier)
                    copies = repeats * row_repeats
                    if copies > 1 or len(content) > _SHORT or has_unwritten_text:
                        text += copies * _ods_text(attributes, content)
        limits.check_text(text)
    return Measures(text, hidden)


def _ods_text(attributes: bytes, content: bytes) -> int:
    """Return the bytes of a cell's text and formula, expanding run-length encoded spaces."""
    in_attributes = sum(map(len, _ODS_TEXT_ATTRIBUTE.findall(attributes)))
    spaces = sum(map(int, _ODS_SPACES.findall(content)))
    return in_attributes + spaces + len(_TAG.sub(b"", content).strip())
