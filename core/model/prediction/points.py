"""The model along one column, with the formulas that follow from it and the other inputs held."""

import math
from collections.abc import Mapping
from numbers import Real
from typing import Any

import numpy as np

from core.arrays import Floats
from core.data.cells import parse_entry
from core.data.formulas.sources import single_row_columns
from core.data.table import Column, Kind, Table, spell
from core.errors import FitError
from core.model.design.matching import matched_columns, unseen_levels
from core.model.problem import Problem
from core.wording import listed, number, quoted

Point = Mapping[str, float | str]


def asked_columns(problem: Problem) -> tuple[str, ...]:
    """The columns that one new row must be given."""
    return single_row_columns(problem.design.table, problem.spec.features)


def point_from(problem: Problem, given: Mapping[Any, object]) -> dict[str, float | str]:
    """Values that a user gave for some inputs, named and read as the table's cells are."""
    like, asked = problem.design.table, asked_columns(problem)
    point: dict[str, float | str] = {}
    for label, value in given.items():
        column = like.find(str(label))
        if (name := column.name) not in asked:
            raise FitError(f"{quoted(name)} is not an input. The model needs {listed(asked)}.")
        if column.kind is Kind.TEXT:
            cell = Table((Column.of_texts(name, [str(value)]),))
            point[name] = matched_columns(cell, like, (name,))[name].text_at(0)
            continue
        if isinstance(value, Real) and column.kind is Kind.NUMBER:
            found = float(value)
        else:
            found = parse_entry(str(value), column)
        if not math.isfinite(found):
            raise FitError(f"Give a {column.kind} for {quoted(name)}.")
        point[name] = found
    return point


def rows_at(problem: Problem, given: Mapping[str, Floats | float | str], rows: int = 1) -> Table:
    """A table of new rows. A single value stands in every row."""
    like = problem.design.table
    # A formula may read no column, and a table without columns would have no rows.
    given = given or {like.names[0]: np.nan}
    columns = (
        Column.of_texts(name, np.full(rows, value, dtype=object))
        if isinstance(value, str)
        else Column(name, like[name].kind, np.full(rows, value, dtype=np.float64))
        for name, value in given.items()
    )
    return Table(tuple(columns))


def values_along(problem: Problem, name: str, places: Floats, held: Point) -> list[Floats]:
    """The model's variables where the column `name` is at `places`. NaN at an unknown level."""
    rows = rows_at(problem, {**held, name: places}, len(places))
    inputs = matched_columns(rows, problem.design.table, problem.spec.features)
    values = problem.terms.read(inputs, slice(None))
    for category in problem.terms.levels:
        unknown = unseen_levels(inputs, problem.terms, category) | inputs[category].missing
        values[0] = np.where(unknown, np.nan, values[0])
    return values


def held_beside(problem: Problem, name: str, given: Point, why: str) -> dict[str, float | str]:
    """The values in `given` of the inputs other than `name`. `why` explains a missing one."""
    others = [other for other in asked_columns(problem) if other != name]
    if unknown := [other for other in others if other not in given]:
        raise FitError(f"The model also needs {listed(unknown)}. {why}")
    held = {other: given[other] for other in others}
    for other, value in held.items():
        levels = problem.terms.levels.get(other)
        if levels and value not in levels:
            raise FitError(
                f"No training row has {quoted(str(value))} in {quoted(other)}, "
                f"only {listed(levels)}."
            )
    return held


def held_text(problem: Problem, held: Point) -> str:
    """ "“Price” is 4.2 and “Region” is “North”"."""

    def shown(name: str, value: float | str) -> str:
        if isinstance(value, str):
            return quoted(value)
        is_date = problem.design.table[name].kind is Kind.DATE
        return spell(value, Kind.DATE) if is_date else number(value, 10)

    return " and ".join(f"{quoted(name)} is {shown(name, value)}" for name, value in held.items())
