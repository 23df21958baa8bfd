"""The triangular factor R of the shifted matrix [1 X y].

RᵀR equals that matrix's Gram matrix, so R answers every question about squared errors at a cost
that does not depend on the number of rows. Two factors of the same terms merge.
"""

import math
from dataclasses import dataclass, replace
from functools import partial

import numpy as np

from core.arrays import Floats
from core.caching import cached_property
from core.errors import FitError
from core.model.algebra.gram import cholesky, gram_matrix
from core.model.algebra.triangles import (
    condition_number,
    inverse,
    lengths,
    solve,
    solve_transposed,
    triangular,
)
from core.model.design.levels import CodedTerms
from core.model.design.matrix import PANEL_ROWS, Design
from core.model.design.rows import RowSet
from core.model.design.terms import Terms
from core.parallel import map_slices

TOO_LARGE = (
    "The numbers are too large to square (beyond about 1e150, powers included). "
    "Express the columns in larger units, or lower the degree."
)
# Below this many numbers, Householder QR takes no noticeable time.
_SMALL = 20_000
# The Gram matrix squares the condition number. Up to here that still leaves 12 digits.
_GRAM_CONDITION = 100.0
# Up to here, the Cholesky factor of a sample is accurate enough to decorrelate the terms.
_PRECONDITIONED = 1e6
_TRIAL_ROWS = 1000
_PANEL_CELLS = 1 << 15
# NumPy releases the GIL only if panels × columns exceeds 500, which this ensures for a full block.
_PANEL_ROWS = 900


@dataclass(frozen=True, eq=False)
class QRFactor:
    factor: Floats
    rows: int

    def merged(self, other: "QRFactor") -> "QRFactor":
        return QRFactor(triangular(np.vstack([self.factor, other.factor])), self.rows + other.rows)

    @cached_property
    def lines(self) -> Floats:
        """`factor` without the lines of zeros at its end, which a wide table has many of."""
        return self.factor[: np.flatnonzero(self.factor.any(axis=1)).max(initial=0) + 1]

    @property
    def weight(self) -> float:
        """The sum of the row weights: the number of rows, unless they are weighted."""
        return float(self.factor[0, 0] ** 2)

    @cached_property
    def means(self) -> Floats:
        return np.asarray(self.factor[0] / self.factor[0, 0])

    @cached_property
    def deviations(self) -> Floats:
        """Root mean square distance from the mean, for each column."""
        return np.asarray(lengths(self.lines[1:]) / abs(self.factor[0, 0]))

    def mse(self, shifted: Floats) -> Floats:
        """The mean squared error of one shifted coefficient vector, or of each in a stack."""
        columns = self.factor[:, -1 - shifted.shape[-1] : -1]
        with np.errstate(over="ignore", invalid="ignore"):
            errors = shifted @ columns.T - self.factor[:, -1]
            return np.asarray(np.square(errors).sum(axis=-1) / self.weight)

    def r_squared(self, mse: float, *, centred: bool) -> float | None:
        """Against the spread of these rows' own target, or None if that is constant."""
        deviation, mean = float(self.deviations[-1]), float(self.means[-1])
        if not centred:
            deviation = math.hypot(deviation, mean)
        return 1 - mse / deviation**2 if deviation > 1e-14 * abs(mean) and deviation**2 else None


def factorise(design: Design, rows: RowSet) -> QRFactor:
    """Through the Gram matrix where that is provably accurate, and otherwise by Householder QR."""
    size = len(design.terms.monomials) + 1
    factor = None
    with np.errstate(all="ignore"):
        if len(rows) * size > _SMALL and len(rows) > size:
            factor = _by_gram(design, rows, size)
        if factor is None:
            first, *others = map_slices(partial(_by_householder, design, rows), len(rows) * size)
            factor = triangular(np.vstack([first, *others])) if others else first
        if not np.isfinite(np.square(factor).sum()):
            raise FitError(TOO_LARGE)
    return QRFactor(factor, len(rows))


