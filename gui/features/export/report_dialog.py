"""The dialog that sets up, previews and saves a report."""

from dataclasses import replace
from functools import partial

from PySide6.QtCore import QSize, QTimer
from PySide6.QtWidgets import QCheckBox, QLineEdit, QWidget

from core.export.report.choices import PAPERS, SECTIONS, default_title
from core.wording import count
from gui.app.context import Context
from gui.app.preferences import preferences
from gui.features.export import saving
from gui.features.export.dialog import ExportDialog
from gui.features.export.report import (
    KINDS,
    ReportWriter,
    report_of,
    save_choices,
    saved_choices,
    with_current_view,
)
from gui.features.export.report_preview import PagePreview
from gui.features.export.task import with_progress
from gui.features.export.typesetting import PagedDocument, paper
from gui.widgets.basics import column, described
from gui.widgets.choices import choice

_AUTHOR_SETTING = "report/author"
_TYPING_MILLISECONDS = 250
_LONGEST_TEXT = 300


class ReportDialog(ExportDialog):
    def __init__(self, context: Context, window: QWidget) -> None:
        super().__init__(context, window, "Export a report")
        session = context.session
        self._source = session.source.name if session.source else None
        self._writer = ReportWriter(context, self._source)
        self._channel = session.worker.own_channel(self)
        self._choices = choices = saved_choices(session)
        author = session.view("report.author", str(preferences().value(_AUTHOR_SETTING, "")))
        self.title = described(QLineEdit(choices.title, maxLength=_LONGEST_TEXT), "Title")
        self.title.setMinimumWidth(context.look.px(250))
        self.title.setPlaceholderText(default_title(session.document))
        self.author = described(QLineEdit(author, maxLength=_LONGEST_TEXT), "Name")
        self.author.setPlaceholderText("Your name")
        self.sections: dict[str, QCheckBox] = {}
        snapshot = with_current_view(session.snapshot, session)
        included = choices.included(snapshot)
        for key, section in SECTIONS.items():
            if section.applies(snapshot):
                box = described(QCheckBox(section.label), section.label, section.tip)
                box.setChecked(key in included)
                box.toggled.connect(partial(self._include, key))
                self.sections[key] = box
        formats = [(f"PDF, {name}", key) for key, name in PAPERS.items()] + [(KINDS[".html"], "")]
        self.format = choice("Format", formats)
        self.format.setCurrentIndex(self.format.findData(paper(choices.paper).key().lower()))
        self.form.addRow("Title", self.title)
        self.form.addRow("Name", self.author)
        self.form.addRow("Include", column(*self.sections.values(), spacing=2))
        self.form.addRow("Format", self.format)
        self.preview = PagePreview(context.look)
        self.arrange(self.preview)
        self.resize(
            (window.size() - QSize(40, 40)).boundedTo(QSize(1020, 1040) * context.look.zoom)
        )

        self._pause = QTimer(self, singleShot=True, interval=_TYPING_MILLISECONDS)
        self._pause.timeout.connect(self._lay_out)
        for changed in (self.title.textChanged, self.author.textChanged, self.format.activated):
            changed.connect(self._take_choices)
        self._choices = replace(choices, author=author)
        self._lay_out()

    @property
    def is_current(self) -> bool:
        """Whether the preview shows the choices as they are now."""
        return not (self._pause.isActive() or self.context.session.worker.is_busy(self._channel))

    def save(self) -> None:
        context, files = self.context, self.context.files
        suffix = ".pdf" if self.format.currentData() else ".html"
        kinds = {suffix: KINDS[suffix]} | KINDS
        if path := files.choose_destination("Export a report", f"{files.saver.stem} report", kinds):
            preferences().setValue(_AUTHOR_SETTING, self._choices.author)
            save_choices(context.session, self._choices)
            self.accept()
            with_progress(
                context,
                self.owner,
                "Writing the report…",
                report_of(context, self._source, as_pdf=path.suffix.lower() == ".pdf"),
                lambda content: saving.save(context, path, lambda: content),
            )

    def done(self, outcome: int) -> None:
        self._pause.stop()
        self.context.session.worker.cancel(self._channel)
        self._writer.close()
        super().done(outcome)

    def _include(self, key: str, is_on: bool) -> None:
        self._choices = replace(self._choices, sections={**self._choices.sections, key: is_on})
        self._take_choices()

    def _take_choices(self) -> None:
        """Keep them at once, so that closing the dialog to fix the figure loses nothing."""
        size = self.format.currentData() or self._choices.paper
        title, author = self.title.text(), self.author.text()
        self._choices = replace(self._choices, title=title, author=author, paper=size)
        save_choices(self.context.session, self._choices)
        self._pause.start()

    def _lay_out(self) -> None:
        self.remark.setText("Updating the preview…")
        self.context.session.worker.submit(
            self._channel,
            self._writer.pages(self._choices),
            self._show,
            lambda error: self._show(None, str(error)),
            task=None,
        )

    def _show(self, pages: PagedDocument | None, message: str = "") -> None:
        self.preview.show_pages(pages, message)
        self.save_button.setEnabled(pages is not None)
        length = count(pages.page_count, "page") if pages else ""
        is_pdf = bool(self.format.currentData())
        self.remark.setText(
            length if is_pdf else "A web page has the same content, without page breaks."
        )
