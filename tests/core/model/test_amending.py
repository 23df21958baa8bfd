from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

import core
from core.model.amending import amended
from core.model.problem import Problem
from core.project.analysis import Analysis
from core.project.document import Document
from tests.editing import set_values


@pytest.fixture(scope="module")
def problem():
    random = np.random.default_rng(0)
    frame = pd.DataFrame(random.normal(50, 3, (130_000, 5)), columns=list("abcde"))
    frame["w"] = random.uniform(1, 2, len(frame))
    frame["y"] = frame.a - 2 * frame.b + random.normal(size=len(frame))
    frame.loc[7, "a"] = np.nan
    return core.fit(frame, degree=2, weights="w", validation_last=0.1).problem


def edited(problem, row, **values):
    table = problem.design.table
    return set_values(table, row, values).apply(table)[0]


def test_a_long_drag_ends_on_the_fit_of_a_fresh_pass(problem):
    random = np.random.default_rng(1)
    for row in np.repeat([3, 1001, 77_777], 30):
        values = {"a": random.normal(50, 3), "y": random.normal(-50, 5), "w": random.uniform(1, 2)}
        problem = amended(problem, edited(problem, row, **values))
    fresh = Problem.of(problem.design.table, problem.spec)
    assert problem.qr.rows == fresh.qr.rows
    assert problem.minimum.shifted == pytest.approx(fresh.minimum.shifted, abs=1e-12)
    assert problem.minimum.mse == pytest.approx(fresh.minimum.mse, rel=1e-12)


@pytest.mark.parametrize(
    ("row", "values"), [(3, {"y": np.nan}), (7, {"a": 50.0}), (129_999, {"y": 0.0})]
)
def test_an_edit_to_the_choice_of_rows_or_a_held_out_row_takes_a_fresh_pass(problem, row, values):
    assert amended(problem, edited(problem, row, **values)) is None


def test_huber_loss_is_minimised_again_after_an_edit(problem):
    spec = replace(problem.spec, loss="huber")
    before, table = Problem.of(problem.design.table, spec), edited(problem, 3, y=500.0)
    after = amended(before, table).minimum.shifted
    assert after == pytest.approx(Problem.of(table, spec).minimum.shifted, abs=1e-9)
    assert after != pytest.approx(before.minimum.shifted, abs=1e-7)


def test_correcting_a_wild_typo_leaves_no_trace(problem):
    analysis, document = Analysis(), Document(problem.design.table, problem.spec)
    analysis.snapshot(document)
    wild = analysis.snapshot(replace(document, table=edited(problem, 3, y=1e15)))
    assert wild.result.mse > 1e20
    assert analysis.snapshot(document).result.coefficients.tolist() == problem.minimum.coef.tolist()
