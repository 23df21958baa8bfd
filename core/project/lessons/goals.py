"""Goals: conditions on the fit that the window checks, and that marking checks again."""

import math
from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np

from core.data.formulas.columns import with_formulas
from core.data.formulas.sources import ancestry, related_columns
from core.data.formulas.tokens import FormulaError
from core.data.table import Table
from core.model.design.spec import ModelSpec
from core.model.statistics.uncertainty import stated_coefficients
from core.project.analysis import Analysis, FitSnapshot
from core.project.document import Document
from core.project.lessons.model import Control, Goal, Question, Step
from core.wording import capitalised, number, quoted

_TABS_THAT_MODEL = ("explore", "validate")
_SETTING_CONTROLS = {Control.MODEL, Control.SOLVER, Control.PLAYBACK, Control.LANDSCAPE}
_UNITS, _LOSS = ("log_target",), ("log_target", "loss", "huber_delta", "positive")


@dataclass(frozen=True)
class GoalMeasure:
    label: str
    # Called only for a snapshot with a result.
    read: Callable[[FitSnapshot], float | None]
    # The fields of the model that change what the measure means, so a student's do not count.
    depends_on: tuple[str, ...] = ()


def _of_result(name: str) -> Callable[[FitSnapshot], float | None]:
    return lambda snapshot: getattr(snapshot.result, name)


def _slope(snapshot: FitSnapshot) -> float | None:
    assert snapshot.result is not None
    slopes = stated_coefficients(snapshot.result)[int(snapshot.document.spec.intercept) :]
    return float(slopes[0]) if len(slopes) else None


def _intercept(snapshot: FitSnapshot) -> float | None:
    assert snapshot.result is not None
    first = stated_coefficients(snapshot.result)[0]
    return float(first) if snapshot.document.spec.intercept else None


def _terms(snapshot: FitSnapshot) -> float:
    assert snapshot.result is not None
    slopes = snapshot.result.coefficients[int(snapshot.document.spec.intercept) :]
    return float((abs(slopes) > 0).sum())


def _epochs(snapshot: FitSnapshot) -> float | None:
    state = snapshot.training_state
    return state.step / state.plan.steps_per_epoch if state else None


# Projects save these keys, so they must not be renamed.
MEASURES = {
    "mse": GoalMeasure("MSE", _of_result("mse"), _UNITS),
    "validation_mse": GoalMeasure("validation MSE", _of_result("validation_mse"), _UNITS),
    "loss": GoalMeasure("mean loss", _of_result("training_loss"), _LOSS),
    "validation_loss": GoalMeasure("validation loss", _of_result("validation_loss"), _LOSS),
    "r2": GoalMeasure("R²", _of_result("r2")),
    "slope": GoalMeasure("slope", _slope),
    "intercept": GoalMeasure("intercept", _intercept),
    "terms": GoalMeasure("number of terms in use", _terms),
    "epochs": GoalMeasure("number of epochs", _epochs),
}


@dataclass(frozen=True)
class GoalCheck:
    is_met: bool
    # The measures as they stand, or why they do not count.
    text: str


def goal_text(goal: Goal) -> str:
    side = "below" if goal.is_below else "above"
    return f"{MEASURES[goal.measure].label} {side} {goal.value:,.12g}"


def goal_sentence(question: Question) -> str:
    """Empty for a question with no goals."""
    goals = " and ".join(map(goal_text, question.goals))
    return goals and f"Goal: {goals}."


def _can_change_model(step: Step) -> bool:
    has_control = Control.MODEL in step.controls or Control.TABS in step.controls
    return has_control or step.setup.view.get("tab") in _TABS_THAT_MODEL


def can_change_fit(step: Step) -> bool:
    """Whether a student can make any change that counts towards the step's goal."""
    assert step.question is not None
    has_control = bool({*_SETTING_CONTROLS, Control.TOOLS} & {*step.controls})
    has_guess = step.setup.guess is not None
    return has_control or has_guess or step.question.changes_data or _can_change_model(step)


