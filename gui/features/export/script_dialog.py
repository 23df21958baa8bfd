"""The dialog that saves the fit as a script, with its data beside it."""

import os
from itertools import count
from pathlib import Path

from PySide6.QtGui import QFontDatabase
from PySide6.QtWidgets import QButtonGroup, QPlainTextEdit, QRadioButton, QWidget

from core.data.writing import write_table
from core.export.script import LIBRARIES, script_rows, script_source, why_not
from core.project.analysis import FitSnapshot
from core.wording import quoted
from gui.app.context import Context
from gui.features.export.dialog import ExportDialog
from gui.features.export.saving import write_bytes
from gui.features.files.questions import is_same_file
from gui.views.common.latest import Latest
from gui.widgets.basics import described, label
from gui.widgets.dialogs import Answer, ask


class ScriptDialog(ExportDialog):
    def __init__(self, context: Context, window: QWidget, snapshot: FitSnapshot) -> None:
        super().__init__(context, window, "Export a script")
        assert snapshot.result is not None
        self._result, self._plan = (
            snapshot.result,
            snapshot.training_state.plan if snapshot.training_state else None,
        )
        self._libraries = QButtonGroup(self)
        for index, (key, name) in enumerate(LIBRARIES.items()):
            reason = why_not(key, self._result, self._plan)
            option = described(QRadioButton(name), name, reason or "")
            option.setEnabled(reason is None)
            self._libraries.addButton(option, index)
            self.form.addRow(option)
            if reason:
                why = label(reason, "muted", wrap=True)
                why.setIndent(context.look.px(21))
                self.form.addRow(why)
        self.remark.setText("The rows and columns that the model uses are saved beside the script.")
        self.text = described(QPlainTextEdit(readOnly=True, tabChangesFocus=True), "Script")
        self.text.setLineWrapMode(QPlainTextEdit.LineWrapMode.NoWrap)
        fixed = QFontDatabase.systemFont(QFontDatabase.SystemFont.FixedFont).family()
        self.text.setStyleSheet(f'QPlainTextEdit {{ font-family: "{fixed}"; }}')
        self.arrange(self.text)
        self._source = Latest[str](self, context.session.worker, None)
        self._source.changed.connect(self._show)
        self._libraries.idToggled.connect(self._choose)
        self._libraries.button(0).setChecked(True)

    @property
    def _library(self) -> str:
        return list(LIBRARIES)[self._libraries.checkedId()]

    @property
    def _stem(self) -> str:
        # The prefix keeps the script's name from shadowing the library that it imports.
        return f"{self.context.files.saver.stem}_{self._library}"

    def save(self) -> None:
        files, library, result, plan = self.context.files, self._library, self._result, self._plan
        path = files.choose_destination("Export a script", self._stem, {".py": "Python script"})
        if path is None or (data := self._data_path(path)) is None:
            return

        def write() -> None:
            source = script_source(library, result, plan, data.name)
            write_table(script_rows(result.problem.design), data)
            write_bytes(path, source.encode())

        files.saver.export(path, write, f"Its data is in {quoted(data.name)}.")
        self.accept()

    def _data_path(self, script: Path) -> Path | None:
        path, session = script.with_name(f"{script.stem}_data.csv"), self.context.session
        if not os.path.lexists(path):
            return path
        answer = Answer.ACCEPT
        if not any(is_same_file(path, own) for own in (session.source, session.path)):
            question = f"The script's data goes in {quoted(path.name)}, which already exists."
            answer = ask(self, question, accept="Keep both", destroy="Replace")
        others = (path.with_stem(f"{path.stem}_{number}") for number in count(2))
        free = next(other for other in others if not os.path.lexists(other))
        return {Answer.DESTROY: path, Answer.ACCEPT: free}.get(answer)

    def _choose(self) -> None:
        parts = self._library, self._result, self._plan, f"{self._stem}_data.csv"
        self._source.want(self._library, lambda: script_source(*parts))

    def _show(self) -> None:
        self.text.setPlainText(self._source.value or self._source.error)
