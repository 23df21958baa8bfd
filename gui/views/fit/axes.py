"""The range and the label of an axis: those that suit the data, and the user's own."""

from collections.abc import Iterable
from dataclasses import replace

import numpy as np

from core.present.plots.dimensions import AxisKind, Dimension
from core.present.plots.figure import ColumnSetup
from gui.plotting.scales import Scale

_MARGIN = 0.06
# Something that is not data may widen an axis by this share of the data's own range.
_MOST_WIDENING = 0.6


def scale_of(dimension: Dimension, may: Iterable[float] = (), must: Iterable[float] = ()) -> Scale:
    # Beyond this, the width of an axis would overflow.
    low, high = np.clip([dimension.low, dimension.high], -1e300, 1e300).tolist()
    if np.isnan(low):
        low, high = 0.0, 10.0
    elif low == high:
        low, high = low - (abs(low) or 2) / 2, high + (abs(high) or 2) / 2
    reach = _MOST_WIDENING * (high - low)
    values = [low, high, *(value for value in may if low - reach <= value <= high + reach)]
    values += [value for value in must if abs(value) < 1e300]
    low, high = float(min(values)), float(max(values))
    margin = max(_MARGIN * (high - low), 2e-15 * abs(high))
    kinds = dimension.dates, dimension.levels, dimension.kind is AxisKind.LOG, dimension.classes
    return Scale(dimension.title(), low - margin, high + margin, *kinds)


def as_set_up(scale: Scale, dimension: Dimension, setup: ColumnSetup) -> Scale:
    """With the user's label, and those of the user's ends that the axis can show."""
    width = scale.high - scale.low
    scale = replace(scale, title=dimension.title(setup.label))
    ends = dimension.place(np.array([setup.low, setup.high], float)).tolist()
    has_low, has_high = (abs(end) < 1e300 and not dimension.levels for end in ends)
    low, high = ends[0] if has_low else scale.low, ends[1] if has_high else scale.high
    if low >= high and has_low != has_high:
        low, high = (low, low + width) if has_low else (high - width, high)
    is_usable = high - low > max(1e-14 * max(abs(low), abs(high)), 1e-290)
    return replace(scale, low=low, high=high) if is_usable else scale
