"""Where the pages of a PDF break."""

import shutil
import subprocess

import pytest
from PySide6.QtCore import QSize

from core.present.working.typeset import typeset
from gui.features.export.drawing import UNITS_PER_INCH, Drawing
from gui.features.export.typesetting import PAGE_MARGIN, Figures, PagedDocument, paper
from gui.widgets.look import Look

pytestmark = pytest.mark.skipif(not shutil.which("pdftotext"), reason="needs Poppler")


def first_page(figures, room, html):
    """The words of `html` that stay on a page which has `room` pixels left."""
    size = paper().sizePixels(UNITS_PER_INCH)
    filler = image(figures, typeset("x", 17, "#000000"), size.height() - 2 * PAGE_MARGIN - room)
    job = PagedDocument(
        filler + html, figures, Look("light", 1), size.width() - 2 * PAGE_MARGIN
    ).pdf("")
    with pytest.raises(StopIteration) as done:
        while True:
            next(job)
    command = ["pdftotext", "-l", "1", "-", "-"]
    return subprocess.check_output(command, input=done.value.value).decode()


def image(figures, figure, height):
    return f'<p><img src="{figures.address(figure)}" width="600" height="{height}"></p>'


@pytest.mark.parametrize(("room", "stays"), [(200, False), (450, True)])
def test_a_heading_stays_with_its_first_formula(room, stays):
    figures = Figures()
    formula = image(figures, typeset("X", 17, "#000000"), 220)
    html = f"<h2>Working</h2><h3>Matrices</h3><p>Names</p><p>Aside</p>{formula}"
    assert ("Working" in first_page(figures, room, html)) is stays


@pytest.mark.parametrize(("room", "stays"), [(300, False), (520, True)])
def test_a_plot_shrinks_a_little_rather_than_leave_half_a_page_empty(room, stays):
    figures = Figures()
    plot = image(figures, Drawing.record(QSize(600, 500), "#ffffff", lambda _: None), 500)
    words = first_page(figures, room, f"<h2>Checks</h2>{plot}<p>Caption</p>")
    assert ("Checks" in words, "Caption" in words) == (stays, stays)
