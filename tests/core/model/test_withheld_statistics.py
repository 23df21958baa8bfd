"""No statistic is shown where it does not hold, and the reason is."""

import json
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose

import core
from core.data.frames import table_from_frame
from core.model.design.matrix import Design
from core.model.design.rows import RowSet
from core.model.design.spec import Input, ModelSpec
from core.model.diagnostics import Diagnostics
from core.model.problem import Problem
from core.present.plots.checks import check_plots
from core.present.tables.influence import influence_table
from core.present.tables.terminal import text_report
from core.project.analysis import Analysis
from core.project.document import Document
from core.solvers.exact import solve_qr

APARTMENTS = pd.DataFrame({"Floor": range(5), "Price": [0.4, 0.7, 1.1, 1.4, 1.65]})
TESTS = ("t_values", "p_values", "confidence_intervals")
WHOLE_MODEL = ("f_statistic", "f_p_value", "log_likelihood", "aic", "bic")


def noisy(rows=30):
    random = np.random.default_rng(0)
    x, z = random.normal(size=(2, rows))
    w = random.uniform(1, 2, rows)
    return pd.DataFrame({"x": x, "z": z, "w": w, "y": 1 + 2 * x + random.normal(size=rows)})


def assert_withheld(result, keys, reason):
    found = json.loads(json.dumps(result.to_dict(), allow_nan=False))
    for key in keys:
        assert np.isnan(np.array(found[key], dtype=float)).all(), key
    assert reason in " ".join(found["notes"])
    assert reason in " ".join(text_report(result).split())
    return found


def test_the_apartments():
    found = core.fit(APARTMENTS).to_dict()
    assert found["aic"] == pytest.approx(-13.44, abs=0.005)
    assert (found["f_statistic"], found["notes"]) == (pytest.approx(512), [])


@pytest.mark.parametrize(
    ("options", "reason"),
    [
        ({"ridge": 0.1}, "ridge penalty"),
        ({"ridge": 0.1, "robust_errors": True}, "ridge penalty"),
        ({"solver": "batch", "epochs": 2}, "has not reached"),
        ({"solver": "batch", "learning_rate": 1e9}, "has not reached"),
        ({"solver": "sgd"}, "only near it"),
    ],
)
def test_away_from_least_squares(options, reason):
    result = core.fit(noisy(), "y", ["x", "z"], **options)
    found = assert_withheld(result, ("std_errors", *TESTS, *WHOLE_MODEL, "adjusted_r2"), reason)
    assert found["anova"] == []
    assert found["vif"] == pytest.approx(core.fit(noisy(), "y", ["x", "z"]).to_dict()["vif"])
    *others, leverage = check_plots(Diagnostics.of(result))
    assert "Leverage and Cook's distance" in leverage.why_empty
    assert others[1].y_title == "Residual ÷ RMSE"


def test_a_guess():
    design = core.fit(APARTMENTS).problem.design
    result = Analysis().snapshot(Document(design.table, design.spec, guess=(0.5, 0.3))).result
    assert_withheld(result, ("std_errors", *TESTS, *WHOLE_MODEL), "not for a guess")
    assert_allclose(Diagnostics.of(result).residuals, [-0.1, -0.1, 0, 0, -0.05], atol=1e-15)


def test_a_finished_batch_descent_has_the_exact_fits_statistics():
    exact, descended = (core.fit(noisy(), solver=solver).to_dict() for solver in ("qr", "batch"))
    for key in ("std_errors", *TESTS, *WHOLE_MODEL):
        assert_allclose(descended[key], exact[key], rtol=1e-4)


@pytest.mark.parametrize("robust", [False, True])
@pytest.mark.parametrize(("rows", "start"), [(10, 0), (10, 1000), (200_000, 0)])
def test_a_perfect_fit(rows, start, robust):
    steps = np.arange(rows)
    frame = pd.DataFrame({"x": start + steps / 10, "y": 0.7 + 0.03 * steps})
    result = core.fit(frame, robust_errors=robust)
    found = assert_withheld(result, (*TESTS, *WHOLE_MODEL), "The fit is perfect")
    assert found["coefficients"] == pytest.approx([0.7 - 0.3 * start, 0.3])
    assert (found["std_errors"], found["r2"]) == ([0, 0], 1)
    assert all("perfect" in plot.why_empty for plot in check_plots(Diagnostics.of(result)))


def test_faint_noise_is_not_taken_for_a_perfect_fit():
    frame = noisy()
    faint = core.fit(frame.assign(y=3 + frame.x + 1e-11 * frame.y), "y", ["x"])
    assert_allclose(faint.std_errors, 1e-11 * core.fit(frame, "y", ["x"]).std_errors, rtol=1e-4)


def test_no_degrees_of_freedom():
    result = core.fit(APARTMENTS.head(2))
    keys = ("std_errors", *TESTS, *WHOLE_MODEL, "adjusted_r2", "residual_std_error")
    found = assert_withheld(result, keys, "No degrees of freedom")
    assert found["coefficients"] == pytest.approx([0.4, 0.3])
    assert "No degrees of freedom" in influence_table(Diagnostics.of(result)).notes[0]


@pytest.mark.parametrize("price", [2.5, [0.3, 0.1 + 0.2, 0.3, 0.3, 0.1 * 3]])
def test_a_constant_target(price):
    result = core.fit(APARTMENTS.assign(Price=price), "Price")
    assert_withheld(result, (*TESTS, *WHOLE_MODEL, "r2", "adjusted_r2"), "target is constant")


