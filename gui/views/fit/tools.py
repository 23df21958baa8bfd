"""The links above the picture: the Show and Axes menus, Guess and Move points."""

from collections.abc import Callable, Mapping
from dataclasses import replace
from functools import partial

from PySide6.QtCore import Signal
from PySide6.QtGui import QAction, QActionGroup
from PySide6.QtWidgets import QMenu, QPushButton, QWidget

from core.present.plots.dimensions import AxisKind, Dimension
from core.present.plots.error_bars import Bars
from core.present.plots.pictures import Form
from core.wording import excerpt
from gui.app.session import Session
from gui.app.view_keys import BANDS, PREDICT_INPUTS, RESIDUALS
from gui.views.common.equation import Equation
from gui.views.fit.content import RESIDUAL_STYLES, FitContent
from gui.views.fit.keys import (
    EQUATION_KEY,
    ERROR_BARS_KEY,
    LEAST_SQUARES_KEY,
    LEGEND_KEY,
    LOSS_SHAPE_KEY,
    MOVE_POINTS_KEY,
    PREDICTION_KEY,
    SCORES_KEY,
    TRUTH_KEY,
)
from gui.widgets.basics import button, described, literal, row, tooltip, with_role

_BANDS_TIP = "Shade the confidence and prediction bands, at the level set in the Predict tab."
_GUESS_TIP = "Hide the answer and place the fit by hand."
_MOVE_TIP = "Drag a point to change its values. Double-click to add a row."
_AXIS_KINDS: dict[str, str] = {
    AxisKind.LINEAR: "Linear",
    AxisKind.LOG: "Log scale",
    AxisKind.LN: "Natural logarithm",
}
_BARS = {
    Bars.NONE: "No error bars",
    Bars.UNCERTAINTY: "Each row ± its uncertainty",
    Bars.SD: "Mean ± standard deviation (SD)",
    Bars.SE: "Mean ± standard error (SE)",
}


