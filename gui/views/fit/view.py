"""The Fit tab: the equation, how good it is, and its picture."""

from functools import partial
from importlib import import_module

from PySide6.QtCore import Qt
from PySide6.QtGui import QResizeEvent
from PySide6.QtWidgets import QCheckBox, QStackedWidget, QWidget

from core.present.plots.pictures import Form, choose_picture, drawable
from core.present.plots.scatter import Scatter, scatter_of
from core.project.analysis import FitSnapshot
from core.wording import listed
from gui.app.context import Context, View
from gui.app.view_keys import ANSWER_HIDDEN, BANDS, PREDICT_INPUTS, PREDICT_LEVEL, RESIDUALS
from gui.plotting.legend import Entry, Legend
from gui.views.common.equation import Equation
from gui.views.fit.chooser import PICTURE_KEYS, Chooser
from gui.views.fit.editing import EditablePlot
from gui.views.fit.guess import GuessBar
from gui.views.fit.notices import Notices
from gui.views.fit.predicted import PredictedPlot
from gui.views.fit.scores import Scores
from gui.views.fit.showing import RESIDUAL_STYLES, FitDisplay
from gui.views.fit.surface import SurfacePlot
from gui.widgets.basics import ElidedLabel, button, column, described, row, tooltip
from gui.widgets.choices import choice, offer

Plot = EditablePlot | SurfacePlot | PredictedPlot
_PLOTS: dict[Form, type[Plot]] = {
    Form.LINE: EditablePlot,
    Form.SURFACE: SurfacePlot,
    Form.PREDICTED: PredictedPlot,
}
# Up to this many numbers, placing the points takes a few milliseconds.
_QUICK_CELLS = 300_000
_ROOMY = 420
_RESIDUALS_TIP = "How to draw the residuals: the gaps between the points and the fit."
_BANDS_TIP = (
    "Shade where the true line, and where new rows, should lie, at the Predict tab's level."
)
_GUESS_TIP = "Hide the answer and place the fit by hand."


