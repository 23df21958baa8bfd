"""Draws a neuron: inputs on the left, then the sum, the activation and the output."""

import math

from PySide6.QtCore import QPointF, QRectF, Qt, QVariantAnimation, Signal
from PySide6.QtGui import QColor, QFontMetrics, QPainter, QPainterPath, QPaintEvent, QResizeEvent
from PySide6.QtWidgets import QWidget

from core.present.glossary import meaning
from core.present.working.neuron import Neuron, Wire, activation_curve
from core.wording import number
from gui.widgets.basics import described
from gui.widgets.look import Look, blend, translucent

# Lengths at normal zoom.
_NODE_WIDTH, _NODE_HEIGHT, _RADIUS, _LEAST_PITCH, _MOST_PITCH = 78, 42, 36, 48, 150
_TITLE_HEIGHT, _WEIGHT_WIDTH = 22, 125
# In less width, the sum, activation and output move to a band of their own below the inputs.
_WIDTH_FOR_A_LINE, _BAND_HEIGHT = 455, 84
# In less height, the target and the error are written in the title instead of drawn.
_HEIGHT_FOR_THE_ERROR = 240
_PULSE_MILLISECONDS = 900


class Diagram(QWidget):
    # Another number of wires now fits.
    room_changed = Signal()

    def __init__(self, look: Look) -> None:
        super().__init__()
        self._look = look
        self.neuron: Neuron | None = None
        self._hidden = False
        self._pulse = QVariantAnimation(self)
        self._pulse.setStartValue(0.0)
        self._pulse.setEndValue(1.0)
        self._pulse.setDuration(_PULSE_MILLISECONDS)
        self._pulse.valueChanged.connect(self._advance)
        tip = f"A neuron adds up its weighted inputs. Activation: {meaning('Activation').lower()}"
        described(self, "Neuron diagram", tip)

    @property
    def most_wires(self) -> int:
        width, height = self.width() / self._look.zoom, self.height() / self._look.zoom
        room = height - _TITLE_HEIGHT - _BAND_HEIGHT * (width < _WIDTH_FOR_A_LINE)
        return min(9, max(3, int(room // _LEAST_PITCH)))

    def _scale(self, wires: int) -> float:
        """The look's zoom; more where a small model has room to spare, less if it cannot fit."""
        zoom, width, height = self._look.zoom, self.width(), self.height()
        least = _TITLE_HEIGHT + _LEAST_PITCH * max(wires, 2)
        in_line = min(width / (_WIDTH_FOR_A_LINE + 1), height / least)
        banded = min(width / 250, height / (least + _BAND_HEIGHT))
        roomy = min(width / 520, height / max(1.2 * least, 310), 1.6 * zoom)
        return max(roomy, min(zoom, max(in_line, banded)), 0.1)

    def show_neuron(self, neuron: Neuron | None, *, hidden: bool = False) -> None:
        self.neuron, self._hidden = neuron, hidden
        self.setAccessibleDescription("" if neuron is None or hidden else neuron.arithmetic)
        self.update()

    def pulse(self) -> None:
        """Send a dot along each wire, and on to the output."""
        self._pulse.stop()
        self._pulse.start()

    def _advance(self) -> None:
        self.update()

    def resizeEvent(self, event: QResizeEvent) -> None:
        self.room_changed.emit()

    def paintEvent(self, event: QPaintEvent) -> None:
        if self.neuron is None:
            return
        zoom = self._scale(len(self.neuron.wires))
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            painter.scale(zoom, zoom)
            drawing = _Drawing(painter, self._look, self.neuron, self._hidden)
            flow = float(self._pulse.currentValue())
            drawing.draw(self.width() / zoom, self.height() / zoom, flow)


class _Drawing:
    """Paints the diagram once, in lengths at normal zoom."""

    def __init__(self, painter: QPainter, look: Look, neuron: Neuron, hidden: bool) -> None:
        self.painter, self.theme, self.neuron, self.hidden = painter, look.theme, neuron, hidden
        self.look = Look(look.theme.name)

    def draw(self, width: float, height: float, flow: float) -> None:
        neuron, theme = self.neuron, self.theme
        used, in_line = min(width, 820) - 4, width >= _WIDTH_FOR_A_LINE
        left, room = (width - used) / 2, height - _TITLE_HEIGHT - _BAND_HEIGHT * (not in_line)
        middle, last = _TITLE_HEIGHT + room / 2, left + used - _NODE_WIDTH / 2 - 4
        draws_error = in_line and height >= _HEIGHT_FOR_THE_ERROR
        if in_line:
            gap = max(84, 0.18 * used)
            level = min(middle, height - 170) if draws_error else middle
            total, activation, output = (QPointF(last - gap * k, level) for k in (2, 1, 0))
        else:
            gap, level = (last - left - _NODE_WIDTH / 2) / 2, height - _RADIUS - 2
            total, activation, output = (QPointF(last - gap * k, level) for k in range(3))
        metrics = QFontMetrics(self.look.font())
        longest = max(metrics.horizontalAdvance(wire.name) for wire in neuron.wires) + 14
        spare = total.x() - left - _WEIGHT_WIDTH - _RADIUS * in_line
        input_width = max(_NODE_WIDTH, min(longest, spare, 0.35 * used))
        pitch = min(_MOST_PITCH, room / len(neuron.wires))
        top = middle - pitch * (len(neuron.wires) - 1) / 2
        starts = [QPointF(left + input_width, top + k * pitch) for k in range(len(neuron.wires))]
        outcome = f": y = {number(neuron.actual)}, error {self._shown(neuron.error)}"
        title = neuron.title + outcome * (not draws_error)
        self._text(QRectF(0, 0, width, _TITLE_HEIGHT), title, theme.text, 13, bold=True)

        route = _route_across if in_line else _route_down
        paths = [route(start, total) for start in starts]
        for wire, path in zip(neuron.wires, paths, strict=True):
            self._wire(wire, path)
        onward = QPainterPath(total)
        onward.lineTo(output)
        self._stroke(onward, theme.muted, 1.5)
        if 0 < flow < 1:
            self.painter.setPen(Qt.PenStyle.NoPen)
            self.painter.setBrush(QColor(theme.data))
            for path in paths if flow < 0.5 else [onward]:
                self.painter.drawEllipse(path.pointAtPercent(2 * flow % 1), 6, 6)
        for wire, start in zip(neuron.wires, starts, strict=True):
            self._input(wire, start, input_width)
        self._sum(total)
        self._activation(activation, captioned=in_line)
        ahead = 1 if in_line else -1
        self._arrow(activation - QPointF(22 * ahead, 0), ahead)
        self._arrow(output - QPointF(_NODE_WIDTH / 2 * ahead, 0), ahead)
        if draws_error:
            self._outcome(output)
        self._node(output, _NODE_WIDTH, "output ŷ", self._shown(neuron.output), theme.fit)

    def _shown(self, value: float) -> str:
        return "?" if self.hidden and math.isnan(value) else number(value)

    def _stroke(
        self, path: QPainterPath, colour: str, width: float, dashes: tuple[float, ...] = ()
    ) -> None:
        pen = self.look.pen(colour, width)
        pen.setCosmetic(False)
        if dashes:
            pen.setCapStyle(Qt.PenCapStyle.FlatCap)
            pen.setDashPattern([length / width for length in dashes])
        self.painter.strokePath(path, pen)

    def _text(
        self, area: QRectF, text: str, colour: str, size: float = 12, *, bold: bool = False
    ) -> None:
        painter = self.painter
        painter.setFont(self.look.font(size, bold=bold))
        painter.setPen(QColor(colour))
        text = painter.fontMetrics().elidedText(
            text, Qt.TextElideMode.ElideMiddle, int(area.width())
        )
        painter.drawText(area, Qt.AlignmentFlag.AlignCenter | Qt.TextFlag.TextSingleLine, text)

    def _shape(self, area: QRectF, colour: str, radius: float) -> None:
        outline = QPainterPath()
        outline.addRoundedRect(area, radius, radius)
        self.painter.fillPath(outline, blend(self.theme.card, colour, 0.1))
        self._stroke(outline, colour, 1.5)

    def _node(self, centre: QPointF, width: float, name: str, value: str, colour: str) -> None:
        self._shape(_around(centre, width, _NODE_HEIGHT), colour, 9)
        self._text(_around(centre - QPointF(0, 9), width - 6, 18), name, self.theme.muted)
        size = 14 if len(value) < 8 else 12
        area = _around(centre + QPointF(0, 9), width - 2, 20)
        self._text(area, value, self.theme.text, size, bold=True)

    def _wire(self, wire: Wire, path: QPainterPath) -> None:
        if math.isnan(wire.weight):
            self._stroke(path, self.theme.muted, 1.5, (2, 4) if wire.is_rest else ())
        else:
            width = 1 + 6 * math.sqrt(wire.strength)
            self._stroke(path, self.theme.fit, width, (9, 5) if wire.weight < 0 else ())

    def _input(self, wire: Wire, start: QPointF, width: float) -> None:
        theme, is_data = self.theme, wire.symbol.startswith("w")
        value = f"add {self._shown(wire.value)}" if wire.is_rest else number(wire.value)
        centre = start - QPointF(width / 2, 0)
        self._node(centre, width, wire.name, value, theme.data if is_data else theme.muted)
        if not wire.is_rest:
            text = f"{wire.symbol} = {self._shown(wire.weight)}"
            self.painter.setFont(self.look.font(13, bold=True))
            wide = self.painter.fontMetrics().horizontalAdvance(text) + 6
            area, plate = QRectF(start.x() + 3, start.y() - 23, wide, 18), QPainterPath()
            plate.addRoundedRect(area, 4, 4)
            self.painter.fillPath(plate, translucent(theme.card, 0.85))
            self._text(area, text, theme.text, 13, bold=True)

    def _sum(self, centre: QPointF) -> None:
        self._shape(_around(centre, 2 * _RADIUS, 2 * _RADIUS), self.theme.text, _RADIUS)
        self._text(_around(centre - QPointF(0, 13), 60, 28), "Σ", self.theme.text, 24)
        area = _around(centre + QPointF(0, 10), 2 * _RADIUS - 2, 18)
        self._text(area, self._shown(self.neuron.total), self.theme.text, bold=True)
        if not self.neuron.is_linear:
            self._text(_around(centre + QPointF(0, 24), 20, 14), "z", self.theme.muted)

    def _activation(self, centre: QPointF, *, captioned: bool) -> None:
        self._shape(_around(centre, 44, 44), self.theme.muted, 9)
        points, place = activation_curve(self.neuron)
        # The curve is centred in its box, so the axes cross lower down if σ is never negative.
        low, high = points[0, 1], points[-1, 1]

        def at(z: float, output: float) -> QPointF:
            return centre + QPointF(16 * z, 13 - 26 * (output - low) / (high - low))

        axes, graph = QPainterPath(at(-1, 0)), QPainterPath(at(*points[0]))
        axes.lineTo(at(1, 0))
        axes.moveTo(centre - QPointF(0, 16))
        axes.lineTo(centre + QPointF(0, 16))
        for point in points[1:]:
            graph.lineTo(at(*point))
        self._stroke(axes, self.theme.disabled, 1)
        self._stroke(graph, self.theme.text, 2)
        if place:
            self.painter.setPen(Qt.PenStyle.NoPen)
            self.painter.setBrush(QColor(self.theme.fit))
            self.painter.drawEllipse(at(*place), 3.5, 3.5)
        name = self.neuron.loss.activation_name
        for line, word in enumerate(("activation σ", name) if captioned else (name,)):
            area = _around(centre - QPointF(0, 32 + 15 * line), 78, 16)
            self._text(area, word, self.theme.muted)

    def _arrow(self, tip: QPointF, ahead: int) -> None:
        head = QPainterPath(tip)
        head.lineTo(tip + QPointF(-8 * ahead, 4.5))
        head.lineTo(tip + QPointF(-8 * ahead, -4.5))
        self.painter.fillPath(head, QColor(self.theme.muted))

    def _outcome(self, output: QPointF) -> None:
        """The row's target, and the error between it and the output."""
        neuron, theme = self.neuron, self.theme
        error, actual = output + QPointF(0, 64), output + QPointF(0, 128)
        link = QPainterPath(output)
        link.lineTo(actual)
        self._stroke(link, theme.muted, 1.5, (2, 3))
        self._node(actual, _NODE_WIDTH, "actual y", number(neuron.actual), theme.data)
        self._node(error, _NODE_WIDTH, "error ŷ − y", self._shown(neuron.error), theme.residual)
        self._text(_around(actual + QPointF(0, 31), 88, 16), neuron.target, theme.muted)


def _route_across(start: QPointF, end: QPointF) -> QPainterPath:
    """Horizontal at first, which leaves room for each weight's label."""
    edge = end.x() - _RADIUS
    bend = start.x() + 0.6 * (edge - start.x())
    path = QPainterPath(start)
    path.lineTo(bend, start.y())
    path.cubicTo(
        QPointF((bend + edge) / 2 + 10, start.y()),
        QPointF(edge, (start.y() + 2 * end.y()) / 3),
        end,
    )
    return path


def _route_down(start: QPointF, end: QPointF) -> QPainterPath:
    """A wire that comes from higher up swings wider, so that none cross."""
    corner = QPointF(end.x() + min(34, (end.y() - start.y()) / 4 - 30), start.y())
    path = QPainterPath(start)
    path.lineTo(end.x() - 60, start.y())
    path.cubicTo(corner, corner, end)
    return path


def _around(centre: QPointF, width: float, height: float) -> QRectF:
    return QRectF(centre.x() - width / 2, centre.y() - height / 2, width, height)
