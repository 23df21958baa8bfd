"""Ordinary files that could fool a guess. Each gives the right fit, or a question that leads to it.

The right fit comes from the clean numbers behind the file, by NumPy.
"""

import json
import shlex
from datetime import date, timedelta

import numpy as np
import pytest

from core.data.cells.decisions import dates
from core.data.reading import read_text
from main import main

X = [12, 31, 7, 24, 18, 40, 15, 28, 9, 35, 21, 26]
Y = [41.2, 88.9, 30.4, 73.5, 55.1, 118.7, 52.3, 80.6, 29.8, 99.4, 70.2, 74.9]
NAMES = ["Ada", "Ben", "Cleo", "Dov", "Eva", "Finn", "Gus", "Hana", "Ivo", "Jo", "Kai", "Lena"]
ROWS = [f"{name},{x},{y}" for name, x, y in zip(NAMES, X, Y, strict=True)]


def table(*rows, header="name,x,y"):
    return "\n".join([header, *rows]) + "\n"


def statistic(label, of, rows=slice(None)):
    return f"{label},{of(X[rows]):.2f},{of(Y[rows]):.2f}"


def column(cells, separator=",", decimal="."):
    rows = (
        f"{cell}{separator}{str(y).replace('.', decimal)}"
        for cell, y in zip(cells, Y, strict=False)
    )
    return table(*rows, header=f"x{separator}y")


def days(start, step, amount=12):
    return [start + timedelta(days=step * index) for index in range(amount)]


def dated(moments, form):
    return column(f"{each:{form}}" for each in moments), [each.toordinal() for each in moments]


def levels(*names):
    cells = [names[index % len(names)] for index in range(12)]
    return column(cells), cells


