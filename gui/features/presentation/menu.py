"""The stage's Show menu and its keys: all that a lecture needs without leaving the stage."""

from collections.abc import Callable
from functools import partial

from PySide6.QtGui import QAction
from PySide6.QtWidgets import QInputDialog, QMenu, QWidget

from core.data.table import Kind
from core.present.runs import limit_text
from core.project.sources.lessons import TRACKS
from core.project.sources.samples import SAMPLES
from core.solvers.optimizers import OPTIMIZERS
from core.solvers.settings import SOLVERS
from gui.app.commands import Menu
from gui.app.context import Context
from gui.app.player import SPEEDS, speed_name
from gui.app.tabs import TABS
from gui.app.view_keys import (
    BANDS,
    FIT_TAB,
    LANDSCAPE_3D,
    LOSS_BY_EPOCH,
    LOSS_LOG,
    RESIDUALS,
    SPEED,
    TAB,
)
from gui.features.presentation.bundled import Bundled
from gui.features.presentation.keys import KEYS, VIEWS, bind, first_key
from gui.features.presentation.parts import parts_of_tab
from gui.features.presentation.programme import PANELS, Programme
from gui.views.common.typed import use_typed_rate
from gui.views.fit.content import RESIDUAL_STYLES, residual_style
from gui.views.fit.guess import GuessBar
from gui.views.model.chips import parts_of
from gui.views.model.editor import ModelEditor
from gui.views.model.input_menus import fill_add_menu
from gui.views.model.loss_menu import fill_loss_menu
from gui.views.model.target_menu import fill_level_menu, fill_target_menu
from gui.views.working.steps import DERIVATION
from gui.widgets.basics import literal
from gui.widgets.menus import LiveMenu

Run = Callable[[], object]
# The window's commands that have a single key on the stage.
_COMMANDS = (
    *("run", "reset", "finish", "pin", "race", "advice", "by_hand"),
    *("rate_up", "rate_down", "rate_auto", "scale", "hide_answer", "keys"),
)
# View keys that are on or off, with their entries and the names of their keys.
_SWITCHES = {
    LANDSCAPE_3D: ("Landscape in 3-D", "solid"),
    LOSS_LOG: ("Logarithmic loss", "log"),
    LOSS_BY_EPOCH: ("Loss by epoch", ""),
    DERIVATION: ("Derivation", "derivation"),
    BANDS: ("Bands", ""),
}
# The parts of tabs that have a number key.
_PARTS = {
    "working": ("working", "steps", "school"),
    "neuron": ("working", "neuron"),
    "cost": ("working", "cost"),
    "degrees": ("validate", "scores"),
}
_MOST_PARTS = 8


def entry(menu: QMenu, text: str, run: Run, name: str = "", ticked: bool | None = None) -> QAction:
    """`name` is that of its key, if it has one."""
    key = first_key(name)
    action = menu.addAction(literal(text).replace("\t", " ") + (f"\t{key}" if key else ""))
    action.triggered.connect(lambda: run())
    action.setCheckable(ticked is not None)
    action.setChecked(bool(ticked))
    return action


