"""The histogram, the intervals, or bias and variance. A click there takes a degree or a λ."""

import numpy as np
from PySide6.QtCore import QPointF, QRectF, Qt, Signal
from PySide6.QtGui import QColor, QKeyEvent, QMouseEvent, QPainter, QPen

from core.arrays import Floats, Indices
from core.present.plots.sampling.charts import Histogram, IntervalChart, TradeOff
from core.present.plots.sampling.choices import DEGREE, VARIED
from core.wording import percent
from gui.plotting.canvas import Canvas
from gui.plotting.legend import Entry
from gui.plotting.painting import Layer, Marker, Shape, stroke
from gui.views.sampling.fan_plot import reference_pen
from gui.widgets.look import Look, blend, translucent

Chart = Histogram | IntervalChart | TradeOff
_STEPS = {Qt.Key.Key_Left.value: -1, Qt.Key.Key_Right.value: 1}
_FEWEST_BARS, _FEWEST_INTERVALS = 5, 20
# The axis of errors reaches this multiple of the least total, or the first total if that is more.
_HEADROOM = 2.5


def _curves(look: Look, chart: TradeOff) -> list[tuple[str, QPen, Marker, Floats]]:
    theme = look.theme
    parts = (
        (
            "bias²" if chart.has_truth else "bias² + noise",
            theme.exact,
            Shape.SQUARE,
            "squared_bias",
        ),
        ("variance", theme.fit, Shape.TRIANGLE, "variance"),
        ("total, with noise" if chart.has_truth else "total", theme.text, Shape.DISC, "total"),
    )
    return [
        (
            name,
            stroke(look, colour, 2),
            Marker(shape, colour, look.px(4), theme.card),
            np.array([getattr(each, field) for each in chart.errors]),
        )
        for name, colour, shape, field in parts
    ]


def _places(chart: TradeOff) -> Floats:
    return chart.values if chart.varied == DEGREE else np.log10(chart.values)


def _bar_colour(look: Look) -> QColor:
    return blend(look.theme.card, look.theme.fit, 0.75)


def _band_colour(look: Look) -> QColor:
    return translucent(look.theme.data, 0.2 if look.theme.dark else 0.1)


def _latest_marker(look: Look) -> Marker:
    return Marker(Shape.TRIANGLE, look.theme.text, look.px(5), look.theme.card)


def _interval_marker(look: Look, *, misses: bool, size: float = 3.5) -> Marker:
    if misses:
        return Marker(Shape.CROSS, look.theme.fit, look.zoom * max(size, 3.5))
    return Marker(Shape.DISC, look.theme.data, look.zoom * size)


class _Marks(Layer):
    chart: Chart | None = None

    def draw(self, painter: QPainter) -> None:
        painter.setClipRect(self.boundingRect())
        if isinstance(self.chart, Histogram):
            self._draw_histogram(painter, self.chart)
        elif isinstance(self.chart, IntervalChart):
            self._draw_intervals(painter, self.chart)
        elif self.chart:
            self._draw_trade_off(painter, self.chart)

    def _draw_histogram(self, painter: QPainter, chart: Histogram) -> None:
        look = self.look
        if chart.interval:
            self._draw_band(painter, *chart.interval)
        self._draw_bars(painter, chart.edges, chart.counts, _bar_colour(look))
        self._draw_bars(painter, chart.edges, chart.marked, QColor(look.theme.data))
        if chart.reference is not None:
            self._draw_reference(painter, chart.reference)
        if np.isfinite(chart.latest):
            centre = self.pixels(chart.latest, 0.0) - [0, look.px(5)]
            _latest_marker(look).draw(painter, centre)

    def _draw_bars(self, painter: QPainter, edges: Floats, counts: Indices, colour: QColor) -> None:
        corners = self.pixels(edges, np.append(counts, 0.0))
        gap = min(self.look.zoom, (corners[1, 0] - corners[0, 0]) / 5) / 2
        for bar in np.flatnonzero(counts):
            (left, top), (right, _) = corners[bar : bar + 2]
            # One value among thousands must still show.
            top = min(top, self.box.height() - 1.5 * self.look.zoom)
            area = QRectF(QPointF(left + gap, top), QPointF(right - gap, self.box.height()))
            painter.fillRect(area, colour)

    def _draw_band(self, painter: QPainter, low: float, high: float) -> None:
        left, right = self.pixels(np.array([low, high]), np.zeros(2))[:, 0]
        painter.fillRect(QRectF(left, 0, right - left, self.box.height()), _band_colour(self.look))

    def _draw_reference(self, painter: QPainter, value: float) -> None:
        x = self.pixels(value, 0.0)[0, 0]
        ends = np.array([[x, 0.0]]), np.array([[x, self.box.height()]])
        self.draw_lines(painter, reference_pen(self.look), *ends)

    def _draw_intervals(self, painter: QPainter, chart: IntervalChart) -> None:
        look, (bottom, top) = self.look, self.box.viewRange()[1]
        room = self.box.height() / (top - bottom) / look.zoom
        for misses, colour in ((False, look.theme.data), (True, look.theme.fit)):
            some = chart.misses == misses
            centres, margins, numbers = (
                chart.centres[some],
                chart.margins[some],
                chart.numbers[some],
            )
            ends = (self.pixels(centres + side * margins, 1.0 * numbers) for side in (-1, 1))
            width = float(np.clip(room / 4, 1, 2)) * (1 + misses)
            self.draw_lines(painter, stroke(look, colour, width), *ends)
            marker = _interval_marker(
                look, misses=misses, size=round(np.clip(room / 3, 1.5, 3.5), 1)
            )
            marker.draw(painter, self.pixels(centres, 1.0 * numbers))
        self._draw_reference(painter, chart.reference)

    def _draw_trade_off(self, painter: QPainter, chart: TradeOff) -> None:
        places = _places(chart)
        if chart.current is not None:
            reach = 0.35 * (np.ptp(places) / (len(places) - 1) if len(places) > 1 else 1)
            self._draw_band(painter, places[chart.current] - reach, places[chart.current] + reach)
        for _, pen, marker, errors in _curves(self.look, chart):
            points = self.pixels(places, errors)[np.isfinite(errors)]
            self.draw_lines(painter, pen, points[:-1], points[1:])
            marker.draw(painter, points[self.in_view(points, 0)])


