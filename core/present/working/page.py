"""Working as data: sections of sentences, formulas and tables, and the LaTeX for numbers."""

import math
import re
from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass, replace
from typing import TypeVar

from core.arrays import Floats
from core.present.tables.base import ReportTable
from core.wording import MINUS, NO_VALUE, number

DIGITS, _TABLE_DIGITS, _MOST_DIGITS = 6, 5, 12
_MOST_COLUMNS = 5
# LaTeX of more characters than this may need a line to itself.
_LONG_PART = 120
# Where a part that is too wide for any line may break. The first then shows as a times sign; the
# second stands before a sign that is there anyway.
TIMES, SEAM = r" \* ", r" \allowbreak "

Item = TypeVar("Item")


@dataclass(frozen=True)
class Text:
    """Plain text. Users' names occur only here and in tables, never in a formula."""

    text: str
    is_aside: bool = False


@dataclass(frozen=True)
class Formula:
    """LaTeX, in parts between which a line may break: each starts with a sign, or anew."""

    parts: tuple[str, ...]
    # The last part holds the weights of the current fit.
    is_answer: bool = False


@dataclass(frozen=True)
class Variation:
    """A picture of R². The points are measured from their means."""

    x: tuple[float, ...]
    y: tuple[float, ...]
    slope: float
    share: float
    # The total, explained and residual sums of squares, as they are to be written.
    amounts: tuple[str, ...]


Block = Text | Formula | ReportTable | Variation


@dataclass(frozen=True)
class Section:
    title: str
    blocks: tuple[Block, ...]
    # The same step in symbols.
    derivation: tuple[Text | Formula, ...] = ()
    # Its number in the whole working, on a page that leaves other sections out.
    number: int = 0


Page = tuple[Section, ...]


def only(page: Page, numbers: Collection[object]) -> Page:
    """The sections with these numbers, counted from 1, or all if the page has none of them."""
    kept = (replace(each, number=place) for place, each in enumerate(page, 1) if place in numbers)
    return tuple(kept) or page


def aside(text: str) -> Text:
    return Text(text, is_aside=True)


def chain(first: str, *equals: str, is_answer: bool = False) -> Formula:
    """first = … = …, which may break before each equals sign but a short first one."""
    parts = [f"{{}}= {part}" for part in equals]
    opening = [first, parts[0]] if len(equals[0]) > _LONG_PART else [f"{first} = {equals[0]}"]
    return Formula((*opening, *parts[1:]), is_answer)


def worked(
    first: str,
    template: str,
    function: Callable[..., float],
    values: Sequence[float],
    result: float,
    digits: int = DIGITS,
) -> Formula:
    """first = `template` with `values` in place of #1, #2, … = result.

    The values get as many digits as `function` of them needs to give the result as it is written.
    """
    sign, enough = r"\approx", digits
    for tried in range(digits, _MOST_DIGITS + 1):
        written = (float(rounded(value, tried).replace(MINUS, "-")) for value in values)
        if tex(function(*written), digits) == tex(result, digits):
            sign, enough = "=", tried
            break
    filled = re.sub(r"#(\d)", lambda slot: signed(values[int(slot[1]) - 1], enough), template)
    return Formula((first, f"{{}}= {filled}", f"{{}}{sign} {signed(result, digits)}"))


def unbroken(part: str) -> str:
    return part.replace(TIMES, " ").replace(SEAM, " ")


def broken(part: str) -> list[str]:
    return part.replace(TIMES, rf"{SEAM}\times ").replace(SEAM, f"{SEAM}{{}}").split(SEAM)


def shortened(part: str, digits: int) -> str:
    """With fewer digits after the point, for a matrix that cannot fit otherwise."""
    return re.sub(r"\d+\.\d+", lambda found: _tex(rounded(float(found[0]), digits)), part)


def rounded(value: float, digits: int = DIGITS) -> str:
    """A final 5 rounds up, as on paper, though in binary the number may fall just short of it."""
    return number(float(value) * (1 + min(1e-12, 10.0 ** (-digits - 3))), digits)


def table_texts(values: Sequence[float] | Floats) -> list[str]:
    return [rounded(value, _TABLE_DIGITS) for value in values]


def column_texts(values: Sequence[float], size: float) -> list[str]:
    """To one number of decimals: enough for five digits of `size`, or fewer if they are all 0."""
    decimals = max(0, _TABLE_DIGITS - 1 - math.floor(math.log10(size))) if size > 0 else DIGITS
    if decimals > _MOST_DIGITS or size >= 1e9:
        return [rounded(value) for value in values]
    # As in `rounded`, a final 5 goes up.
    kept = [round(float(value) * (1 + 1e-14), decimals) + 0.0 for value in values]
    # The last digits of a long sum would be round-off error.
    largest = 10.0 ** (_MOST_DIGITS + 1 - decimals)
    while decimals and all(round(value, decimals - 1) == value for value in kept):
        decimals -= 1
    return [
        f"{value:.{decimals}f}".replace("-", MINUS) if abs(value) < largest else rounded(value, 10)
        for value in kept
    ]


def tex(value: float, digits: int = DIGITS) -> str:
    return _tex(rounded(value, digits))


def _tex(text: str) -> str:
    if text == NO_VALUE:
        return r"\infty"
    mantissa, _, exponent = text.replace(MINUS, "-").partition("e")
    return rf"{mantissa}{{\times}}10^{{{exponent}}}" if exponent else mantissa


def factor(value: float) -> str:
    """A number that stands in a product."""
    return f"({signed(value)})" if value < 0 else tex(value)


def signed(value: float, digits: int = DIGITS) -> str:
    """A number after a sign or a bracket, where a bare minus would be spaced as a subtraction."""
    return f"{{{tex(value, digits)}}}" if value < 0 else tex(value, digits)


@dataclass(frozen=True)
class Picks:
    """Which of many rows or columns are written out: all, or the first few and the last."""

    size: int
    most: int = _MOST_COLUMNS

    @property
    def indices(self) -> list[int]:
        if self.size <= self.most:
            return list(range(self.size))
        return [*range(max(2, self.most // 3)), self.size - 1]

    def spread(self, cells: Sequence[Item], gap: Item) -> list[Item]:
        """One cell for each of `indices`, with `gap` where the others are left out."""
        return list(cells) if self.size <= self.most else [*cells[:-1], gap, cells[-1]]


def matrix(picked: Floats, rows: Picks, columns: Picks) -> str:
    """`picked` holds only the entries that are written out."""
    lines = [" & ".join(columns.spread([tex(x) for x in line], r"\cdots")) for line in picked]
    gap = " & ".join(columns.spread([r"\vdots"] * len(columns.indices), r"\ddots"))
    return _bracketed(rows.spread(lines, gap))


def vector(values: Floats) -> str:
    picks = Picks(len(values))
    return stack([tex(value) for value in values[picks.indices]], picks)


def stack(cells: Sequence[str], picks: Picks) -> str:
    return _bracketed(picks.spread(cells, r"\vdots"))


def _bracketed(lines: Sequence[str]) -> str:
    return r"\begin{bmatrix} " + r" \\ ".join(lines) + r" \end{bmatrix}"
