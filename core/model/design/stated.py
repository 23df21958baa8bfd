"""Coefficients as people read them: a date counts in a unit that suits it, from its first value.

The model itself, and every coefficient that a program gets, counts days since 1970.
"""

import math
import re
from collections.abc import Mapping
from dataclasses import dataclass
from datetime import timedelta
from weakref import WeakKeyDictionary

import numpy as np

from core.arrays import Floats
from core.caching import cached_property
from core.data.table import EPOCH, Kind, spell
from core.model.design.matrix import Design
from core.model.design.profile import ProfiledTable, profile_of
from core.model.design.terms import Terms, Variable
from core.wording import listed, number, quoted

# A month and a year have their average lengths, so that the trend stays a straight line.
DAYS_IN = {
    "second": 1 / 86_400,
    "minute": 1 / 1440,
    "hour": 1 / 24,
    "day": 1.0,
    "month": 365.25 / 12,
    "year": 365.25,
}
# A unit suits while the data's step and span, in that unit, are at most these.
_LIMITS = {
    "second": (30, 600),
    "minute": (30, 360),
    "hour": (12, 120),
    "day": (20, 400),
    "month": (2.5, 120),
}
_SAMPLE = 5000
_NUMERAL = re.compile(r"[-+−]?[\d.,]+(e[-+]?\d+)?")
# The years 1 to 9999.
FIRST_DAY, LAST_DAY = -719_162, 2_932_896
_MONTHS = "January February March April May June July August September October November December"
MONTH_NAMES = tuple(_MONTHS.split())

_known: WeakKeyDictionary[Terms, dict[int, "Clock"]] = WeakKeyDictionary()


