"""How the model was fitted and validated."""

from math import isfinite

import numpy as np

from core.data.table import RowUse
from core.export.report.audit import Facts
from core.model.design.rows import RowState
from core.model.design.spec import HoldOut, ModelSpec
from core.model.problem import Problem
from core.model.result import Result
from core.project.options import OPTIONS
from core.solvers.descent import TrainingState
from core.solvers.settings import SOLVERS
from core.wording import capitalised, count, number, percent, quoted

_MAX_ROWS_LISTED = 40


def method_facts(result: Result, training_state: TrainingState | None) -> Facts:
    """A line for each option that applies to this fit."""
    spec = result.problem.spec
    values = {
        option.name: getattr(spec, option.name)
        for option in OPTIONS.values()
        if option.owner is ModelSpec and option.applies_to(spec)
    }
    # Texts for values that were chosen from the data, or that changed during the run.
    texts = {name: number(value) for name, value in result.loss_parameters.items()}
    if classes := result.problem.terms.classes:
        texts["positive"] = quoted(classes.positive)
    if choice := spec.cross_validated:
        texts[choice.penalty] = (
            f"{number(choice.strength)}, by {choice.folds}-fold cross-validation"
        )
    if result.is_guess:
        texts["solver"] = "None: placed by hand"
    else:
        texts["solver"] = SOLVERS[result.solver].label_for(spec)
    values["solver"], outcome = result.solver, []
    if training_state is not None:
        plan, step = training_state.plan, training_state.step
        values |= {
            name: getattr(plan.settings, name) for name in SOLVERS[plan.settings.solver].settings
        }
        rates = [number(plan.first_rate) + ", decaying" * isfinite(plan.decay_steps)]
        rates += [f"{number(new)} after step {at:,}" for at, new in plan.settings.rate_changes]
        texts["learning_rate"] = "; ".join(rates)
        texts["batch_size"] = count(plan.batch_size, "row") if plan.is_noisy else "All rows"
        end = f"{count(step, 'step')}, at epoch {number(step / plan.steps_per_epoch)}"
        outcome = [("Outcome", f"{result.status.capitalize()} after {end}")]
    facts = []
    for name, option in OPTIONS.items():
        if name in texts:
            text = texts[name]
        elif name in values:
            text = option.default_text if values[name] is None else option.shown(values[name])
        else:
            continue
        facts.append((capitalised(option.label), capitalised(text)))
    return [fact for fact in facts if fact[1]] + outcome


def hold_out_sentence(problem: Problem) -> str:
    validation = problem.spec.validation
    if problem.validation is None:
        return "No rows were held out for validation."
    share, how = percent(validation.fraction), "chosen by hand"
    marks, is_held = problem.design.table.marks, problem.design.states == int(RowState.VALIDATION)
    by_hand = 0 if marks is None else np.count_nonzero(marks[is_held] == int(RowUse.HELD_OUT))
    rows = count(problem.validation.rows, "row")
    if validation.method is HoldOut.FILE and validation.table is not None:
        source = quoted(validation.source) if validation.source else "a second file"
        return f"Validated on {rows} from {source}."
    if by_hand < problem.validation.rows:
        drawn = f"{share} drawn at random with seed {validation.seed}"
        how = drawn if validation.method is HoldOut.RANDOM else f"the last {share}"
        how += f", and {by_hand:,} chosen by hand" * bool(by_hand)
    summary = f"Held out from training: {rows} ({how})."
    if problem.validation.rows > _MAX_ROWS_LISTED or not problem.has_all_rows:
        return summary
    *others, last = (str(row + 1) for row in np.flatnonzero(is_held))
    named = f"They are rows {', '.join(others)} and {last}" if others else f"It is row {last}"
    return f"{summary} {named}."
