"""Models of formula columns, against the same columns made with pandas."""

import json
from dataclasses import replace
from zipfile import ZipFile

import numpy as np
import pandas as pd
import pytest

import core
from core.data.frames import table_from_frame
from core.data.order import RowOrder
from core.data.reading import ReadOptions, sources
from core.data.table import Kind, RowUse
from core.errors import EditError, FitError, ReadError
from core.project.analysis import fit_document
from core.project.choices import Choices
from core.project.document import Document
from core.project.editing import changes
from core.project.editing.formulas import set_formula
from core.project.editing.questions import reread
from core.project.sources.large_files import open_large
from core.project.sources.opening import open_document
from core.project.storage.project_file import load_project, save_project
from main import main

STANDARD = "(x - mean(x)) / sd(x)"


@pytest.fixture
def frame():
    rng, rows = np.random.default_rng(0), 900
    x, w = np.sort(rng.uniform(1, 9, rows)).round(3), rng.integers(0, 9, rows)
    y = (20 + 2 * x + rng.normal(size=rows)).round(3)
    y[::17] = np.nan
    return pd.DataFrame({"Date": pd.date_range("2020-01-01", periods=rows), "x": x, "w": w, "y": y})


@pytest.fixture
def path(frame, tmp_path, monkeypatch):
    monkeypatch.setattr(sources, "HEAD_LENGTH", 1000)
    monkeypatch.setattr(sources, "BLOCK_LENGTH", 3000)
    frame.to_csv(tmp_path / "rows.csv", index=False)
    return tmp_path / "rows.csv"


def document_of(frame, **options):
    return Choices(**options).applied_to(Document(table_from_frame(frame)))


def applied(document, change):
    table, undo = change.edit.apply(document.table)
    return replace(document, table=table, **change.fields), undo


@pytest.mark.parametrize("options", [{}, {"loss": "huber"}, {"lasso": 0.01}, {"solver": "batch"}])
def test_a_formula_can_have_any_role(frame, options):
    options = {"target": "t", "features": ["p", "m"], "weights": "k", **options}
    derive = {"t": "ln(y)", "p": "lag(x, 2)", "m": "category(month(Date))", "k": "1 / w"}
    found = core.fit(frame, derive=derive, **options)
    k, m = 1 / frame.w.where(frame.w > 0), frame.Date.dt.month.astype("category")
    wanted = core.fit(frame.assign(t=np.log(frame.y), p=frame.x.shift(2), m=m, k=k), **options)
    np.testing.assert_allclose(found.coefficients, wanted.coefficients, rtol=1e-9)
    assert found.to_dict()["rows_skipped"] == wanted.to_dict()["rows_skipped"] > 100


def test_statistics_come_from_the_training_rows_and_stay_fixed(frame):
    result = core.fit(frame, "y", ["z"], derive={"z": STANDARD}, validation_last=0.5)
    training = frame.dropna().iloc[: result.to_dict()["rows_used"]]
    slope, intercept = np.polyfit(training.x, training.y, 1)
    np.testing.assert_allclose(result.coefficients, [training.y.mean(), slope * training.x.std()])
    predicted = core.predict(result, pd.DataFrame({"X": [100.0]}))["prediction"]
    assert predicted.item() == pytest.approx(intercept + 100 * slope)
    rest = frame.dropna().iloc[len(training) :]
    on_file = core.fit(training, "y", ["z"], derive={"z": STANDARD}, validation_table=rest)
    assert on_file.validation_mse == pytest.approx(result.validation_mse)


def test_a_statistic_that_decides_the_rows_takes_in_skipped_ones(frame):
    table = document_of(frame, target="y", features="z", derive={"z": "ln(x - mean(x))"}).table
    np.testing.assert_allclose(np.exp(table["z"].values[-1]), frame.x.iloc[-1] - frame.x.mean())


def test_new_rows_need_only_what_is_read_in_their_rows(frame):
    result = core.fit(frame, "y", ["r", "p"], derive={"r": "x / mean(w)", "p": "lag(x)"})
    found = core.predict(result, pd.DataFrame({"x": [2.0, 3.0]}))["prediction"]
    given = core.predict(result, pd.DataFrame({"x": [3.0], "p": [2.0]}))["prediction"]
    assert np.isnan(found[0])
    assert found[1] == pytest.approx(given[0])
    with pytest.raises(FitError, match="is computed from “x”"):
        core.predict(result, pd.DataFrame({"w": [1]}))


