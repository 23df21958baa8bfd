"""HTML laid out by Qt, with its formulas and plots drawn as vectors."""

import math
import re
from collections.abc import Iterator, Mapping

from PySide6.QtCore import QBuffer, QLocale, QRect, QRectF, QSize, QSizeF, Qt
from PySide6.QtGui import (
    QAbstractTextDocumentLayout,
    QColor,
    QFont,
    QPageSize,
    QPainter,
    QPalette,
    QPyTextObject,
    QTextBlock,
    QTextCursor,
    QTextDocument,
    QTextFormat,
    QTextFrame,
    QTextTable,
)
from PySide6.QtSvg import QSvgRenderer

from core.present.svg import SvgImage
from gui.app.worker import Steps
from gui.features.export.drawing import UNITS_PER_INCH, Drawing, contents, pdf_writer
from gui.widgets.look import Look

PAGE_MARGIN = 54
_TEXT_SIZE = 13
# A plot may shrink to this scale to avoid a gap at the bottom of a page.
_MIN_SCALE = 0.7
# Matches parts that stay on one page. The letters are h (heading), t (text), p (plot) and b
# (formula or table). A heading stays with its first b, and a plot with its caption or table.
_TOGETHER = re.compile("h+t{0,4}b|h*p[tb]?|h*.")
_PLOT = "plot"
# HTML is cut into separate documents here, as Qt lays out all of one again after each change.
_NEW_PAGE = "<!-- new page -->"
Part = QTextBlock | QTextFrame


class Figures(dict[str, SvgImage | Drawing]):
    """Maps the `src` of each <img> tag to its figure."""

    def address(self, figure: SvgImage | Drawing) -> str:
        name = f"{_PLOT if isinstance(figure, Drawing) else 'formula'}:{len(self)}"
        self[name] = figure
        return name


class _VectorImageHandler(QPyTextObject):
    """Replaces Qt's image handler, which draws only bitmaps."""

    def __init__(self, figures: Mapping[str, SvgImage | Drawing], width: float) -> None:
        super().__init__()
        self._figures, self._width = figures, width

    def intrinsicSize(
        self, _doc: QTextDocument, _position: int, text_format: QTextFormat
    ) -> QSizeF:
        image = text_format.toImageFormat()
        return QSizeF(image.width(), image.height()) * min(1.0, self._width / image.width())

    def drawObject(
        self,
        painter: QPainter,
        area: QRectF | QRect,
        _doc: QTextDocument,
        _position: int,
        text_format: QTextFormat,
    ) -> None:
        # Qt also calls this for the previous page, and a QPicture overrides the painter's clip.
        if not painter.clipBoundingRect().contains(area.center()):
            return
        figure = self._figures[text_format.toImageFormat().name()]
        if isinstance(figure, Drawing):
            figure.paint(painter, QRectF(area))
        else:
            # Without an explicit stroke, Qt outlines every glyph in a PDF.
            svg = figure.svg.replace("<svg ", '<svg stroke="transparent" ', 1)
            QSvgRenderer(svg.encode()).render(painter, area)


