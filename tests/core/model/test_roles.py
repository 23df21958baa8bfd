"""Default roles, on the kinds of file that people have."""

import json

import numpy as np
import pandas as pd
import pytest

from core.data.frames import table_from_frame
from core.model.design import profile
from core.model.design.profile import MergedProfile, ProfiledTable, TableProfile
from core.model.design.roles import (
    choose_roles,
    retargeted,
    target_is_guess,
    with_supported_degree,
)
from core.model.design.spec import Input, ModelSpec
from core.project.choices import Choices
from core.project.sources.opening import GUESSED_TARGET, open_document
from main import main

ROWS = 120
random = np.random.default_rng(0)
COUNT = np.arange(ROWS)


def measured(*names, rows=ROWS):
    values = np.random.default_rng(1).normal(50, 9, (rows, len(names))).round(2)
    return pd.DataFrame(values, columns=names)


def roles(frame, *args, **options):
    spec, _ = choose_roles(table_from_frame(frame), *args, **options)
    return spec.target, spec.features


def gappy(values, rows):
    return pd.Series(values, dtype=float).mask(np.isin(COUNT, rows))


LABELS = {
    "same": np.full(ROWS, 0.12),
    "computed": np.where(COUNT % 2, 0.3, 0.1 + 0.2),
    "participant": COUNT + 1,
    "whatever": COUNT,
    "order": COUNT + 1001,
    "customer_id": random.permutation(9000)[:ROWS],
    "year": random.integers(2007, 2010, ROWS),
    "Model Year": random.integers(70, 83, ROWS),
    "built": random.integers(1920, 2020, ROWS),
    "decimal year": 1990 + COUNT / 12,
    "month": COUNT % 12 + 1,
    "Hour": COUNT % 24,
    "time (s)": COUNT * 0.25 + 3,
    "t": np.cumsum(random.random(ROWS)),
    "timestamp": 1.7e9 + random.integers(0, 10**6, ROWS),
    "date": 20240101 + COUNT % 28,
    "Latitude": random.uniform(24, 25, ROWS),
    "pickup_lon": random.uniform(-74, -73, ROWS),
    "Northing": random.uniform(4e6, 5e6, ROWS),
    "b_err": random.random(ROWS),
    "berr": random.random(ROWS),
    "db": random.random(ROWS),
    "unc": random.random(ROWS),
    "Std. error": random.random(ROWS),
    "b ± (mm)": random.random(ROWS),
    "notes": gappy(random.random(ROWS), COUNT[50:]),
    "origin": random.integers(1, 6, ROWS),
    "Column 8": random.integers(1, 4, ROWS),
    "zip code": random.integers(10000, 99999, ROWS),
}
MEASUREMENTS = {
    "reaction time": random.uniform(0.2, 0.9, ROWS),
    "time": random.uniform(9, 12, ROWS),
    "T": np.sort(random.uniform(20, 90, ROWS)),
    "finish time": np.sort(random.uniform(120, 300, ROWS)),
    "years": random.integers(0, 30, ROWS),
    "hours": random.integers(0, 12, ROWS),
    "HR": random.integers(50, 120, ROWS),
    "rain per year": random.integers(1900, 2000, ROWS),
    "long jump": random.uniform(4, 8, ROWS),
    "test error": random.random(ROWS),
    "errors": random.integers(0, 9, ROWS),
    "error": random.normal(size=ROWS),
    "rating": random.integers(1, 4, ROWS),
    "rooms": random.integers(1, 7, ROWS),
    "ill": random.integers(0, 2, ROWS),
    "body mass index": random.uniform(18, 35, ROWS),
    "y": COUNT,
    "some": gappy(random.random(ROWS), COUNT[:50]),
}


@pytest.mark.parametrize("name", LABELS)
def test_a_label_of_the_rows_is_not_the_target(name):
    spec, notes = choose_roles(table_from_frame(measured("a", "b").assign(**{name: LABELS[name]})))
    assert spec.target == "b"
    assert sum(f"“{name}”" in note for note in notes) == 1


@pytest.mark.parametrize("name", MEASUREMENTS)
def test_a_measurement_is_the_target_whatever_its_name_resembles(name):
    assert roles(measured("a", "b").assign(**{name: MEASUREMENTS[name]})) == (name, ("a", "b"))


