"""The minimum of absolute loss.

Many rows are reduced as by Portnoy and Koenker (1997). A fit to a sample shows which rows lie well
above or below the best fit, and each of those two groups acts as one row, its sum. If no row of a
group ends up on the wrong side, the answer is exact.
"""

from dataclasses import replace
from functools import partial

import numpy as np

from core.arrays import Floats, Mask
from core.errors import FitError
from core.model.algebra.interior_point import least_absolute
from core.model.algebra.qr_factor import triangular
from core.model.losses.base import weighted
from core.model.objective.minimum import Minimisation, Minimum, typical_size
from core.model.objective.passes import Passes, RowBlock

_FEWEST_TO_REDUCE = 5000


def minimise_absolute(task: Minimisation) -> Minimum:
    rows = task.rows
    kept = int((len(task.free) * rows.count) ** (2 / 3))
    if rows.count < max(_FEWEST_TO_REDUCE, 3 * kept) or not kept:
        return _solved(task, rows)
    # The sample may lack a rare level. A slight lasso penalty keeps every coefficient fixed.
    sample = rows.sample(kept // 2)
    penalty = replace(task.penalty, lasso=task.penalty.lasso + 1e-3 / sample.count)
    shifted = minimise_absolute(replace(task, rows=sample, penalty=penalty)).shifted
    spreads = rows.per_row(partial(_spreads, task, _inverse_metric(task)))
    residuals = rows.per_row(partial(_residuals, shifted))
    is_kept = _nearest(residuals, spreads, kept)
    while True:
        sides = np.where(is_kept, 0.0, np.where(residuals < 0, -1.0, 1.0))
        sums = rows.count * rows.mean(partial(_group_sums, sides))
        found = _solved(task, rows.subset(np.flatnonzero(is_kept)), sums)
        latest = rows.per_row(partial(_residuals, found.shifted))
        is_wrong = sides * latest < 0
        if not (wrong := np.count_nonzero(is_wrong)):
            return found
        if wrong <= kept // 4:
            is_kept |= is_wrong
        else:
            kept *= 2
            is_kept |= _nearest(residuals, spreads, kept)


def _solved(task: Minimisation, rows: Passes, sums: Floats | None = None) -> Minimum:
    """The minimum over `rows` and the lines [x y] of `sums`, which stand for the other rows."""
    terms, penalty, count = task.terms, task.penalty, task.rows.count
    shrunk = np.flatnonzero(penalty.scales * penalty.lasso)
    # The lasso is the absolute error of one more row for each penalised term.
    lasso = (count * penalty.lasso * penalty.scales[shrunk])[:, None] * terms.to_coef[shrunk]
    extra = np.column_stack([lasso, np.zeros(len(lasso))])
    extra = extra if sums is None else np.vstack([extra, sums])
    inputs = np.empty((len(task.free), rows.count + len(extra)))
    inputs[:, rows.count :] = extra.T[task.free]

    def fill(block: RowBlock) -> Floats:
        inputs[:, block.positions] = weighted(block.inputs[task.lines], block.weights)
        return weighted(block.target, block.weights)

    target = rows.per_row(fill)
    ridge = penalty.rows(terms.to_coef, count)[:, task.free]
    try:
        fit = least_absolute(inputs, np.append(target, extra[:, -1]), ridge, typical_size(target))
    except (ArithmeticError, np.linalg.LinAlgError) as error:
        raise FitError(
            "The absolute error has no clear minimum on these rows. Use fewer terms, or Huber loss."
        ) from error
    shifted = np.zeros(len(terms))
    shifted[task.free] = fit.coef
    zeros = shrunk[fit.is_fitted_exactly[rows.count :][: len(shrunk)]]
    shifted -= terms.from_coef[:, zeros] @ (terms.to_coef[zeros] @ shifted)
    return Minimum(shifted, task.loss, is_unique=fit.is_unique)


def _inverse_metric(task: Minimisation) -> Floats:
    columns = task.metric[:, task.free]
    sizes = np.abs(columns).max(axis=0)
    damping = np.diag(np.where(sizes, 1e-7 * sizes, 1.0))
    return np.asarray(np.linalg.inv(triangular(np.vstack([columns, damping]))), np.float64)


def _spreads(task: Minimisation, inverse: Floats, block: RowBlock) -> Floats:
    """In proportion to the standard error of each row's fitted value."""
    orthonormal = inverse.T @ block.inputs[task.lines]
    return np.asarray(np.sqrt(np.einsum("ij,ij->j", orthonormal, orthonormal)) + 1e-9)


def _residuals(shifted: Floats, block: RowBlock) -> Floats:
    return np.asarray(shifted @ block.inputs - block.target)


def _nearest(residuals: Floats, spreads: Floats, amount: int) -> Mask:
    distances = np.abs(residuals) / spreads
    place = min(amount, len(distances) - 1)
    return np.asarray(distances <= np.partition(distances, place)[place])


def _group_sums(sides: Floats, block: RowBlock) -> Floats:
    members = (sides[block.positions] == [[1.0], [-1.0]]) * block.weights
    return np.column_stack([members @ block.inputs.T, members @ block.target])
