"""Which inputs matter? The order, the errors, the candidates and the choice."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from sklearn.linear_model import LinearRegression, lars_path

from core.data.frames import table_from_frame
from core.data.notes import QuestionError
from core.data.reading import ReadOptions, sources
from core.data.table import Column
from core.errors import FitError
from core.model.design.spec import HoldOut, Input, ModelSpec, Validation
from core.model.selection import candidates
from core.model.selection.fold_factors import Folds
from core.model.selection.ranking import rank_inputs
from core.project.choices import Choices
from core.project.ranking import ranking_of
from core.project.sources.large_files import surveyed
from core.project.sources.opening import open_document
from core.streaming.files import Files
from tests.core.model.test_lasso import made
from tests.core.model.test_penalty_path import sorted_rows
from tests.core.project.test_project_file import VERSION_2


def ranked(frame, **fields):
    return rank_inputs(table_from_frame(frame), ModelSpec("y", **fields))


def lars_order(x, y):
    z = (x - x.mean(axis=0)) / x.std(axis=0)
    path = lars_path(z, y - y.mean(), method="lasso")[2]
    return np.argsort((path != 0).argmax(axis=1), kind="stable")


def wide(rows=50, inputs=200):
    x = np.random.default_rng(2).normal(size=(rows, inputs))
    y = x[:, [7, 19, 33]] @ [3.0, -2.5, 2.0] + 0.3 * np.random.default_rng(3).normal(size=rows)
    return pd.DataFrame(x).add_prefix("x").assign(y=y)


def test_the_order_is_that_of_least_angle_regression():
    x, y, frame = made(90, 8, seed=3)
    assert ranked(frame).first(8) == tuple(f"x{index}" for index in lars_order(x, y))


def test_each_fold_ranks_and_refits_without_its_own_rows():
    x, y, frame = made(90, 6, seed=3)
    labels, squares = Folds.drawn(90, 10, 0).labels(0, 90), np.zeros(7)
    for fold in range(10):
        own, others = labels == fold, labels != fold
        order = lars_order(x[others], y[others])
        z = x / x.std(axis=0)
        squares[0] += np.sum((y[own] - y[others].mean()) ** 2)
        for size in range(1, 7):
            fit = LinearRegression().fit(z[others][:, order[:size]], y[others])
            squares[size] += np.sum((fit.predict(z[own][:, order[:size]]) - y[own]) ** 2)
    np.testing.assert_allclose(ranked(frame).errors, squares / 90, rtol=1e-8)


@pytest.mark.parametrize("intercept", [True, False])
def test_it_finds_three_of_two_hundred_inputs_in_fifty_rows(intercept):
    ranking = ranked(wide(), intercept=intercept)
    assert set(ranking.first(ranking.fewest)) == {"x7", "x19", "x33"}
    assert len(ranking.inputs) == 200 and ranking.sizes[-1] < 45


@pytest.mark.parametrize("loss", ["logistic", "huber", "absolute"])
def test_other_losses_rank_a_wide_table(loss):
    frame = wide(70, 80)
    if loss == "logistic":
        frame["y"] = np.where(frame.y > 0, "yes", "no")
    else:
        frame.loc[:2, "y"] += 500
    ranking = ranked(frame, loss=loss)
    assert set(ranking.first(3)) == {"x7", "x19", "x33"} and ranking.fewest >= 3


def test_noise_seldom_selects_anything():
    targets = np.random.default_rng(9).normal(size=(8, 30))
    assert sum(ranked(wide(30, 50).assign(y=y)).fewest == 0 for y in targets) >= 6


def test_a_category_is_one_input_and_useless_columns_are_named():
    random, frame = np.random.default_rng(0), wide(80, 34)[["x7", "x0", "y"]]
    frame["shop"] = random.choice(list("abcd"), 80)
    frame["y"] += 30 * frame.shop.map({"a": 0, "b": 1, "c": -1, "d": 0.5})
    frame = frame.assign(id=range(80), same=1.0, name=[f"n{i}" for i in range(80)], word="a")
    frame = frame.assign(gappy=frame.x0.where(frame.index < 30), endless=[np.inf, *range(79)])
    ranking = ranked(frame)
    assert ranking.first(9) == ("shop", "x7", "x0") and ranking.fewest == 2
    notes = " ".join(ranking.notes)
    assert all(f"“{name}”" in notes for name in ("id", "same", "name", "word", "gappy", "endless"))
    # An input of the model is ranked whatever rows it costs.
    with_gaps = ranked(frame, inputs=(Input("gappy"),))
    assert "gappy" in with_gaps.first(9) and "30 rows" in with_gaps.notes[-1]


def test_held_out_rows_take_no_part():
    frame = wide(60, 40)
    frame.loc[45:, "y"] = 1e3 * frame.x0[45:]
    ranking = ranked(frame, validation=Validation(HoldOut.LAST, 0.25))
    assert set(ranking.first(3)) == {"x7", "x19", "x33"}


def test_more_columns_than_a_model_holds_are_screened(monkeypatch):
    monkeypatch.setattr(candidates, "MAX_TERMS", 21)
    ranking = ranked(wide())
    assert len(ranking.inputs) == 20 and "optimistic" in ranking.notes[0]
    assert set(ranking.first(3)) == {"x7", "x19", "x33"}


def test_a_choice_keeps_the_shape_of_inputs_and_is_remembered():
    inputs = Input("x7", degree=2), Input("x19"), Input("x1")
    spec = ModelSpec("y", inputs, interactions=(("x7", "x19"), ("x7", "x1")), ridge=0.5)
    ranking = rank_inputs(table_from_frame(wide(60, 40)), spec)
    chosen = ranking.applied_to(spec, {"x7", "x19", "x33"})
    assert set(chosen.inputs) == {Input("x7", degree=2), Input("x19"), Input("x33")}
    assert (chosen.interactions, chosen.ridge) == ((("x7", "x19"),), 0.5)
    assert (
        chosen.has_selected_inputs and chosen.renamed("x7", "a").without("x19").has_selected_inputs
    )
    assert not chosen.with_target("x2").has_selected_inputs
    assert not replace(chosen, inputs=(Input("x1"),)).has_selected_inputs


def test_a_streamed_file_is_ranked_by_all_its_rows(tmp_path, monkeypatch):
    monkeypatch.setattr(sources, "HEAD_LENGTH", 9000)
    monkeypatch.setattr(sources, "BLOCK_LENGTH", 30_000)
    frame = sorted_rows().drop(columns="won")
    frame.to_csv(tmp_path / "rows.csv", index=False)
    document = surveyed(Files([tmp_path / "rows.csv"], ReadOptions()), Choices("y").applied_to, 500)
    found, wanted = ranking_of(document), ranked(frame)
    assert document.table.row_count < 1000 and found.inputs == wanted.inputs
    np.testing.assert_allclose(found.errors, wanted.errors, rtol=1e-9)


def test_a_column_with_an_open_question_is_left_out():
    document = open_document(VERSION_2)
    table = document.table
    other = Column.of_numbers("other", np.array([1.0, 4, 2, 8, 5, 7]))
    document = replace(document, table=replace(table, columns=(*table.columns, other)))
    ranking = ranking_of(replace(document, spec=ModelSpec("other")))
    assert "price" not in ranking.first(9) and "how to read it): “price”" in ranking.notes[0]
    with pytest.raises(QuestionError):
        ranking_of(replace(document, spec=ModelSpec("price")))


def test_a_table_without_candidates_says_why():
    with pytest.raises(FitError, match=r"No column could predict “y”.*constant"):
        ranked(pd.DataFrame({"same": 1.0, "y": [1.0, 4, 2, 8]}))


def test_a_text_column_with_many_gaps_is_left_out():
    frame = made(90, 3, seed=3)[2].assign(remark=["late", "early", None, None, None] * 18)
    ranking = ranked(frame)
    assert ranking.notes == ("Not ranked (too many missing values): “remark”.",)
    np.testing.assert_array_equal(ranking.errors, ranked(frame.drop(columns="remark")).errors)


@pytest.mark.parametrize("filled", ["yes", "no"])
def test_a_column_that_only_one_class_has_is_left_out(filled):
    frame = made(90, 3, seed=3)[2].assign(y=np.resize(["yes"] + ["no"] * 4, 90))
    frame["reason"] = pd.Series(["price", "moved"] * 45).where(frame.y == filled)
    ranking = ranked(frame, loss="logistic")
    assert ranking.notes == ("Not ranked (empty for one class): “reason”.",)
