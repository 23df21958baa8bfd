import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from core.data import edits
from core.data.cells import parse_column, retype
from core.data.conditions import Relation, matching_rows
from core.data.display import Display, full_text
from core.data.edits import Cells
from core.data.order import RowOrder
from core.data.table import Column, Kind, RowUse, Table, distinct_names
from core.errors import EditError
from tests.editing import set_values

WORDS = st.sampled_from(["", "1", "2,5", "007", "-3e9", "oak", "2024-02-29", "NA", "=1+1"])


def contents(table):
    columns = [
        (c.name, c.kind, c.decimal, c.values.tobytes(), [c.text_at(r) for r in range(len(c))])
        for c in table.columns
    ]
    return columns, [table.use_of(row) for row in range(table.row_count)]


def draw_column(draw, name, length):
    return parse_column(name, draw(st.lists(WORDS, min_size=length, max_size=length)))


def draw_rows(draw, total):
    return np.array(sorted(draw(st.sets(st.integers(0, total - 1), min_size=1))))


def draw_edit(draw, table):
    height, width = table.row_count, len(table.columns)
    name = distinct_names([*table.names, ""])[-1]
    new = edits.InsertColumn(draw(st.integers(0, width)), draw_column(draw, name, height))
    if not width:
        return new
    at, amount = draw(st.integers(0, width - 1)), draw(st.integers(1, 3))
    places = draw(st.sets(st.integers(0, height + amount - 1), min_size=amount, max_size=amount))
    options = [
        new,
        edits.DeleteColumn(at),
        edits.InsertRows(np.array(sorted(places))),
        edits.ReplaceColumn(at, retype(table.columns[at], draw(st.sampled_from(Kind)))),
        edits.ReplaceTable(Table((draw_column(draw, "fresh", 2),))),
    ]
    if height:
        rows = draw_rows(draw, height)
        typed = retype(draw_column(draw, "", len(rows)), table.columns[at].kind)
        options += [
            edits.SetCells(at, rows, Cells(typed.values, typed.texts)),
            edits.DeleteRows(rows),
            edits.MarkRows(rows, draw(st.sampled_from(RowUse))),
        ]
    return draw(st.sampled_from(options))


@given(st.data())
def test_any_run_of_edits_undoes_to_the_start_and_redoes_to_the_end(data):
    table = Table(tuple(draw_column(data.draw, name, 4) for name in "abc"))
    undos, states = [], [contents(table)]
    for _ in range(data.draw(st.integers(1, 12))):
        before = table
        table, undo = draw_edit(data.draw, table).apply(table)
        assert contents(before) == states[-1], "an edit must not write into the old table"
        undos.append(undo)
        states.append(contents(table))
    redos = []
    for undo, state in zip(undos[::-1], states[-2::-1], strict=True):
        table, redo = undo.apply(table)
        redos.append(redo)
        assert contents(table) == state
    assert contents(edits.Together(redos[::-1]).apply(table)[0]) == states[-1]


def test_a_column_has_no_texts_once_its_last_stray_word_is_corrected():
    table = Table((parse_column("a", ["1", "2", "oak", "4"]),))
    fixed, _ = set_values(table, 2, {"a": 3.0}).apply(table)
    assert fixed["a"].texts is None


@pytest.mark.parametrize("name", ["a", " "])
def test_a_column_needs_a_name_of_its_own(name):
    table = Table((Column.of_numbers("a", [1]),))
    with pytest.raises(EditError):
        edits.InsertColumn(1, Column.of_numbers(name, [2])).apply(table)


@given(st.lists(st.sampled_from([1.0, 2.0, -5.0, np.inf, np.nan])), st.booleans())
def test_sorting_is_stable_with_gaps_last(values, descending):
    filled = [row for row, value in enumerate(values) if value == value]
    gaps = [row for row in range(len(values)) if row not in filled]
    order = RowOrder.by(Column.of_numbers("a", values), descending=descending)
    assert order.rows.tolist() == sorted(filled, key=values.__getitem__, reverse=descending) + gaps


def test_words_sort_whatever_their_case():
    column = Column.of_texts("a", ["pear", None, "Fig", "apple"])
    assert RowOrder.by(column).rows.tolist() == [3, 2, 0, 1]
    assert RowOrder.by(column, descending=True).rows.tolist() == [0, 2, 3, 1]


