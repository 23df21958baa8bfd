"""A window to time. It uses the screen if there is one, and Qt's offscreen platform otherwise."""

import os
import sys
import time

import numpy as np
from PySide6.QtCore import QEventLoop, QTimer

from core.data.frames import table_from_frame
from core.project.choices import Choices
from core.project.document import Document
from gui.app.application import make_application
from gui.app.garbage import exempt_imports
from gui.app.window import MainWindow
from tests.editing import set_values

if sys.platform == "linux" and not (os.environ.get("DISPLAY") or os.environ.get("WAYLAND_DISPLAY")):
    os.environ["QT_QPA_PLATFORM"] = "offscreen"


class Bench:
    def __init__(self):
        self.app = make_application()
        self.window = MainWindow()
        self.session, self.player = self.window.session, self.window.context.player
        self.window.resize(1280, 720)
        self.window.show()
        exempt_imports()

    def settle(self):
        # Unlike `processEvents`, `exec` releases the GIL while it waits, as in the application.
        worker, loop = self.session.worker, QEventLoop()
        worker.activity_changed.connect(loop.quit)
        self.app.processEvents()
        while worker.is_busy():
            loop.exec()
        self.app.processEvents()

    def wait(self, seconds):
        loop = QEventLoop()
        QTimer.singleShot(round(1000 * seconds), loop.quit)
        loop.exec()

    def open(self, data, **options):
        document = data if isinstance(data, Document) else Document(table_from_frame(data))
        self.session.open(Choices(**options).applied_to(document))
        self.settle()
        self.wait(0.3)

    def median(self, act, repeats=25, settle=None):
        """From an action to the end of the painting that it causes."""
        times = []
        for index in range(repeats):
            start = time.perf_counter()
            act(index)
            (settle or self.settle)()
            times.append(time.perf_counter() - start)
        return float(np.median(times))

    def edit(self, index):
        target = self.session.document.spec.target
        self.session.edit("Edit", set_values(self.session.table, 3, {target: 20.0 + index % 7}))

    def close(self):
        self.session.undo_stack.setClean()
        self.session.path = None
        self.window.close()