@dataclass(frozen=True)
class Clock:
    """How a date is counted. `origin` is in days since 1970."""

    unit: str = "day"
    origin: float = 0.0

    @classmethod
    def suiting(cls, first: float, span: float, step: float) -> "Clock":
        fitting = (
            unit
            for unit, (most_step, most_span) in _LIMITS.items()
            if step <= most_step * DAYS_IN[unit] and span <= most_span * DAYS_IN[unit]
        )
        return cls.at(next(fitting, "year"), first)

    @classmethod
    def at(cls, unit: str, first: float) -> "Clock":
        """Its origin is the midnight or the whole second before `first`, which can be written."""
        if not FIRST_DAY <= first <= LAST_DAY:
            return cls(unit)
        if DAYS_IN[unit] >= 1:
            return cls(unit, float(math.floor(first)))
        return cls(unit, round(first * 86_400_000) // 1000 / 86_400)

    @property
    def days(self) -> float:
        return DAYS_IN[self.unit]

    @property
    def start(self) -> str:
        """The origin in a sentence: "1 March 2019", or "1 March 2019 at 08:30"."""
        moment = EPOCH + timedelta(seconds=round(self.origin * 86_400))
        time = f" at {moment:%H:%M:%S}".removesuffix(":00") * bool(self.origin % 1)
        return f"{moment.day} {MONTH_NAMES[moment.month - 1]} {moment.year}{time}"

    @property
    def length(self) -> str:
        """The length of a month or a year, which a reader must be told. Otherwise ""."""
        return f"A {self.unit} counts as {number(self.days, 6)} days" * (self.days > 1)


@dataclass(frozen=True, eq=False)
class Stated:
    """The conversion for one model. Without date inputs, it changes nothing."""

    terms: Terms
    # By the index of the variable. The logarithm of a date has none.
    clocks: Mapping[int, Clock]

    @classmethod
    def of(cls, design: Design) -> "Stated":
        if design.terms not in _known:
            _known[design.terms] = _clocks(design)
        return cls(design.terms, _known[design.terms])

    @cached_property
    def origins(self) -> Floats:
        return np.array([self._clock(index).origin for index in range(len(self.terms.variables))])

    @cached_property
    def units(self) -> Floats:
        """For each variable, how much of it is one stated unit."""
        return np.array([self._clock(index).days for index in range(len(self.terms.variables))])

    def _clock(self, index: int) -> Clock:
        return self.clocks.get(index, Clock())

    @cached_property
    def scales(self) -> Floats:
        """For each term, what the change of units multiplies its coefficient by."""
        monomials = self.terms.monomials[self.terms.active]
        return np.array([math.prod(self.units[i] ** power for i, power in m) for m in monomials])

    def matrix_at(self, origins: Floats) -> Floats:
        """From shifted coefficients to those in stated units, with the variables at `origins`."""
        return self.scales[:, None] * self.terms.expansion_matrix(origins - self.terms.shifts)

    @cached_property
    def from_shifted(self) -> Floats:
        return self.matrix_at(self.origins) if self.clocks else self.terms.to_coef

    @cached_property
    def from_coef(self) -> Floats:
        return self.scales[:, None] * self.terms.expansion_matrix(self.origins)

    @cached_property
    def to_shifted(self) -> Floats:
        return self.terms.expansion_matrix(self.terms.shifts - self.origins) / self.scales

    def of_shifted(self, shifted: Floats) -> Floats:
        """For one vector or a stack of them."""
        with np.errstate(all="ignore"):
            return shifted @ self.from_shifted.T + self.terms.target_offset

    def coefficients(self, coef: Floats, shifted: Floats) -> Floats:
        """`coef` restated. A zero or NaN stays, unless a higher term moves into its place."""
        if not self.clocks:
            return coef
        is_used = (self.from_coef != 0) @ (np.nan_to_num(coef) != 0)
        return np.where(is_used, self.of_shifted(shifted), coef)

    @cached_property
    def labels(self) -> list[str]:
        """Each variable's name in an equation: "(months since 2019-01-01)" for a date."""
        labels = list(map(label_of, self.terms.variables))
        for index, clock in self.clocks.items():
            start = spell(clock.origin, Kind.DATE).removesuffix(":00")
            way = f"from {start} to {labels[index]}" if len(self.clocks) > 1 else f"since {start}"
            labels[index] = f"({clock.unit}s {way})"
        return labels

    @cached_property
    def names(self) -> tuple[str, ...]:
        """Each term's name in a table: "Date (per month)"."""
        names = []
        monomials = self.terms.monomials[self.terms.active]
        for name, monomial in zip(self.terms.names, monomials, strict=True):
            units = [
                f"per {self.clocks[index].unit}" + f"^{power}" * (power > 1)
                for index, power in monomial
                if index in self.clocks
            ]
            names.append(f"{name} ({' '.join(units)})" if units else name)
        return tuple(names)

    @property
    def notes(self) -> tuple[str, ...]:
        """For a table of stated coefficients."""
        return tuple(
            f"{quoted(self.terms.variables[index].column)} is counted in {clock.unit}s since "
            f"{clock.start}." + f" {clock.length}." * bool(clock.length)
            for index, clock in self.clocks.items()
        )

    @property
    def coef_notes(self) -> tuple[str, ...]:
        """For the coefficients that a program gets."""
        names = listed(self.terms.variables[index].column for index in self.clocks)
        note = f"In the coefficients, dates in {names} count as days since 1 January 1970."
        return (note,) if self.clocks else ()


def label_of(variable: Variable) -> str:
    """A name that reads as a number is bracketed, as in a formula."""
    return f"[{variable.name}]" if _NUMERAL.fullmatch(variable.name) else variable.name


def _clocks(design: Design) -> dict[int, Clock]:
    clocks = {}
    for index, variable in enumerate(design.terms.variables):
        if design.table[variable.column].kind is Kind.DATE and not variable.log:
            clock = _clock_of(design, variable.column)
            # Without an intercept, another origin would be another model.
            clocks[index] = clock if design.terms.intercept else Clock(clock.unit)
    return clocks


def _clock_of(design: Design, name: str) -> Clock:
    """Held-out rows count too, so that holding rows out does not move the origin."""
    table = design.table
    parts = [rows for rows in (design.training, design.validation) if rows and rows.table is table]
    dates = np.concatenate([np.empty(0), *(table[name].values[rows.part()] for rows in parts)])
    steps = np.diff(np.unique(dates[:: 1 + len(dates) // _SAMPLE]))
    if isinstance(table, ProfiledTable):
        # The rows in memory are a sample of a file, and may be none.
        whole = profile_of(table)[name]
        first, span, rows = whole.low, whole.high - whole.low, whole.count
    else:
        first, span, rows = float(dates.min()), float(np.ptp(dates)), len(dates)
    step = float(np.median(steps)) if len(steps) else span / max(rows - 1, 1)
    return Clock.suiting(first, span, step or 1.0)
