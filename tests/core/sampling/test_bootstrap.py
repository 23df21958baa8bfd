"""The bootstrap against plain loops over the same resamples."""

import json
import tracemalloc
import warnings
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm
from sklearn.linear_model import ElasticNet, LogisticRegression, QuantileRegressor, Ridge

import core
from core.progress import Cancelled, watching
from core.sampling.bootstrap import bootstrapped
from core.sampling.experiment import Experiment, Outcome
from core.sampling.sources import FromTruth, Resampled, Shuffled
from core.sampling.truth import TrueInput, Truth
from main import main


def table(rows=60, seed=0):
    random = np.random.default_rng(seed)
    frame = pd.DataFrame({"a": random.normal(50, 3, rows), "b": random.uniform(0, 1, rows)})
    frame["c"] = frame.a + random.normal(0, 4, rows)
    frame["w"] = random.uniform(0.5, 2, rows)
    frame["y"] = 2 + 0.5 * frame.a - frame.b + random.standard_t(4, rows)
    frame["yes"] = (frame.y + random.normal(0, 2, rows) > frame.y.median()).astype(float)
    return frame


def resamples(result, frame, count, seed=0):
    design = result.problem.design
    return [frame.iloc[Resampled(seed=seed).sample(design, i).indices] for i in range(count)]


def inputs(part):
    return sm.add_constant(part[["a", "b", "c"]].to_numpy())


def standardised(model, part, target="y", weights=None):
    x = part[["a", "b", "c"]].to_numpy()
    mean = np.average(x, axis=0, weights=weights)
    scale = np.sqrt(np.average((x - mean) ** 2, axis=0, weights=weights))
    model.fit((x - mean) / scale, part[target], sample_weight=weights)
    slopes = np.ravel(model.coef_) / scale
    return [np.ravel(model.intercept_)[0] - slopes @ mean, *slopes]


def net(lasso, ridge=0.0):
    alpha = lasso / 2 + ridge
    return ElasticNet(alpha=alpha, l1_ratio=lasso / 2 / alpha, tol=1e-13, max_iter=100_000)


LOGISTIC = {"target": "yes", "loss": "logistic"}
REFERENCES = {
    "squared": ({}, lambda p: sm.OLS(p.y, inputs(p)).fit().params),
    "weights": ({"weights": "w"}, lambda p: sm.WLS(p.y, inputs(p), p.w).fit().params),
    "origin": ({"intercept": False}, lambda p: sm.OLS(p.y, inputs(p)[:, 1:]).fit().params),
    "held out": ({"validation": 0.3}, lambda p: sm.OLS(p.y, inputs(p)).fit().params),
    "ridge": ({"ridge": 0.3}, lambda p: standardised(Ridge(0.3 * len(p)), p)),
    "lasso": ({"lasso": 0.4}, lambda p: standardised(net(0.4), p)),
    "weighted net": (
        {"lasso": 0.4, "ridge": 0.1, "weights": "w"},
        lambda p: standardised(net(0.4, 0.1), p, weights=p.w),
    ),
    "logistic": (LOGISTIC, lambda p: sm.Logit(p.yes, inputs(p)).fit(disp=0, tol=1e-12).params),
    "logistic ridge": (
        {**LOGISTIC, "ridge": 0.05},
        lambda p: standardised(
            LogisticRegression(C=1 / (0.1 * len(p)), solver="newton-cholesky", tol=1e-13), p, "yes"
        ),
    ),
    "huber": (
        {"loss": "huber"},
        lambda p: (
            sm.RLM(p.y, inputs(p))
            .fit(
                scale_est=lambda _, r: np.median(np.abs(r)) / 0.6745,
                conv="coefs",
                tol=1e-12,
                maxiter=2000,
            )
            .params
        ),
    ),
    "absolute": ({"loss": "absolute"}, lambda p: standardised(QuantileRegressor(alpha=0), p)),
}


@pytest.mark.parametrize("name", REFERENCES)
def test_it_matches_a_loop_over_the_same_resamples(name):
    (options, reference), frame = REFERENCES[name], table()
    result = core.fit(frame, **{"target": "y", "features": ["a", "b", "c"], **options})
    found = bootstrapped(result, 15, 3).bootstrap
    expected = np.array([reference(part) for part in resamples(result, frame, 15, 3)])
    np.testing.assert_allclose(found.coefficients, expected, rtol=1e-6, atol=1e-8)
    np.testing.assert_array_equal(found.coefficients == 0, expected == 0)
    np.testing.assert_allclose(found.std_errors, expected.std(axis=0, ddof=1), rtol=1e-6)
    ends = np.percentile(expected, [2.5, 97.5], axis=0).T
    np.testing.assert_allclose(found.confidence_intervals, ends, rtol=1e-6, atol=1e-8)


