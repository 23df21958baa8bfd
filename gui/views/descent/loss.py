"""The loss curve: the current run, validation, pinned runs and the exact minimum."""

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import Qt
from PySide6.QtGui import QPainter, QResizeEvent
from PySide6.QtWidgets import QCheckBox, QGridLayout

from core.arrays import Floats
from core.model.losses import LOSSES
from core.present.measures import MEASURES, measure_named, without_jargon
from core.present.plots.loss_chart import FEWEST_STEPS, LossChart, loss_chart
from core.present.runs import run_label, short_labels
from core.project.sources.samples import PLAYBACK_FOLDED
from core.solvers.remarks import minimised_name
from core.wording import number
from gui.app.context import Context, View
from gui.app.view_keys import ANSWER_HIDDEN, LOSS_BY_EPOCH, LOSS_LOG, LOSS_MEASURE
from gui.plotting.canvas import Canvas
from gui.plotting.legend import Entry, Legend
from gui.plotting.painting import Layer
from gui.views.descent.badges import badge_letter, draw_badges
from gui.views.descent.curves import Curve, extremes
from gui.views.descent.enlarge import EnlargeButton
from gui.views.descent.options import OptionsButton
from gui.widgets.basics import button, column, described, label, row
from gui.widgets.look import Look

_DASHED = Qt.PenStyle.DashLine
# In less width, the legend says only what tells the runs apart.
_ROOMY = 420
_MARGIN = 0.04


class _Badges(Layer):
    def __init__(self, canvas: Canvas) -> None:
        super().__init__(canvas, z=10)
        self.comparison_runs: list[Floats] = []
        self.others: list[Floats] = []

    def draw(self, painter: QPainter) -> None:
        comparison_runs, others = (
            [self.pixels(*line) for line in each] for each in (self.comparison_runs, self.others)
        )
        draw_badges(painter, self.look, comparison_runs, others, self.extent)


