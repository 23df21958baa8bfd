"""The cleaned data that a script reads."""

import numpy as np

from core.data.formulas.chunks import stacked
from core.data.formulas.sources import formulas_of, needed_columns, reach, source_columns
from core.data.table import Column, Kind, Table
from core.errors import FitError, NoSuchColumnError
from core.model.design.matching import matched_columns
from core.model.design.matrix import Design

# In the column of marks, a row that is there only for `lag` to read.
_UNUSED = -1.0


def held_out_name(design: Design) -> str:
    name, taken = "held_out", needed_columns(design.table, design.spec.columns)
    while name in taken:
        name += "_"
    return name


def script_columns(design: Design) -> tuple[str, ...]:
    """The model's columns, with each formula's sources in its place."""
    return source_columns(design.table, design.spec.columns)


def rows_looked_back(design: Design) -> int:
    needed = set(needed_columns(design.table, design.spec.columns))
    return reach({n: text for n, text in formulas_of(design.table).items() if n in needed})[0]


def script_rows(design: Design) -> Table:
    """The `script_columns` alone: training rows, then any validation rows. Dates become days.

    If a formula reads earlier rows, all rows are there in their own order.
    """
    names, table, validation = script_columns(design), design.table, design.validation
    own = Table(tuple(table[name] for name in names))
    other = _validation_sources(design) if validation and validation.table is not table else None
    if gap := rows_looked_back(design):
        marks = np.full(table.row_count, _UNUSED)
        marks[design.training.indices] = 0
        if validation and other is None:
            marks[validation.indices] = 1
        kept = np.delete(np.arange(table.row_count), table.not_data)
        parts = [(own.take(kept), marks[kept])]
        if validation and other is not None:
            # Empty rows keep the first rows of the validation file from reading the others.
            empty = Table(tuple(Column.of_numbers(name, np.full(gap, np.nan)) for name in names))
            marks = np.full(other.row_count, _UNUSED)
            marks[validation.indices] = 1
            parts += [(empty, np.full(gap, _UNUSED)), (other, marks)]
    else:
        parts = [(own.take(design.training.part()), np.zeros(len(design.training)))]
        if validation:
            parts.append(((other or own).take(validation.part()), np.ones(len(validation))))
    columns = [
        column if column.kind is Kind.TEXT else Column.of_numbers(column.name, column.values)
        for column in stacked([rows for rows, _ in parts]).columns
    ]
    if validation or gap:
        marks = np.concatenate([marks for _, marks in parts])
        columns.append(Column.of_numbers(held_out_name(design), marks))
    return Table(tuple(columns))


def _validation_sources(design: Design) -> Table:
    assert design.spec.validation.table is not None
    try:
        return matched_columns(design.spec.validation.table, design.table, script_columns(design))
    except NoSuchColumnError as error:
        raise FitError(
            "A script computes the formulas, so the validation file needs the columns that they "
            f"use. {error}"
        ) from error
