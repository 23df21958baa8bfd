"""The Sampling tab's numbers against theory, SciPy and R."""

import itertools
import json
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm
from scipy import stats

import core
from core.present.plots.sampling import SamplingChoices, Study
from core.present.tables.bootstrap import bootstrap_table
from core.project.sources.generator import Recipe, generate
from core.project.storage.project_file import load_project, save_project
from core.sampling.truth import TrueInput, Truth

LINE = Truth("y", 3.0, (TrueInput("x", (2.0,)),), 2.5)
CUBIC = Truth("y", 2.0, (TrueInput("x", (6.0, -1.5, 0.1)),), 1.2)
R_BOOT = json.loads((Path(__file__).parent / "boot_reference.json").read_text())


def frame_of(table):
    return pd.DataFrame({column.name: column.values for column in table.columns})


def study(truth, size=20, options=None, **choices):
    problem = core.fit(frame_of(truth.table(size, 1)), "y", **(options or {})).problem
    return Study(problem, truth, SamplingChoices(**choices))


@pytest.mark.parametrize("name", ["squared", "huber", "logistic"])
def test_the_bootstrap_agrees_with_rs_boot_within_monte_carlo_error(name):
    frame, count = pd.DataFrame(R_BOOT["data"]), 10_000
    target, expected = "yes" if name == "logistic" else "y", R_BOOT[name]
    found = core.fit(frame, target, ["x"], loss=name, bootstrap=count).bootstrap
    noise = np.sqrt(1 / count + 1 / R_BOOT["resamples"])
    np.testing.assert_allclose(found.std_errors, expected["std_errors"], rtol=4 * noise)
    misses = np.abs(found.confidence_intervals - expected["intervals"])
    assert (misses < 12 * noise * np.array(expected["std_errors"])[:, None]).all()


def test_the_slopes_spread_as_theory_says_and_halve_with_four_times_the_rows():
    small, large = (study(LINE, rows=rows).picture(4000).figures for rows in (20, 80))
    assert small["mean"] == pytest.approx(2, abs=0.015)
    assert large["sd"] == pytest.approx(2.5 / np.sqrt(79 * 100 / 12), rel=0.04)
    assert large["sd"] / small["sd"] == pytest.approx(0.48, abs=0.03)


def test_each_interval_is_that_of_statsmodels():
    chart = study(LINE, show="intervals", level=0.9).picture(30).chart
    columns = LINE.draw(0, range(30), 20)
    fits = [sm.OLS(y, sm.add_constant(x)).fit() for x, y in zip(*columns.values(), strict=True)]
    low, high = np.array([fit.conf_int(0.1)[1] for fit in fits]).T
    np.testing.assert_allclose(
        [chart.centres - chart.margins, chart.centres + chart.margins], [low, high]
    )
    np.testing.assert_array_equal(chart.misses, (low > 2) | (high < 2))


@pytest.mark.parametrize("level", [0.5, 0.95])
def test_intervals_catch_the_truth_as_often_as_promised(level):
    figures = study(LINE, show="intervals", level=level, rows=5).picture(10_000).figures
    assert figures["caught"] / figures["of"] == pytest.approx(level, abs=0.015)


@pytest.mark.parametrize(
    ("truth", "options", "reason"),
    [
        (LINE, {"ridge": 0.1}, "ridge penalty"),
        (LINE, {"loss": "absolute"}, "With absolute loss"),
        (LINE, {"loss": "huber", "robust_errors": True}, "HC3"),
        (CUBIC, {}, "cannot match"),
    ],
)
def test_intervals_are_withheld_with_the_reason(truth, options, reason):
    picture = study(truth, options=options, show="intervals").picture(3)
    assert picture.chart is None
    assert reason in picture.sentence


@pytest.mark.parametrize("degree", [1, 2])
def test_the_shuffle_test_nears_the_exact_permutation_test(degree):
    x, y = np.array([1.0, 2, 4, 5, 7, 9]), np.array([2.0, 5, 1, 6, 4, 8])
    orders = np.array(list(itertools.permutations(y)))
    errors = np.polyfit(x, orders.T, degree, full=True)[1]
    problem = core.fit(pd.DataFrame({"x": x, "y": y}), "y", ["x"], degree=degree).problem
    picture = Study(problem, None, SamplingChoices("shuffle")).picture(20_000)
    assert picture.figures["p"] == pytest.approx(np.mean(errors <= errors[0] + 1e-9), abs=0.012)
    assert picture.chart.label == ("Slope" if degree == 1 else "R²")
    assert picture.chart.marked.sum() == picture.figures["extreme"]


def test_bias_and_variance_match_a_direct_simulation():
    chart = study(CUBIC, 60, show="bias").picture(1500).chart
    assert chart.values[chart.best] == 3
    columns, grid = CUBIC.draw(0, range(1500), 60), np.linspace(0, 10, 201)
    for degree in (1, 3):
        pairs = zip(*columns.values(), strict=True)
        curves = np.array([np.polyval(np.polyfit(x, y, degree), grid) for x, y in pairs])
        bias = np.mean((curves.mean(axis=0) - CUBIC.at({"x": grid})) ** 2)
        found = chart.errors[degree - 1]
        assert found.squared_bias == pytest.approx(bias, rel=0.15, abs=0.001)
        assert found.variance == pytest.approx(curves.var(axis=0).mean(), rel=0.1)
        assert found.noise == pytest.approx(1.44)


