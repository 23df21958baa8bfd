"""Define a table's formula columns, and compute them."""

import re
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import replace
from functools import partial
from weakref import WeakKeyDictionary, ref

import numpy as np

from core.arrays import Mask
from core.data.formulas.evaluation import Evaluation, KindError, Statistics, Value
from core.data.formulas.functions import FUNCTIONS
from core.data.formulas.moments import Moments
from core.data.formulas.sources import ancestry, formulas_of, in_order
from core.data.formulas.syntax import LOG_ADVICE, Lag, Statistic, contains, names_in, parse, walk
from core.data.formulas.tokens import FormulaError, Token, with_names
from core.data.limits import MAX_CELLS, MAX_COLUMNS
from core.data.table import Column, Computation, Kind, NameIndex, Table, spell
from core.wording import count, excerpt, listed, number, quoted

_UNIT = re.compile(r"\s*[(\[][^()\[\]]*[)\]]$")
# For each column whose values follow from its sources' rows alone, those sources.
_computed_from: WeakKeyDictionary[Column, list[ref[Column]]] = WeakKeyDictionary()


def checked_formula(text: str, name: str, names: Sequence[str]) -> str:
    """The formula for the column `name`, with each of its columns spelled as in `names`.

    A name may leave out its unit: `T` for "T (°C)".
    """
    others = [other for other in names if other != name]
    index = NameIndex(others)
    bare_names = [_UNIT.sub("", other) for other in others]

    def spelled(token: Token) -> str:
        places = index.places(token.value)
        places = places or [at for at, bare in enumerate(bare_names) if bare == token.value]
        if token.value == name or len(places) == 1:
            return name if token.value == name else others[places[0]]
        if places:
            matches = listed((others[place] for place in places), last="or")
            raise FormulaError(f"This could mean {matches}. Spell it exactly.", token.span)
        raise FormulaError(_no_column(token.value, others), token.span)

    # A leading "=" is the habit of spreadsheets. A space in its place keeps the positions.
    text = text.replace("=", " ", 1) if text.lstrip().startswith("=") else text
    try:
        parse(text)
        return with_names(text, spelled).strip()
    except FormulaError as error:
        raise error.within(name) from None


def _no_column(wanted: str, names: Sequence[str]) -> str:
    from difflib import get_close_matches

    if wanted.lower() == "log":
        return LOG_ADVICE
    if function := FUNCTIONS.get(wanted.lower()):
        return f"{excerpt(wanted)} is a function. Write {function.example}."
    by_case = {name.casefold(): name for name in names}
    if close := get_close_matches(wanted.casefold()[:100], by_case, n=1):
        return f"There is no column {excerpt(wanted)}. Did you mean {quoted(by_case[close[0]])}?"
    known = f" The columns are {listed(names)}." if names else ""
    return f"There is no column {excerpt(wanted)}.{known}"


def with_formulas(table: Table, formulas: Mapping[str, str]) -> Table:
    """`table` with these formula columns added at its end, or changed if it has them.

    They may use each other in any order. Raises FormulaError if one is invalid.
    """
    names = list(dict.fromkeys([*table.names, *formulas]))
    if len(names) > MAX_COLUMNS or len(names) * table.row_count > MAX_CELLS:
        raise FormulaError("The table is too large for another column.")
    columns = dict(zip(table.names, table.columns, strict=True))
    for name, given in formulas.items():
        if not name.strip():
            raise FormulaError("A formula column needs a name.")
        if name in table and not table[name].formula:
            raise FormulaError(
                f"There is already a column named {quoted(name)}. Give the formula another name."
            )
        text = checked_formula(given, name, names)
        if name not in table or table[name].formula != text:
            columns[name] = formula_column(name, text, table.row_count)
    if tuple(columns.values()) == table.columns:
        return table
    result = recomputed(replace(table, columns=tuple(columns.values())))
    for name in formulas:
        if error := result[name].computation.error:
            raise error.with_traceback(None)
    return result


def with_formulas_of(old: Table, new: Table) -> Table:
    """`new`, with each formula column of `old` whose sources it has, in the same place."""
    formulas, kept = formulas_of(old), set(new.names)
    for name in in_order(formulas):
        if kept.issuperset(names_in(formulas[name])):
            kept.add(name)
    columns = list(new.columns)
    for position, name in enumerate(old.names):
        if name in kept and name not in new:
            columns.insert(position, formula_column(name, formulas[name], new.row_count))
    if len(columns) == len(new.columns):
        return new
    return recomputed(replace(new, columns=tuple(columns)))


def without_formulas(table: Table) -> Table:
    return replace(table, columns=tuple(each for each in table.columns if not each.formula))


def formula_column(name: str, text: str, rows: int) -> Column:
    """A column that has yet to be computed."""
    return Column(name, Kind.NUMBER, np.full(rows, np.nan), is_added=True, formula=text)


def check_formulas(table: Table) -> None:
    """Raises FormulaError for bad syntax, an unknown name or a cycle."""
    formulas = formulas_of(table)
    for name, text in formulas.items():
        checked_formula(text, name, table.names)
        if inexact := [each for each in names_in(text) if each not in table]:
            raise FormulaError(f"There is no column {listed(inexact)}.", column=name)
    in_order(formulas)


