"""One contract for every loss, and Huber loss against independent references."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm
from hypothesis import given, settings
from hypothesis import strategies as st
from numpy.testing import assert_allclose
from scipy.optimize import least_squares, minimize

import core
from core.errors import FitError
from core.model.losses import LOSSES
from core.model.losses.base import Loss
from core.model.objective import minimum
from core.model.selection.cross_validation import split_folds
from core.model.selection.degrees import degree_curve

every_loss = pytest.mark.parametrize("key", LOSSES)


def with_outliers(rows=60, seed=0):
    random = np.random.default_rng(seed)
    a, b = random.normal(1000, 5, rows), random.normal(0, 0.01, rows)
    y = 3 + 2 * a - 300 * b + random.normal(size=rows)
    y[: rows // 10] += 80
    return pd.DataFrame({"w": random.uniform(0.5, 4, rows), "a": a, "b": b, "y": y})


def fit(frame, **options):
    return core.fit(frame, "y", ["a", "b"], **options)


def fit_with(key, **options):
    frame = with_outliers()
    if LOSSES[key].is_binary:
        frame["y"] = (frame["y"] > frame["y"].median()).astype(float)
    return fit(frame, loss=key, **options)


@every_loss
def test_value_slope_curvature_and_exported_code_agree(key):
    loss, random = fit_with(key).loss, np.random.default_rng(1)
    z, y, w = (
        random.normal(0, 5, 200),
        random.integers(0, 2, 200) * 1.0,
        random.uniform(0.1, 3, 200),
    )
    psi = np.array(
        [loss.scalar_gradient(*row, loss.parameter) for row in zip(z, y, w, strict=True)]
    )
    assert psi == pytest.approx(loss.gradient(z, y, w))
    slopes = (loss.value(z + 1e-6, y, w) - loss.value(z - 1e-6, y, w)) / 2e-6
    assert psi == pytest.approx(slopes * loss.gradient_share, abs=1e-5)
    rises = (loss.gradient(z + 1e-6, y, w) - loss.gradient(z - 1e-6, y, w)) / 2e-6
    assert loss.curvature(z, y, w) == pytest.approx(rises, abs=1e-5)
    assert (rises <= w * loss.curvature_bound + 1e-6).all()
    separately = [part(z, y, w) for part in (loss.value, loss.gradient, loss.curvature)]
    assert np.array(loss.derivatives(z, y, w)) == pytest.approx(np.array(separately))
    scaled = (
        loss.value(z * w**0.5, y * w**0.5) if loss.weights_scale_residual else w * loss.value(z, y)
    )
    assert loss.value(z, y, w) == pytest.approx(scaled)
    assert not loss.parameter_name or loss.parameter_name.startswith(f"{key}_")
    names = {"np": np, "z": z, "y": y, loss.parameter_name: loss.parameter}
    assert eval(loss.activation_code, names) == pytest.approx(loss.activation(z))
    names["r"] = loss.activation(z) - y
    assert eval(loss.code, names) == pytest.approx(loss.value(z, y))
    assert eval(loss.psi_code, names) == pytest.approx(loss.gradient(z, y))


@every_loss
@pytest.mark.parametrize(
    "options",
    [
        {},
        {"ridge": 0.3},
        {"lasso": 0.05},
        {"lasso": 0.05, "ridge": 0.1, "weights": "w"},
        {"weights": "w"},
        {"intercept": False},
    ],
)
def test_the_objective_is_least_at_the_minimum_and_its_gradient_is_its_slope(key, options):
    problem = fit_with(key, **options).problem
    objective, best = problem.objective, problem.minimum.shifted
    steps = np.diag(1 / problem.scales(np.eye(len(best))))
    nearby = best + 1e-5 * np.random.default_rng(0).normal(size=(500, len(best))) @ steps
    assert objective.value(nearby).min() >= objective.value(best) * (1 - 1e-14)
    away = best + steps.sum(axis=0)
    assert objective.excess(away) == pytest.approx(objective.value(away) - objective.value(best))
    if problem.penalty.is_smooth:
        rises = objective.value(away + 1e-5 * steps) - objective.value(away - 1e-5 * steps)
        slopes = objective.loss.gradient_share * rises / 2e-5
        assert steps @ objective.gradient(away) == pytest.approx(slopes, rel=1e-4)


def rlm(frame):
    """statsmodels, with the scale estimate of R's MASS::rlm."""
    model = sm.RLM(frame["y"], sm.add_constant(frame[["a", "b"]]), M=sm.robust.norms.HuberT(1.345))
    model._estimate_scale = lambda residuals, *_: np.median(np.abs(residuals)) / 0.6745
    return model.fit(conv="coefs", tol=1e-13, maxiter=2000)


