"""What stops the fit, and what it assumed, in words above the picture."""

import textwrap

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QFrame

from core.model.estimate import Status
from core.project.analysis import Frame
from core.solvers.settings import SOLVERS
from gui.context import Context
from gui.widgets.basics import button, described, label, row, with_role

_BRIEF = 130
_LONGEST = 900


def remarks_of(frame: Frame) -> tuple[str, ...]:
    """The solver's remarks, less the first one of an unfinished run: the coach tells that."""
    if frame.result is None:
        return ()
    unfinished = frame.moment is not None and frame.result.status is not Status.CONVERGED
    return frame.result.remarks[int(unfinished) :]


class Notices(QFrame):
    def __init__(self, context: Context) -> None:
        super().__init__()
        self._context = context
        self._is_unfolded = False
        self.text = label(wrap=True)
        self._more = button("More", self._unfold, "Show or fold away the rest.", "link")
        self.remedy = button("", self._switch_solver, role="primary")
        self._line = row((self.text, 1), self._more, self.remedy)
        self._line.setAlignment(self._more, Qt.AlignmentFlag.AlignTop)
        self.setLayout(self._line)
        self.hide()

    def display(self) -> None:
        frame, bare = self._context.session.frame, self._context.bare
        remarks, error = remarks_of(frame), frame.error
        notes = (*(frame.problem.design.notes if frame.problem else ()), *frame.document.role_notes)
        whole = str(error) if error else "" if bare else " ".join((*remarks, *notes))
        # What went wrong is never folded away.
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
        if error := self._context.session.frame.error:
            self._context.player.restart(solver=error.try_solver)
