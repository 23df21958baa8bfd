"""The manual's Markdown pages, read offline."""

import re
from importlib import resources
from pathlib import Path

from PySide6.QtCore import QSignalBlocker, Qt, QUrl
from PySide6.QtGui import (
    QColor,
    QDesktopServices,
    QImage,
    QResizeEvent,
    QTextBlock,
    QTextCursor,
    QTextDocument,
    QTextFormat,
    QTextFrameFormat,
    QTextTable,
)
from PySide6.QtWidgets import QListWidget, QTextBrowser, QWidget

from gui.widgets.basics import button, column, described, row
from gui.widgets.look import Look
from gui.widgets.text import blocks_of

FIRST_PAGE = "using.md"


def guide_folder() -> Path:
    """Installed copies carry the pages among their resources; a checkout has them in docs."""
    package = Path(str(resources.files("resources")))
    return package / "guide" if (package / "guide").is_dir() else package.parent / "docs"


class Guide(QWidget):
    def __init__(self, look: Look, folder: Path) -> None:
        super().__init__()
        self._pages = sorted(folder.glob("*.md"), key=lambda page: (page.name != FIRST_PAGE, page))
        self._contents = described(QListWidget(), "Contents")
        self._contents.setWordWrap(True)
        self._contents.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self._contents.setSpacing(2)
        self._contents.setResizeMode(QListWidget.ResizeMode.Adjust)
        self._contents.addItems([_title(page) for page in self._pages])
        self._reader = described(_Reader(look), "Guide")
        back = button("Back", self._reader.backward, "Return to the page before.")
        back.setEnabled(False)
        self._reader.backwardAvailable.connect(back.setEnabled)
        self._reader.sourceChanged.connect(self._mark)
        self._contents.currentRowChanged.connect(self._turn_to)
        self.setLayout(row((column(self._contents, back), 1), (self._reader, 4), spacing=12))
        self.setFocusProxy(self._reader)
        self._contents.setCurrentRow(0)

    def _turn_to(self, index: int) -> None:
        self._reader.setSource(QUrl.fromLocalFile(self._pages[index]))

    def _mark(self, source: QUrl) -> None:
        if (page := Path(source.toLocalFile())) in self._pages:
            with QSignalBlocker(self._contents):
                self._contents.setCurrentRow(self._pages.index(page))


class _Reader(QTextBrowser):
    """Qt reads the Markdown. This adds spacing, anchors on headings and pictures that fit."""

    def __init__(self, look: Look) -> None:
        super().__init__(openLinks=False)
        self._look = look
        self.anchorClicked.connect(self._follow)
        self.sourceChanged.connect(self._arrive)
        look.changed.connect(self._dress)

    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        if event.size().width() != event.oldSize().width():
            self._dress()

    def _follow(self, link: QUrl) -> None:
        target = self.source().resolved(link)
        if not target.isLocalFile():
            QDesktopServices.openUrl(target)
        elif (page := Path(target.toLocalFile())).suffix == ".md" and page.is_file():
            self.setSource(target)

    def _arrive(self, source: QUrl) -> None:
        self._dress()
        for block in blocks_of(self.document()):
            slug = re.sub(r"[^\w\- ]", "", block.text().lower()).replace(" ", "-")
            if block.blockFormat().headingLevel() and slug == source.fragment():
                top = self.document().documentLayout().blockBoundingRect(block).top()
                self.verticalScrollBar().setValue(int(top))
                return

    def _dress(self) -> None:
        look, cursor = self._look, QTextCursor(self.document())
        cursor.beginEditBlock()
        for block in blocks_of(self.document()):
            shape = block.blockFormat()
            if shape.headingLevel():
                shape.setTopMargin(look.px(16))
                shape.setBottomMargin(look.px(6))
            elif shape.hasProperty(QTextFormat.Property.BlockCodeLanguage):
                shape.setBackground(QColor(look.theme.hover))
                shape.setNonBreakableLines(False)
            QTextCursor(block).setBlockFormat(shape)
            self._dress_pieces(block)
        for table in self.document().rootFrame().childFrames():
            if isinstance(table, QTextTable):
                grid = table.format()
                grid.setBorderCollapse(True)
                grid.setBorder(1)
                grid.setBorderStyle(QTextFrameFormat.BorderStyle.BorderStyle_Solid)
                grid.setBorderBrush(QColor(look.theme.border))
                grid.setCellPadding(look.px(5))
                table.setFormat(grid)
        cursor.endEditBlock()

    def _shrink_picture(self, name: QUrl, room: int) -> int:
        """Returns the width. Left to the document, shrinking would drop whole lines of pixels."""
        place = self.document().baseUrl().resolved(name)
        image = QImage(place.toLocalFile())
        width = max(1, min(room, image.width()))
        pixels = round(width * self.devicePixelRatio())
        smooth = image.scaledToWidth(pixels, Qt.TransformationMode.SmoothTransformation)
        self.document().addResource(QTextDocument.ResourceType.ImageResource, place, smooth)
        return width

    def _dress_pieces(self, block: QTextBlock) -> None:
        room = self.width() - self._look.px(36)
        for piece in block.textFormats():
            style = piece.format
            if style.isImageFormat():
                style = picture = style.toImageFormat()
                picture.setWidth(self._shrink_picture(QUrl(picture.name()), room))
            elif style.isAnchor():
                style.setForeground(QColor(self._look.theme.accent))
            elif style.fontFixedPitch():
                style.setProperty(QTextFormat.Property.FontPixelSize, self._look.px(12))
            else:
                continue
            cursor = QTextCursor(block)
            cursor.setPosition(block.position() + piece.start)
            cursor.setPosition(cursor.position() + piece.length, QTextCursor.MoveMode.KeepAnchor)
            cursor.setCharFormat(style)


def _title(page: Path) -> str:
    heading = re.search(r"^# (.+)", page.read_text("utf-8"), re.MULTILINE)
    return heading[1] if heading else page.stem
