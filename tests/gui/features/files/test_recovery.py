import subprocess
import sys
from pathlib import Path

import pytest

from core.project.sources.opening import open_document
from gui.app.preferences import home
from gui.features.files import autosave
from gui.features.files.autosave import Origin, Slot

OTHER_WINDOW = """
import sys
from pathlib import Path
from PySide6.QtWidgets import QApplication
from tests.editing import set_values
from gui.app.window import MainWindow

app = QApplication([])
window = MainWindow()
session = window.session
window.context.files.open_path(Path(sys.argv[1]))
while session.worker.is_busy():
    app.processEvents()
session.edit("Edit", set_values(session.table, 2, {"y": 42.0}))
app.exec()
"""


def copies():
    return list(home().glob("autosave/*/work.springline"))


def leave_behind(document, name):
    slot = Slot(home() / "autosave" / name)
    slot.write(document, Origin(name))
    slot.release()
    return slot


@pytest.fixture(autouse=True)
def eager(monkeypatch):
    monkeypatch.setattr(autosave, "_DELAY_MILLISECONDS", 10)


def test_a_killed_process_recovers_its_edits_but_a_live_one_is_left_alone(app, user, qtbot):
    user.do("save", name=user.project)
    command = [sys.executable, "-c", OTHER_WINDOW, user.project]
    with subprocess.Popen(command, cwd=Path(__file__).parents[4]) as other:
        try:
            qtbot.waitUntil(lambda: bool(copies()), timeout=120_000)
            user.files.started()
            user.do("recover")
            assert not user.heard and len(copies()) == 1
        finally:
            other.kill()
    user.answers.append("Recover")
    user.files.started()
    user.settle()
    assert "“line.springline”" in user.heard[0]
    assert user.value == 42 and app.session.is_modified and len(copies()) == 1
    user.do("save")
    assert open_document(user.project).table["y"].values[2] == 42
    assert not list((home() / "autosave").iterdir())


def test_the_copy_follows_edits_and_goes_when_they_do(app, user, qtbot):
    def holds(value):
        return [open_document(path).table["y"].values[2] for path in copies()] == [value]

    for value in (6.0, 7.0):
        user.edit(value)
        qtbot.waitUntil(lambda value=value: holds(value))
    app.session.undo_stack.setIndex(0)
    app.settle()
    assert not copies()
    user.edit(8.0)
    qtbot.waitUntil(lambda: holds(8))
    user.do("quit", "Cancel")
    assert holds(8)
    user.do("quit", "Don’t save")
    assert not list((home() / "autosave").iterdir())


def test_closing_in_mid_autosave_leaves_no_copy(app, user, qtbot, slow_disk):
    user.edit(6.0)
    qtbot.waitUntil(lambda: app.session.worker.is_busy(autosave.AUTOSAVE_CHANNEL))
    app.session.undo_stack.undo()
    slow_disk.set()
    assert app.window.close()
    assert not list(home().glob("autosave/*"))


def test_a_copy_is_deleted_only_on_request(user):
    for name in ("one", "two"):
        leave_behind(user.session.document, name)
    user.do("recover")
    assert len(user.heard) == 2 and len(copies()) == 2, "closing the question keeps it"
    user.do("recover", "Recover")
    user.do("new", "Cancel")
    assert len(copies()) == 2
    user.do("recover", "Delete the copy")
    assert len(copies()) == 1 and user.session.is_modified


def test_a_copy_that_cannot_be_read_is_kept(user):
    leave_behind(user.session.document, "cut").project.write_bytes(b"PK")
    user.do("recover", "Recover")
    assert "damaged" in user.heard[-1] and len(copies()) == 1


def test_a_lock_from_before_the_computer_was_renamed_is_stale(user):
    leave_behind(user.session.document, "old")
    (home() / "autosave" / "old.lock").write_text("1\npython\nformer-name\n")
    user.do("recover", "Recover")
    assert user.session.is_modified


def test_a_failing_autosave_says_so(user, qtbot):
    home().mkdir(exist_ok=True)
    (home() / "autosave").write_text("in the way")
    with qtbot.waitSignal(user.session.announced) as signal:
        user.edit(6.0)
    assert signal.args[0].startswith("Autosave is not working")
