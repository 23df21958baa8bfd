"""The history of a run as a table for other programs."""

import numpy as np
from numpy.typing import ArrayLike

from core.data.table import Column, Table
from core.model.design.stated import Stated
from core.solvers.descent import TrainingState
from core.solvers.history import History
from core.solvers.stepper import Stepper
from core.wording import count

MOST_STEPS = 100_000
_MOST_CELLS = 2_000_000


def history_table(training_state: TrainingState) -> tuple[Table, str]:
    """A row for each step up to `training_state`, and a sentence if some had to be left out."""
    plan, terms = training_state.plan, training_state.plan.problem.terms
    is_short = training_state.step <= min(MOST_STEPS, _MOST_CELLS // len(terms))
    history = _every_step(training_state) if is_short else training_state.history
    steps = history.steps
    # A row holds the rate of the update that led to it.
    rates = [plan.rate_after(step - 1) if step else np.nan for step in steps.tolist()]
    columns: dict[str, ArrayLike | None] = {
        "step": steps,
        "epoch": steps / plan.steps_per_epoch,
        "learning_rate": rates,
    }
    if not plan.space.loss.is_binary:
        shifted, held_out = plan.space.shifted(history.weights), plan.problem.validation
        columns["training_mse"] = plan.problem.qr.mse(shifted)
        columns["validation_mse"] = held_out.mse(shifted) if held_out else None
    if not plan.problem.objective.is_quadratic:
        columns |= {"training_loss": history.loss, "validation_loss": history.validation_loss}
    if penalty := plan.problem.penalty:
        columns["penalised_loss"] = history.penalised_loss(plan.space)
        for name, strength in penalty.strengths.items():
            columns[f"{name}_lambda"] = np.full(len(steps), strength)
    coefficients = plan.space.coef(history.weights).T
    for index, (name, values) in enumerate(zip(terms.names, coefficients, strict=True)):
        subscript = index + terms.active.start
        columns[f"w{subscript} ({name})" if subscript else "b"] = values
    table = Table(
        tuple(
            Column.of_numbers(name, np.asarray(values))
            for name, values in columns.items()
            if values is not None
        )
    )
    thinned = (
        f"The run has {count(training_state.step, 'step')}, so only {len(steps):,} are listed: "
        "every step at first, then steps further and further apart."
    )
    notes = [thinned] * (len(steps) <= training_state.step)
    return table, " ".join([*notes, *Stated.of(plan.problem.design).coef_notes])


def _every_step(training_state: TrainingState) -> History:
    """A long run keeps only some steps, so the others are taken again."""
    plan = training_state.plan
    if len(training_state.history.steps) > training_state.step:
        return training_state.history
    steps, start = np.arange(training_state.step + 1), np.zeros_like(training_state.state)
    start[0] = plan.start
    weights = np.vstack([plan.start, Stepper(plan).advance(start, 0, steps[1:])[:, 0]])
    return History.of(plan.space, steps, weights)
