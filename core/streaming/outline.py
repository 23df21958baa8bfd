"""The few facts about a whole column that default roles and reading notes depend on."""

from dataclasses import dataclass, field, replace

import numpy as np

from core.data.cells.codes import Extremes
from core.data.cells.conventions import Convention
from core.data.table import Column, Kind

_ROWS = 3


@dataclass(frozen=True)
class Outline:
    """The values are NaN where the column has none."""

    extremes: Extremes = field(default_factory=Extremes)
    first: float = np.nan
    last: float = np.nan
    counts_up: bool = True
    has_text: bool = False

    @classmethod
    def of(cls, column: Column) -> "Outline":
        has_text = column.texts is not None
        values = column.values if column.is_finite else column.values[~np.isnan(column.values)]
        if not len(values):
            return cls(has_text=has_text)
        first, last = float(values[0]), float(values[-1])
        with np.errstate(all="ignore"):
            counts_up = last - first == len(values) - 1 and bool((np.diff(values) == 1).all())
        return cls(Extremes.of(values), first, last, counts_up, has_text)

    def then(self, other: "Outline", *, new_file: bool = False) -> "Outline":
        """Each file may count its rows from the start again."""
        has_text = self.has_text or other.has_text
        if np.isnan(self.first) or np.isnan(other.first):
            return replace(other if np.isnan(self.first) else self, has_text=has_text)
        counts_up = (
            self.counts_up and other.counts_up and (new_file or other.first == self.last + 1)
        )
        return Outline(self.extremes + other.extremes, self.first, other.last, counts_up, has_text)

    def column(self, name: str, how: Convention, rows: int) -> Column:
        """A few rows that are empty, constant or a row counter just when the whole column is."""
        size, low, high = min(rows, _ROWS), self.extremes.low, self.extremes.high
        values = np.array([high, low, high])
        if self.counts_up and low < high:
            values = low + np.arange(_ROWS)
        has_texts = self.has_text or how.kind is Kind.TEXT
        texts = np.full(size, "-" if self.has_text else None, dtype=object) if has_texts else None
        return how.column(name, values[:size], texts)
