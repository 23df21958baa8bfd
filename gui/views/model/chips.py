"""The right-hand side of the model: a chip for each input, as far as there is room."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

from PySide6.QtCore import QEvent, QSize, Qt
from PySide6.QtGui import QKeyEvent, QResizeEvent
from PySide6.QtWidgets import QSizePolicy, QWidget

from core.model.design.spec import Input
from core.wording import count
from gui.views.model.editor import ModelEditor
from gui.views.model.input_menus import fill_input_menu
from gui.widgets.basics import described
from gui.widgets.look import Look
from gui.widgets.menus import LiveMenu, MenuButton

_MOST_CHIPS = 12
# A few chips are narrowed rather than put away. Of more, only those with long names are.
_FEW, _NARROWEST, _READABLE = 3, 96, 170
_WIDEST, _GAP = 280, 5


@dataclass(frozen=True)
class Part:
    """An input, or anything else that the sentence must mention."""

    # Its accessible name, which stays the same while it is reshaped.
    name: str
    text: str
    remove: Callable[[], object]
    fill: Callable[[LiveMenu], object] | None = None

    def fill_menu(self, menu: LiveMenu) -> None:
        if self.fill:
            self.fill(menu)
        else:
            menu.entry("Remove", self.remove)


def parts_of(editor: ModelEditor) -> list[Part]:
    spec = editor.spec
    parts = [
        Part(
            f"Input {item.name}",
            _input_text(item),
            partial(editor.remove_inputs, item.name),
            partial(fill_input_menu, editor, item.name),
        )
        for item in spec.inputs
    ]
    for first, second in spec.interactions:
        remove = partial(editor.set_interactions, first, [second], False)
        parts.append(Part(f"Interaction {first} × {second}", f"{first} × {second}", remove))
    if not spec.intercept:
        restore = partial(editor.change, "Change intercept", intercept=True)
        parts.append(Part("No intercept", "no intercept", restore))
    if spec.weights:
        remove = partial(editor.set_weights, None)
        parts.append(Part("Row weights", f"weighted by {spec.weights}", remove))
    return parts


def _input_text(item: Input) -> str:
    text = f"ln({item.name})" if item.log else item.name
    return f"{text}, degree {item.degree}" if item.degree > 1 else text


class _Chip(MenuButton):
    def __init__(self, row: QWidget) -> None:
        super().__init__("", lambda menu: self.part.fill_menu(menu), role="chip")
        self.setParent(row)
        self.part = Part("", "", lambda: None)

    def show_part(self, part: Part) -> None:
        self.part = part
        self.show_text(part.text)
        described(self, part.name, part.text)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() in (Qt.Key.Key_Delete, Qt.Key.Key_Backspace):
            self.part.remove()
        else:
            super().keyPressEvent(event)


class ChipRow(QWidget):
    """Chips that do not fit go into the menu of a last chip. `tail` follows the chips."""

    def __init__(self, look: Look, tail: QWidget) -> None:
        super().__init__()
        self._look, self._tail = look, tail
        self._parts: list[Part] = []
        self._shown = 0
        # Chips are reused, since one cannot be deleted while its menu is open.
        self._chips = [_Chip(self) for _ in range(_MOST_CHIPS)]
        tip = "Show the remaining inputs."
        self._more = MenuButton("More inputs", self._fill_more, tip, "chip")
        for widget in (self._more, tail):
            widget.setParent(self)
        self.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Fixed)

    @property
    def buttons(self) -> list[QWidget]:
        """In the order that Tab visits them."""
        return [*self._chips, self._more, self._tail]

    def show_parts(self, parts: list[Part]) -> None:
        self._parts = parts
        for chip, part in zip(self._chips, parts, strict=False):
            chip.show_part(part)
        self._arrange()

    def sizeHint(self) -> QSize:
        width = self._look.px(_NARROWEST + _GAP) + self._tail.sizeHint().width()
        return QSize(width, self._more.sizeHint().height())

    def minimumSizeHint(self) -> QSize:
        return self.sizeHint()

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._arrange()

    def event(self, event: QEvent) -> bool:
        # A chip's size has changed, as it does with the zoom.
        if event.type() is QEvent.Type.LayoutRequest:
            self._arrange()
        return super().event(event)

    def _arrange(self) -> None:
        px, total = self._look.px, len(self._parts)
        gap, tail = px(_GAP), self._tail.sizeHint().width()
        natural = [min(chip.sizeHint().width(), px(_WIDEST)) for chip in self._chips[:total]]
        least = px(_NARROWEST if total <= _FEW else _READABLE)
        for shown in range(len(natural), -1, -1):
            room = self.width() - tail - shown * gap
            if shown < total:
                room -= self._more.fontMetrics().horizontalAdvance(self._more_text(shown)) + px(39)
            if sum(min(width, least) for width in natural[:shown]) <= room:
                break
        self._shown = shown
        self._more.show_text(self._more_text(shown))
        placed: list[tuple[QWidget, int]] = list(
            zip(self._chips, _narrowed(natural[:shown], room), strict=False)
        )
        if shown < total:
            placed.append((self._more, self._more.sizeHint().width()))
        placed.append((self._tail, tail))
        left, widths = 0, dict(placed)
        for widget in self.buttons:
            if widget in widths:
                widget.setGeometry(left, 0, widths[widget], self.height())
                left += widths[widget] + gap
            widget.setVisible(widget in widths)

    def _more_text(self, shown: int) -> str:
        if shown:
            return f"{len(self._parts) - shown:,} more"
        return count(sum(part.fill is not None for part in self._parts), "input")

    def _fill_more(self, menu: LiveMenu) -> None:
        hidden = {part.text: part for part in self._parts[self._shown :]}
        menu.listing(list(hidden), lambda text: menu.submenu(text, hidden[text].fill_menu))


def _narrowed(widths: list[int], room: int) -> list[int]:
    """Cut the widest down to one width, so that all fit in `room`."""
    for index, width in enumerate(sorted(widths)):
        if width > (share := room // (len(widths) - index)):
            return [min(each, share) for each in widths]
        room -= width
    return widths
