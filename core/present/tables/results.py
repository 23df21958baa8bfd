"""A result's tables, for the terminal, the window and reports alike."""

import math
from collections.abc import Iterable

from core.model.result import Result
from core.model.statistics.meanings import meanings
from core.model.statistics.uncertainty import CONFIDENCE
from core.present.tables.base import Cell, Heading, Line, PValue, ReportTable
from core.wording import percent

TERM = Heading("Term", "What the coefficient multiplies.")
_INTERVAL_TIP = (
    f"Intervals made this way hold the true coefficient in {percent(CONFIDENCE)} of samples."
)
_F = Heading("F", "The variation explained for each degree of freedom, over that of the noise.")


def result_tables(result: Result) -> list[ReportTable]:
    """Those that apply to `result`, the coefficients first."""
    makers = (coefficient_table, fit_table, anova_table, collinearity_table)
    return [table for make in makers if (table := make(result))]


def error_heading(result: Result) -> Heading:
    if result.problem.spec.robust_errors:
        return Heading("Robust SE", "The HC3 standard error, which allows for unequal spread.")
    return Heading("Std. error", "How much the coefficient would vary from sample to sample.")


def coefficient_table(result: Result) -> ReportTable:
    """Each line's tip says what its coefficient means. Columns with nothing to show are absent."""
    tests, notes = result.uncertainty, list(result.uncertainty.notes)
    estimate = Heading("Estimate", "The coefficient, in the data's own units.")
    columns: dict[Heading, list[float]] = {estimate: result.coefficients.tolist()}
    if any_holds(errors := tests.std_errors.tolist()):
        columns[error_heading(result)] = errors
    if any_holds(t_values := tests.t_values.tolist()):
        low, high = tests.intervals.tolist()
        p_tip = "The chance of a t this far from 0 if the true coefficient were 0."
        columns |= {
            Heading("t", "The estimate divided by its standard error."): t_values,
            Heading("p", p_tip): list(map(PValue, tests.p_values)),
            Heading(f"{percent(CONFIDENCE)} from", _INTERVAL_TIP): low,
            Heading(f"{percent(CONFIDENCE)} to", _INTERVAL_TIP): high,
        }
        if result.problem.spec.robust_errors:
            notes.append("Standard errors, t, p and intervals are robust (HC3).")
    cells = zip(*columns.values(), strict=True)
    lines = map(Line, result.terms, cells, meanings(result))
    return ReportTable("Coefficients", (TERM, *columns), tuple(lines), tuple(notes))


def fit_lines(result: Result) -> list[Line]:
    """The same lines for every result, each with one cell: NaN where it does not hold."""
    problem, fit = result.problem, result.goodness
    centring = "" if problem.terms.intercept else " (uncentred)"
    around = "around its mean" if problem.terms.intercept else "around 0"
    mean = "weighted average" if problem.spec.weights else "average"
    criterion = "Weighs misfit against the number of coefficients"
    held_out, excluded = problem.rows_held_out, problem.rows_excluded
    measures: list[tuple[str, Cell, str]] = [
        ("Rows used", problem.qr.rows, "The rows that the model was fitted to."),
        ("Rows held out", held_out or None, "The table's rows that are kept from training."),
        ("Rows excluded", excluded or None, "Rows that were left out, by hand or as totals."),
        ("Rows skipped", problem.rows_skipped, "Rows that lack a usable value."),
        ("MSE", result.mse, f"Mean squared error: the {mean} of the squared misses."),
        (f"R²{centring}", result.r2, f"The share of the target's variation {around} explained."),
        (f"Adjusted R²{centring}", fit.adjusted_r2, "R², less what any inputs gain by chance."),
        ("Residual std. error", fit.residual_std_error, "The estimated size of the noise."),
        ("Model df", fit.df_model, "Degrees of freedom: coefficients besides the intercept."),
        ("Residual df", fit.df_resid, "Degrees of freedom: rows less coefficients."),
        ("F", fit.f_statistic, _F.tip),
        ("p of F", PValue(fit.f_p_value), "The chance of so large an F if no input mattered."),
        ("Log-likelihood", fit.log_likelihood, "How probable the data are, given normal noise."),
        ("AIC", fit.aic, f"{criterion}: lower is better, on the same rows and target."),
        ("BIC", fit.bic, f"{criterion}, more strictly than AIC: lower is better."),
    ]
    return [Line(name, (math.nan if cell is None else cell,), tip) for name, cell, tip in measures]


def fit_table(result: Result) -> ReportTable:
    notes = [note for note in result.goodness.notes if note not in result.uncertainty.notes]
    if result.why_not_least_squares:
        notes.append("Adjusted R², F, ANOVA, AIC and BIC hold only for the least-squares fit.")
    lines = [line for line in fit_lines(result) if any_holds(line.cells)]
    if not (loss := result.problem.objective.loss).is_quadratic:
        lines.append(Line(loss.title(), (result.training_loss,), loss.explanation))
        notes.append(f"The fit minimises the {loss.description}, not the MSE.")
    if (target := result.problem.terms.target).log:
        notes.append(f"These measure {target.name}, which is what was fitted.")
    return ReportTable("Fit", (Heading("Measure"), Heading("Value")), tuple(lines), tuple(notes))


def anova_table(result: Result) -> ReportTable | None:
    if not (anova := result.goodness.anova):
        return None
    headings = (
        Heading("Source", "An input, a power or an interaction; a category's levels go together."),
        Heading("df", "Degrees of freedom: the number of coefficients that this line adds."),
        Heading("Sum sq.", "The sum of squares that this line explains beyond the lines above."),
        Heading("Mean sq.", "The sum of squares divided by its degrees of freedom."),
        _F,
        Heading("p", "The chance of so large an F if this line added nothing."),
    )
    lines = [
        Line(
            line.source,
            (line.degrees, line.sum_of_squares, line.mean_square)
            + ((None, None) if line is anova[-1] else (line.f_statistic, PValue(line.p_value))),
        )
        for line in anova
    ]
    note = "Each line is judged after those above it, so the order of the inputs matters."
    return ReportTable("Sequential ANOVA", headings, tuple(lines), (note,) * (len(lines) > 2))


def collinearity_table(result: Result) -> ReportTable:
    title, headings = "Collinearity", (Heading("Measure"), Heading("Value"))
    if (found := result.collinearity) is None:
        note = "Some terms follow exactly from others, so VIF and condition number are infinite."
        return ReportTable(title, headings, (), (note,))
    intercept = result.problem.terms.intercept
    tip = (
        "Variance inflation factor: how many times the other terms inflate this coefficient's "
        "variance, where 1 is no overlap and above 10 is heavy."
    )
    lines = [
        Line(
            "Condition number",
            (found.condition,),
            "How far the design matrix can magnify an error, in the data's own units.",
        ),
        Line(
            "Condition number, standardised",
            (found.scaled_condition,),
            "The same for standardised terms: above 30, they nearly repeat each other.",
        ),
        *(
            Line(f"VIF of {name}", (inflation,), tip)
            for name, inflation in zip(result.terms, found.inflations.tolist(), strict=True)
        ),
    ]
    notes = [] if intercept else ["Without an intercept, these are uncentred."]
    if not found.is_full_rank:
        notes.append("These describe the terms that were kept.")
    held = tuple(line for line in lines if any_holds(line.cells))
    return ReportTable(title, headings, held, tuple(notes))


def any_holds(cells: Iterable[Cell]) -> bool:
    return any(isinstance(cell, int | float) and math.isfinite(cell) for cell in cells)
