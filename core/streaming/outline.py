"""A few rows that stand for a whole column, for the options and the reading notes."""

from dataclasses import dataclass, field

import numpy as np

from core.data.cells.codes import Extremes
from core.data.cells.conventions import Convention
from core.data.table import Column, Kind

_ROWS = 3


@dataclass(frozen=True)
class Outline:
    extremes: Extremes = field(default_factory=Extremes)
    has_text: bool = False

    @classmethod
    def of(cls, column: Column) -> "Outline":
        return cls(Extremes.of(column.values), column.texts is not None)

    def then(self, other: "Outline") -> "Outline":
        return Outline(self.extremes + other.extremes, self.has_text or other.has_text)

    def column(
        self, name: str, how: Convention, rows: int, distinct: frozenset[float | str] | None = None
    ) -> Column:
        """Rows with the column's range. If it has just two `distinct` values, so have they."""
        size, low, high = min(rows, _ROWS), self.extremes.low, self.extremes.high
        has_two = distinct is not None and len(distinct) == 2
        values = np.array([high, low, high if has_two else low / 2 + high / 2])
        texts = None
        if how.kind is Kind.TEXT and distinct and len(distinct) <= 2:
            texts = np.resize(np.array(sorted(map(str, distinct)), object), size)
        elif self.has_text or how.kind is Kind.TEXT:
            texts = np.full(size, "-" if self.has_text else None, dtype=object)
        return how.column(name, values[:size], texts)
