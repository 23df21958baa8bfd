"""Absolute loss against scikit-learn and the conditions for a minimum."""

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from numpy.testing import assert_allclose
from sklearn.linear_model import QuantileRegressor

import core
from core.model.objective import absolute


def table(rows, seed=0):
    random = np.random.default_rng(seed)
    frame = pd.DataFrame(random.normal(size=(rows, 3)), columns=[*"abc"])
    y = 1 + 2 * frame.a - frame.b + random.standard_t(1, rows)
    return frame.assign(w=random.uniform(0.2, 5, rows), y=y)


def fit(frame, features="abc", **options):
    return core.fit(frame, "y", list(features), loss="absolute", **options)


def quantile_regression(frame, alpha=0.0):
    """On standardised inputs. Its loss is half the absolute error."""
    x = frame[[*"abc"]].to_numpy()
    scales = np.sqrt(np.cov(x.T, aweights=frame.w, ddof=0).diagonal())
    model = QuantileRegressor(alpha=alpha).fit(x / scales, frame.y, frame.w)
    return np.array([model.intercept_, *model.coef_ / scales])


@settings(max_examples=40, deadline=None, derandomize=True)
@given(st.integers(5, 200), st.integers(0, 10**6), st.sampled_from([0.0, 0.02, 0.3]))
def test_it_matches_scikit_learn_whatever_the_units(rows, seed, lasso):
    frame = table(rows, seed)
    theirs = quantile_regression(frame, lasso / 2)
    rescaled = frame.assign(a=frame.a * 1e9, b=frame.b * 1e-9, y=frame.y * 1e-5)
    ours = fit(rescaled, weights="w", lasso=lasso).coefficients * [1e5, 1e14, 1e-4, 1e5]
    assert_allclose(ours, theirs, rtol=1e-8, atol=1e-11)
    assert list(ours == 0) == list(np.abs(theirs) < 1e-12)


def test_ridge_balances_the_pulls_of_the_rows():
    frame, ridge = table(101), 0.05
    x = np.column_stack([np.ones(101), frame[[*"abc"]]])
    coef = fit(frame, ridge=ridge).coefficients
    errors = x @ coef - frame.y.to_numpy()
    is_exact = np.abs(errors) < 1e-10
    pull = np.sign(errors)[~is_exact] @ x[~is_exact] + 2 * ridge * 101 * x.var(axis=0) * coef
    shares = np.linalg.lstsq(x[is_exact].T, -pull)[0]
    assert_allclose(shares @ x[is_exact], -pull, atol=1e-7)
    assert np.abs(shares).max() <= 1


@pytest.mark.parametrize("kind", ["plain", "ties", "rare level", "sorted", "lasso", "ridge"])
def test_reducing_many_rows_changes_nothing(monkeypatch, kind):
    frame = table(8000).assign(g=["rare"] * 3 + ["usual"] * 7997)
    if kind == "ties":
        frame = frame.assign(a=frame.a.round(), b=frame.b.round(), y=frame.y.round())
    if kind == "sorted":
        frame = frame.assign(y=frame.y + frame.a**3).sort_values("y")
    options = {"weights": "w"} | ({kind: 0.05} if kind in ("lasso", "ridge") else {})
    features = "abg" if kind == "rare level" else "abc"
    reduced = fit(frame, features, **options)
    monkeypatch.setattr(absolute, "_FEWEST_TO_REDUCE", 10**9)
    assert_allclose(reduced.coefficients, fit(frame, features, **options).coefficients, atol=1e-9)


def test_a_minimum_that_is_not_unique_is_said_to_be_so():
    frame = pd.DataFrame({"g": [*"aaabbbb"], "y": [1, 2, 9, 10, 11, 15, 30]})
    result = fit(frame, "g")
    assert result.coefficients[0] == pytest.approx(2, rel=1e-13)
    assert 11 <= result.coefficients.sum() <= 15
    assert any("not unique" in note for note in result.notes)
    assert not fit(frame[:-1], "g").notes


def test_standard_errors_are_withheld():
    found = fit(table(50)).to_dict()
    assert found["std_errors"] == [None] * 4
    assert any("absolute loss" in note and "standard errors" in note for note in found["notes"])


@pytest.mark.parametrize("share", [0.45, 0.55, 0.7, 0.95])
@pytest.mark.parametrize("options", [{}, {"weights": "w"}, {"lasso": 0.01}, {"ridge": 0.01}])
def test_many_tied_targets_give_the_fit_of_all_the_rows(monkeypatch, share, options):
    frame = table(8000, 3).assign(c=np.where(np.arange(8000) % 1700, "usual", "rare"))
    is_tied = (frame.a + frame.w).rank(pct=True) < share
    frame["y"] = frame.y.where(~is_tied | (frame.c == "rare"), 2.5)
    reduced = fit(frame, **options)
    monkeypatch.setattr(absolute, "_FEWEST_TO_REDUCE", 10**9)
    whole = fit(frame, **options)
    assert_allclose(reduced.training_loss, whole.training_loss, rtol=1e-10)
    assert_allclose(reduced.coefficients[:3], whole.coefficients[:3], atol=1e-7)


def test_tied_targets_are_solved_in_groups(monkeypatch):
    frame, sizes, solved = table(20_000), [], absolute._solved

    def counted(task, rows, sums=None):
        sizes.append(rows.count)
        return solved(task, rows, sums)

    monkeypatch.setattr(absolute, "_solved", counted)
    found = fit(frame.assign(y=frame.y.where(frame.w > 3.6, 2.5)))
    assert_allclose(found.coefficients, [2.5, 0, 0, 0], atol=1e-12)
    assert max(sizes) < 2000
