"""How the table was read: a link to the details, and a notice that offers an alternative."""

from dataclasses import replace

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QWidget

from core.data.notes import Note
from core.data.reading.describe import EXCLUSION_CODES
from core.data.reading.wording import label as choice_label
from core.data.reading.wording import sentence, sentences
from core.project.editing.questions import spared_questions
from core.wording import count
from gui.app.commands import Menu
from gui.app.context import Context
from gui.views.table.rereading import Rereader
from gui.widgets.basics import button, column, described, framed, label, literal, row


class ReadingLine(QWidget):
    def __init__(self, context: Context, rereader: Rereader) -> None:
        super().__init__()
        self._context, self._session, self._rereader = context, context.session, rereader
        self._messages: tuple[Note, ...] = ()
        self._described: tuple[object, object] = (None, None)
        # Assumptions that the user has not confirmed yet. The first is shown.
        self._unconfirmed: list[Note] = []
        # Assumptions confirmed with Keep, which persist when the same file is read again.
        self._source: object = None
        self._confirmed: set[tuple[str, str | None]] = set()
        # The panel places this link among its other ones.
        self.details = button("", self.show_details, role="link")
        self._sentence = label(wrap=True)
        self._alternative = button("Other reading", self._take_alternative, role="link")
        keep = button("Keep", self._keep, "Keep it as it was read", "link")
        answers = row(self._alternative, None, keep, spacing=0)
        self.setLayout(column(framed(column(self._sentence, answers, spacing=0), "notice", (6, 3))))
        self._command = context.commands.add(
            "table.reading", "&How the table was read…", self.show_details, menu=Menu.EDIT, group=3
        )
        self._session.opened.connect(self._reset_confirmed)
        self._session.document_changed.connect(self.refresh)

    def refresh(self) -> None:
        document = self._session.document
        reading = document.reading
        if self._described[0] is not reading or self._described[1] is not document.table:
            self._described, self._messages = (reading, document.table), document.reading_messages
        self.details.setVisible(reading is not None)
        self._command.setEnabled(reading is not None)
        if reading is None:
            self.hide()
            return
        facts = [note for note in self._messages if not note.is_question]
        # A question's first choice is to include the rows, which Keep stands for here.
        spared = [
            replace(note, choices=note.choices[1:])
            for note in spared_questions(document, self._messages)
        ]
        # Skip notes on excluded rows, which have their own line, and on unused columns.
        self._unconfirmed = [
            note
            for note in (*spared, *facts)
            if note.choices and note.code not in EXCLUSION_CODES
            if note.column in (None, *document.spec.columns)
            if (note.code, note.column) not in self._confirmed
        ]
        notes = sentences(facts)
        tip = "\n".join([reading.summary, *notes])
        described(self.details, "Change how the table was read", tip)
        self.details.setText(f"{count(len(notes), 'note')}…" if notes else "File format…")
        self.setVisible(bool(self._unconfirmed))
        if self._unconfirmed:
            more = f" (1 of {len(self._unconfirmed)})" if len(self._unconfirmed) > 1 else ""
            text = choice_label(self._unconfirmed[0].choices[0].setting, as_action=True)
            self._sentence.setText(sentence(self._unconfirmed[0]) + more)
            self._alternative.setText(literal(text))
            self._alternative.setAccessibleName(text)

    def show_details(self) -> None:
        from gui.views.table.dialogs.preview import PreviewDialog

        reading, rereader = self._session.document.reading, self._rereader
        assert reading is not None
        reading = replace(reading, messages=self._messages)
        path = self._session.source if rereader.has_file else None
        dialog = PreviewDialog(self, self._context, reading, rereader.previewer(), path)
        dialog.chosen.connect(rereader.apply, Qt.ConnectionType.QueuedConnection)
        dialog.open()

    def _take_alternative(self) -> None:
        self._rereader.choose(self._unconfirmed[0], self._unconfirmed[0].choices[0])

    def _keep(self) -> None:
        self._confirmed.add((self._unconfirmed[0].code, self._unconfirmed[0].column))
        self.refresh()

    def _reset_confirmed(self) -> None:
        if self._session.source is None or self._session.source != self._source:
            self._confirmed = set()
        self._source = self._session.source
