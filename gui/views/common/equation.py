"""The fitted equations, as large as their room allows."""

import textwrap
from dataclasses import dataclass, field, replace

import numpy as np
from PySide6.QtCore import QEvent, QPointF, Qt
from PySide6.QtGui import (
    QAction,
    QColor,
    QFontMetricsF,
    QGuiApplication,
    QKeyEvent,
    QKeySequence,
    QMouseEvent,
    QPainter,
    QPaintEvent,
    QResizeEvent,
    QShowEvent,
)
from PySide6.QtWidgets import QDialog, QPlainTextEdit, QSizePolicy, QWidget

from core.model import equation
from core.model.equation import Piece
from core.present.headline import Headline, Line, headline
from gui.app.session import Session
from gui.plotting.rows import group_marker
from gui.widgets.basics import button, column, described, row, tooltip
from gui.widgets.look import Look

# Font sizes at normal zoom, for a lone equation and for the rest. Lines wrap at the last.
_SIZES, _SMALL_SIZES = (23, 21, 19, 17, 15.5, 14), (16, 15, 14, 13, 12)
_CAPTION_SIZE = 12
_LEAST_HEIGHT = 38
_PITCH = 1.36
# Unless it is shown whole, an equation gets this many lines at most, or one fewer among many.
_MOST_LINES = 3
# With more, an exported figure would not fit on a page, so it leaves the equation out.
_MOST_EXPORTED_LINES = 30
_MOST_GROUPS_LARGE = 4
_MARKER_ROOM, _NAME_GAP = 17, 12
_LONGEST_TIP = 1500
# An exponent's size and its height above the line, as shares of the font size.
_SMALLER, _RISE = 0.8, 0.33


def _size_of(piece: Piece, size: float) -> float:
    return max(_SMALLER * size, _CAPTION_SIZE) if piece.is_raised else size


@dataclass(eq=False)
class Arrangement:
    size: float
    # The width that the names take.
    indent: float
    # For each equation, the pieces on each of its lines.
    blocks: list[list[list[Piece]]] = field(default_factory=list)
    is_cut: bool = False
    is_left_out: bool = False
    # Names too wide for the indent begin their equations' first lines.
    has_inline_names: bool = False
    caption: list[str] = field(default_factory=list)


