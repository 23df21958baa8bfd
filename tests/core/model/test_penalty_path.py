"""λ by cross-validation: against glmnet and scikit-learn, and from every entry."""

import json
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from sklearn.linear_model import Lasso, Ridge
from sklearn.model_selection import PredefinedSplit, cross_val_predict
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

import core
from core.data.reading import ReadOptions, sources
from core.model.selection import fold_factors, fold_fits
from core.model.selection.fold_factors import Folds
from core.model.selection.penalty_path import penalty_path, strength_range
from core.project.choices import Choices
from core.project.sources.large_files import surveyed
from core.streaming import cluster
from core.streaming.files import Files
from core.streaming.problem import problem_of
from main import main
from tests.core.model.test_lasso import FOLDER, GLMNET, PLAIN, ROWS, made

LOSSES = {
    "squared": {"target": "y"},
    "logistic": {"target": "won"},
    "huber": {"target": "y", "loss": "huber"},
    "huber with δ": {"target": "y", "loss": "huber", "huber_delta": 3},
    "absolute": {"target": "y", "loss": "absolute"},
}
each_penalty = pytest.mark.parametrize("penalty", ["lasso", "ridge"])


def problem(frame=ROWS, features=PLAIN, **options):
    found = core.fit(frame, features=features, ridge=1, **options).problem
    return found.with_spec(found.spec.unpenalised)


def sorted_rows(rows=3000):
    """One level is absent from most chunks of a file, and some rows lack a value."""
    random = np.random.default_rng(1)
    a, b, c = random.normal(size=(3, rows)).round(3)
    group = [*random.choice(["m", "n"], rows - 200), *["late"] * 200]
    y = (a + 0.1 * b + random.standard_t(4, rows)).round(3)
    frame = pd.DataFrame({"a": a, "b": b, "c": c, "g": group, "w": 1 + (b > 0), "y": y})
    frame["won"] = np.where(y > 0, "yes", "no")
    frame.loc[::37, "c"] = np.nan
    return frame


@pytest.mark.parametrize(
    ("name", "target", "first", "factor"),
    [("crossed", "y", 15.8, 1), ("logistic_crossed", "won", 0.2, 2)],
)
def test_errors_and_both_choices_match_cv_glmnet(monkeypatch, name, target, first, factor):
    """glmnet's deviance is twice the log loss."""
    monkeypatch.setattr(Folds, "labels", lambda *_: (ROWS.fold - 1).to_numpy(np.uint8))
    path, wanted = penalty_path(problem(target=target, weights="w"), "lasso"), GLMNET[name]
    start = path.strengths.tolist().index(first)
    part = slice(start, start + len(wanted["errors"]))
    np.testing.assert_allclose(factor * path.errors[part], wanted["errors"], rtol=1e-6)
    spreads = factor * path.standard_errors[part]
    np.testing.assert_allclose(spreads, wanted["standard_errors"], rtol=1e-5)
    assert [path.best - start, path.one_standard_error - start] == wanted["chosen"]


@each_penalty
@pytest.mark.parametrize(("rows", "inputs"), [(60, 5), (20, 30)])
def test_each_fold_is_scaled_by_its_own_training_rows(penalty, rows, inputs):
    x, y, frame = made(rows, inputs)
    path = penalty_path(problem(frame, None, target="y"), penalty, seed=4)
    folds = PredefinedSplit(Folds.drawn(rows, 10, 4).labels(0, rows))
    for index in (10, path.best):
        strength = path.strengths[index]
        lasso = Lasso(strength / 2, tol=1e-13, max_iter=10**6)
        peer = lasso if penalty == "lasso" else Ridge(strength * rows * 0.9)
        predicted = cross_val_predict(make_pipeline(StandardScaler(), peer), x, y, cv=folds)
        assert path.errors[index] == pytest.approx(np.mean((predicted - y) ** 2), rel=1e-7)


