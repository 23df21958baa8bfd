"""The sections that work the fit out with this table's numbers, with matrices or without."""

from collections.abc import Callable
from functools import cache, partial

from PySide6.QtCore import Qt
from PySide6.QtGui import QGuiApplication
from PySide6.QtWidgets import QCheckBox, QWidget

from core.model.losses import LOSSES
from core.present.measures import MEASURES, measure_named
from core.present.working import work_out
from core.present.working.latex import as_latex
from core.present.working.page import Page, Section, Text, only
from core.present.working.school import school_page, why_no_school_working
from core.project.lessons.model import Control
from gui.app.context import Context, View
from gui.app.view_keys import ANSWER_HIDDEN, LOSS_MEASURE
from gui.views.working.page import PageView
from gui.widgets.basics import button, column, described, label, row
from gui.widgets.choices import choice

DERIVATION = "working.derivation"
# How many sections of an exact fit's working the stage shows so far; 0 for all of them.
REVEALED = "working.revealed"
# The numbers of the sections that a lesson's step shows; empty for all of them.
ONLY = "working.only"
_EXCERPT_SIZE = 1.35


def has_controls(context: Context) -> bool:
    """False on the stage, and in a lesson's step that keeps to one view."""
    return not context.bare and context.session.shows(Control.TABS)


class WorkedView(View):
    """A page of working. Subclasses give its `source`, and add to its `controls`."""

    view_keys = (DERIVATION, REVEALED, ONLY, LOSS_MEASURE, ANSWER_HIDDEN)

    def __init__(self, context: Context, name: str) -> None:
        super().__init__(context)
        self.reader = PageView(context, name)
        self._whole: Callable[[], Page] = tuple
        tip = "Show each step in symbols too, and where it comes from."
        self._derivation = described(QCheckBox("Derivation"), "Derivation", tip)
        self._derivation.clicked.connect(lambda: self.session.flip_view(DERIVATION))
        tip = "Copy this working, to paste into a LaTeX document."
        self.copy_button = button("Copy as LaTeX", self._copy, tip, "link")
        self.controls, self._bar = row(self._derivation, None), QWidget()
        self._bar.setLayout(self.controls)
        self.setLayout(column(self._bar, (self.reader, 1)))
        self.session.lesson_changed.connect(self.invalidate)

    def source(self) -> Callable[[], Page] | None:
        """What writes the page on the worker, or None if there is nothing to work out."""
        raise NotImplementedError

    @property
    def is_exact(self) -> bool:
        """False for the page of a step of descent, which is never revealed in parts."""
        return True

    def refresh(self) -> None:
        source, unfolded = self.source(), self.session.view(DERIVATION, False)
        self._bar.setVisible(has_controls(self.context))
        self._derivation.setChecked(unfolded)
        self.copy_button.setEnabled(source is not None)
        reason = Section("Nothing to work out yet", (Text(self.session.why_no_result),))
        whole: Callable[[], Page] = source or partial(tuple, [reason])
        numbers: list[object] = self.session.view(ONLY, [])
        self.reader.magnification = _EXCERPT_SIZE if numbers and not self.context.bare else 1.0
        self._whole = source = cache(lambda: only(whole(), numbers))
        if sections := self._sections_revealed:
            source = partial(_first, sections, source)
        self.reader.show_page(source, derivations=unfolded, topic=self.is_exact)

    def advance(self) -> bool:
        """Show one more section. False if all are shown already."""
        revealed = self._sections_revealed
        if has_more := 0 < revealed < len(self._whole()):
            self.session.set_view(REVEALED, revealed + 1)
            self.reader.turn_once_shown()
        return has_more

    @property
    def _sections_revealed(self) -> int:
        return max(self.session.view(REVEALED, 0), 0) if self.context.bare and self.is_exact else 0

    def _copy(self) -> None:
        latex = as_latex(self.reader.page, derivations=self._derivation.isChecked())
        QGuiApplication.clipboard().setText(latex)
        self.session.announced.emit("Copied the working as LaTeX.")


def _first(sections: int, source: Callable[[], Page]) -> Page:
    return source()[:sections]


class StepsView(WorkedView):
    """What the solver does."""

    def __init__(self, context: Context) -> None:
        super().__init__(context, "Worked steps")
        entries = ((measure.label, key) for key, measure in MEASURES.items())
        self._measure = choice(
            "Loss shown as", entries, "How the loss is written, here and in its plot."
        )
        for index, measure in enumerate(MEASURES.values()):
            self._measure.setItemData(index, measure.description, Qt.ItemDataRole.ToolTipRole)
        self._measure.activated.connect(self._choose_measure)
        by_hand = context.commands["by_hand"]
        self._by_hand = button(by_hand.iconText(), by_hand.trigger, by_hand.toolTip())
        self.controls.addWidget(self._measure)
        self.controls.addWidget(self._by_hand)

    @property
    def is_exact(self) -> bool:
        return self.session.snapshot.training_state is None

    def source(self) -> Callable[[], Page] | None:
        session, snapshot = self.session, self.session.snapshot
        refused = snapshot.error is not None and not snapshot.document.settings.descends
        if snapshot.problem is None or (snapshot.result is None and not refused):
            return None
        measure = measure_named(session.view(LOSS_MEASURE, "mse"))
        known = (snapshot.problem, snapshot.result, snapshot.training_state, measure)
        return partial(work_out, *known, answer_hidden=session.answer_hidden)

    def refresh(self) -> None:
        session = self.session
        measure = measure_named(session.view(LOSS_MEASURE, "mse"))
        self._measure.setCurrentIndex(self._measure.findData(measure.key))
        loss = LOSSES.get(session.document.spec.loss) if session.document.spec else None
        self._measure.setVisible(loss is None or loss.is_quadratic)
        self._by_hand.setEnabled(session.snapshot.problem is not None)
        super().refresh()

    def _choose_measure(self) -> None:
        self.session.set_view(LOSS_MEASURE, self._measure.currentData())


class SchoolView(WorkedView):
    """The least-squares line from means and sums of squares, whichever solver is in use."""

    def __init__(self, context: Context) -> None:
        super().__init__(context, "Working with no matrices")
        self.note = label(role="warning", wrap=True)
        if layout := self.layout():
            layout.addWidget(self.note)

    def source(self) -> Callable[[], Page] | None:
        problem = self.session.snapshot.problem
        hidden = self.session.answer_hidden
        return partial(school_page, problem, hidden=hidden) if problem else None

    def refresh(self) -> None:
        problem, result = self.session.snapshot.problem, self.session.snapshot.result
        is_guess = result is not None and result.is_guess
        other = "your guess" if is_guess else "the descent so far"
        self.note.setText(f"These steps work out the best line, not {other}.")
        differs = is_guess or self.session.snapshot.training_state is not None
        self.note.setVisible(bool(differs and problem and not why_no_school_working(problem)))
        super().refresh()
