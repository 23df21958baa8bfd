"""The minimum of absolute loss.

Many rows are reduced as by Portnoy and Koenker (1997). A fit to a sample shows which rows lie well
above or below the best fit, and each of those two groups acts as one row, its sum. If no row of a
group ends up on the wrong side, the answer is exact. Rows that lie on the sample's fit, as tied
targets can, form further groups, which must stay on the fit.
"""

from dataclasses import replace
from functools import partial

import numpy as np

from core.arrays import Floats, Indices, Mask
from core.errors import FitError
from core.model.algebra.interior_point import least_absolute
from core.model.algebra.triangles import triangular
from core.model.losses.base import weighted
from core.model.objective.minimum import Minimisation, Minimum, typical_size
from core.model.objective.passes import Passes, RowBlock

_FEWEST_TO_REDUCE = 5000
# A residual below this share of a typical target is round-off error.
_ON_THE_FIT = 1e-13
_TIED_GROUPS = 256


def minimise_absolute(task: Minimisation) -> Minimum:
    rows, shifted = task.rows, task.near
    if shifted is None:
        kept, fewest = int((len(task.free) * rows.count) ** (2 / 3)), _FEWEST_TO_REDUCE
    else:
        # A fit within about a standard error leaves the side of far fewer rows in doubt.
        kept, fewest = int(4 * (len(task.free) * rows.count) ** 0.5), _FEWEST_TO_REDUCE // 4
    if rows.count < max(fewest, 3 * kept) or not kept:
        return _solved(task, rows)
    sample = rows.sample(kept // 2)
    if shifted is None:
        # The sample may lack a rare level. A slight lasso penalty keeps every coefficient fixed.
        penalty = replace(task.penalty, lasso=task.penalty.lasso + 1e-3 / sample.count)
        shifted = minimise_absolute(replace(task, rows=sample, penalty=penalty)).shifted
    residuals = rows.per_row(partial(_residuals, shifted))
    round_off = _ON_THE_FIT * typical_size(sample.per_row(lambda block: block.target))
    sides = np.where(np.abs(residuals) <= round_off, 0.0, np.sign(residuals))
    if np.count_nonzero(sides == 0) > kept:
        found = _with_tied_groups(task, sides, kept)
        latest = rows.per_row(partial(_residuals, found.shifted))
        if (np.abs(latest) - sides * latest <= round_off).all():
            return found
    spreads = rows.per_row(partial(_spreads, task, _inverse_metric(task)))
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


def _with_tied_groups(task: Minimisation, sides: Floats, kept: int) -> Minimum:
    """The minimum with the rows of side 0 summed in groups, apart from a few that fix the fit.

    Those rows must balance the pull of all the others. Rows that lie equally far in the direction
    of that pull take about the same share of it, so they can act as one.
    """
    rows, inverse, tied = task.rows, _inverse_metric(task), np.flatnonzero(sides == 0)
    sums = rows.count * rows.mean(partial(_group_sums, sides))
    direction = inverse @ ((sums[0] - sums[1])[task.free] @ inverse)
    places = rows.per_row(lambda block: direction @ block.inputs[task.lines])[tied]
    leverages = rows.per_row(partial(_spreads, task, inverse))[tied]
    # Rows of high leverage include those of any rare level.
    is_kept = leverages > np.quantile(leverages, 1 - kept / 16 / len(tied))
    is_kept[:: 16 * len(tied) // kept] = True
    edges = np.quantile(places[is_kept], np.arange(1, _TIED_GROUPS) / _TIED_GROUPS)
    groups = np.full(rows.count, _TIED_GROUPS)
    groups[tied[~is_kept]] = np.searchsorted(edges, places[~is_kept])
    tied_sums = rows.count * rows.mean(partial(_tied_sums, groups))
    all_sums = np.vstack([sums, tied_sums])
    return _solved(task, rows.subset(tied[is_kept]), all_sums[all_sums.any(axis=1)])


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


def _tied_sums(groups: Indices, block: RowBlock) -> Floats:
    own, lines = groups[block.positions], [*block.inputs, block.target]
    sums = [np.bincount(own, weighted(line, block.weights), _TIED_GROUPS + 1) for line in lines]
    return np.array(sums, np.float64).T[:-1]
