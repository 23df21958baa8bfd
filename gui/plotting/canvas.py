"""The themed pyqtgraph PlotWidget that every plot is built on."""

import html

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import QSize, Qt
from PySide6.QtGui import QFocusEvent, QFont, QFontMetrics, QKeyEvent, QPainter, QPaintEvent
from PySide6.QtWidgets import QGraphicsWidget

from gui.plotting.ticks import log_ticks, round_ticks, tick_labels
from gui.widgets.keys import ARROWS
from gui.widgets.look import Look

pg.setConfigOptions(antialias=True, imageAxisOrder="row-major")

_BY_KEYBOARD = (Qt.FocusReason.TabFocusReason, Qt.FocusReason.BacktabFocusReason)
_ZOOMS: dict[int, float] = {Qt.Key.Key_Plus: 0.8, Qt.Key.Key_Equal: 0.8, Qt.Key.Key_Minus: 1.25}


class Axis(pg.AxisItem):  # type: ignore[misc]
    """An axis with major ticks only, at round values spaced for the current font."""

    def __init__(self, orientation: str, look: Look) -> None:
        super().__init__(orientation, maxTickLength=4)
        self._look = look
        # With `whole`, ticks fall on integers only, as for step numbers.
        self.whole = self.is_log = False
        self.signed = True
        self.enableAutoSIPrefix(False)

    def set_kind(self, *, log: bool = False, whole: bool = False, signed: bool = True) -> None:
        """With `log`, the values plotted are base-10 logarithms."""
        if (log, whole, signed) != (self.is_log, self.whole, self.signed):
            self.is_log, self.whole, self.signed = log, whole, signed
            # Discards the cached ticks and repaints.
            self.setStyle()

    def set_title(self, text: str, font: QFont, colour: str) -> None:
        # `setLabel` takes only CSS, which cannot turn off font hinting as exports need.
        self.label.setFont(font)
        self.setLabel(html.escape(text), color=colour)
        # AxisItem centres its label only on a resize.
        self.resizeEvent()

    def tickValues(self, low: float, high: float, size: float) -> list[tuple[float, list[float]]]:
        available = self._look.px(42 if self.orientation == "left" else 68)
        ticks = log_ticks if self.is_log else round_ticks
        spacing, values = ticks(min(low, high), max(low, high), size / available)
        if not (self.signed or self.is_log):
            values = [value for value in values if value >= 0]
        return [(spacing, [value for value in values if not self.whole or value == int(value)])]

    def tickStrings(self, values: list[float], scale: float, spacing: float) -> list[str]:
        if self.is_log:
            return [tick_labels([10.0**value], 10.0**value * spacing)[0] for value in values]
        return tick_labels(values, max(spacing, 1) if self.whole else spacing)


class Canvas(pg.PlotWidget):  # type: ignore[misc]
    """Subclasses restyle their own items in `restyle`, which runs again when the look changes."""

    def __init__(self, look: Look, name: str) -> None:
        self.axes = {side: Axis(side, look) for side in ("left", "bottom")}
        super().__init__(axisItems=self.axes, enableMenu=False)
        self.look = look
        self.shows_focus = False
        self.titles = {"bottom": "", "left": ""}
        self.box: pg.ViewBox = self.getPlotItem().getViewBox()
        self.box.disableAutoRange()
        self.getPlotItem().hideButtons()
        self.setAccessibleName(name)
        self.setAcceptDrops(False)
        # A cached background would be a bitmap in a vector export.
        self.setCacheMode(self.CacheModeFlag.CacheNone)
        self.setMinimumSize(120, 90)
        self.box.sigResized.connect(self._show_titles)
        look.changed.connect(self.restyle)
        Canvas.restyle(self)

    def sizeHint(self) -> QSize:
        return QSize(280, 220)

    def restyle(self) -> None:
        look = self.look
        self.setBackground(look.theme.card)
        # The axis labels extend slightly beyond the space that pyqtgraph reserves.
        self.set_margins(*map(look.px, (3, 6, 12, 3)))
        for axis in self.axes.values():
            axis.setPen(look.pen(look.theme.muted))
            axis.setTextPen(look.theme.muted)
            axis.setStyle(tickFont=look.font(), tickTextOffset=look.px(4), tickAlpha=255)
            axis.setStyle(hideOverlappingLabels=False, textFillLimits=[(0, 1.0)])
        self._show_titles()

    def set_margins(self, left: int, top: int, right: int, bottom: int) -> None:
        # PlotItem hides Qt's `layout` method behind an attribute of the same name.
        QGraphicsWidget.layout(self.getPlotItem()).setContentsMargins(left, top, right, bottom)

    def set_titles(self, bottom: str, left: str) -> None:
        """Set the axis labels. They are plain text, and are elided to fit."""
        if self.titles != (titles := {"bottom": bottom, "left": left}):
            self.titles = titles
            self._show_titles()

    def pan_or_zoom(self, event: QKeyEvent) -> bool:
        """Ctrl+arrows pan, and + and − zoom. False for any other key."""
        key = event.key()
        if key in _ZOOMS:
            self.box.scaleBy((_ZOOMS[key],) * 2)
        elif key in ARROWS and event.modifiers() & Qt.KeyboardModifier.ControlModifier:
            self.box.translateBy(tuple(np.ptp(self.box.viewRange(), axis=1) * ARROWS[key] / 10))
        else:
            return False
        return True

    def focusInEvent(self, event: QFocusEvent) -> None:
        super().focusInEvent(event)
        self.shows_focus = event.reason() in _BY_KEYBOARD
        self.viewport().update()

    def focusOutEvent(self, event: QFocusEvent) -> None:
        super().focusOutEvent(event)
        self.shows_focus = False
        self.viewport().update()

    def paintEvent(self, event: QPaintEvent) -> None:
        super().paintEvent(event)
        if self.shows_focus:
            with QPainter(self.viewport()) as painter:
                painter.setPen(self.look.pen(self.look.theme.accent, 3))
                painter.drawRect(self.viewport().rect())

    def _show_titles(self) -> None:
        font = self.look.font()
        for side, length in (("bottom", self.box.width()), ("left", self.box.height())):
            available = round(max(length + self.look.px(10), self.look.px(75)))
            title = QFontMetrics(font).elidedText(
                self.titles[side], Qt.TextElideMode.ElideRight, available
            )
            self.axes[side].set_title(title, font, self.look.theme.text)
