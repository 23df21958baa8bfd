"""Named column settings, used as answers to questions and as values of `--column`."""

from collections.abc import Callable
from typing import Any

from core.data.cells.dates import Order
from core.data.cells.numbers import EITHER_DECIMAL
from core.data.cells.units import unit_named
from core.data.table import Kind

_NUMBER, _DATE = {"kind": Kind.NUMBER}, {"kind": Kind.DATE}
_SETTINGS: dict[str, dict[str, Any]] = {
    **{kind.value: {"kind": kind} for kind in Kind},
    "decimal-point": _NUMBER | {"decimal": "."},
    "decimal-comma": _NUMBER | {"decimal": ","},
    "decimal-either": _NUMBER | {"decimal": EITHER_DECIMAL},
    "dash-zero": _NUMBER | {"dash_is_zero": True},
    "dash-missing": _NUMBER | {"dash_is_zero": False},
    "hours-minutes": _NUMBER | {"minutes_first": False},
    "minutes-seconds": _NUMBER | {"minutes_first": True},
    "day-first": _DATE | {"day_first": True, "order": None},
    "month-first": _DATE | {"day_first": False, "order": None},
    **{o.value: _DATE | {"order": o} for o in (Order.YEAR_FIRST, Order.MONTH_YEAR, Order.NO_YEAR)},
    "swapped": _DATE | {"swapped": True},
    "unswapped": _DATE | {"swapped": False},
    "na-level": {"na_is_level": True},
    "na-missing": {"na_is_level": False},
    "merge-spellings": {"merge_spellings": True},
}
# These take a value, as in "unit:kg".
_WITH_VALUE: dict[str, tuple[str, Callable[[str], dict[str, Any]]]] = {
    "unit": ("UNIT", lambda unit: _NUMBER | {"unit": unit_named(unit)}),
    "years-from": ("YEAR", lambda year: _DATE | {"first_year": _within(year, range(1000, 3000))}),
    "day-from": ("HOUR", lambda hour: _NUMBER | {"day_start": _within(hour, range(24))}),
}
SETTING_NAMES = (*_SETTINGS, *(f"{name}:{value}" for name, (value, _) in _WITH_VALUE.items()))


def column_setting(setting: str) -> dict[str, Any]:
    """Return the `ColumnOptions` fields for a setting. Raises ValueError if it is unknown."""
    name, _, value = setting.partition(":")
    if name.lower() in _SETTINGS and not value:
        return _SETTINGS[name.lower()]
    if name.lower() in _WITH_VALUE and value.strip():
        return _WITH_VALUE[name.lower()][1](value.strip())
    raise ValueError(setting)


def _within(text: str, allowed: range) -> int:
    if int(text) not in allowed:
        raise ValueError(text)
    return int(text)
