"""Convert Stata or SPSS variables to cells, applying their value labels."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from core.data import limits
from core.data.reading.blocks import Block, ColumnSlices
from core.data.reading.options import ReadOptions
from core.data.reading.row_blocks import block_height, declared_source
from core.data.reading.rows import DATE, NUMBER, WORD, LiteralRow
from core.data.reading.sources import TASK, Source
from core.data.written import as_text
from core.progress import report


@dataclass(frozen=True)
class Variable:
    name: str
    # Floats, datetime64, timedelta64 or strings. A missing value is NaN, NaT or "".
    values: NDArray[Any]
    labels: Mapping[Any, str]


def variables_source(
    format_name: str, variables: Sequence[Variable], options: ReadOptions
) -> Source:
    types, columns, text = "", [], 0
    for variable in variables:
        report(TASK)
        cell_type, cells, length = _labelled(variable)
        limits.check_text(text := text + length)
        types += cell_type
        columns.append(cells)
    height = len(columns[0]) if columns else 0

    names = [variable.name for variable in variables]

    def blocks() -> Iterator[tuple[Block, float]]:
        step = block_height(len(columns), options)
        # The names count as a row of the first block. The last block takes the remainder.
        bounds = [0, *range(step - 1, height - step + 1, step), height]
        for number, (start, stop) in enumerate(pairwise(bounds)):
            part = ColumnSlices([column[start:stop] for column in columns])
            content = part if number else [LiteralRow(names), *part.rows()]
            yield Block(content, is_first=not number, is_last=stop == height), stop / height

    return declared_source(format_name, names, types, blocks, height)


def _labelled(variable: Variable) -> tuple[str, NDArray[Any], int]:
    """Return the column's type code, its cells and its total text length."""
    values, kind = variable.values, variable.values.dtype.kind
    if kind in "Mm":
        codes, distinct = pd.factorize(values)
        return DATE, np.array([*map(as_text, distinct.tolist()), ""], object)[codes], 0
    if kind == "f" and not variable.labels:
        return NUMBER, values, 0
    codes, distinct = pd.factorize(values)
    cells = distinct.tolist()
    labels = [variable.labels.get(value, "").strip() for value in cells]
    is_categorical = any(labels) and all(
        label or value == "" for value, label in zip(cells, labels, strict=True)
    )
    repeats = Counter(labels)
    for position, (value, label) in enumerate(zip(cells, labels, strict=True)):
        if label and is_categorical:
            # Two codes with one label stay two categories.
            cells[position] = label if repeats[label] == 1 else f"{label} ({as_text(value)})"
        elif label and label != as_text(value):
            cells[position] = f"{as_text(value)} ({label})"
    lengths = [len(cell) if isinstance(cell, str) else 0 for cell in cells]
    # factorize gives a missing value the code -1, which selects the appended entry.
    length = int(np.array([*lengths, 0], np.int64)[codes].sum())
    cell_type = WORD if is_categorical or kind == "O" else NUMBER
    return cell_type, np.array([*cells, ""], object)[codes], length
