"""The coefficients that a solver found, and which statistical theory holds for them."""

import math
from dataclasses import dataclass
from enum import StrEnum

import numpy as np

from core.arrays import Floats
from core.caching import cached_property
from core.model.losses.base import Loss
from core.model.objective import RowObjective
from core.model.problem import Problem, Solution

# The solver's name for coefficients that were placed by hand.
GUESS = "guess"


class Status(StrEnum):
    EXACT = "exact"
    CONVERGED = "converged"
    STOPPED = "stopped"
    DIVERGED = "diverged"
    # The solver has finished, but the classes are separated and no best fit exists.
    SEPARATED = "separated"


@dataclass(frozen=True, eq=False)
class Estimate:
    problem: Problem
    solver: str
    solution: Solution
    status: Status = Status.EXACT
    steps: int = 0
    # What the solver has to say, besides the design's own notes.
    remarks: tuple[str, ...] = ()
    # Whether dependent terms were left out, rather than given one of many equal values.
    omits_dependent: bool = False

    def __post_init__(self) -> None:
        if self.status in (Status.EXACT, Status.CONVERGED) and self.problem.separation:
            object.__setattr__(self, "status", Status.SEPARATED)

    @property
    def terms(self) -> tuple[str, ...]:
        return self.problem.terms.names

    @property
    def is_guess(self) -> bool:
        return self.solver == GUESS

    @property
    def notes(self) -> tuple[str, ...]:
        notes = (*self.problem.design.notes, *self.remarks)
        if separation := self.problem.separation:
            return (*notes, separation.explanation)
        if self.problem.has_flat_minimum:
            return (*notes, "The best fit is not unique: other coefficients fit exactly as well.")
        return notes

    @property
    def loss(self) -> Loss:
        return self.problem.objective.loss

    @cached_property
    def coefficients(self) -> Floats:
        """In the user's units; NaN for a term that was left out."""
        coefficients = self.solution.coef.copy()
        if self.omits_dependent:
            coefficients[self.problem.rank.dropped] = np.nan
        coefficients.flags.writeable = False
        return coefficients

    @cached_property
    def mse(self) -> float:
        """For a yes/no target, that of the probabilities: the Brier score."""
        if self.loss.is_binary and (rows := self.problem.training_passes):
            return float(rows.mean_errors(self.loss, self.solution.shifted)[0])
        return self.solution.mse

    @cached_property
    def training_loss(self) -> float:
        """The mean loss of the training rows, without any penalty."""
        objective = self.problem.objective
        if objective.is_quadratic:
            return self.mse
        if np.array_equal(self.solution.shifted, objective.best):
            return objective.best_loss
        return float(objective.training_loss(self.solution.shifted))

    @cached_property
    def validation_loss(self) -> float | None:
        loss = self.problem.objective.validation_loss(self.solution.shifted)
        return None if loss is None else float(loss)

    @cached_property
    def validation_mse(self) -> float | None:
        if self.loss.is_binary and (rows := self.problem.validation_passes):
            return float(rows.mean_errors(self.loss, self.solution.shifted)[0])
        held_out = self.problem.validation
        return None if held_out is None else float(held_out.mse(self.solution.shifted))

    @property
    def r2(self) -> float | None:
        """As in R, this is uncentred when there is no intercept. None for a constant target.

        A yes/no target has none either; see `Goodness.pseudo_r2`.
        """
        if self.loss.is_binary:
            return None
        return self.problem.qr.r_squared(self.mse, centred=self.problem.terms.intercept)

    @property
    def df_resid(self) -> int:
        return self.problem.qr.rows - len(self.problem.rank.kept)

    @property
    def why_not_best(self) -> str | None:
        """Why these coefficients are not the best fit, in words that do not reveal that fit."""
        if self.is_guess:
            return "These numbers describe your guess, not the best fit."
        if self.status is Status.DIVERGED:
            return (
                "This is not the best fit: the descent has diverged, so its numbers mean nothing."
            )
        if separation := self.problem.separation:
            return separation.explanation
        if self.status is Status.STOPPED:
            return (
                "This is not the best fit: the descent has not converged. "
                f"These numbers describe step {self.steps:,} only."
            )
        return None

    @cached_property
    def why_not_minimum(self) -> str | None:
        """Why the theory of the loss's own minimum says nothing about these coefficients."""
        problem = self.problem
        if problem.penalty:
            cause = f"a {problem.penalty.name}"
            return f"Classical standard errors and p-values are not valid with {cause}."
        if not problem.objective.loss.is_smooth:
            return (
                f"With {problem.objective.loss.name}, standard errors and p-values are not "
                "available, because the distribution of the errors is unknown. Use Huber loss "
                "to get them."
            )
        if problem.separation:
            return problem.separation.explanation
        if self.status is Status.EXACT:
            return None
        lead = "Standard errors and p-values are valid only at the exact minimum"
        if self.is_guess:
            return f"{lead}, not for a guess."
        if self.status is not Status.CONVERGED:
            return f"{lead}, which this run has not reached."
        objective = problem.objective
        # Within a hundredth of a standard error of the minimum, or at the limit of rounding.
        allowed = (
            1e-4 * self.error_scale**2 / problem.qr.weight / (2 * objective.loss.gradient_share)
        )
        allowed += 1e-14 * problem.target_variance * objective.is_quadratic
        if not objective.excess(self.solution.shifted, np.array(self.training_loss)) <= allowed:
            return f"{lead}, and this run is only near it. An exact solver gives them."
        return None

    @property
    def why_not_least_squares(self) -> str | None:
        """Why the theory of least squares says nothing about these coefficients, if it does not."""
        loss = self.problem.objective.loss
        if loss.is_quadratic:
            return self.why_not_minimum
        return (
            f"The F test and the other statistics of least squares are not valid with {loss.name}."
        )

    @property
    def why_no_variance(self) -> str | None:
        """Why the rows give no estimate of the noise, if they do not."""
        if self.why_not_minimum:
            return self.why_not_minimum
        if self.df_resid < 1:
            return "No degrees of freedom are left for standard errors: add rows."
        if math.isnan(self.error_scale):
            return (
                "There are no standard errors, because the noise cannot be estimated: most "
                "residuals are exactly 0, or none is smaller than δ."
            )
        return None

    @property
    def why_no_inference(self) -> str | None:
        """Why standard errors and all that follows from them do not hold, if they do not."""
        if self.why_no_variance is None and not (self.problem.is_unique or self.omits_dependent):
            return "The coefficients are not unique, so they have no standard errors."
        return self.why_no_variance

    @property
    def why_nothing_to_test(self) -> str | None:
        """Why t, F and the likelihood do not hold, if they do not."""
        if self.why_no_variance is None and not self.error_scale:
            return "The fit is perfect, so t, p, F, intervals and AIC cannot be computed."
        return self.why_no_variance

    @property
    def why_no_prediction_interval(self) -> str | None:
        """Why there is no interval for one new observation, if there is none."""
        loss = self.problem.objective.loss
        if self.why_no_inference or loss.is_quadratic:
            return self.why_no_inference
        if loss.is_binary:
            return "A yes/no outcome has no prediction interval."
        return (
            f"Prediction intervals need normally distributed errors, which {loss.name} does not "
            "assume."
        )

    @cached_property
    def residual_deviation(self) -> float:
        """The residual standard error of least squares; only meaningful where that holds."""
        problem = self.problem
        squared_errors = 0 if problem.fits_perfectly else problem.minimum.mse
        return math.sqrt(squared_errors * problem.qr.weight / max(self.df_resid, 1))

    @property
    def error_scale(self) -> float:
        """What turns `Problem.covariance_root` into standard errors, where there is inference."""
        objective = self.problem.objective
        if not isinstance(objective, RowObjective):
            return self.residual_deviation
        return 1.0 if objective.loss.is_binary else objective.m_estimator_scale(self.df_resid)

    @property
    def df_of_tests(self) -> float:
        """The degrees of freedom of t. Infinite for a yes/no target, where t becomes z."""
        return math.inf if self.problem.terms.classes else self.df_resid

    def critical_value(self, level: float) -> float:
        """How many standard errors a confidence interval of this `level` reaches to each side."""
        from scipy.special import stdtrit

        return float(stdtrit(self.df_of_tests, (1 + level) / 2))
