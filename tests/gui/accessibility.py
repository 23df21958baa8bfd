"""Checks of one window: its names, its tab order and its shortcuts."""

import re
from collections import Counter
from itertools import pairwise

from PySide6 import QtWidgets as widgets
from PySide6.QtCore import QPoint, QRect, Qt
from PySide6.QtGui import QAccessible, QAction, QKeySequence, QShortcut
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication

from gui.views.common.formatted import FormattedText
from gui.views.sampling.chart_plot import ChartPlot, TradeOff
from gui.views.table.grid import Grid
from gui.widgets.focus_ring import FocusRing

_MOST_PRESSES = 300
_CONTROLS = (
    *(widgets.QAbstractButton, widgets.QAbstractSpinBox, widgets.QComboBox, widgets.QLineEdit),
    *(widgets.QSlider, widgets.QAbstractItemView, widgets.QTabBar),
    *(widgets.QTextEdit, widgets.QPlainTextEdit),
)


def shown_in(parent):
    """The visible widgets of one window."""
    for child in parent.findChildren(widgets.QWidget, options=Qt.FindDirectChildrenOnly):
        if child.isVisible() and not child.isWindow():
            yield child
            yield from shown_in(child)


def is_picture(widget):
    """A plot, or another widget that paints itself."""
    is_plain = not isinstance(widget, (*_CONTROLS, widgets.QLabel, FocusRing))
    is_painted = _defines(widget, "paintEvent")
    return isinstance(widget, widgets.QGraphicsView) or (is_plain and is_painted)


def _defines(widget, method):
    return any(method in vars(kind) for kind in _own_classes(widget))


def _own_classes(widget):
    return [kind for kind in type(widget).__mro__ if kind.__module__.startswith("gui.")]


def _is_part(widget):
    """Such as a spin box's field or a table's header."""
    parent = widget.parentWidget()
    is_inner = widget.objectName().startswith("qt_") and not isinstance(widget, widgets.QTabBar)
    return is_inner or isinstance(parent, _CONTROLS)


def parts_of(window):
    """The controls and pictures."""
    found = (w for w in shown_in(window) if isinstance(w, _CONTROLS) or is_picture(w))
    return [widget for widget in found if not _is_part(widget)]


def name_of(widget):
    interface = QAccessible.queryAccessibleInterface(widget)
    if isinstance(widget, widgets.QComboBox):
        # On Linux, Qt gives the current entry as the name, and a label as a relation.
        return widget.accessibleName()
    return interface.text(QAccessible.Text.Name)


def described(widget):
    owners = [widget]
    while owners[-1].parentWidget():
        owners.append(owners[-1].parentWidget())
    owner = next((each for each in owners[1:] if _own_classes(each)), widget)
    return f"{type(widget).__name__} {name_of(widget)!r} in {type(owner).__name__}"


def unnamed(window):
    parts = parts_of(window)
    return [f"No name: {described(w)}" for w in parts if not any(map(str.isalnum, name_of(w)))]


def shortcuts_of(owner):
    keys = owner.keys() if isinstance(owner, QShortcut) else owner.shortcuts()
    return [key.toString() for key in keys]


def tab_order(window, visit=lambda _: None):
    """The widgets that Tab visits, until it is back at the first."""
    window.activateWindow()
    QApplication.processEvents()
    visited = []
    for _ in range(_MOST_PRESSES):
        before = window.focusWidget()
        QTest.keyClick(before or window, Qt.Key_Tab)
        if (focus := window.focusWidget()) is before and isinstance(focus, widgets.QTextBrowser):
            # It has gone to the next link.
            continue
        if focus in visited:
            break
        visited.append(focus)
        visit(focus)
    assert visited and focus is visited[0], f"Tab cannot leave {described(focus)}"
    return visited


def unreached(window, visited):
    """The enabled controls that Tab does not visit. Arrows move within a group of buttons."""

    def is_reached(widget):
        group = isinstance(widget, widgets.QAbstractButton) and widget.group()
        others = group.buttons() if group and group.exclusive() else [widget]
        return any(each in visited for each in others)

    return [w for w in parts_of(window) if w.isEnabled() and _takes_input(w) and not is_reached(w)]


def _takes_input(widget):
    """Text that is all on show is only read, and so is a table of examples in a dialog."""
    is_preview = isinstance(widget, Grid) and not widget.header.has_menus
    if is_preview or isinstance(widget, FormattedText):
        return False
    if isinstance(widget, ChartPlot):
        return isinstance(widget.layer.chart, TradeOff)
    is_handled = _defines(widget, "mousePressEvent") or _defines(widget, "keyPressEvent")
    return is_handled or isinstance(widget, _CONTROLS)


def is_for_mouse_only(widget):
    is_clicked = is_picture(widget) and _defines(widget, "mousePressEvent")
    return is_clicked and not _defines(widget, "keyPressEvent")


