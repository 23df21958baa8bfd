"""Prediction and validation under each loss and penalty, against R and scikit-learn."""

import json
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from sklearn import metrics
from sklearn.calibration import calibration_curve
from sklearn.linear_model import Lasso, LogisticRegression, QuantileRegressor
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from statsmodels.stats.proportion import proportion_confint

import core
from core.model.selection.cross_validation import split_folds
from core.model.selection.degrees import common_degree, degree_curve
from main import main

FOLDER = Path(__file__).parent / "r_predictions"
ROWS = pd.read_csv(FOLDER / "rows.csv")
R = json.loads((FOLDER / "values.json").read_text())
NEW = pd.DataFrame(R["new"])
MODEL = {"features": ["dose", "age", "site"], "log": ["age"]}


def sample(seed=0, rows=200):
    random = np.random.default_rng(seed)
    frame = pd.DataFrame({"a": random.normal(size=rows), "b": random.exponential(50, rows)})
    z = 1.5 * frame.a - frame.b / 100
    return frame.assign(
        w=random.integers(1, 5, rows),
        y=z + random.standard_t(3, rows),
        ok=(z + random.logistic(size=rows) > 0).astype(int),
    )


class TestPrediction:
    @pytest.mark.parametrize(
        ("case", "options", "tolerance"),
        [
            ("logistic", {"target": "cured"}, 1e-7),
            ("weighted", {"target": "cured", "weights": "w"}, 1e-7),
            # rlm rounds the constant of its robust scale to 0.6745.
            ("huber", {"target": "y", "loss": "huber"}, 1e-4),
        ],
    )
    def test_intervals_match_r(self, case, options, tolerance):
        found = core.predict(core.fit(ROWS, **MODEL, **options), NEW, level=0.9)
        for key, expected in R[case].items():
            np.testing.assert_allclose(found[key], expected, rtol=tolerance)
        assert found.prediction_low.isna().all()
        assert "rediction interval" in found.attrs["notes"][0]
        assert found.note.notna().tolist()[::3] == [False, True]

    def test_probabilities_stay_within_0_and_1_however_far_out(self):
        result = core.fit(sample(), "ok", ["a"], loss="logistic")
        found = core.predict(result, pd.DataFrame({"a": [-1e6, -30, 0, 30, 1e6]}))
        ordered = found[["confidence_low", "prediction", "confidence_high"]].to_numpy()
        assert (np.diff(ordered, prepend=0, append=1) >= 0).all()

    @pytest.mark.parametrize(
        ("options", "reason"),
        [
            ({"target": "y", "lasso": 0.1}, "lasso"),
            ({"target": "y", "loss": "absolute"}, "absolute"),
            ({"target": "cured", "ridge": 0.1}, "ridge"),
        ],
    )
    def test_intervals_that_do_not_hold_are_withheld_with_the_reason(self, options, reason):
        found = core.predict(core.fit(ROWS, **MODEL, **options), NEW)
        assert found.prediction.notna().all()
        assert found.iloc[:, 1:5].isna().all(axis=None)
        assert reason in found.attrs["notes"][0]

    def test_separated_classes_are_named(self):
        frame = pd.DataFrame({"x": range(8), "y": [*"aaaabbbb"]})
        found = core.predict(core.fit(frame), frame)
        assert "separated" in found.attrs["notes"][0]
        assert found.confidence_low.isna().all()

    def test_the_command_names_the_probability(self, tmp_path, capsys):
        ROWS[["age", "cured"]].to_csv(data := tmp_path / "rows.csv", index=False)
        NEW[["age"]].to_csv(new := tmp_path / "new.csv", index=False)
        assert main(["predict", str(data), str(new)]) == 0
        header = "age,P(cured = yes),95% confidence low,95% confidence high,Prediction note"
        assert capsys.readouterr().out.splitlines()[0].replace('"', "") == header
        assert main(["predict", str(data), str(new), "--json"]) == 0
        found = json.loads(capsys.readouterr().out)
        assert (found["positive"], set(found["prediction_low"])) == ("yes", {None})


