"""Read an xls file's text size and hidden rows, which calamine does not report."""

import re
import struct
from collections.abc import Iterator
from itertools import accumulate, pairwise
from pathlib import Path

import numpy as np

from core.data import limits

_END, _PASSWORD, _CONTINUE, _SHEET, _STRINGS, _ROW = 0x0A, 0x2F, 0x3C, 0x85, 0xFC, 0x208
_HEADER = struct.Struct("<HH")
_STRING_HEADER = struct.Struct("<HB")
# A shared-string cell record, and a row record with the zero-height flag. Chance matches inside
# other records are too rare to affect a total.
_STRING_CELL = re.compile(rb"\xfd\x00\x0a\x00.{6}(.{4})", re.DOTALL)
_HIDDEN_ROW = re.compile(
    rb"\x08\x02\x10\x00(?=.{12}[\x20-\x3f\x60-\x7f\xa0-\xbf\xe0-\xff])", re.DOTALL
)


def measure_xls(path: Path) -> tuple[int, dict[int, list[range]]]:
    """Return the total text bytes of all sheets, and each sheet's hidden rows."""
    stream = _workbook_stream(path)
    starts, tables, previous = [], [], 0
    for kind, body in _records(stream):
        previous = previous if kind == _CONTINUE else kind
        if kind == _PASSWORD:
            return 0, {}
        if kind == _SHEET:
            starts.append(int.from_bytes(body[:4], "little"))
        elif previous == _STRINGS:
            tables.append(body)
    lengths = np.array([*_string_lengths(tables), 0], np.int64)
    indices = np.frombuffer(b"".join(_STRING_CELL.findall(stream)), "<u4")
    text = int(lengths[np.minimum(indices, len(lengths) - 1)].sum())
    limits.check_text(text)
    bounds = sorted({*starts, len(stream)})
    ends = dict(pairwise(bounds))
    return text, {
        position: _hidden_rows(stream[start : ends.get(start, start)])
        for position, start in enumerate(starts)
    }


def _workbook_stream(path: Path) -> bytes:
    """Return the workbook stream, or b"" if damaged or encrypted. calamine reports those."""
    import olefile

    try:
        with path.open("rb") as file, olefile.OleFileIO(file) as container:
            return container.openstream(
                "Workbook" if container.exists("Workbook") else "Book"
            ).read()
    except (OSError, ValueError, IndexError, OverflowError, RecursionError, struct.error):
        return b""


def _records(stream: bytes) -> Iterator[tuple[int, bytes]]:
    """Yield (type, body) for each record, up to the next EOF record."""
    start = 0
    while start + _HEADER.size <= len(stream):
        kind, size = _HEADER.unpack_from(stream, start)
        if kind == _END:
            return
        start += _HEADER.size + size
        yield kind, stream[start - size : start]


def _hidden_rows(sheet: bytes) -> list[range]:
    last = max((match.start() for match in _HIDDEN_ROW.finditer(sheet)), default=None)
    if last is None:
        return []
    records = _records(sheet[: last + 20])
    bodies = (body for kind, body in records if kind == _ROW and len(body) > 12)
    rows = (int.from_bytes(body[:2], "little") for body in bodies if body[12] & 0x20)
    return [range(row, row + 1) for row in rows]


def _string_lengths(records: list[bytes]) -> Iterator[int]:
    """Yield the byte length of each shared string. A string can span several records."""
    data = b"".join(records)
    ends = accumulate(map(len, records))
    position, end = 8, 0
    while position + 3 <= len(data):
        while end <= position:
            end = next(ends)
        characters, flags = _STRING_HEADER.unpack_from(data, position)
        position += 3
        if flags <= 1 and position + (length := characters << flags) <= end:
            position += length
            yield length
            continue
        trailer = length = 0
        # The sizes of the rich-text and phonetic data that follow the characters.
        for flag, size, unit in ((0x08, 2, 4), (0x04, 4, 1)):
            if flags & flag:
                trailer += unit * int.from_bytes(data[position : position + size], "little")
                position += size
        while True:
            width = 1 + (flags & 1)
            taken = min(characters, max(0, end - position) // width)
            characters, position, length = (
                characters - taken,
                position + taken * width,
                length + taken * width,
            )
            if not characters or end >= len(data):
                break
            # Each CONTINUE record starts with a flag for one- or two-byte characters.
            flags, position, end = data[end], end + 1, next(ends)
        position += trailer
        yield length
