"""Fit many small samples at once, by Newton's method on stacks of normal equations.

The terms are first made orthonormal on the training rows, so a sample's equations are close to the
identity and lose no digits. A sample for which that fails is left to the ordinary exact solver.
"""

from dataclasses import dataclass

import numpy as np

from core.arrays import Floats, Mask
from core.caching import cached_property
from core.model.design.matrix import Design
from core.model.design.rows import RowSet
from core.model.problem import Problem

_MOST_TERMS = 60
_MOST_PRODUCTS = 1 << 22
# A squared Cholesky pivot below this share of the trace would cost too many digits.
_LEAST_PIVOT = 1e-6
# This share of the trace keeps a singular matrix from stopping the whole stack.
_DAMPING = 1e-13
_MOST_STEPS = 14
# The last Newton step changes z by less than this, which leaves an error of about its square.
_SETTLED = 1e-7
_MOST_SIGN_CHANGES = 12


@dataclass(frozen=True, eq=False)
class SharedRows:
    """The training rows, in the basis in which their terms are orthonormal."""

    problem: Problem

    @staticmethod
    def suits(problem: Problem) -> bool:
        size, loss = len(problem.terms), problem.objective.loss
        return (
            (loss.is_quadratic or loss.is_binary)
            and size <= _MOST_TERMS
            and problem.qr.rows * size**2 <= 2 * _MOST_PRODUCTS
            and problem.unpenalised.is_unique
            and not problem.fits_perfectly
        )

    @property
    def design(self) -> Design:
        return self.problem.design

    @cached_property
    def from_shifted(self) -> Floats:
        return np.asarray(self.problem.factor[:-1, :-1] / np.sqrt(self.problem.qr.weight))

    @cached_property
    def to_shifted(self) -> Floats:
        return np.asarray(np.linalg.inv(self.from_shifted), dtype=np.float64)

    def read(self, rows: RowSet) -> tuple[Floats, Floats, Floats]:
        """The terms, the shifted target and the weights of any rows."""
        terms, part, weights = self.design.terms, rows.part(), self.design.weights(rows)
        target = terms.target.read(rows.table, part) - terms.target.shift
        basis = np.broadcast_to(terms.basis(terms.read(rows.table, part)), (len(terms), len(rows)))
        return self.to_shifted.T @ basis, target, np.ones(len(rows)) if weights is None else weights

    @cached_property
    def _training(self) -> tuple[Floats, Floats, Floats]:
        return self.read(self.design.training)

    @property
    def inputs(self) -> Floats:
        return self._training[0]

    @property
    def target(self) -> Floats:
        return self._training[1]

    @property
    def weights(self) -> Floats:
        return self._training[2]

    @cached_property
    def products(self) -> Floats:
        """Of every two terms, in the order of the lower triangle."""
        first, second = np.tril_indices(len(self.inputs))
        return np.asarray(self.inputs[first] * self.inputs[second])


@dataclass(frozen=True, eq=False)
class Batch:
    """The last axis runs over rows. Any axis before the terms runs over samples."""

    inputs: Floats
    target: Floats
    weights: Floats
    # Set if the samples share their inputs.
    products: Floats | None = None

    def outputs(self, coefficients: Floats) -> Floats:
        if self.products is None:
            return np.asarray((coefficients[:, None] @ self.inputs)[:, 0])
        return coefficients @ self.inputs

    def totals(self, values: Floats) -> Floats:
        """Σ value·x for each sample."""
        if self.products is None:
            return np.asarray((self.inputs @ values[..., None])[..., 0])
        return values @ self.inputs.T

    def moments(self, values: Floats) -> Floats:
        """Σ value·x·xᵀ for each sample."""
        if self.products is None:
            return np.asarray((self.inputs * values[:, None]) @ self.inputs.swapaxes(1, 2))
        size = len(self.inputs)
        places = np.zeros((size, size), np.intp)
        places[np.tril_indices(size)] = np.arange(len(self.products))
        return np.asarray((values @ self.products.T).take(np.maximum(places, places.T), axis=1))