def test_default_roles_never_give_the_target_away(frame):
    derive = {"x2": "x^2", "ly": "ln(y)", "ratio": "ly / x"}
    spec = document_of(frame, derive=derive).spec
    assert (spec.target, spec.features) == ("y", ("x", "w", "x2"))
    document = document_of(frame, derive=derive, target="ly")
    assert document.spec.features == ("x", "w", "x2")
    assert any("“y” and “ratio”" in note for note in document.role_notes)
    assert document_of(frame, derive=derive, features=["ly"]).spec.target != "y"


@pytest.mark.parametrize(
    ("formulas", "words"),
    [
        (["a = x^2", "b = ln(y)"], []),
        (
            ["a = lag(x, 200) - lag(lag(w))", "b = category(weekday(Date))"],
            ["--features", "a", "b"],
        ),
        ([f"a = {STANDARD}"], ["--features", "a", "--validation", "0.3"]),
        ([f"a = {STANDARD}", "b = lag(a) / sd(a^2) / w"], ["--features", "b", "--weights", "x"]),
        (["a = ln(x - mean(x))"], ["--features", "a", "--validation-last", "0.2"]),
        (['a = if(y > mean(y), "high", "low")'], ["--target", "a", "--features", "x"]),
        (["a = y > 30"], ["--target", "a", "--features", "x", "--loss", "logistic"]),
        ([f"a = lag({STANDARD})"], ["--features", "a", "--lasso", "cv"]),
    ],
)
def test_streaming_gives_the_same_fit(path, capsys, formulas, words):
    def fit(*more):
        derived = [word for formula in formulas for word in ("--derive", formula)]
        assert main(["fit", str(path), *derived, *words, *more, "--json"]) == 0
        return json.loads(capsys.readouterr().out)

    streamed, held = fit("--stream"), fit()
    for key in ("target", "terms", "rows_used", "rows_skipped"):
        assert streamed[key] == held[key]
    np.testing.assert_allclose(streamed["coefficients"], held["coefficients"], rtol=1e-6)


def test_a_large_file_keeps_its_formulas_in_a_project(path, frame, tmp_path):
    choices = Choices("y", ["z"], derive={"z": f"lag({STANDARD})"}, validation=0.2)
    document = open_large(path, ReadOptions(), choices.applied_to, choices.formulas)
    save_project(document, tmp_path / "p.springline")
    found = fit_document(open_document(tmp_path / "p.springline"))
    wanted = core.fit(frame, "y", ["z"], derive=choices.formulas, validation=0.2)
    np.testing.assert_allclose(found.coefficients, wanted.coefficients)
    np.testing.assert_allclose(*(core.predict(r, frame[:3])["prediction"] for r in (found, wanted)))


def test_the_commands_need_only_the_source_columns(path, tmp_path, capsys):
    document = open_document(path, None, Choices("y", ["r"], derive={"r": "sqrt(x)"}).applied_to)
    save_project(document, project := tmp_path / "p.springline")
    (new := tmp_path / "new.csv").write_text("x,y\n4,27\n9,38\n")
    assert main(["predict", str(project), str(new)]) == 0
    intercept, slope = fit_document(document).coefficients
    first = capsys.readouterr().out.splitlines()[1].split(",")
    assert float(first[2]) == pytest.approx(intercept + 2 * slope)
    assert main(["fit", str(project), "--validation-file", str(new), "--json"]) == 0
    assert json.loads(capsys.readouterr().out)["validation"]["rows"] == 2


