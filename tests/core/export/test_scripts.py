"""Each exported script is run, and its numbers are compared with Springline's."""

import importlib.util
import os
import runpy
import subprocess
import sys
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from core.data.frames import table_from_frame
from core.data.writing import write_table
from core.errors import FitError
from core.export.script import LIBRARIES, script_rows, script_source, why_not
from core.export.script.source import literal
from core.model.losses import LOSSES
from core.project.analysis import Analysis
from core.project.choices import Choices
from core.project.document import Document

NAMES = ["<b>x</b>", 'a"b', "50%_$", "=1+1", "back\\slash", "'''\"\"\"", "two\nlines", "価格"]


def houses():
    random = np.random.default_rng(1)
    a, b = random.uniform(1, 5, 37), random.normal(2, 1, 37)
    data = pd.DataFrame({"a": a, "b": b, "kind": random.choice(["None", "-x", "007", "flat"], 37)})
    data["twice"], data["flat"], data["r"] = 2 * a - b, 3.0, random.uniform(0.5, 3, 37)
    data["year"], data["far"] = 1990.0 + np.arange(37), 1e12 + np.arange(37) % 7
    data["day"] = pd.date_range("2020-01-01", periods=37, freq="3D")
    data["y"] = 9 + a * b + (data["kind"] == "007") + random.normal(0, 0.3, 37)
    is_high = data["y"] + random.logistic(0, 3, 37) > 15
    data["sold"], data["code"] = np.where(is_high, "=yes", "no"), np.where(is_high, 2.5, 1)
    data.loc[5, "a"] = np.nan
    return data


def fitted(data=None, *, step=10**9, changes=(), **choices):
    table = table_from_frame(houses() if data is None else data)
    choices = {"target": "y", "features": ["a", "b"]} | choices
    document = Choices(**choices).applied_to(Document(table, step=step))
    settings = replace(document.settings, rate_changes=changes)
    frame = Analysis().snapshot(replace(document, settings=settings))
    assert frame.result, frame.error
    return frame.result, frame.training_state and frame.training_state.plan


def written(folder, library, result, plan):
    write_table(script_rows(result.problem.design), folder / "rows.csv")
    path = folder / "script.py"
    path.write_text(script_source(library, result, plan, "rows.csv"), "utf-8")
    return path


def check(folder, library, result, plan, tolerance=1e-8):
    found = runpy.run_path(str(written(folder, library, result, plan)))
    expected = result.coefficients[~np.isnan(result.coefficients)]
    if plan is None and result.problem.has_flat_minimum:
        penalty = result.problem.penalty
        own = np.zeros(len(result.terms))
        own[~np.isnan(result.coefficients)] = found["w"]
        least = result.training_loss + penalty.value(result.solution.coef)
        assert found["loss"] + penalty.value(own) == pytest.approx(least, rel=tolerance)
        assert "may differ" in (folder / "script.py").read_text("utf-8")
        return found
    np.testing.assert_allclose(found["w"], expected, rtol=tolerance, atol=tolerance / 10)
    names = ["mse"] * (not result.loss.is_binary) + ["loss"] * (not result.loss.is_quadratic)
    for name in names:
        own = result.mse if name == "mse" else result.training_loss
        assert found[name] == pytest.approx(own, rel=tolerance)
        if result.problem.validation:
            own = getattr(result, f"validation_{name}")
            assert found[f"validation_{name}"] == pytest.approx(own, rel=tolerance)
    return found


MODELS = {
    "plain": {},
    "categories": {"features": ["a", "kind"], "interactions": [("a", "kind")]},
    "powers": {"degree": 3, "interactions": [("a", "b")], "validation": 0.2},
    "logs": {"log": ["a", "y"], "degree": 2},
    "weights": {"weights": "r", "validation": 0.3},
    "ridge": {"ridge": 0.3, "degree": 2, "weights": "r", "features": ["a", "kind", "flat"]},
    "origin": {"intercept": False, "features": ["kind", "a"]},
    "origin ridge": {"intercept": False, "ridge": 0.1, "features": ["a", "flat"]},
    "dependent": {"features": ["a", "b", "twice", "flat"]},
    "dates": {"features": ["day", "b"]},
}
FRAGILE = {"years": {"features": ["year"], "degree": 5}, "far": {"features": ["far", "a"]}}
DESCENTS = {
    "batch": {"solver": "batch", "epochs": 7},
    "in order": {"solver": "minibatch", "epochs": 3, "shuffle": False, "learning_rate": 0.01},
    "decay": {"solver": "minibatch", "step": 23, "seed": 4},
    "rows": {"solver": "sgd", "step": 50, "learning_rate": 0.004},
    "rows in order": {"solver": "sgd", "epochs": 2, "learning_rate": 0.004, "shuffle": False},
    "momentum": {"solver": "batch", "epochs": 9, "rule": "momentum"},
    "adam": {"solver": "minibatch", "step": 20, "rule": "adam", "start": [1, 2, -1]},
    "rmsprop": {"solver": "minibatch", "step": 20, "rule": "rmsprop"},
    "unscaled": {"solver": "sgd", "step": 40, "scale": False, "learning_rate": 0.01},
}


