"""The full-screen window of presentation mode: second copies of the views, in large type."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial

from PySide6.QtCore import Qt
from PySide6.QtGui import QCloseEvent, QGuiApplication, QKeySequence, QScreen, QShortcut
from PySide6.QtWidgets import QMainWindow, QMenu, QWidget

from gui.appearance import dress
from gui.context import Context
from gui.look import Look
from gui.panels.neuron import NeuronView
from gui.panels.working import WorkingTab
from gui.plots.fit_view import FitView
from gui.plots.landscape import LandscapeView
from gui.plots.loss import LossView
from gui.preferences import preferences
from gui.presentation.footer import Footer
from gui.widgets.basics import column, framed, literal, row, with_role
from gui.widgets.equation import Equation

# The smallest text in any view is 12 px, and must be 20 px or more on the smallest screen.
_LEAST_ZOOM = 1.7
_REFERENCE_SIZE = (1024, 768)
# Wide views share the left side; the others stack on the right.
_VIEWS: dict[str, tuple[Callable[[Context], QWidget], bool]] = {
    "Fit": (partial(FitView, with_equation=False), True),
    "Working": (WorkingTab, True),
    "Neuron": (NeuronView, True),
    "Loss": (LossView, False),
    "Loss landscape": (LandscapeView, False),
}
_FIRST_SHOWN = ["Equation", "Fit", "Loss"]
_SHARED_COMMANDS = (
    "run",
    "reset",
    "step",
    "back",
    "finish",
    "pin",
    "race",
    "unpin",
    "undo",
    "redo",
)


class Stage(QWidget):
    def __init__(self, context: Context, window: QMainWindow) -> None:
        super().__init__(window, Qt.WindowType.Window)
        self.setWindowTitle("Springline presentation")
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self.setAttribute(Qt.WidgetAttribute.WA_StyledBackground)
        with_role(self, "backdrop")
        self._window, self._window_look = window, context.look
        self._session = context.session
        self.look = Look(context.look.theme.name, _LEAST_ZOOM, self)
        self._context = replace(context, look=self.look, bare=True)
        self.cards: dict[str, QWidget] = {"Equation": Equation(self._session, self.look)}
        self.menu = QMenu(self)
        self.menu.aboutToShow.connect(self._fill_menu)
        self.footer = Footer(self._context, self.menu, self.close)
        self._sides = {True: column(spacing=8), False: column(spacing=8)}
        self._middle = row(*self._sides.values(), spacing=8)
        layout = column(self.cards["Equation"], (self._middle, 1), self.footer, spacing=6)
        layout.setContentsMargins(14, 10, 14, 8)
        layout.setSizeConstraint(layout.SizeConstraint.SetNoConstraint)
        self.setLayout(layout)
        self._add_keys()
        context.look.changed.connect(self._follow_theme)
        self.look.changed.connect(self._dress)
        self._session.view_changed.connect(self._view_changed)
        self._session.opened.connect(self._arrange)
        self._dress()
        self._arrange()

    def raise_curtain(self) -> None:
        wanted = preferences().value("presentation/display")
        screens = (screen for screen in QGuiApplication.screens() if screen.name() == wanted)
        self._move_to(next(screens, self._window.screen()))

    def closeEvent(self, event: QCloseEvent) -> None:
        self._cover_window(False)
        self._window.activateWindow()

    def _move_to(self, screen: QScreen) -> None:
        size = screen.geometry().size()
        room = min(size.width() / _REFERENCE_SIZE[0], size.height() / _REFERENCE_SIZE[1])
        self.look.set(zoom=_LEAST_ZOOM * max(1.0, 0.9 * room))
        if self.isVisible():
            self.showNormal()
        self.setScreen(screen)
        self.setGeometry(screen.geometry())
        self.showFullScreen()
        self.activateWindow()
        self.setFocus()
        self._cover_window(screen is self._window.screen())

    def _cover_window(self, covered: bool) -> None:
        """Hidden views do not redraw, which leaves all the time to the stage."""
        if panels := self._window.centralWidget():
            panels.setVisible(not covered)

    def _add_keys(self) -> None:
        commands = self._context.commands
        self.addActions([commands[key] for key in (*_SHARED_COMMANDS, "hide_answer")])
        # A clicker sends Page Down and Page Up, and B or a full stop from its "blank" button.
        for keys, run in (
            (("PgDown",), commands["step"].trigger),
            (("PgUp",), commands["back"].trigger),
            (("R", "F5", "Shift+F5"), commands["run"].trigger),
            (("B", "."), commands["hide_answer"].trigger),
            (("M",), self.footer.show_menu),
            (("Ctrl++", "Ctrl+="), partial(self._zoom, 1.1)),
            (("Ctrl+-",), partial(self._zoom, 1 / 1.1)),
            (("Esc",), self.close),
        ):
            shortcut = QShortcut(self)
            shortcut.setKeys([QKeySequence(key) for key in keys])
            shortcut.activated.connect(run)

    def _zoom(self, factor: float) -> None:
        self.look.set(zoom=min(max(self.look.zoom * factor, _LEAST_ZOOM), self.height() / 300))

    def _shown(self) -> list[str]:
        stored = self._session.view("present.views", _FIRST_SHOWN)
        shown = [name for name in ("Equation", *_VIEWS) if name in stored]
        return shown if set(shown) - {"Equation"} else _FIRST_SHOWN

    def _arrange(self) -> None:
        shown = self._shown()
        for name, (build, is_wide) in _VIEWS.items():
            if name in shown and name not in self.cards:
                self.cards[name] = framed(column(build(self._context)))
                earlier = list(_VIEWS)[: list(_VIEWS).index(name)]
                place = sum(key in self.cards and _VIEWS[key][1] == is_wide for key in earlier)
                self._sides[is_wide].insertWidget(place, self.cards[name], 1)
        for name, card in self.cards.items():
            card.setVisible(name in shown)
        for index, (is_wide, share) in enumerate(((True, 62), (False, 38))):
            is_used = any(_VIEWS[name][1] == is_wide for name in shown if name in _VIEWS)
            self._middle.setStretch(index, share * is_used)

    def _fill_menu(self) -> None:
        menu, commands, shown = self.menu, self._context.commands, self._shown()
        menu.clear()
        for name in ("Equation", *_VIEWS):
            action = menu.addAction(name, partial(self._toggle, name))
            action.setCheckable(True)
            action.setChecked(name in shown)
            # Something has to stay on the screen.
            action.setEnabled(set(shown) - {"Equation"} != {name})
        menu.addSeparator()
        menu.addActions([commands[key] for key in ("hide_answer", "reset", "race", "unpin")])
        menu.addSeparator()
        menu.addMenu(commands.menus["Theme"])
        displays = menu.addMenu("Display")
        for screen in QGuiApplication.screens():
            size = screen.geometry().size()
            text = literal(f"{screen.name() or 'Screen'} ({size.width()} × {size.height()})")
            action = displays.addAction(text, partial(self._choose_display, screen))
            action.setCheckable(True)
            action.setChecked(screen is self.screen())

    def _toggle(self, name: str) -> None:
        self._session.set_view("present.views", sorted(set(self._shown()) ^ {name}))

    def _choose_display(self, screen: QScreen) -> None:
        preferences().setValue("presentation/display", screen.name())
        self._move_to(screen)

    def _view_changed(self, key: str) -> None:
        if key == "present.views":
            self._arrange()

    def _follow_theme(self) -> None:
        self.look.set(self._window_look.theme.name)

    def _dress(self) -> None:
        dress(self, self.look)
