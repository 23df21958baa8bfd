"""Copying and pasting cells."""

from dataclasses import replace

import numpy as np
from PySide6.QtCore import QLocale, QObject
from PySide6.QtGui import QGuiApplication

from core.data.clipboard import copied_text
from core.data.excel_clipboard import ClipboardCells
from core.data.reading import Reading, ReadOptions
from core.project.document import Document
from core.project.editing import changes
from core.project.editing.changes import Change
from core.project.editing.pasting import paste, pasted_document, replace_table
from core.wording import count
from gui.app.context import Context
from gui.app.editing import QUICK_CELLS
from gui.views.table.editor import Editor
from gui.widgets.clipboard import clipboard_cells


class Clipboard(QObject):
    def __init__(self, context: Context, editor: Editor) -> None:
        super().__init__(editor)
        self._files, self._session, self._editor = context.files, context.session, editor
        # Spreadsheets parse pasted numbers in the system locale.
        self.decimal = "," if QLocale.system().decimalPoint() == "," else "."
        # The hash and decimal mark of the last copy, so that 1,234 is not pasted back as 1234.
        self._copied: dict[int, str] = {}
        # The text of the last whole table that was pasted, and each way it has been read.
        self._text, self._readings = "", list[Reading | None]()

    def copy(self, *, names: bool = False, cut: bool = False) -> None:
        editor, table, decimal = self._editor, self._session.table, self.decimal
        cells, order = editor.selected_cells(), editor.order
        if not cells:
            return
        size = sum(map(len, cells.values()))

        def job() -> str:
            chosen = np.zeros(table.row_count, dtype=bool)
            for rows in {id(rows): rows for rows in cells.values()}.values():
                chosen[rows] = True
            columns = [table.columns[position] for position in cells]
            shown = order.arranged(np.flatnonzero(chosen))
            return copied_text(columns, shown, names=names, decimal=decimal)

        def done(text: str) -> None:
            # Not a QMimeData: one made in Python can crash the program as it exits.
            QGuiApplication.clipboard().setText(text)
            self._copied = {_text_hash(text): decimal}
            self._session.announced.emit(f"Copied {count(size, 'cell')}.")
            if cut and self._session.table is table:
                editor.run(lambda _: changes.clear(cells, "Cut"))

        self._session.worker.submit(
            "table.copy", job, done, task="Copying", quick=size <= QUICK_CELLS // 4
        )

    def paste(self) -> None:
        editor, cells = self._editor, self._contents()
        if not cells.shown:
            return
        editor.grid.close_cell_editor()
        ranges, current = editor.grid.ranges(), editor.grid.currentIndex()
        corner = min(
            ((view_rows.start, positions.start) for view_rows, positions in ranges),
            default=(
                max(0, current.row()),
                0 if len(editor.grid.cells.selected_rows) else max(0, current.column()),
            ),
        )
        order, selected = editor.order, editor.selected_cells()
        editor.run(
            lambda document: paste(document, order, cells.text, corner, selected, cells.decimal),
            lambda change: self._remember(cells.text, change),
            size=cells.size + sum(map(len, selected.values())),
        )

    def paste_as_new(self) -> None:
        cells = self._contents()
        if not cells.shown:
            return

        def load() -> Document:
            document = pasted_document(cells.text, ReadOptions(decimal=cells.decimal))
            self._text, self._readings = cells.text, [document.reading]
            return document

        self._files.open_with(load, quick=cells.size <= QUICK_CELLS)

    def pasted_text(self) -> str | None:
        """The text that the current table was read from, if it was pasted."""
        reading = self._session.document.reading
        return self._text if any(reading is each for each in self._readings) else None

    def reread(self, options: ReadOptions) -> None:
        text = self._text
        self._editor.run(
            lambda document: replace_table(document, text, options),
            lambda change: self._remember(text, change),
            size=len(text),
        )

    def _remember(self, text: str, change: Change) -> None:
        if reading := change.fields.get("reading"):
            earlier = self._readings if text == self._text else []
            self._text, self._readings = text, [*earlier, reading]
            self._editor.grid.scroll_to_model_columns()

    def _contents(self) -> ClipboardCells:
        cells = clipboard_cells()
        if not cells.shown:
            self._session.announced.emit("The clipboard has no text to paste.")
        return replace(cells, shown_decimal=self._copied.get(_text_hash(cells.shown)))


def _text_hash(text: str) -> int:
    """A hash that ignores line endings, which the system clipboard may change."""
    return hash(text.replace("\r", ""))
