"""A straight line worked out as at school: sums of squares and products, with no matrices."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from operator import truediv

import numpy as np

from core.arrays import Floats, Indices
from core.model.design.stated import Clock, Stated
from core.model.equation import term_labels
from core.model.problem import Problem
from core.present.measures import MEASURES
from core.present.round_off import zero_round_off
from core.present.tables.base import Heading, Line, ReportTable
from core.present.working.page import (
    Block,
    Formula,
    Page,
    Section,
    Text,
    Variation,
    aside,
    chain,
    column_texts,
    signed,
    tex,
    worked,
)
from core.present.working.sheet import Sheet
from core.wording import MINUS, count, quoted

_MOST_POINTS = 40
_X, _Y = r"(x - \bar{x})", r"(y - \bar{y})"
_ROUNDED = "The tables are rounded for display. Their sums use every digit."


def why_no_school_working(problem: Problem) -> str | None:
    """Why the formulas for a straight line do not give this model, and what to change."""
    terms, opening = problem.terms, "These formulas give"
    if other := problem.not_least_squares:
        return (
            f"{opening} the least-squares line, and this model uses {other}. "
            "Choose squared loss with no penalty."
        )
    if problem.spec.weights:
        return (
            "These formulas count every row equally, and this model weights its rows by "
            f"{quoted(problem.spec.weights)}. Remove the weights."
        )
    if not terms.intercept:
        return f"{opening} a line with an intercept, and this model has none. Add the intercept."
    if len(terms.variables) == 1 and len(terms) > 2:
        return f"{opening} a straight line, and this model is a curve. Choose degree 1."
    if len(terms) != 2:
        return (
            f"{opening} a line with one slope, and this model has {len(terms) - 1:,}. "
            "Use one numeric input."
        )
    if not problem.is_unique:
        name = quoted(term_labels(terms)[1])
        return f"{name} is the same in every row, so Sxx is 0 and there is no slope to work out."
    return None


@dataclass(frozen=True)
class Sums:
    """What the formulas need. It comes from the QR factor, with no pass over the rows."""

    n: int
    mean_x: float
    mean_y: float
    sxx: float
    sxy: float
    syy: float
    # The sum of the squared residuals.
    sse: float

    @classmethod
    def of(cls, problem: Problem) -> "Sums":
        qr = problem.qr
        (spread, explained), left = qr.factor[1, 1:], qr.factor[2, 2]
        means = qr.means[1:] + np.append(problem.terms.shifts, problem.terms.target.shift)
        mean_x, mean_y = zero_round_off(means, qr.deviations[1:])
        clock = _clock(problem)
        mean_x, spread = (mean_x - clock.origin) / clock.days, spread / clock.days
        total = 0.0 if problem.target_is_constant else math.hypot(explained, left)
        explained = float(zero_round_off(explained, total)) if total else 0.0
        sse = 0.0 if problem.fits_perfectly or not total else left**2
        sums = (mean_x, mean_y, spread**2, spread * explained, total**2, sse)
        return cls(qr.rows, *map(float, sums))

    @property
    def sd_x(self) -> float:
        return math.sqrt(self.sxx / (self.n - 1))

    @property
    def sd_y(self) -> float:
        return math.sqrt(self.syy / (self.n - 1))

    @property
    def r(self) -> float:
        return _correlation(self.sxy, self.sxx, self.syy)

    @property
    def slope(self) -> float:
        return self.sxy / self.sxx

    @property
    def intercept(self) -> float:
        difference = np.array(self.mean_y - self.slope * self.mean_x)
        return float(zero_round_off(difference, abs(self.mean_y) + self.sd_y))


def _clock(problem: Problem) -> Clock:
    """A date counts as it does in the equation. For any other input, this changes nothing."""
    return Stated.of(problem.design).clocks.get(0, Clock())


def _correlation(sxy: float, sxx: float, syy: float) -> float:
    return sxy / math.sqrt(sxx) / math.sqrt(syy)


def school_page(problem: Problem, *, hidden: bool = False) -> Page:
    """Always the exact line. With `hidden`, r and the line are left for the reader to find."""
    why = why_no_school_working(problem)
    if not why and not (sums := Sums.of(problem)).sxx:
        why = "These numbers are too small to square. Express the columns in smaller units."
    if why:
        return (Section("These formulas do not apply to this model", (Text(why),)),)
    writer = _Writer(Sheet(problem, MEASURES["mse"]), sums, hidden)
    line = writer.means(), writer.squares(), writer.r(), writer.slope(), writer.intercept()
    return line if hidden else (*line, writer.residuals(), writer.variation())


class _Writer:
    def __init__(self, sheet: Sheet, sums: Sums, hidden: bool) -> None:
        self._sheet, self._sums, self._hidden = sheet, sums, hidden
        self._picks, self._rows = sheet.written_rows()
        self._x, self._y = self._points(self._rows)
        self._dx = zero_round_off(self._x - sums.mean_x, abs(sums.mean_x) + sums.sd_x)
        self._dy = zero_round_off(self._y - sums.mean_y, abs(sums.mean_y) + sums.sd_y)

    def _points(self, rows: Indices) -> tuple[Floats, Floats]:
        sheet, clock = self._sheet, _clock(self._sheet.problem)
        return (sheet.inputs(rows)[:, 1] - clock.origin) / clock.days, sheet.target(rows)

    def means(self) -> Section:
        problem, sums = self._sheet.problem, self._sums
        (x,), y = problem.terms.variables, problem.terms.target
        name = quoted(x.name)
        if x.level is not None:
            name = f"1 where {quoted(x.column)} is {quoted(x.level)}, and otherwise 0"
        blocks: list[Block] = [
            Text(f"x is {name}; y is {quoted(y.name)}. There are n = {count(sums.n, 'row')}."),
            *map(aside, Stated.of(problem.design).notes),
            *self._sheet.rows_note(),
        ]
        for symbol, mean, sd in (("x", sums.mean_x, sums.sd_x), ("y", sums.mean_y, sums.sd_y)):
            # The deviations below must follow from the mean as it is written.
            digits = 6 + (max(0, int(math.log10(abs(mean) / sd))) if mean and sd else 0)
            first = rf"\bar{{{symbol}}} = \frac{{\sum {symbol}}}{{n}}"
            values = (mean * sums.n, sums.n)
            blocks.append(worked(first, r"\frac{#1}{#2}", truediv, values, mean, min(digits, 12)))
        return Section("The means", tuple(blocks))

    def squares(self) -> Section:
        sums, dx, dy = self._sums, self._dx, self._dy
        table = self._table(
            sums.sd_y,
            {
                "x − x̄": column_texts([*dx, 0], sums.sd_x),
                "y − ȳ": column_texts([*dy, 0], sums.sd_y),
                "(x − x̄)²": _summed(dx**2, sums.sxx),
                "(x − x̄)(y − ȳ)": _summed(dx * dy, sums.sxy),
                "(y − ȳ)²": _summed(dy**2, sums.syy),
            },
        )
        blocks = (
            Text("Subtract the mean from each value. Then square, multiply and add up."),
            table,
            chain("S_{xx}", rf"\sum {_X}^2", tex(sums.sxx)),
            chain("S_{xy}", rf"\sum {_X}{_Y}", signed(sums.sxy)),
            chain("S_{yy}", rf"\sum {_Y}^2", tex(sums.syy)),
            aside(_ROUNDED),
        )
        derivation = (
            Text("Multiplying out the brackets gives forms that suit a calculator:"),
            chain("S_{xx}", r"\sum x^2 - n \bar{x}^2"),
            chain("S_{xy}", r"\sum xy - n \bar{x} \bar{y}"),
            chain("S_{yy}", r"\sum y^2 - n \bar{y}^2"),
        )
        return Section("Sums of squares and products", blocks, derivation)

    def r(self) -> Section:
        sums, title = self._sums, "The correlation"
        if not sums.syy:
            return Section(title, (Text("y is the same in every row, so r is not defined."),))
        formula = self._answer(
            r"r = \frac{S_{xy}}{\sqrt{S_{xx} S_{yy}}}",
            r"\frac{#1}{\sqrt{#2 \times #3}}",
            _correlation,
            (sums.sxy, sums.sxx, sums.syy),
            sums.r,
        )
        meaning = (
            "r lies between −1 and 1. The nearer it is to −1 or 1, the closer the points lie to "
            "a line."
        )
        derivation = (
            Text("r is the mean product of the standardised values, dividing by n − 1:"),
            chain("r", rf"\frac{{1}}{{n - 1}} \sum \frac{{{_X}}}{{s_x}} \frac{{{_Y}}}{{s_y}}"),
        )
        return Section(title, (formula, aside(meaning)), derivation)

    def slope(self) -> Section:
        sums = self._sums
        blocks: list[Block] = [
            self._answer(
                r"b = \frac{S_{xy}}{S_{xx}}",
                r"\frac{#1}{#2}",
                truediv,
                (sums.sxy, sums.sxx),
                sums.slope,
            )
        ]
        if sums.syy:
            blocks.append(Text("The standard deviations and r give the same slope:"))
            blocks += [
                worked(
                    rf"s_{name} = \sqrt{{\frac{{S_{{{name * 2}}}}}{{n - 1}}}}",
                    r"\sqrt{\frac{#1}{#2}}",
                    lambda squares, df: math.sqrt(squares / df),
                    (squares, sums.n - 1),
                    sd,
                )
                for name, squares, sd in (("x", sums.sxx, sums.sd_x), ("y", sums.syy, sums.sd_y))
            ]
            blocks.append(
                self._answer(
                    r"b = r \, \frac{s_y}{s_x}",
                    r"#1 \times \frac{#2}{#3}",
                    lambda r, sd_y, sd_x: r * sd_y / sd_x,
                    (sums.r, sums.sd_y, sums.sd_x),
                    sums.slope,
                )
            )
        derivation = (
            Text("For a line through the means, the squared residuals add up to"),
            Formula((r"S_{yy} - 2b \, S_{xy} + b^2 S_{xx}",)),
            Text("This is a parabola in b. It is lowest where"),
            chain(r"b \, S_{xx}", "S_{xy}"),
        )
        return Section("The slope", tuple(blocks), derivation)

    def intercept(self) -> Section:
        sums = self._sums
        formula = self._answer(
            r"a = \bar{y} - b \, \bar{x}",
            rf"#1 - {_bracketed('#2', sums.slope)} \times {_bracketed('#3', sums.mean_x)}",
            lambda mean_y, slope, mean_x: mean_y - slope * mean_x,
            (sums.mean_y, sums.slope, sums.mean_x),
            sums.intercept,
        )
        line = ["a + bx"]
        if not self._hidden:
            digits = self._line_digits()
            slope = f"{'-' if sums.slope < 0 else '+'} {tex(abs(sums.slope), digits)}"
            line.append(rf"{signed(sums.intercept, digits)} {slope} \, x")
        blocks = (
            Text("The least-squares line passes through the point of the two means."),
            formula,
            chain(r"\hat{y}", *line, is_answer=not self._hidden),
        )
        return Section("The intercept and the line", blocks)

    def _line_digits(self) -> int:
        """Far from x = 0, a and bx nearly cancel, so they need more digits."""
        sums = self._sums
        ratio = abs(sums.slope * sums.mean_x) / sums.sd_y if sums.sd_y else 0.0
        return min(6 + int(math.log10(max(ratio, 1.0))), 12)

    def residuals(self) -> Section:
        sums = self._sums
        fitted = zero_round_off(sums.mean_y + sums.slope * self._dx, abs(sums.mean_y) + sums.sd_y)
        left = zero_round_off(self._dy - sums.slope * self._dx, sums.sd_y) * bool(sums.sse)
        # y and ŷ get the decimals that their difference needs.
        size = min(sums.sd_y, float(np.abs(left).max()) or math.inf)
        columns = {
            "ŷ": column_texts([*fitted, sums.n * sums.mean_y], size),
            "y − ŷ": column_texts([*left, 0], size),
            "(y − ŷ)²": _summed(left**2, sums.sse),
        }
        blocks = (
            Text("A residual is how far a point lies above the line: y − ŷ."),
            self._table(size, columns),
            chain(r"\text{SSE}", r"\sum (y - \hat{y})^2", tex(sums.sse)),
            aside("The residuals add up to 0, and no other line has a smaller SSE."),
        )
        return Section("The residuals", blocks)

    def variation(self) -> Section:
        sums, title = self._sums, "The variation explained"
        if not sums.syy:
            return Section(title, (Text("y does not vary, so R² is not defined."),))
        training = self._sheet.problem.design.training
        places = np.linspace(0, len(training) - 1, min(len(training), _MOST_POINTS))
        rows = training.at(places.round().astype(np.intp))
        x, y = self._points(rows)
        share = min(sums.r**2, 1.0)
        # The explained part is the difference of the other two as written, so the three add up.
        written = column_texts((sums.syy, sums.sse), sums.syy / 10)
        total, left = (float(text.replace(MINUS, "-")) for text in written)
        amounts = tuple(column_texts((total, total - left, left), sums.syy / 10))
        blocks: list[Block] = [
            Text(
                "Square the length of each vertical line and add up. The total splits into two "
                "parts."
            ),
            Variation(tuple(x - sums.mean_x), tuple(y - sums.mean_y), sums.slope, share, amounts),
            *[aside(f"{len(rows)} of the rows are drawn.")] * (len(rows) < sums.n),
            worked(
                r"R^2 = 1 - \frac{\text{SSE}}{S_{yy}}",
                r"1 - \frac{#1}{#2}",
                lambda sse, syy: 1 - sse / syy,
                (sums.sse, sums.syy),
                share,
            ),
            worked("R^2 = r^2", f"{_bracketed('#1', sums.r)}^2", lambda r: r**2, (sums.r,), share),
        ]
        derivation = (
            chain("S_{yy}", r"\sum (\hat{y} - \bar{y})^2 + \sum (y - \hat{y})^2"),
            Text("The first sum is the explained part:"),
            chain(r"\sum (\hat{y} - \bar{y})^2", "b^2 S_{xx}", "r^2 S_{yy}"),
        )
        return Section(title, tuple(blocks), derivation)

    def _answer(
        self,
        first: str,
        template: str,
        function: Callable[..., float],
        values: Sequence[float],
        result: float,
    ) -> Formula:
        if self._hidden:
            return chain(first, "?")
        return worked(first, template, function, values, result)

    def _table(self, y_size: float, columns: dict[str, list[str]]) -> ReportTable:
        """x and y, then `columns`. Each ends with its sum over all rows."""
        sums = self._sums
        texts = [
            column_texts([*self._x, sums.n * sums.mean_x], sums.sd_x),
            column_texts([*self._y, sums.n * sums.mean_y], y_size),
            *columns.values(),
        ]
        labels = [*(f"{row + 1:,}" for row in self._rows), "Sum"]
        *lines, last = map(Line, labels, zip(*texts, strict=True))
        headings = ("Row", "x", "y", *columns)
        gap = Line("⋮", ("⋮",) * len(texts))
        return ReportTable(
            "", tuple(map(Heading, headings)), (*self._picks.spread(lines, gap), last)
        )


def _summed(values: Floats, total: float) -> list[str]:
    return column_texts([*values, total], float(np.abs(values).max()))


def _bracketed(slot: str, value: float) -> str:
    """Brackets for a negative number or a power of ten that stands in a product."""
    return f"({slot})" if value < 0 or "times" in tex(value) else slot
