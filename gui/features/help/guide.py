"""An offline browser for the manual's Markdown pages."""

import re
from functools import lru_cache
from pathlib import Path

from PySide6.QtCore import QSignalBlocker, Qt, QUrl, Signal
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
from PySide6.QtWidgets import QListWidget, QListWidgetItem, QTextBrowser, QWidget

from gui.widgets.basics import button, column, described, row
from gui.widgets.look import Look
from gui.widgets.text import blocks_of

CONTENTS_PAGE = "README.md"


@lru_cache(maxsize=8)
def _image(path: str) -> QImage:
    """A page is formatted again at each change of width."""
    return QImage(path)


class Guide(QWidget):
    # The path of an example file whose link was clicked.
    example_chosen = Signal(Path)

    def __init__(self, look: Look, folder: Path) -> None:
        super().__init__()
        titles, self._pages = zip(*_read_contents(folder), strict=True)
        self._contents = described(QListWidget(), "Contents")
        self._contents.setWordWrap(True)
        self._contents.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self._contents.setSpacing(2)
        self._contents.setResizeMode(QListWidget.ResizeMode.Adjust)
        for title, page in zip(titles, self._pages, strict=True):
            self._contents.addItem(title if page else _heading_item(title))
        self._browser = described(_MarkdownBrowser(look), "Guide")
        back = button("Back", self._browser.backward, "Go back to the previous page.")
        back.setEnabled(False)
        self._browser.backwardAvailable.connect(back.setEnabled)
        self._browser.example_chosen.connect(self.example_chosen)
        self._browser.sourceChanged.connect(self._select_in_contents)
        self._contents.currentRowChanged.connect(self._open_page)
        self.setLayout(row((column(self._contents, back), 1), (self._browser, 4), spacing=12))
        self.setFocusProxy(self._browser)
        self._contents.setCurrentRow(next(i for i, page in enumerate(self._pages) if page))

    def _open_page(self, index: int) -> None:
        self._browser.setSource(QUrl.fromLocalFile(self._pages[index]))

    def _select_in_contents(self, source: QUrl) -> None:
        if (page := Path(source.toLocalFile())) in self._pages:
            with QSignalBlocker(self._contents):
                self._contents.setCurrentRow(self._pages.index(page))


class _MarkdownBrowser(QTextBrowser):
    """Adds spacing, heading anchors and scaled images to Qt's Markdown rendering."""

    example_chosen = Signal(Path)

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
        elif (file := Path(target.toLocalFile())).is_file():
            if file.suffix == ".md":
                self.setSource(target)
            else:
                self.example_chosen.emit(file)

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
            elif not QTextCursor(block).currentTable():
                # Qt takes this gap from the font's size in points, and ours is in pixels.
                gap = look.px(3 if block.textList() else 9)
                block_format.setTopMargin(gap)
                block_format.setBottomMargin(gap)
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
        image = _image(url.toLocalFile())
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


def _read_contents(folder: Path) -> list[tuple[str, Path | None]]:
    """The title and file of each page that the contents list. A heading has no file."""
    text = (folder / CONTENTS_PAGE).read_text("utf-8")
    entries = re.findall(r"^(?:## (.+)|- \[(.+)\]\((.+)\))", text, re.MULTILINE)
    return [(heading or title, folder / file if file else None) for heading, title, file in entries]


def _heading_item(title: str) -> QListWidgetItem:
    item = QListWidgetItem(title)
    item.setFlags(Qt.ItemFlag.NoItemFlags)
    font = item.font()
    font.setBold(True)
    item.setFont(font)
    return item