def out_of_fold(frame, target, make, parts):
    """scikit-learn's predictions, with each fold scaled by its own training rows."""
    x, y, found = frame[["a", "b"]].to_numpy(), frame[target].to_numpy(), np.empty(len(frame))
    for part in parts:
        rest = np.delete(np.arange(len(frame)), part)
        model = make_pipeline(StandardScaler(), make(len(rest))).fit(x[rest], y[rest])
        found[part] = (
            model.predict_proba(x[part])[:, 1] if target == "ok" else model.predict(x[part])
        )
    return found


class TestCrossValidation:
    @pytest.mark.parametrize("ridge", [0, 0.05])
    def test_logistic(self, ridge):
        frame = sample()
        result = core.fit(frame, "ok", ["a", "b"], loss="logistic", ridge=ridge)
        found, parts = core.cross_validate(result, 5, seed=2), split_folds(200, 5, 2)

        def make(rows):
            c = 1 / (2 * ridge * rows) if ridge else 1e14
            return LogisticRegression(C=c, solver="newton-cholesky", tol=1e-12)

        p = out_of_fold(frame, "ok", make, parts)
        assert found.score.loss == pytest.approx(metrics.log_loss(frame.ok, p), rel=1e-7)
        assert found.score.mse == pytest.approx(metrics.brier_score_loss(frame.ok, p), rel=1e-7)
        assert found.fold_loss[3] == pytest.approx(
            metrics.log_loss(frame.ok[parts[3]], p[parts[3]])
        )
        data = json.loads(json.dumps(found.to_dict(), allow_nan=False))
        assert data["classification"]["auc"] == pytest.approx(metrics.roc_auc_score(frame.ok, p))
        assert data["r2"] is None

    @pytest.mark.parametrize("folds", [4, "loo"])
    def test_lasso(self, folds):
        frame = sample(rows=30)
        found = core.cross_validate(core.fit(frame, "y", ["a", "b"], lasso=0.6), folds)
        parts = split_folds(30, 30 if folds == "loo" else folds, 0)
        theirs = out_of_fold(frame, "y", lambda _: Lasso(alpha=0.3, tol=1e-14), parts)
        assert found.score.mse == pytest.approx(np.mean((theirs - frame.y) ** 2), rel=1e-9)

    def test_a_strength_chosen_on_the_same_rows_is_named(self):
        result = core.fit(sample(), "y", ["a", "b"], lasso="cv")
        assert "used to choose λ" in core.cross_validate(result).notes[0]

    def test_absolute(self):
        frame = sample(rows=44)
        found = core.cross_validate(core.fit(frame, "y", ["a", "b"], loss="absolute"), 4)
        theirs = out_of_fold(
            frame, "y", lambda _: QuantileRegressor(alpha=0), split_folds(44, 4, 0)
        )
        assert found.score.loss == pytest.approx(np.abs(theirs - frame.y).mean(), rel=1e-7)

    def test_weights_reach_the_fits_and_the_score(self):
        frame, p = sample(), np.empty(200)
        x = frame[["a", "b"]]
        for part in split_folds(200, 3, 0):
            rest = frame.drop(part)
            model = LogisticRegression(C=1e14, solver="newton-cholesky", tol=1e-12)
            p[part] = model.fit(x.drop(part), rest.ok, rest.w).predict_proba(x.loc[part])[:, 1]
        found = core.cross_validate(
            core.fit(frame, "ok", ["a", "b"], loss="logistic", weights="w"), 3
        )
        assert found.score.loss == pytest.approx(
            metrics.log_loss(frame.ok, p, sample_weight=frame.w)
        )

    def test_a_class_of_one_row_is_refused(self):
        result = core.fit(pd.DataFrame({"x": range(10), "y": [*"aaaabaaaaa"]}), ridge=0.1)
        with pytest.raises(core.SpringlineError, match="too rare"):
            core.cross_validate(result)

    def test_folds_with_separated_classes_are_named(self):
        result = core.fit(pd.DataFrame({"x": range(10), "y": [*"aaaababbbb"]}))
        assert any("separated" in note for note in core.cross_validate(result, "loo").notes)


