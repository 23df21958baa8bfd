"""The Python interface."""

from collections.abc import Collection, Hashable, Iterable, Mapping
from dataclasses import replace
from typing import Any, Literal, Never

import numpy as np
import pandas as pd

from core.data.formulas.sources import ancestry, source_columns
from core.data.frames import column_names, order_notes, read_frame, with_merged_spellings
from core.data.notes import Note, QuestionError
from core.data.reading.wording import sentence, sentences
from core.data.table import Kind, NameIndex
from core.errors import SpringlineError
from core.model.prediction.forecast import Forecast
from core.model.prediction.forecast import forecast as predict_rows
from core.model.prediction.points import point_from
from core.model.result import Result
from core.model.selection import cross_validation
from core.model.selection.classification import classification as classification
from core.model.selection.cross_validation import DEFAULT_FOLDS, CrossValidation
from core.model.statistics.description import Description, describe_table
from core.parallel import one_blas_thread
from core.project.analysis import fit_document
from core.project.choices import Choices
from core.project.document import Document
from core.project.options import OPTIONS, check_names, checked
from core.project.options.value_types import Columns
from core.wording import quoted


# The keywords are written out so that editors can complete them. A test compares them with
# `core.project.options.OPTIONS`. `unknown` lets a misspelt one get an error that lists them.
def fit(
    frame: pd.DataFrame,
    target: Hashable | None = None,
    features: Iterable[Hashable] | Hashable | None = None,
    *,
    derive: Mapping[str, str] | None = None,
    intercept: bool = True,
    degree: int | None = None,
    log: Iterable[Hashable] | Hashable | None = None,
    interactions: Iterable[Iterable[Hashable]] | None = None,
    baselines: Mapping[Any, object] | None = None,
    season: bool | str | Iterable[str] | None = None,
    weights: Hashable | None = None,
    uncertainty: Hashable | None = None,
    loss: str | None = None,
    huber_delta: float | None = None,
    positive: str | float | None = None,
    ridge: float | Literal["cv"] = 0.0,
    lasso: float | Literal["cv"] = 0.0,
    robust_errors: bool = False,
    validation: float | None = None,
    validation_last: float | None = None,
    validation_table: pd.DataFrame | None = None,
    solver: str = "qr",
    rule: str = "plain",
    learning_rate: float | None = None,
    epochs: int | None = None,
    batch_size: int | None = None,
    shuffle: bool = True,
    seed: int = 0,
    scale: bool = True,
    start: Iterable[float] | None = None,
    bootstrap: int | None = None,
    **unknown: Never,
) -> Result:
    """Fit a linear or logistic model to a DataFrame, as the window and the command line do.

    Parameters
    ----------
    frame : DataFrame
        The data. A row that lacks a value in a column of the model is skipped.
    target : column label, optional
        The column to predict. By default, the last numeric one that is a measurement, rather than
        a counter, a year, a code or the like.
    features : list of column labels, optional
        The inputs. By default, the other numeric columns, less counters, constants, uncertainties
        and those with many gaps.
    derive : dict, optional
        Columns to compute, each as a name and a formula: ``{"Rate": "Price / [Floor area]"}``.
        They can be the target, inputs or weights. New rows need only their source columns.
    intercept : bool, default True
        Whether to fit a constant term.
    degree : int, optional
        Use powers 1 to `degree` of each numeric input. By default, 1. An input with k distinct
        values gets at most k − 1.
    log : list of column labels, optional
        Inputs, or the target, to replace by their natural logarithm.
    interactions : list of pairs of column labels, optional
        Pairs of inputs whose product is added as a term.
    baselines : dict, optional
        For a categorical input, the level that the others are compared with. By default, the first.
    season : True, str or list of str, optional
        Add the "month", "quarter", "weekday" or "hour" of the date as a category. True chooses the
        one that suits the dates.
    weights : column label, optional
        A column of row weights.
    uncertainty : column label, optional
        A column with the standard deviation σ of each target value. Rows are weighted by 1/σ².
    loss : str, optional
        What to minimise: "squared", "huber", "absolute" or "logistic". By default "squared", or
        "logistic" if the target is text or `positive` is given.
    huber_delta : float, optional
        The residual at which Huber loss turns linear, in the target's units. By default, 1.345
        robust standard deviations of the residuals. Only with ``loss="huber"``.
    positive : str or number, optional
        For logistic loss, the level of the target whose probability is predicted, against all
        the others. By default, the later of two levels in sorted order.
    ridge : float or "cv", default 0
        λ in the penalty λ·‖w‖² on the standardised coefficients. "cv" chooses it by 10-fold
        cross-validation, and ``result.to_dict()["ridge"]`` then gives it.
    lasso : float or "cv", default 0
        Likewise for the penalty λ·‖w‖₁, which sets some coefficients to exactly zero. Together
        with `ridge` it makes an elastic net.
    robust_errors : bool, default False
        Whether standard errors are HC3 instead of classical.
    validation : float, optional
        The share of the rows to hold out, drawn at random by `seed`.
    validation_last : float, optional
        The share of the rows to hold out, taken from the end.
    validation_table : DataFrame, optional
        Other rows to validate on. Give at most one of the three validation options.
    solver : str, default "qr"
        "qr", "normal" or "pinv" for an exact fit; "batch", "minibatch" or "sgd" for a descent.
    rule : str, default "plain"
        The optimizer of a descent, such as "plain", "momentum" or "adam".
    learning_rate : float, optional
        A constant learning rate. By default, it is chosen from the data.
    epochs : int, optional
        The number of passes over the rows. By default, a descent runs until it converges.
    batch_size : int, optional
        The number of rows in a mini-batch. By default, it is chosen from the data.
    shuffle : bool, default True
        Whether "minibatch" and "sgd" shuffle the rows.
    seed : int, default 0
        The seed for shuffling, for `validation` and for the folds that choose λ.
    scale : bool, default True
        Whether a descent runs on standardised inputs. Results are in the data's units either way.
    start : list of float, optional
        The starting coefficients of a descent, the intercept first. By default, zero.
    bootstrap : int, optional
        Also refit on this many resamples of the training rows, drawn by `seed`. Their standard
        errors and percentile intervals are in ``result.bootstrap``.

    Returns
    -------
    Result
        The coefficients and their statistics. A descent that diverges or stops early also gives
        a result, so check its `status`.

    Raises
    ------
    SpringlineError
        If a keyword is unknown, a value is invalid, or the data cannot be fitted as asked.

    Examples
    --------
    >>> import pandas as pd
    >>> import core
    >>> flats = pd.DataFrame({"Floor": [0, 1, 2, 3, 4], "Price": [0.4, 0.7, 1.1, 1.4, 1.65]})
    >>> core.fit(flats, target="Price", features=["Floor"])
    Linear regression of Price on 5 rows
    Solver: qr (exact), loss: squared
    <BLANKLINE>
    Term       Estimate  Std. error      t         p
    Intercept      0.41     0.03464  11.84  0.001297
    Floor          0.32     0.01414  22.63  0.000189
    <BLANKLINE>
    MSE: 0.0012, R²: 0.994175
    >>> core.fit(flats, solver="batch").coefficients.round(2).tolist()
    [0.41, 0.32]
    """
    # This must come first, while the arguments are the only local names.
    options = dict(locals())
    del options["frame"], options["unknown"], options["bootstrap"]
    check_names(unknown, [*OPTIONS, "bootstrap"])
    if bootstrap is None:
        return _fit(frame, options)
    from core.sampling.bootstrap import bootstrapped, check_resamples

    resamples = check_resamples(bootstrap)
    return bootstrapped(_fit(frame, options), resamples, seed)


