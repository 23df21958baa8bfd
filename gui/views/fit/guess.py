"""Guess first: the bar that reveals the answer, and sliders for models that handles cannot set."""

from functools import partial

import numpy as np
from PySide6.QtWidgets import QFrame, QGridLayout, QSlider

from core.model.equation import term_labels
from core.model.result import Result
from core.present.plots.guessing import as_guess, handle_count, level_fit, slider_ranges
from core.project.lessons.model import Control
from gui.app.context import Context
from gui.app.view_keys import ANSWER_HIDDEN
from gui.widgets.basics import ElidedLabel, button, column, described, row, scrolling, with_role
from gui.widgets.sliders import Slider

_NOTCHES = 500
_MOST_SLIDERS = 40
_SLIDER_LINES = 3
_HEIGHT_TIP = (
    "Raises or lowers the whole fit. The other sliders tilt it around the centre of the data."
)


class GuessBar(QFrame):
    def __init__(self, context: Context) -> None:
        super().__init__()
        self._context, self._session = context, context.session
        self.sliders: list[QSlider] = []
        self._names: list[str] = []
        self._prompt = ElidedLabel()
        self._reveal = button("Reveal the best line", self._toggle_answer)
        tip = "Let gradient descent start from your guess."
        self._descend = button("Descend from here", self._start_descent, tip)
        self._grid = QGridLayout()
        self._grid.setContentsMargins(0, 0, 0, 0)
        self._area = scrolling(self._grid)
        layout = column(row((self._prompt, 1), self._reveal, self._descend), self._area)
        layout.setContentsMargins(8, 5, 6, 5)
        self.setLayout(layout)
        with_role(self, "guide").hide()

    @property
    def guess(self) -> Result | None:
        result = self._session.snapshot.result
        return result if result and result.is_guess else None

    @property
    def sliders_shown(self) -> bool:
        return not self._area.isHidden()

    def set_guessing(self, wanted: bool) -> None:
        session, problem = self._session, self._session.snapshot.problem
        self._context.player.pause()
        session.set_view(ANSWER_HIDDEN, wanted)
        session.adjust(guess=as_guess(problem, level_fit(problem)) if wanted and problem else None)

    def display(self) -> None:
        guess, hidden = self.guess, self._session.answer_hidden
        has_buttons = self._session.shows(Control.TOOLS)
        has_handles = bool(guess and handle_count(guess.problem))
        # Without buttons or sliders, the bar would only repeat the line under the window's plot.
        is_needed = has_buttons or self._context.bare or not has_handles
        self.setVisible(bool(guess and is_needed) or (hidden and has_buttons))
        self._reveal.setVisible(has_buttons)
        what = "line" if len(self._session.snapshot.document.spec.inputs) < 2 else "fit"
        self._reveal.setText(f"{'Reveal' if hidden else 'Hide'} the best {what}")
        self._reveal.setAccessibleName(self._reveal.text())
        self._descend.setVisible(bool(guess) and has_buttons)
        # In the window, the line under the plot names the keys.
        keys = ", or use ↑ ↓ ← →" * self._context.bare
        task = f"Drag the handles{keys}." if has_handles else "Move the sliders."
        self._prompt.setText(task if guess else "The answer is hidden.")
        self._area.setVisible(bool(guess) and not has_handles)
        if guess and not has_handles:
            self._show_sliders(guess)

    def _toggle_answer(self) -> None:
        self._session.flip_view(ANSWER_HIDDEN)

    def _start_descent(self) -> None:
        self._context.player.play()
        self._session.set_view(ANSWER_HIDDEN, False)

    def _show_sliders(self, guess: Result) -> None:
        names = [name or "Height" for name in term_labels(guess.problem.terms)[:_MOST_SLIDERS]]
        if names != self._names:
            self._names = names
            self._build_sliders(guess.problem.terms.intercept)
        lines = min(-(-len(names) // self._columns), _SLIDER_LINES)
        self._area.setFixedHeight(lines * self._context.look.px(22))
        problem = guess.problem
        moves = (guess.solution.shifted - level_fit(problem))[:_MOST_SLIDERS]
        shares = moves / slider_ranges(problem, _MOST_SLIDERS)
        for slider, share in zip(self.sliders, np.clip(shares, -1, 1), strict=False):
            if not slider.isSliderDown():
                slider.blockSignals(True)
                slider.setValue(round(share * _NOTCHES))
                slider.blockSignals(False)

    @property
    def _columns(self) -> int:
        return 1 if len(self._names) <= 2 else 2

    def _build_sliders(self, intercept: bool) -> None:
        while item := self._grid.takeAt(0):
            if widget := item.widget():
                widget.hide()
                widget.deleteLater()
        self.sliders = []
        self._grid.setVerticalSpacing(0)
        for index, name in enumerate(self._names):
            tip = _HEIGHT_TIP if intercept and not index else f"The coefficient of {name}."
            slider, title = described(Slider(), f"Guess for {name}", tip), ElidedLabel(name)
            slider.setRange(-_NOTCHES, _NOTCHES)
            slider.setSingleStep(4)
            slider.setPageStep(40)
            slider.valueChanged.connect(partial(self._slide, index))
            title.setMaximumWidth(self._context.look.px(110))
            line, side = divmod(index, self._columns)
            self._grid.addWidget(title, line, 2 * side)
            self._grid.addWidget(slider, line, 2 * side + 1)
            self.sliders.append(slider)

    def _slide(self, index: int, notch: int) -> None:
        if guess := self.guess:
            problem, shifted = guess.problem, guess.solution.shifted.copy()
            reach = slider_ranges(problem, _MOST_SLIDERS)[index]
            shifted[index] = level_fit(problem)[index] + reach * notch / _NOTCHES
            self._session.adjust(guess=as_guess(problem, shifted))
