"""What was fitted, and how well it fits as a whole."""

import math

from core.model.diagnostics import not_maximum_likelihood
from core.model.losses.base import Loss
from core.model.result import Result
from core.model.statistics.meanings import outcome
from core.model.statistics.overlap import pearson_r
from core.present.round_off import without_rounding
from core.present.tables.base import Cell, Heading, Line, PValue, ReportTable, Rounded, holds
from core.present.tables.digits import with_decimals
from core.wording import MINUS, capitalised, count, number, quoted

F_TIP = "The explained mean square divided by the residual mean square."
_MODEL_DF = "Degrees of freedom: the number of coefficients, not counting the intercept."
_RESIDUAL_DF = "Degrees of freedom: the number of rows minus the number of coefficients."
_CRITERION = "Balances the error against the number of coefficients"
_ROWS_TIP = "The rows that the model was fitted to."
Measure = tuple[str, Cell, str]


def loss_label(result: Result) -> str:
    """ "Squared", or "Huber, δ = 1.2"."""
    return result.loss.label + _parameter(result.loss)


def _parameter(loss: Loss) -> str:
    """The parameter that the loss's description gives, after a comma."""
    _, _, parameter = loss.description.partition(" with ")
    return parameter and f", {parameter}"


def penalty_label(result: Result) -> str:
    """ "None", or "Ridge, λ = 0.5"."""
    return capitalised(result.problem.penalty.label) if result.problem.penalty else "None"


def model_sentence(result: Result) -> str:
    """What is predicted, under which loss and penalty."""
    problem, loss = result.problem, result.loss
    if problem.terms.classes:
        parts = [f"Logistic regression of whether {outcome(problem.terms)}"]
    else:
        method = "least squares" if loss.is_quadratic else loss.name + _parameter(loss)
        parts = [f"Linear regression of {quoted(problem.terms.target.name)}"]
        if not (loss.is_quadratic and problem.penalty):
            parts[0] += f" by {method}"
    if problem.spec.weights:
        parts.append(f"weighted by {quoted(problem.spec.weights)}")
    if problem.penalty:
        parts.append(f"with {not_maximum_likelihood(result)}, {problem.penalty.strength_text}")
    if choice := problem.spec.cross_validated:
        parts.append(f"chosen by {choice.folds}-fold cross-validation")
    return ", ".join(parts)


def headline(result: Result) -> str:
    """The few numbers that are read first."""
    is_binary = bool(result.problem.terms.classes)
    names = ["Deviance", "AIC"] if is_binary else ["r", "R²", "R² (uncentred)", "MSE"]
    if result.loss.is_robust:
        names = [result.loss.title() + _parameter(result.loss)]
    cells = {line.label: line.cells[0] for line in measure_lines(result)}
    measures = [
        f"{name.partition(',')[0]} = {cell.text}"
        for name in names
        if isinstance(cell := cells.get(name), Rounded) and holds(cell)
    ]
    return " · ".join([count(result.problem.qr.rows, "row"), *measures])


def main_measures(result: Result) -> list[Line]:
    """The measures that fit on one line of a report."""
    lines = [line for line in measure_lines(result) if holds(line.cells[0])]
    minor = {"Model df", "Log-likelihood", "BIC"}
    if result.loss.is_binary:
        minor.add("Residual df")
    elif holds(result.goodness.residual_std_error):
        minor |= {"MSE", "AIC"}
    rows = Line("Rows", (result.problem.qr.rows,), _ROWS_TIP)
    return [rows, *(line for line in lines if line.label not in minor)]


def fit_table(result: Result) -> ReportTable:
    problem, loss = result.problem, result.loss
    held_out, excluded = problem.rows_held_out, problem.rows_excluded
    counts: list[Measure] = [
        ("Rows used", problem.qr.rows, _ROWS_TIP),
        ("Rows held out", held_out or None, "Rows that are kept out of training."),
        ("Rows excluded", excluded or None, "Rows that were left out, by hand or as totals."),
        ("Rows skipped", problem.rows_skipped or None, "Rows that lack a usable value."),
    ]
    lines = [*(Line(name, (cell,), tip) for name, cell, tip in counts), *measure_lines(result)]
    # Below, one sentence names all that is withheld.
    said = (*result.uncertainty.notes, result.why_not_least_squares)
    notes = [note for note in result.goodness.notes if note not in said]
    if loss.is_binary and not holds(result.goodness.aic):
        notes.append(
            "AIC, BIC and the likelihood-ratio test are valid only for the maximum-likelihood fit."
        )
    elif not loss.is_binary and result.why_not_least_squares:
        notes.append("Adjusted R², F, ANOVA, AIC and BIC are valid only for the least-squares fit.")
    if loss.is_robust:
        notes.append(f"MSE and R² give outliers their full weight, unlike the {loss.name}.")
    if problem.penalty:
        notes.append(f"These do not include the {problem.penalty.description}.")
    if (target := problem.terms.target).log:
        notes.append(f"These measure {target.name}, which is what was fitted.")
    shown = tuple(line for line in lines if holds(line.cells[0]))
    return ReportTable("Fit", (Heading("Measure"), Heading("Value")), shown, tuple(notes))


