"""Values recorded from R by r_reference/record_losses.R; losses.json names the versions."""

import json
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose

import core

FOLDER = Path(__file__).parent / "r_reference"
ROWS = pd.read_csv(FOLDER / "losses.csv")
RECORDED = json.loads((FOLDER / "losses.json").read_text())
MODELS = {
    "plain": {"features": ["x", "z"]},
    "counts": {"features": ["x", "z", "g"], "weights": "w"},
    "fractions": {"features": ["x", "z", "g"], "weights": "v"},
    "crossed": {"features": ["x", "g"], "interactions": [("x", "g")]},
    "powers": {"features": ["x", "z"], "degree": 2},
    "scaling": {"features": ["far", "tiny", "x"], "log": ["x"]},
    "no_intercept": {"features": ["x", "g"], "intercept": False, "weights": "w"},
    "dependent": {"features": ["x", "twice", "z"]},
}


def assert_recorded(found, recorded):
    for key, expected in recorded.items():
        flat = np.array(found[key], dtype=float).ravel()
        # R's tables have no place for a term that was left out.
        flat = flat[~np.isnan(flat)] if key != "odds_ratios" else flat[np.isfinite(flat)]
        expected = [value for value in np.ravel(expected).tolist() if value != "Inf"]
        assert_allclose(flat, np.array(expected, float), rtol=1e-7, err_msg=key)


@pytest.mark.parametrize("name", RECORDED["logistic"])
def test_logistic_regression_matches_glm(name):
    found = core.fit(ROWS, "passed", **MODELS[name]).to_dict()
    found["hc3"] = core.fit(ROWS, "passed", **MODELS[name], robust_errors=True).std_errors
    assert (found["loss"], found["positive"], found["test_statistic"]) == ("logistic", "yes", "z")
    assert_recorded(found, RECORDED["logistic"][name])


@pytest.mark.parametrize("name", RECORDED["huber"])
def test_huber_loss_matches_rlm(name):
    result = core.fit(ROWS, "y", **MODELS[name], loss="huber")
    assert_recorded(result.to_dict() | {"row_weights": result.row_weights}, RECORDED["huber"][name])


@pytest.mark.parametrize("name", RECORDED["absolute"])
def test_absolute_loss_matches_rq(name):
    result = core.fit(ROWS, "y", **MODELS[name], loss="absolute")
    recorded = RECORDED["absolute"][name]
    assert result.training_loss == pytest.approx(recorded["training_loss"], rel=1e-10)
    if not result.problem.has_flat_minimum:
        assert_allclose(result.coefficients, recorded["coefficients"], rtol=1e-9)


@pytest.mark.parametrize("recorded", RECORDED["penalised"])
def test_penalised_logistic_regression_matches_glmnet(recorded):
    penalty = {name: recorded[name] for name in ("ridge", "lasso")}
    result = core.fit(ROWS, "passed", ["x", "z", "g", "far", "tiny"], weights="v", **penalty)
    assert_allclose(result.coefficients, recorded["coefficients"], rtol=1e-7)
