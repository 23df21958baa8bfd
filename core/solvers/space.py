"""The coordinates in which descent runs: the user's own, or those of standardised inputs."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from typing import Protocol, TypeVar

import numpy as np

from core.arrays import Floats, Indices
from core.caching import cached_property
from core.model.design.matrix import Design
from core.model.design.rows import RowSet
from core.model.problem import Problem
from core.parallel import map_slices
from core.solvers.rows import Rows

Answer = TypeVar("Answer")
# The ratio of the steepest curvature to the flattest.
_NARROW = 100
# Pictures are drawn from at most this many rows, so that they take a few milliseconds.
_SAMPLE_ROWS = 1000


class Feed(Protocol):
    """Training rows that are not in memory, and come as one design after another."""

    def each(self, work: Callable[[Design], Answer], task: str) -> Iterator[Answer]: ...

    def read_rows(
        self, work: Callable[[Design], Floats], rows: range, seed: list[int] | None
    ) -> Floats: ...


@dataclass(frozen=True, eq=False)
class Space:
    """Vectors in these coordinates are called `weights`."""

    problem: Problem
    scaled: bool
    feed: Feed | None = None

    @property
    def is_quadratic(self) -> bool:
        return self.problem.objective.is_quadratic

    @property
    def gradient_share(self) -> float:
        """Descent follows this share of the gradient of the loss and the penalty."""
        return 0.5

    @property
    def centres_inputs(self) -> bool:
        """Whether inputs are centred before their powers and products are taken.

        Those are then far less alike than plain ones. The ridge penalty is defined on plain
        terms, and improves the conditioning by itself.
        """
        return self.scaled and self.problem.terms.intercept and not self.problem.spec.ridge

    @property
    def mixes_terms(self) -> bool:
        """Whether an input that descent sees is made from several of the user's terms."""
        return self.centres_inputs and any(self.problem.terms.factors)

    @cached_property
    def columns(self) -> Floats:
        """Each input that descent sees, as a combination of the shifted terms."""
        problem, terms = self.problem, self.problem.terms
        if not self.scaled:
            return terms.from_coef
        columns = terms.from_coef.copy()
        if self.centres_inputs:
            numeric = np.array([variable.level is None for variable in terms.variables])
            columns = terms.expansion_matrix(numeric * (terms.shifts - problem.variable_means))
        scales = problem.scales(columns)
        if terms.intercept:
            columns[0, 1:] = -problem.qr.means[1:-1] @ columns[1:, 1:]
        return columns / scales

    def shifted(self, weights: Floats) -> Floats:
        with np.errstate(over="ignore", invalid="ignore"):
            return weights @ self.columns.T - self.problem.terms.target_offset

    def coef(self, weights: Floats) -> Floats:
        """The coefficients in the user's units, for one vector or a stack."""
        with np.errstate(over="ignore", invalid="ignore"):
            return self.problem.terms.coef(self.shifted(weights)) if self.scaled else weights

    def weights(self, coef: Floats) -> Floats:
        """The inverse of `coef`."""
        return coef @ self.problem.terms.from_coef.T @ self._inverse.T if self.scaled else coef

    @cached_property
    def _inverse(self) -> Floats:
        return np.asarray(np.linalg.inv(self.columns))

    @cached_property
    def minimum(self) -> Floats:
        best, terms = self.problem.minimum, self.problem.terms
        if not self.scaled:
            return best.coef
        return self._inverse @ (best.shifted + terms.target_offset)

    @cached_property
    def row_map(self) -> Floats:
        """Takes a shifted row [1 X y] to the row [X y] that descent sees."""
        terms = self.problem.terms
        mapping = np.zeros((len(terms.monomials) + 1, len(terms) + 1))
        mapping[terms.active, :-1] = self.columns
        mapping[0, -1], mapping[-1, -1] = terms.target.shift, 1.0
        return mapping

    @cached_property
    def rows(self) -> Floats:
        """The training rows as descent sees them, with row weights folded in."""
        return self.rows_of(self.problem.design)

    def rows_of(self, design: Design) -> Floats:
        qr, mapping = self.problem.qr, self.row_map
        if design.spec.weights:
            mapping = mapping * np.sqrt(qr.rows / qr.weight)
        rows = np.empty((len(design.training), mapping.shape[1]))

        def fill(share: slice) -> None:
            for positions, block in design.blocks(design.training, share=share):
                np.matmul(block.T, mapping, out=rows[positions])

        map_slices(fill, rows.size)
        return rows

    @cached_property
    def sample(self) -> Rows:
        """Some of the training rows, or all of a small table."""
        design = self.problem.design
        rows = design.training
        if len(rows) > _SAMPLE_ROWS:
            chosen = np.random.default_rng(0).choice(len(rows), _SAMPLE_ROWS, replace=False)
            design = replace(design, training=RowSet(rows.table, picked=rows.at(np.sort(chosen))))
        return Rows(self.problem.objective.loss, self.rows_of(design))

    @property
    def is_sampled(self) -> bool:
        """Whether pictures of the loss are estimates from `sample`."""
        return not self.is_quadratic and len(self.sample.cells) < self.problem.qr.rows

    @cached_property
    def gradient_at_minimum(self) -> Floats:
        """The mean of ψ × input there, which the penalty's pull cancels."""
        return -self.penalty * self.minimum

    @cached_property
    def sample_bias(self) -> Floats:
        """Added to the sample's gradient, this keeps its minimum where that of all rows is."""
        if not self.is_sampled:
            return np.zeros_like(self.minimum)
        return self.gradient_at_minimum - self.sample.gradient(self.minimum)

    def estimated_gradient(self, weights: Floats) -> Floats:
        """`loss_gradient` on all rows, without a pass over them. Exact unless `is_sampled`."""
        if not self.is_quadratic:
            return self.sample.gradient(weights) + self.sample_bias
        change = self.root_gram.T @ (self.root_gram @ (weights - self.minimum))
        return np.asarray(self.gradient_at_minimum + change)

    def estimated_loss(self, shifted: Floats) -> float:
        """The training loss, without a pass over the rows. Exact unless `is_sampled`."""
        if self.is_quadratic:
            return float(self.problem.qr.mse(shifted))
        weights = self._inverse @ (shifted + self.problem.terms.target_offset)
        return float(self.sample.losses(self.sample.inputs @ weights).mean())

    @cached_property
    def row_curvatures(self) -> tuple[float, float]:
        """The curvature that one row brings: its mean weighted by itself, and its maximum."""
        if self.feed is None:
            parts = [self._curvatures_of(self.rows)]
        else:
            found = self.feed.each(lambda x: self._curvatures_of(self.rows_of(x)), "Finding a rate")
            parts = list(found)
        means, totals, peaks = np.transpose(parts)
        largest = float(peaks.max()) or 1.0
        shares = totals * (peaks / largest)
        return float(means @ (shares / (shares.sum() or 1.0))), largest

    def _curvatures_of(self, rows: Floats) -> tuple[float, float, float]:
        """Their mean weighted by themselves, their sum over their maximum, and that maximum."""
        inputs = rows[:, :-1]
        squares = np.einsum("ij,ij->i", inputs, inputs) + self.penalty.max()
        peak = float(squares.max(initial=0.0))
        shares = squares / (peak or 1.0)
        return float(shares @ squares / (shares.sum() or 1.0)), float(shares.sum()), peak

    @cached_property
    def factor_rows(self) -> Floats:
        """A few rows with the same least-squares gradient as all the training rows."""
        qr = self.problem.qr
        factor = qr.factor[:-1]
        return np.asarray(factor @ self.row_map * np.sqrt(len(factor) / qr.weight))

    @cached_property
    def penalty(self) -> Floats:
        """The ridge penalty adds `penalty * weights` to the gradient."""
        return self.problem.penalty.curvatures(standardised=self.scaled)

    @cached_property
    def root_gram(self) -> Floats:
        """A with AᵀA = XᵀX/m."""
        problem = self.problem
        return np.asarray(problem.factor[:-1, :-1] @ self.columns / np.sqrt(problem.qr.weight))

    @cached_property
    def root_curvature(self) -> Floats:
        """A with AᵀA = XᵀX/m (plus the penalty), so that the excess MSE is ‖A·(w − best)‖²."""
        problem = self.problem
        root = problem.penalised_factor[:-1, :-1] @ self.columns
        return np.asarray(root / np.sqrt(problem.qr.weight))

    @cached_property
    def curvatures(self) -> tuple[Floats, Floats]:
        """The eigenvalues of XᵀX/m, largest first, and their directions. Flat ones are left out."""
        _, roots, directions = np.linalg.svd(self.root_curvature)
        rank = max(1, len(self.problem.rank.kept))
        with np.errstate(over="ignore"):
            return np.clip(roots[:rank] ** 2, 1e-300, 1e300), np.asarray(directions[:rank])

    def _residuals(self, weights: Floats) -> Floats:
        return np.asarray(self.rows @ np.append(weights, -1.0))

    def _psi(self, residuals: Floats) -> Floats:
        return self.problem.objective.loss.weights(residuals) * residuals

    def loss_gradient(self, weights: Floats, batch: Indices | None = None) -> Floats:
        """The mean of ψ × input over the training rows at `batch`, or over all of them."""
        if batch is not None:
            rows = self.rows[batch]
        else:
            rows = self.factor_rows if self.problem.objective.is_quadratic else self.rows
        residuals = rows[:, :-1] @ weights - rows[:, -1]
        return np.asarray(self._psi(residuals) @ rows[:, :-1] / len(rows))

    @cached_property
    def mean_square_psi(self) -> float:
        """The mean of ψ² at the minimum, which sets the noise in one row's gradient."""
        if self.problem.objective.is_quadratic:
            return self.problem.minimum.mse
        return float(np.square(self._psi(self._residuals(self.minimum))).mean())

    @cached_property
    def curvatures_at_minimum(self) -> tuple[Floats, Floats]:
        """Like `curvatures`, for the objective's own loss. They are never larger."""
        if self.problem.objective.is_quadratic:
            return self.curvatures
        residuals, inputs = self._residuals(self.minimum), self.rows[:, :-1]
        # ψ′ as a difference, over a span wide enough to smooth the corners of ψ.
        span = 0.5 * np.sqrt(self.mean_square_psi) or 1.0
        slopes = (self._psi(residuals + span) - self._psi(residuals - span)) / (2 * span)
        bounds, directions = self.curvatures
        hessian = inputs.T * slopes @ inputs / len(inputs) + np.diag(self.penalty)
        values, vectors = np.linalg.eigh(directions @ hessian @ directions.T)
        return np.maximum(values[::-1], 1e-3 * bounds), vectors.T[::-1] @ directions

    def slowdown(self, weights: Floats) -> float:
        """How many times weaker the gradient is at `weights` than that of squared loss."""
        if self.problem.objective.is_quadratic:
            return 1.0
        residuals = self._residuals(weights)
        with np.errstate(all="ignore"):
            ratio = float(np.abs(residuals).sum() / np.abs(self._psi(residuals)).sum())
        return ratio if 1 < ratio < np.inf else 1.0

    @property
    def is_narrow(self) -> bool:
        """Whether poor conditioning, and not the rate, is what slows a run."""
        curvatures = self.curvatures[0]
        return bool(curvatures[0] > _NARROW * curvatures[-1])

    def closed_form(self, weights: Floats, rate: float, steps: Indices) -> Floats:
        """Where each number of plain `steps` on all rows leads, for squared loss.

        In each direction, a step multiplies the distance to the minimum by 1 − rate · curvature.
        """
        curvatures, directions = self.curvatures
        shares, steps = rate * curvatures, steps[:, None]
        with np.errstate(all="ignore"):
            # Subtracting a tiny share from 1 would round most of it away.
            left = np.where(shares < 1, np.exp(steps * np.log1p(-shares)), (1 - shares) ** steps)
            moves = (1 - left) * (directions @ (weights - self.minimum))
            return np.asarray(weights - moves @ directions)
