"""`core.describe` beside pandas' `describe` and `corr`."""

import numpy as np

import core
from tests.benchmarks.common import faster, shape, table, timed


def measure(rows):
    frame = table(rows, 19)
    yield against_pandas(shape(rows, 20), frame)
    gaps = frame.mask(np.random.default_rng(1).random(frame.shape) < 0.05)
    yield against_pandas(f"{shape(rows, 20)}, 5% of cells missing", gaps)


def against_pandas(work, frame):
    ours, found = timed(lambda: core.describe(frame).to_dict())
    theirs, (summary, matrix) = timed(lambda: (frame.describe(), frame.corr()), 2)
    keys = ("count", "mean", "sd", "min", "q1", "median", "q3", "max")
    statistics = [[column[key] for column in found["columns"]] for key in keys]
    np.testing.assert_allclose(statistics, summary, rtol=1e-9)
    np.testing.assert_allclose(found["correlations"]["matrix"], matrix, atol=1e-11)
    return faster(f"Summary and correlations, {work}", ours, "pandas", theirs, 3)
