import io
import json
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
import statsmodels.formula.api as smf
from hypothesis import given, settings
from hypothesis import strategies as st

import core
from core.data.frames import table_from_frame
from core.errors import FitError
from core.model.prediction.forecast import NUMBERS
from core.project.choices import Choices
from core.project.document import Document
from core.project.sources.new_rows import rows_from_file, rows_from_text
from core.project.sources.opening import open_document
from core.project.storage.project_file import save_project
from main import main

FLATS = pd.DataFrame({"Floor": [0, 1, 2, 3, 4], "Price": [0.4, 0.7, 1.1, 1.4, 1.65]})
FLOOR_5 = [2.01, 1.86073, 2.15927, 1.803754, 2.216246]


def mixed(rows=50, seed=0):
    rng = np.random.default_rng(seed)
    a, b = rng.uniform(1, 9, (2, rows))
    kind = np.resize(["North", "South", "West"], rows)
    y = np.exp(0.2 * a + (kind == "West") + rng.normal(0, 0.2, rows))
    return pd.DataFrame({"a": a, "b": b, "kind": kind, "w": rng.uniform(0.5, 2, rows), "y": y})


def document_of(frame, **choices):
    return Choices(**choices).applied_to(Document(table_from_frame(frame)))


def test_floor_five():
    [row] = core.predict(core.fit(FLATS), pd.DataFrame({" FLOOR": [5]}, ["x"])).itertuples()
    assert row.Index == "x"
    assert row[1:6] == pytest.approx(FLOOR_5, abs=5e-6)
    assert row.note == "Extrapolates: “Floor” is outside its training range, 0 to 4."


@settings(max_examples=30)
@given(st.integers(0, 999), st.sampled_from([0.5, 0.9, 0.99]), st.booleans(), st.booleans())
def test_intervals_match_statsmodels(seed, level, logged, weighted):
    frame, new = mixed(seed=seed), mixed(7, seed + 1)
    result = core.fit(
        frame,
        "y",
        ["a", "b", "kind"],
        degree=2,
        log=["b", "y"] if logged else ["b"],
        interactions=[("a", "kind")],
        weights="w" if weighted else None,
    )
    formula = f"{'np.log(y)' if logged else 'y'} ~ a * kind + I(a**2) + np.log(b) + I(np.log(b)**2)"
    model = smf.wls(formula, frame, weights=frame.w**weighted).fit()
    expected = model.get_prediction(new, weights=np.ones(7)).summary_frame(1 - level)
    expected = expected.drop(columns="mean_se").values
    found = core.predict(result, new.iloc[:, ::-1], level)
    assert found[list(NUMBERS)].values == pytest.approx(np.exp(expected) if logged else expected)
    assert any("median" in note for note in found.attrs["notes"]) == logged


def test_rows_that_cannot_be_predicted_keep_their_place_and_say_why():
    result = core.fit(mixed(), "y", ["a", "kind"], log="a")
    new = pd.DataFrame(
        {
            "a": ["5", "", "5", "5", "-1", "soon", "5", "inf"],
            "kind": ["West", "West", "East", None, "West", "West", " west", "West"],
        }
    )
    found = core.predict(result, new)
    assert found.prediction.notna().tolist() == [1, 0, 0, 0, 0, 0, 1, 0]
    assert found.prediction[6] == found.prediction[0]
    assert found.note[1] == found.note[5] == found.note[7] == "No usable number for “a”."
    assert (
        found.note[2] == "No training row has “East” in “kind”, only “North”, “South” and “West”."
    )
    assert found.note[3] == "No value for “kind”."
    assert "above 0" in found.note[4]


def test_levels_that_differ_only_in_case_stay_apart():
    frame = pd.DataFrame({"k": ["ab", "AB"] * 3, "y": [1, 5, 1.1, 5.1, 0.9, 4.9]})
    found = core.predict(core.fit(frame, "y", ["k"]), pd.DataFrame({"k": ["AB", "ab", "Ab"]}))
    assert found.prediction.tolist() == pytest.approx([5, 1, np.nan], nan_ok=True)


def test_an_unusual_combination_extrapolates_but_no_training_row_does():
    frame = mixed().assign(b=lambda f: f.a + 0.05 * f.b)
    result = core.fit(frame, "y", ["a", "b"])
    assert core.predict(result, frame).note.isna().all()
    [note] = core.predict(result, pd.DataFrame({"a": [2], "b": [8]})).note
    assert "this combination" in note


def test_the_range_is_that_of_the_training_rows_alone():
    [note] = core.predict(core.fit(FLATS, validation_last=0.2), FLATS[4:]).note
    assert "0 to 3" in note


def test_inputs_that_break_a_dependency_get_no_interval():
    result = core.fit(mixed().assign(b=lambda f: 2 * f.a), "y", ["a", "b"])
    found = core.predict(result, pd.DataFrame({"a": [4, 4], "b": [8, 9]}))
    assert found.confidence_low.notna().tolist() == [True, False]
    assert "prediction is not unique" in found.note[1]


