"""`core.fit` on the DataFrames and arguments that programs really pass."""

from decimal import Decimal

import numpy as np
import pandas as pd
import pytest

import core

X, Y = np.array([1, 2, 3, 5, 8, 9]), np.array([2, 4.5, 6, 11, 15, 20])
FRAME = pd.DataFrame({"x": X, "z": [3, 1, 4, 1, 5, 9], "y": Y})
SPRING_NIGHT = pd.Timestamp("2021-03-27 22:00", tz="Europe/Berlin") + pd.to_timedelta(X, "h")


@pytest.mark.parametrize(
    ("cells", "values"),
    [
        (pd.array(X, dtype="Int64"), X),
        (X > 3, X > 3),
        ([Decimal(int(x)) / 8 for x in X], X / 8),
        ([10**30 * int(x) for x in X], 1e30 * X),
        (pd.to_timedelta(X, "h"), X / 24),
        (SPRING_NIGHT, np.array([moment.timestamp() for moment in SPRING_NIGHT]) / 86400),
    ],
)
def test_each_kind_of_column_counts_as_its_numbers(cells, values):
    frame = pd.DataFrame({"notes": [[x] for x in X], "x": cells, "y": Y})
    result = core.fit(frame.set_axis([1, 1, "a", None, 2, 2]), "y", ["x"])
    assert result.coefficients[1] == pytest.approx(np.cov(values, Y)[0, 1] / np.cov(values))


def test_the_unit_of_a_duration_is_stated():
    result = core.fit(FRAME.assign(x=pd.to_timedelta(X, "h")))
    assert "Durations in “x” count as days." in result.notes


@pytest.mark.parametrize("labels", [[1, 0, 2], [("a", "x"), ("a", "z"), ("b", "y")], ["", "z", 7]])
def test_any_label_names_its_column_in_every_option(labels):
    x, z, y = labels
    result = core.fit(FRAME.set_axis(labels, axis=1), y, x, weights=z, log=[x])
    expected = np.polyfit(np.log(X), Y, 1, w=np.sqrt(FRAME.z))[::-1]
    assert result.coefficients == pytest.approx(expected)
    assert len(set(result.terms)) == 2


def test_a_label_that_two_columns_share_is_refused():
    with pytest.raises(core.SpringlineError, match="2 columns are named “y”"):
        core.fit(FRAME.set_axis(["x", "y", "y"], axis=1), "y")


def test_numpy_values_and_capitals_mean_what_they_say():
    loose = core.fit(FRAME, solver="QR", degree=2.0, intercept=np.False_)
    assert loose.to_dict() == core.fit(FRAME, degree=2, intercept=False).to_dict()


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"lr": 0.1}, "no option “lr”.*“learning_rate”"),
        ({"degree": 2.5}, "whole number, not 2.5"),
        ({"shuffle": "no"}, "True or False"),
        ({"weights": FRAME.z}, "name of one column"),
        ({"interactions": ["x", "z"]}, "pairs"),
        ({"start": "012"}, "list of numbers"),
        ({"start": [1e308] * 3, "solver": "batch"}, "too large"),
        ({"ridge": 1e308}, "ridge penalty"),
        ({"target": ""}, "no column"),
        ({"validation_table": "other.csv"}, "DataFrame, not str"),
    ],
)
def test_a_bad_argument_is_named(options, message):
    with pytest.raises(core.SpringlineError, match=message):
        core.fit(FRAME, **options)


def test_a_target_too_small_to_square_is_refused_rather_than_called_constant():
    with pytest.raises(core.SpringlineError, match="too small to square"):
        core.fit(FRAME.assign(y=Y * 1e-200))
