"""The main window, which creates and lays out the views."""

from functools import partial

from PySide6.QtCore import QByteArray
from PySide6.QtGui import QCloseEvent, QKeySequence
from PySide6.QtWidgets import QMainWindow, QWidget

from core.project.lessons.model import Control
from gui.app.appearance import Appearance
from gui.app.commands import Commands, Menu
from gui.app.context import Context
from gui.app.faults import ExceptionReporter
from gui.app.fonts import FontWatch
from gui.app.player import Player
from gui.app.preferences import preferences
from gui.app.session import Session
from gui.app.side_tabs import SideTabs
from gui.app.tabs import TABS, CentreTabs
from gui.app.toolbar import Toolbar
from gui.app.view_keys import FIT_TAB, SAMPLING_TAB
from gui.app.workspace import Workspace
from gui.features.desktop import add_desktop_commands
from gui.features.export import add_export_commands
from gui.features.files.controller import Files
from gui.features.help import add_help_commands
from gui.features.lessons.menu import LessonMenu
from gui.features.presentation import add_presentation_commands
from gui.views.descent.landscape import LandscapeView
from gui.views.descent.loss import LossView
from gui.views.model.bar import ModelBar
from gui.views.notes.view import NotesBar
from gui.views.playback.bar import PlaybackBar
from gui.views.playback.commands import add_run_commands
from gui.views.playback.status import StatusLine
from gui.views.solver.view import SolverPanel
from gui.views.table.panel import DataPanel
from gui.views.table.question import QuestionView
from gui.widgets.basics import column, framed
from gui.widgets.dialogs import show_error
from gui.widgets.focus import move_focus
from gui.widgets.look import Look

_CLOSING_SECONDS = 0.5


def _build_tab(key: str, context: Context) -> QWidget:
    """A tab's view, for a picture."""
    if key == SAMPLING_TAB:
        from gui.views.sampling.view import SamplingTab

        return SamplingTab(context, with_buttons=False)
    return TABS.get(key, TABS[FIT_TAB]).build(context)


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
        FontWatch(session)
        self._add_commands()

        self.model_bar = ModelBar(context)
        self.data_panel, self.solver_panel = DataPanel(context), SolverPanel(context)
        self.notes = NotesBar(context)
        self.side = SideTabs(context, self.notes.page, self.data_panel)
        self.tabs = CentreTabs(context)
        self.fit_view = self.show_tab("fit")
        self.loss_view, self.landscape_view = LossView(context), LandscapeView(context)
        self.playback, self.status_line = PlaybackBar(context), StatusLine(context)
        self.addToolBar(Toolbar(commands, look, session))
        self.workspace = self._build_workspace()
        self.setCentralWidget(self.workspace)
        # Last, because Qt restyles a widget each time it is reparented.
        Appearance(self, look, commands)
        session.lesson_changed.connect(self._follow_lesson)
        self._restore_layout()
        self.setFocus()

    def show_tab(self, key: str) -> QWidget:
        return self.tabs.show_tab(key)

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
        add = partial(self.commands.add, menu=Menu.MODEL)
        tip = "Choose the column to predict, and the columns to predict it from"
        add("model", "&Target and inputs…", self._choose_columns, keys=("Ctrl+M",), tip=tip)
        tip = "Rank the inputs by the order in which the lasso selects them"
        rank = partial(self._show_validation, "inputs")
        add("rank_inputs", "&Which inputs matter?", rank, tip=tip)
        tip = "Plot the coefficients and the cross-validated error against a penalty's strength"
        add("choose_penalty", "&Choose λ…", partial(self._show_validation, "penalty"), tip=tip)
        add_run_commands(self.context)
        add_export_commands(self.context, self)
        LessonMenu(self.context, self, _build_tab)
        for add_commands in (add_presentation_commands, add_help_commands, add_desktop_commands):
            add_commands(self.context, self)

    def _follow_lesson(self) -> None:
        """A part that a step leaves out cannot be reached through the menus either."""
        session, commands = self.session, self.commands
        has_tabs, has_model = session.shows(Control.TABS), session.shows(Control.MODEL)
        self.tabs.tabBar().setVisible(has_tabs)
        for key in (*(f"tab_{key}" for key in TABS), "rank_inputs", "choose_penalty"):
            commands[key].setEnabled(has_tabs)
        commands["model"].setEnabled(has_model)
        has_solver = has_model or session.shows(Control.SOLVER)
        commands.menus[Menu.MODEL].menuAction().setEnabled(has_solver)
        can_run = has_solver or session.shows(Control.PLAYBACK)
        commands.menus[Menu.RUN].menuAction().setEnabled(can_run)

    def _choose_columns(self) -> None:
        self.model_bar.open_target_menu()

    def _show_validation(self, section: str) -> None:
        self.session.set_view("validate.section", section)
        self.show_tab("validate")

    def _build_workspace(self) -> Workspace:
        question = QuestionView(self.context, self.data_panel.rereader, self.tabs)
        return Workspace(
            self.context,
            bar=self.model_bar,
            table=self.side,
            settings=self.solver_panel,
            centre=framed(column(self.notes, (self.tabs, 1), (question, 1))),
            plots=(self.loss_view, self.landscape_view),
            playback=self.playback,
            status=self.status_line,
        )

    def _restore_layout(self) -> None:
        available = self.screen().availableGeometry().size()
        self.resize(min(max(1280, available.width() * 3 // 4), max(available.width(), 1024)), 720)
        self.resize(
            self.width(), max(min(720, available.height() - 30), available.height() * 3 // 4)
        )
        if isinstance(geometry := preferences().value("layout/geometry"), QByteArray):
            self.restoreGeometry(geometry)

    def _show_error(self, text: str) -> None:
        show_error(self, text)

    def focusNextPrevChild(self, forwards: bool) -> bool:
        return move_focus(self, forwards)

    def closeEvent(self, event: QCloseEvent) -> None:
        if not self.context.files.may_close():
            event.ignore()
            return
        preferences().setValue("layout/geometry", self.saveGeometry())
        self.workspace.save()
        self.context.player.pause()
        self.session.worker.close(_CLOSING_SECONDS)
