"""A page of working as HTML, with its formulas as SVG pictures."""

import html
import math
import threading
from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace
from functools import lru_cache
from itertools import pairwise
from xml.etree import ElementTree

from core.present.svg import SvgImage, data_address
from core.present.tables.base import ReportTable, shown
from core.present.working.page import (
    Block,
    Formula,
    Page,
    Section,
    Text,
    Variation,
    broken,
    shortened,
    unbroken,
)
from core.present.working.variation import (
    PARTS,
    SUMS,
    Colours,
    bar_svg,
    panel_svg,
    percentages,
)
from core.progress import report

# The height of the line through the equals sign and the middle of a matrix, in ems.
_AXIS = 0.258
_FORMULA_SIZE, _LEAST_SIZE, _PADDING = 17, 12, 8
_SMALLEST = _LEAST_SIZE / _FORMULA_SIZE
_FEWER_DIGITS = (4, 3)
# A table's size of type, and the padding on either side of a cell.
_ROOMY, _TIGHT = (13, 6), (_LEAST_SIZE, 4)
# The greatest width of the picture of R².
_PICTURE_WIDTH = 720
# The width of a digit in a wide font, in ems.
_LETTER = 0.64
# ziamath keeps its fonts and settings in shared, mutable state.
_LOCK = threading.Lock()


@dataclass(frozen=True)
class Style:
    text: str = "#000000"
    muted: str = "#555555"
    answer: str = "#000000"
    panel: str = "#f3f3f3"
    zoom: float = 1.0
    points: str = "#0072b2"


@lru_cache(maxsize=256)
def typeset(latex: str, size: float, colour: str) -> SvgImage:
    """Outlines only, so the image needs no font.

    Its middle is the formula's axis, so images centred on one line read as one formula.
    """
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
    half_height = math.ceil(max(axis - top, top + height - axis) + 0.2 * size)
    wide = math.ceil(width + 0.05 * size)
    box = f"{left} {axis - half_height} {wide} {2 * half_height}"
    drawing.attrib.update(viewBox=box, width=str(wide), height=str(2 * half_height), fill=colour)
    svg = ElementTree.tostring(drawing, encoding="unicode")
    return SvgImage(svg.replace('"black"', f'"{colour}"'), wide, 2 * half_height)


def _letters(text: str) -> float:
    """Its width in digits."""
    return len(text) - sum(map(text.count, " ().")) * 0.35 - text.count("\N{COMBINING MACRON}")


