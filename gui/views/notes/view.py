"""The document's notes: a lesson's guidance, a sample's hint or the user's own text."""

import math
from collections.abc import Callable
from functools import partial

from PySide6.QtCore import QEvent, QObject, Qt, QTimer
from PySide6.QtGui import QAction, QShowEvent, QTextCursor
from PySide6.QtWidgets import (
    QDialog,
    QDialogButtonBox,
    QFrame,
    QPlainTextEdit,
    QSizePolicy,
    QTextEdit,
    QWidget,
)

from gui.app.commands import Menu
from gui.app.context import Context
from gui.widgets.basics import column, described, framed, label, row, with_role
from gui.widgets.buttons import IconButton
from gui.widgets.dialogs import Answer, ask, lay_out

HIDDEN = "notes.hidden"
# A lesson's notes for presentation mode, which refer to keys instead of the window's controls.
PRESENTATION_NOTES = "notes.stage"
_WINDOW_FRACTION, _PRESENTATION_FRACTION = 0.2, 0.3
_MARGIN = 3


class NotesBar(QFrame):
    """Visible only while there are notes that the user has not hidden.

    With `context.bare` it has no buttons, and its owner controls its visibility.
    """

    def __init__(self, context: Context) -> None:
        super().__init__()
        self._session, self._look = context.session, context.look
        self._notes, self._is_bare = "", context.bare
        self._toggle: QAction | None = None
        with_role(self, "guide").setSizePolicy(
            QSizePolicy.Policy.Preferred, QSizePolicy.Policy.Fixed
        )
        self.text = described(QTextEdit(readOnly=True, tabChangesFocus=True), "Notes")
        self.text.setStyleSheet("QTextEdit { background: transparent; }")
        self.text.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)
        self.text.document().setDocumentMargin(1)
        self.text.document().documentLayout().documentSizeChanged.connect(self._fit_height)
        layout = row((self.text, 1), spacing=0)
        layout.setContentsMargins(7, _MARGIN, _MARGIN, _MARGIN)
        self.setLayout(layout)
        if not context.bare:
            self._add_controls(context)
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
        tip = "Show the guidance that comes with a sample, a lesson or a project"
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
            self._session.set_view(PRESENTATION_NOTES, "")
        self._session.set_view(HIDDEN, False)

    def _toggle_hidden(self) -> None:
        self._session.flip_view(HIDDEN)

    def _update(self) -> None:
        notes = self._session.document.notes
        if self._is_bare:
            notes = self._session.view(PRESENTATION_NOTES, "") or notes
        if notes != self._notes:
            self._notes = notes
            self.text.setPlainText(notes)
        if self._toggle:
            visible = bool(notes) and not self._session.view(HIDDEN, False)
            self.setVisible(visible)
            self._toggle.setEnabled(bool(notes))
            self._toggle.setChecked(visible)

    def _fit_height(self) -> None:
        fraction = (
            _PRESENTATION_FRACTION
            if self._is_bare
            else _WINDOW_FRACTION * max(self._look.zoom, 1) ** 0.5
        )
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
        purpose = label("Notes stand above the plots and are saved with the project.", "muted")
        lay_out(self, purpose, framed(column(self.editor), margins=(4, 4)), buttons, spacing=8)
        self.finished.connect(self.deleteLater)

    def reject(self) -> None:
        """Ask before discarding modified text."""
        question = "Discard what you have written?"
        if not self.editor.document().isModified() or (
            ask(self, question, destroy="Discard", reject="Keep writing") is Answer.DESTROY
        ):
            super().reject()
