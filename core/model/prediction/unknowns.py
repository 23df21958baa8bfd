"""The samples to read x for: typed lines, or the table's rows that have a y and no x."""

import math
import re
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from core.arrays import Indices
from core.data.cells import parse_entry
from core.data.table import Column, Kind, RowUse
from core.errors import EditError, FitError
from core.model.prediction.calibration import Calibration, Reading, calibrate, readable_inputs
from core.model.prediction.points import Point, asked_columns
from core.model.problem import Problem
from core.model.result import Result
from core.wording import excerpt

MAX_SAMPLES = 500


class Unknown(NamedTuple):
    name: str
    measured: tuple[float, ...]
    # A reading that is not a number, such as "<LOD". The mean of the others would be biased.
    stray: str = ""


def read_unknowns(
    result: Result,
    unknowns: Sequence[Unknown],
    level: float,
    held: Point,
    uncertainty: float | None = None,
) -> Calibration:
    """A sample that cannot be read gets a note, and does not hold up the others."""
    if len(unknowns) > MAX_SAMPLES:
        raise FitError(f"Give up to {MAX_SAMPLES} samples at a time.")
    usable = [each.measured for each in unknowns if not each.stray]
    found = calibrate(result, usable, level, held, uncertainty)
    read = iter(found.readings)
    readings = (
        Reading(measured, math.nan, note=f"{excerpt(stray)} is not a number.", name=name)
        if stray
        else replace(next(read), name=name)
        for name, measured, stray in unknowns
    )
    return replace(found, readings=tuple(readings))


def unknown_rows(problem: Problem) -> Indices:
    """The included rows that have a target, and no value for the model's only input."""
    table, names = problem.design.table, readable_inputs(problem)
    if len(asked_columns(problem)) != 1 or not names or problem.terms.classes:
        return np.arange(0)
    target, rows = table[problem.terms.target.column], table[names[0]].unusable
    if not problem.has_all_rows or len(rows) > MAX_SAMPLES:
        return np.arange(0)
    kept = (r for r in rows.tolist() if target.text_at(r) and table.use_of(r) != RowUse.EXCLUDED)
    return np.fromiter(kept, np.intp)


def unknowns_in_table(problem: Problem) -> list[Unknown]:
    """Rows with the same name are replicates of one sample."""
    if not len(rows := unknown_rows(problem)):
        return []
    target, names = problem.design.table[problem.terms.target.column], _names(problem, rows)
    replicates = defaultdict[str, list[int]](list)
    for row in rows.tolist():
        replicates[(names and names.text_at(row)) or f"Row {row + 1}"].append(row)
    return [
        _unknown(name, [target.text_at(row) for row in own], target.values[own].tolist())
        for name, own in replicates.items()
    ]


def _names(problem: Problem, rows: Indices) -> Column | None:
    """The text column that tells most of `rows` apart.

    A column that gives one name to different standards, as "Type" does, names no sample.
    """
    table, standards = problem.design.table, problem.design.training.part()
    x = table[readable_inputs(problem)[0]].values[standards]

    def names_samples(column: Column) -> bool:
        codes = column.categories[0][standards]
        x_of_name = np.empty(len(column.categories[1]) + 1)
        x_of_name[codes] = x
        return bool((x_of_name[codes] == x)[codes >= 0].all())

    texts = [column for column in table.columns if column.kind is Kind.TEXT]
    texts.sort(key=lambda column: -len(set(column.categories[0][rows])))
    return next(filter(names_samples, texts), None)


def _unknown(name: str, words: Sequence[str], values: Sequence[float]) -> Unknown:
    strays = (word for word, value in zip(words, values, strict=True) if not math.isfinite(value))
    return Unknown(name, tuple(filter(math.isfinite, values)), next(strays, ""))


def parse_unknowns(text: str, problem: Problem) -> list[Unknown]:
    """One sample on each line: perhaps a name before a colon or a tab, then its readings."""
    like = problem.design.table[problem.terms.target.column]
    if problem.terms.classes:
        like = Column.of_numbers("", [])
    lines = [line.strip() for line in text.splitlines() if line.strip()]
    return [_parse_line(line, place, like) for place, line in enumerate(lines, 1)]


def _parse_line(line: str, place: int, like: Column) -> Unknown:
    name, rest = "", line
    if named := re.fullmatch(r"(.+?):(?:\s+|$)(.*)", line):
        name, rest = named[1], named[2]
    elif "\t" in line and math.isnan(_value(line.partition("\t")[0], like)):
        name, _, rest = line.partition("\t")
    # A comma separates before a space, or between numbers that have decimal points.
    commas = "," if re.search(r"\.\d+,", rest) and like.decimal == "." else r",\s|,$"
    words = [word for word in re.split(rf"{commas}|[;\s]", rest) if word]
    found = _unknown(name or f"Sample {place}", words, [_value(word, like) for word in words])
    # Without a name, a word at the start of the line was probably meant as one.
    if not words or (not name and found.stray == words[0] and found.stray[0] not in "<>"):
        fault = f"{excerpt(found.stray)} is not a {like.kind}" if words else "there is no reading"
        raise FitError(f"On line {place}, {fault}. A name goes before a colon, as in “A: 0.41”.")
    return found


def _value(word: str, like: Column) -> float:
    try:
        return parse_entry(word, like)
    except EditError:
        return math.nan
