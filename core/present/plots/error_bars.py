"""Error bars: the spread of replicates around their mean, or each row's stated uncertainty."""

from dataclasses import dataclass
from enum import StrEnum

import numpy as np

from core.arrays import Floats, Indices

# More bars than this would hide each other.
MOST_BARS = 400
# Replicates that were planned come a few to each of a few values. Others are ties by chance.
_MOST_PLANNED_VALUES, _MOST_PLANNED_REPLICATES = 40, 12


class Bars(StrEnum):
    NONE = "none"
    SD = "sd"
    SE = "se"
    UNCERTAINTY = "uncertainty"


@dataclass(frozen=True, eq=False)
class Replicates:
    """The sets of rows that share a value of the input, and a group if there are groups."""

    x: Floats
    groups: Indices
    counts: Indices
    means: Floats
    # Dividing by n − 1; NaN for a single row.
    sd: Floats

    @classmethod
    def of(cls, x: Floats, y: Floats, groups: Indices) -> "Replicates | None":
        """None if no value repeats, or if there are too many values to draw."""
        # Most long columns show at a glance that they have too many.
        if len(np.unique(x[: 10 * MOST_BARS])) > MOST_BARS:
            return None
        values = np.unique(x)
        keys, sets, counts = np.unique(
            groups * len(values) + np.searchsorted(values, x),
            return_inverse=True,
            return_counts=True,
        )
        if len(keys) == len(x) or len(keys) > MOST_BARS:
            return None
        with np.errstate(all="ignore"):
            means = np.bincount(sets, y) / counts
            sd = np.sqrt(np.bincount(sets, np.square(y - means[sets])) / (counts - 1))
        sd[counts == 1] = np.nan
        return cls(values[keys % len(values)], keys // len(values), counts, means, sd)

    @property
    def look_planned(self) -> bool:
        """Whether nearly every value was measured about equally often, as in an experiment."""
        usual = np.median(self.counts)
        is_even = (
            np.mean(np.abs(self.counts - usual) <= 1) >= 0.8 and np.mean(self.counts > 1) > 0.75
        )
        is_few = 3 <= len(np.unique(self.x)) <= _MOST_PLANNED_VALUES
        return bool(is_even and is_few and self.counts.max() <= _MOST_PLANNED_REPLICATES)

    def margins(self, bars: Bars) -> Floats:
        return self.sd if bars is Bars.SD else np.asarray(self.sd / np.sqrt(self.counts))


@dataclass(frozen=True, eq=False)
class ErrorBars:
    """In places on the axes."""

    x: Floats
    # A line of centres, a line of lower ends and a line of upper ends.
    y: Floats
    groups: Indices
    # What the bars are, for the legend.
    name: str
    # Whether the centres are means, which need markers of their own.
    are_means: bool
    # Lines of the left and the right ends, where the input has an uncertainty too.
    x_ends: Floats | None = None