@each_penalty
@pytest.mark.parametrize("intercept", [True, False])
@pytest.mark.parametrize("loss", LOSSES)
def test_a_point_of_the_path_is_the_fit_at_that_strength(loss, intercept, penalty):
    options = {"features": ["x", "noise", "g"], "weights": "w", "intercept": intercept}
    options |= LOSSES[loss]
    base = problem(**options)
    path = penalty_path(base, penalty)
    index = len(path.strengths) // 3
    options[penalty] = path.strengths[index]
    result = core.fit(ROWS, **options)
    wanted = (result.coefficients * base.penalised_scales)[int(intercept) :]
    np.testing.assert_allclose(path.weights[index], wanted, rtol=1e-4, atol=1e-5)
    if loss != "logistic":
        score = core.cross_validate(result, 10).score
        error = score.mse if loss == "squared" else score.mae
        assert path.errors[index] == pytest.approx(error, rel=1e-4)
    sizes = np.abs(path.weights).max(axis=1)
    assert sizes[0] <= (0 if penalty == "lasso" else 0.02 * sizes[-1])
    if penalty == "lasso":
        assert sizes[2] > 0
        assert path.strengths[0] == pytest.approx(strength_range(base, penalty)[1], rel=0.3)


def test_a_wide_logistic_path_holds_the_exact_fits():
    _, y, frame = made(24, 40)
    frame["y"] = np.where(y > np.median(y), "yes", "no")
    base = problem(frame, None, target="y")
    path = penalty_path(base, "lasso")
    wanted = core.fit(frame, "y", lasso=path.strengths[10]).coefficients * base.penalised_scales
    np.testing.assert_allclose(path.weights[10], wanted[1:], rtol=1e-4, atol=0)


@pytest.mark.parametrize("loss", ["logistic", "huber with δ"])
def test_one_step_from_the_whole_fit_gives_the_errors_of_refitting(monkeypatch, loss):
    base = problem(sorted_rows(5000), ["a", "b", "c", "g"], weights="w", **LOSSES[loss])
    exact = penalty_path(base, "lasso")
    monkeypatch.setattr(fold_fits, "_MANY_ROWS", 1000)
    quick = penalty_path(base, "lasso")
    np.testing.assert_allclose(quick.errors, exact.errors, rtol=1e-4)
    assert abs(quick.best - exact.best) <= 1


def test_factors_from_one_pass_equal_those_of_each_fold(monkeypatch):
    monkeypatch.setattr(fold_factors, "_PERIOD", 700)
    monkeypatch.setattr(fold_factors, "_RUN", 500)
    base = problem(sorted_rows(), ["a", "b", "c", "g"], target="y", weights="w")
    apart = penalty_path(base, "lasso")
    monkeypatch.setattr(fold_factors, "_FEW_CELLS", 0)
    np.testing.assert_allclose(
        penalty_path(base, "lasso").fold_errors, apart.fold_errors, rtol=1e-11
    )


@pytest.fixture
def in_pieces(tmp_path, monkeypatch):
    monkeypatch.setattr(sources, "HEAD_LENGTH", 9000)
    monkeypatch.setattr(sources, "BLOCK_LENGTH", 30_000)
    monkeypatch.setattr(fold_factors, "_PERIOD", 700)
    sorted_rows().to_csv(tmp_path / "rows.csv", index=False)

    def compare(options, workers=None):
        options = {"features": ["a", "b", "c", "g"], "weights": "w", "validation": 0.1, **options}
        files = Files([tmp_path / "rows.csv"], ReadOptions())
        if workers:
            workers.take_on(files)
        document = surveyed(files, Choices(**options).applied_to, 0)
        found = penalty_path(problem_of(document.table, document.spec), "lasso", 3)
        wanted = penalty_path(problem(sorted_rows(), **options), "lasso", 3)
        assert len(document.table.survey.chunks) > 2
        assert found.strengths.tolist() == wanted.strengths.tolist()
        np.testing.assert_allclose(found.fold_errors, wanted.fold_errors, rtol=1e-7)
        assert found.best == wanted.best

    return compare


@pytest.mark.parametrize("many_rows", [1000, 20_000])
@pytest.mark.parametrize("loss", ["squared", "logistic", "huber with δ"])
def test_a_streamed_file_gives_the_same_path(in_pieces, monkeypatch, loss, many_rows):
    monkeypatch.setattr(fold_fits, "_MANY_ROWS", many_rows)
    in_pieces(LOSSES[loss])


def test_a_cluster_gives_the_same_path(needs_dask, in_pieces, monkeypatch):
    with cluster.connected(cluster.LOCAL, 1) as workers:
        in_pieces(LOSSES["squared"], workers)
        in_pieces(LOSSES["logistic"], workers)
        monkeypatch.setattr(fold_fits, "_MANY_ROWS", 1000)
        in_pieces(LOSSES["logistic"], workers)


