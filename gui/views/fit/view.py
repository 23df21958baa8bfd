"""The Fit tab: the equation, how good it is, and its picture."""

from functools import partial
from importlib import import_module
from typing import TYPE_CHECKING, TypeAlias

from PySide6.QtCore import QPoint, Qt
from PySide6.QtGui import QResizeEvent
from PySide6.QtWidgets import QHBoxLayout, QStackedWidget, QWidget

from core.model.estimate import Status
from core.present.plots.guessing import handle_count
from core.present.plots.pictures import Form, choose_picture, drawable
from core.present.plots.scatter import Scatter, scatter_of
from core.project.analysis import FitSnapshot
from core.project.lessons.model import Control
from core.project.sources.samples import PLAYBACK_FOLDED
from core.wording import count
from gui.app.context import Context, View
from gui.app.view_keys import ANSWER_HIDDEN, BANDS, PREDICT_INPUTS, PREDICT_LEVEL, RESIDUALS
from gui.plotting.legend import Legend
from gui.views.common.equation import Equation
from gui.views.fit.chooser import Chooser
from gui.views.fit.content import FitContent
from gui.views.fit.editing import EditablePlot
from gui.views.fit.entries import (
    partial_entries,
)
from gui.views.fit.guess import GuessBar
from gui.views.fit.keys import (
    EQUATION_KEY,
    ERROR_BARS_KEY,
    LEAST_SQUARES_KEY,
    LEGEND_KEY,
    LOSS_SHAPE_KEY,
    MOVE_POINTS_KEY,
    PICTURE_KEYS,
    PREDICTION_KEY,
    SCORES_KEY,
    TRUTH_KEY,
)
from gui.views.fit.labels import LabelClicks, Title
from gui.views.fit.line import LinePlot
from gui.views.fit.notices import Notices, notes_of
from gui.views.fit.renames import RenameFollower
from gui.views.fit.scores import Scores
from gui.views.fit.setup import AxisPopup, TitlePopup
from gui.views.fit.tools import Tools
from gui.widgets.basics import ElidedLabel, button, column, row, tooltip

if TYPE_CHECKING:
    from gui.views.fit.classes import ClassesPlot
    from gui.views.fit.predicted import PredictedPlot
    from gui.views.fit.surface import SurfacePlot

Plot: TypeAlias = "LinePlot | ClassesPlot | SurfacePlot | PredictedPlot"
# Up to this many numbers, placing the points takes a few milliseconds.
_QUICK_CELLS = 300_000
_ROOMY = 430
# From this width on, the scores stand beside the equation; sooner where there are no links.
_WIDE, _WIDE_BARE = 700, 400
_SCORE_WIDTH = 68


def _new_plot(form: Form, context: Context) -> Plot:
    """The first screen needs only the line, so the others are imported when first shown."""
    if form is Form.LINE:
        return LinePlot(context)
    from gui.views.fit import classes, predicted, surface

    if form is Form.SURFACE:
        return surface.SurfacePlot(context)
    return (classes.ClassesPlot if form is Form.CLASSES else predicted.PredictedPlot)(context)


