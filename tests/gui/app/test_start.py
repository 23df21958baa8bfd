"""What the start of the application imports, and keeps out of garbage collection."""

import subprocess
import sys
from pathlib import Path

FIRST_SCREEN = """
import os, sys, main, gui.app.start
from PySide6.QtWidgets import QApplication

def look():
    app = QApplication.instance()
    window = next(each for each in app.topLevelWidgets() if hasattr(each, "session"))
    # The import in the background is asked for by a timer, which a slow machine could reach.
    gui.app.start.import_module = lambda name: None
    while not window.fit_view.content:
        app.processEvents()
    window.repaint()
    print("pandas" in sys.modules, flush=True)
    os._exit(0)

QApplication.exec = staticmethod(look)
main.main([])
"""
LATER_IMPORT = """
import gc, sys
from gui.app.garbage import exempt_imports

exempt_imports()
import numpy
gc.collect(1)
document = []
gc.collect()
scanned = set(map(id, gc.get_objects()))
print(id(numpy) in scanned, id(document) in scanned)
"""


def printed(code):
    command = [sys.executable, "-c", code]
    return subprocess.check_output(command, cwd=Path(__file__).parents[3], text=True).split()


def test_the_first_screen_does_not_wait_for_pandas():
    assert printed(FIRST_SCREEN) == ["False"]


def test_collections_skip_modules_imported_later_but_not_other_objects():
    assert printed(LATER_IMPORT) == ["False", "True"]
