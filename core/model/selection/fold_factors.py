"""Folds of the training rows and their QR factors, the same in memory, streamed or on a cluster."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from itertools import accumulate, pairwise
from typing import TypeVar

import numpy as np
from numpy.typing import NDArray

from core.arrays import Floats
from core.model.algebra.qr_factor import QRFactor, condition_number, factorise
from core.model.design.chunks import Chunk, RowSelection
from core.model.design.matrix import Design
from core.model.design.rows import RowSet
from core.model.problem import Problem
from core.model.selection.cross_validation import split_folds
from core.parallel import map_slices

Answer = TypeVar("Answer")
# The fold of each training row.
Labels = NDArray[np.uint8]

# Longer tables repeat the folds of this many rows, so that no pass needs a number for every row.
_PERIOD = 60_000
# Up to this many numbers, reading the rows once for each fold takes no noticeable time.
_FEW_CELLS = 200_000
# The Gram matrix squares the condition number. Up to here that leaves 10 digits.
_GRAM_CONDITION = 1e3


@dataclass(frozen=True, eq=False)
class Folds:
    """On up to 60,000 rows, these are the folds of `cross_validate` with the same seed."""

    count: int
    pattern: Labels

    @classmethod
    def drawn(cls, rows: int, count: int, seed: int) -> "Folds":
        pattern = np.empty(min(rows, _PERIOD), np.uint8)
        for fold, positions in enumerate(split_folds(len(pattern), count, seed)):
            pattern[positions] = fold
        return cls(count, pattern)

    def labels(self, first: int, rows: int) -> Labels:
        """Of `rows` training rows, from the position `first` on."""
        return np.resize(np.roll(self.pattern, -first), rows)

    def each(
        self, problem: Problem, work: Callable[[Design, Labels], Answer], task: str
    ) -> Iterator[Answer]:
        """Apply `work` to each chunk of the training rows and their labels."""
        if problem.has_all_rows or (chunks := problem.chunks) is None:
            return iter([work(problem.design, self.labels(0, len(problem.design.training)))])
        starts = zip(chunks.source.chunks, accumulate(chunks.sizes, initial=0), strict=False)
        firsts = {chunk.first_row: first for chunk, first in starts}
        return chunks.source.each(partial(_on_chunk, self, chunks.selection, firsts, work), task)

    def factors(self, problem: Problem, task: str) -> list[QRFactor]:
        """The factor of each fold's own rows, in one pass."""
        chunks = self.each(problem, partial(_factors, self.count), task)
        totals = next(chunks)
        for factors in chunks:
            totals = list(map(merged, totals, factors))
        return totals


def merged(one: QRFactor, other: QRFactor) -> QRFactor:
    """As `QRFactor.merged`, but with no more lines than rows, which keeps wide tables quick."""
    lines = np.vstack([one.factor[: one.rows], other.factor[: other.rows]])
    return QRFactor(np.asarray(np.linalg.qr(lines, mode="r")), one.rows + other.rows)


def all_but_each(factors: Sequence[QRFactor]) -> Iterator[QRFactor]:
    """Merges from both ends, so that k folds cost 3k merges rather than k²."""
    later = list(accumulate(factors[:0:-1], merged))
    yield later.pop()
    for earlier in accumulate(factors[:-1], merged):
        yield merged(earlier, later.pop()) if later else earlier


def _on_chunk(
    folds: Folds,
    selection: RowSelection,
    firsts: Mapping[int, int],
    work: Callable[[Design, Labels], Answer],
    chunk: Chunk,
) -> Answer:
    design = selection.design(chunk)
    return work(design, folds.labels(firsts[chunk.first_row], len(design.training)))


def _factors(count: int, design: Design, labels: Labels) -> list[QRFactor]:
    size, sizes = len(design.terms.monomials) + 1, np.bincount(labels, minlength=count).tolist()
    factors: list[Floats | None] = [None] * count
    if len(labels) * size > _FEW_CELLS and min(sizes) > size:
        factors = list(map(_cholesky, _grams(design, labels, count)))
    for fold, factor in enumerate(factors):
        if factor is None:
            rows = design.training.subset(labels == fold)
            factors[fold] = factorise(design, rows).factor[: len(rows)].copy()
    return [QRFactor(np.asarray(each), rows) for each, rows in zip(factors, sizes, strict=True)]


def _grams(design: Design, labels: Labels, count: int) -> Floats:
    """Sorts the rows by fold within short runs, so that each is fetched from memory only once."""
    size, run = len(design.terms.monomials) + 1, 1 << 14
    order = np.concatenate(
        [at + labels[at : at + run].argsort(kind="stable") for at in range(0, len(labels), run)]
    )
    rows, labels = RowSet(design.table, picked=design.training.at(order)), labels[order]

    def add_up(share: slice) -> Floats:
        grams = np.zeros((count, size, size))
        for positions, block in design.blocks(rows, share=share):
            own = labels[positions]
            for start, stop in pairwise([0, *np.flatnonzero(own[1:] != own[:-1]) + 1, len(own)]):
                grams[own[start]] += block[:, start:stop] @ block[:, start:stop].T
        return grams

    with np.errstate(all="ignore"):
        return np.asarray(np.sum(map_slices(add_up, len(rows) * size), axis=0))


def _cholesky(gram: Floats) -> Floats | None:
    """None unless it is accurate."""
    if not (np.isfinite(gram).all() and gram.diagonal().min() > 1e-250):
        return None
    try:
        factor = np.asarray(np.linalg.cholesky(gram, upper=True), dtype=np.float64)
    except np.linalg.LinAlgError:
        return None
    return factor if condition_number(factor) <= _GRAM_CONDITION else None
