"""What stands above the picture of a fit: its equations, its name and its scores."""

from dataclasses import dataclass

import numpy as np

from core.arrays import Floats
from core.data.table import Kind
from core.model.design.stated import Stated
from core.model.equation import Equation, equation_of, unknown_equation
from core.model.estimate import Status
from core.model.objective.passes import Passes, RowBlock
from core.model.problem import Problem
from core.model.result import Result
from core.present.measures import MEASURES
from core.present.natural_form import natural_form, time_caption
from core.present.plots.pictures import Form, choose_picture
from core.present.round_off import without_rounding
from core.wording import capitalised, listed

# With more terms, the natural form is left to the results.
_MOST_NATURAL_TERMS = 4


@dataclass(frozen=True)
class Line:
    equation: Equation
    name: str = ""
    # The place of its level among those of the category, if each level has a line.
    group: int | None = None
    # The best fit, shown beside a guess.
    is_reference: bool = False


@dataclass(frozen=True)
class Headline:
    """`str` gives all of it, for the clipboard."""

    lines: tuple[Line, ...] = ()
    # The loss, the penalty and the units, where they are not the usual ones.
    caption: str = ""

    def __str__(self) -> str:
        texts = (f"{line.name}: " * bool(line.name) + str(line.equation) for line in self.lines)
        return "\n".join(filter(None, [*texts, self.caption]))


@dataclass(frozen=True)
class Score:
    name: str
    value: float | None
    tip: str
    # The name of a colour of the theme.
    colour: str = "text"
    is_share: bool = False


def headline(result: Result, *, answer_hidden: bool = False) -> Headline:
    problem, caption = result.problem, _caption(result.problem)
    if result.is_guess:
        lines = [Line(equation_of(result), "Your guess")]
        if not (answer_hidden or problem.separation):
            name = "Best line" if len(problem.spec.inputs) == 1 else "Best fit"
            name = name if is_ordinary(problem) else capitalised(fit_name(problem))
            best = Result(problem, "qr", problem.minimum, omits_dependent=True)
            lines.append(Line(equation_of(best), name, is_reference=True))
        return Headline(tuple(lines), caption)

    is_hidden = answer_hidden and result.status is Status.EXACT
    time = "" if is_hidden else time_caption(result)

    def written(levels: dict[str, str]) -> Equation:
        return unknown_equation(problem, levels) if is_hidden else equation_of(result, levels)

    table = problem.design.table
    picture = choose_picture(table, problem.spec)
    if picture.form is not Form.LINE or not (group := picture.group):
        natural = None if is_hidden else natural_form(result)
        if natural is None or len(problem.terms) > _MOST_NATURAL_TERMS:
            return Headline((Line(written({})),), _joined(time, caption))
        return Headline((Line(written({})), Line(natural)), _joined(time, caption))
    known = [
        pair for pair in enumerate(table.levels(group)) if pair[1] in problem.terms.levels[group]
    ]
    lines = [Line(written({group: name}), name, i) for i, name in known]
    return Headline(tuple(lines), _joined(time, caption))


def _joined(*parts: str) -> str:
    return "   ·   ".join(filter(None, parts))


def is_ordinary(problem: Problem) -> bool:
    """Whether "best fit" says all: the fit is neither penalised nor robust."""
    return not (problem.penalty or problem.objective.loss.is_robust)


def fit_name(problem: Problem) -> str:
    """The minimum's name inside a sentence: "best fit", "ridge fit", "Huber fit"."""
    loss = problem.objective.loss
    kinds = [loss.name.replace(" ", "-") if loss.name.islower() else loss.label] * loss.is_robust
    kinds += [problem.penalty.kind] * bool(problem.penalty)
    return f"{' '.join(kinds) or 'best'} fit"


