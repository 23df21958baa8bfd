"""`core.fit` on the DataFrames and arguments that programs really pass."""

import doctest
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
        (pd.Series(pd.to_timedelta(X, "h"), dtype=object), X / 24),
        (pd.period_range("2024-01-01", periods=10, freq="W")[X], 7 * X),
        (SPRING_NIGHT, np.array([moment.timestamp() for moment in SPRING_NIGHT]) / 86400),
    ],
)
def test_each_kind_of_column_counts_as_its_numbers(cells, values):
    frame = pd.DataFrame({"notes": [[x] for x in X], "x": cells, "y": Y})
    result = core.fit(frame.set_axis([1, 1, "a", None, 2, 2]), "y", ["x"])
    assert result.coefficients[1] == pytest.approx(np.cov(values, Y)[0, 1] / np.cov(values))


def test_the_unit_of_a_duration_is_stated():
    result = core.fit(FRAME.assign(x=pd.to_timedelta(X, "h")))
    assert "Durations in “x” are read as days." in result.notes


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


def test_numbers_among_text_are_not_read_by_its_convention():
    cells = pd.Series([1.125, "2,5", 3.375, "5,5", 8, Decimal("9.125")], dtype=object)
    expected = core.fit(FRAME.assign(x=[1.125, 2.5, 3.375, 5.5, 8, 9.125]))
    assert core.fit(FRAME.assign(x=cells)).to_dict() == expected.to_dict()


@pytest.mark.parametrize(
    ("cells", "new", "same"),
    [
        ([f"{day + 10}/01/2024" for day in X], "01/02/2024", "2024-02-01"),
        ([f"{x},5" for x in X], "1,250", 1.25),
        (pd.Categorical(X > 3), True, "True"),
        (pd.Categorical(["NA", "Asia"] * 3), "NA", pd.Categorical(["NA"])),
    ],
)
def test_new_rows_are_read_as_the_training_rows_were(cells, new, same):
    result = core.fit(FRAME.assign(x=cells), "y", ["x"])
    one, other = (core.predict(result, pd.DataFrame({"x": x}, [0])) for x in (new, same))
    assert one.prediction[0] == other.prediction[0]


def test_validation_rows_are_read_as_the_training_rows_were():
    frame = FRAME.assign(x=[f"{day + 5:02}/01/2024" for day in X])
    found, expected = (
        core.fit(frame, "y", ["x"], validation_table=frame.head(2).assign(x=x)).to_dict()
        for x in (frame.x[:2], ["2024-01-06", "2024-01-07"])
    )
    assert found["validation"] == expected["validation"]


@pytest.mark.parametrize(
    ("cells", "note"),
    [
        ([f"01.0{x}.2024" for x in X], "“01.02.2024” was read with the day first"),
        ([f"{x}%" for x in X], "5% is read as 5"),
        (["West", "west", "East"] * 2, "“west” and “West” are separate categories"),
    ],
)
def test_what_was_assumed_of_a_used_column_is_stated(cells, note):
    frame = FRAME.assign(x=cells)
    assert note in " ".join(core.fit(frame, "y", ["x"]).notes)
    assert core.fit(frame, "y", ["z"]).notes == ()


@pytest.mark.parametrize("cells", [[f"01/0{x}/2024" for x in X], ["$5", "€6"] * 3])
def test_text_that_can_be_read_in_two_ways_is_refused_where_it_is_used(cells):
    frame = FRAME.assign(x=cells)
    with pytest.raises(core.SpringlineError, match=r"“x”.*its type first"):
        core.fit(frame, "y", ["x"])
    assert core.fit(frame, "y", ["z"]).notes == ()


def test_an_ordered_category_says_how_to_get_its_first_level_as_baseline():
    frame = FRAME.assign(g=pd.Categorical(["lo", "hi"] * 3, ["none", "lo", "hi"], ordered=True))
    result = core.fit(frame, "y", ["g"])
    assert result.terms == ("Intercept", "g[lo]")
    assert "baselines={'g': 'lo'}" in result.notes[0]
    result = core.fit(frame, "y", ["g"], baselines={"g": "lo"})
    assert (result.terms, result.notes) == (("Intercept", "g[hi]"), ())


