"""Numbers and lists as people read them."""

import math
from collections.abc import Iterable, Sequence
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


def excerpt(text: str) -> str:
    """A cell or a row in quotes, on one line and cut short."""
    text = " ".join(text[:200].split())
    return quoted(text if len(text) <= 40 else text[:39] + "…")


def row_numbers(rows: Sequence[int], total: int | None = None) -> str:
    """ "row 7" or "rows 7, 9 and 3 more", for the first of `total` rows counted from 0."""
    parts = [str(row + 1) for row in rows[:5]]
    total = max(total or 0, len(rows))
    if total > len(parts):
        parts.append(f"{total - len(parts):,} more")
    joined = " and ".join(filter(None, [", ".join(parts[:-1]), *parts[-1:]]))
    return f"{'row' if total == 1 else 'rows'} {joined}"


def listed(names: Iterable[str], most: int = 6, *, last: str = "and") -> str:
    """ "“a”, “b” and “c”", cut short after `most` names."""
    parts = [quoted(name) for name in names]
    if len(parts) > most:
        parts[most - 1 :] = [f"{len(parts) - most + 1:,} more"]
    return f" {last} ".join(filter(None, [", ".join(parts[:-1]), *parts[-1:]]))


def subscript(index: int) -> str:
    return str(index).translate(_SUBSCRIPTS)
