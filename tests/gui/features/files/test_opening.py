import json
import threading
from dataclasses import replace

import pytest
from PySide6.QtCore import QMimeData, QPoint, Qt, QUrl
from PySide6.QtGui import QDragEnterEvent, QDropEvent, QFileOpenEvent
from PySide6.QtWidgets import QApplication

from core.data.reading import ReadOptions
from core.model.design.spec import Input, ModelSpec
from core.project.document import Document
from core.project.sources.opening import open_document
from gui.app.commands import Menu
from gui.features.files import drop_filter


def test_a_data_file_is_fitted_and_named_in_the_title(app, user):
    assert app.coefficients == pytest.approx([1, 2])
    assert (app.session.source, app.session.path) == (user.csv, None)
    assert app.window.windowHandle().title() == "line.csv – Springline"
    user.edit(6.0)
    assert app.window.isWindowModified()
    app.session.undo_stack.undo()
    assert not app.window.isWindowModified()


@pytest.mark.parametrize("title", ["a[*]b", "[*]", "<b>R&D</b> 50%"])
def test_a_title_is_shown_as_it_is(app, title):
    app.session.open(Document(title=title))
    assert app.window.windowHandle().title() == f"{title} – Springline"


def test_new_gives_empty_columns_with_roles(app, user):
    user.do("new")
    assert (app.session.table.names, app.session.table.row_count) == (("x", "y"), 0)
    assert app.session.document.spec == ModelSpec("y", (Input("x"),))
    assert not app.session.is_modified and app.session.source is None


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("gone.csv", None),
        ("gone.springline", None),
        ("empty.csv", b""),
        ("picture.csv", b"\x89PNG\r\n\x1a\n" + bytes(range(256))),
        ("cut.springline", b"PK\x03\x04"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_failed_open_is_explained_and_changes_nothing(user, tmp_path, name, content):
    if content is not None:
        (tmp_path / name).write_bytes(content)
    user.edit(9.0)
    user.do("open", name=tmp_path / name)
    (message,) = user.heard
    assert name in message
    assert user.value == 9 and user.session.source == user.csv
    assert user.session.undo_stack.canUndo()


@pytest.mark.parametrize("command", ["new", "open", "sample.income.csv", "quit"])
def test_cancel_keeps_unsaved_changes(app, user, command):
    user.edit(9.0)
    user.do(command, "Cancel", name=user.csv)
    assert "“line.csv”" in user.heard[0]
    assert user.value == 9 and app.session.is_modified and app.window.isVisible()


def test_changes_can_be_given_up_or_saved_on_the_way(user):
    user.edit(9.0)
    user.do("open", "Don’t save", name=user.csv)
    assert user.value == 5
    user.edit(8.0)
    user.do("new", "Save")
    assert user.value == 8, "the Save dialog was cancelled"
    user.do("new", "Save", name=user.project)
    assert user.session.table.row_count == 0
    assert open_document(user.project).table["y"].values[2] == 8


def test_an_edit_made_during_a_slow_open_is_asked_about(user):
    gate = threading.Event()
    user.files.open_path(user.csv, lambda: gate.wait(30) and open_document(user.csv))
    user.edit(9.0)
    user.answers.append("Cancel")
    gate.set()
    user.settle()
    assert user.value == 9


def test_reopening_the_open_project_after_saving_it_shows_what_was_saved(user):
    user.do("save", name=user.project)
    user.edit(9.0)
    user.do("open", "Save", name=user.project)
    assert user.value == 9 and not user.session.is_modified


def test_a_table_that_exists_nowhere_else_is_unsaved(user):
    user.files.open_with(lambda: open_document(user.csv))
    user.settle()
    user.do("new", "Cancel")
    assert user.value == 5


def drop(target, urls):
    data = QMimeData()
    data.setUrls(urls)
    how = (QPoint(600, 300), Qt.CopyAction | Qt.MoveAction, data, Qt.LeftButton, Qt.ShiftModifier)
    enter, event = QDragEnterEvent(*how), QDropEvent(*how)
    QApplication.sendEvent(target, enter)
    if enter.isAccepted():
        QApplication.sendEvent(target, event)
    return event


def test_a_dropped_file_opens_and_is_never_moved(app, user):
    user.do("new")
    assert not drop(app.window.windowHandle(), [QUrl("mailto:nobody")]).isAccepted()
    event = drop(app.window.windowHandle(), [QUrl.fromLocalFile(user.csv)])
    user.settle()
    assert event.dropAction() == Qt.CopyAction
    assert app.coefficients == pytest.approx([1, 2])


def test_the_finder_can_open_a_file(app, user, qapp, monkeypatch):
    user.do("new")
    with monkeypatch.context() as patch:
        patch.setattr(drop_filter.sys, "platform", "darwin")
        user.files.started()
    QApplication.sendEvent(qapp, QFileOpenEvent(str(user.csv)))
    qapp.removeEventFilter(app.window.findChild(drop_filter.FileDropFilter))
    user.settle()
    assert app.session.source == user.csv


def test_recent_files_are_listed_newest_first_and_reopen(app, user, tmp_path):
    def entries():
        menu = app.context.commands.menus[Menu.RECENT]
        menu.aboutToShow.emit()
        return {action.text(): action for action in menu.actions() if action.text()}

    assert list(entries()) == ["&1  line.csv", "&Clear the list"]
    user.do("save", name=tmp_path / "R&D, 2.springline")
    assert list(entries())[:2] == ["&1  R&&D, 2.springline", "&2  line.csv"]
    entries()["&2  line.csv"].trigger()
    user.settle()
    assert (app.session.source, app.session.path) == (user.csv, None)
    assert list(entries())[:2] == ["&1  line.csv", "&2  R&&D, 2.springline"]
    entries()["&Clear the list"].trigger()
    assert list(entries()) == ["No recent files"]


def test_reading_again_keeps_roles_settings_and_notes_without_asking(app, user):
    user.csv.write_text("a,b,c\n1,0,5\n3,1,2\n5,2,7\n-200,3,1\n")
    user.do("open", name=user.csv)
    app.session.edit("Roles", spec=ModelSpec("a", (Input("b"),)), notes="Mine")
    app.session.adjust(settings=replace(app.session.document.settings, solver="normal"))
    user.files.reread(ReadOptions(missing=("-200",)))
    user.settle()
    document = app.session.document
    assert app.coefficients == pytest.approx([1, 2])
    assert (document.settings.solver, document.notes) == ("normal", "Mine")
    assert app.session.is_modified and not user.heard


def test_reading_again_asks_before_it_drops_edited_cells(user):
    user.edit(9.0)
    for answer, value in (("Cancel", 9), ("Don’t save", 5)):
        user.answers.append(answer)
        user.files.reread(ReadOptions())
        user.settle()
        assert user.value == value


def test_reading_again_keeps_exclusions_or_asks_first(app, user):
    user.csv.write_text("x,y\n1,1\n2,900\n3,3\n4,4\n5,-200\n")
    user.do("open", name=user.csv)
    app.session.select([1])
    app.session.toggle_exclusion()
    user.files.reread(ReadOptions(missing=("-200",)))
    user.settle()
    assert app.coefficients == pytest.approx([0, 1], abs=1e-12) and not user.heard
    user.files.reread(ReadOptions(skip_footer=1))
    user.settle()
    assert app.session.table.marks.tolist() == [0, 1, 0, 0, 1] and not user.heard
    user.answers.append("Cancel")
    user.files.reread(ReadOptions(header=False))
    user.settle()
    assert user.heard and app.session.table.marks.tolist() == [0, 1, 0, 0, 1]


def test_each_public_file_gives_its_known_fit(app, user, shared_data):
    for entry in json.loads((shared_data / "real" / "expected.json").read_text("utf-8")):
        user.do("open", name=shared_data / "real" / entry["file"])
        assert app.session.document.title == entry["file"] and app.session.snapshot.result
        inputs = tuple(map(Input, entry["features"]))
        app.session.edit("Roles", spec=ModelSpec(entry["target"], inputs))
        user.settle()
        result = app.session.snapshot.result.to_dict()
        assert result["rows_used"] == entry["rows_used"], entry["file"]
        assert result["coefficients"] == pytest.approx(entry["coefficients"], rel=1e-9)
        assert result["r2"] == pytest.approx(entry["r2"], rel=1e-9)
        app.session.undo_stack.undo()
