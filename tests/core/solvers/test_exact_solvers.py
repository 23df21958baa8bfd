import json
from fractions import Fraction

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

import core
from core.data.frames import table_from_frame
from core.model.algebra.qr_factor import factorise
from core.model.design.matrix import build_design
from core.model.design.roles import choose_roles
from core.model.design.rows import RowSet
from core.model.design.spec import Input, ModelSpec
from core.model.problem import Problem
from core.solvers.exact import solve_pinv

EXACT = ["qr", "normal", "pinv"]
ONE_INPUT = pd.DataFrame({"Floor": range(5), "Price": [0.4, 0.7, 1.1, 1.4, 1.65]})
TWO_INPUTS = pd.DataFrame(
    {
        "Floor": range(11),
        "Bedrooms": [5, 4, 5, 6, 6, 4, 5, 3, 4, 3, 5],
        "Price": [1.5, 0.5, 1, 1.2, 1.5, 0.5, 0.6, 0.9, 0.7, 0.7, 1.3],
    }
)


def random_frame(seed, rows, inputs):
    random = np.random.default_rng(seed)
    x = random.normal(random.normal(0, 3, inputs), 1, (rows, inputs))
    return (
        pd.DataFrame(x)
        .add_prefix("x")
        .assign(y=x @ random.normal(size=inputs) + random.normal(size=rows))
    )


def matrix(frame, intercept=True):
    x = frame.iloc[:, :-1].to_numpy(float)
    return np.column_stack([np.ones(len(x)), x]) if intercept else x


@pytest.mark.parametrize("solver", EXACT)
def test_the_apartments(solver):
    one = core.fit(ONE_INPUT, solver=solver).to_dict()
    assert one["terms"] == ["Intercept", "Floor"]
    assert one["coefficients"] == pytest.approx([0.41, 0.32], rel=1e-12)
    assert one["mse"] == pytest.approx(0.0012, rel=1e-10)
    assert (one["status"], one["steps"], one["rows_used"], one["rows_skipped"]) == (
        "exact",
        0,
        5,
        0,
    )
    two = core.fit(TWO_INPUTS, solver=solver)
    assert two.coefficients == pytest.approx([-0.2086474501, 0.0076127125, 0.2455284553], abs=1e-10)
    assert two.r2 == pytest.approx(0.4150733342, abs=1e-10)


@pytest.mark.parametrize("solver", EXACT)
@given(st.integers(0, 999), st.sampled_from([12, 200, 9000]), st.integers(1, 8), st.booleans())
def test_agrees_with_lstsq(solver, seed, rows, inputs, intercept):
    frame = random_frame(seed, rows, inputs)
    expected, squares, *_ = np.linalg.lstsq(matrix(frame, intercept), frame.y)
    result = core.fit(frame, solver=solver, intercept=intercept)
    assert result.coefficients == pytest.approx(expected, rel=1e-8, abs=1e-10)
    assert result.mse == pytest.approx(squares[0] / rows, rel=1e-10)


@pytest.mark.parametrize("closeness", [1, 1e-2, 1e-4, 1e-6])
def test_every_route_to_the_summary_keeps_the_digits_that_conditioning_allows(closeness):
    random = np.random.default_rng(1)
    # Binary fractions, so that y is exact and the true coefficients are known.
    a, b = random.integers(-(2**20), 2**20, (2, 40_000)) / 2**20
    b = a + b * 2.0 ** round(np.log2(closeness))
    noise = random.integers(-1000, 1000, 40_000) / 1024
    frame = pd.DataFrame({"a": [*a, *a], "b": [*b, *b]})
    frame["y"] = 1 + 2 * frame.a - 3 * frame.b + np.concatenate([noise, -noise]) * 2.0**-10
    result = core.fit(frame)
    assert result.coefficients == pytest.approx([1, 2, -3], rel=1e-13 / closeness**1.25)
    assert result.mse == pytest.approx(np.mean(noise**2) * 2.0**-20, rel=1e-10)


@pytest.mark.parametrize("rows", [4000, 30_500])
@pytest.mark.parametrize("closeness", [1e-3, 1e-5])
@pytest.mark.parametrize("far_row", [0, 1000], ids=["even", "one row far out"])
def test_correlated_inputs_agree_with_householder_qr(rows, closeness, far_row):
    random = np.random.default_rng(0)
    x = random.normal(size=(rows, 1)) + closeness * random.normal(size=(rows, 6))
    x[1, 0] += far_row
    y, weights = x.sum(axis=1) + random.normal(size=rows), random.uniform(0.5, 2, rows)
    result = core.fit(pd.DataFrame(x).assign(y=y, w=weights), "y", weights="w")
    factor = np.linalg.qr(np.column_stack([np.ones(rows), x, y]) * np.sqrt(weights)[:, None], "r")
    root = np.linalg.inv(factor[:-1, :-1])
    errors = np.linalg.norm(root, axis=1) * abs(factor[-1, -1]) / np.sqrt(rows - 7)
    assert result.std_errors == pytest.approx(errors, rel=1e-10)
    assert np.abs((result.coefficients - root @ factor[:-1, -1]) / errors).max() < 1e-9


