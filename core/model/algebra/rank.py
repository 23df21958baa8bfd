"""Find the terms that are linear combinations of earlier ones."""

from dataclasses import dataclass

import numpy as np

from core.arrays import Floats, Indices
from core.model.algebra.triangles import lengths, triangular

# A term is dependent when less than this share of its length lies outside the earlier terms.
# R's lm() uses the same figure, though on uncentred terms.
RANK_TOLERANCE = 1e-7


@dataclass(frozen=True, eq=False)
class Rank:
    kept: Indices
    dropped: Indices
    # The triangular factor of the kept columns, followed by the target.
    factor: Floats
    # One column for each dropped term: a shifted vector that changes no fitted value.
    null_space: Floats

    @classmethod
    def full(cls, factor: Floats) -> "Rank":
        size = len(factor) - 1
        return cls(np.arange(size), np.arange(0), factor, np.zeros((size, 0)))


def judge_rank(factor: Floats, *, intercept: bool) -> Rank:
    """`factor` is triangular, with the target last. Of dependent terms, the later are dropped."""
    columns = factor[:-1, :-1]
    size = len(columns)
    # Below the first line of the factor, every term is already centred.
    scales = lengths(columns[1:]) if intercept else lengths(columns)
    if intercept:
        # Do not count the round-off error of a constant as spread.
        scales = np.maximum(scales, 1e-6 * np.abs(columns[0]))
    if (np.abs(columns.diagonal()) > RANK_TOLERANCE * scales).all():
        return Rank.full(factor)

    scales[scales == 0] = 1.0
    kept = _independent(columns / scales)
    dropped = np.setdiff1d(np.arange(size), kept)
    reduced = triangular(factor[:, [*kept, size, *dropped]])
    rank = len(kept)
    combinations = np.linalg.solve(reduced[:rank, :rank], reduced[:rank, rank + 1 :])
    combinations[
        np.abs(combinations) * scales[kept, None] < 1e-3 * RANK_TOLERANCE * scales[dropped]
    ] = 0
    null_space = np.zeros((size, len(dropped)))
    null_space[kept], null_space[dropped] = -combinations, np.eye(len(dropped))
    return Rank(kept, dropped, reduced[: rank + 1, : rank + 1], null_space)


def _independent(columns: Floats) -> Indices:
    directions = np.empty_like(columns)
    kept: list[int] = []
    for index, column in enumerate(columns.T):
        earlier = directions[: len(kept)]
        for _ in range(2):  # Orthogonalise twice, to remove round-off error.
            column = column - (earlier @ column) @ earlier
        if (length := np.linalg.norm(column)) > RANK_TOLERANCE:
            directions[len(kept)] = column / length
            kept.append(index)
    return np.array(kept, dtype=np.intp)