def test_formulas_follow_edits_renames_and_undo():
    frame = pd.DataFrame({"x": [1.0, 2, 6], "y": [1.0, 3, 4]})
    first = document_of(frame, target="y", features="c", derive={"c": "X - mean(x)", "d": "c*2"})
    assert replace(first, step=3).table is first.table
    edited, undo = applied(first, changes.enter(first, RowOrder(), 0, 0, "4"))
    assert edited.table["d"].values.tolist() == [0, -4, 4]
    undone = replace(edited, table=undo.apply(edited.table)[0])
    assert undone.table["d"].values.tolist() == [-4, -2, 6]
    excluded, _ = applied(first, changes.mark_rows(np.array([2]), RowUse.EXCLUDED))
    assert excluded.table["c"].values.tolist() == [-0.5, 0.5, 4.5]
    renamed, _ = applied(first, changes.rename_column(first, 0, "Mass [kg]"))
    assert renamed.table["c"].formula == "[Mass [kg]] - mean([Mass [kg]])"
    changed, _ = applied(first, set_formula(first, 2, "e", "x + 1"))
    assert (changed.spec.features, changed.table["d"].formula) == (("e",), "e*2")
    assert changed.table["d"].values.tolist() == [4, 6, 14]
    with pytest.raises(EditError, match="computed by a formula"):
        changes.enter(first, RowOrder(), 0, 2, "4")


def test_losing_or_retyping_a_source():
    first = document_of(pd.DataFrame({"x": [1.0, 2, 6], "y": [1.0, 3, 4]}), derive={"c": "x^2"})
    change = changes.delete_columns(first, [0])
    deleted, undo = applied(first, change)
    assert "“c” now holds plain values" in change.remark
    assert (deleted.table["c"].formula, deleted.table["c"].values.tolist()) == ("", [1, 4, 36])
    assert undo.apply(deleted.table)[0]["c"].formula == "x^2"
    as_text, _ = applied(first, changes.retype_column(first, 0, Kind.TEXT))
    with pytest.raises(FitError, match=r"formula for “c”.*“x” is text"):
        fit_document(as_text)
    category, _ = applied(first, changes.retype_column(first, 2, Kind.TEXT))
    assert category.table["c"].texts.tolist() == ["1", "4", "36"]
    back, _ = applied(category, changes.retype_column(category, 2, Kind.NUMBER))
    assert back.table["c"].formula == "x^2"


def test_lag_passes_over_totals_and_survives_another_reading(tmp_path):
    rows = "n,x,y\na,1,2\nb,2,5\nc,4,6\nTotal,7,13\nd,3,9\ne,5,8\nf,9,1\nTotal,17,18\n"
    (path := tmp_path / "t.csv").write_text(rows)
    document = open_document(path, None, Choices(derive={"p": "lag(x)"}).applied_to)
    again = reread(document, replace(document.reading.options, missing=("5",)))
    np.testing.assert_array_equal(again.table["p"].values[[4, 5, 6]], [4, 3, np.nan])


@pytest.mark.parametrize(
    ("formula", "message"),
    [("open('x')", "no function"), ("nope", "no column"), ("c", "cycle"), ("(" * 999, "nested")],
    ids=range(4),
)
def test_a_project_holds_formulas_and_checks_them(tmp_path, formula, message):
    frame = pd.DataFrame({"x": [1.0, 2, 6], "y": [1.0, 3, 4]})
    save_project(document_of(frame, derive={"c": "x^2"}), good := tmp_path / "p.springline")

    def rewritten(text):
        with ZipFile(good) as old, ZipFile(tmp_path / "q.springline", "w") as new:
            for name in old.namelist():
                new.writestr(name, old.read(name).replace(b'"x^2"', json.dumps(text).encode()))
        return load_project(tmp_path / "q.springline")

    assert rewritten("x + 1").table["c"].values.tolist() == [2, 3, 7]
    with pytest.raises(ReadError, match=message):
        rewritten(formula)


@pytest.mark.parametrize("words", [[], ["--stream"]])
def test_the_command_says_why_a_formula_has_no_value(frame, path, capsys, words):
    formulas = ["--derive", "k = lag(x, 3) / w", "--derive", "u = 2 * k", "--derive", "v = ln(w)"]
    assert main(["fit", str(path), "--target", "y", "--features", "u", *formulas, *words]) == 0
    zeros, printed = (frame.w[3:] == 0).sum(), capsys.readouterr().out
    assert f"The formula for “k” gives no value in {zeros} rows (division by zero)" in printed
    assert "“v”" not in printed


def test_a_refusal_says_why_a_formula_has_no_value(path, capsys):
    assert main(["fit", str(path), "--derive", "k = x / 0", "--features", "k"]) == 1
    assert "900 rows (division by zero)" in capsys.readouterr().err
