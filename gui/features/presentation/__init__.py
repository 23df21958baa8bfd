"""Presentation mode. The stage itself is imported when it is first wanted."""

from functools import partial

from PySide6.QtWidgets import QMainWindow

from core.project.lessons.model import Control
from gui.app.commands import Menu
from gui.app.context import Context
from gui.app.view_keys import ANSWER_HIDDEN


def add_presentation_commands(context: Context, window: QMainWindow) -> None:
    session = context.session

    def present() -> None:
        from gui.features.presentation.stage import Stage

        stage = window.findChild(Stage)
        (stage if stage and stage.isVisible() else Stage(context, window)).raise_curtain()

    context.commands.add(
        "present",
        "&Present",
        present,
        menu=Menu.VIEW,
        group=1,
        keys=("F5",),
        icon="presentation",
        tip="Fill the screen with this tab, in large text. Press Esc to leave",
    )
    hide = context.commands.add(
        "hide_answer",
        "Hide the &answer",
        partial(session.flip_view, ANSWER_HIDDEN),
        menu=Menu.VIEW,
        group=1,
        keys=("Ctrl+Shift+H",),
        tip="Hide the best fit until you reveal it",
    )
    hide.setCheckable(True)
    for changed in (session.opened, session.view_changed):
        changed.connect(lambda *_: hide.setChecked(session.answer_hidden))
    session.lesson_changed.connect(lambda: hide.setEnabled(session.shows(Control.TOOLS)))
