"""The report, with its plots: one file of HTML or PDF."""

from contextlib import suppress
from dataclasses import replace
from functools import partial

from PySide6.QtCore import QSize

from core.export.report import Figure, report_html
from core.model.result import Result
from core.model.selection.degrees import common_degree
from core.present.working.typeset import Picture, data_address
from gui.app.context import Context
from gui.app.view_keys import ANSWER_HIDDEN
from gui.app.worker import Steps
from gui.features.export.drawing import UNITS_PER_INCH, Drawing
from gui.features.export.studio import Studio
from gui.features.export.subjects import SUBJECTS, NothingToDraw, Subject, draw
from gui.features.export.typesetting import PAGE_MARGIN, Figures, Typeset, paper
from gui.views.fit.flat import RANGE_KEY
from gui.views.fit.view import FitView
from gui.views.working.page import page_style

KINDS = {".html": "Web page", ".pdf": "PDF document"}
# The page has the equation in its own words.
_SUBJECTS = SUBJECTS | {"fit": Subject("Fit", partial(FitView, with_equation=False))}
_WIDTH = 720
_HEIGHTS = {"fit": 380, "loss": 260, "landscape": 320, "degrees": 280, "checks": 500}


def report_of(context: Context, source: str | None, *, as_pdf: bool) -> Steps[bytes]:
    with Studio(context) as studio:
        # A report gives the whole picture and the answer, whatever the window has on show.
        for key, value in ((ANSWER_HIDDEN, False), (RANGE_KEY, {})):
            studio.session.set_view(key, value)
        frame = yield from studio.completed()
        # A view's choice makes no new frame, so the frame's own copy of them may be old.
        frame = replace(frame, document=replace(frame.document, view=studio.session.document.view))
        assert frame.result is not None
        keys = _plots_for(frame.result, descends=frame.training_state is not None)
        drawings = {}
        for done, key in enumerate(keys):
            yield done / (len(keys) + 2)
            with suppress(NothingToDraw):
                drawings[key] = yield from draw(
                    studio, _SUBJECTS[key], QSize(_WIDTH, _HEIGHTS[key])
                )
        yield len(keys) / (len(keys) + 2)
        theme, shared = studio.look.theme, Figures()
        style = page_style(theme, 0.9 if as_pdf else 1.05)
        place = shared.address if as_pdf else _embedded
        width = paper().sizePixels(UNITS_PER_INCH).width() - 2 * PAGE_MARGIN

        def write() -> str:
            figures = {
                key: Figure(place(drawing), drawing.size.width(), drawing.size.height())
                for key, drawing in drawings.items()
            }
            address = shared.address if as_pdf else data_address
            page_width = width if as_pdf else None
            return report_html(frame, source, figures, style, address, page_width=page_width)

        html = yield from studio.compute(write)
        if not as_pdf:
            return html.encode()
        yield (len(keys) + 1) / (len(keys) + 2)
        return (yield from Typeset(html, shared, studio.look, width).pdf(frame.document.title))


def _plots_for(result: Result, *, descends: bool) -> list[str]:
    design, keys = result.problem.design, ["fit", "checks"]
    if descends:
        keys += ["loss", "landscape"]
    # Comparing degrees takes long with many inputs, so it waits until powers are in question.
    degree = common_degree(design)
    if degree and (degree > 1 or len(design.terms.variables) == 1):
        keys.append("degrees")
    return keys


def _embedded(drawing: Drawing) -> str:
    size = drawing.size
    return data_address(Picture(drawing.svg("Plot").decode(), size.width(), size.height()))
