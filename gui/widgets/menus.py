"""Menus that are filled each time they open, and the buttons that open them."""

from collections.abc import Callable, Sequence

from PySide6.QtCore import QSize, Qt
from PySide6.QtGui import QAction, QKeyEvent, QMouseEvent, QPaintEvent
from PySide6.QtWidgets import (
    QApplication,
    QMenu,
    QSizePolicy,
    QStyle,
    QStyleOptionButton,
    QStylePainter,
    QWidget,
    QWidgetAction,
)

from gui.widgets.basics import Button, described, label, left_to_right, literal, tooltip, with_role

Run = Callable[[], object]
# A longer list is searched by typing, and cut off at `_MOST_LISTED` names.
_FEW_NAMES, _MOST_LISTED = 12, 120
_LONGEST_ENTRY = 60
_ENTER = (Qt.Key.Key_Return, Qt.Key.Key_Enter)


class LiveMenu(QMenu):
    """Calls `fill` whenever it opens, so that its entries are never out of date."""

    def __init__(self, parent: QWidget, fill: Callable[["LiveMenu"], object]) -> None:
        super().__init__(parent, toolTipsVisible=True)
        self._fill = fill
        self._search, self._is_searchable, self._may_resize = "", False, False
        self._first_match = 0
        self._pressed: QAction | None = None
        # Entries whose click is not the usual one.
        self._stays_open: set[QAction] = set()
        self._clickable_submenus: set[QAction] = set()
        self.aboutToShow.connect(self._open)

    def entry(
        self,
        text: str,
        run: Run,
        tip: str = "",
        *,
        checked: bool | None = None,
        enabled: bool = True,
        stays_open: bool = False,
    ) -> QAction:
        """Add an entry. With `checked` it has a tick box."""
        action = self.addAction(_entry_text(text))
        action.setToolTip(tooltip(tip or text * (len(text) > _LONGEST_ENTRY)))
        action.setEnabled(enabled)
        action.setCheckable(checked is not None)
        action.setChecked(bool(checked))
        action.triggered.connect(lambda: run())
        if stays_open:
            self._stays_open.add(action)
        return action

    def caption(self, text: str) -> None:
        if self.actions():
            self.addSeparator()
        self._add_text(text)

    def _add_text(self, text: str) -> None:
        # A disabled entry would be too faint to read.
        action = QWidgetAction(self)
        action.setDefaultWidget(label(text[:_LONGEST_ENTRY], "muted"))
        action.setEnabled(False)
        self.addAction(action)

    def submenu(
        self, text: str, fill: Callable[["LiveMenu"], object], run: Run | None = None, tip: str = ""
    ) -> QAction:
        """Add a submenu. With `run`, its own entry can be clicked too."""
        menu = LiveMenu(self, fill)
        menu.setTitle(_entry_text(text))
        action = self.addMenu(menu)
        action.setToolTip(tooltip(tip))
        if run:
            action.triggered.connect(lambda: run())
            self._clickable_submenus.add(action)
        return action

    def listing(self, names: Sequence[str], add: Callable[[str], object]) -> None:
        """Call `add` for the names that match what has been typed since the menu opened."""
        self._is_searchable = len(names) > _FEW_NAMES
        if self._is_searchable:
            hint = f"Find: {self._search}" if self._search else "Type to find a name"
            self._add_text(hint)
        found = self.matching(names)
        self._first_match = len(self.actions())
        for name in found[:_MOST_LISTED]:
            add(name)
        if (rest := len(found) - _MOST_LISTED) > 0:
            self._add_text(f"{rest:,} more: type to find them")

    def matching(self, names: Sequence[str]) -> list[str]:
        return [name for name in names if self._search.casefold() in name.casefold()]

    def sizeHint(self) -> QSize:
        # An open menu would measure all its entries for each one added, and outgrow the screen.
        return self.size() if self.isVisible() and not self._may_resize else super().sizeHint()

    def mousePressEvent(self, event: QMouseEvent) -> None:
        self._pressed = self.actionAt(event.position().toPoint())
        super().mousePressEvent(event)

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        action, pressed = self.actionAt(event.position().toPoint()), self._pressed
        self._pressed = None
        if not (action is pressed and self._activate(action)):
            super().mouseReleaseEvent(event)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        key, text = event.key(), event.text()
        is_space = key == Qt.Key.Key_Space and not self._search
        active = self.activeAction()
        place = self.actions().index(active) if active else 0
        if (key in _ENTER or is_space) and self._activate(active):
            if self.isVisible() and place < len(self.actions()):
                self._highlight(self.actions()[place])
            return
        parent, is_letter = self.parent(), bool(text) and text.isprintable() and not is_space
        is_typing = is_letter or key == Qt.Key.Key_Backspace
        if is_typing and isinstance(parent, LiveMenu) and not (active or self._search):
            # The pointer opened this submenu in passing, and has not entered it.
            parent.keyPressEvent(event)
        elif self._is_searchable and key == Qt.Key.Key_Backspace:
            self._find(self._search[:-1])
        elif self._is_searchable and is_letter:
            self._find(self._search + text)
        else:
            super().keyPressEvent(event)

    def _activate(self, action: QAction | None) -> bool:
        """Trigger an entry that QMenu would treat otherwise, and return whether it was one."""
        if action is None or not action.isEnabled():
            return False
        if action in self._clickable_submenus:
            close_menus()
        elif action not in self._stays_open:
            return False
        action.trigger()
        if self.isVisible():
            self._refill()
        return True

    def _open(self) -> None:
        if not self.isVisible():
            self._search = ""
        self._refill()
        self._may_resize = self.isVisible()

    def _find(self, text: str) -> None:
        self._search = text
        # This fills it again, and also resets its size and scrolling.
        self.popup(self.pos())
        self._may_resize = False
        matches = self.actions()[self._first_match :]
        if text and matches and matches[0].text():
            self._highlight(matches[0])

    def _highlight(self, action: QAction) -> None:
        self.setActiveAction(action)
        # That also opens a submenu, which would take the keys.
        if isinstance(submenu := action.menu(), QMenu):
            submenu.hide()

    def _refill(self) -> None:
        for child in self.children():
            if isinstance(child, QMenu):
                child.hide()
                child.deleteLater()
        self.clear()
        self._stays_open, self._clickable_submenus = set(), set()
        self._fill(self)


