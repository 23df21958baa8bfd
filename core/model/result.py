"""What a solver found. Immutable; statistics are worked out when first asked for."""

import math
from collections.abc import Iterable
from dataclasses import dataclass
from enum import StrEnum
from functools import cached_property
from typing import Any

import numpy as np

from core.arrays import Floats
from core.model.algebra.collinearity import Collinearity
from core.model.algebra.problem import Problem, Solution
from core.model.statistics.goodness import Goodness
from core.model.statistics.meanings import meanings
from core.model.statistics.scores import r_squared, scores
from core.model.statistics.uncertainty import CONFIDENCE, Uncertainty

# The solver's name for coefficients that were placed by hand.
GUESS = "guess"

_GOODNESS_KEYS = (
    "adjusted_r2",
    "residual_std_error",
    "f_statistic",
    "f_p_value",
    "log_likelihood",
    "aic",
    "bic",
)
_ANOVA_KEYS = ("sum_of_squares", "mean_square", "f_statistic", "p_value")


class Status(StrEnum):
    EXACT = "exact"
    CONVERGED = "converged"
    STOPPED = "stopped"
    DIVERGED = "diverged"


@dataclass(frozen=True, eq=False)
class Result:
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
    def notes(self) -> tuple[str, ...]:
        return (*self.problem.design.notes, *self.remarks)

    @cached_property
    def coefficients(self) -> Floats:
        """In the user's units; NaN for a term that was left out."""
        coefficients = self.solution.plain.copy()
        if self.omits_dependent:
            coefficients[self.problem.rank.dropped] = np.nan
        coefficients.flags.writeable = False
        return coefficients

    @property
    def mse(self) -> float:
        return self.solution.mse

    @property
    def validation_mse(self) -> float | None:
        held_out = self.problem.validation
        return None if held_out is None else float(held_out.mse(self.solution.shifted))

    @property
    def r2(self) -> float | None:
        """As in R, this is uncentred when there is no intercept. None for a constant target."""
        return r_squared(self.mse, self.problem.summary, self.problem.terms)

    @property
    def residual_degrees(self) -> int:
        return self.problem.summary.rows - len(self.problem.rank.kept)

    @cached_property
    def why_not_least_squares(self) -> str | None:
        """Why the theory of least squares says nothing about these coefficients, if it does not."""
        problem = self.problem
        if problem.spec.ridge:
            return "Classical standard errors and p-values do not hold with a ridge penalty."
        if self.status is Status.EXACT:
            return None
        lead = "Standard errors and p-values hold only at the exact minimum"
        if self.solver == GUESS:
            return f"{lead}, not for a guess."
        if self.status is not Status.CONVERGED:
            return f"{lead}, which this run has not reached."
        # Within a hundredth of a standard error of the minimum, or at the limit of rounding.
        allowed = 1e-4 * problem.minimum.mse / max(self.residual_degrees, 1)
        allowed += 1e-14 * problem.target_variance
        if problem.excess(self.solution.shifted) > allowed:
            return f"{lead}, and this run is only near it. An exact solver gives them."
        return None

    @property
    def why_no_variance(self) -> str | None:
        """Why the residuals give no estimate of the noise, if they do not."""
        if self.why_not_least_squares is None and self.residual_degrees < 1:
            return "No degrees of freedom are left for standard errors: add rows."
        return self.why_not_least_squares

    @property
    def why_no_inference(self) -> str | None:
        """Why standard errors and all that follows from them do not hold, if they do not."""
        if self.why_no_variance is None and not (self.problem.is_unique or self.omits_dependent):
            return "The coefficients are not unique, so they have no standard errors."
        return self.why_no_variance

    @property
    def covariance_root(self) -> Floats:
        return self.problem.covariance_root

    @cached_property
    def residual_deviation(self) -> float:
        """The residual standard error; only meaningful where there is inference."""
        problem = self.problem
        squared_errors = 0 if problem.fits_perfectly else problem.minimum.mse
        return math.sqrt(squared_errors * problem.summary.weight / max(self.residual_degrees, 1))

    @cached_property
    def uncertainty(self) -> Uncertainty:
        """Standard errors, t, p and intervals. Robust ones take a pass over the rows."""
        return Uncertainty.of(self)

    @property
    def std_errors(self) -> Floats:
        """Classical, or HC3 if the model asks for robust errors; NaN where they do not hold."""
        return self.uncertainty.std_errors

    @cached_property
    def goodness(self) -> Goodness:
        """Adjusted R², F, the sequential ANOVA and the likelihood."""
        return Goodness.of(self)

    @cached_property
    def collinearity(self) -> Collinearity | None:
        """None when dependent terms stay in the model, which makes these measures infinite."""
        found = self.problem.collinearity
        left_out = self.omits_dependent and not self.problem.spec.ridge
        return found if left_out or found.is_full_rank else None

    def to_dict(self) -> dict[str, Any]:
        """The result as strict JSON data: None wherever a number does not hold."""
        problem, tests, fit = self.problem, self.uncertainty, self.goodness
        collinearity = self.collinearity or Collinearity(np.full(len(self.terms), np.nan))
        # Without held-out rows there is no need for the pass that the MAE takes.
        validation = scores(self).validation if problem.validation else None
        return {
            "target": problem.terms.target.name,
            "terms": list(self.terms),
            "coefficients": json_numbers(self.coefficients),
            "std_errors": json_numbers(tests.std_errors),
            "std_error_kind": "HC3" if problem.spec.robust_errors else "classical",
            "t_values": json_numbers(tests.t_values),
            "p_values": json_numbers(tests.p_values),
            "confidence_level": CONFIDENCE,
            "confidence_intervals": [json_numbers(ends) for ends in tests.intervals.T],
            "meanings": meanings(self),
            "rows_used": problem.summary.rows,
            "rows_skipped": problem.rows_skipped,
            "mse": json_number(self.mse),
            "best_mse": json_number(problem.minimum.mse),
            "r2": json_number(self.r2),
            "r2_kind": "centred" if problem.terms.intercept else "uncentred",
            **{name: json_number(getattr(fit, name)) for name in _GOODNESS_KEYS},
            "df_model": fit.model_degrees,
            "df_residual": fit.residual_degrees,
            "anova": [
                {"source": line.source, "df": line.degrees}
                | {name: json_number(getattr(line, name)) for name in _ANOVA_KEYS}
                for line in fit.anova
            ],
            "vif": json_numbers(collinearity.inflations),
            "condition_number": json_number(collinearity.condition),
            "scaled_condition_number": json_number(collinearity.scaled_condition),
            "validation": validation and validation.to_dict(),
            "solver": self.solver,
            "status": self.status.value,
            "steps": self.steps,
            "notes": list(dict.fromkeys([*self.notes, *tests.notes, *fit.notes])),
        }


def json_number(value: float | None) -> float | None:
    return float(value) if value is not None and math.isfinite(value) else None


def json_numbers(values: Iterable[float]) -> list[float | None]:
    return [json_number(value) for value in values]
