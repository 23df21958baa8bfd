import json
import threading

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from sklearn import metrics
from sklearn.linear_model import LinearRegression, Ridge

import core
from core.data.edits import MarkRows
from core.data.frames import table_from_frame
from core.data.table import RowUse
from core.errors import FitError
from core.model.selection.cross_validation import reported_as, split_folds
from core.model.selection.degrees import degree_curve
from core.model.statistics.scores import scores
from core.parallel import map_slices
from core.present.tables.validation import curve_verdict
from core.progress import Cancelled, report, watching
from core.project.analysis import fit_document
from core.project.choices import Choices
from core.project.document import Document
from main import main

AB = {"target": "y", "features": ["a", "b"]}


def noisy(rows=40, seed=0):
    rng = np.random.default_rng(seed)
    a, b = rng.normal(50, 10, rows), rng.normal(0, 0.1, rows)
    y = 3 + 0.5 * a - 20 * b + rng.normal(0, 2, rows)
    return pd.DataFrame({"a": a, "b": b, "w": rng.uniform(0.2, 3, rows), "y": y})


def parabola(rows=60):
    rng = np.random.default_rng(3)
    x = rng.uniform(-2, 2, rows)
    return pd.DataFrame({"x": x, "y": 1 + x - 2 * x**2 + rng.normal(0, 0.5, rows)})


def refitted(x, y, w, parts, ridge=0.0, intercept=True, scaled_once=False):
    """Each part's predictions from scikit-learn, fitted to the other rows."""
    predicted = np.empty(len(y))
    for part in parts:
        rest = np.setdiff1d(np.arange(len(y)), part)
        basis = slice(None) if scaled_once else rest
        scale = np.sqrt(np.cov(x[basis].T, aweights=w[basis], bias=True).diagonal())
        model = Ridge(ridge * w[basis].sum()) if ridge else LinearRegression()
        model.set_params(fit_intercept=intercept).fit(x[rest] / scale, y[rest], w[rest])
        predicted[part] = model.predict(x[part] / scale)
    return predicted


def assert_scores(score, y, predicted, w=None, centred=True):
    mse = metrics.mean_squared_error(y, predicted, sample_weight=w)
    r2 = metrics.r2_score(y, predicted, sample_weight=w)
    assert score.rows == len(y)
    assert (score.mse, score.rmse, score.mae, score.r2) == pytest.approx(
        (
            mse,
            mse**0.5,
            metrics.mean_absolute_error(y, predicted, sample_weight=w),
            r2 if centred else 1 - mse / np.average(y**2, weights=w),
        ),
        rel=1e-9,
    )


@pytest.mark.parametrize("weights", [None, "w"])
def test_scores_match_scikit_learn(weights):
    frame = noisy()
    found = scores(core.fit(frame, **AB, weights=weights, validation_last=0.25))
    x, y, w = frame[["a", "b"]].values, frame.y.values, frame.w.values ** bool(weights)
    predicted = LinearRegression().fit(x[:30], y[:30], w[:30]).predict(x)
    assert_scores(found.training, y[:30], predicted[:30], w[:30])
    assert_scores(found.validation, y[30:], predicted[30:], w[30:])


def test_one_validation_row_has_errors_but_no_r2():
    found = scores(core.fit(noisy(5), **AB, validation_last=0.2)).validation
    assert (found.rows, found.r2) == (1, None)
    assert found.mae == pytest.approx(found.rmse)


@pytest.mark.parametrize("way", ["random", "last", "chosen", "file"])
@pytest.mark.parametrize(
    "options",
    [
        {},
        {"ridge": 0.5, "degree": 2},
        {"solver": "batch", "epochs": 3},
        {"solver": "sgd", "epochs": 2},
    ],
)
def test_validation_rows_never_influence_training(way, options):
    def fitted(frame):
        table = table_from_frame(frame[:30] if way == "file" else frame)
        if way == "chosen":
            table, _ = MarkRows(np.array([0, 7, 21]), RowUse.HELD_OUT).apply(table)
        holding = {
            "random": {"validation": 0.25},
            "last": {"validation_last": 0.25},
            "file": {"validation_table": table_from_frame(frame[30:])},
        }.get(way, {})
        return fit_document(Choices(**AB, **options, **holding).applied_to(Document(table)))

    frame = noisy()
    before = fitted(frame)
    training = before.problem.design.training.indices
    frame = frame.copy()
    frame.loc[~frame.index.isin(training)] *= -1000
    after, alone = fitted(frame), core.fit(frame.loc[training], **AB, **options)
    assert after.validation_mse > 100 * before.validation_mse
    assert after.coefficients.tolist() == before.coefficients.tolist()
    assert after.coefficients == pytest.approx(alone.coefficients, rel=1e-12)


