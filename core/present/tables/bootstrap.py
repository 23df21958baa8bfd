"""The bootstrap's standard errors and intervals."""

from dataclasses import replace

import numpy as np

from core.model.design.stated import Stated
from core.model.result import Result
from core.model.statistics.bootstrap import Bootstrap
from core.model.statistics.uncertainty import CONFIDENCE
from core.present.tables.base import Heading, Line, ReportTable
from core.wording import count, percent


def bootstrap_table(result: Result, found: Bootstrap) -> ReportTable:
    ends = percent((1 - CONFIDENCE) / 2), percent((1 + CONFIDENCE) / 2)
    headings = ["Term", "Estimate", "Std. error", *ends]
    stated = Stated.of(result.problem.design)
    estimates = stated.coefficients(result.coefficients, result.solution.shifted)
    if stated.clocks:
        is_missing = np.isnan(found.coefficients)
        restated = np.nan_to_num(found.coefficients) @ stated.from_coef.T
        found = replace(found, coefficients=np.where(is_missing, np.nan, restated))
    columns = [estimates, found.std_errors, *found.confidence_intervals.T]
    cells = [column.tolist() for column in columns]
    if any(found.troubles.values()):
        headings.append("Resamples used")
        cells.append(found.resamples_used.tolist())
    lines = (Line(term, tuple(row)) for term, *row in zip(stated.names, *cells, strict=True))
    title = f"Bootstrap: {count(found.resamples, 'resample')}, seed {found.seed}"
    return ReportTable(title, tuple(map(Heading, headings)), tuple(lines), found.notes)
