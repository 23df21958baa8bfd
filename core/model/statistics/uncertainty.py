"""Each coefficient's standard error, t, p-value and confidence interval."""

from dataclasses import dataclass

import numpy as np

from core.arrays import Floats
from core.model.algebra.problem import Problem
from core.model.algebra.summary import lengths
from core.model.estimate import Estimate
from core.model.statistics.influence import leverage_blocks

CONFIDENCE = 0.95
# A robust error this much smaller than the classical one is rounding error.
_VANISHED = 1e-10


@dataclass(frozen=True, eq=False)
class Uncertainty:
    """NaN stands wherever a number does not hold, and `notes` says why."""

    coefficients: Floats
    std_errors: Floats
    degrees: int
    notes: tuple[str, ...] = ()

    @classmethod
    def of(cls, estimate: Estimate) -> "Uncertainty":
        errors, note = _std_errors(estimate)
        errors.flags.writeable = False
        return cls(
            estimate.coefficients, errors, estimate.residual_degrees, (note,) if note else ()
        )

    @property
    def _testable_errors(self) -> Floats:
        return np.where(self.std_errors > 0, self.std_errors, np.nan)

    @property
    def t_values(self) -> Floats:
        return self.coefficients / self._testable_errors

    @property
    def p_values(self) -> Floats:
        """Two-sided, for the hypothesis that a coefficient is zero."""
        from scipy.special import stdtr

        return np.asarray(2 * stdtr(self.degrees, -np.abs(self.t_values)))

    @property
    def intervals(self) -> Floats:
        """A line of lower ends and a line of upper ends."""
        from scipy.special import stdtrit

        margins = stdtrit(self.degrees, (1 + CONFIDENCE) / 2) * self._testable_errors
        return np.stack([self.coefficients - margins, self.coefficients + margins])


def _std_errors(estimate: Estimate) -> tuple[Floats, str | None]:
    problem = estimate.problem
    if estimate.why_no_inference:
        return np.full(len(estimate.terms), np.nan), estimate.why_no_inference
    reach = lengths(problem.plain_covariance_root.T)
    reach[problem.rank.dropped] = np.nan
    if problem.fits_perfectly or not problem.spec.robust_errors:
        return reach * estimate.residual_deviation, estimate.why_nothing_to_test
    noise, note = _robust_noise(problem, reach)
    if (vanished := noise < _VANISHED * estimate.residual_deviation).any():
        noise[vanished] = 0
        note = "A robust error of 0 rests on rows that are fitted exactly, and gives no test."
    return reach * noise, note


def _robust_noise(problem: Problem, reach: Floats) -> tuple[Floats, str | None]:
    """What HC3 puts in place of the residual standard error, for each coefficient."""
    missing = np.full(len(reach), np.nan)
    if not problem.has_all_rows:
        return missing, "Robust errors need every row, and only a sample of this file is at hand."
    directions = problem.plain_covariance_root / reach[:, None]
    variances = np.zeros(len(reach))
    for block in leverage_blocks(problem):
        if (alone := block.leverage == 1).any():
            row = problem.design.training.indices[block.positions][alone.argmax()]
            return missing, (
                f"Robust errors do not exist, because row {row + 1:,} has leverage 1: it fixes a "
                "coefficient by itself. Exclude it, or use classical errors."
            )
        # How far each coefficient would move if each row were left out.
        moves = directions @ (block.orthonormal * (block.residuals / (1 - block.leverage)))
        variances += np.einsum("ij,ij->i", moves, moves)
    return np.sqrt(variances), None
