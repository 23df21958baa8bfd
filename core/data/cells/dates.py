"""Parse dates in any field order, as days since 1970-01-01."""

import re
from dataclasses import dataclass
from enum import StrEnum
from functools import lru_cache

import numpy as np
from numpy.typing import NDArray

from core.arrays import Floats, Indices
from core.data.cells.shapes import LONGEST_VALUE, Shapes


class Order(StrEnum):
    """The order of the fields in an ambiguous date."""

    # 01/02/03
    DAY_FIRST = "day-first"
    MONTH_FIRST = "month-first"
    YEAR_FIRST = "year-first"
    # Mar-25
    MONTH_YEAR = "month-year"
    NO_YEAR = "no-year"


@dataclass(frozen=True)
class DateStyle:
    order: Order = Order.MONTH_FIRST
    # Two-digit years fall in the 100 years that start with this one.
    first_year: int = 1969
    # Dates without a year fall in the 12 months that start with this one (0 is January 1970).
    first_month: int = 30 * 12
    # Whether a spreadsheet swapped the day and month of the dates that it converted.
    swapped: bool = False


_MONTH_NAMES = (
    "january januar jänner janvier enero gennaio janeiro januari",
    "february februar février febrero febbraio fevereiro februari",
    "march märz mrz mars marzo março maart mrt",
    "april avril abril aprile",
    "may mai mayo maggio maio mei",
    "june juni juin junio giugno junho",
    "july juli juillet julio luglio julho",
    "august août agosto augustus",
    "september septembre septiembre settembre setembro",
    "october oktober octobre octubre ottobre outubro",
    "november novembre noviembre novembro",
    "december dezember décembre diciembre dicembre dezembro",
)
_MONTHS = {
    spelling: month
    for month, names in enumerate(_MONTH_NAMES, 1)
    for name in names.split()
    for spelling in (name, name[:3], name[:4])
}

_YEAR = r"(?P<year>\d{4})"
_ANY_YEAR = r"(?P<year>\d{4}|\d\d)"
_MONTH = r"(?P<month>\d\d?)"
_NAME = r"(?P<name>[^\W\d_]{3,10})\.?"
_DAY = r"(?P<day>\d\d?)(?:st|nd|rd|th|er)?"
_WEEKDAY = r"(?:(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*\.?,? )?"
_TIME = (
    r"(?:(?:T|:|,?\s+)(?P<hour>\d\d?)(?:[:.](?P<minute>\d\d)|(?=\s?[ap]\.?m))"
    r"(?:[:.](?P<second>\d\d)(?:[.,](?P<fraction>\d{1,9}))?)?\s?(?:(?P<half>[ap])\.?m\.?)?"
    r"\s?(?:Z|UTC|GMT)?(?:(?P<zone>[-+])(?P<zone_hour>\d\d):?(?P<zone_minute>\d\d)?)?)?"
)
_DATES = [
    re.compile(pattern, re.IGNORECASE)
    for pattern in (
        rf"{_YEAR}(?P<mark>[-/.]) ?{_MONTH}(?P=mark) ?{_DAY}\.?{_TIME}",
        rf"{_WEEKDAY}(?P<one>\d\d?)(?P<mark>[-/])(?P<two>\d\d?)(?P=mark){_ANY_YEAR}{_TIME}",
        rf"(?P<one>\d\d?)(?P<mark>\.) ?(?P<two>\d\d?)\. ?{_ANY_YEAR}{_TIME}",
        rf"{_WEEKDAY}{_DAY}\.?(?: de |[-/ ])?{_NAME}(?: de |, |[-/ ])?{_ANY_YEAR}{_TIME}",
        rf"{_WEEKDAY}{_NAME}[-/ ]{_DAY}(?:, ?|[-/ ]){_ANY_YEAR}{_TIME}",
        rf"{_WEEKDAY}{_NAME} +{_DAY}{_TIME} {_YEAR}",
        rf"{_YEAR}[-/ ]{_NAME}(?:[-/ ]{_DAY}{_TIME})?",
        rf"{_NAME}(?:,? (?=\d{{4}})|[-/](?=\d{{4}})|[- ]?['’]){_ANY_YEAR}",
        rf"{_WEEKDAY}{_NAME}[-/ ](?P<short>\d\d?)(?P<ordinal>st|nd|rd|th)?",
        rf"{_WEEKDAY}(?P<short>\d\d?)(?P<ordinal>st|nd|rd|th|er|\.)?[-/ ]{_NAME}",
        rf"{_YEAR}(?:[-/](?=\d\d)|[- ]?M){_MONTH}",
        rf"{_MONTH}[-/]{_YEAR}",
        r"(?P<one>\d\d)/(?P<short>\d\d)",
        r"(?P<one>\d\d?)\. ?(?P<short>\d\d?)(?P<ordinal>\.)",
        rf"{_YEAR}[- ]?Q(?P<quarter>\d)",
        rf"Q(?P<quarter>\d)[-/ ]{_YEAR}",
        rf"{_YEAR}年{_MONTH}月{_DAY}日{_TIME}",
        # These are also valid numbers, and count as dates only in a date column.
        rf"{_YEAR}(?:(?P<month>\d\d)(?P<day>\d\d))?",
        rf"{_MONTH}\.{_YEAR}",
    )
]


