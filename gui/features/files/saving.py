"""Writes files on the worker, and asks before unsaved work is discarded."""

from collections.abc import Callable
from dataclasses import replace
from pathlib import Path

from PySide6.QtCore import QEventLoop, QObject, Qt, Signal
from PySide6.QtWidgets import QApplication, QProgressDialog, QWidget

from core.errors import SpringlineError
from core.project.document import PASTED_TITLE, Document
from core.project.lessons.writing import TEACHER_ONLY
from core.project.sources.lessons import bundled_lesson
from core.project.sources.opening import PROJECT_SUFFIX
from core.wording import count, quoted
from gui.app.session import Session
from gui.features.files.questions import commit_editor, file_to_write
from gui.widgets.dialogs import Answer, ask

OPEN_CHANNEL, SAVE_CHANNEL, EXPORT_CHANNEL = "open", "save", "export"
# Saving replaces one of these default titles with the file's name.
_DEFAULT_TITLES = (Document().title, PASTED_TITLE)
_KINDS, _MY_ANSWERS = {PROJECT_SUFFIX: "Springline project"}, " - my answers"


def _saved_text(path: Path, document: Document) -> str:
    text = f"Saved {quoted(path.name)}."
    if document.lesson and document.lesson.is_teachers_copy:
        return f"{text} It is your own copy. For the students’ copy, choose Hand out."
    if changed := document.table.changed_count:
        text += (
            f" The file includes the original values of {count(changed, 'changed cell')}. To "
            "remove them, choose Edit ▸ Changes ▸ Accept all changes."
        )
    return text


def file_stamp(path: Path | None) -> str:
    """The file's modification time and size as a string; empty if there is no file."""
    try:
        return f"{(status := path.stat()).st_mtime_ns} {status.st_size}" if path else ""
    except OSError:
        return ""


def display_name(session: Session) -> str:
    document = session.document
    title = (document.lesson and document.lesson.title) or document.title
    return session.path.name if session.path else title


def write_project(document: Document, path: Path) -> None:
    from core.project.storage.project_file import save_project

    save_project(document, path)


