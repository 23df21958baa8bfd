"""Goals: conditions on the fit that the window checks, and that marking checks again."""

import math
from collections.abc import Callable
from dataclasses import dataclass, replace

from core.errors import SpringlineError
from core.project.analysis import Analysis, FitSnapshot
from core.project.document import Document
from core.project.lessons.model import Control, Goal, Step
from core.wording import number


@dataclass(frozen=True)
class GoalMeasure:
    label: str
    # Called only for a snapshot with a result.
    read: Callable[[FitSnapshot], float | None]


def _of_result(name: str) -> Callable[[FitSnapshot], float | None]:
    return lambda snapshot: getattr(snapshot.result, name)


def _slope(snapshot: FitSnapshot) -> float | None:
    assert snapshot.result is not None
    slopes = snapshot.result.coefficients[int(snapshot.document.spec.intercept) :]
    return float(slopes[0]) if len(slopes) else None


def _intercept(snapshot: FitSnapshot) -> float | None:
    assert snapshot.result is not None
    return float(snapshot.result.coefficients[0]) if snapshot.document.spec.intercept else None


def _terms(snapshot: FitSnapshot) -> float:
    assert snapshot.result is not None
    slopes = snapshot.result.coefficients[int(snapshot.document.spec.intercept) :]
    return float((abs(slopes) > 0).sum())


def _epochs(snapshot: FitSnapshot) -> float | None:
    state = snapshot.training_state
    return state.step / state.plan.steps_per_epoch if state else None


# Projects save these keys, so they must not be renamed.
MEASURES = {
    "mse": GoalMeasure("MSE", _of_result("mse")),
    "validation_mse": GoalMeasure("held-out MSE", _of_result("validation_mse")),
    "loss": GoalMeasure("mean loss", _of_result("training_loss")),
    "validation_loss": GoalMeasure("held-out loss", _of_result("validation_loss")),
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
    return f"{MEASURES[goal.measure].label} {'below' if goal.is_below else 'above'} {goal.value:g}"


def allowed_state(step: Step, state: Document) -> Document:
    """The step's setup, with only those changes from `state` that the step lets a student make."""
    assert step.question is not None
    setup, controls = step.setup, step.controls
    spec, settings = setup.spec, setup.settings
    if Control.MODEL in controls or Control.TABS in controls or _tab_sets_model(setup):
        # The measures are comparable only for the same target, row weights and held-out rows.
        fixed = ("target", "log_target", "weights", "validation")
        spec = replace(state.spec, **{name: getattr(spec, name) for name in fixed})
    if {Control.MODEL, Control.SOLVER, Control.PLAYBACK, Control.LANDSCAPE} & {*controls}:
        settings = state.settings
    return replace(
        setup,
        table=state.table if step.question.changes_data else setup.table,
        spec=spec,
        settings=settings,
        guess=state.guess,
        step=state.step,
        comparison_runs=(),
    )


def _tab_sets_model(setup: Document) -> bool:
    return setup.view.get("tab") in ("explore", "validate")


def check_goal(step: Step, state: Document, shown: FitSnapshot | None = None) -> GoalCheck:
    """Whether `state` reaches the step's goal. `shown`, its snapshot, saves a fit where it can."""
    assert step.question is not None
    allowed = allowed_state(step, state)
    if missing := [name for name in allowed.spec.columns if name not in allowed.table]:
        return GoalCheck(False, f"The lesson’s data has no column “{missing[0]}”.")
    is_same = all(getattr(allowed, n) == getattr(state, n) for n in ("table", "spec", "settings"))
    try:
        snapshot = shown if shown and is_same else Analysis().snapshot(allowed)
    except SpringlineError as error:
        return GoalCheck(False, str(error))
    if snapshot.result is None:
        return GoalCheck(False, str(snapshot.error))
    has_descended = snapshot.training_state is not None and Control.PLAYBACK in step.controls
    if step.setup.guess is not None and not (snapshot.result.is_guess or has_descended):
        return GoalCheck(False, "Only a fit that you place by hand counts.")
    if (
        step.setup.guess is None
        and step.setup.settings.descends
        and snapshot.training_state is None
    ):
        return GoalCheck(False, "Only a descent counts.")
    is_met, parts = True, {}
    for goal in step.question.goals:
        measure = MEASURES[goal.measure]
        value = measure.read(snapshot)
        if value is None or math.isnan(value):
            return GoalCheck(False, f"This fit has no {measure.label}.")
        is_met &= value < goal.value if goal.is_below else value > goal.value
        parts[measure.label] = f"the {measure.label} is {number(value)}"
    where = "" if allowed.table is state.table else "on the lesson’s own data, "
    text = where + " and ".join(parts.values())
    return GoalCheck(is_met, f"{text[:1].upper()}{text[1:]}.")
