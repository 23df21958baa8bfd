"""Stacking and transposing a document's table, and adding a fit's values to it."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from core.data.edits import InsertColumn, ReplaceTable, Together
from core.data.notes import Note
from core.data.order import RowOrder
from core.data.reading import Reading
from core.data.reading.reparse import reread_column
from core.data.reading.scan import missing_marks
from core.data.reshaping import stacked, transposed
from core.data.table import Column, Kind, RowUse, Table, distinct_names
from core.errors import EditError
from core.model.design.roles import choose_roles
from core.model.design.rows import RowSet, RowState
from core.model.design.spec import ModelSpec
from core.model.estimate import Status
from core.model.result import Result
from core.progress import report
from core.project.choices import with_roles
from core.project.document import Document
from core.project.editing.changes import Change, following_deletion
from core.wording import count, listed

_LABELS_READ = 50_000


def stack_columns(
    document: Document, names: Sequence[str], label_name: str, value_name: str
) -> Change:
    label_name, value_name = " ".join(label_name.split()), " ".join(value_name.split())
    table, spec = stacked(document.table, names, label_name, value_name), document.spec
    fields = following_deletion(document, names)
    if document.reading:
        # What is in doubt about a stacked column is in doubt about the stack.
        asked = {n.code: n for n in document.reading.questions if n.column in names}.values()
        table, on_labels = _labels_as_read(table, fields["reading"], label_name, len(names))
        added = (
            *(replace(note, column=value_name) for note in asked),
            *on_labels,
            Note("stacked", {"names": tuple(names)}, value_name),
        )
        messages = (*fields["reading"].messages, *added)
        fields["reading"] = replace(fields["reading"], messages=messages)
    kept: ModelSpec = fields.get("spec", spec)
    target = kept.target or (value_name if table[value_name].kind is Kind.NUMBER else None)
    roles, notes = choose_roles(table, target, kept.features or None, kept.weights)
    fields |= {"spec": with_roles(kept, roles).with_suitable_loss(table), "role_notes": notes}
    remark = f"Stacked {count(len(names), 'column')} into {count(table.row_count, 'row')}."
    return Change("Stack columns", ReplaceTable(table), fields, remark, RowOrder())


def transpose(document: Document) -> Change:
    reading, old = document.reading, document.table
    decimal = "," if reading and reading.decimal == "," else None
    missing = missing_marks(reading.options, reading.declared_missing) if reading else ()
    table = transposed(old, decimal, missing)
    fields: dict[str, Any] = following_deletion(document, old.names)
    if reading:
        table, asked = _as_read(table, fields["reading"], table.names)
        fields["reading"] = replace(fields["reading"], messages=(Note("transposed"), *asked))
    # A column cannot be excluded, so those that were excluded rows get no role.
    first = len(table.columns) - old.row_count
    excluded = [
        n for row, n in enumerate(table.names[first:]) if old.use_of(row) is RowUse.EXCLUDED
    ]
    roles, notes = choose_roles(Table(tuple(c for c in table.columns if c.name not in excluded)))
    if excluded:
        notes = (f"Not used (excluded before transposing): {listed(excluded)}.", *notes)
    spec = with_roles(fields.get("spec", document.spec), roles).with_suitable_loss(table)
    size = f"{count(table.row_count, 'row')} and {count(len(table.columns), 'column')}"
    fields |= {"spec": spec, "role_notes": notes}
    return Change(
        "Transpose", ReplaceTable(table), fields, f"The table now has {size}.", RowOrder()
    )


def _labels_as_read(
    table: Table, reading: Reading, name: str, period: int
) -> tuple[Table, list[Note]]:
    """The labels repeat every `period` rows, so the first rows decide how all are read."""
    head = table[name].take(slice(period * max(_LABELS_READ // period, 1)))
    labels, notes = reread_column(Table((head,)), reading, name)
    if len(head) == table.row_count or any("count" in note.values for note in notes):
        return _as_read(table, reading, [name])
    labels = labels.take(np.arange(table.row_count) % period)
    columns = tuple(labels if each.name == name else each for each in table.columns)
    return replace(table, columns=columns), notes


def _as_read(table: Table, reading: Reading, names: Sequence[str]) -> tuple[Table, list[Note]]:
    """These new columns as the file's reader takes them, with its notes and questions."""
    columns, notes = dict(zip(table.names, table.columns, strict=True)), list[Note]()
    for index, name in enumerate(names):
        report("Reading", index / len(names))
        columns[name], own = reread_column(Table((table[name],), table.marks), reading, name)
        notes += own
    return replace(table, columns=tuple(columns.values())), notes


def add_fitted_columns(table: Table, result: Result) -> Change:
    """The fitted values and residuals of the training and held-out rows, on the fitted scale."""
    if result.status is Status.DIVERGED:
        raise EditError("The descent has diverged, so it has no fitted values.")
    design, target = result.problem.design, result.problem.terms.target
    rows = RowSet(design.table, np.isin(design.states, [RowState.TRAINING, RowState.VALIDATION]))
    fitted, residuals = np.full((2, table.row_count), np.nan)
    with np.errstate(all="ignore"):
        actual = target.read(design.table, rows.part())
        sums = actual - design.residuals(result.solution.shifted, rows)
        fitted[rows.indices] = result.loss.activation(sums)
        residuals[rows.indices] = actual - fitted[rows.indices]
    what = f"ln({target.column})" if target.log else target.column
    is_date = table[target.column].kind is Kind.DATE and not (target.log or design.terms.classes)
    *_, fitted_name, residual_name = distinct_names(
        [*table.names, f"Fitted {what}", f"Residual {what}"]
    )
    columns = (
        Column(fitted_name, Kind.DATE if is_date else Kind.NUMBER, fitted, is_added=True),
        Column(residual_name, Kind.NUMBER, residuals, is_added=True),
    )
    edit = Together([InsertColumn(len(table.columns) + i, c) for i, c in enumerate(columns)])
    remark = (
        f"Added {listed([fitted_name, residual_name])}. They will not update when the fit changes."
    )
    return Change("Add fitted values", edit, remark=remark, column=residual_name)
