import csv
import io

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from core.data import clipboard
from core.data.cells import parse_column
from core.data.clipboard import copied_text, split_cells
from core.data.display import full_text
from core.data.order import RowOrder
from core.data.table import Column, Kind, Table
from core.errors import EditError
from core.model.design.spec import Input, ModelSpec
from core.project.document import Document
from core.project.editing.pasting import paste

XY = ModelSpec("y", (Input("x"),))


def document(**columns):
    table = Table(tuple(parse_column(name, cells.split()) for name, cells in columns.items()))
    return Document(table, XY)


def pasted(start, text, corner=(0, 0), order=None, selected=None, decimal=None):
    change = paste(start, order or RowOrder(), text, corner, selected or {}, decimal)
    table, _ = change.edit.apply(start.table)
    cells = {c.name: [full_text(c, row) for row in range(len(c))] for c in table.columns}
    return {name: "|".join(texts) for name, texts in cells.items()}, change


SMALL, EMPTY = document(x="1 2 3", y="4 5 6"), document(x="", y="")


@pytest.mark.parametrize(
    ("text", "corner", "expected"),
    [
        ("7\t8\r\n9\t10\r\n", (2, 0), {"x": "1|2|7|9", "y": "4|5|8|10"}),
        ("7\t8\n", (1, 1), {"x": "1|2|3", "y": "4|7|6", "Column 3": "|8|"}),
        ("7\n\n9\n", (0, 1), {"x": "1|2|3", "y": "7||9"}),
        ("0,435\n2,87\n", (0, 0), {"x": "0.435|2.87|3", "y": "4|5|6"}),
        ("1.234\n2.500,75\n", (0, 0), {"x": "1234|2500.75|3", "y": "4|5|6"}),
        ("1,234\t1.234\n2,500.75\t7,5\n", (1, 0), {"x": "1|1234|2500.75", "y": "4|1.234|7.5"}),
        ("0,435\t2,87\n", (0, 0), {"x": "0.435|2|3", "y": "2.87|5|6"}),
        ("Y\tX\n8\t7\n", (3, 0), {"x": "1|2|3|7", "y": "4|5|6|8"}),
        ("cost\n7\n8\n9\n", (0, 1), {"x": "1|2|3", "cost": "7|8|9"}),
        ("y\tz\n7\ta\n8\tb\n9\tc\n", (0, 1), {"x": "1|2|3", "y": "7|8|9", "z": "a|b|c"}),
        ("oak\n7\n", (1, 0), {"x": "1|oak|7", "y": "4|5|6"}),
        ("7,8.5\n9,10.5\n", (1, 0), {"x": "1|7|9", "y": "4|8.5|10.5"}),
        ('7\t"two\nlines"\n', (0, 1), {"x": "1|2|3", "y": "7|5|6", "Column 3": "two\nlines||"}),
        ('7\t"Best" buy\n', (0, 1), {"x": "1|2|3", "y": "7|5|6", "Column 3": '"Best" buy||'}),
        ("x\ty\n7\t8\n9\t10\n", (0, 0), {"x": "7|9", "y": "8|10"}),
        ("a\tb\n7\t8\n9\t10\n", (0, 0), {"a": "7|9", "b": "8|10"}),
    ],
)
def test_paste_into_a_filled_table(text, corner, expected):
    assert pasted(SMALL, text, corner)[0] == expected


@pytest.mark.parametrize(
    "text",
    [
        "Floor\tPrice\r\n0\t0,4\r\n1\t0,7\r\n",
        "Floor;Price\n0;0,4\n1;0,7\n",
        "Floor,Price\n0,0.4\n1,0.7",
        "Flat prices\t\n\t\nFloor\tPrice\n0\t0.4\n1\t0.7\n",
    ],
)
def test_a_whole_table_names_the_columns_and_takes_default_roles(text):
    cells, change = pasted(EMPTY, text)
    assert cells == {"Floor": "0|1", "Price": "0.4|0.7"}
    assert change.fields["spec"] == ModelSpec("Price", (Input("Floor"),))


def test_bare_numbers_keep_the_names_of_an_empty_table():
    cells, change = pasted(EMPTY, "0\t0,4\n1\t0,7\n")
    assert cells == {"x": "0|1", "y": "0.4|0.7"}
    assert "spec" not in change.fields


def test_a_named_column_keeps_the_role_of_the_one_it_fills():
    cells, change = pasted(EMPTY, "Price\n4\n5\n", (0, 1))
    assert cells == {"x": "|", "Price": "4|5"}
    assert change.fields["spec"].target == "Price"


def test_a_table_without_columns_gets_columns_and_roles():
    cells, change = pasted(Document(), "4\n5\n")
    assert cells == {"Column 1": "4|5"}
    assert change.fields["spec"].target == "Column 1"


def test_paste_follows_the_order_on_show():
    order = RowOrder.by(SMALL.table["x"], descending=True)
    cells, change = pasted(SMALL, "7\n8\n9\n", (1, 1), order)
    assert cells == {"x": "1|2|3|", "y": "8|7|6|9"}
    assert change.order.rows.tolist() == [2, 1, 0, 3]


def test_one_value_fills_the_selection():
    cells, _ = pasted(SMALL, "9\n", selected={0: np.array([0, 2]), 1: np.array([1])})
    assert cells == {"x": "9|2|9", "y": "4|9|6"}


def test_doubts_and_stray_words_are_stated():
    assert "“1,234” was read as 1234" in pasted(SMALL, "1,234")[1].remark
    assert "Flagged 1 cell" in pasted(SMALL, "7\noak\n8")[1].remark


def test_text_that_looks_like_a_formula_is_copied_as_text_and_comes_back():
    words = ["=1+1", "+x", "-y", "@z", 'a"b', "two\nlines", "a\tb"]
    columns = [Column.of_texts("=name", words), Column.of_numbers("n", [-1.5] * 7)]
    text = copied_text(columns, np.arange(7), names=True)
    rows = list(csv.reader(io.StringIO(text), "excel-tab"))
    assert [row[0] for row in rows[:5]] == ["'=name", "'=1+1", "'+x", "'-y", "'@z"]
    assert rows[1][1] == "-1.5"
    assert split_cells(text)[0] == ["=name", *words]


@given(st.lists(st.floats(), min_size=1, max_size=6), st.sampled_from(".,"))
def test_numbers_survive_copy_and_paste(values, decimal):
    text = copied_text([Column.of_numbers("a", values)], np.arange(len(values)), decimal=decimal)
    change = paste(EMPTY, RowOrder(), text, (0, 0), {}, decimal)
    column = change.edit.apply(EMPTY.table)[0].columns[0]
    assert column.kind is Kind.NUMBER
    np.testing.assert_array_equal(column.values, values)


def test_too_many_cells_are_refused(monkeypatch):
    monkeypatch.setattr(clipboard, "MAX_CLIPBOARD_CELLS", 5)
    with pytest.raises(EditError, match="Export"):
        copied_text(SMALL.table.columns, np.arange(3))
    with pytest.raises(EditError, match="file"):
        split_cells("1\t2\t3\n4\n")
