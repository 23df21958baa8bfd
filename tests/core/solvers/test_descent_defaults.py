"""Default descents end within 1% of the exact fit's MSE on awkward but ordinary data."""

import numpy as np
import pandas as pd
import pytest

import core
from core.data.frames import table_from_frame
from core.model.problem import Problem
from core.project.analysis import fit_document
from core.project.choices import Choices
from core.project.document import Document
from core.project.sources.opening import open_document
from core.solvers import plan
from core.solvers.descent import Run
from core.solvers.settings import Settings


@pytest.mark.parametrize("solver", ["minibatch", "sgd"])
@pytest.mark.parametrize("seed", range(4))
def test_with_a_ridge_penalty(solver, seed):
    x, z, noise = np.random.default_rng(seed).normal(size=(3, 500))
    frame = pd.DataFrame({"x": x, "z": z, "y": x + z + noise})
    result = core.fit(frame, ridge=0.5, solver=solver)
    assert result.status == "converged"
    assert result.mse == pytest.approx(core.fit(frame, ridge=0.5).mse, rel=0.01)


@pytest.mark.parametrize("rows", [64, 67, 200])
def test_on_a_sorted_curve_without_shuffling(rows):
    x = np.linspace(0, 1, rows)
    y = x + x**2
    result = core.fit(pd.DataFrame({"x": x, "y": y}), solver="minibatch", shuffle=False)
    assert result.status == "converged"
    assert result.mse < 1.01 * np.polyfit(x, y, 1, full=True)[1][0] / rows


def near_copies(gap):
    x, z, noise, weights = np.random.default_rng(0).uniform(0.5, 2, (4, 40))
    return pd.DataFrame(
        {"a": x, "b": x + gap * z, "twice": 2 * x, "r": weights, "y": z + noise / 9}
    )


@pytest.fixture
def low_cap(monkeypatch):
    monkeypatch.setattr(plan, "_MOST_DEFAULT_STEPS", 1500)


def test_batch_descent_reaches_the_minimum_of_54_nearly_dependent_inputs(shared_data):
    document = open_document(shared_data / "real" / "API_SP.DYN.TFRT.IN_DS2_en_csv_v2.csv")
    result = fit_document(Choices(solver="batch").applied_to(document))
    assert result.status == "converged"
    assert result.coefficients == pytest.approx(fit_document(document).coefficients, rel=1e-5)


@pytest.mark.parametrize("gap", [1e-2, 1e-4, 1e-5])
def test_batch_descent_goes_on_past_the_cap(low_cap, gap):
    frame = near_copies(gap)
    result = core.fit(frame, features=["a", "b"], solver="batch")
    best = np.linalg.lstsq(frame[["a", "b"]].assign(one=1.0), frame.y)[0]
    assert result.status == "converged"
    assert result.coefficients == pytest.approx(np.roll(best, 1), rel=1e-5)
    assert "after the first 1,500 were computed all at once" in result.notes[0]


@pytest.mark.parametrize(
    "choices",
    [{}, {"intercept": False}, {"ridge": 1e-5, "weights": "r"}, {"features": ["a", "b", "twice"]}],
)
@pytest.mark.parametrize("changes", [(), ((700, 0.02), (4000, 0.04))])
def test_the_closed_form_lands_where_single_steps_do(low_cap, choices, changes):
    document = Document(table_from_frame(near_copies(0.02)))
    document = Choices(**{"features": ["a", "b"], **choices}).applied_to(document)
    problem = Problem.of(document.table, document.spec)
    jumping = Run(problem, Settings("batch", rate_changes=changes))
    stepping = Run(problem, Settings("batch", rate_changes=changes, epochs=10**5))
    assert jumping.at(1500).weights.tolist() == stepping.at(1500).weights.tolist()
    for step in (1501, 3999, 4001, 12_345):
        assert jumping.at(step).step == step
        assert jumping.at(step).weights == pytest.approx(stepping.at(step).weights, rel=1e-9)


@pytest.mark.parametrize(
    ("gap", "options", "said", "remedy"),
    [
        (1e-4, {"solver": "sgd"}, "correlated inputs", {"ridge": 1.0}),
        (1e-4, {"solver": "minibatch"}, "a ridge penalty", {"ridge": 1.0}),
        (100, {"solver": "batch", "scale": False}, "Scale the inputs", {"scale": True}),
        (2, {"solver": "batch", "learning_rate": 1e-6}, "too small", {"learning_rate": None}),
        (2, {"solver": "sgd", "learning_rate": 0.3}, "constant rate", {"learning_rate": None}),
    ],
)
def test_a_run_that_meets_the_cap_says_what_would_help(monkeypatch, gap, options, said, remedy):
    frame, options = near_copies(gap), {"features": ["a", "b"], **options}
    assert core.fit(frame, **options | remedy).status == "converged"
    monkeypatch.setattr(plan, "_MOST_DEFAULT_STEPS", 1500)
    result = core.fit(frame, **options)
    assert result.status == "stopped"
    assert said in result.notes[1]