@pytest.mark.parametrize("library", ["numpy", "sklearn", "statsmodels"])
@pytest.mark.parametrize("name", MODELS | FRAGILE)
def test_exact_fits(tmp_path, library, name):
    result, plan = fitted(**(MODELS | FRAGILE)[name])
    assert why_not(library, result, plan) is None
    # Predictions from inputs near 1e12 keep few digits, whoever works them out.
    check(tmp_path, library, result, plan, 1e-4 if name == "far" else 1e-8)


@pytest.mark.parametrize("choices", [{}, {"robust_errors": True}, {"weights": "r"}])
def test_statsmodels_finds_the_same_standard_errors(tmp_path, choices):
    result, plan = fitted(**choices)
    found = check(tmp_path, "statsmodels", result, plan)
    np.testing.assert_allclose(found["fit"].bse, result.std_errors, rtol=1e-8)
    np.testing.assert_allclose(found["fit"].pvalues, result.uncertainty.p_values, rtol=1e-6)


@pytest.mark.parametrize("rows", [37, 3])
def test_the_smallest_of_many_fits(tmp_path, rows):
    result, plan = fitted(houses()[:rows], solver="pinv", weights="r", **MODELS["dependent"])
    assert [key for key in LIBRARIES if not why_not(key, result, plan)] == ["numpy"]
    check(tmp_path, "numpy", result, plan)


@pytest.mark.parametrize("name", DESCENTS)
def test_descents_in_numpy(tmp_path, name):
    check(tmp_path, "numpy", *fitted(**DESCENTS[name]))


@pytest.mark.parametrize("library", ["numpy", "sklearn"])
@pytest.mark.parametrize("name", MODELS)
def test_every_model_descends_alike(tmp_path, library, name):
    result, plan = fitted(**MODELS[name], **DESCENTS["rows"])
    assert why_not(library, result, plan) is None
    check(tmp_path, library, result, plan)


@pytest.mark.parametrize("name", ["rows in order", "unscaled"])
def test_descents_in_sklearn(tmp_path, name):
    check(tmp_path, "sklearn", *fitted(start=[1, 0.5, 2], **DESCENTS[name]))


@pytest.mark.parametrize(
    "choices",
    [
        {"solver": "minibatch", "step": 30, "changes": ((5, 0.2), (12, 0.01))},
        {"solver": "batch", "epochs": 20, "scale": False, "ridge": 0.5},
        {"solver": "minibatch", "step": 30, "rule": "momentum"},
    ],
)
def test_runs_that_only_numpy_can_repeat(tmp_path, choices):
    result, plan = fitted(**choices)
    assert [key for key in LIBRARIES if not why_not(key, result, plan)] == ["numpy"]
    check(tmp_path, "numpy", result, plan)


PENALTIES = {
    "none": {},
    "ridge": {"ridge": 0.05},
    "lasso": {"lasso": 0.04},
    "both": {"ridge": 0.03, "lasso": 0.02},
}
# Which libraries besides NumPy find the exact minimum, for each of the penalties above.
EXACT = {
    "squared": ["sklearn statsmodels", "sklearn statsmodels", "sklearn", "sklearn"],
    "huber": ["statsmodels", "", "", ""],
    "absolute": ["sklearn", "", "sklearn", ""],
    "logistic": ["sklearn statsmodels", "sklearn", "sklearn", "sklearn"],
}
SHAPES = {
    "weights": {"features": ["a", "b", "kind"], "weights": "r", "validation": 0.1},
    "powers": {"degree": 2, "log": ["a"], "interactions": [("a", "b")]},
    "origin": {"intercept": False, "features": ["a", "b", "flat"]},
    "dependent": MODELS["dependent"],
    "dates": MODELS["dates"],
}


