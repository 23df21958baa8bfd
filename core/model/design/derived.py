"""Keep formula columns current, with their means and deviations taken from the training rows."""

from weakref import WeakKeyDictionary

import numpy as np

from core.arrays import Mask
from core.data.formulas.columns import has_statistics, keeping_unchanged, recomputed
from core.data.table import Table
from core.errors import FitError
from core.model.design.holdout import apply_split
from core.model.design.profile import ProfiledTable
from core.model.design.rows import RowState, usable_states
from core.model.design.spec import ModelSpec

_KEYS_KEPT = 4
# The values of `rows_key` for which each table is known to be current.
_current_for: WeakKeyDictionary[Table, tuple[object, ...]] = WeakKeyDictionary()


def with_current_formulas(table: Table, spec: ModelSpec) -> Table:
    """`table` with its formula columns as `spec` sees them. It is `table` itself if they are."""
    # A sample of a large file cannot give the statistics of all its rows.
    if isinstance(table, ProfiledTable) or not any(column.formula for column in table.columns):
        return table
    key = rows_key(spec)
    if key not in _current_for.get(table, ()):
        current = recomputed(table)
        if has_statistics(table):
            current = keeping_unchanged(table, _trained(current, spec))
        table = current
        _current_for[table] = (key, *_current_for.get(table, ()))[:_KEYS_KEPT]
    return table


def rows_key(spec: ModelSpec) -> object:
    """All of `spec` that decides which rows train."""
    logged = frozenset(item.name for item in spec.inputs if item.log), spec.log_target
    return frozenset(spec.columns), spec.weights, logged, spec.validation, spec.validation.rows


def _trained(table: Table, spec: ModelSpec) -> Table:
    """`table` has statistics of all its included rows. They serve to find the training rows."""
    if not all(name in table for name in spec.columns):
        return table
    try:
        states, _ = usable_states(table, spec)
        before = states.copy()
        apply_split(table, states, spec.validation)
        training: Mask = states == int(RowState.TRAINING)
        included = True if table.marks is None else table.marks == 0
        if not training.any() or (training == included).all():
            return table
        trained = recomputed(table, training)
        if np.array_equal(usable_states(trained, spec)[0], before):
            return trained
    except FitError:
        # The fit reports it.
        return table
    # A statistic decides which rows have a value, as in ln(x - mean(x)), so skipped rows count too.
    return recomputed(table, included & (states != int(RowState.VALIDATION)))
