"""A converged run is within half a standard error of the minimum, whatever its size or loss."""

from dataclasses import replace
from itertools import combinations

import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm

import core
from core.data.frames import table_from_frame
from core.model.design.roles import choose_roles
from core.model.problem import Problem
from core.present.coach import Verdict, advise
from core.present.tables.history import history_table
from core.solvers import plan
from core.solvers.descent import Run
from core.solvers.optimizers import OPTIMIZERS
from core.solvers.remarks import Hindrance, hindrance
from core.solvers.settings import Settings


def small_effect(rows, correlation=0.0, noise=1.0):
    shared, a, b, c, errors = np.random.default_rng(rows).normal(size=(5, rows))
    a, b = (np.sqrt(correlation) * shared + np.sqrt(1 - correlation) * x for x in (a, b))
    # The noise is small where c is far out, so its robust error is below the classical one.
    y = 3 + 0.039 * a + b - c + noise * errors / (1 + c**2)
    return pd.DataFrame({"a": a, "b": b, "c": c, "y": y})


def std_errors_away(data, result, cov_type="nonrobust"):
    fit = sm.OLS(data["y"], sm.add_constant(data[["a", "b", "c"]])).fit(cov_type=cov_type)
    return (np.abs(result.coefficients - fit.params) / fit.bse).max()


def problem_of(data, **spec):
    table = table_from_frame(data)
    return Problem.of(table, replace(choose_roles(table)[0], **spec))


@pytest.mark.parametrize("solver", ["sgd", "minibatch"])
@pytest.mark.parametrize("robust", [False, True])
@pytest.mark.parametrize(("correlation", "noise"), [(0, 1), (0.95, 10)])
@pytest.mark.parametrize("rows", [100, 3000, 200_000])
def test_a_default_run_ends_within_half_a_standard_error(solver, robust, correlation, noise, rows):
    data = small_effect(rows, correlation, noise)
    end = Run(problem_of(data, robust_errors=robust), Settings(solver)).finish()
    assert end.result.status == "converged"
    assert std_errors_away(data, end.result, "HC3" if robust else "nonrobust") <= 0.5
    assert end.step * end.plan.batch_size <= max(20 * rows, 200_000)


@pytest.mark.parametrize("solver", ["batch", "sgd", "minibatch"])
@pytest.mark.parametrize("rule", OPTIMIZERS)
def test_so_does_every_optimizer(solver, rule):
    data = small_effect(50_000, 0.9, 10)
    result = Run(problem_of(data), Settings(solver, rule=rule)).finish().result
    assert result.status == "converged"
    assert std_errors_away(data, result) <= 0.5


@pytest.mark.parametrize("solver", ["batch", "sgd", "minibatch"])
@pytest.mark.parametrize("noise", [1e-5, 1e-9])
def test_so_does_a_nearly_perfect_fit(solver, noise):
    data = small_effect(5000, 0.5, noise)
    result = Run(problem_of(data), Settings(solver)).finish().result
    assert result.status == "converged"
    assert std_errors_away(data, result) <= 0.5


def test_a_low_loss_with_a_distant_coefficient_is_stopped_and_says_how_far():
    data = small_effect(200_000)
    end = Run(problem_of(data), Settings("sgd", 0.0002, epochs=1)).finish()
    assert end.result.mse < 1.001 * core.fit(data).mse
    assert end.result.status == "stopped"
    assert f"{std_errors_away(data, end.result):.3g} standard errors" in end.result.notes[0]


def test_the_history_holds_the_objectives_loss():
    data = small_effect(200)
    held_out = core.fit(data, validation=0.2).problem.spec.validation
    problem = problem_of(data, validation=held_out, loss="huber", huber_delta=0.5)
    end = Run(problem, Settings("batch", 0.3)).at(3)
    errors = (sm.add_constant(data[["a", "b", "c"]]) @ end.result.coefficients - data["y"]).abs()
    losses = np.where(errors <= 0.5, errors**2, errors - 0.25)
    table = history_table(end)[0]
    for rows, loss, mse in [
        (problem.design.training, end.history.loss, table["training_mse"].values),
        (problem.design.validation, end.history.validation_loss, table["validation_mse"].values),
    ]:
        assert loss[-1] == pytest.approx(losses[rows.indices].mean())
        assert mse[-1] == pytest.approx((errors**2).to_numpy()[rows.indices].mean())


