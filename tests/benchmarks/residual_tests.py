"""The tests of the residuals and the added-variable plot, on many rows."""

import numpy as np

import core
from core.model.diagnostics import Diagnostics
from core.model.statistics.residual_tests import ResidualTests
from tests.benchmarks.common import faster, shape, table, timed, under


def measure(rows):
    from statsmodels.stats.diagnostic import het_breuschpagan

    frame, size = table(rows, 20), shape(rows, 20)
    result = core.fit(frame, "y", list(frame)[:-1])
    checks, design = Diagnostics.of(result), np.c_[np.ones(rows), frame.iloc[:, :-1]]
    ours, tests = timed(lambda: ResidualTests.of(result))
    theirs, found = timed(lambda: het_breuschpagan(checks.residuals, design), 1)
    assert np.isclose(tests.breusch_pagan.statistic, found[0])
    yield faster(f"Tests of the residuals, {size}", ours, "statsmodels' Breusch-Pagan", theirs)
    yield under(f"An added-variable plot, {size}", timed(lambda: checks.added_variable("x0"))[0], 1)
