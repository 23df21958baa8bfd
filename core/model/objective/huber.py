"""The minimum of Huber loss, with δ given or in proportion to the median residual."""

from dataclasses import replace
from functools import partial

import numpy as np

from core.arrays import Floats
from core.model.losses.base import weighted
from core.model.losses.huber import DELTA_PER_MEDIAN, HuberLoss
from core.model.objective.minimum import Minimisation, Minimum, median, typical_size
from core.model.objective.newton import newton, reweighted_step
from core.model.objective.passes import RowBlock

_MOST_ROUNDS = 200
_SETTLED, _SETTLED_WITH_MANY_ROWS, _ROUGH = 1e-9, 1e-7, 1e-3
# A small table can have several such δ. Starting out as rlm does leads to the one that it finds.
FEW_ROWS, REWEIGHTING_ROUNDS = 150, 20
# If most rows are fitted exactly, δ tends to 0. It stops at this share of a typical target.
_LEAST_DELTA = 1e-12
# Newton's method needs a start with some residuals within δ, so δ falls by at most this factor.
_LARGEST_FALL = 30.0


def minimise_huber(task: Minimisation, least_squares: Floats) -> Minimum:
    assert isinstance(task.loss, HuberLoss)
    sample = task.on_sample()
    start = minimise_huber(sample, least_squares).shifted if sample else least_squares
    if not task.loss.is_delta_given:
        return _with_chosen_delta(task, start)
    if not sample and task.rows.chunks is None:
        delta = _delta_for(task, start)
        while (delta := delta / _LARGEST_FALL) > task.loss.parameter:
            start = newton(task.with_parameter(delta), start).shifted
    return newton(task, start)


def _with_chosen_delta(task: Minimisation, shifted: Floats) -> Minimum:
    """Find the δ whose fit has residuals that give that same δ.

    R's rlm alternates the two, which is slow and can cycle on a small table. The gap between them
    is piecewise linear in δ, so the secant method finds its zero in a few rounds.
    """
    least = _LEAST_DELTA * typical_size(task.rows.sample(1000).per_row(lambda b: b.target))
    delta = max(_delta_for(task, shifted), least)
    for _ in range(REWEIGHTING_ROUNDS if task.rows.count <= FEW_ROWS else 0):
        shifted = reweighted_step(task.with_parameter(delta), shifted)
        before, delta = delta, max(_delta_for(task, shifted), least)
        if abs(delta / before - 1) < 1e-3:
            break
    low, high, widths = 0.0, np.inf, [np.inf, np.inf]
    earlier: tuple[float, float, Floats] | None = None
    root, settled = None, _SETTLED_WITH_MANY_ROWS if task.is_large else _SETTLED
    settled = _ROUGH if task.is_rough else settled
    for _ in range(_MOST_ROUNDS):
        found = newton(task.with_parameter(delta), shifted, None, root)
        root = found.hessian_root if task.is_large else None
        gap = max(_delta_for(task, found.shifted), least) - delta
        low, high = (delta, high) if gap > 0 else (low, delta)
        if min(abs(gap), high - low) <= settled * delta + 1e-3 * least:
            break
        proposed, shifted = delta + gap, found.shifted
        if earlier and (slope := (gap - earlier[1]) / (delta - earlier[0])) < 0:
            proposed = delta - gap / slope
        elif earlier:
            # The gap is not closing yet, so lengthen the stride.
            proposed = delta + np.sign(gap) * max(abs(gap), 2 * abs(delta - earlier[0]))
        proposed = max(proposed, delta / _LARGEST_FALL, least)
        widths.append(high - low if low else np.inf)
        if not low < proposed < high or widths[-1] > widths[-3] / 2:
            proposed = (low + high) / 2
        if earlier:
            shifted = shifted + (shifted - earlier[2]) * (proposed - delta) / (delta - earlier[0])
        earlier, delta = (delta, gap, found.shifted), float(proposed)
    return replace(found, is_degenerate=delta < 10 * least)


def _delta_for(task: Minimisation, shifted: Floats) -> float:
    return DELTA_PER_MEDIAN * median(task.rows.per_row(partial(_residual_sizes, shifted)))


def _residual_sizes(shifted: Floats, block: RowBlock) -> Floats:
    return weighted(np.abs(np.dot(shifted, block.inputs) - block.target), block.weights**0.5)
