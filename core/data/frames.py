"""A pandas DataFrame as a table."""

from collections.abc import Collection
from dataclasses import replace

import numpy as np
import pandas as pd

from core.data.cells import parse_column
from core.data.table import EPOCH, Column, Kind, Table, distinct_names
from core.errors import SpringlineError
from core.parallel import in_shares
from core.wording import listed

_BAND_ROWS = 1 << 14
_DAY = pd.Timedelta(days=1)


def table_from_frame(frame: object) -> Table:
    """Columns of doubles that lie together in memory are shared with `frame`, not copied."""
    if not isinstance(frame, pd.DataFrame):
        raise SpringlineError(
            f"The data must be a pandas DataFrame, not {type(frame).__name__}. "
            "Make one with pandas.DataFrame or pandas.read_csv."
        )
    return Table(_packed([_column(name, cells) for name, cells in _by_name(frame).items()]))


def column_names(frame: pd.DataFrame) -> list[str]:
    """Each label as text, unless some are blank or repeated."""
    names = [str(label) for label in frame.columns]
    are_distinct = len(set(names)) == len(names) and all(name.strip() for name in names)
    return names if are_distinct else distinct_names(names)


def duration_notes(frame: pd.DataFrame, used: Collection[str]) -> list[str]:
    """Says which unit the durations among the columns `used` are counted in."""
    kinds = dict(zip(column_names(frame), (each.kind for each in frame.dtypes), strict=True))
    durations = [name for name in used if kinds[name] == "m"]
    return [f"Durations in {listed(durations)} count as days."] if durations else []


def _packed(columns: list[Column]) -> tuple[Column, ...]:
    """In a frame stored row by row, each pass down one column would read all the others too."""
    spread = [c for c in columns if len(c) > _BAND_ROWS and not c.values.flags.contiguous]
    if not spread:
        return tuple(columns)
    packed = np.empty((len(spread), len(spread[0])))

    def copy(share: slice) -> None:
        for start in range(0, packed.shape[1], _BAND_ROWS)[share]:
            band = slice(start, start + _BAND_ROWS)
            for line, column in zip(packed, spread, strict=True):
                line[band] = column.values[band]

    in_shares(copy, packed.size)
    moved = {c.name: replace(c, values=v, owner=None) for c, v in zip(spread, packed, strict=True)}
    return tuple(moved.get(column.name, column) for column in columns)


def _by_name(frame: pd.DataFrame) -> dict[str, pd.Series]:
    return dict(zip(column_names(frame), (cells for _, cells in frame.items()), strict=True))


def _column(name: str, cells: pd.Series) -> Column:
    if cells.dtype.kind == "m":
        cells = cells.dt.total_seconds() / _DAY.total_seconds()
    if pd.api.types.is_numeric_dtype(cells) and not pd.api.types.is_complex_dtype(cells):
        return Column(name, Kind.NUMBER, cells.to_numpy(dtype=np.float64), owner=cells)
    if pd.api.types.is_datetime64_any_dtype(cells):
        # Universal time, in which a change of the clocks neither repeats nor skips an hour.
        moments = cells.dt.tz_convert(None) if cells.dt.tz else cells
        days = (moments - pd.Timestamp(EPOCH)) / _DAY
        return Column(name, Kind.DATE, np.asarray(days, dtype=np.float64))
    if cells.dtype == object:
        # Lists and dicts cannot be told apart by hashing; their text can.
        cells = cells.map(str, na_action="ignore")
    codes, found = pd.factorize(cells)
    spellings = np.array([*map(str, found), None], dtype=object)
    if isinstance(cells.dtype, pd.CategoricalDtype):
        return Column.of_texts(name, spellings[codes])
    spellings[-1] = ""
    return parse_column(name, spellings[codes])
