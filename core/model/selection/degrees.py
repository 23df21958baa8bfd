"""Training and validation error against the polynomial degree."""

import math
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from functools import reduce

import numpy as np

from core.arrays import Floats
from core.errors import FitError
from core.model.algebra.qr_factor import QRFactor, factorise
from core.model.algebra.triangles import triangular
from core.model.design.matrix import Design, build_design
from core.model.design.roles import degree_limits, with_limited_degree
from core.model.design.spec import MAX_TERMS
from core.model.losses import loss_of
from core.model.losses.base import Loss
from core.model.problem import Problem
from core.model.selection.cross_validation import (
    DEFAULT_FOLDS,
    LEAVE_ONE_OUT,
    FitsWithoutFolds,
    FoldCount,
    leave_one_out,
    out_of_fold,
    reported_as,
    split_folds,
)
from core.model.selection.outputs import Outputs
from core.parallel import one_blas_thread

USUAL_TOP = 10
# The highest degree tried keeps within this many terms, and rows × terms² within the work.
_MOST_TERMS, _MOST_WORK = 400, 1e10
_PASSES_OF_OTHER_LOSSES = 1000
# Refining a fit to more numbers than this takes far longer than the fit, and hardly moves an error.
_MOST_REFINED = 200_000
# Errors this close, relative to the target's variance, differ by rounding alone.
_TIE, _LOOSE_TIE = 1e-12, 1e-8
# A gap between two errors is real once it exceeds this share, this many of its standard errors,
# and this much over the rows scored, since a few rows give an unreliable standard error.
_SLIGHT, _STANDARD_ERRORS, _SMALL_SAMPLE = 0.05, 1.5, 4.0
# More rows than this are split into as many groups, which gives the same standard error.
_MOST_GROUPS = 997
_TOO_FEW = "There are too few rows, or too few different values, to compare degrees."


@dataclass(frozen=True)
class DegreeCurve:
    """The loss of the exact fit when every numeric input has degree 1, 2, and so on."""

    training: tuple[float, ...]
    validation: tuple[float, ...]
    # None when the validation error is that of the held-out rows.
    folds: FoldCount | None
    # The lowest degree that has the lowest validation error.
    best: int
    # Ascending: the degrees that are not really worse than the best, which is one of them.
    about_equal: tuple[int, ...]
    # The highest degree that the distinct values of each input support.
    limits: Mapping[str, int]
    # A gap between errors that rounding alone explains.
    rounding: float
    loss: Loss

    @property
    def inputs(self) -> tuple[str, ...]:
        """Those that take the degree."""
        return tuple(name for name, limit in self.limits.items() if limit > 1)

    @property
    def recommended(self) -> int:
        return self.about_equal[0]

    @property
    def degrees(self) -> range:
        return range(1, len(self.training) + 1)


def common_degree(design: Design, limits: Mapping[str, int] | None = None) -> int | None:
    """The degree that all numeric inputs share, as far as their `limits` allow, if they do."""
    limits = degree_limits(design.table, design.spec) if limits is None else limits
    numeric = [item for item in design.spec.inputs if item.name not in design.terms.levels]
    degree = max((item.degree for item in numeric), default=None)
    is_shared = degree and all(item.degree == min(degree, limits[item.name]) for item in numeric)
    return degree if is_shared else None