class ShowMenu(QMenu):
    """Its submenus are its own, since the window's would come in the window's small type."""

    def __init__(
        self, context: Context, programme: Programme, guess: GuessBar, stage: QWidget
    ) -> None:
        super().__init__(stage)
        self._commands, self._session = context.commands, context.session
        self._context, self._stage = context, stage
        self._player, self._programme, self._guess = context.player, programme, guess
        self.aboutToShow.connect(self._fill)
        self._editor = ModelEditor(self._session)
        self._bundled = Bundled(context, stage)
        runs: dict[str, Run] = {
            **{key: self._commands[key].trigger for key in _COMMANDS},
            **{name: partial(programme.toggle, name) for name in (*VIEWS, *PANELS)},
            **{name: partial(self._toggle_part, *part) for name, part in _PARTS.items()},
            "next_tab": partial(self._turn_tab, 1),
            "last_tab": partial(self._turn_tab, -1),
            "part": self._next_part,
            "rate": self._ask_for_rate,
            "guess": self._toggle_guess,
            "residuals": self._next_residuals,
            "target": self._next_target,
            "next_lesson": partial(self._bundled.turn_lesson, 1),
            "last_lesson": partial(self._bundled.turn_lesson, -1),
        }
        for key, (_, name) in _SWITCHES.items():
            runs[name] = partial(self._session.flip_view, key)
        for name in runs.keys() & KEYS:
            bind(stage, name, runs[name])

    def _fill(self) -> None:
        for old in self.findChildren(QMenu):
            old.deleteLater()
        self.clear()
        session = self._session
        self._fill_tabs(self.addMenu("Tab"))
        self._fill_beside(self.addMenu("Beside the tab"))
        self.addSeparator()
        guess = entry(self, "Guess", self._toggle_guess, "guess", self._guess.guess is not None)
        guess.setEnabled(session.snapshot.problem is not None)
        self._add_commands(self, "hide_answer")
        self._fill_details(self.addMenu("Details"))
        self.addSeparator()
        self._fill_solver(self.addMenu("Solver"))
        self._fill_run(self.addMenu("Run"))
        model = LiveMenu(self, self._fill_model)
        model.setTitle("Model")
        self.addMenu(model)
        self._fill_bundled(self.addMenu("Samples and lessons"))
        self.addMenu("Export").addActions(self._commands.menus[Menu.EXPORT].actions())
        self._add_commands(self, "keys")

    def _fill_tabs(self, menu: QMenu) -> None:
        current = self._programme.tab
        for key, tab in TABS.items():
            if (parts := parts_of_tab(self._session, key)) is None:
                action = entry(menu, tab.label, partial(self._go_to, key), ticked=key == current)
                shortcut = self._commands[f"tab_{key}"].shortcut()
                keys = shortcut.toString(shortcut.SequenceFormat.NativeText)
                action.setText(f"{action.text()}\t{keys}")
                continue
            submenu = menu.addMenu(tab.label)
            for value, text in parts.labels.items():
                name = "part" * (key == current and value == parts.following)
                is_shown = key == current and value == parts.current
                entry(submenu, text, partial(self._go_to, key, value), name, is_shown)
        menu.addSeparator()
        entry(menu, "The next tab", partial(self._turn_tab, 1), "next_tab")

    def _fill_beside(self, menu: QMenu) -> None:
        programme = self._programme
        for name in (FIT_TAB, *PANELS, "equation", "guidance"):
            toggle, is_shown = partial(programme.toggle, name), name in programme.shown
            action = entry(menu, (VIEWS | PANELS)[name], toggle, name, is_shown)
            action.setEnabled(programme.can_toggle(name))

    def _go_to(self, tab: str, part: str | None = None) -> None:
        if part is not None and (parts := parts_of_tab(self._session, tab)):
            parts.choose(part)
        self._session.set_view(TAB, tab)

    def _turn_tab(self, way: int) -> None:
        keys = list(TABS)
        self._go_to(keys[(keys.index(self._programme.tab) + way) % len(keys)])

    def _next_part(self) -> None:
        if parts := parts_of_tab(self._session, self._programme.tab):
            parts.choose(parts.following)

    def _toggle_part(self, tab: str, *values: str) -> None:
        """Show the first of these parts of a tab beside the other views, or hide any of them."""
        parts = parts_of_tab(self._session, tab)
        assert parts is not None
        if parts.current in values or self._programme.tab != tab:
            self._programme.toggle(tab)
        if parts.current not in values:
            parts.choose(values[0])

    def _add_commands(self, menu: QMenu, *keys: str) -> None:
        """An empty key draws a line."""
        for key in keys:
            if not key:
                menu.addSeparator()
                continue
            command = self._commands[key]
            ticked = command.isChecked() if command.isCheckable() else None
            action = entry(menu, command.iconText(), command.trigger, key, ticked)
            action.setEnabled(command.isEnabled())

    def _fill_details(self, menu: QMenu) -> None:
        session, current, following = self._session, *self._residual_styles()
        for style, text in RESIDUAL_STYLES.items():
            choose = partial(session.set_view, RESIDUALS, style)
            entry(menu, text, choose, "residuals" * (style == following), style == current)
        menu.addSeparator()
        for key, (text, name) in _SWITCHES.items():
            entry(menu, text, partial(self._session.flip_view, key), name, session.view(key, False))

    def _fill_solver(self, menu: QMenu) -> None:
        solvers = (f"solver.{key}" for key in SOLVERS)
        self._add_commands(menu, *solvers, "")
        entry(menu, "New learning rate…", self._ask_for_rate, "rate")
        self._add_commands(menu, "rate_up", "rate_down", "rate_auto", "scale", "")
        settings = self._session.document.settings
        for rule, optimizer in OPTIMIZERS.items():
            choose = partial(self._player.restart, rule=rule, learning_rate=None)
            action = entry(menu, optimizer.label, choose, ticked=rule == settings.rule)
            action.setEnabled(settings.descends)

    def _fill_run(self, menu: QMenu) -> None:
        self._add_commands(menu, "run", "step", "back", "reset", "finish", "")
        self._add_commands(menu, "advice", "by_hand", "race", "pin", "unpin", "")
        speeds = menu.addMenu("Speed")
        for speed in SPEEDS:
            choose = partial(self._session.set_view, SPEED, speed)
            entry(speeds, speed_name(speed), choose, ticked=speed == self._player.speed)

    def _fill_bundled(self, menu: QMenu) -> None:
        groups = {"Samples": {f"sample.{sample.file}": sample.title for sample in SAMPLES}}
        for track in TRACKS:
            groups[track.title] = {f"lesson.{each.name}": each.title for each in track.lessons}
        for title, commands in groups.items():
            submenu = menu.addMenu(title)
            for key, text in commands.items():
                entry(submenu, text, partial(self._bundled.open, key))
        menu.addSeparator()
        entry(menu, "The next lesson", partial(self._bundled.turn_lesson, 1), "next_lesson")

    def _fill_model(self, menu: LiveMenu) -> None:
        """The model bar's own menus."""
        editor = self._editor
        menu.submenu("Target", partial(fill_target_menu, editor))
        if editor.spec.is_binary:
            menu.submenu("Predicted level", partial(fill_level_menu, editor))
        menu.submenu("Inputs", partial(fill_add_menu, editor, self._commands["rank_inputs"]))
        menu.submenu("Loss", partial(fill_loss_menu, editor))
        menu.addSeparator()
        for part in parts_of(editor)[:_MOST_PARTS]:
            menu.submenu(part.text, part.fill_menu)

    def _ask_for_rate(self) -> None:
        training_state, dialog = self._session.snapshot.training_state, QInputDialog(self._stage)
        dialog.setWindowTitle("Learning rate")
        dialog.setLabelText(
            "Learning rate" + (f". {limit_text(training_state.plan)}." if training_state else "")
        )
        dialog.textValueSelected.connect(partial(use_typed_rate, self._context))
        dialog.finished.connect(dialog.deleteLater)
        dialog.open()

    def _next_target(self) -> None:
        spec, table = self._session.document.spec, self._session.table
        taken = {*spec.features, spec.weights}
        names = [c.name for c in table.columns if c.kind is Kind.NUMBER and c.name not in taken]
        if names:
            place = names.index(spec.target) + 1 if spec.target in names else 0
            self._editor.set_target(names[place % len(names)])

    def _toggle_guess(self) -> None:
        self._guess.set_guessing(self._guess.guess is None)
        if self._guess.guess is not None and FIT_TAB not in self._programme.shown:
            self._programme.toggle(FIT_TAB)

    def _residual_styles(self) -> tuple[str, str]:
        """The current style, and the one after it."""
        styles = list(RESIDUAL_STYLES)
        current = residual_style(self._session, self._session.table.row_count)
        return current, styles[(styles.index(current) + 1) % len(styles)]

    def _next_residuals(self) -> None:
        self._session.set_view(RESIDUALS, self._residual_styles()[1])
