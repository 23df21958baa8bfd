"""The description of a table's columns, as tables for a terminal."""

from dataclasses import astuple

import numpy as np

from core.data.table import Kind, spell
from core.model.statistics.description import ColumnSummary, Description
from core.present.tables.base import Heading, Line, ReportTable
from core.wording import MINUS, NO_VALUE, count

# More columns than this make a matrix too wide for a terminal.
_WIDEST_MATRIX = 12
_STRONGEST_PAIRS = 20
STATISTIC_NAMES = ("Mean", "SD", "Min", "Q1", "Median", "Q3", "Max")


def correlation_text(r: float) -> str:
    return NO_VALUE if np.isnan(r) else f"{r:z.2f}".replace("-", MINUS)


def contents(summary: ColumnSummary) -> str:
    """What a column of text or dates holds, in a few words."""
    if summary.statistics is None:
        return count(summary.levels, "category", "categories")
    ends = (summary.statistics.min, summary.statistics.max)
    return " to ".join(spell(end, Kind.DATE).split(" ")[0] for end in ends) if summary.count else ""


def description_tables(description: Description) -> list[ReportTable]:
    numbers, others = [], []
    for each in description.columns:
        if each.statistics and each.kind is Kind.NUMBER:
            numbers.append(Line(each.name, (each.count, each.missing, *astuple(each.statistics))))
        else:
            others.append(Line(each.name, (each.count, each.missing, contents(each))))
    counts = ("Column", "Count", "Missing")
    tables = [
        ReportTable("Numbers", _headings(*counts, *STATISTIC_NAMES), tuple(numbers)),
        ReportTable("Text and dates", _headings(*counts, "Contents"), tuple(others)),
    ]
    if len(numbers) > 1:
        is_narrow = len(numbers) <= _WIDEST_MATRIX
        tables.append(_matrix(description) if is_narrow else _strongest_pairs(description))
    return [table for table in tables if table.lines]


def _matrix(description: Description) -> ReportTable:
    """The columns are numbered, since their names would not fit above them."""
    lines = (
        Line(f"{row + 1:>2} {name}", tuple(map(correlation_text, description.correlations[row])))
        for row, name in enumerate(description.names)
    )
    numbers = (str(place + 1) for place in range(len(description.names)))
    return ReportTable("Correlations (Pearson’s r)", _headings("", *numbers), tuple(lines))


def _strongest_pairs(description: Description) -> ReportTable:
    names, matrix = description.names, description.correlations
    is_pair = ~np.tri(len(names), dtype=bool)
    weakness = np.nan_to_num(-np.abs(matrix[is_pair]), copy=False, nan=1)
    # Select before sorting, since a wide table has millions of pairs.
    chosen = weakness <= np.partition(weakness, _STRONGEST_PAIRS)[_STRONGEST_PAIRS]
    is_pair[is_pair.copy()] = chosen
    strongest = np.argwhere(is_pair)[np.argsort(weakness[chosen], kind="stable")]
    lines = (
        Line(names[i], (names[j], correlation_text(matrix[i, j])))
        for i, j in strongest[:_STRONGEST_PAIRS]
    )
    title, note = "Strongest correlations (Pearson’s r)", "--json gives every pair."
    return ReportTable(title, _headings("Column", "With", "r"), tuple(lines), (note,))


def _headings(*texts: str) -> tuple[Heading, ...]:
    return tuple(map(Heading, texts))
