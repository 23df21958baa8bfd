"""Classify a cell's shape as a number (with any unit or label), date, time or word."""

import re
from enum import IntEnum, auto
from functools import lru_cache
from typing import NamedTuple

from core.data.cells.dates import date_form
from core.data.cells.marks import is_bound, is_missing_number, trimmed
from core.data.cells.numbers import DECIMALS, is_accounting_zero, number_form, sign_of
from core.data.cells.shapes import LONGEST_VALUE, shape_of
from core.data.cells.times import has_hours, has_two_parts, time_form
from core.data.cells.units import split_unit, unit_named


# An IntEnum hashes several times faster, and wide tables count millions of these.
class CellFormat(IntEnum):
    NUMBER = auto()  # 12
    POINT = auto()  # 2.5 or 1,234,567
    COMMA = auto()  # 2,5 or 1.234.567
    POINT_OR_GROUP = auto()  # 1.234
    COMMA_OR_GROUP = auto()  # 1,234
    DATE = auto()
    TIME = auto()
    WORD = auto()
    # Extra properties, counted in addition to one of the above.
    FORMATTED = auto()  # $5 or 007
    MEASURE = auto()  # 2.5 kg
    LABELLED = auto()  # 7 (agree)
    FLAGGED = auto()  # 125 b or 125b
    SUFFIXED = auto()  # 125b
    MINUS_LAST = auto()  # 2-
    ACCOUNTING_ZERO = auto()  # $ -
    TWO_PARTS = auto()  # 4:35
    HOURS = auto()  # 1:04:35
    MINUTES = auto()  # 4:35.2
    # These depend on the cell's value or context, not only its shape.
    SEASON = auto()  # 2008-09
    DITTO = auto()
    # A word in a row that has no numbers or dates.
    IN_VALUELESS_ROW = auto()


NUMBERS = (
    CellFormat.NUMBER,
    CellFormat.POINT,
    CellFormat.COMMA,
    CellFormat.POINT_OR_GROUP,
    CellFormat.COMMA_OR_GROUP,
)
# Numbers with a unit, label or flag.
ANNOTATED = (CellFormat.MEASURE, CellFormat.LABELLED, CellFormat.FLAGGED)

_NUMBER = r"(?P<number>[-−+$£€]?[.,]?[09](?:[09.,'’]|\s(?=[09]{3}))*?\s?%?)"
_WORDS = r"[^\W\d_][^09]{0,40}"
_LABELLED = rf"{_NUMBER}\s*(?:[(\[（](?P<within>.+)[)\]）]|[-–=:.)]\s*(?P<label>{_WORDS}))"
# Without a space, O, l and I are probably mistyped digits.
_FLAGGED = rf"{_NUMBER}(?:\s+(?P<flag>{_WORDS})|(?P<suffix>(?![oOlI])[a-zA-Z]{{1,3}}))"
_REMARKED = rf"{_NUMBER}(?P<flag>[¹²³⁴-⁹ᵃᵇᶜᵉᵖ?]+)"
_FLAG_FIRST = rf"(?P<flag>[~≈*]|(?i:ca?\.|ca|approx\.?|about|circa))\s*{_NUMBER}"
_LABEL_FIRST = rf"(?P<flag>{_WORDS}?)\s*\({_NUMBER}\)"
_SCALE_END = rf"(?P<end>{_WORDS}?)\s+(?P<number>[09]9?)"
_ANNOTATIONS = [
    re.compile(each)
    for each in (_LABELLED, _REMARKED, _FLAGGED, _FLAG_FIRST, _LABEL_FIRST, _SCALE_END)
]
SCALE_WORDS = re.compile(
    r"agree|satisf|likely|never|always|often|poor|good|excellent|very|not at all|neutral|somewhat"
    r"|\b(?:low|high)|severe|mild|extremely|completely|strongly|best|worst|easy|important|\bsehr\b",
    re.IGNORECASE,
)
_NO_ANSWER = re.compile(
    r"missing|unknown|refused|declined|skipped|n/a|do ?n[o'’]t know"
    r"|no (?:answer|response|data)|prefer not.*|not (?:applicable|asked|answered|stated|available)",
    re.IGNORECASE,
)


