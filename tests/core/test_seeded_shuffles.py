"""Known answers from Springline 0.2.0 for everything that a seed decides.

NumPy may change its `Generator` streams between versions. If one of these tests fails after an
upgrade, saved projects and published commands no longer give the same numbers.
"""

import json

import numpy as np
import pandas as pd
import pytest

import core
from core.data.reading import sources
from core.model.design.rows import RowState
from core.solvers import stepper
from main import main


def frame_of(rows):
    i = np.arange(rows)
    return pd.DataFrame({"x": i * 7 % 31 * 1.0, "y": i * i % 17 + i * 7 % 31 * 0.5})


@pytest.fixture
def streamed(tmp_path, capsys, monkeypatch):
    monkeypatch.setattr(sources, "HEAD_LENGTH", 2000)
    monkeypatch.setattr(sources, "BLOCK_LENGTH", 9000)
    monkeypatch.setattr(stepper, "_BUFFER_CELLS", 3000)
    path = tmp_path / "rows.csv"
    frame_of(5000).to_csv(path, index=False, lineterminator="\n")

    def fit(options):
        assert main(["fit", str(path), "--stream", "--json", "--seed", "7", *options.split()]) == 0
        return json.loads(capsys.readouterr().out)

    return fit


@pytest.mark.parametrize(
    ("seed", "rows"), [(0, [5, 9, 12, 16, 26, 27]), (7, [1, 5, 7, 16, 19, 27])]
)
def test_hold_out(seed, rows):
    states = core.fit(frame_of(30), validation=0.2, seed=seed).problem.design.states
    assert np.flatnonzero(states == RowState.VALIDATION).tolist() == rows


def test_streamed_hold_out(streamed):
    found = streamed("--validation 0.2")
    assert found["coefficients"] == pytest.approx([7.9617397652159765, 0.49783578530780365], 1e-11)
    assert found["validation"]["mse"] == pytest.approx(33.43920426560695, 1e-11)


def test_cross_validation_folds():
    found = core.cross_validate(core.fit(frame_of(30)), 3, seed=7)
    wanted = [43.06358542111995, 41.168584724048884, 26.384034902535916]
    assert found.fold_mse == pytest.approx(wanted, 1e-11)


@pytest.mark.parametrize(
    ("rows", "options", "wanted"),
    [
        (30, {"solver": "sgd"}, [2.2833813525219604, 0.32307682865863685]),
        (30, {"solver": "minibatch", "batch_size": 4}, [0.7712768925125477, 0.10405274638548566]),
        # A large table is shuffled one epoch at a time, by another NumPy function.
        (70_000, {"solver": "sgd"}, [6.967267337272183, 0.5824437897377941]),
    ],
)
def test_order_of_rows_in_descent(rows, options, wanted):
    result = core.fit(frame_of(rows), epochs=2, learning_rate=0.01, seed=7, **options)
    assert result.coefficients == pytest.approx(wanted, 1e-11)


def test_order_of_rows_in_streamed_descent(streamed):
    found = streamed("--solver sgd --epochs 2 --learning-rate 0.01")
    assert found["coefficients"] == pytest.approx([8.094080181502422, 0.5283608795489637], 1e-11)
