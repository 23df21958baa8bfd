"""The cleaned data that a script reads."""

import numpy as np

from core.data.table import Column, Kind, Table
from core.model.design.matrix import Design


def held_out_name(design: Design) -> str:
    name = "held_out"
    while name in design.spec.columns:
        name += "_"
    return name


def script_rows(design: Design) -> Table:
    """The model's columns alone: training rows, then any validation rows. Dates become days."""
    sets = [design.training, *filter(None, [design.validation])]
    columns = []
    for name in design.spec.columns:
        parts = [(rows.table[name], rows.part()) for rows in sets]
        if design.table[name].kind is Kind.TEXT:
            texts = [np.array(c.categories[1], object)[c.categories[0][at]] for c, at in parts]
            columns.append(Column.of_texts(name, np.concatenate(texts)))
        else:
            values = np.concatenate([column.values[at] for column, at in parts])
            columns.append(Column.of_numbers(name, values))
    if design.validation:
        marks = np.repeat([0.0, 1.0], list(map(len, sets)))
        columns.append(Column.of_numbers(held_out_name(design), marks))
    return Table(tuple(columns))