class Form(NamedTuple):
    # None for a missing-value marker.
    seen: CellFormat | None
    extras: tuple[CellFormat, ...] = ()
    # For a number: the shape of the numeric part, its unit or currency, and its label.
    number: str = ""
    unit: str = ""
    label: str = ""
    # The digits before the decimal mark or, in an ambiguous 1.234, before the only mark.
    digits: int = 0

    @property
    def is_annotated(self) -> bool:
        return any(extra in ANNOTATED for extra in self.extras)


@lru_cache(maxsize=4096)
def form_of(shape: str) -> Form:
    """Classify a shape. Dates and times are matched by format only, and may be invalid."""
    if is_missing_number(shape):
        return Form(None)
    if number := _number(shape):
        return number
    if len(shape) > LONGEST_VALUE or not ("9" in shape or "0" in shape):
        return Form(CellFormat.WORD)
    if date_form(shape):
        return Form(CellFormat.DATE)
    if time := time_form(shape):
        starts = CellFormat.HOURS if has_hours(time) else CellFormat.MINUTES
        return Form(CellFormat.TIME, (CellFormat.TWO_PARTS if has_two_parts(time) else starts,))
    return _annotated(shape) or Form(CellFormat.WORD)


def seen_in(text: str) -> CellFormat | None:
    """Classify one cell without context. "5 kg" is a word here; only its column can say more."""
    form = form_of(shape_of(trimmed(text)))
    return CellFormat.WORD if form.is_annotated else form.seen


def _number(shape: str) -> Form | None:
    point, comma = (number_form(shape, decimal) for decimal in DECIMALS)
    form = point or comma
    if form is None:
        return None
    seen = CellFormat.POINT if point else CellFormat.COMMA
    if point and comma and point.template == comma.template:
        seen = CellFormat.NUMBER
    elif point and comma:
        is_point = "." in point.template
        seen, form = (
            (CellFormat.POINT_OR_GROUP, point) if is_point else (CellFormat.COMMA_OR_GROUP, comma)
        )
    signs = {
        CellFormat.FORMATTED: (comma or form).keeps_text,
        CellFormat.MINUS_LAST: shape == "9-",
        CellFormat.ACCOUNTING_ZERO: is_accounting_zero(shape),
    }
    whole = re.split("[.e]", form.template.lstrip("-"))[0]
    sign = sign_of(shape)
    extras = tuple(extra for extra, holds in signs.items() if holds)
    return Form(seen, extras, shape, sign and unit_named(sign), digits=len(whole) * (whole != "0"))


def _annotated(shape: str) -> Form | None:
    if is_bound(shape):
        return None
    amount, unit = split_unit(shape)
    if unit and (number := _number(amount)):
        return number._replace(extras=(CellFormat.MEASURE,), unit=unit)
    match = next(filter(None, (each.fullmatch(shape) for each in _ANNOTATIONS)), None)
    number = _number(match["number"].strip()) if match else None
    if not match or not number:
        return None
    parts = {name: text for name, text in match.groupdict().items() if text and name != "number"}
    [(position, label)] = parts.items()
    extras = {
        "flag": (CellFormat.FLAGGED,),
        "suffix": (CellFormat.FLAGGED, CellFormat.SUFFIXED),
    }.get(position)
    # "9 (refused)" is a missing answer, whereas "1 (not at all)" is a value.
    if _NO_ANSWER.fullmatch(label) or (position == "end" and not SCALE_WORDS.search(label)):
        return None
    # A single letter in brackets is usually a flag rather than a unit.
    if (
        position == "within"
        and (unit := split_unit(f"9 {label}")[1])
        and (len(label) > 1 or label in "gml")
    ):
        return number._replace(extras=(CellFormat.MEASURE,), unit=unit)
    return number._replace(extras=extras or (CellFormat.LABELLED,), label=label.strip())
