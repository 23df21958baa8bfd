"""Read x from a measured y: inverse prediction, with Fieller's interval.

The interval holds each x at which the mean reading lies within the fit's prediction band:

    (ȳ − f(x))² ≤ t²·s²·(1/(m·w) + h(x))

for m readings of weight w, and leverage h. A search finds its ends, so that powers, logarithms
and formulas of x need no case of their own.
"""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np

from core.arrays import Floats, Mask
from core.data.table import Kind
from core.errors import FitError
from core.model.design.seasons import season_inputs
from core.model.design.uncertainties import uncertainty_behind
from core.model.estimate import Status
from core.model.prediction.forecast import caveat_of, range_text, value_text
from core.model.prediction.intervals import check_level, variance_of_fit
from core.model.prediction.noise import typical_noise
from core.model.prediction.points import Point, asked_columns, held_beside, held_text, values_along
from core.model.problem import Problem
from core.model.result import Result
from core.model.strict_json import json_number, json_numbers
from core.wording import listed, quoted

_INSIDE, _OUTSIDE = 1001, 400
# The search reaches this many times the width of the standards beyond them.
_REACH = 1e12
# Each round narrows a bracket this many times.
_CUTS, _ROUNDS = 128, 9
_MOST_ROOTS = 40
_DISAGREEMENT_P = 0.001


@dataclass(frozen=True, eq=False)
class Reading:
    """One sample's x. A number that does not hold is NaN; an unbounded end is infinite."""

    measured: tuple[float, ...]
    # Their mean; for a logged target, their geometric mean.
    mean: float
    estimate: float = math.nan
    low: float = math.nan
    high: float = math.nan
    # By the delta method, which is the textbook formula for a straight line.
    std_error: float = math.nan
    # Other values within the standards that give the same y.
    others: tuple[float, ...] = ()
    extrapolates: bool = False
    note: str = ""
    name: str = ""

    def to_dict(self) -> dict[str, object]:
        numbers = ("mean", "estimate", "low", "high", "std_error")
        return {
            "name": self.name,
            "measured": list(self.measured),
            **{name: json_number(getattr(self, name)) for name in numbers},
            "unbounded": math.isinf(self.low) or math.isinf(self.high),
            "other_estimates": json_numbers(list(self.others)),
            "extrapolates": self.extrapolates,
            "note": self.note or None,
        }


@dataclass(frozen=True, eq=False)
class Calibration:
    # The names of x and of y.
    input: str
    target: str
    kind: Kind
    level: float
    held: Point
    readings: tuple[Reading, ...]
    notes: tuple[str, ...]


def readable_inputs(problem: Problem) -> list[str]:
    """The columns that can be read from y. A date with a season has no one value for a y."""
    table = problem.design.table
    seasonal = season_inputs(table, problem.spec).values()
    names = (name for name in asked_columns(problem) if name not in seasonal)
    return [name for name in names if table[name].kind is not Kind.TEXT]


def calibrate(
    result: Result,
    samples: Sequence[Sequence[float]],
    level: float = 0.95,
    held: Point | None = None,
    uncertainty: float | None = None,
) -> Calibration:
    """Read x for each sample's replicate readings. x is the one input that `held` leaves open.

    `uncertainty` is the σ of one reading, for a fit that is weighted by 1/σ².
    """
    check_level(level)
    problem, held = result.problem, held or {}
    if result.status is Status.DIVERGED:
        raise FitError("The descent has diverged, so there is no curve to read from.")
    if not (readable := readable_inputs(problem)):
        raise FitError("Reading x from y needs a numeric input, without a season.")
    if not (free := [name for name in readable if name not in held]):
        raise FitError(f"Leave one of {listed(readable)} empty. That input is then read from y.")
    why = "Only one input can be read from y. Give a value for each of the other inputs."
    curve = _Curve(result, free[0], held_beside(problem, free[0], held, why), level, uncertainty)
    name = problem.terms.target.column
    classes = problem.terms.classes
    return Calibration(
        curve.name,
        f"P({name} = {classes.positive})" if classes else name,
        problem.design.table[curve.name].kind,
        level,
        curve.held,
        tuple(curve.read(tuple(sample)) for sample in samples),
        tuple(curve.notes()),
    )


