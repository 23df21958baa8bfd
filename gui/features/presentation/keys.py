"""The stage's single keys. The Show menu and the Help window list them from here."""

from collections.abc import Callable

from PySide6.QtGui import QKeySequence, QShortcut
from PySide6.QtWidgets import QWidget

# In the order of their number keys.
VIEWS = {
    "fit": "Fit",
    "loss": "Loss",
    "landscape": "Loss landscape",
    "working": "Working",
    "neuron": "Neuron",
    "cost": "Cost",
    "equation": "Equation",
    "guidance": "Lesson or notes",
    "degrees": "Error against degree",
}
# What each does, and its keys. Where the window has the same command, the name is that command's.
KEYS: dict[str, tuple[str, ...]] = {
    "step": ("The next page or answer, and then the next step of a lesson or descent", "PgDown"),
    "back": ("The previous page, and then the previous step", "PgUp"),
    "next_step": ("Skip to the lesson’s next step", "Shift+PgDown"),
    "last_step": ("Skip to the previous step", "Shift+PgUp"),
    # A clicker's "start" button sends F5, and its "blank" button B or a full stop.
    "run": ("Run or pause", "R", "F5", "Shift+F5"),
    "reset": ("Go back to step 0", "0"),
    "finish": ("Go to the end", "E"),
    "hide_answer": ("Hide or reveal the answer", "B", "."),
    "guess": ("Start or end a guess", "G"),
    "residuals": ("Springs, lines, squares or no residuals", "S"),
    "by_hand": ("Descend by hand", "H"),
    "rate": ("Type a learning rate", "N"),
    "rate_up": ("Double the learning rate", "U"),
    "rate_down": ("Halve the learning rate", "D"),
    "rate_auto": ("Automatic learning rate", "A"),
    "advice": ("Apply the suggested fix", "F"),
    "scale": ("Turn input scaling on or off", "Z"),
    "race": ("Race three solvers", "C"),
    "pin": ("Pin this run", "P"),
    "solid": ("Landscape in 3-D", "T"),
    "log": ("Logarithmic loss", "L"),
    "derivation": ("Derivation", "V"),
    "target": ("Make the next unused column the target", "Y"),
    "next_lesson": ("The next lesson", "]"),
    "last_lesson": ("The previous lesson", "["),
    **{name: (f"Show or hide: {VIEWS[name]}", str(place)) for place, name in enumerate(VIEWS, 1)},
    "table": ("Show or hide: Table", "W"),
    "next_tab": ("The next tab", "J"),
    "last_tab": ("The previous tab", "Shift+J"),
    "part": ("The next part of the tab", "K"),
    "larger": ("Larger text", "Ctrl++", "Ctrl+="),
    "smaller": ("Smaller text", "Ctrl+-"),
    "menu": ("The Show menu", "M"),
    "keys": ("This list", "F1", "?"),
    "leave": ("Leave", "Esc"),
}


def bind(stage: QWidget, name: str, run: Callable[[], object]) -> None:
    shortcut = QShortcut(stage)
    shortcut.setKeys([QKeySequence(key) for key in KEYS[name][1:]])
    shortcut.activated.connect(run)


def first_key(name: str) -> str:
    return KEYS[name][1] if name in KEYS else ""
