"""Choose one unit or currency for a column of numbers or times."""

import math
import re
from collections import Counter
from dataclasses import replace

import numpy as np

from core.arrays import Floats
from core.data.cells.batch import DASHES
from core.data.cells.conventions import Convention
from core.data.cells.decisions.findings import Findings, gap, is_sorted
from core.data.cells.forms import CellFormat
from core.data.cells.numbers import sign_of
from core.data.cells.shapes import Shapes, shape_of
from core.data.cells.times import has_two_parts, read_seconds, time_form
from core.data.cells.units import (
    ANY_UNIT,
    MINOR_UNITS,
    PLAIN,
    distinct_units,
    factor,
    related_units,
    unit_named,
)

# Values separated by this many orders of magnitude are probably on different scales.
_APART = 2
_MAX_UNITS_OFFERED = 3
_DAY_HOURS = 24
_BRACKETED = re.compile(r"[(\[]\s*(\S+?)\s*[)\]]")


def decide_scale(found: Findings, convention: Convention) -> Convention:
    tally = found.tally
    convention = replace(convention, dash_is_zero=_dash_is_zero(found))
    if tally.counts[CellFormat.TIME] > tally.bare_numbers:
        return _as_times(found, convention)
    _check_labels(found)
    return replace(convention, unit=found.override.unit or _unit(found))


def _digits_by(sizes: Counter[tuple[str, int]]) -> dict[str, set[int]]:
    """Return the orders of magnitude of each unit or label, most common first."""
    cells, digits = Counter[str](), dict[str, set[int]]()
    for (name, size), amount in sizes.items():
        cells[name] += amount
        digits.setdefault(name, set()).add(size)
    return {name: digits[name] for name, _ in cells.most_common()}


def _unit(found: Findings) -> str:
    tally = found.tally
    examples, digits = tally.examples, _digits_by(tally.units)
    bare = digits.pop("", set())
    labels = _digits_by(tally.labels)
    for label in labels.keys() & MINOR_UNITS.keys():
        # "p" is a flag rather than pence if there are other flags or the magnitudes are the same.
        is_larger = min(labels[label]) > max(labels.get("", {99}))
        if labels.keys() <= {"", label} and (is_larger or any(map(_is_money, digits))):
            digits[MINOR_UNITS[label]] = labels[label]
    units = distinct_units(digits)
    if not units:
        return ""
    unit = units[0]
    cells = [*(examples.get(each, "") for each in units[:4]), examples.get("", "")]
    if len(units) > 1:
        targets = [PLAIN] * (factor(unit, PLAIN) is not None) + units[:_MAX_UNITS_OFFERED]
        targets.append(ANY_UNIT)
    elif bare and _is_other_scale(found, unit, digits[unit], bare):
        targets = _units_for_bare(unit, digits[unit], bare, found.override.name)
    else:
        if unit == "%":
            found.note("percent")
        elif tally.counts[CellFormat.MEASURE]:
            found.note("unit_left_off", cell=examples[unit])
        return unit
    settings = [f"unit:{target}" for target in targets]
    found.ask("mixed_scales", settings, cells, examples=tuple(filter(None, cells)))
    return targets[0]


def _is_money(unit: str) -> bool:
    return sign_of(unit) not in ("", "%")


def _is_other_scale(found: Findings, unit: str, digits: set[int], bare: set[int]) -> bool:
    """Return whether the numbers without a unit may be in a different unit from `unit`."""
    tally = found.tally
    if unit == "%":
        return 0 in bare
    if factor(unit, PLAIN) or unit in MINOR_UNITS.values() or gap(bare, digits) >= _APART:
        return True
    # A unit on few cells usually marks an exception, but accounts show it in the first row only.
    cells = sum(amount for (own, _), amount in tally.units.items() if own == unit)
    is_first = _is_money(unit) and tally.examples[unit] == next(iter(tally.levels), "")
    is_in_name = unit in map(unit_named, re.findall(r"[^\W\d_]+|[$£€¥]", found.override.name))
    is_flag = len(unit) == 1 and tally.counts[CellFormat.FLAGGED] > 0
    return 2 * cells < tally.numbers and not (is_first or is_in_name or is_flag)


def _units_for_bare(unit: str, digits: set[int], bare: set[int], name: str) -> list[str]:
    """Return the units to offer for the numbers that have none.

    The first applies until the user answers, so it is never a guess: it leaves the values as
    written, unless the name states a unit in brackets, as "Weight (g)" does.
    """

    def distance(other: str) -> float:
        shift = math.log10(factor(unit, other) or 1)
        return gap(bare, {max(0, each + round(shift)) for each in digits}) + 2 * (shift % 1 > 1e-9)

    if factor(unit, PLAIN):
        return [PLAIN, ANY_UNIT]
    others = sorted(related_units(unit), key=distance)
    if not others or (_is_money(unit) and unit != "¢"):
        return [ANY_UNIT, PLAIN]
    stated = [each for each in map(unit_named, _BRACKETED.findall(name)) if each in others]
    return list(dict.fromkeys([*stated, unit, *others]))[: _MAX_UNITS_OFFERED + 1]


