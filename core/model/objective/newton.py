"""Newton's method. Each step is one pass over the rows, which merges their weighted factors."""

import math
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from functools import partial, reduce

import numpy as np

from core.arrays import Floats, Indices
from core.errors import FitError
from core.model.algebra.qr_factor import cholesky, householder, lengths, triangular
from core.model.losses.base import Loss
from core.model.objective.minimum import Minimisation, Minimum, Separation
from core.model.objective.passes import RowBlock
from core.progress import report

_MOST_STEPS = 300
# The last step changes z by less than this share of the loss's unit. It is taken, and leaves an
# error of about its square.
_SETTLED = 1e-8
# Steps this small that no longer shrink are rounding error.
_STALLED = 1e-5
_NO_GAIN, _MOST_IDLE_STEPS = 1e-15, 4
# The Gram matrix is used while this share of each term lies outside the others.
_GRAM_INDEPENDENCE = 1e-3
# Below this share, rounding error would decide the step.
_SINGULAR = 1e-8
# Rows beyond δ have no curvature. With this much, a step exists even if too few lie within δ.
# It is lowered whenever it holds a step back.
_LEAST_ROBUST_CURVATURE = 1e-8
_GEOMETRIC_GRID = 4.0 ** np.arange(-12, 0)
_EVEN_GRID = np.arange(1, 12) / 12


@dataclass(frozen=True, eq=False)
class Expansion:
    """The second-order expansion of the loss in the free terms, summed over some rows."""

    value: float
    # The sum of ψ·x.
    gradient: Floats
    # R with RᵀR the sum of ψ′·x·xᵀ or, until a pass ends, that sum itself.
    curvature: Floats


# Given the coefficients, the step from them and the gain that it promises.
SeparationTest = Callable[[Floats, Floats, float], Separation | None]


def newton(task: Minimisation, start: Floats, test: SeparationTest | None = None) -> Minimum:
    """The minimum of a smooth loss. With a lasso penalty this is the proximal Newton method."""
    expand, shifted, last_size, idle_steps = _Expander(task), start, math.inf, 0
    here = expand(shifted)
    for _ in range(_MOST_STEPS):
        report("Fitting")
        goal = _quadratic_minimum(task, here, shifted)
        step = goal - shifted
        size = float(np.linalg.norm(task.metric @ step / task.loss.unit))
        rounding = 2e-15 * float((np.abs(task.metric) @ np.abs(shifted)).max()) / task.loss.unit
        if size <= _SETTLED + rounding or last_size <= size <= _STALLED + 100 * rounding:
            return Minimum(goal, task.loss, hessian_root=here.curvature)
        rise = _penalty_rise(task, shifted, goal)
        slope = partial(_slope, task, step, rise)
        if test and (separation := test(shifted, step, -slope(here))):
            return Minimum(shifted, task.loss, separation=separation)
        # Where the minimum is flat, as the lasso's may be, steps can stay long but gain nothing.
        gain = -slope(here) / task.rows.count / task.loss.unit / task.loss.unit
        idle_steps = idle_steps + 1 if gain <= _NO_GAIN else 0
        if idle_steps > _MOST_IDLE_STEPS:
            return Minimum(shifted, task.loss, hessian_root=here.curvature)
        there = expand(goal)
        before, after = slope(here), slope(there)
        # One wild row can drown the change in the value, but not that in the slope.
        has_risen = not there.value + rise <= here.value * (1 + 1e-13)
        if size > _STALLED and before < 0 < after and (has_risen or after > -0.5 * before):
            goal = shifted + step * _line_search(task, shifted, step, before, after)
            there = expand(goal)
        elif size > _STALLED and after < 0.99 * before:
            expand.least_curvature *= 1e-2
        shifted, here, last_size = goal, there, size
    raise FitError(
        f"The {task.loss.mean_name} has no clear minimum on these rows: the fit has not settled "
        f"after {_MOST_STEPS} steps. Add rows, use fewer terms or add a ridge penalty."
    )


def reweighted_step(task: Minimisation, shifted: Floats) -> Floats:
    """One round of iteratively reweighted least squares."""
    return _quadratic_minimum(task, _Expander(task)(shifted, reweighted=True), shifted)


class _Expander:
    """Uses the Gram matrix until that is too ill-conditioned, and Householder QR from then on."""

    def __init__(self, task: Minimisation) -> None:
        self._task, self._by_gram = task, True
        self.least_curvature = _LEAST_ROBUST_CURVATURE * task.loss.is_robust

    def __call__(self, shifted: Floats, *, reweighted: bool = False) -> Expansion:
        task = self._task
        settings = task.lines, self._by_gram, None if reweighted else self.least_curvature
        work = partial(_expansion, task.loss, shifted, *settings)
        total = reduce(partial(_merged, self._by_gram), task.rows.each(work))
        if not self._by_gram:
            return total
        root = cholesky(total.curvature)
        if root is None or not _is_well_conditioned(root, total.curvature):
            self._by_gram = False
            return self(shifted, reweighted=reweighted)
        return Expansion(total.value, total.gradient, root)


