import threading
from pathlib import Path

import pytest
from PySide6.QtCore import Qt, QTimer
from PySide6.QtWidgets import QApplication, QFileDialog, QMessageBox

from core.project.storage import project_file
from tests.editing import set_values


class User:
    """Works the File menu, and answers each message box from a script."""

    def __init__(self, app, folder):
        self.app, self.session, self.files = app, app.session, app.context.files
        self.csv, self.project = folder / "line.csv", folder / "line.springline"
        self.csv.write_text("x,y\n0,1\n1,3\n2,5\n")
        # What to click and to type in file dialogs, and what was said and suggested there.
        self.answers, self.names, self.heard, self.suggested = [], [], [], []
        self.timer = QTimer(interval=5, timeout=self._answer)
        self.timer.start()

    def _answer(self):
        box = QApplication.activeModalWidget()
        if isinstance(box, QMessageBox):
            assert box.textFormat() == Qt.PlainText
            self.heard.append(box.text())
            buttons = {button.text(): button for button in box.buttons()}
            if len(buttons) > 1 and self.answers and self.answers[0] in buttons:
                buttons[self.answers.pop(0)].click()
            else:
                box.close()

    def pick(self, parent, title, start, filters):
        self.suggested.append(Path(start).name)
        name, kind = (*self.names.pop(0), "")[:2] if self.names else ("", "")
        return str(name), next((each for each in filters.split(";;") if kind in each), "")

    def do(self, command, *answers, name=None, kind=""):
        self.answers += answers
        self.names += [(name, kind)] if name else []
        self.app.context.commands[command].trigger()
        self.settle()

    def settle(self):
        self.app.settle()
        self._answer()
        assert not self.answers, f"never asked; heard {self.heard}"

    def edit(self, value):
        self.session.edit("Edit", set_values(self.session.table, 2, {"y": value}))

    @property
    def value(self):
        return self.session.table["y"].values[2]


@pytest.fixture
def user(app, tmp_path, monkeypatch):
    """Somebody with line.csv open."""
    user = User(app, tmp_path)
    monkeypatch.setattr(QFileDialog, "getOpenFileName", user.pick)
    monkeypatch.setattr(QFileDialog, "getSaveFileName", user.pick)
    user.do("open", name=user.csv)
    yield user
    user.timer.stop()


@pytest.fixture
def slow_disk(monkeypatch):
    """Saves wait until this event is set."""
    gate, save = threading.Event(), project_file.save_project
    monkeypatch.setattr(project_file, "save_project", lambda *args: gate.wait(30) and save(*args))
    yield gate
    gate.set()
