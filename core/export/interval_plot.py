"""The plot of a table's intervals for a report, as one strip of SVG for each line."""

import math

from core.present.svg import SvgImage
from core.present.tables.base import Interval, Line, ReportTable

_WIDTH, _HEIGHT, _MARGIN = 340, 16, 6
_FEWEST_LINES, _MOST_LINES = 2, 60
_CLEAR, _UNCLEAR, _ZERO = "#0072b2", "#545e70", "#a9aeb7"


def interval_strips(table: ReportTable) -> list[tuple[Line, SvgImage]]:
    """Empty if the intervals are too few to compare, or too many for a page."""
    plotted = [(line, line.interval) for line in table.lines if line.interval]
    if not _FEWEST_LINES <= len(plotted) <= _MOST_LINES:
        return []
    limits = table.plot_range
    return [(line, _strip(interval, *limits)) for line, interval in plotted]


def _strip(interval: Interval, low: float, high: float) -> SvgImage:
    def x(value: float) -> str:
        return f"{_MARGIN + (value - low) / (high - low) * (_WIDTH - 2 * _MARGIN):.1f}"

    colour, middle = _CLEAR if interval.excludes_zero else _UNCLEAR, _HEIGHT / 2
    shapes = [f'<path d="M{x(0)} 0V{_HEIGHT}" stroke="{_ZERO}"/>']
    if math.isfinite(interval.high - interval.low):
        bar = f"M{x(interval.low)} {middle}H{x(interval.high)}"
        shapes.append(f'<path d="{bar}" stroke="{colour}" stroke-width="2"/>')
    shapes.append(
        f'<circle cx="{x(interval.centre)}" cy="{middle}" r="3" stroke="{colour}" '
        f'stroke-width="1.4" fill="{colour if interval.excludes_zero else "#ffffff"}"/>'
    )
    return SvgImage.of_shapes(shapes, _WIDTH, _HEIGHT)
