"""The model along one or two inputs, with the others held at their means."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from core.arrays import Floats
from core.data.table import Kind, Table
from core.model.design.matching import matched_columns, unseen_levels
from core.model.prediction.intervals import intervals_at, response, variable_values
from core.model.prediction.points import asked_columns, rows_at
from core.model.problem import Problem
from core.model.result import Result

# For some inputs: their values, a level, or a table that has them as a column.
Setting = Mapping[str, Floats | str | Table]


@dataclass(frozen=True, eq=False)
class TypedPoint:
    """The prediction at inputs that the user typed."""

    # With the values that formulas compute from them.
    inputs: Mapping[str, object]
    value: float
    # The value before any activation or exponential.
    output: float
    # The ends of the prediction interval or, if the loss gives none, of the confidence interval.
    interval: Floats | None


def values_along(problem: Problem, setting: Setting) -> list[Floats | float]:
    """The model's variables at `setting`. A category left out counts by its levels' shares."""
    values: list[Floats | float] = []
    for variable, mean in zip(problem.terms.variables, problem.variable_means, strict=True):
        given = setting.get(variable.column)
        if given is None:
            values.append(mean)
        elif isinstance(given, str):
            values.append(float(given == variable.level))
        elif isinstance(given, Table):
            read = variable.read(given, slice(None))
            if variable.level is not None:
                is_unknown = unseen_levels(given, problem.terms, variable.column)
                read[is_unknown | given[variable.column].missing] = np.nan
            values.append(read)
        else:
            values.append(variable.transform(given))
    return values


def with_derived(problem: Problem, name: str, values: Floats, derived: tuple[str, ...]) -> Setting:
    """The column `name` at `values`, and the inputs that formulas compute from it."""
    if not derived:
        return {name: values}
    computed = matched_columns(
        rows_at(problem, {name: values}, len(values)), problem.design.table, derived
    )
    return {name: values, **dict.fromkeys(derived, computed)}


def outputs_along(problem: Problem, shifted: Floats, setting: Setting) -> Floats:
    terms = problem.terms
    return terms.evaluate(shifted, terms.basis(values_along(problem, setting)))


def heights(problem: Problem, shifted: Floats, setting: Setting) -> Floats:
    return response(problem, outputs_along(problem, shifted, setting))


def is_straight(problem: Problem, inputs: tuple[str, ...]) -> bool:
    """Whether the model is a straight line, or a flat plane, along `inputs`."""
    terms = problem.terms
    along = {i for i, variable in enumerate(terms.variables) if variable.column in inputs}
    if terms.classes or terms.target.log or any(terms.variables[index].log for index in along):
        return False
    return all(sum(p for i, p in monomial if i in along) < 2 for monomial in terms.monomials)


def _with_formula_values(problem: Problem, inputs: Mapping[str, object]) -> dict[str, object]:
    """The typed values that the model asks for, and the inputs that formulas make of them."""
    table, given = problem.design.table, dict[str, float | str]()
    for name in asked_columns(problem):
        value, is_text = inputs.get(name), table[name].kind is Kind.TEXT
        if not isinstance(value, str | int | float) or isinstance(value, str) != is_text:
            return {}
        given[name] = value
    names = tuple(name for name in problem.spec.features if name not in given)
    columns = matched_columns(rows_at(problem, given), table, names).columns if names else ()
    computed = {
        column.name: column.text_at(0) if column.kind is Kind.TEXT else float(column.values[0])
        for column in columns
    }
    return {**given, **computed}


def typed_point(
    result: Result, inputs: Mapping[str, object], level: float | None
) -> TypedPoint | None:
    """With a prediction interval at `level`, if one is given."""
    terms = result.problem.terms
    inputs = _with_formula_values(result.problem, inputs)
    if (values := variable_values(terms, inputs)) is None:
        return None
    intervals = intervals_at(result, values, level) if level else None
    output = terms.evaluate(result.solution.shifted, terms.basis(values))
    ends = None
    if intervals:
        ends = intervals.confidence if intervals.prediction is None else intervals.prediction
    value = float(response(result.problem, output)[0])
    return TypedPoint(inputs, value, float(output[0]), None if ends is None else ends[:, 0])
