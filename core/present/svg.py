"""Pictures in SVG, for pages of HTML."""

import base64
from collections.abc import Iterable
from dataclasses import dataclass


@dataclass(frozen=True)
class SvgImage:
    svg: str
    width: int
    height: int

    @classmethod
    def of_shapes(cls, shapes: Iterable[str], width: int, height: int) -> "SvgImage":
        size = f'width="{width}" height="{height}" viewBox="0 0 {width} {height}"'
        svg = f'<svg xmlns="http://www.w3.org/2000/svg" {size}>{"".join(shapes)}</svg>'
        return cls(svg, width, height)


def data_address(image: SvgImage) -> str:
    return "data:image/svg+xml;base64," + base64.b64encode(image.svg.encode()).decode()
