"""Passes over rows that are in memory, in files or on a cluster, a block at a time."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, replace
from functools import partial
from typing import NamedTuple, TypeVar

import numpy as np

from core.arrays import Floats, Indices
from core.caching import cached_property
from core.model.design.chunks import HeldOutChunks, TrainingChunks
from core.model.design.matrix import Design
from core.model.design.rows import RowSet
from core.model.losses.base import Loss, Weights, weighted
from core.parallel import map_slices

Answer = TypeVar("Answer")
# Up to this many numbers, the matrix is built once and kept.
_KEPT_CELLS = 1 << 21
# The most values of z that are held at once when a stack of coefficients is scored.
_VALUES_AT_ONCE = 1 << 18
_FEWEST_CHUNKS, _LEAST_STRIDE = 4, 5
_RUN, _RUNS_FROM = 16, 20_000


class RowBlock(NamedTuple):
    # Among the rows of the block's own design.
    positions: slice
    # The shifted terms, one line for each. They are only valid until the next block is read.
    inputs: Floats
    target: Floats
    weights: Weights


Work = Callable[[Iterable[RowBlock]], Answer]


@dataclass(frozen=True, eq=False)
class Passes:
    """The training rows of `design` or, if that holds only a sample, those of `chunks`."""

    design: Design
    count: int
    mean_weight: float
    chunks: TrainingChunks | HeldOutChunks | None = None

    @classmethod
    def of(cls, design: Design, rows: RowSet) -> "Passes":
        weights = design.weights(rows)
        mean_weight = 1.0 if weights is None else float(weights.mean())
        return cls(replace(design, training=rows), len(rows), mean_weight)

    def each(self, work: Work[Answer], task: str = "Fitting") -> Iterator[Answer]:
        """Apply `work` to some of the blocks at a time. It may be pickled."""
        if (kept := self._kept) is not None:
            yield from map_slices(lambda share: work(kept[share]), self._numbers)
        elif self.chunks is None:
            yield from _on_design(work, self.mean_weight, self.design)
        else:
            for answers in self.chunks.each(partial(_on_design, work, self.mean_weight), task):
                yield from answers

    def mean(self, work: Callable[[RowBlock], Floats], task: str = "Fitting") -> Floats:
        """The total of `work` over the blocks, divided by the number of rows."""
        return np.asarray(sum(self.each(partial(_total, work), task)) / self.count)

    def per_row(self, work: Callable[[RowBlock], Floats]) -> Floats:
        """One number for each row. The rows must be in memory."""
        assert self.chunks is None
        out = np.empty(self.count)

        def fill(blocks: Iterable[RowBlock]) -> None:
            for block in blocks:
                out[block.positions] = work(block)

        list(self.each(fill))
        return out

    def mean_loss(self, loss: Loss, shifted: Floats) -> Floats:
        """For one vector of coefficients, or for each in a stack."""
        stack = shifted.reshape(-1, shifted.shape[-1])
        return self.mean(partial(_losses, loss, stack), "Scoring").reshape(shifted.shape[:-1])

    def mean_errors(self, loss: Loss, shifted: Floats) -> Floats:
        """The weighted means of (ŷ − y)² and of |ŷ − y|."""
        return self.mean(partial(_errors, loss, shifted), "Scoring")

    def subset(self, positions: Indices) -> "Passes":
        """Some of the rows that are in memory, with their weights on the same scale."""
        rows = RowSet(self.design.training.table, picked=self.design.training.at(positions))
        return Passes(replace(self.design, training=rows), len(rows), self.mean_weight)

    def sample(self, size: int) -> "Passes":
        """At most `size` of the rows in memory, evenly spread but without a fixed stride."""
        rows = len(self.design.training)
        if rows <= size:
            return self.subset(np.arange(rows))
        # Neighbours in memory are read together, so a large sample takes short runs of rows.
        run = _RUN if size >= _RUNS_FROM else 1
        steps = np.arange(size // run)
        places = (steps + steps * (5**0.5 - 1) / 2 % 1) * (rows // run / len(steps))
        return self.subset((run * places.astype(np.intp)[:, None] + np.arange(run)).ravel())

    def some_chunks(self, size: int) -> "Passes | None":
        """About `size` rows in chunks from all over the files. None if that would save little."""
        if not isinstance(self.chunks, TrainingChunks) or self.chunks.only:
            return None
        sizes = self.chunks.sizes
        stride = min(self.count // size, len(sizes) // _FEWEST_CHUNKS)
        if stride < _LEAST_STRIDE:
            return None
        only = range(stride // 2, len(sizes), stride)
        chunks = replace(self.chunks, only=only)
        return replace(self, count=sum(sizes[index] for index in only), chunks=chunks)

    @property
    def _numbers(self) -> int:
        return self.count * len(self.design.terms)

    @cached_property
    def _kept(self) -> list[RowBlock] | None:
        if self.chunks is not None or self._numbers > _KEPT_CELLS:
            return None
        return [
            block._replace(inputs=block.inputs.copy(), target=block.target.copy())
            for block in _blocks(self.design, self.mean_weight, slice(None))
        ]


def _blocks(design: Design, mean_weight: float, share: slice) -> Iterator[RowBlock]:
    rows, name = design.training, design.spec.weights
    for positions, block in design.blocks(rows, weighted=False, share=share):
        weights: Weights = 1.0
        if name:
            part = rows.part(positions.start, positions.stop)
            weights = rows.table[name].values[part] / mean_weight
        yield RowBlock(positions, block[design.terms.active], block[-1], weights)


def _on_design(work: Work[Answer], mean_weight: float, design: Design) -> list[Answer]:
    numbers = len(design.training) * len(design.terms)
    return map_slices(lambda share: work(_blocks(design, mean_weight, share)), numbers)


def _total(work: Callable[[RowBlock], Floats], blocks: Iterable[RowBlock]) -> Floats | float:
    with np.errstate(over="ignore", invalid="ignore"):
        return sum(map(work, blocks), 0.0)


def _errors(loss: Loss, shifted: Floats, block: RowBlock) -> Floats:
    sizes = np.abs(loss.activation(np.dot(shifted, block.inputs)) - block.target)
    weighted_sizes = weighted(sizes, block.weights)
    return np.array([weighted_sizes @ sizes, weighted_sizes.sum()])


def _losses(loss: Loss, stack: Floats, block: RowBlock) -> Floats:
    totals, some = np.empty(len(stack)), max(1, _VALUES_AT_ONCE // len(block.target))
    for first in range(0, len(stack), some):
        z = stack[first : first + some] @ block.inputs
        totals[first : first + some] = loss.value(z, block.target, block.weights).sum(axis=1)
    return totals
