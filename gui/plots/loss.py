"""The loss curve: the current run, validation, pinned runs and the exact minimum."""

import pyqtgraph as pg
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QCheckBox, QGridLayout

from core.explain.coach import run_label
from core.explain.measures import MEASURES, measure_named
from core.project.loss_chart import FEWEST_STEPS, LossChart, loss_chart
from core.wording import number
from gui.context import Context, View
from gui.look import Look
from gui.plots.canvas import Canvas
from gui.plots.curves import Curve, extremes
from gui.plots.legend import Entry, Legend
from gui.plots.options import OptionsButton
from gui.widgets.basics import button, column, described, label, row

_DASHED = Qt.PenStyle.DashLine


class LossPlot(Canvas):
    def __init__(self, look: Look) -> None:
        super().__init__(look, "Loss curve")
        self.box.setMouseEnabled(False, False)
        self.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.minimum, self.validation, self.training = Curve(), Curve(), Curve()
        self.rivals: list[tuple[Curve, pg.TextItem]] = []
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
        self.keep_rivals(0)

    def show_chart(self, chart: LossChart | None, *, with_minimum: bool) -> None:
        for axis in self.axes.values():
            axis.picture = None
        self.keep_rivals(len(chart.rivals) if chart else 0)
        for item in (self.minimum, self.minimum_label):
            item.setVisible(chart is not None and with_minimum)
        for item in (self.training, self.head):
            item.setVisible(chart is not None and chart.training is not None)
        self.validation.setVisible(chart is not None and chart.validation is not None)
        if chart is None:
            self.box.setRange(xRange=(0, FEWEST_STEPS), yRange=(0, 1))
            return
        width, (bottom, top) = chart.width, chart.heights
        curves = (self.training, self.validation, *(curve for curve, _ in self.rivals))
        for curve, line in zip(
            curves, (chart.training, chart.validation, *chart.rivals), strict=True
        ):
            if line is not None:
                curve.setData(*line[:, extremes(line, width, max(100, self.width() // 2))])
        if chart.training is not None:
            self.head.setData(*chart.training[:, -1:])
        for index, ((_, tag), line) in enumerate(zip(self.rivals, chart.rivals, strict=True)):
            # Runs end alike, so each number stands where its curve passes a height of its own.
            passed = line[1] < bottom + (top - bottom) * (0.5 - 0.09 * index)
            tag.setPos(*line[:, passed.argmax() if passed.any() else -1])
        self.minimum.setData([0, width], [chart.floor] * 2)
        self.minimum_label.setText(f"minimum {number(chart.minimum)}")
        # The label makes way for a curve that has come down to it.
        clearance = 0.12 * (top - bottom)
        crowded = any(
            x > 0.45 * width and y < chart.floor + clearance
            for x, y in (line[:, -1] for line in chart.lines)
        )
        self.minimum_label.setPos(width, chart.floor + clearance * crowded)
        self.box.setRange(xRange=(0, width), yRange=(bottom, top), padding=0.04)

    def keep_rivals(self, amount: int) -> None:
        while len(self.rivals) > amount:
            for item in self.rivals.pop():
                self.removeItem(item)
        while (index := len(self.rivals)) < amount:
            curve, tag = (
                Curve(),
                pg.TextItem(str(index + 1), self.look.theme.rival(index), anchor=(0, 1)),
            )
            curve.use_pen(self.look.pen(self.look.theme.rival(index), 1.6))
            tag.setFont(self.look.font(bold=True))
            self.addItem(curve)
            self.addItem(tag)
            self.rivals.append((curve, tag))


class LossView(View):
    view_keys = ("loss.", "answer_hidden")

    def __init__(self, context: Context) -> None:
        super().__init__(context)
        session = self.session
        self.plot, self.legend = LossPlot(self.look), Legend(self.look)
        heading = described(
            label("Loss", "heading"), "Loss", "How badly the model misses, as one number."
        )
        self.log = described(QCheckBox("Log"), "Log", "A logarithmic axis shows small losses too.")
        self.log.clicked.connect(lambda on: session.set_view("loss.log", on))
        options = OptionsButton("Loss options", session, self.look)
        options.add_choice("loss.measure", {key: each.label for key, each in MEASURES.items()})
        options.add_choice("loss.by_epoch", {False: "By step", True: "By epoch"})
        self.offer = button(
            "Run a descent", context.player.play, "Watch gradient descent find the minimum."
        )
        self.clear = button(
            "Clear", context.commands["unpin"].trigger, "Remove the pinned runs.", "link"
        )
        stack = QGridLayout()
        stack.addWidget(self.plot, 0, 0)
        stack.addWidget(self.offer, 0, 0, Qt.AlignmentFlag.AlignCenter)
        self.setLayout(
            column(
                row(heading, None, self.log, options),
                (stack, 1),
                row((self.legend, 1), self.clear),
                spacing=2,
            )
        )
        if context.bare:
            self.log.hide()
            options.hide()

    def refresh(self) -> None:
        session, frame, plot = self.session, self.session.frame, self.plot
        is_log, by_epoch = session.view("loss.log", False), session.view("loss.by_epoch", False)
        measure = measure_named(session.view("loss.measure", "mse"))
        chart = loss_chart(frame, measure, is_log, by_epoch, self.context.player.furthest)
        plot.set_titles("Epoch" if by_epoch else "Step", measure.label)
        plot.axes["left"].logMode, plot.axes["bottom"].whole = is_log, not by_epoch
        plot.show_chart(chart, with_minimum=not session.view("answer_hidden", False))
        self.legend.set_entries(self._legend_entries())
        self.log.setChecked(is_log)
        has_controls = chart is not None and not self.context.bare
        self.offer.setVisible(has_controls and not (chart and chart.lines))
        self.clear.setVisible(has_controls and bool(frame.rivals))

    def _legend_entries(self) -> list[Entry]:
        frame, plot = self.session.frame, self.plot
        entries = []
        if frame.moment and (frame.rivals or plot.validation.isVisible()):
            name = run_label(frame.moment.plan) if frame.rivals else "training"
            entries.append(Entry(name, plot.training.opts["pen"], name))
        if plot.validation.isVisible():
            entries.append(Entry("validation", plot.validation.opts["pen"]))
        for index, (run, (curve, _)) in enumerate(zip(frame.rivals, plot.rivals, strict=False), 1):
            name = run_label(run.plan)
            entries.append(Entry(f"{index}  {name}", curve.opts["pen"], name))
        return entries