class Equation(QWidget):
    """Follows the session by itself."""

    def __init__(self, session: Session, look: Look) -> None:
        super().__init__()
        self._session, self._look = session, look
        self._known_metrics: dict[tuple[int, bool], QFontMetricsF] = {}
        self._known: tuple[object, Headline] = None, Headline()
        self._is_whole = self._is_below_title = False
        self.arrangement = Arrangement(_SIZES[0], 0)
        # During a run the font may shrink and the height may grow, but not back: that flickers.
        self._first_size = self._least_height = 0
        self._problem: object = None
        self.setAccessibleName("Equation")
        self.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)
        self.copy_action, self.whole_action = QAction("&Copy the equation", self), QAction(self)
        self.copy_action.setShortcut(QKeySequence.StandardKey.Copy)
        self.copy_action.setShortcutContext(Qt.ShortcutContext.WidgetShortcut)
        self.copy_action.triggered.connect(self._copy)
        self.whole_action.setText("The &whole equation…")
        self.whole_action.triggered.connect(self._open_whole)
        self.addActions([self.copy_action, self.whole_action])
        self.setContextMenuPolicy(Qt.ContextMenuPolicy.ActionsContextMenu)
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        for signal in (session.snapshot_changed, session.view_changed, session.document_changed):
            signal.connect(self._follow)
        look.changed.connect(self._start_over)
        self.setFixedHeight(look.px(_LEAST_HEIGHT))

    @property
    def headline(self) -> Headline:
        snapshot, hidden = self._session.snapshot, self._session.answer_hidden
        if self._known[0] != (key := (snapshot, hidden)):
            shown = headline(snapshot.result, answer_hidden=hidden) if snapshot.result else None
            if shown and snapshot.result and snapshot.result.is_guess:
                guess = replace(shown.lines[0], name=self._session.guess_name)
                shown = replace(shown, lines=(guess, *shown.lines[1:]))
            if snapshot.error and (target := snapshot.document.spec.target):
                shown = Headline((Line(equation.Equation(f"{target} ≈ ", "", (("?", ""),))),))
            self._known = key, shown or Headline()
        return self._known[1]

    @property
    def text(self) -> str:
        return str(self.headline)

    def show_whole(self) -> None:
        """Draw all of it or none, since an export cannot be clicked for the rest."""
        self._is_whole = True
        self._start_over()

    def set_below_title(self, is_below: bool) -> None:
        """Below a title, the equation takes the smaller sizes."""
        if is_below != self._is_below_title:
            self._is_below_title = is_below
            self._start_over()

    def paintEvent(self, event: QPaintEvent) -> None:
        look, shown = self._look, self.arrangement
        theme, size = look.theme, shown.size
        metrics, pitch = self._metrics(size, False), _PITCH * look.px(size)
        lines = sum(map(len, shown.blocks))
        middle = (self.height() - self._caption_height - (lines - 1) * pitch) / 2
        drop = (metrics.ascent() - metrics.descent()) / 2
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            for line, block in zip(self.headline.lines, shown.blocks, strict=False):
                colour, x = theme.exact if line.is_reference else theme.fit, 0.0
                if line.group is not None:
                    marker, x = group_marker(look, line.group), look.px(_MARKER_ROOM)
                    marker.draw(painter, np.array([[look.px(7), middle]]))
                    colour = marker.colour
                colours = (theme.disabled,) * 2 if self._session.is_stale else (theme.text, colour)
                name = self._elided(
                    line.name, size, shown.indent - x - look.px(_NAME_GAP - 1), True
                )
                if not shown.has_inline_names:
                    start = QPointF(x, middle + drop)
                    self._write(painter, start, [Piece(name, True)], size, colours)
                if line.group is not None:
                    colours = (colours[0],) * 2
                for pieces in block:
                    self._write(
                        painter, QPointF(shown.indent, middle + drop), pieces, size, colours
                    )
                    middle += pitch
            top = self.height() - self._caption_height - look.px(4)
            for count, text in enumerate(shown.caption, 1):
                place = QPointF(0, top + count * look.px(_CAPTION_SIZE + 4))
                self._write(painter, place, [Piece(text)], _CAPTION_SIZE, (theme.muted,))

    def resizeEvent(self, event: QResizeEvent) -> None:
        if event.size().width() != event.oldSize().width():
            self._start_over()

    def showEvent(self, event: QShowEvent) -> None:
        self._start_over()

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        if self.arrangement.is_cut and event.button() == Qt.MouseButton.LeftButton:
            self._open_whole()

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() in (Qt.Key.Key_Return, Qt.Key.Key_Enter):
            self._open_whole()
        else:
            super().keyPressEvent(event)

    def event(self, event: QEvent) -> bool:
        if event.type() == QEvent.Type.ToolTip:
            self.setToolTip(tooltip(self.text if len(self.text) <= _LONGEST_TIP else ""))
        return super().event(event)

    def _copy(self) -> None:
        QGuiApplication.clipboard().setText(self.text)
        self._session.announced.emit("Copied the equation.")

    def _open_whole(self) -> None:
        dialog = QDialog(self)
        dialog.setWindowTitle("Equation")
        dialog.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        page = described(QPlainTextEdit(readOnly=True), "The whole equation")
        page.setPlainText(self.text)
        buttons = row(None, button("Copy", self._copy), button("Close", dialog.accept))
        layout = column(page, buttons)
        layout.setContentsMargins(*[self._look.px(12)] * 4)
        dialog.setLayout(layout)
        dialog.resize(self._look.px(620), self._look.px(320))
        dialog.open()

    def _start_over(self) -> None:
        self._problem = None
        self._follow()

    def _follow(self) -> None:
        if not self.isVisible():
            # Release the table, which may be large.
            self._known, self._problem = (None, Headline()), None
            return
        result = self._session.snapshot.result
        if not (result and result.steps and result.problem is self._problem):
            self._first_size, self._least_height = 0, self._look.px(_LEAST_HEIGHT)
        self._problem = result and result.problem
        self.arrangement = shown = self._arranged(self.headline.lines)
        needed = round(sum(map(len, shown.blocks)) * _PITCH * self._look.px(shown.size))
        self._least_height = max(self._least_height, needed)
        self.setFixedHeight(self._least_height + self._caption_height)
        self.setCursor(
            Qt.CursorShape.PointingHandCursor if shown.is_cut else Qt.CursorShape.ArrowCursor
        )
        self.setAccessibleDescription(self.text)
        self.update()

    @property
    def _caption_height(self) -> int:
        return self._look.px(_CAPTION_SIZE + 4) * len(self.arrangement.caption)

    def _arranged(self, lines: tuple[Line, ...]) -> Arrangement:
        runs = [line.equation.runs for line in lines]
        is_small = len(lines) > 1 or self._is_below_title
        sizes: tuple[float, ...] = _SMALL_SIZES if is_small else _SIZES
        sizes = sizes[-2:] if len(lines) > _MOST_GROUPS_LARGE else sizes
        for index in range(min(self._first_size, len(sizes) - 1), len(sizes)):
            self._first_size, size = index, sizes[index]
            indent = max((self._name_width(line, size) for line in lines), default=0)
            room = self.width() - indent
            if all(self._fitting(terms, size, room) == len(terms) for terms in runs):
                break
        shown = Arrangement(size, indent)
        if self._is_whole:
            return self._whole(lines, shown)
        if caption := self.headline.caption:
            cut, small = Qt.TextElideMode.ElideRight, self._metrics(_CAPTION_SIZE, False)
            shown.caption = [small.elidedText(caption, cut, self.width())]
        most = _MOST_LINES - (len(lines) > 2)
        for terms in runs:
            block: list[list[Piece]] = []
            rest = terms
            while rest:
                taken = max(self._fitting(rest, size, room), 1)
                chosen, rest = rest[:taken], rest[taken:]
                if rest and len(block) + 1 == most:
                    more = [Piece(" … "), Piece(f"show all {len(terms):,} terms", True)]
                    kept = max(self._fitting([more, *chosen], size, room) - 1, 0)
                    chosen, rest, shown.is_cut = [*chosen[:kept], more], [], True
                block.append(self._shortened([p for term in chosen for p in term], size, room))
            shown.blocks.append(block)
        return shown

    def _whole(self, lines: tuple[Line, ...], shown: Arrangement) -> Arrangement:
        size, caption = shown.size, Piece(self.headline.caption)
        shown.caption = [p.text for p in self._wrapped(caption, _CAPTION_SIZE, self.width())]
        if any(self._width([Piece(x.name, True)], size) > self._name_room(x) for x in lines):
            shown.has_inline_names = True
            shown.indent = self._look.px(_MARKER_ROOM) * any(x.group is not None for x in lines)
        room, lines_left = self.width() - shown.indent, max(_MOST_EXPORTED_LINES, 2 * len(lines))
        for line in lines:
            name = [[Piece(f"{line.name}: ", True)]] if shown.has_inline_names and line.name else []
            rest: list[list[Piece]] = []
            for term in (*name, *line.equation.runs):
                parts = ([part] for piece in term for part in self._wrapped(piece, size, room))
                rest += [term] if self._width(term, size) <= room else parts
            shown.blocks.append([])
            while rest:
                if (lines_left := lines_left - 1) < 0:
                    return replace(shown, blocks=[], is_left_out=True)
                taken = max(self._fitting(rest, size, room), 1)
                shown.blocks[-1].append([piece for term in rest[:taken] for piece in term])
                rest = rest[taken:]
        return shown

    def _wrapped(self, piece: Piece, size: float, room: float) -> list[Piece]:
        """`piece` in parts that each fit on a line."""
        parts, letters = [piece] * bool(piece.text), len(piece.text)
        while letters > 1 and (widest := max(self._width([p], size) for p in parts)) > room:
            letters = max(min(letters - 1, int(letters * room / widest)), 1)
            texts = textwrap.wrap(piece.text, letters, drop_whitespace=False)
            parts = [replace(piece, text=text) for text in texts]
        return parts

    def _name_room(self, line: Line) -> float:
        # A group's name comes from the data, and can be of any length.
        return self.width() / (2 if line.group is None else 4)

    def _name_width(self, line: Line, size: float) -> float:
        if not line.name:
            return 0
        name = min(self._width([Piece(line.name, True)], size), self._name_room(line))
        return name + self._look.px(_NAME_GAP + _MARKER_ROOM * (line.group is not None))

    def _write(
        self,
        painter: QPainter,
        start: QPointF,
        pieces: list[Piece],
        size: float,
        colours: tuple[str, ...],
    ) -> None:
        for piece in pieces:
            if piece.is_markup:
                continue
            painter.setFont(self._look.font(_size_of(piece, size), bold=piece.is_coefficient))
            painter.setPen(QColor(colours[piece.is_coefficient]))
            rise = _RISE * self._look.px(size) * piece.is_raised
            painter.drawText(start - QPointF(0, rise), piece.text)
            start += QPointF(self._width([piece], size), 0)

    def _width(self, pieces: list[Piece], size: float) -> float:
        return sum(
            self._metrics(_size_of(p, size), p.is_coefficient).horizontalAdvance(p.text)
            for p in pieces
            if not p.is_markup
        )

    def _metrics(self, size: float, bold: bool) -> QFontMetricsF:
        if (key := (self._look.px(size), bold)) not in self._known_metrics:
            self._known_metrics[key] = QFontMetricsF(self._look.font(size, bold=bold))
        return self._known_metrics[key]

    def _elided(self, text: str, size: float, room: float, bold: bool = False) -> str:
        return self._metrics(size, bold).elidedText(text, Qt.TextElideMode.ElideMiddle, room)

    def _fitting(self, terms: list[list[Piece]], size: float, room: float) -> int:
        """How many of `terms` fit on a line."""
        for count, term in enumerate(terms):
            if (room := room - self._width(term, size)) < 0:
                return count
        return len(terms)

    def _shortened(self, pieces: list[Piece], size: float, room: float) -> list[Piece]:
        """A term that is wider than a whole line loses the middle of its names."""
        if self._width(pieces, size) <= room:
            return pieces
        names = [p for p in pieces if not p.is_coefficient and len(p.text) > 3]
        spare = room - self._width([p for p in pieces if p not in names], size)
        return [
            replace(p, text=self._elided(p.text, size, spare / len(names))) if p in names else p
            for p in pieces
        ]
