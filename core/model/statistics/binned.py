"""Binned residuals, as in Gelman and Hill: a yes/no target's misses, averaged over like rows."""

import math
from dataclasses import dataclass

import numpy as np

from core.arrays import Floats

_FEWEST_BINS, _MOST_BINS = 5, 50
_EDGE_SAMPLE = 20_000
_BAND_ERRORS = 1.96


@dataclass(frozen=True, eq=False)
class BinnedResiduals:
    """One value for each bin. The bins hold about equally many rows, and never split a tie."""

    centres: Floats
    # The share of rows with the positive level, less their mean probability.
    means: Floats
    # If the probabilities are right, about 95% of the means are within this of zero.
    margins: Floats

    @classmethod
    def of(
        cls,
        x: Floats,
        probabilities: Floats,
        residuals: Floats,
        weights: Floats | None,
        *,
        by_level: bool = False,
    ) -> "BinnedResiduals":
        """With `by_level`, x numbers the levels of a category, and each has its own bin."""
        amount = min(max(math.isqrt(len(x)), _FEWEST_BINS), _MOST_BINS)
        sample = x if len(x) <= _EDGE_SAMPLE else np.random.default_rng(0).choice(x, _EDGE_SAMPLE)
        edges = np.quantile(sample, np.arange(1, amount) / amount, method="inverted_cdf")
        bins = x.astype(np.intp) if by_level else np.searchsorted(np.unique(edges), x)
        weight = 1.0 if weights is None else weights
        totals = np.bincount(bins, weights)
        centres, means, variances = (
            np.bincount(bins, values * weight)[totals > 0] / totals[totals > 0]
            for values in (x, residuals, probabilities * (1 - probabilities))
        )
        return cls(centres, means, _BAND_ERRORS * np.sqrt(variances / totals[totals > 0]))

    @property
    def outside(self) -> int:
        return int(np.count_nonzero(np.abs(self.means) > self.margins))

    @property
    def misfit(self) -> float:
        """The mean square of the bins' residuals, in units of their margins."""
        return float(np.mean(np.square(self.means / np.maximum(self.margins, 1e-6))))
