"""Asks for a student's name, and saves the project and the PDF that they hand in."""

import os
from dataclasses import replace
from pathlib import Path

from PySide6.QtWidgets import QDialog, QLineEdit, QWidget

from core.project.lessons.copies import hand_in, unanswered
from core.project.lessons.model import MAX_LINE
from core.project.sources.opening import PROJECT_SUFFIX
from core.wording import quoted
from gui.app.context import Context
from gui.app.worker import Steps
from gui.features.export.offscreen import OffscreenRenderer
from gui.features.export.saving import write_bytes
from gui.features.export.task import with_progress
from gui.features.files.questions import is_same_file
from gui.features.files.saving import file_stamp, write_project
from gui.features.lessons import TabBuilder
from gui.features.lessons.hand_in_pdf import hand_in_pdf
from gui.widgets.basics import button, described, label, row
from gui.widgets.dialogs import Answer, ask, lay_out


class HandInDialog(QDialog):
    def __init__(self, context: Context, window: QWidget, build_tab: TabBuilder) -> None:
        super().__init__(window)
        self._context, self._window, self._build_tab = context, window, build_tab
        document = context.session.document
        self.setWindowTitle("Hand in")
        self.name = described(QLineEdit(document.progress.student, maxLength=MAX_LINE), "Your name")
        save = button("Save hand-in…", self.accept)
        buttons = row(None, save, button("Cancel", self.reject))
        save.setDefault(True)
        save.setEnabled(bool(self.name.text().strip()))
        self.name.textChanged.connect(lambda text: save.setEnabled(bool(text.strip())))
        text = "This saves two files for your teacher: a project, and a PDF of your answers."
        parts = [label("Your name", "heading"), self.name, label(text, "muted", wrap=True)]
        if missing := [str(number) for number in unanswered(document)]:
            *first, last = missing
            steps = f"steps {', '.join(first)} and {last}" if first else f"step {last}"
            parts.append(label(f"You have not finished {steps}.", "warning", wrap=True))
        lay_out(self, *parts, buttons, spacing=8)
        self.setMinimumWidth(context.look.px(400))
        self.accepted.connect(self._save)
        self.finished.connect(self.deleteLater)
        # A file that was still loading may replace the lesson while this is open.
        context.session.opened.connect(self.reject)

    def _save(self) -> None:
        context, session = self._context, self._context.session
        lesson, student = session.document.lesson, " ".join(self.name.text().split())
        assert lesson is not None
        session.update_lesson(lesson, replace(session.document.progress, student=student))
        kinds = {PROJECT_SUFFIX: "Springline hand-in"}
        path = context.files.choose_destination("Hand in", f"{student} - {lesson.title}", kinds)
        if path is None or not self._may_write(path) or session.document.lesson is not lesson:
            return
        document, pdf = session.document, path.with_suffix(".pdf")
        handed = hand_in(document, student)

        def steps() -> Steps[None]:
            with OffscreenRenderer(context) as renderer:
                # The answers are safe first, whatever happens to the pictures.
                yield from renderer.compute(lambda: write_project(handed, path))
                content = yield from hand_in_pdf(context, handed, self._build_tab)
                yield from renderer.compute(lambda: write_bytes(pdf, content))

        def done(_: None) -> None:
            if not lesson.is_teachers_copy and session.document.lesson is lesson:
                context.files.saver.stamp = file_stamp(path)
                session.mark_saved(path, document)
            names = f"{quoted(path.name)} and {quoted(pdf.name)}"
            session.announced.emit(f"Saved {names}. Give both to your teacher.")

        with_progress(context, self._window, "Saving your hand-in…", steps(), done)

    def _may_write(self, path: Path) -> bool:
        session, pdf = self._context.session, path.with_suffix(".pdf")
        if session.is_previewing and is_same_file(path, session.path):
            session.worker.refused.emit("That is the teacher’s copy. Choose another name.")
            return False
        # Agreeing to replace a hand-in covers its PDF.
        if os.path.lexists(path) or not os.path.lexists(pdf):
            return True
        question = f"{quoted(pdf.name)} already exists. Replace it?"
        return ask(self._window, question, destroy="Replace") is Answer.DESTROY