def _check_labels(found: Findings) -> None:
    """Ask if a label goes with a different magnitude, as in "3 dozen", since it may be a unit."""
    tally = found.tally
    cell = tally.examples.get(CellFormat.LABELLED) or tally.examples.get(CellFormat.FLAGGED)
    if cell is None:
        return
    usual, *others = _digits_by(tally.labels).values() or [set[int]()]
    is_apart = any(gap(usual, each) >= _APART for each in others)
    if is_apart and tally.counts[CellFormat.FLAGGED] and not found.override.kind:
        found.ask("labels_or_numbers", ["number", "text"], [cell, *tally.levels])
    else:
        found.note("label_left_off", *["text"] * (not found.override.kind), cell=cell)


def _dash_is_zero(found: Findings) -> bool:
    """Return whether a dash means zero, as in accounting formats, rather than missing."""
    tally = found.tally
    dash = next((each for each in DASHES if tally.marks[each] or tally.words[each]), None)
    if found.override.dash_is_zero is not None or dash is None:
        return bool(found.override.dash_is_zero)
    is_accounts = found.context.has_accounting_zeros or any(_is_money(u) for u, _ in tally.units)
    is_accounts |= dash.isalpha() or any(level.startswith("(") for level in tally.levels)
    shows_zeros = any(not level.strip("0.,$£€ ") for level in tally.levels)
    if is_accounts and not shows_zeros:
        found.ask("dash", ["dash-zero", "dash-missing"], [dash, *tally.levels])
    return is_accounts and not shows_zeros


def _as_times(found: Findings, convention: Convention) -> Convention:
    tally, override = found.tally, found.override
    hours = read_seconds(Shapes(tally.times), minutes_first=False) / 3600
    forms = (time_form(shape_of(text)) for text in tally.times)
    is_short = np.array([form is not None and has_two_parts(form) for form in forms])
    minutes_first = override.minutes_first
    if minutes_first is None:
        minutes_first = _starts_with_minutes(found, hours[is_short], hours[~is_short])
    has_hours = tally.counts[CellFormat.HOURS] or (is_short.any() and not minutes_first)
    unit = override.unit if override.unit in ("h", "min", "s") else "h" if has_hours else "min"
    day_start, day_length = override.day_start, override.day_length or _DAY_HOURS
    if day_start is None and has_hours and not minutes_first:
        day_start, day_length = _afternoon_start(found, hours), _DAY_HOURS // 2
        if not day_start:
            day_start, day_length = _day_start(found, hours), _DAY_HOURS
    alternatives = ["minutes-seconds"] * bool(is_short.all() and not minutes_first)
    code = {"h": "times_in_hours", "min": "times_in_minutes", "s": "times_in_seconds"}[unit]
    found.note(code, *alternatives * (override.minutes_first is None))
    return replace(
        convention,
        is_time=True,
        unit=unit,
        minutes_first=minutes_first,
        day_start=day_start or 0,
        day_length=day_length,
    )


def _starts_with_minutes(found: Findings, short: Floats, full: Floats) -> bool:
    """Return whether 59:30 is minutes and seconds. `short` has such times parsed as hours."""
    if not len(short):
        return False
    if not len(full):
        return bool(short.max() > _DAY_HOURS)
    as_hours, as_minutes = (
        abs(math.log((abs(np.median(values)) + 1e-3) / (abs(np.median(full)) + 1e-3)))
        for values in (short, short / 60)
    )
    is_minutes = as_minutes < as_hours
    if min(as_hours, as_minutes) > math.log(4):
        settings = ["minutes-seconds", "hours-minutes"][:: 1 if is_minutes else -1]
        found.ask(
            "time_parts", settings, [found.tally.examples[CellFormat.TWO_PARTS], *found.tally.times]
        )
    return is_minutes


def _afternoon_start(found: Findings, hours: Floats) -> int:
    """Return the starting hour if times wrap on a 12-hour clock (12:30, 1:00), else 0."""
    start = math.floor(float(hours[0]))
    is_wrapped = hours.min() >= 1 and hours.max() < 13 and not is_sorted(hours)
    later = hours + 12 * (hours < start)
    if not (is_wrapped and len(hours) > 4 and is_sorted(later, rising=True)):
        return 0
    # The interval across noon must be similar to the others.
    if np.diff(later)[np.diff(hours).argmin()] > 2 * np.median(np.diff(later)):
        return 0
    found.note("past_noon", "day-from:0", cell=found.tally.times[int(hours.argmin())])
    return start


def _day_start(found: Findings, hours: Floats) -> int:
    """Return the start of the day for times that cross midnight: the middle of the longest gap."""
    if len(hours) < 3 or hours.min() < 0 or hours.max() >= _DAY_HOURS or is_sorted(hours):
        return 0
    ordered = np.sort(hours)
    intervals, over_midnight = np.diff(ordered), ordered[0] + _DAY_HOURS - ordered[-1]
    longest = int(intervals.argmax())
    start = int(np.rint(ordered[longest] + intervals[longest] / 2))
    if intervals[longest] < max(3, 2 * over_midnight):
        return 0
    cell = found.tally.times[int(hours.argmin())]
    if is_sorted(hours + _DAY_HOURS * (hours < start)):
        found.note("past_midnight", "day-from:0", cell=cell)
    elif intervals[longest] >= _DAY_HOURS / 3:
        found.ask("midnight", [f"day-from:{start}", "day-from:0"], [cell, *found.tally.times])
    else:
        return 0
    return start
