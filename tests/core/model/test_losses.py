"""One contract for every loss, and Huber loss against independent references."""

import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.optimize import minimize

import core
from core.errors import FitError
from core.model.losses import LOSSES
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
    curve = degree_curve(core.fit(frame, "y", "a", loss="huber").problem)
    assert curve.training[1] == pytest.approx(core.fit(frame, "y", "a", loss="huber", degree=2).mse)


def test_least_squares_statistics_are_withheld_under_huber_loss():
    result = fit(with_outliers(), loss="huber")
    found = result.to_dict()
    assert found["aic"] is found["f_statistic"] is None
    assert "normal errors" in result.why_no_prediction_interval


@pytest.mark.parametrize(
    "options",
    [{"loss": "hinge"}, {"loss": "huber", "huber_delta": 0}, {"loss": "huber", "solver": "normal"}],
)
def test_what_cannot_be_fitted_is_refused(options):
    with pytest.raises(FitError):
        fit(with_outliers(), **options)
