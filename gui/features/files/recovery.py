"""Offers to recover autosaved work after a crash."""

from datetime import datetime
from functools import partial
from pathlib import Path

from PySide6.QtWidgets import QWidget

from core.project.document import Document
from core.project.sources.opening import open_document
from core.wording import quoted
from gui.app.session import Session
from gui.features.files.autosave import Autosave, Slot, recoverable_slots
from gui.features.files.saving import OPEN_CHANNEL, Saver
from gui.widgets.dialogs import Answer, ask


class Recovery:
    def __init__(self, window: QWidget, session: Session, saver: Saver, autosave: Autosave) -> None:
        self._window, self._session, self._saver, self._autosave = window, session, saver, autosave

    def offer(self) -> None:
        if not self.offer_any():
            self._session.announced.emit("There is no unsaved work to recover.")

    def offer_any(self) -> bool:
        """Offer each recoverable autosave, and return whether there was one."""
        found = False
        for slot in recoverable_slots():
            found = True
            written = datetime.fromtimestamp(slot.project.stat().st_mtime)
            answer = ask(
                self._window,
                f"Springline stopped before your changes to {quoted(slot.origin().name)} were "
                f"saved. It kept a copy on {written.day} {written:%B at %H:%M}.\n\nTo recover it "
                "later, choose File ▸ Recover unsaved work.",
                accept="Recover",
                destroy="Delete the copy",
                reject="Later",
            )
            if answer is Answer.DESTROY:
                slot.delete()
                continue
            slot.release()
            if answer is Answer.ACCEPT:
                self._recover_from(slot)
                break
        return found

    def _recover_from(self, slot: Slot) -> None:
        def show(document: Document) -> None:
            # Another window may have recovered it in the meantime.
            if not (self._saver.may_discard() and slot.try_lock()):
                return
            origin = slot.origin()
            path, source = (Path(name) if name else None for name in (origin.path, origin.source))
            self._session.open(document, path, source, unsaved=True)
            self._saver.stamp = origin.stamp
            self._autosave.adopt(slot)

        read = partial(open_document, slot.project)
        self._session.worker.submit(OPEN_CHANNEL, read, show, task="Recovering")
