"""The document's notes: a sample's hint or the user's own text."""

import math
from collections.abc import Callable
from functools import partial

from PySide6.QtCore import QEvent, QObject, Qt, QTimer
from PySide6.QtGui import QShowEvent, QTextCursor
from PySide6.QtWidgets import (
    QDialog,
    QDialogButtonBox,
    QFrame,
    QPlainTextEdit,
    QSizePolicy,
    QTextEdit,
    QWidget,
)

from core.project.sources.samples import SAMPLES
from gui.app.commands import Menu
from gui.app.context import Context
from gui.app.session import Session
from gui.widgets.basics import button, column, described, framed, label, row, with_role
from gui.widgets.buttons import IconButton
from gui.widgets.dialogs import Answer, ask, lay_out

HIDDEN = "notes.hidden"
# Longer notes would squeeze the plots, so they get a page beside the table.
_LONGEST_HINT, _MOST_LINES = 240, 3
_WINDOW_FRACTION, _MARGIN = 0.2, 3


def has_long_notes(session: Session) -> bool:
    """Whether notes are on show that belong on `NotesBar.page`."""
    notes = session.document.notes
    is_long = len(notes) > _LONGEST_HINT or notes.count("\n") >= _MOST_LINES
    return is_long and not session.view(HIDDEN, False)


class NotesBar(QFrame):
    """Shows short notes that the user has not hidden. Long ones are on its `page`."""

    def __init__(self, context: Context) -> None:
        super().__init__()
        self._session, self._look = context.session, context.look
        self._notes = ""
        with_role(self, "guide").setSizePolicy(
            QSizePolicy.Policy.Preferred, QSizePolicy.Policy.Fixed
        )
        self.text = described(QTextEdit(readOnly=True, tabChangesFocus=True), "Notes")
        self.text.setStyleSheet("QTextEdit { background: transparent; }")
        self.text.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)
        self.text.document().setDocumentMargin(1)
        self.text.document().documentLayout().documentSizeChanged.connect(self._fit_height)
        tip = "Short lessons, starting with “What is a residual?”"
        self._course = button("Take the course", context.commands["course"].trigger, tip, "link")
        layout = row((self.text, 1), self._course, spacing=0)
        layout.setContentsMargins(7, _MARGIN, _MARGIN, _MARGIN)
        self.setLayout(layout)
        self._add_controls(context)
        self.long_text = described(QTextEdit(readOnly=True, tabChangesFocus=True), "Notes")
        edit = button("Edit notes", self.write, role="link")
        hide = button("Hide notes", self._toggle_hidden, role="link")
        self.page = QWidget()
        self.page.setLayout(column((self.long_text, 1), row(edit, None, hide)))
        self._session.document_changed.connect(self._update)
        self._session.view_changed.connect(self._update)
        self.hide()
        # Deferred until it has a parent: shown without one, it would be a top-level window.
        QTimer.singleShot(0, self, self._update)

    def write(self) -> None:
        dialog = NotesDialog(self.window(), self._session.document.notes)
        dialog.resize(self._look.px(520), self._look.px(300))
        dialog.accepted.connect(lambda: self._save(dialog.editor.toPlainText().strip()))
        dialog.open()

    def showEvent(self, event: QShowEvent) -> None:
        super().showEvent(event)
        self.window().installEventFilter(self)
        self._fit_height()

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if event.type() is QEvent.Type.Resize:
            self._fit_height()
        return False

    def _add_controls(self, context: Context) -> None:
        add = partial(context.commands.add, menu=Menu.VIEW, group=2)
        tip = "Show the guidance that comes with a sample or a project"
        self._toggle = add("notes", "S&how notes", self._toggle_hidden, tip=tip)
        self._toggle.setCheckable(True)
        self._toggle.setEnabled(False)
        tip = "Write guidance or answers. They are saved with the project"
        add("write_notes", "&Write notes…", self.write, tip=tip)
        self._add_button("Edit notes", "pencil-outline", self.write, "Edit these notes.")
        tip = "Hide the notes. View ▸ Show notes brings them back."
        self._add_button("Hide notes", "close", self._toggle_hidden, tip)

    def _add_button(self, name: str, icon: str, run: Callable[[], None], tip: str) -> None:
        button = IconButton(name, icon, tip, self._look)
        button.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        button.clicked.connect(run)
        layout = self.layout()
        assert layout is not None
        layout.addWidget(button)
        layout.setAlignment(button, Qt.AlignmentFlag.AlignTop)

    def _save(self, notes: str) -> None:
        if notes != self._session.document.notes:
            self._session.edit("Edit notes", notes=notes)
        self._session.set_view(HIDDEN, False)

    def _toggle_hidden(self) -> None:
        self._session.flip_view(HIDDEN)

    def _update(self) -> None:
        session, notes = self._session, self._session.document.notes
        if notes != self._notes:
            self._notes = notes
            self.text.setPlainText(notes)
            self.long_text.setPlainText(notes)
        self._course.setVisible(notes == SAMPLES[0].hint)
        is_shown = bool(notes) and not session.view(HIDDEN, False)
        self.setVisible(is_shown and not has_long_notes(session))
        self._toggle.setEnabled(bool(notes))
        self._toggle.setChecked(is_shown)

    def _fit_height(self) -> None:
        fraction = _WINDOW_FRACTION * max(self._look.zoom, 1) ** 0.5
        available = int(self.window().height() * fraction) - 2 * _MARGIN
        needed = math.ceil(self.text.document().size().height()) + 2 * self.text.frameWidth()
        # An automatic scroll bar narrows the text, which can make the scroll bar necessary.
        policy = Qt.ScrollBarPolicy
        self.text.setVerticalScrollBarPolicy(
            policy.ScrollBarAsNeeded if needed > available else policy.ScrollBarAlwaysOff
        )
        self.text.setFixedHeight(max(1, min(needed, available)))


class NotesDialog(QDialog):
    def __init__(self, parent: QWidget, notes: str) -> None:
        super().__init__(parent)
        self.setWindowTitle("Notes")
        self.editor = described(QPlainTextEdit(notes, tabChangesFocus=True), "Your notes")
        self.editor.setPlaceholderText("A task for your class, or your answers to one.")
        self.editor.moveCursor(QTextCursor.MoveOperation.End)
        kinds = QDialogButtonBox.StandardButton
        buttons = QDialogButtonBox(kinds.Ok | kinds.Cancel)
        buttons.accepted.connect(self.accept)
        buttons.rejected.connect(self.reject)
        purpose = label("Notes are shown beside the plots and saved with the project.", "muted")
        lay_out(self, purpose, framed(column(self.editor), margins=(4, 4)), buttons, spacing=8)
        self.finished.connect(self.deleteLater)

    def reject(self) -> None:
        """Ask before discarding modified text."""
        question = "Discard what you have written?"
        if not self.editor.document().isModified() or (
            ask(self, question, destroy="Discard", reject="Keep writing") is Answer.DESTROY
        ):
            super().reject()
