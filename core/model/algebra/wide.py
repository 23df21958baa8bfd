"""Arrays of 32-digit numbers, each the unevaluated sum of two doubles (Dekker, 1971)."""

from dataclasses import dataclass

import numpy as np

from core.arrays import Floats

_SPLITTER = 2.0**27 + 1


@dataclass(frozen=True, eq=False, slots=True)
class Wide:
    high: Floats
    low: Floats

    @classmethod
    def of(cls, values: Floats) -> "Wide":
        return cls(values, np.zeros_like(values))

    @classmethod
    def exact_sum(cls, a: Floats, b: Floats | float) -> "Wide":
        total = a + b
        part = total - a
        return cls(total, (a - (total - part)) + (b - part))

    def __getitem__(self, index: object) -> "Wide":
        return Wide(self.high[index], self.low[index])  # type: ignore[call-overload]

    def __add__(self, other: "Wide") -> "Wide":
        total = Wide.exact_sum(self.high, other.high)
        return Wide.exact_sum(total.high, total.low + self.low + other.low)

    def __mul__(self, other: "Wide") -> "Wide":
        product = self.high * other.high
        (a, b), (c, d) = _halves(self.high), _halves(other.high)
        error = ((a * c - product) + a * d + b * c) + b * d
        return Wide(product, error + (self.high * other.low + self.low * other.high))

    def sum(self, axis: int) -> "Wide":
        # Rounded to a coarse common grid, the leading parts add up without error.
        terms = self.high.shape[axis]
        rest = self.high
        sums = []
        for _ in range(2):
            largest = np.abs(rest).max(axis=axis, keepdims=True)
            grid = np.ldexp(1.0, np.frexp(largest * (2 * terms))[1])
            leading = (rest + grid) - grid
            rest = rest - leading
            sums.append(leading.sum(axis=axis))
        return Wide.exact_sum(*sums) + Wide.of((rest + self.low).sum(axis=axis))


def _halves(values: Floats) -> tuple[Floats, Floats]:
    scaled = values * _SPLITTER
    upper = scaled - (scaled - values)
    return upper, values - upper
