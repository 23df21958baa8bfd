"""Tests of what least squares assumes: the shape, and independent, even and normal noise.

With row weights, they judge each residual times the root of its weight.
"""

import math
from dataclasses import dataclass
from typing import Any

import numpy as np

from core.arrays import Floats, Indices
from core.lazy import pd
from core.model.algebra.rank import judge_rank
from core.model.algebra.triangles import triangular
from core.model.design.matrix import Design
from core.model.estimate import Estimate
from core.model.problem import Problem
from core.model.statistics.influence import leverage_blocks
from core.model.statistics.null_distributions import chance_negative, shapiro_wilk
from core.model.strict_json import json_number

SIGNIFICANCE = 0.05
# The limits of R's `shapiro.test`, and of the exact p-value in `lmtest::dwtest`.
_MOST_SHAPIRO_ROWS, _MOST_EXACT_ROWS = 5000, 99
# Up to this size, the tests take a few milliseconds.
_MOST_QUICK_ROWS, _MOST_QUICK_TERMS = 20_000, 100
# The name and the symbol of each test, by its key in the JSON.
_NAMES = {
    "lack_of_fit": ("Lack of fit", "F"),
    "durbin_watson": ("Durbin-Watson", "DW"),
    "breusch_pagan": ("Breusch-Pagan", "BP"),
    "shapiro_wilk": ("Shapiro-Wilk", "W"),
}


@dataclass(frozen=True)
class ResidualTest:
    """One test. Where it does not hold, its numbers are NaN and `sentence` says why."""

    key: str
    sentence: str
    statistic: float = math.nan
    p_value: float = math.nan
    df: tuple[int, ...] = ()
    # What the test found, in a few words. Empty if it found nothing.
    finding: str = ""

    @property
    def name(self) -> str:
        return _NAMES[self.key][0]

    @property
    def symbol(self) -> str:
        return _NAMES[self.key][1]

    @property
    def holds(self) -> bool:
        return not math.isnan(self.p_value)

    def to_dict(self) -> dict[str, Any]:
        numbers = {name: json_number(getattr(self, name)) for name in ("statistic", "p_value")}
        return {**numbers, "df": list(self.df), "sentence": self.sentence}


@dataclass(frozen=True)
class ResidualTests:
    durbin_watson: ResidualTest
    breusch_pagan: ResidualTest
    shapiro_wilk: ResidualTest
    # None unless some rows share their inputs, and the model could miss those rows' means.
    lack_of_fit: ResidualTest | None = None
    # Set if one reason rules out every test.
    why_withheld: str | None = None

    @classmethod
    def of(cls, estimate: Estimate) -> "ResidualTests":
        if reason := _why_no_tests(estimate):
            return cls.withheld(reason)
        problem = estimate.problem
        sums = _RowSums(problem, estimate.residual_deviation)
        return cls(
            _durbin_watson(sums),
            _breusch_pagan(problem, sums),
            _shapiro_wilk(sums.residuals),
            _lack_of_fit(problem, sums.residuals),
        )

    @classmethod
    def if_quick(cls, estimate: Estimate) -> "ResidualTests":
        """For a summary of the fit, which must not take longer than the fit did."""
        rows, terms = estimate.problem.qr.rows, len(estimate.terms)
        if (rows <= _MOST_QUICK_ROWS and terms <= _MOST_QUICK_TERMS) or _why_no_tests(estimate):
            return cls.of(estimate)
        return cls.withheld("For a table this large, `springline checks` runs these tests.")

    @classmethod
    def withheld(cls, reason: str) -> "ResidualTests":
        tests = {key: ResidualTest(key, reason) for key in _NAMES if key != "lack_of_fit"}
        return cls(**tests, why_withheld=reason)

    @property
    def each(self) -> list[ResidualTest]:
        return [test for key in _NAMES if (test := getattr(self, key))]

    def to_dict(self) -> dict[str, Any]:
        return {test.key: test.to_dict() for test in self.each}