@pytest.mark.parametrize(("levels", "given"), [(["hi", "lo"], "LO"), ([1.0, 2.0], 2)])
def test_a_baseline_matches_as_a_name_does(levels, given):
    frame = FRAME.assign(g=pd.Categorical(levels * 3))
    assert core.fit(frame, "y", ["g"], baselines={"g": given}).terms[1] == f"g[{levels[0]}]"


@pytest.mark.parametrize("public", [core.fit, core.predict, core.cross_validate, core.Result])
def test_the_examples_in_the_docstrings_are_true(public):
    test = doctest.DocTestParser().get_doctest(public.__doc__, {}, public.__name__, None, None)
    failed, attempted = doctest.DocTestRunner(verbose=False).run(test)
    assert attempted and not failed


@pytest.mark.parametrize(
    ("options", "shown"),
    [
        ({"ridge": 0.5}, "ridge: 0.5"),
        ({"loss": "absolute"}, "loss: absolute"),
        ({"solver": "batch", "learning_rate": 1e6}, "diverged"),
        ({"solver": "sgd", "epochs": 1}, "stopped"),
    ],
)
def test_a_summary_says_why_it_has_no_standard_errors(options, shown):
    result = core.fit(FRAME, **options)
    assert str(result) == repr(result)
    assert shown in str(result) and result.why_no_inference in str(result)
    assert "Std. error" not in str(result)


@pytest.mark.parametrize(
    "frame", [FRAME.assign(y=1), FRAME.assign(z=2 * X), FRAME.assign(y=X), FRAME.head(3)]
)
def test_a_degenerate_fit_has_a_summary(frame):
    result = core.fit(frame, "y", ["x", "z"])
    first_words = [line.partition(" ")[0] for line in str(result).splitlines()]
    assert set(result.terms) <= set(first_words)


def test_the_summary_of_many_terms_is_short():
    frame = pd.DataFrame(np.random.default_rng(0).normal(size=(300, 100)))
    summary = str(core.fit(frame))
    assert len(summary.splitlines()) < 30 and "80 more terms" in summary


def test_cross_validation_needs_a_result():
    with pytest.raises(core.SpringlineError, match=r"core\.fit"):
        core.cross_validate(FRAME)


def test_a_misspelt_keyword_may_be_any_of_the_signature():
    with pytest.raises(core.SpringlineError, match="Did you mean “bootstrap”"):
        core.fit(FRAME, bootstrp=100)


@pytest.mark.parametrize("positive", [None, "yes"])
def test_spellings_of_a_class_are_one_class(positive):
    typed = FRAME.assign(y=["No", "yes", "no ", " YES", "NO", "Yes"])
    found = core.fit(typed, "y", ["x"], positive=positive, validation_table=typed)
    wanted = core.fit(FRAME.assign(y=[0, 1] * 3), "y", ["x"], loss="logistic")
    np.testing.assert_allclose(found.coefficients, wanted.coefficients)
    assert found.validation_loss == pytest.approx(wanted.training_loss)
    assert "was read as" in found.notes[0]


def test_a_yes_no_target_takes_no_uncertainty():
    with pytest.raises(core.SpringlineError, match="no measurement uncertainty"):
        core.fit(FRAME.assign(y=["no", "yes"] * 3), "y", ["x"], uncertainty="z")


@pytest.mark.parametrize("dtype", ["bool", "boolean"])
def test_a_bool_target_says_how_to_get_logistic_regression(dtype):
    frame = pd.DataFrame({"x": range(6), "left": pd.array([0, 0, 1, 0, 1, 1], dtype=dtype)})
    assert 'pass loss="logistic"' in repr(core.fit(frame, "left"))
    for loss in ("squared", "logistic"):
        assert not core.fit(frame, "left", loss=loss).notes
