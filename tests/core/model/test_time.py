import json
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import core
from core.data.frames import table_from_frame
from core.model.design.seasons import possible_seasons
from core.model.design.stated import Stated
from core.model.statistics.uncertainty import Uncertainty
from core.present.tables.coefficients import coefficient_table, odds_ratio_table
from core.present.tables.terminal import text_report
from main import main

FOLDER = Path(__file__).with_name("r_time")
R = json.loads((FOLDER / "values.json").read_text())
SALES = pd.read_csv(FOLDER / "sales.csv", parse_dates=["Date"])
MODELS = {
    "season": {"season": True},
    "curve": {"degree": 3},
    "slopes": {"season": "month", "interactions": [("Date", "Month")]},
}


def series(times, name="t"):
    noise = np.random.default_rng(0).normal(size=len(times))
    return pd.DataFrame({name: times, "y": 20 + 0.3 * np.arange(len(times)) + noise})


@pytest.mark.parametrize("name", MODELS)
def test_the_shown_coefficients_and_the_forecast_match_r(name):
    result = core.fit(SALES, "Sales", ["Date"], **MODELS[name])
    table = coefficient_table(result)
    shown = [[line.cells[i] for i in (0, 1, 3, 4, 5)] for line in table.lines]
    assert np.array(shown) == pytest.approx(np.array(R[name]["table"]), rel=1e-8)
    assert table.lines[1].label == "Date (per month)"
    assert "months since 31 January 2019" in table.notes[0]
    robust = core.fit(SALES, "Sales", ["Date"], robust_errors=True, **MODELS[name])
    assert Uncertainty.of(robust, stated=True).std_errors == pytest.approx(R[name]["hc3"])
    found = core.forecast(result, 14, level=0.9)
    assert list(found.index) == list(pd.date_range("2024-01-31", periods=14, freq="ME"))
    for kind in ("prediction", "confidence"):
        columns = found[["prediction", f"{kind}_low", f"{kind}_high"]]
        assert columns.to_numpy() == pytest.approx(np.array(R[name][kind]), rel=1e-10)


def test_programs_keep_days_since_1970_and_people_never_read_it():
    result = core.fit(SALES)
    days = (SALES.Date - pd.Timestamp(0)).dt.days
    assert result.coefficients == pytest.approx(np.polyfit(days, SALES.Sales, 1)[::-1])
    assert result.to_dict()["coefficients"] == pytest.approx(result.coefficients)
    assert "days since 1 January 1970" in result.to_dict()["notes"][0]
    assert "days since 1 January 1970" in repr(result)
    assert result.equation == "Sales ≈ 205.3 + 2.32 · (months since 2019-01-31)"
    assert "1970" not in text_report(result)


@pytest.mark.parametrize(
    ("freq", "rows", "label"),
    [
        ("s", 100, "(seconds since 2021-03-01 08:30)"),
        ("5min", 40, "(minutes since 2021-03-01 08:30)"),
        ("h", 48, "(hours since 2021-03-01 08:30)"),
        ("h", 500, "(days since 2021-03-01)"),
        ("D", 90, "(days since 2021-03-01)"),
        ("7D", 120, "(months since 2021-03-01)"),
        ("MS", 200, "(years since 2021-03-01)"),
        ("QS-MAR", 12, "(years since 2021-03-01)"),
    ],
)
def test_the_unit_suits_the_data(freq, rows, label):
    frame = series(pd.date_range("2021-03-01 08:30", periods=rows, freq=freq))
    assert core.fit(frame[::-1], validation=0.3).equation.endswith(label)


def test_without_an_intercept_the_origin_cannot_move():
    result = core.fit(SALES, intercept=False)
    assert result.equation.endswith("(months since 1970-01-01)")
    assert coefficient_table(result).lines[0].cells[0] == result.coefficients[0] * 30.4375


def test_two_dates_and_a_dependent_one_are_each_named():
    frame = SALES.assign(Paid=SALES.Date + pd.Timedelta(days=9))
    result = core.fit(frame, "Sales", ["Date", "Paid"])
    assert result.equation.endswith("(months from 2019-01-31 to Date)")
    alone, lines = coefficient_table(core.fit(SALES)).lines, coefficient_table(result).lines
    assert lines[0].cells[:2] == pytest.approx(alone[0].cells[:2])
    assert lines[2].tip.startswith("Left out")


