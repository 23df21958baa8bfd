"""The loss over two weights, the others at their best values."""

from dataclasses import dataclass

import numpy as np

from core.arrays import Floats
from core.caching import cached_property
from core.model.objective import Objective, Section
from core.present.equation import weight_symbols
from core.solvers.descent import TrainingState
from core.solvers.space import Space

_ANGLES = np.linspace(0, 2 * np.pi, 121)
_CIRCLE = np.column_stack([np.cos(_ANGLES), np.sin(_ANGLES)])
_BANDS = 8
# A contour is placed to within this share of its level, in at most this many rounds.
_CONTOUR_TOLERANCE, _CONTOUR_ROUNDS = 0.002, 16


@dataclass(frozen=True, eq=False)
class Landscape:
    space: Space
    # Which weights vary: two, or the only one of a model that has no more.
    axes: tuple[int, ...]

    @property
    def objective(self) -> Objective:
        return self.space.problem.objective

    @property
    def titles(self) -> list[str]:
        symbols = weight_symbols(self.space.problem.terms)
        return [symbols[axis] + " (scaled)" * self.space.scaled for axis in self.axes]

    @cached_property
    def minimum(self) -> Floats:
        return self.space.minimum[list(self.axes)]

    @cached_property
    def floor(self) -> float:
        """The loss at the minimum, with any penalty."""
        penalty = self.objective.penalty.value(self.space.problem.minimum.coef)
        return self.objective.best_loss + float(penalty)

    @cached_property
    def _section(self) -> Section:
        return self.objective.section(self.space.columns.T[list(self.axes)])

    @cached_property
    def _shape(self) -> tuple[Floats, Floats]:
        """How fast the root of the excess MSE grows along each principal direction."""
        root = self.space.root_curvature[:, list(self.axes)]
        _, slopes, directions = np.linalg.svd(root, full_matrices=False)
        return np.asarray(slopes), np.asarray(directions)

    def excess(self, points: Floats) -> Floats:
        """The loss above the minimum at `points`, whose last axis holds the varying weights."""
        with np.errstate(over="ignore", invalid="ignore"):
            return self._section(points - self.minimum)

    def levels(self, rim: float, half_width: float) -> list[float]:
        """Falling excess losses for the contours of a view whose highest corner is at `rim`.

        They are evenly spaced. A narrow valley gets a few more, until one closes in view.
        """
        radii = [np.sqrt(rim) * band / _BANDS for band in range(_BANDS - 1, 0, -1)]
        while radii[-1] > half_width * self._shape[0][-1] and len(radii) < _BANDS + 3:
            radii.append(radii[-1] / 2.5)
        return [float(radius**2) for radius in radii]

    def contour(self, excess: float, longest_radius: float) -> Floats:
        """The closed curve on which the loss is `excess` above its minimum.

        A flat valley has no end, so the curve stops at `longest_radius`.
        """
        slopes, directions = self._shape
        with np.errstate(all="ignore"):
            # The ellipse of squared loss is the first estimate. Each point then moves on its ray.
            offsets = _CIRCLE * np.minimum(np.sqrt(excess) / slopes, longest_radius) @ directions
            for _ in range(_CONTOUR_ROUNDS):
                # The loss grows like a power of the distance between 1 and 2.
                wanted = (excess / self._section(offsets)) ** (1 / 1.5)
                factors = np.fmin(wanted, longest_radius / np.hypot(*offsets.T))
                if np.abs(factors - 1).max() < _CONTOUR_TOLERANCE:
                    break
                offsets *= factors[:, None]
        return np.asarray(self.minimum + offsets)

    def path(self, training_state: TrainingState) -> Floats:
        """A run's recorded weights here, even if it was trained in other coordinates."""
        weights, theirs = training_state.history.weights, training_state.plan.space
        if theirs.scaled != self.space.scaled:
            weights = self.space.weights(theirs.coef(weights))
        return weights[:, list(self.axes)]

    def point(self, coef: Floats) -> Floats:
        return self.space.weights(coef)[list(self.axes)]

    def downhill(self, coef: Floats) -> Floats:
        """The negative gradient of half the loss at these coefficients, along the axes."""
        with np.errstate(over="ignore", invalid="ignore"):
            gradient = self.objective.gradient(self.space.problem.terms.shifted(coef))
            return np.asarray(-gradient @ self.space.columns[:, list(self.axes)])

    def coefficients_at(self, point: Floats) -> tuple[float, ...]:
        """The coefficients, in the user's units, of a point on the landscape."""
        weights = self.space.minimum.copy()
        weights[list(self.axes)] = point
        return tuple(self.space.coef(weights).tolist())

    def square_around(self, points: Floats) -> tuple[Floats, float]:
        """The centre and half-width of a square that shows the minimum and `points`."""
        points = np.vstack([points, self.minimum])
        low, high = points.min(axis=0), points.max(axis=0)
        half = 0.7 * float((high - low).max())
        # Nearer the minimum than the middle, so that contours are seen to close around it.
        centre = 0.8 * (low + high) / 2 + 0.2 * self.minimum
        return centre, max(half, 1e-9 * float(np.abs(centre).max())) or 1.0
