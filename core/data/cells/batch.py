"""Vectorised parsing of a column's cells: tally their formats, then convert them."""

from collections import Counter
from collections.abc import Iterable, Sequence
from copy import copy
from dataclasses import replace
from fractions import Fraction
from itertools import repeat

import numpy as np

from core.arrays import Floats, Indices, Mask, Texts
from core.caching import cached_property
from core.data.cells.codes import COMMON_CODES
from core.data.cells.conventions import Convention
from core.data.cells.dates import (
    DateStyle,
    Order,
    date_form,
    day_part,
    has_short_year,
    orders_of,
    read_dates,
)
from core.data.cells.forms import NUMBERS, CellFormat, Form, form_of, seen_in
from core.data.cells.marks import (
    BLANKS,
    DITTO_MARKS,
    GUARD,
    MARKS_OR_LEVELS,
    is_missing_word,
    unguarded,
)
from core.data.cells.numbers import EITHER_DECIMAL, NumberForm, number_form, read_numbers
from core.data.cells.shapes import Shapes
from core.data.cells.tally import DATES_KEPT, LEVELS_KEPT, WORDS_KEPT, Tally, subsampled
from core.data.cells.times import read_seconds
from core.data.cells.units import MINOR_UNITS, factor, unit_of
from core.data.table import Kind, spell
from core.data.written import QUOTED_NA, as_text, is_number
from core.lazy import pd

# Cells that can mean either zero or missing.
DASHES = ("-", "–", "—", "nil", "Nil", "NIL", "free", "Free", "FREE")
_PADDED_DASH = "-   "
_LONGEST_MARK = 7
_ISO_DAY = frozenset(f"9999-{month}9-{day}9" for month in "09" for day in "09")
_SEASON_SHAPES = frozenset(
    f"{year}{mark}{first}9" for year in ("9999", "99", "09") for mark in "-/" for first in "09"
)
_UNIT_SECONDS = {"h": 3600, "min": 60, "s": 1}


