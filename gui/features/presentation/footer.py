"""The stage's last lines: what is running, where it stands, the coach, and a few buttons."""

from collections.abc import Callable
from functools import partial

from PySide6.QtCore import QSize
from PySide6.QtGui import QResizeEvent
from PySide6.QtWidgets import QBoxLayout, QMenu, QPushButton

from core.present.headline import loss_score
from core.present.round_off import without_rounding
from core.present.runs import position_text, run_label
from core.solvers.settings import SOLVERS
from core.wording import number
from gui.app.context import Context, View
from gui.app.view_keys import ANSWER_HIDDEN, FIT_TAB, TAB
from gui.views.fit.keys import RANGE_KEY, SCORES_KEY
from gui.views.playback.status import StatusLine
from gui.widgets.basics import ElidedLabel, button, column, described, label, row, with_role
from gui.widgets.icons import show_icon

# In less width, the solver's name stands above the numbers.
_WIDTH_FOR_A_LINE = 720


class Footer(View):
    view_keys = (ANSWER_HIDDEN, RANGE_KEY, SCORES_KEY, TAB)

    def __init__(
        self,
        context: Context,
        menu: QMenu,
        turn: Callable[[int], object],
        leave: Callable[[], object],
    ) -> None:
        super().__init__(context)
        commands = context.commands
        self.solver, self.position = ElidedLabel(role="muted"), label(role="heading")
        self.coach = StatusLine(context)
        self._buttons: list[QPushButton] = []
        self._add("Back", "skip-previous", partial(turn, -1), "Go back one step or page (Page Up).")
        self._run = self._add("Run or pause", "play", commands["run"].trigger, "Run or pause (R).")
        self._add("Step", "skip-next", partial(turn, 1), "Go forward one step or page (Page Down).")
        self._answer = self._add(
            "Answer",
            "eye-outline",
            commands["hide_answer"].trigger,
            "Hide or reveal the answer (B).",
        )
        self._views = with_role(
            button("Show", lambda: None, "Choose the views, the model and the data (M)."), "menu"
        )
        self._views.setMenu(menu)
        close = self._add("Leave", "close", leave, "Leave the presentation (Esc).")
        tip = "Show the whole fit again after panning or zooming."
        self._home = button(
            "Reset view", partial(self.session.set_view, RANGE_KEY, {}), tip, "link"
        )
        self._words = row((self.solver, 1), self.position, spacing=0)
        controls = (*self._buttons[:-1], self._views, close)
        self.setLayout(column(self.coach, row((self._words, 1), self._home, *controls), spacing=4))
        for changed in (context.player.changed, commands["hide_answer"].enabledChanged):
            changed.connect(self.invalidate)

    def show_menu(self) -> None:
        self._views.showMenu()

    def resizeEvent(self, event: QResizeEvent) -> None:
        ways, is_wide = QBoxLayout.Direction, self.width() >= self.look.px(_WIDTH_FOR_A_LINE)
        self._words.setDirection(ways.LeftToRight if is_wide else ways.TopToBottom)

    def refresh(self) -> None:
        snapshot, look = self.session.snapshot, self.look
        result, training_state = snapshot.result, snapshot.training_state
        is_hidden = self.session.answer_hidden
        is_guess = result is not None and result.is_guess
        solver = SOLVERS[snapshot.document.settings.solver]
        name = self.session.guess_name if is_guess else solver.label_for(snapshot.document.spec)
        name = run_label(training_state.plan) if training_state else name
        is_lesson = self.session.lesson is not None
        # A lesson names an exact solver itself, where that matters.
        self.solver.setText(name)
        self.solver.setVisible(bool(training_state or is_guess or not is_lesson))
        parts = [position_text(training_state)] if training_state else []
        # A lesson may ask for a score, so its steps show one only where the window does.
        is_elsewhere = is_lesson and self.session.view(TAB, FIT_TAB) != FIT_TAB
        is_wanted = self.session.view(SCORES_KEY, True) and not is_elsewhere
        if result is not None and is_wanted and not self.session.hides(result):
            loss = loss_score(result)
            parts.append(f"{loss.name} {number(loss.value, steady=training_state is not None)}")
            if training_state is None and (held_out := result.validation_loss) is not None:
                parts.append(f"Validation {number(without_rounding(held_out, result.problem))}")
            elif training_state is None and result.r2 is not None and result.r2 > -1000:
                parts.append(f"R² {number(round(result.r2, 12))}")
        instead = (
            "No fit" if result is None else "B reveals the answer" * (is_hidden and not is_lesson)
        )
        self.position.setText(("    ".join(parts) or instead) + "  ")
        self._home.setVisible(bool(self.session.view(RANGE_KEY, {})))
        show_icon(self._run, "pause" if self.context.player.is_playing else "play", look)
        self._answer.setVisible(self.context.commands["hide_answer"].isEnabled())
        show_icon(self._answer, "eye-off-outline" if is_hidden else "eye-outline", look)
        for each in self._buttons:
            each.setIconSize(QSize(look.px(16), look.px(16)))
            each.setFixedWidth(look.px(28))

    def _add(self, name: str, icon: str, run: Callable[[], object], tip: str) -> QPushButton:
        made = described(button("", run, role="link"), name, tip)
        show_icon(made, icon, self.look)
        self._buttons.append(made)
        return made
