"""The plots that can be exported, the export styles, and the rendering of each plot."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace
from functools import partial

from PySide6.QtCore import QSize, QSizeF
from PySide6.QtGui import QCursor
from PySide6.QtWidgets import QApplication, QWidget

from core.errors import SpringlineError
from core.model.losses import LOSSES
from core.model.prediction.periods import time_column
from core.present.asked import MODE, Asked
from core.present.measures import measure_named
from core.present.plots.checks import BLANK_PLOTS, offered_keys
from core.present.working import work_out
from core.present.working.school import school_page, why_no_school_working
from core.present.working.typeset import HtmlWriter
from gui.app.context import Context
from gui.app.view_keys import CHECK_PLOT, LANDSCAPE_3D, LOSS_MEASURE, TAB
from gui.app.worker import Steps
from gui.features.export.drawing import UNITS_PER_INCH, Drawing
from gui.features.export.offscreen import OffscreenRenderer
from gui.features.export.typesetting import Figures, PagedDocument
from gui.views.checks.view import ChecksTab
from gui.views.common.result import ResultView
from gui.views.common.typeset import page_style
from gui.views.descent.landscape import LandscapeView
from gui.views.descent.loss import LossView
from gui.views.fit.labels import Title
from gui.views.fit.view import FitView
from gui.views.predict.asked import CalibrationPage, PeriodsPage
from gui.views.sampling.keys import COUNT
from gui.views.sampling.view import SamplingTab
from gui.views.validate import view as validate
from gui.views.validate.classes import ClassesPanel
from gui.views.validate.penalty import PenaltyPanel
from gui.views.validate.scores import ScoresPanel
from gui.views.working.neuron import NeuronView
from gui.views.working.steps import DERIVATION
from gui.views.working.view import SECTION
from gui.widgets.basics import column

# The width that type of the usual size needs, and the share of that size that is still legible.
_ROOMY, _SMALLEST_TYPE = 480, 0.75


class NothingToDraw(SpringlineError):
    """The plot does not apply to this fit."""


@dataclass(frozen=True)
class ExportStyle:
    key: str
    label: str
    theme: str
    zoom: float
    # The default size in centimetres, and the default resolution.
    width: float
    height: float
    dpi: int

    @property
    def size(self) -> QSize:
        return (QSizeF(self.width, self.height) * (UNITS_PER_INCH / 2.54)).toSize()

    @property
    def fitted_zoom(self) -> float:
        """A narrow picture, as for one column of a journal, gets smaller type."""
        return self.zoom * min(max(self.size.width() / (_ROOMY * self.zoom), _SMALLEST_TYPE), 1)


MEDIA = (
    ExportStyle("paper", "Paper", "light", 1.0, 16.0, 10.0, 300),
    ExportStyle("light_slides", "Light slides", "light", 1.7, 25.4, 14.3, 192),
    ExportStyle("dark_slides", "Dark slides", "dark", 1.7, 25.4, 14.3, 192),
)


@dataclass(frozen=True)
class ExportablePlot:
    label: str
    # None for the working, which is a page of text rather than a view.
    view: Callable[[Context], QWidget] | None
    view_keys: Mapping[str, object] = field(default_factory=dict)
    title: str = ""

    @property
    def takes_title(self) -> bool:
        """The fit has a title of its own, and the working has headings."""
        return self.view not in (FitView, None)


PLOTS = {
    "fit": ExportablePlot("Fit", FitView),
    "loss": ExportablePlot("Loss curve", LossView),
    "landscape": ExportablePlot("Loss landscape", LandscapeView, {LANDSCAPE_3D: False}),
    "bowl": ExportablePlot("Loss bowl (3-D)", LandscapeView, {LANDSCAPE_3D: True}),
    "checks": ExportablePlot("All four checks", ChecksTab, {CHECK_PLOT: ""}),
    **{
        key: ExportablePlot(plot.title, ChecksTab, {CHECK_PLOT: key})
        for key, plot in BLANK_PLOTS.items()
    },
    "degrees": ExportablePlot("Error against degree", ScoresPanel),
    "classes": ExportablePlot("ROC curve and calibration", ClassesPanel),
    "penalty": ExportablePlot("Coefficients and error against λ", PenaltyPanel),
    "forecast": ExportablePlot("Forecast", PeriodsPage),
    "calibration": ExportablePlot("Reading x from y", CalibrationPage),
    "sampling": ExportablePlot("Repeated samples", partial(SamplingTab, with_buttons=False)),
    "neuron": ExportablePlot("Neuron", NeuronView),
    "working": ExportablePlot("Working", None),
}


def offered_plots(context: Context) -> dict[str, ExportablePlot]:
    """Those that suit the model, and that the user has set up if they need it."""
    session = context.session
    loss, problem = LOSSES[session.document.spec.loss], session.snapshot.problem
    suits = {key: key in offered_keys(loss) for key in BLANK_PLOTS} | {
        "classes": loss.is_binary,
        "forecast": bool(problem and time_column(problem)),
        "calibration": Asked.of(session.document.view).has_samples(problem),
        "sampling": session.view(COUNT, 0) > 0,
    }
    return {key: plot for key, plot in PLOTS.items() if suits.get(key, True)}


def current_plot_key(context: Context) -> str:
    """The key of the loss plot under the pointer, or else of the current tab's plot."""
    view, widget = context.session.view, QApplication.widgetAt(QCursor.pos())
    while widget is not None:
        if isinstance(widget, LossView):
            return "loss"
        if isinstance(widget, LandscapeView):
            return "bowl" if view(LANDSCAPE_3D, False) else "landscape"
        widget = widget.parentWidget()
    stored = context.session.document.view
    check, offered = str(stored.get(CHECK_PLOT)), offered_plots(context)
    section = view(validate.SECTION, "") or "classes"
    key = {
        "checks": check if check in BLANK_PLOTS and check in offered else "checks",
        "validate": section if section in offered else "degrees",
        "sampling": "sampling",
        "predict": {"periods": "forecast", "calibration": "calibration"}.get(view(MODE, ""), "fit"),
        "working": "neuron" if stored.get(SECTION) == "neuron" else "working",
    }.get(str(stored.get(TAB)), "fit")
    return key if key in offered else "fit"


