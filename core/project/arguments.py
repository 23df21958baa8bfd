"""From the arguments of `core.fit`, which can be any Python objects, to well-typed choices."""

import reprlib
from collections.abc import Callable, Hashable, Iterable, Mapping
from functools import partial
from typing import Any

import pandas as pd

from core.data.frames import table_from_frame
from core.data.table import Table
from core.errors import FitError, SpringlineError
from core.project.choices import Choices
from core.wording import listed, quoted


def choices_for(frame: pd.DataFrame, table: Table, options: Mapping[str, Any]) -> Choices:
    """`table` is what `frame` was read as."""
    name = partial(_name, frame, table)

    def names(value: Any) -> list[str]:
        is_one = isinstance(value, str) or not isinstance(value, Iterable)
        is_one |= isinstance(value, tuple) and str(value) in map(str, frame.columns)
        return [name(label) for label in ([value] if is_one else value)]

    def pairs(value: Any) -> list[tuple[str, str]]:
        return [(first, second) for first, second in map(names, value)]

    def levels(value: Any) -> dict[str, str]:
        return {name(label): str(level) for label, level in dict(value).items()}

    kinds: list[tuple[str, Callable[[Any], Any], str]] = [
        ("target weights", name, "the name of one column"),
        ("features log", names, "a list of column names"),
        ("solver rule loss", str.lower, "a word"),
        ("learning_rate huber_delta ridge validation validation_last", float, "a number"),
        ("epochs batch_size seed degree", _whole, "a whole number"),
        ("shuffle scale intercept robust_errors", _truth, "True or False"),
        ("start", _numbers, "a list of numbers"),
        ("interactions", pairs, "a list of pairs of column names"),
        ("baselines", levels, "a dict from column names to levels"),
        ("validation_table", partial(_table, table), "a DataFrame"),
    ]
    readers = {option: (read, what) for group, read, what in kinds for option in group.split()}
    given = {}
    for option, value in options.items():
        if option not in readers:
            known = listed(sorted(readers), len(readers))
            raise FitError(f"There is no option {quoted(option)}. The options are {known}.")
        read, what = readers[option]
        try:
            given[option] = None if value is None else read(value)
        except SpringlineError:
            raise
        except (TypeError, ValueError, OverflowError) as error:
            shown = " ".join(reprlib.repr(value).split())
            raise FitError(f"{quoted(option)} must be {what}, not {shown}.") from error
    return Choices(**given)


def _name(frame: pd.DataFrame, table: Table, label: Any) -> str:
    if not isinstance(label, Hashable):
        raise TypeError
    named = zip(frame.columns.tolist(), table.names, strict=True)
    found = [name for each, name in named if str(each) == str(label)]
    if len(found) > 1:
        raise FitError(f"{len(found)} columns are named {quoted(str(label))}. Rename all but one.")
    return found[0] if found else str(label)


def _whole(value: Any) -> int:
    if not float(value).is_integer():
        raise ValueError
    return int(value)


def _truth(value: Any) -> bool:
    if value not in (True, False):
        raise ValueError
    return bool(value)


def _numbers(value: Any) -> list[float]:
    if isinstance(value, str):
        raise TypeError
    return [float(each) for each in (value if isinstance(value, Iterable) else [value])]


def _table(like: Table, value: Any) -> Table:
    return value if isinstance(value, Table) else table_from_frame(value, like)
