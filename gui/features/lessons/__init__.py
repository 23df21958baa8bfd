"""The Lesson menu: writing a lesson, moving through it, handing it out and in, and marking."""

from collections.abc import Callable

from PySide6.QtWidgets import QWidget

from gui.app.context import Context

# Builds the view of the tab with this key.
TabBuilder = Callable[[str, Context], QWidget]
