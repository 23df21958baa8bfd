"""How steeply the objective curves. That sets the default rates and the stable limits."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import TYPE_CHECKING, TypeVar

import numpy as np

from core.arrays import Floats, Indices
from core.caching import cached_property
from core.model.design.matrix import Design
from core.solvers.rows import RowReader, Rows

if TYPE_CHECKING:
    from core.solvers.space import Space

Answer = TypeVar("Answer")
# Eigenvalues, largest first, and their directions as rows.
Spectrum = tuple[Floats, Floats]
# The ratio of the steepest curvature to the flattest.
_NARROW = 100
_ROWS_AT_ONCE = 1 << 14


@dataclass(frozen=True, eq=False)
class Curvature:
    space: "Space"

    def _each(self, work: Callable[[Rows], Answer]) -> list[Answer]:
        """A pass over the training rows, in memory or in their files."""
        space = self.space
        if space.feed is None:
            return [work(space.rows)]
        return list(
            space.feed.each(partial(_on_rows, space.reader, work), "Choosing a learning rate")
        )

    @cached_property
    def fitted_variance(self) -> float:
        """The variance of z at the minimum: a scale of the data that outliers do not inflate."""
        problem = self.space.problem
        centred = problem.qr.factor[1:, problem.terms.active] @ problem.minimum.shifted
        return float(centred @ centred / problem.qr.weight)

    @cached_property
    def typical_residual(self) -> float:
        """The median size of a residual at the minimum, but never 0."""
        rows, problem = self.space.sample, self.space.problem
        median = float(np.median(np.abs(rows.inputs @ self.space.minimum - rows.target)))
        scale = self.fitted_variance or problem.target_mean_square or 1.0
        return max(median, 1e-5 * scale**0.5)

    @cached_property
    def row_bound(self) -> float:
        """The steepest slope of ψ. For a loss with a corner, its mean slope among the residuals."""
        loss = self.space.loss
        # Half of the residuals lie within the median on either side of 0, where ψ rises by 2.
        return loss.curvature_bound if loss.is_smooth else 0.5 / self.typical_residual

    @cached_property
    def root(self) -> Floats:
        """A with AᵀA = `row_bound` · XᵀX/m, plus the ridge penalty."""
        root = np.sqrt(self.row_bound) * self.space.root_gram
        penalty = self.space.penalty
        return np.vstack([root, np.diag(np.sqrt(penalty))]) if penalty.any() else root

    @cached_property
    def bounds(self) -> Spectrum:
        """Of AᵀA, which is the curvature itself for squared loss. Flat directions are left out."""
        _, roots, directions = np.linalg.svd(self.root, full_matrices=False)
        rank = max(1, len(self.space.problem.rank.kept))
        if self.space.thresholds.any():
            # The lasso keeps dependent terms in the model.
            rank = max(1, int(np.count_nonzero(roots > 1e-14 * roots[0])))
        with np.errstate(over="ignore"):
            return np.clip(roots[:rank] ** 2, 1e-300, 1e300), np.asarray(directions[:rank])

    @cached_property
    def _sums_at_minimum(self) -> tuple[float, Floats]:
        """The means of ψ², and of ψ′·xxᵀ."""
        squares, products = zip(*self._each(partial(_sums, self.space.minimum)), strict=True)
        rows = self.space.problem.qr.rows
        return sum(squares) / rows, np.sum(products, axis=0) / rows

    @cached_property
    def mean_square_psi(self) -> float:
        """The mean of ψ² at the minimum, which sets the noise in one row's gradient."""
        if self.space.is_quadratic:
            return self.space.problem.minimum.mse
        return self._sums_at_minimum[0] if self.space.loss.is_smooth else 1.0

    @cached_property
    def at_minimum(self) -> Spectrum:
        """Like `bounds`, at the minimum, and among the weights that the lasso leaves free there."""
        space = self.space
        free = (space.minimum != 0) | (space.thresholds == 0)
        is_constant = space.is_quadratic or not space.loss.is_smooth
        if not free.any() or (is_constant and free.all()):
            return self.bounds
        _, roots, among_free = np.linalg.svd(self.root[:, free], full_matrices=False)
        rank = min(len(self.bounds[0]), max(1, int(np.count_nonzero(roots > 1e-14 * roots[0]))))
        bounds, directions = np.clip(roots[:rank] ** 2, 1e-300, 1e300), np.zeros((rank, len(free)))
        directions[:, free] = among_free[:rank]
        if is_constant:
            return bounds, directions
        hessian = self._sums_at_minimum[1] + np.diag(space.penalty)
        values, vectors = np.linalg.eigh(directions @ hessian @ directions.T)
        return np.maximum(values[::-1], 1e-3 * bounds), vectors.T[::-1] @ directions

    @cached_property
    def of_one_row(self) -> tuple[float, float]:
        """The curvature that one row brings: its mean weighted by itself, and its maximum."""
        parts = self._each(partial(_row_curvatures, self.row_bound, self.space.penalty.max()))
        means, totals, peaks = np.transpose(parts)
        largest = float(peaks.max()) or 1.0
        shares = totals * (peaks / largest)
        return float(means @ (shares / (shares.sum() or 1.0))), largest

    def slowdown(self, weights: Floats, *, estimate: bool = False) -> float:
        """How many times weaker a robust loss's gradient is at `weights` than `bounds` implies.

        An `estimate` reads only a sample of the rows.
        """
        space = self.space
        if not space.loss.is_robust:
            return 1.0
        with np.errstate(all="ignore"):
            if estimate and len(space.sample):
                mean_square = _psi_squares(weights, space.sample) / len(space.sample)
            else:
                mean_square = (
                    sum(self._each(partial(_psi_squares, weights))) / space.problem.qr.rows
                )
            distance = np.linalg.norm(space.root_gram @ (weights - space.minimum))
            ratio = float(self.row_bound * distance / np.sqrt(mean_square))
        return ratio if 1 < ratio < np.inf else 1.0

    @property
    def is_narrow(self) -> bool:
        """Whether poor conditioning, and not the rate, is what slows a run."""
        curvatures = self.bounds[0]
        return bool(curvatures[0] > _NARROW * curvatures[-1])

    def closed_form(self, weights: Floats, rate: float, steps: Indices) -> Floats:
        """Where each number of plain `steps` on all rows leads, for squared loss without a lasso.

        In each direction, a step multiplies the distance to the minimum by 1 − rate · curvature.
        """
        curvatures, directions = self.bounds
        shares, steps = rate * curvatures, steps[:, None]
        with np.errstate(all="ignore"):
            # Subtracting a tiny share from 1 would round most of it away.
            left = np.where(shares < 1, np.exp(steps * np.log1p(-shares)), (1 - shares) ** steps)
            moves = (1 - left) * (directions @ (weights - self.space.minimum))
            return np.asarray(weights - moves @ directions)


