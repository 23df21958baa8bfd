"""A result's tables, for the terminal, the window and reports alike."""

from dataclasses import dataclass

import numpy as np

from core.model.estimate import Status
from core.model.result import Result
from core.model.selection.classification import THRESHOLD, classification
from core.model.statistics.category_tests import category_tests
from core.model.statistics.overlap import HIGH_INFLATION, inputs_overlap
from core.present.tables.base import Cell, Heading, Line, PValue, ReportTable, holds
from core.present.tables.classification import classification_table
from core.present.tables.coefficients import coefficient_table, odds_ratio_table
from core.present.tables.digits import decimals_for, with_decimals
from core.present.tables.fit import F_TIP, fit_table
from core.present.tables.influence import down_weighted_table
from core.present.tables.natural_form import natural_form_table
from core.wording import listed

_MOST_INFLATIONS = 12


@dataclass(frozen=True)
class ResultTables:
    """A table is None where it does not apply."""

    coefficients: ReportTable
    odds_ratios: ReportTable | None
    categories: ReportTable | None
    natural_form: ReportTable | None
    fit: ReportTable
    down_weighted: ReportTable | None
    collinearity: ReportTable | None
    anova: ReportTable | None

    @classmethod
    def of(cls, result: Result) -> "ResultTables":
        return cls(
            coefficient_table(result),
            odds_ratio_table(result),
            category_table(result),
            natural_form_table(result),
            fit_table(result),
            down_weighted_table(result),
            collinearity_table(result),
            anova_table(result),
        )


def result_tables(result: Result) -> list[ReportTable]:
    """Those that apply to `result`, the coefficients first."""
    return [table for table in vars(ResultTables.of(result)).values() if table]


def class_table(result: Result, threshold: float = THRESHOLD) -> ReportTable | None:
    """The confusion matrix of the held-out rows or, without any, of the training rows."""
    if not can_classify(result):
        return None
    rows = "held-out rows" if result.problem.validation else "fitted rows"
    return classification_table(classification(result), rows, threshold)


def can_classify(result: Result) -> bool:
    is_finite = result.status is not Status.DIVERGED
    return result.loss.is_binary and result.problem.has_all_rows and is_finite


def category_table(result: Result) -> ReportTable | None:
    """None for a single input under least squares, where the ANOVA has the same test."""
    is_repeated = result.loss.is_quadratic and len(result.problem.spec.inputs) == 1
    if is_repeated or not (tests := category_tests(result)):
        return None
    name = "Wald χ²" if result.loss.is_binary else "F"
    headings = (
        Heading("Category", "A category, or an interaction with one."),
        Heading("df", "Degrees of freedom: the number of its coefficients."),
        Heading(name, "How far its coefficients are from 0, taken together."),
        Heading(
            "p",
            f"The chance of a value of {name} this large if the category's levels did not differ.",
        ),
    )
    lines = tuple(
        Line(each.source, (each.degrees, *with_decimals([each.statistic], 2), PValue(each.p_value)))
        for each in tests
    )
    note = "A small p means that the levels differ, after allowing for all the other inputs."
    return ReportTable("Each category as a whole", headings, lines, (note,))


def anova_table(result: Result) -> ReportTable | None:
    if not (anova := result.goodness.anova):
        return None
    headings = (
        Heading(
            "Source", "An input, a power or an interaction; a category's levels count as one line."
        ),
        Heading("df", "Degrees of freedom: the number of coefficients that this line adds."),
        Heading("Sum sq.", "The sum of squares that this line explains beyond the lines above."),
        Heading("Mean sq.", "The sum of squares divided by its degrees of freedom.", 1),
        Heading("F", F_TIP),
        Heading("p", "The chance of an F this large if this line added nothing."),
    )
    sums = [line.sum_of_squares for line in anova]
    # A sum matters in comparison with the residuals' mean square, which sets the decimals.
    noise = np.full(len(anova), anova[-1].mean_square / 10)
    decimals = decimals_for(np.array(sums), noise)
    columns: list[list[Cell]] = [
        [line.degrees for line in anova],
        [*with_decimals(sums, decimals)],
        [*with_decimals([line.mean_square for line in anova], decimals)],
        [*with_decimals([line.f_statistic for line in anova[:-1]], 2), None],
        [*(PValue(line.p_value) for line in anova[:-1]), None],
    ]
    lines = tuple(map(Line, (line.source for line in anova), zip(*columns, strict=True)))
    note = "Each line is tested after those above it, so the order of the inputs matters."
    return ReportTable("Sequential ANOVA", headings, lines, (note,) * (len(lines) > 2))


def collinearity_table(result: Result) -> ReportTable | None:
    """None unless some inputs nearly, or exactly, follow from the others."""
    title, headings = "Collinearity", (Heading("Measure"), Heading("Value"))
    if (found := result.collinearity) is None:
        note = (
            "Some terms can be computed exactly from others, so VIF and condition number are "
            "infinite."
        )
        return ReportTable(title, headings, (), (note,))
    inflations = np.nan_to_num(found.inflations)
    high = np.argsort(-inflations, kind="stable")[: np.count_nonzero(inflations >= HIGH_INFLATION)]
    if not len(high) or not inputs_overlap(result.problem):
        return None
    tip = (
        "Variance inflation factor: how much correlation with the other terms multiplies this "
        "coefficient's variance. 1 means no collinearity; above 10 is severe."
    )
    measures = [
        *((f"VIF of {result.terms[i]}", inflations[i], tip) for i in high[:_MOST_INFLATIONS]),
        (
            "Condition number",
            found.condition,
            "How much the design matrix can magnify an error, in the data's own units.",
        ),
        (
            "Condition number, standardised",
            found.scaled_condition,
            "The condition number of the standardised terms. A value above 30 means strong "
            "collinearity.",
        ),
    ]
    lines = [Line(name, (*with_decimals([x], 1),), tip) for name, x, tip in measures if holds(x)]
    verb = "is largely predictable" if len(high) == 1 else "are largely predictable"
    notes = [
        f"{listed((result.terms[i] for i in high), 4)} {verb} from the other terms, so their "
        "separate effects are hard to tell apart. Predictions are much less affected."
    ]
    if len(high) > _MOST_INFLATIONS:
        notes.append(f"{len(high):,} terms have a VIF of {HIGH_INFLATION:g} or more.")
    if not result.problem.terms.intercept:
        notes.append("The model has no intercept, so these values are uncentred.")
    if not found.is_full_rank:
        notes.append("These values describe the terms that were kept.")
    return ReportTable(title, headings, tuple(lines), tuple(notes))