@given(st.permutations(range(6)), st.integers(0, 6), st.sets(st.integers(0, 7), min_size=1))
def test_an_order_follows_inserted_and_deleted_rows(values, place, doomed):
    def shown():
        return np.nan_to_num(table["a"].values[order.rows], nan=-1).tolist()

    table = Table((Column.of_numbers("a", values),))
    order = RowOrder.by(table["a"])
    table, _ = edits.InsertRows(order.row_at(place) + np.arange(2)).apply(table)
    order = order.with_rows(place, 2)
    expected = [*range(place), -1, -1, *range(place, 6)]
    assert shown() == expected
    rows = np.sort(order.rows[list(doomed)])
    assert order.places_of(rows).tolist() == sorted(doomed)
    table, order = edits.DeleteRows(rows).apply(table)[0], order.without_rows(rows)
    assert shown() == [value for at, value in enumerate(expected) if at not in doomed]


@pytest.mark.parametrize(
    ("cells", "relation", "value", "rows"),
    [
        (["1", "2,5", "", "4"], Relation.ABOVE, "2,5", [3]),
        (["1", "2.5", "", "4"], Relation.AT_LEAST, "2.5", [1, 3]),
        (["1", "2.5", "", "4"], Relation.UNEQUAL, "1", [1, 3]),
        (["1", "oak", "", "4", "5"], Relation.MISSING, "", [1, 2]),
        (["2024-01-05", "2023-12-31"], Relation.BELOW, "2024-01-01", [1]),
        (["Oak", "elm", "", "oak tree"], Relation.EQUAL, " OAK", [0]),
        (["Oak", "elm", "", "oak tree"], Relation.UNEQUAL, "oak", [1, 3]),
        (["Oak", "elm", "", "oak tree"], Relation.CONTAINS, "oak", [0, 3]),
    ],
)
def test_conditions(cells, relation, value, rows):
    assert matching_rows(parse_column("a", cells), relation, value).tolist() == rows


@pytest.mark.parametrize("value", ["", "NA", "oak"])
def test_a_comparison_needs_a_number(value):
    with pytest.raises(EditError):
        matching_rows(Column.of_numbers("a", [1]), Relation.ABOVE, value)


@pytest.mark.parametrize(
    ("values", "texts"),
    [
        ([0.4, 1.65, -2, np.nan], ["0.40", "1.65", "−2.00", ""]),
        ([1990, 2024], ["1990", "2024"]),
        ([10 / 3, 200 / 3, 100 / 3], ["3.33", "66.67", "33.33"]),
        ([24.98298, 24.9], ["24.98298", "24.90000"]),
        ([1000 + 1 / 30, 1000 + 2 / 30], ["1000.0333", "1000.0667"]),
        ([1e-12, 2.5e-12, 0], ["1e−12", "2.5e−12", "0"]),
        ([1e300, 1, -np.inf], ["1e300", "1", "−∞"]),
    ],
)
def test_a_column_is_shown_with_the_same_decimals_throughout(values, texts):
    display = Display(Column.of_numbers("a", values))
    assert [display.text(row) for row in range(len(values))] == texts


def test_a_fraction_that_the_sample_missed_is_not_shown_as_a_whole_number():
    values = np.ones(100_000)
    values[7] = 2.5
    assert Display(Column.of_numbers("a", values)).text(7) == "2.5"


@given(st.floats(allow_nan=False))
def test_the_editor_gets_every_digit(value):
    column = Column.of_numbers("a", [value, 1.5])
    assert float(full_text(column, 0)) == value
    assert Display(column).text(0)


@pytest.mark.parametrize("rows", [[0], [7], [299_999], [9, 3, 3], range(5, 200_000, 7), range(9)])
def test_rows_leave_a_long_table_and_come_back(rows):
    values = np.arange(300_000.0)
    words = Column.of_texts("t", np.resize(np.array(["a", "b", None]), len(values)))
    table = Table((Column.of_numbers("x", values), words, Column.of_numbers("y", -values)))
    shorter, undo = edits.DeleteRows(np.array(rows)).apply(table)
    for edited, gone in ((shorter, list(rows)), (undo.apply(shorter)[0], [])):
        for old, new in zip(table.columns, edited.columns, strict=True):
            np.testing.assert_array_equal(new.values, np.delete(old.values, gone))
        assert np.array_equal(edited["t"].texts, np.delete(words.texts, gone))


def test_many_texts_are_taken_in_parts(monkeypatch):
    monkeypatch.setattr("core.data.table._TEXTS_AT_ONCE", 4)
    texts, rows = ["a", None, "ccc"], np.arange(50) ** 2 % 7 % 3
    assert Column.of_texts("t", texts).take(rows).texts.tolist() == [texts[row] for row in rows]
