"""Training rows as descent sees them."""

from dataclasses import dataclass

import numpy as np

from core.arrays import Floats, Indices
from core.model.design.matrix import Design
from core.model.losses.base import Loss
from core.parallel import map_slices


@dataclass(frozen=True, eq=False)
class Rows:
    """The methods take z = Xw for these rows, or a stack of such vectors."""

    loss: Loss
    # [X y] and, if the rows are weighted, a last column of each weight over the mean weight.
    cells: Floats
    # The number of columns of X.
    size: int

    def __len__(self) -> int:
        return len(self.cells)

    def __getitem__(self, positions: Indices) -> "Rows":
        return Rows(self.loss, self.cells[positions], self.size)

    @property
    def inputs(self) -> Floats:
        return self.cells[:, : self.size]

    @property
    def target(self) -> Floats:
        return self.cells[:, self.size]

    @property
    def row_weights(self) -> Floats | float:
        return self.cells[:, -1] if self.cells.shape[1] > self.size + 1 else 1.0

    def losses(self, z: Floats) -> Floats:
        return self.loss.value(z, self.target, self.row_weights)

    def psi(self, z: Floats) -> Floats:
        return self.loss.gradient(z, self.target, self.row_weights)

    def gradient(self, weights: Floats) -> Floats:
        """The mean of ψ × input."""
        return np.asarray(self.psi(self.inputs @ weights) @ self.inputs / len(self))


@dataclass(frozen=True, eq=False)
class RowReader:
    """Turns a design into `Rows`. It is small, so that a pass can send it to a cluster."""

    loss: Loss
    # Takes a shifted row [1 X y] to the row [X y] that descent sees.
    mapping: Floats
    mean_weight: float

    def cells(self, design: Design) -> Floats:
        width, weights = self.mapping.shape[1], design.weights(design.training)
        cells = np.empty((len(design.training), width + (weights is not None)))
        if weights is not None:
            cells[:, -1] = weights / self.mean_weight

        def fill(share: slice) -> None:
            for positions, block in design.blocks(design.training, weighted=False, share=share):
                np.matmul(block.T, self.mapping, out=cells[positions, :width])

        map_slices(fill, cells.size)
        return cells

    def rows(self, design: Design) -> Rows:
        return Rows(self.loss, self.cells(design), self.mapping.shape[1] - 1)
