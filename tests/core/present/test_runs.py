"""The loss chart's axes, the end of a race, and what is said of a run under way."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

from core.data.frames import table_from_frame
from core.present.measures import MEASURES
from core.present.plots.loss_chart import loss_chart
from core.present.runs import race_report
from core.project.analysis import Analysis
from core.project.document import ComparisonRun, Document
from core.project.sources.samples import SAMPLES
from core.solvers.settings import Settings

INCOME = SAMPLES[0].open()
PERFECT = Document(
    table_from_frame(pd.DataFrame({"x": np.arange(20.0), "y": 3 * np.arange(20.0) + 1}))
).with_default_roles()


def frame_of(document=INCOME, step=0, guess=None, **settings):
    return Analysis().snapshot(
        replace(document, settings=Settings(**settings), step=step, guess=guess)
    )


def chart_of(frame, *, by_epoch=False, hidden=False):
    runs = frame.training_state, frame.comparison_runs
    return loss_chart(
        frame.result,
        frame.space,
        *runs,
        MEASURES["mse"],
        False,
        by_epoch,
        frame.document.step,
        hidden=hidden,
    )


@pytest.mark.parametrize("hidden", [False, True])
def test_the_loss_axis_suits_a_guess_and_the_descent_from_it(hidden):
    guessed = frame_of(guess=(-12.0, 3.7))
    level_line = np.var(INCOME.table["Income"].values)
    assert chart_of(guessed, hidden=hidden).heights == pytest.approx((0, level_line))
    descent = frame_of(step=9, solver="batch", start=(-12.0, 3.7))
    assert chart_of(descent, hidden=hidden).heights == pytest.approx((0, guessed.result.mse))


def test_a_short_run_fills_most_of_an_axis_of_epochs():
    frame = frame_of(step=9, solver="batch")
    assert (chart_of(frame, by_epoch=True).width, chart_of(frame).width) == (10, 30)


def raced(document, **settings):
    """The frame at which the race is decided, and its result."""
    batch, analysis = Settings("batch", **settings), Analysis()
    comparison_runs = tuple(
        ComparisonRun(replace(batch, solver=key)) for key in ("minibatch", "sgd")
    )
    for step in range(200):
        frame = analysis.snapshot(
            replace(document, settings=batch, comparison_runs=comparison_runs, step=step)
        )
        if report := race_report([frame.training_state, *frame.comparison_runs]):
            return frame, report
    pytest.fail("The race never ends.")


@pytest.mark.parametrize(
    "document",
    [
        *(each.open() for each in SAMPLES),
        PERFECT,
        replace(INCOME, spec=replace(INCOME.spec, ridge=1)),
    ],
)
def test_default_racers_all_arrive_where_the_fit_looks_right(document):
    frame, report = raced(document)
    assert "Not reached" not in report
    assert all(name in report for name in ("Batch", "Mini-batch", "Stochastic"))
    problem = frame.problem
    least, variance = problem.objective.value(problem.minimum.shifted), problem.target_variance
    excess = problem.objective.excess(frame.result.solution.shifted)
    assert excess <= min(0.01 * max(variance, least), 0.05 * least + 1e-4 * variance)


def test_a_race_ends_though_noisy_racers_never_arrive():
    frame, report = raced(SAMPLES[2].open(), learning_rate=0.5)
    assert not frame.training_state.is_last
    assert report == (
        "Epochs needed to come within 1% of the minimum: Batch 6. Not reached by epoch 12 (and may "
        "never be, at a constant rate): Mini-batch, Stochastic."
    )


def test_a_run_that_goes_on_is_not_called_converged():
    sentence = frame_of(step=60, solver="batch", epochs=500).advice.sentence
    assert sentence == "The MSE is within 0.1% of its minimum. The run continues to epoch 500."
    assert frame_of(step=500, solver="batch", epochs=500).advice.sentence.startswith("Converged")


def test_a_large_gap_is_told_as_a_multiple():
    far = frame_of(step=1, solver="batch")
    times = far.result.mse / far.problem.minimum.mse
    assert f"MSE {times:.0f} times the minimum" in far.advice.sentence
    assert "% above the minimum" in frame_of(step=20, solver="batch").advice.sentence
    assert frame_of(PERFECT, 1, solver="batch").advice.sentence.endswith("the minimum of 0.")
