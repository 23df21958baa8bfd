"""Where pictures are made: second copies of the views, on a still copy of the session."""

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
from gui.app.appearance import dress
from gui.app.context import Context
from gui.app.player import Player
from gui.app.session import Session
from gui.app.worker import ScopedWorker, Steps
from gui.features.export.drawing import Drawing
from gui.widgets.look import Look

Value = TypeVar("Value")
_MARGIN = 10


class _ScalableLook(Look):
    """Lines and letters keep their proportions at any resolution."""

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


class Studio:
    """Nothing done here reaches the user's session. Use it in a `with` block."""

    def __init__(self, context: Context, theme: str = "light", zoom: float = 1.0) -> None:
        original = context.session
        self.session = session = Session()
        session.worker = ScopedWorker(original.worker, session)
        session.document, session.snapshot = original.document, original.snapshot
        self.look = _ScalableLook(theme, zoom, session)
        player = Player(session)
        player.furthest = context.player.furthest
        self.context = replace(context, session=session, look=self.look, player=player, bare=True)
        self._sheets: list[QWidget] = []

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.session.worker.close()
        for part in filter(isValid, (*self._sheets, self.session)):
            part.deleteLater()

    def hang(self, layout: QLayout, size: QSize) -> QWidget:
        """A sheet whose views take themselves for visible, though no screen shows them."""
        sheet = QWidget()
        sheet.setAttribute(Qt.WidgetAttribute.WA_DontShowOnScreen)
        sheet.setAttribute(Qt.WidgetAttribute.WA_ShowWithoutActivating)
        sheet.setAttribute(Qt.WidgetAttribute.WA_QuitOnClose, False)
        dress(sheet, self.look)
        layout.setContentsMargins(*[self.look.px(_MARGIN)] * 4)
        layout.setSizeConstraint(QLayout.SizeConstraint.SetNoConstraint)
        sheet.setLayout(layout)
        sheet.resize(size)
        self._sheets.append(sheet)
        sheet.show()
        return sheet

    def settle(self) -> Steps[None]:
        """Wait until the views have all that they asked for, and have been laid out."""
        quiet = 0
        while quiet < 2:
            yield None
            QCoreApplication.sendPostedEvents(None, QEvent.Type.LayoutRequest)
            quiet = 0 if self.session.worker.is_busy() else quiet + 1

    def draw(self, sheet: QWidget) -> Steps[Drawing]:
        yield from self.settle()
        # Axes find their width only as they paint, and the plots then move to make room.
        Drawing.of_widget(sheet, self.look.theme.card)
        yield from self.settle()
        return Drawing.of_widget(sheet, self.look.theme.card)

    def compute(self, job: Callable[[], Value]) -> Steps[Value]:
        """The answer of `job`, which runs on the worker."""
        answers: list[Value] = []
        errors: list[SpringlineError] = []
        self.session.worker.submit("compute", job, answers.append, errors.append)
        yield from self.settle()
        if not answers:
            raise errors[0] if errors else SpringlineError("The export could not be finished.")
        return answers[0]

    def completed(self) -> Steps[FitSnapshot]:
        """The fit on show, except that a run which has not begun is taken to its end."""
        snapshot = self.session.snapshot
        if snapshot.error:
            raise snapshot.error
        if snapshot.training_state and not snapshot.training_state.step:
            return (yield from self.go_to(THE_END))
        return snapshot

    def go_to(self, step: int) -> Steps[FitSnapshot]:
        self.session.adjust(step=step)
        yield from self.settle()
        if error := self.session.snapshot.error:
            raise error
        return self.session.snapshot
