"""The latest sample and its fit, over the fits to those before it."""

import numpy as np
from PySide6.QtGui import QPainter, QPen

from core.arrays import Floats
from core.model.design.rows import RowState
from core.present.plots.dimensions import Dimension
from core.present.plots.sampling.fan import Fan
from gui.plotting.canvas import Canvas
from gui.plotting.legend import Entry
from gui.plotting.painting import Layer, stroke
from gui.plotting.rows import row_marker
from gui.plotting.scales import Scale
from gui.widgets.look import Look, translucent


def reference_pen(look: Look) -> QPen:
    return stroke(look, look.theme.text, 2, dashed=True)


def _pens(look: Look, lines: int) -> tuple[QPen, QPen, QPen]:
    """For the earlier fits, the latest and the average."""
    opacity = float(np.interp(lines, [5, 60, 200], [0.5, 0.24, 0.13]))
    theme = look.theme
    faint = stroke(look, translucent(theme.fit, opacity))
    return faint, stroke(look, theme.fit, 3), stroke(look, theme.exact, 3)


class _Lines(Layer):
    fan: Fan | None = None

    def draw(self, painter: QPainter) -> None:
        if (fan := self.fan) is None:
            return
        look, size = self.look, max(fan.points.shape[1], 25)
        faint, latest, average = _pens(look, len(fan.lines))
        self._draw_curves(painter, faint, fan.places, fan.lines)
        for state, points in ((RowState.EXCLUDED, fan.left_out), (RowState.TRAINING, fan.points)):
            centres = self.pixels(*points)
            row_marker(look, state, size).draw(painter, centres[self.in_view(centres, 0)])
        main = (latest, fan.latest) if fan.average is None else (average, fan.average)
        for pen, line in (main, (reference_pen(look), fan.reference)):
            if line is not None:
                self._draw_curves(painter, pen, fan.places, line[None])

    def _draw_curves(self, painter: QPainter, pen: QPen, places: Floats, lines: Floats) -> None:
        points = self.pixels(np.broadcast_to(places, lines.shape), lines).reshape(*lines.shape, 2)
        starts, ends = points[:, :-1].reshape(-1, 2), points[:, 1:].reshape(-1, 2)
        known = np.isfinite(starts + ends).all(axis=1)
        painter.save()
        painter.setClipRect(self.boundingRect())
        self.draw_lines(painter, pen, starts[known], ends[known])
        painter.restore()


class FanPlot(Canvas):
    def __init__(self, look: Look) -> None:
        super().__init__(look, "Fits to the samples")
        self.box.setMouseEnabled(False, False)
        self.layer = _Lines(self)
        self.box.sigResized.connect(self._set_ticks)

    def show_fan(self, fan: Fan) -> None:
        self.layer.fan = fan
        self.set_titles(fan.across.title(), fan.up.title())
        self.box.setRange(xRange=_padded(fan.across, 0.04), yRange=_padded(fan.up, 0.08), padding=0)
        self._set_ticks()
        self.layer.update()

    def entries(self, sample: str, reference: str) -> list[Entry]:
        """For a legend. `sample` names the points."""
        if (fan := self.layer.fan) is None:
            return []
        look, (_, latest, average) = self.look, _pens(self.look, 0)
        entries = [Entry(sample, row_marker(look, RowState.TRAINING, 50))]
        if fan.left_out.size:
            entries.append(Entry("not sampled", row_marker(look, RowState.EXCLUDED, 50)))
        if fan.average is not None:
            entries.append(Entry("average fit", average))
        elif fan.latest is not None:
            entries.append(Entry("latest fit", latest))
        return [*entries, Entry(reference, reference_pen(look))]

    def _set_ticks(self) -> None:
        if (fan := self.layer.fan) is None:
            return
        rooms = self.box.width() / self.look.px(95), self.box.height() / self.look.px(42)
        for side, each, ends, room in zip(
            ("bottom", "left"), (fan.across, fan.up), self.box.viewRange(), rooms, strict=True
        ):
            scale = Scale("", ends[0], ends[1], each.dates, each.levels)
            self.axes[side].setTicks([scale.ticks(room)] if each.dates or each.levels else None)


def _padded(dimension: Dimension, share: float) -> tuple[float, float]:
    margin = share * (dimension.high - dimension.low) or 0.1 * abs(dimension.high) or 1.0
    return dimension.low - margin, dimension.high + margin
