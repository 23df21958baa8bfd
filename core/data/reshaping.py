"""Stack side-by-side columns into one, and transpose a table."""

import re
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from core.arrays import Texts
from core.data.cells import parse_column
from core.data.changed import OriginalCells, texts_or_none
from core.data.formulas.sources import ancestry, reads_earlier_rows
from core.data.limits import MAX_CELLS, MAX_COLUMNS
from core.data.table import Column, Kind, Table, distinct_names, spell
from core.data.written import Written, pack
from core.errors import EditError
from core.progress import report
from core.wording import quoted


def stacked(table: Table, names: Sequence[str], label_name: str, value_name: str) -> Table:
    """Each row becomes one row for each of the columns `names`, and repeats its other cells.

    The column `label_name` says which of them a row is from, and `value_name` holds its cell.
    """
    parts, times = [table[name] for name in names], len(names)
    others = [column for column in table.columns if column.name not in names]
    if times < 2:
        raise EditError("Tick two or more columns to stack.")
    if table.row_count * times * (len(others) + 2) > MAX_CELLS:
        raise EditError(f"The stacked table would have more than {MAX_CELLS:,} cells.")
    taken = {column.name for column in others}
    for name in (label_name, value_name):
        if not name or name in taken:
            fault = f"There is already a column named {quoted(name)}."
            raise EditError(fault if name else "A column needs a name.")
        taken.add(name)
    labels = _with_cells(label_name, np.array(_headings(names), object), None, ())
    columns = [
        *(_repeated(table, column, names) for column in others),
        labels.take(np.tile(np.arange(times), table.row_count)),
        _interleaved(replace(_pattern(parts), name=value_name), parts),
    ]
    by_row = (table.marks, table.reasons, table.added)
    marks, reasons, added = (None if each is None else each.repeat(times) for each in by_row)
    return Table(tuple(columns), marks, reasons, added, table.deleted_count)


def stack_names(table: Table, names: Sequence[str]) -> tuple[str, str]:
    """Default names for the column of labels and the column of values."""
    stems = {re.sub(r"[\W_]*\d+\W*$", "", name) for name in names}
    stem = stems.pop() if len(stems) == 1 and not _is_numbered(names[0]) else ""
    label, value = "Series", "Value"
    if all(re.fullmatch(r"1[6-9]\d\d|2[01]\d\d", name) for name in names):
        label = "Year"
    elif re.fullmatch(r"(?i)rep|replicate|trial|run|sample|test|reading|day|week|month|year", stem):
        label = stem
    else:
        value = stem or value
    others = [name for name in table.names if name not in names]
    *_, label, value = distinct_names([*others, label, value])
    return label, value


def side_by_side(table: Table) -> list[str]:
    """The longest run of columns whose names differ only by a number, as "Rep 1" and "Rep 2"."""
    groups: dict[tuple[str, Kind], list[str]] = {}
    for column in table.columns:
        pattern = re.sub(r"\d+", "#", column.name)
        if pattern != column.name and not (column.formula or _is_numbered(column.name)):
            groups.setdefault((pattern, column.kind), []).append(column.name)
    longest = max(groups.values(), key=len, default=[])
    return longest if len(longest) > 1 else []


def transposed(table: Table, decimal: str | None = None, missing: Sequence[str] = ()) -> Table:
    """Rows become columns, and their cells are read again. The first column gives the names."""
    if not table.row_count:
        raise EditError("The table has no rows to turn into columns.")
    if table.row_count >= MAX_COLUMNS:
        raise EditError(
            f"There are too many rows to turn into columns. The limit is {MAX_COLUMNS:,} columns."
        )
    first, has_header = table.columns[0], not all(map(_is_numbered, table.names))
    has_names = len(table.columns) > 1 and (has_header or first.kind is Kind.TEXT)
    body = table.columns[has_names:]
    cells = np.array([column.cells() for column in body], dtype=object)
    originals = [(c.changed_rows, c.original.cells()) for c in body]
    changed: dict[int, dict[int, object]] = {}
    for place, (rows, old) in enumerate(originals):
        for row, cell in zip(rows.tolist(), old, strict=True):
            changed.setdefault(row, {})[place] = cell
    given = [first.text_at(row) if has_names else "" for row in range(table.row_count)]
    corner = first.name if has_names and not _is_numbered(first.name) else "Name"
    names = distinct_names([corner] * has_header + given)
    columns = []
    if has_header:
        headings = np.array(_headings([column.name for column in body]), object)
        columns.append(_with_cells(names[0], headings, decimal, missing))
    for row, name in enumerate(names[has_header:]):
        report("Transposing", row / table.row_count)
        columns.append(_with_cells(name, cells[:, row], decimal, missing, changed.get(row)))
    return Table(tuple(columns))