class _Curve:
    """The fit along x, on the scale that is fitted."""

    def __init__(
        self, result: Result, name: str, held: Point, level: float, uncertainty: float | None
    ) -> None:
        self.name, self.held = name, held
        self._result, self._problem, self._uncertainty = result, result.problem, uncertainty
        design, spec = result.problem.design, result.problem.spec
        self._is_binary = result.loss.is_binary
        self._why_no_interval = (
            result.why_no_inference if self._is_binary else result.why_no_prediction_interval
        )
        self._critical = math.nan if self._why_no_interval else result.critical_value(level)
        self._sigma = uncertainty_behind(design.table, spec.weights, design.terms.target.column)
        if uncertainty is not None and not (self._sigma and 0 < uncertainty < math.inf):
            raise FitError(
                "A reading's uncertainty must be above 0, and needs a fit that is weighted by an "
                "uncertainty column."
            )
        standards = design.table[name].values[design.training.part()]
        self._low, self._high = float(np.nanmin(standards)), float(np.nanmax(standards))
        self._width = self._high - self._low
        if not self._width:
            raise FitError(f"Every standard has the same {quoted(name)}, so it cannot be read.")
        beyond = self._width * np.geomspace(1e-3, _REACH, _OUTSIDE)
        parts = [
            np.linspace(self._low, self._high, _INSIDE),
            self._high + beyond,
            self._low - beyond,
        ]
        if self._high > 0 <= self._low:
            # Logarithms and reciprocals change most near zero.
            parts.append(self._high * np.geomspace(1e-30, 1, _OUTSIDE))
        grid = np.unique(np.concatenate(parts))
        fitted, variance = self._at(grid)
        is_usable = np.isfinite(fitted)
        self._grid, self._fitted, self._variance = (a[is_usable] for a in (grid, fitted, variance))
        if not is_usable.any():
            raise FitError("The model gives no prediction for these values of the other inputs.")

    def _at(self, x: Floats) -> tuple[Floats, Floats]:
        """z and, in units of the noise, its variance."""
        terms = self._problem.terms
        basis = terms.basis(values_along(self._problem, self.name, x, self.held))
        fitted = terms.evaluate(self._result.solution.shifted, basis)
        return fitted, variance_of_fit(self._problem, basis)

    def read(self, measured: tuple[float, ...]) -> Reading:
        z, mean = self._mean_of(measured)
        if math.isnan(z):
            return Reading(measured, mean, note="A reading of 0 or less has no logarithm.")
        inside = self._fitted[(self._grid >= self._low) & (self._grid <= self._high)]
        if not len(inside) or np.ptp(inside) <= 1e-13 * np.abs(inside).max():
            note = f"The fit is flat, so it says nothing about {quoted(self.name)}."
            return Reading(measured, mean, note=note)
        roots = self._crossings(lambda x: self._at(x)[0] > z, self._grid, self._fitted > z)
        # A change of sign at a pole or a jump is no solution.
        roots = roots[np.abs(self._at(roots)[0] - z) <= 1e-6 * np.ptp(inside) + 1e-9 * abs(z)]
        if not len(roots):
            return Reading(measured, mean, note="The fitted curve never reaches this value.")
        distances = np.maximum(self._low - roots, roots - self._high) / self._width
        within = roots[distances <= 1e-9].tolist()
        estimate = within[0] if within else float(roots[distances.argmin()])
        notes, kind = [], self._problem.design.table[self.name].kind
        if len(within) > 1:
            others = " and ".join(value_text(other, kind) for other in within[1:])
            notes.append(f"Not unique: the curve also has this value at {others}.")
        if not within:
            span = range_text(self._low, self._high, kind)
            notes.append(f"Extrapolates outside the standards, {span}.")
        low = high = error = math.nan
        if not self._why_no_interval:
            noise = self._noise(z, mean) / len(measured)
            low, high, has_more = self._interval(z, noise, estimate)
            error = self._std_error(noise, estimate)
            if self._disagree(measured, noise * len(measured)):
                notes.append("These readings vary far more than the standards do. Check them.")
            if math.isinf(low) or math.isinf(high):
                notes.append("The interval is unbounded: the slope here is too uncertain.")
            elif has_more and len(within) < 2:
                notes.append("Not unique: another part of the curve also agrees with this value.")
        rest = tuple(within[1:])
        return Reading(
            measured, mean, estimate, low, high, error, rest, not within, " ".join(notes)
        )

    def _mean_of(self, measured: tuple[float, ...]) -> tuple[float, float]:
        """On the scale that is fitted, and in the target's units."""
        values, target = np.array(measured, dtype=np.float64), self._problem.terms.target
        if not len(values) or not np.isfinite(values).all():
            raise FitError("Each reading must be a finite number.")
        if self._is_binary:
            if len(values) > 1 or not 0 < values[0] < 1:
                raise FitError("Give one probability between 0 and 1, such as 0.5.")
            return math.log(values[0] / (1 - values[0])), float(values[0])
        if target.log and values.min() <= 0:
            return math.nan, math.nan
        z = float(target.transform(values).mean())
        return z, math.exp(z) if target.log and len(values) > 1 else float(values.mean())

    def _noise(self, z: float, y: float) -> float:
        """1/w for one reading of `y`, which is `z` on the scale that is fitted."""
        if self._is_binary:
            return 0.0
        if self._sigma and self._uncertainty:
            return (self._uncertainty / (y if self._sigma[1] else 1)) ** 2
        return float(typical_noise(self._problem, z))

    def _disagree(self, measured: tuple[float, ...], noise: float) -> bool:
        """An F test of the replicates' variance against that of the standards."""
        from scipy.special import fdtrc

        expected = noise * self._result.error_scale**2
        if len(measured) < 2 or not expected:
            return False
        variance = self._problem.terms.target.transform(np.array(measured)).var(ddof=1)
        p = fdtrc(len(measured) - 1, self._result.df_of_tests, variance / expected)
        return bool(p < _DISAGREEMENT_P)

    def _interval(self, z: float, noise: float, estimate: float) -> tuple[float, float, bool]:
        """The ends around `estimate`, and whether other values within the standards agree too."""
        scale = self._critical * self._result.error_scale
        if not scale:
            return estimate, estimate, False

        def agrees(fitted: Floats, variance: Floats) -> Mask:
            return np.asarray(np.abs(fitted - z) <= scale * np.sqrt(noise + variance))

        place = int(np.searchsorted(self._grid, estimate))
        grid = np.insert(self._grid, place, estimate)
        holds = np.insert(agrees(self._fitted, self._variance), place, True)
        ends = self._crossings(lambda x: agrees(*self._at(x)), grid, holds)
        low = float(ends[ends < estimate].max(initial=-np.inf))
        high = float(ends[ends >= estimate].min(initial=np.inf))
        elsewhere = ((grid < low) | (grid > high)) & (grid >= self._low) & (grid <= self._high)
        if math.isinf(low) and grid[0] >= 0:
            # The curve has no value below 0, as with a square root.
            low = 0.0
        return low, high, bool((holds & elsewhere).any())

    def _std_error(self, noise: float, x: float) -> float:
        step = 1e-5 * (min(self._width, abs(x)) if self._grid[0] >= 0 else self._width)
        places = np.array([x - step, x, x + step])
        fitted, variance = self._at(places)
        with np.errstate(all="ignore"):
            slope = (fitted[2] - fitted[0]) / (places[2] - places[0])
            return float(self._result.error_scale * np.sqrt(noise + variance[1]) / np.abs(slope))

    @staticmethod
    def _crossings(test: Callable[[Floats], Mask], grid: Floats, known: Mask) -> Floats:
        """Where `test` changes, given that its values on `grid` are `known`."""
        before = np.flatnonzero(known[1:] != known[:-1])
        # Far from the data, round-off error can make many.
        nearest = np.argsort(np.abs(grid[before] - np.median(grid)))[:_MOST_ROOTS]
        before = np.sort(before[nearest])
        left, right, each = grid[before], grid[before + 1], np.arange(len(before))
        for _ in range(_ROUNDS if len(before) else 0):
            cuts = np.linspace(left, right, _CUTS + 1, axis=1)
            differs = test(cuts.ravel()).reshape(cuts.shape) != known[before, None]
            differs[:, 0], differs[:, -1] = False, True
            first = differs.argmax(axis=1)
            left, right = cuts[each, first - 1], cuts[each, first]
        return np.asarray((left + right) / 2)

    def notes(self) -> list[str]:
        problem, caveat = self._problem, caveat_of(self._result)
        notes = [caveat.sentence] if caveat else []
        if self.held:
            notes.append(f"The result assumes that {held_text(problem, self.held)}.")
        if problem.terms.target.log:
            notes.append("The mean of replicate readings is their geometric mean.")
        if self._why_no_interval:
            return [*notes, f"No interval. {self._why_no_interval}"]
        if self._is_binary:
            return [
                *notes,
                "Fieller's interval shows which input values could have this probability.",
            ]
        notes.append(
            "The interval uses Fieller's method. The noise of a reading is estimated from the "
            "standards."
        )
        if self._uncertainty:
            notes.append(f"Each reading is weighted as a standard with σ = {self._uncertainty:g}.")
        elif problem.spec.weights:
            notes.append("Each reading is weighted like the nearest standards.")
        if problem.spec.robust_errors:
            notes.append("The interval is classical: it assumes the same spread everywhere.")
        return notes
