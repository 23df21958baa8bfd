"""Reads the table with other options: from its own cells if possible, else from its source."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial

from PySide6.QtCore import QObject

from core.data.formulas.columns import without_formulas
from core.data.notes import Choice, Note
from core.data.reading import Loaded, ReadOptions, read_table, read_text
from core.data.reading.reparse import read_again
from core.project.editing.questions import reread_change
from gui.app.context import Context
from gui.views.table.clipboard import Clipboard
from gui.views.table.editor import Editor
from gui.widgets.dialogs import Answer, ask

# Above this many cells, reading the file again is much faster than parsing the stored text.
_MANY_CELLS = 1_000_000


class Rereader(QObject):
    def __init__(self, context: Context, editor: Editor, clipboard: Clipboard) -> None:
        super().__init__(editor)
        self._files, self._session = context.files, context.session
        self._editor, self._clipboard = editor, clipboard

    @property
    def has_file(self) -> bool:
        """False for a project, which holds the table but not the file it came from."""
        reading = self._session.document.reading
        return bool(self._session.source and reading and not reading.is_pasted)

    def previewer(self) -> Callable[[ReadOptions], Loaded]:
        """A function that reads the first rows with given options. It may run on another thread."""
        document, source = self._session.document, self._session.source
        if (text := self._clipboard.pasted_text()) is not None:
            return partial(read_text, text)
        if source and self.has_file:
            return partial(read_table, source)

        def read(options: ReadOptions) -> Loaded:
            assert document.reading is not None
            first = Loaded(
                without_formulas(document.table).take(slice(options.max_rows)), document.reading
            )
            return read_again(first, replace(options, max_rows=None))

        return read

    def choose(self, note: Note, choice: Choice) -> None:
        if reading := self._session.document.reading:
            self.apply(reading.options.with_setting(note.column, choice.setting))

    def apply(self, options: ReadOptions) -> None:
        session, reading = self._session, self._session.document.reading
        assert reading is not None
        document, table, old = session.document, session.table, reading.options
        same_cells = options.has_layout_of(replace(old, skip_footer=options.skip_footer))
        size = table.row_count * len(table.columns)
        is_slow = size > _MANY_CELLS and not document.edited and not len(table.marked_by_user)
        if document.large_file or (self.has_file and (is_slow or not same_cells)):
            self._files.reread(options)
        elif same_cells or self._clipboard.pasted_text() is None:
            self._editor.run(lambda now: reread_change(now, options, "Read again"), size=5 * size)
        elif self._may_drop_edits():
            self._clipboard.reread(options)

    def _may_drop_edits(self) -> bool:
        question = "Reading the pasted text again discards your edits."
        is_touched = self._session.document.edited or len(self._session.table.marked_by_user)
        return (
            not is_touched
            or ask(self._editor.grid, question, destroy="Read it again") is Answer.DESTROY
        )
