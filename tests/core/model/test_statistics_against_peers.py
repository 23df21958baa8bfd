"""Seeded random problems against statsmodels and scikit-learn, following R where they differ."""

import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm
from hypothesis import given, settings
from hypothesis import strategies as st
from numpy.testing import assert_allclose
from sklearn.linear_model import Ridge
from sklearn.preprocessing import StandardScaler

import core
from core.model.diagnostics import Diagnostics
from core.present.plots.trend import trend


def random_frame(seed, rows):
    random = np.random.default_rng(seed)
    frame = pd.DataFrame(
        {
            "x": random.uniform(1, 6, rows),
            "z": random.normal(3, 2, rows),
            "g": random.permutation(np.resize(list("cab"), rows)),
            "w": random.uniform(0.2, 5, rows),
        }
    )
    noise = random.normal(0, 0.1, rows) * frame.x
    y = np.exp(1 + 0.2 * frame.x - 0.05 * frame.z + 0.3 * (frame.g == "b") + noise)
    return frame.assign(y=y, both=frame.x - 2 * frame.z)


def column_of(frame, term):
    """A term's values, worked out from its name alone."""
    values = np.ones(len(frame))
    for factor in term.split(":") if term != "Intercept" else ():
        name, _, power = factor.partition("^")
        if "[" in name:
            base = frame[name[0]] == name[2:-1]
        else:
            base = np.log(frame[name[3:-1]]) if name.startswith("ln(") else frame[name]
        values = values * base.to_numpy(float) ** int(power or 1)
    return values


@st.composite
def models(draw):
    features = draw(st.permutations(["x", "z", "g"]))[: draw(st.integers(1, 3))]
    pairs = [(a, b) for a in features for b in features if a < b]
    options = {
        "features": features,
        "interactions": [pair for pair in pairs if draw(st.booleans())],
        "log": [name for name in ("x", "y") if name in (*features, "y") and draw(st.booleans())],
        "degree": draw(st.integers(1, 2)),
        "intercept": draw(st.booleans()),
        "weights": draw(st.sampled_from([None, "w"])),
    }
    if {"x", "z"} <= {*features} and draw(st.booleans()):
        features.append("both")
    # The larger table is summarised through its Gram matrix.
    return random_frame(
        draw(st.integers(0, 999)), draw(st.sampled_from([45, 45, 45, 12_000]))
    ), options


def peer(frame, result):
    """statsmodels' fit of the kept terms, each row multiplied by the root of its weight."""
    spec = result.problem.spec
    x = np.column_stack([column_of(frame, term) for term in result.terms])
    ranks = [0, *(np.linalg.matrix_rank(x[:200, : end + 1]) for end in range(x.shape[1]))]
    kept = np.diff(ranks) > 0
    y, weights = column_of(frame, result.problem.terms.target.name), frame.w ** bool(spec.weights)
    return sm.WLS(y, x[:, kept], weights.to_numpy(), hasconst=spec.intercept).fit(), kept


@given(models())
def test_the_summary(model):
    frame, options = model
    result = core.fit(frame, "y", **options)
    found, (theirs, kept) = result.to_dict(), peer(frame, result)
    assert [value is not None for value in found["coefficients"]] == list(kept)
    for key, expected in {
        "coefficients": theirs.params,
        "std_errors": theirs.bse,
        "t_values": theirs.tvalues,
        "p_values": theirs.pvalues,
        "confidence_intervals": theirs.conf_int(),
    }.items():
        ours = np.array(found[key], dtype=float)[kept]
        assert_allclose(ours, expected, rtol=1e-7, atol=1e-300, err_msg=key)
    for key, expected in {
        "r2": theirs.rsquared,
        "adjusted_r2": theirs.rsquared_adj,
        "residual_std_error": theirs.scale**0.5,
        "f_statistic": theirs.fvalue,
        "f_p_value": theirs.f_pvalue,
        "df_model": theirs.df_model,
        "df_residual": theirs.df_resid,
        "log_likelihood": theirs.llf,
        # R counts the variance as a parameter; statsmodels does not.
        "aic": theirs.aic + 2,
        "bic": theirs.bic + np.log(len(frame)),
        "condition_number": np.linalg.cond(theirs.model.wexog),
    }.items():
        assert_allclose(found[key], expected, rtol=1e-7, atol=1e-300, err_msg=key)


@settings(max_examples=30)
@given(models())
def test_robust_errors_and_influence(model):
    frame, options = model
    result = core.fit(frame, "y", **options, robust_errors=True)
    weighted, kept = peer(frame, result)
    theirs = sm.OLS(weighted.model.wendog, weighted.model.wexog).fit()
    leverage = np.square(np.linalg.qr(theirs.model.exog)[0]).sum(axis=1)
    checks, influence = Diagnostics.of(result), theirs.get_influence()
    assert_allclose(checks.fitted, weighted.fittedvalues, atol=1e-8)
    assert_allclose(checks.leverage, leverage, rtol=1e-7)
    assert_allclose(checks.standardised, influence.resid_studentized_internal, atol=1e-8)
    assert_allclose(checks.cooks_distance, influence.cooks_distance[0], rtol=1e-7, atol=1e-12)
    # statsmodels forms a square matrix of all the rows for HC3.
    moves = theirs.model.pinv_wexog * theirs.resid / (1 - leverage)
    assert_allclose(result.std_errors[kept], np.linalg.norm(moves, axis=1), rtol=1e-7)
    if len(frame) < 100:
        robust, ours = theirs.get_robustcov_results("HC3", use_t=True), result.uncertainty
        assert_allclose(ours.p_values[kept], robust.pvalues, rtol=1e-7)
        assert_allclose(ours.intervals.T[kept], robust.conf_int(), rtol=1e-7)


