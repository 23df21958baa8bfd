"""Seasons: formula columns that make a category of a date's month, quarter, weekday or hour."""

from dataclasses import dataclass

import numpy as np

from core.data.formulas.syntax import Call, Name, parse
from core.data.formulas.tokens import reference
from core.data.table import Column, Kind, Table
from core.errors import FitError
from core.model.design.spec import ModelSpec
from core.model.design.stated import DAYS_IN, MONTH_NAMES
from core.wording import quoted

_WEEKDAYS = ("Monday", "Tuesday", "Wednesday", "Thursday", "Friday", "Saturday", "Sunday")
_SAMPLE = 2000


@dataclass(frozen=True)
class Season:
    # The function of a date that gives its level.
    key: str
    label: str
    cycle: str
    # The lengths of the cycle and of one level, in days.
    cycle_days: float
    level_days: float
    # The levels' names, by their numbers.
    names: dict[str, str]

    @property
    def column_name(self) -> str:
        return self.key.title()

    def formula(self, date: str) -> str:
        return f"category({self.key}({reference(date)}))"


def _numbered(names: tuple[str, ...]) -> dict[str, str]:
    return {str(place): name for place, name in enumerate(names, 1)}


_YEAR, _HOURS = DAYS_IN["year"], {str(hour): f"{hour:02}:00" for hour in range(24)}
SEASONS = {
    season.key: season
    for season in (
        Season("hour", "Hour of the day", "days", 1, 1 / 24, _HOURS),
        Season("weekday", "Day of the week", "weeks", 7, 1, _numbered(_WEEKDAYS)),
        Season("month", "Month of the year", "years", _YEAR, _YEAR / 12, _numbered(MONTH_NAMES)),
        Season(
            "quarter",
            "Quarter of the year",
            "years",
            _YEAR,
            _YEAR / 4,
            _numbered(("Q1", "Q2", "Q3", "Q4")),
        ),
    )
}


def season_of(column: Column) -> tuple[Season, str] | None:
    """The season that a column is, if it is one, and the name of its date."""
    match column.formula and parse(column.formula):
        case Call(function="category", operands=(Call(function=key, operands=(Name(name=date),)),)):
            return (SEASONS[key], date) if key in SEASONS else None
    return None


def season_inputs(table: Table, spec: ModelSpec) -> dict[str, str]:
    """The inputs that are seasons, each with the name of its date."""
    return {n: found[1] for n in spec.features if n in table and (found := season_of(table[n]))}


def level_name(column: Column, level: str) -> str | None:
    """ "March" for level 3 of a month. None unless the column is a season."""
    found = season_of(column)
    return found and found[0].names.get(level)


def possible_seasons(dates: Column) -> dict[str, str]:
    """The seasons that suit the spacing, shortest first, each with why it cannot be used, or "".

    It is quick for any number of rows.
    """
    values = dates.values
    # Neighbouring rows give the step of a sorted table, and spread rows that of any other.
    sample = np.unique(np.append(values[:_SAMPLE], values[:: 1 + len(values) // _SAMPLE]))
    sample = sample[np.isfinite(sample)]
    if dates.kind is not Kind.DATE or len(sample) < 2:
        return {}
    step, span = float(np.median(np.diff(sample))), float(np.ptp(sample))
    found = {}
    for key, season in SEASONS.items():
        # A quarter is the month's place only where the months would be all but empty.
        most_step = 2 * season.level_days if key == "month" else 0.55 * season.cycle_days
        if step <= most_step:
            # Working days or hours leave out the end of the last cycle.
            least = 1.9 if season.cycle == "years" else 1.3
            is_long = span + step >= least * season.cycle_days
            found[key] = "" if is_long else f"A season needs at least two {season.cycle} of data."
    return found


def suitable_season(dates: Column) -> Season:
    """The shortest season that the dates allow."""
    possible = possible_seasons(dates)
    for key, why_not in possible.items():
        if not why_not:
            return SEASONS[key]
    why = next(iter(possible.values()), "Its dates are too far apart.")
    raise FitError(f"No season can be fitted to {quoted(dates.name)}. {why}")
