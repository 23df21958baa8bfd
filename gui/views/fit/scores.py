"""How good the fit is, in a few numbers beside the equation."""

from dataclasses import replace
from functools import partial

from PySide6.QtCore import QEvent, QRectF, QSize, Qt
from PySide6.QtGui import QColor, QFontMetricsF, QHelpEvent, QPainter, QPaintEvent
from PySide6.QtWidgets import QSizePolicy, QWidget

from core.model.result import Result
from core.present.headline import Score, accuracy_score, scores_of
from core.present.measures import without_jargon
from core.project.sources.samples import PLAYBACK_FOLDED
from core.wording import number, percent
from gui.app.session import Session
from gui.views.common.latest import Latest
from gui.widgets.basics import tooltip
from gui.widgets.look import Look

# Only R² can be negative.
_LOWEST_SHOWN = -999
# Up to this many numbers, a pass over the rows takes about a millisecond.
_QUICK_CELLS = 100_000
_GAP = 20


class Scores(QWidget):
    """Each number keeps its place while it changes."""

    def __init__(self, session: Session, look: Look) -> None:
        super().__init__()
        self._session, self._look = session, look
        self.values: dict[str, str] = {}
        self._scores: dict[str, Score] = {}
        self._result: Result | None = None
        self._accuracy = Latest[Score](self, session.worker, None)
        self._accuracy.changed.connect(self._show)
        self.setAccessibleName("Scores")
        self.setSizePolicy(QSizePolicy.Policy.Preferred, QSizePolicy.Policy.Fixed)

    def display(self, result: Result | None) -> None:
        before, self._result = self._result, result
        if not (result and before and result.problem is before.problem):
            self._accuracy.clear()
        if result and result.problem.terms.classes:
            is_quick = len(result.problem.design.training) * len(result.terms) <= _QUICK_CELLS
            job = partial(accuracy_score, result)
            self._accuracy.want(result, job, quick=is_quick, keep_running=True)
        self._show()

    def sizeHint(self) -> QSize:
        width = sum(self._widths()) + self._look.px(_GAP) * max(len(self.values) - 1, 0)
        return QSize(round(width) + 1, self._look.px(33))

    def minimumSizeHint(self) -> QSize:
        return QSize(0, self._look.px(33))

    def _show(self) -> None:
        result, session, before = self._result, self._session, self.sizeHint()
        scores: list[Score] = []
        if result:
            hidden, in_units = session.answer_hidden, session.is_own_data
            scores = scores_of(result, answer_hidden=hidden, in_units=in_units)
            if result.problem.terms.classes:
                scores.append(self._accuracy.value or Score("Accuracy", None, "Working…"))
        if session.view(PLAYBACK_FOLDED, False):
            # The first screen has the loss alone. A guess also has the best loss to aim at.
            is_guess = bool(result and result.is_guess)
            is_pasted_over = session.document.reading is not None
            scores = [
                replace(score, name=without_jargon(score.name))
                for index, score in enumerate(scores)
                if index == 0 or is_pasted_over or (is_guess and score.colour == "exact")
            ]
        self._scores = {score.name: score for score in scores}
        self.values = {s.name: _text(s, steady=bool(result and result.steps)) for s in scores}
        self.setAccessibleDescription(", ".join(" ".join(pair) for pair in self.values.items()))
        self.setFixedHeight(self._look.px(33))
        if self.sizeHint() != before:
            self.updateGeometry()
        self.update()

    def event(self, event: QEvent) -> bool:
        if event.type() == QEvent.Type.ToolTip and isinstance(event, QHelpEvent):
            names = (name for name, place in self._places().items() if place.contains(event.pos()))
            self.setToolTip(tooltip(next((self._scores[name].tip for name in names), "")))
        return super().event(event)

    def paintEvent(self, event: QPaintEvent) -> None:
        look, theme = self._look, self._look.theme
        with QPainter(self) as painter:
            for name, place in self._places().items():
                for text, font, colour, edge in (
                    (name, look.font(11), theme.muted, Qt.AlignmentFlag.AlignTop),
                    (
                        self.values[name],
                        look.font(14, bold=True),
                        getattr(theme, self._scores[name].colour),
                        Qt.AlignmentFlag.AlignBottom,
                    ),
                ):
                    cut = Qt.TextElideMode.ElideRight
                    painter.setFont(font)
                    painter.setPen(QColor(colour))
                    painter.drawText(
                        place, edge, QFontMetricsF(font).elidedText(text, cut, place.width())
                    )

    def _widths(self) -> list[float]:
        small, large = (
            QFontMetricsF(self._look.font(11)),
            QFontMetricsF(self._look.font(14, bold=True)),
        )
        return [
            1 + max(small.horizontalAdvance(name), *map(large.horizontalAdvance, (text, "0.0000")))
            for name, text in self.values.items()
        ]

    def _places(self) -> dict[str, QRectF]:
        widths = self._widths()
        spare = (self.width() - sum(widths)) / max(len(widths) - 1, 1)
        gap = min(max(spare, self._look.px(6)), self._look.px(_GAP))
        places, x = {}, 0.0
        for name, width in zip(self.values, widths, strict=True):
            places[name] = QRectF(x, 0, min(width, self.width() - x), self.height())
            x += width + gap
        return places


def _text(score: Score, *, steady: bool) -> str:
    if score.is_share and score.value is not None:
        return percent(score.value)
    if (score.value or 0) < _LOWEST_SHOWN:
        return f"< {number(_LOWEST_SHOWN)}"
    return number(score.value, steady=steady)