MONTHS = [date(2021 + index // 8, 1 + index % 8, 1) for index in range(12)]
QUARTERS = [date(2020 + index // 4, 1 + 3 * (index % 4), 1) for index in range(12)]
BIRTHS = [date(1931 + 7 * index, 1 + index, 13 + index) for index in range(12)]
PLANS = [date(2022 + index, 6, 30) for index in range(12)]
NIGHT = [22 + index / 3 for index in range(12)]
PACES = [3300 + 47 * index for index in range(12)]

# Each gives its fit with no question: the text, and the input's true values or levels.
SETTLED = {
    "statistics in German": (
        table(*ROWS, statistic("Mittelwert", np.mean), statistic("Größter", max)),
        X,
    ),
    "statistics that start with the extremes": (
        table(*ROWS, "", *map(statistic, ("Min", "Max", "Median"), (min, max, np.median))),
        X,
    ),
    "a mean under a name in no list": (table(*ROWS, statistic("Klassenschnitt", np.mean)), X),
    "a rounded mean": (table(*ROWS, "Average,22,68"), X),
    "a mean for each group": (
        table(
            *(*ROWS[:5], statistic("Mean", np.mean, slice(5))),
            *(*ROWS[5:], statistic("Mean", np.mean, slice(5, None))),
        ),
        X,
    ),
    "subtotals with no label": (
        table(
            *(*ROWS[:6], statistic("", sum, slice(6)), ""),
            *(*ROWS[6:], statistic("", sum, slice(6, None))),
        ),
        X,
    ),
    "a pivot table with totals above their groups": (
        table(
            *(statistic("North", sum, slice(5)), *ROWS[:5]),
            *(statistic("South", sum, slice(5, None)), *ROWS[5:]),
            statistic("Grand Total", sum),
        ),
        X,
    ),
    "a total over more rows than are listed": (table(*ROWS, "Total,1520,4410.5"), X),
    "the world among the countries": (table(*ROWS[:7], statistic("Erde", sum), *ROWS[7:]), X),
    "totals named after their groups": (
        table(
            *(*ROWS[:5], statistic("North", sum, slice(5))),
            *(*ROWS[5:], statistic("South", sum, slice(5, None))),
            statistic("World", sum),
        ),
        X,
    ),
    "half years listed under their months": (
        table(*ROWS, statistic("H1", sum, slice(6)), statistic("H2", sum, slice(6, None))),
        X,
    ),
    "a country among its regions, year by year": (
        table(
            *(statistic("Peru", sum, slice(0, None, 2)), statistic("Peru", sum, slice(1, None, 2))),
            *ROWS,
        ),
        X,
    ),
    "numbered columns": (table("(1),(2),(3)", *ROWS), X),
    "accounts with no currency sign": (
        column(f" {x}.00 " if x > 20 else " -   " for x in X),
        [x * (x > 20) for x in X],
    ),
    "estimates": (column(f"~{x}" if x > 30 else x for x in X), X),
    "months with a point": dated(MONTHS, "%m.%Y"),
    "days with a point and no year": dated(days(date(2023, 3, 20), 3), "%d.%m."),
    "a 12-hour clock": (
        column(f"{(9 + h // 2) % 12 + 1}:{h % 2 * 3}0" for h in range(12)),
        list(range(12)),
    ),
    "a boy called Max above the mean": (
        table(*ROWS[:-1], "Max,26,74.9", statistic("Average", np.mean)),
        X,
    ),
    "a firm called Total in the middle": (table(*ROWS[:5], "Total,40,118.7", *ROWS[6:]), X),
    "South Dakota last": (table(*ROWS[:-1], "SD,26,74.9"), X),
    "a lost sample after an empty row": (table(*ROWS[:4], "", "Zoe,spilled,redo", *ROWS[4:]), X),
    "an absent first pupil": (
        table("absent,ill", *(r[r.index(",") + 1 :] for r in ROWS), header="x,y"),
        X,
    ),
    "a table of statistics below": (
        table(*ROWS, "", "Group,Mean,SD", "A,21.5,9.1", "B,22.8,11"),
        X,
    ),
    "inch marks on two rows": (table('"Ada,12,41.2', *ROWS[1:4], 'Eva 5",18,55.1', *ROWS[5:]), X),
    "thousands in a paste": (column((f"{40 * x:,}".replace(",", ".") for x in X), "\t", ","), X),
    "flags with no space": (column(f"{x}{'p' * (x % 3 == 0)}" for x in X), X),
    "a status on every value": (column(f"{x}.5 {'Final' if x % 2 else 'Draft'}" for x in X), X),
    "a scale with labelled ends": (
        column(["1 - Poor", "2", "3", "4", "5 - Excellent", "3"] * 2),
        [1, 2, 3, 4, 5, 3] * 2,
    ),
    "euros with a dash for zero": (
        column(f"{x * (x > 20) or '-'} €" for x in X),
        [x * (x > 20) for x in X],
    ),
    "an open top level": levels("1", "2", "3+"),
    "a placebo among doses": levels("placebo", "5", "50"),
    "stages with letters": levels("1", "2a", "2b", "2"),
    "sex-linked genotypes": levels("XBY", "XbY", "XBXb"),
    "seasons with a slash": levels("2009/10", "2010/11", "2011/12"),
    "a quoted level NA": (
        table(
            *(f'"{"NA" if i % 3 else "Asia"}",{y}' for i, y in enumerate(Y)),
            "NA,5",
            header='"x","y"',
        ),
        ["NA" if index % 3 else "Asia" for index in range(12)],
    ),
    "quarters, day first": dated(QUARTERS, "%d/%m/%Y"),
    "quarters, month first": dated(QUARTERS, "%m/%d/%Y"),
    "months with a pause": dated(MONTHS, "%d/%m/%Y"),
    "months as a spreadsheet shows them": dated(MONTHS, "%b-%y"),
    "births over eighty years": dated(BIRTHS, "%m/%d/%y"),
    "plans that run into the future": dated(PLANS, "%d/%m/%y"),
    "weeks with the year first": dated(days(date(2023, 1, 9), 7), "%y/%m/%d"),
    "a winter without its year": dated(days(date(2022, 11, 20), 6), "%d-%b"),
    "a night's readings": (column(f"{int(h) % 24}:{round(h % 1 * 60):02}" for h in NIGHT), NIGHT),
    "race times on both sides of an hour": (
        column(
            f"{s // 60}:{s % 60:02}" if s < 3600 else f"1:{s // 60 - 60:02}:{s % 60:02}"
            for s in PACES
        ),
        PACES,
    ),
    "durations in words": (column(f"{x // 6}h {x % 6 * 10}m" for x in X), X),
}
# Each asks: the text, the input's true values, and the option that gives them.
ASKED = {
    "grams beside kilograms": (
        column(f"{x / 20} kg" if x > 20 else f"{x * 50} g" for x in X),
        X,
        "--column x=unit:kg",
    ),
    "hours among minutes": (
        column(f"{x // 12} hours" if x % 12 == 0 else x * 5 for x in X),
        X,
        "--column x=unit:min",
    ),
    "pence beside pounds": (
        column(f"£{x / 20:.2f}" if x > 20 else f"{x * 5}p" for x in X),
        X,
        "--column x=unit:£",
    ),
    "a null mutant": (*levels("null", "het", "wt"), "--column x=na-level"),
    "thousands as k": (
        column(f"{x / 20}k" if x > 20 else x * 50 for x in X),
        X,
        "--column x=unit:plain",
    ),
    "percent beside fractions": (
        column(f"{x}%" if x % 2 else x / 100 for x in X),
        X,
        "--column x=unit:plain",
    ),
    "thousands in a comma file": (
        column(f"{40 * x:,}".replace(",", ".") for x in X),
        X,
        "--column x=decimal-comma",
    ),
    "a dash among prices": (
        column(f"${x}" if x > 20 else "-" for x in X),
        [x * (x > 20) for x in X],
        "--column x=dash-zero",
    ),
    "one year of months": (
        *dated([date(2023, month, 1) for month in range(1, 13)], "%d/%m/%Y"),
        "--column x=day-first",
    ),
    "None among doses": (*levels("None", "10", "20"), "--column x=text"),
    "North America among regions": (*levels("Europe", "NA", "Asia"), "--column x=na-level"),
    "a slip in a state's code": (
        column(["NY", "CA"] * 5 + ["ny", "CA"]),
        ["NY", "CA"] * 6,
        "--column x=merge-spellings",
    ),
    "a total that was not updated": (table(*ROWS, "Total,240,740.1"), X, "--doubtful-rows exclude"),
    "a weighted average": (table(*ROWS, "Average,25.1,75.3"), X, "--doubtful-rows exclude"),
    "a second table of like numbers": (
        table(*ROWS, "", "name,age,weight", "Mo,30,80.5", "Nia,22,61"),
        X,
        "--doubtful-rows exclude",
    ),
}


@pytest.fixture(autouse=True)
def fixed_day(monkeypatch):
    monkeypatch.setattr(dates, "_today", lambda: date(2027, 1, 2))


@pytest.fixture
def fit(tmp_path, capsys):
    def fit(text, *options):
        (tmp_path / "data.csv").write_text(text, "utf-8")
        roles = ["--target", "y", "--features", "x"]
        code = main(["fit", str(tmp_path / "data.csv"), "--json", *roles, *options])
        out, err = capsys.readouterr()
        return err if code else json.loads(out)

    return fit


def assert_is_fit_of(found, values):
    assert isinstance(found, dict), found
    is_text = isinstance(values[0], str)
    inputs = (
        [[each == level for level in sorted(set(values))] for each in values] if is_text else values
    )
    design = np.column_stack([np.ones(12), np.array(inputs, float) - (0 if is_text else values[0])])
    residuals = Y - design @ np.linalg.lstsq(design, Y)[0]
    assert found["rows_used"] == 12
    assert found["r2"] == pytest.approx(1 - residuals.var() / np.var(Y), abs=1e-9)


@pytest.mark.parametrize("streams", [[], ["--stream"]], ids=["held", "streamed"])
@pytest.mark.parametrize(("text", "values"), SETTLED.values(), ids=SETTLED)
def test_the_evidence_settles_it(fit, text, values, streams):
    assert_is_fit_of(fit(text, *streams), values)


@pytest.mark.parametrize("streams", [[], ["--stream"]], ids=["held", "streamed"])
@pytest.mark.parametrize(("text", "values", "option"), ASKED.values(), ids=ASKED)
def test_a_question_names_the_options_that_settle_it(fit, text, values, option, streams):
    offered = [
        line.split("  ")[1] for line in fit(text, *streams).splitlines() if line[:4] == "  --"
    ]
    assert option.split() in [*map(shlex.split, offered)] and len(offered) > 1
    assert_is_fit_of(fit(text, *option.split(), *streams), values)
    for other in offered:
        assert "Run again" not in str(fit(text, *shlex.split(other), *streams))


def test_a_column_or_a_row_that_the_model_does_not_use_asks_nothing(fit):
    rows = (f"{row},{'$€'[index % 2]}{index}" for index, row in enumerate(ROWS))
    assert_is_fit_of(fit(table(*rows, "Average,,75.3,", header="name,x,y,price")), X)


@pytest.mark.parametrize("seed", range(60))
def test_a_clean_table_is_fitted_whole(fit, seed):
    rng = np.random.default_rng(seed)
    x = [rng.integers(1, 6, 12), rng.lognormal(3, 1, 12).round(1), 2.0 ** np.arange(12)][seed % 3]
    y = (x * rng.uniform(1, 3) + rng.normal(0, 1, 12)).round(seed % 4)
    order = np.argsort(x) if seed % 2 else np.arange(12)
    found = fit(table(*(f"{a},{b}" for a, b in zip(x[order], y[order], strict=True)), header="x,y"))
    assert (found["rows_used"], found["notes"]) == (12, [])


def test_the_centre_point_of_an_experiment_is_data(fit):
    corners = [
        f"{a},{b},{y}"
        for (a, b), y in zip(
            [(100, 10), (200, 10), (100, 20), (200, 20)] * 2,
            [40, 50, 46, 60, 42, 52, 44, 58],
            strict=True,
        )
    ]
    assert fit(table(*corners, "150,15,49", header="x,z,y"))["rows_used"] == 9


def test_names_of_rows_are_no_input_in_a_streamed_file_either(fit):
    assert "looks like an ID" in fit(column(NAMES), "--stream")


def test_each_shared_case_gives_its_fit_or_its_question(shared_data, capsys):
    for case in json.loads((shared_data / "cases" / "expected.json").read_text("utf-8")):
        roles = ["--target", case["target"], "--features", *case["features"]]
        code = main(["fit", str(shared_data / "cases" / case["file"]), "--json", *roles])
        out, err = capsys.readouterr()
        if code:
            assert code == 1 and case["or_ask_about"] in err and "--column" in err
            continue
        found = json.loads(out)
        found["last_coefficient"] = found["coefficients"][-1]
        assert {key: found[key] for key in case["fit"]} == pytest.approx(case["fit"], rel=1e-7)


def test_no_public_file_asks(shared_data, capsys):
    for path in (shared_data / "real").iterdir():
        if path.name != "expected.json":
            assert main(["fit", str(path)]) == 0, capsys.readouterr().err


@pytest.mark.parametrize(
    ("name", "cells", "last", "offered"),
    [
        ("t", "1,2,3,4 kg", 4, "unit:kg"),
        ("Weight", "1,2,3,400 g", 400, "unit:kg"),
        ("g", "1000,2000,3000,4 kg", 4, "unit:g"),
        ("h", "10,20,30,40 min", 40, "unit:h"),
        ("Weight (g)", "1000,2000,3000,4 kg", 4000, "unit:kg"),
        ("Sales", "1000,2000,3000,4k", 4000, "unit:any"),
    ],
)
def test_no_value_is_converted_to_a_guessed_unit(name, cells, last, offered):
    lines = (f"{row},{cell}" for row, cell in enumerate(cells.split(",")))
    loaded = read_text("\n".join([f"x,{name}", *lines]))
    assert loaded.table[name].values.tolist() == [*map(float, cells.split(",")[:3]), last]
    (question,) = loaded.reading.messages
    assert question.is_question and offered in [choice.setting for choice in question.choices]
