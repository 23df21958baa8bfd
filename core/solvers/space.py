"""The coordinates in which descent runs: the user's own, or those of standardised inputs."""

import weakref
from dataclasses import dataclass, replace

import numpy as np

from core.arrays import Floats, Indices
from core.caching import cached_property
from core.model.design.chunks import TrainingChunks
from core.model.design.rows import RowSet
from core.model.losses.base import Loss
from core.model.problem import Problem
from core.solvers.curvature import Curvature
from core.solvers.rows import RowReader, Rows

# Pictures are drawn from at most this many rows, so that they take a few milliseconds.
_SAMPLE_ROWS = 1000


@dataclass(frozen=True, eq=False)
class Space:
    """Vectors in these coordinates are called `weights`."""

    problem: Problem
    scaled: bool

    @property
    def feed(self) -> TrainingChunks | None:
        """The training rows, if they are not in memory."""
        return None if self.problem.has_all_rows else self.problem.chunks

    @property
    def loss(self) -> Loss:
        return self.problem.objective.loss

    @property
    def is_quadratic(self) -> bool:
        return self.problem.objective.is_quadratic

    @property
    def centres_inputs(self) -> bool:
        """Whether inputs are centred before their powers and products are taken.

        Those are then far less alike than plain ones. A penalty is defined on plain terms, and
        the lasso's zeros are theirs.
        """
        return self.scaled and self.problem.terms.intercept and not self.problem.penalty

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
        if not self.scaled:
            return weights
        with np.errstate(over="ignore", invalid="ignore"):
            return self._keeping_zeros(self.problem.terms.coef(self.shifted(weights)), weights)

    def _keeping_zeros(self, converted: Floats, original: Floats) -> Floats:
        """A change of basis would round the lasso's zeros."""
        if not self.thresholds.any():
            return converted
        return np.where((original == 0) & (self.thresholds > 0), 0.0, converted)

    def weights(self, coef: Floats) -> Floats:
        """The inverse of `coef`."""
        if not self.scaled:
            return coef
        return self._keeping_zeros(coef @ self.problem.terms.from_coef.T @ self._inverse.T, coef)

    @cached_property
    def _inverse(self) -> Floats:
        return np.asarray(np.linalg.inv(self.columns))

    @cached_property
    def minimum(self) -> Floats:
        best, terms = self.problem.minimum, self.problem.terms
        if not self.scaled:
            return best.coef
        return self._keeping_zeros(self._inverse @ (best.shifted + terms.target_offset), best.coef)

    @cached_property
    def reader(self) -> RowReader:
        terms, qr = self.problem.terms, self.problem.qr
        mapping = np.zeros((len(terms.monomials) + 1, len(terms) + 1))
        mapping[terms.active, :-1] = self.columns
        mapping[0, -1], mapping[-1, -1] = terms.target.shift, 1.0
        return RowReader(self.loss, mapping, qr.weight / qr.rows)

    @cached_property
    def rows(self) -> Rows:
        """The training rows that are in memory."""
        return self.reader.rows(self.problem.design)

    @cached_property
    def sample(self) -> Rows:
        """Some of the training rows, or all of a small table."""
        design = self.problem.design
        rows = design.training
        if len(rows) > _SAMPLE_ROWS:
            chosen = np.random.default_rng(0).choice(len(rows), _SAMPLE_ROWS, replace=False)
            design = replace(design, training=RowSet(rows.table, picked=rows.at(np.sort(chosen))))
        return self.reader.rows(design)

    @property
    def is_sampled(self) -> bool:
        """Whether pictures of the loss are estimates from `sample`."""
        return not self.is_quadratic and len(self.sample) < self.problem.qr.rows

    @cached_property
    def gradient_at_minimum(self) -> Floats:
        """The mean of ψ × input there, which the penalty's pull cancels."""
        if self.thresholds.any():
            # Its pull on a weight at zero can have any size up to the threshold.
            return self.full_gradient(self.minimum)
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
    def factor_rows(self) -> Rows:
        """A few rows with the same least-squares gradient as all the training rows."""
        qr = self.problem.qr
        factor = qr.factor[:-1]
        cells = factor @ self.reader.mapping * np.sqrt(len(factor) / qr.weight)
        return Rows(self.loss, cells, len(self.columns))

    @cached_property
    def penalty(self) -> Floats:
        """The ridge penalty adds `penalty * weights` to the gradient."""
        return self.problem.penalty.curvatures(standardised=self.scaled)

    @cached_property
    def thresholds(self) -> Floats:
        """The lasso moves the weights towards zero by these times the step size."""
        return self.problem.penalty.thresholds(standardised=self.scaled)

    @cached_property
    def root_gram(self) -> Floats:
        """A with AᵀA = XᵀX/m."""
        problem = self.problem
        return np.asarray(problem.factor[:-1, :-1] @ self.columns / np.sqrt(problem.qr.weight))

    @cached_property
    def curvature(self) -> Curvature:
        # A cycle would keep the rows in memory until the garbage collector next runs.
        return Curvature(weakref.proxy(self))

    def loss_gradient(self, weights: Floats, batch: Indices | None = None) -> Floats:
        """The mean of ψ × input over the training rows at `batch`, or over all of them."""
        if batch is not None:
            return self.rows[batch].gradient(weights)
        if self.is_quadratic:
            return self.factor_rows.gradient(weights)
        return self.full_gradient(weights) if self.feed else self.rows.gradient(weights)

    def full_gradient(self, weights: Floats) -> Floats:
        """`loss_gradient` on all rows, without holding a copy of them."""
        with np.errstate(over="ignore", invalid="ignore"):
            gradient = self.problem.objective.gradient(self.shifted(weights)) @ self.columns
            return np.asarray(gradient - self.penalty * weights)

    def excess(self, weights: Floats, losses: Floats) -> Floats:
        """The objective's excess. The training `losses` at `weights` save a pass over the rows."""
        return self.problem.objective.excess(self.shifted(weights), losses)

    def prepare(self) -> None:
        """Work out what the plots need, so that they never make a pass over the rows."""
        _ = (
            self.root_gram,
            self.gradient_at_minimum,
            self.sample_bias,
            self.problem.objective.best_loss,
        )
