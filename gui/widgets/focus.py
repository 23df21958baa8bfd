"""The order in which Tab visits a window's controls: as they are read on the screen.

Qt's own order is that in which widgets were made, and many are made only when first shown.
"""

from collections.abc import Iterator

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QAbstractButton, QScrollArea, QWidget

from gui.widgets.focus_ring import FocusRing

_CHILDREN = Qt.FindChildOption.FindDirectChildrenOnly


def move_focus(window: QWidget, forwards: bool) -> bool:
    """For a window's `focusNextPrevChild`, which Qt also calls as it hides the focused widget."""
    current = window.focusWidget()
    order = list(_in_reading_order(window, current))[:: 1 if forwards else -1]
    start = order.index(current) + 1 if current in order else 0
    if (following := next(filter(_is_stop, order[start:] + order[:start]), None)) is None:
        return False
    reasons = Qt.FocusReason
    following.setFocus(reasons.TabFocusReason if forwards else reasons.BacktabFocusReason)
    # Otherwise the focus has moved by itself, and the user may be using the mouse.
    if current is None or (current.isVisible() and current.isEnabled()):
        for area in order:
            if isinstance(area, QScrollArea):
                # This does nothing for a widget that is not in the area.
                area.ensureWidgetVisible(following)
        (window.findChild(FocusRing, options=_CHILDREN) or FocusRing(window)).start()
    return True


def _is_stop(widget: QWidget) -> bool:
    if not (widget.isVisible() and widget.isEnabled()) or widget.focusProxy():
        return False
    if isinstance(widget, QAbstractButton) and (group := widget.group()) and group.exclusive():
        # Tab goes to the chosen one, and the arrow keys to the others.
        chosen = group.checkedButton()
        if chosen and chosen.isVisible() and chosen.isEnabled():
            return widget is chosen
    return bool(widget.focusPolicy() & Qt.FocusPolicy.TabFocus)


def _in_reading_order(parent: QWidget, current: QWidget | None) -> Iterator[QWidget]:
    """The visible descendants, and `current` even if it has just been hidden."""
    children = [
        child
        for child in parent.findChildren(QWidget, options=_CHILDREN)
        if not child.isWindow() and (child.isVisible() or (current and child.isAncestorOf(current)))
    ]
    for child in _sorted(children):
        yield child
        yield from _in_reading_order(child, current)


def _sorted(siblings: list[QWidget]) -> list[QWidget]:
    """Cut into lines or, failing that, into columns, and sort each of those in the same way."""
    for across in (False, True):
        if len(strips := _strips(siblings, across)) > 1:
            return [widget for strip in strips for widget in _sorted(strip)]
    return siblings


def _strips(siblings: list[QWidget], across: bool) -> list[list[QWidget]]:
    strips: list[list[QWidget]] = []
    end = 0
    for widget in sorted(siblings, key=QWidget.x if across else QWidget.y):
        start, size = (widget.x(), widget.width()) if across else (widget.y(), widget.height())
        if not strips or start >= end:
            strips.append([])
        strips[-1].append(widget)
        end = max(end, start + size) if len(strips[-1]) > 1 else start + size
    return strips
