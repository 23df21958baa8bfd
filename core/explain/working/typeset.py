"""A page of working as HTML, with its formulas as SVG pictures."""

import base64
import html
import math
import threading
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from functools import lru_cache
from xml.etree import ElementTree

from core.explain.tables.base import ReportTable, shown
from core.explain.working.page import Block, Formula, Page, Section, Text
from core.progress import report

# The height of the line through the equals sign and the middle of a matrix, in ems.
_AXIS = 0.258
_FORMULA_SIZE, _TEXT_SIZE, _PADDING = 17, 13, 8
# ziamath keeps its fonts and settings in shared, mutable state.
_LOCK = threading.Lock()


@dataclass(frozen=True)
class Picture:
    """Its middle is the formula's axis, so pictures centred on one line read as one formula."""

    svg: str
    width: int
    height: int


@dataclass(frozen=True)
class Style:
    text: str = "#000000"
    muted: str = "#555555"
    answer: str = "#000000"
    panel: str = "#f3f3f3"
    zoom: float = 1.0


@lru_cache(maxsize=256)
def typeset(latex: str, size: float, colour: str) -> Picture:
    """Outlines only, so the picture needs no font."""
    from ziamath.config import config
    from ziamath.tex import tex2mml
    from ziamath.zmath import Math

    report("Typesetting")
    with _LOCK:
        # Qt draws no <symbol>.
        config.svg2 = False
        markup = tex2mml(latex).replace("<mtable", '<mtable columnspacing="0.9em"')
        formula = ElementTree.fromstring(markup)
        # ziamath lays out everything in a row twice, so dropping the outer row halves the time.
        formula[:] = formula[0]
        drawing = Math(formula, size=size).svgxml()
    left, top, width, height = map(float, drawing.attrib["viewBox"].split())
    axis = -_AXIS * size
    reach = math.ceil(max(axis - top, top + height - axis) + 0.2 * size)
    wide = math.ceil(width + 0.05 * size)
    box = f"{left} {axis - reach} {wide} {2 * reach}"
    drawing.attrib.update(viewBox=box, width=str(wide), height=str(2 * reach), fill=colour)
    svg = ElementTree.tostring(drawing, encoding="unicode")
    return Picture(svg.replace('"black"', f'"{colour}"'), wide, 2 * reach)


def data_address(picture: Picture) -> str:
    return "data:image/svg+xml;base64," + base64.b64encode(picture.svg.encode()).decode()


@dataclass(frozen=True)
class HtmlWriter:
    """Writes HTML that both browsers and Qt's rich text lay out."""

    style: Style = Style()
    # In pixels. A derivation stands beside its numbers where both fit, and otherwise below.
    width: float = math.inf
    address: Callable[[Picture], str] = data_address

    def page(self, page: Page, *, derivations: bool = False, numbered: bool = True) -> str:
        parts = []
        for place, section in enumerate(page, 1):
            title = f"{place}.&nbsp; " * (numbered and len(page) > 1) + html.escape(section.title)
            margin = self._px(14) if place > 1 else 0
            parts.append(f'<p style="margin: {margin}px 0 0 0; font-weight: 600">{title}</p>')
            unfolded = derivations and section.derivation
            parts.append(self._unfolded(section) if unfolded else self._blocks(section.blocks))
        return "\n".join(parts)

    def _px(self, length: float) -> int:
        return round(length * self.style.zoom)

    def _pictures(self, formula: Formula) -> list[Picture]:
        style, last = self.style, len(formula.parts) - 1
        return [
            typeset(
                part,
                _FORMULA_SIZE * style.zoom,
                style.answer if formula.is_answer and place == last else style.text,
            )
            for place, part in enumerate(formula.parts)
        ]

    def _least_width(self, blocks: Iterable[Block]) -> float:
        widths = [self._px(170)]
        for block in blocks:
            if isinstance(block, Formula):
                widths += [picture.width for picture in self._pictures(block)]
            elif isinstance(block, ReportTable):
                columns = zip(*block.grid, strict=True)
                letters = sum(max(len(shown(cell)) for cell in column) for column in columns)
                widths.append(self._px(0.6 * _TEXT_SIZE * letters + 12 * len(block.headings)))
        return max(widths)

    def _unfolded(self, section: Section) -> str:
        numbers, symbols = self._blocks(section.blocks), self._blocks(section.derivation)
        padding = self._px(_PADDING)
        panel = f'bgcolor="{self.style.panel}" style="padding: {padding}px" valign="top"'
        table = f'<table width="100%" cellspacing="0" style="margin-top: {self._px(4)}px"><tr>'
        left = (self._least_width(section.blocks) + padding) / self.width
        right = (self._least_width(section.derivation) + 3 * padding) / self.width
        if left + right > 1:
            return f"{numbers}{table}<td {panel}>{symbols}</td></tr></table>"
        share = round(100 * min(max(0.56, left), 1 - right))
        return (
            f'{table}<td width="{share}%" valign="top" style="padding-right: {padding}px">'
            f'{numbers}</td><td width="{100 - share}%" {panel}>{symbols}</td></tr></table>'
        )

    def _blocks(self, blocks: Iterable[Block]) -> str:
        return "\n".join(map(self._block, blocks))

    def _block(self, block: Block) -> str:
        margin = f"margin: {self._px(5)}px 0 0 0"
        if isinstance(block, Text):
            colour = self.style.muted if block.is_aside else self.style.text
            return f'<p style="{margin}; color: {colour}">{html.escape(block.text)}</p>'
        if isinstance(block, ReportTable):
            return f'<table cellspacing="0" style="{margin}">{self._lines(block)}</table>'
        images = (
            f'<img src="{self.address(picture)}" alt="{html.escape(part)}" width="{picture.width}" '
            f'height="{picture.height}" style="vertical-align: middle">'
            for part, picture in zip(block.parts, self._pictures(block), strict=True)
        )
        return f'<p style="{margin}">{"".join(images)}</p>'

    def _lines(self, table: ReportTable) -> str:
        """A rule under the headings, and above a last line whose label is a word."""
        lines, grid = [], table.grid
        for place, line in enumerate(grid):
            style = f"padding: {self._px(1)}px {self._px(6)}px; white-space: nowrap"
            if place == 0 or (place == len(grid) - 2 and table.lines[-1].label.isalpha()):
                style += f"; border-bottom: 1px solid {self.style.muted}"
            cells = (
                f'<td align="right" style="{style}; color: '
                f'{self.style.text if place and column else self.style.muted}">'
                f"{html.escape(shown(cell))}</td>"
                for column, cell in enumerate(line)
            )
            lines.append(f"<tr>{''.join(cells)}</tr>")
        return "".join(lines)