class LossPlot(Canvas):
    def __init__(self, look: Look) -> None:
        super().__init__(look, "Loss curve")
        self.box.setMouseEnabled(False, False)
        self.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.minimum, self.validation, self.training = Curve(), Curve(), Curve()
        self.comparison_runs: list[Curve] = []
        self._badges = _Badges(self)
        self._chart: LossChart | None = None
        self.box.sigResized.connect(self._fit_range)
        self.head = pg.ScatterPlotItem(pen=None, pxMode=True, useCache=False)
        self.minimum_label = pg.TextItem(anchor=(1, 1))
        for depth, item in enumerate(
            (self.minimum, self.validation, self.training, self.head, self.minimum_label), 1
        ):
            item.setZValue(depth)
            self.addItem(item)
        self.restyle()

    def restyle(self) -> None:
        super().restyle()
        look, theme = self.look, self.look.theme
        self.minimum.use_pen(look.pen(theme.exact, 2, _DASHED))
        self.validation.use_pen(look.pen(theme.validation, 2, Qt.PenStyle.DotLine))
        self.training.use_pen(look.pen(theme.fit, 2.4))
        self.head.setBrush(theme.fit)
        self.head.setSize(look.px(8))
        self.minimum_label.setFont(look.font())
        self.minimum_label.setColor(theme.exact)
        self.minimum_label.textItem.document().setDocumentMargin(look.px(2))
        self.set_comparison_count(0)

    def show_chart(self, chart: LossChart | None) -> None:
        self._chart = chart
        self.set_comparison_count(len(chart.comparison_runs) if chart else 0)
        self._badges.comparison_runs = list(chart.comparison_runs) if chart else []
        self._badges.update()
        for item in (self.minimum, self.minimum_label):
            item.setVisible(chart is not None and chart.minimum is not None)
        for item in (self.training, self.head):
            item.setVisible(chart is not None and chart.training is not None)
        self.validation.setVisible(chart is not None and chart.validation is not None)
        if chart is None:
            self.box.setRange(xRange=(0, FEWEST_STEPS), yRange=(0, 1))
            return
        width = chart.width
        curves = (self.training, self.validation, *self.comparison_runs)
        for curve, line in zip(
            curves, (chart.training, chart.validation, *chart.comparison_runs), strict=True
        ):
            if line is not None:
                curve.setData(*line[:, extremes(line, width, max(100, self.width() // 2))])
        if chart.training is not None:
            self.head.setData(*chart.training[:, -1:])
        self.minimum.setData([0, width], [chart.floor] * 2)
        self._fit_range()

    def _fit_range(self) -> None:
        """The label of the minimum stands below its line, where training never goes."""
        if (chart := self._chart) is None:
            return
        word = "minimum" if self.box.width() > self.look.px(210) else "min"
        word = word if chart.is_reached else "never reaches"
        self.minimum_label.setText(f"{word} {number(chart.minimum)}")
        size, (bottom, top) = self.minimum_label.textItem.boundingRect().size(), chart.heights
        across, up = (
            min(needed / max(room, 1), 0.5)
            for needed, room in (
                (size.width(), self.box.width()),
                (size.height(), self.box.height()),
            )
        )
        margin = _MARGIN * (top - bottom)
        bottom, top = bottom - margin, top + margin
        above = chart.floor
        if chart.validation is not None:
            # The validation loss often settles just below the line.
            last = float(chart.validation[1, -1])
            above = last if above - 1.2 * up * (top - bottom) < last < above else above
        if chart.minimum is not None:
            bottom = min(bottom, above - (top - above) * up / (1 - up))
        x_range = -_MARGIN * chart.width, (1 + _MARGIN) * chart.width
        self.box.setRange(xRange=x_range, yRange=(bottom, top), padding=0)
        wide, tall = across * chart.width, up * (top - bottom)
        height = above - tall
        self.minimum_label.setPos(chart.width, height)
        # Update now: during painting, this would trigger a second paint.
        self.box.updateMatrix()
        self.minimum_label.updateTransform(force=True)
        middle = np.array([[chart.width - wide, chart.width], [height + tall / 2] * 2])
        self._badges.others = [middle] if chart.training is None else [middle, chart.training]

    def set_comparison_count(self, amount: int) -> None:
        while len(self.comparison_runs) > amount:
            self.removeItem(self.comparison_runs.pop())
        while (index := len(self.comparison_runs)) < amount:
            curve = Curve()
            curve.use_pen(self.look.pen(self.look.theme.comparison(index), 1.6))
            self.addItem(curve)
            self.comparison_runs.append(curve)


class LossView(View):
    view_keys = ("loss.", ANSWER_HIDDEN, PLAYBACK_FOLDED)

    def __init__(self, context: Context) -> None:
        super().__init__(context)
        session = self.session
        self.plot, self.legend = LossPlot(self.look), Legend(self.look)
        # Again, after the plot has restyled itself and dropped the pinned runs' old pens.
        self.look.changed.connect(self.invalidate)
        heading = described(
            label("Loss", "heading"), "Loss", "The model's overall error, as one number."
        )
        self.log = described(
            QCheckBox("Log"), "Log", "A logarithmic axis makes small losses easier to see."
        )
        self.log.clicked.connect(lambda on: session.set_view(LOSS_LOG, on))
        self._options = options = OptionsButton("Loss options", session, self.look)
        options.set_choice(LOSS_MEASURE, {})
        options.set_choice(LOSS_BY_EPOCH, {False: "By step", True: "By epoch"})
        self.offer = button(
            "Run a descent", context.player.play, "Watch gradient descent find the minimum."
        )
        self.clear = button(
            "Clear", context.commands["unpin"].trigger, "Remove the pinned runs.", "link"
        )
        enlarge = EnlargeButton("Loss curve", context, LossView)
        self._offer_place = Qt.AlignmentFlag.AlignVCenter
        self._stack = stack = QGridLayout()
        stack.addWidget(self.plot, 0, 0)
        stack.addWidget(self.offer, 0, 0, self._offer_place | Qt.AlignmentFlag.AlignRight)
        self.setLayout(
            column(
                row(heading, None, self.log, options, enlarge, spacing=2),
                (stack, 1),
                row((self.legend, 1), self.clear),
                spacing=2,
            )
        )
        if context.bare:
            for control in (options, enlarge):
                control.hide()

    def resizeEvent(self, event: QResizeEvent) -> None:
        self.legend.set_entries(self._legend_entries())

    def refresh(self) -> None:
        session, snapshot, plot = self.session, self.session.snapshot, self.plot
        is_log, by_epoch = session.view(LOSS_LOG, False), session.view(LOSS_BY_EPOCH, False)
        measure = measure_named(session.view(LOSS_MEASURE, "mse"))
        furthest, hidden = self.context.player.furthest, session.answer_hidden
        runs = snapshot.training_state, snapshot.comparison_runs
        chart = None
        if snapshot.result and snapshot.space:
            chart = loss_chart(
                snapshot.result,
                snapshot.space,
                *runs,
                measure,
                is_log,
                by_epoch,
                furthest,
                hidden=hidden,
            )
        loss = LOSSES[snapshot.document.spec.loss]
        is_penalised = bool(snapshot.problem and snapshot.problem.penalty)
        labels = {
            key: each.label_for(loss, penalised=is_penalised) for key, each in MEASURES.items()
        }
        self._options.set_choice(LOSS_MEASURE, labels)
        is_first_screen = session.view(PLAYBACK_FOLDED, False)
        title = without_jargon(labels[measure.key]) if is_first_screen else labels[measure.key]
        plot.set_titles("Epoch" if by_epoch else "Step", title)
        plot.axes["left"].set_kind(log=is_log, signed=False)
        plot.axes["bottom"].set_kind(whole=not by_epoch)
        plot.show_chart(chart)
        self.legend.set_entries(self._legend_entries())
        self.log.setChecked(is_log)
        self.log.setVisible(not self.context.bare and (is_log or not is_first_screen))
        self._options.setVisible(not (self.context.bare or is_first_screen))
        has_controls = chart is not None and not self.context.bare
        self.offer.setVisible(has_controls and not (chart and chart.lines))
        # The button keeps clear of the minimum's line and label.
        bottom, top = self.plot.box.viewRange()[1]
        is_high = chart is not None and chart.floor - bottom > 0.6 * (top - bottom)
        place = Qt.AlignmentFlag.AlignVCenter if is_high else Qt.AlignmentFlag.AlignTop
        if place != self._offer_place:
            self._offer_place = place
            self._stack.setAlignment(self.offer, place | Qt.AlignmentFlag.AlignRight)
        self.clear.setVisible(has_controls and bool(snapshot.comparison_runs))

    def _legend_entries(self) -> list[Entry]:
        snapshot, plot = self.session.snapshot, self.plot
        plans = [run.plan for run in (*snapshot.comparison_runs, snapshot.training_state) if run]
        tips = [run_label(plan) for plan in plans]
        names = tips if self.width() >= self.look.px(_ROOMY) else short_labels(plans)
        objective = snapshot.result.problem.objective if snapshot.result else None
        entries = []
        if objective and objective.penalty:
            tip = f"The fit minimises the {minimised_name(objective)}."
            entries.append(Entry(objective.penalty.label, tip=tip))
        if snapshot.training_state and (snapshot.comparison_runs or plot.validation.isVisible()):
            name = names[-1] if snapshot.comparison_runs else "training"
            entries.append(Entry(name, plot.training.opts["pen"], tips[-1]))
        if plot.validation.isVisible():
            name = "validation" + " (no penalty)" * bool(objective and objective.penalty)
            entries.append(Entry(name, plot.validation.opts["pen"]))
        for place, (curve, name, tip) in enumerate(
            zip(plot.comparison_runs, names, tips, strict=False)
        ):
            entries.append(Entry(f"{badge_letter(place)}  {name}", curve.opts["pen"], tip))
        return entries