def allowed_state(step: Step, state: Document) -> Document:
    """The step's setup, with only those changes from `state` that the step lets a student make."""
    assert step.question is not None
    setup, controls = step.setup, {*step.controls}
    spec, settings = setup.spec, setup.settings
    table = state.table if step.question.changes_data else setup.table
    if _can_change_model(step):
        # A measure is comparable only for the same target, row weights and held-out rows.
        fixed = {"target", "weights", "validation"}
        for goal in step.question.goals:
            fixed.update(MEASURES[goal.measure].depends_on)
        spec = replace(state.spec, **{name: getattr(spec, name) for name in fixed})
        table = _with_formula_inputs(table, state.table, spec)
    if controls & _SETTING_CONTROLS:
        settings = state.settings
        # Otherwise a descent could begin at the answer.
        may_place = setup.guess is not None or controls & {Control.LANDSCAPE, Control.TOOLS}
        if not may_place and settings.start is not None:
            settings = replace(settings, start=setup.settings.start)
    setup = replace(setup, table=table, spec=spec, settings=settings, comparison_runs=())
    return replace(setup, guess=state.guess, step=state.step)


def _with_formula_inputs(table: Table, theirs: Table, spec: ModelSpec) -> Table:
    """`table` with the inputs that a student has computed, unless they give the target away."""
    inputs = [name for name in spec.features if name in theirs and name not in table]
    if not inputs or spec.target is None or spec.target not in table:
        return table
    names = (name for name in ancestry(theirs, inputs) if name not in table)
    table = with_formulas(table, {n: theirs[n].formula for n in names if theirs[n].formula})
    if leaks := [name for name in inputs if name in related_columns(table, spec.target)]:
        raise FormulaError(f"{quoted(leaks[0])} is computed from the target, so it does not count.")
    return table


def is_as_allowed(step: Step, state: Document) -> bool:
    """Whether the goal is checked on the very fit that `state` shows."""
    try:
        allowed = allowed_state(step, state)
    except FormulaError:
        return False
    return all(getattr(allowed, n) == getattr(state, n) for n in ("table", "spec", "settings"))


def _has_same_fit(allowed: Document, state: Document) -> bool:
    """By the cells, since a hand-in has its own copy of the teacher's table."""
    ours, theirs = allowed.table, state.table
    if (allowed.spec, allowed.settings) != (state.spec, state.settings):
        return False

    def is_alike(name: str) -> bool:
        return (
            name in theirs
            and np.array_equal(ours[name].values, theirs[name].values, equal_nan=True)
            and np.array_equal(np.asarray(ours[name].texts), np.asarray(theirs[name].texts))
        )

    has_same_rows = np.array_equal(np.asarray(ours.marks), np.asarray(theirs.marks))
    return has_same_rows and all(map(is_alike, allowed.spec.columns))


def check_goal(step: Step, state: Document, shown: FitSnapshot | None = None) -> GoalCheck:
    """Whether `state` reaches the step's goal. `shown`, its snapshot, saves a fit where it can."""
    assert step.question is not None
    try:
        allowed = allowed_state(step, state)
    except FormulaError as error:
        return GoalCheck(False, str(error))
    if missing := [name for name in allowed.spec.columns if name not in allowed.table]:
        return GoalCheck(False, f"The lesson’s data has no column {quoted(missing[0])}.")
    is_same = is_as_allowed(step, state)
    snapshot = shown if shown and is_same else Analysis().snapshot(allowed)
    if snapshot.result is None:
        return GoalCheck(False, str(snapshot.error))
    has_descended = snapshot.training_state is not None
    if step.setup.guess is not None:
        if not (snapshot.result.is_guess or (has_descended and Control.PLAYBACK in step.controls)):
            return GoalCheck(False, "Only a fit that you place by hand counts.")
    elif step.setup.settings.descends and not has_descended:
        return GoalCheck(False, "Only a descent counts.")
    is_met, parts = bool(step.question.goals), {}
    for goal in step.question.goals:
        measure = MEASURES[goal.measure]
        value = measure.read(snapshot)
        if value is None or math.isnan(value):
            return GoalCheck(False, f"This fit has no {measure.label}.")
        is_met &= bool(value < goal.value if goal.is_below else value > goal.value)
        parts[measure.label] = f"the {measure.label} is {number(value)}"
    text = (
        ""
        if is_same or _has_same_fit(allowed, state)
        else "with only the changes that this step allows, "
    )
    text += " and ".join(parts.values()) or "the goal has no value"
    return GoalCheck(is_met, f"{capitalised(text)}.")
