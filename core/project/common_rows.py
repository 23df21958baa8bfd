"""Compare two models on the rows that both can use."""

from dataclasses import replace

import numpy as np

from core.data.table import RowUse
from core.model.selection.comparison import Comparison
from core.project.pinned import fit_pinned


def on_common_rows(comparison: Comparison) -> Comparison:
    """Both models, fitted exactly without the rows that either lacks a value in."""
    if (unshared := comparison.unshared_rows) is None:
        return comparison
    table = comparison.current.problem.design.table
    marks = np.zeros(table.row_count, np.uint8) if table.marks is None else table.marks.copy()
    marks[unshared] = RowUse.EXCLUDED
    table = replace(table, marks=marks)
    pinned, current = (
        fit_pinned(table, result.problem.spec) for result in (comparison.pinned, comparison.current)
    )
    return Comparison(pinned, current, int(np.count_nonzero(unshared)))