def test_a_validation_file_is_matched_whatever_its_order_and_case():
    frame = noisy().assign(kind=["North", "South"] * 20)
    second = frame[30:].assign(kind=frame.kind[30:].str.upper()).rename(columns=str.upper)
    roles = {"target": "y", "features": ["a", "kind"]}
    result = core.fit(frame[:30], **roles, validation_table=second.iloc[:, ::-1])
    expected = core.fit(frame, **roles, validation_last=0.25)
    assert result.validation_mse == pytest.approx(expected.validation_mse)


@settings(max_examples=30)
@given(
    st.integers(0, 999),
    st.sampled_from([2, 3, 7, 24, "loo"]),
    st.booleans(),
    st.sampled_from([0, 0.3]),
    st.booleans(),
)
def test_cross_validation_matches_refitting(seed, folds, weighted, ridge, intercept):
    frame = noisy(24, seed)
    weights = "w" if weighted else None
    result = core.fit(frame, **AB, weights=weights, ridge=ridge, intercept=intercept)
    found = core.cross_validate(result, folds, seed)
    parts = np.arange(24)[:, None] if folds == "loo" else split_folds(24, folds, seed)
    assert sorted(np.concatenate(parts)) == list(range(24))
    x, y, w = frame[["a", "b"]].values, frame.y.values, frame.w.values**weighted
    predicted = refitted(x, y, w, parts, ridge, intercept, scaled_once=folds == "loo")
    assert_scores(found.score, y, predicted, w, centred=intercept)
    each = [np.average((y - predicted)[part] ** 2, weights=w[part]) for part in parts]
    assert found.fold_mse == pytest.approx([] if folds == "loo" else each)


@pytest.mark.parametrize("folds", [4, "loo"])
@pytest.mark.parametrize("rare", ["A first", "Z last"])
def test_a_category_that_the_other_folds_lack_is_not_scored(folds, rare):
    frame = noisy().assign(kind=[rare, *["M", "N", "N"] * 13])
    found = core.cross_validate(core.fit(frame, "y", ["a", "kind"]), folds)
    x = np.column_stack([frame.a, frame.kind == "N", frame.kind == rare]).astype(float)
    predicted = np.empty(40)
    for part in np.arange(40)[:, None] if folds == "loo" else split_folds(40, folds, 0):
        rest = np.setdiff1d(np.arange(40), part)
        predicted[part] = LinearRegression().fit(x[rest], frame.y[rest]).predict(x[part])
    assert_scores(found.score, frame.y.values[1:], predicted[1:])
    assert found.rows_unscored == 1
    assert "leaves out 1 row" in found.notes[0]
    penalised = core.fit(frame, "y", ["a", "kind"], ridge=0.1)
    assert core.cross_validate(penalised, folds).rows_unscored == 1


@pytest.mark.parametrize("folds", [4, "loo"])
def test_a_row_that_alone_fixes_a_coefficient_is_not_scored(folds):
    result = core.fit(noisy().assign(b=[1.0] + [0.0] * 39), **AB)
    assert core.cross_validate(result, folds).rows_unscored == 1


@pytest.mark.parametrize("folds", [4, "loo"])
def test_a_redundant_input_changes_no_score(folds):
    frame = noisy().assign(c=lambda f: 2 * f.a - f.b)
    plain = core.cross_validate(core.fit(frame, **AB), folds)
    found = core.cross_validate(core.fit(frame, "y", ["a", "b", "c"]), folds)
    assert (found.score.mse, found.rows_unscored) == (pytest.approx(plain.score.mse), 0)


def test_cross_validation_leaves_held_out_rows_alone():
    found = core.cross_validate(core.fit(noisy(), **AB, validation_last=0.25))
    assert found == core.cross_validate(core.fit(noisy()[:30], **AB))