@each_penalty
def test_cv_takes_the_best_strength_and_reports_it(penalty):
    path = penalty_path(problem(target="y"), penalty, seed=7)
    found = core.fit(ROWS, "y", PLAIN, seed=7, **{penalty: "cv"}).to_dict()
    strength = found[penalty]
    assert strength == path.strengths[path.errors.argmin()] == float(f"{strength:.3g}")
    choice = {"penalty": penalty, "strength": strength, "folds": 10, "seed": 7}
    assert found["penalty_choice"] == choice
    again = core.fit(ROWS, "y", PLAIN, **{penalty: strength}).to_dict()
    assert (again["coefficients"], again["penalty_choice"]) == (found["coefficients"], None)


@pytest.mark.parametrize("extra", [[], ["--stream"]])
def test_the_command_names_the_chosen_strength(capsys, extra):
    words = ["fit", str(FOLDER / "rows.csv"), "--target", "y", "--features", *PLAIN, *extra]
    wanted = core.fit(ROWS, "y", PLAIN, lasso="cv").problem.spec.lasso
    assert main([*words, "--lasso", "CV", "--json"]) == 0
    assert json.loads(capsys.readouterr().out)["lasso"] == wanted
    assert main([*words, "--lasso", "cv"]) == 0
    text = " ".join(capsys.readouterr().out.split())
    assert f"λ = {wanted:g}" in text and "10-fold cross-validation" in text


def test_held_out_rows_take_no_part():
    spoilt = ROWS.assign(y=np.where(ROWS.index < 48, ROWS.y, 1e6))
    held = penalty_path(problem(spoilt, target="y", validation_last=0.25), "lasso")
    np.testing.assert_allclose(
        held.errors, penalty_path(problem(ROWS[:48], target="y"), "lasso").errors
    )


@each_penalty
def test_the_other_strength_of_an_elastic_net_stays(penalty):
    other = "ridge" if penalty == "lasso" else "lasso"
    result = core.fit(ROWS, "y", PLAIN, **{penalty: "cv", other: 0.2})
    assert getattr(result.problem.spec, other) == 0.2
    least = penalty_path(result.problem, penalty).errors.min()
    assert least == pytest.approx(core.cross_validate(result, 10).score.mse)


def test_a_changed_strength_is_no_longer_called_cross_validated():
    spec = core.fit(ROWS, "y", PLAIN, lasso="cv").problem.spec
    assert spec.cross_validated and not replace(spec, lasso=spec.lasso * 2).cross_validated


def test_a_path_goes_on_while_the_error_falls():
    year = np.arange(1960.0, 2021)
    frame = pd.DataFrame({"t": year, "y": 0.013 * (year - 1950) ** 2 + 0.1 * np.sin(year)})
    assert core.fit(frame, "y", ["t"], degree=2, lasso="cv").mse < 0.01


def test_fewer_than_ten_rows_leave_one_out():
    assert core.fit(ROWS[:4], "y", ["x"], ridge="cv").problem.spec.cross_validated.folds == 4


@pytest.mark.parametrize(
    ("frame", "options", "message"),
    [
        (ROWS, {"ridge": "cv"}, "one λ at a time"),
        (ROWS, {"ridge": "best"}, 'a number or "cv"'),
        (ROWS[:2], {}, "at least 3 training rows"),
        (ROWS.assign(y=3.3), {}, "“y” is constant"),
        (ROWS.assign(y=["yes", *["no"] * 63]), {}, "too rare"),
    ],
)
def test_what_cannot_be_cross_validated_is_refused(frame, options, message):
    with pytest.raises(core.SpringlineError, match=message):
        core.fit(frame, "y", ["x"], lasso="cv", **options)


def test_a_huber_path_on_few_rows_shows_the_fits_that_each_lambda_gives():
    # At some λ, these rows have several solutions.
    random = np.random.default_rng(1)
    x = random.normal(size=(random.integers(9, 25), random.integers(3, 7)))
    frame = pd.DataFrame(x).assign(y=2 * x[:, 0] + random.standard_t(1.5, len(x)))
    path = penalty_path(core.fit(frame, "y", loss="huber", lasso=0.1).problem, "lasso")
    singly = [core.fit(frame, "y", loss="huber", lasso=each) for each in path.strengths]
    wanted = [result.coefficients[1:] * x.std(axis=0) for result in singly]
    np.testing.assert_allclose(path.weights, wanted, atol=1e-8)
