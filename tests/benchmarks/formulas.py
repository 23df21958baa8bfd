"""Computing a formula column."""

from functools import partial

import numpy as np
import pandas as pd

from core.data.formulas.columns import with_formulas
from core.data.frames import table_from_frame
from tests.benchmarks.common import table, timed, under

FORMULAS = (
    "ln(abs(x0)) / x1 + y^2",
    "(x0 - mean(x0)) / sd(x0)",
    "if(y > lag(y), sqrt(x0), 0)",
    "category(month(Date))",
)


def measure(rows):
    dates = pd.to_datetime(np.arange(rows) * 600, unit="s")
    data = table_from_frame(table(rows, 2).assign(Date=dates))
    seconds = max(timed(partial(with_formulas, data, {"new": each}))[0] for each in FORMULAS)
    yield under(f"A formula column, {rows:,} rows (the slowest of {len(FORMULAS)})", seconds, 0.1)
