"""Fit many small samples at once, mostly by Newton's method.

A sample that is badly conditioned, or does not settle, is left to the ordinary exact solver.
"""

import numpy as np

from core.arrays import Floats, Mask
from core.caching import cached_property
from core.model.algebra.triangles import lengths
from core.model.losses.absolute import AbsoluteLoss
from core.model.losses.base import weighted
from core.model.losses.huber import DELTA_PER_MEDIAN, HuberLoss
from core.model.objective.huber import FEW_ROWS, REWEIGHTING_ROUNDS
from core.model.problem import Problem
from core.sampling.batch import LEAST_PIVOT, Batch, Cholesky, SharedRows, times
from core.sampling.batch_absolute import least_absolute_fits

_MOST_STEPS, _MOST_HUBER_STEPS, _MOST_SIGN_CHANGES = 14, 60, 12
# The last Newton step changes z by less than this, which leaves an error of about its square.
_SETTLED = 1e-7
# In units of δ. While δ still moves, the error is about as large as the step.
_HUBER_SETTLED = 1e-9
# As a share of the training rows' δ. Below it, most of a sample's rows are fitted exactly.
_LEAST_DELTA = 1e-3
# With more rows × terms, fitting the samples one by one is as quick.
_MOST_ABSOLUTE_CELLS = 30_000


