"""Newton's method, with a line search. With a lasso penalty it is the proximal Newton method."""

import math
from collections.abc import Callable
from functools import partial

import numpy as np

from core.arrays import Floats
from core.errors import FitError
from core.model.algebra.triangles import lengths, solve, solve_transposed, triangular
from core.model.losses.base import Loss
from core.model.objective.expansion import Expander, Expansion
from core.model.objective.minimum import Minimisation, Minimum, Separation
from core.model.objective.passes import RowBlock
from core.progress import report

_MOST_STEPS = 300
# The last step changes z by less than this share of the loss's unit. It is taken, and leaves an
# error of about its square. Standard errors come from before it, and are off by less than half of
# it. Where passes are slow, that is good enough at the larger figure.
_SETTLED, _SETTLED_WITH_MANY_ROWS = 1e-8, 1e-6
# A start for another fit needs no more than this.
_ROUGH = 1e-2
# Steps this small that no longer shrink are rounding error.
_STALLED = 1e-5
# Where the minimum is flat, as the lasso's may be, steps can stay long but gain nothing.
_NO_GAIN, _MOST_IDLE_STEPS = 1e-15, 4
# An earlier Hessian serves while it shrinks each step to this share of the one before.
_REUSE_RATE = 0.1
# If less than this share of a term lies outside the others, rounding error would decide the step.
_SINGULAR = 1e-8
_GEOMETRIC_GRID = 4.0 ** np.arange(-12, 0)
_EVEN_GRID = np.arange(1, 12) / 12

# Given the coefficients, the step from them and the gain that it promises.
SeparationTest = Callable[[Floats, Floats, float], Separation | None]


def newton(
    task: Minimisation,
    start: Floats,
    test: SeparationTest | None = None,
    hessian_root: Floats | None = None,
) -> Minimum:
    """The minimum of a smooth loss. A `hessian_root` from a similar fit saves work."""
    expand, unit, rows = Expander(task), task.loss.unit, task.rows.count
    # A robust loss's standard errors do not come from its Hessian, so that may be out of date.
    may_reuse = task.loss.is_robust and task.is_large and task.rows.chunks is None
    shifted, last_size, idle_steps, reused = start, math.inf, 0, hessian_root
    here = expand(shifted, reused)
    for _ in range(_MOST_STEPS):
        report("Fitting")
        goal = _quadratic_minimum(task, here, shifted)
        step, rise = goal - shifted, _penalty_rise(task, shifted, goal)
        size, before = task.change_in_z(step) / unit, _slope(task, step, rise, here)
        rounding = 2e-15 * float((np.abs(task.metric) @ np.abs(shifted)).max()) / unit
        settled = _SETTLED_WITH_MANY_ROWS if task.is_large and reused is None else _SETTLED
        settled = _ROUGH if task.is_rough else settled
        has_stalled = reused is None and last_size <= size <= _STALLED + 100 * rounding
        if (size <= settled + rounding or has_stalled) and (may_reuse or reused is None):
            curving = np.square(here.hessian_root @ step[task.lines]).sum() / 2
            value = here.value + before - rise + float(curving) / task.loss.gradient_share
            return Minimum(goal, task.loss, max(value, 0) / rows, here.hessian_root)
        if test and reused is None and (separation := test(shifted, step, -before)):
            return Minimum(shifted, task.loss, here.value / rows, separation=separation)
        idle_steps = idle_steps + 1 if -before / rows / unit / unit <= _NO_GAIN else 0
        if idle_steps > _MOST_IDLE_STEPS:
            return Minimum(shifted, task.loss, here.value / rows, here.hessian_root)
        reused = here.hessian_root if may_reuse and size < min(_REUSE_RATE * last_size, 1) else None
        there = expand(goal, reused)
        after = _slope(task, step, rise, there)
        # One wild row can drown the change in the value, but not that in the slope.
        has_risen = not there.value + rise <= here.value * (1 + 1e-13)
        if size > _STALLED and before < 0 < after and (has_risen or after > -0.5 * before):
            goal, reused = shifted + step * _line_search(task, shifted, step, before, after), None
            there = expand(goal)
        elif size > _STALLED and after < 0.99 * before:
            # The step was far too short, so only the added curvature can have ended it.
            expand.least_curvature *= 1e-2
        shifted, here, last_size = goal, there, size
    raise FitError(
        f"The {task.loss.mean_name} has no clear minimum on these rows: the fit has not "
        f"converged after {_MOST_STEPS} steps. Add rows, use fewer terms or add a ridge penalty."
    )


def reweighted_step(task: Minimisation, shifted: Floats) -> Floats:
    """One round of iteratively reweighted least squares."""
    return _quadratic_minimum(task, Expander(task, reweighted=True)(shifted), shifted)


def _quadratic_minimum(task: Minimisation, here: Expansion, shifted: Floats) -> Floats:
    root = here.hessian_root
    # A term whose rows are all certain has almost no curvature, and its step would overflow.
    least = _SINGULAR * math.sqrt(task.rows.count) * lengths(task.metric[:, task.lines])
    sizes = np.maximum(lengths(root), least)
    if not (np.abs(root.diagonal()) > _SINGULAR * sizes).all():
        # Marquardt's damping. It shortens the step, and does not move the minimum.
        root = triangular(np.vstack([root, np.diag(np.where(sizes, _SINGULAR * sizes, 1.0))]))
    response = solve_transposed(root, -here.gradient)
    if not task.penalty:
        goal = shifted.copy()
        goal[task.lines] += solve(root, response)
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
