import json
import re

import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm
import statsmodels.formula.api as smf
from hypothesis import assume, given, settings
from hypothesis import strategies as st

import core
from core.model.equation import equation_of, unknown_equation
from core.present.natural_form import natural_form
from main import main

POWERS = str.maketrans("⁰¹²³⁴⁵⁶⁷⁸⁹", "0123456789")


def worked_out(equation, frame):
    """The right-hand side for each row, as someone would get it from the text alone."""
    code = re.split(" ≈ |(?<=\\)) = ", str(equation))[1].replace("−", "-").replace("·", "*")
    code = re.sub(r"\((\w+)s since ([^)]+)\)", r"since('\1', '\2')", code)
    code = code.replace("e^(", "exp(").replace("^", "**")
    code = re.sub("[⁰¹²³⁴⁵⁶⁷⁸⁹]+", lambda m: "**" + m[0].translate(POWERS), code)
    code = re.sub(r"(\w+)\[(\w+)\]", r"(\1 == '\2')", code)
    names = {"ln": np.log, "σ": lambda z: 1 / (1 + np.exp(-z))}

    def since(unit, start):
        days = (frame.day - pd.Timestamp(start)) / pd.Timedelta(days=1)
        return days.to_numpy() / {"hour": 1 / 24, "day": 1, "month": 30.4375, "year": 365.25}[unit]

    names |= {"since": since, "exp": np.exp}
    return eval(code, names | {name: column.to_numpy() for name, column in frame.items()})


def fitted(result, frame):
    terms, table = result.problem.terms, result.problem.design.table
    return terms.evaluate(result.solution.shifted, terms.basis(terms.read(table, slice(None))))


def assert_reproduces(result, frame):
    fit = fitted(result, frame)
    allowed = max(np.sqrt(result.mse) / 20, 1e-10 * fit.std(), 1e-14 * np.abs(fit).max())
    equation = equation_of(result)
    assert np.abs(worked_out(equation, frame) - fit).max() <= allowed, str(equation)
    if result.problem.terms.target.log and (natural := natural_form(result)):
        error = np.abs(np.log(worked_out(natural, frame)) - fit).max()
        assert error <= max(allowed, 1e-13), str(natural)


@settings(max_examples=150, derandomize=True, deadline=None)
@given(
    seed=st.integers(0, 999),
    degree=st.sampled_from([1, 1, 2, 3, 4, 6, 9, 14, 20]),
    start=st.sampled_from([0.01, 3, 1959, 1e6, 1.7e9]),
    input_scale=st.sampled_from([1e-9, 1, 1, 1e6]),
    scale=st.sampled_from([1e-30, 1e-4, 1, 1e12]),
    level=st.sampled_from([0, 400, 1e7]),
    noise=st.sampled_from([0, 1e-9, 1e-4, 0.3]),
    options=st.sampled_from(
        [
            {},
            {"log": ["x"]},
            {"log": ["y"]},
            {"intercept": False},
            {"ridge": 0.1},
            {"lasso": 0.001},
            {"weights": "z"},
            {"features": ["x", "z"], "interactions": [("x", "z")]},
            {"features": ["x", "g"], "interactions": [("x", "g")]},
            {"log": ["x", "y"]},
            {"features": ["day"]},
            {"features": ["day", "g"], "interactions": [("day", "g")], "lasso": 0.001},
            {"features": ["day", "z"], "log": ["y", "z"]},
            {"solver": "batch", "epochs": 30},
        ]
    ),
)
def test_the_text_reproduces_the_fit(
    seed, degree, start, input_scale, scale, level, noise, options
):
    random = np.random.default_rng(seed)
    t = random.uniform(0, 1, 60)
    frame = pd.DataFrame({"x": (start + 60 * t) * input_scale, "z": random.uniform(50, 60, 60)})
    frame["g"] = np.resize(["p", "q", "r"], 60)
    frame["day"] = pd.Timestamp("2020-01-01") + pd.to_timedelta(np.round(900 * t), "D")
    curve = np.polyval(random.uniform(0.1, 1, degree + 1), t)
    frame["y"] = scale * (level + 2 + curve + noise * random.uniform(-1, 1, 60))
    assume(degree * np.log10(frame.x.max()) < 140)
    result = core.fit(frame, target="y", degree=degree, **{"features": ["x"], **options})
    assert_reproduces(result, frame)


def yearly():
    year = np.arange(1959, 2025)
    noise = np.random.default_rng(0).normal(0, 0.7, len(year))
    return pd.DataFrame({"year": year, "y": 280 + 36 * np.exp((year - 1959) / 47) + noise})


def test_powers_of_years_get_more_digits_and_then_a_round_origin():
    frame = yearly()
    cubic = equation_of(core.fit(frame, target="y", degree=3))
    expected = np.polynomial.Polynomial.fit(frame.year, frame.y, 3)(frame.year.to_numpy())
    assert worked_out(cubic, frame) == pytest.approx(expected, abs=0.7 / 20)
    assert [label for _, label in cubic.terms] == ["", "year", "year²", "year³"]
    assert max(len(re.sub(r"e.*|\D", "", value).lstrip("0")) for value, _ in cubic.terms) <= 9
    assert equation_of(core.fit(frame, target="y", degree=7)).terms[2][1] == "(year − 1990)²"


