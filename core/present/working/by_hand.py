"""Settings under which a descent is easy to check with pencil and paper."""

import math
from typing import Any

from core.model.problem import Problem
from core.solvers.plan import Plan
from core.solvers.settings import Settings
from core.solvers.space import Space


def by_hand(problem: Problem, settings: Settings) -> dict[str, Any]:
    """The changes that make a run easy to check: raw inputs in order, from zero, a round rate."""
    solver = settings.solver if settings.descends else "batch"
    space = Space(problem, scaled=False)
    plan = Plan(space, Settings(solver, batch_size=settings.batch_size, rule=settings.rule))
    limit = plan.optimizer.stable_limit(plan)
    limits = [1 / float(space.curvature.bounds[0][0]), 0.9 * (limit or math.inf)]
    if plan.is_noisy:
        # Even the row with the largest inputs must not overshoot by more than it corrects.
        limits.append(1.9 / space.curvature.of_one_row[1])
    mantissa, _, exponent = f"{min(limits):e}".partition("e")
    digit = max(digit for digit in (1, 2, 5) if digit <= float(mantissa))
    rate = float(f"{digit}e{exponent}")
    return {
        "solver": solver,
        "scale": False,
        "shuffle": False,
        "start": None,
        "learning_rate": rate,
    }
