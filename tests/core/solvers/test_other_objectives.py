"""Descent on log loss, on absolute loss and with a lasso."""

import json
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm
from sklearn.linear_model import Lasso, QuantileRegressor
from sklearn.metrics import log_loss

import core
from core.data.frames import table_from_frame
from core.data.reading import sources
from core.model.design.spec import Input, ModelSpec
from core.model.problem import Problem
from core.present.coach import Verdict, advise
from core.present.runs import limit_text, race_report
from core.present.tables.history import history_table
from core.solvers import stepper
from core.solvers.descent import Run
from core.solvers.optimizers import OPTIMIZERS, proximal
from core.solvers.settings import SOLVERS, Settings
from main import main

every_rule = pytest.mark.parametrize("rule", OPTIMIZERS)
every_solver = pytest.mark.parametrize("solver", ["batch", "minibatch", "sgd"])
NAMES = list("abcdef")


def rows(count=200, *, binary=False, seed=0):
    random = np.random.default_rng(seed)
    x = random.normal(size=(count, 6)) + 0.5 * random.normal(size=(count, 1))
    z = 0.5 + x[:, 0] - 0.8 * x[:, 1]
    y = z + random.logistic(size=count) > 0 if binary else z + 0.5 * random.normal(size=count)
    data = pd.DataFrame(x * [1, 20, 0.1, 1, 5, 1] + 3, columns=NAMES)
    return data.assign(w=random.uniform(0.3, 3, count), y=y.astype(float))


def problem_of(data, names=NAMES, **spec):
    return Problem.of(table_from_frame(data), ModelSpec("y", tuple(map(Input, names)), **spec))


@every_rule
@every_solver
def test_the_lasso_ends_with_the_exact_zeros_of_scikit_learn(rule, solver):
    data = rows()
    x = data[NAMES].to_numpy()
    expected = Lasso(0.15, tol=1e-12).fit((x - x.mean(0)) / x.std(0), data["y"]).coef_
    result = Run(problem_of(data, lasso=0.3), Settings(solver, rule=rule)).finish().result
    assert result.status == "converged"
    assert list(result.coefficients[1:] == 0) == list(expected == 0) == [False] * 2 + [True] * 4
    assert result.coefficients[1:] * x.std(0) == pytest.approx(expected, abs=0.02)


@pytest.mark.parametrize("scale", [True, False])
def test_a_batch_step_is_the_textbook_soft_threshold(scale):
    data = rows(30)
    x, y, w, rate = data[NAMES].to_numpy(), data["y"].to_numpy(), np.zeros(7), 0.001
    limits = np.append(0, rate * 0.3 / 2 * (np.ones(6) if scale else x.std(0)))
    x = sm.add_constant((x - x.mean(0)) / x.std(0) if scale else x)
    run = Run(problem_of(data, lasso=0.3), Settings("batch", rate, epochs=9, scale=scale))
    for step in range(1, 10):
        w = w - rate * (x @ w - y) @ x / len(y)
        w = np.sign(w) * np.maximum(np.abs(w) - limits, 0)
        assert run.at(step).weights == pytest.approx(w, rel=1e-9, abs=0)


@every_rule
@every_solver
def test_the_proximal_steps_numbers_and_code_are_those_of_the_loop(rule, solver):
    run = Run(problem_of(rows(12), lasso=0.3), Settings(solver, 0.02, 3, 5, rule=rule))
    plan, optimizer = run.plan, OPTIMIZERS[rule]
    names = {"np": np, "w": np.zeros(7), "rate": 0.02, "thresholds": plan.space.thresholds}
    exec("\n".join(optimizer.numpy_setup), names)
    for step in range(plan.last_step):
        before, after = run.at(step), run.at(step + 1)
        gradient = plan.space.loss_gradient(before.weights, after.batch)
        parts = proximal.ProximalStep.of(
            optimizer, before.state, gradient, plan.space.thresholds, 0.02, step + 1
        )
        moved = parts.moved + parts.carried
        shrunk = np.sign(moved) * np.maximum(np.abs(moved) - parts.threshold, 0)
        assert after.weights == pytest.approx(shrunk)
        lines = [*proximal.NUMPY_EPOCH_SETUP * (step % plan.steps_per_epoch == 0)]
        lines += [*optimizer.numpy_update, *proximal.numpy_step(optimizer, is_noisy=plan.is_noisy)]
        names.update(gradient=gradient, step=step)
        exec("\n".join(lines), names)
        assert after.weights == pytest.approx(names["w"])


