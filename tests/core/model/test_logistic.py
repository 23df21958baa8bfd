"""Logistic regression: reading the target, hard tables, and separation."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm
from hypothesis import assume, given, settings
from hypothesis import strategies as st
from numpy.testing import assert_allclose
from scipy.optimize import linprog
from sklearn.linear_model import LogisticRegression

import core
from core.errors import FitError
from core.model.algebra.qr_factor import factorise
from core.model.objective import minimum
from core.model.problem import Problem


def exams(rows=120, seed=0):
    random = np.random.default_rng(seed)
    a, b = random.normal(size=(2, rows))
    return pd.DataFrame({"a": a, "b": b, "y": 1 * (0.3 + a - b + random.logistic(size=rows) > 0)})


def fit(frame, features=("a", "b"), **options):
    return core.fit(frame, "y", list(features), loss="logistic", **options)


def glm(inputs, y, **options):
    model = sm.GLM(y, sm.add_constant(inputs), sm.families.Binomial(), **options)
    return model.fit(start_params=model.fit(tol=1e-13).params)


@pytest.mark.parametrize(
    ("labels", "given", "positive", "negative", "sign"),
    [
        (["no", "yes"], None, "yes", "no", 1),
        (["no", "yes"], "no", "no", "yes", -1),
        (["No", "Yes"], " no", "No", "Yes", -1),
        (["well", "Ill"], None, "well", "Ill", -1),
        ([1, 2], None, "2", "1", 1),
        ([-1.5, -10], None, "-1.5", "-10", -1),
        ([0, 1], "0.0", "0", "1", -1),
        ([False, True], None, "1", "0", 1),
        ([False, True], False, "0", "1", -1),
    ],
)
def test_any_two_values_are_read_as_0_and_1(labels, given, positive, negative, sign):
    frame = exams()
    result = fit(frame.assign(y=np.array(labels)[frame.y]), positive=given)
    found = result.to_dict()
    assert (found["target"], found["positive"], found["negative"]) == ("y", positive, negative)
    assert_allclose(result.coefficients, sign * glm(frame[["a", "b"]], frame.y).params, rtol=1e-9)


@pytest.mark.parametrize("labels", [["low", "mid", "top"], [1, 2, 3]])
def test_one_class_is_predicted_against_the_rest(labels):
    frame = exams()
    classes = np.array(labels)[np.where(frame.y, 1, frame.index % 2 * 2)]
    result = fit(frame.assign(y=classes), positive=str(labels[1]), validation=0.3)
    binary = fit(frame, validation=0.3)
    assert result.problem.terms.classes.negative == f"not {labels[1]}"
    assert_allclose(result.coefficients, binary.coefficients)
    assert result.validation_loss == pytest.approx(binary.validation_loss)


@pytest.mark.parametrize(
    ("y", "options", "words"),
    [
        (["a", "b", "c"] * 40, {}, "3 different values.*“a”, “b” or “c”"),
        ([0, 0.5, 1] * 40, {}, "3 different values"),
        (np.linspace(0, 1, 120), {}, "does not hold classes"),
        (pd.to_datetime(["2020-01-01", "2021-01-01"] * 60), {}, "does not hold classes"),
        (["a"] * 120, {}, "constant"),
        (["a", "b"] * 60, {"positive": "c"}, "No training row has “c”.*“a” or “b”"),
        ([0, 1] * 60, {"positive": "yes"}, "No training row has “yes”"),
        ([1, 2] * 60, {"log": ["y"]}, "logarithm"),
    ],
)
def test_a_target_that_is_not_two_classes_is_refused(y, options, words):
    with pytest.raises(FitError, match=words):
        fit(exams().assign(y=y), **options)


def test_held_out_rows_are_read_by_the_training_rows_classes():
    frame = exams()
    labels = np.array(["no", "yes", "zebra", None])[[*frame.y[:-3], 2, 2, 3]]
    result = fit(frame.assign(y=labels), validation_last=0.25)
    held_out = frame[result.problem.qr.rows : -3]
    chances = 1 / (1 + np.exp(-sm.add_constant(held_out[["a", "b"]]) @ result.coefficients))
    scored = result.to_dict()["validation"]
    assert scored["rows"] == len(held_out)
    assert scored["loss"] == pytest.approx(
        -np.log(np.where(held_out.y, chances, 1 - chances)).mean()
    )
    assert scored["mse"] == pytest.approx(np.square(chances - held_out.y).mean())
    assert any("Skipped 2 validation rows" in note for note in result.notes)


def test_ridge_matches_scikit_learn():
    frame, ridge = exams(), 0.03
    x = frame[["a", "b"]]
    model = LogisticRegression(C=1 / (2 * ridge * len(x)), solver="newton-cholesky", tol=1e-14)
    model.fit(x / x.std(ddof=0), frame.y)
    result = fit(frame, ridge=ridge)
    assert_allclose(result.coefficients, [*model.intercept_, *model.coef_[0] / x.std(ddof=0)])
    assert np.isnan(result.std_errors).all()
    assert np.isnan(result.goodness.aic)


@pytest.mark.parametrize("rows", [30, 300])
def test_the_lasso_meets_its_optimality_conditions_with_many_inputs(rows):
    random, lasso = np.random.default_rng(0), 0.04
    x = pd.DataFrame(random.normal(size=(rows, 60))).add_prefix("x")
    y = 1 * (x.x0 - x.x1 + random.logistic(size=rows) > 0)
    intercept, *slopes = fit(x.assign(y=y), x.columns, lasso=lasso).coefficients
    errors = 1 / (1 + np.exp(-intercept - x @ slopes)) - y
    pulls, is_used = (errors @ x / x.std(ddof=0) / rows).to_numpy(), np.array(slopes) != 0
    assert 0 < is_used.sum() < 30
    assert_allclose(pulls[is_used], -lasso * np.sign(slopes)[is_used], rtol=1e-9)
    assert np.abs(pulls[~is_used]).max() <= lasso


@pytest.mark.parametrize("rare", [0, 6, 400])
def test_a_start_from_a_sample_changes_nothing(monkeypatch, rare):
    monkeypatch.setattr(minimum, "_SAMPLE_ROWS", 1000)
    frame = exams(20_000).assign(w=lambda f: 1 + f.index % 3)
    frame["g"] = np.where(frame.index < rare, "rare", "usual")
    inputs = frame[["a", "b"]].assign(**({"g": 1.0 * (frame.g == "usual")} if rare else {}))
    ours, theirs = (
        fit(frame, inputs.columns, weights="w"),
        glm(inputs, frame.y, var_weights=frame.w),
    )
    assert ours.problem.minimisation.is_large
    assert_allclose(ours.coefficients, theirs.params, rtol=1e-9)
    assert_allclose(ours.std_errors, theirs.bse, rtol=1e-6)
    assert ours.goodness.deviance == pytest.approx(theirs.deviance, rel=1e-12)


def test_nearly_dependent_powers_keep_their_digits():
    frame = exams(2000).assign(a=lambda f: 2000 + 10 * np.tanh(f.a))
    basis = np.polynomial.legendre.legvander((frame.a - 2000) / 10, 9)[:, 1:]
    ours, theirs = fit(frame, ["a"], degree=9), glm(basis, frame.y)
    assert ours.goodness.deviance == pytest.approx(theirs.deviance, rel=1e-12)
    assert ours.uncertainty.t_values[-1] == pytest.approx(theirs.tvalues.iloc[-1], rel=1e-7)


@pytest.mark.parametrize("far", [1e3, 1e6, 999_999_999])
def test_one_far_row_on_its_own_side_is_not_separation(far):
    frame = exams()
    result = fit(pd.concat([frame, pd.DataFrame({"a": [far], "b": [0.0], "y": [1]})]))
    assert result.status == "exact"
    assert_allclose(result.coefficients, fit(frame).coefficients, rtol=1e-7)
    assert_allclose(result.std_errors, fit(frame).std_errors, rtol=1e-6)


SEPARATED = {
    "complete": (exams().assign(y=lambda f: 1 * (f.b > 0.2), g=["m", "n"] * 60), ("b",), 120),
    "tie": (
        pd.DataFrame({"a": [1, 2, 3, 3, 4, 5, 3, 3, 3, 3], "b": [0, 1, 0, 0, 1, 0, 1, 1, 2, 2]})
        .assign(y=[0, 0, 0, 1, 1, 1, 0, 1, 0, 1], g=[*"mmmmmmmmnn"]),
        ("a",),
        4,
    ),
    "level": (
        exams().assign(g=lambda f: np.where((f.y == 1) & (f.y.cumsum() <= 7), "n", "m")),
        ("g[n]",),
        7,
    ),
}  # fmt: skip


@pytest.mark.parametrize("kind", SEPARATED)
def test_separation_is_explained_and_cured_by_a_penalty(kind):
    frame, terms, rows = SEPARATED[kind]
    result = fit(frame, "abg")
    separation, found = result.problem.separation, result.to_dict()
    assert (separation.is_complete, separation.terms) == (kind == "complete", terms)
    assert separation.rows == rows
    assert found["status"] == "separated"
    assert found["std_errors"] == found["p_values"] == found["odds_ratios"] == [None] * 4
    assert found["aic"] is None
    assert separation.explanation in found["notes"]
    assert "ridge" in result.why_not_best
    for penalty in ("ridge", "lasso"):
        assert fit(frame, "abg", **{penalty: 0.01}).status == "exact"


@pytest.mark.parametrize("kind", SEPARATED)
def test_a_descent_on_separated_classes_never_converges(kind):
    result = fit(SEPARATED[kind][0], "abg", solver="batch", rule="adam")
    assert result.status in ("separated", "stopped")
    assert "separated" in result.why_no_inference


def test_the_other_coefficients_of_a_separated_fit_are_those_of_the_other_rows():
    frame = SEPARATED["level"][0]
    assert_allclose(fit(frame, "abg").coefficients[:3], fit(frame[frame.g == "m"]).coefficients)


@settings(max_examples=150, deadline=None, derandomize=True)
@given(st.integers(0, 10**6), st.integers(5, 25), st.integers(1, 3), st.booleans())
def test_separation_agrees_with_a_linear_programme(seed, rows, size, intercept):
    random = np.random.default_rng(seed)
    x = random.integers(-2, 3, (rows, size))
    y = 1 * (x @ random.normal(0, 2, size) + random.logistic(size=rows) > 0)
    assume(0 < y.sum() < rows)
    signed = np.column_stack([np.full(rows, intercept), x]) * (2 * y - 1)[:, None]
    # The most rows that one direction moves towards their classes, while it moves none away.
    most = linprog(
        [0] * (size + 1) + [-1] * rows,
        np.hstack([-signed, np.eye(rows)]),
        np.zeros(rows),
        bounds=[(None, None)] * (size + 1) + [(0, 1)] * rows,
    )
    frame = pd.DataFrame((x + 1000 * intercept) * 2.0 ** random.integers(-30, 30, size))
    frame = frame.add_prefix("x")
    separation = fit(frame.assign(y=y), frame.columns, intercept=intercept).problem.separation
    assert (separation.rows if separation else 0) == round(-most.fun)


@pytest.mark.parametrize("ridge", [0.0, 0.1])
def test_a_fold_with_one_class_predicts_that_class(ridge):
    problem = fit(exams(), ridge=ridge).problem
    rows = problem.design.training.subset(exams().y.to_numpy() == 0)
    design = replace(problem.design, training=rows)
    fold = Problem(design, factorise(design, rows), None, 0)
    assert fold.separation.is_complete
    assert fold.objective.best_loss < 1e-9


@settings(max_examples=200, deadline=None, derandomize=True)
@given(st.integers(0, 10**6), st.integers(1, 6), st.sampled_from([0.0, 0.1]), st.booleans())
def test_more_terms_than_rows_end_in_a_fit_or_in_separation(seed, degree, ridge, intercept):
    random = np.random.default_rng(seed)
    a, y = random.normal(0, 1e7, 7), [0, 1, *random.integers(0, 2, 5)]
    frame = pd.DataFrame({"a": a, "b": 2 * a, "g": [*"pq", *random.choice([*"pqr"], 5)], "y": y})
    result = fit(frame, "gab", degree=degree, ridge=ridge, intercept=intercept, solver="pinv")
    objective = result.problem.objective
    assert result.training_loss <= np.log(2)
    if ridge or result.status == "exact":
        slopes = objective.gradient(objective.best) / result.problem.scales(
            np.eye(len(objective.best))
        )
        assert (result.status, np.abs(slopes).max() < 1e-7) == ("exact", True)
