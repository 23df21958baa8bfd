"""Presentation mode. The stage itself is imported when it is first wanted."""

from PySide6.QtWidgets import QMainWindow

from gui.context import Context


def add_presentation_commands(context: Context, window: QMainWindow) -> None:
    session = context.session

    def present() -> None:
        from gui.presentation.stage import Stage

        stage = window.findChild(Stage)
        (stage if stage and stage.isVisible() else Stage(context, window)).raise_curtain()

    def toggle_answer() -> None:
        session.set_view("answer_hidden", not session.view("answer_hidden", False))

    context.commands.add(
        "present",
        "&Present",
        present,
        menu="View",
        group=1,
        keys=("F5",),
        icon="presentation",
        tip="Fill the screen with the plots, in large type; Esc leaves",
    )
    hide = context.commands.add(
        "hide_answer",
        "Hide the &answer",
        toggle_answer,
        menu="View",
        group=1,
        keys=("Ctrl+Shift+H",),
        tip="Keep the best fit off the plots until you reveal it",
    )
    hide.setCheckable(True)
    for changed in (session.opened, session.view_changed):
        changed.connect(lambda *_: hide.setChecked(session.view("answer_hidden", False)))
