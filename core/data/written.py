"""The original text of a column's cells, stored compactly."""

import re
from collections.abc import Callable, Iterator, Sequence
from datetime import date, datetime, timedelta
from decimal import Decimal
from functools import partial
from itertools import pairwise
from numbers import Real

import numpy as np

from core.arrays import Indices, Texts
from core.lazy import pd

# The position given to a cell that was edited or added after reading.
EDITED = -1
# A quoted "NA" in a file that quotes its text. It is a level, whereas unquoted NA is missing.
QUOTED_NA = "NA\x02"
# Packed cells are NUL-terminated UTF-8. This prefix marks a cell that came as a number.
_NUMBER = "\x01"
_END = "\0"
_NOT_A_NUMBER = re.compile(rf"{_NUMBER}(?!(?:-?(?:\d+(?:\.\d+)?(?:e[-+]?\d+)?|inf))\0)")


class Written:
    """An immutable view of packed cells. One string per cell would take ten times the memory.

    `load` returns the packed cells. It is called lazily, so it does not slow down reading a file.
    `rows` has each row's position in them, or is None if they are in order.
    """

    def __init__(self, load: Callable[[], bytes], rows: Indices | None = None) -> None:
        self._load = load
        self.rows = rows

    @classmethod
    def of(cls, packed: bytes) -> "Written":
        return cls(partial(bytes, packed))

    def positions(self, length: int) -> Indices:
        return np.arange(length) if self.rows is None else self.rows

    def at(self, rows: Indices) -> "Written":
        return Written(self._load, rows)

    def shares_cells_with(self, other: "Written") -> bool:
        return self._load is other._load

    def joined(self, other: "Written") -> tuple["Written", "Written"]:
        """Return both views, now of the same packed cells, so that they can swap positions."""
        mine, theirs = self.packed(), other.packed()
        both, split = Written.of(mine + theirs), mine.count(0)
        return both.at(np.arange(split)), both.at(split + np.arange(theirs.count(0)))

    def packed(self) -> bytes:
        """Return the packed cells of this view's rows. Edited cells are empty."""
        data, rows = self._load(), self.rows
        if rows is None:
            return data
        if not len(rows):
            return b""
        starts, is_edited = _starts(data), rows == EDITED
        follows = np.where(is_edited[1:], is_edited[:-1], (np.diff(rows) == 1) & ~is_edited[:-1])
        bounds = np.r_[0, np.flatnonzero(~follows) + 1, len(rows)]
        return b"".join(
            bytes(size) if first == EDITED else data[starts[first] : starts[first + size]]
            for first, size in zip(
                rows[bounds[:-1]].tolist(), np.diff(bounds).tolist(), strict=True
            )
        )

    def count(self) -> int:
        return len(self.rows) if self.rows is not None else self._load().count(0)

    def cells(self) -> Texts:
        return unpacked(self.packed())

    def parts(self, step: int) -> Iterator["Written"]:
        data = self.packed()
        for start, stop in pairwise([*_starts(data)[:-1:step].tolist(), len(data)]):
            yield Written.of(data[start:stop])


def _starts(data: bytes) -> Indices:
    return np.append(0, np.flatnonzero(np.frombuffer(data, np.uint8) == 0) + 1)


def pack(cells: Sequence[object]) -> bytes:
    try:
        text = _END.join([*cells, ""])  # type: ignore[list-item]
        if text.count(_END) == len(cells) and _NUMBER not in text:
            return text.encode(errors="surrogatepass")
    except TypeError:
        pass
    return "".join([_packed_cell(cell) + _END for cell in cells]).encode(errors="surrogatepass")


def _packed_cell(cell: object) -> str:
    if is_number(cell):
        return _NUMBER + text if (text := as_text(float(cell))) else ""  # type: ignore[arg-type]
    return as_text(cell).replace(_END, "").replace(_NUMBER, "")


def unpacked(data: bytes) -> Texts:
    text = data.decode(errors="surrogatepass")
    cells: Sequence[object] = (texts := text.split(_END)[:-1])
    if _NUMBER in text:
        cells = [float(each[1:]) if each[:1] == _NUMBER else each for each in texts]
    return np.fromiter(cells, object, len(cells))


def check_packed(data: bytes) -> None:
    """Raises ValueError unless `data` can be unpacked."""
    text = data.decode(errors="surrogatepass")
    if text[-1:] not in ("", _END) or _NOT_A_NUMBER.search(text):
        raise ValueError("The cells of a column are malformed")


def is_number(cell: object) -> bool:
    """Return whether a workbook or DataFrame cell is a number rather than text."""
    return type(cell) is float or (
        isinstance(cell, Real | Decimal) and not isinstance(cell, bool | np.timedelta64)
    )


def as_text(cell: object) -> str:
    """Convert a workbook or DataFrame cell to text that parses back to the same value."""
    if isinstance(cell, str):
        return cell
    if cell is None or cell is pd.NA or cell is pd.NaT:
        return ""
    if isinstance(cell, datetime):
        return cell.isoformat(" ").removesuffix(" 00:00:00")
    if isinstance(cell, date):
        return cell.isoformat()
    if isinstance(cell, timedelta):
        seconds, fraction = divmod(round(abs(cell.total_seconds()) * 1000), 1000)
        text = f"{seconds // 3600}:{seconds // 60 % 60:02}:{seconds % 60:02}"
        return "-" * (cell < timedelta()) + text + f".{fraction:03}" * bool(fraction)
    if isinstance(cell, float):
        return "" if cell != cell else repr(float(cell)).removesuffix(".0")
    return str(cell)
