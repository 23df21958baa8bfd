"""Measured values as people type them, and the x that is read from each as a table."""

import math
import re
from collections.abc import Sequence

import numpy as np

from core.data.cells import parse_entry
from core.data.table import Column, Kind
from core.errors import EditError, FitError
from core.model.prediction.calibration import Calibration, Reading
from core.model.prediction.forecast import value_text
from core.model.problem import Problem
from core.present.tables.base import Cell, Heading, Line, ReportTable
from core.present.tables.digits import decimals_for, with_decimals
from core.present.tables.predictions import level_text
from core.wording import excerpt

MAX_SAMPLES = 500
_MOST_NOTES = 6
Sample = tuple[str, tuple[float, ...]]


def parse_samples(text: str, problem: Problem) -> list[Sample]:
    """One sample on each line: perhaps a name before a colon or a tab, then its readings."""
    like = problem.design.table[problem.terms.target.column]
    if problem.terms.classes:
        like = Column.of_numbers("", [])
    lines = [line.strip() for line in text.splitlines() if line.strip()]
    if len(lines) > MAX_SAMPLES:
        raise FitError(f"Give up to {MAX_SAMPLES} samples at a time.")
    return [_sample(line, str(place), like) for place, line in enumerate(lines, 1)]


def _sample(line: str, place: str, like: Column) -> Sample:
    name, rest = place, line
    if named := re.fullmatch(r"(.+?):(?:\s+|$)(.*)", line):
        name, rest = named[1], named[2]
    elif "\t" in line and math.isnan(_value(line.partition("\t")[0], like)):
        name, _, rest = line.partition("\t")
    # A comma separates before a space, or between numbers that have decimal points.
    commas = "," if re.search(r"\.\d+,", rest) and like.decimal == "." else r",\s|,$"
    words = [word for word in re.split(rf"{commas}|[;\s]", rest) if word]
    values = tuple(_value(word, like) for word in words)
    wrong = [word for word, value in zip(words, values, strict=True) if not math.isfinite(value)]
    if wrong or not values:
        fault = f"{excerpt(wrong[0])} is not a {like.kind}" if wrong else "there is no reading"
        raise FitError(f"On line {place}, {fault}. A name goes before a colon, as in “A: 0.41”.")
    return name, values


def _value(word: str, like: Column) -> float:
    try:
        return parse_entry(word, like)
    except EditError:
        return math.nan


def calibration_table(found: Calibration, names: Sequence[str]) -> ReportTable:
    """`names` has one for each sample."""
    level, readings = level_text(found.level), found.readings
    has_replicates = any(len(each.measured) > 1 for each in readings)
    means = np.array([each.mean for each in readings])
    columns: dict[Heading, Sequence[Cell]] = {}
    if has_replicates:
        tip = "The number of readings."
        columns[Heading("n", tip, 2)] = [len(each.measured) for each in readings]
    measured = Heading(f"{'Mean ' * has_replicates}{found.target}", "What was measured.")
    columns[measured] = with_decimals(means, decimals_for(means))
    tip = f"Fieller's interval: each {found.input} that agrees with the readings."
    wanted = {
        "estimate": Heading(found.input, "Where the fitted curve has the measured value."),
        "low": Heading(f"{level} from", tip),
        "high": Heading(f"{level} to", tip),
        "std_error": Heading("Std. error", "By the textbook formula, which is approximate.", 1),
    }
    for key, heading in wanted.items():
        if key == "estimate" or not all(math.isnan(getattr(each, key)) for each in readings):
            columns[heading] = _cells(readings, key, found.kind)
    labels = [name + " !" * bool(each.note) for name, each in zip(names, readings, strict=True)]
    lines = map(Line, labels, zip(*columns.values(), strict=True), (each.note for each in readings))
    notes = [
        f"Sample {name}: " * (len(readings) > 1) + each.note
        for name, each in zip(names, readings, strict=True)
        if each.note
    ]
    if len(notes) > _MOST_NOTES:
        notes[_MOST_NOTES:] = [f"{len(notes) - _MOST_NOTES:,} more marked ! have such a note."]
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
