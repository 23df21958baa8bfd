"""A model's output for each of some rows, beside their targets."""

import math
from dataclasses import dataclass

import numpy as np

from core.arrays import Floats, Indices
from core.model.design.matrix import Design
from core.model.design.rows import RowSet
from core.model.losses.base import Loss


@dataclass(frozen=True, eq=False)
class Outputs:
    # Before the activation, and with the same shift as `y`. NaN for a row that is not scored.
    z: Floats
    y: Floats
    weights: Floats | None
    # How many of the fits that gave `z` had separated classes.
    separated_fits: int = 0

    @classmethod
    def of(cls, design: Design, shifted: Floats, rows: RowSet) -> "Outputs":
        z, y = np.empty((2, len(rows)))
        with np.errstate(all="ignore"):
            for positions, block in design.blocks(rows, weighted=False):
                z[positions], y[positions] = shifted @ block[design.terms.active], block[-1]
        return cls(z, y, design.weights(rows))

    def losses(self, loss: Loss) -> Floats:
        """Each row's loss for each unit of its weight, so that `mean` gives the mean loss."""
        relative = 1.0 if self.weights is None else self.weights / self.weights.mean()
        with np.errstate(all="ignore"):
            return loss.value(self.z, self.y, relative) / relative

    def mean(self, values: Floats, part: Indices | slice = slice(None)) -> float:
        """The weighted mean over the scored rows of `part`."""
        is_unscored = np.isnan(self.z[part])
        if is_unscored.all():
            return math.nan
        scored = ~is_unscored if is_unscored.any() else slice(None)
        weights = None if self.weights is None else self.weights[part][scored]
        return float(np.average(values[part][scored], weights=weights))
