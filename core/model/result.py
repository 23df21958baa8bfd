"""What a solver found. Immutable; statistics are worked out when first asked for."""

import math
from collections.abc import Iterable
from dataclasses import dataclass
from enum import StrEnum
from functools import cached_property
from typing import Any

import numpy as np

from core.arrays import Floats
from core.model.problem import Problem, Solution
from core.model.summary import lengths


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
        problem = self.problem
        if problem.terms.intercept:
            return None if problem.target_is_constant else 1 - self.mse / problem.target_variance
        return 1 - self.mse / problem.target_mean_square if problem.target_mean_square else None

    @property
    def residual_degrees(self) -> int:
        return self.problem.summary.rows - len(self.problem.rank.kept)

    @cached_property
    def why_no_inference(self) -> str | None:
        """Why standard errors and all that follows from them do not hold, if they do not."""
        problem = self.problem
        if problem.spec.ridge:
            return "Classical standard errors and p-values do not hold with a ridge penalty."
        if self.residual_degrees < 1:
            return "No degrees of freedom are left for standard errors: add rows."
        if not (problem.is_unique or self.omits_dependent):
            return "The coefficients are not unique, so they have no standard errors."
        # Within a hundredth of a standard error of the minimum, or at the limit of rounding.
        allowed = 1e-4 * problem.minimum.mse / self.residual_degrees
        allowed += 1e-14 * problem.target_variance
        if self.status is not Status.EXACT and problem.excess(self.solution.shifted) > allowed:
            return "Standard errors hold only at the exact minimum, which this run has not reached."
        return None

    @cached_property
    def covariance_root(self) -> Floats:
        """C with C·Cᵀ = (XᵀWX)⁻¹ in the shifted basis; dropped terms have lines of zeros."""
        rank = self.problem.rank
        root = np.zeros((len(self.terms), len(rank.kept)))
        root[rank.kept] = np.linalg.inv(rank.factor[:-1, :-1])
        return root

    @cached_property
    def residual_deviation(self) -> float:
        """The residual standard error; only meaningful where there is inference."""
        squared_errors = self.problem.minimum.mse * self.problem.summary.weight
        return math.sqrt(squared_errors / max(self.residual_degrees, 1))

    def plain_errors(self, root: Floats) -> Floats:
        """Standard errors in the user's units, from the root of a shifted covariance matrix."""
        problem = self.problem
        plain = problem.terms.to_plain @ root
        errors = lengths((plain - problem.plain_null_space @ plain[problem.rank.dropped]).T)
        errors[problem.rank.dropped] = np.nan
        return errors

    @cached_property
    def std_errors(self) -> Floats:
        """Classical standard errors; NaN where they do not hold."""
        if self.why_no_inference:
            return np.full(len(self.terms), np.nan)
        return self.plain_errors(self.residual_deviation * self.covariance_root)

    def to_dict(self) -> dict[str, Any]:
        """The result as strict JSON data: None wherever there is no finite number."""
        problem = self.problem
        return {
            "target": problem.terms.target.name,
            "terms": list(self.terms),
            "coefficients": json_numbers(self.coefficients),
            "std_errors": json_numbers(self.std_errors),
            "rows_used": problem.summary.rows,
            "rows_skipped": problem.rows_skipped,
            "mse": json_number(self.mse),
            "best_mse": json_number(problem.minimum.mse),
            "r2": json_number(self.r2),
            "solver": self.solver,
            "status": self.status.value,
            "steps": self.steps,
            "notes": list(self.notes),
        }


def json_number(value: float | None) -> float | None:
    return float(value) if value is not None and math.isfinite(value) else None


def json_numbers(values: Iterable[float]) -> list[float | None]:
    return [json_number(value) for value in values]