def test_rows_are_read_equally_often_whatever_the_number_of_folds(monkeypatch):
    result, read = core.fit(noisy(200), **AB), []
    blocks = type(result.problem.design).blocks

    def counting(design, rows, **options):
        read.append(len(rows))
        return blocks(design, rows, **options)

    monkeypatch.setattr(type(result.problem.design), "blocks", counting)
    core.cross_validate(result, 50)
    assert sum(read) == 2 * 200


@pytest.mark.parametrize(
    ("rows", "folds", "message"),
    [(9, 10, "from 2 to 9"), (9, 1, "from 2 to 9"), (9, "ten", "whole"), (3, "loo", "too few")],
)
def test_impossible_cross_validation_is_refused(rows, folds, message):
    with pytest.raises(FitError, match=message):
        core.cross_validate(core.fit(noisy(rows), **AB), folds)


def test_the_fit_command_validates_on_a_second_file(tmp_path, capsys):
    noisy()[:30].to_csv(first := tmp_path / "first.csv", index=False)
    noisy()[30:].iloc[:, ::-1].to_csv(
        second := tmp_path / "2.csv", sep=";", decimal=",", index=False
    )
    assert main(["fit", str(first), "--validation-file", str(second), "--json"]) == 0
    expected = core.fit(noisy(), validation_last=0.25).validation_mse
    assert json.loads(capsys.readouterr().out)["validation"]["mse"] == pytest.approx(expected)


def test_the_fit_command_cross_validates(tmp_path, capsys):
    noisy().to_csv(path := tmp_path / "rows.csv", index=False)
    expected = core.cross_validate(core.fit(noisy()), 4, seed=9)
    assert main(["fit", str(path), "--cross-validate", "4", "--seed", "9", "--json"]) == 0
    found = json.loads(capsys.readouterr().out)["cross_validation"]
    assert (found["folds"], found["mse"]) == (4, pytest.approx(expected.score.mse))
    assert main(["fit", str(path), "--cross-validate", "LOO"]) == 0
    assert (
        f"{core.cross_validate(core.fit(noisy()), 'loo').score.mse:.6g}" in capsys.readouterr().out
    )


@pytest.mark.parametrize("folds", [5, "loo", None])
@pytest.mark.parametrize("ridge", [0, 0.01])
def test_the_degree_curve_equals_separate_fits(folds, ridge):
    frame = parabola().assign(z=noisy(60).b, kind=["p", "q"] * 30, w=noisy(60).w)
    options = {
        "target": "y",
        "features": ["x", "kind", "z"],
        "interactions": [("x", "kind")],
        "weights": "w",
        "ridge": ridge,
        "validation": None if folds else 0.3,
    }
    curve = degree_curve(core.fit(frame, **options).problem, folds or 5)
    assert (curve.folds, curve.degrees[4]) == (folds, 5)
    for degree in (1, 2, 5):
        result = core.fit(frame, **options, degree=degree)
        error = core.cross_validate(result, folds).score.mse if folds else result.validation_mse
        assert curve.training[degree - 1] == pytest.approx(result.mse, rel=1e-9)
        assert curve.validation[degree - 1] == pytest.approx(error, rel=1e-8)


def test_the_degree_curve_finds_a_parabola():
    curve = degree_curve(core.fit(parabola()).problem)
    assert curve.best == 2
    assert "underfits" in curve_verdict(curve, 1)
    assert "overfits" in curve_verdict(curve, 10)
    assert curve.recommended == 2
    assert curve_verdict(curve, 3).endswith("2 and 3 are about equal: prefer the lower degree.")


HOMEWORK = pd.DataFrame(
    {
        "Hours": [1.5, 2, 2.5, 3.25, 4, 4.5, 5, 5.75, 6.5, 7, 8, 9.5],
        "Sleep": [6.5, 7, 5.5, 8, 6, 7.5, 6.5, 8.5, 7, 5, 7.5, 6],
        "Score": [52.3, 55.1, 54.8, 63.4, 61.9, 68.2, 67.5, 76.1, 75.4, 72.6, 84, 87.3],
    }
)