def test_zeros_stay_exact_among_powers_and_with_more_terms_than_rows():
    spec = ModelSpec("y", tuple(Input(name, degree=3) for name in NAMES), lasso=0.2)
    problem = Problem.of(table_from_frame(rows(15)), spec)
    result = Run(problem, Settings("batch")).finish().result
    assert result.status == "converged"
    assert result.coefficients == pytest.approx(problem.minimum.coef, rel=1e-5, abs=0)
    assert np.count_nonzero(result.coefficients) < 10


@every_solver
def test_weighted_logistic_descent_ends_within_half_a_standard_error_of_statsmodels(solver):
    data = rows(20_000, binary=True)
    x, binomial = sm.add_constant(data[NAMES]), sm.families.Binomial()
    fit = sm.GLM(data["y"], x, binomial, freq_weights=data["w"]).fit()
    end = Run(problem_of(data, loss="logistic", weights="w"), Settings(solver)).finish()
    assert end.result.status == "converged"
    assert (np.abs(end.result.coefficients - fit.params) / fit.bse).max() <= 0.5
    chances = 1 / (1 + np.exp(-x @ end.result.coefficients))
    assert end.history.loss[-1] == pytest.approx(
        log_loss(data["y"], chances, sample_weight=data["w"])
    )


@pytest.mark.parametrize("loss", ["logistic", "huber", "absolute"])
@pytest.mark.parametrize("penalty", [{"ridge": 0.05}, {"lasso": 0.05}])
@every_solver
def test_every_loss_descends_with_every_penalty_and_replays(loss, penalty, solver):
    data = rows(binary=loss == "logistic")
    data["y"] += 300 * (loss == "absolute")
    problem = problem_of(data, loss=loss, **penalty)
    run = Run(problem, Settings(solver))
    end = run.finish()
    assert end.result.status == "converged"
    assert end.weights == pytest.approx(run.plan.space.minimum, abs=0.1)
    step = end.step // 2 + 1
    assert (run.at(step).state == Run(problem, Settings(solver)).at(step).state).all()


def test_absolute_loss_settles_only_at_a_decaying_rate():
    data = rows(41)
    fit = QuantileRegressor(alpha=0).fit(data[["a"]], data["y"], sample_weight=data["w"])
    problem = problem_of(data, ["a"], loss="absolute", weights="w")
    end = Run(problem, Settings("batch")).finish()
    least = np.average(np.abs(fit.predict(data[["a"]]) - data["y"]), weights=data["w"])
    assert end.result.status == "converged"
    assert least <= end.history.loss[-1] <= 1.001 * least
    assert "decays" in limit_text(end.plan)
    advice = advise(Run(problem, Settings("batch", 1.5, epochs=200)).finish())
    assert (advice.verdict, advice.fix) == (Verdict.OSCILLATES, "Use the automatic rate")


def test_log_loss_is_stable_below_its_limit_and_cannot_settle_above_the_minimums():
    data = rows(binary=True)
    problem, x = problem_of(data, loss="logistic"), data[NAMES].to_numpy()
    plan = Run(problem, Settings("batch")).plan
    assert plan.stable_limit == pytest.approx(8 / np.linalg.eigvalsh(np.corrcoef(x.T)).max())
    safe = Run(problem, Settings("batch", 0.99 * plan.stable_limit, epochs=40)).finish()
    assert (np.diff(safe.history.loss) < 0).all()
    for share, verdict in [(0.95, Verdict.CONVERGED), (1.3, Verdict.UNSTABLE)]:
        run = Run(problem, Settings("batch", share * plan.settling_limit, epochs=500))
        assert advise(run.finish()).verdict is verdict


