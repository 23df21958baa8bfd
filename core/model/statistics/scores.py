"""How well a fit does on its training rows and on rows that it never saw."""

import math
from dataclasses import dataclass

from core.model.algebra.qr_factor import QRFactor
from core.model.estimate import Estimate
from core.model.objective.passes import Passes
from core.model.strict_json import json_number


@dataclass(frozen=True)
class Score:
    """Errors on the scale that is fitted, which is the logarithm's for a logged target.

    Means are weighted by the row weights. For a yes/no target, errors are those of probabilities.
    """

    rows: int
    mse: float
    # None when the rows are not in memory.
    mae: float | None
    # None for a constant target. Negative when the rows' own mean would have done better.
    r2: float | None
    # The mean of the model's own loss, without any penalty.
    loss: float | None = None

    @property
    def rmse(self) -> float:
        return math.sqrt(self.mse)

    def to_dict(self) -> dict[str, float | None]:
        """Strict JSON data: None wherever there is no finite number."""
        errors = {"mse": self.mse, "rmse": self.rmse, "mae": self.mae, "r2": self.r2}
        errors |= {} if self.loss is None else {"loss": self.loss}
        return {"rows": self.rows} | {name: json_number(value) for name, value in errors.items()}


@dataclass(frozen=True)
class Scores:
    training: Score
    # None when no rows are held out.
    validation: Score | None


def scores(estimate: Estimate) -> Scores:
    """The MAE takes one pass over the rows; for squared loss the rest comes from the QR factors."""
    problem, loss = estimate.problem, estimate.loss

    def score(qr: QRFactor, rows: Passes | None, mse: float, mean_loss: float | None) -> Score:
        mae = None
        # Squared loss never reads a large file again just for this.
        if rows is not None and not (rows.chunks and loss.is_quadratic):
            mae = float(rows.mean_errors(loss, estimate.solution.shifted)[1])
        r2 = None if loss.is_binary else qr.r_squared(mse, centred=problem.terms.intercept)
        return Score(qr.rows, mse, mae, r2, mean_loss)

    training = score(problem.qr, problem.training_passes, estimate.mse, estimate.training_loss)
    if problem.validation is None or (mse := estimate.validation_mse) is None:
        return Scores(training, None)
    rows = problem.validation_passes
    return Scores(training, score(problem.validation, rows, mse, estimate.validation_loss))
