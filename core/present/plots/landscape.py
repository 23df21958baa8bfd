"""The loss over two weights, the others at their best values. It is an exact quadratic."""

from dataclasses import dataclass

import numpy as np

from core.arrays import Floats
from core.caching import cached_property
from core.present.equation import weight_symbols
from core.solvers.descent import TrainingState
from core.solvers.space import Space

_ANGLES = np.linspace(0, 2 * np.pi, 121)
_CIRCLE = np.column_stack([np.cos(_ANGLES), np.sin(_ANGLES)])
_BANDS = 8


@dataclass(frozen=True, eq=False)
class Landscape:
    space: Space
    # Which weights vary: two, or the only one of a model that has no more.
    axes: tuple[int, ...]

    @property
    def titles(self) -> list[str]:
        symbols = weight_symbols(self.space.problem.terms)
        return [symbols[axis] + " (scaled)" * self.space.scaled for axis in self.axes]

    @cached_property
    def minimum(self) -> Floats:
        return self.space.minimum[list(self.axes)]

    @cached_property
    def floor(self) -> float:
        """The loss at the minimum, with any ridge penalty."""
        space = self.space
        return space.problem.minimum.mse + float(space.penalty @ space.minimum**2)

    @cached_property
    def _shape(self) -> tuple[Floats, Floats]:
        """How fast the root of the excess loss grows along each principal direction."""
        root = self.space.root_curvature[:, list(self.axes)]
        _, slopes, directions = np.linalg.svd(root, full_matrices=False)
        return np.asarray(slopes), np.asarray(directions)

    def excess(self, points: Floats) -> Floats:
        """The loss above the minimum at `points`, whose last axis holds the varying weights."""
        slopes, directions = self._shape
        with np.errstate(over="ignore", invalid="ignore"):
            return np.asarray(
                np.square((points - self.minimum) @ directions.T * slopes).sum(axis=-1)
            )

    def levels(self, rim: float, half_width: float) -> list[float]:
        """Falling excess losses for the contours of a view whose highest corner is at `rim`.

        They are evenly spaced. A narrow valley gets a few more, until one closes in view.
        """
        radii = [np.sqrt(rim) * band / _BANDS for band in range(_BANDS - 1, 0, -1)]
        while radii[-1] > half_width * self._shape[0][-1] and len(radii) < _BANDS + 3:
            radii.append(radii[-1] / 2.5)
        return [float(radius**2) for radius in radii]

    def contour(self, excess: float, reach: float) -> Floats:
        """The ellipse on which the loss is `excess` above its minimum.

        A flat valley has no end, so the half-axes stop at `reach`.
        """
        slopes, directions = self._shape
        with np.errstate(divide="ignore", over="ignore"):
            radii = np.minimum(np.sqrt(excess) / slopes, reach)
        return np.asarray(self.minimum + _CIRCLE * radii @ directions)

    def path(self, training_state: TrainingState) -> Floats:
        """A run's recorded weights here, even if it walked in other coordinates."""
        weights, theirs = training_state.history.weights, training_state.plan.space
        if theirs.scaled != self.space.scaled:
            weights = self.space.weights(theirs.coef(weights))
        return weights[:, list(self.axes)]

    def point(self, coef: Floats) -> Floats:
        return self.space.weights(coef)[list(self.axes)]

    def downhill(self, coef: Floats) -> Floats:
        """The negative gradient of ½·MSE at these coefficients, along the axes."""
        root = self.space.root_curvature
        with np.errstate(over="ignore", invalid="ignore"):
            pull = root @ (self.space.minimum - self.space.weights(coef))
            return np.asarray(pull @ root[:, list(self.axes)])

    def coefficients_at(self, point: Floats) -> tuple[float, ...]:
        """The coefficients, in the user's units, of a point on the landscape."""
        weights = self.space.minimum.copy()
        weights[list(self.axes)] = point
        return tuple(self.space.coef(weights).tolist())

    def frame_around(self, points: Floats) -> tuple[Floats, float]:
        """The centre and half-width of a square that shows the minimum and `points`."""
        points = np.vstack([points, self.minimum])
        low, high = points.min(axis=0), points.max(axis=0)
        half = 0.7 * float((high - low).max())
        # Nearer the minimum than the middle, so that contours are seen to close around it.
        centre = 0.8 * (low + high) / 2 + 0.2 * self.minimum
        return centre, max(half, 1e-9 * float(np.abs(centre).max())) or 1.0
