"""An offline browser for the manual's Markdown pages."""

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
    """The manual's folder: a resource when installed, and docs in a checkout."""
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
        self._browser = described(_MarkdownBrowser(look), "Guide")
        back = button("Back", self._browser.backward, "Return to the page before.")
        back.setEnabled(False)
        self._browser.backwardAvailable.connect(back.setEnabled)
        self._browser.sourceChanged.connect(self._select_in_contents)
        self._contents.currentRowChanged.connect(self._open_page)
        self.setLayout(row((column(self._contents, back), 1), (self._browser, 4), spacing=12))
        self.setFocusProxy(self._browser)
        self._contents.setCurrentRow(0)

    def _open_page(self, index: int) -> None:
        self._browser.setSource(QUrl.fromLocalFile(self._pages[index]))

    def _select_in_contents(self, source: QUrl) -> None:
        if (page := Path(source.toLocalFile())) in self._pages:
            with QSignalBlocker(self._contents):
                self._contents.setCurrentRow(self._pages.index(page))


class _MarkdownBrowser(QTextBrowser):
    """Adds spacing, heading anchors and scaled images to Qt's Markdown rendering."""

    def __init__(self, look: Look) -> None:
        super().__init__(openLinks=False)
        self._look = look
        self.anchorClicked.connect(self._open_link)
        self.sourceChanged.connect(self._on_source_changed)
        look.changed.connect(self._apply_formats)

    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        if event.size().width() != event.oldSize().width():
            self._apply_formats()

    def _open_link(self, link: QUrl) -> None:
        target = self.source().resolved(link)
        if not target.isLocalFile():
            QDesktopServices.openUrl(target)
        elif (page := Path(target.toLocalFile())).suffix == ".md" and page.is_file():
            self.setSource(target)

    def _on_source_changed(self, source: QUrl) -> None:
        self._apply_formats()
        for block in blocks_of(self.document()):
            slug = re.sub(r"[^\w\- ]", "", block.text().lower()).replace(" ", "-")
            if block.blockFormat().headingLevel() and slug == source.fragment():
                top = self.document().documentLayout().blockBoundingRect(block).top()
                self.verticalScrollBar().setValue(int(top))
                return

    def _apply_formats(self) -> None:
        look, cursor = self._look, QTextCursor(self.document())
        cursor.beginEditBlock()
        for block in blocks_of(self.document()):
            block_format = block.blockFormat()
            if block_format.headingLevel():
                block_format.setTopMargin(look.px(16))
                block_format.setBottomMargin(look.px(6))
            elif block_format.hasProperty(QTextFormat.Property.BlockCodeLanguage):
                block_format.setBackground(QColor(look.theme.hover))
                block_format.setNonBreakableLines(False)
            QTextCursor(block).setBlockFormat(block_format)
            self._format_ranges(block)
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

    def _scale_image(self, name: QUrl, max_width: int) -> int:
        """Scale an image smoothly, which QTextDocument does not do, and return its width."""
        url = self.document().baseUrl().resolved(name)
        image = QImage(url.toLocalFile())
        width = max(1, min(max_width, image.width()))
        pixels = round(width * self.devicePixelRatio())
        smooth = image.scaledToWidth(pixels, Qt.TransformationMode.SmoothTransformation)
        self.document().addResource(QTextDocument.ResourceType.ImageResource, url, smooth)
        return width

    def _format_ranges(self, block: QTextBlock) -> None:
        max_width = self.width() - self._look.px(36)
        for text_range in block.textFormats():
            style = text_range.format
            if style.isImageFormat():
                style = picture = style.toImageFormat()
                picture.setWidth(self._scale_image(QUrl(picture.name()), max_width))
            elif style.isAnchor():
                style.setForeground(QColor(self._look.theme.accent))
            elif style.fontFixedPitch():
                style.setProperty(QTextFormat.Property.FontPixelSize, self._look.px(12))
            else:
                continue
            cursor = QTextCursor(block)
            cursor.setPosition(block.position() + text_range.start)
            cursor.setPosition(
                cursor.position() + text_range.length, QTextCursor.MoveMode.KeepAnchor
            )
            cursor.setCharFormat(style)


def _title(page: Path) -> str:
    heading = re.search(r"^# (.+)", page.read_text("utf-8"), re.MULTILINE)
    return heading[1] if heading else page.stem
