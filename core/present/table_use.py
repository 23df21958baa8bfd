"""How the model uses the table's columns and rows, in words."""

from enum import StrEnum

import numpy as np
from numpy.typing import NDArray

from core.arrays import Indices
from core.data.reading.wording import REASONS
from core.data.table import Column, Reason, RowUse, Table, distinct_names
from core.model.design.rows import RowState
from core.model.design.spec import ModelSpec
from core.wording import count, listed, row_numbers


class Role(StrEnum):
    TARGET = "target"
    INPUT = "input"
    WEIGHTS = "weights"
    UNUSED = "not used"


ROLE_MEANINGS = {
    Role.TARGET: "The target y is the column that the model predicts.",
    Role.INPUT: "An input x is a column that the model predicts from.",
    Role.WEIGHTS: "Row weights say how much each row counts in the fit.",
    Role.UNUSED: "The column stays in the table, and the model ignores it.",
}
_STATE_WORDS = {
    RowState.VALIDATION: "held out",
    RowState.SKIPPED: "skipped",
    RowState.EXCLUDED: "excluded",
}


def column_roles(spec: ModelSpec) -> dict[str | None, Role]:
    """The role of each column in use."""
    roles: dict[str | None, Role] = dict.fromkeys(spec.features, Role.INPUT)
    return roles | {spec.weights: Role.WEIGHTS, spec.target: Role.TARGET}


def rows_line(row_count: int, states: NDArray[np.uint8] | None) -> str:
    """ "30 rows" or "342 of 344 rows used". Held-out rows are not counted as used."""
    unused = 0 if states is None else int(np.count_nonzero(states))
    rows = count(row_count, "row")
    return f"{row_count - unused:,} of {rows} used" if unused else rows


def unused_rows_line(states: NDArray[np.uint8]) -> str:
    """ "6 held out, 2 skipped", or "" if all rows are used."""
    amounts = {word: np.count_nonzero(states == int(key)) for key, word in _STATE_WORDS.items()}
    return ", ".join(f"{amount:,} {word}" for word, amount in amounts.items() if amount)


def excluded_rows_line(table: Table, rows: Indices) -> str:
    """Why the reader excluded these rows."""
    named = row_numbers(rows[:3].tolist(), len(rows)).capitalize()
    if len(rows) == 1:
        return f"{named} {REASONS[table.reason_of(int(rows[0]))]}."
    return f"{named} are not data, and are excluded."


def with_exclusions_marked(table: Table) -> Table:
    """`table` with a last column that says why each excluded row is excluded."""
    assert table.marks is not None
    reasons = np.zeros_like(table.marks) if table.reasons is None else table.reasons
    words = np.array(["Yes", *(f"Yes: it {REASONS[each]}" for each in list(Reason)[1:])], object)
    texts = np.where(table.marks == int(RowUse.EXCLUDED), words[reasons], np.array(None))
    name = distinct_names([*table.names, "Excluded"])[-1]
    return Table((*table.columns, Column.of_texts(name, texts)))


def row_remark(table: Table, spec: ModelSpec, row: int, state: RowState) -> str:
    """Why a row does not train the model; empty if it does."""
    if state is RowState.EXCLUDED:
        if reason := table.reason_of(row):
            return f"Excluded: this row {REASONS[reason]}."
        return "Excluded: this row stays in the table but is not used in the fit."
    if state is RowState.VALIDATION:
        return "Held out: this row is used to test the model, not to train it."
    if state is RowState.TRAINING:
        return ""
    gaps = [name for name in spec.columns if table[name].missing[row]]
    if gaps:
        return f"Skipped: this row has no usable value in {listed(gaps, last='or')}."
    if spec.weights and table[spec.weights].values[row] == 0:
        return "Skipped: this row has weight 0."
    return "Skipped: this row is held out, and its category occurs in no training row."