def _caption(problem: Problem) -> str:
    loss, table = problem.objective.loss, problem.design.table
    parts = [capitalised(loss.description if loss.parameter else loss.name)] * loss.is_robust
    if problem.penalty:
        parts.append(capitalised(problem.penalty.description))
    if problem.separation:
        parts.append("The classes are separated, so there is no best fit")
    if loss.is_binary:
        parts.append("σ(z) = 1 / (1 + exp(−z))")
    stated = Stated.of(problem.design)
    parts += filter(None, dict.fromkeys(clock.length for clock in stated.clocks.values()))
    counted = (problem.terms.target, *(v for v in problem.terms.variables if v.log))
    if dates := [each.column for each in counted if table[each.column].kind is Kind.DATE]:
        parts.append(f"Dates in {listed(dates)} count as days since 1 January 1970")
    return _joined(*parts)


def loss_score(result: Result) -> Score:
    """What the solver minimises: the training loss, with any penalty."""
    problem, loss = result.problem, result.problem.objective.loss
    name = MEASURES["mse"].label_for(loss, penalised=bool(problem.penalty))
    value = without_rounding(result.training_loss, problem)
    tip = loss.explanation + f" The {problem.penalty.description} is added." * bool(problem.penalty)
    return Score(name, value + float(problem.penalty.value(result.solution.coef)), tip)


def scores_of(result: Result, *, answer_hidden: bool, in_units: bool) -> list[Score]:
    """With `in_units`, a least-squares fit reports its RMSE. None of these reads the rows."""
    problem, loss = result.problem, result.problem.objective.loss
    name, held_out = loss.mean_name, result.validation_loss
    held_out = None if held_out is None else without_rounding(held_out, problem)
    is_settled = not (result.steps or result.is_guess or result.status is Status.STOPPED)
    r2 = [] if loss.is_binary or (loss.is_robust and is_settled) else [_r2_score(result)]
    if is_settled and in_units and loss.is_quadratic:
        tip = (
            "The square root of the mean squared residual, in the units of "
            f"{problem.terms.target.name}."
        )
        name, held_out = "RMSE", held_out and held_out**0.5
        scores = [*r2, Score(name, without_rounding(result.mse, problem) ** 0.5, tip)]
    elif is_settled:
        value = without_rounding(result.training_loss, problem)
        scores = [Score(loss.title(), value, loss.explanation), *r2]
    else:
        scores = [loss_score(result), *r2]
        if not (answer_hidden or problem.separation):
            least = without_rounding(problem.objective.best_loss, problem)
            least += float(problem.penalty.value(problem.minimum.coef))
            tip = "The loss of the exact fit. No descent or guess can do better."
            scores.insert(1, Score("best possible", least, tip, "exact"))
    if held_out is not None:
        tip = f"The {name} on the rows that were held out of the fit."
        scores.append(Score("validation", held_out, tip, "validation"))
    return scores


def _r2_score(result: Result) -> Score:
    r2 = result.r2 and round(result.r2, 12)
    if result.problem.terms.intercept:
        tip = "The share of the target's variation that the model accounts for: 1 is perfect."
        return Score("R²", r2, tip)
    tip = "Without an intercept, R² measures variation around zero, not the mean."
    return Score("R² uncentred", r2, tip)


def accuracy_score(result: Result) -> Score:
    """For a yes/no target. It takes a pass over the training rows."""
    problem, shifted = result.problem, result.solution.shifted

    def right(block: RowBlock) -> Floats:
        with np.errstate(all="ignore"):
            is_right = (shifted @ block.inputs >= 0) == (block.target == 1)
        return np.asarray(np.sum(is_right * block.weights))

    # Of a large file, only the rows in memory: this runs for every step of a descent.
    share = float(Passes.of(problem.design, problem.design.training).mean(right, "Scoring"))
    which = "training " * bool(problem.validation) if problem.has_all_rows else "sampled "
    tip = f"The share of the {which}rows whose class is predicted correctly."
    return Score("Accuracy", share, tip, is_share=True)
