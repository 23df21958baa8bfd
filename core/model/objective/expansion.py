"""The second-order expansion of a loss. It takes one pass, which merges the blocks' factors."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import partial, reduce

import numpy as np

from core.arrays import Floats, Indices
from core.model.algebra.gram import cholesky, gram_matrix
from core.model.algebra.qr_factor import householder
from core.model.algebra.triangles import inverse, triangular
from core.model.losses.base import Loss
from core.model.objective.minimum import Minimisation
from core.model.objective.passes import RowBlock

# The Gram matrix is used while this share of each term lies outside the others.
_GRAM_INDEPENDENCE = 1e-3
# Rows beyond δ have no curvature. With this much, a step exists even if too few lie within δ.
_LEAST_ROBUST_CURVATURE = 1e-8


@dataclass(frozen=True, eq=False)
class Expansion:
    """In the free terms, summed over the rows."""

    value: float
    # The sum of ψ·x.
    gradient: Floats
    # R with RᵀR the sum of ψ′·x·xᵀ.
    hessian_root: Floats


class Expander:
    """Uses the Gram matrix until that is too ill-conditioned, and Householder QR from then on."""

    def __init__(self, task: Minimisation, *, reweighted: bool = False) -> None:
        """With `reweighted`, ψ/r takes the place of ψ′."""
        self._task, self._reweighted, self._by_gram = task, reweighted, True
        self.least_curvature = _LEAST_ROBUST_CURVATURE * task.loss.is_robust

    def __call__(self, shifted: Floats, hessian_root: Floats | None = None) -> Expansion:
        """A given `hessian_root` is taken on trust, which saves half of the work."""
        task = self._task
        if hessian_root is not None:
            sums = task.rows.count * task.rows.mean(partial(_first_order, task.loss, shifted))
            return Expansion(float(sums[-1]), sums[:-1][task.lines], hessian_root)
        work = _Work(task.loss, task.lines, self._by_gram, self._reweighted, self.least_curvature)
        values, gradients, parts = zip(*task.rows.each(partial(work, shifted)), strict=True)
        if not self._by_gram:
            root = reduce(lambda one, other: triangular(np.vstack([one, other])), parts)
        elif (root := _accurate_cholesky(np.sum(parts, axis=0))) is None:
            self._by_gram = False
            return self(shifted)
        return Expansion(sum(values), np.sum(gradients, axis=0), root)


@dataclass(frozen=True, eq=False)
class _Work:
    """What a worker does with its blocks. It is small enough to send to a cluster."""

    loss: Loss
    lines: Indices | slice
    by_gram: bool
    reweighted: bool
    least_curvature: float

    @np.errstate(over="ignore", invalid="ignore")
    def __call__(self, shifted: Floats, blocks: Iterable[RowBlock]) -> tuple[float, Floats, Floats]:
        """The value, the gradient, and the Hessian or its triangular factor."""
        size = len(shifted[self.lines])
        memory: Floats = np.empty(0)
        value, gradient, hessian = 0.0, np.zeros(size), np.zeros((size, size))
        for block in blocks:
            z, inputs = np.dot(shifted, block.inputs), block.inputs[self.lines]
            losses, psi, slopes = self.loss.derivatives(z, block.target, block.weights)
            if self.reweighted:
                slopes = self.loss.row_weights(z, block.target, block.weights) * block.weights
            elif self.least_curvature:
                slopes += self.least_curvature * block.weights
            value += float(losses.sum())
            gradient += np.dot(inputs, psi)
            # Fresh memory for each block would cost more than the multiplication.
            memory = memory if memory.shape == inputs.shape else np.empty(inputs.shape)
            np.multiply(inputs, np.sqrt(slopes, out=slopes), out=memory)
            if self.by_gram:
                hessian += gram_matrix(memory)
            else:
                hessian = householder(hessian, memory)
        return value, gradient, hessian


def _first_order(loss: Loss, shifted: Floats, block: RowBlock) -> Floats:
    """The gradient, followed by the value."""
    parts = np.dot(shifted, block.inputs), block.target, block.weights
    return np.append(np.dot(block.inputs, loss.gradient(*parts)), loss.value(*parts).sum())


def _accurate_cholesky(gram: Floats) -> Floats | None:
    if (root := cholesky(gram)) is None:
        return None
    largest = np.abs(inverse(root / np.sqrt(gram.diagonal()))).max()
    return root if largest * _GRAM_INDEPENDENCE < 1 else None
