"""Recognise columns that label the rows rather than measure something.

A name is never enough: the values must agree with it.
"""

import re
from enum import StrEnum

from core.data.table import Column, Kind, Table, folded
from core.model.design.profile import ColumnProfile, Profile, profile_of


class Purpose(StrEnum):
    """The value is the word that notes use. A target is sought in this order."""

    MEASUREMENT = "measurement"
    CODE = "code"
    UNCERTAINTY = "uncertainty"
    COORDINATE = "coordinate"
    TIME = "year or time"
    MOSTLY_EMPTY = "mostly empty"
    COUNTER = "row counter"
    IDENTIFIER = "identifier"
    CONSTANT = "constant"
    EMPTY = "empty"


def _set(words: str) -> frozenset[str]:
    return frozenset(words.split())


_COUNTER_NAME = re.compile(
    r"(column \d+|unnamed: ?\d+|\.\.\.\d+|#|n[º°]|(.*[ _.-])?(id|index)|(?-i:.*[a-z]I[dD])"
    r"|idx|no|nr|num|number|obs|observation|case|record|instant|serial|rownames"
    r"|(row|obs|case|record|serial|sample|s|sl|sr)[ _./]*(no|nr|num|number|id|#)|row|s/n|)\.?",
    re.IGNORECASE,
)
_OUTCOMES = _set(
    "y target response outcome output label result dependent price prices cost sales revenue gross "
    "profit income salary wage charges score rating grade quality stars count cnt yield strength "
    "demand survived passed pass admit admitted approved accepted default defaulted churn churned "
    "purchased bought clicked converted success died diagnosis disease fraud spam"
)
_CODES = _set(
    "code zip zipcode postcode postal fips origin country region state county district city zone "
    "site station group type category cluster batch block fold species sex gender subject "
    "participant patient replicate rep trial run"
)
_YEARS = _set("year yr yyyy jahr année annee año ano anno jaar år rok")
_INSTANTS = _set("date datetime timestamp datum fecha")
_CLOCKS = _set("time t zeit temps tiempo epoch elapsed seconds")
# The greatest value of each part of a date.
_CALENDAR = {
    **dict.fromkeys(("month", "mnth", "mo", "monat", "mois", "mes"), 12),
    **dict.fromkeys(("day", "doy", "dayofyear"), 366),
    **dict.fromkeys(("weekday", "dow", "dayofweek"), 7),
    **dict.fromkeys(("quarter", "qtr", "season"), 4),
    "week": 53,
    "hour": 24,
    "hr": 24,
    "minute": 60,
}
_CALENDAR_FILLERS = _set("of the no num number year model calendar")
_LATITUDES, _LONGITUDES = _set("lat latitude"), _set("lon lng long longitude")
_GRID = _set("easting northing utm coord coords coordinate xcoord ycoord")
_UNCERTAINTIES = _set(
    "err error errors unc uncert uncertainty uncertainties sd std stdev stddev stderr se sem sigma "
    "σ ± ci moe"
)
_UNCERTAINTY_FILLERS = _set(
    "standard std dev deviation measurement abs rel stat sys of in margin 1 95"
)
# Shorthand for the uncertainty of another column: dy, Δy, e_y, yerr, sigy.
_UNCERTAINTY_OF = re.compile(r"(?:d|δ|delta_?|e_|u_|err|sig|sigma)(.+)|(.+?)(?:err|error|unc)")
# Fewer rows can count up, or keep to three values, by chance.
_ROWS_OF_A_COUNTER, _ROWS_OF_A_CODE = 8, 30
_UNIX_TIMES = ((6e8, 4.1e9), (6e11, 4.1e12))


def words(name: str) -> list[str]:
    """The words of a name in lower case, without a unit in brackets."""
    bare = re.sub(r"[(\[].*?[)\]]", " ", name).replace("+/-", "±")
    return re.findall(r"[^\W\d_]+|\d+|±", folded(re.sub(r"(?<=[a-z])(?=[A-Z])", " ", bare)))


def is_named_as_outcome(name: str) -> bool:
    return not _OUTCOMES.isdisjoint(words(name))


