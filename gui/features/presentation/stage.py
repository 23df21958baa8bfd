"""The full-screen window of presentation mode: second copies of the views, in large type."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial

from PySide6.QtCore import QChildEvent, QEvent, QMargins, QObject, Qt, QTimer
from PySide6.QtGui import QCloseEvent, QFont, QGuiApplication, QKeyEvent, QResizeEvent, QScreen
from PySide6.QtWidgets import QBoxLayout, QDialog, QMainWindow, QSizePolicy, QWidget

from core.project.lessons.model import Control
from gui.app.appearance import apply_look
from gui.app.commands import Menu
from gui.app.context import Context
from gui.app.preferences import preferences
from gui.app.tabs import TABS
from gui.app.view_keys import FIT_TAB
from gui.features.presentation.clicker import Clicker, turn_page
from gui.features.presentation.display import FullScreen, MenuPlacer
from gui.features.presentation.footer import Footer
from gui.features.presentation.guidance import Guidance
from gui.features.presentation.keys import bind
from gui.features.presentation.menu import ShowMenu, entry
from gui.features.presentation.programme import Programme
from gui.features.presentation.table import TableCard
from gui.views.common.equation import Equation
from gui.views.descent.landscape import LandscapeView
from gui.views.descent.loss import LossView
from gui.views.fit.guess import GuessBar
from gui.views.fit.view import FitView
from gui.views.model.editor import ModelEditor
from gui.views.model.parameters import ParameterRow
from gui.widgets.basics import column, framed, row, with_role
from gui.widgets.focus import move_focus
from gui.widgets.look import Look

# Together they make all text 20 px or more on the smallest screen.
_LEAST_ZOOM, _LEAST_TYPE = 1.7, 12
_REFERENCE_SIZE = (1024, 768)
_MARGINS = QMargins(14, 10, 14, 8)
# In less width than this, before the zoom, two plots do not stand side by side.
_NARROW_WIDTH = 480
_ACROSS, _DOWN = QBoxLayout.Direction.LeftToRight, QBoxLayout.Direction.TopToBottom
# Any other card is the tab of that name. The stage writes the equation itself.
_BUILDERS: dict[str, Callable[[Context], QWidget]] = {
    FIT_TAB: partial(FitView, with_equation=False),
    "loss": LossView,
    "landscape": LandscapeView,
    "table": TableCard,
}
_SCROLL_KEYS: dict[int, int] = {Qt.Key.Key_Down: 1, Qt.Key.Key_Up: -1}


class _StageLook(Look):
    """Has no small print."""

    def font(self, size: float = _LEAST_TYPE, *, bold: bool = False) -> QFont:
        return super().font(max(size, _LEAST_TYPE), bold=bold)


class Stage(QWidget):
    def __init__(self, context: Context, window: QMainWindow) -> None:
        super().__init__(window, Qt.WindowType.Window)
        self.setObjectName("stage")
        self.setWindowTitle("Springline presentation")
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self.setAttribute(Qt.WidgetAttribute.WA_StyledBackground)
        with_role(self, "backdrop")
        self._window, self._window_look = window, context.look
        self._session = session = context.session
        self.look = _StageLook(context.look.theme.name, _LEAST_ZOOM, self)
        self._context = context = replace(context, look=self.look, bare=True, on_stage=True)
        self.guidance = Guidance(context)
        self.cards: dict[str, QWidget] = {
            "equation": Equation(session, self.look),
            "guidance": self.guidance,
        }
        # The view inside each framed card. They are built when they are first shown.
        self.views: dict[str, QWidget] = {}
        self.programme, self.guess_bar = Programme(session, self), GuessBar(context)
        self.menu = ShowMenu(context, self.programme, self.guess_bar, self)
        self.menu.aboutToShow.connect(self._offer_screens)
        MenuPlacer(self.menu)
        self.footer = Footer(context, self.menu, self.turn, self.close)
        self._left, self._right = column(), column(spacing=8)
        self._cards = row(self._left, self._right, spacing=8)
        self._middle = row(self.guidance, (self._cards, 1), spacing=8)
        self.parameters = ParameterRow(context, ModelEditor(session))
        below = (self.parameters, self.guess_bar, self.footer)
        layout = column(self.cards["equation"], (self._middle, 1), *below)
        layout.setContentsMargins(_MARGINS)
        layout.setSizeConstraint(layout.SizeConstraint.SetNoConstraint)
        self.setLayout(layout)
        self._full_screen, self._covers_window = FullScreen(self), False
        self._clicker = Clicker(context, self.guidance)
        self._add_keys()
        window.installEventFilter(self)
        self._window_look.changed.connect(self._follow_theme)
        self.look.changed.connect(self._dress)
        self.programme.changed.connect(self._arrange)
        self.guidance.changed.connect(self._measure)
        self.look.changed.connect(self._measure)
        for changed in (session.snapshot_changed, session.view_changed, self.look.changed):
            changed.connect(self._show_guess)
            changed.connect(self._show_parameters)
        self._dress()
        self._arrange()
        self._show_guess()
        self._show_parameters()

    def turn(self, way: int) -> None:
        name = self.programme.cards[0]
        self._clicker.turn(way, name, self.views[name])

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if way := _SCROLL_KEYS.get(event.key()):
            self.guidance.release()
            views = [self.views[name] for name in self.programme.cards]
            any(turn_page(view, way) for view in (*views, self.guidance))
        else:
            super().keyPressEvent(event)

    def focusNextPrevChild(self, forwards: bool) -> bool:
        return move_focus(self, forwards)

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._measure()

    def raise_curtain(self) -> None:
        wanted = preferences().value("presentation/display")
        screens = (screen for screen in QGuiApplication.screens() if screen.name() == wanted)
        self._move_to(next(screens, self._window.screen()))

    def closeEvent(self, event: QCloseEvent) -> None:
        self._cover_window(False)
        self._window.activateWindow()

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        """A covered window is blank, so neither it nor its dialogs may bring it to the front."""
        kind = event.type()
        if kind is QEvent.Type.ChildPolished and isinstance(event, QChildEvent):
            if isinstance(child := event.child(), QDialog):
                child.installEventFilter(self)
        elif kind is QEvent.Type.Show and isinstance(watched, QDialog) and self._covers_window:
            watched.windowHandle().setTransientParent(self.windowHandle())
        elif kind is QEvent.Type.WindowActivate and watched is self._window:
            QTimer.singleShot(0, self, self._come_forward)
        return False

    def _come_forward(self) -> None:
        if self._covers_window and self._window.isActiveWindow():
            self.raise_()
            self.activateWindow()

    def _move_to(self, screen: QScreen) -> None:
        size = screen.geometry().size()
        room = min(size.width() / _REFERENCE_SIZE[0], size.height() / _REFERENCE_SIZE[1])
        self.look.set(zoom=_LEAST_ZOOM * max(1.0, 0.9 * room))
        self._full_screen.show_on(screen)
        self._cover_window(screen is self._window.screen())

    def _cover_window(self, covered: bool) -> None:
        """Hidden views do not redraw, which leaves all the time to the stage."""
        self._covers_window = covered
        if panels := self._window.centralWidget():
            panels.setVisible(not covered)

    def _add_keys(self) -> None:
        commands = self._context.commands
        self.addActions(
            [*commands.menus[Menu.RUN].actions(), *commands.menus[Menu.EXPORT].actions()]
        )
        self.addActions(
            [commands[key] for key in ("undo", "redo", "hide_answer", "rate_up", "rate_down")]
        )
        self.addActions([commands[f"tab_{key}"] for key in TABS])
        bind(self, "step", partial(self.turn, 1))
        bind(self, "back", partial(self.turn, -1))
        bind(self, "next_step", partial(self._clicker.go, 1))
        bind(self, "last_step", partial(self._clicker.go, -1))
        bind(self, "menu", self.footer.show_menu)
        bind(self, "larger", partial(self._zoom, 1.1))
        bind(self, "smaller", partial(self._zoom, 1 / 1.1))
        bind(self, "leave", self.close)

    def _zoom(self, factor: float) -> None:
        self.look.set(zoom=min(max(self.look.zoom * factor, _LEAST_ZOOM), self.height() / 300))

    def _measure(self) -> None:
        width = self.size().shrunkBy(_MARGINS).width()
        left = width - self.guidance.column_width(width)
        self.programme.set_narrow(left < self.look.px(_NARROW_WIDTH))
        self._place_guidance()

    def _place_guidance(self) -> None:
        is_above = self.programme.has_text_above
        self._middle.setDirection(_DOWN if is_above else _ACROSS)
        self.guidance.place(self.size().shrunkBy(_MARGINS), is_above=is_above)

    def _arrange(self) -> None:
        self._place_guidance()
        programme = self.programme
        shown, cards = programme.shown, programme.cards
        for side in (self._left, self._right):
            while side.takeAt(0):
                pass
        for place, name in enumerate(cards):
            if name not in self.cards:
                self.views[name] = (_BUILDERS.get(name) or TABS[name].build)(self._context)
                self.cards[name] = framed(column(self.views[name]))
                # Cards get a fixed share of the space, so that their text does not move the layout.
                self.cards[name].setSizePolicy(*[QSizePolicy.Policy.Ignored] * 2)
            (self._right if place else self._left).addWidget(self.cards[name], 1)
        for name, card in self.cards.items():
            card.setVisible(name in shown)
        is_row = programme.is_low and len(cards) > 2
        self._right.setDirection(_ACROSS if is_row else _DOWN)
        shares = (62, 38)
        if is_row:
            shares = (36, 64)
        elif cards[0] == "loss" and not self._session.is_race:
            shares = (38, 62)
        elif programme.shows_guidance and cards[0] == FIT_TAB and "table" not in cards:
            shares = (52, 48)
        self._cards.setStretch(0, shares[0])
        self._cards.setStretch(1, shares[1] * (len(cards) > 1))

    def _show_parameters(self) -> None:
        if self._session.shows(Control.MODEL):
            self.parameters.refresh()
        else:
            self.parameters.hide()

    def _show_guess(self) -> None:
        if not self.guess_bar.guess:
            self.guess_bar.hide()
            return
        is_new = self.guess_bar.isHidden()
        self.guess_bar.display()
        # The arrow keys then move the guess.
        if is_new and self.guess_bar.sliders_shown:
            self.guess_bar.sliders[0].setFocus()
        elif is_new and isinstance(fit := self.views.get(FIT_TAB), FitView) and fit.plot:
            fit.plot.setFocus()

    def _offer_screens(self) -> None:
        menu = self.menu.addMenu("Theme and display")
        menu.addActions(self._context.commands.menus[Menu.THEME].actions())
        menu.addSeparator()
        for screen in QGuiApplication.screens():
            size = screen.geometry().size()
            text = f"{screen.name() or 'Screen'} ({size.width()} × {size.height()})"
            entry(menu, text, partial(self._choose_display, screen), ticked=screen is self.screen())

    def _choose_display(self, screen: QScreen) -> None:
        preferences().setValue("presentation/display", screen.name())
        self._move_to(screen)

    def _follow_theme(self) -> None:
        self.look.set(self._window_look.theme.name)

    def _dress(self) -> None:
        apply_look(self, self.look)
