"""Recognise columns that label the rows rather than measure something.

Where a name could also be a measurement's, the values must agree with it.
"""

import re
from enum import StrEnum
from functools import lru_cache

from core.caching import cached_property
from core.data.table import Column, Kind, Table, folded
from core.model.design.profile import ColumnProfile, Profile, profile_of

Words = tuple[str, ...]


class Purpose(StrEnum):
    """The value is the word that notes use. A target is sought in this order."""

    MEASUREMENT = "measurement"
    CODE = "code"
    UNCERTAINTY = "uncertainty"
    COORDINATE = "coordinate"
    TIME = "year or time"
    MOSTLY_EMPTY = "mostly empty"
    SAMPLE_SIZE = "sample size"
    COUNTER = "row counter"
    IDENTIFIER = "identifier"
    CONSTANT = "constant"
    EMPTY = "empty"


def _set(words: str) -> frozenset[str]:
    return frozenset(words.split())


# What this reader, pandas and readr call a column without a heading.
_PLACEHOLDER = re.compile(r"column \d+|unnamed: ?\d+|\.\.\.\d+", re.IGNORECASE)
# The number of a record or an address, in the form that `words` gives. Not "price of phone".
_REFERENCE = re.compile(
    r"(?!.* (of|on|in|by|per|for) )"
    r"(.* )?(zip|zipcode|postcode|(zip|post|postal) code|phone|telephone"
    r"|(order|invoice|receipt|ticket|transaction|customer|client|account|member|employee|policy"
    r"|phone|telephone) (no|nr|num|number))"
)
# Smaller numbers with such a name may be counts or ranks, as the order of a diffraction line is.
_LEAST_REFERENCE = 100
_COUNTER_NAME = re.compile(
    rf"({_PLACEHOLDER.pattern}|#|n[º°]|(.*[ _.-])?(id|index)|(?-i:.*[a-z]I[dD])"
    r"|idx|no|nr|num|number|obs|observation|case|record|instant|serial|rownames"
    r"|(row|obs|case|record|serial|sample|s|sl|sr)[ _./]*(no|nr|num|number|id|#)|row|s/n|)\.?",
    re.IGNORECASE,
)
_AMOUNTS = _set(
    "price prices cost sales revenue gross profit income salary wage charges score rating grade "
    "quality stars count cnt yield strength demand"
)
_OUTCOMES = _AMOUNTS | _set(
    "y target response outcome output label result dependent "
    "survived passed pass admit admitted approved accepted default defaulted churn churned "
    "purchased bought clicked converted success died diagnosis disease fraud spam "
    "attrition exited cancelled canceled renewed subscribed"
)
_CODES = _set(
    "code zip zipcode postcode postal fips origin country region state county district city zone "
    "site station group type category cluster batch block fold species sex gender subject "
    "participant patient replicate rep trial run store shop branch plot machine"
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
# Words that mark an uncertainty. Only the first set can mean nothing else.
_CERTAIN_MARKS = _set("unc uncert uncertainty uncertainties stderr sem ± ci moe")
_MARKS = _CERTAIN_MARKS | _set("err error errors sd std stdev stddev se sigma σ")
_FILLERS = _set(
    "standard std dev deviation measurement abs rel stat sys of in margin 1 2 95 "
    "low lo lower minus high hi upper plus"
)
# Shorthand for the uncertainty of another column: dy, Δy, e_y, sigy, yerr.
_SHORTHAND = re.compile(r"[dδ] ?(\w(?: \d+)?)|(?:e |u |err|sig)(.+)|(.+?)(?:err|error|unc)")
# The metrologists' notation: u(k), s(k). With a space before it, the bracket holds a unit.
_FUNCTION_OF = re.compile(r"(?:uc?|s|σ|δ|sd|se)\((.+?)\)", re.IGNORECASE)
_SAMPLE_SIZES = {("n",), ("reps",), ("replicates",), ("sample", "size")}
_MEANS = _set("mean avg average")
# Fewer rows can count up, or keep to three values, by chance.
_ROWS_OF_A_COUNTER, _ROWS_OF_A_CODE = 8, 30
_UNIX_TIMES = ((6e8, 4.1e9), (6e11, 4.1e12))


@lru_cache(maxsize=1024)
def words(name: str) -> Words:
    """The words of a name in lower case, without a unit in brackets."""
    bare = re.sub(r"[(\[].*?[)\]]", " ", name).replace("+/-", "±")
    return tuple(re.findall(r"[^\W\d_]+|\d+|±", folded(re.sub(r"(?<=[a-z])(?=[A-Z])", " ", bare))))


def is_named_as_outcome(name: str) -> bool:
    return not _OUTCOMES.isdisjoint(words(name))


def is_named_as_class(name: str) -> bool:
    """For a category, an amount counts only as the last word: "Income", but not "Sales channel"."""
    own = words(name)
    return is_named_as_outcome(name) and (own[-1] in _OUTCOMES or _AMOUNTS.isdisjoint(own))


class Purposes:
    """The purposes of a table's numeric columns."""

    def __init__(self, table: Table) -> None:
        self.profile: Profile = profile_of(table)
        self.numeric = [column for column in table.columns if column.kind is Kind.NUMBER]
        self._names = table.names
        self._has_dates = any(column.kind is Kind.DATE for column in table.columns)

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
        if self._is_counter(column):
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
            if may_differ and (words(name)[-1:] == ("id",) or self._holds_row_names(name)):
                return Purpose.IDENTIFIER
        if _REFERENCE.fullmatch(" ".join(words(name))):
            values = profile[name]
            if values.is_whole and values.low >= _LEAST_REFERENCE:
                return Purpose.IDENTIFIER
        if profile.is_constant(name):
            return Purpose.CONSTANT
        return Purpose.SAMPLE_SIZE if self._is_sample_size(column) else None

    def measured_by(self, column: Column) -> Column | None:
        """The column whose uncertainty this one gives, if it does."""
        if not _is_marked(own := words(column.name)):
            return self.named_in(column)
        if named := self.named_in(column):
            return named
        earlier = self.numeric[: self.numeric.index(column)]
        earlier = [other for other in earlier if not _is_marked(words(other.name))]
        if not earlier:
            return None
        if not _CERTAIN_MARKS.isdisjoint(own):
            return earlier[-1]
        # "Test error" is a result, and so is an error that only one column could explain.
        is_result = not {"error", "errors"}.isdisjoint(own) and set(own) - _FILLERS - {"error"}
        if is_result or len(earlier) + self._has_dates < 2:
            return None
        return earlier[-1] if self._is_smaller(column, earlier[-1]) else None

    def _is_smaller(self, column: Column, other: Column) -> bool:
        measured = self.profile[other.name]
        return self.profile[column.name].is_within(0, max(-measured.low, measured.high))

    def named_in(self, column: Column) -> Column | None:
        """The column that this one is named after, as "y" for "y_err", if it is its uncertainty."""
        own, other = words(column.name), None
        if call := _FUNCTION_OF.match(column.name):
            other = self._unmarked.get(words(call[1]))
            # Of the first column, as in u(t), it is a function. An uncertainty is also smaller.
            if other is None or other is self.numeric[0] or not self._is_smaller(column, other):
                return None
        elif _is_marked(own):
            if stem := set(own) - _MARKS - _FILLERS:
                alike = (c for theirs, c in self._unmarked.items() if stem.issubset(theirs))
                other = next(alike, None)
        elif short := _SHORTHAND.fullmatch(" ".join(own)):
            other = self._unmarked.get(words(short[1] or short[2] or short[3]))
        return other if other and self.profile[column.name].low >= 0 else None

    @cached_property
    def _unmarked(self) -> dict[Words, Column]:
        return {own: c for c in self.numeric if not _is_marked(own := words(c.name))}

    def _holds_row_names(self, name: str) -> bool:
        """R and pandas write row names first, and leave only that column without a heading."""
        unnamed = [each for each in self._names if _PLACEHOLDER.fullmatch(each)]
        return unnamed == [name] == [self._names[0]] and not self.profile[name].is_evenly_spaced

    def _is_sample_size(self, column: Column) -> bool:
        """Only beside a mean or an uncertainty, since n is also a count or a refractive index."""
        if words(column.name) not in _SAMPLE_SIZES or not self.profile[column.name].is_whole:
            return False
        others = (words(other.name) for other in self.numeric)
        if not any(_is_marked(own) or not _MEANS.isdisjoint(own) for own in others):
            return False
        # Counts with their own uncertainty are the measurement.
        return all(self.measured_by(other) is not column for other in self.numeric)

    def _is_counter(self, column: Column) -> bool:
        values = self.profile[column.name]
        # Two evenly spaced columns are an exact line.
        is_line = len(self.numeric) == 2 and all(
            self.profile[each.name].is_evenly_spaced for each in self.numeric
        )
        return values.counts_up and values.count >= _ROWS_OF_A_COUNTER and not is_line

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
        if values.is_evenly_spaced or not values.steps:
            return values.is_evenly_spaced
        # A time that rises with another column was measured. So was one that neither starts near
        # zero nor ticks steadily, as in the results of a race.
        is_clock = values.low <= values.high / 20 or values.steps[1] <= 1.5 * values.steps[0]
        others = (other for other in self.numeric if other is not column)
        return is_clock and not any(
            self.profile[c.name].steps and not self.useless(c) for c in others
        )


def _is_marked(own: Words) -> bool:
    return not _MARKS.isdisjoint(own) or ("standard" in own and "deviation" in own)


def _is_coordinate(own: Words, values: ColumnProfile) -> bool:
    if not _LATITUDES.isdisjoint(own):
        return values.is_within(-90, 90)
    # "Long jump" is not a longitude.
    if not _LONGITUDES.isdisjoint(own) and "long" not in own[:-1]:
        return values.is_within(-180, 360)
    return not _GRID.isdisjoint(own)


def _is_code(own: Words, values: ColumnProfile) -> bool:
    if not values.is_whole:
        return False
    if own and own[-1] in ("id", "code", "zip", "zipcode", "postcode", "phone", "telephone"):
        return True
    if own and set(own) <= _CODES | _set("no nr num number"):
        return not _CODES.isdisjoint(own) and values.is_within(0, values.count)
    return values.count >= _ROWS_OF_A_CODE and values.distinct == frozenset({1, 2, 3})