@settings(max_examples=30)
@given(models())
def test_anova_and_vif_against_one_fit_each(model):
    frame, options = model
    result = core.fit(frame, "y", **options)
    theirs, kept = peer(frame, result)
    x, y, start = theirs.model.wexog, theirs.model.wendog, int(options["intercept"])

    def unexplained(values, columns):
        return np.square(values - columns @ np.linalg.lstsq(columns, values)[0]).sum()

    lines = result.goodness.anova[:-1]
    ends = np.cumsum([start, *(line.degrees for line in lines)])
    gains = -np.diff([unexplained(y, x[:, :end]) for end in ends])
    assert_allclose([line.sum_of_squares for line in lines], gains, atol=1e-11 * (y @ y))
    inflations = [
        unexplained(x[:, j], x[:, :start]) / unexplained(x[:, j], np.delete(x, j, axis=1))
        for j in range(start, x.shape[1])
    ]
    assert_allclose(result.collinearity.inflations[kept][start:], inflations, rtol=1e-7)


def test_the_standardised_condition_number_is_that_of_the_correlations():
    frame = random_frame(1, 50)
    found = core.fit(frame, "y", ["x", "both", "w"]).collinearity.scaled_condition
    assert found == pytest.approx(np.linalg.cond(frame[["x", "both", "w"]].corr()) ** 0.5)


def test_the_condition_number_of_many_terms():
    values = np.random.default_rng(5).normal(size=(600, 451))
    found = core.fit(pd.DataFrame(values)).collinearity.condition
    assert found == pytest.approx(np.linalg.cond(sm.add_constant(values[:, :-1])), rel=1e-7)


def ridge_of_scikit_learn(frame, result):
    spec = result.problem.spec
    x = np.column_stack([column_of(frame, term) for term in result.terms[spec.intercept :]])
    weights = frame[spec.weights] if spec.weights else np.ones(len(frame))
    scales = StandardScaler().fit(x, sample_weight=weights).scale_
    ridge = Ridge(spec.ridge * weights.sum(), fit_intercept=spec.intercept, solver="svd")
    ridge.fit(x / scales, column_of(frame, result.problem.terms.target.name), weights)
    return [ridge.intercept_] * spec.intercept + list(ridge.coef_ / scales)


@given(models(), st.sampled_from([1e-4, 0.1, 30]), st.sampled_from(["qr", "normal", "pinv"]))
def test_ridge_solved_exactly(model, ridge, solver):
    frame, options = model
    result = core.fit(frame, "y", **options, ridge=ridge, solver=solver)
    assert_allclose(result.coefficients, ridge_of_scikit_learn(frame, result), rtol=1e-7)


@pytest.mark.parametrize("intercept", [True, False])
@pytest.mark.parametrize("weights", [None, "w"])
@pytest.mark.parametrize("solver", ["batch", "minibatch", "sgd"])
def test_ridge_by_descent(solver, weights, intercept):
    frame = random_frame(2, 60)
    options = {"weights": weights, "intercept": intercept, "ridge": 0.5, "solver": solver}
    result = core.fit(frame, "y", ["x", "z", "g"], **options)
    expected = np.array(ridge_of_scikit_learn(frame, result))
    assert result.status == "converged"
    if solver == "batch":
        assert_allclose(result.coefficients, expected, rtol=1e-5)
    x = np.column_stack([column_of(frame, term) for term in result.terms])
    # A noisy run stops near the minimum, not on it.
    assert np.sqrt(np.mean((x @ (result.coefficients - expected)) ** 2)) < 0.04 * frame.y.std()


@pytest.fixture
def wide():
    values = np.random.default_rng(3).normal(2, 1, (8, 21))
    return pd.DataFrame(values, columns=[*(f"x{j}" for j in range(20)), "y"])


def test_more_inputs_than_rows_with_pinv(wide):
    found = core.fit(wide, solver="pinv").to_dict()
    expected = np.linalg.pinv(sm.add_constant(wide.drop(columns="y"))) @ wide.y
    assert_allclose(found["coefficients"], expected, atol=1e-12)
    assert found["std_errors"] == found["vif"] == [None] * 21


@pytest.mark.parametrize("solver", ["qr", "normal", "pinv", "batch"])
def test_more_inputs_than_rows_with_ridge(wide, solver):
    result = core.fit(wide, solver=solver, ridge=0.2)
    assert_allclose(result.coefficients, ridge_of_scikit_learn(wide, result), rtol=1e-5)
    assert result.to_dict()["p_values"] == [None] * 21


@pytest.mark.parametrize("solver", ["batch", "minibatch", "sgd"])
def test_more_inputs_than_rows_by_descent(wide, solver):
    result = core.fit(wide, solver=solver)
    assert result.status == "converged"
    assert result.mse < 1e-5 * wide.y.var()
    assert any("not unique" in note for note in result.to_dict()["notes"])


def test_the_trend_is_lowess():
    frame = random_frame(4, 90)
    places, values = trend(frame.x.to_numpy(), frame.y.to_numpy())
    assert_allclose(values, sm.nonparametric.lowess(frame.y, frame.x, it=0, xvals=places))
