"""The loss over two weights, the others at their best values."""

from dataclasses import dataclass

import numpy as np

from core.arrays import Floats
from core.caching import cached_property
from core.model.design.stated import Stated
from core.model.equation import term_labels, weight_symbols
from core.model.objective import Objective
from core.present.plots.section import CIRCLE, Section
from core.present.round_off import display_coef
from core.solvers.descent import TrainingState
from core.solvers.space import Space
from core.wording import MINUS, number

_BANDS = 8


def default_axes(space: Space) -> tuple[int, ...]:
    """The first two weights, or the first two that a penalty acts on, which show its shape."""
    size, first = len(space.problem.terms), int(space.problem.terms.intercept)
    return (first, first + 1) if space.problem.penalty and size > first + 1 else (0, 1)[:size]


@dataclass(frozen=True, eq=False)
class Landscape:
    """Its points are in the weights of `space`, so that it has the shape that descent meets."""

    space: Space
    # Which weights vary: two, or the only one of a model that has no more.
    axes: tuple[int, ...]

    @property
    def objective(self) -> Objective:
        return self.space.problem.objective

    @cached_property
    def _conversion(self) -> Floats:
        """How the coefficient of each axis changes with every weight."""
        space = self.space
        if not space.scaled:
            return np.eye(len(space.minimum))[list(self.axes)]
        return np.asarray(space.problem.terms.to_coef[list(self.axes)] @ space.columns)

    @cached_property
    def _shows_coefficient(self) -> list[bool]:
        """For each axis, whether its weight alone fixes the equation's coefficient."""
        sizes = np.abs(self._conversion)
        own = sizes[range(len(self.axes)), self.axes]
        return list(sizes.sum(axis=1) - own <= 1e-12 * own)

    @cached_property
    def units(self) -> Floats:
        """What a point is multiplied by to give the numbers on the axes."""
        own = self._conversion[range(len(self.axes)), self.axes]
        return np.where(self._shows_coefficient, own, 1.0)

    @cached_property
    def titles(self) -> list[str]:
        terms = self.space.problem.terms
        symbols, titles = weight_symbols(terms), []
        for axis, shows_coefficient in zip(self.axes, self._shows_coefficient, strict=True):
            if shows_coefficient:
                titles.append(symbols[axis])
            elif axis:
                titles.append(f"{symbols[axis]} (centred, scaled)")
            else:
                titles.append(self._mean_title)
        return titles

    @property
    def _mean_title(self) -> str:
        """Centring turns the intercept into the mean of the fitted values."""
        name = "mean z" if self.space.loss.is_binary else "mean ŷ"
        if len(self.space.problem.terms) != 2:
            return name
        mean = float(self.space.problem.variable_means[0])
        return f"{name} = b {MINUS if mean < 0 else '+'} {number(abs(mean))}·w₁"

    @property
    def short_titles(self) -> list[str]:
        return [title.partition(" = ")[0] for title in self.titles]

    @cached_property
    def explanation(self) -> str:
        """What the axes show, in sentences."""
        terms, sentences = self.space.problem.terms, []
        symbols, labels = weight_symbols(terms), term_labels(terms)
        for axis, title in zip(self.axes, self.titles, strict=True):
            what = f"coefficient of {labels[axis]}" if labels[axis] else "intercept"
            if title == symbols[axis] and Stated.of(self.space.problem.design).clocks:
                sentences.append(f"{title} is the {what}, with dates as days since 1970.")
            elif title == symbols[axis]:
                sentences.append(f"{title} is the equation’s {what}.")
            elif axis:
                sentences.append(f"{title} is the {what} once the inputs are standardised.")
            else:
                moved = "log-odds z" if self.space.loss.is_binary else "fitted values"
                sentences.append(
                    f"The inputs are centred, so descent adjusts the mean of the {moved}. The "
                    "intercept b is computed from that mean."
                )
        return " ".join(sentences)

    def reading(self, point: Floats | None = None) -> list[str]:
        """The equation's coefficients at a point, or at the minimum, as in "b = −28.78"."""
        problem = self.space.problem
        coef = problem.minimum.coef if point is None else np.array(self.coefficients_at(point))
        symbols, shown = weight_symbols(problem.terms), display_coef(coef, problem)
        stated = Stated.of(problem.design)
        # Unscaled axes show the coefficients themselves, which count days since 1970.
        if stated.clocks and self.titles[0] != symbols[self.axes[0]]:
            shown = stated.from_coef @ shown
        return [f"{symbols[axis]} = {number(shown[axis])}" for axis in self.axes]

    @cached_property
    def minimum(self) -> Floats:
        """The minimum or, if there is none, a point on the way down."""
        return self._section.origin[list(self.axes)]

    @property
    def has_minimum(self) -> bool:
        return self.space.problem.separation is None

    @cached_property
    def floor(self) -> float:
        """The loss at the minimum, with any penalty."""
        penalty = self.objective.penalty.value(self.space.problem.minimum.coef)
        return self._section.level + float(penalty)

    @cached_property
    def _section(self) -> Section:
        return Section(self.space, self.axes)

    def _penalty(self, points: Floats) -> Floats:
        """The penalty on the weights of the axes."""
        space, axes = self.space, list(self.axes)
        ridge, lasso = (
            np.square(points) @ space.penalty[axes],
            np.abs(points) @ space.thresholds[axes],
        )
        return np.asarray((ridge / 2 + lasso) / space.loss.gradient_share)

    def loss(self, points: Floats) -> Floats:
        """The loss alone at `points`, whose last axis holds the varying weights."""
        return np.maximum(self._section.level + self._section.rise(points - self.minimum), 0)

    def excess(self, points: Floats) -> Floats:
        """How far the loss plus the penalty lies above its minimum at `points`."""
        excess = self._section.rise(points - self.minimum)
        if self.objective.penalty:
            with np.errstate(over="ignore", invalid="ignore"):
                excess = excess + self._penalty(points) - self._penalty(self.minimum)
        return np.maximum(excess, 0.0 if self.has_minimum else -self.floor)

    @property
    def unpenalised(self) -> Floats | None:
        """Where the loss alone is lowest, if a penalty holds the minimum away from there."""
        offset, is_closed = self._section.lowest
        return self.minimum + offset if is_closed and offset.any() else None

    def contours(self, corners: Floats) -> tuple[list[Floats], Floats | None]:
        """Closed curves of equal loss, without the penalty, for a view with these corners.

        They come from the outside in. With a penalty, there is also the one through the minimum.
        """
        section = self._section
        least = float(section.rise(section.lowest[0]))
        rim = float(section.rise(corners - self.minimum).max()) - least
        if not 0 < rim < np.inf:
            return [], None
        radii = [np.sqrt(rim) * band / _BANDS for band in range(_BANDS - 1, 0, -1)]
        # A narrow valley gets a few more, until one closes in view.
        half_width = float(np.ptp(corners, axis=0).min()) / 2
        along = section.lowest[0] + half_width * section.shape[1][-1]
        closing = float(section.rise(along)) - least
        while radii[-1] ** 2 > closing and len(radii) < _BANDS + 3:
            radii.append(radii[-1] / 2.5)
        heights = np.array([radius**2 for radius in radii] + [-least] * (least < 0))
        curves = list(self.minimum + section.contours(heights, self._longest_radius(corners)))
        return (curves[:-1], curves[-1]) if least < 0 else (curves, None)

    def _longest_radius(self, corners: Floats) -> float:
        return 12 * float(np.abs(corners - self.minimum).max())

    def _on_constraint(self, directions: Floats) -> Floats:
        """How many times each direction reaches the penalty that the minimum has."""
        space, axes = self.space, list(self.axes)
        level = self._penalty(self.minimum) * space.loss.gradient_share
        square, linear = (
            np.square(directions) @ space.penalty[axes],
            np.abs(directions) @ space.thresholds[axes],
        )
        with np.errstate(all="ignore"):
            # The positive root of square·t²/2 + linear·t = level.
            multiples = 2 * level / (linear + np.sqrt(linear**2 + 2 * square * level))
        return np.where(square + linear > 0, np.nan_to_num(multiples), np.inf)

    @cached_property
    def _constraint_radii(self) -> Floats:
        return self._on_constraint(np.eye(len(self.axes)))

    def constraint(self, corners: Floats) -> Floats | None:
        """The closed curve on which the penalty is the same as at the minimum.

        The intercept is free, so along it the curve runs out of the view with these corners.
        """
        radii = self._constraint_radii
        if not self.objective.penalty or len(radii) < 2:
            return None
        if np.isfinite(radii).all():
            rays = CIRCLE * radii
            return np.asarray(rays * self._on_constraint(rays)[:, None]) if radii.all() else rays
        square = np.array([[1, 1], [-1, 1], [-1, -1], [1, -1], [1, 1]])
        return np.asarray(square * np.where(np.isfinite(radii), radii, 2 * np.abs(corners).max()))

    @cached_property
    def landmarks(self) -> Floats:
        """Points that the view should show: the minimum, the origin and the penalty's shape."""
        points = [self.minimum, 0 * self.minimum]
        if self.objective.penalty:
            radii = np.nan_to_num(self._constraint_radii, posinf=0.0)
            points += [0.8 * radii, -0.8 * radii]
        if self.unpenalised is not None:
            points.append(self.unpenalised)
        return np.array(points)

    def path(self, training_state: TrainingState) -> Floats:
        """A run's recorded weights here, even if it was trained in other coordinates."""
        weights, theirs = training_state.history.weights, training_state.plan.space
        if theirs.scaled != self.space.scaled:
            weights = self.space.weights(theirs.coef(weights))
        return weights[:, list(self.axes)]

    def point(self, coef: Floats) -> Floats:
        return self.space.weights(coef)[list(self.axes)]

    def downhill(self, coef: Floats) -> Floats:
        """The steepest way down the loss plus the penalty at these coefficients."""
        space = self.space
        with np.errstate(over="ignore", invalid="ignore"):
            weights = space.weights(coef)
            gradient = space.estimated_gradient(weights) + space.penalty * weights
            # At zero, the lasso cancels as much of the gradient as its threshold allows.
            held = -np.clip(gradient, -space.thresholds, space.thresholds)
            gradient += np.where(weights == 0, held, np.sign(weights) * space.thresholds)
        return -gradient[list(self.axes)]

    def coefficients_at(self, point: Floats) -> tuple[float, ...]:
        """The coefficients, in the user's units, of a point on the landscape."""
        weights = self._section.origin.copy()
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
