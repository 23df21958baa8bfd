"""Choose the default target and inputs, and refuse choices that cannot be fitted."""

import re
from collections.abc import Sequence

import numpy as np

from core.data.table import Column, Kind, Table
from core.errors import FitError
from core.model.design.spec import Input, ModelSpec
from core.wording import listed, quoted

_COUNTER_NAME = re.compile(
    r"(column \d+|unnamed: ?\d+|\.\.\.\d+|#|n[º°]|(.*[ _.-])?(id|index)|(?-i:.*[a-z]I[dD])"
    r"|idx|no|nr|num|number|obs|observation|case|record|instant|serial|rownames"
    r"|(row|obs|case|record|serial|sample|s|sl|sr)[ _./]*(no|nr|num|number|id|#)|row|s/n|)\.?",
    re.IGNORECASE,
)
_FIRST_ROWS = 64
_LARGEST_RIDGE = 1e30


def choose_roles(
    table: Table,
    target: str | None = None,
    features: Sequence[str] | None = None,
    weights: str | None = None,
) -> tuple[ModelSpec, tuple[str, ...]]:
    """Match the names given, fill in the rest, and say which numeric columns were not used."""
    table = table.data_only()
    weights = None if weights is None else table.find(weights).name
    chosen = None if features is None else [table.find(name).name for name in features]
    taken = {weights, *(chosen or ())}
    free = [column for column in table.columns if column.name not in taken]
    if target is not None:
        target = table.find(target).name
    else:
        numeric = [column for column in reversed(free) if column.kind is Kind.NUMBER]
        numeric.sort(key=lambda column: column.is_time)
        target = next((column.name for column in numeric if not _is_empty(column)), None)
    notes: tuple[str, ...] = ()
    if chosen is None:
        chosen, notes = _default_inputs([column for column in free if column.name != target])
    inputs = tuple(Input(name) for name in dict.fromkeys(chosen))
    return ModelSpec(target, inputs, weights=weights), notes


def check_roles(table: Table, spec: ModelSpec) -> None:
    if not table.row_count:
        raise FitError("The table has no rows. Type or paste some, or open a file.")
    if spec.target is None:
        if all(column.missing.all() for column in table.columns if column.kind is Kind.NUMBER):
            raise FitError(
                "There is no numeric column to predict. Check how the file was read, "
                "or add a column of numbers."
            )
        raise FitError("There is no target. Under Model, choose the numeric column to predict.")
    if len(set(spec.columns)) < len(spec.columns):
        twice = next(name for name in spec.columns if spec.columns.count(name) > 1)
        raise FitError(
            f"{quoted(twice)} has two roles. A target cannot also be an input or weight."
        )
    for name, role in ((spec.target, "the target"), (spec.weights, "row weights")):
        if name and table[name].kind is Kind.TEXT:
            raise FitError(f"{quoted(name)} holds text. Choose a numeric column as {role}.")
    if not spec.inputs:
        raise FitError(
            f"There is no input to predict {quoted(spec.target)} from. "
            "Choose another column as an input, or add one."
        )
    if not 0 <= spec.ridge <= _LARGEST_RIDGE:
        raise FitError("The ridge penalty must be zero or a positive number, up to 1e30.")


def _default_inputs(candidates: list[Column]) -> tuple[list[str], tuple[str, ...]]:
    groups: dict[str, list[str]] = {"": [], "row counter": [], "constant": [], "empty": []}
    for column in candidates:
        if column.kind is Kind.NUMBER and not column.is_time:
            groups[_reason_not_to_use(column)].append(column.name)
    inputs = groups.pop("")
    if not inputs:
        # With nothing else to go on, a date, a time or a counter is the time axis of a series.
        dates = [column.name for column in candidates if column.kind is Kind.DATE or column.is_time]
        inputs = dates[:1] or groups.pop("row counter")[:1] or groups.pop("constant")[:1]
    notes = (
        f"Not used as input ({why}): {listed(names)}." for why, names in groups.items() if names
    )
    return inputs, tuple(notes)


def _reason_not_to_use(column: Column) -> str:
    if _is_empty(column):
        return "empty"
    if _COUNTER_NAME.fullmatch(column.name.strip()) and _counts_up(column):
        return "row counter"
    return "constant" if _is_constant(column) else ""


# Each test settles nearly every column from its first rows, without a pass over the rest.


def _is_empty(column: Column) -> bool:
    return bool(np.isnan(column.values[:_FIRST_ROWS]).all() and column.missing.all())


def _is_constant(column: Column) -> bool:
    parts = (column.values[:_FIRST_ROWS], column.values)
    return len(column) > 1 and not any(np.fmin.reduce(p) < np.fmax.reduce(p) for p in parts)


def _counts_up(column: Column) -> bool:
    parts = (column.values[:_FIRST_ROWS], column.values)
    with np.errstate(invalid="ignore"):
        return len(column) > 1 and all((np.diff(p[~np.isnan(p)]) == 1).all() for p in parts)
