"""What the table editor does to a document: each change is one undo step."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np

from core.arrays import Indices
from core.data.cells import parse_column, parse_entry, retype
from core.data.cells.columns import with_originals_of
from core.data.cells.conventions import Convention
from core.data.cells.forms import CellFormat, seen_in
from core.data.edits import (
    Cells,
    DeleteColumn,
    DeleteRows,
    Edit,
    InsertColumn,
    InsertRows,
    MarkRows,
    Prepared,
    ReplaceColumn,
    ReplaceTable,
    SetCells,
    Together,
    blank_column,
    put_back,
    with_blank_row,
)
from core.data.formulas.columns import with_formulas
from core.data.formulas.sources import dependents
from core.data.formulas.syntax import Call, parse
from core.data.notes import Note
from core.data.order import RowOrder
from core.data.paste import is_blank
from core.data.reading.reparse import reread_column
from core.data.table import Column, Kind, RowUse, Table, distinct_names, spell
from core.errors import EditError
from core.model.design.spec import Input, ModelSpec
from core.project.document import Document
from core.project.pinned import keeping_kinds
from core.wording import count, listed, quoted

_MARKING = {
    RowUse.INCLUDED: "Include {}",
    RowUse.EXCLUDED: "Exclude {}",
    RowUse.HELD_OUT: "Hold out {}",
}


@dataclass(frozen=True)
class Change:
    label: str
    edit: Edit | None = None
    # Other fields of the document that change with the table.
    fields: Mapping[str, Any] = field(default_factory=dict)
    # What to tell the user afterwards.
    remark: str = ""
    # How to show the rows afterwards, if their number changes.
    order: RowOrder | None = None
    # The places and the column positions that were written to.
    span: tuple[range, range] | None = None
    # The column to bring into view.
    column: str | None = None


def enter(
    document: Document,
    order: RowOrder,
    place: int,
    position: int,
    text: str,
    growth: Prepared | None = None,
) -> Change:
    """Type `text` into a cell. The place after the last row adds a row.

    That copies every column, unless `growth` brings the table's `with_blank_row` ready made.
    """
    table, text, rows = document.table, text.strip(), np.array([order.row_at(place)])
    refuse_formula(table, [position])
    is_word = text[:1].isalpha() and seen_in(text) is CellFormat.WORD
    column = table.columns[position]
    takes_numbers = column.kind is Kind.NUMBER and column.name in document.spec.columns
    if is_word and takes_numbers and not table.row_count:
        # As in a spreadsheet, a new table starts with its headings.
        remark = f"The column is now named {quoted(text)}."
        return replace(rename_column(document, position, text), remark=remark)
    edits: list[Edit] = []
    if place == table.row_count:
        edits.append(growth or with_blank_row(table))
        table, order = edits[0].apply(table)[0], order.with_rows(place, 1)
    column = table.columns[position]
    remark = ""
    if text and column.kind is Kind.NUMBER and is_blank(column):
        # The first entry sets the kind, but a typo must not turn the model's x or y into text.
        kind = (
            Kind.TEXT
            if seen_in(text) is CellFormat.WORD
            else parse_column(column.name, [text]).kind
        )
        if seen_in(text) is CellFormat.TIME:
            column = replace(column, is_time=True, unit="h")
            edits.append(ReplaceColumn(position, column))
            remark = f"Times in {quoted(column.name)} are read as hours."
        elif kind is Kind.DATE or (kind is Kind.TEXT and column.name not in document.spec.columns):
            column = with_originals_of(column, replace(column, kind=kind), Convention(kind))
            edits.append(ReplaceColumn(position, column))
            remark = f"{quoted(column.name)} is now a {kind} column."
    try:
        value = parse_entry(text, column)
    except EditError as error:
        # Kept and flagged, as in a file or a paste. Refusing it would leave the cursor behind,
        # and the values typed next would go into the wrong column.
        edits.append(SetCells(position, rows, Cells(np.array([np.nan]), np.array([text], object))))
        remark = f"{error} It counts as missing. For words, set the column’s type to text."
        return Change("Edit cell", Together(edits), remark=remark, order=order)
    seen = seen_in(text) if column.kind is Kind.NUMBER else None
    if seen is CellFormat.COMMA and column.decimal != "," and column.texts is None:
        # Whoever types 0,4 and then 1,125 means a decimal comma both times.
        edits.append(ReplaceColumn(position, replace(column, decimal=",")))
    elif seen is CellFormat.COMMA_OR_GROUP:
        remark = f"{quoted(text)} was read as {spell(value)}."
    is_code = column.kind is Kind.NUMBER and text.isdigit() and text != spell(value)
    is_code |= seen is CellFormat.TIME
    texts = (
        np.array([text], dtype=object) if text and (column.kind is Kind.TEXT or is_code) else None
    )
    edits.append(SetCells(position, rows, Cells(np.array([value]), texts)))
    return Change("Edit cell", Together(edits), remark=remark, order=order)


def refuse_formula(table: Table, positions: Iterable[int]) -> None:
    """Raises EditError if all the columns at these positions are formula columns."""
    columns = [table.columns[p] if p < len(table.columns) else None for p in positions]
    names = [column.name for column in columns if column is not None and column.formula]
    if names and len(names) == len(columns):
        raise EditError(
            f"{quoted(names[0])} is computed by a formula. Edit the formula or its source "
            "columns, or choose “Replace formula by values” in its menu."
        )


def typed_cells(table: Table, cells: Mapping[int, Indices]) -> dict[int, Indices]:
    """`cells` without those of formula columns. Raises EditError if that leaves none."""
    refuse_formula(table, cells)
    return {at: rows for at, rows in cells.items() if not table.columns[at].formula}


def clear(cells: Mapping[int, Indices], label: str = "Clear cells") -> Change:
    """Empty these rows of the column at each position."""
    edits = [SetCells(position, rows, Cells.blank(len(rows))) for position, rows in cells.items()]
    return Change(label, Together(edits))


def restore(table: Table, cells: Mapping[int, Indices] | None = None) -> Change:
    """Put back the originals of these rows of the column at each position, or of all cells."""
    edits = [
        put_back(table, position, None if cells is None else cells[position])
        for position, column in enumerate(table.columns)
        if column.originals and (cells is None or position in cells)
    ]
    what = count(sum(len(edit.rows) for edit in edits), "cell")
    edit = Together([edit for edit in edits if len(edit.rows)])
    return Change(f"Put back {what}", edit, remark=f"Put back {what}.")


def accept_changes(table: Table) -> Change:
    """Forget the originals, so that nothing is marked and a project does not hold them."""
    edit = ReplaceTable(table.without_originals())
    return Change("Accept changes", edit, remark="The original values are no longer kept.")


def insert_rows(order: RowOrder, place: int, amount: int) -> Change:
    edit = InsertRows(order.row_at(place) + np.arange(amount))
    return Change(f"Insert {count(amount, 'row')}", edit, order=order.with_rows(place, amount))


def delete_rows(order: RowOrder, rows: Indices) -> Change:
    what = count(len(rows), "row")
    return Change(
        f"Delete {what}",
        DeleteRows(rows),
        remark=f"Deleted {what}.",
        order=order.without_rows(rows),
    )


def mark_rows(rows: Indices, use: RowUse) -> Change:
    return Change(_MARKING[use].format(count(len(rows), "row")), MarkRows(rows, use))


def insert_column(document: Document, position: int) -> Change:
    table = document.table
    name = distinct_names([*table.names, ""])[-1]
    return Change("Insert column", InsertColumn(position, blank_column(name, table.row_count)))


def delete_columns(document: Document, positions: Iterable[int]) -> Change:
    last_first = sorted(positions, reverse=True)
    names = [document.table.names[position] for position in last_first]
    what = quoted(names[0]) if len(names) == 1 else count(len(names), "column")
    edit = Together([DeleteColumn(position) for position in last_first])
    fields = following_deletion(document, names)
    readers = {other for name in names for other in dependents(document.table, name)} - {*names}
    remark = f"Deleted {what}."
    if readers:
        verb = "holds" if len(readers) == 1 else "hold"
        remark += f" {listed(sorted(readers))} now {verb} plain values, without a formula."
    return Change(f"Delete {what}", edit, fields, remark)


def rename_column(document: Document, position: int, name: str) -> Change:
    old, name = document.table.columns[position], " ".join(name.split())
    edit = ReplaceColumn(position, replace(old, name=name))
    return Change("Rename column", edit, following_renames(document, {old.name: name}))


def retype_column(document: Document, position: int, kind: Kind) -> Change:
    column, notes = document.table.columns[position], list[Note]()
    if column.formula:
        column = _retyped_formula(document.table, column.name, kind)
    elif document.reading and column.written:
        options = document.reading.options.with_column(column.name, kind=kind)
        column, notes = reread_column(
            document.table, replace(document.reading, options=options), column.name
        )
    else:
        column = retype(column, kind)

    remark = ""
    if kind is not Kind.TEXT and column.texts is not None:
        strays = np.count_nonzero(column.texts[column.missing])
        remark = f"Kept and flagged {count(strays, 'cell')} without a {kind}." if strays else ""
    edit = ReplaceColumn(position, column)
    fields: dict[str, Any] = {}
    if (
        spec := retyped_spec(document.spec, edit.apply(document.table)[0], column.name)
    ) != document.spec:
        fields["spec"] = spec
    setup = replace(document.figure[column.name], low=None, high=None)
    fields["figure"] = document.figure.with_setup(setup)
    if pinned := document.pinned_spec:
        fields["pinned_spec"] = keeping_kinds(pinned, document.table, {column.name: kind})
    if (reading := document.reading) and not column.formula:
        # The user's choice of kind takes the place of what the reader assumed or asked.
        options = reading.options.with_column(column.name, kind=kind)
        others = tuple(note for note in reading.messages if note.column != column.name)
        fields["reading"] = replace(reading, options=options, messages=(*others, *notes))
    return Change("Change column type", edit, fields, remark)


def _retyped_formula(table: Table, name: str, kind: Kind) -> Column:
    """A formula gives categories inside `category(…)`, and its own kind without it."""
    text, node = table[name].formula, parse(table[name].formula)
    if kind is Kind.TEXT:
        text = f"category({text})"
    elif isinstance(node, Call) and node.function == "category":
        text = text[slice(*node.span)].partition("(")[2][:-1]
    if (column := with_formulas(table, {name: text})[name]).kind is not kind:
        raise EditError(f"The formula for {quoted(name)} does not give a {kind}. Edit the formula.")
    return column


def retyped_spec(spec: ModelSpec, table: Table, name: str) -> ModelSpec:
    """Powers, logarithms, baselines and the predicted level belong to the old kind."""
    if name == spec.target:
        return replace(spec, positive=None).with_suitable_loss(table)
    return spec.with_input(Input(name)) if name in spec.features else spec


def following_deletion(document: Document, names: Sequence[str]) -> dict[str, Any]:
    """The document's fields once these columns are gone."""

    def without(spec: ModelSpec) -> ModelSpec:
        for name in set(names) & set(spec.columns):
            spec = spec.without(name)
        return spec

    fields = respecified(document, without)
    if document.reading:
        fields["reading"] = document.reading.without(names)
    return fields | {"figure": document.figure.without(*names)}


def following_renames(document: Document, names: Mapping[str, str]) -> dict[str, Any]:
    """The document's fields that change when each of these columns gets its new name."""
    fields = {}
    for key in ("spec", "pinned_spec", "reading", "figure", "truth"):
        old = new = getattr(document, key)
        for name in names if old is not None else ():
            new = new.renamed(name, names[name])
        if new != old:
            fields[key] = new
    return fields


def respecified(document: Document, change: Callable[[ModelSpec], ModelSpec]) -> dict[str, Any]:
    """The fields that differ once the model, and the one pinned beside it, follow `change`."""
    specs = {"spec": document.spec, "pinned_spec": document.pinned_spec}
    return {name: new for name, old in specs.items() if old and (new := change(old)) != old}
