"""One diagnostic plot: its title, points, reference curves and advice."""

import numpy as np
from PySide6.QtCore import QPoint, QPointF, QRect, QRectF, Qt
from PySide6.QtGui import QColor, QFocusEvent, QFontMetricsF, QKeyEvent, QMouseEvent, QPainter
from PySide6.QtWidgets import QApplication, QRubberBand, QSizePolicy, QWidget

from core.arrays import Floats, Indices
from core.model.statistics.binned import BinnedResiduals
from core.present.plots.checks import CheckPlot
from gui.app.context import Context
from gui.plotting.band import BAND_KEYS, KeyBand
from gui.plotting.canvas import Canvas
from gui.plotting.cloud import Cloud
from gui.plotting.density import MAX_MARKERS
from gui.plotting.painting import Layer, stroke
from gui.plotting.rows import point_radius
from gui.plotting.scales import Scale
from gui.widgets.basics import ElidedLabel, column, label, tooltip
from gui.widgets.keys import ARROWS
from gui.widgets.look import translucent

# Labels avoid only this many points. In larger data the extreme points are isolated anyway.
_MAX_AVOIDED = MAX_MARKERS
_MOST_RINGS = 50
_SIDES = np.array([(1, 0), (-1, 0), (0, -1), (0, 1), (1, -1), (1, 1), (-1, -1), (-1, 1)])


class _Annotations(Layer):
    """Draws the reference curves, and labels the most extreme rows."""

    def __init__(self, canvas: Canvas, plot: CheckPlot) -> None:
        super().__init__(canvas, z=2)
        self.plot, self.rows = plot, np.arange(0)

    def draw(self, painter: QPainter) -> None:
        look, plot, theme = self.look, self.plot, self.look.theme
        painter.setFont(look.font(11))
        paths = [self.pixels(curve.x, curve.y) for curve in plot.curves]
        for curve, points in zip(plot.curves, paths, strict=True):
            pen = stroke(look, theme.muted, 1.2, dashed=True)
            pen = stroke(look, theme.fit, 2) if curve.is_trend else pen
            self.draw_lines(painter, pen, points[:-1], points[1:])
        if plot.bins:
            self._draw_bins(painter, plot.bins)
        occupied: list[QRectF] = []
        centres = self.pixels(plot.x[plot.labelled], plot.y[plot.labelled])
        for row, centre in zip(self.rows[plot.labelled], centres, strict=True):
            self._label_row(painter, f"{row + 1:,}", centre, occupied)
        for curve, points in zip(plot.curves, paths, strict=True):
            if curve.label and len(seen := points[self.in_view(points, 0)]):
                self._label_curve(painter, curve.label, seen[::-2], occupied)

    def _draw_bins(self, painter: QPainter, bins: BinnedResiduals) -> None:
        """A bin outside the band is filled, and one inside is hollow."""
        theme, radius = self.look.theme, 3.2 * self.look.zoom
        centres = self.pixels(bins.centres, bins.means)
        painter.save()
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        for centre, is_outside in zip(centres, np.abs(bins.means) > bins.margins, strict=True):
            painter.setPen(stroke(self.look, theme.fit if is_outside else theme.data, 1.6))
            painter.setBrush(QColor(theme.fit if is_outside else theme.card))
            painter.drawEllipse(QPointF(*centre), radius, radius)
        painter.restore()

    def _label_curve(
        self, painter: QPainter, text: str, along: Floats, occupied: list[QRectF]
    ) -> None:
        """Put the label on the curve, so that it cannot be taken for a neighbour's."""
        rect, covers = self._best_rect(painter, text, along, occupied)
        if not covers:
            occupied.append(rect.adjusted(-6, -2, 6, 2))
            painter.fillRect(rect, QColor(self.look.theme.card))
            painter.setPen(QColor(self.look.theme.muted))
            painter.drawText(rect, Qt.AlignmentFlag.AlignCenter, text)

    def _label_row(
        self, painter: QPainter, text: str, centre: Floats, occupied: list[QRectF]
    ) -> None:
        size = QFontMetricsF(painter.font()).size(0, text)
        gap = point_radius(self.look, len(self.rows)) + self.look.px(6)
        near = _SIDES * (gap + size.width() / 2, gap + size.height() / 2.5)
        # A horizontal leader line looks like a minus sign, so distant labels go above or below.
        far = near[_SIDES[:, 1] != 0] * (1, 2)
        rect, _ = self._best_rect(painter, text, centre + np.vstack([near, far]), occupied)
        if any(map(rect.intersects, occupied)):
            # Skip a label that would overlap another.
            return
        occupied.append(rect.adjusted(-4, 0, 4, 0))
        theme = self.look.theme
        line_end = np.array([rect.center().x(), np.clip(centre[1], rect.top(), rect.bottom())])
        if abs(line_end[1] - centre[1]) > gap:
            self.draw_lines(painter, stroke(self.look, theme.text), centre[None], line_end[None])
        painter.fillRect(rect, translucent(theme.card, 0.85))
        painter.setPen(QColor(theme.text))
        painter.drawText(rect, Qt.AlignmentFlag.AlignCenter, text)

    def _best_rect(
        self, painter: QPainter, text: str, centres: Floats, occupied: list[QRectF]
    ) -> tuple[QRectF, bool]:
        """The label rectangle at `centres` with the least overlap, and whether it overlaps."""
        box = QRectF(QPointF(), QFontMetricsF(painter.font()).size(0, text))
        half_size = np.array([box.width(), 0.7 * box.height()]) / 2
        half_size += point_radius(self.look, len(self.rows))
        points = self.pixels(self.plot.x[:_MAX_AVOIDED], self.plot.y[:_MAX_AVOIDED])
        covered = (np.abs(points - centres[:, None]) < half_size).all(axis=2).sum(axis=1)
        rects = [box.translated(QPointF(*centre) - box.center()) for centre in centres]
        overlaps = [
            (not self.boundingRect().contains(rect), any(map(rect.intersects, occupied)), amount)
            for rect, amount in zip(rects, covered.tolist(), strict=True)
        ]
        return rects[overlaps.index(min(overlaps))], any(min(overlaps))


