"""The targets are exact functions, so that each sentence can be checked by hand."""

import itertools

import numpy as np
import pandas as pd
import pytest

import core
from core.data.frames import table_from_frame
from core.model.design.spec import Input, ModelSpec
from core.model.problem import Problem
from core.model.statistics.meanings import meanings
from core.solvers.exact import solve_qr

ROWS = pd.DataFrame(
    itertools.product([1.0, 2, 4, 7], [1.0, 3, 4], "ab", "uv"), columns=["x", "z", "g", "h"]
)
x, z, b, v = ROWS.x, ROWS.z, 1.0 * (ROWS.g == "b"), 1.0 * (ROWS.h == "v")
ROWS["day"] = pd.Timestamp("1970-01-01") + pd.to_timedelta(x, "D")
OTHERS = "the other inputs stay the same"


def told(y, features, **options):
    found = core.fit(ROWS.assign(y=y), "y", features, **options).to_dict()
    sentences = (each.replace("“", "").replace("”", "") for each in found["meanings"])
    return dict(zip(found["terms"], sentences, strict=True))


def test_a_line():
    assert told(3 - 2 * x, ["x"]) == {
        "Intercept": "Where x is 0, the predicted y is 3.",
        "x": "When x is 1 higher, the predicted y is 2 lower.",
    }


def test_an_input_with_a_small_range_takes_a_step_within_it():
    found = core.fit(pd.DataFrame({"discount": x / 40, "y": 3 + 2 * x})).to_dict()["meanings"]
    assert found[1] == "When “discount” is 0.1 higher, the predicted “y” is 8 higher."
    rare = pd.DataFrame({"strike": [1] + [0] * 99, "y": [5] + [2] * 99})
    assert "is 1 higher, the predicted “y” is 3" in core.fit(rare).to_dict()["meanings"][1]


def test_a_category_and_its_baseline():
    assert told(1 + x + 5 * b, ["x", "g"], baselines={"g": "b"}) == {
        "Intercept": "Where x is 0 and g is b, the predicted y is 6.",
        "x": f"When x is 1 higher, the predicted y is 1 higher, if {OTHERS}.",
        "g[a]": f"When g is a rather than b, the predicted y is 5 lower, if {OTHERS}.",
    }


def test_without_an_intercept_the_first_category_has_levels_rather_than_gaps():
    found = told(1 + x + 5 * b + 2 * v, ["x", "g", "h"], intercept=False)
    assert found["g[b]"] == "Where g is b and x is 0 and h is u, the predicted y is 6."
    assert found["h[v]"].startswith("When h is v rather than u, the predicted y is 2 higher")


@pytest.mark.parametrize(
    ("y", "log", "start", "slope"),
    [
        (
            4 + 100 * np.log(x),
            ["x"],
            "1, the predicted y is 4",
            "1% higher, the predicted y is 0.995 higher",
        ),
        (4 * 1.5**x, ["y"], "0, the predicted y is 4", "1 higher, the predicted y is 50% higher"),
        (4 * 0.8**x, ["y"], "0, the predicted y is 4", "1 higher, the predicted y is 20% lower"),
        (
            4 * 30**x,
            ["y"],
            "0, the predicted y is 4",
            "1 higher, the predicted y is 30 times as large",
        ),
        (
            4 * x**2,
            ["x", "y"],
            "1, the predicted y is 4",
            "1% higher, the predicted y is 2.01% higher",
        ),
    ],
)
def test_logarithms_are_undone(y, log, start, slope):
    assert list(told(y, ["x"], log=log).values()) == [f"Where x is {start}.", f"When x is {slope}."]


def test_powers():
    found = told(1 + 2 * x - 3 * x**2, ["x"], degree=2)
    assert found["x"] == "The slope of y against x is 2 where x is 0, and changes along the curve."
    assert found["x^2"] == (
        "The curve bends downwards: when x is 1 higher, the slope of y against x is 6 lower."
    )
    assert "together with the other powers" in told(x**3, ["x"], degree=3)["x^2"]


def test_a_power_that_was_left_out_bends_nothing():
    x = np.arange(5.0)
    rows = pd.DataFrame({"square": x**2, "x": x, "y": 1 + 2 * x + x**2})
    spec = ModelSpec("y", (Input("square"), Input("x", degree=2)))
    *_, slope, square = meanings(solve_qr(Problem.of(table_from_frame(rows), spec)))
    assert slope.startswith("When “x” is 1 higher, the predicted “y” is 2 higher")
    assert square.startswith("Left out")


def test_interactions():
    y = x + 2 * z + 3 * b + 4 * v + 5 * x * z + 6 * x * b - 7 * b * v
    found = told(y, ["x", "z", "g", "h"], interactions=[("x", "z"), ("x", "g"), ("g", "h")])
    assert found["x"].endswith(f"is 1 higher, if z is 0 and g is a and {OTHERS}.")
    assert found["g[b]"].endswith(f"is 3 higher, if x is 0 and h is u and {OTHERS}.")
    assert found["x:z"] == "When x is 1 higher, the slope of y against z is 5 higher."
    assert found["x:g[b]"] == "When g is b rather than a, the slope of y against x is 6 higher."
    assert found["g[b]:h[v]"] == (
        "When g is b rather than a, the effect on y of changing h from u to v is 7 lower."
    )


def test_dates():
    assert told(3 + 2 * x, ["day"]) == {
        "Intercept": "Where day is 2 January 1970, the predicted y is 5.",
        "day": "When day is 1 day later, the predicted y is 2 higher.",
    }
    assert told(ROWS.day + pd.to_timedelta(x, "D"), ["x"])["x"].endswith("is 2 days later.")


def test_many_inputs_are_summed_up():
    found = told(9 + x, ["x", "z", "g", "h", "day"], log=["z"])["Intercept"]
    assert found == (
        "Where every input is 0 (1 for a logarithm, 2 January 1970 for day, the baseline for a "
        "category), the predicted y is 9."
    )
