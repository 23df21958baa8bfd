"""A sample of the rows of large files, for the table and the plots."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from core.arrays import Indices, Mask
from core.data.table import Table

# In wider tables, the rows with each column's extremes would crowd out the others.
_MOST_COLUMNS_WITH_EXTREMES = 100


@dataclass(frozen=True, eq=False)
class RowSample:
    """Random rows, and those that hold the lowest and highest value of each column."""

    table: Table
    rows: Indices
    is_random: Mask

    @classmethod
    def of(cls, table: Table, share: float, seed: int) -> "RowSample":
        rows = np.arange(table.row_count)
        if not share:
            return cls(table, rows, rows < 0)._only(rows[:0])
        return cls(table, rows, np.random.default_rng(seed).random(len(rows)) < share)._reduced()

    def offset(self, rows: int) -> "RowSample":
        return replace(self, rows=self.rows + rows)

    @classmethod
    def joined(cls, parts: Sequence["RowSample"]) -> "RowSample":
        columns = []
        for same in zip(*(part.table.columns for part in parts), strict=True):
            texts = None
            if any(column.texts is not None for column in same):
                filled = (np.full(len(c), None) if c.texts is None else c.texts for c in same)
                texts = np.concatenate(list(filled))
            values = np.concatenate([column.values for column in same])
            columns.append(replace(same[0], values=values, texts=texts))
        rows = np.concatenate([part.rows for part in parts])
        is_random = np.concatenate([part.is_random for part in parts])
        return cls(Table(tuple(columns)), rows, is_random)._reduced()

    def _reduced(self) -> "RowSample":
        kept = self.is_random.copy()
        if kept.all():
            return self
        if len(self.table.columns) <= _MOST_COLUMNS_WITH_EXTREMES:
            for column in self.table.columns:
                if not np.isnan(column.values).all():
                    kept[[np.nanargmin(column.values), np.nanargmax(column.values)]] = True
        return self._only(np.flatnonzero(kept))

    def _only(self, kept: Indices) -> "RowSample":
        columns = (
            replace(c, values=c.values[kept], texts=None if c.texts is None else c.texts[kept])
            for c in self.table.columns
        )
        return RowSample(Table(tuple(columns)), self.rows[kept], self.is_random[kept])
