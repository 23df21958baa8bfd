"""The summary: the triangular factor R of the shifted matrix [1 X y].

RᵀR equals that matrix's Gram matrix, so R answers every question about squared errors at a cost
that does not depend on the number of rows. Two summaries of the same terms merge.
"""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from core.arrays import Floats
from core.errors import FitError
from core.model.design import Design
from core.model.rows import RowSet

# Below this many numbers, reflections take no noticeable time.
_SMALL = 20_000
# The Gram matrix squares the condition number. Up to here that still leaves 12 digits.
_GRAM_CONDITION = 100.0
# Up to here, its factor still makes the rows nearly orthonormal for a second, accurate pass.
_PRECONDITIONER_CONDITION = 1e6


@dataclass(frozen=True, eq=False)
class Summary:
    factor: Floats
    rows: int

    def merged(self, other: "Summary") -> "Summary":
        return Summary(triangular(np.vstack([self.factor, other.factor])), self.rows + other.rows)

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
        return np.asarray(lengths(self.factor[1:]) / abs(self.factor[0, 0]))

    def mse(self, shifted: Floats) -> Floats:
        """The mean squared error of one shifted coefficient vector, or of each in a stack."""
        columns = self.factor[:, -1 - shifted.shape[-1] : -1]
        with np.errstate(over="ignore", invalid="ignore"):
            errors = shifted @ columns.T - self.factor[:, -1]
            return np.asarray(np.square(errors).sum(axis=-1) / self.weight)


def summarise(design: Design, rows: RowSet) -> Summary:
    """One pass over `rows` by the fastest route that is provably accurate, or else a second."""
    size = len(design.terms.monomials) + 1

    def blocks() -> Iterable[Floats]:
        return (block for _, block in design.blocks(rows))

    factor = None
    with np.errstate(all="ignore"):
        if len(rows) * size > _SMALL and len(rows) > size:
            factor, condition = _gram_factor(blocks())
            if factor is None or condition > _PRECONDITIONER_CONDITION:
                factor = None
            elif condition > _GRAM_CONDITION:
                inverse = np.linalg.inv(factor).T.copy()
                correction, condition = _gram_factor(inverse @ block for block in blocks())
                factor = correction @ factor if correction is not None and condition < 10 else None
        if factor is None:
            factor = np.zeros((0, size))
            for block in blocks():
                factor = triangular(np.hstack([factor.T, block]).T)
        if not np.isfinite(np.square(factor).sum()):
            raise FitError(
                "The numbers are too large to square (beyond about 1e150, powers included). "
                "Express the columns in larger units, or lower the degree."
            )
    return Summary(factor, len(rows))


def triangular(matrix: Floats) -> Floats:
    """The square upper triangular R with RᵀR = matrixᵀ·matrix."""
    factor = np.zeros((matrix.shape[1],) * 2)
    factor[: min(matrix.shape)] = np.linalg.qr(matrix, mode="r")
    return factor


def lengths(matrix: Floats) -> Floats:
    """Each column's length, without the overflow or underflow of squaring."""
    return np.asarray(np.hypot.reduce(matrix, axis=0, initial=0.0))


def condition_number(factor: Floats) -> float:
    """The condition number once every column has unit length, which is what costs digits."""
    return float(np.linalg.cond(factor / lengths(factor)))


def _gram_factor(blocks: Iterable[Floats]) -> tuple[Floats | None, float]:
    gram = np.asarray(sum(block @ block.T for block in blocks))
    if not (np.isfinite(gram).all() and gram.diagonal().min() > 1e-250):
        return None, np.inf
    try:
        factor = np.asarray(np.linalg.cholesky(gram, upper=True), dtype=np.float64)
    except np.linalg.LinAlgError:
        return None, np.inf
    return factor, condition_number(factor)
