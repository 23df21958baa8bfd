"""Each coefficient's standard error, t, p-value and confidence interval."""

from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np

from core.arrays import Floats
from core.model.algebra.qr_factor import lengths
from core.model.estimate import Estimate
from core.model.problem import Problem
from core.model.statistics.influence import leverage_blocks

CONFIDENCE = 0.95
# A robust error this much smaller than the classical one is rounding error.
_VANISHED = 1e-10

# What some rows add to HC3, and the name of one that rules it out.
Share = tuple[Floats, str | None]


@dataclass(frozen=True, eq=False)
class Uncertainty:
    """NaN stands wherever a number does not hold, and `notes` says why."""

    coefficients: Floats
    std_errors: Floats
    degrees: int
    notes: tuple[str, ...] = ()

    @classmethod
    def of(cls, estimate: Estimate, shares: Iterable[Share] | None = None) -> "Uncertainty":
        """`shares` cover all the rows, where the estimate holds only a sample of them."""
        errors, note = _std_errors(estimate, shares)
        errors.flags.writeable = False
        return cls(estimate.coefficients, errors, estimate.df_resid, (note,) if note else ())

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


def _std_errors(estimate: Estimate, shares: Iterable[Share] | None) -> tuple[Floats, str | None]:
    problem = estimate.problem
    if estimate.why_no_inference:
        return np.full(len(estimate.terms), np.nan), estimate.why_no_inference
    reach = _reach(problem)
    if problem.fits_perfectly or not problem.spec.robust_errors:
        return reach * estimate.residual_deviation, estimate.why_nothing_to_test
    noise, note = _robust_noise(problem, shares)
    if (vanished := noise < _VANISHED * estimate.residual_deviation).any():
        noise[vanished] = 0
        note = "A robust error of 0 rests on rows that are fitted exactly, and gives no test."
    return reach * noise, note


def _reach(problem: Problem) -> Floats:
    reach = lengths(problem.coef_covariance_root.T)
    reach[problem.rank.dropped] = np.nan
    return reach


def _robust_noise(problem: Problem, shares: Iterable[Share] | None) -> tuple[Floats, str | None]:
    """What HC3 puts in place of the residual standard error, for each coefficient."""
    missing, variances = np.full(len(problem.terms), np.nan), np.zeros(len(problem.terms))
    if shares is None:
        if not problem.has_all_rows:
            why = "Robust errors need every row, and only a sample of this file is at hand."
            return missing, why
        squares, row = squared_moves(problem)
        shares = [(squares, None if row is None else f"row {row + 1:,}")]
    for squares, alone in shares:
        if alone:
            return missing, (
                f"Robust errors do not exist, because {alone} has leverage 1: it fixes a "
                "coefficient by itself. Leave it out, or use classical errors."
            )
        variances += squares
    return np.sqrt(variances), None


def squared_moves(problem: Problem) -> tuple[Floats, int | None]:
    """The share of HC3 of the rows at hand, and the first of them with leverage 1, if any."""
    directions = problem.coef_covariance_root / _reach(problem)[:, None]
    squares = np.zeros(len(directions))
    for block in leverage_blocks(problem):
        if (alone := block.leverage == 1).any():
            return squares, int(problem.design.training.indices[block.positions][alone.argmax()])
        # How far each coefficient would move if each row were left out.
        moves = directions @ (block.orthonormal * (block.residuals / (1 - block.leverage)))
        squares += np.einsum("ij,ij->i", moves, moves)
    return squares, None