@pytest.mark.parametrize("degree", [1, 2])
def test_an_input_that_varies_by_rounding_alone_is_a_constant(degree):
    frame = noisy()
    frame["total"] = frame.w / 7 + (1 - frame.w / 7 - 0.1) + 0.1
    assert frame.total.nunique() > 1
    result = core.fit(frame, "y", ["x", "total"], degree=degree)
    assert np.isnan(result.coefficients[-degree:]).all()
    assert "“total” is constant" in result.notes[0]
    assert result.mse == pytest.approx(core.fit(frame, "y", ["x"], degree=degree).mse)


def test_one_odd_whole_number_far_from_zero_is_no_rounding():
    frame = noisy(1000).assign(x=1e15 + (np.arange(1000) == 1))
    expected = frame.y[1] - frame.y.drop(1).mean()
    assert core.fit(frame, "y", ["x"]).coefficients[1] == pytest.approx(expected)


def test_powers_past_the_largest_number_are_refused():
    spec = ModelSpec("y", (Input("z"), Input("x", degree=3)))
    with pytest.raises(core.SpringlineError, match="powers of these numbers are too large"):
        _ = Problem.of(table_from_frame(noisy().assign(x=1e130)), spec).minimum


def test_no_input_that_varies():
    result = core.fit(noisy().assign(x=4.0), "y", ["x"])
    assert_withheld(result, ("f_statistic", "f_p_value"), "No input varies")


def test_coefficients_that_are_not_unique_still_have_a_model_to_judge():
    frame = noisy().assign(z=lambda rows: 2 * rows.x)
    keys = ("std_errors", *TESTS, "vif", "condition_number")
    found = assert_withheld(core.fit(frame, "y", ["x", "z"], solver="pinv"), keys, "not unique")
    reduced = core.fit(frame, "y", ["x"]).to_dict()
    assert [found[key] for key in WHOLE_MODEL] == pytest.approx([reduced[k] for k in WHOLE_MODEL])


def test_r2_without_an_intercept_is_called_uncentred():
    result = core.fit(APARTMENTS, intercept=False)
    assert result.to_dict()["r2_kind"] == "uncentred"
    assert "R² (uncentred)" in text_report(result)


def test_a_row_of_leverage_one():
    frame = noisy().assign(g=["a"] * 6 + ["b"] + ["a"] * 23)
    frame.loc[0, "x"] = np.nan
    robust = core.fit(frame, "y", ["x", "g"], robust_errors=True)
    assert_withheld(robust, ("std_errors", *TESTS), "row 7 has leverage 1")
    checks = Diagnostics.of(robust)
    for values in (checks.standardised, checks.cooks_distance, checks.normal_quantiles):
        assert checks.rows[np.isnan(values)].tolist() == [6]
    assert "Leverage 1 in row 7" in checks.notes[0]


def test_a_robust_error_of_zero_gives_no_test():
    frame = pd.DataFrame({"g": list("aaabbb"), "y": [0.7, 0.7, 0.7, 1, 2, 4]})
    found = core.fit(frame, "y", ["g"], robust_errors=True).to_dict()
    assert (found["std_errors"][0], found["p_values"][0]) == (0, None)
    assert found["p_values"][1] > 0


def test_a_design_that_holds_only_a_sample_of_the_rows():
    whole = core.fit(noisy(), "y", ["x"], weights="w", robust_errors=True)
    design = whole.problem.design
    sample = replace(design, training=RowSet(design.table, np.arange(30) % 3 == 0))
    result = solve_qr(replace(whole.problem, design=sample))
    found = assert_withheld(result, ("std_errors", *TESTS, "aic", "bic"), "only a sample")
    assert found["f_statistic"] == pytest.approx(whole.goodness.f_statistic)
    checks = Diagnostics.of(result)
    assert_allclose(checks.cooks_distance, Diagnostics.of(whole).cooks_distance[::3])
    assert "a sample of 10 rows out of 30" in checks.notes[0]


def test_classical_statistics_never_go_back_to_the_rows(monkeypatch):
    result = core.fit(noisy(50_000))
    monkeypatch.delattr(Design, "blocks")
    assert result.to_dict()["p_values"][1] == 0


SHAPES = {
    "noise": lambda rows, random: random.normal(size=rows),
    "constant": lambda rows, random: np.full(rows, 0.1),
    "zero": lambda rows, random: np.zeros(rows),
    "line": lambda rows, random: np.arange(rows) * 1e-12,
    "spike": lambda rows, random: np.eye(rows)[0] * 1e60,
}


@given(
    st.integers(1, 12),
    st.tuples(*[st.sampled_from(sorted(SHAPES))] * 3),
    st.sampled_from([{}, {"ridge": 0.1}, {"robust_errors": True}, {"validation": 0.3}]),
    st.booleans(),
)
def test_any_odd_table_gives_strict_json_and_drawable_plots(rows, shapes, options, intercept):
    random = np.random.default_rng(rows)
    frame = pd.DataFrame({n: SHAPES[s](rows, random) for n, s in zip("xzy", shapes, strict=True)})
    result = core.fit(frame, "y", ["x", "z"], solver="pinv", intercept=intercept, **options)
    found = json.loads(json.dumps(result.to_dict(), allow_nan=False))
    assert None not in found["p_values"] or found["notes"]
    assert "nan" not in text_report(result).split()
    for plot in check_plots(Diagnostics.of(result)):
        assert 0 < np.ptp(plot.x_range) * np.ptp(plot.y_range) < np.inf
