"""The table of marks for a folder of hand-ins."""

from functools import partial
from pathlib import Path

from PySide6.QtCore import Qt
from PySide6.QtGui import QColor
from PySide6.QtWidgets import (
    QDialog,
    QHeaderView,
    QPlainTextEdit,
    QTableWidget,
    QTableWidgetItem,
    QWidget,
)

from core.data.writing import write_table
from core.errors import SpringlineError
from core.present.markup import plain_text
from core.project.lessons.answers import key_text, readings
from core.project.lessons.goals import goal_sentence
from core.project.lessons.marking import (
    MarkSheet,
    mark_folder,
    points_for,
    why_not_markable,
    with_typed_mark,
)
from core.project.lessons.model import Lesson
from core.wording import count
from gui.app.context import Context
from gui.features.files.questions import folder_to_open
from gui.widgets.basics import button, described, label, row, tooltip, with_role
from gui.widgets.dialogs import Answer, ask, lay_out

_KINDS = {".xlsx": "Excel workbook", ".csv": "CSV file"}
# The columns before the first question: the student and the total.
_FIRST = 2
_HINT = (
    "Select a mark to read the answer. “?” means that you need to mark it. Type over a mark to "
    "change it; your marks are bold. Type ? to remove your mark."
)


def mark_hand_ins(context: Context, window: QWidget) -> None:
    lesson = context.session.document.lesson
    if reason := why_not_markable(lesson, is_trusted=context.session.is_in_course):
        raise SpringlineError(reason)
    assert lesson is not None
    if folder := folder_to_open(window, "Choose the folder of hand-ins"):
        context.session.worker.submit(
            "marking",
            partial(mark_folder, lesson, folder),
            lambda sheet: MarksDialog(context, window, lesson, sheet).open(),
            task="Marking",
        )