@pytest.mark.parametrize(
    ("y", "degree", "text"),
    [
        ([0.4, 0.7, 1.1, 1.4, 1.65], 1, "y ≈ 0.41 + 0.32 · x"),
        ([3.1, 1.3, 2.2, -0.9, 0.33], 1, "y ≈ 2.754 − 0.774 · x"),
        ([0, 0.1, 0.2, 0.3, 0.4], 2, "y ≈ 0 + 0.1 · x + 0 · x²"),
        ([3] * 5, 1, "y ≈ 3 + 0 · x"),
        ([0] * 5, 1, "y ≈ 0 + 0 · x"),
    ],
)
def test_ordinary_numbers_stay_short(y, degree, text):
    frame = pd.DataFrame({"x": range(5), "y": y})
    result = core.fit(frame, target="y", features=["x"], degree=degree)
    assert str(equation_of(result)) == text


@pytest.mark.parametrize("intercept", [True, False])
def test_each_level_has_the_equation_of_its_own_rows(intercept):
    frame = yearly().assign(g=np.resize(["p", "q", "r"], 66))
    choices = {"features": ["year", "g"], "interactions": [("year", "g")], "intercept": intercept}
    result = core.fit(frame, target="y", **choices)
    for level, rows in frame.groupby("g"):
        equation, own = equation_of(result, {"g": level}), smf.ols("y ~ year", rows).fit()
        assert [label for _, label in equation.terms] == ["", "year"]
        error = worked_out(equation, rows) - own.fittedvalues
        assert error.abs().max() < np.sqrt(result.mse) / 20
    assert str(unknown_equation(result.problem, {"g": "q"})) == "y ≈ ? + ? · year"


def test_an_outlier_does_not_cost_a_robust_fit_its_digits():
    frame = yearly()
    frame.loc[5, "y"] = 1e7
    result = core.fit(frame, target="y", degree=2, loss="huber")
    assert np.abs(worked_out(equation_of(result), frame) - fitted(result, frame)).max() < 0.1


@pytest.mark.parametrize("degree", [1, 3])
def test_a_logistic_equation_gives_the_probabilities(degree):
    frame = yearly()
    is_high = np.random.default_rng(1).random(66) < (frame.year - 1950) / 85
    frame["y"] = np.where(is_high, "high", "flat")
    result = core.fit(frame, target="y", features=["year"], degree=degree)
    assert result.to_dict()["equation"].startswith("P(y = high) = σ(")
    powers = np.vander((frame.year - 1990) / 30, degree + 1)
    expected = sm.Logit(is_high, powers).fit(disp=False).predict()
    assert worked_out(result.equation, frame) == pytest.approx(expected, abs=0.001)


def test_the_lasso_leaves_its_zeros_out():
    frame = yearly().assign(noise=np.random.default_rng(2).normal(size=66))
    result = core.fit(frame, target="y", features=["noise", "year"], lasso=5)
    assert [label for _, label in equation_of(result).terms] == ["", "year"]
    assert_reproduces(result, frame)


def test_a_diverged_descent_still_has_an_equation():
    result = core.fit(yearly(), target="y", degree=3, solver="batch", learning_rate=50)
    assert len(equation_of(result).terms) == 4


@pytest.mark.parametrize("options", ["", "--loss huber --huber-delta 0.5"])
def test_a_streamed_fit_is_reproduced_without_its_rows(tmp_path, capsys, options):
    frame, path = pd.concat([yearly()] * 30), tmp_path / "years.csv"
    frame.to_csv(path, index=False)
    words = f"--target y --features year --degree 3 --json {options}".split()
    assert main(["fit", str(path), *words, "--stream"]) == 0
    streamed = json.loads(capsys.readouterr().out)
    fit = np.polyval(streamed["coefficients"][::-1], frame.year)
    assert np.abs(worked_out(streamed["equation"], frame) - fit).max() < streamed["mse"] ** 0.5 / 20
    assert main(["fit", str(path), *words]) == 0
    assert len(streamed["equation"]) <= len(json.loads(capsys.readouterr().out)["equation"]) + 4


@pytest.mark.parametrize("loss", ["huber", "absolute"])
@pytest.mark.parametrize("wild", [9999999999, 1e20, -9.97e36])
def test_a_wild_target_changes_nothing_that_a_robust_fit_says(loss, wild):
    random = np.random.default_rng(0)
    frame = pd.DataFrame({"x": random.uniform(0, 10, 61)})
    frame["y"] = 12345.678 + 2.34567 * frame.x + random.normal(0, 0.1, 61)
    mild, found = (
        core.fit(frame.assign(y=frame.y.where(frame.index != 3, value)), loss=loss)
        for value in (np.sign(wild) * 2e4, wild)
    )
    assert found.equation == mild.equation
    assert found.to_dict()["meanings"] == mild.to_dict()["meanings"]
    frame.loc[3, "y"] = wild
    descent = core.fit(frame, loss=loss, solver="batch")
    is_near = np.abs(descent.coefficients - mild.coefficients).max() < 0.05
    assert is_near == (descent.status == "converged")
