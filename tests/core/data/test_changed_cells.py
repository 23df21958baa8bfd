from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from core.data import edits
from core.data.order import RowOrder
from core.data.reading import ReadOptions
from core.data.table import Column, Kind, Table
from core.present.table_changes import ChangedCell, changed_cells, changes_line
from core.project.editing import changes
from core.project.editing.pasting import paste, pasted_document
from core.project.editing.questions import reread
from core.project.storage.project_file import load_project, save_project

TEXT = "x\tprice\ttree\n1.50\t$1,200\toak\n2\t$900\telm\nNA\t$1,450\toak\n007\t$80\tash\n"


class Editing:
    def __init__(self, document):
        self.document, self._undos = document, []

    @property
    def table(self):
        return self.document.table

    def do(self, change, joins=False):
        table, undo = change.edit.apply(self.table)
        self._undos.append(edits.Together([undo, self._undos.pop()]) if joins else undo)
        self.document = replace(self.document, table=table, **change.fields)

    def type(self, row, position, text):
        self.do(changes.enter(self.document, RowOrder(), row, position, text))

    def undo(self):
        self.document = replace(self.document, table=self._undos.pop().apply(self.table)[0])


@pytest.fixture
def editing():
    return Editing(pasted_document(TEXT, ReadOptions()))


def listed(table):
    return [(c.row, c.column, c.original, c.current) for c in changed_cells(table, 1000)]


def spelling(table):
    return [column.cells().tolist() for column in table.columns]


def test_the_first_value_stays_the_original(editing):
    editing.type(0, 0, "3")
    editing.type(0, 0, "4")
    editing.type(2, 0, "5")
    editing.do(changes.clear({2: np.array([1])}))
    assert listed(editing.table) == [
        (0, "x", "1.5", "4"),
        (1, "tree", "elm", ""),
        (2, "x", "", "5"),
    ]
    assert changed_cells(editing.table, 1) == [ChangedCell(0, "x", "1.5", "4")]


def test_typing_the_original_again_restores_the_files_spelling(editing):
    before = spelling(editing.table)
    editing.type(0, 1, "5")
    editing.type(0, 1, "1200")
    assert not editing.table.changed_count
    assert spelling(editing.table) == before


def test_a_code_that_loses_its_zeros_is_changed(editing):
    editing.type(3, 0, "7")
    assert listed(editing.table) == [(3, "x", "007", "7")]


def test_cells_of_added_rows_and_columns_have_no_originals(editing):
    editing.type(4, 0, "9")
    editing.type(4, 0, "10")
    editing.do(changes.insert_column(editing.document, 3))
    editing.type(0, 3, "word")
    editing.do(changes.delete_rows(RowOrder(), np.array([1])))
    assert changes_line(editing.table) == "1 row added, 1 row deleted, 1 column added"
    assert editing.table.added_rows.tolist() == [3]


@pytest.mark.parametrize("kind", [Kind.TEXT, Kind.DATE])
def test_originals_follow_a_rename_and_a_change_of_kind(editing, kind):
    before = spelling(editing.table)
    editing.type(0, 0, "3")
    editing.do(changes.rename_column(editing.document, 0, "width"))
    editing.do(changes.retype_column(editing.document, 0, kind))
    assert [cell[:3] for cell in listed(editing.table)] == [(0, "width", "1.50")]
    editing.do(changes.retype_column(editing.document, 0, Kind.NUMBER))
    editing.do(changes.restore(editing.table))
    assert editing.table["width"].values[0] == 1.5
    assert spelling(editing.table) == before


def test_originals_are_read_again_with_the_other_cells():
    editing = Editing(pasted_document("x\ty\n1,250\t1\n2,500\t2\n3,750\t4\n", ReadOptions()))
    editing.type(0, 0, "8")
    for decimal, original in ((",", "1.25"), (".", "1250")):
        options = editing.document.reading.options.with_column("x", decimal=decimal)
        assert listed(reread(editing.document, options).table) == [(0, "x", original, "8")]


def test_a_column_pasted_over_marks_only_the_cells_that_differ(editing):
    text = "x\n1.5\n20\nNA\n007\n8\n"
    editing.do(paste(editing.document, RowOrder(), text, (0, 0), {}))
    assert listed(editing.table) == [(1, "x", "2", "20")]
    assert editing.table.added_rows.tolist() == [4]


