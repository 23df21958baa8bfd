"""Deleting and excluding the selected points, by key or from a picture's menu."""

from collections.abc import Callable
from functools import partial

from PySide6.QtCore import QEvent, QObject, QPointF, Qt
from PySide6.QtGui import QContextMenuEvent, QKeyEvent
from PySide6.QtWidgets import QMenu

from core.data.edits import DeleteRows
from core.project.editing.changes import Change
from core.wording import count
from gui.app.context import Context
from gui.app.editing import submit_change
from gui.app.view_keys import PREDICT_INPUTS
from gui.plotting.canvas import Canvas
from gui.widgets.keys import claim_key


class RowActions(QObject):
    def __init__(
        self, canvas: Canvas, context: Context, row_at: Callable[[QPointF], int | None]
    ) -> None:
        super().__init__(canvas)
        self._canvas, self._session, self._row_at = canvas, context.session, row_at
        # What adds a point at a place, if the picture can take one.
        self.add_at: Callable[[QPointF], None] | None = None
        self.menu = QMenu(canvas)
        canvas.installEventFilter(self)
        canvas.viewport().installEventFilter(self)

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if isinstance(event, QContextMenuEvent):
            self._open_menu(event)
            return True
        if isinstance(event, QKeyEvent) and (run := self._action_of(event)):
            return claim_key(event, run)
        return False

    @property
    def _can_edit(self) -> bool:
        return bool(len(self._session.selection)) and not self._session.is_read_only

    def _action_of(self, event: QKeyEvent) -> Callable[[], None] | None:
        if not self._can_edit or event.modifiers() & ~Qt.KeyboardModifier.KeypadModifier:
            return None
        if event.key() in (Qt.Key.Key_Delete, Qt.Key.Key_Backspace):
            return self._delete
        return self._session.toggle_exclusion if event.key() == Qt.Key.Key_X else None

    def _open_menu(self, event: QContextMenuEvent) -> None:
        session, menu, place = self._session, self.menu, QPointF(event.pos())
        by_mouse = event.reason() == QContextMenuEvent.Reason.Mouse
        row = self._row_at(place) if by_mouse else None
        if row is not None and row not in session.selection:
            session.select([row])
        menu.clear()
        if self.add_at and row is None:
            menu.addAction("&Add a point here   \tEnter", partial(self.add_at, place))
        if self._can_edit:
            points = count(len(session.selection), "point")
            verb = "&Include" if session.selection_is_excluded else "E&xclude"
            menu.addAction(f"&Delete {points}   \tDel", self._delete)
            menu.addAction(f"{verb} {points}   \tX", self._session.toggle_exclusion)
        menu.addSeparator()
        if session.view(PREDICT_INPUTS, {}):
            menu.addAction("Remove the &prediction", partial(session.set_view, PREDICT_INPUTS, {}))
        menu.addAction("&Reset view   \tHome", self._canvas.reset_view)
        menu.popup(event.globalPos())

    def _delete(self) -> None:
        rows = self._session.selection
        change = Change(f"Delete {count(len(rows), 'point')}", DeleteRows(rows))
        submit_change(self._session, lambda _: change)
