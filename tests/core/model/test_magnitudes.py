"""Extreme but finite numbers give the fit of ordinary ones in other units, or a clear error."""

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import core

POWERS = st.sampled_from([-320, -300, -200, -160, -145, -100, 0, 0, 0, 100, 145, 152, 300])


def scaled(x=0, y=0, w=0):
    random = np.random.default_rng(0)
    a, z, noise = random.normal(3, 1, (3, 12))
    weights = random.uniform(0.5, 2, 12)
    return pd.DataFrame(
        {"x": a * 10.0**x, "z": z, "w": weights * 10.0**w, "y": (a - z + noise) * 10.0**y}
    )


@settings(max_examples=200)
@given(
    x=POWERS,
    y=POWERS,
    w=POWERS,
    options=st.sampled_from(
        [
            {},
            {"degree": 2},
            {"intercept": False},
            {"ridge": 0.1},
            {"solver": "normal"},
            {"solver": "sgd", "epochs": 2},
        ]
    ),
)
def test_units_change_no_statistic(x, y, w, options):
    expected = core.fit(scaled(), weights="w", **options).to_dict()
    try:
        found = core.fit(scaled(x, y, w), weights="w", **options).to_dict()
    except core.SpringlineError as error:
        assert "too small" in str(error) or "too large" in str(error)
        assert max(abs(x), abs(y), abs(w)) >= 100
        return
    assert all(found["coefficients"])
    for key in ("r2", "t_values", "f_statistic"):
        ours, theirs = (np.array(each[key], float) for each in (found, expected))
        np.testing.assert_allclose(ours, theirs, rtol=1e-7)


@pytest.mark.parametrize(("x", "y"), [(-280, 0), (-140, 140), (140, -140)])
def test_a_slope_that_can_be_held_is_found(x, y):
    slope = core.fit(scaled(), features=["x"]).coefficients[1]
    found = core.fit(scaled(x, y), features=["x"]).coefficients[1]
    assert found / 10.0 ** (y - x) == pytest.approx(slope, rel=1e-12)


@pytest.mark.parametrize(
    ("frame", "options", "message"),
    [
        (scaled(-300, 300), {}, "too large to square"),
        (scaled(-300, 100), {}, "“x” are too small to compute a coefficient"),
        (scaled(-200), {"degree": 2}, r"“x\^2” are too small .* lower the degree"),
        (scaled(0, -145, -100), {"weights": "w"}, "“y” times the row weights are too small"),
        (scaled(w=-320), {"weights": "w"}, "row weights are too small"),
        (scaled().assign(y=1e200), {"target": "y"}, "too large to square"),
        (scaled(0, 152), {"solver": "batch"}, "too large to square"),
        (
            pd.DataFrame({"x": 1e15 + np.arange(40), "y": 1e140 * np.cos(np.arange(40))}),
            {"degree": 14},
            "coefficients are too large",
        ),
    ],
)
def test_what_cannot_be_held_is_refused_by_name(frame, options, message):
    with pytest.raises(core.SpringlineError, match=message):
        core.fit(frame, **options)


def test_a_constant_too_small_to_divide_by_does_not_hinder_a_descent():
    frame = scaled().assign(x=1e-320)
    result = core.fit(frame, features=["x", "z"], ridge=0.1, solver="batch")
    assert result.mse == pytest.approx(core.fit(frame, features=["z"], ridge=0.1).mse, rel=1e-5)
