"""User messages as a code and values. They are formatted as text only for display."""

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
    # The first affected rows, zero-based. `values["count"]` has the total.
    rows: tuple[int, ...] = ()


class _Formatter(Formatter):
    def format_field(self, value: Any, format_spec: str) -> str:
        if not format_spec:
            return str(value)
        if format_spec == "quoted":
            return excerpt(value) if isinstance(value, str) else listed(value)
        return count(value, *format_spec.split("|"))


def worded(template: str, message: Message, columns: Sequence[str] = ()) -> str:
    """Format `template` with `message`. `columns` lists all columns that share the message.

    `{cell:quoted}` quotes a string or lists several, and `{count:row}` gives "1 row" or "2 rows".
    `{column}` and `{rows}` name the affected column and rows.
    """
    total = message.values.get("count")
    rows = row_numbers(message.rows, total if isinstance(total, int) else None)
    names = listed(columns or [message.column or ""])
    return _Formatter().vformat(template, (), {**message.values, "column": names, "rows": rows})
