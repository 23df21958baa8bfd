import json
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import stats

import core
from core.data.frames import table_from_frame
from core.model.design.roles import choose_roles
from core.model.design.uncertainties import uncertainty_column
from core.model.prediction.unknowns import Unknown, parse_unknowns, unknowns_in_table
from core.present.headline import headline
from core.present.tables.natural_form import natural_form_table
from main import main

FOLDER = Path(__file__).with_name("r_time")
R = json.loads((FOLDER / "values.json").read_text())
STANDARDS, DECAY = (pd.read_csv(FOLDER / f"{name}.csv") for name in ("standards", "decay"))
NUMBERS = ["estimate", "low", "high", "std_error"]


def read(result, readings, **options):
    return core.calibrate(result, [readings], **options).iloc[0]


def cells(result):
    return np.array([line.cells for line in natural_form_table(result).lines])


def test_a_line_matches_fieller_and_the_textbook():
    found = read(core.fit(STANDARDS, "y"), [0.51, 0.53, 0.5])
    assert list(found[NUMBERS]) == pytest.approx(R["line"], rel=1e-8)
    assert [found.std_error] == pytest.approx(R["textbook"], rel=1e-8)
    assert pd.isna(found.note)


def test_an_uncertainty_column_weights_the_fit_the_reading_and_a_new_row():
    result = core.fit(STANDARDS, uncertainty="y_sd")
    found = np.column_stack([result.coefficients, result.std_errors])
    assert found == pytest.approx(np.array(R["weighted_table"])[:, :2])
    assert list(read(result, [0.51, 0.53], uncertainty=0.01)[NUMBERS]) == pytest.approx(
        R["weighted"]
    )
    assert list(read(result, 0.5)[NUMBERS]) == pytest.approx(R["weighted_alike"])
    new = core.predict(result, pd.DataFrame({"x": [4]})).iloc[0]
    ends = [new.prediction, new.prediction_low, new.prediction_high]
    assert ends == pytest.approx(R["weighted_prediction"])
    with pytest.raises(core.SpringlineError, match="not both"):
        core.fit(STANDARDS, uncertainty="y_sd", weights="x")


def test_curves_and_logarithms_match_r():
    parabola = read(core.fit(STANDARDS, "y", degree=2), 0.5)
    assert list(parabola[NUMBERS[:3]]) == pytest.approx(R["parabola"])
    logged = read(core.fit(DECAY, "y", ["t"], log="y"), [300, 320])
    assert list(logged[NUMBERS]) == pytest.approx(R["log_target"])
    for options in ({"features": "t", "log": ["t", "y"]}, {"features": "u", "log": "y"}):
        result = core.fit(DECAY[1:], "y", derive={"u": "log10(t)"}, **options)
        assert list(read(result, 300)[NUMBERS[:3]]) == pytest.approx(R["log_both"])


def test_a_logistic_model_gives_the_dose_for_a_probability():
    cars = pd.DataFrame({name: R["dose"][name] for name in ("wt", "am")})
    found = read(core.fit(cars, "am", loss="logistic"), 0.5)
    assert [found.estimate, found.std_error] == pytest.approx(R["dose"]["value"], rel=1e-6)


@settings(max_examples=40, derandomize=True, deadline=None)
@given(
    seed=st.integers(0, 999),
    start=st.sampled_from([0, -5, 1e6]),
    scale=st.sampled_from([1e-9, 1, 1e7]),
    slope=st.sampled_from([-3, 2, 1e4]),
    degree=st.integers(1, 3),
)
def test_the_ends_are_where_the_prediction_band_meets_the_reading(
    seed, start, scale, slope, degree
):
    steps = np.arange(12.0)
    y = slope * steps + np.random.default_rng(seed).normal(0, 0.3, 12)
    result = core.fit(
        pd.DataFrame({"x": (start + steps) * scale, "y": y}), "y", ["x"], degree=degree
    )
    found = read(result, 5.5 * slope)
    band = core.predict(result, pd.DataFrame({"x": list(found[NUMBERS[:3]])}))
    low, high = band.prediction_low, band.prediction_high
    met = [band.prediction[0], *((high[1], low[2]) if slope > 0 else (low[1], high[2]))]
    assert met == pytest.approx([5.5 * slope] * 3, rel=1e-8)