@given(st.integers(0, 999), st.integers(1, 59))
def test_merged_summaries_equal_the_summary_of_all_rows(seed, cut):
    table = table_from_frame(random_frame(seed, 60, 3))
    design = build_design(table, choose_roles(table)[0])
    first = np.arange(60) < cut
    merged = factorise(design, RowSet(table, first)).merged(
        factorise(design, RowSet(table, ~first))
    )
    whole = factorise(design, design.training)
    assert merged.rows == 60
    assert merged.factor.T @ merged.factor == pytest.approx(whole.factor.T @ whole.factor, abs=1e-9)


class TestDependentColumns:
    frame = TWO_INPUTS.assign(Sum=TWO_INPUTS.Floor * 0.1 + TWO_INPUTS.Bedrooms + 7)[
        ["Floor", "Bedrooms", "Sum", "Price"]
    ]

    def test_qr_leaves_the_later_term_out_and_names_it(self):
        answer = core.fit(self.frame).to_dict()
        assert answer["coefficients"][:3] == pytest.approx(core.fit(TWO_INPUTS).coefficients)
        assert answer["coefficients"][3] is answer["std_errors"][3] is None
        assert "“Sum” can be computed from “Floor” and “Bedrooms”" in answer["notes"][0]
        json.dumps(answer, allow_nan=False)

    def test_normal_refuses_and_offers_pinv(self):
        with pytest.raises(core.SpringlineError, match=r"Sum.*Floor.*Bedrooms.*pinv"):
            core.fit(self.frame, solver="normal")

    @pytest.mark.parametrize("intercept", [True, False])
    @pytest.mark.parametrize("rows", [2, 11])
    def test_pinv_is_numpys(self, intercept, rows):
        frame = self.frame.head(rows).assign(Bedrooms=lambda f: 3 * f.Floor)
        result = core.fit(frame, solver="pinv", intercept=intercept)
        expected = np.linalg.pinv(matrix(frame, intercept)) @ frame.Price
        assert result.coefficients == pytest.approx(expected, rel=1e-7, abs=1e-12)
        assert "not unique" in result.notes[0]

    def test_pinv_shares_a_slope_between_two_units_of_one_input(self):
        # In closed form: numpy.linalg.pinv loses digits of the small coefficient.
        frame = ONE_INPUT.assign(Millifloors=1000 * ONE_INPUT.Floor)
        result = core.fit(frame, target="Price", solver="pinv")
        expected = [0.41, 0.32 / 1_000_001, 320 / 1_000_001]
        assert result.coefficients == pytest.approx(expected, rel=1e-9, abs=0)

    def test_descent_runs_and_says_so(self):
        result = core.fit(self.frame, solver="batch")
        assert result.status == "converged"
        assert result.mse == pytest.approx(core.fit(TWO_INPUTS).mse, rel=1e-9)
        assert "not unique" in result.notes[0]

    def test_a_constant_input_is_named(self):
        result = core.fit(ONE_INPUT.assign(Floor=0.1), features=["Floor"])
        assert result.to_dict()["coefficients"] == [pytest.approx(1.05), None]
        assert "“Floor” is constant" in result.notes[0]


def test_normal_says_when_conditioning_costs_digits():
    frame = random_frame(0, 50, 2)
    frame["x1"] = frame.x0 + 1e-5 * frame.x1
    assert "digits" in core.fit(frame, solver="normal").notes[0]
    assert not core.fit(TWO_INPUTS, solver="normal").notes


@pytest.mark.parametrize(
    ("columns", "message"),
    [
        ({"a": ["p", "q"], "b": ["r", "s"]}, "no numeric column"),
        ({"x": [], "y": []}, "no rows"),
        ({"y": [1.0, 2.0]}, "no input"),
        ({"x": [1.0], "y": [2.0]}, "Too few rows"),
        ({"x": [1, 2, np.inf], "y": [1, 2, 3]}, "Row 3 of “x” holds an infinite value"),
        ({"x": [1, np.nan, 3, np.nan], "y": [np.nan, 2, np.nan, 1]}, "No rows are left"),
        ({"x": [1e200, 2e200, 4e200], "y": [1, 2, 3]}, "too large"),
    ],
)
def test_a_table_that_cannot_be_fitted_is_told_why(columns, message):
    with pytest.raises(core.SpringlineError, match=message):
        core.fit(pd.DataFrame(columns))


def test_only_gaps_in_the_models_columns_skip_a_row():
    frame = TWO_INPUTS.astype(float)
    frame.loc[2, "Floor"] = frame.loc[5, "Bedrooms"] = np.nan
    answer = core.fit(frame, features=["Floor"]).to_dict()
    assert (answer["rows_used"], answer["rows_skipped"]) == (10, 1)
    kept = frame.drop(index=2)
    assert answer["coefficients"][::-1] == pytest.approx(np.polyfit(kept.Floor, kept.Price, 1))