def _why_no_tests(estimate: Estimate) -> str | None:
    problem = estimate.problem
    if cause := problem.not_least_squares:
        return f"The residual tests are valid for least squares, but not with {cause}."
    if estimate.why_not_least_squares:
        return "The residual tests are valid only for the exact fit."
    if not problem.has_all_rows:
        return "The residual tests need every row, and only a sample is in memory."
    if estimate.df_resid < 2:
        return "The residual tests need at least two more rows than coefficients."
    if not estimate.residual_deviation:
        return "The fit is perfect, so there are no residuals to test."
    return None


class _RowSums:
    """What one pass over the rows gives, with Q an orthonormal basis of the weighted terms.

    A is the matrix of the Durbin-Watson numerator: eᵀAe is the sum of squared differences.
    """

    def __init__(self, problem: Problem, deviation: float) -> None:
        rows, rank = problem.qr.rows, len(problem.rank.kept)
        # Weighted, and in units of `deviation` so that their powers cannot overflow.
        self.residuals = np.empty(rows)
        # QᵀAQ, the sum of the squares of AQ, and Qᵀe².
        self.qaq, self.aq_squares, self.q_squares = np.zeros((rank, rank)), 0.0, np.zeros(rank)
        bases, last_row, last_step = [], None, np.zeros(rank)
        for block in leverage_blocks(problem):
            basis = block.orthonormal
            self.residuals[block.positions] = residuals = block.residuals / deviation
            self.q_squares += basis @ residuals**2
            steps = np.diff(basis, prepend=basis[:, :1] if last_row is None else last_row)
            self.qaq += steps @ steps.T
            for bends in (np.diff(steps), steps[:, 0] - last_step):
                self.aq_squares += float(np.vdot(bends, bends))
            last_row, last_step = basis[:, -1:], steps[:, -1]
            bases += [basis] * (rows <= _MOST_EXACT_ROWS)
        self.aq_squares += float(last_step @ last_step)
        self.basis = np.hstack(bases).T if bases else None


def _durbin_watson(sums: _RowSums) -> ResidualTest:
    """As `lmtest::dwtest`: in the table's order, with p for positive autocorrelation."""
    from scipy.special import ndtr

    residuals, rank = sums.residuals, len(sums.qaq)
    rows, statistic = len(residuals), float(np.sum(np.diff(residuals) ** 2) / np.sum(residuals**2))
    if sums.basis is not None:
        steps = np.diff(np.linalg.qr(sums.basis, mode="complete")[0][:, rank:], axis=0)
        p = chance_negative(np.linalg.eigvalsh(steps.T @ steps) - statistic)
    else:
        df, trace = rows - rank, 2 * (rows - 1) - np.trace(sums.qaq)
        trace_of_square = 2 * (3 * rows - 4) - 2 * sums.aq_squares + np.sum(sums.qaq**2)
        variance = 2 * (trace_of_square - trace**2 / df) / (df * (df + 2))
        p = float(ndtr((statistic - trace / df) / math.sqrt(max(variance, 1e-300))))
    finding, sentence = "", "There is no sign of autocorrelation in the residuals."
    if p < SIGNIFICANCE:
        finding = "positive autocorrelation"
        sentence = (
            "Neighbouring rows have similar residuals. The model may need a curve, trend or "
            "season, and the intervals may be too narrow."
        )
    elif p > 1 - SIGNIFICANCE / 2:
        finding = "negative autocorrelation"
        sentence = "The residuals change sign from row to row more often than expected by chance."
    return ResidualTest("durbin_watson", sentence, statistic, p, finding=finding)


def _breusch_pagan(problem: Problem, sums: _RowSums) -> ResidualTest:
    """Koenker's studentised form, as `lmtest::bptest`: n·R² of the squared residuals."""
    from scipy.special import chdtrc

    key, squares = "breusch_pagan", sums.residuals**2
    if problem.terms.intercept and not problem.spec.weights:
        # The first vector of the basis is the constant.
        effects = sums.q_squares[1:]
    else:
        effects = _unweighted_effects(problem.design, squares)
    if not (df := len(effects)):
        return ResidualTest(key, "No input varies, so there is nothing to test.")
    if squares.var() < 1e-20:
        return ResidualTest(key, "Every residual has the same size, so there is nothing to test.")
    statistic = float(effects @ effects / squares.var())
    p = float(chdtrc(df, statistic))
    spread = (
        "the spread of the weighted residuals"
        if problem.spec.weights
        else "the spread of the residuals"
    )
    if p >= SIGNIFICANCE:
        sentence = f"There is no sign that {spread} changes with the inputs."
        return ResidualTest(key, sentence, statistic, p, (df,))
    remedy = "so try robust standard errors, weights or a logarithm"
    if problem.spec.robust_errors:
        remedy = "which the robust standard errors allow for"
    elif problem.spec.weights:
        remedy = "so check the weights, or use robust standard errors"
    sentence = f"{spread.capitalize()} changes with the inputs, {remedy}."
    return ResidualTest(key, sentence, statistic, p, (df,), "unequal spread")


