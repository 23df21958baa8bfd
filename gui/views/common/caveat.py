"""The notice above numbers that come from a guess, an unfinished descent or separated classes."""

from PySide6.QtWidgets import QFrame

from core.present.offers import Offer, offer_for
from core.solvers.settings import Settings
from gui.app.context import Context
from gui.widgets.basics import button, described, label, row, with_role


class CaveatNotice(QFrame):
    def __init__(self, context: Context) -> None:
        super().__init__()
        self._session, self._player = context.session, context.player
        self.text = described(label(wrap=True), "Caveat")
        self._remedy = button("", self._apply_remedy)
        layout = row((self.text, 1), self._remedy)
        layout.setContentsMargins(8, 5, 8, 5)
        self.setLayout(layout)
        with_role(self, "notice").hide()

    def say(self, sentence: str | None) -> None:
        self.text.setText(sentence or "")
        offer = self._offer
        self._remedy.setText(offer.action if offer else "Use the exact fit")
        described(self._remedy, self._remedy.text(), "" if offer else "Switch to an exact solver.")
        self._remedy.setVisible(not self._session.answer_hidden)
        self.setVisible(bool(sentence))

    @property
    def _offer(self) -> Offer | None:
        """A change of the model, where there is no exact fit to use."""
        return offer_for(self._session.document.spec, self._session.snapshot.result, ())

    def _apply_remedy(self) -> None:
        settings = self._session.document.settings
        if offer := self._offer:
            self._session.edit(offer.action, spec=offer.spec)
        else:
            self._player.choose_solver((Settings() if settings.descends else settings).solver)
