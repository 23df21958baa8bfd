"""The report, with its plots: one file of HTML or PDF."""

from contextlib import closing, suppress
from dataclasses import asdict, replace
from functools import partial

from PySide6.QtCore import QSize
from PySide6.QtWidgets import QWidget

from core.export.report import Figure, Report
from core.export.report.choices import ReportChoices
from core.model.selection.classification import THRESHOLD
from core.model.selection.degrees import common_degree
from core.present.svg import SvgImage, data_address
from core.present.tables.results import can_classify
from core.project.analysis import FitSnapshot
from gui.app.context import Context
from gui.app.session import Session
from gui.app.view_keys import ANSWER_HIDDEN
from gui.app.worker import Steps
from gui.features.export.drawing import Drawing
from gui.features.export.offscreen import OffscreenRenderer
from gui.features.export.subjects import PLOTS, ExportablePlot, NothingToDraw, draw
from gui.features.export.typesetting import Figures, PagedDocument, paper, text_width
from gui.views.checks.plot import CheckPanel
from gui.views.common.typeset import page_style
from gui.views.fit.keys import EQUATION_KEY
from gui.views.validate.classes import ROWS_KEY, THRESHOLD_KEY
from gui.widgets.basics import row

KINDS = {".pdf": "PDF document", ".html": "Web page"}
_TEXT_SIZE = 11
# Plots are drawn this wide. A PDF scales them down to its text.
_WIDTH = 820
_HEIGHTS = {"fit": 460, "checks": 200, "influence": 240, "loss": 260, "landscape": 320}
_HEIGHTS |= {"degrees": 280, "classes": 320, "penalty": 320, "forecast": 320, "calibration": 300}
# The figure may become this low, if that makes the report one page.
_LEAST_FIT_HEIGHT = 280
_CHECK_PLOTS = {"checks": slice(2), "influence": slice(2, None)}
# Each is drawn if the report has a table of the same name.
_ASKED_PLOTS = ["forecast", "calibration"]
# Beyond this many numbers, refitting the rows at every λ would hold up the report.
_MOST_PATH_CELLS = 1_000_000


def saved_choices(session: Session) -> ReportChoices:
    title, author, size = (session.view(f"report.{k}", "") for k in ("title", "author", "paper"))
    stored = session.view("report.sections", dict[str, object]())
    return ReportChoices(title, author, {key: bool(on) for key, on in stored.items()}, size)


def save_choices(session: Session, choices: ReportChoices) -> None:
    for name, value in asdict(choices).items():
        session.set_view(f"report.{name}", value)


def with_current_view(snapshot: FitSnapshot, session: Session) -> FitSnapshot:
    """Changing a view key makes no new snapshot, so a snapshot's view keys may be old."""
    return replace(snapshot, document=snapshot.document.with_view_of(session.document))


def report_of(
    context: Context, source: str | None, *, as_pdf: bool, choices: ReportChoices | None = None
) -> Steps[bytes]:
    """With the choices that the project holds, unless others are given."""
    choices = choices or saved_choices(context.session)
    with closing(ReportWriter(context, source)) as writer:
        return (yield from writer.file(choices, as_pdf=as_pdf))


