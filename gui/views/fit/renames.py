"""Keeps the view keys that name a column in step when it is renamed, and when that is undone."""

from PySide6.QtCore import QObject

from gui.app.session import Session
from gui.views.fit.keys import PICTURE_KEYS, RANGE_KEY


class RenameFollower(QObject):
    def __init__(self, session: Session, parent: QObject) -> None:
        super().__init__(parent)
        self._session, self._table = session, session.table
        session.opened.connect(self._start_over)
        session.document_changed.connect(self._follow)

    def _start_over(self) -> None:
        self._table = self._session.table

    def _follow(self) -> None:
        before, self._table = self._table, self._session.table
        if before is self._table or len(before.names) != len(self._table.names):
            return
        for old, new in zip(before.columns, self._table.columns, strict=True):
            if old.name not in self._table and old.values is new.values:
                self._rename(old.name, new.name)

    def _rename(self, old: str, new: str) -> None:
        session = self._session
        for key in PICTURE_KEYS[1:]:
            if session.view(key, "") == old:
                session.set_view(key, new)
        zoom: dict[str, object] = session.view(RANGE_KEY, {})
        if isinstance(axes := zoom.get("axes"), list) and old in axes:
            session.set_view(RANGE_KEY, {**zoom, "axes": [new if x == old else x for x in axes]})