@reported_as("Comparing degrees")
@one_blas_thread()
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
    limits = degree_limits(problem.design.table, problem.spec)
    top = _top_degree(problem, limits)
    while True:
        try:
            widest = build_design(
                problem.design.table, with_limited_degree(problem.spec, top, limits)
            )
            row_sets = [*map(widest.training.subset, parts)] or [widest.training]
            qr_factors = [factorise(widest, rows) for rows in row_sets]
            break
        except FitError:
            # The powers overflow.
            if (top := top - 1) < 2:
                raise
    if parts:
        qr_factors.insert(0, reduce(QRFactor.merged, qr_factors))
    fits, crossed = [], []
    for fit, others in _fits(widest, qr_factors, top):
        fits.append(fit)
        if parts:
            crossed.append(FitsWithoutFolds.of(fit, parts, others))
    if len(fits) < 2:
        raise FitError(_TOO_FEW)
    if held_out := widest.validation:
        outputs: Iterator[Outputs] = (
            Outputs.of(fit.design, fit.minimum.shifted, held_out) for fit in fits
        )
    else:
        outputs = out_of_fold(widest, parts, crossed) if parts else map(leave_one_out, fits)
    # Each fit may choose its own δ, but errors compare only under one.
    loss = fits[0].objective.loss
    points: list[tuple[float, float]] = []
    shares, scored = [], 0
    for fit, found in zip(fits, outputs, strict=True):
        # Errors over different rows could not be compared.
        if (rows := int(np.count_nonzero(~np.isnan(found.z)))) < max(scored, 1):
            break
        scored, losses, own = rows, found.losses(loss), fit.minimum.mse
        if not loss.is_quadratic:
            fitted = Outputs.of(fit.design, fit.minimum.shifted, widest.training)
            own = fitted.mean(fitted.losses(loss))
        points.append((own, found.mean(losses)))
        shares.append(_shares(losses, found.weights))
    if len(points) < 2:
        raise FitError(_TOO_FEW)
    training, validation = zip(*points, strict=True)
    # A loss that is not quadratic is minimised to fewer digits.
    rounding = _TIE * problem.target_variance if loss.is_quadratic else _LOOSE_TIE * training[0]
    good_enough = min(validation) + rounding
    best = next(degree for degree, error in enumerate(validation, 1) if error <= good_enough)
    really_worse = (
        error
        for error, own in zip(validation, shares, strict=True)
        if error > good_enough * _tolerated_ratio(own - shares[best - 1], scored)
    )
    limit = min(really_worse, default=math.inf)
    about_equal = tuple(d for d, error in enumerate(validation, 1) if error < limit or d == best)
    source = None if is_held_out else folds
    return DegreeCurve(training, validation, source, best, about_equal, limits, rounding, loss)


def _fits(
    widest: Design, qr_factors: list[QRFactor], top: int
) -> Iterator[tuple[Problem, list[QRFactor]]]:
    """For each degree, the problem of the first factor, and the other factors in its terms."""
    rank = 0
    for degree in range(1, top + 1):
        design, (qr, *others) = _narrowed(widest, qr_factors, degree)
        fit = Problem(design, qr, None, 0, refines=qr.rows * len(design.terms) <= _MOST_REFINED)
        if len(fit.rank.kept) <= rank:
            return
        if fit.separation:
            if degree > 2:
                return
            raise FitError(
                f"At degree {degree} the classes are separated, so degrees cannot be compared. "
                "A ridge penalty avoids this."
            )
        rank = len(fit.rank.kept)
        yield fit, others


def _shares(losses: Floats, weights: Floats | None) -> Floats:
    """Each row's share of the total loss, or that of each group of rows."""
    with np.errstate(all="ignore"):
        parts = losses * (1.0 if weights is None else weights)
        parts[np.isnan(parts)] = 0
        groups = min(len(parts), _MOST_GROUPS)
        whole, rest = np.split(parts, [len(parts) // groups * groups])
        sums = whole.reshape(-1, groups).sum(axis=0)
        sums[: len(rest)] += rest
        return np.asarray(np.nan_to_num(sums / sums.sum()))


def _tolerated_ratio(share_gaps: Floats, rows: int) -> float:
    """The ratio of two errors on the same rows that says nothing about which is better.

    The length of `share_gaps` is the paired standard error of that ratio's logarithm. That of the
    plain difference grows with one large residual, which could then never count as worse.
    """
    chance = max(_STANDARD_ERRORS * float(np.linalg.norm(share_gaps)), _SMALL_SAMPLE / rows)
    return max(1 + _SLIGHT, math.exp(chance))


def _top_degree(problem: Problem, limits: Mapping[str, int]) -> int:
    if len(problem.terms.levels) == len(limits):
        raise FitError("Only numeric inputs have a degree, and this model has none.")
    degrees = [item.degree for item in problem.spec.inputs if limits[item.name] > 1]
    if not degrees:
        raise FitError("The inputs have too few different values to compare degrees.")
    others, rows = len(problem.terms) - sum(degrees), problem.qr.rows
    work = _MOST_WORK / (1 if loss_of(problem.spec).is_quadratic else _PASSES_OF_OTHER_LOSSES)
    affordable = int(min(_MOST_TERMS, math.sqrt(work / rows)) - others) // len(degrees)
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
    terms = design.terms.only(lines)
    narrow = [QRFactor(triangular(each.factor[:, [*lines, -1]]), each.rows) for each in qr_factors]
    limits = {item.name: item.degree for item in design.spec.inputs}
    return replace(
        design, spec=with_limited_degree(design.spec, degree, limits), terms=terms
    ), narrow