class _Cholesky:
    """Of a stack of symmetric matrices."""

    def __init__(self, matrices: Floats) -> None:
        traces, eye = np.trace(matrices, axis1=1, axis2=2), np.eye(matrices.shape[1])
        is_finite = np.isfinite(matrices).all(axis=(1, 2)) & (traces > 1e-200)
        damped = matrices + _DAMPING * traces[:, None, None] * eye
        damped[~is_finite] = eye
        self._matrices, self._lower = matrices, np.linalg.cholesky(damped)
        pivots = np.diagonal(self._lower, axis1=1, axis2=2).min(axis=1) ** 2
        self.is_sound: Mask = is_finite & (pivots > _LEAST_PIVOT * traces)

    def solve(self, right: Floats) -> Floats:
        first = self._substitute(right)
        # One round of refinement takes the damping out again.
        return first + self._substitute(right - _times(self._matrices, first))

    def _substitute(self, right: Floats) -> Floats:
        lower, found = self._lower, right.copy()
        for i in range(found.shape[1]):
            found[:, i] -= np.einsum("ij,ij->i", lower[:, i, :i], found[:, :i])
            found[:, i] /= lower[:, i, i]
        for i in reversed(range(found.shape[1])):
            found[:, i] /= lower[:, i, i]
            found[:, :i] -= lower[:, i, :i] * found[:, i, None]
        return found


