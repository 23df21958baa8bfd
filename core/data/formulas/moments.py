"""The statistics that a formula can take of a column. Those of two chunks merge."""

import math
from dataclasses import dataclass

import numpy as np

from core.arrays import Floats


@dataclass(frozen=True)
class Moments:
    count: int = 0
    mean: float = math.nan
    # The sum of squared differences from the mean.
    squares: float = 0.0
    low: float = math.nan
    high: float = math.nan

    @classmethod
    def of(cls, values: Floats) -> "Moments":
        """Missing values are left out."""
        if not (finite := np.isfinite(values)).all():
            values = values[finite]
        if not len(values):
            return cls()
        low, high = float(values.min()), float(values.max())
        # Without the clip, round-off would give a constant column a spread.
        mean = min(max(float(values.mean()), low), high)
        differences = values - mean
        return cls(len(values), mean, float(np.square(differences).sum()), low, high)

    def then(self, other: "Moments") -> "Moments":
        if not (self.count and other.count):
            return self if self.count else other
        count, step = self.count + other.count, other.mean - self.mean
        return Moments(
            count,
            self.mean + step * other.count / count,
            self.squares + other.squares + step * step * self.count * other.count / count,
            min(self.low, other.low),
            max(self.high, other.high),
        )

    def statistic(self, function: str) -> float:
        sd = math.sqrt(self.squares / (self.count - 1)) if self.count > 1 else math.nan
        value = {"mean": self.mean, "sd": sd, "min": self.low, "max": self.high}[function]
        return value if math.isfinite(value) else math.nan