@pytest.mark.parametrize(
    ("columns", "expected"),
    [
        ({"x": [1, 2, 3, 4], "z": [1, 2, 3, 4]}, ("z", ("x",))),
        ({"x": COUNT, "z": COUNT + 1}, ("z", ("x",))),
        ({"x": 2 * COUNT, "z": COUNT + 1}, ("z", ("x",))),
        ({"rain": [3.0, 1, 2], "drain": [0.3, 0.2, 0.1]}, ("drain", ("rain",))),
        ({"metres": [10, 20, 30, 40], "time": [1.9, 3.1, 4.1, 5.0]}, ("time", ("metres",))),
        ({"step": [0.1, 0.2, 0.4], "error": [0.01, 0.04, 0.17]}, ("error", ("step",))),
        ({"lat": [1.5, 2.5, 2.0], "lon": [4.0, 3.5, 9.0]}, ("lon", ("lat",))),
        ({"co2": [3.1, 3.3, 3.2], "year": [2001, 2002, 2003]}, ("co2", ("year",))),
    ],
)
def test_two_columns_are_always_fitted(columns, expected):
    assert roles(pd.DataFrame(columns)) == expected


def test_uncertainties_are_not_inputs_but_a_parameter_named_sigma_is():
    assert roles(measured("x", "x_err", "y", "y_err")) == ("y", ("x",))
    frame = measured("spot", "strike", "sigma", "value").assign(sigma=random.random(ROWS))
    assert roles(frame) == ("value", ("spot", "strike", "sigma"))


@pytest.mark.parametrize("names", [("ci_low", "ci_high"), ("y_err_lo", "y_err_hi"), ("sd", "se")])
def test_several_uncertainties_may_follow_the_target(names):
    frame = measured("x", "y")
    assert roles(frame.assign(**{names[0]: frame.y / 9, names[1]: frame.y / 2})) == ("y", ("x",))


def test_a_dated_series_with_its_uncertainty():
    frame = measured("level").assign(day=pd.date_range("2020-01-01", periods=ROWS))
    assert roles(frame.assign(sd=random.random(ROWS))) == ("level", ("day",))


def test_two_levels_of_text_are_the_target_only_with_evidence():
    answers = random.choice(["no", "yes"], ROWS)
    for frame, target in [
        (measured("a", "b").assign(Purchased=answers), "Purchased"),
        (measured("a").assign(smoker=answers), "smoker"),
        (measured("a", "b").assign(smoker=answers), "b"),
    ]:
        spec = choose_roles(table_from_frame(frame))[0]
        assert (spec.target, spec.loss) == (target, "squared" if target == "b" else "logistic")


def test_a_named_outcome_may_be_followed_by_remarks_but_not_by_numbers():
    answers = random.choice(["no", "yes"], ROWS)
    frame = measured("a", "b").assign(Churned=answers, Source="crm")
    assert roles(frame) == ("Churned", ("a", "b"))
    table = table_from_frame(frame[["Churned", "a", "b"]])
    assert choose_roles(table)[0].target == "b"
    assert target_is_guess(table, "b")


@pytest.mark.parametrize("name", ["Zip", "billing_zip_code", "Order No.", "CustomerNumber"])
def test_the_number_of_a_record_or_an_address_is_not_an_input(name):
    frame = measured("a", "y").assign(**{name: random.integers(1000, 1050, ROWS)})
    assert roles(frame) == ("y", ("a",))


@pytest.mark.parametrize(
    ("name", "low"), [("Reynolds number", 2000), ("Order number", 1), ("Minutes on phone", 120)]
)
def test_other_numbers_are_inputs(name, low):
    frame = measured("a", "y").assign(**{name: random.integers(low, low + 9, ROWS)})
    assert roles(frame, "y") == ("y", ("a", name))


@pytest.mark.parametrize(
    ("name", "target"),
    [("Sales channel", "Price"), ("Income", "Income"), ("Passed exam", "Passed exam")],
)
def test_a_category_is_not_the_target_for_mentioning_an_amount(name, target):
    frame = measured("a", "Price").assign(**{name: ["one", "other"] * 60}, Source="crm")
    assert roles(frame)[0] == target


@pytest.mark.parametrize("columns", [["n", "Mean time"], ["n", "Mean time", "sd"]])
def test_a_sample_size_is_the_input_if_there_is_no_other(columns):
    frame = measured("Mean time").assign(n=random.integers(2, 90, ROWS), sd=random.random(ROWS) / 9)
    assert roles(frame[columns]) == ("Mean time", ("n",))


def test_row_names_with_gaps_are_not_an_input(tmp_path):
    frame, path = measured("a", "b", "y").sort_values("y")[:90], tmp_path / "subset.csv"
    frame.to_csv(path)
    assert open_document(path).spec.features == roles(pd.read_csv(path))[1] == ("a", "b")
    frame.to_csv(path, header=False)
    assert open_document(path).spec.features[0] == "Column 1"


