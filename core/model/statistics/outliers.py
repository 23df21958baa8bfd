"""Rows that lie far from a robust fit, where several of them cannot hide each other."""

from dataclasses import dataclass, field
from weakref import WeakKeyDictionary

import numpy as np

from core.arrays import Floats, Indices
from core.model.algebra.qr_factor import QRFactor, factorise
from core.model.algebra.triangles import lengths
from core.model.design.matrix import Design
from core.model.design.rows import RowSet
from core.model.problem import Problem
from core.model.statistics.robust_fit import SubsetFit, majority
from core.parallel import one_blas_thread

# The probability that a table of normal noise, of any size, has a row flagged.
FALSE_ALARM_RATE = 0.01
_MOST_TERMS = 100
_SAMPLE_ROWS = 2000
_HIGH_LEVERAGE = 3
_MOST_DECIMALS = 6

# The outliers depend only on the rows, so every step of a descent shares them.
_cache: WeakKeyDictionary[Problem, "Outliers"] = WeakKeyDictionary()


@dataclass(frozen=True, eq=False)
class Outliers:
    # Among the training rows, the farthest first.
    positions: Indices = field(default_factory=lambda: np.arange(0))
    # For each: its residual from the robust fit, over that residual's standard error.
    distances: Floats = field(default_factory=lambda: np.empty(0))
    # Whether their inputs are unusual too. Huber and absolute loss do not resist such rows.
    have_leverage: bool = False
    # The term whose least-squares coefficient they move most: its index, with them, and without.
    effect: tuple[int, float, float] | None = None
    why_not_sought: str | None = None

    def __len__(self) -> int:
        return len(self.positions)

    @classmethod
    def of(cls, problem: Problem) -> "Outliers":
        if problem not in _cache:
            with one_blas_thread(), np.errstate(all="ignore"):
                _cache[problem] = _search(problem)
        return _cache[problem]


def _search(problem: Problem) -> Outliers:
    design, total = problem.design, len(problem.design.training)
    if len(problem.terms) > _MOST_TERMS:
        return Outliers(why_not_sought=f"there are over {_MOST_TERMS} terms")
    if total < 2 * len(problem.terms) + 1:
        return Outliers(why_not_sought="there are too few rows for so many terms")
    sample = design.training
    if total > _SAMPLE_ROWS:
        drawn = np.random.default_rng(0).choice(total, _SAMPLE_ROWS, replace=False)
        sample = sample.subset(np.sort(drawn))
    target = design.terms.target.read(design.table, sample.part())
    if 2 * np.unique(target, return_counts=True)[1].max() >= len(target):
        return Outliers(why_not_sought="half of the rows have the same target")
    rows = _matrix(design, sample)
    # The search squares the target, so it works in units that cannot overflow.
    unit = float(np.abs(rows[:, -1]).max())
    rows[:, -1] /= unit
    root_weight = np.sqrt(problem.qr.weight / problem.qr.rows)
    rounding = 1e-13 * max(np.abs(target).max() * root_weight / unit, 1)
    smallest = max(_resolution(target) * root_weight / unit, rounding)
    chance, kept = FALSE_ALARM_RATE / total, majority(rows, smallest)
    fit = SubsetFit.of(rows[kept], smallest)
    # A row with wild inputs can agree with the fit only because the fit follows it.
    kept &= fit.leverage(rows) <= _HIGH_LEVERAGE * max(len(problem.terms) / kept.sum(), 0.03)
    fit = SubsetFit.of(rows[kept], smallest)
    # The majority lacks the tails of the noise, so fit again with all but the outliers.
    kept |= np.abs(fit.t_values(rows)) <= fit.cutoff(chance)
    fit = SubsetFit.of(rows[kept], smallest)
    distances = np.empty(total)
    for positions, block in design.blocks(design.training):
        block[-1] /= unit
        distances[positions] = fit.t_values(block[design.terms.active.start :].T)
    found = np.flatnonzero(np.abs(distances) > fit.cutoff(chance))
    if not len(found):
        return Outliers()
    found = found[np.argsort(-np.abs(distances[found]), kind="stable")]
    leverage = fit.leverage(rows[~kept])
    usual = len(problem.terms) / np.count_nonzero(kept)
    have_leverage = bool(leverage.sum() > 1 and leverage.mean() > _HIGH_LEVERAGE * usual)
    return Outliers(found, distances[found], have_leverage, _effect(problem, found))


def _matrix(design: Design, rows: RowSet) -> Floats:
    first = design.terms.active.start
    return np.vstack([block[first:].T.copy() for _, block in design.blocks(rows)])


def _resolution(target: Floats) -> float:
    """The noise that rounding alone gives. Rounded values can lie exactly on a line by chance."""
    distinct = np.unique(target)
    if 2 * len(distinct) < len(target):
        return float(np.diff(distinct).min()) / 2
    for decimals in range(_MOST_DECIMALS + 1):
        if np.array_equal(distinct.round(decimals), distinct):
            return float(10.0**-decimals / np.sqrt(12))
    return 0.0


def _effect(problem: Problem, positions: Indices) -> tuple[int, float, float] | None:
    design = problem.design
    if not problem.has_all_rows:
        return None
    others = np.ones(len(design.training), bool)
    others[positions] = False
    before = _coefficients(design, problem.qr)
    after = _coefficients(design, factorise(design, design.training.subset(others)))
    if before is None or after is None:
        return None
    term = int(np.argmax(np.abs(after - before) * problem.penalised_scales))
    return term, float(before[term]), float(after[term])


def _coefficients(design: Design, qr: QRFactor) -> Floats | None:
    """By least squares, or None if they are not unique."""
    inputs = qr.factor[:, design.terms.active]
    if not (sizes := lengths(inputs)).all():
        return None
    scaled, _, rank, _ = np.linalg.lstsq(inputs / sizes, qr.factor[:, -1], rcond=1e-9)
    return design.terms.coef(scaled / sizes) if rank == len(sizes) else None