@lru_cache(maxsize=4096)
def date_form(shape: str) -> re.Match[str] | None:
    """Match `shape` against the date patterns. Return None if it is not a date."""
    if "9" in shape and len(shape) <= LONGEST_VALUE:
        for pattern in _DATES:
            if match := pattern.fullmatch(shape):
                name = match.groupdict().get("name")
                if name is None or name.lower() in _MONTHS:
                    return match
    return None


def has_short_year(form: re.Match[str], order: Order) -> bool:
    parts = form.groupdict()
    return order is Order.MONTH_YEAR if "short" in parts else len(parts["year"]) == 2


def has_no_year(form: re.Match[str], order: Order) -> bool:
    return "short" in form.groupdict() and order is not Order.MONTH_YEAR


def orders_of(form: re.Match[str]) -> tuple[Order, ...]:
    """Return the possible field orders of an ambiguous form, or () if it is unambiguous."""
    parts = form.groupdict()
    if "short" in parts:
        may_be_year = len(parts["short"]) == 2 and not parts.get("ordinal")
        without_year = (Order.DAY_FIRST, Order.MONTH_FIRST) if "one" in parts else (Order.NO_YEAR,)
        return (Order.MONTH_YEAR,) * may_be_year + without_year
    if "one" not in parts:
        return ()
    may_start_with_year = len(parts["one"]) == len(parts["year"]) == 2
    return (Order.DAY_FIRST, Order.MONTH_FIRST, *[Order.YEAR_FIRST] * may_start_with_year)


def day_part(form: re.Match[str]) -> slice:
    """Return the slice of the text that holds the date without its time."""
    parts = form.groupdict()
    if not parts.get("hour") or form.start("hour") < form.start("year"):
        return slice(None)
    return slice(len(form.string[: form.start("hour")].rstrip("T:, ")))


def read_dates(shapes: Shapes, style: DateStyle) -> Floats:
    """Return each text's date, or NaN for non-dates and invalid ones such as 30 February."""
    values = np.full(len(shapes.ids), np.nan)
    for shape, name in enumerate(shapes.names):
        if form := date_form(name):
            members = shapes.members(shape)
            values[members] = _days(shapes, members, form, style)
    return values


def _days(shapes: Shapes, members: Indices, form: re.Match[str], style: DateStyle) -> Floats:
    found = {name: text for name, text in form.groupdict().items() if text}

    def part(name: str, default: int = 0) -> NDArray[np.int64]:
        if name not in found:
            return np.full(len(members), default)
        return shapes.integers(members, range(*form.span(name)))

    year, month, day = part("year"), part("month", 1), part("day", 1)
    order, orders = style.order, orders_of(form)
    if orders and order not in orders:
        order = Order.MONTH_FIRST if "one" in found else orders[0]
    if "one" in found and order is Order.MONTH_YEAR:
        month = part("one")
    elif "one" in found:
        month, day = part("one"), part("two" if "two" in found else "short")
        if order is Order.DAY_FIRST:
            day, month = month, day
        elif order is Order.YEAR_FIRST:
            year, month, day = month, day, year
    elif "name" in found:
        month[:] = _MONTHS[found["name"].lower()]
    elif "quarter" in found:
        month = 3 * part("quarter") - 2
    elif style.swapped and "day" in found:
        day, month = np.where(day <= 12, month, day), np.where(day <= 12, day, month)
    if has_no_year(form, order):
        since_1970 = style.first_month + (month - 1 - style.first_month) % 12
        year, day = 1970 + since_1970 // 12, day if "one" in found else part("short")
    elif has_short_year(form, order):
        year = part("short") if "short" in found else year
        year = style.first_year + (year - style.first_year) % 100
    months = ((year - 1970) * 12 + month - 1).astype("datetime64[M]")
    first, following = (
        (months + np.timedelta64(ahead, "M")).astype("datetime64[D]").astype(np.int64)
        for ahead in (0, 1)
    )
    exists = (year > 0) & (month >= 1) & (month <= 12) & (day >= 1) & (day <= following - first)
    days = (first + day - 1).astype(np.float64)
    if "hour" in found:
        hour, minute, second = part("hour"), part("minute"), part("second")
        exists &= (hour <= 24) & (minute < 60) & (second <= 60)
        if "half" in found:
            hour = hour % 12 + 12 * (found["half"].lower() == "p")
        east = (part("zone_hour") * 60 + part("zone_minute")) * (
            -1 if found.get("zone") == "-" else 1
        )
        milliseconds = part("fraction") * 1000 / 10 ** len(found.get("fraction", ""))
        seconds = days * 86_400 + (hour * 60 + minute - east) * 60 + second
        days = (seconds * 1000 + milliseconds) / 86_400_000
    return np.where(exists, days, np.nan)
