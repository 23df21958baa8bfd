"""Forecast the periods that follow a series, at its own spacing."""

from dataclasses import dataclass, replace

import numpy as np

from core.arrays import Floats
from core.data.formulas.sources import source_columns
from core.data.table import Kind, Table, spell
from core.errors import FitError
from core.model.design.purposes import Purpose, Purposes, words
from core.model.design.rows import RowState
from core.model.design.seasons import season_inputs
from core.model.design.spacing import Spacing, spacing_of
from core.model.design.stated import LAST_DAY
from core.model.prediction.coverage import Coverage
from core.model.prediction.forecast import Forecast, forecast
from core.model.prediction.points import Point, asked_columns, held_beside, held_text, rows_at
from core.model.problem import Problem
from core.model.result import Result
from core.wording import count, listed, quoted

MAX_PERIODS = 10_000
_PERIOD_WORDS = frozenset(["period", "periods", "day", "week", "month", "quarter", "year"])
_UNKNOWN = (
    "Future values are unknown. Give a value to assume for each such input, or predict from your "
    "own rows."
)


@dataclass(frozen=True, eq=False)
class Periods:
    # The column of time, and its value in each period.
    time: str
    times: Floats
    # The periods as new rows, with the inputs that are held.
    rows: Table
    found: Forecast
    held: Point
    # The chief of the notes of `found`.
    assumption: str

    @property
    def labels(self) -> list[str]:
        kind = self.rows[self.time].kind
        labels = [spell(time, kind) for time in self.times.tolist()]
        if kind is Kind.DATE and (self.times % 1).any():
            return [
                f"{label} 00:00"[:16] if len(label) == 10 else label.removesuffix(":00")
                for label in labels
            ]
        return labels


def time_column(problem: Problem) -> str | None:
    """The input that is time: a date or, failing that, a year, a clock or a count of periods."""
    table = problem.design.table
    sources = [table[name] for name in source_columns(table, problem.spec.features)]
    if dates := [column.name for column in sources if column.kind is Kind.DATE]:
        return dates[0]
    purposes = Purposes(table)
    for column in (each for each in sources if each.kind is Kind.NUMBER):
        own = words(column.name)
        is_period = len(own) < 3 and not _PERIOD_WORDS.isdisjoint(own[:1])
        # A month or an hour that starts over is a season, and does not go on.
        goes_on = not purposes.profile.falls_to(column.name, 1000)
        if goes_on and (is_period or purposes.of(column) in (Purpose.TIME, Purpose.COUNTER)):
            return column.name
    return None


def usual_periods(problem: Problem) -> int:
    """A cycle of the spacing, such as 12 months, but at most half of what the data spans."""
    time = _checked_time(problem)
    kind, times = problem.design.table[time].kind, _known_times(problem, time)
    if (spacing := spacing_of(times, kind)) is None:
        return 1
    usual = 10
    if kind is Kind.DATE:
        cycles = {1 / 24: 24, 1: 14, 7: 13, 31: 12, 92: 8}
        usual = next((n for step, n in cycles.items() if spacing.step <= step * 1.001), 5)
    return max(1, min(usual, round(float(np.ptp(times)) / spacing.step / 2)))


def next_periods(
    result: Result,
    periods: int,
    level: float = 0.95,
    held: Point | None = None,
    coverage: Coverage | None = None,
) -> Periods:
    """Predict the `periods` after the last that has a target. `held` gives any other inputs."""
    problem, table = result.problem, result.problem.design.table
    if not isinstance(periods, int | np.integer) or not 1 <= periods <= MAX_PERIODS:
        raise FitError(f"The number of periods must be a whole number from 1 to {MAX_PERIODS:,}.")
    time = _checked_time(problem)
    held = held_beside(problem, time, held or {}, _UNKNOWN)
    known, kind = _known_times(problem, time), table[time].kind
    if (spacing := spacing_of(known, kind)) is None:
        raise FitError(f"{quoted(time)} has only one value, so there is no spacing to continue.")
    times = spacing.following(periods)
    if kind is Kind.DATE and times[-1] > LAST_DAY:
        raise FitError("These periods run past the year 9999. Ask for fewer.")
    rows = rows_at(problem, {time: times, **held}, periods)
    coverage = coverage or Coverage.of(problem)
    # Every period lies beyond the data, which the notes say once.
    moving = {n for n in coverage.ranges if time in source_columns(table, [n])}
    ranges = {name: ends for name, ends in coverage.ranges.items() if name not in moving}
    found = forecast(result, rows, level, replace(coverage, ranges=ranges, most_leverage=np.inf))
    notes = [_spacing_note(spacing, spell(float(known.max()), kind)), *_assumptions(problem, held)]
    if found.intervals:
        notes.append(
            "The intervals assume that the model stays right and that errors are independent "
            "from one period to the next. If the residuals are autocorrelated, the intervals are "
            "too narrow."
        )
    if times[-1] - known.max() > np.ptp(known):
        notes.append("The forecast covers a longer time than the data does.")
    found = replace(found, remarks=(*notes, *found.remarks))
    return Periods(time, times, rows, found, held, notes[1])


def _checked_time(problem: Problem) -> str:
    table = problem.design.table
    if (time := time_column(problem)) is None:
        raise FitError(
            "A forecast needs time among the inputs: a date, a year or a count of periods."
        )
    if lagged := [name for name in asked_columns(problem) if table[name].formula]:
        raise FitError(
            f"The model reads earlier rows through {listed(lagged)}, whose future values are "
            "unknown. Remove it from the inputs, or predict one row at a time."
        )
    if not problem.has_all_rows:
        raise FitError(
            "Only a sample of this file's rows is in memory, so its last period is unknown. "
            "Predict for a file of the dates that you want."
        )
    return time


def _known_times(problem: Problem, time: str) -> Floats:
    """Rows that were held out or excluded are past too. Those that await a target are not."""
    design = problem.design
    is_past = ~design.table[problem.terms.target.column].missing
    is_past[design.table.not_data] = False
    times = design.table[time].values[is_past | (design.states == int(RowState.TRAINING))]
    return np.asarray(times[np.isfinite(times)])


def _spacing_note(spacing: Spacing, last: str) -> str:
    if spacing.gaps is None:
        return (
            f"The times are unevenly spaced, so the periods after {last} use the median step: "
            f"{spacing.description}."
        )
    gaps = f" The data skips {count(spacing.gaps, 'period')}." * bool(spacing.gaps)
    return f"The periods continue from {last}, {spacing.description}.{gaps}"


def _assumptions(problem: Problem, held: Point) -> list[str]:
    spec = problem.spec
    seasons = season_inputs(problem.design.table, spec)
    pattern = "trend and the seasonal pattern continue" if seasons else "trend continues"
    if seasons and all(name in seasons or name in held for name in spec.features):
        pattern = "seasonal pattern continues"
    also = f", and that {held_text(problem, held)} throughout" if held else ""
    notes = [f"The forecast assumes that the {pattern} unchanged{also}."]
    if any(item.degree > 1 and item.name not in held for item in spec.inputs):
        notes.append("A polynomial trend can bend sharply beyond the data.")
    if problem.rows_held_out:
        notes.append(f"The fit leaves out {count(problem.rows_held_out, 'held-out row')}.")
    return notes
