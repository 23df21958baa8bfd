"""Training and validation error against the polynomial degree."""

import math
from dataclasses import dataclass, replace

import numpy as np

from core.arrays import Floats
from core.errors import FitError
from core.model.algebra.qr_factor import QRFactor, factorise, triangular
from core.model.design.matrix import Design, build_design
from core.model.design.spec import MAX_TERMS
from core.model.problem import Problem
from core.model.selection.cross_validation import (
    DEFAULT_FOLDS,
    LEAVE_ONE_OUT,
    FoldCount,
    factorise_folds,
    fold_residuals,
    leave_one_out_residuals,
    mean_of_scored,
    reported_as,
    split_folds,
)

USUAL_TOP = 10
# The highest degree tried keeps within this many terms, and rows × terms² within the work.
_MOST_TERMS, _MOST_WORK = 400, 1e10
# Errors this close, relative to the target's variance, differ by rounding alone.
_TIE = 1e-12
# A gap between two errors is real once it exceeds this share, this many of its standard errors,
# and this much over the rows scored, since a few rows give an unreliable standard error.
_SLIGHT, _STANDARD_ERRORS, _SMALL_SAMPLE = 0.05, 1.5, 4.0
# More rows than this are split into as many groups, which gives the same standard error.
_MOST_GROUPS = 997


@dataclass(frozen=True)
class DegreeCurve:
    """The MSE of the exact fit when every numeric input has degree 1, 2, and so on."""

    training: tuple[float, ...]
    validation: tuple[float, ...]
    # None when the validation error is that of the held-out rows.
    folds: FoldCount | None
    # The lowest degree that has the lowest validation error.
    best: int
    # Ascending: the degrees that are not really worse than the best, which is one of them.
    about_equal: tuple[int, ...]
    # The numeric inputs, which are those that take the degree.
    inputs: tuple[str, ...]
    # A gap between errors that rounding alone explains.
    rounding: float

    @property
    def recommended(self) -> int:
        return self.about_equal[0]

    @property
    def degrees(self) -> range:
        return range(1, len(self.training) + 1)


def common_degree(design: Design) -> int | None:
    """The degree that all numeric inputs share, if they do."""
    degrees = {item.degree for item in design.spec.inputs if item.name not in design.terms.levels}
    return degrees.pop() if len(degrees) == 1 else None


@reported_as("Comparing degrees")
def degree_curve(problem: Problem, folds: FoldCount = DEFAULT_FOLDS, seed: int = 0) -> DegreeCurve:
    """Validates on the held-out rows or, without any, by cross-validation.

    The rows are summarised once, at the highest degree: a lower one takes some of its columns.
    The curve ends where the rows no longer fix a higher power.
    """
    if not problem.has_all_rows:
        raise FitError("Comparing degrees needs all the rows in memory.")
    is_held_out = problem.validation is not None
    parts = (
        [] if is_held_out or folds == LEAVE_ONE_OUT else split_folds(problem.qr.rows, folds, seed)
    )
    top = _top_degree(problem)
    while True:
        try:
            widest = build_design(problem.design.table, problem.spec.with_degree(top))
            qr_factors = [factorise(widest, widest.training), *factorise_folds(widest, parts)]
            if widest.validation:
                qr_factors.append(factorise(widest, widest.validation))
            break
        except FitError:
            # The powers overflow.
            if (top := top - 1) < 2:
                raise
    weights = widest.weights(widest.validation or widest.training)
    points: list[tuple[float, float]] = []
    shares = []
    rank = scored = 0
    for degree in range(1, top + 1):
        design, (qr, *others) = _narrowed(widest, qr_factors, degree)
        fit = Problem(design, qr, None, 0)
        if len(fit.rank.kept) <= rank:
            break
        rank = len(fit.rank.kept)
        if design.validation:
            residuals = design.residuals(fit.minimum.shifted, design.validation)
            scored, error = len(residuals), float(others[0].mse(fit.minimum.shifted))
        else:
            residuals = (
                fold_residuals(design, parts, others) if parts else leave_one_out_residuals(fit)
            )
            # Errors over different rows could not be compared.
            if (found := int(np.count_nonzero(~np.isnan(residuals)))) < max(scored, 1):
                break
            scored, error = found, mean_of_scored(np.square(residuals), weights)
        points.append((fit.minimum.mse, error))
        shares.append(_shares(residuals, weights))
    if len(points) < 2:
        raise FitError("There are too few rows, or too few different values, to compare degrees.")
    training, validation = zip(*points, strict=True)
    rounding = _TIE * problem.target_variance
    good_enough = min(validation) + rounding
    best = next(degree for degree, error in enumerate(validation, 1) if error <= good_enough)
    really_worse = (
        error
        for error, own in zip(validation, shares, strict=True)
        if error > good_enough * _tolerated_ratio(own - shares[best - 1], scored)
    )
    limit = min(really_worse, default=math.inf)
    about_equal = tuple(d for d, error in enumerate(validation, 1) if error < limit or d == best)
    inputs = tuple(name for name in problem.spec.features if name not in problem.terms.levels)
    return DegreeCurve(
        training, validation, None if is_held_out else folds, best, about_equal, inputs, rounding
    )


def _shares(residuals: Floats, weights: Floats | None) -> Floats:
    """Each row's share of the squared error, or that of each group of rows."""
    with np.errstate(all="ignore"):
        squares = np.square(residuals) * (1.0 if weights is None else weights)
        squares[np.isnan(squares)] = 0
        sums = np.bincount(np.arange(len(squares)) % _MOST_GROUPS, squares)
        return np.asarray(np.nan_to_num(sums / sums.sum()))


def _tolerated_ratio(share_gaps: Floats, rows: int) -> float:
    """The ratio of two errors on the same rows that says nothing about which is better.

    The length of `share_gaps` is the paired standard error of that ratio's logarithm. That of the
    plain difference grows with one large residual, which could then never count as worse.
    """
    chance = max(_STANDARD_ERRORS * float(np.linalg.norm(share_gaps)), _SMALL_SAMPLE / rows)
    return max(1 + _SLIGHT, math.exp(chance))


def _top_degree(problem: Problem) -> int:
    degrees = [item.degree for item in problem.spec.inputs if item.name not in problem.terms.levels]
    if not degrees:
        raise FitError("Only numeric inputs have a degree, and this model has none.")
    others, rows = len(problem.terms) - sum(degrees), problem.qr.rows
    affordable = int(min(_MOST_TERMS, math.sqrt(_MOST_WORK / rows)) - others) // len(degrees)
    top = max(2, *degrees, min(USUAL_TOP, affordable))
    top = min(top, (MAX_TERMS - others) // len(degrees))
    if not problem.penalty:
        top = min(top, max(2, (rows - others) // len(degrees)))
    if top < 2:
        raise FitError("There are too many inputs to compare degrees.")
    return top


def _narrowed(
    design: Design, qr_factors: list[QRFactor], degree: int
) -> tuple[Design, list[QRFactor]]:
    monomials = design.terms.monomials
    lines = [i for i, each in enumerate(monomials) if all(power <= degree for _, power in each)]
    terms = replace(design.terms, monomials=tuple(monomials[line] for line in lines))
    narrow = [QRFactor(triangular(each.factor[:, [*lines, -1]]), each.rows) for each in qr_factors]
    return replace(design, spec=design.spec.with_degree(degree), terms=terms), narrow
