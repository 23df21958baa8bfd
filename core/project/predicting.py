"""Predictions as a table to save."""

from dataclasses import replace

from core.data.table import Column, Table, distinct_names
from core.explain.tables.predictions import titles
from core.model.prediction.forecast import Forecast


def prediction_table(rows: Table, found: Forecast) -> Table:
    """`rows` as they came, then the prediction, the intervals that hold, and the notes."""
    added = [Column(title, found.kind, found.numbers[key]) for key, title in titles(found).items()]
    added.append(Column.of_texts("Prediction note", found.row_notes))
    names = distinct_names([*rows.names, *(column.name for column in added)])[-len(added) :]
    named = (replace(column, name=name) for column, name in zip(added, names, strict=True))
    return Table((*rows.columns, *named))
