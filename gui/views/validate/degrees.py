"""Training and validation error against degree. A click or an arrow key takes a degree."""

import numpy as np
from PySide6.QtCore import QPointF, QRectF, QSize, Qt, Signal
from PySide6.QtGui import QKeyEvent, QMouseEvent, QPainter, QPen

from core.arrays import Floats
from core.model.design.rows import RowState
from core.model.selection.degrees import DegreeCurve
from core.present.tables.validation import degree_title
from gui.plotting.canvas import Canvas
from gui.plotting.painting import Layer, stroke
from gui.plotting.rows import row_marker, selection_marker
from gui.widgets.look import Look, translucent

# Errors that span more than this ratio get a logarithmic axis, of at most this many decades.
_WIDE, _DECADES = 12, 12
# Errors beyond this multiple of degree 1's run off the top, or they would flatten all the others.
_FAR_WORSE = 100
_STEPS = {Qt.Key.Key_Left.value: -1, Qt.Key.Key_Right.value: 1}


def curve_pens(look: Look) -> tuple[QPen, QPen]:
    """For training and for validation."""
    return stroke(look, look.theme.data, 2), stroke(look, look.theme.validation, 2, dashed=True)


class _Curves(Layer):
    def __init__(self, canvas: Canvas) -> None:
        super().__init__(canvas)
        # One line for training and one for validation, in the axis's units.
        self.heights: Floats = np.empty((2, 0))
        self.recommended = 0
        self.current: int | None = None

    def draw(self, painter: QPainter) -> None:
        look, degrees = self.look, np.arange(1.0, self.heights.shape[1] + 1)
        if not len(degrees):
            return
        if self.current is not None and self.current <= len(degrees):
            left, right = self.pixels(self.current + np.array([-0.4, 0.4]), np.zeros(2))[:, 0]
            band = QRectF(left, 0, right - left, self.box.height())
            painter.fillRect(band, translucent(look.theme.fit, 0.25 if look.theme.dark else 0.13))
            painter.setPen(look.theme.text)
            painter.setFont(look.font())
            wide = painter.fontMetrics().horizontalAdvance("in use")
            start = min(max(band.center().x() - wide / 2, 2), self.box.width() - wide)
            painter.drawText(QPointF(start, look.px(13)), "in use")
        states = (RowState.TRAINING, RowState.VALIDATION)
        for heights, pen, state in zip(self.heights, curve_pens(look), states, strict=True):
            points = self.pixels(degrees, heights)
            self.draw_lines(painter, pen, points[:-1], points[1:])
            row_marker(look, state, 150).draw(painter, points[self.in_view(points, 0)])
        selection_marker(look, 150).draw(painter, points[degrees == self.recommended])


class DegreePlot(Canvas):
    degree_chosen = Signal(int)

    def __init__(self, look: Look) -> None:
        super().__init__(look, "Error against degree")
        self.setAccessibleDescription("Click a degree, or press Left and Right, to use it.")
        self.box.setMouseEnabled(False, False)
        self.curve: DegreeCurve | None = None
        self.layer = _Curves(self)
        self.viewport().setCursor(Qt.CursorShape.PointingHandCursor)

    def sizeHint(self) -> QSize:
        """The least that can be read: a scrolling page gives each part its hint, or more."""
        return QSize(0, self.look.px(124))

    def show_curve(self, curve: DegreeCurve, current: int | None, *, advises: bool = True) -> None:
        layer, self.curve = self.layer, curve
        layer.current, layer.recommended = current, curve.recommended if advises else 0
        errors = np.array([curve.training, curve.validation])
        top = float(errors[np.isfinite(errors)].max(initial=0))
        top = min(top, _FAR_WORSE * float(errors[:, 0].max())) or 1.0
        is_log = bool(top > _WIDE * errors[1].min() and errors.max() > 0)
        errors = np.clip(errors, top / 10**_DECADES, 1e300)
        layer.heights = np.log10(errors) if is_log else errors
        low, high = layer.heights.min(), np.log10(top) if is_log else top
        if not is_log:
            # Differences too small to matter must not fill the plot.
            low = min(low, 0.8 * top)
        self.axes["left"].set_kind(log=is_log)
        marked = curve.degrees[:: 1 + (len(curve.degrees) > 12)]
        self.axes["bottom"].setTicks([[(degree, str(degree)) for degree in marked]])
        self.set_titles(degree_title(curve), curve.loss.title() + " (log scale)" * is_log)
        margin = 0.08 * (high - low)
        self.box.setRange(
            xRange=(0.5, errors.shape[1] + 0.5),
            yRange=(low - margin if is_log else max(low - margin, 0), high + 4 * margin),
            padding=0,
        )
        layer.update()

    def mousePressEvent(self, event: QMouseEvent) -> None:
        if event.button() is Qt.MouseButton.LeftButton:
            self._choose(round(self.layer.values(self.layer.from_widget(event.position()))[0]))

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() in _STEPS:
            self._choose((self.layer.current or 1) + _STEPS[event.key()])
        else:
            event.ignore()

    def _choose(self, degree: int) -> None:
        if self.curve and degree in self.curve.degrees:
            self.degree_chosen.emit(degree)
