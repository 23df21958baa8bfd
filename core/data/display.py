"""Format cells for the table view, with consistent rounding per column, and for its editor."""

import math

import numpy as np

from core.arrays import Floats, Indices
from core.data.table import Column, Kind, spell
from core.wording import MINUS, number

_SAMPLE = 1000
# Numbers within these limits are shown in full, and others to about `_DIGITS` digits.
_MAX_DECIMALS, _MAX_DIGITS = 6, 9
_DIGITS = 4
_LARGEST_PLAIN = 1e15
_LONGEST_TEXT = 200
_DAY_MINUTES = 1440


def full_text(column: Column, row: int) -> str:
    """Return the cell at full precision, in a form that parses back to the same value."""
    text, value = column.text_at(row), float(column.values[row])
    keeps_text = (
        math.isnan(value) or column.is_time or (column.kind is Kind.NUMBER and text.isdigit())
    )
    return text if keeps_text else spell(value, column.kind)


class Display:
    """Formats one column. It uses a sample, so its cost does not grow with the row count."""

    def __init__(self, column: Column, not_data: Indices | None = None) -> None:
        """Choose the rounding, ignoring `not_data` rows such as a mean."""
        self.column = column
        self._step = max(1, len(column) // _SAMPLE)
        sample = column.values[:: self._step]
        if not_data is not None:
            sample = np.delete(sample, not_data[not_data % self._step == 0] // self._step)
        sample = sample[np.abs(sample) < _LARGEST_PLAIN]
        minutes = np.round(sample * _DAY_MINUTES, 5)
        self._has_minutes = bool((minutes % _DAY_MINUTES).any() and not (minutes % 1).any())
        exact = _exact_decimals(sample)
        self._is_exact = exact is not None
        self._decimals = _rounded_decimals(sample) if exact is None else exact

    def text(self, row: int) -> str:
        column, value = self.column, float(self.column.values[row])
        if column.kind is Kind.DATE and self._has_minutes and not math.isnan(value):
            day, _, time = spell(value, Kind.DATE).partition(" ")
            return f"{day} {time.removesuffix(':00') or '00:00'}"
        if column.kind is Kind.DATE or math.isnan(value):
            return " ".join(full_text(column, row)[:_LONGEST_TEXT].split())
        if (
            column.texts is not None
            and (text := column.texts[row])
            and (text.isdigit() or column.is_time)
        ):
            return str(text)
        if math.isinf(value):
            return "∞" if value > 0 else f"{MINUS}∞"
        rounded = round(value, self._decimals)
        # A cell unlike the sample must not be rounded to 0 or lose exact digits.
        is_lost = rounded != value and (rounded == 0 or self._is_exact)
        if is_lost or abs(value) >= _LARGEST_PLAIN:
            return number(value, _MAX_DIGITS if self._is_exact else _DIGITS)
        return f"{value:z.{self._decimals}f}".replace("-", MINUS)

    def long_texts(self) -> list[str]:
        """Return a few of the longer cells, for choosing the column width."""
        column = self.column
        if not len(column):
            return []
        sample = np.nan_to_num(column.values[:: self._step])
        rows = {int(sample.argmin()) * self._step, int(sample.argmax()) * self._step}
        rows.update(range(min(len(column), 1 if column.texts is None else 20)))
        return [self.text(row) for row in rows]


def _exact_decimals(sample: Floats) -> int | None:
    largest = np.abs(sample).max(initial=0)
    for decimals in range(_MAX_DECIMALS + 1):
        if decimals > 2 and largest * 10**decimals >= 10**_MAX_DIGITS:
            break
        if (np.round(sample, decimals) == sample).all():
            return decimals
    return None


def _rounded_decimals(sample: Floats) -> int:
    """Return enough decimals for a typical value, and to distinguish close values."""
    typical = float(np.median(np.abs(sample[sample != 0])))
    spread = float(np.ptp(sample))
    decimals = _DIGITS - 1 - math.floor(math.log10(min(typical, 10 * spread or typical)))
    return max(0, decimals) if decimals <= _MAX_DIGITS else 0
