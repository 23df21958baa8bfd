"""Many cells of one column at once: tally what they look like, then convert them."""

from collections import Counter
from collections.abc import Iterable, Sequence
from datetime import date, datetime, timedelta
from decimal import Decimal
from functools import cached_property, lru_cache
from itertools import repeat
from numbers import Real

import numpy as np
import pandas as pd

from core.arrays import Floats, Mask, Texts
from core.data.cells.conventions import NUMBERS, Convention, Seen, Tally
from core.data.cells.dates import date_form, has_short_year, read_dates
from core.data.cells.marks import (
    BLANKS,
    GUARD,
    is_missing_number,
    is_missing_word,
    trimmed,
    unguarded,
)
from core.data.cells.numbers import DECIMALS, currency_of, number_form, read_numbers
from core.data.cells.shapes import Shapes, shape_of
from core.data.cells.spellings import WORDS_KEPT
from core.data.cells.units import split_unit
from core.data.table import Kind, spell

_LONGEST_MARK = 7
_ISO_DAY = frozenset(f"9999-{month}9-{day}9" for month in "09" for day in "09")


@lru_cache(maxsize=4096)
def classify(shape: str) -> Seen | None:
    """What a text of this shape looks like; None for a missing mark. Dates may not exist."""
    if is_missing_number(shape):
        return None
    point, comma = (number_form(shape, decimal) for decimal in DECIMALS)
    if point and comma:
        if point.template == comma.template:
            return Seen.NUMBER
        return Seen.POINT_OR_GROUP if "." in point.template else Seen.COMMA_OR_GROUP
    if point or comma:
        return Seen.POINT if point else Seen.COMMA
    return Seen.DATE if date_form(shape) else Seen.WORD


def is_number(cell: object) -> bool:
    """Whether a workbook or a data frame holds this cell as a number, not as text."""
    return type(cell) is float or (
        isinstance(cell, Real | Decimal) and not isinstance(cell, bool | np.timedelta64)
    )


def as_text(cell: object) -> str:
    """Any cell of a workbook or a data frame, spelled so that it reads back the same."""
    if isinstance(cell, str):
        return cell
    if cell is None or cell is pd.NA or cell is pd.NaT:
        return ""
    if isinstance(cell, datetime):
        return cell.isoformat(" ").removesuffix(" 00:00:00")
    if isinstance(cell, date):
        return cell.isoformat()
    if isinstance(cell, timedelta):
        minutes, seconds = divmod(round(cell.total_seconds()), 60)
        return f"{minutes // 60}:{minutes % 60:02}:{seconds:02}"
    return spell(float(cell)) if isinstance(cell, float) else str(cell)


