"""The scale of an axis (numbers, logarithms, dates, categories or probabilities) and its ticks."""

import math
from dataclasses import dataclass
from datetime import timedelta

import numpy as np

from core.data.table import EPOCH
from gui.plotting.ticks import log_ticks, round_ticks, tick_labels

Ticks = list[tuple[float, str]]
_LONGEST_CLASS = 14
_CALENDAR_DAYS = (-719_000, 2_932_000)
_DAY_STRIDES = (*(minutes / 1440 for minutes in (1, 5, 15, 60, 180, 360, 720)), 1, 2, 7, 14)


@dataclass(frozen=True)
class Scale:
    """`title` is plain text. Dates are days since 1970, and levels are at 0, 1, 2 …"""

    title: str
    low: float
    high: float
    dates: bool = False
    levels: tuple[str, ...] = ()
    # Places are natural logarithms, and the ticks show the values.
    log: bool = False
    # For a probability, the names of the classes at 0 and at 1.
    classes: tuple[str, ...] = ()

    def ticks(self, max_ticks: float) -> Ticks:
        low, high = self.low, self.high
        if self.levels:
            positions = range(max(0, math.ceil(low)), min(len(self.levels), math.floor(high) + 1))
            stride = max(1, math.ceil(len(positions) / max(3 * max_ticks, 1)))
            return [(position, self.levels[position]) for position in positions[::stride]]
        if self.dates and _CALENDAR_DAYS[0] < low < high < _CALENDAR_DAYS[1]:
            return _date_ticks(low, high, max(max_ticks, 2.5))
        if self.log:
            return _log_ticks(low, high, max_ticks)
        spacing, values = round_ticks(low, high, max_ticks)
        ticks = list(zip(values, tick_labels(values, spacing), strict=True))
        if not self.classes:
            return ticks
        names = {float(end): _class_label(name, end) for end, name in enumerate(self.classes)}
        return [(value, names.get(value, text)) for value, text in ticks]


def _class_label(name: str, probability: int) -> str:
    """A class named by a number, as in 1 and 2, must not pass for a probability."""
    name = name if len(name) <= _LONGEST_CLASS else name[: _LONGEST_CLASS - 1] + "…"
    return name if name == str(probability) else f"{name}: {probability}"


def _log_ticks(low: float, high: float, max_ticks: float) -> Ticks:
    spacing, powers = log_ticks(low / math.log(10), high / math.log(10), 1.2 * max_ticks)
    values = [float(f"{10.0**power:.14g}") for power in powers]
    if spacing < 1:
        texts = tick_labels(values, values[1] - values[0] if len(values) > 1 else spacing)
    else:
        texts = [tick_labels([value], value)[0] for value in values]
    return list(zip(map(math.log, values), texts, strict=True))


def _date_ticks(low: float, high: float, max_ticks: float) -> Ticks:
    raw_step = (high - low) / max_ticks
    if raw_step <= _DAY_STRIDES[-1]:
        stride = next(stride for stride in _DAY_STRIDES if stride >= raw_step)
        days = np.arange(math.ceil(low / stride), math.floor(high / stride) + 1) * stride
        pattern = "%Y-%m-%d" if stride >= 1 else "%d %b %H:%M"
    else:
        years = round_ticks(low / 365.25, high / 365.25, max_ticks)[0]
        stride = next((months for months in (1, 2, 3, 6) if 31 * months >= raw_step), 0)
        first, last = np.array([low, high]).astype("datetime64[D]").astype("datetime64[M]")
        months = np.arange(first, last + 1)
        months = months[(months.astype(int) + 1970 * 12) % (stride or 12 * max(1, years)) == 0]
        days = months.astype("datetime64[D]").astype(float)
        pattern = "%b %Y" if stride else "%Y"
    return [
        (day, (EPOCH + timedelta(seconds=round(day * 86_400))).strftime(pattern))
        for day in days.tolist()
        if low <= day <= high
    ]


def chosen_range(stored: dict[str, object], axes: object) -> list[float] | None:
    """Left, right, bottom and top from a view key, if the user panned or zoomed on these axes."""
    match stored.get("ends"):
        case [float(left), float(right), float(bottom), float(top)] if (
            stored.get("axes") == axes
            and -1e305 < left < right < 1e305
            and -1e305 < bottom < top < 1e305
        ):
            return [left, right, bottom, top]
    return None
