"""Rows that are read one chunk at a time. A table in memory is the case of a single chunk."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import Protocol, TypeVar

import numpy as np

from core.arrays import Floats, Indices
from core.data.table import Table
from core.messages import Message
from core.model.design.holdout import Split, hold_out
from core.model.design.matrix import Design, own_validation_rows
from core.model.design.rows import States, training_rows, usable_states
from core.model.design.spec import ModelSpec, Validation
from core.model.design.terms import Terms

Answer = TypeVar("Answer")


class Chunk(Protocol):
    """Consecutive rows of data. It may be pickled and read in another process."""

    @property
    def first_row(self) -> int: ...

    @property
    def rows(self) -> int: ...

    def table(self) -> Table: ...


class RowSource(Protocol):
    @property
    def chunks(self) -> Sequence[Chunk]: ...

    @property
    def rows_excluded(self) -> int:
        """How many rows the reader left out of the chunks."""

    def each(
        self, work: Callable[[Chunk], Answer], task: str, only: Sequence[int] | None = None
    ) -> Iterator[Answer]:
        """Apply `work` to every chunk, or to those with the indices `only`, in order."""

    def located(self, chunk: int, message: Message) -> Message:
        """A message about a chunk, with the row numbers and the file that the user knows."""


@dataclass(frozen=True)
class RowSelection:
    """All that is needed to tell the training and validation rows of any chunk."""

    spec: ModelSpec
    split: Split | None = None
    # Set once they are known. Validation rows with a level that they lack are then skipped.
    terms: Terms | None = None

    @classmethod
    def of(cls, spec: ModelSpec) -> "RowSelection":
        """Drops the options that do not affect the QR factor, so that a pass can be reused."""
        inputs = tuple(replace(item, baseline=None) for item in spec.inputs)
        spec = replace(spec, inputs=inputs, validation=Validation(), robust_errors=False)
        spec = replace(spec, penalty_choice=None, selected=(), kinds=())
        loss = spec.loss if spec.is_binary else ModelSpec.loss
        return cls(replace(spec, ridge=0.0, lasso=0.0, loss=loss, huber_delta=None))

    def states(self, table: Table, first_row: int) -> tuple[States, list[Message]]:
        states, skipped = usable_states(table, self.spec)
        if self.split:
            self.split.apply(table, states, first_row)
        return states, skipped

    def sample_states(self, sample: Table, rows: Indices, chunks: Sequence[Chunk]) -> States:
        """The state that each row of `sample` has among all rows, where its number is in `rows`."""
        states, _ = usable_states(sample, self.spec)
        if self.split and len(rows):
            for chunk in chunks:
                own = slice(*rows.searchsorted([chunk.first_row, chunk.first_row + chunk.rows]))
                mask = self.split.mask(chunk.first_row, chunk.rows)
                hold_out(states[own], mask[rows[own] - chunk.first_row])
        return states

    def design(self, chunk: Chunk, *, held_out: bool = False) -> Design:
        """The chunk's training rows, or in their place its held-out rows, in the model's terms."""
        assert self.terms is not None
        table = chunk.table()
        states, _ = self.states(table, chunk.first_row)
        rows = training_rows(table, states)
        if held_out:
            rows = own_validation_rows(table, self.terms, states)[0] or rows.subset(np.arange(0))
        return Design(table, self.spec, self.terms, states, rows)


@dataclass(frozen=True, eq=False)
class SingleChunk:
    """Training rows that are all in memory."""

    design: Design

    def each(self, work: Callable[[Design], Answer], task: str) -> Iterator[Answer]:
        yield work(self.design)

    def located(self, chunk: int, message: Message) -> Message:
        return message


@dataclass(frozen=True, eq=False)
class TrainingChunks:
    """Training rows that are read from their source on every pass, as one design a chunk."""

    source: RowSource
    selection: RowSelection
    # The number of training rows in each chunk.
    sizes: Sequence[int]
    # If set, `each` visits only the chunks with these indices.
    only: Sequence[int] | None = None

    def each(self, work: Callable[[Design], Answer], task: str) -> Iterator[Answer]:
        return self.source.each(partial(_on_design, self.selection, work), task, self.only)

    def located(self, chunk: int, message: Message) -> Message:
        return self.source.located(chunk, message)

    def read_rows(
        self, work: Callable[[Design], Floats], rows: range, seed: list[int] | None
    ) -> Floats:
        """These `rows` of the stacked results of `work`. A `seed` shuffles the chunks first."""
        sizes, order = np.array(self.sizes), np.arange(len(self.sizes))
        if seed is not None:
            np.random.default_rng(seed).shuffle(order)
        ends = sizes[order].cumsum()
        first, last = np.searchsorted(ends, [rows.start, rows.stop - 1], side="right")
        needed = order[first : last + 1].tolist()
        at, out = int(ends[first] - sizes[order[first]]) - rows.start, np.empty((0, 0))
        for part in self.source.each(partial(_on_design, self.selection, work), "", needed):
            out = out if len(out) else np.empty((len(rows), part.shape[1]))
            wanted = part[max(0, -at) : len(rows) - at]
            out[max(0, at) :][: len(wanted)] = wanted
            at += len(part)
        return out


@dataclass(frozen=True, eq=False)
class HeldOutChunks:
    """Held-out rows that are read from their source. They are the `training` of each design."""

    source: RowSource
    selection: RowSelection

    def each(self, work: Callable[[Design], Answer], task: str) -> Iterator[Answer]:
        return self.source.each(partial(_on_design, self.selection, work, held_out=True), task)


def _on_design(
    selection: RowSelection,
    work: Callable[[Design], Answer],
    chunk: Chunk,
    *,
    held_out: bool = False,
) -> Answer:
    return work(selection.design(chunk, held_out=held_out))