@settings(max_examples=15, deadline=None, derandomize=True)
@given(st.integers(20, 300), st.integers(0, 10**6))
def test_huber_matches_statsmodels(rows, seed):
    frame = with_outliers(rows, seed)
    theirs, ours = rlm(frame), fit(frame, loss="huber")
    assert ours.coefficients == pytest.approx(theirs.params.to_numpy(), rel=1e-7)
    assert ours.problem.objective.loss.parameter == pytest.approx(1.345 * theirs.scale, rel=1e-7)


def test_huber_matches_the_published_rlm_fit_of_the_stack_loss_data():
    """Venables and Ripley's MASS::rlm(stack.loss ~ ., stackloss), which prints four decimals."""
    frame = sm.datasets.stackloss.load_pandas().data
    found = core.fit(frame, "STACKLOSS", loss="huber").coefficients
    assert found == pytest.approx([-41.0265, 0.8294, 0.9261, -0.1278], abs=1e-4)


def test_huber_with_a_given_delta_weights_and_ridge_matches_a_general_minimiser():
    frame, delta, ridge = with_outliers(), 2.0, 0.2
    x, shares = frame[["a", "b"]].to_numpy(), frame["w"].to_numpy() / frame["w"].mean()
    means = np.average(x, axis=0, weights=shares)
    deviations = np.sqrt(np.average((x - means) ** 2, axis=0, weights=shares))
    z, y = (x - means) / deviations, frame["y"].to_numpy() - 2000

    def objective(w):
        sizes = np.abs(np.sqrt(shares) * (w[0] + z @ w[1:] - y))
        losses = np.where(sizes <= delta, sizes**2, 2 * delta * sizes - delta**2)
        return losses.mean() + ridge * w[1:] @ w[1:]

    best = minimize(objective, np.zeros(3), method="Nelder-Mead", tol=1e-12).x
    found = fit(frame, loss="huber", huber_delta=delta, weights="w", ridge=ridge).coefficients
    assert found[1:] == pytest.approx(best[1:] / deviations, rel=1e-6)


@pytest.mark.parametrize("y", [[1, 3, 5, 7, 9, 11, 13], [1, 3, 5, 70, 9, 11, 13]])
def test_huber_finds_a_line_that_most_rows_lie_on_exactly(y):
    result = core.fit(pd.DataFrame({"x": range(7), "y": y}), "y", "x", loss="huber")
    assert result.coefficients == pytest.approx([1, 2], abs=1e-7)


@settings(max_examples=150, deadline=None, derandomize=True)
@given(st.integers(3, 9), st.integers(0, 10**6), st.sampled_from([0, 6]))
def test_huber_settles_on_tiny_tables(rows, seed, decimals):
    random = np.random.default_rng(seed)
    x, y = np.arange(rows), (3 * random.standard_t(1, rows)).round(decimals)
    result = core.fit(pd.DataFrame({"x": x, "y": y}), "y", "x", loss="huber")
    errors, delta = result.coefficients @ [x**0, x] - y, result.loss.parameter
    rounding = 1e-11 * max(np.abs(y).max(), 1)
    assert delta == pytest.approx(1.345 / 0.6745 * np.median(np.abs(errors)), abs=10 * rounding)
    assert [x**0, x] @ errors.clip(-delta, delta) == pytest.approx(0, abs=1e-7 * delta + rounding)


def test_huber_errors_are_withheld_when_most_rows_lie_on_the_fit():
    frame = pd.DataFrame({"x": range(7), "y": [1, 3, 5, 70, 9, 11, 13]})
    result = core.fit(frame, "y", "x", loss="huber")
    assert np.isnan(result.std_errors).all()
    assert "noise cannot be estimated" in result.why_no_inference


@pytest.mark.parametrize("key", ["huber", "absolute"])
@pytest.mark.parametrize("wild", [1e9, 1e15, 1e40])
def test_a_robust_fit_ignores_how_wild_an_outlier_is(key, wild):
    frames = [with_outliers(61), with_outliers(61)]
    frames[0].loc[0, "y"], frames[1].loc[0, "y"] = 1e4, wild
    assert_allclose(*(fit(frame, loss=key).coefficients for frame in frames), rtol=1e-7)


def test_huber_with_a_tiny_delta_is_absolute_loss():
    frame = with_outliers(501)
    nearly = fit(frame, loss="huber", huber_delta=1e-9).coefficients
    assert_allclose(nearly, fit(frame, loss="absolute").coefficients, rtol=1e-7)


def test_huber_from_a_sample_matches_statsmodels(monkeypatch):
    monkeypatch.setattr(minimum, "_SAMPLE_ROWS", 1000)
    frame = with_outliers(10_000)
    result = fit(frame, loss="huber")
    assert result.problem.minimisation.is_large
    assert_allclose(result.coefficients, rlm(frame).params, rtol=1e-7)


