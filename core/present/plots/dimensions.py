"""A column along an axis, and the place on that axis of each of its values."""

from dataclasses import dataclass, replace
from enum import StrEnum

import numpy as np

from core.arrays import Floats, Indices

# Points of one level are jittered this far to either side, so that they do not pile up.
FAN = 0.22
_GOLDEN = (5**0.5 - 1) / 2


class AxisKind(StrEnum):
    LINEAR = "linear"
    # Both place a value at its natural logarithm. The ticks show the value, or that logarithm.
    LOG = "log"
    LN = "ln"


@dataclass(frozen=True, eq=False)
class Dimension:
    """Levels stand at 0, 1, 2 …"""

    name: str
    # Each point's place on the axis.
    values: Floats
    # The range of the places, less excluded ones that are far off; NaN if there are none.
    low: float = np.nan
    high: float = np.nan
    dates: bool = False
    levels: tuple[str, ...] = ()
    # The model takes its logarithm, so only values above zero make sense.
    logged: bool = False
    kind: AxisKind = AxisKind.LINEAR
    can_be_log: bool = False
    # For a probability, the classes at 0 and at 1.
    classes: tuple[str, ...] = ()

    @classmethod
    def of_levels(cls, name: str, places: Floats, levels: tuple[str, ...]) -> "Dimension":
        values = places + FAN * jitter(len(places))
        return cls(name, values, -0.4, max(len(levels), 1) - 0.6, levels=levels)

    @property
    def is_log(self) -> bool:
        return self.kind is not AxisKind.LINEAR

    def title(self, label: str = "") -> str:
        """The user's `label` stands as typed, unless the ticks show its logarithm."""
        if self.kind is AxisKind.LN:
            return f"ln({label or self.name})"
        if self.classes:
            return label or f"P({self.name} = {self.classes[1]})"
        return label or self.name + " (log scale)" * self.is_log

    def place(self, values: Floats) -> Floats:
        """On a log axis, NaN for a negative value."""
        with np.errstate(all="ignore"):
            return np.log(values) if self.is_log else values

    def place_ends(self, values: Floats) -> Floats:
        """On a log axis, a bar or a band that reaches zero runs off the end."""
        return self.place(np.maximum(values, 0) if self.is_log else values)

    def value_at(self, places: Floats) -> Floats:
        with np.errstate(over="ignore"):
            return np.exp(places) if self.is_log else places

    def with_kind(self, wanted: object, used: Indices) -> "Dimension":
        """On the axis wanted, if the `used` points allow it. A logged column's default is log."""
        values = only(self.values, used)
        if self.dates or not (self.can_be_log and len(values) and values.min() > 0):
            return replace(self, can_be_log=False)
        default = AxisKind.LOG if self.logged else AxisKind.LINEAR
        chosen = replace(self, kind=next((kind for kind in AxisKind if kind == wanted), default))
        return replace(chosen, values=chosen.place(self.values))

    def with_range(self, drawn: Indices, used: Indices) -> "Dimension":
        """An excluded row stays in view, unless it lies far outside the range of those `used`."""
        seen = only(self.values, drawn)
        if 1 < len(used) < len(drawn):
            low, high = self.values[used].min(), self.values[used].max()
            with np.errstate(over="ignore"):
                seen = seen[(seen >= low - (high - low)) & (seen <= high + (high - low))]
        if self.levels or not len(seen):
            return self
        return replace(self, low=float(seen.min()), high=float(seen.max()))


def jitter(points: int) -> Floats:
    """An offset between −1 and 1 for each point, the same each time."""
    return np.asarray(2 * ((0.5 + np.arange(points) * _GOLDEN) % 1) - 1)


def only(values: Floats, points: Indices) -> Floats:
    """The values of these ascending points, without a copy if they are all."""
    return values if len(points) == len(values) else values[points]
