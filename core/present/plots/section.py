"""The loss alone on a plane through the minimum, at a cost that does not grow with the rows."""

from dataclasses import dataclass

import numpy as np

from core.arrays import Floats
from core.caching import cached_property
from core.solvers.space import Space

_ANGLES = np.linspace(0, 2 * np.pi, 121)
CIRCLE = np.column_stack([np.cos(_ANGLES), np.sin(_ANGLES)])
# Along each ray from the lowest point, the loss is worked out at this many distances.
_DISTANCES = 7
# Then it is worked out where the contours seem to lie, which improves them, this many times.
_REFINEMENTS = 2
# The search for the lowest point: a grid, which shrinks around its best point in each round.
_GRID = np.stack(np.meshgrid(*[np.linspace(-1, 1, 7)] * 2), axis=-1).reshape(-1, 2)
_ROUNDS, _SHRINKAGE = 8, 0.4
# The root mean square of z at which the picture of separated classes is centred.
_SEPARATED_Z = 12.0
# Few enough for the processor's cache.
_LOSSES_AT_ONCE = 1 << 15


@dataclass(frozen=True, eq=False)
class Section:
    """Its points are offsets from the minimum in the weights at `axes`, on their last axis."""

    space: Space
    axes: tuple[int, ...]

    @cached_property
    def origin(self) -> Floats:
        """The minimum. Separated classes have none, so there it is a point on the way down."""
        weights = self.space.minimum
        if self.space.problem.separation is None:
            return weights
        return weights * min(
            1.0, _SEPARATED_Z / float(np.linalg.norm(self.space.root_gram @ weights))
        )

    @property
    def level(self) -> float:
        """The loss at `origin`."""
        problem = self.space.problem
        return self._sample[2] if problem.separation else problem.objective.best_loss

    @cached_property
    def _root(self) -> Floats:
        """Takes an offset to a vector whose length is the root mean square change of z."""
        return np.asarray(np.linalg.qr(self.space.root_gram[:, list(self.axes)], mode="r"))

    @cached_property
    def shape(self) -> tuple[Floats, Floats]:
        """How fast z changes along each principal direction, and those directions."""
        _, slopes, directions = np.linalg.svd(self._root)
        return np.maximum(slopes, 1e-300), np.asarray(directions)

    @cached_property
    def _tilt(self) -> Floats:
        """The part of the loss's gradient at the minimum that `rise` adds as a plane."""
        space = self.space
        tilt = space.gradient_at_minimum if space.is_quadratic else space.sample_bias
        return np.asarray(tilt[list(self.axes)] / space.loss.gradient_share)

    @cached_property
    def _sample(self) -> tuple[Floats, Floats, float]:
        """The sampled rows' z at the minimum, its change along each axis, and their mean loss."""
        rows = self.space.sample
        z = rows.inputs @ self.origin
        return z, rows.inputs.T[list(self.axes)], float(rows.losses(z).mean())

    def rise(self, offsets: Floats) -> Floats:
        """The loss at `offsets` less that at the minimum. Under a penalty it can be negative."""
        with np.errstate(over="ignore", invalid="ignore"):
            if self.space.is_quadratic:
                curved = np.square(offsets @ self._root.T).sum(axis=-1)
            else:
                z, changes, least = self._sample
                flat = offsets.reshape(-1, len(self.axes))
                parts = np.array_split(flat, 1 + len(flat) * len(z) // _LOSSES_AT_ONCE)
                means = [self.space.sample.losses(z + x @ changes).mean(axis=-1) for x in parts]
                curved = np.concatenate(means).reshape(offsets.shape[:-1]) - least
            return np.asarray(curved + offsets @ self._tilt)

    @cached_property
    def lowest(self) -> tuple[Floats, bool]:
        """The lowest point within reach, and whether the loss rises on every side of it."""
        problem, (slopes, directions) = self.space.problem, self.shape
        if not problem.penalty or len(self.axes) < 2:
            return np.zeros(len(self.axes)), True
        # Steps that change z by 1. A flat direction gets none.
        basis = directions * np.where(slopes > 1e-9 * slopes[0], 1 / slopes, 0.0)[:, None]
        if self.space.is_quadratic:
            return -basis.T @ basis @ self._tilt / 2, True
        reach = 4 * float(self._sample[0].std()) + 12 * np.sqrt(problem.target_variance)
        best = np.zeros(2)
        for span in reach * _SHRINKAGE ** np.arange(_ROUNDS):
            trials = best + span * _GRID * basis.any(axis=1)
            best = trials[self.rise(trials @ basis).argmin()]
        beyond = self.rise(np.array([1, 2])[:, None] * best @ basis)
        return best @ basis, bool(beyond[1] >= beyond[0])

    def contours(self, heights: Floats, longest_radius: float) -> Floats:
        """For each height above the lowest point, the closed curve on which the loss has it.

        A flat valley has no end, so a curve stops at `longest_radius` from the minimum.
        """
        centre, (slopes, directions) = self.lowest[0], self.shape
        least = self.rise(centre)
        longest = longest_radius + float(np.hypot(*centre))
        with np.errstate(all="ignore"):
            rays = self._rays(np.minimum(np.sqrt(heights.max()) / slopes, longest)) @ directions
            rays /= np.hypot(*rays.T)[:, None]

            def heights_at(radii: Floats) -> Floats:
                return np.fmax(self.rise(centre + radii[..., None] * rays) - least, 1e-300)

            # No loss grows faster than the squared one, except at a corner.
            nearest = np.minimum(np.sqrt(heights.min()) / np.hypot(*self._root @ rays.T), longest)
            radii = np.geomspace(nearest / 4, longest, _DISTANCES)
            known = heights_at(radii)
            found = _crossings(radii, known, heights)
            for _ in range(0 if self.space.is_quadratic else _REFINEMENTS):
                radii, known = np.vstack([radii, found]), np.vstack([known, heights_at(found)])
                found = _crossings(np.sort(radii, axis=0), np.sort(known, axis=0), heights)
        return np.asarray(centre + np.fmin(found, longest)[..., None] * rays)

    def _rays(self, radii: Floats) -> Floats:
        """Points of an ellipse along the principal directions. The first points at the minimum."""
        across, along = self.shape[1] @ -self.lowest[0] / radii
        angles = _ANGLES + np.arctan2(along, across)
        return np.asarray(np.column_stack([np.cos(angles), np.sin(angles)]) * radii)


def _crossings(radii: Floats, known: Floats, heights: Floats) -> Floats:
    """Where each ray (a column of ascending `radii`, with the `known` heights) has each height.

    Between two radii the loss is taken to be a power of the distance, which is exact for squares.
    """
    after = np.clip((known < heights[:, None, None]).sum(axis=1), 1, len(radii) - 1)
    (near, far), (low, high) = (
        [np.take_along_axis(np.log(values), after - back, axis=0) for back in (1, 0)]
        for values in (radii, known)
    )
    share = np.nan_to_num((np.log(heights)[:, None] - low) / (high - low), nan=1.0)
    return np.asarray(np.fmin(np.exp(near + np.maximum(share, -4) * (far - near)), radii[-1]))