def _is_numbered(name: str) -> bool:
    return re.fullmatch(r"Column \d+", name) is not None


def _headings(names: Sequence[str]) -> list[str]:
    """The names as the file had them, without the numbers that tell equal ones apart."""
    stems = (re.sub(r" \(\d+\)$", "", name) for name in names)
    known = set(names)
    return [stem if stem in known else name for name, stem in zip(names, stems, strict=True)]


def _with_cells(
    name: str,
    cells: Texts,
    decimal: str | None,
    missing: Sequence[str],
    originals: dict[int, object] | None = None,
) -> Column:
    """A column read from `cells`. `originals` has what some of its rows held at first."""
    both = np.array([*cells, *(originals or {}).values()], dtype=object)
    read = parse_column(name, both, decimal=decimal, missing=missing)
    if read.kind is Kind.TEXT:
        texts = [spell(cell) if isinstance(cell, float) else cell for cell in both]
        read = parse_column(name, texts, kind=Kind.TEXT, missing=missing)
    read = replace(read, written=Written.of(pack(both.tolist())))
    column, old = read.take(slice(len(cells))), read.take(slice(len(cells), None))
    if not originals:
        return column
    rows = np.array(list(originals), np.intp)
    return replace(column, originals=OriginalCells(rows, old.values, old.texts, old.written))


def _pattern(parts: Sequence[Column]) -> Column:
    """The column whose kind and unit the stack takes. Raises EditError if they disagree."""
    first, *rest = [part for part in parts if not part.missing.all()] or parts[:1]
    for other in rest:
        if other.kind is not first.kind:
            raise EditError(
                f"{quoted(first.name)} is a {first.kind} column, and {quoted(other.name)} a "
                f"{other.kind} column. Give them the same type first."
            )
        if first.unit and other.unit and first.unit != other.unit:
            raise EditError(
                f"{quoted(first.name)} is in {first.unit}, and {quoted(other.name)} in "
                f"{other.unit}. Convert them to the same unit first."
            )
    return replace(first.as_values(), is_added=all(part.is_added for part in parts))


def _repeated(table: Table, column: Column, stacked_names: Sequence[str]) -> Column:
    """A formula stays unless stacking takes its sources, or changes which row is the previous."""
    sources = ancestry(table, [column.name])
    looks_back = any(reads_earlier_rows(table[n].formula) for n in sources if table[n].formula)
    if looks_back or not set(sources).isdisjoint(stacked_names):
        column = column.as_values()
    return _interleaved(column, [column] * len(stacked_names))


def _interleaved(like: Column, parts: Sequence[Column]) -> Column:
    """The first cell of each of `parts`, then the second of each, and so on."""
    report("Stacking")
    count, length = len(parts), len(parts[0])
    order = np.arange(count * length).reshape(count, length).T.ravel()
    rows = np.concatenate([part.changed_rows * count + at for at, part in enumerate(parts)])
    whole = _joined(like, [*parts, *(part.original for part in parts)])
    column = replace(whole.take(order), formula=like.formula)
    if not len(rows):
        return column
    old = whole.take(count * length + np.argsort(rows))
    originals = OriginalCells(np.sort(rows), old.values, old.texts, old.written)
    return replace(column, originals=originals)


def _joined(like: Column, parts: Sequence[Column]) -> Column:
    texts = written = None
    if any(part.texts is not None for part in parts):
        texts = np.concatenate([texts_or_none(part.texts, len(part)) for part in parts])
    if any(part.written for part in parts):
        # An empty packed cell stands for the cell's own value or text.
        packed = {p: p.written.packed() if p.written else bytes(len(p)) for p in set(parts)}
        written = Written.of(b"".join(packed[part] for part in parts))
    values = np.concatenate([part.values for part in parts])
    return replace(like, values=values, texts=texts, written=written, originals=None, owner=None)
