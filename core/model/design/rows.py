"""Which rows train, which validate and which are skipped."""

from collections.abc import Iterator
from dataclasses import dataclass
from enum import IntEnum

import numpy as np
from numpy.typing import NDArray

from core.arrays import Indices, Mask
from core.caching import cached_property
from core.data.table import Column, RowUse, Table
from core.errors import FitError
from core.model.design.spec import ModelSpec
from core.model.design.terms import Rows
from core.wording import count, listed, number, quoted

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
        """Where these of its rows stand in the table."""
        return positions if self._is_whole else self.indices[positions]

    def subset(self, positions: Indices | Mask) -> "RowSet":
        return RowSet(self.table, picked=self.indices[positions])

    def blocks(self, size: int) -> Iterator[tuple[slice, Rows]]:
        """Each block's positions in this set, and its rows in the table."""
        for start in range(0, len(self), size):
            stop = min(start + size, len(self))
            yield slice(start, stop), self.part(start, stop)


def usable_states(table: Table, spec: ModelSpec) -> tuple[States, list[str]]:
    """Each row's `RowState` before any random split, and a note on the rows that are skipped."""
    states = np.zeros(table.row_count, np.uint8) if table.marks is None else table.marks.copy()
    gaps = []
    wanted = states != int(RowState.EXCLUDED)
    for column in (table[name] for name in spec.columns):
        rows = column.unusable
        if len(rows) and len(gap := rows[np.isnan(column.values[rows]) & wanted[rows]]):
            states[gap] = RowState.SKIPPED
            gaps.append(column.name)
    notes = []
    if gaps:
        skipped = count(np.count_nonzero(states == int(RowState.SKIPPED)), "row")
        notes.append(f"Skipped {skipped} with no usable value in {listed(gaps, last='or')}.")
    _check_values(table, spec, states)
    if spec.weights and (unweighted := (table[spec.weights].values == 0) & wanted).any():
        states[unweighted] = RowState.SKIPPED
        notes.append(f"Skipped {count(np.count_nonzero(unweighted), 'row')} of weight 0.")
    return states, notes


def _check_values(table: Table, spec: ModelSpec, states: States) -> None:
    def refuse(column: Column, bad: Mask, problem: str) -> None:
        if bad.any() and (bad := bad & np.isin(states, [0, RowState.VALIDATION])).any():
            row = int(bad.argmax())
            value = column.values[row]
            shown = "an infinite value" if np.isinf(value) else number(value)
            raise FitError(
                f"Row {row + 1:,} of {quoted(column.name)} holds {shown}, {problem}. "
                "Correct the cell, clear it or exclude the row."
            )

    logged = {item.name for item in spec.inputs if item.log}
    if spec.log_target and spec.target:
        logged.add(spec.target)
    for column in (table[name] for name in spec.columns):
        if np.isinf(column.values[column.unusable]).any():
            refuse(column, np.isinf(column.values), "which no line can fit")
        if column.name in logged:
            refuse(column, column.values <= 0, "which has no logarithm")
        if column.name == spec.weights:
            refuse(column, column.values < 0, "but a row's weight cannot be negative")
