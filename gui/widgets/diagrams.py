"""The diagrams that a lesson's step can show under its text, in the theme's colours."""

from PySide6.QtCore import QLineF, QPointF, QRectF, QSize, Qt
from PySide6.QtGui import QColor, QPainter, QPaintEvent, QPen
from PySide6.QtWidgets import QSizePolicy, QWidget

from gui.widgets.look import Look, blend

# Each diagram's name, and the stage of learning that it picks out.
DIAGRAMS = {"learning": None, "train": 0, "validate": 1, "predict": 2}

_DESCRIPTION = (
    "An unknown function gives training rows and validation rows. Train picks one of the "
    "candidate lines with the training rows. Validate scores it on the validation rows. "
    "Predict turns a new x into ŷ."
)
# What goes into each stage, its name, and what stands under it.
_STAGES = (
    ("Training\nrows", "Train", "Candidate\nlines"),
    ("Validation\nrows", "Validate", "An honest\nscore"),
    ("A new x", "Predict", "Its ŷ"),
)
# All lengths are in pixels at full size. A narrow widget scales them down.
_WIDTH, _HEIGHT, _BOX_WIDTH, _PITCH, _HEAD = 280, 178, 80, 99, 5
# The top and the height of the boxes in each row.
_ROWS = ((1, 24), (42, 37), (96, 27), (140, 37))


class Diagram(QWidget):
    """Train, validate and predict. `name` is a key of `DIAGRAMS`."""

    def __init__(self, name: str, look: Look) -> None:
        super().__init__()
        self._stage, self._look = DIAGRAMS[name], look
        self.setAccessibleName("Diagram of learning")
        self.setAccessibleDescription(_DESCRIPTION)
        policy = QSizePolicy(QSizePolicy.Policy.Preferred, QSizePolicy.Policy.Preferred)
        policy.setHeightForWidth(True)
        self.setSizePolicy(policy)
        look.changed.connect(self._restyle)

    def sizeHint(self) -> QSize:
        return QSize(_WIDTH, _HEIGHT) * self._look.zoom

    def heightForWidth(self, width: int) -> int:
        return round(_HEIGHT * min(width / _WIDTH, self._look.zoom))

    def paintEvent(self, event: QPaintEvent) -> None:
        scale = min(self.width() / _WIDTH, self.height() / _HEIGHT, self._look.zoom)
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            painter.translate((self.width() - scale * _WIDTH) / 2, 0)
            painter.scale(scale, scale)
            self._draw(painter)

    def _restyle(self) -> None:
        self.updateGeometry()
        self.update()

    def _draw(self, painter: QPainter) -> None:
        theme = self._look.theme
        source = _box(0, 0).united(_box(1, 0))
        self._draw_box(painter, source, "Unknown function", theme.text, is_dashed=True)
        colours = ((theme.data, theme.fit), (theme.validation, theme.muted), (theme.muted,) * 2)
        for stage, (texts, (upper, lower)) in enumerate(zip(_STAGES, colours, strict=True)):
            above, middle, below = (_box(stage, line) for line in (1, 2, 3))
            is_current = self._stage in (None, stage)
            self._draw_box(painter, above, texts[0], upper)
            self._draw_box(painter, middle, texts[1], theme.accent, is_solid=is_current)
            self._draw_box(painter, below, texts[2], lower)
            x, y = middle.center().x(), middle.center().y()
            self._draw_arrow(painter, QLineF(x, above.bottom(), x, middle.top()))
            if stage == 0:
                self._draw_arrow(painter, QLineF(x, below.top(), x, middle.bottom()))
            else:
                self._draw_arrow(painter, QLineF(x, middle.bottom(), x, below.top()))
                self._draw_arrow(painter, QLineF(_box(stage - 1, 2).right(), y, middle.left(), y))
            if x < source.right():
                self._draw_arrow(painter, QLineF(x, source.bottom(), x, above.top()))

    def _draw_box(
        self,
        painter: QPainter,
        box: QRectF,
        text: str,
        colour: str,
        *,
        is_solid: bool = False,
        is_dashed: bool = False,
    ) -> None:
        theme = self._look.theme
        style = Qt.PenStyle.DashLine if is_dashed else Qt.PenStyle.SolidLine
        painter.setPen(QPen(QColor(colour), 1.2, style))
        painter.setBrush(blend(theme.card, colour, 1 if is_solid else 0 if is_dashed else 0.1))
        painter.drawRoundedRect(box, 5, 5)
        font = self._look.font(bold=is_solid)
        font.setPixelSize(13)
        painter.setFont(font)
        painter.setPen(QColor(theme.on_accent if is_solid else theme.text))
        painter.drawText(box, Qt.AlignmentFlag.AlignCenter, text)

    def _draw_arrow(self, painter: QPainter, line: QLineF) -> None:
        colour = QColor(self._look.theme.muted)
        along = (line.p2() - line.p1()) / line.length()
        across, tip = QPointF(-along.y(), along.x()) * 0.7 * _HEAD, line.p2() - along * 2
        painter.setPen(QPen(colour, 1.2))
        painter.setBrush(colour)
        painter.drawLine(line.p1() + along * 2, tip)
        painter.drawPolygon([tip, tip - along * _HEAD + across, tip - along * _HEAD - across])


def _box(stage: int, line: int) -> QRectF:
    top, height = _ROWS[line]
    return QRectF(1 + stage * _PITCH, top, _BOX_WIDTH, height)
