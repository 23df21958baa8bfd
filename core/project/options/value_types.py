"""The types of option values: how each is given in Python and on the command line, and shown."""

from collections.abc import Callable, Hashable, Iterable, Mapping
from dataclasses import dataclass, field
from numbers import Number
from typing import Any

import numpy as np

from core.caching import cached_property
from core.data.formulas.tokens import split_definition
from core.data.table import Table
from core.errors import FitError
from core.model.design.seasons import SEASONS
from core.wording import number, quoted

# In place of a penalty's λ.
CROSS_VALIDATE = "cv"
# In place of a season's name.
AUTOMATIC = "auto"


@dataclass(frozen=True)
class Columns:
    """A DataFrame's column labels, which can be any objects, and the table that it was read as."""

    labels: tuple[Hashable, ...] = ()
    table: Table | None = None

    @cached_property
    def _names(self) -> dict[str, list[str]]:
        names: dict[str, list[str]] = {}
        for label, name in zip(self.labels, self.table.names if self.table else (), strict=True):
            names.setdefault(str(label), []).append(name)
        return names

    def name(self, label: Any) -> str:
        if not isinstance(label, Hashable):
            raise TypeError
        found = self._names.get(str(label), [])
        if len(found) > 1:
            raise FitError(
                f"{len(found)} columns are named {quoted(str(label))}. Rename all but one."
            )
        return found[0] if found else str(label)

    def names(self, value: Any) -> list[str]:
        is_one = isinstance(value, str) or not isinstance(value, Iterable)
        # A tuple can be the label of one column of a MultiIndex.
        is_one |= isinstance(value, tuple) and str(value) in map(str, self.labels)
        return [self.name(label) for label in ([value] if is_one else value)]


@dataclass(frozen=True)
class ValueType:
    # Completes "… must be".
    description: str
    # Returns the value in its standard form, or raises TypeError or ValueError.
    convert: Callable[[Any, Columns], Any]
    # Keywords for argparse's `add_argument`. None if the command line cannot give such a value.
    argparse: Mapping[str, Any] | None = field(default_factory=dict)
    show: Callable[[Any], str] = str


def _integer(value: Any, _: Columns) -> int:
    if not float(value).is_integer():
        raise ValueError
    return int(value)


def _boolean(value: Any, _: Columns) -> bool:
    if value not in (True, False):
        raise ValueError
    return bool(value)


def _numbers(value: Any, _: Columns) -> tuple[float, ...]:
    if isinstance(value, str):
        raise TypeError
    return tuple(map(float, value if isinstance(value, Iterable) else [value]))


def _pairs(value: Any, columns: Columns) -> list[list[str]]:
    return [[first, second] for first, second in map(columns.names, value)]


def _levels(value: Any, columns: Columns) -> dict[str, str]:
    return {columns.name(label): str(level) for label, level in dict(value).items()}


def _formulas(value: Any, _: Columns) -> dict[str, str]:
    """From a dict, or from texts of the form NAME = FORMULA."""
    if isinstance(value, Mapping):
        pairs = [(str(name), str.strip(text)) for name, text in value.items()]
    else:
        texts = [value] if isinstance(value, str) else value
        pairs = [split_definition(str.strip(text)) for text in texts]
    formulas: dict[str, str] = {}
    for name, text in pairs:
        if formulas.setdefault(name, text) != text:
            raise FitError(f"There are two formulas for {quoted(name)}. Rename one of them.")
    return formulas


def _seasons(value: Any, _: Columns) -> tuple[str, ...]:
    """True, or the flag alone, asks for the season that suits the data."""
    if isinstance(value, bool | np.bool_):
        return (AUTOMATIC,) * bool(value)
    keys = tuple(map(str.lower, [value] if isinstance(value, str) else value))
    if not set(keys) <= {AUTOMATIC, *SEASONS}:
        raise ValueError
    return keys


def _strength(value: Any, _: Columns | None = None) -> float | str:
    is_word = isinstance(value, str) and value.strip().lower() == CROSS_VALIDATE
    return CROSS_VALIDATE if is_word else float(value)


def _strength_argument(text: str) -> float | str:
    from argparse import ArgumentTypeError

    try:
        return _strength(text)
    except ValueError:
        raise ArgumentTypeError(f"give a number or {CROSS_VALIDATE}, not {text!r}") from None


def _level(value: Any, _: Columns) -> str:
    if not isinstance(value, str | Number | np.bool_):
        raise TypeError
    return str(value)


def _table(value: Any, columns: Columns) -> Table:
    from core.data.frames import table_from_frame

    return value if isinstance(value, Table) else table_from_frame(value, columns.table)


_REPEATED_PAIR = {"nargs": 2, "action": "append"}

NUMBER = ValueType("a number", lambda value, _: float(value), {"type": float}, number)
STRENGTH = ValueType('a number or "cv"', _strength, {"type": _strength_argument}, number)
INTEGER = ValueType("a whole number", _integer, {"type": int})
BOOLEAN = ValueType("True or False", _boolean, show=lambda value: "Yes" if value else "No")
KEY = ValueType("a word", lambda value, _: str.lower(value), {"type": str.lower})
NUMBERS = ValueType(
    "a list of numbers",
    _numbers,
    {"type": float, "nargs": "+"},
    lambda values: ", ".join(map(number, values)),
)
COLUMN = ValueType("the name of one column", lambda value, columns: columns.name(value))
COLUMNS = ValueType(
    "a list of column names", lambda value, columns: columns.names(value), {"nargs": "+"}
)
COLUMN_PAIRS = ValueType("a list of pairs of column names", _pairs, _REPEATED_PAIR)
LEVEL = ValueType("one value of the target", _level)
LEVELS = ValueType("a dict from column names to levels", _levels, _REPEATED_PAIR)
FORMULAS = ValueType("a dict from new column names to formulas", _formulas, {"action": "append"})
SEASON = ValueType(
    f"one or more of {', '.join(SEASONS)} or {AUTOMATIC}",
    _seasons,
    {"nargs": "?", "const": AUTOMATIC, "action": "append"},
)
TABLE = ValueType("a DataFrame", _table, None)
