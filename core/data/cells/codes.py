"""Numbers that stand for "no value", as -200 and 999 often do."""

import re
from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np

from core.arrays import Floats
from core.data.table import spell

_CODE = r"-9+(?:\.9+)?|9{2,}(?:\.9+)?|-[12]00+|-77+|-88+|-32768"
_SPEAKS_OF_GAPS = re.compile(
    r"missing|no[ _-]?data|fill[ _]?value|not available|fehlend|manquant", re.IGNORECASE
)
# "Missing: 99" may be a count.
_DECLARED = re.compile(rf"(?<![\w.,-])(?!99\b(?!\.9))(-1|{_CODE})(?:\.0+)?(?![\w%/-]|[.,]\d)")


def declared_codes(titles: Iterable[str]) -> tuple[str, ...]:
    """The codes in lines such as "Missing: -99"."""
    lines = (line.replace("−", "-") for line in titles if _SPEAKS_OF_GAPS.search(line))
    return tuple(dict.fromkeys(code for line in lines for code in _DECLARED.findall(line)))


def _looks_coded(value: float) -> bool:
    return re.fullmatch(_CODE, spell(value)) is not None


@dataclass(frozen=True)
class Extremes:
    """A column's range, and its range without an end that looks like a code. They add up."""

    low: float = np.nan
    high: float = np.nan
    inner_low: float = np.nan
    inner_high: float = np.nan
    # How many cells hold such a `low`.
    lows: int = 0

    @classmethod
    def of(cls, values: Floats) -> "Extremes":
        low, high = _range(values)
        lows = int(np.count_nonzero(values == low)) if _looks_coded(low) else 0
        inner_low = _range(values[values > low])[0] if lows else low
        inner_high = _range(values[values < high])[1] if _looks_coded(high) else high
        return cls(low, high, inner_low, inner_high, lows)

    def __add__(self, other: "Extremes") -> "Extremes":
        both = (self, other)
        low, high = _range([self.low, self.high, other.low, other.high])
        inner_lows = [each.inner_low if each.low == low else each.low for each in both]
        inner_highs = [each.inner_high if each.high == high else each.high for each in both]
        lows = sum(each.lows for each in both if each.low == low)
        return Extremes(low, high, _range(inner_lows)[0], _range(inner_highs)[1], lows)

    @property
    def suspects(self) -> list[float]:
        """Codes that lie far from all other values, or are the one negative value and recur."""
        spread = self.inner_high - self.inner_low
        is_apart = self.inner_low - self.low > spread or (self.lows > 1 and self.inner_low >= 0)
        ends = (
            (self.low, is_apart and self.low < 0),
            (self.high, self.high - self.inner_high > spread),
        )
        return [value for value, is_suspect in ends if is_suspect and spread > 0]


def _range(values: Floats | list[float]) -> tuple[float, float]:
    low, high = (float(pick.reduce(values, initial=np.nan)) for pick in (np.fmin, np.fmax))
    return low, high
