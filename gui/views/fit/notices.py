"""What stops the fit, and what it assumed, in words above the picture."""

import textwrap

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QFrame

from core.model.design.notes import Code, sentence
from core.model.estimate import Status
from core.project.analysis import FitSnapshot
from core.solvers.settings import SOLVERS
from gui.app.context import Context
from gui.widgets.basics import button, described, label, row, with_role

_BRIEF = 130
_LONGEST = 900
# Skipping more than this share of the rows may call for other inputs.
_NOTABLE_SHARE = 1 / 20


def remarks_of(snapshot: FitSnapshot) -> tuple[str, ...]:
    """The solver's remarks, less the first one of an unfinished run: the coach shows that."""
    if snapshot.result is None:
        return ()
    unfinished = (
        snapshot.training_state is not None and snapshot.result.status is not Status.CONVERGED
    )
    return snapshot.result.remarks[int(unfinished) :]


def notes_of(snapshot: FitSnapshot) -> tuple[list[str], list[str]]:
    """The notes that may call for action, and those that only inform."""
    notable, quiet, problem = [], [], snapshot.problem
    for message in problem.design.messages if problem else ():
        assert problem is not None
        are_few = problem.rows_skipped <= _NOTABLE_SHARE * (problem.rows_skipped + problem.qr.rows)
        if message.code == Code.MISSING and are_few:
            quiet.append(sentence(message))
        # The equation's caption says how dates count.
        elif message.code != Code.DATES:
            notable.append(sentence(message))
    return notable, [*quiet, *snapshot.document.role_notes]


class Notices(QFrame):
    def __init__(self, context: Context) -> None:
        super().__init__()
        self._context = context
        self._is_unfolded = False
        self.text = label(wrap=True)
        self._more = button("More", self._unfold, "Show or hide the rest of the message.", "link")
        self.remedy = button("", self._switch_solver, role="primary")
        self._line = row((self.text, 1), self._more, self.remedy)
        self._line.setAlignment(self._more, Qt.AlignmentFlag.AlignTop)
        self.setLayout(self._line)
        self.hide()

    def display(self) -> None:
        snapshot, bare = self._context.session.snapshot, self._context.bare
        remarks, error = remarks_of(snapshot), snapshot.error
        notes = notes_of(snapshot)[0]
        whole = str(error) if error else "" if bare else " ".join((*remarks, *notes))
        # Errors are never collapsed.
        brief = max(_BRIEF, len(str(error or " ".join(remarks))) + 2)
        room = _LONGEST if self._is_unfolded else min(brief, _LONGEST)
        self.text.setText(textwrap.shorten(whole, room, placeholder=" …"))
        is_serious = bool(error or remarks)
        with_role(self, "notice" if is_serious else "")
        with_role(self.text, "" if is_serious else "muted")
        self._line.setContentsMargins(*(8, 5) * 2 if is_serious else (0,) * 4)
        self._more.setVisible(len(whole) > brief)
        self._more.setText("Less" if self._is_unfolded else "More")
        solver = error.try_solver if error and not bare else None
        if solver:
            self.remedy.setText(f"Switch to {solver}")
            described(self.remedy, self.remedy.text(), SOLVERS[solver].description)
        self.remedy.setVisible(bool(solver))
        self.setVisible(bool(whole))

    def _unfold(self) -> None:
        self._is_unfolded = not self._is_unfolded
        self.display()

    def _switch_solver(self) -> None:
        if error := self._context.session.snapshot.error:
            self._context.player.restart(solver=error.try_solver)