def test_doubtful_answers_say_so():
    line = core.fit(STANDARDS, "y")
    assert "outside the standards, 0 to 10" in read(line, 1.5).note
    x = np.arange(9.0)
    noise = np.array([1, -1, 0.5, -0.7, 0.2, 1, -1, 0.3, 0.1])
    weak = read(core.fit(pd.DataFrame({"x": x, "y": 0.02 * x + noise})), 0.15)
    assert (weak.low, weak.high, "unbounded" in weak.note) == (-np.inf, np.inf, True)
    hill = core.fit(pd.DataFrame({"x": x, "y": 16 - (x - 4) ** 2 + noise / 99}), degree=2)
    assert read(hill, 12).estimate == pytest.approx(2, abs=0.01)
    assert "Not unique" in read(hill, 12).note
    assert np.isnan(read(hill, 20).estimate)
    assert "never reaches" in read(hill, 20).note
    assert "flat" in read(core.fit(STANDARDS, "y", lasso=100), 0.5).note


def test_a_pole_is_no_answer():
    frame = pd.DataFrame({"x": [1, 2, 4, 8.0], "y": [9.1, 5, 2.9, 2]})
    result = core.fit(frame, "y", ["u"], derive={"u": "1/x"})
    a, b = result.coefficients
    found = core.calibrate(result, [4, 0.5])
    assert list(found.estimate) == pytest.approx([b / (4 - a), b / (0.5 - a)])


@pytest.mark.parametrize("options", [{"ridge": 0.001}, {"loss": "huber"}, {"loss": "absolute"}])
def test_other_fits_give_x_without_an_interval(options):
    result = core.fit(STANDARDS, "y", **options)
    found, (a, b) = core.calibrate(result, 0.5), result.coefficients
    assert found.estimate[0] == pytest.approx((0.5 - a) / b)
    assert np.isnan(found.low[0])
    assert found.attrs["notes"][0].startswith("No interval.")


def test_other_inputs_must_be_given():
    result = core.fit(DECAY.assign(z=np.arange(12) % 5), "y", ["t", "z"])
    with pytest.raises(core.SpringlineError, match="also needs “z”"):
        core.calibrate(result, 400)
    a, b, c = result.coefficients
    assert read(result, 400, at={"z": 2}).estimate == pytest.approx((400 - a - 2 * c) / b)
    assert read(result, 400, at={"t": 20}).estimate == pytest.approx((400 - a - 20 * b) / c)
    for wrong in ("0.5", [[]], [np.nan], [["a"]]):
        with pytest.raises(core.SpringlineError, match="number"):
            core.calibrate(result, wrong, at={"z": 2})


def test_samples_are_read_as_people_type_and_paste_them():
    problem = core.fit(STANDARDS, "y").problem
    text = "0.5\n\nWell 2: 0.4, 0.41\nRiver A\t0.3\t0.31\n0.2,0.21\n0,25; 0,26"
    assert parse_unknowns(text + "\nTap: 0.01 n.d.\n<LOD", problem) == [
        Unknown("Sample 1", (0.5,)),
        Unknown("Well 2", (0.4, 0.41)),
        Unknown("River A", (0.3, 0.31)),
        Unknown("Sample 4", (0.2, 0.21)),
        Unknown("Sample 5", (0.25, 0.26)),
        Unknown("Tap", (0.01,), "n.d."),
        Unknown("Sample 7", (), "<LOD"),
    ]
    with pytest.raises(core.SpringlineError, match="On line 2, “Well” is not a number"):
        parse_unknowns("0.5\nWell 2 0.4", problem)