def test_an_emptied_column_that_takes_another_kind_keeps_its_originals(editing):
    editing.do(changes.clear({2: np.arange(4)}))
    editing.do(paste(editing.document, RowOrder(), "1\n2\n3\n4\n", (0, 2), {}))
    assert editing.table["tree"].kind is Kind.NUMBER
    editing.do(changes.restore(editing.table))
    assert editing.table["tree"].cells().tolist() == ["oak", "elm", "oak", "ash"]


def test_accepting_forgets_the_originals(editing):
    editing.type(0, 0, "3")
    editing.type(4, 0, "9")
    editing.do(changes.accept_changes(editing.table))
    assert changes_line(editing.table) == ""
    assert editing.table["x"].values[[0, 4]].tolist() == [3, 9]


def test_one_change_in_a_long_table_keeps_one_cell():
    table = Table(tuple(Column.of_numbers(name, np.arange(100_000.0)) for name in "ab"))
    edited, _ = edits.SetCells(0, np.array([7]), edits.Cells(np.array([-1.0]))).apply(table)
    assert edited["a"].originals.values.tolist() == [7]
    assert edited["b"] is table["b"]
    assert edited.added is None


@given(st.data())
def test_any_run_of_edits_agrees_with_a_list_of_rows_and_undoes(data):
    """The reference keeps each row's first and current cells, with None first for a new row."""
    start = [[str(10 * row + 1), f"w{row}"] for row in range(5)]
    text = "n\tword\n" + "".join("\t".join(row) + "\n" for row in start)
    editing = Editing(pasted_document(text, ReadOptions(header=True)))
    rows = [(first, list(first)) for first in start]
    states = []
    for _ in range(data.draw(st.integers(1, 12))):
        table = editing.table
        states.append((listed(table), changes_line(table), spelling(table)))
        some = data.draw(st.lists(st.integers(0, len(rows) - 1), min_size=1, unique=True))
        at, action = data.draw(st.integers(0, 1)), data.draw(st.integers(0, 4))
        if action == 0:
            typed = data.draw(st.sampled_from([["1", "11", "5", ""], ["w0", "w1", "z", ""]][at]))
            cells = edits.Cells(
                np.full(len(some), float(typed) if typed and not at else np.nan),
                np.full(len(some), typed or None, object) if at else None,
            )
            editing.do(changes.Change("Set", edits.SetCells(at, np.array(some), cells)))
            for row in some:
                rows[row][1][at] = typed
        elif action == 1:
            editing.do(changes.Change("Insert", edits.InsertRows(np.sort(some))))
            for row in sorted(some):
                rows.insert(row, (None, ["", ""]))
        elif action == 2 and len(some) < len(rows):
            editing.do(changes.delete_rows(RowOrder(), np.sort(some)))
            rows = [row for index, row in enumerate(rows) if index not in some]
        elif action == 3:
            kind = Kind.TEXT if table["n"].kind is Kind.NUMBER else Kind.NUMBER
            editing.do(changes.retype_column(editing.document, 0, kind))
            editing.do(changes.retype_column(editing.document, 0, Kind.NUMBER), joins=True)
        else:
            editing.do(changes.restore(table, {at: np.sort(some)}))
            for first, now in (rows[row] for row in some):
                now[at] = first[at] if first else now[at]
        assert listed(editing.table) == [
            (index, name, first[at], now[at])
            for index, (first, now) in enumerate(rows)
            for at, name in enumerate(["n", "word"])
            if first and first[at] != now[at]
        ]
        added = [index for index, (first, _) in enumerate(rows) if not first]
        assert editing.table.added_rows.tolist() == added
        assert editing.table.deleted_count == len(start) + len(added) - len(rows)
    for state in reversed(states):
        editing.undo()
        assert (
            listed(editing.table),
            changes_line(editing.table),
            spelling(editing.table),
        ) == state


def test_a_project_keeps_the_originals_and_the_added_rows(editing, tmp_path):
    before = spelling(editing.table)
    editing.type(0, 1, "5")
    editing.type(1, 2, "fir")
    editing.do(changes.insert_rows(RowOrder(), 0, 1))
    save_project(editing.document, tmp_path / "a.springline")
    opened = Editing(load_project(tmp_path / "a.springline"))
    assert listed(opened.table) == [(1, "price", "1200", "5"), (2, "tree", "elm", "fir")]
    opened.type(4, 1, "6")
    opened.do(changes.delete_rows(RowOrder(), opened.table.added_rows))
    opened.do(changes.restore(opened.table))
    assert spelling(opened.table) == before
    assert changes_line(opened.table) == ""
