"""Formula columns as NumPy code. It is written from a formula's tree, never from its text.

The rows that a script fits have all their values, so the code need not mark missing ones.
"""

from collections.abc import Callable

import numpy as np

from core.data.cells.marks import guarded
from core.data.formulas.columns import fixed_statistics
from core.data.formulas.evaluation import Evaluation, days_of
from core.data.formulas.sources import formulas_of, in_order, needed_columns, row_sources
from core.data.formulas.syntax import (
    COMPARISONS,
    Call,
    Chain,
    Lag,
    Literal,
    Name,
    Node,
    Statistic,
    parse,
)
from core.data.table import Column, Kind, Table

_CALLS = {
    "-": "(-{})",
    "ln": "np.log({})",
    "log10": "np.log10({})",
    "exp": "np.exp({})",
    "sqrt": "np.sqrt({})",
    "abs": "np.abs({})",
    "round": "rounded({}, {})",
    "if": "np.where({}, {}, {})",
    "year": "dates({}).year",
    "month": "dates({}).month",
    "quarter": "dates({}).quarter",
    "hour": "dates({}).hour",
    "weekday": "(dates({}).day_of_week + 1)",
}
# The definitions that the code may need.
HELPERS = {
    "lag": """def lag(x, rows):
    return pd.Series(x, index=data.index).shift(rows)""",
    "dates": """def dates(days):
    milliseconds = np.round(pd.Series(days, index=data.index) * 86_400_000)
    return pd.to_datetime(milliseconds, unit="ms").dt""",
    "rounded": '''def rounded(x, decimals):
    """Halves round away from zero."""
    scale = 10.0 ** abs(decimals)
    size = np.abs(x) * scale if decimals >= 0 else np.abs(x) / scale
    whole = np.floor(size * (1 + 2**-52) + 0.5)
    return np.copysign(whole / scale if decimals >= 0 else whole * scale, x)''',
    "category": """def category(x):
    values = pd.Series(x, index=data.index) + 0.0
    return values.map(lambda value: repr(value).removesuffix(".0"))""",
    "day_category": """def day_category(days):
    return dates(days).strftime("%Y-%m-%d %H:%M:%S").str.removesuffix(" 00:00:00")""",
}
Quote = Callable[[str | float], str]


def formula_code(
    table: Table, names: tuple[str, ...], literal: Quote
) -> tuple[list[str], list[str]]:
    """The helper functions, and the lines that compute the formula columns behind `names`."""
    needed, lines, used = set(needed_columns(table, names)), [], set[str]()
    for name in filter(needed.__contains__, in_order(formulas_of(table))):
        writer = _Writer(table, table[name], literal, used)
        lines.append(
            f"data[{literal(name)}] = {writer.code(parse(table[name].formula), bare=True)}"
        )
    return [code for name, code in HELPERS.items() if name in used], lines


class _Writer:
    def __init__(self, table: Table, column: Column, literal: Quote, used: set[str]) -> None:
        self._literal, self._used, self._statistics = literal, used, column.computation.statistics
        empty = {name: table[name].take(slice(0)) for name in row_sources(column.formula)}
        self._evaluation = Evaluation(
            column.formula, empty, 0, fixed_statistics(column), np.arange(0)
        )

    def code(self, node: Node, *, bare: bool = False, beside_date: bool = False) -> str:
        """A `bare` expression stands alone, and needs no brackets."""
        match node:
            case Literal(value=str(text)):
                return self._literal(days_of(node) if beside_date else guarded(text))
            case Literal():
                return self._literal(node.value)
            case Name():
                return f"data[{self._literal(node.name)}]"
            case Statistic():
                value = self._statistics[node.index][1]
                return "np.nan" if np.isnan(value) else f"({value!r})" if value < 0 else repr(value)
            case Lag():
                self._used.add("lag")
                return f"lag({self.code(node.operand, bare=True)}, {node.rows})"
            case Chain():
                first, *rest = self._operands(node.operands, bare=False)
                steps = zip(node.operators, rest, strict=True)
                text = first + "".join(f" {sign.replace('^', '**')} {each}" for sign, each in steps)
                if node.operators[0] in COMPARISONS:
                    return f"np.where({text}, 1.0, 0.0)"
                return text if bare else f"({text})"
            case Call():
                return self._call(node)

    def _call(self, node: Call) -> str:
        function, given = node.function, self._operands(node.operands, bare=node.function != "-")
        if function in ("min", "max"):
            return f"np.{function}(np.broadcast_arrays({', '.join(given)}), axis=0)"
        if function == "category":
            kind = self._kind(node.operands[0])
            if kind is Kind.TEXT:
                return f"({given[0]})"
            helper = "day_category" if kind is Kind.DATE else "category"
            self._used |= {helper, "dates"} if kind is Kind.DATE else {helper}
            return f"{helper}({given[0]})"
        if function == "if":
            given[:] = (
                self.code(node.operands[0], bare=True),
                *self._operands(node.operands[1:], bare=True),
            )
        self._used |= {helper for helper in ("dates", "rounded") if helper in _CALLS[function]}
        return _CALLS[function].format(*given)

    def _operands(self, nodes: tuple[Node, ...], *, bare: bool) -> list[str]:
        has_text = any(isinstance(node, Literal) and isinstance(node.value, str) for node in nodes)
        has_date = has_text and any(self._kind(node) is Kind.DATE for node in nodes)
        return [self.code(node, bare=bare, beside_date=has_date) for node in nodes]

    def _kind(self, node: Node) -> Kind:
        with np.errstate(all="ignore"):
            return self._evaluation.value(node).kind
