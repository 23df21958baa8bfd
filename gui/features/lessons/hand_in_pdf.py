"""The PDF of a hand-in: each step's text and answer, and the picture when it was answered."""

import re
from datetime import datetime
from html import escape

from PySide6.QtCore import QSize

from core.present.markup import MarkupWriter
from core.project.document import Document
from core.project.lessons.goals import goal_sentence
from core.project.lessons.model import Answer, Control, QuestionKind, Step
from gui.app.context import Context
from gui.app.view_keys import FIT_TAB, TAB
from gui.app.worker import Steps
from gui.features.export.drawing import Drawing
from gui.features.export.offscreen import OffscreenRenderer
from gui.features.export.typesetting import Figures, PagedDocument, text_width
from gui.features.lessons import TabBuilder
from gui.views.common.typeset import page_style
from gui.views.descent.landscape import LandscapeView
from gui.views.descent.loss import LossView
from gui.widgets.basics import column, row
from gui.widgets.look import Theme

_TEXT_SIZE = 13
# A step's heading, text and answer stay on the page of its picture.
_WHOLE_STEP = re.compile("h+[tb]{0,12}p|h*.")
# A view is drawn at about the window's size, then scaled to the page.
_PICTURE = QSize(920, 420)
_TALL_PICTURE = QSize(1040, 500)


def hand_in_pdf(context: Context, document: Document, build_tab: TabBuilder) -> Steps[bytes]:
    lesson, progress, figures = document.lesson, document.progress, Figures()
    assert lesson is not None
    width = text_width()
    pictures = dict[str, str]()
    for step in lesson.steps:
        if state := progress.answer_to(step).state:
            drawing = yield from _picture(context, step, state, build_tab)
            height = round(width * drawing.size.height() / drawing.size.width())
            pictures[step.id] = (
                f'<p style="margin: 8px 0 0 0"><img src="{figures.address(drawing)}" '
                f'width="{width}" height="{height}"></p>'
            ) + "".join(f"<p>{escape(line)}</p>" for line in drawing.omitted_equation.splitlines())
    with OffscreenRenderer(context) as renderer:
        theme = renderer.look.theme
        writer = MarkupWriter(page_style(theme), _TEXT_SIZE, width, figures.address)

        def html() -> str:
            when = datetime.now().astimezone().strftime("%Y-%m-%d %H:%M")
            parts = [
                f'<p style="margin: 0; font-size: 24px"><b>{escape(lesson.title)}</b></p>',
                f'<p style="margin: 4px 0 0 0; font-size: 16px">{escape(progress.student)}</p>',
                f'<p style="margin: 2px 0 0 0; color: {theme.muted}">Handed in on {when}</p>',
            ]
            for number, step in enumerate(lesson.steps, 1):
                parts += [
                    f'<p style="margin: 22px 0 5px 0; font-size: 15px; font-weight: 600; '
                    f'color: {theme.accent}">Step {number} of {len(lesson.steps)}</p>',
                    writer.html(step.text),
                    _question(writer, theme, step, progress.answer_to(step)),
                    pictures.get(step.id, f'<p style="color: {theme.muted}">Not opened.</p>'),
                ]
            return "".join(parts)

        text = yield from renderer.compute(html)
        pages = PagedDocument(text, figures, renderer.look, width, together=_WHOLE_STEP)
        return (yield from pages.pdf(f"{lesson.title} – {progress.student}"))


def _question(writer: MarkupWriter, theme: Theme, step: Step, answer: Answer) -> str:
    if (question := step.question) is None:
        return ""
    prompt, given = question.prompt, escape(answer.text.strip()).replace("\n", "<br>")
    if question.kind is QuestionKind.GOAL:
        prompt = prompt or goal_sentence(question)
        given = f"Reached. {given}" if answer.is_final else "Not reached."
    elif question.kind is QuestionKind.CHOICE:
        given = writer.inline(answer.text)
    given = given or "<i>Not answered.</i>"
    return (
        f'<table width="100%" cellspacing="0" cellpadding="9" bgcolor="{theme.hover}" '
        f'style="margin-top: 8px"><tr><td><div style="font-weight: 600">{writer.html(prompt)}</div>'
        f'<p style="margin: 5px 0 0 0"><font color="{theme.muted}">Answer:</font> {given}</p>'
        "</td></tr></table>"
    )


def _picture(context: Context, step: Step, state: Document, build: TabBuilder) -> Steps[Drawing]:
    with OffscreenRenderer(context) as renderer:
        renderer.session.open(state)
        yield from renderer.wait_until_idle()
        tab = renderer.session.view(TAB, FIT_TAB)
        layout = row((build(tab, renderer.context), 2), spacing=16)
        beside = {Control.LOSS: LossView, Control.LANDSCAPE: LandscapeView}
        if plots := [view for control, view in beside.items() if control in step.controls]:
            layout.addLayout(column(*((view(renderer.context), 1) for view in plots)), 1)
        yield None
        is_tall = tab != FIT_TAB or len(plots) > 1
        widget = renderer.show_offscreen(layout, _TALL_PICTURE if is_tall else _PICTURE)
        return (yield from renderer.draw(widget))
