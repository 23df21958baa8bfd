"""Values recorded from R by r_reference/record.R; values.json names the version."""

import json
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose

import core
from core.model.diagnostics import Diagnostics
from core.model.selection.comparison import Comparison

FOLDER = Path(__file__).parent / "r_reference"
ROWS = pd.read_csv(FOLDER / "rows.csv")
RECORDED = json.loads((FOLDER / "values.json").read_text())
MODELS = {
    "plain": {"features": ["x", "z"]},
    "few": {"features": ["x"]},
    "weighted": {"features": ["x", "g"], "weights": "w"},
    "powers": {"features": ["x", "z"], "degree": 2},
    "logs": {"features": ["x", "z"], "log": ["x", "y"]},
    "crossed": {"features": ["x", "g", "h"], "interactions": [("x", "g"), ("g", "h")]},
    "no_intercept": {
        "features": ["x", "g", "h"],
        "interactions": [("x", "g")],
        "intercept": False,
        "weights": "w",
    },
    "dependent": {"features": ["x", "twice", "z"]},
}
PER_ROW = ("residuals", "leverage", "standardised", "cooks_distance", "normal_quantiles")


def fit(name, **options):
    return core.fit(ROWS.head(8) if name == "few" else ROWS, "y", **MODELS[name], **options)


def held(values):
    """R's tables have no place for a term that was left out."""
    flat = np.array(values, dtype=float).ravel()
    return flat[~np.isnan(flat)]


@pytest.mark.parametrize("name", MODELS)
def test_every_number_of_the_summary(name):
    found = fit(name).to_dict()
    found["anova"] = [list(line.values())[1:] for line in found["anova"]]
    found["hc3"] = fit(name, robust_errors=True).std_errors
    for key, expected in RECORDED[name].items():
        if key not in PER_ROW:
            assert_allclose(held(found[key]), expected, rtol=1e-10, err_msg=key)


@pytest.mark.parametrize("name", MODELS)
def test_every_number_of_the_diagnostic_plots(name):
    checks = Diagnostics.of(fit(name))
    for key in PER_ROW:
        assert_allclose(getattr(checks, key), RECORDED[name][key], rtol=1e-10, err_msg=key)


def test_the_anova_groups_terms_as_r_does():
    def sources(name):
        return [line.source for line in fit(name).goodness.anova]

    assert sources("crossed") == ["x", "g", "h", "x:g", "g:h", "Residuals"]
    assert sources("powers") == ["x", "x^2", "z", "z^2", "Residuals"]
    assert sources("dependent") == ["x", "z", "Residuals"]


def test_nested_models_get_rs_f_test_whichever_is_pinned():
    small, large = core.fit(ROWS, "y", ["x"]), core.fit(ROWS, "y", ["x", "z", "g"])
    for pair in ((small, large), (large, small)):
        test = Comparison(*pair).nested_test
        found = test.degrees, test.f_statistic, test.p_value
        assert_allclose(found, RECORDED["nested"], rtol=1e-10)
