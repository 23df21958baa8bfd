"""The correlation map, which stands in for a scatter matrix of many columns."""

import math
from itertools import product

from PySide6.QtCore import QRectF, Qt
from PySide6.QtGui import QColor, QFontMetrics, QPainter, qGray

from core.present.plots.overview import Overview
from core.present.tables.description import correlation_text
from core.wording import MINUS
from gui.views.explore.grid import PairGrid, sign_colour
from gui.widgets.look import Look, blend

_LABEL_ROOM, _LABEL_GAP = 130, 6
# Narrower cells show one digit of r, and the narrowest only the sign of a negative one.
_ROOM_FOR_NUMBER, _ROOM_FOR_DIGIT = 30, 19
_MIDDLE_GREY = 125
_RIGHT = Qt.AlignmentFlag.AlignRight


def shade(look: Look, r: float) -> QColor:
    return blend(look.theme.card, sign_colour(look, r).name(), abs(r))


def _text(r: float, width: float) -> str:
    if width >= _ROOM_FOR_NUMBER:
        return correlation_text(r)
    if width < _ROOM_FOR_DIGIT:
        return MINUS * (r <= -0.05)
    return MINUS * (r <= -0.05) + (f"{abs(r):.1f}".removesuffix(".0").replace("0.", "."))


class CorrelationMap(PairGrid):
    def __init__(self, look: Look) -> None:
        super().__init__(look, "Correlation map")
        self._label = 0

    @property
    def names(self) -> tuple[str, ...]:
        return self.overview.mapped if self.overview else ()

    @property
    def area(self) -> QRectF:
        # A wide map can spare more for long names.
        room = max(self.look.px(_LABEL_ROOM + _LABEL_GAP), self.width() / 4)
        left = min(self._label, room, self.width() / 3)
        return QRectF(self.rect()).adjusted(left, 2, -2, -min(self._label, room, self.height() / 5))

    @property
    def gap(self) -> float:
        return 1

    def show_overview(self, overview: Overview, fitted: tuple[str, str] | None) -> None:
        metrics, px = QFontMetrics(self.look.font(11.5, bold=True)), self.look.px
        widest = max(map(metrics.horizontalAdvance, overview.mapped), default=0)
        self._label = widest + 2 + px(_LABEL_GAP)
        super().show_overview(overview, fitted)

    def draw(self, painter: QPainter, overview: Overview) -> None:
        look, theme, area, gap = self.look, self.look.theme, self.area, self.look.px(_LABEL_GAP)
        painter.setRenderHint(QPainter.RenderHint.Antialiasing, False)
        width = self.cell_rect((0, 0)).width()
        painter.setFont(look.font(12 if width > look.px(1.4 * _ROOM_FOR_NUMBER) else 10))
        for row, column in product(range(len(self.names)), repeat=2):
            rect, r = self.cell_rect((row, column)), float(overview.correlations[row, column])
            if row == column or math.isnan(r):
                painter.fillRect(rect, QColor(theme.hover))
                continue
            painter.fillRect(rect, colour := shade(look, r))
            painter.setPen(QColor("black" if qGray(colour.rgb()) > _MIDDLE_GREY else "white"))
            painter.drawText(rect, Qt.AlignmentFlag.AlignCenter, _text(r, width / look.zoom))
        for place, name in enumerate(self.names):
            rect = self.cell_rect((place, place))
            self.draw_name(
                painter, QRectF(0, rect.top(), area.left() - gap, rect.height()), name, _RIGHT
            )
            top = area.bottom() + gap
            below = QRectF(rect.left(), top, rect.width(), self.height() - top)
            self.draw_name(painter, below, name, _RIGHT, up=True)