class PagedDocument:
    def __init__(
        self,
        html: str,
        figures: Figures,
        look: Look,
        width: float,
        page: QPageSize | None = None,
        text_size: int = _TEXT_SIZE,
        together: re.Pattern[str] = _TOGETHER,
    ) -> None:
        self._together = together
        self._theme, self._footer_font = look.theme, look.font(10)
        self.width, self._page = width, page or paper()
        self._handler, self._font = _VectorImageHandler(figures, width), look.font(text_size)
        # With ligatures, a search of the PDF for "fit" would miss it.
        self._font.setFeature(QFont.Tag("liga"), 0)
        first, *rest = html.split(_NEW_PAGE)
        self._rest = [first.partition("<body>")[0] + each for each in rest]
        self._document = self._loaded(first)
        # Each page's document, and its index in that document.
        self._pages: list[tuple[QTextDocument, int]] = []

    def _loaded(self, html: str) -> QTextDocument:
        document = QTextDocument()
        document.setUseDesignMetrics(True)
        document.setDefaultFont(self._font)
        document.documentLayout().registerHandler(
            QTextFormat.ObjectTypes.ImageObject.value, self._handler
        )
        # Each change would lay out the whole document again, so wait until it has a size.
        document.setLayoutEnabled(False)
        document.setHtml(html)
        document.setDocumentMargin(0)
        return document

    def _lay_out(self, height: float = -1) -> None:
        """A negative `height` gives no page breaks."""
        self._document.setPageSize(QSizeF(self.width, height))
        self._document.setLayoutEnabled(True)

    def drawing(self, margin: int) -> Drawing:
        """The whole document as one drawing, without page breaks."""
        self._lay_out()
        area = QRectF(0, 0, self.width, self._document.size().height())
        area.setWidth(max(self.width, self._document.size().width()))

        def paint(painter: QPainter) -> None:
            painter.translate(margin, margin)
            self._paint(painter, self._document, area)

        size = QSize(math.ceil(area.width()) + 2 * margin, math.ceil(area.height()) + 2 * margin)
        return Drawing.record(size, self._theme.card, paint)

    @property
    def page_size(self) -> QSize:
        return self._page.sizePixels(UNITS_PER_INCH)

    @property
    def _height(self) -> int:
        return self.page_size.height() - 2 * PAGE_MARGIN

    def excess_over_one_page(self) -> float:
        """How much taller than one page the document is. Ask before it has been paginated."""
        self._lay_out()
        return self._document.size().height() - self._height

    @property
    def page_count(self) -> int:
        """0 until it has been paginated."""
        return len(self._pages)

    def paginate(self) -> Steps[None]:
        if self._pages:
            return
        for html in ("", *self._rest):
            yield None
            document = self._document = self._loaded(html) if html else self._document
            self._lay_out(self._height)
            yield None
            yield from self._keep_together(self._height)
            self._pages += [(document, index) for index in range(document.pageCount())]

    def paint_page(self, painter: QPainter, index: int) -> None:
        height, (document, own_index) = self._height, self._pages[index]
        painter.save()
        painter.translate(PAGE_MARGIN, PAGE_MARGIN - own_index * height)
        self._paint(painter, document, QRectF(0, own_index * height, self.width, height))
        painter.restore()
        if self.page_count > 1:
            painter.setFont(self._footer_font)
            painter.setPen(QColor(self._theme.muted))
            footer = QRectF(PAGE_MARGIN, PAGE_MARGIN + height, self.width, PAGE_MARGIN)
            text = f"{index + 1} of {self.page_count}"
            painter.drawText(footer, Qt.AlignmentFlag.AlignCenter, text)

    def pdf(self, title: str) -> Steps[bytes]:
        yield from self.paginate()
        buffer = QBuffer()
        writer = pdf_writer(buffer, self._page, title)
        with QPainter(writer) as painter:
            for index in range(self.page_count):
                yield None
                if index:
                    writer.newPage()
                self.paint_page(painter, index)
        return contents(buffer)

    def _keep_together(self, height: float) -> Steps[None]:
        """Add page breaks, so that headings, captions and short tables are not split off."""
        layout = self._document.documentLayout()

        def area(part: Part) -> QRectF:
            if isinstance(part, QTextBlock):
                return layout.blockBoundingRect(part)
            return layout.frameBoundingRect(part)

        for group in _groups(self._document, self._together):
            areas = [area(part) for part in group]
            first_page, last_page = areas[0].top() // height, (areas[-1].bottom() - 1) // height
            is_table = isinstance(group[-1], QTextTable)
            is_short = areas[-1].height() < height / 3 or not (is_table or _kind(group[-1]) in "ht")
            is_near_bottom = areas[0].top() % height > 0.85 * height
            if first_page != last_page and (is_short or is_near_bottom):
                # Sum the parts' own heights, leaving out the gap that Qt left at the page break.
                needed = sum(map(_own_height, group, areas))
                self._shrink(group, areas[0].top() % height + needed - height)
                if (area(group[-1]).bottom() - 1) // height != first_page:
                    yield None
                    _begin_page(group[0])
                yield None
            if first_page != last_page and isinstance(group[-1], QTextTable):
                yield from self._keep_rows_whole(group[-1], height)

    def _keep_rows_whole(self, table: QTextTable, height: float) -> Steps[None]:
        """Qt would split a row whose text wraps. A row over a quarter of a page long still may."""
        layout = self._document.documentLayout()
        for row in range(2, table.rows()):
            cells = (table.cellAt(row, column) for column in range(table.columns()))
            blocks = [cell.firstCursorPosition().block() for cell in cells]
            tallest = max(blocks, key=lambda block: block.layout().lineCount())
            if tallest.layout().lineCount() > 1:
                area = layout.blockBoundingRect(tallest)
                is_split = area.top() // height != (area.bottom() - 1) // height
                if is_split and area.height() < height / 4:
                    # A page break in a cell skips two pages, so pad the row above instead.
                    room = height - area.top() % height - tallest.layout().lineAt(0).height()
                    for column in range(table.columns()):
                        above = table.cellAt(row - 1, column)
                        padded = above.format().toTableCellFormat()
                        padded.setBottomPadding(padded.bottomPadding() + max(room, 0) + 1)
                        above.setFormat(padded)
                    yield None

    def _shrink(self, group: list[Part], excess: float) -> None:
        """Take `excess` off the height of the group's plot, if it has one that stays legible."""
        for part in group:
            if isinstance(part, QTextBlock) and _is_plot(part):
                cursor = _last_character(part)
                image = cursor.charFormat().toImageFormat()
                size = self._handler.intrinsicSize(self._document, 0, image)
                scale = 1 - excess / size.height()
                if _MIN_SCALE <= scale < 1:
                    image.setWidth(scale * size.width())
                    image.setHeight(scale * size.height())
                    cursor.setCharFormat(image)

    def _paint(self, painter: QPainter, document: QTextDocument, area: QRectF) -> None:
        context = QAbstractTextDocumentLayout.PaintContext()
        palette = QPalette()
        palette.setColor(QPalette.ColorRole.Text, QColor(self._theme.text))
        context.palette, context.clip = palette, area
        painter.setClipRect(area)
        document.documentLayout().draw(painter, context)


