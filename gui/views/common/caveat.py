"""The notice above numbers that come from a guess or an unfinished descent."""

from PySide6.QtWidgets import QFrame

from core.solvers.settings import Settings
from gui.app.context import Context
from gui.widgets.basics import button, described, label, row, with_role


class CaveatNotice(QFrame):
    def __init__(self, context: Context) -> None:
        super().__init__()
        self._session, self._player = context.session, context.player
        self.text = described(label(wrap=True), "Caveat")
        self._exact = button("Use the exact fit", self._use_exact_fit, "Switch to an exact solver.")
        layout = row((self.text, 1), self._exact)
        layout.setContentsMargins(8, 5, 8, 5)
        self.setLayout(layout)
        with_role(self, "notice").hide()

    def say(self, sentence: str | None) -> None:
        self.text.setText(sentence or "")
        self._exact.setVisible(not self._session.answer_hidden)
        self.setVisible(bool(sentence))

    def _use_exact_fit(self) -> None:
        settings = self._session.document.settings
        self._player.choose_solver((Settings() if settings.descends else settings).solver)
