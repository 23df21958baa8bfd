"""Folds of the training rows and their QR factors, the same in memory, streamed or on a cluster."""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, replace
from functools import partial
from itertools import accumulate, pairwise
from typing import TypeVar

import numpy as np
from numpy.typing import NDArray

from core.arrays import Floats
from core.data.table import Column, Kind, Table
from core.model.algebra.gram import cholesky, gram_matrix
from core.model.algebra.qr_factor import QRFactor, factorise
from core.model.algebra.triangles import condition_number, triangular
from core.model.design.chunks import Chunk, RowSelection
from core.model.design.matrix import Design
from core.model.design.rows import RowSet
from core.model.losses.base import Weights, weighted
from core.model.problem import Problem
from core.model.selection.cross_validation import split_folds
from core.parallel import map_slices

Answer = TypeVar("Answer")
# The fold of each training row.
Labels = NDArray[np.uint8]
# A sum over some rows of one fold, given its number, their [1 X y] transposed and their weights.
FoldWork = Callable[[int, Floats, Weights], Floats]

# Longer tables repeat the folds of this many rows, so that no pass needs a number for every row.
_PERIOD = 60_000
_RUN = 1 << 14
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

    def _each(
        self, problem: Problem, work: Callable[[Design, Labels], Answer], task: str
    ) -> Iterator[Answer]:
        """Apply `work` to each chunk of the training rows and their labels."""
        if problem.has_all_rows or (chunks := problem.chunks) is None:
            return iter([work(problem.design, self.labels(0, len(problem.design.training)))])
        starts = zip(chunks.source.chunks, accumulate(chunks.sizes, initial=0), strict=False)
        firsts = {chunk.first_row: first for chunk, first in starts}
        return chunks.source.each(partial(_on_chunk, self, chunks.selection, firsts, work), task)

    def sums(self, problem: Problem, work: FoldWork, task: str) -> Floats:
        """The total of `work` for each fold, in one pass. It may be pickled."""
        return np.asarray(sum(self._each(problem, partial(_sums, self.count, work), task)))

    def factors(self, problem: Problem, task: str) -> list[QRFactor]:
        """The factor of each fold's own rows, in one pass."""
        chunks = self._each(problem, partial(_factors, self.count), task)
        totals = next(chunks)
        for factors in chunks:
            totals = list(map(merged, totals, factors))
        return totals


def merged(one: QRFactor, other: QRFactor) -> QRFactor:
    """As `QRFactor.merged`, but with no more lines than rows, which keeps wide tables quick."""
    lines = np.vstack([one.factor[: one.rows], other.factor[: other.rows]])
    return QRFactor(triangular(lines)[: len(lines)].copy(), one.rows + other.rows)


def in_memory(problem: Problem) -> Design:
    """The design with all its training rows. Those of files are read into one table."""
    design = problem.design
    if problem.has_all_rows or problem.chunks is None:
        return design
    columns = []
    for parts in zip(*problem.chunks.each(_training_columns, "Reading"), strict=True):
        values = np.concatenate([part.values for part in parts])
        texts = [part.texts for part in parts if part.texts is not None]
        joined = np.concatenate(texts) if texts else None
        columns.append(replace(parts[0], values=values, texts=joined))
    table = Table(tuple(columns))
    return Design(
        table, design.spec, design.terms, np.zeros(table.row_count, np.uint8), RowSet(table)
    )


def _training_columns(design: Design) -> list[Column]:
    rows, columns = design.training.part(), (design.table[name] for name in design.spec.columns)
    return [
        Column(
            column.name,
            column.kind,
            column.values[rows],
            column.texts[rows] if column.kind is Kind.TEXT and column.texts is not None else None,
        )
        for column in columns
    ]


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
        for fold, gram in enumerate(_sums(count, _gram, design, labels)):
            root = cholesky(gram)
            if root is not None and condition_number(root) <= _GRAM_CONDITION:
                factors[fold] = root
    for fold, factor in enumerate(factors):
        if factor is None:
            rows = design.training.subset(labels == fold)
            factors[fold] = factorise(design, rows).factor[: len(rows)].copy()
    return [QRFactor(np.asarray(each), rows) for each, rows in zip(factors, sizes, strict=True)]


def _gram(_: int, block: Floats, weights: Weights) -> Floats:
    return gram_matrix(weighted(block, weights**0.5))


def _sums(count: int, work: FoldWork, design: Design, labels: Labels) -> Floats:
    """Sorts the rows by fold within short runs, so that each is fetched from memory only once."""
    order = np.arange(len(labels))
    for at in range(0, len(labels), _RUN):
        order[at : at + _RUN] = at + labels[at : at + _RUN].argsort(kind="stable")
    rows, labels = RowSet(design.table, picked=design.training.at(order)), labels[order]
    lines, weights = len(design.terms.monomials) + 1, design.weights(rows)

    @np.errstate(all="ignore")
    def add_up(share: slice) -> Floats:
        # The sum over no rows gives the shape.
        totals = np.stack([work(0, np.zeros((lines, 0)), 1.0)] * count)
        for positions, block in design.blocks(rows, weighted=False, share=share):
            own = labels[positions]
            for start, stop in pairwise([0, *np.flatnonzero(own[1:] != own[:-1]) + 1, len(own)]):
                theirs = 1.0 if weights is None else weights[positions][start:stop]
                totals[own[start]] += work(own[start], block[:, start:stop], theirs)
        return totals

    return np.asarray(np.sum(map_slices(add_up, len(rows) * lines), axis=0))
