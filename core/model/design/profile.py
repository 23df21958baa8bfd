"""The facts about whole columns that default roles depend on.

Profiles of chunks merge, so a streamed file gets the same roles as one in memory.
"""

import math
from collections import Counter
from collections.abc import Collection, Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from core.arrays import Floats
from core.caching import cached_property
from core.data.table import Column, Kind, Table
from core.lazy import pd
from core.model.design.spec import MAX_DEGREE

# Most facts are settled by these first rows, without a pass over the rest.
_FIRST_ROWS = 256
_MOST_VALUES = MAX_DEGREE + 1
_MOST_PATTERNS = 10_000

# The number of rows that lack just these columns. None if there are too many such sets.
Patterns = Counter[frozenset[str]] | None


@dataclass(frozen=True)
class ColumnProfile:
    """Describes the usable cells: those that are neither missing nor infinite."""

    count: int = 0
    # The distinct values of a column of numbers, or levels of a text. None if there are many.
    distinct: frozenset[float | str] | None = frozenset()
    low: float = np.inf
    high: float = -np.inf
    first: float = np.nan
    last: float = np.nan
    is_whole: bool = True
    # The least and greatest step from a row to the next. None if the values ever fall.
    steps: tuple[float, float] | None = (np.inf, -np.inf)

    @classmethod
    def of(cls, column: Column) -> "ColumnProfile":
        if column.kind is Kind.TEXT:
            filled = 0 if column.texts is None else np.count_nonzero(column.texts)
            return cls(int(filled), _levels(column), is_whole=False)
        values = _usable(column)
        if not len(values):
            return cls()
        parts = (values[:_FIRST_ROWS], values)
        return cls(
            len(values),
            _distinct(values),
            float(values.min()),
            float(values.max()),
            float(values[0]),
            float(values[-1]),
            all((part == np.rint(part)).all() for part in parts),
            _steps(parts[0]) and _steps(values),
        )

    def then(self, other: "ColumnProfile", *, new_file: bool = False) -> "ColumnProfile":
        """The profile of both chunks. Each file may count its rows from the start again."""
        if not (self.count and other.count):
            return self if self.count else other
        distinct = self.distinct and other.distinct and self.distinct | other.distinct
        between = [] if new_file else [other.first - self.last]
        steps = None
        if self.steps and other.steps and min(between, default=0) >= 0:
            least, greatest = zip(self.steps, other.steps, strict=True)
            steps = min(*least, *between), max(*greatest, *between)
        return ColumnProfile(
            self.count + other.count,
            distinct if distinct and len(distinct) <= _MOST_VALUES else None,
            min(self.low, other.low),
            max(self.high, other.high),
            self.first,
            other.last,
            self.is_whole and other.is_whole,
            steps,
        )

    @property
    def counts_up(self) -> bool:
        return self.steps == (1, 1)

    @property
    def is_evenly_spaced(self) -> bool:
        return self.steps is not None and 0 < self.steps[1] <= self.steps[0] * (1 + 1e-6)

    def falls_to(self, bound: float) -> bool:
        return self.steps is None and self.low <= bound

    def is_within(self, low: float, high: float) -> bool:
        return low <= self.low <= self.high <= high


class TableProfile:
    """The profile of a table in memory. Each fact is worked out when it is first needed."""

    def __init__(self, table: Table) -> None:
        self._table = table.data_only()
        self._columns: dict[str, ColumnProfile] = {}
        self.rows = self._table.row_count

    def __getitem__(self, name: str) -> ColumnProfile:
        if name not in self._columns:
            self._columns[name] = ColumnProfile.of(self._table[name])
        return self._columns[name]

    def missing(self, name: str) -> int:
        return len(self._table[name].unusable)

    def distinct(self, name: str) -> frozenset[float | str] | None:
        column = self._table[name]
        return _levels(column) if column.kind is Kind.TEXT else _distinct(_usable(column))

    def is_constant(self, name: str) -> bool:
        first = list(filter(math.isfinite, self._table[name].values[:8].tolist()))
        if first and not _are_equal(first):
            return False
        return self.rows > 1 and _are_equal(self.distinct(name))

    def falls_to(self, name: str, bound: float) -> bool:
        """Whether the values fall somewhere, and some are no greater than `bound`."""
        first = list(filter(math.isfinite, self._table[name].values[:8].tolist()))
        return (first != sorted(first) and min(first) <= bound) or self[name].falls_to(bound)

    @cached_property
    def patterns(self) -> Patterns:
        # Counting a text's filled cells is far quicker than sorting them into levels.
        columns = self._table.columns
        doubtful = (c for c in columns if c.kind is not Kind.TEXT or self[c.name].count < self.rows)
        return _patterns([c for c in doubtful if len(c.unusable)], self.rows)

    def completed(self) -> "MergedProfile":
        columns = {name: self[name] for name in self._table.names}
        return MergedProfile(self.rows, columns, self.patterns)


