"""The File menu: everything that replaces the document or writes it out."""

from collections.abc import Callable
from pathlib import Path

from PySide6.QtCore import QObject
from PySide6.QtGui import QKeySequence
from PySide6.QtWidgets import QFileDialog, QMainWindow

from core.data.reading import ReadOptions
from core.project.document import Document
from core.project.opening import open_document
from gui.commands import Commands
from gui.session import Session


class Files(QObject):
    def __init__(self, window: QMainWindow, session: Session, commands: Commands) -> None:
        super().__init__(window)
        self._window, self._session = window, session
        commands.add(
            "open",
            "&Open…",
            self.choose_and_open,
            menu="File",
            keys=(QKeySequence.StandardKey.Open,),
            icon="folder-open-outline",
            tip="Open a data file or a project",
        )

    def choose_data_file(self, title: str) -> Path | None:
        name, _ = QFileDialog.getOpenFileName(self._window, title)
        return Path(name) if name else None

    def choose_destination(self, title: str, stem: str, kinds: dict[str, str]) -> Path | None:
        """Ask where to write. `kinds` maps suffixes to names: {".csv": "CSV file"}."""
        filters = ";;".join(f"{name} (*{suffix})" for suffix, name in kinds.items())
        name, _ = QFileDialog.getSaveFileName(
            self._window, title, stem + next(iter(kinds)), filters
        )
        return Path(name) if name else None

    def choose_and_open(self) -> None:
        if path := self.choose_data_file("Open"):
            self.open_path(path)

    def open_path(self, path: Path, load: Callable[[], Document] | None = None) -> None:
        """Open a data file or a project in the background; `load` replaces the usual reading."""
        self.open_with(load or (lambda: open_document(path)), source=path)

    def reread(self, options: ReadOptions) -> None:
        """Read the source file again with other choices, keeping the roles that still apply."""
        if source := self._session.source:
            self.open_with(lambda: open_document(source, options), source=source)

    def open_with(
        self, load: Callable[[], Document], source: Path | None = None, *, quick: bool = False
    ) -> None:
        """Replace the document by what `load` gives, once unsaved changes are dealt with."""
        session = self._session
        session.worker.submit(
            "open", load, lambda document: session.open(document, source=source), quick=quick
        )

    def may_close(self) -> bool:
        """Called when the window is about to close."""
        return True

    def started(self) -> None:
        """Called once the window is on screen."""
