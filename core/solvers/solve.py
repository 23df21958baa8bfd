"""From a problem and settings to a result."""

from core.model.problem import Problem
from core.model.result import Result
from core.solvers.descent import Run
from core.solvers.exact import EXACT_SOLVERS
from core.solvers.settings import Settings


def solve(problem: Problem, settings: Settings) -> Result:
    if settings.descends:
        return Run(problem, settings).finish().result
    return EXACT_SOLVERS[settings.solver](problem)
