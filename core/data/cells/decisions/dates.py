"""Choose the date order and century that make a column regular and not in the future."""

from dataclasses import replace
from datetime import date

import numpy as np

from core.arrays import Floats
from core.data.cells.dates import (
    DateStyle,
    Order,
    date_form,
    has_no_year,
    has_short_year,
    orders_of,
    read_dates,
)
from core.data.cells.decisions.findings import Findings, is_sorted
from core.data.cells.shapes import Shapes
from core.data.table import EPOCH

# How far into the future a series that starts in the past may run, as forecasts do.
_YEARS_AHEAD = 15
# With fewer dates, sorted order or even spacing happens too often by chance.
_ENOUGH_SORTED, _ENOUGH_SPACED = 5, 4
_LEAP_YEAR, _COMMON_YEAR = 2000, 2001


def decide_dates(found: Findings, usual: DateStyle) -> DateStyle:
    """Choose the date style. `usual` supplies the order if no date is ambiguous."""
    tally, override = found.tally, found.override
    if not tally.dates:
        return replace(usual, first_year=override.first_year or _first_past_year())
    shapes = Shapes(tally.dates)
    orders = _possible_orders(found) or [usual.order]
    styles = {order: _style(found, shapes, order) for order in orders}
    days = {order: read_dates(shapes, style) for order, style in styles.items()}
    style = styles[_choose_order(found, days)]
    _check_century(found, shapes, style)
    if _lacks_years(shapes, style.order):
        found.note("no_year", year=1970 + style.first_month // 12)
    swapped = _is_swapped(found, shapes, style) if override.swapped is None else override.swapped
    return replace(style, swapped=swapped)


def _today() -> date:
    return date.today()


def _first_past_year() -> int:
    return _today().year - 99


def _possible_orders(found: Findings) -> list[Order]:
    """Return the orders that the options allow and that give the most valid dates."""
    counts, override = found.tally.orders, found.override
    if override.order:
        return [override.order]
    if override.day_first is not None and (counts[Order.DAY_FIRST] or counts[Order.MONTH_FIRST]):
        return [Order.DAY_FIRST if override.day_first else Order.MONTH_FIRST]
    most = max(counts.values(), default=0)
    best = [order for order in Order if counts[order] == most > 0]
    opposite = {Order.DAY_FIRST: Order.MONTH_FIRST, Order.MONTH_FIRST: Order.DAY_FIRST}
    if best and best[0] in opposite and counts[opposite[best[0]]] < most:
        _check_mixed_orders(found, best[0], opposite[best[0]])
    return best


def _check_mixed_orders(found: Findings, order: Order, other: Order) -> None:
    """Ask if several dates are valid only in the other order, since the column may mix both."""
    shapes = Shapes(found.tally.dates)
    own, theirs = (np.isnan(read_dates(shapes, DateStyle(each))) for each in (order, other))
    against, in_favour = np.flatnonzero(own & ~theirs), np.flatnonzero(theirs & ~own)
    if len(against) and 10 * len(against) > len(in_favour):
        cells = [found.tally.dates[row] for row in (*against[:2], *in_favour[:2])]
        found.ask("mixed_date_orders", [order.value, other.value], cells)


def _choose_order(found: Findings, days: dict[Order, Floats]) -> Order:
    context, texts = found.context, found.tally.dates
    if Order.YEAR_FIRST in days and len(days) > 1 and not _may_start_with_year(days):
        del days[Order.YEAR_FIRST]
    first, *others = days
    differs = np.zeros(len(texts), bool)
    for other in others:
        differs |= ~np.isclose(days[first], days[other], rtol=0, atol=0.1, equal_nan=True)
    if not differs.any():
        return Order.MONTH_FIRST if context.day_first is False and len(days) > 1 else first
    cells = [texts[row] for row in np.flatnonzero(differs)[:4]]
    is_day_or_month = {*days} == {Order.DAY_FIRST, Order.MONTH_FIRST}
    order = None
    if is_day_or_month and context.day_first is not None:
        order = Order.DAY_FIRST if context.day_first else Order.MONTH_FIRST
    order = order or _most_regular(days) or _conventional_order(found, days, cells[0])
    if order is None and is_day_or_month:
        today = (_today() - EPOCH.date()).days
        past = [each for each, values in days.items() if np.nanmax(values) < today + 1]
        order = past[0] if len(past) == 1 and len(texts) > 1 else None
    if order is None:
        ranked = sorted(days, key=lambda each: (_irregularity(days[each]), each is Order.DAY_FIRST))
        found.ask("date_order", [each.value for each in ranked], cells)
        return ranked[0]
    alternatives = (each.value for each in days if each is not order)
    found.note(f"read_{order.name.lower()}", *alternatives, cell=cells[0])
    return order


def _conventional_order(found: Findings, days: dict[Order, Floats], cell: str) -> Order | None:
    """Return the conventional order for 01.02.2024, Jan-24 beside Feb-24, or 25 Mar."""
    if {*days} == {Order.DAY_FIRST, Order.MONTH_FIRST}:
        is_dotted = cell.lstrip("0123456789").startswith(".")
        return Order.DAY_FIRST if is_dotted or found.context.is_continental else None
    if Order.NO_YEAR not in days or Order.MONTH_YEAR not in days:
        return None
    if cell[0].isdigit() or " " in cell:
        return Order.NO_YEAR
    months = days[Order.MONTH_YEAR]
    has_months_in_a_year = len(np.unique(_years(months))) < len(months) / 2
    return Order.MONTH_YEAR if has_months_in_a_year else None


def _may_start_with_year(days: dict[Order, Floats]) -> bool:
    """Return whether year-first is plausible: it must be more regular or far shorter in span."""
    spans = {order: np.nanmax(values) - np.nanmin(values) for order, values in days.items()}
    own = spans.pop(Order.YEAR_FIRST)
    # 1 January of each year is more likely than a few days in January 2001.
    is_short = 4 * own < min(spans.values()) and {*_years(days[Order.YEAR_FIRST])} != {2001}
    return is_short or _most_regular(days) is Order.YEAR_FIRST


def _most_regular(days: dict[Order, Floats]) -> Order | None:
    """Return the only order that makes the dates evenly spaced or sorted, or None."""
    known = {order: values[~np.isnan(values)] for order, values in days.items()}
    amount = min(map(len, known.values()))
    if len(known) < 2 or amount < _ENOUGH_SPACED:
        return None
    (least, smoothest), (second, _), *_ = sorted((_irregularity(v), o) for o, v in known.items())
    winners = (
        {smoothest} if least <= 1.5 * amount and second >= max(least + 5, 2 * least) else set()
    )
    map_ordered = [order for order, values in known.items() if is_sorted(values)]
    if len(map_ordered) == 1 and amount >= _ENOUGH_SORTED and not (winners and least == 0):
        winners |= {*map_ordered}
    return winners.pop() if len(winners) == 1 else None


def _irregularity(days: Floats) -> float:
    """Measure irregular spacing, as roughly the bits needed to encode the intervals."""
    dates = np.unique(days[~np.isnan(days)]).astype(np.int64).astype("datetime64[D]")
    months = dates.astype("datetime64[M]")
    is_monthly = (
        len(np.unique(dates - months)) == 1
        or ((dates + np.timedelta64(1, "D")).astype("datetime64[M]") != months).all()
    )
    steps = np.diff(months if is_monthly else dates).astype(np.float64)
    return float(np.log2(1 + np.abs(steps - np.median(steps))).sum()) if len(steps) else 0.0


def _years(days: Floats) -> list[int]:
    dates = np.floor(days[~np.isnan(days)]).astype(np.int64).astype("datetime64[D]")
    return [1970 + year for year in dates.astype("datetime64[Y]").astype(np.int64).tolist()]


def _short_years(shapes: Shapes, order: Order) -> list[int]:
    """Return the two-digit years, expanded so that none is in the future."""
    forms = map(date_form, shapes.names)
    is_short = np.array([form is not None and has_short_year(form, order) for form in forms])
    days = read_dates(shapes, DateStyle(order, _first_past_year()))
    return sorted({*_years(days[is_short[shapes.ids]])})


def _later_century(years: list[int]) -> tuple[int, float]:
    """Try moving the earliest `years` forward a century, into the near future.

    Return the new first year, and the ratio of the new span to the old.
    """
    soon = [year for year in years if year < _first_past_year() + _YEARS_AHEAD]
    spans = {
        first: (last + 100 - first + 1) / (years[-1] - years[0] + 1)
        for last, first in zip(soon, years[1:], strict=False)
    }
    return min(spans.items(), key=lambda each: each[1], default=(_first_past_year(), 1.0))


def _lacks_years(shapes: Shapes, order: Order) -> bool:
    forms = filter(None, map(date_form, shapes.names))
    return any(order in orders_of(form) and has_no_year(form, order) for form in forms)


def _style(found: Findings, shapes: Shapes, order: Order) -> DateStyle:
    if _lacks_years(shapes, order):
        return DateStyle(order, first_month=_first_month(shapes, order))
    first, shrinks = _later_century(_short_years(shapes, order))
    # Leave a margin on both sides for dates that are typed later.
    first_year = _first_past_year() + _YEARS_AHEAD if shrinks <= 0.5 else _first_past_year()
    return DateStyle(order, found.override.first_year or min(first, first_year))


def _check_century(found: Findings, shapes: Shapes, style: DateStyle) -> None:
    years = _short_years(shapes, style.order)
    if not years or found.override.first_year:
        return
    first, shrinks = _later_century(years)
    if 0.5 < shrinks < 0.7:
        days = read_dates(shapes, style)
        cells = [found.tally.dates[row] for row in (np.nanargmin(days), np.nanargmax(days))]
        found.ask("century", [f"years-from:{style.first_year}", f"years-from:{first}"], cells)
        return
    read = sorted(style.first_year + (year - style.first_year) % 100 for year in years)
    alternatives = ["years-from:1969"] * (read[0] < 1969)
    found.note("short_years", *alternatives, first=style.first_year, last=style.first_year + 99)


def _first_month(shapes: Shapes, order: Order) -> int:
    """Start yearless dates after their longest gap, so that a winter is not split."""
    days = read_dates(shapes, DateStyle(order, first_month=(_LEAP_YEAR - 1970) * 12))
    dates = days[~np.isnan(days)].astype(np.int64).astype("datetime64[D]")
    if not len(dates):
        return (_COMMON_YEAR - 1970) * 12
    in_file = dates.astype("datetime64[M]").astype(np.int64) % 12
    months = np.unique(in_file)
    start = int(months[np.diff(months, prepend=months[-1] - 12).argmax()])
    for first in (0, int(in_file[0])):
        if is_sorted(((in_file - first) % 12).astype(np.float64), rising=True):
            start = first
            break
    has_leap_day = (dates == np.datetime64(f"{_LEAP_YEAR}-02-29")).any()
    year = _LEAP_YEAR - (start > 1) if has_leap_day else _COMMON_YEAR
    return (year - 1970) * 12 + start


def _is_swapped(found: Findings, shapes: Shapes, style: DateStyle) -> bool:
    """Detect a spreadsheet that converted dates using the wrong day and month order.

    In that case no converted date has a day above 12, and every date left as text has one.
    """
    if style.order not in (Order.DAY_FIRST, Order.MONTH_FIRST) or not found.tally.orders:
        return False
    forms = [date_form(name) for name in shapes.names]
    is_text = np.array([form is not None and bool(orders_of(form)) for form in forms])[shapes.ids]
    as_read = read_dates(shapes, style)
    swapped = read_dates(shapes, replace(style, swapped=True))
    dates = np.nan_to_num(as_read).astype(np.int64).astype("datetime64[D]")
    is_early = (dates - dates.astype("datetime64[M]")).astype(np.int64) < 12
    changed = np.flatnonzero(np.nan_to_num(as_read - swapped))
    if not len(changed) or (is_early == is_text)[~np.isnan(as_read)].any():
        return False
    cells = [found.tally.dates[row] for row in (*changed[:3], is_text.argmax())]
    winner = _most_regular({Order.DAY_FIRST: swapped, Order.MONTH_FIRST: as_read})
    if winner is None:
        found.ask("swapped_dates", ["swapped", "unswapped"], cells)
    elif winner is Order.DAY_FIRST:
        found.note("swapped_back", "unswapped", cell=cells[0])
    return winner is not Order.MONTH_FIRST