def test_odds_ratios_and_sentences_use_the_same_unit():
    result = core.fit(SALES.assign(High=SALES.Sales > 270), "High", ["Date"], loss="logistic")
    [line] = odds_ratio_table(result).lines
    assert line.cells[0] == pytest.approx(np.exp(result.coefficients[1] * 30.4375))
    assert (
        f"1 month later, the odds that “High” is “1” are multiplied by {line.cells[0]:.4g}"
        in line.tip
    )
    told = core.fit(SALES, season=True).to_dict()["meanings"]
    assert told[1].endswith("is 2.489 higher, apart from the season.")
    assert told[2].startswith("When “Month” is February rather than January")


def test_a_name_that_reads_as_a_number_is_bracketed():
    frame = pd.DataFrame({"1960": [1, 2, 3], "2020": [3, 5, 7]})
    assert core.fit(frame, "2020", ["1960"]).equation == "[2020] ≈ 1 + 2 · [1960]"


def test_a_lasso_keeps_its_zeros():
    result = core.fit(SALES, lasso=1000)
    assert Stated.of(result.problem.design).clocks
    assert coefficient_table(result).lines[1].cells[0].text == "0 (dropped)"


FREQUENCIES = "15min h bh D 2D B W 2W 28D MS ME BME BMS 2MS QS QE YS YE 5YS WOM-2TUE LWOM-FRI"


@settings(max_examples=150, derandomize=True, deadline=None)
@given(
    freq=st.sampled_from(FREQUENCIES.split()),
    start=st.integers(-9000, 20_000),
    rows=st.integers(26, 40),
    gaps=st.sets(st.integers(1, 20), max_size=2),
)
def test_the_forecast_continues_the_calendar(freq, start, rows, gaps):
    rows *= 5 if freq == "bh" else 1
    times = pd.date_range(pd.Timestamp(0) + pd.Timedelta(days=start), periods=rows + 9, freq=freq)
    frame = series(times[:rows]).drop(list(gaps)).sample(frac=1, random_state=0)
    found = core.forecast(core.fit(frame, "y", ["t"]), 9)
    assert list(found.index) == list(times[rows:])
    assert ("skips" in found.attrs["notes"][0]) == bool(gaps)


@pytest.mark.parametrize(
    ("times", "expected"),
    [
        ([2001, 2002, 2003, 2005, 2006], [2007, 2008]),
        ([1990, 1995, 2000, 2005, 2010], [2015, 2020]),
        ([2020, 2020.25, 2020.5, 2020.75, 2021], [2021.25, 2021.5]),
        ("2023-11-30 2023-12-30 2024-01-30 2024-02-29", "2024-03-30 2024-04-30"),
        (
            "2024-01-01 2024-01-03 2024-01-05 2024-01-08 2024-01-10 2024-01-12",
            "2024-01-15 2024-01-17",
        ),
        ("2024-01-14 2024-02-16 2024-03-15 2024-04-15 2024-05-13", "2024-06-15 2024-07-15"),
        ("2024-01-01 2024-01-09 2024-01-22 2024-02-01 2024-02-20", "2024-03-03 2024-03-15"),
    ],
)
def test_other_spacings(times, expected):
    if isinstance(times, str):
        times, expected = (pd.to_datetime(each.split()) for each in (times, expected))
    assert list(core.forecast(core.fit(series(times, "Year"), "y"), 2).index) == list(expected)


def test_it_starts_after_the_last_known_target_even_if_that_is_held_out():
    frame = SALES.assign(Sales=SALES.Sales.mask(SALES.index > 57))
    found = core.forecast(core.fit(frame, validation_last=0.2), 1)
    assert found.index[0] == SALES.Date[58]
    assert any("held-out" in note for note in found.attrs["notes"])


def test_other_inputs_are_unknown_until_they_are_assumed():
    frame = SALES.assign(Price=np.arange(60) % 7, Shop=["a", "b", "c"] * 20)
    result = core.fit(frame, "Sales", ["Date", "Price", "Shop"])
    with pytest.raises(core.SpringlineError, match="also needs “Price” and “Shop”"):
        core.forecast(result, 2)
    with pytest.raises(core.SpringlineError, match="No training row has “z”"):
        core.forecast(result, 2, at={"Price": 4, "Shop": "z"})
    found = core.forecast(result, 2, at={"price": 40, "Shop": "B"})
    rows = pd.DataFrame({"Date": found.index, "Price": 40, "Shop": "b"})
    assert list(found.prediction) == list(core.predict(result, rows).prediction)
    assert "“Price” is 40 and “Shop” is “b”" in found.attrs["notes"][1]
    assert "“Price” is outside" in found.note.iloc[0]