@pytest.mark.parametrize(
    "options", [{"ridge": 1}, {"solver": "batch", "epochs": 1, "learning_rate": 0.1}]
)
def test_no_intervals_where_they_do_not_hold(options):
    result = core.fit(FLATS, **options)
    found = core.predict(result, FLATS)
    assert found.prediction.values == pytest.approx(
        np.polyval(result.coefficients[::-1], FLATS.Floor)
    )
    assert found[list(NUMBERS[1:])].isna().all(axis=None)
    assert found.attrs["notes"][-1].startswith("No intervals.")


def test_extreme_and_empty_inputs():
    result = core.fit(FLATS, degree=2)
    assert "too large" in core.predict(result, pd.DataFrame({"Floor": [1e200]})).note[0]
    assert core.predict(result, FLATS[:0]).empty
    with pytest.raises(FitError, match="no column “Floor”"):
        core.predict(result, FLATS[["Price"]])
    with pytest.raises(FitError, match="level"):
        core.predict(result, FLATS, 95)


@pytest.mark.parametrize(
    "text",
    [
        "KIND\tA\nWest\t2,5\nNorth\t3\n",
        "2.5\tWest\n3\tNorth",
        "a,note,kind\n2.5,x,West\n3,y,North",
        "2.5\tWest",
    ],
)
def test_pasted_rows_with_or_without_a_header(text):
    table = rows_from_text(text, document_of(mixed(), target="y", features=["a", "kind"])).table
    assert (table.find("a").values[0], table.find("kind").text_at(0)) == (2.5, "West")


def test_a_header_with_other_names_is_not_taken_for_the_inputs(tmp_path):
    assert rows_from_text("Rooms\n1\n2\n", document_of(FLATS)).table.names == ("Rooms",)
    (path := tmp_path / "bare.csv").write_text("1,2\n3,4\n")
    assert "a" not in rows_from_file(path, document_of(mixed(), features=["a", "b"])).table


def test_doubtful_cells_are_read_as_the_models_own_table_spells_them(tmp_path):
    (path := tmp_path / "own.csv").write_text("Day;x;y\n13/01/2024;1,5;1\n14/02/2024;2,5;3\n")
    document = Choices("y", ["Day", "x"]).applied_to(open_document(path))
    table = rows_from_text("day\tx\n01/02/2024\t1,250\n", document).table
    assert (table["day"].values[0], table["x"].values[0]) == (19754, 1.25)


class TestCommand:
    @pytest.fixture
    def run(self, tmp_path, capsys, monkeypatch):
        monkeypatch.chdir(tmp_path)
        (tmp_path / "new.csv").write_text("Flat;floor\n=A1;5\nB;\nC;2\n")

        def run(*options, document=None):
            save_project(document or document_of(FLATS), tmp_path / "flats.springline")
            code = main(["predict", "flats.springline", "new.csv", *options])
            return code, *capsys.readouterr()

        return run

    def test_prints_csv_with_every_column_and_row(self, run):
        code, out, err = run()
        table = pd.read_csv(io.StringIO(out))
        assert (code, table.shape) == (0, (3, 8))
        assert list(table.columns[:4]) == ["Flat", "floor", "Predicted Price", "95% confidence low"]
        assert table.iloc[0, 2:7].tolist() == pytest.approx(FLOOR_5, abs=5e-6)
        assert not table.Flat[0].startswith("=")
        assert table["Prediction note"][1] == "No usable number for “Floor”."
        assert "Predicted 2 of 3 rows; 1 extrapolates." in err

    def test_prints_json_at_a_level(self, run):
        found = json.loads(run("--json", "--level", "90%")[1])
        expected = core.predict(core.fit(FLATS), pd.DataFrame({"Floor": [5, 2]}), 0.9)
        assert found["prediction_high"][1] is None
        assert found["prediction_high"][::2] == pytest.approx(expected.prediction_high.tolist())
        assert found["extrapolates"] == [True, False, False]

    def test_saves_a_workbook(self, run):
        assert run("--output", "out.xlsx")[:2] == (0, "")
        assert pd.read_excel("out.xlsx", engine="openpyxl")["Predicted Price"][2] == pytest.approx(
            1.05
        )

    @pytest.mark.parametrize("name", ["new.csv", "./new.csv", "flats.springline"])
    def test_never_overwrites_its_inputs(self, run, tmp_path, name):
        before = (tmp_path / "new.csv").read_bytes()
        code, _, err = run("--output", name)
        assert (code, (tmp_path / "new.csv").read_bytes()) == (1, before)
        assert "would replace" in err

    def test_a_descent_stays_at_its_saved_step(self, run):
        document = document_of(FLATS, solver="batch", learning_rate=0.1, scale=False)
        found = json.loads(run("--json", document=replace(document, step=1))[1])
        assert found["prediction"][0] == pytest.approx(0.105 + 5 * 0.274)
        assert (found["status"], found["confidence_low"][0]) == ("stopped", None)
        assert any("unfinished" in note for note in found["notes"])

    def test_a_date_is_predicted_as_a_date(self, run):
        frame = FLATS.assign(Due=pd.date_range("2024-03-01", periods=5))
        _, out, _ = run(document=document_of(frame, target="Due", features=["Floor"]))
        assert pd.read_csv(io.StringIO(out))["Predicted Due"][0] == "2024-03-06"
