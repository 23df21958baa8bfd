"""The order in which rows are shown. Sorting never moves a row of the table itself."""

from dataclasses import dataclass, replace

import numpy as np

from core.arrays import Indices
from core.data.table import Column, Kind


@dataclass(frozen=True, eq=False)
class RowOrder:
    """Maps *places* on screen to *rows* of the table. Without `rows` they are the same."""

    rows: Indices | None = None
    column: str | None = None
    descending: bool = False

    @classmethod
    def by(cls, column: Column, *, descending: bool = False) -> "RowOrder":
        """Equal cells keep their order, and cells without a value come last either way."""
        keys = column.values
        if column.kind is Kind.TEXT:
            codes = column.categories[0]
            keys = np.where(codes < 0, np.nan, codes)
        return cls(
            np.argsort(-keys if descending else keys, kind="stable"), column.name, descending
        )

    def row_at(self, place: int) -> int:
        """Places past the end stand for the rows that would be added there."""
        return place if self.rows is None or place >= len(self.rows) else int(self.rows[place])

    def rows_at(self, start: int, stop: int) -> Indices:
        if self.rows is None:
            return np.arange(start, stop)
        return np.append(self.rows[start:stop], np.arange(max(start, len(self.rows)), stop))

    def places_of(self, rows: Indices) -> Indices:
        """Where ascending `rows` are shown, from the top down."""
        if self.rows is None:
            return rows
        if len(rows) == 1:
            return np.flatnonzero(self.rows == rows[0])
        wanted = np.zeros(len(self.rows), dtype=bool)
        wanted[rows] = True
        return np.flatnonzero(wanted[self.rows])

    def arranged(self, rows: Indices) -> Indices:
        """Ascending `rows` in the order in which they are shown."""
        return rows if self.rows is None else self.rows[self.places_of(rows)]

    def with_rows(self, place: int, amount: int) -> "RowOrder":
        """After `amount` rows were inserted at `row_at(place)`: they show at `place`."""
        if self.rows is None:
            return self
        first = self.row_at(place)
        moved = self.rows + amount * (self.rows >= first)
        added = np.arange(first, first + amount)
        return replace(self, rows=np.concatenate([moved[:place], added, moved[place:]]))

    def without_rows(self, rows: Indices) -> "RowOrder":
        if self.rows is None:
            return self
        kept = np.ones(len(self.rows), dtype=bool)
        kept[rows] = False
        renumbered = np.cumsum(kept, dtype=np.intp) - 1
        return replace(self, rows=renumbered[self.rows[kept[self.rows]]])