def _unweighted_effects(design: Design, values: Floats) -> Floats:
    """The part of `values` along each independent term, after a constant."""
    factor = np.zeros((0, len(design.terms.monomials) + 1))
    for positions, block in design.blocks(design.training, weighted=False):
        block[-1] = values[positions]
        factor = triangular(np.vstack([factor, block.T]))
    return judge_rank(factor, intercept=True).factor[1:-1, -1]


def _shapiro_wilk(residuals: Floats) -> ResidualTest:
    key = "shapiro_wilk"
    if len(residuals) > _MOST_SHAPIRO_ROWS:
        limit = f"{_MOST_SHAPIRO_ROWS:,} rows"
        return ResidualTest(key, f"This test is valid for up to {limit}. Use the Q-Q plot instead.")
    if len(residuals) < 3 or np.ptp(residuals) < 1e-10:
        return ResidualTest(key, "This test needs at least three residuals that vary.")
    statistic, p = shapiro_wilk(residuals)
    if p >= SIGNIFICANCE:
        return ResidualTest(
            key, "The residuals are consistent with a normal distribution.", statistic, p
        )
    sentence = "The residuals are not normally distributed, so prediction intervals may be wrong."
    return ResidualTest(key, sentence, statistic, p, finding="residuals not normal")


def _lack_of_fit(problem: Problem, residuals: Floats) -> ResidualTest | None:
    """As R's `anova` against the model with one mean for each set of replicates."""
    from scipy.special import fdtrc

    key, design = "lack_of_fit", problem.design
    groups, amount = _replicates(design)
    df = amount - len(problem.rank.kept), len(groups) - amount
    if min(df) < 1:
        return None
    weights = design.weights(design.training)
    roots = 1.0 if weights is None else np.sqrt(weights)
    means = np.bincount(groups, residuals * roots) / np.bincount(groups, weights)
    misfit = means[groups] * roots
    lack, pure_error = float(misfit @ misfit), float(np.sum((residuals - misfit) ** 2))
    if pure_error <= 1e-18 * lack:
        reason = "Rows with the same inputs agree exactly, so the noise cannot be estimated."
        return ResidualTest(key, reason)
    statistic = (lack / df[0]) / (pure_error / df[1])
    p = float(fdtrc(*df, statistic))
    if p >= SIGNIFICANCE:
        sentence = "There is no sign that the model has the wrong shape."
        return ResidualTest(key, sentence, statistic, p, df)
    sentence = (
        "The fit is too far from the means of the replicates. Try a model with another shape."
    )
    return ResidualTest(key, sentence, statistic, p, df, "lack of fit")


def _replicates(design: Design) -> tuple[Indices, int]:
    """A group number for each training row, shared where all inputs are equal, and their count."""
    groups, amount = np.zeros(len(design.training), np.intp), 1
    rows = design.training.part()
    # One variable stands for all the levels of its category.
    for variable in {each.column: each for each in design.terms.variables}.values():
        if variable.level is None:
            values = variable.read(design.table, rows)
        else:
            values = design.table[variable.column].categories[0][rows].astype(np.float64)
        # Sorting shows that no two values are equal, far quicker than hashing does.
        if np.diff(np.sort(values)).all():
            return np.arange(len(groups)), len(groups)
        codes, distinct = pd.factorize(values)
        groups = codes if amount == 1 else pd.factorize(groups * len(distinct) + codes)[0]
        amount = int(groups.max()) + 1
        if amount == len(groups):
            break
    return groups, amount
