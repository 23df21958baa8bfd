from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import core
from core.model.diagnostics import Diagnostics
from core.present.plots.checks import check_plots
from core.present.tables.influence import outlier_search_note, outlier_summary

DATA = Path(__file__).with_name("outlier_data")


def checked(frame, **options):
    target = frame.columns[-1]
    options.setdefault("features", [name for name in frame.columns[:-1] if name != "w"])
    return Diagnostics.of(core.fit(frame, target, **options))


def flagged(frame, **options):
    checks = checked(frame, **options)
    return set((checks.rows[checks.outliers.positions] + 1).tolist())


def noise(random, rows, inputs):
    frame = pd.DataFrame(random.normal(size=(rows, inputs))).add_prefix("x")
    return frame.assign(y=frame.sum(axis=1) + random.normal(size=rows))


@pytest.mark.parametrize(
    ("name", "rows", "have_leverage"),
    [
        ("phones", range(15, 22), False),
        ("stars", (11, 20, 30, 34), True),
        ("hbk", range(1, 11), True),
    ],
)
def test_the_published_outliers_are_found(name, rows, have_leverage):
    frame = pd.read_csv(DATA / f"{name}.csv")
    assert flagged(frame) == set(rows)
    assert checked(frame).outliers.have_leverage is have_leverage
    assert not any("changes the fit much" in plot.advice for plot in check_plots(checked(frame)))


def test_the_summary_gives_the_slope_without_the_outliers():
    phones = pd.read_csv(DATA / "phones.csv")
    others = phones.drop(range(14, 21))
    slope = np.polyfit(others.year, others.calls, 1)[0]
    assert outlier_summary(checked(phones)) == (
        "7 rows lie far from a robust fit to the other rows: rows 15–21. Without them, the "
        f"coefficient of “year” is {slope:.4g}, not 5.041."
    )


@pytest.mark.parametrize("options", [{"ridge": 1}, {"lasso": 1}, {"loss": "huber"}, {"degree": 1}])
def test_outliers_do_not_depend_on_the_loss_or_the_units(options):
    phones = pd.read_csv(DATA / "phones.csv")
    rescaled = phones.assign(year=phones.year * 1e-7 + 3, calls=phones.calls * -1e90)
    assert flagged(rescaled, **options) == set(range(15, 22))


@pytest.mark.parametrize(("rows", "inputs"), [(8, 1), (25, 3), (60, 6)])
def test_clean_tables_are_rarely_flagged(rows, inputs):
    random = np.random.default_rng(rows)
    assert sum(bool(flagged(noise(random, rows, inputs))) for _ in range(100)) <= 4


@pytest.mark.parametrize("seed", range(12))
def test_a_planted_cluster_is_found(seed):
    random = np.random.default_rng(seed)
    rows = int(random.choice([60, 300, 5000]))
    frame, bad = noise(random, rows, random.integers(1, 5)), int(rows * random.uniform(0.05, 0.3))
    frame.loc[: bad - 1, "x0"] += random.choice([0, 10])
    frame.loc[: bad - 1, "y"] -= 25
    found = flagged(frame.assign(g=random.choice(list("abc"), rows))[["g", *frame.columns]])
    assert set(range(1, bad + 1)) <= found
    assert len(found) <= bad + 1


@pytest.mark.parametrize("slip", [1e3, 1e6, 1e9])
@pytest.mark.parametrize("column", ["x0", "y"])
def test_one_wild_value_is_found_wherever_it_is(column, slip):
    frame = noise(np.random.default_rng(0), 40, 2)
    frame.loc[6, column] = slip
    assert flagged(frame) == {7}


def test_rows_are_judged_by_their_weights():
    random = np.random.default_rng(0)
    x, w = random.normal(size=100), np.repeat([1.0, 1e-4], [90, 10])
    frame = pd.DataFrame({"x": x, "w": w, "y": x + random.normal(size=100) / np.sqrt(w)})
    assert flagged(frame, weights="w") == set()
    assert len(flagged(frame)) >= 8


def test_ratings_and_rare_levels_raise_no_alarm():
    random = np.random.default_rng(0)
    x = random.normal(size=400)
    ratings = pd.DataFrame({"x": x, "y": np.round(5.4 + 0.1 * x + 0.65 * random.normal(size=400))})
    assert flagged(ratings) == set()
    groups = ["a"] * 396 + ["b"] * 3 + ["c"]
    frame = pd.DataFrame({"g": groups, "y": x + 100 * (np.array(groups) != "a")})
    assert flagged(frame) == set()


def test_one_row_off_an_exact_line():
    x = np.arange(12) / 7
    assert flagged(pd.DataFrame({"x": x, "y": 3 * x + (np.arange(12) == 4)})) == {5}


def test_the_reason_is_given_where_no_search_is_made():
    mostly_zero = pd.DataFrame({"x": range(20), "y": [0] * 15 + [3, 9, 1, 4, 7]})
    assert "same target" in outlier_search_note(checked(mostly_zero))
    assert "too few rows" in outlier_search_note(checked(noise(np.random.default_rng(0), 9, 5)))