class ReportWriter:
    """Lays out reports on the session as it is now. It draws each plot only once."""

    def __init__(self, context: Context, source: str | None) -> None:
        self._renderer, self._source = OffscreenRenderer(context), source
        self._renderer.session.set_view(ANSWER_HIDDEN, False)
        self._report: Report | None = None
        self._drawings: dict[tuple[str, int], Drawing | None] = {}

    def close(self) -> None:
        self._renderer.__exit__()

    def file(self, choices: ReportChoices, *, as_pdf: bool) -> Steps[bytes]:
        report = yield from self._content()
        if as_pdf:
            return (yield from (yield from self.pages(choices)).pdf(report.title(choices)))
        drawings = yield from self._plots(report, choices, _HEIGHTS)
        style = page_style(self._renderer.look.theme, 1.05)

        def write() -> bytes:
            figures = {key: _figure(_embedded(each), each) for key, each in drawings.items()}
            html = report.html(
                choices, figures, style, data_address, with_equation=self._needs_equation(drawings)
            )
            return html.encode()

        return (yield from self._renderer.compute(write))

    def pages(self, choices: ReportChoices) -> Steps[PagedDocument]:
        report = yield from self._content()
        pages = yield from self._lay_out(report, choices, _HEIGHTS)
        if "figure" in choices.included(report.snapshot):
            yield None
            excess = pages.excess_over_one_page() * _WIDTH / pages.width
            # In steps of 10, so that a small change in the text needs no new drawing.
            height = int(_HEIGHTS["fit"] - excess - 4) // 10 * 10
            if excess > 0 and height >= _LEAST_FIT_HEIGHT:
                pages = yield from self._lay_out(report, choices, _HEIGHTS | {"fit": height})
        yield from pages.paginate()
        return pages

    def _content(self) -> Steps[Report]:
        if self._report is None:
            session = self._renderer.session
            yield from self._renderer.wait_until_idle()
            snapshot = with_current_view((yield from self._renderer.completed()), session)
            assert snapshot.problem is not None
            # The ROC curve judges the same rows as the confusion matrix above it.
            session.set_view(ROWS_KEY, "validation" if snapshot.problem.validation else "training")
            threshold = session.view(THRESHOLD_KEY, THRESHOLD)
            threshold = threshold if 0 <= threshold <= 1 else THRESHOLD
            self._report = Report(snapshot, self._source, threshold)
        return self._report

    def _lay_out(
        self, report: Report, choices: ReportChoices, heights: dict[str, int]
    ) -> Steps[PagedDocument]:
        renderer, resources, page = self._renderer, Figures(), paper(choices.paper)
        drawings = yield from self._plots(report, choices, heights)
        figures = {key: _figure(resources.address(each), each) for key, each in drawings.items()}
        write = partial(
            report.html,
            choices,
            figures,
            page_style(renderer.look.theme, 0.8),
            resources.address,
            page_width=text_width(page),
            with_equation=self._needs_equation(drawings),
        )
        html = yield from renderer.compute(write)
        return PagedDocument(html, resources, renderer.look, text_width(page), page, _TEXT_SIZE)

    def _needs_equation(self, drawings: dict[str, Drawing]) -> bool:
        is_drawn = "fit" in drawings and not drawings["fit"].omitted_equation
        return not (is_drawn and self._renderer.session.view(EQUATION_KEY, True))

    def _plots(
        self, report: Report, choices: ReportChoices, heights: dict[str, int]
    ) -> Steps[dict[str, Drawing]]:
        keys, drawings = _plots_for(report, choices.included(report.snapshot)), {}
        for done, key in enumerate(keys):
            if (key, heights[key]) not in self._drawings:
                yield done / (len(keys) + 1)
                self._drawings[key, heights[key]] = yield from self._draw(report, key, heights[key])
            if drawing := self._drawings[key, heights[key]]:
                drawings[key] = drawing
        return drawings

    def _draw(self, report: Report, key: str, height: int) -> Steps[Drawing | None]:
        if key in _CHECK_PLOTS:
            yield from self._renderer.compute(lambda: report.check_plots)
            if report.checks.why_no_residuals:
                return None
            plot = ExportablePlot("Checks", partial(_check_panels, report, _CHECK_PLOTS[key]))
        else:
            is_asked = partial(getattr, report, key)
            if key in _ASKED_PLOTS and not (yield from self._renderer.compute(is_asked)):
                return None
            plot = PLOTS[key]
        with suppress(NothingToDraw):
            return (yield from draw(self._renderer, plot, QSize(_WIDTH, height)))
        return None


def _check_panels(report: Report, part: slice, context: Context) -> QWidget:
    widget, checks = QWidget(), report.checks
    widget.setLayout(panels := row(spacing=16))
    for plot in report.check_plots[part]:
        if not plot.why_empty:
            panels.addWidget(panel := CheckPanel(context, plot), 1)
            panel.show_plot(plot, checks.rows, checks.rows[checks.outliers.positions])
    return widget


def _plots_for(report: Report, sections: list[str]) -> list[str]:
    result, design = report.result, report.result.problem.design
    validation = ["classes"] * can_classify(result)
    cells = result.problem.qr.rows * len(result.terms)
    is_quick = result.loss.is_quadratic or cells <= _MOST_PATH_CELLS
    if result.problem.penalty and result.problem.has_all_rows and is_quick:
        validation.append("penalty")
    # Comparing degrees is slow with many inputs, so it needs a polynomial model or a single input.
    degree = common_degree(design)
    if degree and (degree > 1 or len(design.terms.variables) == 1):
        validation.append("degrees")
    plots = {
        "figure": ["fit"],
        "checks": ["checks"],
        "influence": ["influence"],
        "predictions": _ASKED_PLOTS,
        "validation": validation,
        "method": ["loss", "landscape"] if report.snapshot.training_state else [],
    }
    return [key for section in sections for key in plots.get(section, [])]


def _figure(address: str, drawing: Drawing) -> Figure:
    return Figure(address, drawing.size.width(), drawing.size.height())


def _embedded(drawing: Drawing) -> str:
    size = drawing.size
    return data_address(SvgImage(drawing.svg("Plot").decode(), size.width(), size.height()))
