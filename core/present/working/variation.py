"""R² as a picture: the points' distances from their mean, split by the line into two parts."""

from dataclasses import dataclass

import numpy as np

from core.present.svg import SvgImage
from core.present.working.page import Variation
from core.wording import number

PARTS = ("Total", "Explained", "Unexplained")
SUMS = ("Σ(y − ȳ)²", "Σ(ŷ − ȳ)²", "Σ(y − ŷ)²")


@dataclass(frozen=True)
class Colours:
    points: str
    line: str
    muted: str
    panel: str

    @property
    def parts(self) -> tuple[str, str, str]:
        return self.points, self.line, self.muted


def percentages(variation: Variation) -> tuple[str, str]:
    """Explained and left over. They add up to 100, and neither is 0 unless it is nearly so."""
    least = 100 * min(variation.share, 1 - variation.share)
    decimals = next((places for places in range(1, 7) if round(least, places)), 0)
    explained = round(100 * variation.share, decimals)
    return f"{number(explained, 9)}%", f"{number(round(100 - explained, decimals), 9)}%"


def panel_svg(
    variation: Variation, part: int, width: int, height: int, zoom: float, colours: Colours
) -> SvgImage:
    """The points, their mean and the line, with the distances of `PARTS[part]`."""
    x, y, margin = np.array(variation.x), np.array(variation.y), 9 * zoom
    # The mean is at the origin, and is always in view.
    ends = np.array([min(x.min(), 0), max(x.max(), 0)])
    heights = np.array([*y, *(variation.slope * ends), 0])
    across = np.interp([*x, *ends], ends, [margin, width - margin])
    levels = np.interp(
        [*y, *(variation.slope * x), *(variation.slope * ends), 0],
        [heights.min(), heights.max()],
        [height - margin, margin],
    )
    points, fitted = levels[:-3].reshape(2, -1)
    mean = np.full(len(x), levels[-1])

    def line(x1: float, y1: float, x2: float, y2: float, colour: str, thickness: float) -> str:
        return (
            f'<path d="M{x1:.1f} {y1:.1f}L{x2:.1f} {y2:.1f}" stroke="{colour}" '
            f'stroke-width="{thickness * zoom:.1f}"/>'
        )

    is_few = len(x) <= 15
    shapes = [f'<rect width="{width}" height="{height}" rx="{4 * zoom}" fill="{colours.panel}"/>']
    dashed = line(margin, mean[0], width - margin, mean[0], colours.muted, 1)
    shapes.append(dashed.replace("/>", f' stroke-dasharray="{4 * zoom} {3 * zoom}"/>'))
    if part:
        shapes.append(line(across[-2], levels[-3], across[-1], levels[-2], colours.line, 1.5))
    starts, stops = ((points, mean), (fitted, mean), (points, fitted))[part]
    for place, start, stop in zip(across[:-2], starts, stops, strict=True):
        shapes.append(line(place, start, place, stop, colours.parts[part], 2.5 if is_few else 1.2))
    shapes += [
        f'<circle cx="{place:.1f}" cy="{level:.1f}" r="{(3 if is_few else 2) * zoom:.1f}" '
        f'fill="{colours.points}"/>'
        for place, level in zip(across[:-2], points, strict=True)
    ]
    return SvgImage.of_shapes(shapes, width, height)


def bar_svg(variation: Variation, width: int, height: int, colours: Colours) -> SvgImage:
    """The whole bar is the total."""
    split = width * variation.share
    shapes = [
        f'<rect width="{split:.1f}" height="{height}" fill="{colours.line}"/>',
        f'<rect x="{split:.1f}" y="{height / 4}" width="{width - split:.1f}" '
        f'height="{height / 2}" fill="{colours.muted}"/>',
    ]
    return SvgImage.of_shapes(shapes, width, height)
