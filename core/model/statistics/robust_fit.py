"""A fit to the majority of the rows, which up to half of them cannot spoil.

It starts from least trimmed squares, found as in Rousseeuw and Van Driessen's FAST-LTS, and then
takes back every row that agrees with it. Rows are given as a matrix [X y].
"""

import math
from dataclasses import dataclass
from statistics import NormalDist

import numpy as np

from core.arrays import Floats, Mask
from core.model.algebra.triangles import lengths
from core.progress import report

_MOST_STARTS, _FEWEST_STARTS, _FINALISTS = 400, 10, 5
# The multiplications that one step of all the starts may take.
_BUDGET = 40_000_000
_SEARCH_ROWS = 500
_MOST_STEPS = 30
# A row is taken back unless normal noise gets as far out with less than this probability.
_AGREEMENT = 0.004
_PLAINLY_OUT = 0.0001
_RANK_TOLERANCE = 1e-11
_NORMAL = NormalDist()


@dataclass(frozen=True, eq=False)
class SubsetFit:
    """Least squares on some of the rows."""

    coef: Floats
    # C with C·Cᵀ = (XᵀX)⁻¹. It is huge in a direction that these rows do not determine.
    covariance_root: Floats
    scale: float
    df_resid: int

    @classmethod
    def of(cls, rows: Floats, smallest_scale: float) -> "SubsetFit":
        inputs, target = rows[:, :-1], rows[:, -1]
        sizes = _sizes(inputs)
        left, values, right = np.linalg.svd(inputs / sizes, full_matrices=False)
        floor = _RANK_TOLERANCE * max(values[0], 1.0)
        root = right.T / np.maximum(values, floor) / sizes[:, None]
        is_kept = values > floor
        coef = root[:, is_kept] @ (left[:, is_kept].T @ target)
        df_resid = max(len(rows) - int(is_kept.sum()), 1)
        scale = np.linalg.norm(target - inputs @ coef) / math.sqrt(df_resid)
        return cls(coef, root, max(float(scale), smallest_scale), df_resid)

    def t_values(self, rows: Floats) -> Floats:
        """Each row's residual over its standard error, taking it for a new row."""
        errors = self.scale * np.sqrt(1 + self.leverage(rows))
        return np.asarray((rows[:, -1] - rows[:, :-1] @ self.coef) / errors)

    def leverage(self, rows: Floats) -> Floats:
        whitened = self.covariance_root.T @ rows[:, :-1].T
        return np.asarray(np.einsum("ij,ij->j", whitened, whitened))

    def cutoff(self, probability: float) -> float:
        """The size of t that normal noise exceeds with this probability."""
        from scipy.special import stdtrit

        return -float(stdtrit(self.df_resid, probability / 2))


def majority(rows: Floats, smallest_scale: float) -> Mask:
    """The rows that agree with the least trimmed squares fit."""
    kept = _least_trimmed_squares(rows)
    for _ in range(_MOST_STEPS):
        fit = SubsetFit.of(rows[kept], smallest_scale)
        trimmed = np.abs(fit.t_values(rows))
        # Trimming the noise makes its scale too small. Rows that are plainly outliers were never
        # part of that noise, so the correction is repeated without them.
        is_noise = np.ones(len(rows), bool)
        for _ in range(3):
            sizes = trimmed * math.sqrt(_variance(kept.sum() / is_noise.sum()))
            is_noise = kept | (sizes <= fit.cutoff(_PLAINLY_OUT))
        agrees = sizes <= fit.cutoff(_AGREEMENT)
        if not (agrees & ~kept).any():
            break
        kept |= agrees
    return kept


def _least_trimmed_squares(rows: Floats) -> Mask:
    """Just over half of the rows: those that one fit leaves with the least squared error."""
    inputs = rows[:, :-1] / _sizes(rows[:, :-1])
    left, values, _ = np.linalg.svd(inputs, full_matrices=False)
    # An orthonormal basis keeps the normal equations of the subsets accurate.
    basis, target = left[:, values >= _RANK_TOLERANCE * values[0]], rows[:, -1]
    random, terms = np.random.default_rng(0), basis.shape[1]
    searched = random.permutation(len(rows))[: max(_SEARCH_ROWS, 5 * terms)]
    amount = np.clip(_BUDGET // (len(searched) * terms**2), _FEWEST_STARTS, _MOST_STARTS)
    # Random subsets with as few rows as possible, of which one is likely to have no outlier.
    subsets = _smallest(random.random((amount, len(searched))), terms)
    # With many terms none may be, so also start from all rows and from the most typical ones.
    typical = _smallest(_distances(rows[searched]), _half(len(searched), terms))
    subsets = np.vstack([subsets, typical, np.ones(len(searched), bool)])
    coef = _fitted(basis[searched], target[searched], subsets)
    coef, errors, _ = _concentrated(basis[searched], target[searched], coef, 2)
    _, errors, subsets = _concentrated(basis, target, coef[np.argsort(errors)[:_FINALISTS]], 10)
    return np.asarray(subsets[errors.argmin()])


def _concentrated(
    basis: Floats, target: Floats, coef: Floats, steps: int
) -> tuple[Floats, Floats, Mask]:
    """Refit each line of `coef` to the half of the rows nearest to it, which lowers its error."""
    for step in range(steps + 1):
        report("Looking for outliers", step / (steps + 1))
        squares = np.square(target - coef @ basis.T)
        subsets = _smallest(squares, _half(*basis.shape))
        if step < steps:
            coef = _fitted(basis, target, subsets)
    return coef, np.where(subsets, squares, 0).sum(axis=1), subsets


def _fitted(basis: Floats, target: Floats, subsets: Mask) -> Floats:
    """The least-squares coefficients of each subset. A tiny ridge allows for singular ones."""
    chosen = basis.T * subsets[:, None, :]
    products = chosen @ basis + 1e-13 * np.eye(basis.shape[1])
    return np.asarray(np.linalg.solve(products, (chosen @ target)[..., None])[..., 0])


def _distances(rows: Floats) -> Floats:
    """How far each row is from the medians: in the inputs, in the target, and in both."""
    offsets = np.abs(rows - np.median(rows, axis=0))
    spreads = np.median(offsets, axis=0)
    squares = np.square(offsets / np.where(spreads > 0, spreads, np.inf))
    return np.stack([squares[:, :-1].sum(axis=1), squares[:, -1], squares.sum(axis=1)])


def _smallest(values: Floats, amount: int) -> Mask:
    """Marks the `amount` smallest values of each line."""
    marks = np.zeros(values.shape, bool)
    np.put_along_axis(marks, np.argpartition(values, amount - 1)[:, :amount], True, axis=1)
    return marks


def _half(rows: int, terms: int) -> int:
    return (rows + terms + 1) // 2


def _sizes(inputs: Floats) -> Floats:
    sizes = lengths(inputs)
    return np.where(sizes > 0, sizes, 1.0)


def _variance(share: float) -> float:
    """The variance of the central `share` of a standard normal distribution."""
    if share >= 1:
        return 1.0
    limit = _NORMAL.inv_cdf((1 + share) / 2)
    return 1 - 2 * limit * _NORMAL.pdf(limit) / share