def has_statistics(table: Table) -> bool:
    return any(contains(text, Statistic) for text in formulas_of(table).values())


def recomputed(table: Table, rows: Mask | None = None) -> Table:
    """`table` with current values in its formula columns. It is `table` itself if it has them.

    Statistics come from `rows`: by default, all that are not excluded or marked as held out.
    """
    if rows is None and table.marks is not None:
        rows = table.marks == 0

    def statistic(_: str, node: Statistic, operand: Callable[[], Value]) -> Value:
        value = operand()
        moments = Moments.of(value.data if rows is None else value.data[rows])
        return Value(value.kind, np.array(moments.statistic(node.function)))

    return computed(table, statistic)


def computed(
    table: Table, statistic: Callable[[str, Statistic, Callable[[], Value]], Value]
) -> Table:
    """Like `recomputed`, with each column's statistics given by `statistic`."""
    formulas, columns = formulas_of(table), dict(zip(table.names, table.columns, strict=True))
    for name in in_order(formulas):
        old, text = columns[name], formulas[name]
        sources = [ref(columns[source]) for source in names_in(text)]
        if _computed_from.get(old) != sources:
            new = _column(old, columns, table, partial(statistic, name))
            columns[name] = old if _is_same(old, new) else new
            if not (contains(text, Statistic) or contains(text, Lag)):
                _computed_from[columns[name]] = sources
    is_current = tuple(columns.values()) == table.columns
    return table if is_current else replace(table, columns=tuple(columns.values()))


def for_new_rows(formula: Column, columns: Mapping[str, Column], rows: int) -> Column:
    """The values of the column `formula` in other rows. Its statistics stay as they are."""
    if error := formula.computation.error:
        raise error.with_traceback(None)
    text, statistics = formula.formula, fixed_statistics(formula)
    evaluation = Evaluation(text, columns, rows, statistics, np.arange(0))
    return evaluation.column(formula.name, parse(text))[0]


def fixed_statistics(formula: Column) -> Statistics:
    def statistic(node: Statistic, _: object) -> Value:
        kind, value = formula.computation.statistics[node.index]
        return Value(kind, np.array(value))

    return statistic


def fixed_values(formula: Column) -> list[tuple[str, str]]:
    """Each statistic as the formula has it and its value, such as ("mean(x)", "4.2")."""
    found, known = {}, formula.computation.statistics
    for node in walk(parse(formula.formula)):
        if isinstance(node, Statistic) and node.index in known:
            kind, value = known[node.index]
            shown = spell(value, kind) if kind is Kind.DATE else number(value, 6)
            found[formula.formula[slice(*node.span)]] = shown
    return list(found.items())


def keeping_unchanged(old: Table, new: Table) -> Table:
    """`new`, with the columns of `old` that equal its own. Caches go by a column's identity."""
    pairs = zip(old.columns, new.columns, strict=True)
    columns = tuple(a if a is b or _is_same(a, b) else b for a, b in pairs)
    return old if columns == old.columns else replace(new, columns=columns)


def first_error(table: Table, names: Iterable[str]) -> Exception | None:
    """Why one of these columns cannot be computed, as when a source has become text."""
    errors = (table[name].computation.error for name in ancestry(table, names) if name in table)
    return next(filter(None, errors), None)


def failure_sentence(column: Column) -> str:
    """What a formula could not compute, or "" if there is nothing to say."""
    if isinstance(error := column.computation.error, FormulaError):
        return error.reason
    return f"No value in {_failures(column)}." if column.computation.failures else ""


def failure_notes(table: Table, names: Iterable[str]) -> list[str]:
    """For these columns and those that they are computed from."""
    columns = (table[name] for name in ancestry(table, names) if name in table)
    return [
        f"The formula for {quoted(column.name)} gives no value in {_failures(column)}."
        for column in columns
        if column.computation.failures
    ]


def _failures(column: Column) -> str:
    failures = column.computation.failures
    return " and ".join(f"{count(rows, 'row')} ({reason})" for reason, rows in failures)


def _column(old: Column, columns: Mapping[str, Column], table: Table, given: Statistics) -> Column:
    found: dict[int, tuple[Kind, float]] = {}

    def statistics(node: Statistic, operand: Callable[[], Value]) -> Value:
        value = given(node, operand)
        found[node.index] = value.kind, float(value.data)
        return value

    text, rows = old.formula, table.row_count
    try:
        evaluation = Evaluation(text, columns, rows, statistics, table.not_data)
        column, failures = evaluation.column(old.name, parse(text))
    except KindError as error:
        computation = Computation(error=error.within(old.name))
        return replace(formula_column(old.name, text, rows), computation=computation)
    return replace(column, is_added=True, formula=text, computation=Computation(found, failures))


def _is_same(a: Column, b: Column) -> bool:
    # By their text and their bits, so that a missing value equals itself.
    if (a.kind, repr(a.computation)) != (b.kind, repr(b.computation)):
        return False
    if a.texts is not None or b.texts is not None:
        return a.texts is not None and b.texts is not None and np.array_equal(a.texts, b.texts)
    return np.array_equal(a.values.view(np.int64), b.values.view(np.int64))
