"""Parse formatted numbers, with a decimal point or a decimal comma."""

import re
from collections.abc import Sequence
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from core.arrays import Floats, Texts
from core.data.cells.shapes import LONGEST_VALUE, Shapes

DECIMALS = (".", ",")
# A `decimal` setting that accepts both a point and a comma.
EITHER_DECIMAL = ".,"

_MINUS = "-−–‐‑‒—﹣－"
_SIGN = f"[{_MINUS}+]"
_CURRENCY_SIGN = r"[$£¥¢￥円元원\u20a0-\u20c0]"
_CURRENCY = (
    rf"(?:[A-Z]{{1,2}}\$|{_CURRENCY_SIGN}|USD|EUR|GBP|CHF|JPY|CNY|INR|CAD|AUD|NZD|SEK|NOK|DKK"
    r"|PLN|CZK|HUF|BRL|MXN|ZAR|RUB|KRW|SGD|HKD|TWD|THB|IDR|MYR|VND|TRY|ILS|AED|SAR|EGP|NGN|KES"
    r"|PKR|BDT|ARS|CLP|COP|RON|UAH|ISK|RMB|[Kk]r\.?|zł|Kč|Ft|Rs\.?|Fr\.)"
)
# Zero in a spreadsheet's accounting format.
_ACCOUNTING_ZERO = re.compile(rf"{_CURRENCY}\s*[-–—]\?*|[-–—]\?*\s*{_CURRENCY}")
# Accepted only with a currency: "5K" may be a race, and "5m" a length.
_MULTIPLES = {"k": 3, "thousand": 3, "m": 6, "mn": 6, "million": 6, "b": 9, "bn": 9, "billion": 9}


def _pattern(decimal: str) -> re.Pattern[str]:
    group = "," if decimal == "." else r"\."
    return re.compile(
        rf"""(?P<currency>{_CURRENCY}\s*)?(?P<bracket>\(\s*)?
        (?P<sign>{_SIGN})?\s*(?:(?P<late_currency>{_CURRENCY})\s*(?P<late_sign>{_SIGN})?|%)?
        (?P<whole>[09]* | 9{{1,3}}(?P<group>[{group}\s'’_])[09]99(?:(?P=group)[09]99)*
                        | 9{{1,2}}(?:{group}[09]9)+{group}[09]99 )
        (?: (?<=[09])[.,][-–—]{{1,2}}  # "12.-" is a round price
          | [{decimal}](?P<fraction>[09]{"*" if decimal == "." else "+"}) )?
        (?:(?:[eE]|[dD](?=[-+]))(?P<power_sign>{_SIGN})?(?P<power>[09]+)
          | \s?(?P<multiple>(?i:{"|".join(_MULTIPLES)})) )?
        (?P<last_sign>(?<!^9999)-)?  # as in ledgers; but "2019-" is a year that goes on
        (?:\s*(?:%|{_CURRENCY}))?(?(bracket)\s*\)(?:\s*(?:%|{_CURRENCY}))?)
        [*†‡\#]*(?:\s?\[[\w ]{{1,8}}\])*  # footnote marks""",
        re.VERBOSE,
    )


_PATTERNS = {decimal: _pattern(decimal) for decimal in DECIMALS}
_INFINITY = re.compile(rf"({_SIGN}?)(?:inf|infinity|∞)", re.IGNORECASE)
_UNFORMATTED = re.compile(r"[-+]?(?:0|9*)(?:[.,][09]*)?(?:[eE][-+]?[09]+)?")
_TOO_LONG_FOR_A_FLOAT = re.compile(r"[-+]?9{16,}")


class NumberForm(NamedTuple):
    # The shape as a Python literal: "-9999.99" for "($9,999.99)".
    template: str
    # Whether the text has information that the value loses.
    keeps_text: bool
    # How many of the shape's digits belong to the number rather than a footnote or unit.
    digits: int


@lru_cache(maxsize=4096)
def number_form(shape: str, decimal: str) -> NumberForm | None:
    """Return how to parse a number of this shape, or None if it is not a number."""
    if infinite := _INFINITY.fullmatch(shape):
        return NumberForm(_sign(infinite[1]) + "inf", False, 0)
    if is_accounting_zero(shape):
        return NumberForm("0", True, 0)
    match = len(shape) <= LONGEST_VALUE and _PATTERNS[decimal].fullmatch(shape)
    if not match or not (match["whole"] or match["fraction"]):
        return None
    signs = [sign for sign in match.group("sign", "late_sign", "last_sign") if sign]
    if len(signs) > 1:
        return None
    template = "-" if match["bracket"] else _sign("".join(signs))
    template += re.sub("[^09]", "", match["whole"])
    if match["fraction"] is not None:
        template += "." + match["fraction"]
    if match["power"]:
        template += "e" + _sign(match["power_sign"]) + match["power"]
    digits = len(_digit_positions(template))
    if match["multiple"]:
        if not (match["currency"] or match["late_currency"]):
            return None
        template += f"e{_MULTIPLES[match['multiple'].lower()]}"
    # Do not keep plain text: "1.234" would be ambiguous beside the formatted values.
    is_plain = _UNFORMATTED.fullmatch(shape) and not (decimal == "." and "," in shape)
    is_too_long = bool(_TOO_LONG_FOR_A_FLOAT.fullmatch(shape))
    return NumberForm(template, not is_plain or is_too_long, digits)


def is_accounting_zero(shape: str) -> bool:
    return _ACCOUNTING_ZERO.fullmatch(shape) is not None


def sign_of(shape: str) -> str:
    """Return the number's currency or percent sign, or ""."""
    return found[0] if (found := re.search(f"{_CURRENCY}|%", shape)) else ""


def _sign(written: str | None) -> str:
    return "-" if written and written in _MINUS else ""


def read_numbers(texts: Texts, shapes: Shapes, forms: Sequence[NumberForm | None]) -> Floats:
    """Return each text's correctly rounded value, or NaN. `forms` has one entry per shape."""
    values = np.full(len(texts), np.nan)
    is_python = np.zeros(len(forms), dtype=bool)
    for shape, form in enumerate(forms):
        if form is None:
            continue
        if form.template == shapes.names[shape] and not shapes.has_wide_digits:
            is_python[shape] = True
            continue
        members = shapes.members(shape)
        spelled = np.tile(np.frombuffer(form.template.encode(), np.uint8), (len(members), 1))
        spelled[:, _digit_positions(form.template)[: form.digits]] = shapes.code_points(
            members, _digit_positions(shapes.names[shape])[: form.digits]
        )
        with np.errstate(over="ignore"):
            values[members] = spelled.view(f"S{len(form.template)}")[:, 0].astype(np.float64)
    ready = is_python[shapes.ids]
    values[ready] = texts[ready].astype(np.float64)
    return values


def _digit_positions(shape: str) -> list[int]:
    return [position for position, character in enumerate(shape) if character in "09"]
