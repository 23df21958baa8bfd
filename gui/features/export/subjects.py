"""What can be pictured, in which styles, and how each picture is made."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field

from PySide6.QtCore import QSize, QSizeF
from PySide6.QtGui import QCursor
from PySide6.QtWidgets import QApplication, QLabel, QWidget

from core.errors import SpringlineError
from core.present.measures import measure_named
from core.present.plots.checks import BLANK_PLOTS
from core.present.working import work_out
from core.present.working.typeset import HtmlWriter
from gui.app.context import Context
from gui.app.view_keys import CHECK_PLOT, LANDSCAPE_3D, LOSS_MEASURE, TAB
from gui.app.worker import Steps
from gui.features.export.drawing import UNITS_PER_INCH, Drawing
from gui.features.export.studio import Studio
from gui.features.export.typesetting import Figures, Typeset
from gui.views.checks.view import ChecksTab
from gui.views.descent.contours import ContourPlot
from gui.views.descent.landscape import LandscapeView
from gui.views.descent.loss import LossView
from gui.views.fit.view import FitView
from gui.views.validate.view import ValidateTab
from gui.views.working.neuron import NeuronView
from gui.views.working.page import page_style
from gui.views.working.steps import DERIVATION
from gui.views.working.view import SECTION
from gui.widgets.basics import column


class NothingToDraw(SpringlineError):
    """The plot does not apply to this fit."""


@dataclass(frozen=True)
class Medium:
    key: str
    label: str
    theme: str
    zoom: float
    # The usual size in centimetres, and the usual pixels to the inch.
    width: float
    height: float
    dpi: int

    @property
    def size(self) -> QSize:
        return (QSizeF(self.width, self.height) * (UNITS_PER_INCH / 2.54)).toSize()


MEDIA = (
    Medium("paper", "Paper", "light", 1.0, 16.0, 10.0, 300),
    Medium("light_slides", "Light slides", "light", 1.7, 25.4, 14.3, 192),
    Medium("dark_slides", "Dark slides", "dark", 1.7, 25.4, 14.3, 192),
)


@dataclass(frozen=True)
class Subject:
    label: str
    # None for the working, which is a page of text rather than a view.
    view: Callable[[Context], QWidget] | None
    view_keys: Mapping[str, object] = field(default_factory=dict)


SUBJECTS = {
    "fit": Subject("Fit", FitView),
    "loss": Subject("Loss curve", LossView),
    "landscape": Subject("Loss landscape", LandscapeView, {LANDSCAPE_3D: False}),
    "bowl": Subject("Loss bowl (3-D)", LandscapeView, {LANDSCAPE_3D: True}),
    "checks": Subject("All four checks", ChecksTab, {CHECK_PLOT: ""}),
    **{
        plot.title: Subject(plot.title, ChecksTab, {CHECK_PLOT: plot.title}) for plot in BLANK_PLOTS
    },
    "degrees": Subject("Error against degree", ValidateTab),
    "neuron": Subject("Neuron", NeuronView),
    "working": Subject("Working", None),
}


def subject_on_show(context: Context) -> str:
    """The loss plot that is under the pointer or, failing that, the plot of the tab in front."""
    view, widget = context.session.view, QApplication.widgetAt(QCursor.pos())
    while widget is not None:
        if isinstance(widget, LossView):
            return "loss"
        if isinstance(widget, LandscapeView):
            return "bowl" if view(LANDSCAPE_3D, False) else "landscape"
        widget = widget.parentWidget()
    check = view(CHECK_PLOT, "")
    return {
        "Checks": check if check in SUBJECTS else "checks",
        "Validate": "degrees",
        "Working": "neuron" if view(SECTION, "").lower() == "neuron" else "working",
    }.get(view(TAB, "Fit"), "fit")


def picture_of(context: Context, window: QWidget, key: str, medium: Medium) -> Steps[Drawing]:
    """A plot as the window has it, with the user's camera, zoom and selection."""
    with Studio(context, medium.theme, medium.zoom) as studio:
        studio.session.selection = context.session.selection
        moved = (each for each in window.findChildren(ContourPlot) if each.is_moved)
        return (yield from draw(studio, SUBJECTS[key], medium.size, next(moved, None)))


def draw(
    studio: Studio, subject: Subject, size: QSize, users_map: ContourPlot | None = None
) -> Steps[Drawing]:
    snapshot = studio.session.snapshot
    # The rows alone make a picture of the fit, and the working shows why a solver refused.
    if snapshot.problem is None or (
        snapshot.result is None and subject.view not in (FitView, None)
    ):
        raise NothingToDraw(str(snapshot.error or "Nothing has been fitted yet."))
    if subject.view is None:
        return (yield from _draw_working(studio, size.width()))
    for name, value in subject.view_keys.items():
        studio.session.set_view(name, value)
    view = subject.view(studio.context)
    yield None
    sheet = studio.hang(column(view), size)
    if isinstance(view, LandscapeView) and view.terrain and users_map:
        yield from studio.settle()
        view.contours.is_moved = True
        view.contours.box.setAspectLocked(len(view.terrain.landscape.axes) == 2)
        view.contours.box.setRange(users_map.box.viewRect(), padding=0)
    drawing = yield from studio.draw(sheet)
    if reason := _why_empty(view):
        raise NothingToDraw(reason)
    sheet.hide()
    return drawing


def _why_empty(view: QWidget) -> str:
    if isinstance(view, ValidateTab) and view.plot.isHidden():
        return view.findChildren(QLabel)[0].text()
    return view.message.text() if isinstance(view, ChecksTab) and not view.content else ""


def _draw_working(studio: Studio, width: int) -> Steps[Drawing]:
    look, theme, session = studio.look, studio.look.theme, studio.session
    snapshot, margin, figures = session.snapshot, look.px(14), Figures()
    problem = snapshot.problem
    assert problem is not None
    style = page_style(theme, look.zoom)
    writer = HtmlWriter(style, width - 2 * margin, figures.address)
    measure = measure_named(session.view(LOSS_MEASURE, "mse"))
    hidden, unfolded = session.answer_hidden, session.view(DERIVATION, False)
    html = yield from studio.compute(
        lambda: writer.page(
            work_out(
                problem, snapshot.result, snapshot.training_state, measure, answer_hidden=hidden
            ),
            derivations=unfolded,
        )
    )
    return Typeset(html, figures, look, writer.width).drawing(margin)
