"""The model along one or two inputs, with the others held at their means."""

from collections.abc import Mapping
from dataclasses import dataclass

from core.arrays import Floats
from core.model.prediction.intervals import intervals_at, predict_at, variable_values
from core.model.problem import Problem
from core.model.result import Result

# For some inputs: their values, or a level.
Setting = Mapping[str, Floats | str]


@dataclass(frozen=True, eq=False)
class TypedPoint:
    """The prediction at inputs that the user typed."""

    inputs: Mapping[str, object]
    value: float
    # The ends of the prediction interval, where there is one.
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
        else:
            values.append(variable.transform(given))
    return values


def heights(problem: Problem, shifted: Floats, setting: Setting) -> Floats:
    return predict_at(problem.terms, shifted, values_along(problem, setting))


def is_straight(problem: Problem, inputs: tuple[str, ...]) -> bool:
    """Whether the model is a straight line, or a flat plane, along `inputs`."""
    terms = problem.terms
    along = {i for i, variable in enumerate(terms.variables) if variable.column in inputs}
    if terms.target.log or any(terms.variables[index].log for index in along):
        return False
    return all(sum(p for i, p in monomial if i in along) < 2 for monomial in terms.monomials)


def typed_point(
    result: Result, inputs: Mapping[str, object], level: float | None
) -> TypedPoint | None:
    """With a prediction interval at `level`, if one is given."""
    terms = result.problem.terms
    if (values := variable_values(terms, inputs)) is None:
        return None
    intervals = intervals_at(result, values, level) if level else None
    value = float(predict_at(terms, result.solution.shifted, values)[0])
    return TypedPoint(inputs, value, intervals.prediction[:, 0] if intervals else None)
