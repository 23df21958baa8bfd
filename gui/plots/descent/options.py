"""A small menu button for a plot's rarer choices, each stored under a view key."""

from collections.abc import Mapping
from typing import Any

from PySide6.QtCore import QSize
from PySide6.QtWidgets import QMenu, QToolButton

from gui.look import Look
from gui.session import Session
from gui.widgets.basics import described, literal, with_role
from gui.widgets.icons import show_icon


class OptionsButton(QToolButton):
    def __init__(self, name: str, session: Session, look: Look) -> None:
        super().__init__(popupMode=QToolButton.ToolButtonPopupMode.InstantPopup)
        self._session, self._look = session, look
        self._choices: dict[str, Mapping[Any, str]] = {}
        self._menu = QMenu(self)
        self._menu.aboutToShow.connect(self._fill)
        self.setMenu(self._menu)
        with_role(described(self, name, name), "link")
        self.setStyleSheet("QToolButton::menu-indicator { image: none; }")
        show_icon(self, "tune-variant", look, "muted")
        look.changed.connect(self._restyle)
        self._restyle()

    def _restyle(self) -> None:
        self.setIconSize(QSize(1, 1) * self._look.px(15))

    def add_choice(self, key: str, texts: Mapping[Any, str]) -> None:
        """One of `texts` can be ticked; the first is the default."""
        self._choices[key] = texts

    def _fill(self) -> None:
        self._menu.clear()
        for key, texts in self._choices.items():
            self._menu.addSeparator()
            current = self._session.view(key, next(iter(texts)))
            for value, text in texts.items():
                action = self._menu.addAction(literal(text))
                action.setCheckable(True)
                action.setChecked(value == current)
                action.triggered.connect(
                    lambda _=False, k=key, v=value: self._session.set_view(k, v)
                )
