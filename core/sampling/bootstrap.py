"""The bootstrap: refit on rows drawn with replacement from the training rows."""

from dataclasses import replace
from numbers import Integral

import numpy as np

from core.errors import FitError
from core.model.estimate import Status
from core.model.problem import Problem
from core.model.result import Result
from core.model.statistics.bootstrap import Bootstrap
from core.sampling.experiment import MOST_SAMPLES, Experiment, Outcome
from core.sampling.sources import Resampled

_ENOUGH = 200


def check_resamples(resamples: object) -> int:
    is_whole = isinstance(resamples, Integral) and not isinstance(resamples, bool)
    if not (is_whole and isinstance(resamples, Integral) and 2 <= int(resamples) <= MOST_SAMPLES):
        raise FitError(
            f"The bootstrap needs a whole number of resamples, from 2 to {MOST_SAMPLES:,}. "
            "1,000 to 10,000 are usually enough."
        )
    return int(resamples)


def require_best_fit(problem: Problem) -> None:
    if problem.separation:
        raise FitError(f"There is no fit to bootstrap. {problem.separation.explanation}")


def bootstrapped(result: Result, resamples: int, seed: int | None = 0) -> Result:
    """`result` with its `bootstrap`. Each resample is fitted exactly, whatever the solver."""
    problem, resamples, seed = result.problem, check_resamples(resamples), int(seed or 0)
    experiment = Experiment(problem, Resampled(seed=seed))
    require_best_fit(problem)
    draws = experiment.draw(resamples)
    coefficients = draws.coefficients
    notes = [*draws.notes("resample", penalised=bool(problem.penalty)), *caveats(problem)]
    if not (problem.is_unique or result.omits_dependent):
        coefficients[:, problem.coef_null_space.any(axis=1)] = np.nan
        notes.append("Coefficients that are not unique have no bootstrap standard errors.")
    if result.status is not Status.EXACT:
        notes.append("Each resample uses an exact solver, so these results describe the exact fit.")
    if resamples < _ENOUGH:
        notes.append("With so few resamples, the intervals are rough. Use 1,000 or more.")
    coefficients.flags.writeable = False
    troubles = {each.name.lower(): draws.troubles[each] for each in Outcome if each}
    return replace(result, bootstrap=Bootstrap(coefficients, seed, troubles, tuple(notes)))


def caveats(problem: Problem) -> list[str]:
    if not problem.penalty:
        return []
    return [
        f"Every sample is fitted with the same {problem.penalty.description}. The spread does "
        "not include the bias towards zero that the penalty causes."
    ]
