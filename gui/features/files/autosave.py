"""A copy of unsaved work that outlives a crash.

Each window writes to a slot of its own and holds that slot's lock. A slot whose lock nobody
holds was left by a crash.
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
from gui.features.files.saving import Saver, shown_name, stamp_of, write_project

AUTOSAVE_CHANNEL = "autosave"
# A large table takes long to write, so it is written less often.
_DELAY_MILLISECONDS = 1000
_CELLS_PER_MILLISECOND = 2000


@dataclass(frozen=True)
class Origin:
    """Where autosaved work belongs. It names this machine's paths, so it is not in the project."""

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
        self._retired = False

    def claim(self) -> bool:
        # The system refuses to remove a lock that is held, whatever the computer is now called.
        lock = self._lock
        return (
            lock.isLocked() or lock.tryLock(0) or (lock.removeStaleLockFile() and lock.tryLock(0))
        )

    def release(self) -> None:
        """Leave the work for another time."""
        self._lock.unlock()

    def origin(self) -> Origin:
        try:
            stored = json.loads(self._origin.read_bytes())
            return Origin(**{key: str(value) for key, value in stored.items()})
        except (OSError, ValueError, TypeError, AttributeError):
            return Origin()

    def write(self, document: Document, origin: Origin) -> None:
        with self._writing:
            if self._retired:
                return
            try:
                self._folder.parent.mkdir(0o700, parents=True, exist_ok=True)
                if not self.claim():
                    raise OSError
                self._folder.mkdir(exist_ok=True)
            except OSError as error:
                raise WriteError(f"Nothing can be written in {self._folder.parent}.") from error
            with atomic_write(self._origin) as file:
                file.write(json.dumps(asdict(origin)).encode())
            write_project(document, self.project)

    def delete(self) -> None:
        """Waits for a write that is under way, and forestalls any other."""
        with self._writing:
            self._retired = True
            shutil.rmtree(self._folder, ignore_errors=True)
            self.release()


def abandoned_slots() -> Iterator[Slot]:
    """Slots with work to recover, newest first. Each is claimed: release or delete it."""
    slots = []
    with suppress(OSError):
        slots = [Slot(each) for each in (home() / "autosave").iterdir() if each.is_dir()]
    for slot in sorted(slots, key=lambda slot: stamp_of(slot.project), reverse=True):
        if slot.claim():
            if stamp_of(slot.project):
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
        session.opened.connect(self.discard)
        session.document_changed.connect(self._changed)
        session.modified_changed.connect(self._changed)

    def adopt(self, slot: Slot) -> None:
        """Recovered work stays in its slot until it is saved or given up."""
        self._slot = slot

    def discard(self) -> None:
        self._timer.stop()
        worker, slot, self._slot = self._session.worker, self._slot, None
        if slot:
            worker.cancel(AUTOSAVE_CHANNEL)
            # Deleting waits for a write that is under way, which the window must not do.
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
        slot = self._slot = self._slot or Slot(home() / "autosave" / secrets.token_hex(8))
        paths = (str(path.absolute()) if path else "" for path in (session.path, session.source))
        document = session.document
        origin = Origin(shown_name(session), next(paths), next(paths), self._saver.stamp)
        session.worker.submit(
            AUTOSAVE_CHANNEL,
            lambda: slot.write(document, origin),
            lambda _: None,
            self._warn,
            task=None,
            patient=True,
        )

    def _warn(self, error: SpringlineError) -> None:
        if not self._has_warned:
            self._has_warned = True
            self._session.announced.emit(f"Autosave is not working, so save often. {error}")
