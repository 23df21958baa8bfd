"""The line above the table that says how it was read, and what else it could have meant."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QWidget

from core.data.reading import Assumption, Loaded, ReadOptions, read_table, read_text
from core.wording import count
from gui.context import Context
from gui.table.clipboard import Clipboard
from gui.widgets.basics import button, column, framed, label, row, tooltip
from gui.widgets.dialogs import ask

_AGAIN = "Read it again"


class ReadingLine(QWidget):
    def __init__(self, context: Context, clipboard: Clipboard) -> None:
        super().__init__()
        self._context, self._session, self._clipboard = context, context.session, clipboard
        # Assumptions that the user has not answered yet. The first is on show.
        self._open: list[Assumption] = []
        # Those answered with Keep stay answered when the same file or text is read again.
        self._origin: object = None
        self._kept: set[str] = set()
        self._summary = label(role="muted", wrap=True)
        self._summary.setAccessibleName("How the table was read")
        tip = "See how the table was read, and change it"
        self._details = button("Change…", self.show_details, tip, "link")
        self._details.setAccessibleName("Change how the table was read")
        self._sentence = label(wrap=True)
        self._alternative = button("Other reading", self._take_alternative, role="link")
        keep = button("Keep", self._keep, "Keep it as it was read", "link")
        answers = row(self._alternative, None, keep, spacing=0)
        self._notice = framed(column(self._sentence, answers, spacing=0), "notice", (6, 3))
        self.setLayout(column(row((self._summary, 1), self._details), self._notice, spacing=2))
        self._command = context.commands.add(
            "table.reading", "&How the table was read…", self.show_details, menu="Edit", group=3
        )
        clipboard.table_pasted.connect(self.refresh)
        self._session.document_changed.connect(self.refresh)
        self.refresh()

    def refresh(self) -> None:
        reading = self._session.document.reading
        origin = self._clipboard.pasted_text() or self._session.source
        if origin != self._origin:
            self._origin, self._kept = origin, set()
        assumptions = reading.assumptions if reading else ()
        self._open = [each for each in assumptions if each.sentence not in self._kept]
        self.setVisible(reading is not None)
        self._command.setEnabled(reading is not None)
        if reading is None:
            return
        can_reread = self._reader() is not None
        notes = self._session.document.reading_notes
        self._summary.setText(reading.summary)
        self._summary.setToolTip(tooltip("\n".join([reading.summary, *notes])))
        plain = "Change…" if can_reread else "Details…"
        self._details.setText(f"{count(len(notes), 'note')}…" if notes else plain)
        self._notice.setVisible(bool(self._open) and can_reread)
        if self._open:
            more = f" (1 of {len(self._open)})" if len(self._open) > 1 else ""
            self._sentence.setText(self._open[0].sentence + more)
            self._alternative.setText(self._open[0].alternative)
            self._alternative.setAccessibleName(self._open[0].alternative)

    def show_details(self) -> None:
        from gui.table.dialogs.preview import PreviewDialog, show_notes

        reading = self._session.document.reading
        assert reading is not None
        reading = replace(reading, notes=self._session.document.reading_notes)
        if read := self._reader():
            dialog = PreviewDialog(self, self._context, reading, read)
            dialog.chosen.connect(self._reread, Qt.ConnectionType.QueuedConnection)
            dialog.open()
        else:
            show_notes(self, reading)

    def _reader(self) -> Callable[[ReadOptions], Loaded] | None:
        """None for a project, which holds the table but not the file it came from."""
        if (text := self._clipboard.pasted_text()) is not None:
            return partial(read_text, text)
        return partial(read_table, self._session.source) if self._session.source else None

    def _reread(self, options: ReadOptions) -> None:
        if self._clipboard.pasted_text() is None:
            self._context.files.reread(options)
            return
        question = "Reading the pasted text again drops the edits that you have made since."
        is_touched = self._session.document.edited or self._session.table.marks is not None
        if not is_touched or ask(self, question, destroy=_AGAIN) == _AGAIN:
            self._clipboard.reread(options)

    def _take_alternative(self) -> None:
        self._reread(self._open[0].options)

    def _keep(self) -> None:
        self._kept.add(self._open[0].sentence)
        self.refresh()
