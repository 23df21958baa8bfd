"""QR factors of many rows whose terms are nearly parallel, as high powers are.

The factor of a sample makes the terms nearly orthogonal, so that their Gram matrix keeps its
digits (preconditioned Cholesky QR). That is a few times as fast as Householder QR.
"""

import numpy as np

from core.arrays import Floats
from core.model.algebra.gram import cholesky, gram_matrix
from core.model.algebra.qr_factor import QRFactor, factorise
from core.model.algebra.triangles import condition_number, inverse
from core.model.design.matrix import Design
from core.model.design.rows import RowSet
from core.model.design.terms import Terms
from core.parallel import map_slices

_SAMPLE_ROWS, _LEAST_STRIDE = 4000, 8
# Below the first condition number `factorise` is quicker. The second still leaves 10 digits.
_USEFUL, _RELIABLE = 100.0, 1e6


def factorise_powers(design: Design, rows: RowSet) -> QRFactor:
    """As `factorise`, to at least 10 digits, which is enough to compare errors."""
    if (stride := len(rows) // _SAMPLE_ROWS) >= _LEAST_STRIDE:
        trial = factorise(design, _sample(design.terms, rows, stride)).factor
        if _USEFUL < condition_number(trial) <= _RELIABLE:
            root = cholesky(_mixed_gram(design, rows, inverse(trial)))
            # The Gram matrix squares the condition number.
            if root is not None and condition_number(root) ** 2 <= _RELIABLE:
                with np.errstate(all="ignore"):
                    if np.isfinite(np.square(factor := root @ trial).sum()):
                        return QRFactor(factor, len(rows))
    return factorise(design, rows)


def _sample(terms: Terms, rows: RowSet, stride: int) -> RowSet:
    """Evenly spaced rows, and the far rows that they would miss, which dominate high powers."""
    positions = [np.arange(0, len(rows), stride)]
    for index in {index for each in terms.monomials for index, power in each if power > 1}:
        variable = terms.variables[index]
        distances = np.abs(variable.read(rows.table, rows.part()) - variable.shift)
        positions.append(np.flatnonzero(distances > distances[::stride].max())[:_SAMPLE_ROWS])
    return RowSet(rows.table, picked=rows.at(np.unique(np.concatenate(positions))))


@np.errstate(all="ignore")
def _mixed_gram(design: Design, rows: RowSet, mixing: Floats) -> Floats:
    """The Gram matrix of [1 X y]·`mixing`."""

    def add_up(share: slice) -> Floats:
        blocks = design.blocks(rows, share=share)
        return sum((gram_matrix(mixing.T @ block) for _, block in blocks), np.zeros(mixing.shape))

    return np.asarray(np.sum(map_slices(add_up, len(rows) * len(mixing)), axis=0))
