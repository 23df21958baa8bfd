"""The x that is read from each sample, as a table."""

import math
from collections.abc import Sequence

import numpy as np

from core.data.table import Kind
from core.model.prediction.calibration import Calibration, Reading
from core.model.prediction.forecast import value_text
from core.present.tables.base import Cell, Heading, Line, ReportTable
from core.present.tables.digits import decimals_for, with_decimals
from core.present.tables.predictions import level_text

_MOST_NOTES = 6


def calibration_table(found: Calibration) -> ReportTable:
    level, readings = level_text(found.level), found.readings
    has_replicates = any(len(each.measured) > 1 for each in readings)
    means = np.array([each.mean for each in readings])
    columns: dict[Heading, Sequence[Cell]] = {}
    if has_replicates:
        tip = "The number of readings."
        columns[Heading("n", tip, 2)] = [len(each.measured) for each in readings]
    measured = Heading(f"{'Mean ' * has_replicates}{found.target}", "What was measured.")
    columns[measured] = with_decimals(means, decimals_for(means))
    tip = f"Fieller's interval: the values of {found.input} that are consistent with the readings."
    wanted = {
        "estimate": Heading(found.input, "Where the fitted curve has the measured value."),
        "low": Heading(f"{level} from", tip),
        "high": Heading(f"{level} to", tip),
        "std_error": Heading("Std. error", "Computed with the usual approximate formula.", 1),
    }
    for key, heading in wanted.items():
        if key == "estimate" or not all(math.isnan(getattr(each, key)) for each in readings):
            columns[heading] = _cells(readings, key, found.kind)
    labels = [each.name + " !" * bool(each.note) for each in readings]
    lines = map(Line, labels, zip(*columns.values(), strict=True), (each.note for each in readings))
    notes = [f"{each.name}: " * (len(readings) > 1) + each.note for each in readings if each.note]
    if len(notes) > _MOST_NOTES:
        notes[_MOST_NOTES:] = [f"{len(notes) - _MOST_NOTES:,} more marked with ! also have a note."]
    title = f"{found.input} read from {found.target}"
    return ReportTable(title, (Heading("Sample"), *columns), tuple(lines), (*notes, *found.notes))


def _cells(readings: Sequence[Reading], key: str, kind: Kind) -> list[Cell]:
    values, estimates, errors = (
        np.array([getattr(each, name) for each in readings], dtype=np.float64)
        for name in (key, "estimate", "std_error")
    )
    cells: list[Cell] = [*with_decimals(values, decimals_for(estimates, errors))]
    for place, value in enumerate(values.tolist()):
        if math.isinf(value):
            cells[place] = "unbounded"
        elif kind is Kind.DATE and not math.isnan(value):
            is_error = key == "std_error"
            cells[place] = f"{value:.3g} days" if is_error else value_text(value, kind)
    return cells
