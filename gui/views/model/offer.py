"""One line under the sentence, for when a better model is one click away."""

from PySide6.QtWidgets import QFrame

from core.present.coach import Verdict
from core.present.offers import Offer, offer_for
from gui.app.context import Context
from gui.views.model.editor import ModelEditor
from gui.widgets.basics import button, described, label, literal, row, with_role
from gui.widgets.buttons import IconButton


class OfferLine(QFrame):
    def __init__(self, context: Context, editor: ModelEditor) -> None:
        super().__init__()
        self._session, self._editor = context.session, editor
        self._offer: Offer | None = None
        self._dismissed: set[str] = set()
        self.text = described(label(wrap=True), "Suggestion")
        self.accept = button("", self._accept)
        dismiss = IconButton("Dismiss", "close", "Keep the model as it is.", context.look)
        dismiss.clicked.connect(self._dismiss)
        layout = row((self.text, 1), self.accept, dismiss)
        layout.setContentsMargins(8, 3, 3, 3)
        with_role(self, "notice").setLayout(layout)
        self._session.opened.connect(self._dismissed.clear)

    def refresh(self) -> None:
        snapshot = self._session.snapshot
        offer = offer_for(snapshot.document.spec, snapshot.result, snapshot.target_levels)
        if snapshot.advice and snapshot.advice.verdict is Verdict.SEPARATED:
            # The status line makes the same offer.
            offer = None
        if offer and offer.uncertainty and self._session.is_read_only:
            offer = None
        self._offer = offer if offer and offer.reason not in self._dismissed else None
        if offer:
            self.text.setText(offer.reason)
            self.accept.setText(literal(offer.action))
            self.accept.setAccessibleName(offer.action)
            self.accept.setEnabled(not self._session.is_stale)
        self.setVisible(self._offer is not None)

    def _accept(self) -> None:
        if self._offer and self._offer.uncertainty:
            self._editor.weight_by_uncertainty(self._offer.uncertainty)
        elif self._offer:
            self._session.edit(self._offer.action, spec=self._offer.spec)

    def _dismiss(self) -> None:
        if self._offer:
            self._dismissed.add(self._offer.reason)
        self.refresh()