@pytest.mark.parametrize("seed", range(40))
def test_fitting_together_agrees_with_fitting_one_by_one(seed):
    random = np.random.default_rng(seed)
    is_binary, low = seed % 3 == 0, float(random.choice([0, 2000]))
    parts = TrueInput("a", (0.4,), low, low + 5), TrueInput("b", (-1.0, 0.2), 1, 3)
    truth = Truth("y", -0.4 * low, parts, 1.0, is_binary=is_binary)
    rows = int(random.choice([14, 50]))
    frame = pd.DataFrame({c.name: c.values for c in truth.table(rows, seed).columns})
    options = {
        "loss": "logistic" if is_binary else "squared",
        "degree": int(random.integers(1, 4)),
        "intercept": bool(low or random.random() < 0.7),
        "ridge": float(random.choice([0, 0, 0.05])),
        "lasso": float(random.choice([0, 0, 0.03])),
    }
    weighted = {"features": ["a"], "weights": "b"} if seed % 4 == 1 else {"features": ["a", "b"]}
    problem = core.fit(frame, "y", **weighted, **options).problem
    for source in (Resampled(), Resampled(30), Shuffled(), FromTruth(truth, rows)):
        together, singly = (Experiment(problem, source, detailed=True) for _ in range(2))
        singly._shared = None
        one, other = together.draw(8), singly.draw(8)
        np.testing.assert_array_equal(one.outcomes, other.outcomes)
        np.testing.assert_allclose(one.losses, other.losses, rtol=1e-6, atol=1e-12)
        np.testing.assert_allclose(one.coefficients, other.coefficients, rtol=1e-5, atol=1e-12)
        np.testing.assert_allclose(one.std_errors, other.std_errors, rtol=1e-5)


@pytest.mark.parametrize("seed", range(12))
def test_huber_fits_made_together_agree_with_those_made_one_by_one(seed):
    random = np.random.default_rng(seed)
    options = [{}, {"weights": "w"}, {"ridge": 0.1}, {"lasso": 0.2}, {"huber_delta": 0.8}][seed % 5]
    frame = table(int(random.choice([15, 40, 200])), seed)
    problem = core.fit(frame, "y", ["a", "b"], loss="huber", **options).problem
    together, singly = (Experiment(problem, Resampled()) for _ in range(2))
    singly._shared = None
    np.testing.assert_allclose(
        together.draw(20).coefficients, singly.draw(20).coefficients, rtol=1e-6, atol=1e-7
    )


@pytest.mark.parametrize("seed", range(12))
def test_absolute_fits_made_together_agree_with_those_made_one_by_one(seed):
    options = [{}, {"weights": "w"}, {"intercept": False}, {"degree": 2}][seed % 4]
    # Whole numbers give ties, and so samples with several best fits.
    frame = table([15, 41, 200][seed % 3], seed).round(9 if seed < 8 else 0).abs() + 1
    problem = core.fit(frame, "y", ["a", "b"], loss="absolute", **options).problem
    for source in (Resampled(), Resampled(2), Shuffled()):
        together, singly = (Experiment(problem, source, detailed=True) for _ in range(2))
        singly._shared = None
        one, other = together.draw(12), singly.draw(12)
        np.testing.assert_array_equal(one.outcomes, other.outcomes)
        np.testing.assert_allclose(one.coefficients, other.coefficients, rtol=1e-6, atol=1e-8)
        np.testing.assert_allclose(one.losses, other.losses, rtol=1e-8, atol=1e-12)


def test_samples_do_not_depend_on_how_many_are_drawn_at_a_time():
    problem = core.fit(table(), "y", ["a"]).problem
    stepwise = Experiment(problem, Resampled(seed=5))
    for count in (1, 2, 102, 50):
        stepwise.draw(count)
    at_once = Experiment(problem, Resampled(seed=5)).draw(3000).coefficients
    np.testing.assert_allclose(stepwise.draw(3000).coefficients, at_once, rtol=1e-11)
    assert not np.allclose(Experiment(problem, Resampled(seed=6)).draw(3000).coefficients, at_once)


def test_held_out_rows_are_never_drawn():
    frame = table()
    result = core.fit(frame, "y", ["a"], validation_last=0.5)
    drawn = pd.concat(resamples(result, frame, 30))
    assert (len(drawn), drawn.index.nunique(), drawn.index.max()) == (900, 30, 29)


@pytest.mark.parametrize("rare", ["z", "a"])
def test_a_lost_level_is_counted_and_the_other_coefficients_are_kept(rare):
    frame = table(30).assign(group=[rare] + ["m", "n"] * 14 + ["m"])
    result = core.fit(frame, "y", ["b", "group"])
    found, parts = bootstrapped(result, 40).bootstrap, resamples(result, frame, 40)
    lost = np.array([rare not in part.group.to_numpy() for part in parts])
    assert found.troubles["lost_level"] == lost.sum() > 5
    assert f"{lost.sum()} of 40 resamples had no rows for one level" in found.notes[0]
    # Without the baseline, nothing that is measured from it has an estimate.
    missing = [False, False, False, True] if rare == "z" else [True, False, True, True]
    np.testing.assert_array_equal(np.isnan(found.coefficients), np.outer(lost, missing))
    slopes = [sm.OLS.from_formula("y ~ b + group", part).fit().params["b"] for part in parts]
    np.testing.assert_allclose(found.coefficients[:, 1], slopes)
    assert (
        bootstrapped(core.fit(frame, "y", ["b", "group"], ridge=0.1), 40).bootstrap.troubles[
            "lost_level"
        ]
        == lost.sum()
    )