class MenuButton(Button):
    """Opens a `LiveMenu`. Its text is elided when there is no room for it."""

    def __init__(
        self, name: str, fill: Callable[[LiveMenu], object], tip: str = "", role: str = "menu"
    ) -> None:
        super().__init__(autoDefault=False)
        with_role(described(self, name, tip), role)
        self.shown_text, self.tip = "", tip
        self.setMenu(LiveMenu(self, fill))
        self.setSizePolicy(QSizePolicy.Policy.Maximum, QSizePolicy.Policy.Fixed)

    def minimumSizeHint(self) -> QSize:
        hint = self.sizeHint()
        return QSize(min(hint.width(), 6 * self.fontMetrics().height()), hint.height())

    def show_text(self, text: str) -> None:
        self.shown_text = text
        self.setText(literal(left_to_right(text)))

    def paintEvent(self, event: QPaintEvent) -> None:
        option = QStyleOptionButton()
        self.initStyleOption(option)
        if (lacking := self.sizeHint().width() - self.width()) > 0:
            metrics, text = self.fontMetrics(), left_to_right(self.shown_text)
            room = metrics.horizontalAdvance(text) - lacking
            option.text = literal(metrics.elidedText(text, Qt.TextElideMode.ElideMiddle, room))
        painter = QStylePainter(self)
        with painter:
            painter.drawControl(QStyle.ControlElement.CE_PushButton, option)


def close_menus(owner: QWidget | None = None) -> None:
    """Close the open menu and the menus that led to it, if they belong to `owner`."""
    while isinstance(menu := QApplication.activePopupWidget(), QMenu):
        if owner and menu not in owner.findChildren(QMenu):
            return
        menu.hide()


def _entry_text(text: str) -> str:
    text, half = " ".join(text.split()), _LONGEST_ENTRY // 2
    if len(text) > _LONGEST_ENTRY:
        text = f"{text[:half]}…{text[1 - half :]}"
    return literal(left_to_right(text))
