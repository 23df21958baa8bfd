"""One diagnostic plot: its title, its points and guides, and a line on what to look for."""

import numpy as np
from PySide6.QtCore import QPoint, QPointF, QRect, QRectF, Qt
from PySide6.QtGui import QColor, QFontMetricsF, QMouseEvent, QPainter
from PySide6.QtWidgets import QApplication, QRubberBand, QSizePolicy, QWidget

from core.arrays import Indices
from core.explain.checks import CheckPlot
from gui.context import Context
from gui.plots.canvas import Canvas
from gui.plots.cloud import Cloud
from gui.plots.painting import Layer, stroke
from gui.plots.rows import point_radius
from gui.widgets.basics import ElidedLabel, column, described, label, tooltip

# Labels keep clear of this many points; in a larger crowd the extremes stand alone anyway.
_MOST_AVOIDED = 300


class _Guides(Layer):
    """The curves, and the numbers of the most extreme rows."""

    def __init__(self, canvas: Canvas, plot: CheckPlot) -> None:
        super().__init__(canvas, z=2)
        self.plot, self.rows = plot, np.arange(0)

    def draw(self, painter: QPainter) -> None:
        look, plot, theme = self.look, self.plot, self.look.theme
        painter.setFont(look.font(11))
        taken: list[QRectF] = []
        for curve in plot.curves:
            points = self.pixels(curve.x, curve.y)
            pen = stroke(look, theme.muted, 1.2, dashed=True)
            pen = stroke(look, theme.fit, 2) if curve.is_trend else pen
            self.draw_lines(painter, pen, points[:-1], points[1:])
            if curve.label and len(seen := points[self.in_sight(points, 0)]):
                self._write(painter, curve.label, QPointF(*seen[-1]), theme.muted, taken)
        centres = self.pixels(plot.x[plot.labelled], plot.y[plot.labelled])
        for row, centre in zip(self.rows[plot.labelled], centres, strict=True):
            self._write(painter, f"{row + 1:,}", QPointF(*centre), theme.text, taken)

    def _write(
        self, painter: QPainter, text: str, beside: QPointF, colour: str, taken: list[QRectF]
    ) -> None:
        """On the side of the point where it stays inside the plot and covers least."""
        box = QRectF(QPointF(), QFontMetricsF(painter.font()).size(0, text))
        gap = point_radius(self.look, len(self.rows)) + self.look.px(3)
        across, down = gap + box.width() / 2, gap + box.height() / 3
        sides = [(across, 0), (-across, 0), (0, -down), (0, down)]
        sides += [(x, y) for x in (across, -across) for y in (-down, down)]
        places = [box.translated(beside + QPointF(*side) - box.center()) for side in sides]
        points = self.pixels(self.plot.x[:_MOST_AVOIDED], self.plot.y[:_MOST_AVOIDED])

        def clashes(place: QRectF) -> tuple[bool, bool, int]:
            offsets = np.abs(points - (place.center().x(), place.center().y()))
            covered = (offsets < (across - 2, down - 2)).all(axis=1).sum()
            is_outside = not self.boundingRect().contains(place)
            return is_outside, any(map(place.intersects, taken)), int(covered)

        place = min(places, key=clashes)
        taken.append(place)
        painter.setPen(QColor(colour))
        painter.drawText(place, Qt.AlignmentFlag.AlignCenter, text)


class _BandCanvas(Canvas):
    """Dragging draws a box that selects the rows inside it."""

    def __init__(self, context: Context, name: str) -> None:
        super().__init__(context.look, name)
        self._session = context.session
        self.cloud = Cloud(self, context.session)
        self.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Ignored)
        self.box.setMouseEnabled(False, False)
        self.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self._band = QRubberBand(QRubberBand.Shape.Rectangle, self)
        self._anchor: QPoint | None = None

    def mousePressEvent(self, event: QMouseEvent) -> None:
        is_left = event.button() == Qt.MouseButton.LeftButton
        self._anchor = event.position().toPoint() if is_left else None

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        if self._anchor is not None:
            place = event.position().toPoint()
            self._band.setGeometry(QRect(self._anchor, place).normalized())
            if (place - self._anchor).manhattanLength() >= QApplication.startDragDistance():
                self._band.show()

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        self._anchor = None
        if self._band.isHidden():
            return
        self._band.hide()
        cloud, area = self.cloud, QRectF(self._band.geometry())
        (left, top), (right, bottom) = (
            cloud.values(cloud.from_widget(corner))
            for corner in (area.topLeft(), area.bottomRight())
        )
        inside = (cloud.xs >= left) & (cloud.xs <= right) & (cloud.ys >= bottom) & (cloud.ys <= top)
        chosen = np.zeros(max(self._session.table.row_count, cloud.rows.max(initial=0) + 1), bool)
        chosen[cloud.rows[inside]] = True
        if event.modifiers() & Qt.KeyboardModifier.ControlModifier:
            chosen[self._session.selection] = True
        self._session.select(np.flatnonzero(chosen))


class CheckPanel(QWidget):
    def __init__(self, context: Context, plot: CheckPlot) -> None:
        super().__init__()
        self._look = context.look
        self.canvas = described(_BandCanvas(context, plot.title), plot.title)
        self.canvas.setAccessibleDescription(plot.tip)
        self.cloud = self.canvas.cloud
        self._guides = _Guides(self.canvas, plot)
        title = ElidedLabel(plot.title, "heading")
        title.setToolTip(tooltip(plot.tip))
        self.advice = label(role="muted", wrap=True)
        self.advice.setToolTip(tooltip(plot.tip))
        self.advice.setAlignment(Qt.AlignmentFlag.AlignTop)
        self.setLayout(column(title, self.advice, (self.canvas, 1000), None, spacing=1))
        self._shows_advice = not context.bare

    @property
    def plot(self) -> CheckPlot:
        return self._guides.plot

    def show_plot(self, plot: CheckPlot, rows: Indices) -> None:
        self._guides.plot, self._guides.rows = plot, rows
        self.advice.setText(plot.why_empty or plot.advice)
        self.advice.setVisible(self._shows_advice or bool(plot.why_empty))
        self.canvas.setVisible(not plot.why_empty)
        self.canvas.set_titles(plot.x_title, plot.y_title)
        self.canvas.box.setRange(xRange=plot.x_range, yRange=plot.y_range, padding=0)
        self.cloud.set_points(plot.x, plot.y, rows[:0] if plot.why_empty else rows)
        self._guides.update()
