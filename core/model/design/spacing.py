"""How a series is spaced in time, and the periods that continue it."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

import numpy as np
from numpy.typing import NDArray

from core.arrays import Floats
from core.data.table import Kind
from core.model.design.stated import DAYS_IN, FIRST_DAY, LAST_DAY
from core.wording import count, number

Integers = NDArray[np.int64]
# The spacing is that of the latest times.
_RECENT = 2000
# Dates are compared in whole milliseconds.
_DAY = 86_400_000
# A series is regular if it has at least this share of the periods that its spacing gives.
_LEAST_FILLED = 0.6
_LARGEST_GRID = 200_000


@dataclass(frozen=True, eq=False)
class Spacing:
    # "monthly, on the last day of the month"
    description: str
    # The times of so many periods after the last.
    following: Callable[[int], Floats]
    # The usual step, in days for dates.
    step: float
    # How many of the recent periods have no row. None if the times are irregular.
    gaps: int | None = 0


def spacing_of(times: Floats, kind: Kind) -> Spacing | None:
    """None unless there are two different times. They may repeat, and be in any order."""
    recent = np.unique(times[np.isfinite(times)])[-_RECENT:]
    if kind is not Kind.DATE:
        return _of_numbers(recent) if len(recent) > 1 else None
    recent = recent[(recent >= FIRST_DAY) & (recent <= LAST_DAY)]
    ticks = np.unique(np.rint(recent * _DAY).astype(np.int64))
    if len(ticks) < 2:
        return None
    return _by_months(ticks) or _by_steps(ticks) or _about_monthly(ticks) or _irregular(ticks)


def _of_numbers(times: Floats) -> Spacing:
    steps = np.diff(times)
    usual = float(np.sort(steps)[(len(steps) - 1) // 2])
    multiples = np.rint(steps / usual)
    # Decimal years are rounded, so their steps differ a little.
    is_regular = bool((np.abs(steps / usual - multiples) < 0.1).all() and multiples.min() > 0)
    step = float(f"{np.ptp(times) / multiples.sum() if is_regular else usual:.10g}")

    def following(periods: int) -> Floats:
        return np.array([float(f"{times[-1] + k * step:.15g}") for k in range(1, periods + 1)])

    gaps = int(multiples.sum()) - len(steps) if is_regular else None
    return Spacing(f"in steps of {number(step)}", following, step, gaps)


def _month_of(ticks: Integers) -> Integers:
    return (ticks // _DAY).astype("datetime64[D]").astype("datetime64[M]").astype(np.int64)


def _first_day(months: Integers) -> Integers:
    return months.astype("datetime64[M]").astype("datetime64[D]").astype(np.int64)


def _weekday(ticks: Integers) -> Integers:
    """0 for Monday."""
    return (ticks // _DAY + 3) % 7


def _on_day(day: int, months: Integers) -> Integers:
    """Days since 1970. A month that is too short gives its last day."""
    return np.minimum(_first_day(months) + day - 1, _first_day(months + 1) - 1)


def _rolled(day: int, weekmask: str, skipped: int, months: Integers) -> Integers:
    """The first of the days in `weekmask` from the 1st, or the last up to the 31st."""
    days = _on_day(day, months).astype("datetime64[D]")
    if day == 1:
        return np.busday_offset(days, skipped, "forward", weekmask).astype(np.int64)
    return np.busday_offset(days, 0, "backward", weekmask).astype(np.int64)


def _by_months(ticks: Integers) -> Spacing | None:
    months, days = _month_of(ticks), ticks // _DAY
    if np.diff(months).min() < 1 or np.ptp(ticks % _DAY):
        return None
    places = days - _first_day(months) + 1
    day, week = int(places.max()), int(places[-1] - 1) // 7
    weekday = "".join("01"[int(each == _weekday(ticks)[-1])] for each in range(7))
    rules = {
        "on the last day of the month": partial(_on_day, 31),
        f"on day {day} of the month": partial(_on_day, day),
        "on the last weekday of the month": partial(_rolled, 31, "1111100", 0),
        "on the first weekday of the month": partial(_rolled, 1, "1111100", 0),
    }
    # Steps of four weeks also keep to one day of the week.
    if (np.diff(days) != 28).any():
        rules["on the same day of the same week"] = partial(_rolled, 1, weekday, min(week, 3))
        rules["on the same day of the last week"] = partial(_rolled, 31, weekday, 0)
    found = (_monthly(ticks, t, rule) for t, rule in rules.items() if (rule(months) == days).all())
    return next(found, None)


def _about_monthly(ticks: Integers) -> Spacing | None:
    """One row in each month, on a day that varies."""
    months = _month_of(ticks)
    steps = np.diff(months)
    if steps.min() < 1 or np.mean(steps == steps.min()) < _LEAST_FILLED:
        return None
    day = int(np.median(ticks // _DAY - _first_day(months))) + 1
    return _monthly(ticks, f"on day {day}, the usual day of the month", partial(_on_day, day))


def _monthly(ticks: Integers, when: str, rule: Callable[[Integers], Integers]) -> Spacing | None:
    months = _month_of(ticks)
    stride = int(np.gcd.reduce(np.diff(months)))
    grid = _Grid(months, stride, {"months": lambda each: each % 12})
    if not grid.is_filled:
        return None
    names = {1: "monthly", 3: "quarterly", 12: "yearly"}
    every = f"every {stride} months" if stride % 12 else f"every {stride // 12} years"
    text = names.get(stride, every) + " in the same months" * bool(grid.skipped)

    def following(periods: int) -> Floats:
        return np.asarray(rule(grid.following(periods)) + ticks[-1] % _DAY / _DAY)

    return Spacing(f"{text}, {when}", following, stride * DAYS_IN["month"], grid.gaps)


def _by_steps(ticks: Integers) -> Spacing | None:
    step = int(np.gcd.reduce(np.diff(ticks)))
    if np.ptp(ticks) // step > _LARGEST_GRID:
        return None
    parts: dict[str, Callable[[Integers], Integers]] = {}
    if _DAY % step == 0:
        parts = {"days": _weekday, "times": lambda each: each % _DAY}
    grid = _Grid(ticks, step, parts)
    if not grid.is_filled:
        return None
    text = _every(step)
    if days := grid.skipped.get("days"):
        text += ", Monday to Friday" if days == [5, 6] else ", on the same days of the week"
    text += ", at the same times of day" * ("times" in grid.skipped)
    return Spacing(text, lambda periods: grid.following(periods) / _DAY, step / _DAY, grid.gaps)


def _irregular(ticks: Integers) -> Spacing:
    usual = float(np.median(np.diff(ticks)))
    unit = next(each for each in (_DAY, 3_600_000, 60_000, 1000, 1) if usual >= 0.95 * each)
    # Whole days stay whole. Otherwise the step is rounded only if it is near a whole unit.
    if (ticks % _DAY).any() and abs(usual / unit - round(usual / unit)) > 0.05:
        unit = min(unit, 1000)
    step = round(usual / unit) * unit

    def following(periods: int) -> Floats:
        return np.asarray((ticks[-1] + step * np.arange(1.0, periods + 1)) / _DAY)

    return Spacing(_every(step), following, step / _DAY, None)


def _every(step: int) -> str:
    units = {"week": 7 * _DAY, "day": _DAY, "hour": 3_600_000, "minute": 60_000, "second": 1000}
    name, size = next(
        ((n, size) for n, size in units.items() if step % size == 0), ("second", 1000)
    )
    if step == size:
        return {"week": "weekly", "day": "daily", "hour": "hourly"}.get(name, f"every {name}")
    return (
        f"every {number(step / size, 6)} {name}s"
        if step % size
        else f"every {count(step // size, name)}"
    )


class _Grid:
    """Even steps through `seen`, less the parts of a cycle that are always passed over."""

    def __init__(
        self, seen: Integers, step: int, parts: dict[str, Callable[[Integers], Integers]]
    ) -> None:
        self._last, self._step, self._parts = int(seen[-1]), step, parts
        whole = np.arange(seen[0], seen[-1] + 1, step)
        self.skipped: dict[str, list[int]] = {}
        for name, part in parts.items():
            # Count each pass over a weekday once, however many steps it takes.
            passes = part(np.unique(whole // _DAY) * _DAY if name == "days" else whole)
            values, times = np.unique(passes[~np.isin(passes, part(seen))], return_counts=True)
            is_weekend = name == "days" and values.tolist() == [5, 6]
            # Once could be a gap, unless it is a weekend.
            if is_weekend or (times > 1).any():
                self.skipped[name] = values.tolist()
        self.gaps = len(self._kept(whole)) - len(seen)
        self.is_filled = len(seen) >= _LEAST_FILLED * (len(seen) + self.gaps)
        # A few scattered times are no pattern: each kept part of the cycle must recur.
        for name in self.skipped.keys() - {"days"}:
            self.is_filled &= len(seen) >= 1.5 * len(np.unique(parts[name](seen)))

    def _kept(self, times: Integers) -> Integers:
        for name, values in self.skipped.items():
            times = times[~np.isin(self._parts[name](times), values)]
        return times

    def following(self, periods: int) -> Integers:
        found, start = np.empty(0, np.int64), self._last
        while len(found) < periods:
            times = start + self._step * np.arange(1, periods + 1001)
            found, start = np.append(found, self._kept(times)), int(times[-1])
        return found[:periods]
