"""Autosaves unsaved work for recovery after a crash.

Each window writes to its own slot, a folder that it locks. An unlocked slot was left by a crash.
"""

import json
import secrets
import shutil
import threading
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import asdict, dataclass
from pathlib import Path

from PySide6.QtCore import QLockFile, QObject, QTimer

from core.data.atomic import atomic_write
from core.errors import SpringlineError, WriteError
from core.project.document import Document
from gui.app.preferences import home
from gui.app.session import Session
from gui.features.files.saving import Saver, display_name, file_stamp, write_project

AUTOSAVE_CHANNEL = "autosave"
# A large table takes long to write, so it is written less often.
_DELAY_MILLISECONDS = 1000
_CELLS_PER_MILLISECOND = 2000


@dataclass(frozen=True)
class Origin:
    """The files behind an autosave. These are local paths, so they are kept out of the project."""

    name: str = "Untitled"
    path: str = ""
    source: str = ""
    stamp: str = ""


class Slot:
    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self.project, self._origin = folder / "work.springline", folder / "origin.json"
        self._lock = QLockFile(f"{folder}.lock")
        self._lock.setStaleLockTime(0)
        self._writing = threading.Lock()
        self._is_deleted = False

    def try_lock(self) -> bool:
        # A held lock cannot be removed, so this is safe even if the host name has changed.
        lock = self._lock
        return (
            lock.isLocked() or lock.tryLock(0) or (lock.removeStaleLockFile() and lock.tryLock(0))
        )

    def release(self) -> None:
        """Unlock the slot and keep its files."""
        self._lock.unlock()

    def origin(self) -> Origin:
        try:
            stored = json.loads(self._origin.read_bytes())
            return Origin(**{key: str(value) for key, value in stored.items()})
        except (OSError, ValueError, TypeError, AttributeError):
            return Origin()

    def write(self, document: Document, origin: Origin) -> None:
        with self._writing:
            if self._is_deleted:
                return
            try:
                self._folder.parent.mkdir(0o700, parents=True, exist_ok=True)
                if not self.try_lock():
                    raise OSError
                self._folder.mkdir(exist_ok=True)
            except OSError as error:
                raise WriteError(f"Springline cannot write to {self._folder.parent}.") from error
            with atomic_write(self._origin) as file:
                file.write(json.dumps(asdict(origin)).encode())
            write_project(document, self.project)

    def delete(self) -> None:
        """Wait for a write in progress, delete the slot and prevent further writes."""
        with self._writing:
            self._is_deleted = True
            shutil.rmtree(self._folder, ignore_errors=True)
            self.release()


def _new_slot() -> Slot:
    return Slot(home() / "autosave" / secrets.token_hex(8))


def recoverable_slots() -> Iterator[Slot]:
    """Recoverable slots, newest first. Each is locked, and the caller must release or delete it."""
    slots = []
    with suppress(OSError):
        slots = [Slot(each) for each in (home() / "autosave").iterdir() if each.is_dir()]
    for slot in sorted(slots, key=lambda slot: file_stamp(slot.project), reverse=True):
        if slot.try_lock():
            if file_stamp(slot.project):
                yield slot
            else:
                slot.delete()


class Autosave(QObject):
    def __init__(self, session: Session, saver: Saver) -> None:
        super().__init__(session)
        self._session, self._saver = session, saver
        self._slot: Slot | None = None
        self._has_warned = False
        self._timer = QTimer(self, singleShot=True)
        self._timer.timeout.connect(self._write)
        session.replaced.connect(self.discard)
        session.document_changed.connect(self._changed)
        session.modified_changed.connect(self._changed)

    def adopt(self, slot: Slot) -> None:
        """Keep using a recovered slot until its work is saved or discarded."""
        self._slot = slot

    def set_aside(self, document: Document, name: str) -> Slot:
        """Autosave work that is not on show, in a slot that the caller must adopt or delete."""
        slot = _new_slot()
        self._submit(f"set aside {slot.project}", slot, document, Origin(name))
        return slot

    def discard(self) -> None:
        self._timer.stop()
        worker, slot, self._slot = self._session.worker, self._slot, None
        if slot:
            worker.cancel(AUTOSAVE_CHANNEL)
            # Deleting waits for a write in progress, which must not block the GUI thread.
            quick = not worker.is_busy(AUTOSAVE_CHANNEL)
            worker.submit(str(slot.project), slot.delete, lambda _: None, task=None, quick=quick)

    def _changed(self) -> None:
        if not self._session.is_modified:
            self.discard()
        elif not self._timer.isActive():
            cells = self._session.table.row_count * len(self._session.table.columns)
            self._timer.start(_DELAY_MILLISECONDS + cells // _CELLS_PER_MILLISECOND)

    def _write(self) -> None:
        session = self._session
        slot = self._slot = self._slot or _new_slot()
        paths = (str(path.absolute()) if path else "" for path in (session.path, session.source))
        origin = Origin(display_name(session), next(paths), next(paths), self._saver.stamp)
        self._submit(AUTOSAVE_CHANNEL, slot, session.document, origin)

    def _submit(self, channel: str, slot: Slot, document: Document, origin: Origin) -> None:
        self._session.worker.submit(
            channel,
            lambda: slot.write(document, origin),
            lambda _: None,
            self._warn,
            task=None,
            keep_running=True,
        )

    def _warn(self, error: SpringlineError) -> None:
        if not self._has_warned:
            self._has_warned = True
            self._session.announced.emit(f"Autosave is not working, so save often. {error}")
