"""Numbers and lists as people read them."""

import math
from collections.abc import Iterable
from typing import SupportsInt

MINUS = "−"
NO_VALUE = "–"
_SUBSCRIPTS = str.maketrans("0123456789", "₀₁₂₃₄₅₆₇₈₉")


def number(value: float | None, digits: int = 4, *, steady: bool = False) -> str:
    """`value` to `digits` significant digits; `steady` keeps zeros so that text does not jump."""
    if value is None or not math.isfinite(value):
        return NO_VALUE
    if value == 0:
        return "0"
    # An R² of 0.99997 is not 1.
    while digits > 3 and not steady and 1e-9 < 1 - value <= 0.5 * 10.0**-digits:
        digits += 1
    if 10**digits - 0.5 <= abs(value) < 1e9:
        text = f"{value:.0f}"
    else:
        mantissa, _, exponent = f"{value:{'#' if steady else ''}.{digits}g}".partition("e")
        text = mantissa.rstrip(".") + (f"e{int(exponent)}" if exponent else "")
    return text.replace("-", MINUS)


def percent(fraction: float) -> str:
    return f"{number(100 * fraction, 3)}%"


def count(amount: SupportsInt, noun: str, plural: str | None = None) -> str:
    """ "1 row", "1,200 rows"."""
    return f"{int(amount):,} {noun if int(amount) == 1 else plural or noun + 's'}"


def quoted(name: str) -> str:
    return f"“{name}”"


def listed(names: Iterable[str], most: int = 6, *, last: str = "and") -> str:
    """ "“a”, “b” and “c”", cut short after `most` names."""
    parts = [quoted(name) for name in names]
    if len(parts) > most:
        parts[most - 1 :] = [f"{len(parts) - most + 1:,} more"]
    return f" {last} ".join(filter(None, [", ".join(parts[:-1]), *parts[-1:]]))


def subscript(index: int) -> str:
    return str(index).translate(_SUBSCRIPTS)
