"""The lasso and the elastic net against glmnet, scikit-learn and their optimality conditions."""

import json
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from sklearn.linear_model import ElasticNet, Lasso

import core
from core.model.algebra.lasso import LassoSolver
from core.model.penalty import Penalty

FOLDER = Path(__file__).parent / "glmnet_reference"
ROWS = pd.read_csv(FOLDER / "rows.csv")
GLMNET = json.loads((FOLDER / "values.json").read_text("utf-8"))
PLAIN = ["x", "huge", "tiny", "noise", "g"]
WIDE = ROWS[:6].assign(**{f"x{power}": ROWS.x[:6] ** power for power in range(2, 6)})
CASES = {
    "plain": (ROWS, "y", PLAIN, {"lasso": 1.5}),
    "weighted": (ROWS, "y", PLAIN, {"lasso": 0.8, "weights": "w"}),
    "curved": (ROWS, "y", ["x", "g"], {"lasso": 0.3, "degree": 3, "interactions": [("x", "g")]}),
    "no_intercept": (ROWS, "y", PLAIN[:4], {"lasso": 2, "intercept": False, "weights": "w"}),
    "wide": (WIDE, "y", [*PLAIN[:4], "x2", "x3", "x4", "x5"], {"lasso": 0.5}),
    "logistic": (ROWS, "won", PLAIN, {"lasso": 0.03, "weights": "w"}),
    "logistic_ridge": (ROWS, "won", PLAIN, {"ridge": 0.05}),
    "logistic_net": (ROWS, "won", PLAIN, {"lasso": 0.02, "ridge": 0.01}),
}


def made(rows, inputs, seed=0):
    """Correlated inputs on scales from 1e-6 to 1e6, far from zero."""
    random = np.random.default_rng(seed)
    z = random.normal(size=(rows, inputs)) + random.normal(size=(rows, 1))
    y = z[:, :3] @ [2.0, -1.0, 0.5] + random.normal(size=rows)
    x = (z + 100) * 10.0 ** random.integers(-6, 7, inputs)
    return x, y, pd.DataFrame(x).add_prefix("x").assign(y=y)


@pytest.mark.parametrize("name", CASES)
def test_coefficients_and_zeros_match_glmnet(name):
    frame, target, features, options = CASES[name]
    found = core.fit(frame, target, features, **options).coefficients
    np.testing.assert_allclose(found, GLMNET[name], rtol=1e-6, atol=0)


@pytest.mark.parametrize(("rows", "inputs"), [(80, 10), (20, 60)])
@pytest.mark.parametrize(("lasso", "ridge"), [(0.5, 0), (0.02, 0), (0.2, 0.3)])
def test_coefficients_and_zeros_match_scikit_learn(rows, inputs, lasso, ridge):
    x, y, frame = made(rows, inputs)
    alpha = lasso / 2 + ridge
    peer = ElasticNet(alpha, l1_ratio=lasso / 2 / alpha, tol=1e-14, max_iter=10**6)
    peer.fit(x / x.std(axis=0), y)
    found = core.fit(frame, "y", lasso=lasso, ridge=ridge).coefficients
    wanted = [peer.intercept_, *peer.coef_ / x.std(axis=0)]
    np.testing.assert_allclose(found, wanted, rtol=1e-6, atol=0)


def test_of_two_copies_the_first_takes_all_and_a_constant_nothing():
    x, y, frame = made(50, 3)
    frame = frame.assign(copy=-3.7 * frame.x0, constant=0.1)
    found = core.fit(frame, "y", ["x0", "x1", "x2", "copy", "constant"], lasso=0.1).coefficients
    peer = Lasso(0.05, tol=1e-14, max_iter=10**6).fit(x / x.std(axis=0), y)
    np.testing.assert_allclose(found[1:], [*peer.coef_ / x.std(axis=0), 0, 0], rtol=1e-7, atol=0)


@pytest.mark.parametrize("lasso", [1, 1e-2, 1e-4, 1e-6])
def test_powers_of_a_year_keep_exact_zeros(lasso):
    year = np.arange(1960.0, 2021)
    y = 0.013 * (year - 1950) ** 2 + np.sin(year)
    result = core.fit(pd.DataFrame({"t": year, "y": y}), "y", ["t"], degree=4, lasso=lasso)
    powers = year[:, None] ** np.arange(1, 5)
    weights = result.coefficients[1:] * powers.std(axis=0)
    z = (powers - powers.mean(axis=0)) / powers.std(axis=0)
    slopes = 2 * z.T @ (y - y.mean() - z @ weights) / len(y)
    assert 0 < np.count_nonzero(weights) < 4
    active = weights != 0
    np.testing.assert_allclose(slopes[active], lasso * np.sign(weights[active]), rtol=1e-4)
    assert (np.abs(slopes) <= lasso * (1 + 1e-4)).all()


def test_a_large_penalty_leaves_the_mean():
    _, y, frame = made(30, 4)
    found = core.fit(frame, "y", lasso=1e30).coefficients
    assert found.tolist() == [pytest.approx(y.mean()), 0, 0, 0, 0]


@settings(max_examples=150)
@given(
    st.integers(0, 2**32),
    st.integers(1, 12),
    st.integers(1, 16),
    st.sampled_from(["normal", "binary", "low rank", "nearly alike"]),
    st.booleans(),
)
def test_every_point_of_a_path_is_optimal(seed, rows, inputs, kind, has_start):
    random = np.random.default_rng(seed)
    a, y = random.normal(size=(rows, inputs)), random.normal(size=rows)
    if kind == "binary":
        a, y = (a > 0).astype(float), y.round()
    elif kind == "low rank":
        a = a[:, :2] @ random.integers(-2, 3, size=(min(inputs, 2), inputs))
    elif kind == "nearly alike":
        a = a[:, :1] + a * 10.0 ** random.integers(-14, -2)
    start = random.normal(size=inputs) * (random.random(inputs) < 0.4) if has_start else None
    thresholds = np.geomspace(10, 1e-4, 25) if seed % 2 else 10 ** random.uniform(-4, 1, 4)
    for threshold, u in zip(thresholds, LassoSolver(a, y, start).path(thresholds), strict=True):
        # Columns that agree to 11 digits count as copies.
        slopes, slack = a.T @ (y - a @ u), 1e-10 * (1 + np.abs(u).sum())
        assert (np.abs(slopes) <= threshold + slack).all()
        assert (np.abs(slopes - threshold * np.sign(u))[u != 0] <= slack).all()


def test_the_code_and_the_proximal_step_agree_with_the_value():
    penalty = Penalty(0.3, np.array([0.0, 2.0, 0.5]), lasso=0.8)
    coef = np.array([7.0, -1.5, 0.02])
    names = {"np": np, "w": (coef * penalty.scales)[1:], **penalty.strengths}
    assert eval(penalty.code("w"), names) == pytest.approx(penalty.value(coef))
    assert penalty.value(coef) == pytest.approx(0.3 * (9 + 1e-4) + 0.8 * 3.01)
    assert penalty.proximal(coef, 0.5, standardised=False).tolist() == [7, pytest.approx(-1.1), 0]
    assert penalty.label == "elastic net, λ = 0.3 and 0.8"
