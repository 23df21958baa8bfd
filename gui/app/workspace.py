"""Arranges the panels, and folds away those that the task at hand does not need."""

from PySide6.QtCore import QByteArray, Qt
from PySide6.QtWidgets import QFrame, QSizePolicy, QSplitter, QWidget

from core.data.notes import QuestionError
from core.project.lessons.model import Control
from core.project.lessons.navigation import current_step
from core.project.sources.samples import DESCENT_SHOWN, PLAYBACK_FOLDED
from core.solvers.plan import THE_END
from gui.app.commands import Menu
from gui.app.context import Context
from gui.app.preferences import preferences
from gui.app.side_tabs import SideTabs
from gui.app.view_keys import EXPLORE_TAB, FIT_TAB, SAMPLING_TAB, TAB
from gui.views.model.bar import ModelBar
from gui.widgets.basics import column, framed, with_role

_GAP = 8
# The shares of the width that the table, the tabs and the descent plots take.
_WITH_PLOTS = (0.22, 0.515, 0.265)
_LEAST_TABLE, _MOST_TABLE = 0.25, 0.4
_COLUMN_WIDTH, _LESSON_WIDTH = 90, 380
# A lesson's largest share of the width, and the descent plots' share of the rest, by whether
# it is being written.
_MOST_LESSON, _LESSON_PLOTS = 0.34, {False: 0.45, True: 0.35}


