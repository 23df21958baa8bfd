"""A pandas DataFrame as a table."""

import numpy as np
import pandas as pd

from core.data.cells import parse_column
from core.data.table import EPOCH, Column, Kind, Table, distinct_names


def table_from_frame(frame: pd.DataFrame) -> Table:
    """Columns of doubles are shared with `frame`, not copied."""
    names = [str(label) for label in frame.columns]
    if len(set(names)) < len(names):
        names = distinct_names(names)
    series = [column for _, column in frame.items()]
    return Table(tuple(_column(name, cells) for name, cells in zip(names, series, strict=True)))


def _column(name: str, cells: pd.Series) -> Column:
    if pd.api.types.is_numeric_dtype(cells) and not pd.api.types.is_complex_dtype(cells):
        return Column(name, Kind.NUMBER, cells.to_numpy(dtype=np.float64), owner=cells)
    if pd.api.types.is_datetime64_any_dtype(cells):
        days = (cells.dt.tz_localize(None) - pd.Timestamp(EPOCH)) / pd.Timedelta(days=1)
        return Column(name, Kind.DATE, days.to_numpy(dtype=np.float64))
    codes, found = pd.factorize(cells)
    spellings = np.array([*map(str, found), None], dtype=object)
    if isinstance(cells.dtype, pd.CategoricalDtype):
        return Column.of_texts(name, spellings[codes])
    spellings[-1] = ""
    return parse_column(name, spellings[codes])