@pytest.mark.parametrize("source", ["truth", "rows"])
@pytest.mark.parametrize("vary", ["ridge", "lasso"])
def test_a_stronger_penalty_trades_variance_for_bias(vary, source):
    errors = study(LINE, 40, show="bias", vary=vary, source=source).picture(200).chart.errors
    assert errors[-1].squared_bias > 3 * errors[0].squared_bias
    assert errors[0].total == pytest.approx(2.5**2, rel=0.4)


def test_generated_data_keeps_the_function_and_the_scatter_that_made_it():
    document = generate(Recipe(20_000, 2, 0.4, 0.05, 0.8, 0.6))
    truth, frame = document.truth, frame_of(document.table)
    result = core.fit(frame, degree=2)
    misses = (result.coefficients - truth.coefficients(result.problem.terms)) / result.std_errors
    assert np.abs(misses).max() < 3.5
    assert result.mse == pytest.approx(truth.noise_variance, rel=0.03)
    again = frame_of(truth.table(20_000))
    assert again.x1.corr(again.x2) == pytest.approx(0.6, abs=0.02)
    assert all(stats.ks_2samp(frame[name], again[name]).pvalue > 0.001 for name in frame)


def test_a_project_keeps_the_true_function(tmp_path):
    document, path = generate(Recipe(inputs=2, curvature=1)), tmp_path / "made.springline"
    save_project(document, path)
    assert load_project(path).truth == document.truth


def test_a_truth_that_does_not_describe_the_model_gives_way_to_resampling():
    frame = frame_of(LINE.table(20)).assign(z=np.arange(20.0) % 7)
    for target, features in (("x", ["y"]), ("y", ["x", "z"])):
        assert (
            Study(core.fit(frame, target, features).problem, LINE, SamplingChoices()).truth is None
        )
    assert LINE.renamed("x", "Hours").equation == "y = 3 + 2·Hours"
    with pytest.raises(ValueError, match="not valid"):
        replace(LINE, noise=np.nan)


def test_a_trend_is_charted_in_the_unit_that_results_show():
    dates = pd.date_range("2019-01-01", periods=36, freq="MS")
    frame = pd.DataFrame({"Date": dates, "y": 2 * np.arange(36) + np.arange(36) % 5})
    result = core.fit(frame, "y", ["Date"], bootstrap=200)
    picture = Study(result.problem, None, SamplingChoices()).picture(200)
    assert picture.chart.label == "Coefficient of Date (per month)"
    assert picture.figures["sd"] == pytest.approx(result.bootstrap.std_errors[1] * 365.25 / 12)
    assert bootstrap_table(result, result.bootstrap).cell(1, 2) == pytest.approx(
        picture.figures["sd"]
    )


@pytest.mark.parametrize("seed", range(30))
def test_any_model_and_choices_give_a_picture_or_a_reason(seed):
    random = np.random.default_rng(seed)

    def any_of(*values):
        return values[random.integers(len(values))]

    loss = any_of("squared", "squared", "huber", "absolute", "logistic")
    parts = TrueInput("x", (0.5,), 1, 4), TrueInput("z", (0.1, 0.1), 1, 3)
    truth = Truth("y", -1.5, parts, any_of(0.0, 1.0), is_binary=loss == "logistic")
    rows = any_of(7, 30)
    frame = frame_of(truth.table(rows, seed)).assign(g=(["a", "b", "b", "c"] * 8)[:rows])
    options = any_of({}, {"ridge": 0.1}, {"lasso": 5}, {"intercept": False}, {"weights": "z"})
    features = any_of(["x"], ["x"], ["g"], ["g", "x"])
    problem = core.fit(frame, "y", features, loss=loss, **options).problem
    for show in ("fits", "intervals", "shuffle", "bias", "unknown"):
        vary = any_of("degree", "ridge", "lasso") if loss == "squared" else "degree"
        choices = SamplingChoices(show, any_of("truth", "rows"), any_of(0, 2, 12, -1), vary=vary)
        found = Study(problem, truth, replace(choices, term=any_of("", "Intercept", "x")))
        for count in (0, 1, 3):
            try:
                picture = found.picture(count)
            except core.SpringlineError as error:
                refusal = str(error)
            else:
                refusal = ""
                assert picture.count == count
                assert picture.sentence
                assert "nan" not in picture.summary + picture.sentence
                assert np.isfinite([picture.fan.up.low, picture.fan.up.high]).all()
            assert not refusal or problem.separation


def test_intervals_that_catch_too_rarely_are_explained():
    assert "Here fewer do" not in study(LINE, show="intervals").picture(1000).sentence
    frame = frame_of(LINE.table(30, 1))
    frame.loc[frame.x.nlargest(2).index, "y"] -= 40
    outlying = Study(core.fit(frame, "y").problem, None, SamplingChoices(show="intervals"))
    picture = outlying.picture(1000)
    assert picture.figures["caught"] < 900 and "Here fewer do" in picture.sentence


def test_no_other_degree_is_fitted_before_the_first_sample(monkeypatch):
    found = study(CUBIC, 60, show="bias")
    monkeypatch.delattr("core.model.problem.factored.factorise")
    assert found.picture(0).chart.values.tolist() == list(range(1, 9))


def test_degrees_end_at_the_limit_on_terms(monkeypatch):
    monkeypatch.setattr("core.model.design.encoding.MAX_TERMS", 4)
    assert study(CUBIC, 60, show="bias").picture(5).chart.values.tolist() == [1, 2, 3, 4]