@one_blas_thread()
def _fit(frame: pd.DataFrame, options: Mapping[str, Any]) -> Result:
    table, assumed = read_frame(frame)
    choices = Choices(**checked(options, Columns(tuple(frame.columns.tolist()), table)))
    document = choices.applied_to(Document(table))
    if (target := document.spec.target) and target in table and table[target].kind is Kind.TEXT:
        table, assumed = with_merged_spellings(frame, table, assumed, target)
        document = choices.applied_to(Document(table))
    notes = list(sentences(_notes_on(assumed, ancestry(document.table, document.spec.columns))))
    for item in document.spec.inputs:
        if item.baseline is None and item.name in table and table[item.name].kind is Kind.TEXT:
            notes += order_notes(frame, table[item.name])
    if target and options["loss"] is None and not document.spec.is_binary:
        notes += _bool_notes(frame, target)
    if notes:
        document = replace(document, role_notes=(*document.role_notes, *notes))
    return fit_document(choices.tuned(document))


def _bool_notes(frame: pd.DataFrame, target: str) -> list[str]:
    """A bool column is 0 and 1, whereas True and False in a file are text, which is logistic."""
    kinds = {name: t.kind for name, t in zip(column_names(frame), frame.dtypes, strict=True)}
    if kinds.get(target) != "b":
        return []
    return [
        f"{quoted(target)} counts as 0 and 1 in a linear regression. "
        'For logistic regression, pass loss="logistic".'
    ]