def with_loss(loss, **choices):
    data = houses()
    data.loc[::9, "y"] += 12
    return fitted(data, loss=loss, target="sold" if loss == "logistic" else "y", **choices)


def offered(result, plan):
    return [key for key in LIBRARIES if not why_not(key, result, plan)]


@pytest.mark.parametrize("shape", SHAPES)
@pytest.mark.parametrize("penalty", PENALTIES)
@pytest.mark.parametrize("loss", LOSSES)
def test_the_minimum_of_each_loss_and_penalty(tmp_path, loss, penalty, shape):
    result, plan = with_loss(loss, **PENALTIES[penalty], **SHAPES[shape])
    libraries = ["numpy", *EXACT[loss][list(PENALTIES).index(penalty)].split()]
    assert offered(result, plan) == libraries
    for library in libraries:
        check(tmp_path, library, result, plan, 1e-7)
    for library in LIBRARIES.keys() - {*libraries, "keras"}:
        with pytest.raises(FitError, match=f"no {LIBRARIES[library]} script.*{result.loss.name}"):
            script_source(library, result, plan, "rows.csv")


@pytest.mark.parametrize("name", [*MODELS, "years"])
@pytest.mark.parametrize("solver", [{}, {"solver": "pinv"}, DESCENTS["batch"], DESCENTS["decay"]])
@pytest.mark.parametrize("loss", ["huber", "absolute"])
def test_a_robust_loss_on_every_model(tmp_path, loss, solver, name):
    check(tmp_path, "numpy", *with_loss(loss, **(MODELS | FRAGILE)[name], **solver), 1e-7)


@pytest.mark.parametrize("descent", ["batch", "decay", "rows", "momentum", "rmsprop", "unscaled"])
@pytest.mark.parametrize("penalty", PENALTIES)
@pytest.mark.parametrize("loss", LOSSES)
def test_a_descent_on_each_loss_and_penalty(tmp_path, loss, penalty, descent):
    weights = None if descent == "rows" and loss == "huber" else "r"
    choices = PENALTIES[penalty] | DESCENTS[descent] | {"features": ["a", "kind"]}
    result, plan = with_loss(loss, weights=weights, **choices)
    libraries = offered(result, plan)
    if "lasso" in choices:
        assert libraries == ["numpy"]
    elif descent == "rows":
        assert libraries == ["numpy", "sklearn", "keras"]
    for library in set(libraries) - {"keras"}:
        check(tmp_path, library, result, plan)


@pytest.mark.parametrize(
    "target",
    [
        {"target": "code"},
        {"target": "sold", "positive": "=yes"},
        {"target": "kind", "positive": "007"},
    ],
)
def test_any_class_can_be_the_positive_one(tmp_path, target):
    result, plan = fitted(loss="logistic", **target)
    for library in offered(result, plan):
        check(tmp_path, library, result, plan)


@pytest.mark.parametrize("weights", [None, "r"])
@pytest.mark.parametrize("loss", ["logistic", "huber"])
def test_statsmodels_finds_the_standard_errors_of_other_losses(tmp_path, loss, weights):
    result, plan = with_loss(loss, weights=weights)
    found = check(tmp_path, "statsmodels", result, plan)
    np.testing.assert_allclose(
        found["fit"].bse, result.std_errors, rtol=1e-2 if loss == "huber" else 1e-7
    )


def test_separated_classes_have_no_script():
    data = pd.DataFrame({"a": range(6), "y": list("nnnyyy")})
    assert "separated" in why_not("numpy", *fitted(data, features=["a"]))


def test_a_lasso_with_more_inputs_than_rows(tmp_path):
    data = pd.DataFrame(np.random.default_rng(2).normal(size=(15, 41))).add_prefix("c")
    result, plan = fitted(data, target="c0", features=list(data)[1:], lasso=0.2)
    for library in ("numpy", "sklearn"):
        check(tmp_path, library, result, plan)


def test_shuffling_is_repeated_past_the_first_shuffle(tmp_path):
    check(tmp_path, "numpy", *fitted(solver="minibatch", batch_size=20, epochs=500))