def test_what_cannot_be_forecast_says_why():
    lagged = core.fit(SALES, "Sales", ["Date", "Last"], derive={"Last": "lag(Sales)"})
    with pytest.raises(core.SpringlineError, match="earlier rows"):
        core.forecast(lagged, 2)
    with pytest.raises(core.SpringlineError, match="needs time"):
        core.forecast(core.fit(series([3.5, 1.2, 8, 4.4], "Area")), 2)
    for periods in (0, 2.5, 10**9):
        with pytest.raises(core.SpringlineError, match="whole number"):
            core.forecast(core.fit(SALES), periods)


@pytest.mark.parametrize("options", [{"ridge": 0.1}, {"loss": "absolute"}, {"loss": "huber"}])
def test_other_fits_forecast_without_a_prediction_interval(options):
    found = core.forecast(core.fit(SALES, season=True, **options))
    assert len(found) == 12
    assert found.prediction.between(300, 420).all()
    assert found.prediction_low.isna().all()
    assert "interval" in found.attrs["notes"][-1]


@pytest.mark.parametrize(
    ("freq", "rows", "usable"),
    [
        ("h", 72, ["hour"]),
        ("h", 400, ["hour", "weekday"]),
        ("B", 15, ["weekday"]),
        ("D", 800, ["weekday", "month", "quarter"]),
        ("MS", 24, ["month", "quarter"]),
        ("MS", 18, []),
        ("QS", 8, ["quarter"]),
        ("YS", 30, []),
    ],
)
def test_the_season_suits_the_spacing(freq, rows, usable):
    frame = series(pd.date_range("2021-01-01", periods=rows, freq=freq))
    possible = possible_seasons(table_from_frame(frame)["t"])
    assert [key for key, why_not in possible.items() if not why_not] == usable
    if usable:
        assert core.fit(frame, season=True).problem.spec.features == ("t", usable[0].title())
    else:
        with pytest.raises(core.SpringlineError, match="No season"):
            core.fit(frame, season=True)


def test_the_command_forecasts(capsys, tmp_path):
    words = ["predict", str(FOLDER / "sales.csv"), "--next", "14", "--level", "90", "--season"]
    assert main([*words, "--json"]) == 0
    found = json.loads(capsys.readouterr().out)
    assert found["periods"][:2] == ["2024-01-31", "2024-02-29"]
    assert found["prediction_low"] == pytest.approx([row[1] for row in R["season"]["prediction"]])
    assert main([*words, "-o", str(tmp_path / "out.csv")]) == 0
    assert list(pd.read_csv(tmp_path / "out.csv")["Date"]) == found["periods"]
    assert main(words[:2]) != 0
    assert "--next" in capsys.readouterr().err


def test_a_streamed_file_takes_a_season_and_an_uncertainty(capsys, tmp_path):
    frame = SALES.assign(s=1 + np.arange(60) % 7)
    frame.to_csv(path := tmp_path / "rows.csv", index=False)
    words = ["fit", str(path), "--target", "Sales", "--uncertainty", "s", "--stream", "--json"]
    assert main([*words, "--season", "quarter"]) == 0
    found, expected = (
        json.loads(capsys.readouterr().out),
        core.fit(frame, "Sales", season="quarter", uncertainty="s"),
    )
    assert found["coefficients"] == pytest.approx(expected.coefficients)
    assert found["equation"] == expected.equation
    assert main([*words, "--season"]) != 0
    assert "name the season" in capsys.readouterr().err


def test_options_may_stand_before_the_new_rows_and_read_only_those(capsys, tmp_path):
    (path := tmp_path / "new.csv").write_text("Note|Date\na|2024-01-31\n")
    assert (
        main(["predict", str(FOLDER / "sales.csv"), "--separator", "|", str(path), "--json"]) == 0
    )
    found = json.loads(capsys.readouterr().out)["prediction"]
    assert found == pytest.approx(list(core.forecast(core.fit(SALES), 1).prediction))
