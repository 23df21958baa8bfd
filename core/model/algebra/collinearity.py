"""Variance inflation factors and condition numbers."""

import math
from dataclasses import dataclass

import numpy as np

from core.arrays import Floats
from core.model.algebra.rank import Rank
from core.model.algebra.triangles import lengths

# From this many terms on, iterating for one singular value is far quicker than finding all.
_ITERATE_FROM = 400


@dataclass(frozen=True, eq=False)
class Collinearity:
    """Of the unshifted terms, weighted as the rows are, less those that depend on earlier ones."""

    # Each term's variance inflation factor: uncentred without an intercept, NaN for the intercept.
    inflations: Floats
    # Of the design matrix in the user's units, as R's kappa(exact = TRUE).
    condition: float = math.nan
    # Of the standardised terms, which no change of units alters.
    scaled_condition: float = math.nan
    is_full_rank: bool = False


def measure_collinearity(
    factor: Floats, covariance_root: Floats, rank: Rank, *, intercept: bool
) -> Collinearity:
    """`factor` is R for the unshifted terms, and `covariance_root` its inverse."""
    kept, centred = rank.kept, int(intercept)
    columns, inverse = factor[:, kept], covariance_root[kept]
    # Below its first line, the factor is centred already.
    spreads = lengths(columns[centred:, centred:])
    standard = columns[centred:, centred:] / spreads
    standard_inverse = inverse[centred:] * spreads[:, None]
    inflations = np.full(len(factor), np.nan)
    inflations[kept[centred:]] = np.square(standard_inverse).sum(axis=1)
    # The smallest singular value is lost in rounding; the inverse's largest one is not.
    return Collinearity(
        inflations,
        _norm(columns) * _norm(inverse),
        _norm(standard) * _norm(standard_inverse),
        not len(rank.dropped),
    )


def _norm(matrix: Floats) -> float:
    """The largest singular value, in a fraction of the time that a full decomposition takes."""
    size = float(np.abs(matrix).max(initial=0))
    if not 0 < size < math.inf:
        return math.nan
    unit = matrix / size
    if min(unit.shape) > _ITERATE_FROM:
        from scipy.sparse.linalg import svds

        start = np.random.default_rng(0).normal(size=min(unit.shape))
        return size * float(svds(unit, 1, tol=1e-3, v0=start, return_singular_vectors=False)[0])
    return size * math.sqrt(np.linalg.eigvalsh(unit.T @ unit)[-1])