RUN = pd.DataFrame(
    {
        "Type": ["Standard"] * 4 + ["Unknown"] * 3,
        "ID": ["S0", "S1", "S2", "S3", "River", "Well", "River"],
        "x": [0, 1, 2, 3, None, None, None],
        "y": [0.01, 0.2, 0.42, 0.59, 0.3, 0.5, 0.32],
    }
)


def test_rows_without_x_are_samples_and_only_a_name_makes_them_replicates():
    named = unknowns_in_table(core.fit(RUN, "y", ["x"]).problem)
    assert named == [Unknown("River", (0.3, 0.32)), Unknown("Well", (0.5,))]
    unnamed = unknowns_in_table(core.fit(RUN.drop(columns="ID"), "y", ["x"]).problem)
    assert [each.name for each in unnamed] == ["Row 5", "Row 6", "Row 7"]
    assert not unknowns_in_table(core.fit(RUN.assign(z=RUN.y**2), "y", ["x", "z"]).problem)


def test_the_command_reads_the_files_own_unknowns(tmp_path, capsys):
    path = tmp_path / "run.csv"
    path.write_text(RUN.to_csv(index=False) + "Unknown,Tap,,<LOD\n")
    assert main(["calibrate", str(path), "--json"]) == 0
    river, _, tap = json.loads(capsys.readouterr().out)["samples"]
    slope, intercept = np.polyfit(RUN.x[:4], RUN.y[:4], 1)
    assert river["estimate"] == pytest.approx((0.31 - intercept) / slope)
    assert (tap["name"], tap["estimate"], tap["note"]) == ("Tap", None, "“<LOD” is not a number.")


def test_replicates_that_disagree_are_pointed_out():
    result = core.fit(STANDARDS, "y")
    residuals = STANDARDS.y - np.polyval(np.polyfit(STANDARDS.x, STANDARDS.y, 1), STANDARDS.x)
    df = len(STANDARDS) - 2
    gap = stats.t.isf(0.0005, df) * np.sqrt(2 * np.sum(residuals**2) / df)
    near, far = core.calibrate(result, [[0.4, 0.4 + f * gap] for f in (0.99, 1.01)]).note.fillna("")
    assert (near, "vary far more" in far) == ("", True)


def test_a_reading_without_a_logarithm_does_not_hold_up_the_others():
    result = core.fit(DECAY, "y", ["t"], log="y")
    found, (a, b) = core.calibrate(result, [0, 400]), result.coefficients
    assert list(found.estimate) == pytest.approx([np.nan, (np.log(400) - a) / b], nan_ok=True)
    assert "no logarithm" in found.note[0]


@pytest.mark.parametrize(
    ("name", "is_time"),
    [
        *((name, True) for name in ("Time [s]", "t (min)", "Age", "elapsed_h", "Storage (days)")),
        *((name, False) for name in ("1/T (1/K)", "T", "Lead (mm)", "Dose (mg/day)", "Voltage")),
    ],
)
def test_only_time_has_a_half_life(name, is_time):
    result = core.fit(DECAY.rename(columns={"t": name}), "y", [name], log="y")
    assert ("Half-life" in str(headline(result))) == is_time
    line = natural_form_table(result).lines[-1]
    assert line.label.startswith("Half-life" if is_time else f"Rise in {name} to halve")
    assert line.cells[0] == pytest.approx(-np.log(2) / np.polyfit(DECAY.t, np.log(DECAY.y), 1)[0])


def test_a_formula_may_leave_out_a_columns_unit():
    frame = DECAY.rename(columns={"t": "T (°C)"})
    result = core.fit(frame, "y", ["u"], derive={"u": "1/(T + 273.15)"})
    expected = np.polyfit(1 / (DECAY.t + 273.15), DECAY.y, 1)[::-1]
    assert result.coefficients == pytest.approx(expected)
    with pytest.raises(core.SpringlineError, match="could mean"):
        core.fit(frame.assign(**{"T [K]": 1.0}), "y", ["u"], derive={"u": "1/T"})


