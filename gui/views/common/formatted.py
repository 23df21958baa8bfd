"""Shows a lesson's formatted text, as tall as it needs to be."""

import math

from PySide6.QtCore import QSize, Qt, QUrl, Signal
from PySide6.QtGui import QImage, QResizeEvent, QWheelEvent
from PySide6.QtWidgets import QSizePolicy, QTextEdit

from core.present.markup import MarkupWriter, plain_text
from gui.app.context import Context
from gui.views.common.typeset import SvgImages, page_style

_Typeset = tuple[str, SvgImages, list[str]]


class FormattedText(QTextEdit):
    """It never scrolls, and loads nothing but its own formulas."""

    # The text is on show with its formulas, and `problems` is up to date.
    laid_out = Signal()

    def __init__(self, context: Context, name: str, size: float = 14, *, bold: bool = False):
        super().__init__(readOnly=True, tabChangesFocus=True)
        self._look, self._worker = context.look, context.session.worker
        self._channel = self._worker.own_channel(self)
        self._size, self._is_bold = size, bold
        self.source = ""
        self.problems: list[str] = []
        self._pictures = SvgImages()
        self.setAccessibleName(name)
        self.setFocusPolicy(Qt.FocusPolicy.ClickFocus)
        self.setVerticalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)
        self.setStyleSheet("QTextEdit { background: transparent; border: none; }")
        self.document().setDocumentMargin(0)
        self.document().documentLayout().documentSizeChanged.connect(self.updateGeometry)
        self._look.changed.connect(self._typeset)

    def set_text(self, text: str) -> None:
        if text != self.source:
            self.source = text
            self.setAccessibleDescription(plain_text(text))
            if "$" in text:
                untypeset = MarkupWriter().html(plain_text(text).replace("$", ""))
                self._show((self._wrapped(untypeset), SvgImages(), []))
            self._typeset()

    def set_size(self, size: float) -> None:
        """Set the size of the type, before the look's zoom."""
        if size != self._size:
            self._size = size
            self._typeset()

    def sizeHint(self) -> QSize:
        return QSize(1, math.ceil(self.document().size().height()) if self.source else 0)

    def minimumSizeHint(self) -> QSize:
        return self.sizeHint()

    def wheelEvent(self, event: QWheelEvent) -> None:
        event.ignore()

    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        if "$" in self.source and event.size().width() != event.oldSize().width():
            self._typeset()

    def loadResource(self, kind: int, name: QUrl | str) -> QImage:
        return self._pictures.rendered(QUrl(name).toString(), self.devicePixelRatioF())

    def _wrapped(self, body: str) -> str:
        weight = 600 if self._is_bold else 400
        style = f"font-size: {self._look.px(self._size)}px; font-weight: {weight}"
        return f'<style>p, li {{ line-height: 118% }}</style><body style="{style}">{body}</body>'

    def _typeset(self) -> None:
        text, pictures = self.source, SvgImages()
        style, width = page_style(self._look.theme), max(self.width(), 40)
        writer = MarkupWriter(style, self._look.px(self._size), width, pictures.address)
        self.document().setIndentWidth(self._look.px(1.5 * self._size))

        def show(body: str) -> None:
            self._show((self._wrapped(body), pictures, writer.problems))
            self.laid_out.emit()

        quick = "$" not in text
        self._worker.submit(self._channel, lambda: writer.html(text), show, task=None, quick=quick)

    def _show(self, typeset: _Typeset) -> None:
        html, self._pictures, self.problems = typeset
        self.setHtml(html)
        self.updateGeometry()
