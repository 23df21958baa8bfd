import json

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import core
from core.data.frames import table_from_frame
from core.model.design.roles import choose_roles
from core.model.problem import Problem
from core.present.coach import Verdict, advise
from core.project.analysis import fit_document
from core.project.choices import Choices
from core.project.sources.generator import Recipe, generate
from core.project.sources.samples import SAMPLES
from core.solvers import history
from core.solvers.descent import Run
from core.solvers.settings import Settings

DESCENTS = ["batch", "minibatch", "sgd"]
APARTMENTS = pd.DataFrame({"Floor": range(5), "Price": [0.4, 0.7, 1.1, 1.4, 1.65]})
BY_HAND = {"scale": False, "shuffle": False, "learning_rate": 0.1}


def run_on(data, **chosen):
    table = table_from_frame(data) if isinstance(data, pd.DataFrame) else data.table
    return Run(Problem.of(table, choose_roles(table)[0]), Settings(**{"solver": "batch", **chosen}))


def test_the_first_step_by_hand():
    assert run_on(APARTMENTS, **BY_HAND).at(1).weights == pytest.approx([0.105, 0.274], rel=1e-13)


@pytest.mark.parametrize(
    ("options", "steps", "keras"),
    [
        ({"solver": "batch"}, 3, [0.162710, 0.390100]),
        ({"solver": "minibatch", "batch_size": 2}, 9, [0.212229, 0.337544]),
        ({"solver": "sgd"}, 15, [0.288070, 0.320051]),
    ],
)
def test_three_epochs_match_keras(options, steps, keras):
    result = core.fit(APARTMENTS, epochs=3, **BY_HAND, **options)
    assert result.coefficients == pytest.approx(keras, abs=1e-6)
    assert (result.steps, result.status) == (steps, "stopped")


def test_batch_descent_is_stable_exactly_below_its_limit():
    assert run_on(APARTMENTS, scale=False).plan.stable_limit == pytest.approx(0.298438, abs=1e-6)
    for rate, epochs, status in [
        (0.2984, None, "converged"),
        (0.2985, None, "diverged"),
        (0.31, 5, "diverged"),
    ]:
        result = core.fit(
            APARTMENTS, solver="batch", scale=False, learning_rate=rate, epochs=epochs
        )
        assert result.status == status


@pytest.mark.parametrize("solver", DESCENTS)
@pytest.mark.parametrize("rate", [5, 1e3, 1e160, 1e308])
def test_divergence_is_explained_and_stays_finite(solver, rate):
    result = core.fit(APARTMENTS, solver=solver, learning_rate=rate, epochs=1000)
    assert result.status == "diverged"
    assert "rate below" in result.notes[0]
    assert np.isfinite([*result.coefficients, result.mse]).all()
    json.dumps(result.to_dict(), allow_nan=False)


def test_the_flat_income_run_is_stopped_not_converged(shared_data):
    frame = pd.read_csv(shared_data / "real" / "Income1.csv")
    best = core.fit(frame)
    assert [*best.coefficients, best.mse] == pytest.approx([-39.44626, 5.59948, 29.8288], abs=1e-4)
    end = run_on(frame, scale=False, learning_rate=0.0002, epochs=100).finish()
    assert end.result.coefficients == pytest.approx([0.154, 3.229], abs=1e-3)
    assert end.result.mse == pytest.approx(104.7, abs=0.05)
    assert end.result.status == "stopped"
    assert "251% above" in end.result.notes[0]
    assert (advise(end).verdict, advise(end).fix) == (Verdict.CRAWLS, "Scale the inputs")


@pytest.mark.parametrize("solver", DESCENTS)
@pytest.mark.parametrize("sample", SAMPLES, ids=lambda sample: sample.file)
def test_default_runs_on_the_samples_converge_and_are_worth_watching(sample, solver):
    best = fit_document(sample.open())
    result = fit_document(Choices(solver=solver).applied_to(sample.open()))
    assert result.status == "converged"
    reached, least = (best.problem.objective.value(x.solution.shifted) for x in (result, best))
    assert reached <= 1.001 * least * (1 + 1e-6)
    assert 50 <= result.steps <= max(5000, 500 * len(result.terms))
    if solver == "batch":
        assert result.coefficients == pytest.approx(best.coefficients, rel=1e-6)