class Batch:
    """Cells of one column. Each distinct text is looked at once.

    `missing` are the user's own marks, beside the usual ones. `guarded` says that text may stand
    behind the apostrophe that keeps it from being a formula.
    """

    def __init__(
        self, cells: Texts | Sequence[object], missing: Sequence[str] = (), *, guarded: bool = False
    ) -> None:
        cells = cells if isinstance(cells, np.ndarray) else np.fromiter(cells, object, len(cells))
        self._missing = missing
        self._guarded = guarded
        # Cells that are numbers already follow no convention, so they are set aside.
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
        # An absent cell has the code -1, which leads to the empty text at the end.
        self._codes, found = pd.factorize(cells)
        self._distinct = np.array(
            [*map(str.strip, found.tolist(), repeat(BLANKS)), ""], dtype=object
        )
        if missing:
            self._distinct[pd.Index(self._distinct, dtype=object).isin(missing)] = ""

    @cached_property
    def _shapes(self) -> Shapes:
        return Shapes(self._distinct.tolist())

    @cached_property
    def _seen(self) -> list[Seen | None]:
        return [classify(name) for name in self._shapes.names]

    def _where(self, *seen: Seen | None) -> Mask:
        return np.array([each in seen for each in self._seen], dtype=bool)[self._shapes.ids]

    @cached_property
    def _dates(self) -> tuple[Floats, Floats]:
        """Month first, and day first."""
        month_first = read_dates(self._shapes, day_first=False)
        forms = filter(None, map(date_form, self._shapes.names))
        if any("one" in form.groupdict() for form in forms):
            return month_first, read_dates(self._shapes, day_first=True)
        return month_first, month_first

    def tally(self) -> Tally:
        groups = {seen: self._where(seen) for seen in dict.fromkeys(self._seen) if seen}
        if Seen.DATE in groups:
            groups |= self._date_groups(groups[Seen.DATE], self._where(Seen.WORD))
        extras = [
            _extras(name, seen) for name, seen in zip(self._shapes.names, self._seen, strict=True)
        ]
        for extra in set().union(*extras):
            where = np.array([extra in each for each in extras])[self._shapes.ids]
            groups[extra] = where | groups.get(extra, False)
        repeats = np.bincount(self._codes[self._codes >= 0], minlength=len(self._distinct))
        groups = {seen: where for seen, where in groups.items() if where.any()}
        counts = Counter({seen: int(repeats[where].sum()) for seen, where in groups.items()})
        if self._numbers is not None:
            counts[Seen.NUMBER] += int(np.count_nonzero(~np.isnan(self._numbers)))
        examples = {seen: self._distinct[where.argmax()] for seen, where in groups.items()}
        words, units = Counter[str](), Counter[str]()
        for word in np.flatnonzero(groups.get(Seen.WORD, ())):
            if len(words) == WORDS_KEPT:
                break
            words[self._distinct[word]] += int(repeats[word])
        for shape, name in enumerate(self._shapes.names):
            if Seen.MEASURE in extras[shape]:
                units[split_unit(name)[1]] += int(repeats[self._shapes.members(shape)].sum())
        amounts = (
            n for n, seen in zip(self._shapes.names, extras, strict=True) if Seen.ADORNED in seen
        )
        return Tally(counts, examples, words, units, frozenset(map(currency_of, amounts)) - {""})

    def rough_tally(self, most: int) -> Tally:
        """A tally that stops early where `most` cells, spread evenly, are all words."""
        if len(self._distinct) > most and self._numbers is None:
            glance = Batch(self._distinct[:: len(self._distinct) // most]).tally()
            if set(glance.counts) == {Seen.WORD}:
                filled = int(np.count_nonzero(self._codes >= 0))
                return Tally(Counter({Seen.WORD: filled}), glance.examples, glance.words)
        return self.tally()

    def _date_groups(self, shaped: Mask, words: Mask) -> dict[Seen, Mask]:
        by_month, by_day = (shaped & ~np.isnan(values) for values in self._dates)
        same = shaped & (self._dates[0] == self._dates[1])
        return {
            Seen.DATE: same,
            Seen.EITHER_FIRST: by_month & by_day & ~same,
            Seen.DAY_FIRST: by_day & ~by_month,
            Seen.MONTH_FIRST: by_month & ~by_day,
            Seen.WORD: words | (shaped & ~by_month & ~by_day),
        }

    def convert(
        self, convention: Convention, *, keep_marks: bool = False
    ) -> tuple[Floats, Texts | None]:
        """The `values` and `texts` of a `Column`."""
        if convention.kind is Kind.TEXT:
            return np.full(len(self._codes), np.nan), self._words(convention)
        if convention.kind is Kind.DATE:
            values = self._dates[convention.day_first]
            keeps = np.array([name not in _ISO_DAY for name in self._shapes.names])
            keeps = keeps[self._shapes.ids]
        else:
            values, keeps = read_numbers(
                self._distinct, self._shapes, convention.decimal, convention.unit
            )
        is_mark = self._distinct == "" if keep_marks else self._where(None)
        keeps = (keeps | np.isnan(values)) & ~is_mark
        texts = self._shown(keeps) if keeps.any() else None
        values = values[self._codes]
        if self._numbers is not None:
            if convention.kind is Kind.DATE:
                return self._spelled_out().convert(convention)
            values = np.where(np.isnan(self._numbers), values, self._numbers)
        if convention.kind is Kind.NUMBER and self._missing:
            coded = is_coded(values, self._missing)
            values[coded] = np.nan
            if texts is not None:
                texts[coded] = None
        return values, texts

    def _words(self, convention: Convention) -> Texts:
        if self._numbers is not None:
            return self._spelled_out()._words(convention)
        kept = "NA" if convention.na_is_code else None
        words = self._distinct.tolist()
        is_word = np.fromiter(map(len, words), np.intp, len(words)) > _LONGEST_MARK
        # Only a spreadsheet's errors are longer.
        is_word &= "#" not in "".join(words)
        is_word[~is_word] = [w == kept or not is_missing_word(w) for w in self._distinct[~is_word]]
        return self._shown(is_word, dict(convention.respellings))

    def _shown(self, keeps: Mask, respellings: dict[str, str] | None = None) -> Texts:
        """For each cell, its text if that is one to keep."""
        texts = self._distinct.copy()
        if respellings:
            texts[:] = [respellings.get(text, text) for text in texts]
        if self._guarded and GUARD in "".join(texts.tolist()):
            texts[:] = [unguarded(text) for text in texts]
        texts[~keeps] = None
        return texts[self._codes]

    def _spelled_out(self) -> "Batch":
        """The same cells, with those that came as numbers turned into text."""
        assert self._numbers is not None
        cells = self._distinct[self._codes]
        typed = ~np.isnan(self._numbers)
        cells[typed] = [spell(value) for value in self._numbers[typed].tolist()]
        spelled = Batch(cells, self._missing)
        spelled._numbers = None
        return spelled


def is_coded(values: Floats, missing: Iterable[str]) -> Mask:
    """Where a value is one of the user's marks, however it was spelled: -200 or -200,0."""
    marks = Batch([mark.replace(",", ".") for mark in missing])
    return np.isin(values, marks.convert(Convention(Kind.NUMBER))[0])


def _extras(shape: str, seen: Seen | None) -> tuple[Seen, ...]:
    if seen is None:
        return ()
    if seen is Seen.WORD:
        amount, unit = split_unit(shape)
        bare = classify(amount) if unit else None
        return (Seen.MEASURE, bare) if bare in NUMBERS else ()
    if seen is Seen.DATE:
        form = date_form(shape)
        return (Seen.SHORT_YEAR,) if form and has_short_year(form) else ()
    if "%" in shape:
        return Seen.ADORNED, Seen.PERCENT
    number = number_form(shape, ",") or number_form(shape, ".")
    return (Seen.ADORNED,) if number and number.keeps_text else ()


def seen_in(text: str) -> Seen | None:
    """`classify` for one cell."""
    return classify(shape_of(trimmed(text)))