class Tools(QWidget):
    title_wanted = Signal()
    # The place of the axis among the picture's `dimensions`.
    axis_wanted = Signal(int)

    def __init__(
        self, session: Session, equation: Equation, set_guessing: Callable[[bool], None]
    ) -> None:
        super().__init__()
        self._session, self._equation = session, equation
        self._content: FitContent | None = None
        self.show_menu, self.axes_menu = QMenu(self), QMenu(self)
        self._show = _menu_link(
            "Show", "The equation, the legend, residuals, bands and more.", self.show_menu
        )
        self._axes = _menu_link(
            "Axes", "The title, labels, ranges and log axes (F2).", self.axes_menu
        )
        self.show_menu.aboutToShow.connect(self._fill_show)
        self.axes_menu.aboutToShow.connect(self._fill_axes)
        self._guess = button("Guess", lambda: set_guessing(self._guess.isChecked()), _GUESS_TIP)
        self._move = button("Move points", partial(session.flip_view, MOVE_POINTS_KEY), _MOVE_TIP)
        for toggle in (self._guess, self._move):
            with_role(toggle, "link-toggle").setCheckable(True)
        self.setLayout(row(self._show, self._axes, self._guess, self._move, spacing=2))

    def display(self, content: FitContent | None) -> None:
        session, self._content = self._session, content
        result = session.snapshot.result
        self._guess.setChecked(bool(result and result.is_guess))
        self._guess.setEnabled(session.snapshot.problem is not None)
        for menu in (self._show, self._axes):
            menu.setEnabled(content is not None)
        self._move.setChecked(session.view(MOVE_POINTS_KEY, False))
        # A guess needs the room, unless the points are already unlocked.
        is_offered = session.is_own_data and (self._move.isChecked() or not self._guess.isChecked())
        self._move.setVisible(bool(content and content.has_movable_points and is_offered))

    def open_axes_menu(self) -> None:
        self._axes.showMenu()

    def _fill_show(self) -> None:
        menu, content = _emptied(self.show_menu), self._content
        if content is None:
            return
        scatter, style = content.scatter, content.residual_style
        form, styles = scatter.picture.form, RESIDUAL_STYLES
        self._add_switch("Equation", EQUATION_KEY, default=True)
        scores = "Scores" if scatter.target.classes else "R² and other scores"
        self._add_switch(scores, SCORES_KEY, default=True)
        self._add_switch("Legend", LEGEND_KEY, default=True)
        if form is Form.LINE:
            self._add_switch("Bands", BANDS, _BANDS_TIP)
        menu.addSeparator()
        if form is Form.SURFACE:
            style, styles = (
                style if style == "none" else "lines",
                {"lines": "Stems", "none": "No stems"},
            )
        if form is not Form.CLASSES:
            offered = {key: text for key, text in styles.items() if content.suits(key)}
            _add_heading(menu, "Residuals")
            _add_choices(menu, offered, style, partial(self._session.set_view, RESIDUALS))
            menu.addSeparator()
        if len(bars := scatter.offered_bars) > 1:
            texts: dict[str, str] = {key: text for key, text in _BARS.items() if key in bars}
            _add_heading(menu, "Error bars")
            _add_choices(menu, texts, content.bars, partial(self._session.set_view, ERROR_BARS_KEY))
            menu.addSeparator()
        if scatter.problem and scatter.problem.objective.loss.is_robust:
            if form is not Form.PREDICTED:
                self._add_switch("Least-squares fit", LEAST_SQUARES_KEY, default=True)
            self._add_switch("Shape of the loss", LOSS_SHAPE_KEY, default=True)
        if content.has_truth:
            tip = "The function that the rows were generated from."
            self._add_switch("True function", TRUTH_KEY, tip, default=True)
        if self._session.view(PREDICT_INPUTS, {}):
            self._add_switch(
                "Predicted point", PREDICTION_KEY, "The prediction from the Predict tab."
            )
        menu.addSeparator()
        menu.addActions([self._equation.whole_action, self._equation.copy_action])

    def _add_switch(self, text: str, key: str, tip: str = "", *, default: bool = False) -> None:
        action = QAction(text, self.show_menu, checkable=True)
        action.setChecked(self._session.view(key, default))
        action.setToolTip(tooltip(tip))
        action.toggled.connect(partial(self._session.set_view, key))
        self.show_menu.addAction(action)

    def _fill_axes(self) -> None:
        menu = _emptied(self.axes_menu)
        menu.addAction("Title…", self.title_wanted.emit)
        for index, axis in enumerate(self._content.dimensions if self._content else ()):
            menu.addSeparator()
            _add_heading(menu, excerpt(axis.name))
            text = "Label…" if axis.levels else "Label and range…"
            menu.addAction(text, partial(self.axis_wanted.emit, index))
            if axis.levels or axis.dates or axis.classes:
                continue
            choose = partial(self._choose_axis, axis)
            for action in _add_choices(menu, _AXIS_KINDS, axis.kind, choose)[1:]:
                action.setEnabled(axis.can_be_log)
                if not axis.can_be_log:
                    action.setToolTip(
                        "A log axis needs a numeric column with all values above zero."
                    )

    def _choose_axis(self, axis: Dimension, kind: str) -> None:
        if kind != axis.kind:
            figure = self._session.document.figure
            setup = replace(figure[axis.name], scale=kind)
            self._session.edit("Change the axis", figure=figure.with_setup(setup))


def _menu_link(text: str, tip: str, menu: QMenu) -> QPushButton:
    link = described(with_role(QPushButton(text, autoDefault=False), "link-menu"), text, tip)
    link.setMenu(menu)
    menu.setToolTipsVisible(True)
    return link


def _emptied(menu: QMenu) -> QMenu:
    menu.clear()
    for group in menu.findChildren(QActionGroup):
        group.deleteLater()
    return menu


def _add_heading(menu: QMenu, text: str) -> None:
    menu.addAction(literal(text)).setEnabled(False)


def _add_choices(
    menu: QMenu, texts: Mapping[str, str], chosen: str, choose: Callable[[str], None]
) -> list[QAction]:
    group = QActionGroup(menu)
    for key, text in texts.items():
        action = group.addAction(menu.addAction(text, partial(choose, str(key))))
        action.setCheckable(True)
        action.setChecked(key == chosen)
    return group.actions()
