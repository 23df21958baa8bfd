"""What the changed cells of a column held before. Unchanged cells take no memory here."""

from dataclasses import dataclass, replace

import numpy as np

from core.arrays import Floats, Indices, Mask, Texts
from core.data.written import Written

_BLOCK = 1 << 14


@dataclass(frozen=True, eq=False)
class OriginalCells:
    """The first contents of the ascending `rows`, with the other fields as in `Column`."""

    rows: Indices
    values: Floats
    texts: Texts | None = None
    written: Written | None = None

    def __len__(self) -> int:
        return len(self.rows)

    def find(self, rows: Indices) -> tuple[Mask, Indices]:
        """Return which of `rows` are held here, and the index of each that is."""
        places = np.minimum(self.rows.searchsorted(rows), len(self) - 1)
        found = self.rows[places] == rows
        return found, places[found]

    def holds_any(self, rows: Indices) -> bool:
        parts = (rows[start : start + _BLOCK] for start in range(0, len(rows), _BLOCK))
        return any(self.find(part)[0].any() for part in parts)

    def place_of(self, row: int) -> int | None:
        place = int(self.rows.searchsorted(row))
        return place if place < len(self) and self.rows[place] == row else None

    def take(self, places: Indices | Mask) -> "OriginalCells":
        return OriginalCells(
            self.rows[places],
            self.values[places],
            None if self.texts is None else self.texts[places],
            self.written and self.written.at(self.written.positions(len(self))[places]),
        )

    def without(self, rows: Indices) -> "OriginalCells":
        kept = np.ones(len(self), dtype=bool)
        kept[self.find(rows)[1]] = False
        return self.take(kept)

    def after_deleting(self, rows: Indices) -> "OriginalCells":
        """Drop the ascending `rows`, and renumber the others."""
        kept = self.without(rows)
        return replace(kept, rows=kept.rows - rows.searchsorted(kept.rows))

    def after_inserting(self, rows: Indices) -> "OriginalCells":
        """Renumber for new rows at the ascending final positions `rows`."""
        old_rows_above = rows - np.arange(len(rows))
        return replace(self, rows=self.rows + old_rows_above.searchsorted(self.rows, "right"))


def merged(*parts: OriginalCells | None) -> OriginalCells | None:
    """Combine parts of one column that have no row in common. Return None if all are empty."""
    filled = [part for part in parts if part]
    if not filled:
        return None
    texts = None
    if any(part.texts is not None for part in filled):
        texts = np.concatenate([texts_or_none(part.texts, len(part)) for part in filled])
    views = [(part.written, len(part)) for part in filled if part.written]
    whole = OriginalCells(
        np.concatenate([part.rows for part in filled]),
        np.concatenate([part.values for part in filled]),
        texts,
        views[0][0].at(np.concatenate([w.positions(n) for w, n in views])) if views else None,
    )
    is_sorted = (np.diff(whole.rows) > 0).all()
    return whole if is_sorted else whole.take(np.argsort(whole.rows, kind="stable"))


def have_contents(cells: OriginalCells, values: Floats, texts: Texts | None) -> Mask:
    """Return which cells hold `values` and `texts`. "$1,200" equals 1200, but "007" is not 7."""
    is_missing = np.isnan(values)
    same: Mask = (cells.values == values) | (np.isnan(cells.values) & is_missing)
    if cells.texts is texts is None:
        return same
    old, new = texts_or_none(cells.texts, len(cells)), texts_or_none(texts, len(cells))
    respelled = same & (old != new)
    same[respelled & is_missing] = False
    for place in np.flatnonzero(respelled & ~is_missing).tolist():
        same[place] = not any(text and text.isdigit() for text in (old[place], new[place]))
    return same


def texts_or_none(texts: Texts | None, length: int) -> Texts:
    return np.full(length, None, dtype=object) if texts is None else texts
