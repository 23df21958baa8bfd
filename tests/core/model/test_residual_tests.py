"""The tests of the residuals and the added-variable plots, against R (see residual_reference)."""

import json
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose
from scipy import stats

import core
from core.model.diagnostics import Diagnostics
from core.model.statistics.null_distributions import chance_negative, shapiro_wilk
from core.present.plots.checks import added_variable_plot, column_plot
from core.present.tables.terminal import text_report

FOLDER = Path(__file__).parent / "residual_reference"
ROWS = pd.read_csv(FOLDER / "rows.csv")
CASES = json.loads((FOLDER / "values.json").read_text())


def fit_of(case):
    target, inputs = case["formula"].split(" ~ ")
    inputs = inputs.split(" + ")
    return core.fit(
        ROWS[: case["rows"]],
        "y" if target == "log(y)" else target,
        [name for name in inputs if name in ROWS],
        intercept="0" not in inputs,
        degree=1 + ("I(x^2)" in inputs),
        log=["y"] * (target == "log(y)"),
        weights="w" if case["weighted"] else None,
    )


@pytest.mark.parametrize("case", CASES, ids=lambda c: f"{c['formula']} {c['rows']} {c['weighted']}")
def test_they_match_r(case):
    result = fit_of(case)
    found = result.to_dict()["tests"]
    assert found.keys() == case["tests"].keys()
    for key, expected in case["tests"].items():
        for name, value in expected.items():
            assert found[key][name] == pytest.approx(value, rel=1e-7, abs=1e-13), (key, name)
    for term, points in zip(result.terms[1:], case["added"] or [], strict=False):
        assert_allclose(Diagnostics.of(result).added_variable(term), points, atol=1e-8)


@pytest.mark.parametrize("rows", [3, 4, 5, 6, 11, 12, 500, 5000])
def test_shapiro_wilk_matches_scipy(rows):
    values = np.random.default_rng(rows).standard_t(12, rows)
    assert_allclose(shapiro_wilk(values), stats.shapiro(values), rtol=1e-4)


@pytest.mark.parametrize("df", [(1, 1), (1, 9), (3, 4), (40, 55), (95, 2)])
@pytest.mark.parametrize("ratio", [1e-4, 0.05, 1, 30])
def test_a_quadratic_form_of_two_factors_is_an_f_ratio(df, ratio):
    factors = np.repeat([1 / df[0], -ratio / df[1]], df)
    assert chance_negative(factors) == pytest.approx(stats.f.cdf(ratio, *df), rel=1e-8, abs=0)


def test_many_blocks_of_rows_give_the_textbook_values():
    rng = np.random.default_rng(0)
    rows = pd.DataFrame(rng.normal(size=(30_000, 41)).cumsum(axis=0)).add_prefix("x")
    rows["y"] = rng.normal(size=len(rows))
    result = core.fit(rows, "y", list(rows)[:-1])
    q = np.linalg.qr(np.c_[np.ones(len(rows)), rows.iloc[:, :-1]])[0]
    (n, k), e = q.shape, rows.y.to_numpy() - q @ (q.T @ rows.y)
    aq = -np.diff(np.diff(q, axis=0), axis=0, prepend=0, append=0)
    mean = (2 * (n - 1) - np.trace(q.T @ aq)) / (n - k)
    second = (2 * (3 * n - 4) - 2 * np.sum(aq**2) + np.sum((q.T @ aq) ** 2)) / (n - k)
    dw, tests = np.sum(np.diff(e) ** 2) / (e @ e), result.residual_tests
    p = stats.norm.cdf(dw, mean, np.sqrt(2 * (second - mean**2) / (n - k + 2)))
    assert_allclose([tests.durbin_watson.statistic, tests.durbin_watson.p_value], [dw, p], 1e-9)
    explained = np.var(q @ (q.T @ e**2)) / np.var(e**2)
    assert tests.breusch_pagan.statistic == pytest.approx(n * explained)
    assert "5,000 rows" in tests.shapiro_wilk.sentence
    assert "springline checks" in result.to_dict()["tests"]["durbin_watson"]["sentence"]


@pytest.mark.parametrize("scale", [1e-100, 1e100])
def test_units_and_the_scale_of_the_weights_change_nothing(scale):
    moved = ROWS.assign(y=ROWS.y * scale, w=ROWS.w * 1e6, dose=ROWS.dose + 1e9)
    before, after = (
        [test.p_value for test in core.fit(rows, "y", ["dose"], weights="w").residual_tests.each]
        for rows in (ROWS, moved)
    )
    assert len(before) == 4
    assert_allclose(after, before, rtol=1e-6)


def test_each_sentence_follows_its_p_value():
    tests = core.fit(ROWS, "walk", ["x"]).residual_tests
    assert tests.durbin_watson.sentence.startswith("Neighbouring rows have similar residuals")
    assert not tests.shapiro_wilk.finding
    zigzag = ROWS.assign(y=ROWS.x + (-1) ** ROWS.index.to_numpy())
    assert "change sign" in core.fit(zigzag, "y", ["x"]).residual_tests.durbin_watson.sentence
    assert "Durbin-Watson: Neighbouring" in text_report(core.fit(ROWS, "walk", ["x"]))


