"""An edit that many tests make."""

import numpy as np

from core.data.edits import Cells, SetCells, Together


def set_values(table, row, values):
    """Put numbers into one row, as dragging a point does."""
    return Together(
        [
            SetCells(table.names.index(name), np.array([row]), Cells(np.array([value])))
            for name, value in values.items()
        ]
    )
