"""Compute formula columns for one chunk of a file."""

from collections import Counter
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np

from core.arrays import Mask
from core.data.formulas.columns import computed, formula_column
from core.data.formulas.evaluation import Value
from core.data.formulas.moments import Moments
from core.data.formulas.syntax import Statistic
from core.data.table import Column, Table

# By the column's name and the statistic's index in its formula.
AllMoments = Mapping[tuple[str, int], Moments]
# The number of missing values, by the column's name and the reason.
Failures = Counter[tuple[str, str]]


@dataclass(frozen=True, eq=False)
class ChunkFormulas:
    formulas: Mapping[str, str]
    # What the statistics are taken from. One that is absent has no value yet.
    moments: AllMoments
    # The rows before the chunk, as far back as `lag` reads. It has only the formulas' sources.
    before: Table

    def added_to(self, table: Table) -> Table:
        return self._computed(table, None)[0]

    def failures_in(self, table: Table) -> Failures:
        """Of a chunk that `added_to` gave. Its columns also count those of the rows before it."""
        found = _failures(table, self.formulas)
        if found and self.before.row_count:
            sources = Table(tuple(column for column in table.columns if not column.formula))
            found -= _failures(self.added_to(sources.take(slice(0))), self.formulas)
        return found

    def moments_in(self, table: Table, rows: Mask) -> AllMoments:
        """This chunk's part of each statistic."""
        return self._computed(table, rows)[1]

    def _computed(self, table: Table, rows: Mask | None) -> tuple[Table, AllMoments]:
        start, found = self.before.row_count, {}

        def statistic(name: str, node: Statistic, operand: Callable[[], Value]) -> Value:
            value, key = operand(), (name, node.index)
            if rows is not None:
                found[key] = Moments.of(value.data[start:][rows])
            return Value(
                value.kind, np.array(self.moments.get(key, Moments()).statistic(node.function))
            )

        sources = stacked([self.before, table]) if start else table
        length = start + table.row_count
        blank = (formula_column(name, text, length) for name, text in self.formulas.items())
        whole = computed(Table((*sources.columns, *blank)), statistic)
        own = (
            replace(whole[name].take(slice(start, None)), formula=text)
            for name, text in self.formulas.items()
        )
        return Table((*table.columns, *own)), found


def _failures(table: Table, names: Iterable[str]) -> Failures:
    return Counter(
        {(name, why): rows for name in names for why, rows in table[name].computation.failures}
    )


def stacked(tables: Sequence[Table]) -> Table:
    """The rows of all `tables`, in the columns of the first."""
    columns = []
    for first in tables[0].columns:
        parts, texts = [table[first.name] for table in tables], None
        if any(part.texts is not None for part in parts):
            filled = [np.full(len(p), None) if p.texts is None else p.texts for p in parts]
            texts = np.concatenate(filled)
        values = np.concatenate([part.values for part in parts])
        columns.append(Column(first.name, first.kind, values, texts))
    return Table(tuple(columns))
