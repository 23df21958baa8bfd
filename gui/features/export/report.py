"""The report, with its plots: one file of HTML or PDF."""

from contextlib import suppress
from dataclasses import replace
from functools import partial

from PySide6.QtCore import QSize

from core.export.report import Figure, report_html
from core.model.result import Result
from core.model.selection.classification import THRESHOLD
from core.model.selection.degrees import common_degree
from core.present.tables.results import can_classify
from core.present.working.typeset import Picture, data_address
from gui.app.context import Context
from gui.app.view_keys import ANSWER_HIDDEN
from gui.app.worker import Steps
from gui.features.export.drawing import UNITS_PER_INCH, Drawing
from gui.features.export.offscreen import OffscreenRenderer
from gui.features.export.subjects import PLOTS, ExportablePlot, NothingToDraw, draw
from gui.features.export.typesetting import PAGE_MARGIN, Figures, PagedDocument, paper
from gui.views.fit.keys import RANGE_KEY
from gui.views.fit.view import FitView
from gui.views.validate.classes import ROWS_KEY, THRESHOLD_KEY, ClassesPanel
from gui.views.validate.penalty import PenaltyPanel
from gui.views.working.page import page_style

KINDS = {".html": "Web page", ".pdf": "PDF document"}
# The report shows the equation as text, so the plot omits it.
_PLOTS = PLOTS | {
    "fit": ExportablePlot("Fit", partial(FitView, with_equation=False)),
    "classes": ExportablePlot("ROC curve and calibration", ClassesPanel),
    "penalty": ExportablePlot("Coefficient paths", PenaltyPanel),
}
_WIDTH = 720
_HEIGHTS = {"fit": 380, "loss": 260, "landscape": 320, "degrees": 280, "checks": 500}
_HEIGHTS |= {"classes": 320, "penalty": 320}
# Beyond this many numbers, refitting the rows at every λ would hold up the report.
_MOST_PATH_CELLS = 1_000_000


def report_of(context: Context, source: str | None, *, as_pdf: bool) -> Steps[bytes]:
    with OffscreenRenderer(context) as renderer:
        # A report shows the full range and the answer, whatever the window shows.
        for key, value in ((ANSWER_HIDDEN, False), (RANGE_KEY, {})):
            renderer.session.set_view(key, value)
        snapshot = yield from renderer.completed()
        # Changing a view key makes no new snapshot, so the snapshot's view keys may be old.
        snapshot = replace(
            snapshot, document=snapshot.document.with_view_of(renderer.session.document)
        )
        assert snapshot.result is not None
        # The ROC curve judges the same rows as the confusion matrix above it.
        rows = "validation" if snapshot.result.problem.validation else "training"
        renderer.session.set_view(ROWS_KEY, rows)
        threshold = renderer.session.view(THRESHOLD_KEY, THRESHOLD)
        threshold = threshold if 0 <= threshold <= 1 else THRESHOLD
        keys = _plots_for(snapshot.result, descends=snapshot.training_state is not None)
        drawings = {}
        for done, key in enumerate(keys):
            yield done / (len(keys) + 2)
            with suppress(NothingToDraw):
                drawings[key] = yield from draw(renderer, _PLOTS[key], QSize(_WIDTH, _HEIGHTS[key]))
        yield len(keys) / (len(keys) + 2)
        theme, resources = renderer.look.theme, Figures()
        style = page_style(theme, 0.9 if as_pdf else 1.05)
        plot_address = resources.address if as_pdf else _embedded
        width = paper().sizePixels(UNITS_PER_INCH).width() - 2 * PAGE_MARGIN

        def write() -> str:
            figures = {
                key: Figure(plot_address(drawing), drawing.size.width(), drawing.size.height())
                for key, drawing in drawings.items()
            }
            address = resources.address if as_pdf else data_address
            page_width = width if as_pdf else None
            return report_html(
                snapshot,
                source,
                figures,
                style,
                address,
                page_width=page_width,
                threshold=threshold,
            )

        html = yield from renderer.compute(write)
        if not as_pdf:
            return html.encode()
        yield (len(keys) + 1) / (len(keys) + 2)
        return (
            yield from PagedDocument(html, resources, renderer.look, width).pdf(
                snapshot.document.title
            )
        )


def _plots_for(result: Result, *, descends: bool) -> list[str]:
    design, keys = result.problem.design, ["fit", "checks"]
    if descends:
        keys += ["loss", "landscape"]
    if can_classify(result):
        keys.append("classes")
    cells = result.problem.qr.rows * len(result.terms)
    is_quick = result.loss.is_quadratic or cells <= _MOST_PATH_CELLS
    if result.problem.penalty and result.problem.has_all_rows and is_quick:
        keys.append("penalty")
    # Comparing degrees is slow with many inputs, so it needs a polynomial model or a single input.
    degree = common_degree(design)
    if degree and (degree > 1 or len(design.terms.variables) == 1):
        keys.append("degrees")
    return keys


def _embedded(drawing: Drawing) -> str:
    size = drawing.size
    return data_address(Picture(drawing.svg("Plot").decode(), size.width(), size.height()))