def test_a_logistic_model_wants_a_target_of_two_values():
    frame = measured("a").assign(smoker=["no", "yes"] * 60, b=random.random(ROWS))
    assert roles(frame, wants_classes=True) == ("smoker", ("a", "b"))


class TestMissingValues:
    def test_gaps_in_the_same_rows_cost_once(self):
        frame = measured("a", "b", "c", "y")
        frame.loc[:5, ["a", "b"]] = np.nan
        frame.loc[6:12, "c"] = np.nan
        assert roles(frame) == ("y", ("a", "b"))

    def test_rows_without_a_target_cost_nothing(self):
        frame = measured("a", "b", "y")
        frame.loc[:30, ["a", "y"]] = np.nan
        assert roles(frame) == ("y", ("a", "b"))

    def test_nor_do_rows_without_a_class(self):
        frame = measured("a", "b").assign(passed=["no", "yes"] * 60)
        frame.loc[:30, ["a", "passed"]] = np.nan
        assert roles(frame) == ("passed", ("a", "b"))

    def test_the_only_input_is_used_whatever_it_costs(self):
        frame = measured("a", "y").assign(id=COUNT)
        frame.loc[:30, "a"] = np.nan
        assert roles(frame) == ("y", ("a",))

    @pytest.mark.parametrize("most_patterns", [3, 10_000])
    @pytest.mark.parametrize("seed", range(15))
    def test_inputs_cost_at_most_a_twentieth_in_memory_and_in_chunks(
        self, seed, most_patterns, monkeypatch
    ):
        monkeypatch.setattr(profile, "_MOST_PATTERNS", most_patterns)
        draw = np.random.default_rng(seed)
        frame = measured(*(f"c{i}" for i in range(draw.integers(3, 70))), rows=400)
        frame = frame.mask(draw.random(frame.shape) < draw.random(frame.shape[1]) ** 6 / 8)
        frame.insert(0, "full", draw.random(400))
        target, inputs = roles(frame)
        assert len(frame[[target, *inputs]].dropna()) >= 0.95 * frame[target].count()
        assert choose_roles(in_chunks(frame, 37)) == choose_roles(table_from_frame(frame))


def in_chunks(frame, size):
    table, merged = table_from_frame(frame), MergedProfile()
    for start in range(0, len(frame), size):
        merged = merged.then(TableProfile(table.take(slice(start, start + size))).completed())
    return ProfiledTable(table.take(slice(3)).columns, profile=merged)


@pytest.mark.parametrize("size", [1, 50])
def test_chunks_merge_into_the_profile_of_the_whole(size):
    frame = pd.DataFrame(LABELS | MEASUREMENTS).assign(two=["a"] * 60 + ["b"] * 60)
    whole, merged = TableProfile(table_from_frame(frame)), in_chunks(frame, size).profile
    for name in frame.columns[:-1]:
        assert merged[name] == whole[name]
    assert merged.distinct("two") == {"a", "b"}
    assert merged.patterns == whole.patterns


@pytest.mark.parametrize("name", ["same", "year", "b_err", "notes", "whatever", "Column 8"])
def test_a_streamed_file_gets_the_same_roles(name, tmp_path, capsys):
    path = tmp_path / "rows.csv"
    frame = measured("gaps", "a", "b").assign(**{name: LABELS[name]})
    frame.assign(gaps=gappy(frame.gaps, COUNT[-9:])).to_csv(path, index=False)
    found = []
    for more in ([], ["--stream"]):
        assert main(["fit", str(path), "--json", *more]) == 0
        fit = json.loads(capsys.readouterr().out)
        found.append((fit["target"], fit["terms"], fit["notes"]))
    assert found[0] == found[1]
    assert found[0][0] == "b"
    assert "gaps" not in found[0][1]


