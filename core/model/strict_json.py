"""Numbers for strict JSON, which has null but no NaN or infinity."""

import math
from collections.abc import Iterable


def json_number(value: float | None) -> float | None:
    return float(value) if value is not None and math.isfinite(value) else None


def json_numbers(values: Iterable[float]) -> list[float | None]:
    return [json_number(value) for value in values]
