"""A legend that wraps onto further lines rather than widening its panel."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from PySide6.QtCore import QEvent, QRectF, QSize, Qt
from PySide6.QtGui import QColor, QFontMetricsF, QHelpEvent, QPainter, QPaintEvent, QPen
from PySide6.QtWidgets import QSizePolicy, QWidget

from gui.plotting.painting import Marker, capped_bars, draw_segments, stroke
from gui.widgets.basics import tooltip
from gui.widgets.look import Look

_HANDLE_WIDTH, _GAP, _LINE_HEIGHT = 20, 12, 18


@dataclass(frozen=True)
class Entry:
    text: str
    # A marker, a line, a colour patch, or None for text alone.
    handle: Marker | QPen | QColor | None = None
    tip: str = ""
    # Whether an error bar runs through its marker.
    has_bar: bool = False


class Legend(QWidget):
    def __init__(self, look: Look) -> None:
        super().__init__()
        self._look = look
        self.entries: list[Entry] = []
        # Each entry's width, which a layout asks for many times over, and the zoom that it is for.
        self._widths: tuple[float, list[float]] = 0, []
        policy = QSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Preferred)
        policy.setHeightForWidth(True)
        self.setSizePolicy(policy)
        self.setAccessibleName("Legend")

    def set_entries(self, entries: Sequence[Entry]) -> None:
        if list(entries) != self.entries:
            self.entries, self._widths = list(entries), (0, [])
            self.setAccessibleDescription(", ".join(entry.text for entry in entries))
            self.updateGeometry()
            self.update()

    def sizeHint(self) -> QSize:
        return QSize(0, self._look.px(_LINE_HEIGHT))

    def heightForWidth(self, width: int) -> int:
        return int(max((rect.bottom() for rect in self._entry_rects(width)), default=0))

    def event(self, event: QEvent) -> bool:
        if event.type() == QEvent.Type.ToolTip and isinstance(event, QHelpEvent):
            pairs = zip(self.entries, self._entry_rects(self.width()), strict=True)
            tips = (entry.tip for entry, rect in pairs if rect.contains(event.pos()))
            self.setToolTip(tooltip(next(tips, "")))
        return super().event(event)

    def paintEvent(self, event: QPaintEvent) -> None:
        look = self._look
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            painter.setFont(look.font())
            for entry, rect in zip(self.entries, self._entry_rects(self.width()), strict=True):
                half = (self._indent(entry) - look.px(5)) / 2
                middle = np.array([[rect.left() + half, rect.center().y()]])
                if isinstance(entry.handle, Marker):
                    if entry.has_bar:
                        reach = np.array([0, look.px(7)])
                        bar = capped_bars(middle - reach, middle + reach, (look.px(3), 0))
                        draw_segments(painter, stroke(look, entry.handle.colour, 1.2), *bar)
                    entry.handle.draw(painter, middle)
                elif isinstance(entry.handle, QPen):
                    offset = np.array([half - 1, 0])
                    draw_segments(painter, entry.handle, middle - offset, middle + offset)
                elif entry.handle is not None:
                    patch = QRectF(rect.left(), middle[0, 1] - 0.7 * half, 2 * half, 1.4 * half)
                    painter.fillRect(patch, entry.handle)
                rect.setLeft(rect.left() + self._indent(entry))
                text = QFontMetricsF(look.font()).elidedText(
                    entry.text, Qt.TextElideMode.ElideRight, rect.width() + 1
                )
                painter.setPen(QColor(look.theme.muted))
                painter.drawText(rect, Qt.AlignmentFlag.AlignVCenter, text)

    def _indent(self, entry: Entry) -> int:
        wide = isinstance(entry.handle, QPen)
        return 0 if entry.handle is None else self._look.px(_HANDLE_WIDTH + 5 * wide)

    def _entry_rects(self, width: int) -> list[QRectF]:
        if self._widths[0] != self._look.zoom:
            advance = QFontMetricsF(self._look.font()).horizontalAdvance
            widths = [self._indent(entry) + advance(entry.text) + 1 for entry in self.entries]
            self._widths = self._look.zoom, widths
        rects, x, y, line = [], 0.0, 0, self._look.px(_LINE_HEIGHT)
        for whole in self._widths[1]:
            needed = min(whole, width)
            if x and x + needed > width:
                x, y = 0.0, y + line
            rects.append(QRectF(x, y, needed, line))
            x += needed + self._look.px(_GAP)
        return rects
