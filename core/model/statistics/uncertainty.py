"""Each coefficient's standard error, t or z, p-value and confidence interval."""

import math
from dataclasses import dataclass
from functools import partial
from weakref import WeakKeyDictionary

import numpy as np

from core.arrays import Floats
from core.messages import Message
from core.model.algebra.triangles import lengths
from core.model.design.levels import CodedTerms, LinearMap
from core.model.design.matrix import Design
from core.model.design.notes import Code, sentence
from core.model.design.stated import Stated
from core.model.estimate import Estimate
from core.model.problem import Problem
from core.model.statistics.influence import HatMatrix

CONFIDENCE = 0.95
# A robust error this much smaller than the classical one is rounding error.
_VANISHED = 1e-10

# HC3 takes a pass over the rows and depends only on the problem, so its estimates share it.
_hc3_cache: WeakKeyDictionary[Problem, dict[bool, tuple[Floats, str | None]]] = WeakKeyDictionary()


@dataclass(frozen=True, eq=False)
class Uncertainty:
    """NaN stands wherever a number does not hold, and `notes` says why."""

    coefficients: Floats
    std_errors: Floats
    # Infinite where the tests use the normal distribution.
    df_resid: float
    notes: tuple[str, ...] = ()

    @classmethod
    def of(cls, estimate: Estimate, *, stated: bool = False) -> "Uncertainty":
        """With `stated`, that of the `stated_coefficients`."""
        stated = stated and bool(Stated.of(estimate.problem.design).clocks)
        coefficients = stated_coefficients(estimate) if stated else estimate.coefficients
        errors, note = _std_errors(estimate, stated)
        errors[np.isnan(coefficients)] = np.nan
        errors.flags.writeable = False
        return cls(coefficients, errors, estimate.df_of_tests, (note,) if note else ())

    @property
    def statistic(self) -> str:
        """The name of `t_values`."""
        return "z" if math.isinf(self.df_resid) else "t"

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

        return np.asarray(2 * stdtr(self.df_resid, -np.abs(self.t_values)))

    @property
    def intervals(self) -> Floats:
        """A line of lower ends and a line of upper ends."""
        from scipy.special import stdtrit

        margins = stdtrit(self.df_resid, (1 + CONFIDENCE) / 2) * self._testable_errors
        return np.stack([self.coefficients - margins, self.coefficients + margins])


def stated_coefficients(estimate: Estimate) -> Floats:
    """The coefficients as they are shown: per hour, day, month or year from the first date."""
    stated = Stated.of(estimate.problem.design)
    return stated.coefficients(estimate.coefficients, estimate.solution.shifted)


def _std_errors(estimate: Estimate, stated: bool) -> tuple[Floats, str | None]:
    problem = estimate.problem
    if estimate.why_no_inference:
        return np.full(len(estimate.terms), np.nan), estimate.why_no_inference
    root = _stated_root(problem) if stated else problem.coef_covariance_root
    unscaled = lengths(root.T)
    if not stated:
        unscaled[problem.rank.dropped] = np.nan
    if not (estimate.error_scale and problem.spec.robust_errors):
        return unscaled * estimate.error_scale, estimate.why_nothing_to_test
    if estimate.loss.is_robust:
        return np.full(len(estimate.terms), np.nan), (
            f"Robust (HC3) standard errors are not valid with {estimate.loss.name}. Turn them "
            "off to see the standard errors for this loss."
        )
    if stated not in (known := _hc3_cache.setdefault(problem, {})):
        known[stated] = _hc3_scales(
            problem, root / np.where(unscaled > 0, unscaled, np.nan)[:, None]
        )
    scales, note = known[stated]
    if (vanished := scales < _VANISHED * estimate.error_scale).any():
        note = (
            "A robust standard error is 0 because its rows are fitted exactly, so it has no "
            "p-value."
        )
    return unscaled * np.where(vanished, 0.0, scales), note


def _stated_root(problem: Problem) -> Floats:
    """`Problem.coef_covariance_root` for the stated coefficients."""
    stated = Stated.of(problem.design)
    if problem.is_unique:
        # Going by way of 1970 would lose digits.
        return stated.from_shifted @ problem.covariance_root
    return stated.from_coef @ problem.coef_covariance_root


def _hc3_scales(problem: Problem, directions: Floats) -> tuple[Floats, str | None]:
    """What HC3 puts in place of the residual standard error, for each coefficient."""
    missing, variances = np.full(len(problem.terms), np.nan), np.zeros(len(problem.terms))
    if (rows := problem.training_rows) is None:
        return missing, "Robust standard errors need every row, and only a sample is available."
    work = partial(_hc3_sums, HatMatrix.of(problem), directions)
    for chunk, found in enumerate(rows.each(work, "Computing robust standard errors")):
        if isinstance(found, Message):
            return missing, sentence(rows.located(chunk, found))
        variances += found
    return np.sqrt(variances), None


def _hc3_sums(hat: HatMatrix, directions: Floats, design: Design) -> Floats | Message:
    """One chunk's part of the HC3 variances, or its first row with leverage 1."""
    squares = np.zeros(len(directions))
    influence = LinearMap(CodedTerms.of(design.terms), directions @ hat.covariance_root.T)
    for block in hat.blocks(design):
        if (is_one := block.leverage == 1).any():
            row = int(design.training.indices[block.positions][is_one.argmax()])
            return Message(Code.FULL_LEVERAGE, rows=(row,))
        # How much each coefficient would change if each row were left out.
        changes = influence(block.rows.scaled(block.residuals / (1 - block.leverage)))
        squares += np.einsum("ij,ij->i", changes, changes)
    return squares
