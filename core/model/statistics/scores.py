"""How well a fit does on its training rows and on rows that it never saw."""

import math
from dataclasses import dataclass

import numpy as np

from core.model.algebra.qr_factor import QRFactor
from core.model.design.rows import RowSet
from core.model.estimate import Estimate
from core.model.strict_json import json_number


@dataclass(frozen=True)
class Score:
    """Errors on the scale that is fitted, which is the logarithm's for a logged target.

    Means are weighted by the row weights.
    """

    rows: int
    mse: float
    # None when the rows are not in memory.
    mae: float | None
    # None for a constant target. Negative when the rows' own mean would have done better.
    r2: float | None

    @property
    def rmse(self) -> float:
        return math.sqrt(self.mse)

    def to_dict(self) -> dict[str, float | None]:
        """Strict JSON data: None wherever there is no finite number."""
        errors = {"mse": self.mse, "rmse": self.rmse, "mae": self.mae, "r2": self.r2}
        return {"rows": self.rows} | {name: json_number(value) for name, value in errors.items()}


@dataclass(frozen=True)
class Scores:
    training: Score
    # None when no rows are held out.
    validation: Score | None


def scores(estimate: Estimate) -> Scores:
    """The MAE takes one pass over the rows; the rest comes from the QR factors."""
    problem, shifted = estimate.problem, estimate.solution.shifted
    design = problem.design

    def score(qr: QRFactor, rows: RowSet | None, mse: float) -> Score:
        mae = None
        if rows is not None and len(rows) == qr.rows:
            with np.errstate(over="ignore", invalid="ignore"):
                absolute_errors = np.abs(design.residuals(shifted, rows))
                mae = float(np.average(absolute_errors, weights=design.weights(rows)))
        return Score(qr.rows, mse, mae, qr.r_squared(mse, centred=design.terms.intercept))

    training = score(problem.qr, design.training, estimate.mse)
    if problem.validation is None or (mse := estimate.validation_mse) is None:
        return Scores(training, None)
    return Scores(training, score(problem.validation, design.validation, mse))
