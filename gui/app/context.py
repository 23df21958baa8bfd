"""The context that every view receives, and the base class of views."""

import sys
from dataclasses import dataclass

from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QWidget

from gui.app.commands import Commands
from gui.app.player import Player
from gui.app.session import Session
from gui.features.files.controller import Files
from gui.widgets.look import Look


@dataclass(frozen=True)
class Context:
    session: Session
    look: Look
    player: Player
    files: Files
    commands: Commands
    # True for a copy of a view in a presentation or an export, which hides its controls.
    bare: bool = False
    # True on the stage, where a bare view keeps what a teacher must show or press.
    on_stage: bool = False


class View(QWidget):
    """Calls `refresh` when the snapshot, the look or a watched view key changes, if visible."""

    # Prefixes of the view keys that this view depends on.
    view_keys: tuple[str, ...] = ()

    def __init__(self, context: Context) -> None:
        super().__init__()
        self.context, self.session, self.look = context, context.session, context.look
        self._outdated = True
        self.session.snapshot_changed.connect(self.invalidate)
        self.session.view_changed.connect(self._view_changed)
        self.look.changed.connect(self.invalidate)

    def refresh(self) -> None:
        """Draw `self.session.snapshot`."""
        raise NotImplementedError

    def invalidate(self) -> None:
        self._outdated = not self.isVisible()
        if not self._outdated:
            self.refresh()

    def showEvent(self, event: QShowEvent) -> None:
        super().showEvent(event)
        if self._outdated:
            self._outdated = False
            try:
                self.refresh()
            except Exception as error:
                # PySide can crash on an exception that leaves an event handler.
                sys.excepthook(type(error), error, error.__traceback__)

    def _view_changed(self, key: str) -> None:
        if key.startswith(self.view_keys):
            self.invalidate()
