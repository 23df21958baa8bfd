"""Chooses how fast the default rate decays, where noise or a corner in the loss requires it."""

from dataclasses import dataclass

import numpy as np

from core.arrays import Floats
from core.caching import cached_property
from core.solvers.convergence import Convergence
from core.solvers.space import Space

_CORNER_MARGIN = 2.0


@dataclass(frozen=True, eq=False)
class Forecast:
    """The expected course of plain descent, for a grid of decays (rows) and steps (columns).

    Along each eigenvector of the curvature, the excess loss is what is left of the start, which
    shrinks with the sum of the rates so far, plus noise in proportion to the current rate.
    """

    convergence: Convergence
    start: Floats
    rate: float
    noise_share: float
    last_step: int

    @cached_property
    def _steps(self) -> Floats:
        return np.geomspace(1, max(self.last_step, 2), 48)

    @cached_property
    def _decays(self) -> Floats:
        return np.geomspace(4, 4 * max(self.last_step, 2), 32)[:, None]

    def best_decay_steps(self, *, until_converged: bool) -> float:
        """The decay that converges first, or else the one that ends lowest."""
        space, steps, decays = self.convergence.space, self._steps, self._decays
        curvatures, directions = space.curvature.at_minimum
        rate_sums = self.rate * decays * np.log1p(steps / decays)
        # Where the gradient is capped, the first part of the way is covered at a constant speed.
        approach = (space.curvature.slowdown(self.start) - 1) / space.curvature.bounds[0][-1]
        rate_sums = np.maximum(rate_sums - 1.5 * approach, 0)
        with np.errstate(all="ignore"):
            spill = self.rate * self.noise_share * space.curvature.bounds[0][: len(curvatures)] / 2
            noise = spill * space.curvature.mean_square_psi
            initial = curvatures * (directions @ (self.start - space.minimum)) ** 2
            # The large errors of the first steps disturb every direction, the slow ones too.
            initial += noise + spill * initial.sum()
            # The exponent is 2 in theory; 1.5 leaves a margin for unlucky orders.
            expected = np.exp(-1.5 * rate_sums[..., None] * curvatures) @ initial
            expected += noise.sum() / (1 + steps / decays)
        arrived = (expected < self.convergence.goal).any(axis=0) & until_converged
        column = int(arrived.argmax()) if arrived.any() else -1
        return float(decays[expected[:, column].argmin(), 0])


def decay_at_corner(space: Space, start: Floats, rate: float, inertia: float) -> float:
    """The decay for a loss whose gradient keeps its size, however near the minimum is.

    The rates must add up to the distance in every direction, at the constant speed that it allows.
    """
    curvatures, directions = space.curvature.at_minimum
    gaps = np.abs(directions @ (start - space.minimum))
    needed = (1 + gaps * np.sqrt(curvatures * space.curvature.row_bound)) / curvatures
    return max(_CORNER_MARGIN * float(needed.max()) / rate, _CORNER_MARGIN / inertia)