class Workspace(QWidget):
    def __init__(
        self,
        context: Context,
        *,
        bar: ModelBar,
        table: SideTabs,
        settings: QWidget,
        centre: QFrame,
        plots: tuple[QWidget, QWidget],
        playback: QWidget,
        status: QWidget,
    ) -> None:
        super().__init__()
        self._context, self._session = context, context.session
        self._bar, self._playback, self._data_panel = bar, playback, table.data_panel
        self._settings = _card(settings, QSizePolicy.Policy.Maximum)
        # The table shrinks to a few rows to make room for the descent's settings.
        data = _card(table, QSizePolicy.Policy.Ignored)
        data.setMinimumHeight(190)
        self._left = QWidget()
        self._left_column = column((data, 3), self._settings, spacing=_GAP)
        self._left.setLayout(self._left_column)
        self._loss, self._landscape = map(_card, plots)
        self.plots = _splitter(Qt.Orientation.Vertical, self._loss, self._landscape)
        self.plots.setSizes([1000, 1100])
        self.across = _splitter(Qt.Orientation.Horizontal, self._left, centre, self.plots)
        self.across.splitterMoved.connect(self._remember_widths)
        self._below = framed(column(playback, status, spacing=2))
        self._below.setSizePolicy(QSizePolicy.Policy.Preferred, QSizePolicy.Policy.Maximum)
        above = self._above = framed(column(bar), margins=(10, 5))
        # The bar shortens its texts to fit, so it must not widen the window first.
        above.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Maximum)
        self._notices = column()
        layout = column(above, (self.across, 1), self._notices, self._below, spacing=6)
        layout.setContentsMargins(_GAP, 6, _GAP, 5)
        self.setLayout(layout)

        self._toggle = context.commands.add(
            "descent_panels",
            "Show the &descent panels",
            lambda: self._session.set_view(DESCENT_SHOWN, self._toggle.isChecked()),
            menu=Menu.VIEW,
            group=2,
            keys=("Ctrl+D",),
            tip="Show the loss, its landscape and playback with an exact solver too",
        )
        self._toggle.setCheckable(True)
        # The widths that the user has dragged, with and without the plots.
        self._dragged: dict[bool, list[int]] = {}
        self._lesson_widths: dict[bool, list[int]] = {}
        self._state: object = None
        self._was_playing = False
        self._restore()
        self._plot_heights = self.plots.saveState()
        self._session.opened.connect(self._forget_state)
        for signal in (self._session.document_changed, self._session.view_changed):
            signal.connect(self._arrange)
        self._session.lesson_changed.connect(self._arrange)
        context.player.changed.connect(self._follow_player)
        self._arrange()

    def save(self) -> None:
        stored = preferences()
        self._place_loss(under_table=False)
        stored.setValue("layout/right", self.plots.saveState())
        for has_plots, widths in self._dragged.items():
            stored.setValue(_widths_key(has_plots), " ".join(map(str, widths)))

    def _restore(self) -> None:
        stored = preferences()
        if isinstance(state := stored.value("layout/right"), QByteArray):
            self.plots.restoreState(state)
        for has_plots in (False, True):
            widths = str(stored.value(_widths_key(has_plots))).split()
            if len(widths) == len(_WITH_PLOTS) and all(
                w.isdecimal() and len(w) < 6 for w in widths
            ):
                self._dragged[has_plots] = [int(width) for width in widths]

    def _forget_state(self) -> None:
        self._state = None

    def _follow_player(self) -> None:
        session, is_playing = self._session, self._context.player.is_playing
        has_started, self._was_playing = is_playing and not self._was_playing, is_playing
        if has_started and session.view(TAB, "") in (EXPLORE_TAB, SAMPLING_TAB):
            session.set_view(TAB, FIT_TAB)
        if session.view(PLAYBACK_FOLDED, False) and session.document.step != THE_END:
            session.set_view(PLAYBACK_FOLDED, False)
        self._arrange()

    def _arrange(self) -> None:
        session, document = self._session, self._session.document
        descends = document.settings.descends
        is_needed = descends or document.guess is not None
        is_wanted = is_needed or session.view(DESCENT_SHOWN, not session.is_own_data)
        # A question about the file takes the place of the tabs, and is about the table.
        is_asking = isinstance(session.snapshot.error, QuestionError)
        # Explore shows every column itself, and needs the whole width.
        is_exploring = session.view(TAB, "") == EXPLORE_TAB and not is_asking
        in_lesson = document.lesson is not None
        is_wide = is_exploring and not in_lesson
        is_folded = session.view(PLAYBACK_FOLDED, False) and document.guess is None
        has_own_plots = is_exploring or session.view(TAB, "") == SAMPLING_TAB
        has_playback = (is_needed if has_own_plots else is_wanted) and not is_folded
        has_loss = is_wanted and not has_own_plots
        has_landscape = has_loss and not is_folded
        # A guess has no learning rate until a descent starts from it.
        has_settings = descends and has_playback and document.guess is None
        if step := current_step(document):
            # A teacher too: beside the editor, there is no room for plots that the step lacks.
            has_loss, has_landscape = (
                x in step.controls for x in (Control.LOSS, Control.LANDSCAPE)
            )
        if is_students := in_lesson and not session.is_writing:
            has_playback = session.shows(Control.PLAYBACK)
            has_settings = descends and session.shows(Control.SOLVER)
        # Alone in a column of its own, the first screen's loss curve would be tall and narrow.
        is_loss_alone = is_folded and not in_lesson
        self._place_loss(under_table=is_loss_alone)
        has_plots = (has_loss or has_landscape) and not is_loss_alone
        self._above.setVisible(session.shows(Control.MODEL))
        self._toggle.setChecked(is_wanted)
        self._toggle.setEnabled(not is_needed and not is_students)
        self._loss.setVisible(has_loss)
        self._landscape.setVisible(has_landscape)
        self._settings.setVisible(has_settings)
        if self._state == (state := (is_wide, has_plots, has_playback, in_lesson, is_students)):
            return
        self._state = state
        had_focus = self.window().focusWidget() is self._bar.watch
        self._left.setVisible(not is_wide)
        # How the file was read matters to Explore's numbers too, which hide the table.
        self._data_panel.place_notice(self._notices if is_wide else None)
        self.plots.setVisible(has_plots)
        self._playback.setVisible(has_playback)
        self._bar.watch.setVisible(not has_playback and not is_students)
        if had_focus and has_playback:
            self._playback.setFocus()
        with_role(self._below, "card" if has_playback else "")
        if layout := self._below.layout():
            layout.setContentsMargins(10, 5 * has_playback, 10, 3 * has_playback)
        if not is_wide:
            dragged = self._lesson_widths if in_lesson else self._dragged
            widths = dragged.get(has_plots) or self._default_widths(has_plots)
            # QSplitter keeps the proportions of sizes that add up to more than its width.
            self.across.setSizes([10 * width for width in widths])

    def _place_loss(self, *, under_table: bool) -> None:
        if under_table == (self._loss.parentWidget() is self._left):
            return
        if under_table:
            self._plot_heights = self.plots.saveState()
            self._left_column.addWidget(self._loss, 2)
        else:
            self.plots.insertWidget(0, self._loss)
            self.plots.restoreState(self._plot_heights)

    def _default_widths(self, has_plots: bool) -> list[int]:
        shares: tuple[float, ...] = _WITH_PLOTS
        if self._session.document.lesson:
            lesson = min(self._context.look.px(_LESSON_WIDTH) / self.window().width(), _MOST_LESSON)
            plots = (1 - lesson) * _LESSON_PLOTS[self._session.is_writing] * has_plots
            shares = (lesson, 1 - lesson - plots, plots)
        elif not has_plots:
            needed = self._context.look.px(_COLUMN_WIDTH) * (len(self._session.table.columns) + 1)
            table = min(max(needed / self.window().width(), _LEAST_TABLE), _MOST_TABLE)
            shares = (table, 1 - table, 0)
        return [round(1000 * share) for share in shares]

    def _remember_widths(self) -> None:
        dragged = self._lesson_widths if self._session.document.lesson else self._dragged
        dragged[self.plots.isVisible()] = self.across.sizes()


def _widths_key(has_plots: bool) -> str:
    return "layout/widths_with_plots" if has_plots else "layout/widths"


def _card(view: QWidget, height: QSizePolicy.Policy = QSizePolicy.Policy.Preferred) -> QFrame:
    card = framed(column(view))
    card.setSizePolicy(QSizePolicy.Policy.Preferred, height)
    return card


def _splitter(orientation: Qt.Orientation, *parts: QWidget) -> QSplitter:
    splitter = QSplitter(orientation, handleWidth=_GAP, childrenCollapsible=False)
    for part in parts:
        splitter.addWidget(part)
    return splitter
