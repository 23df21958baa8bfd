"""Statistics over ranges of rows, and the evidence that a row matches one of them."""

import math
from dataclasses import dataclass

import numpy as np

from core.arrays import Floats, Indices, Mask
from core.caching import cached_property
from core.data.reading.segments import Segments
from core.data.table import Reason

_MAX_DECIMALS = 8
_MAX_MEDIANS = 2000
_SAMPLE_ROWS = 60


class DataSegments:
    """The segments treated as data, with cumulative sums for fast range queries."""

    def __init__(self, segments: Segments, is_data: Mask) -> None:
        self.items = items = segments.only(is_data)
        self.centre = items.totals.sum(axis=0) / np.maximum(items.counts.sum(axis=0), 1)
        offsets = items.totals - items.counts * self.centre
        squares = items.squares + offsets**2 / np.maximum(items.counts, 1)
        self.running = [
            np.concatenate([np.zeros((1, each.shape[1])), each.cumsum(axis=0)])
            for each in (items.counts, offsets, squares, items.sizes[:, None])
        ]

    @cached_property
    def _sample(self) -> Floats:
        items = self.items
        is_plain = (items.sizes == 1) & (items.hints == 0)
        # Skip the first and last rows: totals there would make all columns look correlated.
        inner: Floats = items.lows[is_plain if is_plain.sum() > 4 else items.sizes == 1]
        return inner[1:-1][:_SAMPLE_ROWS] if len(inner) > 4 else inner[:-1]

    @cached_property
    def steps(self) -> Floats:
        """Each column's resolution: the greatest common divisor of its sampled values."""
        steps = []
        for values in self._sample.T:
            values = values[np.abs(values) < 1e9]
            unit = 2 * half_unit(values).min(initial=0.5)
            steps.append(unit * max(1, math.gcd(*(round(value / unit) for value in values))))
        return np.array(steps)

    @cached_property
    def spreads(self) -> Floats:
        return np.array([_known(v).std() if len(_known(v)) else 0.0 for v in self._sample.T])

    @cached_property
    def independence(self) -> Floats:
        """sqrt(1 - r²) for each column, where r is its largest correlation with an earlier one."""
        if len(self._sample) < 3:
            return np.ones(len(self.centre))
        means = np.array([_known(v).mean() if len(_known(v)) else 0.0 for v in self._sample.T])
        scaled = np.nan_to_num((self._sample - means) / self.spreads, posinf=0, neginf=0)
        correlations = np.tril(np.abs(scaled.T @ scaled) / len(scaled), -1).max(axis=1)
        return np.asarray(np.sqrt(np.clip(1 - correlations**2, 1e-4, 1)))