@pytest.mark.parametrize(
    ("rows", "options", "reason"),
    [
        (ROWS, {"loss": "huber"}, "Huber"),
        (ROWS, {"ridge": 1}, "ridge"),
        (ROWS.assign(y=ROWS.z > 0), {"loss": "logistic"}, "least squares"),
        (ROWS[:3], {}, "two more rows"),
        (ROWS.assign(y=ROWS.twice), {}, "perfect"),
    ],
)
def test_they_are_withheld_with_the_reason(rows, options, reason):
    result = core.fit(rows, "y", ["x"], **options)
    for test in result.to_dict()["tests"].values():
        assert (test["statistic"], test["p_value"]) == (None, None)
        assert reason in test["sentence"]
    assert bool(added_variable_plot(Diagnostics.of(result), "x").why_empty) != (len(rows) == 3)


def test_copied_rows_are_not_replicates_to_test():
    lack = core.fit(pd.concat([ROWS[:9]] * 2), "y", ["x"]).residual_tests.lack_of_fit
    assert not lack.holds
    assert "agree exactly" in lack.sentence


def test_r_is_in_the_json_for_one_input():
    assert core.fit(ROWS, "y", ["z"]).to_dict()["r"] == pytest.approx(ROWS.y.corr(ROWS.z))
    assert core.fit(ROWS, "y", ["x", "z"]).to_dict()["r"] is None


@pytest.mark.parametrize("loss", ["squared", "huber", "logistic"])
def test_residuals_can_be_drawn_against_any_column(loss):
    rows = ROWS.assign(
        y=ROWS.y > 9 if loss == "logistic" else ROWS.y,
        day=pd.date_range("2024-01-01", periods=len(ROWS)),
        gaps=ROWS.z.where(ROWS.index >= 7),
        name=[f"n{row}" for row in ROWS.index],
        empty=np.nan,
        batch=[f"b{row % 40:02}" for row in ROWS.index],
    )
    checks = Diagnostics.of(core.fit(rows, "y", ["x"], loss=loss))
    assert column_plot(checks, "g").x_levels == ("a", "b", "c")
    assert column_plot(checks, "day").x_is_date
    assert column_plot(checks, "gaps").advice.endswith("7 rows have no value.")
    assert "too many" in column_plot(checks, "name").why_empty
    assert "No fitted row" in column_plot(checks, "empty").why_empty
    if loss == "logistic":
        means = pd.Series(checks.residuals).groupby(rows.batch).mean()
        assert_allclose(column_plot(checks, "batch").bins.means, means)
    else:
        assert_allclose(column_plot(checks, None).x, rows.index + 1)
        assert_allclose(column_plot(checks, "z").x, rows.z)


@pytest.mark.parametrize("degree", [1, 2])
def test_a_dates_added_variable_plot_has_the_slope_that_the_table_shows(degree):
    rows = ROWS[:48].assign(day=pd.date_range("2021-01-01", periods=48, freq="MS"))
    months = (rows.day - rows.day[0]).dt.days / 30.4375
    slope = np.polyfit(months, rows.y, degree)[-2]
    plot = added_variable_plot(Diagnostics.of(core.fit(rows, "y", ["day"], degree=degree)), "day")
    assert np.polyfit(plot.x, plot.y, 1)[0] == pytest.approx(slope)
    assert f"{slope:.4g} (per month)" in plot.advice.replace("−", "-")


@pytest.mark.parametrize("seed", range(60))
def test_odd_tables_give_a_probability_or_a_reason(seed):
    rng = np.random.default_rng(seed)
    size = rng.choice([4, 5, 6, 8, 30, 120])
    shapes = [
        lambda: rng.normal(size=size) * 10.0 ** rng.integers(-40, 40),
        lambda: rng.integers(3, size=size) + 1e9 * rng.integers(2),
        lambda: np.arange(size) % 2 * 2.0 - 1,
        lambda: np.full(size, 0.1),
        lambda: np.eye(size)[0],
    ]
    rows = pd.DataFrame({name: shapes[rng.integers(5)]() for name in "abxy"})
    rows["w"] = 10.0 ** rng.uniform(-4, 4, size)
    options = {"intercept": bool(seed % 3), "weights": "w" if seed % 2 else None}
    result = core.fit(rows, "y", ["a", "b", "x"][: 1 + seed % 5 // 2], **options)
    for test in result.residual_tests.each:
        assert test.sentence.endswith(".")
        assert not test.holds or (0 <= test.p_value <= 1 and test.statistic >= 0)
    checks = Diagnostics.of(result)
    for plot in (added_variable_plot(checks, "a"), column_plot(checks, "b")):
        assert plot.why_empty or np.isfinite([*plot.x_range, *plot.y_range]).all()
