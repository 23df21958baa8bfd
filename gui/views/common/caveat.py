"""The notice above numbers that come from a guess, an unfinished descent or separated classes."""

from PySide6.QtWidgets import QFrame, QPushButton

from core.solvers.settings import Settings
from gui.app.context import Context
from gui.app.session import Session
from gui.widgets.basics import button, described, label, row, with_role

# Enough to give separated classes a best fit, and little enough to leave it sharp.
_RIDGE = 0.01


def ridge_button(session: Session) -> QPushButton:
    """The remedy for separated classes."""
    text, tip = "Add a ridge penalty", f"With λ = {_RIDGE}, the coefficients stay finite."
    return button(
        text,
        lambda: session.edit(text, spec=session.document.spec.with_strength("ridge", _RIDGE)),
        tip,
    )


class CaveatNotice(QFrame):
    def __init__(self, context: Context) -> None:
        super().__init__()
        self._session, self._player = context.session, context.player
        self.text = described(label(wrap=True), "Caveat")
        self._exact = button("Use the exact fit", self._use_exact_fit, "Switch to an exact solver.")
        self._ridge = ridge_button(self._session)
        layout = row((self.text, 1), self._exact, self._ridge)
        layout.setContentsMargins(8, 5, 8, 5)
        self.setLayout(layout)
        with_role(self, "notice").hide()

    def say(self, sentence: str | None) -> None:
        self.text.setText(sentence or "")
        problem, hidden = self._session.snapshot.problem, self._session.answer_hidden
        is_separated = bool(problem and problem.separation)
        self._exact.setVisible(not (hidden or is_separated))
        self._ridge.setVisible(is_separated and not hidden)
        self.setVisible(bool(sentence))

    def _use_exact_fit(self) -> None:
        settings = self._session.document.settings
        self._player.choose_solver((Settings() if settings.descends else settings).solver)