@one_blas_thread()
def predict(result: Result, frame: pd.DataFrame, level: float = 0.95) -> pd.DataFrame:
    """Predict the target for new rows, with intervals.

    Parameters
    ----------
    result : Result
        What `fit` returned.
    frame : DataFrame
        The new rows. Columns are matched by name.
    level : float, default 0.95
        The confidence level of the intervals.

    Returns
    -------
    DataFrame
        With the index of `frame`: the prediction, the ends of its confidence and prediction
        intervals, and a note. A row that cannot be predicted holds NaN, and its note says why.
        ``attrs["notes"]`` lists the notes that concern all rows. For a logistic model, the
        prediction is the probability of the positive class. An interval that does not hold for the
        loss or penalty is NaN, and a note says why.

    Raises
    ------
    SpringlineError
        If an input of the model is missing from `frame`, or `level` is not between 0 and 1.

    Examples
    --------
    >>> import pandas as pd
    >>> import core
    >>> flats = pd.DataFrame({"Floor": [0, 1, 2, 3, 4], "Price": [0.4, 0.7, 1.1, 1.4, 1.65]})
    >>> predicted = core.predict(core.fit(flats), pd.DataFrame({"Floor": [1.5, 3]}))
    >>> predicted["prediction"].round(2).tolist()
    [0.89, 1.37]
    """
    _require_result(result)
    table, assumed = read_frame(frame, result.problem.design.table)
    index = NameIndex(table.names)
    needed = source_columns(result.problem.design.table, result.problem.spec.features)
    _notes_on(assumed, [table.names[p] for name in needed for p in index.places(name)])
    return _as_frame(predict_rows(result, table, level), frame.index)


@one_blas_thread()
def forecast(
    result: Result,
    periods: int | None = None,
    level: float = 0.95,
    at: Mapping[Any, object] | None = None,
) -> pd.DataFrame:
    """Predict the periods that follow the data, at the data's own spacing.

    Parameters
    ----------
    result : Result
        What `fit` returned. An input must be time: a date, a year or a count of periods.
    periods : int, optional
        How many. By default, about one cycle, such as 12 months.
    level : float, default 0.95
        The confidence level of the intervals.
    at : dict, optional
        The value to assume for each input that does not follow from time.

    Returns
    -------
    DataFrame
        Like that of `predict`, indexed by time. ``attrs["notes"]`` says what was assumed.

    Raises
    ------
    SpringlineError
        If no input is time, or another input's future values are unknown.

    Examples
    --------
    >>> import pandas as pd
    >>> import core
    >>> sales = pd.DataFrame({"Year": [2020, 2021, 2022, 2023], "Sales": [10, 13, 14, 17]})
    >>> core.forecast(core.fit(sales), 2)["prediction"].round(1).to_dict()
    {2024.0: 19.0, 2025.0: 21.2}
    """
    from core.model.prediction.periods import next_periods, usual_periods

    _require_result(result)
    problem = result.problem
    amount = usual_periods(problem) if periods is None else periods
    ahead = next_periods(result, amount, level, point_from(problem, at or {}))
    index: pd.Index[Any] = pd.Index(ahead.times, name=ahead.time)
    if ahead.rows[ahead.time].kind is Kind.DATE:
        index = pd.to_datetime(pd.Index(ahead.labels, name=ahead.time), format="ISO8601")
    return _as_frame(ahead.found, index)


@one_blas_thread()
def calibrate(
    result: Result,
    measured: float | Iterable[float | Iterable[float]],
    level: float = 0.95,
    at: Mapping[Any, object] | None = None,
    uncertainty: float | None = None,
) -> pd.DataFrame:
    """Read x from a measured y, with Fieller's interval.

    Parameters
    ----------
    result : Result
        What `fit` returned for the standards.
    measured : float, or list of floats or of lists of floats
        One entry for each sample. An inner list holds the replicate readings of one sample.
        For a logistic model, each is a probability.
    level : float, default 0.95
        The confidence level of the intervals.
    at : dict, optional
        With several inputs, the value of each but the one to read.
    uncertainty : float, optional
        The σ of one reading, if `fit` was given `uncertainty`. By default, a reading is weighted
        like the standards next to it.

    Returns
    -------
    DataFrame
        For each sample: `readings`, their `mean`, the `estimate` of x, the interval's `low` and
        `high` ends, which may be infinite, an approximate `std_error`, and a `note` if the answer
        is doubtful. ``attrs["notes"]`` lists the notes that concern all samples.

    Raises
    ------
    SpringlineError
        If a reading is not a number, or it is unclear which input to read.

    Examples
    --------
    >>> import pandas as pd
    >>> import core
    >>> standards = pd.DataFrame({"x": [0, 2, 4, 6, 8], "y": [0.01, 0.2, 0.42, 0.59, 0.81]})
    >>> found = core.calibrate(core.fit(standards), [[0.49, 0.51]])
    >>> found[["estimate", "low", "high"]].round(2).to_numpy().tolist()
    [[4.94, 4.56, 5.33]]
    """
    from core.model.prediction import calibration

    _require_result(result)
    samples = measured if isinstance(measured, Iterable) else [measured]
    try:
        if isinstance(measured, str | Mapping | pd.DataFrame):
            raise TypeError
        readings = [np.array(sample, dtype=np.float64).ravel().tolist() for sample in samples]
    except (TypeError, ValueError):
        raise SpringlineError("Give a number, or a list of numbers, for each sample.") from None
    held = point_from(result.problem, at or {})
    found = calibration.calibrate(result, readings, level, held, uncertainty)
    numbers = ("mean", "estimate", "low", "high", "std_error")
    answer = pd.DataFrame(
        [
            [len(each.measured), *(getattr(each, name) for name in numbers), each.note or None]
            for each in found.readings
        ],
        columns=["readings", *numbers, "note"],
        index=measured.index if isinstance(measured, pd.Series) else None,
    )
    answer.attrs["notes"] = list(found.notes)
    return answer


