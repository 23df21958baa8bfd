"""From a problem and settings to a result."""

from dataclasses import replace

from core.model.problem import Problem
from core.model.result import Result
from core.solvers.descent import Run
from core.solvers.exact import EXACT_SOLVERS
from core.solvers.settings import Settings


def solve(problem: Problem, settings: Settings) -> Result:
    if not settings.descends:
        return EXACT_SOLVERS[settings.solver](problem)
    run = Run(problem, settings)
    result = run.finish().result
    if run.plan.space.feed and run.plan.is_noisy and settings.shuffle:
        remark = (
            "Rows were shuffled one part of the file at a time, so the steps differ from a fit "
            "in memory with the same seed."
        )
        return replace(result, remarks=(*result.remarks, remark))
    return result
