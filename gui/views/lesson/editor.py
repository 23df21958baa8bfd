"""A step as a teacher writes it."""

from dataclasses import replace
from functools import partial

from PySide6.QtWidgets import QCheckBox, QMenu, QPushButton, QWidget

from core.errors import EditError
from core.project.document import Document
from core.project.lessons.model import Control, Step
from core.project.lessons.navigation import showing, with_each_state
from core.project.lessons.writing import captured, controls_with, has_view_of
from core.project.sources.opening import open_document
from core.wording import count
from gui.app.context import Context
from gui.features.files.questions import commit_editor
from gui.features.files.saving import OPEN_CHANNEL
from gui.views.common.formatted import FormattedText
from gui.views.common.lesson_steps import change_lesson, change_step, go_to, may_leave_view
from gui.views.lesson.question_editor import QuestionEditor
from gui.views.lesson.text_box import TextBox
from gui.widgets.basics import button, column, described, label, row, with_role
from gui.widgets.dialogs import Answer, ask

_CONTROLS = {
    Control.TABLE: "Table",
    Control.MODEL: "Model bar",
    Control.TABS: "Other tabs",
    Control.TOOLS: "Plot tools",
    Control.PLAYBACK: "Playback",
    Control.SOLVER: "Descent settings",
    Control.LOSS: "Loss curve",
    Control.LANDSCAPE: "Loss landscape",
}
_HINT = "What students read: **bold**, $y = bx$"