class FitView(View):
    """With `context.bare`, only the figure as it was set up, and no controls.

    Without `with_equation`, the equation and the scores are left to whatever holds the view.
    With `with_prediction` it draws the point of the Predict tab without being asked to.
    """

    view_keys = (
        RESIDUALS,
        BANDS,
        ANSWER_HIDDEN,
        PLAYBACK_FOLDED,
        PREDICT_INPUTS,
        PREDICT_LEVEL,
        EQUATION_KEY,
        SCORES_KEY,
        LEGEND_KEY,
        ERROR_BARS_KEY,
        TRUTH_KEY,
        LEAST_SQUARES_KEY,
        LOSS_SHAPE_KEY,
        MOVE_POINTS_KEY,
        PREDICTION_KEY,
        *PICTURE_KEYS,
    )

    def __init__(
        self, context: Context, *, with_equation: bool = True, with_prediction: bool = False
    ) -> None:
        super().__init__(context)
        self._with_equation, self._with_prediction = with_equation, with_prediction
        session, look = self.session, self.look
        self.content: FitContent | None = None
        self._plots: dict[Form, Plot] = {}
        # The latest points with their snapshot, and the key of the latest request for points.
        self._placed: tuple[FitSnapshot, Scatter] | None = None
        self._asked: tuple[object, ...] = ()
        self._has_intervals = False
        self._channel = session.worker.own_channel(self)
        self._loading = session.worker.own_channel(self)

        self.equation, self.scores = Equation(session, look), Scores(session, look)
        self.tools = Tools(session, self.equation, self._set_guessing)
        self.tools.title_wanted.connect(self._edit_title)
        self.tools.axis_wanted.connect(self._edit_axis)
        self.title = Title(look, None if context.bare else self._edit_title)
        self._chooser, self.guess_bar = Chooser(session, look), GuessBar(context)
        self.notices = Notices(context)
        self._stack = QStackedWidget()
        self._stack.addWidget(QWidget())
        self.legend, self.hint = Legend(look), ElidedLabel(role="muted")
        self._reset = button(
            "Reset view", self._reset_view, "Show everything again (Home).", "link"
        )

        self._foot = QWidget()
        self._foot.setLayout(row((self.hint, 1), self._reset))
        # `_arrange` puts the scores and the chooser into these.
        self._head, self._above = row((self.equation, 1000), None, spacing=16), row(None)
        self._bar, self._below = row(None, self.tools), row()
        self._scores_line: QHBoxLayout | None = None
        lines = (self.title, self._head, self._above, self._bar, self._below)
        parts = (*lines, self.guess_bar, self.notices, (self._stack, 1))
        self.setLayout(column(*parts, self.legend, self._foot, spacing=4))
        self._arrange()
        self._show_parts()
        self._foot.setVisible(not context.bare)
        session.lesson_changed.connect(self.invalidate)
        session.opened.connect(self._forget)
        if not context.bare:
            RenameFollower(session, self)

    @property
    def plot(self) -> "Plot | None":
        return self._plots[self.content.scatter.picture.form] if self.content else None

    def refresh(self) -> None:
        self._load_intervals()
        self._show_parts()
        self.notices.display()
        if not self.context.bare:
            self.guess_bar.display()
        if not self._ask_for_points():
            self._draw()

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._show_options()

    def _show_parts(self) -> None:
        view = self.session.view
        self.equation.setVisible(self._with_equation and view(EQUATION_KEY, True))
        self.scores.setVisible(self._with_equation and view(SCORES_KEY, True))
        self.legend.setVisible(view(LEGEND_KEY, True))
        self.tools.setVisible(self._has_tools)

    def _arrange(self) -> None:
        """The scores stand beside the equation, beside the links, or on a line of their own."""
        # A fixed allowance, so that the layout does not change with the digits.
        needed = (
            len(self.scores.values) * self.look.px(_SCORE_WIDTH) + self.tools.sizeHint().width()
        )
        line = self._bar if needed <= self.width() else self._above
        if self.context.bare:
            line = self._head if self.width() >= self.look.px(_WIDE_BARE) else self._above
        elif self.width() >= self.look.px(_WIDE) and not self.equation.isHidden():
            line = self._head
        if line is self._scores_line:
            return
        self._scores_line = line
        for each in (self._head, self._above, self._bar, self._below):
            each.removeWidget(self.scores)
            each.removeWidget(self._chooser)
        if line is self._head:
            line.addWidget(self.scores, 0, Qt.AlignmentFlag.AlignTop)
            self._bar.insertWidget(0, self._chooser, 99)
        else:
            line.insertWidget(0, self.scores)
            self._below.addWidget(self._chooser)

    @property
    def _has_tools(self) -> bool:
        return not self.context.bare and self.session.shows(Control.TOOLS)

    @property
    def _shows_prediction(self) -> bool:
        return self._with_prediction or self.session.view(PREDICTION_KEY, False)

    def _forget(self) -> None:
        self.session.worker.cancel(self._channel)
        self._placed, self._asked, self.content = None, (), None
        for plot in self._plots.values():
            plot.forget()
        if self.session.view(MOVE_POINTS_KEY, False):
            # A project opens with its points locked, however it was saved.
            self.session.set_view(MOVE_POINTS_KEY, False)

    def _ask_for_points(self) -> bool:
        """Tells whether new points came at once, and have been drawn."""
        session, snapshot = self.session, self.session.snapshot
        document, choices = snapshot.document, [session.view(key, "") for key in PICTURE_KEYS]
        kinds = document.figure.scales
        result = snapshot.result
        if result and result.is_guess and handle_count(result.problem):
            # The handles set a line along the input itself, not along a formula's source.
            choices[1] = ""
        # Where terms depend on each other, exact solvers differ in their partial residuals.
        own = (
            result
            if result and result.status is Status.EXACT and not result.problem.is_unique
            else None
        )
        wanted = (
            kinds,
            own,
            document.table,
            document.spec,
            snapshot.problem,
            snapshot.result is None,
            *choices,
        )
        if wanted == self._asked:
            return False
        self._asked, before = wanted, self._placed
        source = (
            drawable(document.table, document.spec) if snapshot.result or snapshot.error else None
        )
        if source is None:
            session.worker.cancel(self._channel)
            self._placed = None
            return False
        table, spec = source
        picture = choose_picture(table, spec, *choices)
        if picture.form in (Form.PREDICTED, Form.CLASSES) and result is None:
            picture = choose_picture(table, spec, Form.LINE, *choices[1:])
        width = len(snapshot.problem.terms if snapshot.problem else spec.columns)
        session.worker.submit(
            self._channel,
            partial(
                scatter_of,
                table,
                spec,
                snapshot.problem,
                picture,
                kinds,
                own.solution.shifted if own else None,
            ),
            partial(self._receive, snapshot),
            task=None,
            quick=table.row_count * width <= _QUICK_CELLS,
            keep_running=True,
        )
        return self._placed is not before

    def _receive(self, snapshot: FitSnapshot, scatter: Scatter) -> None:
        self._placed = snapshot, scatter
        self._draw()

    def _draw(self) -> None:
        before, self.content = self.plot, None
        if self._placed:
            snapshot, scatter = self._placed
            if scatter.problem is self.session.snapshot.problem:
                snapshot = self.session.snapshot
            self._placed = snapshot, scatter
            are_named = not self.equation.isHidden() and any(
                line.group is not None for line in self.equation.headline.lines
            )
            options = self._has_intervals, self._shows_prediction, are_named
            self.content = FitContent(self.session, snapshot, scatter, *options)
            plot = self._plot_for(scatter.picture.form)
            plot.present(self.content)
            self._stack.setCurrentWidget(plot)
        else:
            self._stack.setCurrentIndex(0)
        if before and before is not self.plot:
            before.forget()
        self.title.display(self.content.title if self.content else "")
        self.equation.set_below_title(bool(self.title.text))
        if not self.scores.isHidden():
            self.scores.display(self.content.result if self.content else None)
        self._show_options()
        self._show_captions()

    def _plot_for(self, form: Form) -> Plot:
        if form not in self._plots:
            plot = self._plots[form] = _new_plot(form, self.context)
            plot.setAccessibleDescription(plot.keys)
            plot.changed.connect(self._show_captions)
            self._stack.addWidget(plot)
            if not self.context.bare:
                LabelClicks(plot, self._edit_axis, self._edit_title, self.tools.open_axes_menu)
        return self._plots[form]

    def _edit_title(self) -> None:
        if self.content:
            anchor = self.mapToGlobal(QPoint(self.width() // 2, self.look.px(50)))
            TitlePopup(self.context, self, self.content.scatter.target.name, anchor)

    def _edit_axis(self, index: int) -> None:
        if plot := self.plot:
            areas = plot.axis_areas()
            index = index if index in areas else max(areas)
            anchor = plot.mapToGlobal(areas[index].center().toPoint())
            AxisPopup(self.context, self, *plot.axis(index), anchor)

    def _show_options(self) -> None:
        content = self.content
        if self.context.bare:
            self._arrange()
            return
        self.tools.display(content)
        self._arrange()
        self._foot.setFixedHeight(self.look.px(22))
        # In a low window, the picture needs the room that the guess's sliders have taken.
        above = self._above.sizeHint().height() + self.guess_bar.sizeHint().height()
        room = self.height() - self.equation.height() - above
        is_cramped = bool(content and content.is_guess) and room < self.look.px(_ROOMY)
        self._chooser.display(
            content.scatter if content and self._has_tools and not is_cramped else None
        )
        self._foot.setVisible(not is_cramped)

    def _show_captions(self) -> None:
        content, plot = self.content, self.plot
        entries = plot.entries(content) + partial_entries(content) if content and plot else []
        self.legend.set_entries(entries)
        hint, tip = (plot.hint(content), plot.keys) if content and plot else ("", "")
        is_editable = isinstance(plot, EditablePlot) and (plot.can_edit or plot.marks.handles.size)
        if content and not is_editable and (notes := " ".join(notes_of(content.snapshot)[1])):
            hint, tip = notes, f"{notes}\n\n{tip}"
        if content and (hidden := content.points_out_of_range):
            hint = tip = f"The axis range hides {count(hidden, 'point')}. The fit is unchanged."
        result = content.result if content else None
        wants_bands = self.session.view(BANDS, False) and isinstance(plot, LinePlot)
        if result and wants_bands and (why := result.why_no_inference):
            hint = tip = f"No bands. {why}"
        self.hint.setText(hint)
        self.hint.setToolTip(tooltip(tip))
        self._reset.setVisible(bool(plot and plot.is_moved))

    def _load_intervals(self) -> None:
        session = self.session
        wanted = session.view(BANDS, False) or self._shows_prediction
        if wanted and not self._has_intervals and not session.worker.is_busy(self._loading):
            job = partial(import_module, "scipy.special")
            session.worker.submit(self._loading, job, self._use_intervals, task=None)

    def _use_intervals(self, _: object) -> None:
        self._has_intervals = True
        self.invalidate()

    def _set_guessing(self, wanted: bool) -> None:
        self.guess_bar.set_guessing(wanted)
        if self.plot and self.guess_bar.guess:
            self.plot.setFocus(Qt.FocusReason.OtherFocusReason)

    def _reset_view(self) -> None:
        if self.plot:
            self.plot.reset_view()
            self.plot.setFocus(Qt.FocusReason.OtherFocusReason)
