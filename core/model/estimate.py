"""The coefficients that a solver found, and how much of least-squares theory holds for them."""

import math
from dataclasses import dataclass
from enum import StrEnum

import numpy as np

from core.arrays import Floats
from core.caching import cached_property
from core.model.problem import Problem, Solution

# The solver's name for coefficients that were placed by hand.
GUESS = "guess"


class Status(StrEnum):
    EXACT = "exact"
    CONVERGED = "converged"
    STOPPED = "stopped"
    DIVERGED = "diverged"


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

    @property
    def terms(self) -> tuple[str, ...]:
        return self.problem.terms.names

    @property
    def is_guess(self) -> bool:
        return self.solver == GUESS

    @property
    def notes(self) -> tuple[str, ...]:
        return (*self.problem.design.notes, *self.remarks)

    @cached_property
    def coefficients(self) -> Floats:
        """In the user's units; NaN for a term that was left out."""
        coefficients = self.solution.coef.copy()
        if self.omits_dependent:
            coefficients[self.problem.rank.dropped] = np.nan
        coefficients.flags.writeable = False
        return coefficients

    @property
    def mse(self) -> float:
        return self.solution.mse

    @cached_property
    def training_loss(self) -> float:
        """The mean loss of the training rows, without any penalty."""
        objective = self.problem.objective
        if objective.is_quadratic:
            return self.mse
        return float(objective.training_loss(self.solution.shifted))

    @cached_property
    def validation_loss(self) -> float | None:
        loss = self.problem.objective.validation_loss(self.solution.shifted)
        return None if loss is None else float(loss)

    @property
    def validation_mse(self) -> float | None:
        held_out = self.problem.validation
        return None if held_out is None else float(held_out.mse(self.solution.shifted))

    @property
    def r2(self) -> float | None:
        """As in R, this is uncentred when there is no intercept. None for a constant target."""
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
        if self.status is Status.STOPPED:
            return (
                "This is not the best fit: the descent has not converged. "
                f"These numbers describe step {self.steps:,} only."
            )
        return None

    @cached_property
    def why_not_least_squares(self) -> str | None:
        """Why the theory of least squares says nothing about these coefficients, if it does not."""
        problem = self.problem
        if cause := problem.not_least_squares:
            return f"Classical standard errors and p-values do not hold with {cause}."
        if self.status is Status.EXACT:
            return None
        lead = "Standard errors and p-values hold only at the exact minimum"
        if self.is_guess:
            return f"{lead}, not for a guess."
        if self.status is not Status.CONVERGED:
            return f"{lead}, which this run has not reached."
        # Within a hundredth of a standard error of the minimum, or at the limit of rounding.
        allowed = 1e-4 * problem.minimum.mse / max(self.df_resid, 1)
        allowed += 1e-14 * problem.target_variance
        if problem.objective.excess(self.solution.shifted) > allowed:
            return f"{lead}, and this run is only near it. An exact solver gives them."
        return None

    @property
    def why_no_variance(self) -> str | None:
        """Why the residuals give no estimate of the noise, if they do not."""
        if self.why_not_least_squares is None and self.df_resid < 1:
            return "No degrees of freedom are left for standard errors: add rows."
        return self.why_not_least_squares

    @property
    def why_no_inference(self) -> str | None:
        """Why standard errors and all that follows from them do not hold, if they do not."""
        if self.why_no_variance is None and not (self.problem.is_unique or self.omits_dependent):
            return "The coefficients are not unique, so they have no standard errors."
        return self.why_no_variance

    @property
    def why_nothing_to_test(self) -> str | None:
        """Why t, F and the likelihood do not hold, if they do not."""
        if self.why_no_variance is None and self.problem.fits_perfectly:
            return "The fit is perfect, so there is no noise to base t, p, F, intervals or AIC on."
        return self.why_no_variance

    @cached_property
    def residual_deviation(self) -> float:
        """The residual standard error; only meaningful where there is inference."""
        problem = self.problem
        squared_errors = 0 if problem.fits_perfectly else problem.minimum.mse
        return math.sqrt(squared_errors * problem.qr.weight / max(self.df_resid, 1))
