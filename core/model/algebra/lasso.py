"""Minimise ½‖A·u − y‖² + t·‖u‖₁ by an active-set method (Osborne, Presnell and Turlach, 2000).

It ends at the minimum after finitely many steps, with exact zeros, however alike the columns are.
The active columns stay independent, so there may be more columns than rows.
"""

import numpy as np

from core.arrays import Floats
from core.errors import FitError
from core.model.algebra.triangles import inverse
from core.progress import report

_EPSILON = float(np.finfo(float).eps)
# A column depends on the active ones if less than this share of its length lies outside them.
_DEPENDENT = 1e-11
# A start is ignored if less than this share of one of its columns lies outside the others.
_WELL_APART = 1e-5
# Of columns whose correlations agree this closely, such as copies, the first enters.
_TIED = 1e-12
_STEPS_PER_COLUMN = 100
_LOOK_AHEAD = 64


class LassoSolver:
    """Solves for one threshold t after another, each from the solution before it or `start`."""

    def __init__(self, columns: Floats, target: Floats, start: Floats | None = None) -> None:
        self._columns, self._target = np.ascontiguousarray(columns.T), target
        self._lengths = np.linalg.norm(columns, axis=0)
        self._active = np.arange(0)
        self._signs, self._values = np.zeros(0), np.zeros(0)
        # Orthonormal lines that span the active columns, and each as a combination of those.
        most = min(columns.shape)
        self._basis, self._combinations = np.zeros((most, len(target))), np.zeros((most, most))
        # A copy of the active columns, which would be slow to gather for every step.
        self._held = np.zeros_like(self._basis)
        if start is not None and 0 < np.count_nonzero(start) <= most:
            self._begin_at(start)

    def solve(self, threshold: float) -> Floats:
        return np.asarray(self.path(np.array([threshold]))[0])

    def path(self, thresholds: Floats) -> Floats:
        """One line of coefficients for each threshold. Falling thresholds are the quickest."""
        path, done = np.zeros((len(thresholds), len(self._columns))), 0
        ahead = _LOOK_AHEAD
        while done < len(thresholds):
            self._descend(float(thresholds[done]))
            lines = self._extended(thresholds[done : done + ahead])
            path[done : done + len(lines), self._active] = lines
            # Where columns enter at nearly every threshold, looking far ahead is wasted.
            done, ahead = done + len(lines), min(2 * len(lines) + 2, _LOOK_AHEAD)
        return path

    def _begin_at(self, start: Floats) -> None:
        active = np.flatnonzero(start)
        basis, factor = np.linalg.qr(self._columns[active].T)
        if (np.abs(factor.diagonal()) > _WELL_APART * self._lengths[active]).all():
            self._active, self._values, self._signs = active, start[active], np.sign(start[active])
            self._basis[: len(active)], self._held[: len(active)] = basis.T, self._columns[active]
            self._combinations[: len(active), : len(active)] = inverse(factor).T

    def _descend(self, threshold: float) -> None:
        # Columns that only round-off error would bring in.
        refused: list[int] = []
        for step in range(1, _STEPS_PER_COLUMN * (len(self._columns) + 1)):
            if not step % 20:
                report("Fitting the lasso")
            if (left := self._move(self._newton_step(threshold), 1.0)) is not None:
                if left[1] == 0:
                    refused.append(left[0])
                continue
            correlations = self._columns @ self._residuals()
            excess = np.abs(correlations) - threshold - self._rounding(self._values)
            excess[self._active] = excess[refused] = 0
            if excess.max(initial=0) <= 0:
                return
            tied = excess.max() - _TIED * np.abs(correlations[excess.argmax()])
            entering = int(np.argmax(excess > max(tied, 0)))
            if not self._enter(entering, float(np.sign(correlations[entering]))):
                refused.append(entering)
        raise FitError("The lasso did not converge. Raise λ, or use fewer terms.")

    def _extended(self, thresholds: Floats) -> Floats:
        """The active values at the first threshold, and at the next ones with the same signs.

        While the signs hold, the values and the correlations are linear in the threshold.
        """
        if len(thresholds) == 1:
            return self._values[None]
        size = len(self._active)
        along = self._combinations[:size, :size] @ self._signs
        falls = (thresholds[0] - thresholds)[:, None]
        lines = self._values + falls * (along @ self._combinations[:size, :size])
        correlations = self._columns @ self._residuals()
        correlations = correlations - falls * (self._columns @ (along @ self._basis[:size]))
        correlations[:, self._active] = 0
        holds = (np.abs(correlations) <= thresholds[:, None] * (1 + _TIED)).all(axis=1)
        holds &= (lines * self._signs > 0).all(axis=1)
        holds[0] = True
        return np.asarray(lines if holds.all() else lines[: holds.argmin()])

    def _residuals(self) -> Floats:
        return np.asarray(self._target - self._values @ self._held[: len(self._active)])

    def _rounding(self, values: Floats) -> Floats:
        """The round-off error of each column's correlation with the residuals."""
        size = np.linalg.norm(self._target) + np.abs(values) @ self._lengths[self._active]
        return np.asarray(8 * _EPSILON * size * self._lengths)

    def _newton_step(self, threshold: float) -> Floats:
        """The change to the minimum over the active columns, if their signs stay."""
        size = len(self._active)
        combinations = self._combinations[:size, :size]
        along = self._basis[:size] @ self._residuals() - threshold * (combinations @ self._signs)
        return np.asarray(along @ combinations)

    def _move(self, direction: Floats, limit: float) -> tuple[int, float] | None:
        """Go `limit` along `direction`, or until a value reaches zero and its column leaves.

        Returns that column and the distance gone.
        """
        shrinking = np.flatnonzero(direction * self._signs < 0)
        distances = np.abs(self._values[shrinking] / direction[shrinking])
        if not len(shrinking) or distances.min() > limit:
            if np.isfinite(limit):
                self._values = self._values + limit * direction
            return None
        place, distance = int(shrinking[distances.argmin()]), float(distances.min())
        column = int(self._active[place])
        self._values = self._values + distance * direction
        self._remove(place)
        return column, distance

    def _enter(self, column: int, sign: float) -> bool:
        value = 0.0
        outside, combination = self._split(column)
        is_full = len(self._active) == len(self._basis)
        if is_full or np.linalg.norm(outside) <= _DEPENDENT * self._lengths[column]:
            # Trade active columns for this one. The fit stays, and the penalty must fall.
            if sign * (combination @ self._signs) <= 1 + 1e-9:
                return False
            left = self._move(-sign * combination, np.inf)
            assert left is not None
            value = sign * left[1]
            outside, combination = self._split(column)
        size, length = len(self._active), np.linalg.norm(outside)
        self._basis[size], self._held[size] = outside / length, self._columns[column]
        self._combinations[:size, size] = 0
        self._combinations[size, : size + 1] = np.append(-combination, 1) / length
        self._active = np.append(self._active, column)
        self._signs, self._values = np.append(self._signs, sign), np.append(self._values, value)
        return True

    def _split(self, column: int) -> tuple[Floats, Floats]:
        """A column's part outside the active ones, and the rest as a combination of those."""
        size = len(self._active)
        basis, outside, along = self._basis[:size], self._columns[column], np.zeros(size)
        for _ in range(2):  # Orthogonalise twice, to remove round-off error.
            part = basis @ outside
            outside, along = outside - part @ basis, along + part
        return outside, along @ self._combinations[:size, :size]

    def _remove(self, place: int) -> None:
        """Reflect the basis so that only its last line uses this column, and drop that line."""
        size = len(self._active)
        basis, combinations = self._basis[:size], self._combinations[:size, :size]
        normal = combinations[:, place].copy()
        normal[-1] += np.copysign(np.linalg.norm(normal), normal[-1])
        normal *= np.sqrt(2) / np.linalg.norm(normal)
        basis -= np.outer(normal, normal @ basis)
        combinations -= np.outer(normal, normal @ combinations)
        combinations[:, place:-1] = combinations[:, place + 1 :]
        self._held[place : size - 1] = self._held[place + 1 : size]
        self._active, self._signs = np.delete(self._active, place), np.delete(self._signs, place)
        self._values = np.delete(self._values, place)