def test_a_gap_within_chance_is_no_underfitting():
    curve = degree_curve(core.fit(HOMEWORK).problem)
    assert (curve.best, curve.recommended) == (2, 1)
    assert curve_verdict(curve, 1) == (
        "On unseen rows, degrees 1 and 2 are about equal: keep the lower degree. "
        "The degree applies to “Hours” and “Sleep”."
    )
    assert "overfits" in curve_verdict(curve, 3)
    assert (
        "not on this plot, because the plot uses one degree for “Hours” and “Sleep”"
        in curve_verdict(curve, None)
    )


@pytest.mark.parametrize("folds", [5, "loo"])
def test_a_slight_gain_does_not_earn_a_high_degree(shared_data, folds):
    cars = pd.read_csv(shared_data / "real" / "Auto.csv", na_values="?")
    curve = degree_curve(core.fit(cars, "mpg", ["horsepower"]).problem, folds)
    assert curve.recommended == 2 < curve.best
    assert "underfits" in curve_verdict(curve, 1)


@pytest.mark.parametrize(("rows", "held_out"), [(20, None), (60, 0.3), (3000, None)])
@pytest.mark.parametrize("degree", [1, 2])
def test_the_true_degree_is_nearly_always_advised(rows, held_out, degree):
    advised = []
    for seed in range(10):
        random = np.random.default_rng(seed)
        x = random.uniform(-2, 2, rows)
        frame = pd.DataFrame({"x": x, "y": x + (degree - 1) * x**2 + random.normal(0, 0.5, rows)})
        advised.append(degree_curve(core.fit(frame, validation=held_out).problem).recommended)
    assert advised.count(degree) >= 9


def test_one_wild_miss_is_overfitting():
    random = np.random.default_rng(0)
    x = np.append(random.uniform(0, 1, 59), 3)
    frame = pd.DataFrame({"x": x, "y": x + random.normal(0, 0.1, 60)})
    assert "overfits" in curve_verdict(degree_curve(core.fit(frame).problem), 6)


def test_a_perfect_line_needs_only_degree_one():
    x = np.arange(30.0)
    assert degree_curve(core.fit(pd.DataFrame({"x": x, "y": 0.1 * x + 3})).problem).best == 1


def test_the_degree_curve_ends_where_the_values_run_out():
    frame = parabola().assign(x=[1, 2, 3, 4] * 15)
    assert len(degree_curve(core.fit(frame).problem).degrees) == 3
    huge = parabola().assign(x=lambda f: f.x * 1e40)
    assert len(degree_curve(core.fit(huge).problem).degrees) == 3
    with pytest.raises(FitError, match="Only numeric"):
        degree_curve(core.fit(frame.assign(x=["p", "q"] * 30), "y", ["x"]).problem)


def test_the_degree_curve_can_be_cancelled():
    def stop(task, fraction):
        raise Cancelled(task)

    problem = core.fit(parabola()).problem
    with watching(stop), pytest.raises(Cancelled, match="Comparing degrees"):
        degree_curve(problem)


def test_threads_can_report_one_task_at_the_same_moment():
    together = threading.Barrier(2, timeout=10)
    with watching(lambda *_: together.wait()), reported_as("Comparing"):
        map_slices(lambda _: report("Fitting"), 10**12)
    assert not together.broken


def test_folds_counted_by_numpy_still_give_json():
    found = core.cross_validate(core.fit(noisy(20), **AB), np.int64(4), np.int64(1))
    assert json.loads(json.dumps(found.to_dict()))["folds"] == 4


@pytest.mark.parametrize("seed", [-1, 1.5, "1", None])
def test_a_seed_that_is_no_whole_number_is_refused(seed):
    with pytest.raises(FitError, match="seed must be a whole number"):
        core.cross_validate(core.fit(noisy(20), **AB), seed=seed)


def test_leave_one_out_knows_a_row_of_leverage_1_among_nearly_dependent_terms():
    for seed in range(20):
        a, b, y = np.random.default_rng(seed).normal(size=(3, 12))
        # Only the first row tells “c” from “a”.
        frame = pd.DataFrame({"a": a, "b": b, "c": a + 1e-6 * (np.arange(12) == 0), "y": y})
        assert core.cross_validate(core.fit(frame), "loo").rows_unscored == 1