@dataclass(frozen=True)
class HtmlWriter:
    """Writes HTML that both browsers and Qt's rich text lay out."""

    style: Style = Style()
    # In pixels; all is made to fit it.
    # A derivation stands beside its numbers where both fit, and otherwise below.
    width: float = math.inf
    address: Callable[[SvgImage], str] = data_address

    def page(self, page: Page, *, derivations: bool = False, numbered: bool = True) -> str:
        parts = []
        for place, section in enumerate(page, 1):
            has_number = numbered and len(page) > 1
            title = f"{section.number or place}.&nbsp; " * has_number + html.escape(section.title)
            margin = self._px(14) if place > 1 else 0
            parts.append(f'<p style="margin: {margin}px 0 0 0; font-weight: 600">{title}</p>')
            unfolded = derivations and section.derivation
            parts.append(self._unfolded(section) if unfolded else self._blocks(section.blocks))
        return "\n".join(parts)

    def _px(self, length: float) -> int:
        return round(length * self.style.zoom)

    def _picture(self, part: str, colour: str) -> SvgImage:
        return typeset(unbroken(part), _FORMULA_SIZE * self.style.zoom, colour)

    def _table_width(self, table: ReportTable, size: int, padding: int) -> float:
        columns = zip(*table.grid, strict=True)
        letters = sum(max(_letters(shown(cell)) for cell in column) for column in columns)
        return _LETTER * self._px(size) * letters + 2 * self._px(padding) * len(table.headings)

    def _least_width(self, blocks: Iterable[Block]) -> float:
        widths: list[float] = [self._px(170)]
        for block in blocks:
            if isinstance(block, Formula):
                widths += [self._picture(part, self.style.text).width for part in block.parts]
            elif isinstance(block, ReportTable):
                widths.append(self._table_width(block, *_ROOMY))
            elif isinstance(block, Variation):
                widths.append(self._px(_PICTURE_WIDTH))
        return max(widths)

    def _unfolded(self, section: Section) -> str:
        padding = self._px(_PADDING)
        numbers = self._blocks(section.blocks)
        symbols = replace(self, width=self.width - 2 * padding)._blocks(section.derivation)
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
            return "".join(
                f'<table cellspacing="0" style="{margin}">{lines}</table>'
                for lines in self._tables(block)
            )
        if isinstance(block, Variation):
            return self._variation(block, margin)
        return f'<p style="{margin}">{self._formula(block)}</p>'

    def _variation(self, block: Variation, margin: str) -> str:
        """Its words are HTML, since the pictures have no font."""
        style, gap = self.style, self._px(6)
        colours = Colours(style.points, style.answer, style.muted, style.panel)
        width = max(1, int(min(self.width, self._px(_PICTURE_WIDTH))) // 3 - gap)
        height, whole, thickness = (
            max(self._px(105), round(0.62 * width)),
            3 * width + 2 * gap,
            self._px(16),
        )

        def tag(image: SvgImage, words: str) -> str:
            size = f'width="{image.width}" height="{image.height}"'
            return f'<img src="{self.address(image)}" alt="{words}" {size}>'

        cells = "".join(
            f'<td align="center" style="padding: 0 {gap}px 0 0">'
            + tag(panel_svg(block, part, width, height, style.zoom, colours), name)
            + f"<br><b>{name}</b><br>{SUMS[part]} =&nbsp;{block.amounts[part]}</td>"
            for part, name in enumerate(PARTS)
        )
        explained, left = percentages(block)
        words = (
            f"The line explains {explained} of the variation in y, and leaves {left} unexplained."
        )
        bar = tag(bar_svg(block, whole, thickness, colours), "")
        return (
            f'<table cellspacing="0" style="{margin}"><tr>{cells}</tr></table>'
            f'<p style="{margin}">{bar}<br>{words}</p>'
        )

    def _formula(self, formula: Formula) -> str:
        """A part that is too wide is set smaller or, failing that, on lines of its own."""
        lines: list[list[str]] = [[]]
        for place, part in enumerate(formula.parts, 1):
            is_answer = formula.is_answer and place == len(formula.parts)
            colour = self.style.answer if is_answer else self.style.text
            pieces = broken(part)
            if len(pieces) == 1 or self._picture(part, colour).width * _SMALLEST <= self.width:
                lines[-1].append(self._image(part, colour))
            else:
                # What follows must not stand beside the last factor, as if it equalled that.
                lines += [[self._image(piece, colour) for piece in pieces], []]
        return "<br>".join("".join(line) for line in lines if line)

    def _image(self, part: str, colour: str) -> str:
        for text in (part, *(shortened(part, digits) for digits in _FEWER_DIGITS)):
            if (picture := self._picture(text, colour)).width * _SMALLEST <= self.width:
                break
        else:
            # It has to scroll anyway, so it may as well keep its digits.
            picture = self._picture(part, colour)
        scale = min(1.0, max(self.width / picture.width, _SMALLEST))
        picture = SvgImage(picture.svg, int(picture.width * scale), round(picture.height * scale))
        return (
            f'<img src="{self.address(picture)}" alt="{html.escape(unbroken(part))}" '
            f'width="{picture.width}" height="{picture.height}" style="vertical-align: middle">'
        )

    def _tables(self, table: ReportTable) -> list[str]:
        """A table that is too wide is set tighter or, failing that, split by columns."""
        rows, columns = range(len(table.lines)), len(table.headings) - 1
        for amount in range(1, columns + 1):
            ends = [1 + math.ceil(columns * place / amount) for place in range(amount + 1)]
            parts = [table.part(rows, range(start, stop)) for start, stop in pairwise(ends)]
            for setting in (_ROOMY, _TIGHT):
                if all(self._table_width(part, *setting) <= self.width for part in parts):
                    return [self._lines(part, *setting) for part in parts]
        return [self._lines(table, *_TIGHT)]

    def _lines(self, table: ReportTable, size: int, padding: int) -> str:
        """A rule under the headings, and above a last line whose label is a word."""
        lines, grid = [], table.grid
        for place, line in enumerate(grid):
            style = (
                f"padding: {self._px(1)}px {self._px(padding)}px; white-space: nowrap; "
                f"font-size: {self._px(size)}px"
            )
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