class FitView(View):
    """With `context.bare`, only the picture, its legend and, if wanted, the equation."""

    view_keys = (
        RESIDUALS,
        BANDS,
        ANSWER_HIDDEN,
        PREDICT_INPUTS,
        PREDICT_LEVEL,
        *PICTURE_KEYS,
    )

    def __init__(self, context: Context, *, with_equation: bool = True) -> None:
        super().__init__(context)
        session, look = self.session, self.look
        self.showing: FitDisplay | None = None
        self._plots: dict[Form, Plot] = {}
        # The latest points with their snapshot, and the key of the latest request for points.
        self._placed: tuple[FitSnapshot, Scatter] | None = None
        self._asked: tuple[object, ...] = ()
        self._has_intervals = False
        self._channel = session.worker.own_channel(self)
        self._loading = session.worker.own_channel(self)

        self.equation, self.scores = Equation(session, look), Scores(look)
        self._residuals = choice("Residuals", tip=_RESIDUALS_TIP)
        self._residuals.setSizeAdjustPolicy(self._residuals.SizeAdjustPolicy.AdjustToContents)
        self._residuals.activated.connect(self._choose_residuals)
        self._guess = button("Guess", self._toggle_guess, _GUESS_TIP)
        self._guess.setCheckable(True)
        self._chooser, self.guess_bar = Chooser(session, look), GuessBar(context)
        self.notices = Notices(context)
        self._stack = QStackedWidget()
        self._stack.addWidget(QWidget())
        self.legend, self.hint = Legend(look), ElidedLabel(role="muted")
        self._reset = button(
            "Reset view", self._reset_view, "Show everything again (Home).", "link"
        )
        self._bands = described(QCheckBox("Bands"), "Bands", _BANDS_TIP)
        self._bands.clicked.connect(self._choose_bands)

        top, foot = QWidget(), QWidget()
        top.setLayout(column(row((self.scores, 1), self._residuals, self._guess), self._chooser))
        foot.setLayout(row((self.hint, 1), self._reset, self._bands))
        self._foot = foot
        parts = (self.equation, top, self.guess_bar, self.notices, (self._stack, 1))
        self.setLayout(column(*parts, self.legend, foot, spacing=4))
        self.equation.setVisible(with_equation)
        for controls in (top, foot):
            controls.setVisible(not context.bare)
        session.opened.connect(self._forget)

    @property
    def plot(self) -> Plot | None:
        return self._plots[self.showing.scatter.picture.form] if self.showing else None

    def refresh(self) -> None:
        self._load_intervals()
        self.notices.display()
        if not self.context.bare:
            self.guess_bar.display()
        self._guess.setChecked(self.guess_bar.guess is not None)
        self._guess.setEnabled(self.session.snapshot.problem is not None)
        if not self._ask_for_points():
            self._draw()

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._show_options()

    def _forget(self) -> None:
        self.session.worker.cancel(self._channel)
        self._placed, self._asked, self.showing = None, (), None
        for plot in self._plots.values():
            plot.forget()

    def _ask_for_points(self) -> bool:
        """Tells whether new points came at once, and have been drawn."""
        session, snapshot = self.session, self.session.snapshot
        document, choices = snapshot.document, [session.view(key, "") for key in PICTURE_KEYS]
        wanted = (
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
        if picture.form is Form.PREDICTED and snapshot.result is None:
            picture = choose_picture(table, spec, Form.LINE, *choices[1:])
        session.worker.submit(
            self._channel,
            partial(scatter_of, table, spec, snapshot.problem, picture),
            partial(self._receive, snapshot),
            task=None,
            quick=table.row_count * len(spec.columns) <= _QUICK_CELLS,
            keep_running=True,
        )
        return self._placed is not before

    def _receive(self, snapshot: FitSnapshot, scatter: Scatter) -> None:
        self._placed = snapshot, scatter
        self._draw()

    def _draw(self) -> None:
        before, self.showing = self.plot, None
        if self._placed:
            snapshot, scatter = self._placed
            if scatter.problem is self.session.snapshot.problem:
                snapshot = self.session.snapshot
            self._placed = snapshot, scatter
            self.showing = FitDisplay(self.session, snapshot, scatter, self._has_intervals)
            plot = self._plot_for(scatter.picture.form)
            plot.present(self.showing)
            self._stack.setCurrentWidget(plot)
        else:
            self._stack.setCurrentIndex(0)
        if before and before is not self.plot:
            before.forget()
        showing = self.showing
        hidden = self.session.answer_hidden
        self.scores.display(showing.result if showing else None, hidden=hidden)
        self._show_options()
        self._show_captions()

    def _plot_for(self, form: Form) -> Plot:
        if form not in self._plots:
            plot = self._plots[form] = _PLOTS[form](self.context)
            plot.setAccessibleDescription(plot.keys)
            plot.changed.connect(self._show_captions)
            self._stack.addWidget(plot)
            QWidget.setTabOrder(self.notices.remedy, plot)
        return self._plots[form]

    def _show_options(self) -> None:
        showing = self.showing
        form = showing.scatter.picture.form if showing else None
        style, styles = showing.residual_style if showing else "none", dict(RESIDUAL_STYLES)
        if form is Form.SURFACE:
            style, styles = (
                style if style == "none" else "lines",
                {"lines": "Stems", "none": "No stems"},
            )
        offer(self._residuals, [(text, key) for key, text in styles.items()], style)
        self._residuals.setVisible(bool(showing and not showing.scatter.picture.held))
        self._bands.setVisible(form is Form.LINE)
        self._bands.setChecked(self.session.view(BANDS, False))
        self._foot.setFixedHeight(self.look.px(22))
        # In a low window, the picture needs the room that the guess's sliders have taken.
        is_cramped = bool(showing and showing.is_guess) and self.height() < self.look.px(_ROOMY)
        self._chooser.display(showing.scatter if showing and not is_cramped else None)
        self._foot.setVisible(not (is_cramped or self.context.bare))

    def _show_captions(self) -> None:
        showing, plot = self.showing, self.plot
        entries = plot.entries(showing) if showing and plot else []
        if showing and showing.result and (held := showing.scatter.picture.held):
            text = f"{listed(held)} held at its mean" if len(held) == 1 else None
            tip = f"The points keep their own values of {listed(held)}, so they scatter more."
            entries.append(
                Entry(text or f"{len(held):,} other inputs held at their means", tip=tip)
            )
        self.legend.set_entries(entries)
        hint, tip = (plot.hint(showing), plot.keys) if showing and plot else ("", "")
        result = showing.result if showing else None
        wants_bands = self._bands.isChecked() and not self._bands.isHidden()
        if result and wants_bands and (why := result.why_no_inference):
            hint = tip = f"No bands. {why}"
        self.hint.setText(hint)
        self.hint.setToolTip(tooltip(tip))
        self._reset.setVisible(bool(plot and plot.is_moved))

    def _load_intervals(self) -> None:
        session = self.session
        wanted = session.view(BANDS, False) or bool(session.view(PREDICT_INPUTS, {}))
        if wanted and not self._has_intervals and not session.worker.is_busy(self._loading):
            job = partial(import_module, "scipy.special")
            session.worker.submit(self._loading, job, self._use_intervals, task=None)

    def _use_intervals(self, _: object) -> None:
        self._has_intervals = True
        self.invalidate()

    def _choose_residuals(self) -> None:
        self.session.set_view(RESIDUALS, self._residuals.currentData())

    def _choose_bands(self, wanted: bool) -> None:
        self.session.set_view(BANDS, wanted)

    def _toggle_guess(self) -> None:
        self.guess_bar.set_guessing(self._guess.isChecked())
        if self.plot and self.guess_bar.guess:
            self.plot.setFocus(Qt.FocusReason.OtherFocusReason)

    def _reset_view(self) -> None:
        if self.plot:
            self.plot.reset_view()
            self.plot.setFocus(Qt.FocusReason.OtherFocusReason)
