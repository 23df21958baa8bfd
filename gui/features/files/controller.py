"""The File menu: everything that replaces the document or writes it out."""

from collections.abc import Callable, Iterable
from dataclasses import replace
from functools import partial
from pathlib import Path

import numpy as np
from PySide6.QtCore import QObject, QTimer
from PySide6.QtGui import QKeySequence
from PySide6.QtWidgets import QMainWindow

from core.data.edits import MarkRows
from core.data.reading import ReadOptions
from core.data.table import RowUse
from core.present.table_use import with_exclusions_marked
from core.project.document import Document
from core.project.sources.lessons import bundled_lesson
from core.project.sources.opening import carried_over, is_project, new_document, open_document
from core.wording import count
from gui.app.commands import Commands, Menu
from gui.app.session import Session
from gui.features.files import questions
from gui.features.files.autosave import Autosave
from gui.features.files.drop_filter import FileDropFilter
from gui.features.files.kept_answers import KeptAnswers
from gui.features.files.recent import RecentFiles
from gui.features.files.recovery import Recovery
from gui.features.files.samples_menu import SamplesMenu
from gui.features.files.saving import (
    EXPORT_CHANNEL,
    OPEN_CHANNEL,
    SAVE_CHANNEL,
    Saver,
    display_name,
    file_stamp,
)
from gui.widgets.dialogs import Answer, ask

Load = Callable[[], Document]


