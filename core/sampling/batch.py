"""Many small samples as arrays, and their stacks of normal equations.

The terms are first made orthonormal on the training rows, so a sample's equations are close to the
identity and lose no digits.
"""

from dataclasses import dataclass

import numpy as np

from core.arrays import Floats, Indices, Mask
from core.caching import cached_property
from core.model.design.matrix import Design
from core.model.design.rows import RowSet
from core.model.problem import Problem

_MOST_TERMS = 60
_MOST_PRODUCTS = 1 << 22
# A squared Cholesky pivot below this share of the trace would cost too many digits.
LEAST_PIVOT = 1e-6
# This share of the trace keeps a singular matrix from stopping the whole stack.
_DAMPING = 1e-13


@dataclass(frozen=True, eq=False)
class SharedRows:
    """The training rows, in the basis in which their terms are orthonormal."""

    problem: Problem

    @staticmethod
    def suits(problem: Problem) -> bool:
        size = len(problem.terms)
        return (
            size <= _MOST_TERMS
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
    row_weights: Floats
    # Set if the samples share their inputs.
    products: Floats | None = None
    # For resamples: where each row that was drawn is among the rows of all the samples.
    picked: Indices | None = None

    @cached_property
    def weights(self) -> Floats:
        """Of each row, times how often it was drawn."""
        if self.picked is None:
            return self.row_weights
        return tally(self.picked, len(self.row_weights)) * self.row_weights

    @property
    def rows(self) -> int:
        return int((self.target if self.picked is None else self.picked).shape[-1])

    def medians(self, values: Floats) -> Floats:
        """Over the rows of each sample."""
        ordered = values.copy() if self.picked is None else values.take(self.picked)
        ordered.sort(axis=1)
        return np.asarray(ordered[:, [(self.rows - 1) // 2, self.rows // 2]].mean(axis=1))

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


class Cholesky:
    """Of a stack of symmetric matrices."""

    def __init__(self, matrices: Floats) -> None:
        traces, eye = np.trace(matrices, axis1=1, axis2=2), np.eye(matrices.shape[1])
        is_finite = np.isfinite(matrices).all(axis=(1, 2)) & (traces > 1e-200)
        damped = matrices + _DAMPING * traces[:, None, None] * eye
        damped[~is_finite] = eye
        self._matrices, self._lower = matrices, np.linalg.cholesky(damped)
        pivots = np.diagonal(self._lower, axis1=1, axis2=2).min(axis=1) ** 2
        self.is_sound: Mask = is_finite & (pivots > LEAST_PIVOT * traces)

    def solve(self, right: Floats) -> Floats:
        first = self._substitute(right)
        # One round of refinement takes the damping out again.
        return first + self._substitute(right - times(self._matrices, first))

    def _substitute(self, right: Floats) -> Floats:
        lower, found = self._lower, right.copy()
        for i in range(found.shape[1]):
            found[:, i] -= np.einsum("ij,ij->i", lower[:, i, :i], found[:, :i])
            found[:, i] /= lower[:, i, i]
        for i in reversed(range(found.shape[1])):
            found[:, i] /= lower[:, i, i]
            found[:, :i] -= lower[:, i, :i] * found[:, i, None]
        return found


def times(matrices: Floats, vectors: Floats) -> Floats:
    return np.asarray(np.einsum("ijk,ik->ij", matrices, vectors))


def tally(picked: Indices, rows: int) -> Indices:
    """How often each of the `rows` is in each sample of `Batch.picked`."""
    return np.bincount(picked.ravel(), minlength=len(picked) * rows).reshape(-1, rows)
