"""Which views share the stage. Large type leaves room for three, of which one may be text."""

from collections.abc import Callable
from functools import partial

from PySide6.QtCore import QObject, Signal
from PySide6.QtWidgets import QWidget

from gui.context import Context
from gui.panels.working.cost import CostView
from gui.panels.working.neuron import NeuronView
from gui.panels.working.steps import StepsView
from gui.panels.working.view import SECTION
from gui.plots.descent.landscape import LandscapeView
from gui.plots.descent.loss import LossView
from gui.plots.fit.view import FitView
from gui.session import Session
from gui.view_keys import TAB

KEY = "present.views"
# Of those on show, the first takes the left side and the rest stack on the right.
CARDS: dict[str, Callable[[Context], QWidget]] = {
    "Working": StepsView,
    "Neuron": NeuronView,
    "Cost": CostView,
    "Fit": partial(FitView, with_equation=False),
    "Loss": LossView,
    "Loss landscape": LandscapeView,
}
# In the order of their number keys.
VIEWS = ("Fit", "Loss", "Loss landscape", "Working", "Neuron", "Cost", "Equation", "Guidance")
_TEXTS = ("Working", "Neuron", "Cost")
_MOST_CARDS = 3


class Programme(QObject):
    changed = Signal()

    def __init__(self, session: Session, parent: QObject) -> None:
        super().__init__(parent)
        self._session = session
        self._told = self.shown
        session.document_changed.connect(self._tell)
        session.view_changed.connect(self._tell)

    @property
    def shown(self) -> list[str]:
        """Oldest first."""
        has_notes = bool(self._session.document.notes)
        shown: list[str] = []
        for name in reversed([*self._wanted(), *["Fit"] * self._is_guessing]):
            if (
                name not in shown
                and self._fits([name, *shown])
                and (has_notes or name != "Guidance")
            ):
                shown.insert(0, name)
        return shown

    @property
    def cards(self) -> list[str]:
        shown = self.shown
        return [name for name in CARDS if name in shown]

    @property
    def _is_guessing(self) -> bool:
        return self._session.document.guess is not None

    def can_toggle(self, name: str) -> bool:
        """Something has to stay on the screen, and a guess needs its picture."""
        if name == "Fit" and self._is_guessing:
            return False
        return bool(self._session.document.notes) if name == "Guidance" else self.cards != [name]

    def toggle(self, name: str) -> None:
        """Where there is no room for one more, the view that was chosen longest ago makes way."""
        if not self.can_toggle(name):
            return
        # What makes way for the guidance comes back after it.
        names = self._wanted() if name == "Guidance" else self.shown
        others = [other for other in names if other != name]
        self._session.set_view(KEY, others if name in self.shown else [*others, name])

    def _wanted(self) -> list[str]:
        """Until the teacher chooses, the stage takes up what the window shows."""
        view = self._session.view
        stored: list[object] = view(KEY, [])
        chosen = [name for name in stored if isinstance(name, str) and name in VIEWS]
        if CARDS.keys() & chosen:
            return chosen
        if view(TAB, "") == "Working":
            section = view(SECTION, "").capitalize()
            return ["Equation", section if section in _TEXTS else "Working"]
        return ["Equation", "Loss", "Fit"]

    def _fits(self, names: list[str]) -> bool:
        # Guidance or a guess's bar leaves no height to stack cards, or to fold the neuron.
        is_low = "Guidance" in names or self._is_guessing
        most = (1 if "Neuron" in names else 2) if is_low else _MOST_CARDS
        return len(CARDS.keys() & names) <= most and len(set(_TEXTS) & set(names)) <= 1

    def _tell(self) -> None:
        if self._told != (shown := self.shown):
            self._told = shown
            self.changed.emit()
