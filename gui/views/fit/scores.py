"""How good the fit is, in a few numbers under the equation."""

from dataclasses import dataclass

from PySide6.QtCore import QEvent, QRectF, Qt
from PySide6.QtGui import QColor, QFontMetricsF, QHelpEvent, QPainter, QPaintEvent
from PySide6.QtWidgets import QSizePolicy, QWidget

from core.model.estimate import Status
from core.model.result import Result
from core.present.round_off import without_rounding
from core.wording import number
from gui.widgets.basics import tooltip
from gui.widgets.look import Look

# Only R² can be negative.
_LOWEST_SHOWN = -999


@dataclass(frozen=True)
class _Score:
    name: str
    value: float | None
    tip: str
    # The name of a colour of the theme.
    colour: str = "text"


def _scores_of(result: Result, *, hidden: bool) -> list[_Score]:
    problem, objective = result.problem, result.problem.objective
    name, loss = objective.loss.mean_name, without_rounding(result.training_loss, problem)
    scores = [_Score(objective.loss.title(), loss, objective.loss.explanation)]
    if result.status is not Status.EXACT and not hidden:
        tip = f"The {name} of the exact fit, which a descent or a guess is aiming at."
        best = without_rounding(objective.best_loss, problem)
        scores.append(_Score("best possible", best, tip, "exact"))
    r2 = result.r2 and round(result.r2, 12)
    if problem.terms.intercept:
        tip = "The share of the target's variation that the model accounts for: 1 is perfect."
        scores.append(_Score("R²", r2, tip))
    else:
        tip = "Without an intercept, R² measures variation around zero, not the mean."
        scores.append(_Score("R² uncentred", r2, tip))
    if result.validation_loss is not None:
        tip = f"The {name} on the rows that were held out of the fit."
        held_out = without_rounding(result.validation_loss, problem)
        scores.append(_Score("validation", held_out, tip, "validation"))
    return scores


class Scores(QWidget):
    """Each number keeps its place while it changes."""

    def __init__(self, look: Look) -> None:
        super().__init__()
        self._look = look
        self.values: dict[str, str] = {}
        self._scores: dict[str, _Score] = {}
        self.setAccessibleName("Scores")
        self.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)

    def display(self, result: Result | None, *, hidden: bool) -> None:
        scores = _scores_of(result, hidden=hidden) if result else []
        steady = bool(result and result.steps)
        self._scores = {score.name: score for score in scores}
        self.values = {
            score.name: f"< {number(_LOWEST_SHOWN)}"
            if (score.value or 0) < _LOWEST_SHOWN
            else number(score.value, steady=steady)
            for score in scores
        }
        self.setAccessibleDescription(", ".join(" ".join(pair) for pair in self.values.items()))
        self.setFixedHeight(self._look.px(33))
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

    def _places(self) -> dict[str, QRectF]:
        small, large = (
            QFontMetricsF(self._look.font(11)),
            QFontMetricsF(self._look.font(14, bold=True)),
        )
        widths = [
            1 + max(small.horizontalAdvance(name), *map(large.horizontalAdvance, (text, "0.0000")))
            for name, text in self.values.items()
        ]
        spare = (self.width() - sum(widths)) / max(len(widths), 1)
        gap = min(max(spare, self._look.px(6)), self._look.px(20))
        places, x = {}, 0.0
        for name, width in zip(self.values, widths, strict=True):
            places[name] = QRectF(x, 0, min(width, self.width() - x), self.height())
            x += width + gap
        return places