def test_a_result_does_not_change_with_the_frame_it_came_from():
    frame = random_frame(0, 20, 1)
    table = core.fit(frame).problem.design.table
    before = table["y"].values.copy()
    frame.loc[3, "y"] = 1e6
    assert (table["y"].values == before).all()


class TestDefaultRoles:
    @pytest.mark.parametrize(
        "name", ["id", "No", "Unnamed: 0", "Row", "customer_id", "CustomerID", "#"]
    )
    def test_a_row_counter_is_not_an_input(self, name):
        frame = TWO_INPUTS.rename(columns={"Floor": name})
        assert core.fit(frame).terms == ("Intercept", "Bedrooms")

    @pytest.mark.parametrize("name", ["Floor", "Year", "Humid", "Acid", "Day"])
    def test_other_counting_columns_are(self, name):
        frame = TWO_INPUTS.rename(columns={"Floor": name})
        assert core.fit(frame).terms == ("Intercept", name, "Bedrooms")

    def test_constant_empty_and_text_columns_are_passed_over_and_named(self):
        frame = ONE_INPUT.assign(Same=3, Kind="flat", Blank=np.nan)[
            ["Same", "Floor", "Price", "Kind", "Blank"]
        ]
        result = core.fit(frame)
        assert result.terms == ("Intercept", "Floor")
        assert "Same" in result.notes[0]
        assert "Blank" in result.notes[1]

    def test_names_match_whatever_their_case_unless_that_is_ambiguous(self):
        result = core.fit(TWO_INPUTS, target=" floor", features=["PRICE", "bedrooms "])
        assert result.terms == ("Intercept", "Price", "Bedrooms")
        with pytest.raises(core.SpringlineError, match="could mean"):
            core.fit(TWO_INPUTS.rename(columns={"Floor": "PRICE"}), target="price")


@pytest.mark.parametrize("noise", [1, 2.0**-12, 0])
def test_a_large_close_fit_keeps_its_digits_on_two_threads(noise):
    random = np.random.default_rng(2)
    x = np.tile(random.integers(-999, 999, (100_000, 3)) / 64, (2, 1))
    misses = noise * random.integers(-99, 99, 100_000) / 32
    y = 7 + x @ [1, -2, 0.5] + np.concatenate([misses, -misses])
    frame = pd.DataFrame(x).assign(y=y)
    frame.loc[len(frame)] = np.nan
    for table in (frame, frame.dropna()):
        result = core.fit(table)
        assert result.coefficients == pytest.approx([7, 1, -2, 0.5], rel=1e-13)
        assert result.mse == pytest.approx(np.mean(misses**2), rel=1e-11, abs=1e-26)


def test_a_frame_stored_row_by_row_fits_the_same():
    frame = random_frame(0, 130_000, 4)
    frame.iloc[::50, 2] = np.nan
    by_rows = pd.DataFrame(np.ascontiguousarray(frame), columns=frame.columns, copy=False)
    assert not by_rows.y.to_numpy().flags.contiguous
    assert core.fit(by_rows).to_dict() == core.fit(frame).to_dict()


def test_a_date_that_is_the_target_is_not_also_the_default_input():
    sent = pd.date_range("2024-01-01", periods=5)
    frame = pd.DataFrame({"arrived": sent + pd.Timedelta(days=3), "sent": sent})
    result = core.fit(frame, "arrived")
    assert result.terms == ("Intercept", "sent")
    assert result.coefficients == pytest.approx([3, 1])


def test_ridge_shares_the_slope_between_copies_far_from_zero():
    z = 1e9 + np.arange(7.0)
    frame = pd.DataFrame({"z": z, "k": 5.0, "y": 3 * (z - 1e9)})
    result = core.fit(frame, "y", ["z", "k"], interactions=[("z", "k")], ridge=1.0)
    # Standardised, z and z·k are the same, so each takes 1 / (2 + λ) of the slope.
    assert result.coefficients[[1, 3]] == pytest.approx([1, 1 / 5], rel=1e-6)


def test_the_smallest_coefficients_survive_a_large_intercept():
    x = [2000, 2007]
    frame = pd.DataFrame({"x": x, "y": [1.0, 900.0]})
    rows = np.array([[Fraction(value) ** power for power in range(6)] for value in x])
    (a, b), (_, d) = rows @ rows.T
    smallest = rows.T @ np.array([d - 900 * b, 900 * a - b]) / (a * d - b * b)
    problem = Problem.of(table_from_frame(frame), ModelSpec("y", (Input("x", degree=5),)))
    found = solve_pinv(problem).coefficients
    assert np.abs(found - smallest.astype(float)).max() < 1e-9 * np.abs(smallest).max()


def test_notes_name_a_left_out_term_once_and_gaps_as_alternatives():
    frame = pd.DataFrame({"c": [0, 5, 10, 20, None, 7], "f": [32, 41, 50, 68, 70, None]})
    skipped, left_out = core.fit(frame.assign(y=[1, 3, 2, 5, 4, 4]), "y", ["c", "f"]).notes
    assert skipped == "Skipped 2 rows with no usable value in “c” or “f”."
    assert left_out.startswith("“f” can be computed from “c”, so it was left out.")
