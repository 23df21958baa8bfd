"""Predictions for pasted rows or a whole file: previewed, copied and saved."""

from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import NamedTuple

from PySide6.QtCore import QEvent, QLocale, Qt, Signal
from PySide6.QtGui import QGuiApplication, QKeyEvent, QKeySequence
from PySide6.QtWidgets import QWidget

from core.data.atomic import refuse_overwriting
from core.data.formulas.sources import source_columns
from core.export.predictions import PredictedRows
from core.model.prediction.coverage import Coverage
from core.model.prediction.forecast import forecast
from core.model.result import Result
from core.present.tables.base import ReportTable
from core.project.sources.new_rows import NewRows, rows_from_file, rows_from_text
from core.wording import listed
from gui.app.context import Context
from gui.features.files.questions import TABLE_KINDS
from gui.views.common.latest import Latest
from gui.widgets.basics import ElidedLabel, button, column, label, row, with_role
from gui.widgets.clipboard import clipboard_cells
from gui.widgets.keys import claim_key
from gui.widgets.report_table import ReportTableView


class _Previewed(NamedTuple):
    # The rows, the problem and the level that it was made for.
    basis: object
    table: ReportTable
    fits_clipboard: bool


class _Preview(ReportTableView):
    copy_requested = Signal()

    def copy(self) -> None:
        """The preview holds only some of the rows, so its owner copies."""
        self.copy_requested.emit()

    def offer_copy(self, is_offered: bool) -> None:
        self._copy.setVisible(is_offered)


class RowsPage(QWidget):
    changed = Signal()

    def __init__(self, context: Context) -> None:
        super().__init__()
        self._session, self._files = context.session, context.files
        self._rows = Latest[NewRows](self, self._session.worker, "Reading")
        self._preview = Latest[_Previewed](self, self._session.worker, "Predicting")
        for each in (self._rows, self._preview):
            each.changed.connect(self.changed)
        self._path: Path | None = None
        # Makes the whole table for the fit on show.
        self._whole: Callable[[], PredictedRows] | None = None
        self._source = ElidedLabel(role="muted")
        self._save = button("Save…", self.save, "Save the rows with their predictions.", "primary")
        self._message = label(wrap=True)
        self._message.setAccessibleName("About the rows")
        self.table = _Preview(context.look, max_lines=8)
        self.table.copy_requested.connect(self.copy)
        paste = button("Paste rows", self.paste, "Predict for rows copied from a spreadsheet.")
        pick = button("From a file…", self._pick, "Predict for every row of a file.")
        self.setLayout(
            column(row(paste, pick, (self._source, 1), self._save), self._message, self.table, None)
        )
        self.setFocusPolicy(Qt.FocusPolicy.ClickFocus)
        self._session.opened.connect(self._forget)

    def show_for(
        self, result: Result | None, coverage: Coverage | None, level: float, absent: str
    ) -> None:
        """`absent` says why there is no `result`, or no `coverage` yet."""
        rows, preview = self._rows.value if self._rows.is_current else None, self._preview
        error, table, self._whole = self._rows.error * self._rows.is_current, None, None
        if rows and result and coverage:
            basis = (rows, result.problem, level)

            def predict() -> PredictedRows:
                return PredictedRows(rows, forecast(result, rows.table, level, coverage))

            def previewed() -> _Previewed:
                whole, inputs = predict(), result.problem.spec.features
                return _Previewed(basis, whole.preview(inputs), whole.fits_clipboard)

            is_alike = preview.value is not None and preview.value.basis == basis
            preview.want((basis, result), previewed, keep_running=is_alike)
            error = preview.error * preview.is_current
            if preview.value and preview.value.basis == basis:
                table, self._whole = preview.value.table, predict
                self.table.show_table(table)
                self.table.offer_copy(preview.value.fits_clipboard)
        self.table.setVisible(table is not None)
        self._save.setEnabled(table is not None)
        with_role(self._message, "error" if error else "muted").setVisible(table is None)
        self._message.setText(error or absent or self._guidance(rows is not None))

    def _guidance(self, has_rows: bool) -> str:
        if self._rows.is_stopped or (has_rows and self._preview.is_stopped):
            return "Stopped. Paste the rows or choose the file again to continue."
        if has_rows or (self._source.text() and not self._rows.is_current):
            return "Predicting…"
        document = self._session.document
        needed = source_columns(document.table, document.spec.features)
        return (
            f"Paste rows or choose a file with {listed(needed)}. Columns are matched by name, in "
            "any order, and are kept unchanged."
        )

    def event(self, event: QEvent) -> bool:
        if isinstance(event, QKeyEvent) and event.matches(QKeySequence.StandardKey.Paste):
            # Or the rows would go into the training table.
            return claim_key(event, self.paste)
        return super().event(event)

    def paste(self) -> None:
        cells, document = clipboard_cells(), self._session.document
        self._load(None, lambda: rows_from_text(cells.text, document))

    def _pick(self) -> None:
        if path := self._files.choose_data_file("Predict for the rows of a file"):
            self._load(path, partial(rows_from_file, path, self._session.document))

    def _load(self, path: Path | None, read: Callable[[], NewRows]) -> None:
        self._path = path
        self._source.setText(path.name if path else "Pasted rows")
        self._rows.want(read, read)
        self.changed.emit()

    def _forget(self) -> None:
        self._rows.clear()
        self._preview.clear()
        self._source.clear()

    def copy(self) -> None:
        if whole := self._whole:
            decimal = QLocale().decimalPoint()
            self._session.worker.submit(
                "copy predictions",
                lambda: whole().for_clipboard(decimal),
                self._copied,
                task="Copying",
            )

    def _copied(self, text: str) -> None:
        QGuiApplication.clipboard().setText(text)
        self._session.announced.emit("Copied the rows with their predictions.")

    def save(self) -> None:
        session, whole = self._session, self._whole
        stem = f"{self._path.stem} predictions" if self._path else "predictions"
        path = self._files.choose_destination("Save the predictions", stem, TABLE_KINDS)
        if whole is None or path is None:
            return
        sources = (self._path, session.path, session.source)

        def write() -> None:
            refuse_overwriting(path, sources)
            predicted = whole()
            predicted.save(path, predicted.rows.separator, predicted.rows.decimal)

        self._files.saver.export(path, write)
