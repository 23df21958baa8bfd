"""Things to tell the user, as data. They are put into words only for display."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from string import Formatter
from typing import Any

from core.wording import count, excerpt, listed, row_numbers

Value = str | int | tuple[str, ...]


@dataclass(frozen=True)
class Message:
    code: str
    values: Mapping[str, Value] = field(default_factory=dict)
    column: str | None = None
    # The first rows that it concerns, counted from 0. `values["count"]` says how many in all.
    rows: tuple[int, ...] = ()


class _Formatter(Formatter):
    def format_field(self, value: Any, format_spec: str) -> str:
        if not format_spec:
            return str(value)
        if format_spec == "quoted":
            return excerpt(value) if isinstance(value, str) else listed(value)
        return count(value, *format_spec.split("|"))


def worded(template: str, message: Message, columns: Sequence[str] = ()) -> str:
    """Fill in `template`. `columns` lets one sentence stand for the same message on several.

    `{cell:quoted}` quotes a text or lists several, and `{count:row}` gives "1 row" or "2 rows".
    `{column}` and `{rows}` name what the message concerns.
    """
    total = message.values.get("count")
    rows = row_numbers(message.rows, total if isinstance(total, int) else None)
    names = listed(columns or [message.column or ""])
    return _Formatter().vformat(template, (), {**message.values, "column": names, "rows": rows})