@dataclass(frozen=True, eq=False)
class RowRanges:
    """For each candidate, the data segments `start:stop` that it may summarise.

    If `is_inside`, the candidate itself is the segment at `own` and is left out. Arrays have one
    row per candidate.
    """

    data: DataSegments
    start: Indices
    stop: Indices
    own: Indices
    is_inside: Mask

    def _sum(self, running: Floats) -> Floats:
        own = running[self.own + self.is_inside] - running[self.own]
        return np.asarray(running[self.stop] - running[self.start] - own)

    @cached_property
    def counts(self) -> Floats:
        return self._sum(self.data.running[0])

    @cached_property
    def sizes(self) -> Floats:
        return self._sum(self.data.running[3])

    @cached_property
    def totals(self) -> Floats:
        return np.asarray(self._sum(self.data.running[1]) + self.counts * self.data.centre)

    @cached_property
    def means(self) -> Floats:
        return self.totals / self.counts

    @cached_property
    def squares(self) -> Floats:
        offsets = self._sum(self.data.running[1])
        return np.maximum(0, self._sum(self.data.running[2]) - offsets**2 / self.counts)

    @cached_property
    def lows(self) -> Floats:
        return self._extreme(np.fmin, self.data.items.lows)

    @cached_property
    def highs(self) -> Floats:
        return self._extreme(np.fmax, self.data.items.highs)

    def _extreme(self, pick: np.ufunc, values: Floats) -> Floats:
        padded = np.concatenate([values, np.full((1, values.shape[1]), np.nan)])
        middle = np.where(self.is_inside, self.own, self.stop)
        sides = []
        for start, stop in ((self.start, middle), (middle + self.is_inside, self.stop)):
            # reduceat also reduces the gaps between ranges. Sorting keeps those gaps short.
            order = np.argsort(start, kind="stable")
            found = np.empty((len(start), values.shape[1]))
            found[order] = pick.reduceat(padded, np.c_[start, stop][order].ravel())[::2]
            sides.append(np.where((start < stop)[:, None], found, np.nan))
        return np.asarray(pick(*sides))

    def medians(self, wanted: Mask, values: Floats) -> Floats:
        """Return the median of each range.

        Where individual rows are not stored, a value within one standard deviation of the mean is
        accepted as the median.
        """
        items, deviations = self.data.items, np.sqrt(self.squares / self.counts)
        medians = np.where(np.abs(values - self.means) <= deviations, values, np.nan)
        for index in np.flatnonzero(wanted)[:_MAX_MEDIANS]:
            rows = np.arange(self.start[index], self.stop[index])
            rows = rows[rows != self.own[index]] if self.is_inside[index] else rows
            if (items.sizes[rows] == 1).all():
                columns = map(_known, items.lows[rows].T)
                medians[index] = [np.median(each) if len(each) else np.nan for each in columns]
        return medians

    def statistics(self, statistic: Reason, wanted: Mask, values: Floats) -> list[Floats]:
        """Return each variant of `statistic`, such as the sample and population variance."""
        if statistic is Reason.DEVIATION:
            variances = [self.squares / (self.counts - 1), self.squares / self.counts]
            return [*variances, *map(np.sqrt, [*variances, variances[0] / self.counts])]
        if statistic is Reason.MEDIAN:
            return [self.medians(wanted, values)]
        if statistic is Reason.RANGE:
            return [self.highs - self.lows]
        if statistic is Reason.COUNT:
            return [self.counts, self.sizes + 0 * self.counts]
        if statistic is Reason.SUM:
            return [self.totals]
        if statistic is Reason.MEAN:
            return [self.means]
        return [self.lows if statistic is Reason.MINIMUM else self.highs]


def half_unit(values: Floats) -> Floats:
    """Return half a unit in each value's last decimal place: its maximum rounding error."""
    powers = 10.0 ** np.arange(_MAX_DECIMALS + 1)
    scaled = values[..., None] * powers
    is_whole = np.abs(scaled - np.rint(scaled)) <= 1e-13 * np.abs(scaled)
    is_whole[..., -1] = True
    return np.asarray(0.5 / powers[is_whole.argmax(axis=-1)])


def evidence(ranges: RowRanges, values: Floats, errors: Floats, halves: Floats) -> Floats:
    """Return −log₁₀ of the probability that a data row is within `errors` of a statistic.

    Data is modelled as Cauchy, whose heavy tails make the estimate conservative.
    """
    data = ranges.data
    grid = values / data.steps
    is_on_grid = np.abs(grid - np.rint(grid)) < 1e-6
    width = 2 * np.maximum(errors, np.where(is_on_grid, data.steps / 2, halves))
    distance = (values - ranges.means) * data.independence
    own = np.where(ranges.counts > 1, np.sqrt(ranges.squares / (ranges.counts - 1)), data.spreads)
    densities = [
        1 / (np.pi * scale * data.independence * (1 + (distance / scale) ** 2))
        for spread in (own, data.spreads)
        for scale in [np.maximum(spread, data.steps / 2)]
    ]
    return np.asarray(-np.log10(np.clip(width * np.maximum(*densities), 1e-12, 1)))


def _known(values: Floats) -> Floats:
    return values[~np.isnan(values)]
