"""Even digits: the numbers of a column share their decimal places where their sizes allow it."""

import math
from collections.abc import Sequence

import numpy as np

from core.arrays import Floats
from core.present.tables.base import Rounded
from core.wording import MINUS, number

_ERROR_DIGITS, _ESTIMATE_DIGITS = 3, 4
# Beyond this many digits, numbers of very different sizes stop sharing their decimal places.
_MOST_SHARED_DIGITS = 7
_MOST_DECIMALS, _MOST_DIGITS, _LARGEST_PLAIN = 7, 10, 1e9


def with_decimals(values: Floats | Sequence[float], decimals: int | list[int]) -> list[Rounded]:
    """`decimals` is one number for all the values, or one for each."""
    places = [decimals] * len(values) if isinstance(decimals, int) else decimals
    return list(map(_rounded, map(float, values), places))


def decimals_for(estimates: Floats, errors: Floats | None = None) -> list[int]:
    """Enough for three digits of a standard error or, without one, about four of its estimate."""
    with np.errstate(all="ignore"):
        sizes = np.floor(np.log10(np.abs(estimates)))
        needed = _ESTIMATE_DIGITS - 1 - sizes
        # The smallest of several estimates makes do with a digit less.
        needed = np.maximum(needed - 1, needed[np.isfinite(needed)].min(initial=np.inf))
        if errors is not None:
            by_error = _ERROR_DIGITS - 1 - np.floor(np.log10(errors))
            needed = np.where(np.isfinite(by_error), by_error, needed)
    has_errors = errors is not None and bool((errors > 0).any())
    known = np.isfinite(needed)
    if not known.any():
        return [0] * len(estimates)
    wanted = max(needed[known].max(), 0)
    whole_digits = max(sizes[np.isfinite(sizes)].max(initial=0), 0) + 1
    # For an even column, the smallest standard error gives up one digit.
    for shared in (wanted, wanted - 1) if has_errors else (wanted,):
        if shared >= 0 and whole_digits + shared <= _MOST_SHARED_DIGITS:
            return [int(shared)] * len(estimates)
    return [int(each) for each in np.where(known, needed, 0)]


def _rounded(value: float, decimals: int) -> Rounded:
    if not math.isfinite(value) or not (value or decimals <= _MOST_DECIMALS):
        return Rounded(value, number(value))
    if decimals > _MOST_DECIMALS or abs(value) >= _LARGEST_PLAIN:
        digits = math.floor(math.log10(abs(value))) + 1 + decimals
        most = _MOST_DIGITS if abs(value) < _LARGEST_PLAIN else _ESTIMATE_DIGITS
        return Rounded(value, number(value, min(max(digits, 2), most), steady=True))
    return Rounded(value, f"{value:z.{max(decimals, 0)}f}".replace("-", MINUS))