class StepEditor(QWidget):
    def __init__(self, context: Context) -> None:
        super().__init__()
        self._context, self._session = context, (session := context.session)
        self._step_id = ""
        self.text = TextBox(context, "Step text", _HINT, lines=3)
        self.text.edited.connect(lambda text: change_step(session, text=text))
        self._formatted = FormattedText(context, "Formatted text", 13)
        self._problem = label(role="warning", wrap=True)
        self._formatted.laid_out.connect(self._show_problem)
        self._view_status = label(role="muted", wrap=True)
        tip = "Start this step from the current data, model, solver and view."
        self._use = button("Use this view", self._use_view, tip)
        more, menu = _menu_button("More", "The outcome, other data and the order of steps")
        menu.addAction("Use this view as the outcome", self._use_as_outcome)
        self._with_outcome = (
            menu.addAction("Show the outcome", partial(self._show, outcome=True)),
            menu.addAction("Remove the outcome", lambda: change_step(session, outcome=None)),
        )
        menu.addSeparator()
        menu.addAction("Show the step’s view", partial(self._show, outcome=False))
        menu.addAction("Open other data…", self._open_data)
        menu.addSeparator()
        menu.addActions([context.commands[key] for key in ("step_earlier", "step_later")])
        controls, menu = _menu_button("Controls", "What students see besides the step’s own tab")
        self._controls = {control: menu.addAction(name) for control, name in _CONTROLS.items()}
        for action in self._controls.values():
            action.setCheckable(True)
            action.triggered.connect(self._set_controls)
        self.question = QuestionEditor(context)
        self._locks = described(
            QCheckBox("Lock the data"), "Lock the data", "Students cannot change or exclude rows."
        )
        self._locks.clicked.connect(lambda on: change_lesson(session, locks_data=on))
        tip = "Leave right answers, explanations and outcomes out of the students’ copy."
        self._withholds = described(QCheckBox("Withhold answers"), "Withhold answers", tip)
        self._withholds.clicked.connect(lambda on: change_lesson(session, withholds_answers=on))
        view = column(row(self._use, controls, more, None), self._view_status, spacing=4)
        whole = column(
            label("The whole lesson", "heading"),
            row(self._locks, self._withholds, None, spacing=14),
        )
        text = column(self.text, self._formatted, self._problem)
        self.setLayout(column(text, view, self.question, whole, None, spacing=12))
        for signal in (session.snapshot_changed, session.view_changed, session.document_changed):
            signal.connect(self._show_view_status)
        session.opened.connect(self._forget)

    def display(self, step: Step) -> None:
        lesson = self._session.document.lesson
        assert lesson is not None
        if step.id != self._step_id:
            self._step_id = step.id
            self.text.set_text(step.text)
            self.question.load(step.question)
        # Mathematics is hard to judge from its source.
        self._formatted.set_text(step.text if "$" in step.text else "")
        self._formatted.setVisible(bool(self._formatted.source))
        self._show_problem()
        for control, action in self._controls.items():
            action.setChecked(control in step.controls)
        for action in self._with_outcome:
            action.setEnabled(step.outcome is not None)
        self._locks.setChecked(lesson.locks_data)
        self._withholds.setChecked(lesson.withholds_answers)
        self._show_view_status()

    def _forget(self) -> None:
        self._step_id = ""

    def _show_problem(self) -> None:
        problems = self._formatted.problems
        self._problem.setText(problems[0] if problems else "")
        self._problem.setVisible(bool(problems))

    def _show_view_status(self) -> None:
        session = self._session
        if not session.is_writing or (step := session.lesson_step) is None:
            return
        is_setup = has_view_of(session.document, step.setup)
        if is_setup:
            names = [
                _CONTROLS[control].lower() for control in _CONTROLS if control in step.controls
            ]
            text = f"Students start from this view. Controls: {', '.join(names) or 'none'}."
            text += " The step has an outcome." * (step.outcome is not None)
        elif step.outcome and has_view_of(session.document, step.outcome):
            text = "This is the outcome, which students see after answering."
        else:
            text = "The view has changed. Use it for this step, or add a step with it."
        self._view_status.setText(text)
        self._use.setEnabled(not is_setup)

    def _captured(self) -> Document | None:
        commit_editor(self.window())
        self._context.player.pause()
        try:
            return captured(self._session.document)
        except EditError as error:
            self._session.worker.refused.emit(str(error))
            return None

    def _use_view(self) -> None:
        session, state = self._session, self._captured()
        lesson, step = session.document.lesson, session.lesson_step
        if not (state and lesson and step):
            return
        old = step.setup.table
        others = [each for each in lesson.steps if each.setup.table is old and each.id != step.id]
        if others and state.table is not old and {*old.names} <= {*state.table.names}:
            question = (
                "This step’s data has changed. The old data is also used by "
                f"{count(len(others), 'other step')}."
            )
            answer = ask(self.window(), question, accept="Change them too", other="Only this step")
            if answer is Answer.REJECT:
                return
            if answer is Answer.ACCEPT:
                change = partial(_with_table, old=step.setup, new=state)
                changed = with_each_state(session.document, change)
                session.update_lesson(changed.lesson, changed.progress)
        change_step(session, setup=state, controls=controls_with(step, state))

    def _use_as_outcome(self) -> None:
        if state := self._captured():
            change_step(self._session, outcome=state)

    def _show(self, *, outcome: bool) -> None:
        go_to(self._context, self, self._session.document.progress.position, outcome=outcome)

    def _set_controls(self) -> None:
        chosen = (control for control, action in self._controls.items() if action.isChecked())
        change_step(self._session, controls=tuple(chosen))

    def _open_data(self) -> None:
        session, lesson = self._session, self._session.document.lesson

        def show(state: Document) -> None:
            now = session.document.lesson
            if session.is_writing and now and lesson and now.id == lesson.id:
                # With several tables, no one file can be read again for the table on show.
                session.source = None
                session.show_state(showing(session.document, state))

        if may_leave_view(self._context, self) and (
            path := self._context.files.choose_data_file("Open other data")
        ):
            session.worker.submit(
                OPEN_CHANNEL, lambda: captured(open_document(path)), show, task="Opening"
            )


def _with_table(state: Document, old: Document, new: Document) -> Document:
    if state.table is not old.table:
        return state
    return replace(state, table=new.table, reading=new.reading, edited=new.edited)


def _menu_button(name: str, tip: str) -> tuple[QPushButton, QMenu]:
    widget = with_role(described(QPushButton(name, autoDefault=False), name, tip), "menu")
    widget.setMenu(menu := QMenu(widget))
    return widget, menu
