"""From a file or the clipboard to a table in memory."""

from pathlib import Path

import numpy as np

from core.arrays import Floats, Texts
from core.data import limits
from core.data.cells.codes import Extremes
from core.data.reading.formats import is_workbook, open_source, reading_errors
from core.data.reading.notes import describe, strays_in
from core.data.reading.options import Loaded, ReadOptions
from core.data.reading.scan import Scan
from core.data.reading.sources import Source, text_source
from core.data.table import Column, Table
from core.wording import quoted

_DEFAULTS = ReadOptions()


def read_table(path: Path, options: ReadOptions = _DEFAULTS) -> Loaded:
    with reading_errors(path):
        size = path.stat().st_size
        if size > limits.MAX_FILE_BYTES and options.max_rows is None and not is_workbook(path):
            raise limits.TooLargeError(
                f"{quoted(path.name)} has {size / 1e9:,.1f} GB, and at most "
                f"{limits.MAX_FILE_BYTES / 1e9:,.0f} GB can be opened for editing."
            )
        return _load(open_source(path, options), options)


def read_text(text: str, options: ReadOptions = _DEFAULTS) -> Loaded:
    return _load(text_source(text, options), options)


def _load(source: Source, options: ReadOptions) -> Loaded:
    scan = Scan(source, options)
    while True:
        piles = [_Pile() for _ in source.layout.names]
        for piece in scan.tables():
            if scan.row_count * len(piles) > limits.MAX_CELLS:
                raise limits.TooLargeError(
                    f"The table has more than {limits.MAX_CELLS:,} cells, the most that can be "
                    "opened for editing."
                )
            for pile, column in zip(piles, piece.columns, strict=True):
                pile.add(column)
        if scan.settle():
            break
    layout = source.layout
    columns = []
    for pile, name, how in zip(piles, layout.names, scan.plan.conventions, strict=True):
        columns.append(how.column(name, *pile.finish(options.max_rows)))
    table = Table(without_padding(columns, layout.is_named))
    extremes = {column.name: Extremes.of(column.values) for column in table.columns}
    return Loaded(table, describe(scan, table, strays_in(table), extremes))


def without_padding(columns: list[Column], is_named: tuple[bool, ...]) -> tuple[Column, ...]:
    """Drop columns with no name and no content. Without a header, only those at the sides."""
    kept = [
        place
        for place, column in enumerate(columns)
        if is_named[place] or column.texts is not None or not np.isnan(column.values).all()
    ] or list(range(len(columns)))
    return tuple(columns[p] for p in (kept if any(is_named) else range(kept[0], kept[-1] + 1)))


class _Pile:
    """One column as it grows. Joining pieces at the end would need the memory twice."""

    def __init__(self) -> None:
        self._values = np.empty(0)
        self._length = 0
        self._texts: list[tuple[int, Texts]] = []

    def add(self, piece: Column) -> None:
        start, self._length = self._length, self._length + len(piece)
        if self._length > len(self._values):
            # Pages that are never written take no memory, so room to spare is free.
            larger = np.empty(self._length if not start else max(4 * self._length, 1 << 16))
            larger[:start] = self._values[:start]
            self._values = larger
        self._values[start : self._length] = piece.values
        if piece.texts is not None:
            self._texts.append((start, piece.texts))

    def finish(self, most: int | None) -> tuple[Floats, Texts | None]:
        self._values.resize(self._length, refcheck=False)
        if not self._texts:
            return self._values[:most], None
        texts = np.full(self._length, None)
        while self._texts:
            start, piece = self._texts.pop()
            texts[start : start + len(piece)] = piece
        return self._values[:most], texts[:most]