@pytest.mark.parametrize("key", ["huber", "absolute"])
def test_a_robust_fit_names_its_outliers_and_the_least_squares_fit(key):
    frame = with_outliers()
    result = fit(frame, loss=key, weights="w", ridge=1e-4)
    assert result.row_weights[:6].max() < 0.1 < result.row_weights[6:].min()
    assert result.row_weights.max() == 1
    assert (result.row_weights[6:] == 1).mean() > 0.7
    ordinary = fit(frame, weights="w")
    assert_allclose(result.least_squares_fit.coefficients, ordinary.coefficients)
    assert ordinary.least_squares_fit is ordinary.row_weights is None


def test_standardised_coefficients_are_those_of_standardised_columns():
    frame = with_outliers().assign(c=lambda f: f.b**2, d=lambda f: f.a**2)
    standard = (frame - frame.mean()) / frame.std()
    expected = core.fit(standard, "y", [*"adbc"]).coefficients[1:]
    assert_allclose(fit(frame, degree=2).std_coefficients, [np.nan, *expected], rtol=1e-7)
    logistic = fit_with("logistic")
    assert_allclose(logistic.std_coefficients[1:], logistic.coefficients[1:] * frame[[*"ab"]].std())


@every_loss
@pytest.mark.parametrize("intercept", [True, False])
@pytest.mark.parametrize("value", [0.0, 5.0])
def test_constant_inputs_are_left_out(key, intercept, value):
    frame = pd.DataFrame({"a": value, "b": value, "y": [0, 1, 1, 0, 1]})
    found = fit(frame, loss=key, intercept=intercept).to_dict()
    assert found["coefficients"][-1] is None


def test_huber_leaves_out_a_dependent_term():
    frame = with_outliers().assign(c=lambda f: 2 * f["a"])
    found = core.fit(frame, "y", ["a", "b", "c"], loss="huber").coefficients
    assert found[:3] == pytest.approx(fit(frame, loss="huber").coefficients, rel=1e-7)
    assert np.isnan(found[3])


@pytest.mark.parametrize("folds", [4, "loo"])
def test_cross_validation_refits_with_the_same_loss(folds):
    frame, squares = with_outliers(30), []
    for part in split_folds(30, 30 if folds == "loo" else folds, 0):
        left_out = frame.iloc[part]
        coef = rlm(frame.drop(index=part)).params.to_numpy()
        squares += list((coef[0] + left_out[["a", "b"]] @ coef[1:] - left_out["y"]) ** 2)
    found = core.cross_validate(fit(frame, loss="huber"), folds)
    assert found.score.mse == pytest.approx(np.mean(squares))


def test_the_degree_curve_refits_with_the_same_loss():
    frame = with_outliers()
    huber = {"loss": "huber", "huber_delta": 1.5}
    curve = degree_curve(core.fit(frame, "y", "a", **huber).problem)
    squared = core.fit(frame, "y", "a", degree=2, **huber)
    assert curve.training[1] == pytest.approx(squared.training_loss)


def test_least_squares_statistics_are_withheld_under_huber_loss():
    result = fit(with_outliers(), loss="huber")
    found = result.to_dict()
    assert found["aic"] is found["f_statistic"] is None
    assert "normally distributed errors" in result.why_no_prediction_interval


@pytest.mark.parametrize(
    "options",
    [{"loss": "hinge"}, {"loss": "huber", "huber_delta": 0}, {"loss": "huber", "solver": "normal"}],
)
def test_what_cannot_be_fitted_is_refused(options):
    with pytest.raises(FitError):
        fit(with_outliers(), **options)


class SoftLoss(Loss):
    """2·(√(1 + r²) − 1), which SciPy calls soft_l1."""

    key = label = name = mean_name = exact_method = "soft"
    weights_scale_residual = False

    def value(self, z, y, weights=1.0):
        return 2 * weights * (np.hypot(1, z - y) - 1)

    def gradient(self, z, y, weights=1.0):
        return weights * (z - y) / np.hypot(1, z - y)

    def curvature(self, z, y, weights=1.0):
        return weights / np.hypot(1, z - y) ** 3

    @staticmethod
    def scalar_gradient(z, y, weight, parameter):
        return weight * (z - y) / (1 + (z - y) ** 2) ** 0.5


def test_a_new_smooth_loss_needs_no_solver_of_its_own(monkeypatch):
    monkeypatch.setitem(LOSSES, "soft", SoftLoss)
    frame = with_outliers()
    problem = fit(frame).problem
    found = problem.with_spec(replace(problem.spec, loss="soft")).minimum.coef
    x = np.column_stack([np.ones(len(frame)), frame.a - 1000, frame.b])
    tight = dict.fromkeys(["ftol", "xtol", "gtol"], 1e-15)
    theirs = least_squares(
        lambda w: x @ w - frame.y, [2000, 0, 0], lambda _: x, loss="soft_l1", **tight
    )
    assert_allclose(found[1:], theirs.x[1:], rtol=1e-6)
