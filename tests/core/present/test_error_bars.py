"""Means and spreads of replicates, against pandas."""

import numpy as np
import pandas as pd
import pytest

from core.present.plots.error_bars import Bars, Replicates


@pytest.mark.parametrize("seed", range(20))
def test_means_and_bars_match_pandas_at_any_offset(seed):
    random = np.random.default_rng(seed)
    x, groups = random.integers(0, 12, 40) / 3, random.integers(0, random.integers(1, 4), 40)
    y, offset = random.normal(size=40), 10.0 ** random.integers(0, 9)
    sets = Replicates.of(x, y + offset, groups)
    expected = pd.Series(y).groupby([groups, x]).agg(["mean", "std", "sem", "size"])
    assert list(zip(sets.groups, sets.x, strict=True)) == list(expected.index)
    found = [sets.means - offset, sets.margins(Bars.SD), sets.margins(Bars.SE), sets.counts]
    assert np.transpose(found) == pytest.approx(expected.to_numpy(), abs=1e-7, nan_ok=True)


@pytest.mark.parametrize(
    ("counts", "is_planned"),
    [
        ([3] * 5, True),
        ([3, 3, 2, 3], True),
        ([2, 1, 1, 1], False),
        ([30] * 4, False),
        ([3, 3], False),
    ],
)
def test_only_an_even_design_looks_planned(counts, is_planned):
    x = np.repeat(np.arange(float(len(counts))), counts)
    assert Replicates.of(x, x, np.zeros(len(x), int)).look_planned is is_planned


def test_there_are_no_replicates_without_a_repeated_value():
    x = np.arange(9.0)
    assert Replicates.of(x, x, np.zeros(9, int)) is None
