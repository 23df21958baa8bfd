"""The minimum of the log loss, or proof that the classes are separated and there is none."""

import math
from collections.abc import Iterable
from functools import partial

import numpy as np

from core.arrays import Floats, Indices
from core.model.algebra.qr_factor import householder, lengths, triangular
from core.model.algebra.rank import judge_rank
from core.model.objective.minimum import Minimisation, Minimum, Separation
from core.model.objective.newton import newton
from core.model.objective.passes import RowBlock

# Under separation each step gains less, yet still moves some row's z by at least 1. A proof is
# sought once the gain in the total loss is this small, and ŷ·(1 − ŷ) averages less than `_FLAT`
# over the rows that the step moves.
_NEGLIGIBLE_GAIN, _FLAT = 1e-7, 1e-4
# A row whose z a step moves this far towards its class is taken to be separated.
_MOVING = 1e-2


def minimise_log_loss(task: Minimisation, start: Floats) -> Minimum:
    sample = task.on_sample()
    if sample and 0 < sample.rows.mean(_positive_rows) < 1:
        start = newton(sample, start).shifted
    elif task.terms.intercept and (share := float(task.rows.mean(_positive_rows))) in (0, 1):
        # A fold of a cross-validation may lack a class. No penalty holds the intercept back.
        certain = np.where(np.arange(len(start)) == 0, math.copysign(30.0, share - 0.5), 0.0)
        return Minimum(certain, task.loss, separation=Separation(True, (), task.rows.count))
    return newton(task, start, None if task.penalty else partial(_separation, task))


def _positive_rows(block: RowBlock) -> Floats:
    return np.asarray(block.target.sum())


def _separation(
    task: Minimisation, shifted: Floats, step: Floats, gain: float
) -> Separation | None:
    """Look for a direction that moves some rows towards their classes, and no row away."""
    rows = task.rows.count
    if gain > min(_NEGLIGIBLE_GAIN, _FLAT * rows * np.square(task.metric @ step).sum()):
        return None
    if _least_margin(task, shifted, None)[0] > 0:
        return Separation(True, _involved(task, shifted), rows)
    # The direction must leave the other rows exactly as they are.
    factors = task.rows.each(partial(_factor_of_overlap, step, task.lines))
    factor = np.pad(triangular(np.vstack(list(factors))), (0, 1))
    rank = judge_rank(factor, intercept=False)
    if not len(rank.dropped):
        return None
    direction = np.zeros_like(step)
    direction[task.free] = rank.null_space @ step[task.free][rank.dropped]
    least, moving = _least_margin(task, direction, step)
    if not (moving and least > _MOVING / 2):
        return None
    return Separation(moving == rows, _involved(task, direction), moving)


def _margins(direction: Floats, block: RowBlock) -> Floats:
    """How far `direction` moves each row's z towards its own class."""
    return np.asarray((direction @ block.inputs) * (2 * block.target - 1))


def _factor_of_overlap(step: Floats, lines: Indices | slice, blocks: Iterable[RowBlock]) -> Floats:
    factor = np.zeros((len(step[lines]),) * 2)
    for block in blocks:
        factor = householder(factor, block.inputs[lines][:, _margins(step, block) < _MOVING])
    return factor


def _least_margin(task: Minimisation, direction: Floats, step: Floats | None) -> tuple[float, int]:
    """The least margin among the rows that `step` moves, or among all; and their number."""
    found = list(task.rows.each(partial(_least_in_blocks, direction, step)))
    return min(least for least, _ in found), sum(rows for _, rows in found)


def _least_in_blocks(
    direction: Floats, step: Floats | None, blocks: Iterable[RowBlock]
) -> tuple[float, int]:
    least, rows = math.inf, 0
    for block in blocks:
        margins = _margins(direction, block)
        if step is not None:
            margins = margins[_margins(step, block) >= _MOVING]
        least, rows = float(margins.min(initial=least)), rows + len(margins)
    return least, rows


def _involved(task: Minimisation, direction: Floats) -> tuple[str, ...]:
    """The terms that `direction` changes, the most important first."""
    terms, first = task.terms, int(task.terms.intercept)
    spreads = lengths((task.metric @ terms.from_coef)[first:])
    sizes = (np.abs(terms.to_coef @ direction) * spreads)[first:]
    order = np.argsort(-sizes, kind="stable")
    return tuple(terms.names[first + i] for i in order if sizes[i] > 1e-6 * sizes.max())
