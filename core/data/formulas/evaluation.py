"""Evaluate a formula's tree on whole columns. What cannot be computed becomes a missing value."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from datetime import datetime, timedelta

import numpy as np

from core.arrays import Floats, Indices, Mask
from core.data.formulas.syntax import COMPARISONS, Call, Chain, Lag, Literal, Name, Node, Statistic
from core.data.formulas.tokens import FormulaError
from core.data.table import EPOCH, Column, Kind, spell
from core.lazy import pd
from core.wording import excerpt

_OPERATORS: dict[str, Callable[..., Floats]] = {
    **{"+": np.add, "-": np.subtract, "*": np.multiply, "/": np.divide, "^": np.power},
    **{"==": np.equal, "!=": np.not_equal, "<": np.less, "<=": np.less_equal},
    **{">": np.greater, ">=": np.greater_equal},
}
_TOO_LARGE = "a number that is too large"
_NO_LOGARITHM = "the logarithm of zero or less"
# Each function of one number, and why it may have no value.
_OF_NUMBERS: dict[str, tuple[Callable[[Floats], Floats], str]] = {
    "-": (np.negative, ""),
    "abs": (np.abs, ""),
    "ln": (np.log, _NO_LOGARITHM),
    "log10": (np.log10, _NO_LOGARITHM),
    "sqrt": (np.sqrt, "the square root of a negative number"),
    "exp": (np.exp, _TOO_LARGE),
}
_WORDS = {Kind.NUMBER: "a number", Kind.DATE: "a date", Kind.TEXT: "text"}
# The years 1 to 9999, in days since 1970.
_FIRST_DAY, _LAST_DAY = -719162, 2932896


class KindError(FormulaError):
    """A value is of a kind that does not suit its place, such as text in a sum."""


@dataclass(frozen=True, eq=False)
class Value:
    """One number for each row or, without a dimension, for all. Text is an index into `levels`."""

    kind: Kind
    data: Floats
    levels: tuple[str, ...] = ()


# Gives a statistic's value. Its second argument evaluates the operand, if that is needed.
Statistics = Callable[[Statistic, Callable[[], Value]], Value]


class Evaluation:
    def __init__(
        self,
        text: str,
        columns: Mapping[str, Column],
        rows: int,
        statistics: Statistics,
        not_data: Indices,
    ) -> None:
        """`lag` passes over the rows `not_data`."""
        self._text, self._columns, self._rows = text, columns, rows
        self._statistics, self._not_data = statistics, not_data
        self._failed: dict[str, Mask] = {}

    def column(self, name: str, node: Node) -> tuple[Column, tuple[tuple[str, int], ...]]:
        """The result, and how many of its values are missing for each reason."""
        with np.errstate(all="ignore"):
            value = self.value(node)
            # Adding zero copies a source's values, and turns −0 into 0.
            data = self._per_row(self._finite(value.data + 0.0, _TOO_LARGE, [], np.isinf))
        failures, left = [], np.isnan(data)
        left[self._not_data] = False
        for reason, rows in self._failed.items():
            if amount := int(np.count_nonzero(rows & left)):
                failures.append((reason, amount))
                left &= ~rows
        if value.kind is not Kind.TEXT:
            return Column(name, value.kind, np.ascontiguousarray(data)), tuple(failures)
        codes = np.where(np.isnan(data), -1, data).astype(np.intp)
        labels = np.array([*(level or None for level in value.levels), None], dtype=object)
        return Column.of_texts(name, labels[codes]), tuple(failures)

    def value(self, node: Node) -> Value:
        match node:
            case Literal(value=str(text)):
                return Value(Kind.TEXT, np.array(0.0), (text,))
            case Literal():
                return Value(Kind.NUMBER, np.array(node.value))
            case Name():
                return _value_of(self._columns[node.name])
            case Statistic():
                return self._statistics(node, lambda: self._summarised(node))
            case Lag():
                return self._lagged(self.value(node.operand), node.rows)
            case Chain():
                result = self.value(node.operands[0])
                for index, operator in enumerate(node.operators):
                    result = self._operation(node, index, operator, result)
                return result
            case Call():
                return self._call(node)

    def _summarised(self, node: Statistic) -> Value:
        value = self._of_kind(node.operand, node.function, Kind.NUMBER, Kind.DATE)
        return Value(
            Kind.NUMBER if node.function == "sd" else value.kind, self._per_row(value.data)
        )

    def _per_row(self, data: Floats) -> Floats:
        return data if data.ndim else np.full(self._rows, data)

    def _lagged(self, value: Value, rows: int) -> Value:
        data, result = self._per_row(value.data), np.full(self._rows, np.nan)
        if len(self._not_data):
            kept = np.delete(np.arange(self._rows), self._not_data)
            result[kept[rows:]] = data[kept[:-rows]]
        else:
            result[rows:] = data[:-rows]
        return replace(value, data=result)

    def _operation(self, node: Chain, index: int, operator: str, left: Value) -> Value:
        other = node.operands[index + 1]
        so_far = replace(node, span=(node.span[0], node.operands[index].span[1]))
        nodes, right = (so_far if index else node.operands[0], other), self.value(other)
        if operator in COMPARISONS:
            left, right = self._alike(nodes, [left, right])
            if left.kind is Kind.TEXT and operator not in ("==", "!="):
                raise KindError("Text can only be compared with = or !=.", node.span)
            holds = _OPERATORS[operator](left.data, right.data)
            return Value(Kind.NUMBER, _unless_missing(holds, left.data, right.data))
        if operator == "-":
            left, right = self._with_dates(nodes, [left, right])
        kinds, kind = (left.kind, right.kind), Kind.NUMBER
        if (operator, *kinds) in _DATE_ARITHMETIC:
            kind = _DATE_ARITHMETIC[operator, *kinds]
        else:
            for each, value in zip(nodes, (left, right), strict=True):
                self._require(each, value, f"“{operator}”", Kind.NUMBER)
        data, given = _OPERATORS[operator](left.data, right.data), [left.data, right.data]
        if operator == "/":
            data = self._finite(data, "division by zero", given)
        elif operator == "^":
            # NumPy gives 1 for a missing value to the power 0.
            data = _unless_missing(self._finite(data, "an undefined power", given), *given)
        return Value(kind, data)

    def _call(self, node: Call) -> Value:
        function, first = node.function, node.operands[0]
        if function in _OF_NUMBERS:
            given = self._of_kind(first, "“-”" if function == "-" else function, Kind.NUMBER).data
            compute, reason = _OF_NUMBERS[function]
            data = compute(given)
            return Value(Kind.NUMBER, self._finite(data, reason, [given]) if reason else data)
        if function == "round":
            given = self._of_kind(first, function, Kind.NUMBER).data
            return Value(Kind.NUMBER, _rounded(given, int(self.value(node.operands[1]).data)))
        if function == "if":
            test = self._of_kind(first, "the condition of “if”", Kind.NUMBER).data
            branches = node.operands[1:]
            yes, no = self._alike(branches, [self.value(each) for each in branches])
            return replace(yes, data=_unless_missing(np.where(test, yes.data, no.data), test))
        if function in ("min", "max"):
            result = self.value(first)
            for other in node.operands[1:]:
                result, value = self._alike((first, other), [result, self.value(other)])
                self._require(first, result, function, Kind.NUMBER, Kind.DATE)
                choose = np.minimum if function == "min" else np.maximum
                result = Value(result.kind, choose(result.data, value.data))
            return result
        if function == "category":
            value = self.value(first)
            return value if value.kind is Kind.TEXT else self._category(value)
        days = self._per_row(self._of_kind(first, function, Kind.DATE).data)
        return Value(Kind.NUMBER, _calendar_part(function, days))

    def _category(self, value: Value) -> Value:
        codes, found = pd.factorize(self._per_row(value.data + 0.0))
        levels = tuple(spell(each, value.kind) for each in found.tolist())
        return Value(Kind.TEXT, np.where(codes < 0, np.nan, codes), levels)

    def _finite(
        self,
        data: Floats,
        reason: str,
        given: Sequence[Floats],
        is_bad: Callable[[Floats], Mask] = lambda data: ~np.isfinite(data),
    ) -> Floats:
        """Make failed rows missing, and note those that were not missing in the `given` values."""
        bad = is_bad(data)
        if not bad.any():
            return data
        failed = bad
        for each in given:
            failed = failed & ~np.isnan(each)
        self._failed[reason] = self._failed.get(reason, np.False_) | failed
        return np.where(bad, np.nan, data)

    def _of_kind(self, node: Node, user: str, *kinds: Kind) -> Value:
        value = self.value(node)
        self._require(node, value, user, *kinds)
        return value

    def _require(self, node: Node, value: Value, user: str, *kinds: Kind) -> None:
        if value.kind not in kinds:
            hint = ' Subtract a date to count days, as in Date - "2024-01-01".'
            raise KindError(
                f"{self._written(node)} is {_WORDS[value.kind]}, but {user} needs "
                f"{_WORDS[kinds[0]]}.{hint * (value.kind is Kind.DATE)}",
                node.span,
            )

    def _with_dates(self, nodes: Sequence[Node], values: list[Value]) -> list[Value]:
        """Beside a date, a text in quotation marks is read as a date."""
        if all(value.kind is not Kind.DATE for value in values):
            return values
        return [
            Value(Kind.DATE, np.array(days_of(node)))
            if isinstance(node, Literal) and value.kind is Kind.TEXT
            else value
            for node, value in zip(nodes, values, strict=True)
        ]

    def _alike(self, nodes: Sequence[Node], values: list[Value]) -> tuple[Value, Value]:
        """Two values of one kind. Texts come with the same levels."""
        first, second = self._with_dates(nodes, values)
        if first.kind is not second.kind:
            raise KindError(
                f"{self._written(nodes[0])} is {_WORDS[first.kind]}, but "
                f"{self._written(nodes[1])} is {_WORDS[second.kind]}. They must have the same "
                "type.",
                nodes[1].span,
            )
        if first.kind is not Kind.TEXT:
            return first, second
        codes = {level: code for code, level in enumerate(first.levels)}
        new = np.array([*(codes.setdefault(level, len(codes)) for level in second.levels), np.nan])
        data = new[np.where(np.isnan(second.data), -1, second.data).astype(np.intp)]
        return replace(first, levels=tuple(codes)), Value(Kind.TEXT, data, tuple(codes))

    def _written(self, node: Node) -> str:
        return excerpt(node.name if isinstance(node, Name) else self._text[slice(*node.span)])


_DATE_ARITHMETIC = {
    ("-", Kind.DATE, Kind.DATE): Kind.NUMBER,
    ("-", Kind.DATE, Kind.NUMBER): Kind.DATE,
    ("+", Kind.DATE, Kind.NUMBER): Kind.DATE,
    ("+", Kind.NUMBER, Kind.DATE): Kind.DATE,
}


def days_of(node: Literal) -> float:
    """The date in a text, as days since 1970."""
    try:
        return (datetime.fromisoformat(str(node.value)) - EPOCH) / timedelta(days=1)
    except (ValueError, TypeError):
        raise KindError('Write a date with its year first: "2024-03-31".', node.span) from None


def _value_of(column: Column) -> Value:
    if column.kind is Kind.TEXT:
        codes, levels = column.categories
        return Value(Kind.TEXT, np.where(codes < 0, np.nan, codes), levels)
    values = column.values
    if np.isinf(values[column.unusable]).any():
        values = np.where(np.isinf(values), np.nan, values)
    return Value(column.kind, values)


def _unless_missing(data: Floats, *given: Floats) -> Floats:
    for each in given:
        if (missing := np.isnan(each)).any():
            data = np.where(missing, np.nan, data)
    return np.asarray(data, dtype=np.float64)


def _rounded(values: Floats, decimals: int) -> Floats:
    """Halves round away from zero, also where binary puts them just below, as it does 1.005."""
    scale = 10.0 ** abs(decimals)
    size = np.abs(values) * scale if decimals >= 0 else np.abs(values) / scale
    whole = np.floor(size * (1 + 2**-52) + 0.5)
    result = np.copysign(whole / scale if decimals >= 0 else whole * scale, values)
    return np.where(size < 2**49, result, values)


def _calendar_part(function: str, days: Floats) -> Floats:
    usable = (days >= _FIRST_DAY) & (days < _LAST_DAY + 1)
    # Half a millisecond is added, since a whole hour is seldom exact as a share of a day.
    days = np.where(usable, days, 0.0) + 0.5 / 86_400_000
    whole = np.floor(days).astype(np.int64)
    if function == "hour":
        return np.where(usable, np.floor((days - whole) * 24), np.nan)
    first, last = whole.min(initial=0), whole.max(initial=0)
    # The calendar is slow, so work it out once for each day if there are fewer days than rows.
    is_dense = last - first < len(whole)
    distinct = np.arange(first, last + 1) if is_dense else whole
    if function == "weekday":
        parts = (distinct + 3) % 7 + 1
    else:
        months = distinct.astype("datetime64[D]").astype("datetime64[M]").astype(np.int64)
        parts = months // 12 + 1970 if function == "year" else months % 12 + 1
        parts = (parts + 2) // 3 if function == "quarter" else parts
    return np.where(usable, parts[whole - first] if is_dense else parts, np.nan)
