"""What a clicker's two buttons do: turn pages, reveal, and step through a lesson or a descent."""

from PySide6.QtCore import QObject
from PySide6.QtWidgets import QAbstractScrollArea, QGraphicsView, QWidget

from core.project.lessons.model import Control
from core.project.sources.lessons import lesson_after
from gui.app.context import Context
from gui.app.view_keys import FIT_TAB
from gui.features.presentation.guidance import Guidance
from gui.views.working.page import PageView

# The share of a screenful that a page turn moves. The rest stays in view, to read on from.
_PAGE = 0.85


def turn_page(view: QWidget, way: int) -> bool:
    """Scroll the largest part of `view` that scrolls. False if there is no more that way."""
    areas = [
        area
        for area in view.findChildren(QAbstractScrollArea)
        if area.isVisible() and not isinstance(area, QGraphicsView)
        if isinstance(area, PageView) or area.verticalScrollBar().isVisible()
    ]
    if not areas:
        return False
    area = max(areas, key=QWidget.height)
    if isinstance(area, PageView):
        return area.turn(way)
    bar = area.verticalScrollBar()
    before = bar.value()
    bar.setValue(before + way * max(1, round(_PAGE * bar.pageStep())))
    return bar.value() != before


class Clicker(QObject):
    def __init__(self, context: Context, guidance: Guidance) -> None:
        super().__init__(guidance)
        self._session, self._player, self._guidance = context.session, context.player, guidance
        self._commands = context.commands
        # The exact solver that was in use before a press began a descent.
        self._exact_solver: str | None = None
        self._session.opened.connect(self._forget)

    def turn(self, way: int, name: str, view: QWidget) -> None:
        """`view` is the stage's main one, and `name` its card's."""
        self._guidance.release()
        if self._session.lesson is None:
            self._turn_project(way, name, view)
        elif way > 0:
            self._lesson_on(name, view)
        elif not (self._turn_short(name, view, -1) or turn_page(self._guidance, -1)):
            self._lesson_back()

    def go(self, way: int) -> None:
        """Go straight to the lesson's next step, or the one before."""
        session = self._session
        if session.lesson and not session.go_to_step(session.document.progress.position + way):
            following = " Press ] for the next lesson." * bool(lesson_after(session.document))
            ends = f"That is the end of the lesson.{following}", "This is the first step."
            session.announced.emit(ends[way < 0])

    def _lesson_on(self, name: str, view: QWidget) -> None:
        """A question is answered before the view goes on, which might give the answer away."""
        session, step, player = self._session, self._session.lesson_step, self._player
        assert step is not None
        if (
            player.finish_outcome()
            or turn_page(self._guidance, 1)
            or (step.question and player.show_outcome())
            or self._turn_short(name, view, 1)
            # More samples would undo what an outcome has to show.
            or ((name == "working" or not step.outcome) and _advance(view))
            or player.show_outcome()
        ):
            return
        descends = session.document.settings.descends
        is_waiting = descends and not (player.step or player.is_playing or player.at_end)
        if is_waiting and Control.PLAYBACK in step.controls:
            player.play()
        else:
            self.go(1)

    def _lesson_back(self) -> None:
        if self._session.document.progress.shows_outcome:
            self._session.restart_step()
        else:
            self.go(-1)

    @staticmethod
    def _turn_short(name: str, view: QWidget, way: int) -> bool:
        """A table can be too long to page through on the way to the next step."""
        return name != "table" and turn_page(view, way)

    def _turn_project(self, way: int, name: str, view: QWidget) -> None:
        descends, is_playing = self._session.document.settings.descends, self._player.is_playing
        # Notes are read once, so during a descent the buttons keep to its steps.
        if not (descends and self._player.step) and turn_page(self._guidance, way):
            return
        if (not is_playing and turn_page(view, way)) or (way > 0 and _advance(view)):
            return
        reader = next((each for each in view.findChildren(PageView) if each.isVisible()), None)
        if descends or name in (FIT_TAB, "loss", "landscape") or (name == "working" and not reader):
            (self._step_on if way > 0 else self._step_back)(reader)
        elif reader and way > 0:
            self._session.announced.emit(
                "That is the end of the working. Press H to descend by hand."
            )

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


def _advance(view: QWidget) -> bool:
    """A view with more to reveal has a method `advance`, which returns False when it is done."""
    return bool((advance := getattr(view, "advance", None)) and advance())