@dataclass(frozen=True, eq=False)
class MergedProfile:
    """The same facts as `TableProfile`, for rows that are no longer in memory."""

    rows: int = 0
    columns: dict[str, ColumnProfile] = field(default_factory=dict)
    patterns: Patterns = field(default_factory=Counter)

    def __getitem__(self, name: str) -> ColumnProfile:
        return self.columns.get(name, ColumnProfile())

    def missing(self, name: str) -> int:
        return self.rows - self[name].count

    def distinct(self, name: str) -> frozenset[float | str] | None:
        return self[name].distinct

    def is_constant(self, name: str) -> bool:
        return self.rows > 1 and _are_equal(self.distinct(name))

    def falls_to(self, name: str, bound: float) -> bool:
        return self[name].falls_to(bound)

    def then(self, other: "MergedProfile", *, new_file: bool = False) -> "MergedProfile":
        names = self.columns | other.columns
        columns = {name: self[name].then(other[name], new_file=new_file) for name in names}
        patterns = None
        if self.patterns is not None and other.patterns is not None:
            patterns = self.patterns + other.patterns
            patterns = patterns if len(patterns) <= _MOST_PATTERNS else None
        return MergedProfile(self.rows + other.rows, columns, patterns)


@dataclass(frozen=True, eq=False)
class ProfiledTable(Table):
    """A few rows that stand for many, with the profile of them all."""

    profile: MergedProfile = field(kw_only=True)


Profile = TableProfile | MergedProfile


def profile_of(table: Table) -> Profile:
    return table.profile if isinstance(table, ProfiledTable) else TableProfile(table)


def _are_equal(values: Collection[Any] | None) -> bool:
    """Allows for round-off error, as between 0.1 + 0.2 and 0.3, but not in large whole numbers."""
    if not values:
        return False
    low, high = min(values), max(values)
    if isinstance(low, str):
        return len(values) == 1
    return bool(high - low <= min(1e-15 * abs(low), 1e-5))


def _usable(column: Column) -> Floats:
    return column.values if column.is_finite else np.delete(column.values, column.unusable)


def _distinct(values: Floats) -> frozenset[float | str] | None:
    found = frozenset(values[:_FIRST_ROWS].tolist())
    if len(found) <= _MOST_VALUES and len(values) > _FIRST_ROWS:
        found = frozenset(np.unique(values)[: _MOST_VALUES + 1].tolist())
    return found if len(found) <= _MOST_VALUES else None


def _levels(column: Column) -> frozenset[float | str] | None:
    for part in (column.take(slice(_FIRST_ROWS)), column):
        if len(levels := part.categories[1]) > _MOST_VALUES:
            return None
    return frozenset(levels)


def _steps(values: Floats) -> tuple[float, float] | None:
    with np.errstate(over="ignore"):
        steps = np.diff(values)
    least = float(steps.min(initial=np.inf))
    return (least, float(steps.max(initial=-np.inf))) if least >= 0 else None


def _patterns(incomplete: Sequence[Column], rows: int) -> Patterns:
    # Number each row's set of missing columns. With 31 at a time, the key cannot overflow.
    keys = np.zeros(rows if incomplete else 0, np.intp)
    for start in range(0, len(incomplete), 31):
        keys <<= 31
        for bit, column in enumerate(incomplete[start : start + 31]):
            keys[column.unusable] |= 1 << bit
        keys, found = pd.factorize(keys)
        if len(found) > _MOST_PATTERNS + 1:
            return None
    sizes = np.bincount(keys)
    examples = np.zeros(len(sizes), np.intp)
    examples[keys] = np.arange(len(keys))
    lacks = np.array([np.isin(examples, column.unusable) for column in incomplete])
    names = np.array([column.name for column in incomplete], object)
    sets = (frozenset(names[lacking]) for lacking in lacks.T)
    patterns = Counter(dict(zip(sets, sizes.tolist(), strict=True)))
    del patterns[frozenset()]
    return patterns if len(patterns) <= _MOST_PATTERNS else None
