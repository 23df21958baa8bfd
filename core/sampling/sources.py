"""Where samples come from. Sample number i depends only on the source, its seed and i."""

from abc import ABC, abstractmethod
from dataclasses import dataclass, replace

import numpy as np

from core.arrays import Floats, Indices
from core.data.table import Column, Table
from core.model.design.matrix import Design
from core.model.design.rows import RowSet
from core.sampling.batch import Batch, SharedRows, tally
from core.sampling.random_numbers import uniforms
from core.sampling.truth import Truth


class Source(ABC):
    def size(self, design: Design) -> int:
        """The number of rows in a sample."""
        return len(design.training)

    @abstractmethod
    def sample(self, design: Design, index: int) -> RowSet:
        """The rows of one sample."""

    @abstractmethod
    def batch(self, shared: SharedRows, samples: range) -> Batch:
        """The same samples as `sample` gives, as arrays."""

    def batch_cells(self, design: Design) -> int:
        """How many numbers each sample adds to a batch."""
        return max(self.size(design), len(design.training))


@dataclass(frozen=True)
class Resampled(Source):
    """Training rows drawn with replacement: the bootstrap."""

    # 0 for as many as there are training rows.
    rows: int = 0
    seed: int = 0

    def size(self, design: Design) -> int:
        return self.rows or len(design.training)

    def counts(self, design: Design, samples: range) -> Indices:
        """How often each training row is in each of these samples."""
        return tally(self._picked(design, samples), len(design.training))

    def _picked(self, design: Design, samples: range) -> Indices:
        rows = len(design.training)
        numbers = uniforms(self.seed, samples, self.size(design))
        numbers *= rows
        positions = numbers.astype(np.intp)
        positions += rows * np.arange(len(samples))[:, None]
        return positions

    def sample(self, design: Design, index: int) -> RowSet:
        counts = self.counts(design, range(index, index + 1))[0]
        return RowSet(design.table, picked=np.repeat(design.training.indices, counts))

    def batch(self, shared: SharedRows, samples: range) -> Batch:
        picked = self._picked(shared.design, samples)
        return Batch(shared.inputs, shared.target, shared.weights, shared.products, picked)


@dataclass(frozen=True)
class Shuffled(Source):
    """The training rows with their targets in a random order. A weight stays with its target."""

    seed: int = 0

    def orders(self, design: Design, samples: range) -> Indices:
        return uniforms(self.seed, samples, len(design.training)).argsort(axis=1)

    def sample(self, design: Design, index: int) -> RowSet:
        rows, table, spec = design.training.indices, design.table, design.spec
        moved = rows[self.orders(design, range(index, index + 1))[0]]
        columns = (table[n].take(rows if n in spec.features else moved) for n in spec.columns)
        return RowSet(Table(tuple(columns)))

    def batch(self, shared: SharedRows, samples: range) -> Batch:
        orders = self.orders(shared.design, samples)
        return Batch(shared.inputs, shared.target[orders], shared.weights[orders], shared.products)


@dataclass(frozen=True)
class FromTruth(Source):
    """New inputs and new noise around a true function."""

    truth: Truth
    rows: int
    seed: int = 0

    def size(self, design: Design) -> int:
        return self.rows

    def batch_cells(self, design: Design) -> int:
        return self.rows * (len(design.terms) + len(self.truth.inputs))

    def sample(self, design: Design, index: int) -> RowSet:
        return RowSet(self._table(range(index, index + 1)))

    def batch(self, shared: SharedRows, samples: range) -> Batch:
        design, shape = shared.design, (len(samples), self.rows)
        inputs, target, weights = shared.read(RowSet(self._table(samples)))
        inputs = inputs.reshape(len(design.terms), *shape).swapaxes(0, 1)
        return Batch(inputs, target.reshape(shape), weights.reshape(shape))

    def _table(self, samples: range) -> Table:
        columns: dict[str, Floats] = self.truth.draw(self.seed, samples, self.rows)
        return Table(tuple(Column.of_numbers(name, x.ravel()) for name, x in columns.items()))


def design_of(design: Design, rows: RowSet) -> Design:
    """The same terms on the rows of a sample."""
    return replace(design, table=rows.table, training=rows, validation=None)
