"""Streaming beside chunked pandas and scikit-learn, on workers, and at 1.5 GB. Needs Linux."""

import json
import tempfile
from functools import partial
from pathlib import Path

import numpy as np

from core.data.reading import ReadOptions
from core.project.analysis import fit_document
from core.project.sources.large_files import surveyed
from core.streaming.cluster import LOCAL, connected
from core.streaming.files import Files
from core.wording import count
from tests.benchmarks.common import faster, line, python, shape, table, timed
from tests.benchmarks.files import beside
from tests.benchmarks.memory import FIT, peak_bytes, write_repeated

MOST_MEMORY = 500e6
# The peer goes on for more epochs until its loss is this close to the minimum.
SAME_LOSS = 1.001

PEER = """
import sys, numpy as np, pandas as pd
from sklearn.linear_model import SGDRegressor
path, distinct, goal = sys.argv[1], np.load(sys.argv[2]), float(sys.argv[3])
model = SGDRegressor(penalty=None, random_state=0)
for epoch in range(1, 21):
    for chunk in pd.read_csv(path, chunksize=200_000):
        values = chunk.to_numpy()
        model.partial_fit(values[:, :-1], values[:, -1])
    if np.mean((model.predict(distinct[:, :-1]) - distinct[:, -1]) ** 2) <= goal:
        break
print(epoch)
"""


def measure(rows):
    distinct = table(max(1000, rows // 10), 9).round(4)
    with tempfile.TemporaryDirectory() as folder:
        path, stored = Path(folder, "rows.csv"), Path(folder, "distinct.npy")
        np.save(stored, distinct.to_numpy())
        write_repeated(path, distinct, 100)
        ours, answer = timed(partial(python, "main.py", "fit", path, "--stream", "--json"), 2)
        goal = SAME_LOSS * json.loads(answer)["mse"]
        theirs, epochs = timed(partial(python, "-c", PEER, path, stored, goal), 2)
        peer = f"chunked pandas and `SGDRegressor.partial_fit`, {count(int(epochs), 'epoch')}"
        work = f"`fit --stream` on a CSV of {shape(100 * len(distinct), 10)}, to the same loss"
        yield faster(work, ours, peer, theirs, 2)
        with connected(LOCAL, 2) as cluster:
            seconds, _ = timed(partial(fit_on, cluster, path), 2)
        yield beside("The same on 2 Dask workers, once started", seconds, "one process", ours)
        write_repeated(path, distinct, 205)
        for how, options in (("exactly", ""), ("by one epoch of `sgd`", "--solver sgd --epochs 1")):
            peak = peak_bytes(FIT, path, "--stream", "--json", *options.split())
            yield line(
                f"Peak memory in fitting a CSV of {path.stat().st_size / 1e9:.1f} GB {how}",
                f"{peak / 1e6:,.0f} MB",
                target=f"under {MOST_MEMORY / 1e6:.0f} MB",
                met=peak < MOST_MEMORY,
            )


def fit_on(cluster, path):
    files = Files([path], ReadOptions())
    cluster.take_on(files)
    return fit_document(surveyed(files, lambda document: document, 0))