@pytest.mark.parametrize("solver", DESCENTS)
@settings(max_examples=30)
@given(
    seed=st.integers(0, 9999),
    rows=st.sampled_from([8, 33, 257, 3000]),
    inputs=st.integers(1, 5),
    noise=st.sampled_from([0, 0.01, 1, 10]),
    correlation=st.sampled_from([0, 0.9]),
    tails=st.sampled_from([2, 100]),
)
def test_defaults_converge_on_ordinary_data_of_any_scale(
    solver, seed, rows, inputs, noise, correlation, tails
):
    random = np.random.default_rng(seed)
    z = np.sqrt(1 - correlation) * random.standard_t(tails, (rows, inputs))
    z += np.sqrt(correlation) * random.normal(size=(rows, 1))
    y = z @ random.normal(size=inputs) + noise * random.normal(size=rows) + random.choice([0, 1e3])
    y *= 10.0 ** random.integers(-6, 7)
    x = (z + random.choice([0, 2000], inputs)) * 10.0 ** random.integers(-6, 7, inputs)
    standard = np.column_stack([np.ones(rows), (x - x.mean(0)) / x.std(0)])
    best = np.linalg.lstsq(standard, y)[0]
    result = core.fit(pd.DataFrame(x).assign(y=y), solver=solver)
    assert result.status == "converged"
    mse = np.mean((y - result.coefficients[0] - x @ result.coefficients[1:]) ** 2)
    assert mse <= 1.01 * np.mean((y - standard @ best) ** 2) + 1e-9 * y.var()
    if solver == "batch":
        assert result.coefficients[1:] == pytest.approx(best[1:] / x.std(0), rel=1e-5)


@pytest.mark.parametrize("solver", DESCENTS)
@pytest.mark.parametrize("value", [0.0, 7.5])
def test_a_constant_target_converges(solver, value):
    result = core.fit(APARTMENTS.assign(Price=value), target="Price", solver=solver)
    assert result.status == "converged"
    assert result.coefficients == pytest.approx([value, 0], abs=1e-3)


@pytest.mark.parametrize("intercept", [True, False])
@pytest.mark.parametrize("rule", ["plain", "momentum", "adam"])
@pytest.mark.parametrize("solver", DESCENTS)
def test_every_step_follows_the_published_formulas(solver, rule, intercept):
    document = Choices(intercept=intercept).applied_to(generate(Recipe(rows=11, inputs=2)))
    x = np.column_stack([document.table[name].values for name in ("x1", "x2")])
    y = document.table["y"].values
    centre = x.mean(0) * intercept
    scaled = np.column_stack([np.ones(11)] * intercept + [(x - centre) / x.std(0)])
    chosen = Settings(solver, learning_rate=0.01, batch_size=4, rule=rule, epochs=30)
    run = Run(Problem.of(document.table, document.spec), chosen)
    w, m, v = np.zeros((3, 2 + intercept))
    seen = []
    for t in range(1, 31):
        training_state = run.at(t)
        batch = np.arange(11) if training_state.batch is None else training_state.batch
        seen += batch.tolist()
        g = scaled[batch].T @ (scaled[batch] @ w - y[batch]) / len(batch)
        if rule == "adam":
            m, v = 0.9 * m + 0.1 * g, 0.999 * v + 0.001 * g**2
            w = w - 0.01 * (m / (1 - 0.9**t)) / (np.sqrt(v / (1 - 0.999**t)) + 1e-8)
        else:
            m = g + (0.9 * m if rule == "momentum" else 0)
            w = w - 0.01 * m
        assert training_state.weights == pytest.approx(w, rel=1e-9, abs=1e-12)
        assert training_state.result.mse == pytest.approx(np.mean((scaled @ w - y) ** 2), rel=1e-9)
    assert sorted(seen[:11]) == sorted(seen[11:22]) == list(range(11))


def test_starting_weights_are_in_the_users_units():
    result = core.fit(APARTMENTS, solver="sgd", start=[1, -2], epochs=0)
    assert result.coefficients == pytest.approx([1, -2])
    with pytest.raises(core.SpringlineError, match="2 starting weights"):
        core.fit(APARTMENTS, solver="sgd", start=[1])


