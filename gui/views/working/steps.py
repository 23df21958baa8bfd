"""The Steps section: the fit worked out with this table's numbers."""

from collections.abc import Callable
from functools import cache, partial

from PySide6.QtCore import Qt
from PySide6.QtGui import QGuiApplication
from PySide6.QtWidgets import QCheckBox

from core.model.losses import LOSSES
from core.present.measures import MEASURES, measure_named
from core.present.working import work_out
from core.present.working.latex import as_latex
from core.present.working.page import Page, Section, Text
from gui.app.context import Context, View
from gui.app.view_keys import ANSWER_HIDDEN, LOSS_MEASURE
from gui.views.working.page import PageView
from gui.widgets.basics import button, column, described, row
from gui.widgets.choices import choice

DERIVATION = "working.derivation"
# How many sections of an exact fit's working the stage shows so far; 0 for all of them.
REVEALED = "working.revealed"


class StepsView(View):
    view_keys = (DERIVATION, REVEALED, LOSS_MEASURE, ANSWER_HIDDEN)

    def __init__(self, context: Context) -> None:
        super().__init__(context)
        self.reader = PageView(context, "Worked steps")
        self._whole: Callable[[], Page] = tuple
        tip = "Show each step in symbols too, and where it comes from."
        self._derivation = described(QCheckBox("Derivation"), "Derivation", tip)
        self._derivation.clicked.connect(self._unfold)
        entries = ((measure.label, key) for key, measure in MEASURES.items())
        self._measure = choice(
            "Loss shown as", entries, "How the loss is written, here and in its plot."
        )
        for index, measure in enumerate(MEASURES.values()):
            self._measure.setItemData(index, measure.description, Qt.ItemDataRole.ToolTipRole)
        self._measure.activated.connect(self._choose_measure)
        by_hand = context.commands["by_hand"]
        self._by_hand = button(by_hand.iconText(), by_hand.trigger, by_hand.toolTip())
        tip = "Copy this working, to paste into a LaTeX document."
        self.copy_button = button("Copy as LaTeX", self._copy, tip, "link")
        controls = row(self._derivation, None, self._measure, self._by_hand)
        self.setLayout(column(self.reader) if context.bare else column(controls, self.reader))

    def refresh(self) -> None:
        session, snapshot = self.session, self.session.snapshot
        measure = measure_named(session.view(LOSS_MEASURE, "mse"))
        unfolded, hidden = session.view(DERIVATION, False), session.answer_hidden
        self._measure.setCurrentIndex(self._measure.findData(measure.key))
        loss = LOSSES.get(session.document.spec.loss) if session.document.spec else None
        self._measure.setVisible(not self.context.bare and (loss is None or loss.is_quadratic))
        self._derivation.setChecked(unfolded)
        self._by_hand.setEnabled(snapshot.problem is not None)
        refused = snapshot.error is not None and not snapshot.document.settings.descends
        workable = snapshot.problem is not None and (snapshot.result is not None or refused)
        self.copy_button.setEnabled(workable)
        source: Callable[[], Page]
        if snapshot.problem and workable:
            known = (snapshot.problem, snapshot.result, snapshot.training_state, measure)
            source = cache(partial(work_out, *known, answer_hidden=hidden))
        else:
            reason = Section("Nothing to work out yet", (Text(self.session.why_no_result),))
            source = partial(tuple, [reason])
        self._whole = source
        if sections := self._sections_revealed:
            source = partial(_first, sections, source)
        self.reader.show_page(source, derivations=unfolded, topic=snapshot.training_state is None)

    def reveal_more(self) -> bool:
        """Show one more section. False if all are shown already."""
        revealed = self._sections_revealed
        if has_more := 0 < revealed < len(self._whole()):
            self.session.set_view(REVEALED, revealed + 1)
            self.reader.turn_once_shown()
        return has_more

    @property
    def _sections_revealed(self) -> int:
        is_paced = self.context.bare and self.session.snapshot.training_state is None
        return max(self.session.view(REVEALED, 0), 0) if is_paced else 0

    def _unfold(self, unfolded: bool) -> None:
        self.session.set_view(DERIVATION, unfolded)

    def _choose_measure(self) -> None:
        self.session.set_view(LOSS_MEASURE, self._measure.currentData())

    def _copy(self) -> None:
        latex = as_latex(self.reader.page, derivations=self._derivation.isChecked())
        QGuiApplication.clipboard().setText(latex)
        self.session.announced.emit("Copied the working as LaTeX.")


def _first(sections: int, source: Callable[[], Page]) -> Page:
    return source()[:sections]