@pytest.mark.parametrize("solver", ["batch", "minibatch", "sgd"])
@pytest.mark.parametrize("loss", ["huber", "absolute"])
def test_huge_outliers_do_not_loosen_a_robust_fit(solver, loss):
    data = small_effect(300)
    data.loc[::15, "y"] += 1e5
    problem = problem_of(data, loss=loss)
    result = Run(problem, Settings(solver)).finish().result
    assert result.status == "converged"
    assert result.coefficients == pytest.approx(problem.minimum.coef, abs=0.03)


def test_another_loss_has_no_closed_form_or_exact_limit_and_fewer_quick_steps():
    data = small_effect(5000)
    squared, huber = (
        Run(problem_of(data, loss=x), Settings("batch")) for x in ("squared", "huber")
    )
    assert squared.plan.last_step > squared.plan.last_iterated
    assert huber.plan.last_step == huber.plan.last_iterated
    assert (squared.plan.is_linear, huber.plan.is_linear) == (True, False)
    assert (squared.is_quick(1), huber.is_quick(1)) == (True, False)


def test_a_run_held_back_by_a_capped_gradient_says_so(monkeypatch):
    monkeypatch.setattr(plan, "_MOST_DEFAULT_STEPS", 1500)
    data = small_effect(50)
    end = Run(problem_of(data.assign(y=data["y"] + 1e6), loss="huber"), Settings("batch")).finish()
    assert end.result.status == "stopped"
    assert hindrance(end.plan, end.step, end.slowdown) is Hindrance.CAPPED_GRADIENT
    assert (advise(end).verdict, advise(end).changes["solver"]) == (Verdict.CRAWLS, "qr")


def heavy_tailed(seed, rows):
    random = np.random.default_rng(seed)
    x = random.uniform(0, 10, rows).round(1)
    return pd.DataFrame({"x": x, "y": (2 + 1.5 * x + 3 * random.standard_t(2, rows)).round(1)})


def least_absolute_line(data):
    """The best line passes through two of the points."""
    pairs = (data.iloc[list(pair)] for pair in combinations(range(len(data)), 2))
    lines = (np.polyfit(pair.x, pair.y, 1) for pair in pairs if pair.x.nunique() == 2)
    return min(lines, key=lambda line: np.abs(np.polyval(line, data.x) - data.y).sum())[::-1]


@pytest.mark.parametrize("solver", ["batch", "minibatch", "sgd"])
@pytest.mark.parametrize(("seed", "rows"), [(112, 20), (11, 60), (15, 60)])
def test_a_converged_absolute_loss_run_lies_on_the_best_line(solver, seed, rows):
    data = heavy_tailed(seed, rows)
    inputs, best = sm.add_constant(data.x), least_absolute_line(data)
    result = Run(problem_of(data, loss="absolute"), Settings(solver)).finish().result
    gaps = inputs @ (result.coefficients - best)
    assert result.status == "converged"
    assert np.sqrt(np.mean(gaps**2)) < 0.05 * np.median(np.abs(inputs @ best - data.y))


def test_a_low_absolute_loss_with_a_distant_slope_is_stopped_and_says_so():
    data = heavy_tailed(112, 20)
    end = Run(problem_of(data, loss="absolute"), Settings("batch", epochs=200)).finish()
    assert end.excess < end.plan.convergence.tolerance
    assert abs(end.result.coefficients[1] - least_absolute_line(data)[1]) > 0.1
    assert end.result.status == "stopped"
    assert "not yet near their best values" in advise(end).sentence


def test_a_run_may_end_anywhere_on_a_flat_minimum_and_says_that_others_fit_as_well():
    data = pd.DataFrame({"x": [0, 0, 1, 1], "y": [1, 3, 4, 8]})
    end = Run(problem_of(data, loss="absolute"), Settings("batch")).finish()
    assert end.result.status == "converged"
    assert advise(end).sentence.endswith("Other coefficients fit equally well.")
