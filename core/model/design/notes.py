"""Messages about the rows of a model: how those of several chunks merge, and their wording."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from enum import StrEnum

from core.errors import FitError
from core.messages import Message, worded
from core.wording import listed


class Code(StrEnum):
    """Merged messages are listed in this order."""

    SAMPLED = "sampled"
    MISSING = "missing"
    ZERO_WEIGHT = "zero_weight"
    HELD_OUT_REPLACED = "held_out_replaced"
    UNSEEN_LEVEL = "unseen_level"
    DATES = "dates"
    INFINITE = "infinite"
    NO_LOGARITHM = "no_logarithm"
    NEGATIVE_WEIGHT = "negative_weight"
    FULL_LEVERAGE = "full_leverage"
    # Any other error in a chunk, with its text as `reason`.
    FAILED = "failed"


_CELL = "Row {row} of {column} holds %s. Correct the cell, clear it or exclude the row."
_TEMPLATES: dict[str, str] = {
    Code.SAMPLED: "The file is too large to edit. The fit covers all {count:row}; "
    "the table and plots show a sample of {sample}.",
    Code.MISSING: "Skipped {count:row} with no usable value in {any_column}.",
    Code.ZERO_WEIGHT: "Skipped {count:row} of weight 0.",
    Code.HELD_OUT_REPLACED: (
        "The validation file is used instead of the table's {count:held-out row}."
    ),
    Code.UNSEEN_LEVEL: "Skipped {count:validation row} whose {column} occurs in no training row.",
    Code.DATES: "Dates in {columns:quoted} count as days since 1 January 1970.",
    Code.INFINITE: _CELL % "an infinite value, which no line can fit",
    Code.NO_LOGARITHM: _CELL % "{value}, which has no logarithm",
    Code.NEGATIVE_WEIGHT: _CELL % "{value}, but a row's weight cannot be negative",
    Code.FULL_LEVERAGE: (
        "Robust standard errors cannot be computed, because row {row}{of_file} has leverage 1: "
        "it alone determines a coefficient. Exclude the row, or use classical standard errors."
    ),
    Code.FAILED: "{reason}",
}


class RowError(FitError):
    """An error about one row, which keeps its `message` so that the row can be renumbered."""

    def __init__(self, message: Message) -> None:
        super().__init__(sentence(message))
        self.message = message

    def __reduce__(self) -> tuple[type["RowError"], tuple[Message]]:
        return RowError, (self.message,)


def sentence(message: Message) -> str:
    """`values` may name the `file` that the message is about, or set `in_validation_file`."""
    values, template = dict(message.values), _TEMPLATES[message.code]
    values["any_column"] = listed(_columns(message), last="or")
    values["row"] = f"{message.rows[0] + 1:,}" if message.rows else ""
    values["sample"] = f"{values.get('sample', 0):,}"
    values["of_file"] = f" of {values['file']}" if "file" in values else ""
    if "in_validation_file" in values:
        template = "In the validation file: " + template
    elif "file" in values and message.code != Code.FULL_LEVERAGE:
        template = "In {file}: " + template
    return worded(template, replace(message, values=values))


def is_about_validation(message: Message) -> bool:
    codes = (Code.HELD_OUT_REPLACED, Code.UNSEEN_LEVEL)
    return message.code in codes or "in_validation_file" in message.values


def merged(messages: Iterable[Message], columns: Sequence[str]) -> list[Message]:
    """Add up the chunks' counts of skipped rows. `columns` gives the order of the columns."""
    groups: dict[tuple[int, int], list[Message]] = {}
    for message in messages:
        column = columns.index(message.column) if message.column else -1
        groups.setdefault(([*Code].index(Code(message.code)), column), []).append(message)
    totals = []
    for _, group in sorted(groups.items()):
        values = {**group[0].values, "count": sum(map(_count, group))}
        if named := {name for message in group for name in _columns(message)}:
            values["columns"] = tuple(name for name in columns if name in named)
        totals.append(replace(group[0], values=values))
    return totals


def _count(message: Message) -> int:
    count = message.values["count"]
    assert isinstance(count, int)
    return count


def _columns(message: Message) -> tuple[str, ...]:
    columns = message.values.get("columns", ())
    assert isinstance(columns, tuple)
    return columns