def test_the_seed_fixes_the_run():
    def ending(seed):
        return core.fit(APARTMENTS, solver="sgd", epochs=4, seed=seed).coefficients.tolist()

    assert ending(1) == ending(1) != ending(2)


@settings(max_examples=15)
@given(st.lists(st.integers(0, 20_000), min_size=1, max_size=5))
def test_a_run_can_be_paused_resumed_and_replayed_to_any_step(steps):
    data = generate(Recipe(rows=700, inputs=1))
    resumed = run_on(data, solver="sgd", epochs=30)
    for step in steps:
        direct = run_on(data, solver="sgd", epochs=30)
        state = (
            direct.stepper.advance(direct.at(0).state, 0, np.array([step]))[0]
            if step
            else direct.at(0).state
        )
        assert resumed.at(step).step == step
        assert resumed.at(step).weights.tolist() == state[0].tolist()


def test_a_run_continues_from_a_step_at_another_rate():
    changed = run_on(APARTMENTS, **BY_HAND, rate_changes=((4, 0.02),))
    start = tuple(run_on(APARTMENTS, **BY_HAND).at(4).weights)
    restarted = run_on(APARTMENTS, scale=False, learning_rate=0.02, start=start)
    assert changed.at(10).weights == pytest.approx(restarted.at(6).weights, rel=1e-13)


@pytest.mark.parametrize("size", [2, 200, 2001])
@pytest.mark.parametrize("last", [0, 1, 1024, 1025, 10**6, 2**62])
@pytest.mark.parametrize("closed_form", [False, True])
def test_history_stays_within_its_memory(last, size, closed_form):
    end = 10**14 if closed_form and 1000 < last < 10**14 else last
    steps = history.recorded_steps(last, end, 3 * size + 3)
    assert (steps[0], steps[-1]) == (0, end)
    assert (np.diff(steps) > 0).all()
    assert len(steps) * 8 * (3 * size + 3) <= history.HISTORY_BYTES


@pytest.mark.parametrize(
    "bad",
    [
        {"learning_rate": 0},
        {"learning_rate": np.nan},
        {"epochs": -1},
        {"batch_size": 0},
        {"seed": -1},
        {"solver": "x"},
    ],
)
def test_bad_settings_are_refused(bad):
    with pytest.raises(core.SpringlineError):
        core.fit(APARTMENTS, **{"solver": "minibatch", **bad})


@pytest.mark.parametrize(
    ("chosen", "step", "verdict"),
    [
        ({}, 0, Verdict.READY),
        ({}, 10, Verdict.UNDER_WAY),
        ({"solver": "sgd"}, 200, Verdict.UNDER_WAY),
        ({}, 10**6, Verdict.CONVERGED),
        ({"epochs": 5}, 5, Verdict.STOPPED),
        ({"learning_rate": 2.1}, 0, Verdict.UNSTABLE),
        ({"learning_rate": 2.1}, 20, Verdict.DIVERGED),
        ({"learning_rate": 1.9}, 10, Verdict.OSCILLATES),
        ({"learning_rate": 0.3, "solver": "sgd", "epochs": 20}, 600, Verdict.OSCILLATES),
        ({"learning_rate": 1e-4}, 10, Verdict.CRAWLS),
        ({"learning_rate": 2e-4, "scale": False, "epochs": 100}, 100, Verdict.CRAWLS),
    ],
)
def test_the_coach_names_the_trouble_and_its_fix_works(chosen, step, verdict):
    advice = advise(run_on(SAMPLES[0].open(), **chosen).at(step))
    assert advice.verdict is verdict
    assert bool(advice.fix) == (
        verdict not in (Verdict.READY, Verdict.UNDER_WAY, Verdict.CONVERGED)
    )
    assert (
        run_on(SAMPLES[0].open(), **{**chosen, **advice.changes}).finish().result.status
        == "converged"
    )


@pytest.mark.parametrize("solver", DESCENTS)
def test_an_input_of_zeros_without_an_intercept_has_nowhere_to_go(solver):
    result = core.fit(
        APARTMENTS.assign(Floor=0), features=["Floor"], solver=solver, intercept=False
    )
    assert (result.status, result.coefficients.tolist()) == ("converged", [0])
