"""How well a fit does on its training rows and on rows that it never saw."""

import math
from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np

from core.model.algebra.summary import Summary
from core.model.design.rows import RowSet
from core.model.design.terms import Terms

if TYPE_CHECKING:
    from core.model.result import Result


@dataclass(frozen=True)
class Score:
    """Errors on the scale that is fitted, which is the logarithm's for a logged target.

    Means are weighted by the row weights.
    """

    rows: int
    mse: float
    # None when only a summary of the rows is at hand.
    mae: float | None
    # None for a constant target. Negative when the rows' own mean would have done better.
    r2: float | None

    @property
    def rmse(self) -> float:
        return math.sqrt(self.mse)

    def to_dict(self) -> dict[str, float | None]:
        """Strict JSON data: None wherever there is no finite number."""
        found = {name: getattr(self, name) for name in ("rows", "mse", "rmse", "mae", "r2")}
        return {k: v if v is not None and math.isfinite(v) else None for k, v in found.items()}


@dataclass(frozen=True)
class Scores:
    training: Score
    # None when no rows are held out.
    validation: Score | None


def scores(result: "Result") -> Scores:
    """The MAE takes one pass over the rows; the rest comes from the summaries."""
    problem, shifted = result.problem, result.solution.shifted
    design = problem.design

    def score(summary: Summary, rows: RowSet | None, mse: float) -> Score:
        mae = None
        if rows is not None and len(rows) == summary.rows:
            with np.errstate(over="ignore", invalid="ignore"):
                misses = np.abs(design.residuals(shifted, rows))
                mae = float(np.average(misses, weights=design.weights(rows)))
        return Score(summary.rows, mse, mae, r_squared(mse, summary, problem.terms))

    training = score(problem.summary, design.training, result.mse)
    if problem.validation is None or (mse := result.validation_mse) is None:
        return Scores(training, None)
    return Scores(training, score(problem.validation, design.validation, mse))


def r_squared(mse: float, summary: Summary, terms: Terms) -> float | None:
    """Against the spread of the summarised rows' own target: uncentred without an intercept."""
    deviation, mean = float(summary.deviations[-1]), float(summary.means[-1])
    if not terms.intercept:
        deviation = math.hypot(deviation, mean)
    return 1 - mse / deviation**2 if deviation > 1e-14 * abs(mean) and deviation**2 else None
