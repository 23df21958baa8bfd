"""The methods that only many rows, or a category with many levels, bring into use."""

import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm
import statsmodels.formula.api as smf
from numpy.polynomial.legendre import legvander
from numpy.testing import assert_allclose

import core
from core.model.diagnostics import Diagnostics, most_extreme
from core.model.selection import cross_validation
from core.model.selection.degrees import degree_curve
from core.parallel import map_items


@pytest.mark.parametrize("law", ["normal", "lognormal"])
def test_errors_against_degree_on_many_rows_are_those_of_a_plain_fit(law, monkeypatch):
    rows, random = 70_000, np.random.default_rng(0)
    monkeypatch.setattr(cross_validation, "_MOST_OUTPUTS", 3 * rows)
    x = random.normal(size=(rows, 2))
    x = x if law == "normal" else np.exp(x / 2)
    y = np.sin(x[:, 0]) + x[:, 1] ** 2 + random.normal(size=rows)
    curve = degree_curve(core.fit(pd.DataFrame({"a": x[:, 0], "b": x[:, 1], "y": y})).problem, 2)
    assert len(curve.degrees) == 10
    units, parts = 2 * (x - x.min(0)) / np.ptp(x, 0) - 1, cross_validation.split_folds(rows, 2, 0)
    for degree in (1, 4, 7, 10):
        powers = np.hstack([legvander(units[:, 0], degree), legvander(units[:, 1], degree)[:, 1:]])
        assert curve.training[degree - 1] == pytest.approx(
            np.linalg.lstsq(powers, y)[1][0] / rows, rel=1e-10
        )
        misses = [
            y[own] - powers[own] @ np.linalg.lstsq(powers[other], y[other])[0]
            for own, other in (parts, parts[::-1])
        ]
        assert curve.validation[degree - 1] == pytest.approx(
            np.mean(np.square(np.concatenate(misses))), rel=1e-7
        )


@pytest.fixture
def shops():
    rows, random = 9000, np.random.default_rng(1)
    codes, x = random.integers(40, size=rows), random.normal(5, 1, rows)
    y = x + codes / 20 + x * random.normal(size=rows)
    weights = random.uniform(0.5, 2, rows)
    shop = [f"s{code:02}" for code in codes]
    return pd.DataFrame({"x": x, "shop": shop, "w": weights, "y": y, "sold": 1.0 * (y > 6)})


@pytest.mark.parametrize("features", [["x", "shop"], ["shop"]])
@pytest.mark.parametrize("intercept", [True, False])
def test_many_levels_give_the_intervals_and_errors_of_statsmodels(shops, features, intercept):
    options = {"features": features, "weights": "w", "intercept": intercept, "robust_errors": True}
    result = core.fit(shops, target="y", **options)
    inputs = pd.get_dummies(shops[features], dtype=float).assign(Intercept=1.0)
    inputs.columns = [name.replace("_", "[") + "]" * ("_" in name) for name in inputs]
    inputs = inputs[list(result.terms)].to_numpy()
    roots = np.sqrt(shops.w.to_numpy())
    theirs = sm.OLS(shops.y.to_numpy() * roots, inputs * roots[:, None]).fit()
    assert_allclose(result.std_errors, theirs.HC3_se, rtol=1e-10)
    leverage = theirs.get_influence().hat_matrix_diag
    assert_allclose(Diagnostics.of(result).leverage, leverage, rtol=1e-10)
    # The new rows lack most levels.
    expected = theirs.get_prediction(inputs[:9]).summary_frame().drop(columns="mean_se")
    assert_allclose(core.predict(result, shops[:9]).iloc[:, :5], expected, rtol=1e-10, atol=1e-10)


def test_many_levels_give_the_logistic_intervals_of_statsmodels(shops):
    result = core.fit(shops, target="sold", features=["x", "shop"], loss="logistic")
    theirs = smf.glm("sold ~ x + shop", shops, family=sm.families.Binomial()).fit(tol=1e-13)
    expected = theirs.get_prediction(shops[:9]).summary_frame().drop(columns="mean_se")
    found = core.predict(result, shops[:9]).select_dtypes(float).iloc[:, :3]
    assert_allclose(found, expected, rtol=1e-7)
    leverage = theirs.get_influence().hat_matrix_diag
    assert_allclose(Diagnostics.of(result).leverage, leverage, rtol=1e-7)


@pytest.mark.parametrize("amount", [0, 1, 11, 25_000, 40_000])
def test_the_most_extreme_of_many_values_are_those_that_sorting_gives(amount):
    values = np.random.default_rng(2).normal(size=30_000).round(1)
    values[::7] = np.nan
    known = [at for at, value in enumerate(values) if abs(value) > 0]
    expected = sorted(known, key=lambda at: -abs(values[at]))[:amount]
    assert most_extreme(values, amount).tolist() == expected


@pytest.mark.parametrize("numbers", [1, 10**9])
def test_items_that_are_shared_among_threads_keep_their_order(numbers):
    assert map_items(str, range(5), numbers) == ["0", "1", "2", "3", "4"]
