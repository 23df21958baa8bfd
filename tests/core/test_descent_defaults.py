"""Default descents end within 1% of the exact fit's MSE on awkward but ordinary data."""

import numpy as np
import pandas as pd
import pytest

import core


@pytest.mark.parametrize("solver", ["minibatch", "sgd"])
@pytest.mark.parametrize("seed", range(4))
def test_with_a_ridge_penalty(solver, seed):
    x, z, noise = np.random.default_rng(seed).normal(size=(3, 500))
    frame = pd.DataFrame({"x": x, "z": z, "y": x + z + noise})
    result = core.fit(frame, ridge=0.5, solver=solver)
    assert result.status == "converged"
    assert result.mse == pytest.approx(core.fit(frame, ridge=0.5).mse, rel=0.01)


@pytest.mark.parametrize("rows", [64, 67, 200])
def test_on_a_sorted_curve_without_shuffling(rows):
    x = np.linspace(0, 1, rows)
    y = x + x**2
    result = core.fit(pd.DataFrame({"x": x, "y": y}), solver="minibatch", shuffle=False)
    assert result.status == "converged"
    assert result.mse < 1.01 * np.polyfit(x, y, 1, full=True)[1][0] / rows
