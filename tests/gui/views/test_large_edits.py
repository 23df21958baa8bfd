"""Adding or deleting a point copies every column, so a large table is edited on the worker."""

import numpy as np
import pytest
from PySide6.QtCore import Qt


@pytest.fixture
def large(app, monkeypatch):
    monkeypatch.setattr("gui.app.editing.QUICK_CELLS", 0)
    return app


def test_a_point_is_deleted_on_the_worker(large):
    session, whole = large.session, large.session.table["Income"].values
    session.select([3])
    large.qtbot.keyClick(large.window.fit_view.plot, Qt.Key_Delete)
    assert session.table.row_count == len(whole)
    large.settle()
    assert np.array_equal(session.table["Income"].values, np.delete(whole, 3))
    assert session.undo_stack.undoText() == "Delete 1 point"


def test_a_point_is_added_on_the_worker_and_selected(large):
    session, rows = large.session, large.session.table.row_count
    large.qtbot.keyClick(large.window.fit_view.plot, Qt.Key_Return)
    assert session.table.row_count == rows
    large.settle()
    assert (session.table.row_count, session.selection.tolist()) == (rows + 1, [rows])


def test_an_edit_under_way_does_not_reach_the_next_document(large):
    document = large.session.document
    large.session.select([3])
    large.qtbot.keyClick(large.window.fit_view.plot, Qt.Key_Delete)
    large.open(document)
    assert large.session.table is document.table
