"""Tick positions and tick labels."""

import math

from core.wording import MINUS


def round_ticks(low: float, high: float, max_ticks: float) -> tuple[float, list[float]]:
    """A round spacing and its multiples between `low` and `high`: about `max_ticks` at most."""
    raw_step = (high - low) / max(max_ticks, 2.5)
    if not 1e-300 < raw_step < 1e300 or max(abs(low), abs(high)) > 1e16 * raw_step:
        return 1.0, []
    power = 10.0 ** math.floor(math.log10(raw_step))
    spacing = next(power * factor for factor in (1, 2, 5, 10) if power * factor >= 0.9 * raw_step)
    first, last = math.ceil(low / spacing), math.floor(high / spacing)
    if last <= first:
        # A single tick gives no scale.
        return round_ticks(low, high, 1.5 * max(max_ticks, 2.5))
    return spacing, [index * spacing for index in range(first, last + 1)]


def log_ticks(low: float, high: float, max_ticks: float) -> tuple[float, list[float]]:
    """As `round_ticks` for base-10 logarithms, with the spacing relative to each value."""
    low, high = max(low, -300), min(high, 300)
    if low >= high:
        return 1.0, []
    if high - low >= 2:
        stride = max(1, math.ceil((high - low) / max(max_ticks, 2.5)))
        while len(powers := range(math.ceil(low / stride), math.floor(high / stride) + 1)) < 2:
            # A single tick gives no scale.
            stride -= 1
        return 1.0, [float(power * stride) for power in powers]
    if high - low >= 0.8:
        decades = range(math.floor(low), math.ceil(high))
        multiples = (1, 2, 5) if max_ticks >= 3 * (high - low) else (1, 3)
        candidates = (decade + math.log10(multiple) for decade in decades for multiple in multiples)
        return 1.0, [value for value in candidates if low <= value <= high]
    spacing, values = round_ticks(10**low, 10**high, max_ticks * 0.7)
    return spacing / 10**high, [math.log10(value) for value in values if value > 0]


def tick_labels(values: list[float], spacing: float) -> list[str]:
    """Tick labels with just enough digits to distinguish adjacent ticks."""
    largest = max(map(abs, values), default=0.0) or spacing
    exponent = math.floor(math.log10(spacing) + 1e-6)
    if largest >= 1e6 and exponent >= 4 and largest < 1e12:
        unit, suffix = (1e6, "M") if largest < 1e9 else (1e9, "B")
        texts = [f"{value / unit:.10g}{suffix}" if value else "0" for value in values]
    elif (largest >= 1e9 and exponent >= 6) or largest < 1e-4:
        digits = max(0, math.floor(math.log10(largest) + 1e-6) - exponent)
        parts = (f"{value:.{digits}e}".partition("e") for value in values)
        texts = [
            f"{mantissa}e{int(power)}" if float(mantissa) else "0" for mantissa, _, power in parts
        ]
    else:
        texts = [f"{value + 0.0:.{max(0, -exponent)}f}" for value in values]
    return [text.replace("-", MINUS) for text in texts]
