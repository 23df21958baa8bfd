"""Find out whether a logistic fit that keeps growing does so because the classes are separated.

Under separation, each Newton step moves some rows further towards certainty, and gains less. The
classes count as separated when the rows that are still uncertain no longer fix the coefficients.
That includes the rare minimum that exists only by the balance of rows that are already certain.
"""

import math
from collections.abc import Iterable
from functools import partial

import numpy as np

from core.arrays import Floats, Indices
from core.model.algebra.qr_factor import householder
from core.model.algebra.rank import RANK_TOLERANCE, judge_rank
from core.model.algebra.triangles import lengths, triangular
from core.model.objective.minimum import Minimisation, Separation
from core.model.objective.passes import RowBlock

# The rows are examined once a step gains this little in the total loss, and ŷ·(1 − ŷ) averages
# less than `_FLAT` over the rows that it moves.
_NEGLIGIBLE_GAIN, _FLAT = 1e-9, 1e-5
# The log-odds of its own class from which a row counts as certain: all but 3 in 10 million.
_CERTAIN = 15.0


def find_separation(
    task: Minimisation, shifted: Floats, step: Floats, gain: float
) -> Separation | None:
    """`step` is Newton's from `shifted`, and `gain` the fall in the total loss that it promises."""
    rows = task.rows.count
    if gain > min(_NEGLIGIBLE_GAIN, _FLAT * rows * np.square(task.metric @ step).sum()):
        return None
    if not task.rows.mean(partial(_misclassified, shifted)):
        return Separation(True, _sufficient_terms(task, shifted), rows)
    factors = task.rows.each(partial(_factor_of_uncertain, shifted, task.lines))
    rank = judge_rank(np.pad(triangular(np.vstack(list(factors))), (0, 1)), intercept=False)
    if not len(rank.dropped):
        return None
    directions = np.zeros((len(rank.dropped), len(shifted)))
    directions[:, task.free] = rank.null_space.T
    moved = round(rows * float(task.rows.mean(partial(_moved, directions, shifted))))
    return Separation(False, _changed_terms(task, directions), moved)


def _margins(shifted: Floats, block: RowBlock) -> Floats:
    """The log-odds of each row's own class."""
    return np.asarray((shifted @ block.inputs) * (2 * block.target - 1))


def _misclassified(shifted: Floats, block: RowBlock) -> Floats:
    return np.asarray(np.count_nonzero(_margins(shifted, block) < 1), np.float64)


def _factor_of_uncertain(
    shifted: Floats, lines: Indices | slice, blocks: Iterable[RowBlock]
) -> Floats:
    factor = np.zeros((len(shifted[lines]),) * 2)
    for block in blocks:
        factor = householder(factor, block.inputs[lines][:, _margins(shifted, block) < _CERTAIN])
    return factor


def _moved(directions: Floats, shifted: Floats, block: RowBlock) -> Floats:
    """The number of certain rows whose z any of the `directions` changes."""
    inputs = block.inputs[:, _margins(shifted, block) >= _CERTAIN]
    changes = np.abs(directions @ inputs) > RANK_TOLERANCE * (np.abs(directions) @ np.abs(inputs))
    return np.asarray(np.count_nonzero(changes.any(axis=0)), np.float64)


def _changed_terms(task: Minimisation, directions: Floats) -> tuple[str, ...]:
    """Those that any of the `directions` changes, the most important first."""
    terms, first = task.terms, int(task.terms.intercept)
    spreads = lengths((task.metric @ terms.from_coef)[first:])
    changes = (np.abs(directions @ terms.to_coef.T) * spreads)[:, first:]
    sizes = (changes / (changes.max(axis=1, keepdims=True) + 1e-300)).max(axis=0)
    order = np.argsort(-sizes, kind="stable")
    return tuple(terms.names[first + term] for term in order if sizes[term] > 1e-6)


def _sufficient_terms(task: Minimisation, shifted: Floats) -> tuple[str, ...]:
    """A term that separates the classes by itself, if there is one, and otherwise all."""
    terms = task.terms
    found = task.rows.each(partial(_least_values, terms.from_coef))
    low_0, minus_high_0, low_1, minus_high_1 = np.min(list(found), axis=0)
    is_enough = (low_1 > -minus_high_0) | (low_0 > -minus_high_1)
    if terms.intercept and is_enough.any():
        return (terms.names[int(is_enough.argmax())],)
    return _changed_terms(task, shifted[None])


def _least_values(from_coef: Floats, blocks: Iterable[RowBlock]) -> Floats:
    """The least value of each unshifted term and of its negative, in class 0 and in class 1."""
    least = np.full((4, len(from_coef)), math.inf)
    for block in blocks:
        values = from_coef.T @ block.inputs
        classes = values[:, block.target == 0], values[:, block.target == 1]
        own = [(sign * part).min(axis=1, initial=math.inf) for part in classes for sign in (1, -1)]
        least = np.minimum(least, own)
    return least
