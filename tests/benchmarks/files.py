"""Reading a 100 MB file, and the whole `fit` command on it."""

import json
import tempfile
from functools import partial
from pathlib import Path

import chardet
import numpy as np
import pandas as pd

from core.data.reading import read_table
from tests.benchmarks.common import faster, python, table, timed, within

PEER = """
import json, sys, pandas
from sklearn.linear_model import LinearRegression
frame = pandas.read_csv(sys.argv[1])
model = LinearRegression().fit(frame.iloc[:, :-1], frame.iloc[:, -1])
print(json.dumps([model.intercept_, *model.coef_]))
"""


def bare_read(path):
    encodings = ["utf-8", "utf-8-sig", "utf-16", "cp1252"]
    data = path.read_bytes()
    chardet.detect(data, include_encodings=encodings, max_bytes=len(data))
    return pd.read_csv(path)


def measure(rows):
    with tempfile.TemporaryDirectory() as folder:
        clean, commas, small = (
            Path(folder, f"{name}.csv") for name in ("clean", "commas", "small")
        )
        frame = table(rows, 10).round(6)
        frame.to_csv(clean, index=False)
        frame.head(200).to_csv(small, index=False)
        commas.write_bytes(clean.read_bytes().translate(bytes.maketrans(b",.", b";,")))
        size = f"{clean.stat().st_size / 1e6:.0f} MB"

        theirs, _ = timed(partial(bare_read, clean))
        for kind, path, target in (("clean", clean, 1.5), ("decimal-comma", commas, 3)):
            ours, loaded = timed(partial(read_table, path))
            np.testing.assert_array_equal(loaded.table["y"].values, frame.y)
            yield within(
                f"Reading a {kind} CSV of {size}", ours, "`read_csv` and chardet", theirs, target
            )

        for kind, path in ((size, clean), ("200 rows", small)):
            ours, answer = timed(partial(python, "main.py", "fit", path, "--json"))
            theirs, expected = timed(partial(python, "-c", PEER, path))
            np.testing.assert_allclose(
                json.loads(answer)["coefficients"], json.loads(expected), rtol=1e-8
            )
            yield faster(
                f"`fit` command, {kind}, whole process",
                ours,
                "pandas and scikit-learn script",
                theirs,
                1.5,
            )
