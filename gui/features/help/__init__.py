"""The Help menu. The help window is imported when it is first opened."""

from functools import partial

from PySide6.QtWidgets import QWidget

from gui.app.commands import Menu
from gui.app.context import Context


def add_help_commands(context: Context, window: QWidget) -> None:
    for page, text, keys, group, tip in (
        ("guide", "&Guide", ("F1",), 0, "Read the manual"),
        ("keys", "&Keys", (), 0, "List the keyboard shortcuts"),
        ("glossary", "G&lossary", (), 0, "Look up a term and its synonyms"),
        ("about", "&About Springline", (), 1, ""),
    ):
        show = partial(_show, context, window, page)
        context.commands.add(page, text, show, menu=Menu.HELP, group=group, keys=keys, tip=tip)


def _show(context: Context, window: QWidget, page: str) -> None:
    from gui.features.help.window import HelpWindow

    (window.findChild(HelpWindow) or HelpWindow(context, window)).show_page(page)