class Batch:
    """The cells of one column, factorized so that each distinct text is parsed once.

    `missing` has additional missing-value markers. `guarded` means that text may start with an
    apostrophe that escapes a spreadsheet formula.
    """

    def __init__(
        self,
        cells: Texts | Floats | Sequence[object],
        missing: Sequence[str] = (),
        *,
        guarded: bool = False,
    ) -> None:
        cells = cells if isinstance(cells, np.ndarray) else np.fromiter(cells, object, len(cells))
        self._missing = missing
        self._guarded = guarded
        # Cells that are already numbers need no parsing, and are stored separately.
        self._numbers: Floats | None = None
        content = pd.api.types.infer_dtype(cells, skipna=True)
        if content == "floating" and pd.api.types.infer_dtype(cells, skipna=False) == content:
            self._numbers, cells = cells.astype(np.float64), np.full(len(cells), None)
        elif content != "string":
            typed = np.fromiter(map(is_number, cells), bool, len(cells))
            self._numbers = np.full(len(cells), np.nan)
            self._numbers[typed] = cells[typed].astype(np.float64)
            others, cells = cells[~typed], np.full(len(cells), "", dtype=object)
            cells[~typed] = [as_text(cell) for cell in others]
        # factorize gives a null cell the code -1, which selects the appended empty string.
        self._codes, found = pd.factorize(cells)
        distinct = [*map(str.strip, found.tolist(), repeat(BLANKS)), ""]
        self._distinct = np.array(distinct, dtype=object)
        if "-" in distinct and _has_padded_dash(raw := found.tolist()):
            self._distinct[:-1][[text.endswith(_PADDED_DASH) for text in raw]] = "0"
        self._as_written = self._codes, self._numbers
        self._dittos = 0 if DITTO_MARKS.isdisjoint(distinct) else self._fill_dittos()
        if missing:
            self._distinct[self._among(missing)] = ""

    def __len__(self) -> int:
        return len(self._codes)

    def _among(self, texts: Iterable[str]) -> Mask:
        return np.asarray(pd.Index(self._distinct, dtype=object).isin(list(texts)))

    def _fill_dittos(self) -> int:
        """Forward-fill ditto marks, and return how many there were."""
        is_ditto = self._among(DITTO_MARKS)[self._codes]
        rows = np.arange(len(is_ditto))
        above = np.maximum.accumulate(np.where(is_ditto, 0, rows))
        self._codes = self._codes[above]
        if self._numbers is not None:
            self._numbers = self._numbers[above]
        return int(np.count_nonzero(~is_ditto[above] & is_ditto))

    @cached_property
    def _shapes(self) -> Shapes:
        return Shapes(self._distinct.tolist())

    @cached_property
    def _forms(self) -> list[Form]:
        return [form_of(name) for name in self._shapes.names]

    def _where(self, *seen: CellFormat | None) -> Mask:
        return np.array([form.seen in seen for form in self._forms], dtype=bool)[self._shapes.ids]

    @property
    def has_value(self) -> Mask:
        """A mask of the cells that look like a number, date or time."""
        found = ~self._where(None, CellFormat.WORD)[self._codes]
        return found if self._numbers is None else found | ~np.isnan(self._numbers)

    def tally(self, ignored: Mask | None = None, valueless: Mask | None = None) -> Tally:
        """Tally the cells, skipping `ignored` rows and the words in `valueless` rows."""
        repeats = self._repeats(ignored)
        counts, examples = Counter[CellFormat](), dict[CellFormat | str, str]()
        if valueless is not None:
            in_valueless = self._repeats(~valueless if ignored is None else ~valueless | ignored)
            in_valueless *= self._where(CellFormat.WORD)
            repeats -= in_valueless
            counts[CellFormat.IN_VALUELESS_ROW] = int(in_valueless.sum())
        counts[CellFormat.DITTO] = self._dittos
        orders, impossible = self._orders(repeats)
        shapes, possible = self._shapes, np.where(impossible, 0, repeats)
        cells = np.bincount(shapes.ids, possible).astype(np.intp).tolist()
        is_all = bool(possible[:-1].all())
        digits = Counter[tuple[CellFormat, int]]()
        units, labels = Counter[tuple[str, int]](), Counter[tuple[str, int]]()
        for shape, (form, amount) in enumerate(zip(self._forms, cells, strict=True)):
            if not amount or form.seen is None:
                continue
            keys: list[CellFormat | str] = [form.seen, *form.extras]
            for seen in (form.seen, *form.extras):
                counts[seen] += amount
            if form.seen is CellFormat.WORD and CellFormat.WORD in examples:
                continue
            members = shapes.members(shape)
            texts = self._distinct[(members if is_all else members[possible[members] > 0])[:4]]
            informative = 0
            if form.seen in NUMBERS:
                # Zeros and codes such as -999 are no evidence of magnitude.
                informative = sum(text not in COMMON_CODES for text in texts.tolist())
            if informative:
                digits[form.seen, form.digits] += informative
                units[form.unit, form.digits] += amount
                labels[form.label, form.digits] += amount
                keys.append(form.unit or MINOR_UNITS.get(form.label, ""))
            for key in keys:
                examples.setdefault(key, texts[0])
        counts[CellFormat.WORD] += int(repeats[impossible].sum())
        counts[CellFormat.SEASON] = self._seasons(repeats)
        words = Counter[str]()
        if counts[CellFormat.WORD]:
            words = self._first(self._where(CellFormat.WORD) | impossible, repeats, WORDS_KEPT)
        levels = self._first(self._where(*NUMBERS), repeats, LEVELS_KEPT)
        marks = Counter[str]()
        if any(
            form.seen is None and name for form, name in zip(self._forms, shapes.names, strict=True)
        ):
            marks = self._first(self._where(None) & (self._distinct != ""), repeats, WORDS_KEPT)
        dates = (
            self._sample(CellFormat.DATE, possible) if orders or self._is_few_dates(counts) else ()
        )
        times = self._sample(CellFormat.TIME, possible) if counts[CellFormat.TIME] else ()
        found = Tally(
            +counts, examples, words, levels, marks, digits, units, labels, orders, dates, times
        )
        if self._numbers is None:
            return found
        return found + _tally_of(self._numbers if ignored is None else self._numbers[~ignored])

    def rough_tally(self, most: int) -> Tally:
        """Tally the cells, stopping early if `most` evenly spaced ones are all words."""
        if len(self._distinct) > most and self._numbers is None:
            sample = Batch(self._distinct[:: len(self._distinct) // most]).tally()
            if set(sample.counts) == {CellFormat.WORD}:
                filled = int(np.count_nonzero(self._codes >= 0))
                return Tally(Counter({CellFormat.WORD: filled}), sample.examples, sample.words)
        return self.tally()

    def _repeats(self, without: Mask | None) -> Indices:
        codes = self._codes if without is None else self._codes[~without]
        return np.bincount(codes[codes >= 0], minlength=len(self._distinct))

    def _first(self, where: Mask, repeats: Indices, most: int) -> Counter[str]:
        found = Counter[str]()
        first = np.flatnonzero(where & (repeats > 0))[:most]
        texts, amounts = self._distinct[first].tolist(), repeats[first].tolist()
        if len(set(texts)) == len(texts):
            return Counter(dict(zip(texts, amounts, strict=True)))
        # Merge texts that differed only in surrounding whitespace.
        for index in np.flatnonzero(where & (repeats > 0)).tolist():
            if len(found) < most or self._distinct[index] in found:
                found[self._distinct[index]] += int(repeats[index])
        return found

    def _orders(self, repeats: Indices) -> tuple[Counter[Order], Mask]:
        """Return the count of valid dates per order, and a mask of invalid dates and times."""
        orders, impossible = Counter[Order](), np.zeros(len(repeats), bool)
        seen = {form.seen for form in self._forms}
        if CellFormat.TIME in seen:
            seconds = read_seconds(self._shapes, minutes_first=False)
            impossible |= self._where(CellFormat.TIME) & np.isnan(seconds)
        if CellFormat.DATE in seen:
            forms = map(date_form, self._shapes.names)
            offered = [orders_of(form) if form else () for form in forms]
            unread = self._where(CellFormat.DATE)
            for order in dict.fromkeys(o for each in offered for o in each) or [Order.MONTH_FIRST]:
                exists = ~np.isnan(self._dates(DateStyle(order)))
                unread &= ~exists
                is_open = np.array([order in each for each in offered])[self._shapes.ids]
                orders[order] = int(repeats[exists & is_open].sum())
            impossible |= unread
        return +orders, impossible

    @cached_property
    def _read_dates(self) -> dict[DateStyle, Floats]:
        return {}

    @property
    def _has_short_years(self) -> bool:
        forms = filter(None, map(date_form, self._shapes.names))
        return any(has_short_year(form, Order.MONTH_YEAR) for form in forms)

    def _dates(self, style: DateStyle) -> Floats:
        """Parse dates with `style`.

        Styles that are equivalent for these cells share a cache entry.
        """
        forms = [*filter(None, map(date_form, self._shapes.names))]
        if not any(map(orders_of, forms)):
            style = replace(style, order=DateStyle.order)
        if not self._has_short_years:
            style = replace(style, first_year=DateStyle.first_year)
        if style not in self._read_dates:
            self._read_dates[style] = read_dates(self._shapes, style)
        return self._read_dates[style]

    def _seasons(self, repeats: Indices) -> int:
        """Count the cells that name two consecutive years, such as 2008-09."""
        if _SEASON_SHAPES.isdisjoint(self._shapes.names):
            return 0
        shaped = np.array([name in _SEASON_SHAPES for name in self._shapes.names])
        members = np.flatnonzero(shaped[self._shapes.ids])
        follows = [(int(text[:-3]) + 1) % 100 == int(text[-2:]) for text in self._distinct[members]]
        return int(repeats[members[follows]].sum())

    def _is_few_dates(self, counts: Counter[CellFormat]) -> bool:
        """Return whether there are few enough dates to check for swapped days and months."""
        return counts[CellFormat.DATE] > 0 and len(self._distinct) <= DATES_KEPT

    def _sample(self, seen: CellFormat, repeats: Indices) -> tuple[str, ...]:
        members = np.flatnonzero(self._where(seen) & (repeats > 0))
        if seen is CellFormat.TIME:
            minutes = read_seconds(self._shapes, minutes_first=False)[members] // 60
            firsts = np.sort(np.unique(minutes, return_index=True)[1])
            return subsampled(self._distinct[members[firsts]].tolist())
        parts = [form and day_part(form) for form in map(date_form, self._shapes.names)]
        if len(members) > DATES_KEPT:
            # Keep one cell per day, using the parsed values to find duplicates.
            days = pd.DataFrame(np.floor([each[members] for each in self._read_dates.values()]).T)
            members = members[~days.duplicated().to_numpy()]
            members = members if self._has_short_years else members[:DATES_KEPT]
        pairs = zip(
            self._distinct[members].tolist(), self._shapes.ids[members].tolist(), strict=True
        )
        return subsampled([*dict.fromkeys(text[parts[shape]] for text, shape in pairs)])

    def convert(
        self, convention: Convention, *, keep_marks: bool = False
    ) -> tuple[Floats, Texts | None]:
        """Return the `values` and `texts` of a `Column`."""
        if convention.keeps_dittos and self._dittos:
            plain = copy(self)
            (plain._codes, plain._numbers), plain._dittos = self._as_written, 0
            return plain.convert(convention)
        if self._numbers is not None and convention.kind is not Kind.NUMBER:
            return self._with_numbers_as_text().convert(convention, keep_marks=keep_marks)
        if convention.kind is Kind.TEXT:
            return np.full(len(self._codes), np.nan), self._words(convention)
        if convention.kind is Kind.DATE:
            values = self._dates(convention.dates)
            keeps = np.array([name not in _ISO_DAY for name in self._shapes.names])
            keeps = keeps[self._shapes.ids]
        else:
            values, keeps = self._read_numbers(convention)
        is_mark = self._distinct == "" if keep_marks else self._where(None)
        keeps = (keeps | np.isnan(values)) & ~is_mark
        texts = self._shown(keeps) if keeps.any() else None
        values = values[self._codes]
        if self._numbers is not None:
            values = np.where(np.isnan(self._numbers), values, self._numbers)
        if convention.kind is Kind.NUMBER and self._missing:
            coded = is_coded(values, self._missing)
            values[coded] = np.nan
            if texts is not None:
                texts[coded] = None
        return values, texts

    def _read_numbers(self, convention: Convention) -> tuple[Floats, Mask]:
        """Return each distinct text's value, and whether the text must be kept as well."""
        forms = [_number_form(form, convention) for form in self._forms]
        values = read_numbers(self._distinct, self._shapes, forms)
        for shape, form in enumerate(self._forms):
            unit = (form.unit or form.label) and unit_of(form.unit, form.label, convention.unit)
            if unit and (ratio := factor(unit, convention.unit)) and ratio != 1:
                members = self._shapes.members(shape)
                values[members] = _scaled(values[members], ratio)
        if convention.is_time:
            seconds = read_seconds(self._shapes, minutes_first=convention.minutes_first)
            if convention.day_start:
                seconds += 3600 * convention.day_length * (seconds < 3600 * convention.day_start)
            values = np.where(
                np.isnan(seconds), values, seconds / _UNIT_SECONDS.get(convention.unit, 3600)
            )
        if convention.dash_is_zero:
            values[self._among(DASHES)] = 0
        keeps = [
            number is None or number.keeps_text or form.is_annotated
            for number, form in zip(forms, self._forms, strict=True)
        ]
        return values, np.array(keeps, dtype=bool)[self._shapes.ids]

    def _words(self, convention: Convention) -> Texts:
        kept = MARKS_OR_LEVELS if convention.na_is_level else ()
        words = self._distinct.tolist()
        is_word = np.fromiter(map(len, words), np.intp, len(words)) > _LONGEST_MARK
        # Spreadsheet errors, which contain "#", are the only longer missing-value markers.
        is_word &= "#" not in "".join(words)
        is_word[~is_word] = [w in kept or not is_missing_word(w) for w in self._distinct[~is_word]]
        return self._shown(is_word, dict(convention.respellings))

    def _shown(self, keeps: Mask, respellings: dict[str, str] | None = None) -> Texts:
        """Return each cell's text where `keeps` is set, and None elsewhere."""
        texts = self._distinct.copy()
        joined = "".join(texts[keeps].tolist())
        if respellings:
            texts[:] = [respellings.get(text, text) for text in texts]
        if self._guarded and GUARD in joined:
            texts[:] = [unguarded(text) for text in texts]
        if QUOTED_NA in joined:
            texts[texts == QUOTED_NA] = "NA"
        texts[~keeps] = None
        return texts[self._codes]

    def _with_numbers_as_text(self) -> "Batch":
        """Return a copy with the numeric cells converted to text."""
        assert self._numbers is not None
        cells = self._distinct[self._codes]
        typed = ~np.isnan(self._numbers)
        cells[typed] = [spell(value) for value in self._numbers[typed].tolist()]
        spelled = Batch(cells, self._missing, guarded=self._guarded)
        spelled._numbers = None
        return spelled


def _has_padded_dash(texts: Sequence[str]) -> bool:
    """Return whether dashes are accounting-format zeros, the only cells that it pads."""
    padded = [text for text in texts if text.endswith("  ")]
    return bool(padded) and all(text.lstrip() == _PADDED_DASH for text in padded)


def _number_form(form: Form, convention: Convention) -> NumberForm | None:
    if not form.number or factor(form.unit, convention.unit) is None:
        return None
    if convention.decimal != EITHER_DECIMAL:
        return number_form(form.number, convention.decimal)
    return number_form(
        form.number, "," if form.seen in (CellFormat.COMMA, CellFormat.COMMA_OR_GROUP) else "."
    )


def _scaled(values: Floats, ratio: Fraction) -> Floats:
    """Multiply by an exact ratio. Dividing by 100 rounds correctly; multiplying by 0.01 may not."""
    with np.errstate(over="ignore"):
        return values * float(ratio.numerator) / float(ratio.denominator)


def _tally_of(numbers: Floats) -> Tally:
    """Tally cells that are already numbers."""
    numbers = numbers[~np.isnan(numbers)]
    if not len(numbers):
        return Tally()
    distinct = pd.unique(numbers[: 50 * LEVELS_KEPT])[:LEVELS_KEPT].tolist()
    few = len(distinct) < LEVELS_KEPT
    levels = Counter(
        {spell(v): int(np.count_nonzero(numbers == v)) if few else 1 for v in distinct}
    )
    sizes = np.abs(numbers[np.isfinite(numbers) & (numbers != 0)])
    ends = (sizes.min(), sizes.max()) if len(sizes) else ()
    digits = [len(f"{size:.9f}".partition(".")[0].lstrip("0")) for size in ends]
    return Tally(
        Counter({CellFormat.NUMBER: len(numbers)}),
        {CellFormat.NUMBER: spell(distinct[0]), "": spell(float(ends[0]) if ends else 0.0)},
        levels=levels,
        digits=Counter((CellFormat.NUMBER, each) for each in digits),
        units=Counter(("", each) for each in digits),
        labels=Counter(("", each) for each in digits),
    )


def is_coded(values: Floats, missing: Iterable[str]) -> Mask:
    """Return where a value equals a numeric missing-value marker, such as -200 or -200,0."""
    marks = Batch([mark.replace(",", ".") for mark in missing if seen_in(mark) in NUMBERS])
    return np.isin(values, marks.convert(Convention(Kind.NUMBER))[0])