class BatchFit:
    """The exact fit to each sample. It holds only where `is_sound`."""

    def __init__(self, shared: SharedRows, batch: Batch) -> None:
        problem = shared.problem
        self._shared, self._batch, self._loss = shared, batch, problem.objective.loss
        self._shares = batch.weights / batch.weights.sum(axis=1, keepdims=True)
        self._hessians = batch.moments(self._shares)
        self._factor = _Cholesky(self._hessians)
        self.is_sound = self._factor.is_sound & (batch.weights >= 0).all(axis=1)
        self._to_coef = problem.terms.to_coef @ shared.to_shifted
        self._scales = self._term_scales() if problem.penalty else None
        # Which coefficients the lasso has not set to zero, with their signs.
        self._signs = np.tile(np.sign(problem.minimum.coef), (len(self._shares), 1))
        self._fit = self._newton(shared.from_shifted @ problem.minimum.shifted)
        self.shifted = self._fit @ shared.to_shifted.T
        self.coefficients = problem.terms.coef(self.shifted)
        if self._scales is not None and problem.spec.lasso:
            self.coefficients[(self._signs == 0) & (self._scales > 0)] = 0.0

    @cached_property
    def losses(self) -> Floats:
        values = self._loss.value(self._batch.outputs(self._fit), self._batch.target)
        return np.asarray((values * self._shares).sum(axis=1))

    def std_errors(self, rows: int) -> Floats:
        """The classical ones, for samples of this many `rows` and no penalty."""
        size = len(self._to_coef)
        inverses = np.linalg.inv(
            np.where(self.is_sound[:, None, None], self._hessians, np.eye(size))
        )
        variances = ((self._to_coef @ inverses) * self._to_coef).sum(axis=2)
        if self._loss.is_binary:
            return np.asarray(np.sqrt(variances / self._batch.weights.sum(axis=1, keepdims=True)))
        return np.asarray(np.sqrt(variances * self.losses[:, None] / (rows - size or np.nan)))

    def _newton(self, start: Floats) -> Floats:
        batch, loss = self._batch, self._loss
        fit = np.tile(start, (len(self._shares), 1))
        if loss.is_quadratic:
            residuals = start @ batch.inputs - batch.target
            return self._step(fit, batch.totals(self._shares * residuals))
        for _ in range(_MOST_STEPS):
            # This form of the sigmoid takes the fewest passes, and keeps enough digits for a step.
            half = 0.5 * np.tanh(batch.outputs(0.5 * fit))
            self._hessians = batch.moments(self._shares * (0.25 - half * half))
            self._factor = _Cholesky(self._hessians)
            # Curvature vanishes as the classes separate.
            self.is_sound &= self._factor.is_sound
            self.is_sound &= np.trace(self._hessians, axis1=1, axis2=2) > _LEAST_PIVOT
            before, fit = (
                fit,
                self._step(fit, batch.totals(self._shares * (half + (0.5 - batch.target)))),
            )
            is_moving = ~(np.abs(fit - before).max(axis=1) <= _SETTLED)
            fit[~self.is_sound] = start
            if not (is_moving & self.is_sound).any():
                break
        self.is_sound &= ~is_moving
        return fit

    def _step(self, fit: Floats, gradient: Floats) -> Floats:
        """To the minimum of the penalty and the quadratic with this gradient at `fit`."""
        if self._scales is None:
            return fit - self._factor.solve(gradient)
        penalty, hessians, to_coef = self._shared.problem.penalty, self._hessians, self._to_coef
        right = _times(hessians, fit) - gradient
        if penalty.ridge:
            sizes = 2 * penalty.gradient_share * penalty.ridge * self._scales**2
            hessians = hessians + (to_coef.T * sizes[:, None]) @ to_coef
        if penalty.lasso:
            return self._lasso(hessians, right, self._scales)
        factor = _Cholesky(hessians)
        self.is_sound &= factor.is_sound
        return factor.solve(right)

    def _lasso(self, hessians: Floats, right: Floats, scales: Floats) -> Floats:
        """Guess the signs, solve, and correct them until the conditions for a minimum hold."""
        problem, shared = self._shared.problem, self._shared
        # Centred terms of unit size. The intercept is free, so its basis does not matter.
        columns = shared.from_shifted @ problem.terms.from_coef
        if problem.terms.intercept:
            columns[0, 1:] = 0
        sizes = np.linalg.norm(columns, axis=0)
        columns /= sizes
        gram, right = columns.T @ hessians @ columns, right @ columns
        thresholds = problem.penalty.gradient_share * problem.penalty.lasso * scales / sizes
        weights, pending = np.zeros_like(right), np.flatnonzero(self.is_sound)
        for _ in range(_MOST_SIGN_CHANGES):
            signs, limits, own = self._signs[pending], thresholds[pending], gram[pending]
            active = (signs != 0) | (limits == 0)
            factor = _Cholesky(
                np.where(active[:, None] & active[..., None], own, np.eye(len(sizes)))
            )
            found = weights[pending] = factor.solve(active * (right[pending] - limits * signs))
            pull = right[pending] - _times(own, found)
            new = np.where(
                active, signs * (found * signs > 0), np.sign(pull) * (abs(pull) > limits)
            )
            self._signs[pending] = new
            self.is_sound[pending] &= factor.is_sound
            pending = pending[((new != signs) & (limits > 0)).any(axis=1) & factor.is_sound]
            if not len(pending):
                break
        self.is_sound[pending] = False
        return np.asarray(weights @ columns.T)

    def _term_scales(self) -> Floats:
        """`Problem.penalised_scales` of each sample."""
        terms, means = self._shared.problem.terms, self._batch.totals(self._shares)
        columns = self._shared.from_shifted @ terms.from_coef
        if terms.intercept:
            columns[0] = 0
        squares = ((self._hessians @ columns) * columns).sum(axis=1)
        variances = squares - (means @ columns) ** 2
        self.is_sound &= (variances >= _LEAST_PIVOT * squares).all(axis=1)
        return np.asarray(np.sqrt(np.abs(variances)))


def _times(matrices: Floats, vectors: Floats) -> Floats:
    return np.asarray(np.einsum("ijk,ik->ij", matrices, vectors))
