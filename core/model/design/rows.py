"""Which rows train, which validate and which are skipped."""

from collections.abc import Iterator
from dataclasses import dataclass
from enum import IntEnum

import numpy as np
from numpy.typing import NDArray

from core.arrays import Indices, Mask
from core.caching import cached_property
from core.data.table import Column, RowUse, Table
from core.messages import Message
from core.model.design.notes import Code, RowError
from core.model.design.spec import ModelSpec
from core.model.design.terms import Rows
from core.wording import number

# A `RowState` for each row of a table.
States = NDArray[np.uint8]


class RowState(IntEnum):
    """Compare many states with `int(state)`: against an enum, NumPy widens them to 64 bits."""

    TRAINING = 0
    EXCLUDED = RowUse.EXCLUDED
    VALIDATION = RowUse.HELD_OUT
    SKIPPED = 3


@dataclass(frozen=True, eq=False)
class RowSet:
    """Some rows of a table: those of `mask`, those `picked` or, without either, all."""

    table: Table
    mask: Mask | None = None
    # For the many small sets of a cross-validation, where a mask each would be wasteful.
    picked: Indices | None = None

    def __len__(self) -> int:
        return self.table.row_count if self._is_whole else len(self.indices)

    @property
    def _is_whole(self) -> bool:
        return self.mask is None and self.picked is None

    @cached_property
    def indices(self) -> Indices:
        if self.picked is not None:
            return self.picked
        return np.arange(len(self)) if self.mask is None else np.flatnonzero(self.mask)

    def part(self, start: int = 0, stop: int | None = None) -> Rows:
        """A slice where possible, since that reads a column without copying it."""
        part = slice(start, stop)
        return part if self._is_whole else self.indices[part]

    def at(self, positions: Indices) -> Indices:
        """The row numbers in the table of these positions in the set."""
        return positions if self._is_whole else self.indices[positions]

    def subset(self, positions: Indices | Mask) -> "RowSet":
        return RowSet(self.table, picked=self.indices[positions])

    def blocks(self, size: int) -> Iterator[tuple[slice, Rows]]:
        """Each block's positions in this set, and its rows in the table."""
        for start in range(0, len(self), size):
            stop = min(start + size, len(self))
            yield slice(start, stop), self.part(start, stop)


def training_rows(table: Table, states: States) -> RowSet:
    return RowSet(table, states == int(RowState.TRAINING) if states.any() else None)


def usable_states(table: Table, spec: ModelSpec) -> tuple[States, list[Message]]:
    """Each row's `RowState` before any split, and messages that count the skipped rows."""
    states = np.zeros(table.row_count, np.uint8) if table.marks is None else table.marks.copy()
    incomplete, messages = [], []
    wanted = states != int(RowState.EXCLUDED)
    for column in (table[name] for name in spec.columns):
        rows = column.unusable
        if len(rows) and len(missing := rows[np.isnan(column.values[rows]) & wanted[rows]]):
            states[missing] = RowState.SKIPPED
            incomplete.append(column.name)
    if incomplete:
        skipped = int(np.count_nonzero(states == int(RowState.SKIPPED)))
        messages.append(Message(Code.MISSING, {"count": skipped, "columns": tuple(incomplete)}))
    if invalid := list(_invalid_values(table, spec, states)):
        # The earliest row, which is the one that a pass over chunks finds first.
        raise RowError(min(invalid, key=lambda message: message.rows))
    if spec.weights and (unweighted := (table[spec.weights].values == 0) & wanted).any():
        states[unweighted] = RowState.SKIPPED
        messages.append(Message(Code.ZERO_WEIGHT, {"count": int(np.count_nonzero(unweighted))}))
    return states, messages


def _invalid_values(table: Table, spec: ModelSpec, states: States) -> Iterator[Message]:
    """The first value of each kind in each column that cannot be fitted."""

    def first(code: Code, column: Column, bad: Mask) -> Iterator[Message]:
        if bad.any() and (bad := bad & np.isin(states, [0, RowState.VALIDATION])).any():
            row = int(bad.argmax())
            yield Message(code, {"value": number(column.values[row])}, column.name, (row,))

    logged = {item.name for item in spec.inputs if item.log}
    if spec.log_target and spec.target:
        logged.add(spec.target)
    for column in (table[name] for name in spec.columns):
        if np.isinf(column.values[column.unusable]).any():
            yield from first(Code.INFINITE, column, np.isinf(column.values))
        if column.name in logged:
            yield from first(Code.NO_LOGARITHM, column, column.values <= 0)
        if column.name == spec.weights:
            yield from first(Code.NEGATIVE_WEIGHT, column, column.values < 0)
