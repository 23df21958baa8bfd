"""What a clicker's two buttons do: page through the visible text, then step through a descent."""

from PySide6.QtCore import QObject

from gui.app.context import Context
from gui.views.working.page import PageView
from gui.views.working.steps import StepsView


class Clicker(QObject):
    def __init__(self, context: Context, stage: QObject) -> None:
        super().__init__(stage)
        self._session, self._player, self._stage = context.session, context.player, stage
        self._commands = context.commands
        # The exact solver that was in use before a press began a descent.
        self._exact_solver: str | None = None
        self._session.opened.connect(self._forget)

    def turn(self, way: int, reader: PageView | None) -> None:
        """`reader` is the visible text, if there is one."""
        if reader and not self._player.is_playing and reader.turn(way):
            return
        if reader and not self._session.document.settings.descends:
            if way > 0:
                self._reveal()
        elif way > 0:
            self._step_on(reader)
        else:
            self._step_back(reader)

    def _reveal(self) -> None:
        steps = self._stage.findChild(StepsView)
        if steps and steps.isVisible() and not steps.advance():
            self._session.announced.emit("That is the whole working. H starts a descent by hand.")

    def _step_on(self, reader: PageView | None) -> None:
        document, player = self._session.document, self._player
        if not document.settings.descends and document.guess is None:
            self._exact_solver = document.settings.solver
        # Step 0 has already shown the working of step 1.
        if reader and player.step and not player.at_end:
            reader.rewind()
        self._commands["step"].trigger()

    def _step_back(self, reader: PageView | None) -> None:
        player = self._player
        if self._session.document.settings.descends and not player.step and self._exact_solver:
            player.choose_solver(self._exact_solver)
            self._forget()
            return
        # Back from the top of a step is the last page of the one before.
        while reader and player.step > 1 and reader.turn(1):
            pass
        self._commands["back"].trigger()

    def _forget(self) -> None:
        self._exact_solver = None