class ChartPlot(Canvas):
    # A key of `VARIED`, and its value.
    chosen = Signal(str, float)

    def __init__(self, look: Look) -> None:
        super().__init__(look, "Chart of the samples")
        self.box.setMouseEnabled(False, False)
        self.layer = _Marks(self)

    def show_chart(self, chart: Chart) -> None:
        self.layer.chart = chart
        is_trade_off = isinstance(chart, TradeOff)
        is_degree = isinstance(chart, TradeOff) and chart.varied == DEGREE
        self.axes["bottom"].set_kind(log=is_trade_off and not is_degree)
        self.axes["bottom"].setTicks(None)
        self.axes["left"].set_kind(whole=not is_trade_off, signed=False)
        if isinstance(chart, Histogram):
            across, up = chart.edges[[0, -1]], (0.0, 1.06 * max(chart.counts.max(), _FEWEST_BARS))
            self.set_titles(chart.label, "Count")
        elif isinstance(chart, IntervalChart):
            first, last = chart.numbers[[0, -1]] if len(chart.numbers) else (1, 1)
            across = np.array([chart.low, chart.high])
            up = first - 1.0, max(last, first + _FEWEST_INTERVALS - 1) + 1.0
            self.set_titles(chart.label, "Sample")
        else:
            across, up = (
                _places(chart)[[0, -1]] + [-0.3, 0.3],
                (-0.03 * _top(chart), 1.08 * _top(chart)),
            )
            self.set_titles(VARIED[chart.varied], "MSE on new rows")
            if is_degree:
                marked = chart.values[:: 1 + (len(chart.values) > 10)]
                self.axes["bottom"].setTicks([[(x, f"{x:.0f}") for x in marked]])
        margin = 0.03 * (across[1] - across[0])
        self.box.setRange(xRange=(across[0] - margin, across[1] + margin), yRange=up, padding=0)
        cursor = Qt.CursorShape
        self.viewport().setCursor(cursor.PointingHandCursor if is_trade_off else cursor.ArrowCursor)
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus if is_trade_off else Qt.FocusPolicy.NoFocus)
        self.layer.update()

    def entries(self) -> list[Entry]:
        look, chart = self.look, self.layer.chart
        if isinstance(chart, TradeOff):
            entries = [Entry(name, marker) for name, _, marker, _ in _curves(look, chart)]
            tip = "Click another value, or press Left and Right, to use it."
            return entries + [Entry("in use", _band_colour(look), tip)] * (
                chart.current is not None
            )
        if isinstance(chart, IntervalChart):
            names = {"contains it": False, "misses it": True}
            return [Entry(name, _interval_marker(look, misses=x)) for name, x in names.items()]
        entries = [Entry("latest", _latest_marker(look))] * bool(chart and chart.counts.any())
        if chart is not None and chart.interval:
            entries.append(Entry(f"middle {percent(chart.level)}", _band_colour(look)))
        if chart is not None and chart.marked.any():
            entries.append(Entry("as extreme", QColor(look.theme.data)))
        return entries

    def mousePressEvent(self, event: QMouseEvent) -> None:
        chart = self.layer.chart
        if isinstance(chart, TradeOff) and event.button() is Qt.MouseButton.LeftButton:
            x = self.layer.values(self.layer.from_widget(event.position()))[0]
            self.chosen.emit(chart.varied, chart.values[np.abs(_places(chart) - x).argmin()])

    def keyPressEvent(self, event: QKeyEvent) -> None:
        chart = self.layer.chart
        if not (isinstance(chart, TradeOff) and event.key() in _STEPS):
            event.ignore()
            return
        place = 0 if chart.current is None else chart.current + _STEPS[event.key()]
        if 0 <= place < len(chart.values):
            self.chosen.emit(chart.varied, chart.values[place])


def _top(chart: TradeOff) -> float:
    """Errors far above the least run off the top, or they would flatten all the others."""
    totals = np.array([each.total for each in chart.errors])
    totals = totals[np.isfinite(totals)]
    if not totals.any():
        return 1.0
    simplest = totals[0 if chart.varied == DEGREE else -1]
    return float(min(totals.max(), max(_HEADROOM * totals.min(), 1.3 * simplest))) or 1.0