@pytest.mark.skipif(
    not (importlib.util.find_spec("keras") and os.environ.get("KERAS_BACKEND")),
    reason="install Keras and set KERAS_BACKEND",
)
@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize(
    "choices",
    [
        *DESCENTS.values(),
        *(DESCENTS["decay"] | model for model in MODELS.values()),
        *(
            DESCENTS[name] | loss | penalty | {"learning_rate": 0.03}
            for name in ("batch", "in order", "momentum", "adam")
            for penalty in (PENALTIES["none"], PENALTIES["ridge"])
            for loss in (
                {"loss": "huber"},
                {"loss": "absolute", "weights": "r"},
                {"target": "sold", "weights": "r"},
            )
        ),
    ],
)
def test_keras(tmp_path, choices):
    result, plan = fitted(**choices)
    assert why_not("keras", result, plan) is None
    check(tmp_path, "keras", result, plan, 1e-4)


@pytest.mark.parametrize("library", ["numpy", "sklearn", "statsmodels"])
def test_names_and_levels_stay_text(tmp_path, library):
    random = np.random.default_rng(0)
    data = pd.DataFrame(random.normal(size=(40, len(NAMES))), columns=NAMES)
    data["held_out"] = NAMES * 5
    inputs = [*NAMES[1:], "held_out"]
    result, plan = fitted(data, target=NAMES[0], features=inputs, validation=0.1)
    assert list(check(tmp_path, library, result, plan)["terms"]) == list(result.terms)


@given(st.text())
def test_any_text_is_written_as_itself(text):
    assert eval(literal(text)) == text


def test_a_script_runs_by_itself_from_another_folder(tmp_path):
    data = pd.DataFrame({"Floor": range(5), "y": [0.4, 0.7, 1.1, 1.4, 1.65], "Owner": "private"})
    path = written(tmp_path, "numpy", *fitted(data, features=["Floor"]))
    run = subprocess.run([sys.executable, path], capture_output=True, text=True, check=True)
    assert run.stdout.splitlines() == ["Intercept: 0.41", "Floor: 0.32", "MSE: 0.0012"]
    assert "private" not in (tmp_path / "rows.csv").read_text("utf-8")


@pytest.mark.parametrize("name", ["powers", "weights", "ridge", "origin", "dependent"])
def test_a_run_in_closed_form_is_repeated_without_a_loop(tmp_path, monkeypatch, name):
    monkeypatch.setattr("core.solvers.plan._MOST_DEFAULT_STEPS", 20)
    result, plan = fitted(solver="batch", step=35, **MODELS[name])
    assert (plan.last_iterated, result.steps) == (20, 35)
    check(tmp_path, "numpy", result, plan)
    assert "too many steps" in why_not("keras", result, plan)


@pytest.mark.parametrize(
    "validation", [{}, {"validation": 0.3}, {"validation_table": houses().iloc[::-2]}]
)
@pytest.mark.parametrize(
    "formula",
    [
        "-b^2 / 2^-a^0.5 - (a - b) + ln(a) * log10(a) + sqrt(abs(b)) + exp(-a)",
        "(a - mean(a)) / sd(a) + min(a, b, 2) + max(-b) ^ 2 + round(b, 1) + round(year, -1)",
        'if(kind = "-x", b, if(b > 2, 1 / (b > 2), a)) + (a < 3) + (b < 3)',
        'if(b > 2, kind, "=other")',
        "lag(a - lag(b, 2)) + lag(kind = lag(kind))",
        "category(weekday(day) > 3)",
        'category(max(day, "2020-04-14"))',
        'day - "2020-01-05" + year(day) * month(day) - quarter(day) + hour(day + 0.25)',
    ],
)
def test_a_script_computes_formulas_from_their_sources(tmp_path, formula, validation):
    name = NAMES[5]
    derive = {name: formula, "t": "y * 2", "k": "1 / r"}
    result, plan = fitted(derive=derive, target="t", features=[name], weights="k", **validation)
    check(tmp_path, "numpy", result, plan)
    assert set(script_rows(result.problem.design).names).isdisjoint(derive)


@pytest.mark.parametrize("library", ["numpy", "sklearn", "statsmodels"])
@pytest.mark.parametrize("degree", [1, 3])
def test_a_script_with_dates_also_prints_the_windows_equation(tmp_path, capsys, library, degree):
    found = check(tmp_path, library, *fitted(features=["day"], degree=degree), tolerance=1e-6)
    expected = np.polynomial.polynomial.polyfit(3 * np.arange(37), houses()["y"], degree)
    assert [value for value, _ in found["equation"]] == pytest.approx(expected, rel=1e-7)
    line = next(each for each in capsys.readouterr().out.splitlines() if "equation" in each)
    assert float(line.split(" = ")[1].split()[0]) == pytest.approx(expected[0])
    assert "* (days since 2020-01-01)" in line
