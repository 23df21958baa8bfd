"""Detect sentinel values that mean "missing", such as -200 and 999."""

import re
from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np

from core.arrays import Floats
from core.data.table import spell

_CODE = r"-9+(?:\.9+)?|9{2,}(?:\.9+)?|-[12]00+|-77+|-88+|-32768"
COMMON_CODES = frozenset({"0", "0.0", "0.00", "-99", "-999", "-9999", "999", "9999", "-200"})
_MENTIONS_MISSING = re.compile(
    r"missing|no[ _-]?data|fill[ _]?value|not available|fehlend|manquant", re.IGNORECASE
)
_DENIES_MISSING = re.compile(r"\b(?:no|not|without|keine?) (?:missing|fehlend)", re.IGNORECASE)
_CLAUSE_END = re.compile(r"[.;]\s|(?<!\d),\s")
# Words that may follow a code. Before any other word the number is a count or starts a range: "999
# homes", "-1 to 1".
_LINK = (
    r"(?i:is|are|means?|marks?|(?:indicate|denote|represent|stand|value)s?|signifies|for|if|when"
    r"|where|in|as|or|and|missing|no|bedeutet|steht|für|oder|und|pour|si|ou|et)\b"
)
# 99 is not accepted, because "Missing: 99" may be a count.
_DECLARED = re.compile(
    rf"(?<![\w.,-])(?<!\d to )(?!99\b(?!\.9))(-1|{_CODE})(?:\.0+)?"
    rf"(?![\w%/-]|[.,]\d| (?!{_LINK})[^\W\d])"
)


def declared_codes(titles: Iterable[str]) -> tuple[str, ...]:
    """Return the codes declared in lines such as "Missing: -99"."""
    clauses = (part for line in titles for part in _CLAUSE_END.split(line.replace("−", "-")))
    naming = (c for c in clauses if _MENTIONS_MISSING.search(c) and not _DENIES_MISSING.search(c))
    return tuple(dict.fromkeys(code for clause in naming for code in _DECLARED.findall(clause)))


def _looks_coded(value: float) -> bool:
    return re.fullmatch(_CODE, spell(value)) is not None


@dataclass(frozen=True)
class Extremes:
    """A column's range, with and without sentinel-like extremes. Use `+` to merge blocks."""

    low: float = np.nan
    high: float = np.nan
    inner_low: float = np.nan
    inner_high: float = np.nan
    # How many cells equal `low`, if it looks like a sentinel.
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
        """Likely sentinels: far from all other values, or the only negative value and repeated."""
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