def measure_lines(result: Result) -> list[Line]:
    """Each has one cell, which is NaN or None where the measure does not hold."""
    fit, loss = result.goodness, result.loss
    measures = _binary_measures(result) if loss.is_binary else _numeric_measures(result)
    if not loss.is_quadratic:
        name = loss.title() + _parameter(loss)
        measures.insert(0, (name, _digits(result.training_loss), loss.explanation))
    noise = "" if loss.is_binary else ", given normal noise"
    measures += [
        (
            "Log-likelihood",
            _hundredths(fit.log_likelihood),
            f"The logarithm of how likely the data are under the model{noise}.",
        ),
        ("AIC", _hundredths(fit.aic), f"{_CRITERION}: lower is better, on the same rows."),
        (
            "BIC",
            _hundredths(fit.bic),
            f"{_CRITERION}, with a larger penalty than AIC: lower is better.",
        ),
    ]
    return [Line(name, (cell,), tip) for name, cell, tip in measures]


def _numeric_measures(result: Result) -> list[Measure]:
    problem, fit = result.problem, result.goodness
    centring = "" if problem.terms.intercept else " (uncentred)"
    around = "around its mean" if problem.terms.intercept else "around 0"
    mean = "weighted average" if problem.spec.weights else "average"
    mse = Rounded(result.mse, number(without_rounding(result.mse, problem), steady=True))
    share = f"The share of the target's variation {around} that the model explains."
    r_tip = "Pearson's correlation of the input with the target, from −1 to 1."
    return [
        ("MSE", mse, f"Mean squared error: the {mean} of the squared residuals."),
        ("r", _share(pearson_r(problem)), r_tip),
        (f"R²{centring}", _share(result.r2), share),
        (
            f"Adjusted R²{centring}",
            _share(fit.adjusted_r2),
            "R², corrected for the number of terms.",
        ),
        (
            "Residual std. error",
            _digits(fit.residual_std_error),
            "The estimated standard deviation of the noise.",
        ),
        ("Model df", fit.df_model, _MODEL_DF),
        ("Residual df", fit.df_resid, _RESIDUAL_DF),
        ("F", _hundredths(fit.f_statistic), F_TIP),
        (
            "p of F",
            PValue(fit.f_p_value),
            "The chance of an F this large if no input had an effect.",
        ),
    ]


def _binary_measures(result: Result) -> list[Measure]:
    fit = result.goodness
    null = "an intercept alone" if result.problem.terms.intercept else "a probability of ½"
    chi_tip = "The null deviance minus the deviance: how much the inputs improve the fit."
    return [
        ("Deviance", _hundredths(fit.deviance), "Twice the total log loss: lower is better."),
        ("Null deviance", _hundredths(fit.null_deviance), f"The deviance of {null}."),
        (
            "McFadden's R²",
            _share(fit.pseudo_r2),
            "The share of the null deviance that the model explains.",
        ),
        ("Model df", fit.df_model, _MODEL_DF),
        ("Residual df", fit.df_resid, _RESIDUAL_DF),
        ("Likelihood-ratio χ²", _hundredths(fit.lr_statistic), chi_tip),
        (
            "p of χ²",
            PValue(fit.lr_p_value),
            "The chance of a χ² this large if no input had an effect.",
        ),
    ]


def _digits(value: float) -> Rounded:
    return Rounded(value, number(value, steady=True))


def _hundredths(value: float) -> Rounded:
    return with_decimals([value], 2)[0]


def _share(value: float | None) -> Rounded:
    """Four decimals, or as many as it takes to tell it from 1."""
    if value is None:
        return Rounded(math.nan)
    if 1e-9 < 1 - abs(value) < 1e-4:
        return Rounded(value, MINUS * (value < 0) + number(abs(value)))
    return with_decimals([value], 4)[0]
