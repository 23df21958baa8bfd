"""The Export menu. Each action's modules are imported when it is first triggered."""

from functools import partial
from importlib import import_module
from typing import TYPE_CHECKING

from core.errors import SpringlineError

if TYPE_CHECKING:
    # The `report` command imports this package before it knows whether Qt can load.
    from PySide6.QtWidgets import QWidget

    from gui.app.context import Context

# The function in `actions`, and the menu item's text, group, shortcuts and tooltip.
_ENTRIES = (
    ("export_picture", "&Picture…", 1, ("Ctrl+Shift+E",), "Save any plot as PNG, SVG or PDF"),
    ("copy_picture", "&Copy picture", 1, ("Ctrl+Shift+P",), "Copy the current plot"),
    ("export_animation", "Run as an &animation…", 2, (), "Save the descent as an animated GIF"),
    ("export_history", "Run’s &history as CSV…", 2, (), "Save each step's loss and coefficients"),
    ("export_report", "&Report…", 3, (), "Preview a report, and save it as a PDF or a web page"),
    ("export_script", "Python &script…", 3, (), "Save code that repeats this fit, and its data"),
)


def add_export_commands(context: "Context", window: "QWidget") -> None:
    from gui.app.commands import Menu
    from gui.features.files.questions import commit_editor

    session = context.session

    def run(action: str) -> None:
        commit_editor(window)
        if context.player.is_playing:
            context.player.pause()
        try:
            if session.is_stale:
                raise SpringlineError("The fit is not finished yet. Wait for it, then export.")
            getattr(import_module("gui.features.export.actions"), action)(context, window)
        except SpringlineError as error:
            session.worker.refused.emit(str(error))

    for action, text, group, keys, tip in _ENTRIES:
        context.commands.add(
            action, text, partial(run, action), menu=Menu.EXPORT, group=group, keys=keys, tip=tip
        )
