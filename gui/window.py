"""The main window: it makes the views and puts them in their places."""

from importlib import import_module

from PySide6.QtCore import Qt
from PySide6.QtGui import QCloseEvent, QKeySequence
from PySide6.QtWidgets import QMainWindow, QSplitter, QTabWidget, QWidget

from gui.commands import Commands
from gui.context import Context
from gui.files.controller import Files
from gui.look import Look
from gui.player import Player
from gui.plots.fit_view import FitView
from gui.session import Session
from gui.table.panel import DataPanel
from gui.widgets.basics import column, framed
from gui.widgets.dialogs import show_refusal

# The other centre tabs are imported and built when first shown, to keep the start quick.
TABS = {
    "Results": ("gui.panels.results", "ResultsTab"),
    "Working": ("gui.panels.working", "WorkingTab"),
    "Checks": ("gui.plots.checks", "ChecksTab"),
    "Validate": ("gui.plots.validate", "ValidateTab"),
    "Predict": ("gui.panels.predict", "PredictTab"),
}


class MainWindow(QMainWindow):
    def __init__(self) -> None:
        super().__init__()
        self.session = session = Session(self)
        self.look = Look(parent=self)
        self.commands = commands = Commands(self, self.look)
        files = Files(self, session, commands)
        self.context = context = Context(session, self.look, Player(session), files, commands)
        session.worker.refused.connect(lambda text: show_refusal(self, text))
        keys, stack = QKeySequence.StandardKey, session.undo_stack
        commands.add("undo", "&Undo", stack.undo, menu="Edit", keys=(keys.Undo,))
        commands.add("redo", "&Redo", stack.redo, menu="Edit", keys=(keys.Redo,))
        self.data_panel, self.fit_view = DataPanel(context), FitView(context)
        self.tabs = QTabWidget()
        self.tabs.addTab(self.fit_view, "Fit")
        self._pages: dict[str, QWidget] = {"Fit": self.fit_view}
        for name in TABS:
            self.tabs.addTab(QWidget(), name)
        self.tabs.currentChanged.connect(lambda index: self.show_tab(self.tabs.tabText(index)))
        splitter = QSplitter(Qt.Orientation.Horizontal)
        for part in (self.data_panel, self.tabs, QWidget()):
            splitter.addWidget(framed(column(part)))
        splitter.setSizes([270, 640, 340])
        self.setCentralWidget(splitter)
        self.look.changed.connect(self._restyle)
        self._restyle()
        self.resize(1280, 720)

    def show_tab(self, name: str) -> QWidget:
        """Bring a centre tab to the front and return its view."""
        index = ["Fit", *TABS].index(name)
        if name not in self._pages:
            module, view = TABS[name]
            self._pages[name] = getattr(import_module(module), view)(self.context)
            holder = self.tabs.widget(index)
            assert holder is not None
            holder.setLayout(column(self._pages[name]))
        self.tabs.setCurrentIndex(index)
        return self._pages[name]

    def _restyle(self) -> None:
        self.setPalette(self.look.palette())
        self.setStyleSheet(self.look.style_sheet())

    def closeEvent(self, event: QCloseEvent) -> None:
        if self.context.files.may_close():
            self.context.player.pause()
            self.session.worker.close()
        else:
            event.ignore()