class TestChoosingATarget:
    @pytest.mark.parametrize("name", ["same", "year", "b_err", "notes", "participant", "origin"])
    def test_a_useless_old_target_does_not_become_an_input(self, name):
        table = table_from_frame(measured("a", "b").assign(**{name: LABELS[name]}))
        spec = retargeted(table, ModelSpec(name, (Input("a"), Input("b"))), "b")
        assert (spec.target, spec.features) == ("b", ("a",))

    def test_a_useful_one_does(self):
        table = table_from_frame(measured("a", "b", "c"))
        assert retargeted(table, choose_roles(table)[0], "a").features == ("b", "c")

    def test_a_guessed_target_is_an_input_like_any_other_once_it_is_replaced(self):
        table = table_from_frame(measured("a", "b").assign(diabetes=["No", "Yes"] * 60))
        assert retargeted(table, choose_roles(table)[0], "diabetes").features == ("a", "b")
        chosen = ModelSpec("a", (Input("b"),))
        assert retargeted(table, chosen, "diabetes").features == ("b",)

    def test_a_model_is_not_left_without_inputs(self):
        table = table_from_frame(measured("a").assign(year=LABELS["year"], same=1))
        assert retargeted(table, ModelSpec("same", (Input("a"),)), "a").features == ("year",)

    def test_the_loss_follows_the_target(self):
        table = table_from_frame(measured("a", "b").assign(sex=["f", "m"] * 60))
        spec = retargeted(table, choose_roles(table)[0], "sex")
        assert (spec.loss, retargeted(table, spec, "b").loss) == ("logistic", "squared")


def test_a_column_with_k_values_takes_degree_k_less_one_at_most():
    frame = measured("a", "y").assign(flag=COUNT % 2, three=COUNT % 3, kind=["p", "q"] * 60)
    spec = ModelSpec("y", tuple(map(Input, ["a", "flag", "three", "kind"])))
    for table in (table_from_frame(frame), in_chunks(frame, 7)):
        assert [i.degree for i in with_supported_degree(table, spec, 4).inputs] == [4, 1, 2, 1]


def test_only_an_unnamed_target_among_many_is_a_guess(tmp_path):
    many = measured(*"abcdef")
    assert target_is_guess(table_from_frame(many), "f")
    assert not target_is_guess(table_from_frame(many.rename(columns={"f": "Price"})), "Price")
    assert not target_is_guess(table_from_frame(many.iloc[:, :4]), "d")
    many.to_csv(path := tmp_path / "many.csv", index=False)
    assert open_document(path).view[GUESSED_TARGET] == "f"
    assert GUESSED_TARGET not in open_document(path, choose=Choices("a").applied_to).view


@pytest.mark.parametrize(
    ("file", "target", "asks"),
    [
        ("penguins.csv", "body_mass_g", True),
        ("Auto.csv", "mpg", True),
        ("auto-mpg.data", "Column 1", True),
        ("co2_annmean_mlo.csv", "mean", False),
        ("Advertising.csv", "Sales", False),
        ("winequality-red.csv", "quality", False),
        ("API_SP.DYN.TFRT.IN_DS2_en_csv_v2.csv", "2014", True),
    ],
)
def test_public_files(shared_data, file, target, asks):
    document = open_document(shared_data / "real" / file)
    assert (document.spec.target, GUESSED_TARGET in document.view) == (target, asks)
    gaps = [document.table[name].missing for name in document.spec.columns]
    assert (~np.any(gaps, axis=0)).sum() >= 0.95 * (~gaps[-1]).sum()


@pytest.mark.parametrize(("name", "low", "high"), [("Store no", 1, 6), ("phone", 2e9, 9e9)])
def test_a_number_that_names_something_is_not_the_target(name, low, high):
    numbers = np.random.default_rng(0).integers(int(low), int(high), ROWS)
    assert roles(measured("a", "b").assign(**{name: numbers}))[0] == "b"


@pytest.mark.parametrize("more", [[], ["--stream"]])
def test_one_category_and_one_number_give_the_means_of_the_groups(more, tmp_path, capsys):
    frame = measured("weight").assign(
        id=COUNT, name=[f"plant {n}" for n in COUNT], group=np.resize(["a", "b", "c", "d"], ROWS)
    )
    frame.to_csv(path := tmp_path / "plants.csv", index=False)
    assert main(["fit", str(path), "--json", *more]) == 0
    first, *others = frame.groupby("group").weight.mean()
    fit = json.loads(capsys.readouterr().out)
    assert fit["coefficients"] == pytest.approx([first, *(np.array(others) - first)])


def test_the_note_names_the_categories_that_could_be_added():
    frame = pd.DataFrame(np.random.default_rng(0).normal(size=(40, 2)), columns=["age", "fare"])
    frame["sex"], frame["deck"] = ["f", "m"] * 20, ["A", "B", None, None, None] * 8
    frame["name"] = [f"Passenger {row}" for row in range(40)]
    table = table_from_frame(frame)
    spec, notes = choose_roles(table, "fare")
    assert spec.features == ("age",)
    assert notes == ("Not used as input (category, which you can add): “sex”.",)
    assert choose_roles(table, "fare", ["age"])[1] == ()
