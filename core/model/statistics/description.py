"""A summary of each column of a table, and the correlations of the numeric ones."""

import math
from dataclasses import asdict, dataclass
from typing import Any

import numpy as np
import pandas as pd

from core.arrays import Floats, Indices
from core.caching import cached_property
from core.data.table import Column, Kind, RowUse, Table
from core.model.statistics.correlation import correlations, unit_scale
from core.model.strict_json import json_number, json_numbers
from core.parallel import map_slices
from core.progress import report


@dataclass(frozen=True)
class Statistics:
    """As pandas defines them: `sd` divides by n − 1, and quartiles are interpolated linearly."""

    mean: float = math.nan
    sd: float = math.nan
    min: float = math.nan
    q1: float = math.nan
    median: float = math.nan
    q3: float = math.nan
    max: float = math.nan


@dataclass(frozen=True)
class ColumnSummary:
    name: str
    kind: Kind
    count: int
    missing: int
    # None for text. Dates are in days since 1970.
    statistics: Statistics | None = None
    # The number of different levels of a text.
    levels: int = 0

    def to_dict(self) -> dict[str, Any]:
        numbers = asdict(self.statistics) if self.statistics and self.kind is Kind.NUMBER else {}
        return {
            "name": self.name,
            "kind": self.kind.value,
            "count": self.count,
            "missing": self.missing,
            **{key: json_number(value) for key, value in numbers.items()},
        }


@dataclass(frozen=True, eq=False, repr=False)
class Description:
    """What `core.describe` returns.

    Attributes
    ----------
    columns : tuple of ColumnSummary
        Each has `name`, `kind`, `count`, `missing` and, unless it is text, `statistics`.
    names : tuple of str
        The numeric columns.
    correlations : ndarray
        Pearson's r for each pair of `names`, over the rows that have both values.
    """

    table: Table
    # The rows described: all but the excluded ones.
    rows: Indices | slice
    columns: tuple[ColumnSummary, ...]

    @property
    def row_count(self) -> int:
        return self.table.row_count if isinstance(self.rows, slice) else len(self.rows)

    @property
    def names(self) -> tuple[str, ...]:
        return tuple(column.name for column in self.columns if column.kind is Kind.NUMBER)

    @cached_property
    def correlations(self) -> Floats:
        return correlations([self.values(name) for name in self.names])

    def values(self, name: str) -> Floats:
        return self.table[name].values[self.rows]

    def to_dict(self) -> dict[str, Any]:
        """Strict JSON data, with None where there is no number."""
        matrix = [json_numbers(line) for line in self.correlations.tolist()]
        return {
            "columns": [column.to_dict() for column in self.columns],
            "correlations": {"names": list(self.names), "matrix": matrix},
        }

    def __repr__(self) -> str:
        summaries = pd.DataFrame([column.to_dict() for column in self.columns])
        return summaries.to_string(index=False, na_rep="")


def describe_table(table: Table) -> Description:
    rows: Indices | slice = slice(None)
    if table.marks is not None and (table.marks == RowUse.EXCLUDED).any():
        rows = np.flatnonzero(table.marks != RowUse.EXCLUDED)

    def summarise(share: slice) -> list[ColumnSummary]:
        return [_summary(column, rows) for column in table.columns[share]]

    shares = map_slices(summarise, table.row_count * len(table.columns))
    found = {summary.name: summary for share in shares for summary in share}
    return Description(table, rows, tuple(found[name] for name in table.names))


def _summary(column: Column, rows: Indices | slice) -> ColumnSummary:
    report("Describing")
    if column.kind is Kind.TEXT:
        codes = column.categories[0][rows]
        missing, *sizes = np.bincount(codes + 1, minlength=1).tolist()
        levels = int(np.count_nonzero(sizes))
        return ColumnSummary(column.name, column.kind, len(codes) - missing, missing, None, levels)
    ordered = np.sort(column.values[rows])
    # NaN sorts last.
    count = int(np.searchsorted(ordered, np.nan))
    statistics = _statistics(ordered[:count]) if count else Statistics()
    return ColumnSummary(column.name, column.kind, count, len(ordered) - count, statistics)


def _statistics(ordered: Floats) -> Statistics:
    """Overwrites `ordered`."""
    low, q1, median, q3, high = (_quantile(ordered, quarter / 4) for quarter in range(5))
    if math.isinf(low) or math.isinf(high):
        return Statistics(low + high, math.nan, low, q1, median, q3, high)
    # Scaled, so that squares neither overflow nor vanish, and centred, so that sums do not cancel.
    scale = unit_scale(max(-low, high))
    ordered *= scale
    ordered -= (centre := float(ordered[len(ordered) // 2]))
    ordered -= (offset := float(ordered.mean()))
    squares, size = float(np.square(ordered, out=ordered).sum()), len(ordered)
    sd = math.sqrt(squares / (size - 1)) / scale if size > 1 else math.nan
    return Statistics((centre + offset) / scale, sd, low, q1, median, q3, high)


def _quantile(ordered: Floats, share: float) -> float:
    place, part = divmod(share * (len(ordered) - 1), 1)
    below = float(ordered[int(place)])
    if not part:
        return below
    above = float(ordered[int(place) + 1])
    gap = above - below
    return below + part * gap if math.isfinite(gap) else (1 - part) * below + part * above
