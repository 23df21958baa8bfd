"""The models between which bias is traded for variance."""

import numpy as np

from core.data.table import Kind
from core.errors import FitError
from core.model.design.matrix import build_design
from core.model.design.roles import with_supported_degree
from core.model.design.spec import ModelSpec
from core.model.problem import Problem
from core.model.selection.penalty_path import strength_range
from core.present.plots.sampling.choices import DEGREE

_HIGHEST_DEGREE = 8
_STRENGTHS = 10


def current_value(problem: Problem, varied: str) -> float | None:
    """The λ or the highest degree. None if no input has a degree."""
    if varied != DEGREE:
        return float(getattr(problem.spec, varied))
    return max(_degrees(problem), default=None)


def spec_with(problem: Problem, varied: str, value: float) -> ModelSpec:
    if varied == DEGREE:
        return with_supported_degree(problem.design.table, problem.spec, int(value))
    return problem.spec.with_strength(varied, value)


def variants(problem: Problem, varied: str, rows: int) -> dict[float, ModelSpec]:
    """The model at each degree or λ that is worth trying on samples of this many `rows`."""
    now = current_value(problem, varied)
    if varied != DEGREE:
        grid = np.geomspace(*strength_range(problem, varied), _STRENGTHS)
        values = [float(f"{value:.1g}") for value in grid]
        if now:
            values = [value for value in values if not 0.7 < value / now < 1.4] + [now]
        return {x: spec_with(problem, varied, x) for x in sorted(values)}
    if now is None:
        raise FitError("Only a numeric input has a degree. Under Options, vary λ instead.")
    found, before = {}, None
    for degree in range(1, int(max(_HIGHEST_DEGREE, now)) + 1):
        spec = spec_with(problem, varied, degree)
        if spec == before:
            break
        if degree > now and not _can_fit(problem, spec, rows):
            break
        found[float(degree)] = before = spec
    return found


def variant(problem: Problem, varied: str, spec: ModelSpec) -> Problem:
    """One of `variants`, on the rows of `problem`."""
    return Problem.of(problem.design.table, spec) if varied == DEGREE else problem.with_spec(spec)


def _can_fit(problem: Problem, spec: ModelSpec, rows: int) -> bool:
    try:
        terms = build_design(problem.design.table, spec).terms
    except FitError:
        return False
    return len(terms) < rows or bool(problem.penalty)


def _degrees(problem: Problem) -> list[int]:
    table = problem.design.table
    return [each.degree for each in problem.spec.inputs if table[each.name].kind is not Kind.TEXT]
