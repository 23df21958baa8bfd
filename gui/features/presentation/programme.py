"""Which views share the stage: the window's tab, and as many others as there is room for."""

from PySide6.QtCore import QObject, Signal

from core.project.lessons.model import Control
from core.project.sources.samples import SAMPLES
from gui.app.session import Session
from gui.app.tabs import TABS
from gui.app.view_keys import FIT_TAB, TAB
from gui.views.fit.keys import EQUATION_KEY
from gui.views.notes.view import HIDDEN
from gui.views.validate import view as validate
from gui.views.working.steps import REVEALED
from gui.views.working.view import SECTION

KEY, GUIDANCE = "present.views", "present.guidance"
# What can stand beside a tab.
PANELS = {"loss": "Loss", "landscape": "Loss landscape", "table": "Table"}
# Of the visible cards, the first gets the most room. At most one of these tabs is among them.
_LARGE = tuple(key for key in TABS if key != FIT_TAB)
_CARDS = (*_LARGE, FIT_TAB, *PANELS)
_WIDE, _WIDE_SECTIONS = ("results", "sampling"), ("penalty", "inputs")
# Older projects name a tab by its section.
_FORMER_NAMES = {"neuron": "working", "cost": "working", "degrees": "validate"}
# Notes of up to this many characters take a line or two.
_SHORT = 150
# A table of up to this many rows is seen whole below a step's text.
_FEW_ROWS = 8


class Programme(QObject):
    changed = Signal()

    def __init__(self, session: Session, parent: QObject) -> None:
        super().__init__(parent)
        self._session = session
        self._wants_empty_loss = self._is_narrow = False
        self._told: object = None
        for changed in (session.document_changed, session.view_changed, session.lesson_changed):
            changed.connect(self._tell)

    @property
    def tab(self) -> str:
        key = self._session.view(TAB, "")
        return key if key in TABS else FIT_TAB

    @property
    def shown(self) -> list[str]:
        """Oldest first."""
        wanted = self._wanted()
        if self._is_loss_waiting and len({*_CARDS} & {*wanted}) > 1:
            wanted = [name for name in wanted if name != "loss"]
        needed = ["loss"] * self._is_race + [FIT_TAB] * self._is_guessing
        kept = self._fitting([*wanted, *needed])
        if self.tab in _LARGE and self.tab not in kept:
            kept = self._fitting([*kept, self.tab])
        return ["guidance"] * self.shows_guidance + kept

    @property
    def cards(self) -> list[str]:
        """A race is decided on the loss curve, so that then comes first."""
        shown = self.shown
        cards = [name for name in _CARDS if name in shown]
        if self._is_race and cards[0] not in _LARGE:
            cards.sort(key=lambda name: name != "loss")
        return cards

    @property
    def has_guidance(self) -> bool:
        return bool(self._session.lesson or self._session.document.notes)

    @property
    def shows_guidance(self) -> bool:
        """As in the window. A sample's hint is about the window, and waits to be asked for."""
        session = self._session
        is_hint = any(session.document.notes == sample.hint for sample in SAMPLES)
        usual = session.lesson is not None or not (is_hint or session.view(HIDDEN, False))
        return self.has_guidance and session.view(GUIDANCE, usual)

    @property
    def has_text_above(self) -> bool:
        """Text stands beside the cards, unless it is short or they need the width."""
        notes = self._session.document.notes
        is_short = self._session.lesson is None and len(notes) <= _SHORT and "\n" not in notes
        return self.shows_guidance and (is_short or (self._is_narrow and self._needs_width))

    @property
    def is_low(self) -> bool:
        """Whether the cards lack the height to stand one above another."""
        return self._is_guessing or self.has_text_above

    def set_narrow(self, is_narrow: bool) -> None:
        """Whether a column of text would leave too little width for two cards."""
        self._is_narrow = is_narrow
        self._tell()

    def can_toggle(self, name: str) -> bool:
        """Something has to stay on the screen; a guess needs its picture and a race its curves."""
        if name == "guidance":
            return self.has_guidance
        is_needed = (name == FIT_TAB and self._is_guessing) or (name == "loss" and self._is_race)
        return name not in self.shown or not (is_needed or self.cards == [name])

    def toggle(self, name: str) -> None:
        """Where there is no room for one more, the view that was chosen longest ago is hidden."""
        if not self.can_toggle(name):
            return
        shown = self.shown
        if name == "guidance":
            self._session.set_view(GUIDANCE, name not in shown)
            return
        is_waiting = self._is_loss_waiting and "loss" in self._wanted() and name != "loss"
        if name == "loss":
            self._wants_empty_loss = name not in shown
        others = [other for other in shown if other not in (name, "guidance")]
        names = others if name in shown else self._fitting([*others, name])
        self._session.set_view(KEY, ["loss"] * (is_waiting and "loss" not in names) + names)
        self._session.set_view(TAB, _tab_among(names))
        self._tell()

    @property
    def _needs_width(self) -> bool:
        """Whether there are plots or columns side by side. A diagram is too tall to stand above."""
        step, section = self._session.lesson_step, self._session.view(validate.SECTION, "")
        is_wide = self.tab in _WIDE or (self.tab == "validate" and section in _WIDE_SECTIONS)
        return len(self.cards) > 1 or (is_wide and not (step and step.diagram))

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
        """The teacher's choice holds while the window is on the tab that it was made for."""
        stored: list[object] = self._session.view(KEY, [])
        names = [_FORMER_NAMES.get(name, name) for name in stored if isinstance(name, str)]
        chosen = [name for name in names if name in (*_CARDS, "equation")]
        if {*_CARDS} & {*chosen} and _tab_among(chosen) == self.tab:
            return chosen
        return self._as_in_the_window()

    def _as_in_the_window(self) -> list[str]:
        session, tab, step = self._session, self.tab, self._session.lesson_step
        # Above a working that is done in parts, the equation would give its end away.
        has_equation = {
            FIT_TAB: session.view(EQUATION_KEY, True),
            "working": not (step or session.view(REVEALED, 0)),
        }.get(tab, False)
        beside = ["loss"] * (tab == FIT_TAB)
        if step:
            controls = {"loss": Control.LOSS, "landscape": Control.LANDSCAPE}
            beside = [name for name, control in controls.items() if control in step.controls]
            is_small = session.table.row_count <= _FEW_ROWS
            if Control.TABLE in step.controls and tab == FIT_TAB and is_small and not beside:
                beside = ["table"]
        return [*["equation"] * has_equation, *beside, tab]

    def _fitting(self, names: list[str]) -> list[str]:
        """The last of `names` that there is room for."""
        kept: list[str] = []
        for name in reversed(names):
            if name not in kept and self._fits({name, *kept}):
                kept.insert(0, name)
        return kept

    def _fits(self, names: set[str]) -> bool:
        large = names & {*_LARGE}
        is_text = large == {"working"} and self._session.view(SECTION, "") != "neuron"
        step, has_text = self._session.lesson_step, self.shows_guidance
        if has_text and self._is_narrow and ((step and step.diagram) or (large and not is_text)):
            most = 1
        elif large:
            most = 2 + (is_text and not (has_text or self._is_guessing))
        else:
            most = 3 - (has_text and self._is_guessing)
        return len(large) <= 1 and len(names & {*_CARDS}) <= most

    def _tell(self) -> None:
        if self._told != (told := (self.shown, self.cards, self.is_low, self.has_text_above)):
            self._told = told
            self.changed.emit()


def _tab_among(names: list[str]) -> str:
    return next((name for name in names if name in _LARGE), FIT_TAB)