def _on_rows(reader: RowReader, work: Callable[[Rows], Answer], design: Design) -> Answer:
    return work(reader.rows(design))


def _psi_squares(weights: Floats, rows: Rows) -> float:
    return float(np.square(rows.psi(rows.inputs @ weights)).sum())


def _sums(weights: Floats, rows: Rows) -> tuple[float, Floats]:
    z, inputs = rows.inputs @ weights, rows.inputs
    slopes = rows.loss.curvature(z, rows.target, rows.row_weights)
    products = np.zeros((rows.size, rows.size))
    for first in range(0, len(rows), _ROWS_AT_ONCE):
        some = slice(first, first + _ROWS_AT_ONCE)
        products += inputs[some].T * slopes[some] @ inputs[some]
    return float(np.square(rows.psi(z)).sum()), products


def _row_curvatures(bound: float, penalty: float, rows: Rows) -> tuple[float, float, float]:
    """Their mean weighted by themselves, their sum over their maximum, and that maximum."""
    squares = np.einsum("ij,ij->i", rows.inputs, rows.inputs) * (bound * rows.row_weights) + penalty
    peak = float(squares.max(initial=0.0))
    shares = squares / (peak or 1.0)
    return float(shares @ squares / (shares.sum() or 1.0)), float(shares.sum()), peak