class BatchFit:
    """The exact fit to each sample. It holds only where `is_sound`."""

    @staticmethod
    def suits(problem: Problem, *, detailed: bool) -> bool:
        """If `detailed`, for `losses` and `std_errors` too."""
        loss = problem.objective.loss
        if isinstance(loss, AbsoluteLoss):
            is_small = problem.qr.rows * len(problem.terms) <= _MOST_ABSOLUTE_CELLS
            return is_small and not problem.penalty and not problem.has_flat_minimum
        return loss.is_quadratic or loss.is_binary or (isinstance(loss, HuberLoss) and not detailed)

    def __init__(self, shared: SharedRows, batch: Batch) -> None:
        problem = shared.problem
        self._shared, self._batch, self._loss = shared, batch, problem.objective.loss
        self._shares = batch.weights / batch.weights.sum(axis=1, keepdims=True)
        self._hessians = batch.moments(self._shares)
        self._factor = Cholesky(self._hessians)
        self.is_sound = self._factor.is_sound & (batch.row_weights >= 0).all(axis=-1)
        self._to_coef = problem.terms.to_coef @ shared.to_shifted
        self._scales = self._term_scales() if problem.penalty else None
        # Which coefficients the lasso has not set to zero, with their signs.
        self._signs = np.tile(np.sign(problem.minimum.coef), (len(self._shares), 1))
        self._fit = self._minimise(shared.from_shifted @ problem.minimum.shifted)
        self.shifted = self._fit @ shared.to_shifted.T
        self.coefficients = problem.terms.coef(self.shifted)
        if self._scales is not None and problem.spec.lasso:
            self.coefficients[(self._signs == 0) & (self._scales > 0)] = 0.0

    @cached_property
    def losses(self) -> Floats:
        values = self._loss.value(self._batch.outputs(self._fit), self._batch.target)
        return np.asarray((values * self._shares).sum(axis=1))

    def std_errors(self) -> Floats:
        """The classical ones, for squared or logistic loss with no penalty."""
        size, rows = len(self._to_coef), self._batch.rows
        inverses = np.linalg.inv(
            np.where(self.is_sound[:, None, None], self._hessians, np.eye(size))
        )
        # Directions of unit length keep tiny and huge coefficients from under- or overflowing.
        units = lengths(self._to_coef.T)
        directions = self._to_coef / units[:, None]
        errors = units * np.sqrt(((directions @ inverses) * directions).sum(axis=2))
        if self._loss.is_binary:
            return np.asarray(errors / np.sqrt(self._batch.weights.sum(axis=1, keepdims=True)))
        return np.asarray(errors * np.sqrt(self.losses[:, None] / (rows - size or np.nan)))

    def _minimise(self, start: Floats) -> Floats:
        fit = np.tile(start, (len(self._shares), 1))
        if self._loss.is_binary:
            return self._logistic(fit)
        if isinstance(self._loss, HuberLoss):
            return self._huber(fit, self._loss)
        if isinstance(self._loss, AbsoluteLoss):
            fit, is_proved = least_absolute_fits(self._batch, self._shares, fit)
            self.is_sound &= is_proved
            return fit
        return self._least_squares(fit)

    def _least_squares(self, same: Floats) -> Floats:
        """From a start that is the `same` for all samples."""
        residuals = same[0] @ self._batch.inputs - self._batch.target
        return self._step(same, self._batch.totals(self._shares * residuals))

    def _logistic(self, start: Floats) -> Floats:
        batch, fit = self._batch, start
        for _ in range(_MOST_STEPS):
            # This form of the sigmoid takes the fewest passes, and keeps enough digits for a step.
            half = 0.5 * np.tanh(batch.outputs(0.5 * fit))
            goal = self._newton_step(fit, half + (0.5 - batch.target), 0.25 - half * half)
            is_moving = ~(np.abs(goal - fit).max(axis=1) <= _SETTLED)
            fit = np.where(self.is_sound[:, None], goal, start)
            if not (is_moving & self.is_sound).any():
                break
        self.is_sound &= ~is_moving
        return fit

    def _huber(self, start: Floats, loss: HuberLoss) -> Floats:
        """Each step takes δ from the residuals again, unless it is given."""
        batch, fit, rounds = self._batch, start, 0
        if not loss.is_delta_given and batch.rows <= FEW_ROWS:
            fit, rounds = self._least_squares(start), REWEIGHTING_ROUNDS
        roots: Floats | float = 1.0
        if self._shared.design.spec.weights:
            roots = np.sqrt(batch.row_weights * batch.rows / batch.weights.sum(axis=1)[:, None])
        deltas = np.full(len(fit), loss.parameter)
        for step in range(rounds + _MOST_HUBER_STEPS):
            residuals = batch.outputs(fit) - batch.target
            sizes = weighted(np.abs(residuals), roots)
            if not loss.is_delta_given:
                deltas = DELTA_PER_MEDIAN * batch.medians(sizes)
                self.is_sound &= deltas > _LEAST_DELTA * loss.parameter
            pulls = deltas[:, None] / np.maximum(sizes, deltas[:, None])
            goal = self._newton_step(fit, pulls * residuals, pulls if step < rounds else pulls == 1)
            is_moving = ~(np.abs(goal - fit).max(axis=1) <= _HUBER_SETTLED * deltas)
            fit = np.where(self.is_sound[:, None], goal, start)
            if step >= rounds and not (is_moving & self.is_sound).any():
                break
        self.is_sound &= ~is_moving
        return fit

    def _newton_step(self, fit: Floats, psi: Floats, curvatures: Floats | Mask) -> Floats:
        self._hessians = self._batch.moments(self._shares * curvatures)
        self._factor = Cholesky(self._hessians)
        # Curvature vanishes as the classes separate.
        is_curved = np.trace(self._hessians, axis1=1, axis2=2) > LEAST_PIVOT
        self.is_sound &= self._factor.is_sound & is_curved
        return self._step(fit, self._batch.totals(self._shares * psi))

    def _step(self, fit: Floats, gradient: Floats) -> Floats:
        """To the minimum of the penalty and the quadratic with this gradient at `fit`."""
        if self._scales is None:
            return fit - self._factor.solve(gradient)
        penalty, hessians, to_coef = self._shared.problem.penalty, self._hessians, self._to_coef
        right = times(hessians, fit) - gradient
        if penalty.ridge:
            sizes = 2 * penalty.gradient_share * penalty.ridge * self._scales**2
            hessians = hessians + (to_coef.T * sizes[:, None]) @ to_coef
        if penalty.lasso:
            return self._lasso(hessians, right, self._scales)
        factor = Cholesky(hessians)
        self.is_sound &= factor.is_sound
        return factor.solve(right)

    def _lasso(self, hessians: Floats, right: Floats, scales: Floats) -> Floats:
        """Guess the signs, solve, and correct them until the conditions for a minimum hold."""
        problem, shared = self._shared.problem, self._shared
        # Centred terms of unit size. The intercept is free, so its basis does not matter.
        columns = shared.from_shifted @ problem.terms.from_coef
        if problem.terms.intercept:
            columns[0, 1:] = 0
        sizes = np.linalg.norm(columns, axis=0)
        columns /= sizes
        gram, right = columns.T @ hessians @ columns, right @ columns
        thresholds = problem.penalty.gradient_share * problem.penalty.lasso * scales / sizes
        weights, pending = np.zeros_like(right), np.flatnonzero(self.is_sound)
        for _ in range(_MOST_SIGN_CHANGES):
            signs, limits, own = self._signs[pending], thresholds[pending], gram[pending]
            active = (signs != 0) | (limits == 0)
            factor = Cholesky(
                np.where(active[:, None] & active[..., None], own, np.eye(len(sizes)))
            )
            found = weights[pending] = factor.solve(active * (right[pending] - limits * signs))
            pull = right[pending] - times(own, found)
            new = np.where(
                active, signs * (found * signs > 0), np.sign(pull) * (abs(pull) > limits)
            )
            self._signs[pending] = new
            self.is_sound[pending] &= factor.is_sound
            pending = pending[((new != signs) & (limits > 0)).any(axis=1) & factor.is_sound]
            if not len(pending):
                break
        self.is_sound[pending] = False
        return np.asarray(weights @ columns.T)

    def _term_scales(self) -> Floats:
        """`Problem.penalised_scales` of each sample."""
        terms, means = self._shared.problem.terms, self._batch.totals(self._shares)
        columns = self._shared.from_shifted @ terms.from_coef
        if terms.intercept:
            columns[0] = 0
        squares = ((self._hessians @ columns) * columns).sum(axis=1)
        variances = squares - (means @ columns) ** 2
        self.is_sound &= (variances >= LEAST_PIVOT * squares).all(axis=1)
        return np.asarray(np.sqrt(np.abs(variances)))