def _as_frame(found: Forecast, index: "pd.Index[Any]") -> pd.DataFrame:
    answer = pd.DataFrame({**found.numbers, "note": found.row_notes}, index=index)
    answer.attrs["notes"] = list(found.notes)
    return answer


@one_blas_thread()
def cross_validate(
    result: Result, folds: int | Literal["loo"] = DEFAULT_FOLDS, seed: int = 0
) -> CrossValidation:
    """Score a model by predicting each training row from a fit that did not see it.

    Each fold is fitted exactly, whatever the solver of `result`. Held-out rows take no part.

    Parameters
    ----------
    result : Result
        What `fit` returned.
    folds : int or "loo", default 5
        The number of folds, or "loo" to leave out one row at a time.
    seed : int, default 0
        The seed that assigns rows to folds.

    Returns
    -------
    CrossValidation
        Its `score` has `mse`, `rmse`, `mae`, `r2` and `loss`, pooled over all predicted rows.
        `fold_mse` and `fold_loss` have the errors of each fold, and a logistic model also has
        `classification`. `to_dict()` gives everything as JSON data.

    Raises
    ------
    SpringlineError
        If there are too few rows for the folds or for the model.

    Examples
    --------
    >>> import pandas as pd
    >>> import core
    >>> flats = pd.DataFrame({"Floor": [0, 1, 2, 3, 4], "Price": [0.4, 0.7, 1.1, 1.4, 1.65]})
    >>> round(core.cross_validate(core.fit(flats), folds="loo").score.rmse, 4)
    0.0603
    """
    _require_result(result)
    return cross_validation.cross_validate(result, folds, seed)


def describe(frame: pd.DataFrame) -> Description:
    """Summarise each column, and correlate the numeric ones.

    Parameters
    ----------
    frame : DataFrame
        The data. Each statistic uses all the rows that have the values it needs.

    Returns
    -------
    Description
        Its `columns` are the summaries, and `correlations` is the matrix of Pearson's r for the
        columns in `names`. `to_dict()` gives everything as JSON data.

    Raises
    ------
    SpringlineError
        If `frame` is not a DataFrame, or a column of text can be read as numbers in two ways.

    Examples
    --------
    >>> import pandas as pd
    >>> import core
    >>> flats = pd.DataFrame({"Floor": [0, 1, 2, 3, 4], "Price": [0.4, 0.7, 1.1, 1.4, 1.65]})
    >>> found = core.describe(flats).to_dict()
    >>> found["columns"][1]["median"], round(found["correlations"]["matrix"][0][1], 3)
    (1.1, 0.997)
    """
    table, assumed = read_frame(frame)
    _notes_on(assumed, [column.name for column in table.columns if column.kind is not Kind.DATE])
    return describe_table(table)


def _require_result(result: object) -> None:
    if not isinstance(result, Result):
        raise SpringlineError("Give the result of core.fit first, and then the other arguments.")


def _notes_on(notes: Iterable[Note], columns: Collection[str]) -> list[Note]:
    """The notes on `columns`. A data frame has no reading options, so a question is an error."""
    own = [note for note in notes if note.column in columns]
    if question := next((note for note in own if note.is_question), None):
        raise QuestionError(
            f"{sentence(question)} Give that column its type first, with pandas.to_numeric, "
            'pandas.to_datetime or astype("category").'
        )
    return own
