"""The charts beside the fan of fits."""

import math
from dataclasses import dataclass

import numpy as np

from core.arrays import Floats, Indices, Mask
from core.sampling.bias_variance import Decomposition

_MOST_BARS = 70
# From this many values on, they decide the width of the bars.
_ENOUGH = 30
_BARS_PER_DEVIATION = 2.7
# In deviations from the middle: how far the axis reaches at least, and at most.
_LEAST_REACH, _MOST_REACH = 3.6, 12.0


@dataclass(frozen=True, eq=False)
class Histogram:
    label: str
    edges: Floats
    counts: Indices
    # Those of `counts` that are singled out.
    marked: Indices
    # The true or observed value.
    reference: float | None
    latest: float
    # How many values lie beyond the axis.
    beyond: int
    # The ends of the middle `level` of the values, once there are enough.
    interval: tuple[float, float] | None = None
    level: float = math.nan


@dataclass(frozen=True, eq=False)
class IntervalChart:
    """The latest samples' intervals."""

    label: str
    # The samples' numbers, from 1.
    numbers: Indices
    centres: Floats
    margins: Floats
    misses: Mask
    reference: float
    low: float
    high: float


@dataclass(frozen=True, eq=False)
class TradeOff:
    """The error at each degree or λ."""

    # A key of `VARIED`.
    varied: str
    values: Floats
    errors: tuple[Decomposition, ...]
    # The model's own value, if it is among `values`.
    current: int | None
    has_truth: bool

    @property
    def best(self) -> int | None:
        totals = np.array([each.total for each in self.errors])
        return int(np.nanargmin(totals)) if np.isfinite(totals).any() else None


def axis_range(values: Floats, anchors: list[float], deviation: float) -> tuple[float, float]:
    """Around the first of `anchors`, and with room for the others and for all but wild values.

    `deviation` is that of samples as large as the table, so that larger ones look narrower.
    """
    ends = list(anchors)
    if deviation > 0:
        ends += [anchors[0] - _LEAST_REACH * deviation, anchors[0] + _LEAST_REACH * deviation]
    if len(values):
        middle = float(np.median(values))
        distances = np.abs(values - middle)
        tame = values[distances <= _MOST_REACH * np.quantile(distances, 0.8, method="higher")]
        ends += [tame.min(), tame.max()]
    low, high = min(ends), max(ends)
    least = 1e-6 * max(abs(low), abs(high)) or 1.0
    return (low, high) if high - low > least else (low - 1e4 * least, high + 1e4 * least)


def histogram(
    label: str,
    values: Floats,
    ends: tuple[float, float],
    deviation: float,
    reference: float | None,
    marked: Mask | None = None,
) -> Histogram:
    """`deviation` is a guess, which sizes the bars while there are few values."""
    low, high = ends
    known = values[np.isfinite(values)]
    if len(known) >= _ENOUGH:
        deviation = float(np.subtract(*np.quantile(known, [0.84, 0.16]))) / 2
    width = deviation / _BARS_PER_DEVIATION if deviation > 0 else (high - low) / 20
    width = _round(min(max(width, (high - low) / _MOST_BARS), (high - low) / 12))
    first, last = (round(end / width) for end in ends)
    edges = (np.arange(first, last + 2) - 0.5) * width
    counts = np.histogram(known, edges)[0]
    singled = np.histogram(known[:0] if marked is None else values[marked], edges)[0]
    latest = float(values[-1]) if len(values) else math.nan
    return Histogram(label, edges, counts, singled, reference, latest, len(known) - counts.sum())


def _round(width: float) -> float:
    unit = 10.0 ** math.floor(math.log10(width))
    return unit * min((1, 2, 2.5, 4, 5, 10), key=lambda step: abs(math.log(step * unit / width)))