def title_key(plot: str) -> str:
    """The view key that holds the title of a plot's picture."""
    return f"picture.title.{plot}"


def picture_of(
    context: Context, key: str, style: ExportStyle, *, with_selection: bool = False
) -> Steps[Drawing]:
    """Render a plot as the user has set it up, with their camera and zoom."""
    with OffscreenRenderer(context, style.theme, style.fitted_zoom) as renderer:
        if with_selection:
            renderer.session.selection = context.session.selection
        plot = replace(PLOTS[key], title=context.session.view(title_key(key), ""))
        return (yield from draw(renderer, plot, style.size))


def draw(renderer: OffscreenRenderer, spec: ExportablePlot, size: QSize) -> Steps[Drawing]:
    snapshot = renderer.session.snapshot
    # Without a result, the fit plot still shows the data and the working shows the error.
    if snapshot.problem is None or (snapshot.result is None and spec.view not in (FitView, None)):
        raise NothingToDraw(str(snapshot.error or "Nothing has been fitted yet."))
    if spec.view is None:
        return (yield from _draw_working(renderer, size.width()))
    for name, value in spec.view_keys.items():
        renderer.session.set_view(name, value)
    view = spec.view(renderer.context)
    yield None
    title = Title(renderer.look, None)
    widget = renderer.show_offscreen(column(title, (view, 1)), size)
    title.display(spec.title if spec.takes_title else "")
    drawing = yield from renderer.draw(widget)
    if reason := _why_empty(view):
        raise NothingToDraw(reason)
    widget.hide()
    return drawing


def _why_empty(view: QWidget) -> str:
    if isinstance(view, SamplingTab):
        return view.why_empty
    if isinstance(view, PeriodsPage | CalibrationPage) and view.content:
        return view.content.error
    if isinstance(view, PenaltyPanel) and view.body.isHidden():
        return view.message.text()
    if isinstance(view, ScoresPanel) and view.plot.isHidden():
        return view.obstacle.text()
    return view.message.text() if isinstance(view, ResultView) and not view.content else ""


def _draw_working(renderer: OffscreenRenderer, width: int) -> Steps[Drawing]:
    look, theme, session = renderer.look, renderer.look.theme, renderer.session
    snapshot, margin, figures = session.snapshot, look.px(14), Figures()
    problem = snapshot.problem
    assert problem is not None
    style = page_style(theme, look.zoom)
    writer = HtmlWriter(style, width - 2 * margin, figures.address)
    measure = measure_named(session.view(LOSS_MEASURE, "mse"))
    hidden, show_derivations = session.answer_hidden, session.view(DERIVATION, False)
    is_school = session.view(SECTION, "") == "school" and not why_no_school_working(problem)

    def page() -> str:
        result, state = snapshot.result, snapshot.training_state
        if is_school:
            return writer.page(school_page(problem, hidden=hidden))
        worked = work_out(problem, result, state, measure, answer_hidden=hidden)
        return writer.page(worked, derivations=show_derivations)

    html = yield from renderer.compute(page)
    return PagedDocument(html, figures, look, writer.width).drawing(margin)