def _is_well_conditioned(root: Floats, gram: Floats) -> bool:
    inverse = np.linalg.inv(root / np.sqrt(gram.diagonal()))
    return bool(np.abs(inverse).max(initial=0) * _GRAM_INDEPENDENCE < 1)


@np.errstate(over="ignore", invalid="ignore")
def _expansion(
    loss: Loss,
    shifted: Floats,
    lines: Indices | slice,
    by_gram: bool,
    least_curvature: float | None,
    blocks: Iterable[RowBlock],
) -> Expansion:
    """Without a `least_curvature`, ψ/r takes the place of ψ′."""
    size = len(shifted[lines])
    value, gradient, curvature = 0.0, np.zeros(size), np.zeros((size, size))
    for block in blocks:
        z = np.dot(shifted, block.inputs)
        losses, psi, slopes = loss.derivatives(z, block.target, block.weights)
        if least_curvature is None:
            slopes = loss.row_weights(z, block.target, block.weights) * block.weights
        elif least_curvature:
            slopes += least_curvature * block.weights
        inputs = block.inputs[lines]
        value += float(losses.sum())
        gradient += np.dot(inputs, psi)
        inputs = inputs * np.sqrt(slopes)
        if by_gram:
            curvature += np.dot(inputs, inputs.T)
        else:
            curvature = householder(curvature, inputs)
    return Expansion(value, gradient, curvature)


def _merged(by_gram: bool, one: Expansion, other: Expansion) -> Expansion:
    parts = one.curvature, other.curvature
    curvature = parts[0] + parts[1] if by_gram else triangular(np.vstack(parts))
    return Expansion(one.value + other.value, one.gradient + other.gradient, curvature)


def _quadratic_minimum(task: Minimisation, here: Expansion, shifted: Floats) -> Floats:
    root, sizes = here.curvature, lengths(here.curvature)
    if not (np.abs(root.diagonal()) > _SINGULAR * sizes).all():
        # Marquardt's damping. It shortens the step, and does not move the minimum.
        root = triangular(np.vstack([root, np.diag(np.where(sizes, _SINGULAR * sizes, 1.0))]))
    response = np.linalg.solve(root.T, -here.gradient)
    if not task.penalty:
        goal = shifted.copy()
        goal[task.lines] += np.linalg.solve(root, response)
        return goal
    factor = np.zeros((len(root) + 1,) * 2)
    factor[:-1, :-1], factor[:-1, -1] = root, response
    return task.penalty.minimum(factor, task.terms, task.rows.count, shifted)


def _penalty_rise(task: Minimisation, start: Floats, end: Floats) -> float:
    """On the scale of the sum of the losses."""
    if not task.penalty:
        return 0.0
    before, after = task.penalty.value(task.terms.coef(np.stack([start, end])))
    return float(task.rows.count * (after - before))


def _slope(task: Minimisation, step: Floats, penalty_rise: float, at: Expansion) -> float:
    """Of the objective along `step`. The penalty counts as its chord, which lies above it."""
    return float(at.gradient @ step[task.lines]) / task.loss.gradient_share + penalty_rise


def _line_search(
    task: Minimisation, shifted: Floats, step: Floats, low_slope: float, high_slope: float
) -> float:
    """The share of `step` at which the slope is about 0. Each pass tries a grid of shares."""
    low, high, flat = 0.0, 1.0, -0.5 * low_slope
    rise = _penalty_rise(task, shifted, shifted + step)
    for _ in range(20):
        shares = low + (high - low) * (_EVEN_GRID if low else _GEOMETRIC_GRID)
        means = task.rows.mean(partial(_slopes, task.loss, shifted, step, shares))
        slopes = means * task.rows.count / task.loss.gradient_share + rise
        above = int(np.searchsorted(slopes, 0))
        if above:
            low, low_slope = shares[above - 1], slopes[above - 1]
        if above < len(shares):
            high, high_slope = shares[above], slopes[above]
        if high_slope - low_slope <= flat:
            break
    return float(low + (high - low) * low_slope / (low_slope - high_slope))


def _slopes(loss: Loss, shifted: Floats, step: Floats, shares: Floats, block: RowBlock) -> Floats:
    z, change = shifted @ block.inputs, step @ block.inputs
    return loss.gradient(z + shares[:, None] * change, block.target, block.weights) @ change
