"""A forecast of the next periods, as a table."""

import numpy as np

from core.data.table import Kind, spell
from core.model.prediction.periods import Periods
from core.present.tables.base import Cell, Heading, Line, ReportTable
from core.present.tables.digits import decimals_for, with_decimals
from core.present.tables.predictions import interval_tip, level_text
from core.wording import count


def periods_table(periods: Periods) -> ReportTable:
    found, level = periods.found, level_text(periods.found.level)
    headings = {"prediction": Heading("Forecast" if found.positive is None else found.name)}
    # The widest interval comes first. The other is about the mean, and hides in a narrow window.
    for place, kind in enumerate(reversed(found.intervals)):
        lead, tip = "Mean, " * place, f"The {kind} interval. {interval_tip(found, kind)}"
        for end, word in (("low", "from"), ("high", "to")):
            headings[f"{kind}_{end}"] = Heading(f"{lead}{level} {word}", tip, place)
    values = found.numbers["prediction"]
    margins = (found.numbers["confidence_high"] - found.numbers["confidence_low"]) / 2
    decimals = decimals_for(values, margins)

    def cells(key: str) -> list[Cell]:
        if found.kind is Kind.DATE:
            return [spell(value, Kind.DATE)[:16] for value in found.numbers[key].tolist()]
        return [*with_decimals(found.numbers[key], decimals)]

    tips = [note or "" for note in found.row_notes]
    lines = map(Line, periods.labels, zip(*map(cells, headings), strict=True), tips)
    doubts = found.row_notes[found.extrapolates | np.isnan(values)]
    return ReportTable(
        f"{found.target} in the next {count(len(values), 'period')}",
        (Heading(periods.time), *headings.values()),
        tuple(lines),
        (*list(dict.fromkeys(doubts))[:3], *found.notes),
    )
