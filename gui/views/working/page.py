"""Shows a typeset page. Typesetting runs on the worker, throttled during playback and drags."""

import time
from collections.abc import Callable
from dataclasses import dataclass
from itertools import pairwise

from PySide6.QtCore import Qt, QTimer, QUrl, Signal
from PySide6.QtGui import QColor, QGuiApplication, QImage, QPainter, QPaintEvent, QResizeEvent
from PySide6.QtWidgets import QTextBrowser

from core.present.working.page import Page
from core.present.working.typeset import HtmlWriter
from gui.app.context import Context
from gui.views.common.typeset import SvgImages, page_style
from gui.widgets.basics import described
from gui.widgets.text import blocks_of

# During playback or a drag, the pause after a page is this many times what the page took.
_REST = 3
_LONGEST_REST_SECONDS = 1.0
_TEXT_SIZE = 13


@dataclass(frozen=True)
class _Typeset:
    page: Page
    html: str
    pictures: SvgImages
    seconds: float


class PageView(QTextBrowser):
    page_changed = Signal()

    def __init__(self, context: Context, name: str, *, numbered: bool = True) -> None:
        super().__init__()
        self.setPlaceholderText("Typesetting…")
        self._context, self._numbered = context, numbered
        self._channel = context.session.worker.own_channel(self)
        self._source: Callable[[], Page] = tuple
        self._sent: object = None
        self._topic: object = None
        self._derivations = self._turns_on_arrival = False
        self._shown = _Typeset((), "", SvgImages(), 0.0)
        self._images: dict[tuple[str, float], QImage] = {}
        self._rested_at = 0.0
        # Sets the page larger than the rest of the window.
        self.magnification = 1.0
        self._pause = QTimer(self, singleShot=True)
        self._pause.timeout.connect(self._typeset)
        described(self, name)
        self.setMinimumSize(1, 1)
        context.session.opened.connect(self.rewind)
        self.setContextMenuPolicy(Qt.ContextMenuPolicy.NoContextMenu)

    @property
    def page(self) -> Page:
        return self._shown.page

    def show_page(
        self, source: Callable[[], Page], *, derivations: bool = False, topic: object = None
    ) -> None:
        """`source` runs on the worker. The page keeps its place until the `topic` changes."""
        if (topic, derivations) != (self._topic, self._derivations):
            self.rewind()
        self._source, self._derivations, self._topic = source, derivations, topic
        self._request()

    def turn(self, way: int) -> bool:
        """Scroll up to a screenful on (1) or back (−1), to a heading or else to a whole line.

        False if there is no more that way.
        """
        bar, height, lines = self.verticalScrollBar(), self.viewport().height(), self._lines()
        if not (bar.value() if way < 0 else any(bottom > height for _, bottom, _ in lines)):
            return False
        stops = [(is_title, way * top) for top, _, is_title in lines if 0 < way * top <= height]
        # A heading just below the top would hardly move the page.
        _, distance = max((stop for stop in stops if stop[1] > height / 4), default=(False, height))
        before = bar.value()
        bar.setValue(before + way * distance)
        return bar.value() != before

    def turn_once_shown(self) -> None:
        """Bring what the page now being typeset adds into view."""
        self._turns_on_arrival = True

    def rewind(self) -> None:
        self.verticalScrollBar().setValue(0)

    def paintEvent(self, event: QPaintEvent) -> None:
        """On the stage, a line that would be cut waits for the next page, with its heading."""
        super().paintEvent(event)
        view = self.viewport()
        lines = self._lines() if self._context.bare else []
        for before, (top, bottom, _) in pairwise(lines):
            if bottom > view.height():
                edge = before[0] if before[2] else top
                if edge > view.height() / 2:
                    with QPainter(view) as painter:
                        ground = self._context.look.theme.card
                        painter.fillRect(0, edge, view.width(), view.height(), QColor(ground))
                return

    def _lines(self) -> list[tuple[int, int, bool]]:
        """Each paragraph's top and bottom in the viewport, and whether it is a heading."""
        layout, now = self.document().documentLayout(), self.verticalScrollBar().value()
        titles = tuple(section.title for section in self.page)
        return [
            (round(area.top()) - now, round(area.bottom()) - now, block.text().endswith(titles))
            for block in blocks_of(self.document())
            if block.text() and (area := layout.blockBoundingRect(block))
        ]

    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        if event.size().width() != event.oldSize().width():
            self._request()

    def loadResource(self, kind: int, name: QUrl | str) -> QImage:
        address, ratio = QUrl(name).toString(), self.devicePixelRatioF()
        if (address, ratio) not in self._images:
            self._images[address, ratio] = self._shown.pictures.rendered(address, ratio)
        return self._images[address, ratio]

    def _leave_room_below(self) -> None:
        """Pad the end, so that the last page can also begin at a heading."""
        frame = self.document().rootFrame()
        form = frame.frameFormat()
        form.setBottomMargin(self.viewport().height() * 0.8)
        frame.setFrameFormat(form)

    def _request(self) -> None:
        moving = self._context.player.is_playing or QGuiApplication.mouseButtons()
        if not moving:
            self._typeset()
        elif not self._pause.isActive() and not self._is_typesetting:
            self._pause.start(max(0, round(1000 * (self._rested_at - time.monotonic()))))

    @property
    def _is_typesetting(self) -> bool:
        return self._context.session.worker.is_busy(self._channel)

    def _typeset(self) -> None:
        self._pause.stop()
        look = self._context.look
        style = page_style(look.theme, look.zoom * self.magnification)
        size = look.px(_TEXT_SIZE * self.magnification)
        # The scroll bar's room is always left, or showing and hiding it would change the layout.
        width = max(1, self.width() - look.px(22))
        source, derivations, numbered = self._source, self._derivations, self._numbered

        def job() -> _Typeset:
            started, pictures = time.monotonic(), SvgImages()

            page = source()
            writer = HtmlWriter(style, width, pictures.address)
            body = writer.page(page, derivations=derivations, numbered=numbered)
            html = f'<body style="font-size: {size}px">{body}</body>'
            return _Typeset(page, html, pictures, time.monotonic() - started)

        self._sent = source
        worker = self._context.session.worker
        worker.submit(self._channel, job, self._show, task=None, keep_running=True)

    def _show(self, typeset: _Typeset) -> None:
        started, changed = time.monotonic(), typeset.html != self._shown.html
        self._shown = typeset
        if changed:
            self._images = {
                key: image for key, image in self._images.items() if key[0] in typeset.pictures
            }
            bars = [
                (bar, bar.value()) for bar in (self.verticalScrollBar(), self.horizontalScrollBar())
            ]
            self.setHtml(typeset.html)
            if self._context.bare and self.document().size().height() > self.viewport().height():
                self._leave_room_below()
            # Asking for the size finishes the layout, so that the scroll position can be restored.
            self.document().size()
            for bar, place in bars:
                bar.setValue(place)
            if self._turns_on_arrival:
                self.turn(1)
        self._turns_on_arrival = False
        self.page_changed.emit()
        now = time.monotonic()
        self._rested_at = now + min(
            _REST * (typeset.seconds + now - started), _LONGEST_REST_SECONDS
        )
        if self._sent is not self._source:
            self._request()