class MarksDialog(QDialog):
    def __init__(self, context: Context, window: QWidget, lesson: Lesson, sheet: MarkSheet) -> None:
        super().__init__(window)
        self._context, self._lesson = context, lesson
        self.sheet = self._exported = sheet
        self._steps = list(sheet.steps.values())
        self.setWindowTitle("Marks")
        self.summary = label(role="muted", wrap=True)
        headings = ["Student", f"Total\nout of {sheet.out_of}"]
        for number, step in sheet.steps.items():
            most = points_for(step)
            headings.append(f"Step {number}\n{f'out of {most}' if most else 'no marks'}")
        self.table = described(QTableWidget(len(sheet.hand_ins), len(headings) + 1), "Marks")
        self.table.setHorizontalHeaderLabels([*headings, "Notes"])
        self.table.verticalHeader().hide()
        self.table.setTabKeyNavigation(False)
        self.table.setWordWrap(False)
        self.table.setSelectionMode(QTableWidget.SelectionMode.SingleSelection)
        for index in range(len(sheet.hand_ins)):
            self._fill(index)
        header = self.table.horizontalHeader()
        header.setMinimumSectionSize(context.look.px(64))
        header.resizeSections(QHeaderView.ResizeMode.ResizeToContents)
        header.resizeSection(0, min(header.sectionSize(0) + 16, context.look.px(240)))
        header.setStretchLastSection(True)
        self.table.itemChanged.connect(self._give_mark)
        self.table.currentCellChanged.connect(self._show_answer)
        self.answer = self._text_pane("Answer", _HINT, 92)
        skipped = "\n".join(f"{file}:  {reason}" for file, reason in sheet.skipped)
        self.skipped = self._text_pane("Files not marked", skipped, 84)
        heading = label(f"{count(len(sheet.skipped), 'file')} not marked", "heading")
        export = button("Export…", self._export, "Save the marks and answers for a spreadsheet.")
        export.setEnabled(bool(sheet.hand_ins))
        lay_out(
            self,
            label(lesson.title, "title", wrap=True),
            self.summary,
            (self.table, 1),
            self.answer,
            heading,
            self.skipped,
            row(None, with_role(export, "primary"), button("Close", self.reject)),
            spacing=8,
        )
        for widget in (heading, self.skipped):
            widget.setVisible(bool(sheet.skipped))
        self._summarise()
        self.resize(
            min(context.look.px(860), window.width()), min(context.look.px(560), window.height())
        )
        self.finished.connect(self.deleteLater)

    @property
    def _teachers_copy(self) -> Lesson | None:
        """It keeps typed marks. None for a bundled lesson, or once another file is open."""
        lesson = self._context.session.document.lesson
        is_same = lesson and lesson.is_teachers_copy and lesson.id == self._lesson.id
        return lesson if is_same else None

    def reject(self) -> None:
        is_kept = self._teachers_copy or self.sheet == self._exported
        question = "The marks that you typed have not been exported. Close anyway?"
        if is_kept or ask(self, question, destroy="Close") is Answer.DESTROY:
            super().reject()

    def _text_pane(self, name: str, text: str, height: int) -> QPlainTextEdit:
        pane = described(QPlainTextEdit(text, readOnly=True, tabChangesFocus=True), name)
        pane.setFixedHeight(self._context.look.px(height))
        return with_role(pane, "field")

    def _fill(self, index: int) -> None:
        marked, theme = self.sheet.hand_ins[index], self._context.look.theme
        cells = [marked.student, f"{marked.total:g}"]
        for step, mark in zip(self._steps, marked.marks, strict=True):
            shown = "?" if mark.points is None else f"{mark.points:g}"
            cells.append(shown if points_for(step) else "answered" * bool(mark.answer))
        self.table.blockSignals(True)
        for place, text in enumerate((*cells, " ".join(marked.notes))):
            if (item := self.table.item(index, place)) is None:
                self.table.setItem(index, place, item := QTableWidgetItem())
            item.setText(text)
            is_mark = _FIRST <= place < len(cells)
            item.setToolTip(tooltip(marked.marks[place - _FIRST].answer[:500] if is_mark else text))
            font = item.font()
            font.setBold(is_mark and marked.marks[place - _FIRST].typed is not None)
            item.setFont(font)
            if 0 < place < len(cells):
                item.setTextAlignment(Qt.AlignmentFlag.AlignCenter)
            if not (is_mark and points_for(self._steps[place - _FIRST])):
                item.setFlags(item.flags() & ~Qt.ItemFlag.ItemIsEditable)
            item.setBackground(QColor(theme.notice if is_mark and text == "?" else theme.card))
        self.table.blockSignals(False)

    def _summarise(self) -> None:
        hand_ins = self.sheet.hand_ins
        text = f"{count(len(hand_ins), 'hand-in')} marked against your copy."
        if waiting := sum(each.unmarked for each in hand_ins):
            text += f" Still to mark: {count(waiting, 'answer')}."
        if self._teachers_copy and self._teachers_copy.typed_marks:
            text += " Save your copy to keep the marks that you type."
        self.summary.setText(text if hand_ins else "The folder has no hand-ins of this lesson.")

    def _show_answer(self, index: int, place: int) -> None:
        if index < 0:
            return
        marked, place = self.sheet.hand_ins[index], place - _FIRST
        if 0 <= place < len(self._steps) and (question := self._steps[place].question):
            asked = f"{question.prompt} {goal_sentence(question)}".strip()
            key = (
                f"  (Right answer: {key_text(question, with_tolerance=True)})"
                if question.key
                else ""
            )
            lines = [plain_text(asked + key), marked.marks[place].answer or "Not answered."]
        else:
            lines = [marked.file, *marked.notes, _HINT]
        self.answer.setPlainText("\n".join(lines))

    def _give_mark(self, item: QTableWidgetItem) -> None:
        index, place, typed = item.row(), item.column() - _FIRST, readings(item.text())
        most = points_for(self._steps[place])
        is_valid = 0 <= typed[-1] <= most if typed else item.text().strip() in ("", "?")
        if is_valid:
            self.sheet = self.sheet.with_points(index, place, float(typed[-1]) if typed else None)
            if lesson := self._teachers_copy:
                session, mark = self._context.session, self.sheet.hand_ins[index].marks[place]
                session.update_lesson(with_typed_mark(lesson, mark), session.document.progress)
        self._fill(index)
        self._summarise()
        if not is_valid:
            self.summary.setText(f"A mark for this step is a number from 0 to {most}.")

    def _export(self) -> None:
        files, sheet = self._context.files, self.sheet

        def done(path: Path) -> None:
            self._exported = sheet
            self.summary.setText(f"Exported “{path.name}”.")

        def write(path: Path) -> Path:
            write_table(sheet.table(), path)
            return path

        if path := files.choose_destination(
            "Export marks", f"{self._lesson.title} - marks", _KINDS
        ):
            worker = self._context.session.worker
            worker.submit(worker.own_channel(self), partial(write, path), done, quick=True)