class Files(QObject):
    """Replaces the document only after the new one has been read.

    The user is asked about unsaved changes at that point. This covers edits made during a slow
    open, and nothing is lost if the file cannot be read.
    """

    def __init__(self, window: QMainWindow, session: Session, commands: Commands) -> None:
        super().__init__(window)
        self._window, self._session = window, session
        self.saver = Saver(window, session)
        self._autosave = Autosave(session, self.saver)
        self._answers = KeptAnswers(session, self.saver, self._autosave)
        self._recovery = Recovery(window, session, self.saver, self._autosave)
        self._add_commands(commands)
        self._recent = RecentFiles(commands.submenu(Menu.RECENT, "Open &recent", menu=Menu.FILE))
        self._recent.chosen.connect(self.open_path)
        self.saver.saved.connect(self._recent.add)
        self._drop_filter = FileDropFilter(window)
        self._drop_filter.file_received.connect(self.open_path)
        SamplesMenu(window, commands, partial(self.open_with, unsaved=False))
        session.modified_changed.connect(self._show_title)
        self._show_title()

    def _add_commands(self, commands: Commands) -> None:
        add, keys = partial(commands.add, menu=Menu.FILE), QKeySequence.StandardKey
        add("new", "&New", self.new, keys=(keys.New,), tip="Start from an empty table")
        add(
            "open",
            "&Open…",
            self.choose_and_open,
            keys=(keys.Open,),
            icon="folder-open-outline",
            tip="Open a data file or a project",
        )
        add(
            "save",
            "&Save",
            self.saver.save,
            group=1,
            keys=(keys.Save,),
            icon="content-save-outline",
            tip="Save the table, the model and the settings as one project file",
        )
        add("save_as", "Save &as…", self.saver.save_as, group=1, keys=(keys.SaveAs, "Ctrl+Shift+S"))
        add("recover", "Reco&ver unsaved work…", self._recovery.offer, group=1)
        commands.submenu(Menu.EXPORT, "&Export", menu=Menu.FILE, group=2)
        commands.add("export_table", "&Table as CSV or Excel…", self.export_table, menu=Menu.EXPORT)
        add("quit", "&Quit", self._window.close, group=9, keys=(keys.Quit, "Ctrl+Q"))

    def choose_data_file(self, title: str) -> Path | None:
        return questions.file_to_open(self._window, title, questions.DATA_FILES)

    def choose_destination(self, title: str, stem: str, kinds: dict[str, str]) -> Path | None:
        """Ask where to write. `kinds` maps suffixes to names: {".csv": "CSV file"}."""
        return questions.file_to_write(self._window, title, stem, kinds, self._session.source)

    def new(self) -> None:
        self.open_with(new_document, quick=True, unsaved=False)

    def choose_and_open(self) -> None:
        if path := questions.file_to_open(self._window, "Open", questions.ANY_FILES):
            self.open_path(path)

    def open_path(self, path: Path, load: Load | None = None) -> None:
        """Open a data file or a project in the background. `load` overrides how it is read."""

        def read() -> tuple[str, bool, Document]:
            return file_stamp(path), is_project(path), load() if load else open_document(path)

        def show(answer: tuple[str, bool, Document]) -> None:
            stamp, as_project, document = answer
            if not self.saver.may_discard():
                return
            if as_project and file_stamp(path) != stamp:
                # The user has just saved to this file, so what was read is out of date.
                self.open_path(path, load)
                return
            self._session.open(document, *((path, None) if as_project else (None, path)))
            self.saver.stamp = stamp
            self._recent.add(path)

        self._session.worker.submit(OPEN_CHANNEL, read, show, task="Opening")

    def open_with(
        self, load: Load, source: Path | None = None, *, quick: bool = False, unsaved: bool = True
    ) -> None:
        """Replace the document with the result of `load`, after asking about unsaved changes.

        Without a `source` the document counts as modified, unless `unsaved` is False.
        """

        def show(document: Document) -> None:
            if not self.saver.may_discard(following=document):
                return
            if lesson := bundled_lesson(document):
                self._answers.open(lesson, document)
            else:
                self._session.open(document, source=source, unsaved=unsaved and source is None)

        self._session.worker.submit(OPEN_CHANNEL, load, show, task="Opening", quick=quick)

    def reread(self, options: ReadOptions) -> None:
        """Read the source file again with other options, keeping the roles and marks that apply."""
        session, large_file = self._session, self._session.document.large_file
        source = session.source or (Path(large_file) if large_file else None)
        if source is None:
            return

        def show(fresh: Document) -> None:
            questions.commit_editor(self._window)
            self.saver.wait(SAVE_CHANNEL)
            # Only table edits are lost. A project file that holds them is not overwritten.
            old, edited = session.table, session.document.edited
            if len(rows := old.marked_by_user):
                uses = RowUse.INCLUDED if old.marks is None else old.marks[rows]
                if not edited and fresh.table.row_count == old.row_count:
                    fresh = replace(fresh, table=MarkRows(rows, uses).apply(fresh.table)[0])
                else:
                    edited = True
            if edited and not self.saver.may_discard():
                return
            path = None if edited else session.path
            unsaved = session.is_modified or path is not None
            session.open(
                carried_over(session.document, fresh), path, session.source, unsaved=unsaved
            )

        read = partial(open_document, source, options)
        session.worker.submit(OPEN_CHANNEL, read, show, task="Reading")

    def export_table(self) -> None:
        from core.data.writing import write_table

        questions.commit_editor(self._window)
        table, title, stem = self._session.table, "Export table", self.saver.stem
        if self._session.document.large_file:
            warning = (
                f"The table is only a sample of {count(table.row_count, 'row')} from a file too "
                "large to edit. A fit of the exported rows will differ from the fit shown here."
            )
            title, stem = "Export the sample", f"{stem} (sample)"
            if ask(self._window, warning, accept=title) is Answer.REJECT:
                return
        kept = np.flatnonzero(True if table.marks is None else table.marks != RowUse.EXCLUDED)
        answer = None
        if table.marks is not None and (excluded := table.row_count - len(kept)):
            question = (
                f"The fit excludes {count(excluded, 'row')}. Leave them out of the file, or keep "
                "them and mark them in a column of their own?"
            )
            answer = ask(self._window, question, accept="Mark them", other="Leave them out")
            if answer is Answer.REJECT:
                return

        def write(path: Path) -> None:
            rows = table.take(kept) if answer is Answer.OTHER else table
            write_table(with_exclusions_marked(rows) if answer is Answer.ACCEPT else rows, path)

        if path := self.choose_destination(title, stem, questions.TABLE_KINDS):
            self.saver.export(path, partial(write, path))

    def may_close(self) -> bool:
        """Called when the window is about to close."""
        self._session.worker.cancel(OPEN_CHANNEL)
        saver = self.saver
        if not (saver.wait(EXPORT_CHANNEL) and saver.may_discard() and self._answers.may_discard()):
            return False
        self._autosave.discard()
        return True

    def started(self, arguments: Iterable[str | Path] = ()) -> None:
        """Called once the window is on screen, with the words of the command line."""
        self._drop_filter.handle_file_open_events(arguments)
        QTimer.singleShot(0, self, self._recovery.offer_any)

    def _show_title(self) -> None:
        # Qt replaces "[*]" with the modified mark. Doubling it escapes it.
        name = " ".join(display_name(self._session).split())[:200].replace("[*]", "[*][*]")
        self._window.setWindowTitle(f"{name}[*] – Springline")
        self._window.setWindowModified(self._session.is_modified)