class TestDegrees:
    @pytest.mark.parametrize(
        "options",
        [
            {"target": "ok", "loss": "logistic"},
            {"target": "ok", "loss": "logistic", "lasso": 0.01, "weights": "w"},
            {"target": "y", "loss": "huber", "huber_delta": 1.0},
            {"target": "y", "loss": "absolute", "validation": 0.3},
            {"target": "y", "lasso": 0.2},
        ],
    )
    def test_each_point_is_the_loss_of_that_model(self, options):
        frame = sample(rows=101)
        curve = degree_curve(core.fit(frame, features=["a"], **options).problem)
        result = core.fit(frame, features=["a"], degree=3, **options)
        unseen = result.validation_loss or core.cross_validate(result).score.loss
        assert (curve.training[2], curve.validation[2]) == pytest.approx(
            (result.training_loss, unseen)
        )

    def test_powers_stop_where_a_column_has_no_more_values(self):
        frame = sample().assign(three=np.arange(200) % 3)
        problem = core.fit(frame, "y", ["a", "ok", "three"]).problem
        curve, fourth = degree_curve(problem), core.fit(frame, "y", ["a", "ok", "three"], degree=4)
        assert fourth.terms == ("Intercept", "a", "a^2", "a^3", "a^4", "ok", "three", "three^2")
        assert curve.inputs == ("a", "three")
        assert curve.training[3] == pytest.approx(fourth.mse)
        assert common_degree(fourth.problem.design) == 4


class TestClassification:
    @pytest.mark.parametrize("seed", range(8))
    def test_against_scikit_learn(self, seed):
        frame = sample(seed, 3000 if seed == 7 else 150)
        # Rounding makes ties.
        frame["a"] = frame.a.round([0, 1, 9][seed % 3] if seed < 7 else 9)
        weights = "w" if seed % 2 else None
        result = core.fit(frame, "ok", ["a"], loss="logistic", weights=weights)
        found, w = core.classification(result), frame.w if weights else None
        p = 1 / (1 + np.exp(-result.coefficients[0] - result.coefficients[1] * frame.a))
        assert found.auc == pytest.approx(
            metrics.roc_auc_score(frame.ok, p, sample_weight=w), 1e-12
        )
        assert found.log_loss == pytest.approx(metrics.log_loss(frame.ok, p, sample_weight=w))
        theirs = metrics.roc_curve(frame.ok, p, sample_weight=w, drop_intermediate=False)[:2]
        if seed < 7:
            np.testing.assert_allclose(found.roc, theirs)
        assert metrics.auc(*found.roc) == pytest.approx(found.auc, abs=1e-3)
        for threshold in (0, 0.3, 0.5, 1):
            c = found.confusion(threshold)
            ours = [[c.true_negatives, c.false_positives], [c.false_negatives, c.true_positives]]
            assert (
                ours == metrics.confusion_matrix(frame.ok, p >= threshold, sample_weight=w).tolist()
            )

    def test_calibration(self):
        frame = sample()
        result = core.fit(frame, "ok", ["a", "b"], loss="logistic")
        bins, p = core.classification(result).calibration, core.predict(result, frame).prediction
        theirs = calibration_curve(frame.ok, p, n_bins=10, strategy="quantile")
        np.testing.assert_allclose([bins.observed, bins.predicted], theirs)
        wilson = proportion_confint(np.rint(20 * bins.observed), 20, method="wilson")
        np.testing.assert_allclose([bins.low, bins.high], wilson, atol=1e-12)

    def test_held_out_rows_are_judged_if_there_are_any(self):
        other = ROWS[ROWS.cured == "no"].assign(cured="NO")
        result = core.fit(ROWS, "cured", ["age"], validation_table=other)
        found = core.classification(result)
        assert (found.rows, found.log_loss) == (len(other), pytest.approx(result.validation_loss))
        assert json.loads(json.dumps(found.to_dict(), allow_nan=False))["auc"] is None
        assert core.classification(result, "training").rows == len(ROWS)

    def test_bad_requests_are_refused(self):
        result = core.fit(ROWS, "cured", ["age"])
        for wrong, message in [
            (lambda: core.classification(core.fit(ROWS, "y", ["age"])), "logistic"),
            (lambda: core.classification(result, "validation"), "No rows are held out"),
            (lambda: core.classification(result).confusion(50), "from 0 to 1"),
        ]:
            with pytest.raises(core.SpringlineError, match=message):
                wrong()