class _RubberBandCanvas(Canvas):
    """A canvas with rubber-band selection of rows."""

    def __init__(self, context: Context, name: str) -> None:
        super().__init__(context.look, name)
        self._session = context.session
        self.cloud = Cloud(self, context.session)
        self.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Ignored)
        self.box.setMouseEnabled(False, False)
        self._key_band = KeyBand()
        self._band = QRubberBand(QRubberBand.Shape.Rectangle, self)
        self._anchor: QPoint | None = None

    def mousePressEvent(self, event: QMouseEvent) -> None:
        self._band.hide()
        is_left = event.button() == Qt.MouseButton.LeftButton
        self._anchor = event.position().toPoint() if is_left else None

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        if self._anchor is not None:
            rect = event.position().toPoint()
            self._band.setGeometry(QRect(self._anchor, rect).normalized())
            if (rect - self._anchor).manhattanLength() >= QApplication.startDragDistance():
                self._band.show()

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        self._anchor = None
        if self._band.isHidden():
            return
        self._band.hide()
        self._select_band(adds=bool(event.modifiers() & Qt.KeyboardModifier.ControlModifier))

    def keyPressEvent(self, event: QKeyEvent) -> None:
        self._band.hide()
        if self._key_band.follow(event):
            self._band.setGeometry(
                self._key_band.within(self.box.sceneBoundingRect()).toAlignedRect()
            )
            self._band.show()
            self._select_band(adds=False)
        elif way := ARROWS.get(event.key(), (0, 0))[0]:
            self.cloud.select_neighbour(way)
        elif event.key() == Qt.Key.Key_Escape and len(self._session.selection):
            self._session.select([])
        else:
            event.ignore()

    def focusOutEvent(self, event: QFocusEvent) -> None:
        super().focusOutEvent(event)
        self._band.hide()

    def _select_band(self, *, adds: bool) -> None:
        cloud, area = self.cloud, QRectF(self._band.geometry())
        (left, top), (right, bottom) = (
            cloud.values(cloud.from_widget(corner))
            for corner in (area.topLeft(), area.bottomRight())
        )
        inside = (cloud.xs >= left) & (cloud.xs <= right) & (cloud.ys >= bottom) & (cloud.ys <= top)
        chosen = np.zeros(max(self._session.table.row_count, cloud.rows.max(initial=0) + 1), bool)
        chosen[cloud.rows[inside]] = True
        if adds:
            chosen[self._session.selection] = True
        self._session.select(np.flatnonzero(chosen))


class CheckPanel(QWidget):
    def __init__(self, context: Context, plot: CheckPlot) -> None:
        super().__init__()
        self._look = context.look
        self.canvas = _RubberBandCanvas(context, plot.title)
        self.cloud = self.canvas.cloud
        self._annotations = _Annotations(self.canvas, plot)
        self._title = ElidedLabel(plot.title, "heading")
        self.advice = label(role="muted", wrap=True)
        self.advice.setAlignment(Qt.AlignmentFlag.AlignTop)
        self.setLayout(column(self._title, self.advice, (self.canvas, 1000), None, spacing=1))
        self._shows_advice = not context.bare
        self.canvas.box.sigResized.connect(self._label_axis)

    @property
    def plot(self) -> CheckPlot:
        return self._annotations.plot

    def show_plot(self, plot: CheckPlot, rows: Indices, outliers: Indices) -> None:
        """`rows` and `outliers` are rows of the table, the farthest outlier first."""
        self._title.setText(plot.title)
        self.canvas.setAccessibleName(plot.title)
        self.canvas.setAccessibleDescription(f"{plot.tip} {BAND_KEYS}")
        for each in (self._title, self.advice):
            each.setToolTip(tooltip(plot.tip))
        self._annotations.plot, self._annotations.rows = plot, rows
        self.advice.setText(plot.why_empty or plot.advice)
        self.advice.setVisible(self._shows_advice or bool(plot.why_empty))
        self.canvas.setVisible(not plot.why_empty)
        self.canvas.set_titles(plot.x_title, plot.y_title)
        self.canvas.box.setRange(xRange=plot.x_range, yRange=plot.y_range, padding=0)
        self.cloud.set_points(plot.x, plot.y, rows[: len(plot.x)])
        self.cloud.set_highlight(np.sort(outliers[:_MOST_RINGS]))
        self._annotations.update()
        self._label_axis()

    def _label_axis(self) -> None:
        plot, ticks = self.plot, None
        if plot.x_is_date or plot.x_levels:
            scale = Scale(plot.x_title, *plot.x_range, plot.x_is_date, plot.x_levels)
            width = self.canvas.box.width()
            found = scale.ticks(width / self._look.px(110))
            metrics, room = QFontMetricsF(self._look.font()), 0.95 * width / max(len(found), 1)
            elide = Qt.TextElideMode.ElideRight
            ticks = [[(place, metrics.elidedText(text, elide, room)) for place, text in found]]
        self.canvas.axes["bottom"].setTicks(ticks)
