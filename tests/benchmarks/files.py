"""The whole `fit` command beside scripts, and reading files beside pandas."""

import json
import tempfile
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd

from core.data.reading import read_table
from tests.benchmarks.common import duration, faster, line, python, shape, table, timed, within

POLARS = """
import json, sys, polars, polars_ds
frame = polars.read_csv(sys.argv[1])
*inputs, target = frame.columns
*slopes, intercept = frame.select(polars_ds.lin_reg(*inputs, target=target, add_bias=True)).item()
print(json.dumps([intercept, *slopes]))
"""
SCIKIT_LEARN = """
import json, sys, pandas
from sklearn.linear_model import LinearRegression
frame = pandas.read_csv(sys.argv[1])
model = LinearRegression().fit(frame.iloc[:, :-1], frame.iloc[:, -1])
print(json.dumps([model.intercept_, *model.coef_]))
"""


def measure(rows):
    with tempfile.TemporaryDirectory() as folder:
        yield from fit_command(Path(folder, "numbers.csv"), rows)
        yield from reading(Path(folder), rows)


def in_turn(*works, rounds=3):
    """`timed` for each work. Taking turns shares out the drift of the machine's speed."""
    runs = [[timed(work, 1) for work in works] for _ in range(rounds)]
    return [min(each, key=lambda run: run[0]) for each in zip(*runs, strict=True)]


def beside(work, ours, peer, theirs):
    """A line for work that has no target."""
    if ours <= theirs:
        return faster(work, ours, peer, theirs)
    return line(
        work, duration(ours), f"{peer}, {duration(theirs)}", f"{ours / theirs:.1f}× the time"
    )


def fit_command(path, rows):
    for height in (rows, 200):
        table(height, 10).round(6).to_csv(path, index=False)
        (ours, answer), *peers = in_turn(
            partial(python, "main.py", "fit", path, "--json"),
            *(partial(python, "-c", script, path) for script in (POLARS, SCIKIT_LEARN)),
            rounds=5,
        )
        for _, expected in peers:
            np.testing.assert_allclose(
                json.loads(answer)["coefficients"], json.loads(expected), rtol=1e-8
            )
        (polars, _), (scikit_learn, _) = peers
        size = f"{path.stat().st_size / 1e6:.0f} MB" if height == rows else f"{height} rows"
        work, peer = f"`fit` on a CSV of {size}, whole process", "Polars and polars-ds"
        yield (
            within(work, ours, peer, polars, 1.5)
            if height == rows
            else beside(work, ours, peer, polars)
        )
        yield beside("The same", ours, "pandas and scikit-learn", scikit_learn)


def orders(rows):
    random = np.random.default_rng(0)
    columns = {
        "order": [f"A-{number:07}" for number in range(rows)],
        "day": np.datetime64("2015-01-01", "s") + 86_400 * random.integers(0, 3000, rows),
        "region": random.choice(["North", "South", "East; coast", "West"], rows),
    }
    return pd.DataFrame(columns).join(table(rows, 6).round(3))


def reading(folder, rows):
    """pandas is told the format. Springline detects it, and looks for totals and stray cells."""
    text, book, wide = (folder / name for name in ("text.csv", "book.xlsx", "wide.csv"))
    marks, dates = {"sep": ";", "decimal": ","}, {"date_format": "%d.%m.%Y"}
    orders(rows // 2).to_csv(text, index=False, **marks, **dates)
    orders(rows // 20).to_excel(book, index=False, engine="xlsxwriter")
    table(max(20, rows // 2000), 4999).round(4).to_csv(wide, index=False)
    for what, path, peer, options in (
        (
            "a CSV with text, dates and decimal commas",
            text,
            pd.read_csv,
            {**marks, **dates, "parse_dates": ["day"]},
        ),
        ("a wide CSV", wide, pd.read_csv, {}),
        ("an xlsx workbook", book, pd.read_excel, {"engine": "calamine"}),
    ):
        (ours, loaded), (theirs, frame) = in_turn(
            partial(read_table, path), partial(peer, path, **options)
        )
        np.testing.assert_array_equal(loaded.table["y"].values, frame.y)
        name = f"pandas' `{peer.__name__}`" + " with calamine" * (path == book)
        yield beside(f"Reading {what}, {shape(*frame.shape)}", ours, name, theirs)
