"""Column summaries and correlations, against pandas and exact fractions."""

import json
import math
from fractions import Fraction

import numpy as np
import pandas as pd
import pytest

import core
from core.model.statistics import correlation
from main import main

KEYS = {"mean": "mean", "sd": "std", "min": "min", "q1": "25%", "median": "50%", "q3": "75%"}
KEYS["max"] = "max"


def numbers(values):
    return np.array(values, dtype=float)


def assert_as_pandas(found, frame):
    numeric = frame.select_dtypes("number")
    theirs = numeric.describe()
    assert [column["name"] for column in found["columns"]] == list(frame.columns)
    for column in found["columns"]:
        cells = frame[column["name"]]
        assert (column["count"], column["missing"]) == (cells.count(), cells.isna().sum())
        if column["name"] in numeric:
            ours = numbers([column[key] for key in KEYS])
            expected = theirs[column["name"]][list(KEYS.values())]
            np.testing.assert_allclose(ours, expected, rtol=1e-11, atol=1e-14)
        else:
            assert column.keys() == {"name", "kind", "count", "missing"}
    assert found["correlations"]["names"] == list(numeric.columns)
    np.testing.assert_allclose(numbers(found["correlations"]["matrix"]), numeric.corr(), atol=1e-11)


@pytest.mark.parametrize("seed", range(25))
def test_random_tables_match_pandas(seed, monkeypatch):
    monkeypatch.setattr(correlation, "_BLOCK_NUMBERS", 1)
    random = np.random.default_rng(seed)
    rows = random.choice([1, 2, 3, 8, 50, 1500])
    values = random.normal(size=(rows, 6)) @ random.normal(size=(6, 6)) * 10.0 ** np.arange(-2, 4)
    frame = pd.DataFrame(values, columns=list("abcdef")).assign(
        flag=random.integers(0, 2, rows), same=2.5, none=np.nan
    )
    frame = frame.mask(random.random(frame.shape) < random.choice([0, 0.1, 0.8], frame.shape[1]))
    frame["word"] = pd.Series(random.choice(["p", "q", None], rows), dtype="category")
    frame["day"] = pd.date_range("2024-01-01", periods=rows)
    assert_as_pandas(core.describe(frame).to_dict(), frame)


def test_two_threads_give_the_same():
    frame = pd.DataFrame(np.random.default_rng(0).normal(size=(110_000, 5)), columns=list("abcde"))
    frame.loc[::7, "b"] = np.nan
    assert_as_pandas(core.describe(frame).to_dict(), frame)


def exact_r(x, y):
    usable = np.isfinite(x) & np.isfinite(y)
    x, y = (np.array([*map(Fraction, values[usable])]) for values in (x, y))
    x, y = x - x.sum() / len(x), y - y.sum() / len(y)
    return math.sqrt((x @ y) ** 2 / (x @ x) / (y @ y)) * (1 if x @ y > 0 else -1)


@pytest.mark.parametrize(("scale", "offset"), [(1, 1e15), (1e-7, 1e6), (1e300, 0), (1e-300, 0)])
def test_badly_scaled_columns_keep_their_digits(scale, offset):
    random = np.random.default_rng(1)
    x = random.integers(-999, 999, 200) * scale + offset
    y = (x - offset) / scale + random.normal(0, 400, 200)
    y[::9] = np.nan
    found = core.describe(pd.DataFrame({"x": x, "y": y}))
    exact = np.array([*map(Fraction, x)])
    mean = exact.sum() / 200
    variance = ((exact - mean) ** 2).sum() / 199 / Fraction(scale) ** 2
    assert found.columns[0].statistics.mean == pytest.approx(float(mean), rel=1e-13, abs=0)
    assert found.columns[0].statistics.sd / scale == pytest.approx(math.sqrt(variance), rel=1e-13)
    assert found.correlations[0, 1] == pytest.approx(exact_r(x, y), rel=1e-13)


@pytest.mark.parametrize("far", [1e12, 1e250])
def test_a_pair_is_centred_on_its_own_rows(far):
    random = np.random.default_rng(2)
    x, y = random.normal(size=(2, 100))
    x[30:], y[30:] = far, np.nan
    found = core.describe(pd.DataFrame({"x": x, "y": y, "z": np.where(x == far, np.nan, 4)}))
    assert found.correlations[0, 1] == pytest.approx(exact_r(x, y), rel=1e-13)
    assert np.isnan(found.correlations[2]).all()


def test_infinities_and_empty_tables_give_strict_json():
    frame = pd.DataFrame({"x": [1, 2, np.inf, 4, 7], "y": [2, 1, 5, 4, 9]})
    found = json.loads(json.dumps(core.describe(frame).to_dict(), allow_nan=False))
    assert [found["columns"][0][key] for key in ("count", "mean", "median")] == [5, None, 4]
    assert found["correlations"]["matrix"][0][1] == pytest.approx(frame.corr().iloc[0, 1])
    assert core.describe(frame.iloc[:0]).to_dict()["columns"][1]["count"] == 0
    assert core.describe(pd.DataFrame()).to_dict()["correlations"] == {"names": [], "matrix": []}


def test_later_changes_to_the_frame_do_not_reach_the_description():
    frame = pd.DataFrame({"x": [1.0, 2, 3], "y": [1.0, 2, 3]})
    found = core.describe(frame)
    frame.loc[0, "x"] = 99
    assert found.correlations[0, 1] == pytest.approx(1)


class TestCommand:
    def run(self, capsys, tmp_path, text, *options, code=0):
        (path := tmp_path / "rows.csv").write_text(text)
        assert main(["describe", str(path), *options]) == code
        return capsys.readouterr()

    def test_json_follows_the_reading_options_and_leaves_out_a_total(self, capsys, tmp_path):
        text = "name;x;y\na;1,5;2\nb;2,5;-5\nc;4;7\nd;9;3\nTotal;17;12\n"
        found = json.loads(self.run(capsys, tmp_path, text, "--json", "--missing", "-5").out)
        frame = pd.DataFrame({"name": [*"abcd"], "x": [1.5, 2.5, 4, 9], "y": [2, None, 7, 3]})
        assert found.keys() == {"columns", "correlations"}
        assert_as_pandas(found, frame)

    def test_text(self, capsys, tmp_path):
        text = "day,kind,x,y\n2024-01-01,a,1,9\n2024-01-02,b,2,\n2024-01-05,a,6,1\n"
        lines = [
            " ".join(line.split()) for line in self.run(capsys, tmp_path, text).out.split("\n")
        ]
        assert lines[0] == "rows.csv: 3 rows, 4 columns"
        assert {
            "x 3 0 3 2.64575 1 1.5 2 4 6",
            "day 3 0 2024-01-01 to 2024-01-05",
            "kind 3 0 2 categories",
            "2 y −1.00 1.00",
        } <= set(lines)

    def test_many_columns_list_their_strongest_pairs(self, capsys, tmp_path):
        frame = pd.DataFrame(np.random.default_rng(3).normal(size=(40, 14))).add_prefix("c")
        out = self.run(capsys, tmp_path, frame.assign(c9=-frame.c4).to_csv(index=False)).out
        assert out.split("Strongest")[1].split("\n")[2].split() == ["c4", "c9", "−1.00"]

    def test_an_open_question_about_numbers_is_asked(self, capsys, shared_data):
        assert main(["describe", str(shared_data / "cases" / "cents.csv")]) == 1
        assert "--column" in capsys.readouterr().err
