"""The coefficients and the cross-validated error against λ. A click or an arrow key marks a λ."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from PySide6.QtCore import QEvent, QPointF, QRectF, QSize, Qt, Signal
from PySide6.QtGui import QColor, QFontMetrics, QHelpEvent, QKeyEvent, QMouseEvent, QPainter
from PySide6.QtWidgets import QToolTip

from core.arrays import Floats
from core.model.problem import Problem
from core.model.selection.penalty_path import PenaltyPath
from core.present.regularisation import error_title, point_summary, strength_text
from gui.plotting.canvas import Canvas
from gui.plotting.painting import Layer, Marker, Shape, polygon, stroke
from gui.widgets.basics import left_to_right, tooltip
from gui.widgets.look import Look, blend, translucent

# λ rises to the right, and a path lists it falling.
_STEPS = {
    Qt.Key.Key_Left.value: 1,
    Qt.Key.Key_Right.value: -1,
    Qt.Key.Key_PageDown.value: 10,
    Qt.Key.Key_PageUp.value: -10,
}
# Of the unnamed paths, only the largest are drawn.
_MOST_PATHS = 120
# The names of the paths take at most this share of the width.
_NAMES_SHARE = 0.42
# Errors that span more than this ratio get a logarithmic axis, of at most this many decades.
_WIDE, _DECADES = 12, 12


@dataclass(frozen=True)
class NamedPath:
    term: int
    # A place in the theme's colours for groups.
    colour: int


def named_paths(
    path: PenaltyPath, terms: Sequence[int], model: Problem | None, colours: int
) -> tuple[NamedPath, ...]:
    """Colour at most `colours` terms. Those of the model have the same colour in every plot."""
    names = model.terms.names[model.terms.intercept :] if model else ()
    places = {name: place % colours for place, name in enumerate(names)}
    chosen: dict[int, int] = {}
    for term in sorted(terms):
        if (place := places.get(path.terms[term])) is not None and place not in chosen.values():
            chosen[term] = place
    free = [colour for colour in range(colours) if colour not in chosen.values()]
    return tuple(NamedPath(term, chosen[term] if term in chosen else free.pop()) for term in terms)


class _Drawing(Layer):
    def __init__(self, plot: "StrengthPlot") -> None:
        super().__init__(plot)
        self._plot = plot

    def draw(self, painter: QPainter) -> None:
        plot = self._plot
        if (path := plot.path) is not None:
            self.draw_cached(painter, (path, plot.named), lambda on: plot.draw_path(on, path))
            plot.draw_current(painter)


class StrengthPlot(Canvas):
    """A plot against λ on a logarithmic axis, with the λ in use marked."""

    # The index of a λ of the path.
    strength_chosen = Signal(int)

    def __init__(self, look: Look, name: str, *, is_interactive: bool) -> None:
        super().__init__(look, name)
        self.path: PenaltyPath | None = None
        self.named: tuple[NamedPath, ...] = ()
        # The λ in use, if the path is the model's own, and one that is only being looked at.
        self.current: float | None = None
        self.marked: float | None = None
        self._is_interactive = is_interactive
        self.layer = _Drawing(self)
        self.box.setMouseEnabled(False, False)
        self.axes["bottom"].set_kind(log=True)
        self.box.sigResized.connect(self._frame)
        if is_interactive:
            self.setAccessibleDescription("Click a λ, or press Left and Right, to mark it.")
            self.viewport().setCursor(Qt.CursorShape.PointingHandCursor)

    def sizeHint(self) -> QSize:
        return QSize(self.look.px(200), self.look.px(124))

    def show_path(
        self, path: PenaltyPath, current: float | None, named: Sequence[NamedPath] = ()
    ) -> None:
        is_new = path is not self.path or tuple(named) != self.named
        self.path, self.current, self.named = path, current, tuple(named)
        if is_new:
            self._frame()
        self.layer.update()

    def mark(self, strength: float | None) -> None:
        self.marked = strength
        self.layer.update()

    def prepare(self, path: PenaltyPath) -> tuple[float, float]:
        """Set the titles, and give the range of the heights."""
        raise NotImplementedError

    def draw_path(self, painter: QPainter, path: PenaltyPath) -> None:
        raise NotImplementedError

    def left_margin(self) -> float:
        """Pixels to keep free beside the smallest λ."""
        return self.look.px(8)

    def draw_current(self, painter: QPainter) -> None:
        assert self.path is not None
        look, strengths = self.look, self.path.strengths
        if self.marked is not None:
            x = self.layer.pixels(np.log10(self.marked), 0.0)[0, 0]
            painter.setPen(stroke(look, look.theme.text, dashed=True))
            painter.drawLine(QPointF(x, look.px(16)), QPointF(x, self.box.height()))
        if self.current is None:
            return
        place = float(np.clip(self.current, strengths[-1], strengths[0]))
        x = self.layer.pixels(np.log10(place), 0.0)[0, 0]
        text = strength_text(self.current)
        if place == self.current:
            painter.setPen(stroke(look, look.theme.fit, 1.5))
            painter.drawLine(QPointF(x, look.px(16)), QPointF(x, self.box.height()))
        else:
            text = f"← {text}" if place > self.current else f"{text} →"
        painter.setFont(look.font(bold=True))
        painter.setPen(QColor(look.theme.fit))
        width = painter.fontMetrics().horizontalAdvance(text)
        left = min(max(x - width / 2, 3), self.box.width() - width - 1)
        painter.drawText(QPointF(left, look.px(12)), text)

    def position_of(self, index: int) -> QPointF:
        """Of a λ of the path, in the viewport."""
        assert self.path is not None
        x = self.layer.pixels(np.log10(self.path.strengths[index]), 0.0)[0, 0]
        return QPointF(self.box.scenePos() + QPointF(x, self.box.height() / 2))

    def mousePressEvent(self, event: QMouseEvent) -> None:
        if event.button() is Qt.MouseButton.LeftButton:
            self._choose(self._index_at(event.position()))

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        if event.buttons() & Qt.MouseButton.LeftButton:
            self._choose(self._index_at(event.position()))

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() not in _STEPS or self.path is None:
            event.ignore()
            return
        strengths, step = self.path.strengths, _STEPS[event.key()]
        start = self.marked or self.current or 0.0
        if step > 0:
            index = int(np.sum(strengths >= start)) - 1 + step
        else:
            index = int(np.sum(strengths > start)) + step
        # Beyond an end of the path, a key that points away from it must not bring λ back.
        index = int(np.clip(index, 0, len(strengths) - 1))
        if (start - strengths[index]) * step > 0:
            self._choose(index)

    def viewportEvent(self, event: QEvent) -> bool:
        if isinstance(event, QHelpEvent) and event.type() == QEvent.Type.ToolTip and self.path:
            text = point_summary(self.path, self._index_at(QPointF(event.pos())))
            QToolTip.showText(event.globalPos(), tooltip(text), self)
            return True
        return bool(super().viewportEvent(event))

    def _frame(self) -> None:
        if self.path is None:
            return
        low, high = self.prepare(self.path)
        left, right = np.log10(self.path.strengths[[-1, 0]])
        width, height = max(self.box.width(), 60), max(self.box.height(), 60)
        margins = self.left_margin(), self.look.px(8)
        per_pixel = (right - left) / max(width - sum(margins), 20)
        # The top is kept for the λ in use.
        rise = (high - low) / max(height - self.look.px(34), 20)
        self.box.setRange(
            xRange=(left - margins[0] * per_pixel, right + margins[1] * per_pixel),
            yRange=(low - self.look.px(10) * rise, high + self.look.px(24) * rise),
            padding=0,
        )

    def _index_at(self, position: QPointF) -> int:
        if self.path is None:
            return 0
        place = self.layer.values(self.layer.from_widget(position))[0]
        return int(np.abs(np.log10(self.path.strengths) - place).argmin())

    def _choose(self, index: int) -> None:
        if self._is_interactive and self.path is not None:
            self.strength_chosen.emit(index)


class WeightPaths(StrengthPlot):
    def __init__(self, look: Look, *, is_interactive: bool) -> None:
        super().__init__(look, "Coefficient paths", is_interactive=is_interactive)

    def prepare(self, path: PenaltyPath) -> tuple[float, float]:
        self.set_titles(f"{path.penalty.capitalize()} λ", "Coefficient per SD")
        low, high = min(path.weights.min(), 0.0), max(path.weights.max(), 0.0)
        return (low, high) if low < high else (-1.0, 1.0)

    def left_margin(self) -> float:
        assert self.path is not None
        metrics = QFontMetrics(self.look.font(11))
        widths = (metrics.horizontalAdvance(self.path.terms[each.term]) for each in self._fitting())
        return float(
            min(max(widths, default=0) + self.look.px(20), _NAMES_SHARE * self.box.width())
        )

    def draw_path(self, painter: QPainter, path: PenaltyPath) -> None:
        look, layer, theme = self.look, self.layer, self.look.theme
        x = np.log10(path.strengths)

        def draw(term: int, colour: str | QColor, width: float) -> None:
            painter.setPen(stroke(look, colour, width))
            painter.drawPolyline(polygon(layer.pixels(x, path.weights[:, term])))

        named, sizes = self._fitting(), np.abs(path.weights).max(axis=0)
        for term in np.argsort(-sizes)[: min(_MOST_PATHS, np.count_nonzero(sizes))]:
            draw(term, blend(theme.card, theme.residual, 0.7), 1)
        for each in reversed(named):
            draw(each.term, theme.group(each.colour), 2)
        painter.setPen(stroke(look, theme.muted))
        painter.drawPolyline(polygon(layer.pixels(x[[0, -1]], np.zeros(2))))

        ends = layer.pixels(np.full(len(named), x[-1]), path.weights[-1, [n.term for n in named]])
        line = look.px(14)
        heights = _apart(ends[:, 1], line, look.px(22), self.box.height() - line / 2)
        painter.setFont(look.font(11))
        for each, (end, y), height in zip(named, ends, heights, strict=True):
            painter.setPen(stroke(look, theme.group(each.colour)))
            painter.drawLine(QPointF(end - look.px(11), height), QPointF(end - look.px(2), y))
            area = QRectF(look.px(3), height - line / 2, end - look.px(16), line)
            name, modes = path.terms[each.term], Qt.TextElideMode
            # The terms of one input differ at their ends: weight^2, species[Gentoo].
            mode = modes.ElideMiddle if name.endswith("]") or "^" in name else modes.ElideRight
            name = painter.fontMetrics().elidedText(left_to_right(name), mode, int(area.width()))
            painter.drawText(
                area, Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter, name
            )

    def _fitting(self) -> tuple[NamedPath, ...]:
        """As many of the named paths as the height has lines for."""
        return self.named[: max(1, int(self.box.height() / self.look.px(14)) - 2)]


class ErrorCurve(StrengthPlot):
    def __init__(self, look: Look, *, is_interactive: bool) -> None:
        # The error, and one standard error below and above it, in the axis's units.
        self._heights: Floats = np.zeros((3, 0))
        super().__init__(look, "Cross-validated error against λ", is_interactive=is_interactive)

    def prepare(self, path: PenaltyPath) -> tuple[float, float]:
        errors = path.errors
        heights = errors + np.array([[0], [-1], [1]]) * path.standard_errors
        is_log = bool(errors.max() > _WIDE * errors.min())
        if is_log:
            least = np.maximum(errors / 3, errors.max() / 10**_DECADES)
            heights = np.log10(np.maximum(heights, least))
        self._heights = heights
        self.axes["left"].set_kind(log=is_log, signed=False)
        self.set_titles(f"{path.penalty.capitalize()} λ", error_title(path))
        low, high = float(heights.min()), float(heights.max())
        return (low, high) if low < high else (low - 1, high + 1)

    def draw_path(self, painter: QPainter, path: PenaltyPath) -> None:
        look, x = self.look, np.log10(path.strengths)
        middle, below, above = (self.layer.pixels(x, heights) for heights in self._heights)
        painter.setPen(Qt.PenStyle.NoPen)
        painter.setBrush(band_colour(look))
        painter.drawPolygon(polygon(np.vstack([below, above[::-1]])))
        limit = above[path.best, 1]
        painter.setPen(stroke(look, look.theme.muted, dashed=True))
        painter.drawLine(
            QPointF(middle[path.best, 0], limit), QPointF(middle[path.one_standard_error, 0], limit)
        )
        painter.setPen(stroke(look, look.theme.validation, 2))
        painter.drawPolyline(polygon(middle))
        best, simpler = choice_markers(look)
        simpler.draw(painter, middle[[path.one_standard_error]])
        best.draw(painter, middle[[path.best]])


def band_colour(look: Look) -> QColor:
    return translucent(look.theme.validation, 0.3 if look.theme.dark else 0.18)


def choice_markers(look: Look) -> tuple[Marker, Marker]:
    """For the best λ and for the one-standard-error λ."""
    theme = look.theme
    return (
        Marker(Shape.STAR, theme.exact, look.px(8), theme.card),
        Marker(Shape.DIAMOND, theme.text, look.px(4.5), theme.card),
    )


def _apart(wanted: Floats, gap: float, low: float, high: float) -> Floats:
    """Places near `wanted`, in the same order, at least `gap` apart and within the limits."""
    order, offsets = np.argsort(wanted), gap * np.arange(len(wanted))
    # Less the gaps, the places only have to ascend. Push them from each side and take the mean.
    bare = wanted[order] - offsets
    bare = (np.maximum.accumulate(bare) + np.minimum.accumulate(bare[::-1])[::-1]) / 2
    places = np.empty(len(wanted))
    places[order] = np.clip(bare, low, high - gap * (len(wanted) - 1)) + offsets
    return places