def test_the_command_reads_x(capsys):
    words = ["calibrate", str(FOLDER / "standards.csv"), "--measured", "0.51", "0.53"]
    assert main([*words, "--uncertainty", "y_sd", "--sigma", "0.01", "--json"]) == 0
    [sample] = json.loads(capsys.readouterr().out)["samples"]
    assert [sample[name] for name in NUMBERS] == pytest.approx(R["weighted"])
    assert main([*words, "--measured", "-0.2"]) == 0
    assert "Sample 2: Extrapolates" in capsys.readouterr().out


@pytest.mark.parametrize(
    ("name", "is_found"),
    [
        ("y_err", True),
        ("Uncertainty", True),
        ("y error (%)", False),
        ("x_err", False),
        ("z", False),
    ],
)
def test_the_uncertainty_column_is_the_targets_own(name, is_found):
    table = table_from_frame(STANDARDS.rename(columns={"y_sd": name}))
    assert uncertainty_column(table, "y") is (table[name] if is_found else None)


@pytest.mark.parametrize(
    ("names", "target", "features"),
    [
        (["T (°C)", "k (1/s)", "u(k) (1/s)"], "k (1/s)", ("T (°C)",)),
        (["T", "k", "s(k)"], "k", ("T",)),
        (["x", "m (kg)", "s (m)"], "s (m)", ("x", "m (kg)")),
        (["t", "i(t)", "u(t)"], "u(t)", ("t", "i(t)")),
        (["Dose", "Mean", "SD", "n"], "Mean", ("Dose",)),
        (["Dose", "Mass", "Height", "n"], "n", ("Dose", "Mass", "Height")),
        (["x", "N", "sigma"], "N", ("x",)),
    ],
)
def test_an_uncertainty_or_a_sample_size_has_no_default_role(names, target, features):
    values = [[1, 2.5, 4, 8, 9], [20, 41, 58, 83, 99], [0.5, 0.7, 0.4, 0.9, 1.1], [3, 5, 4, 3, 6]]
    spec, _ = choose_roles(table_from_frame(pd.DataFrame(dict(zip(names, values, strict=False)))))
    assert (spec.target, spec.features) == (target, features)


def test_the_natural_forms_match_r():
    result = core.fit(DECAY, "y", ["t"], log="y", uncertainty="y_err")
    assert cells(result) == pytest.approx(np.array(R["exponential"]))
    assert str(headline(result)).splitlines()[1:] == [
        "y ≈ 912 · e^(−0.04552 · t)",
        "Half-life 15.23, in the units of “t”",
    ]
    power = core.fit(DECAY[1:], "y", ["t"], log=["t", "y"])
    assert cells(power) == pytest.approx(np.array(R["power"]))
    formulas = core.fit(DECAY[1:], "v", ["u"], derive={"u": "ln(t)", "v": "log10(y)"})
    assert cells(formulas) == pytest.approx(np.array(R["power"]))
    assert natural_form_table(formulas).notes[0] == natural_form_table(power).notes[0]
    assert natural_form_table(core.fit(DECAY, "y", ["t"])) is None


def test_a_doubling_time_has_the_dates_unit_and_may_be_unbounded():
    days = pd.date_range("2020-03-01", periods=20)
    result = core.fit(
        pd.DataFrame({"Day": days, "Cases": 5 * 2 ** (np.arange(20) / 4)}), log="Cases"
    )
    assert str(headline(result)).splitlines()[1:] == [
        "Cases ≈ 5 · e^(0.17328679514 · (days since 2020-03-01))",
        "Doubling time 4 days",
    ]
    level = core.fit(pd.DataFrame({"x": [1, 2, 3, 4], "y": [5, 7, 4, 7]}), "y", ["x"], log="y")
    assert natural_form_table(level).lines[-1].cells[2] == "unbounded"


def test_a_guess_or_hidden_answer_is_not_given_away():
    result = core.fit(DECAY, "y", ["t"], log="y")
    assert str(headline(result, answer_hidden=True)) == "ln(y) ≈ ? + ? · t"