@every_rule
@every_solver
@pytest.mark.parametrize("tie", [[], [(3.0, 0.0), (3.0, 1.0)]])
def test_separated_classes_never_converge_until_the_coach_adds_ridge(rule, solver, tie):
    data = pd.DataFrame([(0, 0), (1, 0), (2, 0), (4, 1), (6, 1), *tie], columns=["a", "y"])
    problem = problem_of(data.astype(float), ["a"], loss="logistic")
    run = Run(problem, Settings(solver, rule=rule))
    end = run.finish()
    assert (run.at(50).result.status, end.result.status) == ("stopped", "separated")
    assert end.history.loss[-1] < end.history.loss[0] / 2
    assert race_report([end, end]) is None
    advice = advise(end)
    assert advice.verdict is Verdict.SEPARATED
    penalised = Problem.of(problem.design.table, replace(problem.spec, ridge=advice.ridge))
    assert Run(penalised, Settings("batch", rule=rule)).finish().result.status == "converged"


def test_the_history_names_what_it_holds():
    data = rows(binary=True)
    end = Run(problem_of(data, loss="logistic", lasso=0.02), Settings("batch", epochs=5)).finish()
    table = history_table(end)[0]
    names = [column.name for column in table.columns]
    assert names[3:6] == ["training_loss", "penalised_loss", "lasso_lambda"]
    size = np.abs(end.result.coefficients[1:] * data[NAMES].std(ddof=0)).sum()
    assert table["penalised_loss"].values[-1] == pytest.approx(end.history.loss[-1] + 0.02 * size)


@pytest.mark.parametrize(
    ("options", "method"),
    [
        ({"loss": "logistic"}, "Newton"),
        ({"loss": "huber"}, "reweighted"),
        ({"loss": "absolute"}, "linear programming"),
        ({"loss": "absolute", "ridge": 0.1}, "quadratic programming"),
        ({"lasso": 0.1}, "active-set"),
    ],
)
def test_exact_solvers_are_named_for_the_model(options, method):
    data = rows(binary=True)
    spec = problem_of(data, **options).spec
    assert method in SOLVERS["qr"].label_for(spec)
    assert method in SOLVERS["pinv"].description_for(spec)
    assert not SOLVERS["normal"].applies_to(spec)
    with pytest.raises(core.SpringlineError, match=method):
        core.fit(data, target="y", features=NAMES, solver="normal", **options)


@pytest.mark.parametrize(
    "words",
    [
        "--loss logistic --solver batch --epochs 6 --rule adam --weights w",
        "--loss logistic --solver batch --epochs 6 --lasso 0.02",
        "--loss logistic --solver minibatch --epochs 2 --no-shuffle --validation 0.2",
        "--loss huber --huber-delta 0.1 --solver batch --epochs 6",
        "--lasso 0.05 --solver batch",
        "--lasso 0.05 --solver sgd --epochs 2 --no-shuffle",
    ],
)
@pytest.mark.parametrize("buffer", [3000, 10**6])
def test_a_streamed_run_takes_the_steps_of_one_in_memory(
    words, buffer, tmp_path, monkeypatch, capsys
):
    monkeypatch.setattr(sources, "HEAD_LENGTH", 2000)
    monkeypatch.setattr(sources, "BLOCK_LENGTH", 20_000)
    monkeypatch.setattr(stepper, "_BUFFER_CELLS", buffer)
    rows(1500, binary=True).round(4).to_csv(path := tmp_path / "rows.csv", index=False)

    def fit(*more):
        main(["fit", str(path), "--json", "--target", "y", "--features", *NAMES, *more])
        return json.loads(capsys.readouterr().out)

    streamed, held = fit(*words.split(), "--stream"), fit(*words.split())
    assert (streamed["steps"], streamed["status"]) == (held["steps"], held["status"])
    assert streamed["coefficients"] == pytest.approx(held["coefficients"], rel=1e-8, abs=0)
