"""The model with every column that could be an input."""

from collections import defaultdict
from collections.abc import Iterator, Mapping
from dataclasses import replace

import numpy as np

from core.arrays import Floats
from core.data.formulas.columns import first_error
from core.data.formulas.sources import related_columns
from core.data.table import Column, Kind, Table
from core.errors import FitError
from core.model.design.encoding import check_groups_rows
from core.model.design.holdout import apply_split
from core.model.design.purposes import Purposes
from core.model.design.roles import ROWS_PER_LOST_ROW_ON_REQUEST, affordable, check_roles
from core.model.design.rows import RowSet, training_rows, usable_states
from core.model.design.spec import MAX_TERMS, Input, ModelSpec
from core.model.design.target import read_target
from core.progress import report
from core.wording import listed, quoted

_MOST_LEVELS = 50


def with_candidates(
    table: Table, spec: ModelSpec, barred: Mapping[str, str]
) -> tuple[ModelSpec, tuple[str, ...]]:
    """`spec` with all candidates as inputs, and notes on the other columns.

    The inputs of `spec` keep their logarithm, degree and baseline. `barred` gives columns to leave
    out, each with its reason.
    """
    shaped = {item.name: item for item in spec.inputs}
    others = [name for name in table.names if name not in (spec.target, spec.weights)]

    def model(names: list[str]) -> ModelSpec:
        return replace(spec, inputs=tuple(shaped.get(name) or Input(name) for name in names))

    def remaining() -> list[str]:
        return [name for name in others if name not in left_out]

    broken = [name for name in others if name not in shaped and first_error(table, [name])]
    check_roles(table, model([name for name in others if name not in broken]))
    related = related_columns(table, spec.target or "") - shaped.keys()
    barred = dict.fromkeys(related, "linked to the target by a formula") | dict(barred)
    barred |= dict.fromkeys(broken, "a formula with an error")
    purposes = Purposes(table)
    reasons = {name: barred.get(name) or _why_useless(purposes, table[name]) for name in others}
    left_out = {name: why for name, why in reasons.items() if why}
    if spec.is_binary:
        left_out |= dict.fromkeys(_of_one_class(table, spec, remaining()), "empty for one class")
    new = [name for name in remaining() if name not in shaped]
    kept = set(affordable(purposes.profile, new, list(spec.columns), ROWS_PER_LOST_ROW_ON_REQUEST))
    left_out |= {name: "too many missing values" for name in new if name not in kept}
    rows = _training_rows(table, model(remaining()))
    sizes = {}
    for name in remaining():
        if table[name].kind is not Kind.TEXT:
            sizes[name] = shaped.get(name, Input(name)).degree
        elif why := _why_no_category(name, levels := _level_count(table[name], rows), len(rows)):
            left_out[name] = why
        else:
            sizes[name] = levels - 1
    notes = list(_notes(left_out))
    if not sizes:
        raise FitError(" ".join([f"No column could predict {quoted(spec.target or '')}.", *notes]))
    if sum(sizes.values()) >= MAX_TERMS:
        screened = _screened(sizes, spec, rows)
        notes.append(
            f"Of {len(sizes):,} columns, only the {len(screened):,} that correlate most with the "
            "target are ranked, so the cross-validated errors are optimistic."
        )
        return model([name for name in sizes if name in screened]), tuple(notes)
    return model(list(sizes)), tuple(notes)


def _why_useless(purposes: Purposes, column: Column) -> str | None:
    report("Choosing candidates")
    if column.kind is Kind.TEXT:
        return None
    if np.isinf(column.values[column.unusable]).any():
        return "infinite values"
    return purposes.useless(column)


def _of_one_class(table: Table, spec: ModelSpec, names: list[str]) -> list[str]:
    """The columns whose gaps would take every row of a class, such as a reason for leaving."""
    rows = _training_rows(table, replace(spec, inputs=()))
    if not len(rows):
        return []
    target = read_target(spec, rows).read(table, rows.part())

    def has_both(values: Floats) -> bool:
        return bool(values.any() and not values.all())

    if not has_both(target):
        return []
    gappy = (name for name in names if len(table[name].unusable))
    return [name for name in gappy if not has_both(target[~table[name].missing[rows.part()]])]


def _training_rows(table: Table, spec: ModelSpec) -> RowSet:
    states, _ = usable_states(table, spec)
    apply_split(table, states, spec.validation)
    return training_rows(table, states)


def _level_count(column: Column, rows: RowSet) -> int:
    return int(np.count_nonzero(np.bincount(column.categories[0][rows.part()])))


def _why_no_category(name: str, levels: int, rows: int) -> str | None:
    try:
        check_groups_rows(name, levels, rows)
    except FitError:
        return "too many different values"
    return "too many different values" if levels > _MOST_LEVELS else "constant" * (levels < 2)


def _screened(sizes: dict[str, int], spec: ModelSpec, rows: RowSet) -> set[str]:
    """As many columns as a model can hold: categories, then numbers by their correlation."""
    table, target = rows.table, read_target(spec, rows).read(rows.table, rows.part())

    def strength(name: str) -> float:
        report("Choosing candidates")
        if table[name].kind is Kind.TEXT:
            return 2.0
        with np.errstate(all="ignore"):
            correlation = np.corrcoef(table[name].values[rows.part()], target)[0, 1]
        return float(np.nan_to_num(abs(correlation)))

    order = sorted(sizes, key=strength, reverse=True)
    return set(order[: np.searchsorted(np.cumsum([sizes[name] for name in order]), MAX_TERMS)])


def _notes(left_out: dict[str, str]) -> Iterator[str]:
    groups = defaultdict[str, list[str]](list)
    for name, why in left_out.items():
        groups[why].append(name)
    return (f"Not ranked ({why}): {listed(names, 4)}." for why, names in groups.items())
