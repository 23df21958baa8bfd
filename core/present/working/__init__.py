"""The working behind a fit, as data. `latex` and `typeset` give it a form."""

import numpy as np

from core.errors import FitError
from core.model.design.stated import Stated
from core.model.problem import Problem
from core.model.result import Result
from core.present.measures import MEASURES, Measure
from core.present.working.descent import descent_page
from core.present.working.exact import exact_page, guess_page
from core.present.working.iterative import iterative_page
from core.present.working.method import Method, method_of
from core.present.working.page import Page, Section, Text
from core.present.working.sheet import Sheet
from core.solvers.descent import TrainingState


def work_out(
    problem: Problem,
    result: Result | None,
    training_state: TrainingState | None = None,
    measure: Measure = MEASURES["mse"],
    *,
    answer_hidden: bool = False,
) -> Page:
    """The step that led to `training_state`, else the exact solve, or the loss of a guess.

    `result` is None when an exact solver refused. For squared loss, the cost does not grow with
    the rows.
    """
    try:
        is_squared = problem.objective.is_quadratic
    except FitError as error:
        return (Section("Nothing to work out", (Text(str(error)),)),)
    # The measures are ways to write squared error; any other loss is shown as its mean.
    sheet = Sheet(problem, measure if is_squared else MEASURES["mse"])
    # A diverged run or an extreme table may overflow; such a number is written as infinite.
    with np.errstate(all="ignore"):
        if training_state:
            return descent_page(sheet, training_state) + _restated(training_state.result)
        if result and result.is_guess:
            return guess_page(sheet, result) + _restated(result)
        has_formula = method_of(sheet.loss_function, sheet.penalty) is Method.NORMAL_EQUATIONS
        page = (exact_page if has_formula else iterative_page)(sheet, result, hidden=answer_hidden)
        return page + _restated(None if answer_hidden else result)


def _restated(result: Result | None) -> Page:
    """Solvers count dates from 1970, so their weights are not yet those of the equation."""
    if result is None or not (notes := Stated.of(result.problem.design).notes):
        return ()
    lead = f"The equation counts from the first date instead. {' '.join(notes)} The same fit is:"
    return (Section("Count from the first date", (Text(lead), Text(result.equation))),)
