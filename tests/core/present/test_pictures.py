from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
import statsmodels.formula.api as smf
from hypothesis import given, settings
from hypothesis import strategies as st

from core.data.frames import table_from_frame
from core.model.design.rows import RowState
from core.model.problem import Problem
from core.present.plots.boundary import zero_contour
from core.present.plots.guessing import guess_through, level_fit, slider_ranges
from core.present.plots.pictures import Form, Picture, choose_picture
from core.present.plots.scatter import MOST_MOVING, scatter_of
from core.present.plots.slices import heights, is_straight
from core.project.choices import Choices
from core.project.document import Document


def mixed(rows=60, seed=0):
    random = np.random.default_rng(seed)
    frame = pd.DataFrame(random.uniform(1, 9, (rows, 3)), columns=list("abc"))
    frame["g"] = np.resize(["p", "q", "r"], rows)
    frame["y"] = 5 + frame.a**2 + frame.b + 3 * (frame.g == "q") + random.normal(size=rows)
    return frame


def problem_of(frame, **choices):
    document = Choices(target="y", **choices).applied_to(Document(table_from_frame(frame)))
    return Problem.of(document.table, document.spec)


@pytest.mark.parametrize(
    ("features", "asked", "expected"),
    [
        ("a", ("surface",), Picture(Form.LINE, ("a",))),
        ("ab", (), Picture(Form.SURFACE, ("a", "b"))),
        ("ga", (), Picture(Form.LINE, ("a",), "g")),
        ("abc", ("nonsense",), Picture(Form.PREDICTED)),
        ("abc", ("line", "b"), Picture(Form.LINE, ("b",), held=("a", "c"))),
        ("abg", ("line", "b"), Picture(Form.LINE, ("b",), "g", ("a",))),
        ("abg", ("surface", "g", "b"), Picture(Form.SURFACE, ("b", "a"), held=("g",))),
    ],
)
def test_the_picture_suits_the_model(features, asked, expected):
    problem = problem_of(mixed(), features=list(features))
    assert choose_picture(problem.design.table, problem.spec, *asked) == expected


def test_a_slice_holds_the_other_inputs_at_their_means():
    frame = mixed()
    problem = problem_of(frame, features=["a", "b", "g"], degree=2)
    reference = smf.ols("y ~ a + I(a**2) + b + I(b**2) + g", frame).fit()
    a = np.array([2.0, 7.0])
    by_level = [
        reference.predict(pd.DataFrame({"a": a, "b": frame.b.mean(), "g": g})) for g in "pqr"
    ]
    best = problem.minimum.shifted
    assert heights(problem, best, {"a": a, "g": "q"}) == pytest.approx(by_level[1].to_numpy())
    assert heights(problem, best, {"a": a}) == pytest.approx(np.mean(by_level, axis=0))


@settings(max_examples=20, derandomize=True, deadline=None)
@given(st.integers(0, 99), st.booleans(), st.booleans())
def test_partial_residuals_lie_as_far_from_the_line_as_the_rows_from_the_fit(seed, logged, crossed):
    frame, target = mixed(seed=seed), "np.log(y)" if logged else "y"
    choices = {"log": ["y"] * logged, "interactions": [("a", "b")] * crossed}
    problem = problem_of(frame, features=["a", "b", "g"], **choices)
    picture = choose_picture(problem.design.table, problem.spec, "line", "a")
    scatter = scatter_of(problem.design.table, problem.spec, problem, picture)
    fit = smf.ols(f"{target} ~ a {'*' if crossed else '+'} b + g", frame).fit()
    line = fit.predict(frame.assign(b=frame.b.mean())).to_numpy()
    assert scatter.on_fit(problem.minimum.shifted, np.arange(60)) == pytest.approx(line)
    assert scatter.target.values == pytest.approx(line + fit.resid.to_numpy())


@pytest.mark.parametrize(("sign", "parts"), [(1, 1), (-1, 2)])
def test_the_boundary_follows_a_circle_and_both_branches_of_a_hyperbola(sign, parts):
    x, y = np.linspace(-2, 2, 41), np.linspace(-1.5, 1.5, 37)
    across, up = zero_contour(x, y, x[:, None] ** 2 + sign * y**2 - 1.01)
    assert np.isnan(across).sum() == parts - 1
    assert np.nanmax(np.abs(across**2 + sign * up**2 - 1.01)) < 0.01
    assert np.nanmax(np.hypot(np.diff(across), np.diff(up))) < 0.14
    assert zero_contour(x, y, np.ones((41, 37))).shape == (2, 0)


def test_an_interaction_bends_the_surface_but_not_the_line():
    problem = problem_of(mixed(), features=["a", "b"], interactions=[("a", "b")])
    assert is_straight(problem, ("a",))
    assert not is_straight(problem, ("a", "b"))


def test_a_thinned_picture_keeps_the_outlier_and_the_extremes():
    frame = mixed(20_000)
    frame.loc[777, "y"] += 25
    problem = problem_of(frame, features=["a", "b"], degree=2)
    picture = Picture(Form.SURFACE, ("a", "b"))
    scatter = scatter_of(problem.design.table, problem.spec, problem, picture)
    assert len(scatter.sample) <= MOST_MOVING + 6
    assert {777, frame.a.idxmax(), frame.b.idxmin()} <= set(scatter.sample)


def test_rows_of_a_validation_file_follow_those_of_the_table():
    frame, second = mixed(), mixed(9, seed=1).query("g != 'p'")
    problem = problem_of(frame, features=["a", "g"], validation_table=table_from_frame(second))
    picture = Picture(Form.LINE, ("a",), "g")
    scatter = scatter_of(problem.design.table, problem.spec, problem, picture)
    points = np.arange(60, 66)
    assert (scatter.rows[points] == -1).all()
    assert (scatter.states[points] == RowState.VALIDATION).all()
    assert scatter.groups[points].tolist() == [1, 2] * 3
    expected = smf.ols("y ~ a + g", frame).fit().predict(second).to_numpy()
    assert scatter.fitted(problem.minimum.shifted, points) == pytest.approx(expected)
    # Points outside the sample are read afresh, in any order.
    own = smf.ols("y ~ a + g", frame).fit().fittedvalues[7]
    for each in (scatter, replace(scatter, sample_basis=None)):
        found = each.fitted(problem.minimum.shifted, np.array([62, 7, 60]))
        assert found == pytest.approx([expected[2], own, expected[0]])


@settings(max_examples=30, derandomize=True, deadline=None)
@given(st.floats(0.1, 99), st.floats(0.1, 99), st.sampled_from([(), ("a",), ("y",), ("a", "y")]))
def test_a_guess_passes_through_its_handles(first, second, logged):
    problem = problem_of(mixed(), features=["a"], log=logged)
    x, y = np.array([2.0, 8.0]), np.array([first, second])
    intercept, slope = guess_through(problem, x, y)
    line = intercept + slope * (np.log(x) if "a" in logged else x)
    assert (np.exp(line) if "y" in logged else line) == pytest.approx(y)


@settings(max_examples=20, derandomize=True, deadline=None)
@given(st.integers(0, 99), st.integers(1, 4), st.booleans())
def test_the_sliders_can_reach_the_best_fit(seed, degree, intercept):
    problem = problem_of(mixed(seed=seed), features=["a", "b"], degree=degree, intercept=intercept)
    assert (np.abs(problem.minimum.shifted - level_fit(problem)) < slider_ranges(problem)).all()
