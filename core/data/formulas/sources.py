"""Which columns each formula column reads."""

import re
from collections.abc import Iterable, Mapping
from graphlib import CycleError, TopologicalSorter

from core.data.formulas.syntax import Lag, Node, Statistic, contains, names_in, operands, parse
from core.data.formulas.syntax import Name as NameNode
from core.data.formulas.tokens import FormulaError
from core.data.table import Table
from core.wording import quoted

# New rows need no column for a statistic, which is fixed.
_FIXED = (Statistic,)
_FIT_OUTPUT = re.compile(r"(?:Fitted|Residual) (ln\((.+)\)(?: \(\d+\))?|.+)")


def formulas_of(table: Table) -> dict[str, str]:
    return {column.name: column.formula for column in table.columns if column.formula}


def in_order(formulas: Mapping[str, str]) -> list[str]:
    """The formula columns, each after those that it reads."""
    graph = {name: names_in(text) for name, text in formulas.items()}
    try:
        return [name for name in TopologicalSorter(graph).static_order() if name in formulas]
    except CycleError as error:
        first, *rest = map(quoted, error.args[1][::-1])
        path = ", which uses ".join(rest if len(rest) < 6 else [*rest[:3], "…", rest[-1]])
        raise FormulaError(
            f"A formula cannot depend on itself, but here is a cycle: {first} uses {path}."
        ) from None


def dependents(table: Table, name: str) -> list[str]:
    """The formula columns that name the column `name` themselves."""
    return [other for other, text in formulas_of(table).items() if name in names_in(text)]


def ancestry(table: Table, names: Iterable[str], skipping: tuple[type, ...] = ()) -> list[str]:
    """`names` and all the columns that they are computed from, at any remove."""
    found: dict[str, None] = {}
    waiting = list(names)[::-1]
    while waiting:
        if (name := waiting.pop()) not in found:
            found[name] = None
            if name in table and table[name].formula:
                waiting += names_in(table[name].formula, skipping)[::-1]
    return list(found)


def needed_columns(table: Table, names: Iterable[str]) -> list[str]:
    """`names`, and all the columns that it takes to compute them for new rows."""
    return ancestry(table, names, _FIXED)


def source_columns(table: Table, names: Iterable[str]) -> tuple[str, ...]:
    """The columns that new rows must have to give `names`: each formula's sources in its place."""
    return tuple(n for n in needed_columns(table, names) if not (n in table and table[n].formula))


def single_row_columns(table: Table, names: Iterable[str]) -> tuple[str, ...]:
    """Like `source_columns`, for a row on its own. That must be given each lagged value."""
    found: dict[str, bool] = {}
    waiting = list(names)[::-1]
    while waiting:
        if (name := waiting.pop()) not in found:
            text = table[name].formula
            found[name] = not text or reads_earlier_rows(text)
            waiting += () if found[name] else row_sources(text)[::-1]
    return tuple(name for name, is_asked in found.items() if is_asked)


def row_sources(text: str) -> tuple[str, ...]:
    """The columns that a formula reads in new rows."""
    return names_in(text, _FIXED)


def reads_earlier_rows(text: str) -> bool:
    return contains(text, Lag, _FIXED)


def fit_outputs(table: Table) -> dict[str, str]:
    """Each column that is named as another's fitted values or residuals, and that other."""
    found: dict[str, str] = {}
    for name in table.names:
        if match := _FIT_OUTPUT.fullmatch(name):
            meant = (match[1], match[2], re.sub(r" \(\d+\)$", "", match[1]))
            if target := next(filter(table.__contains__, meant), None):
                found[name] = target
    return found


def related_columns(table: Table, *names: str) -> set[str]:
    """The columns that share a value of the same row with `names`, and would give them away."""
    formulas, same_row = formulas_of(table), (Statistic, Lag)
    related = set(ancestry(table, names, same_row))
    related |= {other for other, target in fit_outputs(table).items() if target in related}
    for other in in_order(formulas):
        if not related.isdisjoint(names_in(formulas[other], same_row)):
            related.add(other)
    return related - {*names}


def reach(formulas: Mapping[str, str]) -> tuple[int, int]:
    """How many rows back the formulas read, and how deeply their statistics are nested."""
    known: dict[str, tuple[int, int]] = {}

    def greatest(pairs: Iterable[tuple[int, int]]) -> tuple[int, int]:
        rows, depths = zip((0, 0), *pairs, strict=True)
        return max(rows), max(depths)

    def of(node: Node) -> tuple[int, int]:
        if isinstance(node, NameNode):
            return known.get(node.name, (0, 0))
        rows, depth = greatest(map(of, operands(node)))
        return rows + (node.rows if isinstance(node, Lag) else 0), depth + isinstance(
            node, Statistic
        )

    for name in in_order(formulas):
        known[name] = of(parse(formulas[name]))
    return greatest(known.values())
