"""The fitted equation, as large as its room allows, at a fixed height."""

from dataclasses import replace
from itertools import pairwise

from PySide6.QtCore import QEvent, QPointF, Qt
from PySide6.QtGui import QColor, QFontMetricsF, QPainter, QPaintEvent, QResizeEvent
from PySide6.QtWidgets import QSizePolicy, QWidget

from core.present.equation import Piece, equation
from gui.app.session import Session
from gui.widgets.basics import tooltip
from gui.widgets.look import Look

# The full size, smaller ones on one line, and last the size at which two lines fit.
_SHARES = (1.0, 0.92, 0.84, 0.76, 0.68, 0.62)
_HEIGHT = 1.65
_LONGEST_TIP = 1500


class Equation(QWidget):
    """Follows the session by itself. `size` is the largest font size, in pixels at normal zoom."""

    def __init__(self, session: Session, look: Look, size: float = 23) -> None:
        super().__init__()
        self._session, self._look, self._size = session, look, size
        self._known_metrics: dict[tuple[int, bool], QFontMetricsF] = {}
        self.pieces: list[Piece] = []
        # During a run the font may shrink but not grow back, to avoid flicker.
        self._first_share = 0
        self._problem: object = None
        self.setAccessibleName("Equation")
        self.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)
        for signal in (session.snapshot_changed, session.view_changed, session.document_changed):
            signal.connect(self._follow)
        look.changed.connect(self._restyle)
        self._restyle()
        self._follow()

    @property
    def text(self) -> str:
        return "".join(piece.text for piece in self.pieces)

    def arrangement(self) -> tuple[float, list[list[Piece]]]:
        """The font size, and the pieces on each line."""
        terms = self._terms()
        for index in range(self._first_share, len(_SHARES)):
            self._first_share, size = index, self._size * _SHARES[index]
            if index < len(_SHARES) - 1 and self._fitting(terms, size) == len(terms):
                return size, [self.pieces]
        terms = [self._shortened(term, size) for term in terms[:60]] + terms[60:]
        first = max(1, self._fitting(terms, size))
        rest = terms[first:]
        if self._fitting(rest, size) < len(rest):
            kept = self._fitting([[Piece(f" + {len(rest):,} more")], *rest], size) - 1
            rest = [*rest[: max(kept, 0)], [Piece(f" + {len(rest) - max(kept, 0):,} more")]]
        lines = (terms[:first], rest)
        return size, [[piece for term in line for piece in term] for line in lines if line]

    def paintEvent(self, event: QPaintEvent) -> None:
        theme, (size, lines) = self._look.theme, self.arrangement()
        colours = (theme.disabled,) * 2 if self._session.is_stale else (theme.text, theme.fit)
        metrics = self._metrics(size, False)
        pitch = min(metrics.height(), self.height() / len(lines))
        with QPainter(self) as painter:
            for number, line in enumerate(lines):
                middle = self.height() / 2 + (number - (len(lines) - 1) / 2) * pitch
                x, y = 0.0, middle + (metrics.ascent() - metrics.descent()) / 2
                for piece in line:
                    painter.setFont(self._look.font(size, bold=piece.is_coefficient))
                    painter.setPen(QColor(colours[piece.is_coefficient]))
                    painter.drawText(QPointF(x, y), piece.text)
                    x += self._width([piece], size)

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._first_share = 0

    def event(self, event: QEvent) -> bool:
        if event.type() == QEvent.Type.ToolTip:
            self.setToolTip(tooltip(self.text[:_LONGEST_TIP]))
        return super().event(event)

    def _restyle(self) -> None:
        self._first_share = 0
        self.setFixedHeight(self._look.px(_HEIGHT * self._size))
        self.update()

    def _follow(self) -> None:
        snapshot, result = self._session.snapshot, self._session.snapshot.result
        self.pieces = equation(result) if result else []
        if result and self._session.hides(result):
            # The signs would give part of the answer away.
            first, *rest = self._terms()
            terms = [first, *([Piece(" + "), *term[1:]] for term in rest)]
            self.pieces = [
                replace(piece, text="?") if piece.is_coefficient else piece
                for term in terms
                for piece in term
            ]
        if snapshot.error and (target := snapshot.document.spec.target):
            self.pieces = [Piece(f"{target} ≈ "), Piece("?", is_coefficient=True)]
        if not (result and result.steps and result.problem is self._problem):
            self._first_share = 0
        self._problem = result and result.problem
        self.setAccessibleDescription(self.text)
        self.update()

    def _terms(self) -> list[list[Piece]]:
        """The pieces in runs that stay on one line: each coefficient, its sign and its name."""
        starts = [index - 1 for index, piece in enumerate(self.pieces) if piece.is_coefficient]
        return [self.pieces[a:b] for a, b in pairwise([*starts, len(self.pieces)])]

    def _width(self, pieces: list[Piece], size: float) -> float:
        return sum(self._metrics(size, p.is_coefficient).horizontalAdvance(p.text) for p in pieces)

    def _metrics(self, size: float, bold: bool) -> QFontMetricsF:
        if (key := (self._look.px(size), bold)) not in self._known_metrics:
            self._known_metrics[key] = QFontMetricsF(self._look.font(size, bold=bold))
        return self._known_metrics[key]

    def _fitting(self, terms: list[list[Piece]], size: float) -> int:
        """How many of `terms` fit on a line."""
        room = float(self.width())
        for count, term in enumerate(terms):
            if (room := room - self._width(term, size)) < 0:
                return count
        return len(terms)

    def _shortened(self, term: list[Piece], size: float) -> list[Piece]:
        metrics, middle = self._metrics(size, False), Qt.TextElideMode.ElideMiddle
        return [
            p if p.is_coefficient else Piece(metrics.elidedText(p.text, middle, self.width() / 2))
            for p in term
        ]
