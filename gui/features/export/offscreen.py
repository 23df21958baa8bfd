"""Renders copies of the views offscreen, on a copy of the session."""

from collections.abc import Callable
from dataclasses import replace
from typing import Self, TypeVar

from PySide6.QtCore import QCoreApplication, QEvent, QSize, Qt
from PySide6.QtGui import QColor, QFont, QPen
from PySide6.QtWidgets import QLayout, QWidget
from shiboken6 import isValid

from core.errors import SpringlineError
from core.project.analysis import FitSnapshot
from core.solvers.plan import THE_END
from gui.app.appearance import apply_look
from gui.app.context import Context
from gui.app.player import Player
from gui.app.session import Session
from gui.app.worker import ScopedWorker, Steps
from gui.features.export.drawing import Drawing
from gui.views.common.equation import Equation
from gui.widgets.look import Look

Value = TypeVar("Value")
_MARGIN = 10
# A drawing grows where its equation would take more than this share of its height.
_EQUATION_SHARE = 0.25


class _ScalableLook(Look):
    """Non-cosmetic pens and unhinted fonts, which scale to any resolution."""

    def pen(
        self, colour: str | QColor, width: float = 1.0, style: Qt.PenStyle = Qt.PenStyle.SolidLine
    ) -> QPen:
        pen = super().pen(colour, width, style)
        pen.setCosmetic(False)
        return pen

    def font(self, size: float = 12, *, bold: bool = False) -> QFont:
        font = super().font(size, bold=bold)
        font.setHintingPreference(QFont.HintingPreference.PreferNoHinting)
        return font


def _equations(widget: QWidget) -> list[Equation]:
    return [each for each in widget.findChildren(Equation) if each.isVisible()]


class OffscreenRenderer:
    """A context manager whose changes do not affect the user's session."""

    def __init__(self, context: Context, theme: str = "light", zoom: float = 1.0) -> None:
        original = context.session
        self.session = session = Session()
        session.worker = ScopedWorker(original.worker, session)
        session.document, session.snapshot = original.document, original.snapshot
        self.look = _ScalableLook(theme, zoom, session)
        player = Player(session)
        player.furthest = context.player.furthest
        self.context = replace(context, session=session, look=self.look, player=player, bare=True)
        # Each widget that is shown, with the size that was asked for.
        self._widgets: dict[QWidget, QSize] = {}

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.session.worker.close()
        for part in filter(isValid, (*self._widgets, self.session)):
            part.deleteLater()

    def show_offscreen(self, layout: QLayout, size: QSize) -> QWidget:
        """A top-level widget that counts as visible but is not shown on screen."""
        widget = QWidget()
        widget.setAttribute(Qt.WidgetAttribute.WA_DontShowOnScreen)
        widget.setAttribute(Qt.WidgetAttribute.WA_ShowWithoutActivating)
        widget.setAttribute(Qt.WidgetAttribute.WA_QuitOnClose, False)
        apply_look(widget, self.look)
        layout.setContentsMargins(*[self.look.px(_MARGIN)] * 4)
        layout.setSizeConstraint(QLayout.SizeConstraint.SetNoConstraint)
        widget.setLayout(layout)
        widget.resize(size)
        self._widgets[widget] = size
        widget.show()
        for equation in widget.findChildren(Equation):
            equation.show_whole()
        self._make_room(widget)
        return widget

    def _make_room(self, widget: QWidget) -> None:
        size = self._widgets[widget]
        needed = sum(each.height() for each in _equations(widget))
        widget.resize(size + QSize(0, max(needed - round(_EQUATION_SHARE * size.height()), 0)))

    def wait_until_idle(self) -> Steps[None]:
        """Wait until the views' jobs have finished and their layouts are up to date."""
        idle_passes = 0
        while idle_passes < 2:
            yield None
            QCoreApplication.sendPostedEvents(None, QEvent.Type.LayoutRequest)
            idle_passes = 0 if self.session.worker.is_busy() else idle_passes + 1

    def draw(self, widget: QWidget) -> Steps[Drawing]:
        yield from self.wait_until_idle()
        self._make_room(widget)
        # Paint twice: an axis measures its width while painting, which changes the layout.
        Drawing.of_widget(widget, self.look.theme.card)
        yield from self.wait_until_idle()
        drawing = Drawing.of_widget(widget, self.look.theme.card)
        omitted = (each.text for each in _equations(widget) if each.arrangement.is_left_out)
        return replace(drawing, omitted_equation=next(omitted, ""))

    def compute(self, job: Callable[[], Value]) -> Steps[Value]:
        """Run `job` on a worker thread and return its result."""
        results: list[Value] = []
        errors: list[SpringlineError] = []
        self.session.worker.submit("compute", job, results.append, errors.append)
        yield from self.wait_until_idle()
        if not results:
            raise errors[0] if errors else SpringlineError("The export could not be finished.")
        return results[0]

    def completed(self) -> Steps[FitSnapshot]:
        """The current snapshot. A run at step 0 is first trained to its end."""
        snapshot = self.session.snapshot
        if snapshot.error:
            raise snapshot.error
        if snapshot.training_state and not snapshot.training_state.step:
            return (yield from self.go_to(THE_END))
        return snapshot

    def go_to(self, step: int) -> Steps[FitSnapshot]:
        self.session.adjust(step=step)
        yield from self.wait_until_idle()
        if error := self.session.snapshot.error:
            raise error
        return self.session.snapshot