class Saver(QObject):
    saved = Signal(Path)

    def __init__(self, window: QWidget, session: Session) -> None:
        super().__init__(window)
        self._window, self._session = window, session
        # The `file_stamp` of the project file when this window last read or wrote it.
        self.stamp = ""
        self._failures = self._documents = 0
        session.replaced.connect(self._count_document)

    @property
    def stem(self) -> str:
        """The default name of exported files."""
        session = self._session
        origin = session.path or session.source
        return origin.stem if origin else session.document.title

    @property
    def _ending(self) -> str:
        """What the project's name must end with."""
        lesson = self._session.document.lesson
        return TEACHER_ONLY if lesson and lesson.is_teachers_copy else ""

    def save(self) -> bool:
        """Start saving. Returns False if the user cancels."""
        self.wait(SAVE_CHANNEL)
        path = self._session.path
        if path is None or not path.stem.endswith(self._ending):
            return self.save_as()
        if file_stamp(path) not in ("", self.stamp):
            answer = ask(
                self._window,
                f"{quoted(path.name)} was changed by another window or program. "
                "Saving over it would lose those changes.",
                accept="Save as…",
                destroy="Replace",
            )
            if answer is not Answer.DESTROY:
                return answer is Answer.ACCEPT and self.save_as()
        self._start(path)
        return True

    def save_as(self) -> bool:
        session, lesson = self._session, self._session.document.lesson
        stem = lesson.title if lesson and lesson.title and not session.path else self.stem
        if lesson and not lesson.is_teachers_copy and not session.path:
            stem += _MY_ANSWERS
        path = file_to_write(
            self._window, "Save project", stem, _KINDS, session.source, self._ending
        )
        if path:
            self.wait(SAVE_CHANNEL)
            self._start(path)
        return path is not None

    def export(self, path: Path, write: Callable[[], object], more: str = "") -> None:
        """Run `write` in the background. Closing the window waits for it."""
        self.wait(EXPORT_CHANNEL)
        session, message = self._session, f"Exported {quoted(path.name)}. {more}".rstrip()
        session.worker.submit(
            EXPORT_CHANNEL,
            write,
            lambda _: session.announced.emit(message),
            self._fail,
            task="Exporting",
        )

    def may_discard(self, *, following: Document | None = None) -> bool:
        """Whether the document is saved, or the user agrees to lose its changes for `following`."""
        commit_editor(self._window)
        if not self.wait(SAVE_CHANNEL):
            return False
        # Going on through the course keeps answers in memory, so it asks only about free text.
        session, goes_on = self._session, following and bundled_lesson(following)
        lesson, progress = session.document.lesson, session.document.progress
        has_written = lesson is not None and progress.has_free_text(lesson)
        starts_again = progress.has_answers and goes_on == bundled_lesson(session.document)
        is_browsing = session.is_in_course and not (session.path or has_written or starts_again)
        if not session.is_modified or (is_browsing and goes_on):
            return True
        is_students = progress.has_answers and not session.is_previewing
        what = "answers" if is_students else "changes"
        answer = self._ask_to_save(what, display_name(session), is_project=bool(session.path))
        if answer is Answer.ACCEPT:
            return self.save() and self.wait(SAVE_CHANNEL) and not self._session.is_modified
        return answer is Answer.DESTROY

    def offer_to_save(self, answers: Document, title: str) -> bool:
        """Whether the answers to a lesson that is not on show are saved, or may be lost."""
        answer = self._ask_to_save("answers", title, is_project=False)
        if answer is not Answer.ACCEPT:
            return answer is Answer.DESTROY
        if path := file_to_write(self._window, "Save project", title + _MY_ANSWERS, _KINDS, None):
            self.export(path, lambda: write_project(answers, path))
        return path is not None and self.wait(EXPORT_CHANNEL)

    def _ask_to_save(self, what: str, name: str, *, is_project: bool) -> Answer:
        question = f"Save your {what} to {quoted(name)}{'' if is_project else ' as a project'}?\n\n"
        question += "If you do not save, they will be lost."
        return ask(self._window, question, accept="Save", destroy="Don’t save")

    def wait(self, channel: str) -> bool:
        """Process events until the write on `channel` ends. Returns False if it failed."""
        worker, failures = self._session.worker, self._failures
        if worker.is_busy(channel):
            dialog = QProgressDialog("Finishing the file…", "", 0, 0, self._window)
            dialog.setCancelButton(None)
            dialog.setWindowTitle("Springline")
            dialog.setWindowModality(Qt.WindowModality.ApplicationModal)
            dialog.setMinimumDuration(300)
            dialog.setValue(0)
            flag = QEventLoop.ProcessEventsFlag
            while worker.is_busy(channel):
                QApplication.processEvents(flag.ExcludeUserInputEvents | flag.WaitForMoreEvents)
            dialog.reset()
            dialog.deleteLater()
        return failures == self._failures

    def _start(self, path: Path) -> None:
        commit_editor(self._window)
        session, number = self._session, self._documents
        if session.document.title in _DEFAULT_TITLES:
            session.document = replace(session.document, title=path.stem)
        document = session.document

        def write() -> str:
            write_project(document, path)
            return file_stamp(path)

        def done(stamp: str) -> None:
            if number == self._documents:
                self.stamp = stamp
                session.mark_saved(path, document)
            session.announced.emit(_saved_text(path, document))
            self.saved.emit(path)

        session.worker.submit(SAVE_CHANNEL, write, done, self._fail, task="Saving")

    def _fail(self, error: SpringlineError) -> None:
        self._failures += 1
        self._session.worker.refused.emit(str(error))

    def _count_document(self) -> None:
        self._documents += 1