class Purposes:
    """The purposes of a table's numeric columns."""

    def __init__(self, table: Table) -> None:
        self.profile: Profile = profile_of(table)
        self.numeric = [column for column in table.columns if column.kind is Kind.NUMBER]

    def of(self, column: Column) -> Purpose:
        if purpose := self.useless(column):
            return purpose
        name, values = column.name, self.profile[column.name]
        if 2 * values.count < self.profile.rows:
            return Purpose.MOSTLY_EMPTY
        if self.measured_by(column):
            return Purpose.UNCERTAINTY
        if _is_coordinate(words(name), values):
            return Purpose.COORDINATE
        if column.is_time or self._is_time(column):
            return Purpose.TIME
        if is_named_as_outcome(name) and words(name)[-1] not in ("id", "code"):
            return Purpose.MEASUREMENT
        if values.counts_up and values.low in (0, 1) and values.count >= _ROWS_OF_A_COUNTER:
            return Purpose.COUNTER
        return Purpose.CODE if _is_code(words(name), values) else Purpose.MEASUREMENT

    def useless(self, column: Column) -> Purpose | None:
        """The purpose of a column that can explain nothing. Most columns need no pass for this."""
        name, profile = column.name, self.profile
        if profile.missing(name) == profile.rows:
            return Purpose.EMPTY
        if _COUNTER_NAME.fullmatch(name.strip()):
            values = profile[name]
            if values.counts_up:
                return Purpose.COUNTER
            # Whole numbers can all differ only if their range has room for them.
            may_differ = values.is_whole and values.high - values.low + 1 >= values.count > 1
            if may_differ and words(name)[-1:] == ["id"]:
                return Purpose.IDENTIFIER
        return Purpose.CONSTANT if profile.is_constant(name) else None

    def measured_by(self, column: Column) -> Column | None:
        """The column whose uncertainty this one gives, if it does."""
        if named := self.named_in(column):
            return named
        own = set(words(column.name))
        marks = own & _UNCERTAINTIES or {"standard", "deviation"} <= own
        # "test error" is a result, but "flux unc" is an uncertainty whatever it is of.
        if not marks or (own & {"error", "errors"} and own - _UNCERTAINTY_FILLERS - {"error"}):
            return None
        place = self.numeric.index(column)
        # It takes an input and a target besides.
        if place < 2:
            return None
        before = self.numeric[place - 1]
        values, measured = self.profile[column.name], self.profile[before.name]
        return before if values.is_within(0, max(-measured.low, measured.high)) else None

    def named_in(self, column: Column) -> Column | None:
        """The column that this one is named after, as "y" for "y_err", if it is its uncertainty."""
        own = words(column.name)
        stem = set(own) - _UNCERTAINTIES - _UNCERTAINTY_FILLERS
        short = _UNCERTAINTY_OF.fullmatch(folded(re.sub(r"[(\[].*", "", column.name)))
        is_marked = stem and not _UNCERTAINTIES.isdisjoint(own)
        if not (is_marked or short):
            return None
        for other in self.numeric:
            theirs = words(other.name)
            if is_marked:
                matches = stem <= set(theirs) and _UNCERTAINTIES.isdisjoint(theirs)
            else:
                matches = short is not None and theirs == words(short[1] or short[2])
            if matches and other is not column and self.profile[column.name].low >= 0:
                return other
        return None

    def _is_time(self, column: Column) -> bool:
        own, values = set(words(column.name)), self.profile[column.name]
        # "Hours per week" and "year 3 sales" are amounts.
        if "per" in own or not own.isdisjoint(_OUTCOMES):
            return False
        if own & _INSTANTS and (values.steps or values.low > 1000):
            return True
        if own & _YEARS and values.is_within(1000, 2200):
            return True
        if values.is_whole:
            if values.is_within(1850, 2040) and values.count > 4:
                return True
            if own & _YEARS and own <= _YEARS | _CALENDAR_FILLERS:
                return True
            parts = own - _CALENDAR_FILLERS
            if parts and parts <= _CALENDAR.keys():
                most = max(_CALENDAR[part] for part in parts)
                # A heart rate is also written "HR".
                return values.steps is not None or values.is_within(0, most)
        if not own & _CLOCKS:
            return False
        if any(values.is_within(*span) for span in _UNIX_TIMES):
            return True
        if "t" in own and column.name.lstrip().startswith("T"):
            return False
        # A time that rises with a column that was set in order was measured, as in a race.
        others = (other for other in self.numeric if other is not column)
        return values.is_evenly_spaced or bool(
            values.steps
            and not any(self.profile[c.name].steps and not self.useless(c) for c in others)
        )


def _is_coordinate(own: list[str], values: ColumnProfile) -> bool:
    if not _LATITUDES.isdisjoint(own):
        return values.is_within(-90, 90)
    # "Long jump" is not a longitude.
    if not _LONGITUDES.isdisjoint(own) and "long" not in own[:-1]:
        return values.is_within(-180, 360)
    return not _GRID.isdisjoint(own)


def _is_code(own: list[str], values: ColumnProfile) -> bool:
    if not values.is_whole:
        return False
    if own[-1:] in (["id"], ["code"], ["zip"], ["zipcode"], ["postcode"]):
        return True
    if own and set(own) <= _CODES | _set("no nr num number"):
        return not _CODES.isdisjoint(own) and values.is_within(0, values.count)
    return values.count >= _ROWS_OF_A_CODE and values.distinct == frozenset({1, 2, 3})
