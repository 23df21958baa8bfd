"""What the 2-D plots share: points, marks, axes that suit the data, and pan and zoom."""

import math
from dataclasses import replace
from itertools import pairwise

import numpy as np
from PySide6.QtCore import QRectF, Qt, Signal
from PySide6.QtGui import QFontMetricsF, QKeyEvent, QMouseEvent

from core.present.plots.dimensions import Dimension
from gui.app.context import Context
from gui.plotting.canvas import Canvas
from gui.plotting.cloud import Cloud
from gui.plotting.legend import Entry
from gui.plotting.scales import Scale, Ticks, chosen_range
from gui.views.fit.content import MOST_RESIDUALS, FitContent
from gui.views.fit.keys import RANGE_KEY
from gui.views.fit.loss_shape import LossShapeInset
from gui.views.fit.marks import Marks, Midlay, Overlay, Underlay
from gui.views.fit.row_actions import RowActions
from gui.widgets.keys import ARROWS

_NO_HOME = (Scale("", 0, 1), Scale("", 0, 1))
_MOST_TICKS = 12
KEYS = (
    "Left and Right select a point; Delete removes it. Scroll or + and − zoom, drag or "
    "Ctrl+arrows pan, Home shows everything. F2 edits the title and the axes."
)


class FlatPlot(Canvas):
    # The legend, the hint or `is_moved` has changed without a new snapshot.
    changed = Signal()

    def __init__(self, context: Context, name: str) -> None:
        super().__init__(context.look, name)
        self.session = context.session
        self.content: FitContent | None = None
        self.marks = Marks()
        self.home = _NO_HOME
        self._axes_key: list[str] = []
        self.cloud = Cloud(self, self.session)
        self.layers = Underlay(self), Midlay(self), Overlay(self)
        self.underlay, self.midlay, self.overlay = self.layers
        self.inset = LossShapeInset(self)
        self.row_actions = RowActions(self, context, self.cloud.row_at)
        self.cloud.note_changed.connect(self.changed)
        self.box.sigRangeChanged.connect(self._reframe)
        self.box.sigResized.connect(self._reframe)
        self.box.sigRangeChangedManually.connect(self._note_move)
        self.session.view_changed.connect(self._follow_view)
        self.restyle()

    def present(self, content: FitContent) -> None:
        raise NotImplementedError

    def current_marks(self, content: FitContent) -> Marks:
        raise NotImplementedError

    def entries(self, content: FitContent) -> list[Entry]:
        raise NotImplementedError

    def forget(self) -> None:
        """Release the table, which may be large."""
        self.content, self.home = None, _NO_HOME
        self._axes_key = []
        self.cloud.clear()
        self.inset.display(None)

    def set_home(self, x: Scale, y: Scale, *, keep_still: bool = False) -> None:
        """Show these ranges, unless the user has chosen others for the same axes."""
        assert self.content is not None
        old, self.home = self.home, (x, y)
        self.set_titles(x.title, y.title)
        same_axes, self._axes_key = self._axes_key == self.content.axes_key, self.content.axes_key
        if not same_axes or (old != self.home and not keep_still):
            self._show_range()

    def axis_areas(self) -> dict[int, QRectF]:
        """Where the ticks and the label of each axis that can be edited are."""
        inside = self.box.sceneBoundingRect()
        below = QRectF(
            inside.left(), inside.bottom(), inside.width(), self.height() - inside.bottom()
        )
        beside = QRectF(0, inside.top(), inside.left(), inside.height())
        return {0: below, 1: beside} if self.content else {}

    def axis(self, index: int) -> tuple[Dimension, Scale]:
        """The column along an axis, and the range in view."""
        assert self.content is not None
        low, high = self.box.viewRange()[index]
        # Predicted against actual has the target along both.
        dimension = self.content.dimensions[-index]
        return dimension, replace(self.home[index], low=low, high=high)

    @property
    def is_moved(self) -> bool:
        return self._chosen_range() is not None

    def reset_view(self) -> None:
        self.session.set_view(RANGE_KEY, {})
        self._show_range()

    def redraw(self) -> None:
        if self.content:
            self.marks = self.current_marks(self.content)
            # Many large markers would hide the line.
            self.midlay.setZValue(1.5 if len(self.cloud.rows) > MOST_RESIDUALS else 0.5)
            for layer in self.layers:
                layer.marks = self.marks
                layer.update()
            singles = self.cloud.singles
            points = np.array([self.cloud.xs[singles], self.cloud.ys[singles]])
            self.inset.display(self.content.loss_shape, points)

    def mousePressEvent(self, event: QMouseEvent) -> None:
        # The right button belongs to the menu.
        if event.button() != Qt.MouseButton.RightButton:
            super().mousePressEvent(event)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        key, way = event.key(), ARROWS.get(event.key())
        if key == Qt.Key.Key_Home:
            self.reset_view()
        elif self.pan_or_zoom(event):
            self._note_move()
        elif way and way[0]:
            self.cloud.select_neighbour(way[0])
        else:
            event.ignore()

    def _note_move(self) -> None:
        ends = np.ravel(self.box.viewRange()).tolist()
        self.session.set_view(RANGE_KEY, {"axes": self._axes_key, "ends": ends})

    def _chosen_range(self) -> list[float] | None:
        return chosen_range(self.session.view(RANGE_KEY, {}), self._axes_key)

    def _follow_view(self, key: str) -> None:
        if key == RANGE_KEY and self.content:
            self._show_range()

    def _show_range(self) -> None:
        x, y = self.home
        ends = self._chosen_range() or [x.low, x.high, y.low, y.high]
        # Without limits, a long turn of the wheel would end in overflow.
        wide, tall = x.high - x.low, y.high - y.low
        self.box.setLimits(minXRange=1e-8 * wide, maxXRange=1e4 * wide)
        self.box.setLimits(minYRange=1e-8 * tall, maxYRange=1e4 * tall)
        self.box.setRange(xRange=ends[:2], yRange=ends[2:], padding=0)
        self._reframe()
        self.changed.emit()

    def _reframe(self) -> None:
        x, y = (
            replace(scale, low=low, high=high)
            for scale, (low, high) in zip(self.home, self.box.viewRange(), strict=True)
        )
        across, up = (
            self._spaced_ticks(x),
            y.ticks(min(self.box.height() / self.look.px(44), _MOST_TICKS)),
        )
        self.axes["bottom"].setTicks([across])
        self.axes["left"].setTicks([up])
        self.underlay.grid = (
            np.array([] if x.levels else [value for value, _ in across]),
            np.array([value for value, _ in up]),
        )
        self.redraw()

    def _spaced_ticks(self, scale: Scale) -> Ticks:
        """As many ticks as leave room for their texts."""
        metrics, width = QFontMetricsF(self.look.font()), self.box.width()
        ticks = scale.ticks(
            min(width / self.look.px(68), math.inf if scale.levels else _MOST_TICKS)
        )
        while len(ticks) > 1:
            gap = min(b[0] - a[0] for a, b in pairwise(ticks)) / (scale.high - scale.low) * width
            room = gap - self.look.px(8)
            if max(metrics.horizontalAdvance(text) for _, text in ticks) <= room:
                break
            if scale.levels and room >= self.look.px(36):
                cut = Qt.TextElideMode.ElideRight
                return [(value, metrics.elidedText(text, cut, room)) for value, text in ticks]
            ticks = ticks[::2]
        return ticks
