"""The little about a whole column that roles and reading notes depend on."""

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
    # Stands for the column's texts, if it has any. "NA" as a code deserves a note of its own.
    text: str = ""

    @classmethod
    def of(cls, column: Column, how: Convention) -> "Outline":
        text = ""
        if column.texts is not None:
            text = "NA" if how.na_is_code and (column.texts == "NA").any() else "-"
        values = column.values if column.is_finite else column.values[~np.isnan(column.values)]
        if not len(values):
            return cls(text=text)
        first, last = float(values[0]), float(values[-1])
        with np.errstate(all="ignore"):
            counts_up = last - first == len(values) - 1 and bool((np.diff(values) == 1).all())
        return cls(Extremes.of(values), first, last, counts_up, text)

    def then(self, other: "Outline", *, new_file: bool = False) -> "Outline":
        """Each file may count its rows from the start again."""
        text = max(self.text, other.text)
        if np.isnan(self.first) or np.isnan(other.first):
            return replace(other if np.isnan(self.first) else self, text=text)
        counts_up = (
            self.counts_up and other.counts_up and (new_file or other.first == self.last + 1)
        )
        return Outline(self.extremes + other.extremes, self.first, other.last, counts_up, text)

    def column(self, name: str, how: Convention, rows: int) -> Column:
        """A few rows that are empty, constant or a row counter just when the whole column is."""
        size, low, high = min(rows, _ROWS), self.extremes.low, self.extremes.high
        values = np.array([high, low, high])
        if self.counts_up and low < high:
            values = low + np.arange(_ROWS)
        has_texts = self.text or how.kind is Kind.TEXT
        texts = np.full(size, self.text or None, dtype=object) if has_texts else None
        return how.column(name, values[:size], texts)