def _by_gram(design: Design, rows: RowSet, size: int) -> Floats | None:
    # A close fit makes y nearly dependent on X. Subtracting a rough fit first avoids that.
    rough: Floats | None = None
    if (stride := len(rows) // (_TRIAL_ROWS + 8 * size)) >= 8:
        some = _sample(design.terms, rows, stride)
        trial = cholesky(_gram(design, some, None, slice(None)))
        if trial is not None and condition_number(trial) > _GRAM_CONDITION / 2:
            if condition_number(trial[:-1, :-1]) > 2 * _GRAM_CONDITION:
                return _by_preconditioned_gram(design, rows, trial)
            rough = solve(trial[:-1, :-1], trial[:-1, -1])
    while True:
        grams = map_slices(partial(_gram, design, rows, rough), len(rows) * size)
        if (factor := cholesky(sum(grams[1:], grams[0]))) is None:
            return None
        if condition_number(factor) <= _GRAM_CONDITION:
            break
        if rough is not None or condition_number(factor[:-1, :-1]) > _GRAM_CONDITION:
            return _by_preconditioned_gram(design, rows, factor)
        rough = solve(factor[:-1, :-1], factor[:-1, -1])
    if rough is not None:
        factor[:, -1] += factor[:, :-1] @ rough
    return factor


def _sample(terms: Terms, rows: RowSet, stride: int) -> RowSet:
    """Evenly spaced rows, and the far rows that they would miss, which dominate high powers."""
    positions = np.arange(0, len(rows), stride)
    for index in {index for each in terms.monomials for index, power in each if power > 2}:
        variable = terms.variables[index]
        distances = np.abs(variable.read(rows.table, rows.part()) - variable.shift)
        far = np.flatnonzero(distances > distances[::stride].max())
        positions = np.union1d(positions, far[:_TRIAL_ROWS])
    return RowSet(rows.table, picked=rows.at(positions))


def _by_preconditioned_gram(
    design: Design, rows: RowSet, trial: Floats, retries: int = 1
) -> Floats | None:
    """For correlated terms. Times the inverse of a `trial` factor, they are nearly orthogonal."""
    if condition_number(trial) > _PRECONDITIONED:
        return None
    whitening = inverse(trial)

    def gram(share: slice) -> Floats:
        total = np.zeros(trial.shape)
        for _, block in design.blocks(rows, share=share):
            for start in range(0, block.shape[1], PANEL_ROWS):
                panel = block[:, start : start + PANEL_ROWS]
                panel[:] = np.dot(whitening.T, panel)
            total += gram_matrix(block)
        return total

    factor = cholesky(np.sum(map_slices(gram, len(rows) * len(trial)), axis=0))
    if factor is None:
        return None
    found = np.triu(solve_transposed(whitening, factor.T).T)
    if condition_number(factor) <= _GRAM_CONDITION:
        return found
    return _by_preconditioned_gram(design, rows, found, retries - 1) if retries else None


def _gram(design: Design, rows: RowSet, rough: Floats | None, share: slice) -> Floats:
    """The lines of a category with many levels are mostly zeros, so they are summed by level."""
    coded, size = CodedTerms.of(design.terms), len(design.terms.monomials) + 1
    levels, others = coded.levels, np.append(coded.others, size - 1)
    design = replace(design, terms=coded.dense_terms)
    dense, by_level = np.zeros((len(others),) * 2), np.zeros((len(others), len(levels) + 1))
    for positions, block in design.blocks(rows, share=share):
        if rough is not None:
            block[-1] -= rough[others[:-1]] @ block[:-1]
        own = coded.places(rows.table, rows.part(positions.start, positions.stop))
        if own is not None:
            # The first line holds the roots of the row weights.
            roots = block[0]
            if rough is not None:
                block[-1] -= np.append(rough[levels], 0.0)[own] * roots
            by_level += [np.bincount(own, line * roots, len(levels) + 1) for line in block]
        dense += gram_matrix(block)
    if not coded.name:
        return dense
    gram = np.zeros((size, size))
    gram[np.ix_(others, others)] = dense
    gram[np.ix_(others, levels)] = by_level[:, :-1]
    gram[np.ix_(levels, others)] = by_level[:, :-1].T
    gram[levels, levels] = by_level[0, :-1]
    return gram


def _by_householder(design: Design, rows: RowSet, share: slice) -> Floats:
    factor = np.zeros((len(design.terms.monomials) + 1,) * 2)
    for _, block in design.blocks(rows, share=share):
        factor = householder(factor, block)
    return factor


def householder(factor: Floats, block: Floats) -> Floats:
    """The triangular `factor` with more rows, which are the columns of `block`."""
    size = len(block)
    # Householder QR reads its rows once for each column, so panels must fit the nearest caches.
    panel = max(min(_PANEL_CELLS // size, _PANEL_ROWS), 16 * size)
    whole = block.shape[1] // panel * panel
    panels = block[:, :whole].reshape(size, -1, panel).transpose(1, 2, 0)
    reduced = np.linalg.qr(panels, mode="r") if whole else []
    return triangular(np.vstack([*reduced, block[:, whole:].T, factor]))
