"""How good the fit is, in a few numbers under the equation."""

from PySide6.QtCore import QEvent, QRectF, Qt
from PySide6.QtGui import QColor, QFontMetricsF, QHelpEvent, QPainter, QPaintEvent
from PySide6.QtWidgets import QSizePolicy, QWidget

from core.model.estimate import Status
from core.model.result import Result
from core.present.measures import MEASURES
from core.present.round_off import without_rounding
from core.wording import number
from gui.widgets.basics import tooltip
from gui.widgets.look import Look

_TIPS = {
    "MSE": MEASURES["mse"].description,
    "best possible": "The MSE of the exact fit, which a descent or a guess is aiming at.",
    "R²": "The share of the target's variation that the model accounts for: 1 is perfect.",
    "R² uncentred": "Without an intercept, R² measures variation around zero, not the mean.",
    "validation": "The MSE on the rows that were held out of the fit.",
}


class Scores(QWidget):
    """Each number keeps its place while it changes."""

    def __init__(self, look: Look) -> None:
        super().__init__()
        self._look = look
        self.values: dict[str, str] = {}
        self.setAccessibleName("Scores")
        self.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)

    def display(self, result: Result | None, *, hidden: bool) -> None:
        numbers: dict[str, float | None] = {}
        if result:
            numbers["MSE"] = without_rounding(result.mse, result.problem)
            if result.status is not Status.EXACT and not hidden:
                best = result.problem.minimum.mse
                numbers["best possible"] = without_rounding(best, result.problem)
            name = "R²" if result.problem.terms.intercept else "R² uncentred"
            numbers[name] = result.r2 and round(result.r2, 12)
            if result.validation_mse is not None:
                numbers["validation"] = without_rounding(result.validation_mse, result.problem)
        steady = bool(result and result.steps)
        self.values = {key: number(value, steady=steady) for key, value in numbers.items()}
        if result and (result.r2 or 0) < -999:
            self.values[name] = f"< {number(-999)}"
        self.setAccessibleDescription(", ".join(" ".join(pair) for pair in self.values.items()))
        self.setFixedHeight(self._look.px(33))
        self.update()

    def event(self, event: QEvent) -> bool:
        if event.type() == QEvent.Type.ToolTip and isinstance(event, QHelpEvent):
            names = (name for name, place in self._places().items() if place.contains(event.pos()))
            self.setToolTip(tooltip(_TIPS.get(next(names, ""), "")))
        return super().event(event)

    def paintEvent(self, event: QPaintEvent) -> None:
        look, theme = self._look, self._look.theme
        colours = {"best possible": theme.exact, "validation": theme.validation}
        with QPainter(self) as painter:
            for name, place in self._places().items():
                for text, font, colour, edge in (
                    (name, look.font(11), theme.muted, Qt.AlignmentFlag.AlignTop),
                    (
                        self.values[name],
                        look.font(14, bold=True),
                        colours.get(name, theme.text),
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
