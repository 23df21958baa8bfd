"""Format numbers, counts and lists for display."""

import math
from collections.abc import Iterable, Sequence
from typing import SupportsInt

MINUS = "−"
NO_VALUE = "–"
_SUBSCRIPTS = str.maketrans("0123456789", "₀₁₂₃₄₅₆₇₈₉")
_SUPERSCRIPTS = str.maketrans("0123456789", "⁰¹²³⁴⁵⁶⁷⁸⁹")


def number(value: float | None, digits: int = 4, *, steady: bool = False) -> str:
    """Format to `digits` significant digits. `steady` keeps trailing zeros for a stable width."""
    if value is None or not math.isfinite(value):
        return NO_VALUE
    if value == 0:
        return "0"
    # Add digits so that an R² of 0.99997 is not shown as 1.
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
    """Format a count with its noun, such as "1 row" or "1,200 rows"."""
    return f"{int(amount):,} {noun if int(amount) == 1 else plural or noun + 's'}"


def capitalised(text: str) -> str:
    """Unlike `str.capitalize`, it leaves the case of the other letters."""
    return text[:1].upper() + text[1:]


def quoted(name: str) -> str:
    return f"“{name}”"


def excerpt(text: str) -> str:
    """Quote `text` on one line, truncated to 40 characters."""
    text = " ".join(text[:200].split())
    return quoted(text if len(text) <= 40 else text[:39] + "…")


def row_numbers(rows: Sequence[int], total: int | None = None) -> str:
    """Format zero-based `rows`, the first of `total`, as in "rows 7, 9 and 3 more"."""
    parts = [str(row + 1) for row in rows[:5]]
    total = max(total or 0, len(rows))
    if total > len(parts):
        parts.append(f"{total - len(parts):,} more")
    joined = " and ".join(filter(None, [", ".join(parts[:-1]), *parts[-1:]]))
    return f"{'row' if total == 1 else 'rows'} {joined}"


def listed(names: Iterable[str], most: int = 6, *, last: str = "and") -> str:
    """Format names as “a”, “b” and “c”, truncated after `most` items."""
    parts = [quoted(name) for name in names]
    if len(parts) > most:
        parts[most - 1 :] = [f"{len(parts) - most + 1:,} more"]
    return f" {last} ".join(filter(None, [", ".join(parts[:-1]), *parts[-1:]]))


def superscript(power: int) -> str:
    return str(power).translate(_SUPERSCRIPTS)


def subscript(index: int) -> str:
    return str(index).translate(_SUBSCRIPTS)
