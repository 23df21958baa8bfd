"""Times of day and durations, such as 09:50, 1:05 PM, 4:35.2 and 1h 30m."""

import re
from functools import lru_cache

import numpy as np

from core.arrays import Floats, Indices
from core.data.cells.shapes import Shapes

_SECONDS = r"(?P<second>\d\d?)(?:[.,](?P<fraction>\d{1,9}))?"
_TIMES = [
    re.compile(pattern, re.IGNORECASE)
    for pattern in (
        rf"(?P<hour>\d\d?)(?:[:.](?P<minute>\d\d)(?::{_SECONDS})?)?\s?(?P<half>[ap])\.?m\.?",
        rf"(?P<sign>-)?(?:(?P<day>\d+) days?,? )?(?P<hour>\d{{1,4}}):(?P<minute>\d\d):{_SECONDS}",
        r"(?P<minute>\d{1,3}):(?P<second>\d\d)[.,](?P<fraction>\d{1,9})",
        # Hours and minutes, or minutes and seconds.
        r"(?P<sign>-)?(?P<first>\d{1,3}):(?P<last>\d\d)",
        r"(?P<hour>\d\d?):(?P<minute>\d\d) ?(?:h|hrs|Uhr)",
        r"(?P<hour>\d\d?)h(?P<minute>\d\d)",
        r"(?=\D*\d+[^\d.,]+\d|PT)(?:PT)?(?:(?P<day>\d+) ?d(?:ays?)?,? ?)?"
        r"(?:(?P<hour>\d+) ?h(?:(?:ou)?rs?)?,? ?)?(?:(?P<minute>\d+) ?m(?:in(?:ute)?s?)?,? ?)?"
        rf"(?:{_SECONDS} ?s(?:ec(?:ond)?s?)?)?",
    )
]
_LONGEST = 40
_PART_SECONDS = {"day": 86_400, "hour": 3600, "minute": 60, "second": 1}


@lru_cache(maxsize=4096)
def time_form(shape: str) -> re.Match[str] | None:
    """Match `shape` against the time patterns. Return None if it is not a time."""
    if len(shape) > _LONGEST or not ("9" in shape or "0" in shape):
        return None
    return next(filter(None, (pattern.fullmatch(shape) for pattern in _TIMES)), None)


def has_two_parts(form: re.Match[str]) -> bool:
    return "first" in form.groupdict()


def has_hours(form: re.Match[str]) -> bool:
    return bool(form.groupdict().get("hour") or form.groupdict().get("day"))


def read_seconds(shapes: Shapes, *, minutes_first: bool) -> Floats:
    """Return each time in seconds, or NaN. `minutes_first` reads 4:35 as minutes and seconds."""
    values = np.full(len(shapes.ids), np.nan)
    for shape, name in enumerate(shapes.names):
        if form := time_form(name):
            members = shapes.members(shape)
            values[members] = _seconds(shapes, members, form, minutes_first)
    return values


def _seconds(shapes: Shapes, members: Indices, form: re.Match[str], minutes_first: bool) -> Floats:
    found = {name: text for name, text in form.groupdict().items() if text}
    parts = {
        name: shapes.integers(members, range(*form.span(name))[:15])
        for name, text in found.items()
        if text.isdigit()
    }
    if has_two_parts(form):
        names = ("minute", "second") if minutes_first else ("hour", "minute")
        parts = dict(zip(names, parts.values(), strict=True))
    exists = np.ones(len(members), bool)
    if "half" in found:
        exists &= parts["hour"] <= 12
        parts["hour"] = parts["hour"] % 12 + 12 * (found["half"].lower() == "p")
    names_in_order = [name for name in _PART_SECONDS if name in parts]
    seconds = np.zeros(len(members))
    for name in names_in_order:
        seconds += parts[name] * float(_PART_SECONDS[name])
        exists &= name == names_in_order[0] or parts[name] < 60
    if "fraction" in parts:
        seconds += parts["fraction"] / 10 ** len(found["fraction"])
    return np.where(exists, -seconds if "sign" in found else seconds, np.nan)
