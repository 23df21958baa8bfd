"""The links above the picture: the Show and Axes menus, Guess and Move points."""

from collections.abc import Callable, Mapping
from functools import partial

from PySide6.QtGui import QAction, QActionGroup
from PySide6.QtWidgets import QMenu, QPushButton, QWidget

from core.present.plots.dimensions import AxisKind, Dimension
from core.present.plots.pictures import Form
from core.wording import excerpt
from gui.app.session import Session
from gui.app.view_keys import BANDS, PREDICT_INPUTS, RESIDUALS
from gui.views.common.equation import Equation
from gui.views.fit.showing import (
    AXES_KEY,
    LEAST_SQUARES_KEY,
    LOSS_SHAPE_KEY,
    MOVE_POINTS_KEY,
    PREDICTION_KEY,
    RESIDUAL_STYLES,
    FitDisplay,
)
from gui.widgets.basics import button, described, literal, row, tooltip, with_role

_BANDS_TIP = (
    "Shade where the true line, and where new rows, should lie, at the Predict tab's level."
)
_GUESS_TIP = "Hide the answer and place the fit by hand."
_MOVE_TIP = "Let a drag change a row's values, and a double-click add a row."
_AXIS_KINDS: dict[str, str] = {
    AxisKind.LINEAR: "Linear",
    AxisKind.LOG: "Log scale",
    AxisKind.LN: "Natural logarithm",
}


class Tools(QWidget):
    def __init__(
        self, session: Session, equation: Equation, set_guessing: Callable[[bool], None]
    ) -> None:
        super().__init__()
        self._session, self._equation = session, equation
        self._showing: FitDisplay | None = None
        self.show_menu, self.axes_menu = QMenu(self), QMenu(self)
        self._show = _menu_link("Show", "Residuals, bands and more.", self.show_menu)
        self._axes = _menu_link("Axes", "Choose a linear or a log axis.", self.axes_menu)
        self.show_menu.aboutToShow.connect(self._fill_show)
        self.axes_menu.aboutToShow.connect(self._fill_axes)
        self._guess = button("Guess", lambda: set_guessing(self._guess.isChecked()), _GUESS_TIP)
        self._move = button("Move points", partial(session.flip_view, MOVE_POINTS_KEY), _MOVE_TIP)
        for toggle in (self._guess, self._move):
            with_role(toggle, "link-toggle").setCheckable(True)
        self.setLayout(row(self._show, self._axes, self._guess, self._move))

    def display(self, showing: FitDisplay | None) -> None:
        session, self._showing = self._session, showing
        result = session.snapshot.result
        self._guess.setChecked(bool(result and result.is_guess))
        self._guess.setEnabled(session.snapshot.problem is not None)
        for menu in (self._show, self._axes):
            menu.setEnabled(showing is not None)
        self._move.setVisible(bool(showing and showing.has_movable_points and session.is_own_data))
        self._move.setChecked(session.view(MOVE_POINTS_KEY, False))

    def _fill_show(self) -> None:
        menu, showing = _emptied(self.show_menu), self._showing
        if showing is None:
            return
        scatter, style = showing.scatter, showing.residual_style
        form, styles = scatter.picture.form, RESIDUAL_STYLES
        if form is Form.SURFACE:
            style, styles = (
                style if style == "none" else "lines",
                {"lines": "Stems", "none": "No stems"},
            )
        if form is not Form.CLASSES:
            offered = {key: text for key, text in styles.items() if showing.suits(key)}
            _add_choices(menu, offered, style, partial(self._session.set_view, RESIDUALS))
            menu.addSeparator()
        if form is Form.LINE:
            self._add_switch("Bands", BANDS, _BANDS_TIP)
        if scatter.problem and scatter.problem.objective.loss.is_robust:
            if form is not Form.PREDICTED:
                self._add_switch("Least-squares fit", LEAST_SQUARES_KEY, default=True)
            self._add_switch("Shape of the loss", LOSS_SHAPE_KEY, default=True)
        if self._session.view(PREDICT_INPUTS, {}):
            self._add_switch("Predicted point", PREDICTION_KEY, "The point of the Predict tab.")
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
        for axis in self._showing.dimensions if self._showing else ():
            menu.addSeparator()
            menu.addAction(literal(excerpt(axis.name))).setEnabled(False)
            choose = partial(self._choose_axis, axis)
            for action in _add_choices(menu, _AXIS_KINDS, axis.kind, choose)[1:]:
                action.setEnabled(axis.can_be_log)
                if not axis.can_be_log:
                    action.setToolTip("A log axis needs measured numbers that are all above zero.")

    def _choose_axis(self, axis: Dimension, kind: str) -> None:
        kinds: dict[str, object] = self._session.view(AXES_KEY, {})
        self._session.set_view(AXES_KEY, {**kinds, axis.name: str(kind)})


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


def _add_choices(
    menu: QMenu, texts: Mapping[str, str], chosen: str, choose: Callable[[str], None]
) -> list[QAction]:
    group = QActionGroup(menu)
    for key, text in texts.items():
        action = group.addAction(menu.addAction(text, partial(choose, key)))
        action.setCheckable(True)
        action.setChecked(key == chosen)
    return group.actions()
