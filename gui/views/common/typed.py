"""Settings that are typed as numbers."""

from core.data.cells import parse_entry
from core.data.table import Column
from core.errors import SpringlineError
from gui.app.context import Context


def use_typed_rate(context: Context, text: str) -> None:
    """No text asks for the automatic rate."""
    try:
        if text.strip():
            context.player.set_rate(typed_setting(text))
        else:
            context.player.restart(learning_rate=None)
    except SpringlineError:
        context.session.announced.emit("The learning rate must be a positive number, such as 0.1.")


def typed_setting(text: str) -> float:
    # A setting has no grouped digits, so a comma can only be a decimal one.
    return parse_entry(text.replace(",", "."), Column.of_numbers("setting", []))
