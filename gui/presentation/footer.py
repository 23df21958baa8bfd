"""The stage's last lines: what is running, where it stands, the coach, and a few buttons."""

from collections.abc import Callable

from PySide6.QtCore import QSize
from PySide6.QtWidgets import QMenu, QPushButton

from core.explain.coach import position_text, run_label
from core.project.analysis import GUESS
from core.solvers.settings import SOLVERS
from core.wording import number
from gui.context import Context, View
from gui.panels.status import StatusLine
from gui.widgets.basics import ElidedLabel, button, column, described, label, row, with_role
from gui.widgets.icons import show_icon


class Footer(View):
    view_keys = ("answer_hidden",)

    def __init__(self, context: Context, menu: QMenu, leave: Callable[[], object]) -> None:
        super().__init__(context)
        commands = context.commands
        self.solver, self.position = ElidedLabel(role="muted"), label(role="heading")
        self.coach = StatusLine(context)
        self._buttons: list[QPushButton] = []
        self._add("Back", "skip-previous", commands["back"].trigger, "One step back (Page Up).")
        self._run = self._add("Run or pause", "play", commands["run"].trigger, "Run or pause (R).")
        self._add("Step", "skip-next", commands["step"].trigger, "One step on (Page Down).")
        self._answer = self._add(
            "Answer",
            "eye-outline",
            commands["hide_answer"].trigger,
            "Hide or reveal the answer (B).",
        )
        self._views = with_role(
            button("Show", lambda: None, "Choose views and the display (M)."), "menu"
        )
        self._views.setMenu(menu)
        close = self._add("Leave", "close", leave, "Leave the presentation (Esc).")
        controls = (*self._buttons[:-1], self._views, close)
        self.setLayout(
            column(self.coach, row((self.solver, 1), self.position, *controls), spacing=4)
        )
        context.player.changed.connect(self.invalidate)

    def show_menu(self) -> None:
        self._views.showMenu()

    def refresh(self) -> None:
        frame, look = self.session.frame, self.look
        result, moment = frame.result, frame.moment
        is_hidden = self.session.view("answer_hidden", False)
        is_guess = result is not None and result.solver == GUESS
        name = "Your guess" if is_guess else SOLVERS[frame.document.settings.solver].label
        self.solver.setText(run_label(moment.plan) if moment else name)
        parts = [position_text(moment)] if moment else []
        if result is not None and (moment or is_guess or not is_hidden):
            parts.append(f"MSE {number(result.mse, 3, steady=True)}  ")
        self.position.setText("    ".join(parts))
        self.coach.setVisible(bool(frame.advice and frame.advice.fix))
        show_icon(self._run, "pause" if self.context.player.is_playing else "play", look)
        show_icon(self._answer, "eye-off-outline" if is_hidden else "eye-outline", look)
        for each in self._buttons:
            each.setIconSize(QSize(look.px(16), look.px(16)))
            each.setFixedWidth(look.px(28))

    def _add(self, name: str, icon: str, run: Callable[[], object], tip: str) -> QPushButton:
        made = described(button("", run, role="link"), name, tip)
        show_icon(made, icon, self.look)
        self._buttons.append(made)
        return made
