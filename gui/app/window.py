"""The main window, which creates and lays out the views."""

from functools import partial

from PySide6.QtCore import QByteArray, Qt
from PySide6.QtGui import QCloseEvent, QKeySequence
from PySide6.QtWidgets import QFrame, QMainWindow, QSizePolicy, QSplitter, QWidget

from gui.app.appearance import Appearance
from gui.app.commands import Commands, Menu
from gui.app.context import Context
from gui.app.faults import ExceptionReporter
from gui.app.player import Player
from gui.app.preferences import preferences
from gui.app.session import Session
from gui.app.tabs import CentreTabs
from gui.app.toolbar import Toolbar
from gui.features.desktop import add_desktop_commands
from gui.features.export import add_export_commands
from gui.features.files.controller import Files
from gui.features.help import add_help_commands
from gui.features.presentation import add_presentation_commands
from gui.views.descent.landscape import LandscapeView
from gui.views.descent.loss import LossView
from gui.views.notes.view import NotesBar
from gui.views.playback.bar import PlaybackBar
from gui.views.playback.commands import add_run_commands
from gui.views.playback.status import StatusLine
from gui.views.solver.view import SolverPanel
from gui.views.table.panel import DataPanel
from gui.views.table.question import QuestionView
from gui.widgets.basics import column, framed
from gui.widgets.dialogs import show_error
from gui.widgets.look import Look

_GAP = 8
_CLOSING_SECONDS = 0.5


class MainWindow(QMainWindow):
    def __init__(self) -> None:
        super().__init__()
        self.session = session = Session(self)
        self.look = look = Look(parent=self)
        self.commands = commands = Commands(self, look)
        files = Files(self, session, commands)
        self.context = context = Context(session, look, Player(session), files, commands)
        session.worker.refused.connect(self._show_error)
        self.faults = ExceptionReporter(self)
        self.faults.reported.connect(context.player.pause)
        self._add_commands()

        self.data_panel, self.solver_panel = DataPanel(context), SolverPanel(context)
        self.notes = NotesBar(context)
        self.tabs = CentreTabs(context)
        self.fit_view = self.show_tab("fit")
        self.loss_view, self.landscape_view = LossView(context), LandscapeView(context)
        self.playback, self.status_line = PlaybackBar(context), StatusLine(context)
        self.addToolBar(Toolbar(commands, look))
        self._build_layout()
        # Last, because Qt restyles a widget each time it is reparented.
        Appearance(self, look, commands)
        self._restore_layout()
        self.setFocus()

    def show_tab(self, key: str) -> QWidget:
        return self.tabs.show_tab(key)

    def show_model_dialog(self) -> None:
        from gui.views.model.dialog import ModelDialog

        dialog = self.findChild(ModelDialog) or ModelDialog(self.context, self)
        dialog.show()
        dialog.activateWindow()

    def _add_commands(self) -> None:
        keys, stack = QKeySequence.StandardKey, self.session.undo_stack
        add = partial(self.commands.add, menu=Menu.EDIT)
        undo = add("undo", "&Undo", stack.request_undo, keys=(keys.Undo,), icon="undo", tip="Undo")
        redo = add(
            "redo", "&Redo", stack.request_redo, keys=(keys.Redo, "Ctrl+Y"), icon="redo", tip="Redo"
        )
        undo.setIconText("Undo")
        redo.setIconText("Redo")
        for action, changed in ((undo, stack.canUndoChanged), (redo, stack.canRedoChanged)):
            action.setEnabled(False)
            changed.connect(action.setEnabled)
        stack.undoTextChanged.connect(lambda text: undo.setText(f"&Undo {text}".strip()))
        stack.redoTextChanged.connect(lambda text: redo.setText(f"&Redo {text}".strip()))
        self.commands.add(
            "model",
            "&Model…",
            self.show_model_dialog,
            menu=Menu.MODEL,
            keys=("Ctrl+M",),
            icon="function-variant",
            tip="Choose categories, powers, logarithms, interactions, weights and ridge",
        )
        add_run_commands(self.context)
        add_export_commands(self.context, self)
        for add_commands in (add_presentation_commands, add_help_commands, add_desktop_commands):
            add_commands(self.context, self)

    def _build_layout(self) -> None:
        solver_card = _card(self.solver_panel)
        solver_card.setSizePolicy(QSizePolicy.Policy.Preferred, QSizePolicy.Policy.Maximum)
        data_card = _card(self.data_panel)
        # The table shrinks to a few rows to make room for the solver panel.
        data_card.setSizePolicy(QSizePolicy.Policy.Preferred, QSizePolicy.Policy.Ignored)
        data_card.setMinimumHeight(190)
        left = QWidget()
        left.setLayout(column((data_card, 1), solver_card, spacing=_GAP))
        right = _splitter(
            Qt.Orientation.Vertical, _card(self.loss_view), _card(self.landscape_view)
        )
        right.setSizes([1000, 1100])
        question = QuestionView(self.context, self.data_panel.rereader, self.tabs)
        centre = framed(column(self.notes, (self.tabs, 1), (question, 1)))
        across = _splitter(Qt.Orientation.Horizontal, left, centre, right)
        for index, stretch in enumerate((2, 5, 3)):
            across.setStretchFactor(index, stretch)
        across.setSizes([2200, 5150, 2650])
        self.data_panel.widen_within(across)
        self.splitters = {"across": across, "right": right}
        below = framed(column(self.playback, self.status_line, spacing=2), margins=(10, 5))
        below.setSizePolicy(QSizePolicy.Policy.Preferred, QSizePolicy.Policy.Maximum)
        layout = column((across, 1), below, spacing=_GAP)
        self.setCentralWidget(framed(layout, "backdrop", (_GAP, 6)))

    def _restore_layout(self) -> None:
        available = self.screen().availableGeometry().size()
        self.resize(min(max(1280, available.width() * 3 // 4), max(available.width(), 1024)), 720)
        self.resize(
            self.width(), max(min(720, available.height() - 30), available.height() * 3 // 4)
        )
        stored = preferences()
        restorers = {name: splitter.restoreState for name, splitter in self.splitters.items()}
        for name, restore in {"geometry": self.restoreGeometry, **restorers}.items():
            if isinstance(state := stored.value(f"layout/{name}"), QByteArray):
                restore(state)

    def _show_error(self, text: str) -> None:
        show_error(self, text)

    def closeEvent(self, event: QCloseEvent) -> None:
        if not self.context.files.may_close():
            event.ignore()
            return
        stored = preferences()
        stored.setValue("layout/geometry", self.saveGeometry())
        for name, splitter in self.splitters.items():
            stored.setValue(f"layout/{name}", splitter.saveState())
        self.context.player.pause()
        self.session.worker.close(_CLOSING_SECONDS)


def _card(view: QWidget) -> QFrame:
    return framed(column(view))


def _splitter(orientation: Qt.Orientation, *parts: QWidget) -> QSplitter:
    splitter = QSplitter(orientation, handleWidth=_GAP, childrenCollapsible=False)
    for part in parts:
        splitter.addWidget(part)
    return splitter
