"""How often Checks flags a clean table, and how long its search for outliers takes."""

import numpy as np

import core
from core.model.diagnostics import Diagnostics
from tests.benchmarks.common import line, shape, table, timed, under

SHAPES = ((10, 1), (24, 1), (12, 4), (20, 5), (50, 3), (50, 10), (200, 5), (5000, 3))
TABLES = 500


def measure(rows):
    alarms = max(
        np.mean([len(checked(table(*size, seed=seed)).outliers) > 0 for seed in range(TABLES)])
        for size in SHAPES
    )
    work = f"Clean tables with a false outlier (the worst of {len(SHAPES)} sizes, {TABLES} each)"
    yield line(work, f"{alarms:.1%}", target="under 5%", met=alarms < 0.05)
    frame = table(rows, 20)
    frame.loc[:99, "y"] += 12
    checks = checked(frame)
    seconds, outliers = timed(lambda: checks.outliers, 1)
    assert set(range(100)) <= set(outliers.positions)
    yield under(f"Finding outliers, {shape(rows, 20)}", seconds, 1)


def checked(frame):
    return Diagnostics.of(core.fit(frame, "y", list(frame.columns[:-1])))
