"""Standard errors and percentile intervals from the fits to many resamples."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np

from core.arrays import Floats, Indices
from core.caching import cached_property
from core.model.statistics.uncertainty import CONFIDENCE
from core.model.strict_json import json_numbers


def spread(values: Floats, level: float = CONFIDENCE) -> tuple[float, float, float]:
    """The standard deviation and the percentile interval of the values that are not NaN."""
    values = values[~np.isnan(values)]
    if len(values) < 2:
        return np.nan, np.nan, np.nan
    low, high = np.quantile(values, [(1 - level) / 2, (1 + level) / 2])
    # Scaled, so that squaring cannot overflow or underflow.
    unit = float(np.abs(values).max()) or 1.0
    return float((values / unit).std(ddof=1)) * unit, float(low), float(high)


@dataclass(frozen=True, eq=False)
class Bootstrap:
    """The fits to resamples of the training rows.

    Attributes
    ----------
    coefficients : ndarray
        A line for each resample. NaN where it gave no estimate.
    std_errors : ndarray
        The standard deviation of each coefficient over the resamples.
    confidence_intervals : ndarray
        A line for each coefficient: its 2.5th and 97.5th percentile.
    troubles : dict
        How many resamples lost a level, had dependent terms, were separated or failed.
    """

    coefficients: Floats
    seed: int
    troubles: Mapping[str, int]
    notes: tuple[str, ...]

    @property
    def resamples(self) -> int:
        return len(self.coefficients)

    @property
    def resamples_used(self) -> Indices:
        """For each coefficient."""
        return np.asarray(np.count_nonzero(~np.isnan(self.coefficients), axis=0))

    @cached_property
    def _spreads(self) -> Floats:
        spreads = np.array([spread(values) for values in self.coefficients.T])
        spreads.flags.writeable = False
        return spreads

    @property
    def std_errors(self) -> Floats:
        return self._spreads[:, 0]

    @property
    def confidence_intervals(self) -> Floats:
        return self._spreads[:, 1:]

    def to_dict(self) -> dict[str, Any]:
        return {
            "resamples": self.resamples,
            "std_errors": json_numbers(self.std_errors),
            "confidence_intervals": [json_numbers(ends) for ends in self.confidence_intervals],
            "confidence_level": CONFIDENCE,
            "seed": self.seed,
            "resamples_used": self.resamples_used.tolist(),
            **self.troubles,
            "notes": list(self.notes),
        }
