"""Creates the QApplication for the window, the report command and the self-test."""

import sys
from importlib import resources

from PySide6.QtCore import QLoggingCategory
from PySide6.QtGui import QIcon
from PySide6.QtWidgets import QApplication

from core.version import __version__

# A short GIL switch interval: each call from Qt into Python may wait this long for a worker.
_SWITCH_SECONDS = 0.0005


def make_application() -> QApplication:
    # Qt logs a line for every installed font whenever a script has none. `fonts.py` gives one hint.
    QLoggingCategory.setFilterRules("qt.text.font.db=false")
    app = QApplication(sys.argv[:1])
    app.setApplicationName("Springline")
    app.setApplicationVersion(__version__)
    app.setStyle("Fusion")
    app.setWindowIcon(QIcon(str(resources.files("resources") / "icons" / "springline.png")))
    sys.setswitchinterval(_SWITCH_SECONDS)
    return app