def test_separated_resamples_are_counted_and_left_out():
    frame = pd.DataFrame({"x": np.arange(12.0), "y": [0, 0, 0, 0, 1, 0, 1, 0, 1, 1, 1, 1]})
    result = core.fit(frame, "y", ["x"], loss="logistic")
    found = bootstrapped(result, 60).bootstrap
    separated = [
        not p.x[p.y == 0].max() > p.x[p.y == 1].min() for p in resamples(result, frame, 60)
    ]
    np.testing.assert_array_equal(np.isnan(found.coefficients[:, 1]), separated)
    assert found.troubles["separated"] == sum(separated) == 60 - found.resamples_used[1]
    with pytest.raises(core.SpringlineError, match="no fit to bootstrap"):
        bootstrapped(core.fit(frame.assign(y=frame.x > 5), "y", ["x"], loss="logistic"), 10)


def test_dependent_terms_have_no_errors_and_leave_the_others_alone():
    frame = table().assign(twice=lambda f: 2 * f.a)
    plain = bootstrapped(core.fit(frame, "y", ["a", "b"]), 20).bootstrap
    found = bootstrapped(core.fit(frame, "y", ["a", "b", "twice"]), 20).bootstrap
    np.testing.assert_allclose(found.std_errors, [*plain.std_errors, np.nan])
    assert not any(found.troubles.values())
    shared = bootstrapped(core.fit(frame, "y", ["a", "b", "twice"], solver="pinv"), 20).bootstrap
    assert np.isnan(shared.std_errors).tolist() == [False, True, False, True]


def test_tiny_and_perfect_tables_give_strict_json_without_warnings():
    for y in ([1.0, 3.0], [1.0, 3.0, 5.0, 7.0], [2.0, 2.0, 2.0]):
        frame = pd.DataFrame({"x": np.arange(len(y)), "y": y})
        with warnings.catch_warnings(action="error"):
            found = bootstrapped(core.fit(frame, "y", ["x"]), 50).to_dict()["bootstrap"]
        assert json.loads(json.dumps(found, allow_nan=False))["std_errors"][1] < 1e-14
        assert found["dependent"] == 50 - found["resamples_used"][1]


@pytest.mark.parametrize("count", [0, 1, -5, 2.5, "many", True, 10**12])
def test_a_bad_number_is_refused(count):
    with pytest.raises(core.SpringlineError, match="whole number of resamples"):
        bootstrapped(core.fit(table()), count)


def test_the_command_gives_the_numbers_of_python(tmp_path, capsys):
    frame, path = table().round(3), tmp_path / "rows.csv"
    frame.to_csv(path, index=False)
    words = ["fit", str(path), "--target", "y", "--features", "a", "--bootstrap", "300"]
    assert main([*words, "--seed", "7", "--json"]) == 0
    found = json.loads(capsys.readouterr().out)["bootstrap"]
    expected = core.fit(frame, "y", ["a"], bootstrap=300, seed=7).bootstrap
    assert found["resamples"] == 300
    np.testing.assert_allclose(found["std_errors"], expected.std_errors)
    np.testing.assert_allclose(found["confidence_intervals"], expected.confidence_intervals)
    assert main(words) == 0
    assert "Bootstrap: 300 resamples, seed 0" in capsys.readouterr().out
    assert main([*words, "--stream"]) != 0
    assert "bootstrap needs all the rows" in capsys.readouterr().err


def test_a_streamed_file_is_refused_by_name():
    problem = core.fit(table()).problem
    streamed = replace(problem, qr=replace(problem.qr, rows=10**7))
    with pytest.raises(core.SpringlineError, match=r"bootstrap.*read in pieces"):
        Experiment(streamed, Resampled())


def test_memory_does_not_grow_with_resamples_times_rows():
    result = core.fit(table(5000), "y", ["a"])
    tracemalloc.start()
    bootstrapped(result, 2000)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 2000 * 5000 * 8 / 15


def test_it_reports_progress_and_goes_on_after_being_cancelled():
    # With a penalty, absolute loss is fitted one sample at a time.
    problem, seen = core.fit(table(), "y", ["a"], loss="absolute", ridge=0.1).problem, []

    def listen(task, fraction):
        seen.append(fraction)
        if fraction >= 0.5:
            raise Cancelled

    experiment = Experiment(problem, Resampled())
    with watching(listen), pytest.raises(Cancelled):
        experiment.draw(6)
    assert seen == sorted(seen)
    assert (experiment.draw(6).outcomes == Outcome.FITTED).all()
