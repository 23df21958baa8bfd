"""A real window for the steps to use, and the loop that runs them."""

import sys
import time
import traceback
from collections.abc import Callable, Mapping
from contextlib import closing
from pathlib import Path
from typing import TypeVar

from PySide6.QtCore import QEvent
from PySide6.QtWidgets import QApplication, QMessageBox, QWidget

from core.model.result import Result
from core.project.document import Document
from gui.app.application import make_application
from gui.app.window import MainWindow

_PATIENCE_SECONDS = 180
Widget = TypeVar("Widget", bound=QWidget)


def expect(condition: object, fault: str) -> None:
    if not condition:
        raise AssertionError(fault)


class Trial:
    def __init__(self, folder: Path, pictures: Path | None) -> None:
        # For the files that steps write.
        self.folder = folder
        self.pictures = pictures
        # Qt prints an exception in a slot and carries on; here it must fail the step.
        self._faults: list[BaseException] = []
        sys.excepthook = lambda _kind, fault, _trace: self._faults.append(fault)
        self.window = MainWindow()
        self.context, self.session = self.window.context, self.window.session
        self.window.show()

    @property
    def result(self) -> Result:
        snapshot = self.session.snapshot
        if snapshot.result is None:
            raise AssertionError(f"Nothing was fitted: {snapshot.error}")
        return snapshot.result

    def open(self, source: Document | Path) -> None:
        self._forget_changes()
        if isinstance(source, Path):
            self.context.files.open_path(source)
        else:
            self.session.open(source)
        self.settle()

    def settle(self) -> None:
        """Let playback and background work end. Any fault or message on the way is raised."""
        deadline = time.monotonic() + _PATIENCE_SECONDS
        QApplication.processEvents()
        worker, player = self.session.worker, self.context.player
        while (worker.is_busy() or player.is_playing) and not self._faults:
            expect(time.monotonic() < deadline, "The work did not end.")
            time.sleep(0.002)
            QApplication.processEvents()
        if self._faults:
            raise self._faults[0]
        for box in self.window.findChildren(QMessageBox):
            expect(not box.isVisible(), f"A message appeared: {box.text()}")

    def shown(self, kind: type[Widget]) -> Widget:
        self.settle()
        for widget in self.window.findChildren(kind):
            if widget.isVisible():
                return widget
        raise AssertionError(f"No {kind.__name__} is visible.")

    def look_at(self, view: QWidget, name: str) -> None:
        """Paint `view`, which must show something."""
        self.settle()
        picture = view.grab().toImage()
        self.settle()
        if self.pictures:
            self.pictures.mkdir(parents=True, exist_ok=True)
            view.window().grab().save(str(self.pictures / f"{name}.png"))
        blank = picture.copy()
        blank.fill(picture.pixelColor(0, 0))
        expect(picture != blank, f"{name} is blank.")

    def close(self) -> None:
        self._forget_changes()
        self.window.close()
        self.window.deleteLater()
        QApplication.sendPostedEvents(None, QEvent.Type.DeferredDelete)

    def _forget_changes(self) -> None:
        """Nobody is there to answer a question about saving."""
        self.session.undo_stack.setClean()
        self.session.path = None


Step = Callable[[Trial], None]


def _run_step(step: Step, folder: Path, pictures: Path | None) -> None:
    # A trial's hook prints nothing, so it must not outlive the trial.
    excepthook = sys.excepthook
    try:
        with closing(Trial(folder, pictures)) as trial:
            step(trial)
            trial.settle()
    finally:
        sys.excepthook = excepthook


def run_steps(steps: Mapping[str, Step], folder: Path, pictures: Path | None) -> bool:
    """Run each step in a window of its own, print how it went, and say whether all passed."""
    if QApplication.instance() is None:
        make_application()
    failures = 0
    for name, step in steps.items():
        try:
            _run_step(step, folder, pictures)
            print(f"ok      {name}", flush=True)
        except Exception:
            failures += 1
            print(f"FAILED  {name}\n{traceback.format_exc()}", flush=True)
    print(f"{failures} of {len(steps)} steps failed." if failures else "Springline works.")
    return not failures
