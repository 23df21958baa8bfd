"""Which views share the stage. Large type leaves room for three, of which one may be text."""

from collections.abc import Callable
from functools import partial

from PySide6.QtCore import QObject, Signal
from PySide6.QtWidgets import QWidget

from gui.app.context import Context
from gui.app.session import Session
from gui.app.view_keys import TAB
from gui.features.presentation.keys import VIEWS
from gui.views.descent.landscape import LandscapeView
from gui.views.descent.loss import LossView
from gui.views.fit.view import FitView
from gui.views.validate.scores import ScoresPanel
from gui.views.working.cost import CostView
from gui.views.working.neuron import NeuronView
from gui.views.working.steps import StepsView
from gui.views.working.view import SECTION

KEY = "present.views"
# Of the visible views, the first takes the left side and the rest share the right.
CARDS: dict[str, Callable[[Context], QWidget]] = {
    "working": StepsView,
    "neuron": NeuronView,
    "cost": CostView,
    "fit": partial(FitView, with_equation=False),
    "degrees": ScoresPanel,
    "loss": LossView,
    "landscape": LandscapeView,
}
_TEXTS = ("working", "neuron", "cost")
_MOST_CARDS = 3


class Programme(QObject):
    changed = Signal()

    def __init__(self, session: Session, parent: QObject) -> None:
        super().__init__(parent)
        self._session = session
        self._wants_empty_loss = False
        self._told: object = None
        session.document_changed.connect(self._tell)
        session.view_changed.connect(self._tell)

    @property
    def shown(self) -> list[str]:
        """Oldest first."""
        document, wanted = self._session.document, self._wanted()
        absent = {"guidance"} if not document.notes else set()
        if self._is_loss_waiting and len(CARDS.keys() & wanted) > 1:
            absent.add("loss")
        needed = ["loss"] * self._is_race + ["fit"] * self._is_guessing
        shown: list[str] = []
        for name in reversed([*wanted, *needed]):
            if name not in (*shown, *absent) and self._fits([name, *shown]):
                shown.insert(0, name)
        return shown

    @property
    def cards(self) -> list[str]:
        """A race is decided on the loss curve, so that then takes the left side."""
        shown = self.shown
        cards = [name for name in CARDS if name in shown]
        if self._is_race and cards[0] not in _TEXTS:
            cards.sort(key=lambda name: name != "loss")
        return cards

    @property
    def is_low(self) -> bool:
        """Whether the cards stand in one row, for lack of the height to stack them."""
        return self._is_low(self.shown)

    def can_toggle(self, name: str) -> bool:
        """Something has to stay on the screen; a guess needs its picture and a race its curves."""
        if (name == "fit" and self._is_guessing) or (name == "loss" and self._is_race):
            return False
        return bool(self._session.document.notes) if name == "guidance" else self.cards != [name]

    def toggle(self, name: str) -> None:
        """Where there is no room for one more, the view that was chosen longest ago is hidden."""
        if not self.can_toggle(name):
            return
        shown, wanted = self.shown, self._wanted()
        waiting = ["loss"] * (self._is_loss_waiting and "loss" in wanted and "loss" not in shown)
        # A view that the guidance displaces returns when the guidance closes.
        names = wanted if name == "guidance" else [*waiting, *shown]
        others = [other for other in names if other != name]
        if name == "loss":
            self._wants_empty_loss = name not in shown
        self._session.set_view(KEY, others if name in shown else [*others, name])
        self._tell()

    @property
    def _is_guessing(self) -> bool:
        return self._session.document.guess is not None

    @property
    def _is_race(self) -> bool:
        return self._session.document.settings.descends and self._session.is_race

    @property
    def _is_loss_waiting(self) -> bool:
        """With no curve to draw, the loss leaves its room to the others."""
        document = self._session.document
        has_curve = document.settings.descends or self._is_guessing or document.comparison_runs
        return not (has_curve or self._wants_empty_loss)

    def _wanted(self) -> list[str]:
        """Until the teacher chooses, the stage shows the same views as the window."""
        view = self._session.view
        stored: list[object] = view(KEY, [])
        chosen = [name for name in stored if isinstance(name, str) and name in VIEWS]
        if CARDS.keys() & chosen:
            return chosen
        if view(TAB, "") == "working":
            section = view(SECTION, "")
            return ["equation", section if section in _TEXTS else "working"]
        if view(TAB, "") == "validate":
            return ["equation", "degrees", "fit"]
        return ["equation", "loss", "fit"]

    def _is_low(self, names: list[str]) -> bool:
        return "guidance" in names or self._is_guessing

    def _fits(self, names: list[str]) -> bool:
        texts, most = set(_TEXTS) & set(names), _MOST_CARDS
        if texts and self._is_low(names):
            most = 1 if "neuron" in names else 2
        return len(CARDS.keys() & names) <= most and len(texts) <= 1

    def _tell(self) -> None:
        if self._told != (told := (self.shown, self.cards, self.is_low)):
            self._told = told
            self.changed.emit()
