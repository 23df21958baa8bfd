from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from core.present.plots.animation import animation_steps
from core.present.tables.history import MOST_STEPS, history_table
from core.project.analysis import Analysis
from core.project.choices import Choices
from core.project.sources.samples import SAMPLES

FLOOR, PRICE = np.arange(5.0), np.array([0.4, 0.7, 1.1, 1.4, 1.65])


def run(**choices):
    document = Choices(**{"solver": "batch"} | choices).applied_to(SAMPLES[1].open())
    return Analysis().snapshot(replace(document, step=10**9)).training_state


def test_every_step_agrees_with_a_plain_loop_beyond_those_that_a_run_keeps():
    table, remark = history_table(run(learning_rate=0.001, epochs=3000, scale=False))
    assert table.names == ("step", "epoch", "learning_rate", "training_mse", "b", "w1 (Floor)")
    assert (table.row_count, remark) == (3001, "")
    x, w, lines = np.column_stack([np.ones(5), FLOOR]), np.zeros(2), []
    for step in range(3001):
        lines.append([step, step, 0.001 if step else np.nan, np.mean((x @ w - PRICE) ** 2), *w])
        w = w - 0.001 * x.T @ (x @ w - PRICE) / 5
    np.testing.assert_allclose(np.array([c.values for c in table.columns]).T, lines, rtol=1e-9)


def test_a_scaled_run_is_told_in_the_users_units():
    training_state = run(solver="minibatch", batch_size=2, epochs=4, validation_last=0.2)
    table, _ = history_table(training_state)
    fitted = table["b"].values + 4 * table["w1 (Floor)"].values
    np.testing.assert_allclose(table["validation_mse"].values, (fitted - 1.65) ** 2)
    assert table["epoch"].values.tolist() == [step / 2 for step in range(9)]
    assert table["learning_rate"].values[1] == training_state.plan.first_rate


def test_a_very_long_run_is_thinned_and_says_so():
    table, remark = history_table(run(epochs=MOST_STEPS + 1))
    assert f"so only {table.row_count:,} are listed" in remark
    assert table["step"].values[[0, 1, -1]].tolist() == [0, 1, MOST_STEPS + 1]
    assert table["w1 (Floor)"].values[-1] == pytest.approx(0.32)


@given(st.integers(0, 400), st.integers(2, 90), st.sampled_from([0.001, 0.1, 0.31, 50.0]))
def test_frames_go_from_the_first_step_to_the_last(epochs, most, rate):
    training_state = run(epochs=epochs, learning_rate=rate, scale=False)
    steps = animation_steps(training_state, most)
    assert steps == sorted(set(steps))
    assert (steps[0], steps[-1], len(steps)) == (
        0,
        training_state.step,
        min(most, training_state.step + 1),
    )


def test_frames_are_spent_where_the_line_moves():
    steps = animation_steps(run(epochs=2000), 60)
    assert steps[:12] == list(range(12))