def _parts(document: QTextDocument) -> Iterator[Part]:
    iterator = document.rootFrame().begin()
    while not iterator.atEnd():
        part = iterator.currentFrame() or iterator.currentBlock()
        iterator += 1
        if isinstance(part, QTextFrame) or part.text():
            yield part


def _groups(document: QTextDocument, together: re.Pattern[str]) -> Iterator[list[Part]]:
    """Groups of paragraphs and tables that belong on one page."""
    parts = list(_parts(document))
    kinds = "".join(map(_kind, parts))
    for run in together.finditer(kinds):
        yield parts[run.start() : run.end()]


def _kind(part: Part) -> str:
    """A letter for `_TOGETHER`."""
    if isinstance(part, QTextFrame):
        return "b"
    text_format = _last_character(part).charFormat()
    if text_format.isImageFormat():
        return "p" if _is_plot(part) else "b"
    return "h" if text_format.fontWeight() > QFont.Weight.Normal else "t"


def _last_character(block: QTextBlock) -> QTextCursor:
    """Skips the space that Qt makes of any blank lines after the block's HTML."""
    cursor, text = QTextCursor(block), block.text()
    spaces = len(text) - len(text.rstrip(" ") or text)
    cursor.setPosition(block.position() + block.length() - 2 - spaces)
    cursor.setPosition(cursor.position() + 1, QTextCursor.MoveMode.KeepAnchor)
    return cursor


def _is_plot(block: QTextBlock) -> bool:
    text_format = _last_character(block).charFormat()
    return text_format.isImageFormat() and text_format.toImageFormat().name().startswith(_PLOT)


def _own_height(part: Part, area: QRectF) -> float:
    if isinstance(part, QTextFrame):
        return area.height()
    layout, text_format = part.layout(), part.blockFormat()
    lines = sum(layout.lineAt(line).height() for line in range(layout.lineCount()))
    return lines + text_format.topMargin() + text_format.bottomMargin()


def _begin_page(part: Part) -> None:
    before = QTextFormat.PageBreakFlag.PageBreak_AlwaysBefore
    if isinstance(part, QTextBlock):
        text_format = part.blockFormat()
        text_format.setPageBreakPolicy(before)
        QTextCursor(part).setBlockFormat(text_format)
    else:
        frame_format = part.frameFormat()
        frame_format.setPageBreakPolicy(before)
        part.setFrameFormat(frame_format)


def paper(key: str = "") -> QPageSize:
    """ "a4" or "letter". Any other key gives the one that is usual where the user lives."""
    is_american = QLocale().measurementSystem() == QLocale.MeasurementSystem.ImperialUSSystem
    is_letter = key == "letter" or (is_american and key != "a4")
    return QPageSize(QPageSize.PageSizeId.Letter if is_letter else QPageSize.PageSizeId.A4)


def text_width(page: QPageSize | None = None) -> int:
    return (page or paper()).sizePixels(UNITS_PER_INCH).width() - 2 * PAGE_MARGIN
