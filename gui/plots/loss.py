"""The loss curve: the current run, validation, pinned runs and the exact minimum."""

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import Qt
from PySide6.QtGui import QPen
from PySide6.QtWidgets import QCheckBox, QGridLayout

from core.arrays import Floats
from core.explain.coach import run_label
from core.explain.measures import MEASURES, measure_named
from core.project.analysis import GUESS
from core.solvers.descent import Moment
from core.wording import number
from gui.context import Context, View
from gui.look import Look
from gui.plots.canvas import Canvas
from gui.plots.curves import Curve, extremes
from gui.plots.options import OptionsButton
from gui.plots.runs import RunLegend, rival_pen
from gui.widgets.basics import button, column, described, label, row

_FEWEST_STEPS_SHOWN = 30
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

    def keep_rivals(self, amount: int) -> None:
        while len(self.rivals) > amount:
            for item in self.rivals.pop():
                self.removeItem(item)
        while (index := len(self.rivals)) < amount:
            curve, tag = (
                Curve(),
                pg.TextItem(str(index + 1), self.look.theme.rival(index), anchor=(1, 1)),
            )
            curve.use_pen(rival_pen(self.look, index))
            tag.setFont(self.look.font(bold=True))
            self.addItem(curve)
            self.addItem(tag)
            self.rivals.append((curve, tag))


class LossView(View):
    view_keys = ("loss.", "answer_hidden")

    def __init__(self, context: Context) -> None:
        super().__init__(context)
        session = self.session
        self.plot, self.legend = LossPlot(self.look), RunLegend(self.look)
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
        moment, problem, result = frame.moment, frame.problem, frame.result
        is_guess = result is not None and result.solver == GUESS
        self.log.setChecked(is_log)
        self.offer.setVisible(
            bool(result and not (moment or frame.rivals or is_guess or self.context.bare))
        )
        self.clear.setVisible(bool(frame.rivals) and not self.context.bare)
        self.legend.set_entries(self._legend_entries())
        plot.set_titles("Epoch" if by_epoch else "Step", measure.label)
        plot.axes["left"].logMode, plot.axes["bottom"].whole = is_log, not by_epoch
        plot.axes["left"].picture = plot.axes["bottom"].picture = None
        plot.keep_rivals(len(frame.rivals))
        shows_minimum = problem is not None and not session.view("answer_hidden", False)
        for item, wanted in (
            (plot.minimum, shows_minimum),
            (plot.minimum_label, shows_minimum),
            (plot.training, moment is not None),
            (plot.head, moment is not None or is_guess),
            (plot.validation, moment is not None and moment.history.validation_mse is not None),
        ):
            item.setVisible(wanted)
        if problem is None:
            plot.box.setRange(xRange=(0, _FEWEST_STEPS_SHOWN), yRange=(0, 1))
            return

        factor, best = measure.factor(problem.summary), problem.minimum.mse
        # A perfect fit has no logarithm; far below the target's size, all is rounding anyway.
        lowest = 1e-16 * problem.target_variance or 1e-16

        def heights(mse: Floats | list[float]) -> Floats:
            scaled = factor * np.minimum(mse, 1e290)
            return np.asarray(np.log10(np.maximum(scaled, factor * lowest)) if is_log else scaled)

        def along(run: Moment) -> Floats:
            return run.history.steps / (run.plan.steps_per_epoch if by_epoch else 1)

        curves = [
            (curve, along(run), heights(run.history.mse))
            for (curve, _), run in zip(plot.rivals, frame.rivals, strict=True)
        ]
        width = float(_FEWEST_STEPS_SHOWN)
        if moment is not None:
            unit = moment.plan.steps_per_epoch if by_epoch else 1
            width = max(min(width, moment.plan.last_step or 1), self.context.player.furthest) / unit
            curves.append((plot.training, along(moment), heights(moment.history.mse)))
            plot.head.setData(curves[-1][1][-1:], curves[-1][2][-1:])
            if moment.history.validation_mse is not None:
                curves.append(
                    (plot.validation, along(moment), heights(moment.history.validation_mse))
                )
        width = max([width, *(float(x[-1]) for _, x, _ in curves)])
        for curve, x, y in curves:
            kept = extremes(x, y, width, max(100, plot.width() // 2))
            curve.setData(x[kept], y[kept])
        for (_, tag), (_, x, y) in zip(plot.rivals, curves, strict=False):
            tag.setPos(max(x[-1], 0.05 * width), y[-1])

        floor = float(heights([best])[0])
        # With no run to show, leave room for the loss at which a descent from zero would begin.
        marks = heights([result.mse if result and is_guess else problem.target_mean_square])
        if is_guess:
            plot.head.setData([0], marks)
        top = max(
            [floor, *(float(y.max()) for _, _, y in curves)]
            + ([marks[0]] * (is_guess or not curves))
        )
        bottom = min([floor, *(float(y.min()) for _, _, y in curves)]) if is_log else 0.0
        top = max(top, floor + 0.5 if is_log else 1.3 * floor or 1.0 * (not top))
        plot.minimum.setData([0, width], [floor, floor])
        plot.minimum_label.setText(f"minimum {number(factor * best if best > lowest else 0)}")
        # Above the line while the curves are still high, below the top once they have come down.
        reached = any(
            y[-1] < floor + 0.15 * (top - bottom) and x[-1] > 0.45 * width for _, x, y in curves
        )
        plot.minimum_label.setPos(width, floor + 0.12 * (top - bottom) * reached)
        plot.box.setRange(xRange=(0, width), yRange=(bottom, top), padding=0.04)

    def _legend_entries(self) -> list[tuple[QPen, str]]:
        frame, plot = self.session.frame, self.plot
        entries = [
            (rival_pen(self.look, index), f"{index + 1}  {run_label(run.plan)}")
            for index, run in enumerate(frame.rivals)
        ]
        if frame.moment is None:
            return entries
        validates = frame.moment.history.validation_mse is not None
        current = run_label(frame.moment.plan) if entries else "Training rows"
        own = [(plot.training.opts["pen"], current)] * bool(entries or validates)
        return own + [(plot.validation.opts["pen"], "Validation rows")] * validates + entries