def out_of_order(visited):
    """The moves in which Tab goes both up and to the left."""
    moves = []
    for first, second in pairwise([*visited, visited[0]]):
        start, end = _box(first, second), _box(second, first)
        if end.bottom() < start.bottom() and end.right() < start.left():
            moves.append(f"{described(first)} -> {described(second)}")
    return moves


def _box(widget, other):
    """Seen from outside a scroll area, a widget in it is where the area is."""
    outer = widget
    while not (outer := outer.parentWidget()).isAncestorOf(other):
        widget = outer if isinstance(outer, widgets.QScrollArea) else widget
    return QRect(widget.mapTo(widget.window(), QPoint()), widget.size())


def ambiguous_keys(window):
    """The keys that have two meanings in the window, or in one of its widgets."""
    owners = {}
    for action in window.findChildren(QAction) + window.actions():
        if any(_window_of(each) is window for each in action.associatedObjects()):
            owners[action] = action.shortcutContext()
    for shortcut in window.findChildren(QShortcut):
        if shortcut.parent().window() is window and shortcut.parent().isVisible():
            owners[shortcut] = shortcut.context()
    wide, local = Counter(), set()
    for owner, context in owners.items():
        if owner.isEnabled():
            is_wide = context in (Qt.WindowShortcut, Qt.ApplicationShortcut)
            (wide if is_wide else local).update(shortcuts_of(owner))
    for widget in shown_in(window):
        if isinstance(widget, widgets.QAbstractButton):
            wide[widget.shortcut().toString()] += 1
        elif isinstance(widget, widgets.QMenuBar):
            wide.update(_mnemonic(action) for action in widget.actions())
    return [key for key, uses in wide.items() if key and uses + (key in local) > 1]


def _window_of(owner):
    while isinstance(owner, widgets.QMenu):
        users = [each for each in owner.menuAction().associatedObjects() if each is not owner]
        owner = users[0] if users else None
    return owner.window() if isinstance(owner, widgets.QWidget) else None


def _mnemonic(action):
    return QKeySequence.mnemonic(action.text()).toString()


def ambiguous_mnemonics(menu):
    """The entries that share a letter, in this menu and those below it."""
    menu.aboutToShow.emit()
    actions = [action for action in menu.actions() if action.isVisible()]
    uses = Counter(map(_mnemonic, actions))
    found = [
        f"{menu.title()}: {a.text()}" for a in actions if _mnemonic(a) and uses[_mnemonic(a)] > 1
    ]
    return found + [text for a in actions if a.menu() for text in ambiguous_mnemonics(a.menu())]


def hides_text(widget):
    """Whether a name has taken the place of what a label or a button says."""
    if not isinstance(widget, widgets.QLabel | widgets.QAbstractButton):
        return False
    interface, kinds = QAccessible.queryAccessibleInterface(widget), QAccessible.Text
    spoken = " ".join(interface.text(kind) for kind in (kinds.Name, kinds.Description))
    return not set(_words(widget.text().replace("&", ""))) <= set(_words(spoken.replace("&", "")))


def _words(text):
    return re.findall(r"\w+", text.casefold())


def hides_focus(widget):
    """Whether the widget looks the same with the keyboard's focus as without it."""
    window = widget.window()
    area = QRect(widget.mapTo(window, QPoint()), widget.size())
    widget.clearFocus()
    without = window.grab(area).toImage()
    widget.setFocus(Qt.TabFocusReason)
    return window.grab(area).toImage() == without


def faults_of(window, seen):
    """Focus is checked once for each kind of widget that is not yet in `seen`."""
    parts = parts_of(window)
    faults = unnamed(window)
    faults += [f"Text is not spoken: {described(w)}" for w in shown_in(window) if hides_text(w)]
    faults += [f"Takes no keys: {described(w)}" for w in parts if is_for_mouse_only(w)]
    faults += [f"Two meanings: {key}" for key in ambiguous_keys(window)]

    def visit(widget):
        is_checked = isinstance(widget, widgets.QAbstractButton) and widget.isChecked()
        if (kind := (type(window), type(widget), widget.property("role"), is_checked)) not in seen:
            seen.add(kind)
            faults.extend([f"Focus does not show: {described(widget)}"] * hides_focus(widget))

    visited = tab_order(window, visit)
    faults += [
        f"Same name: {each}" for each, n in Counter(map(described, visited)).items() if n > 1
    ]
    faults += [f"Tab misses {described(widget)}" for widget in unreached(window, visited)]
    faults += [f"Tab stops at {described(w)}" for w in visited if w not in parts]
    # One such move leads from the last control to the first.
    if len(back := out_of_order(visited)) > 1:
        faults += [f"Tab goes back: {pair}" for pair in back]
    return faults
