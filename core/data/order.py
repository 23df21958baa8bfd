"""The display order of rows. Sorting never reorders the table itself."""

from dataclasses import dataclass, replace

import numpy as np

from core.arrays import Indices
from core.data.table import Column, Kind


@dataclass(frozen=True, eq=False)
class RowOrder:
    """Maps view positions to table rows. If `rows` is None, they are the same."""

    rows: Indices | None = None
    column: str | None = None
    descending: bool = False

    @classmethod
    def by(cls, column: Column, *, descending: bool = False) -> "RowOrder":
        """Sort stably by `column`, with missing values last in both directions."""
        keys = column.values
        if column.kind is Kind.TEXT:
            codes = column.categories[0]
            keys = np.where(codes < 0, np.nan, codes)
        return cls(
            np.argsort(-keys if descending else keys, kind="stable"), column.name, descending
        )

    def row_at(self, position: int) -> int:
        """Return the table row at a view position. Positions past the end map to new rows."""
        return (
            position
            if self.rows is None or position >= len(self.rows)
            else int(self.rows[position])
        )

    def rows_at(self, start: int, stop: int) -> Indices:
        if self.rows is None:
            return np.arange(start, stop)
        return np.append(self.rows[start:stop], np.arange(max(start, len(self.rows)), stop))

    def places_of(self, rows: Indices) -> Indices:
        """Return the sorted view positions of ascending `rows`."""
        if self.rows is None:
            return rows
        if len(rows) == 1:
            return np.flatnonzero(self.rows == rows[0])
        wanted = np.zeros(len(self.rows), dtype=bool)
        wanted[rows] = True
        return np.flatnonzero(wanted[self.rows])

    def arranged(self, rows: Indices) -> Indices:
        """Return ascending `rows` in display order."""
        return rows if self.rows is None else self.rows[self.places_of(rows)]

    def with_rows(self, position: int, amount: int) -> "RowOrder":
        """Return the order after inserting `amount` rows, which are shown at `position`."""
        if self.rows is None:
            return self
        first = self.row_at(position)
        moved = self.rows + amount * (self.rows >= first)
        added = np.arange(first, first + amount)
        return replace(self, rows=np.concatenate([moved[:position], added, moved[position:]]))

    def without_rows(self, rows: Indices) -> "RowOrder":
        if self.rows is None:
            return self
        kept = np.ones(len(self.rows), dtype=bool)
        kept[rows] = False
        renumbered = np.cumsum(kept, dtype=np.intp) - 1
        return replace(self, rows=renumbered[self.rows[kept[self.rows]]])
