"""A small menu button for a plot's rarer choices, each stored under a view key."""

from collections.abc import Mapping
from typing import Any

from PySide6.QtWidgets import QMenu

from gui.app.session import Session
from gui.widgets.basics import literal
from gui.widgets.buttons import IconButton
from gui.widgets.look import Look


class OptionsButton(IconButton):
    def __init__(self, name: str, session: Session, look: Look) -> None:
        super().__init__(name, "tune-variant", name, look)
        self.setPopupMode(self.ToolButtonPopupMode.InstantPopup)
        self._session = session
        self._choices: dict[str, Mapping[Any, str]] = {}
        self._menu = QMenu(self)
        self._menu.aboutToShow.connect(self._fill)
        self.setMenu(self._menu)
        self.setStyleSheet("QToolButton::menu-indicator { image: none; }")

    def set_choice(self, key: str, texts: Mapping[Any, str]) -> None:
        """One of `texts` can be ticked; the first is the default."""
        self._choices[key] = texts

    def _fill(self) -> None:
        self._menu.clear()
        for key, texts in self._choices.items():
            self._menu.addSeparator()
            current = self._session.view(key, next(iter(texts), None))
            for value, text in texts.items():
                action = self._menu.addAction(literal(text))
                action.setCheckable(True)
                action.setChecked(value == current)
                action.triggered.connect(
                    lambda _=False, k=key, v=value: self._session.set_view(k, v)
                )
