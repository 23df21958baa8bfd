"""The dialog that saves or copies any plot."""

from dataclasses import replace
from functools import partial

from PySide6.QtWidgets import QDoubleSpinBox, QSpinBox, QWidget

from gui.app.context import Context
from gui.app.preferences import preferences
from gui.app.worker import Steps
from gui.features.export import saving
from gui.features.export.dialog import ExportDialog
from gui.features.export.drawing import MOST_PIXELS, Drawing
from gui.features.export.preview import Preview
from gui.features.export.subjects import MEDIA, SUBJECTS, Medium, picture_of, subject_on_show
from gui.widgets.basics import button, described
from gui.widgets.choices import choice

_FORMATS = {".png": "PNG picture", ".svg": "SVG drawing", ".pdf": "PDF drawing"}
_MEDIUM = "export/medium"
# Version 0.2.0 stored these values in place of the keys.
_KEYS_IN_0_2 = {"Paper": "paper", "Light slides": "light_slides", "Dark slides": "dark_slides"}


def usual_medium() -> Medium:
    """The style that was used last."""
    stored = str(preferences().value(_MEDIUM))
    key = _KEYS_IN_0_2.get(stored, stored)
    return next((medium for medium in MEDIA if medium.key == key), MEDIA[0])


class PictureDialog(ExportDialog):
    def __init__(self, context: Context, window: QWidget) -> None:
        super().__init__(context, window, "Export a picture")
        self._subject = choice("Plot", ((each.label, key) for key, each in SUBJECTS.items()))
        self._subject.setMaxVisibleItems(len(SUBJECTS))
        self._subject.setCurrentIndex(self._subject.findData(subject_on_show(context)))
        tip = "Paper is white, with small type; slides have type that reads from the back row."
        self._style = choice("Style", ((each.label, None) for each in MEDIA), tip)
        self._style.setCurrentIndex(MEDIA.index(usual_medium()))
        self._width, self._height = (
            described(QDoubleSpinBox(suffix=" cm", decimals=1, minimum=6, maximum=60), name)
            for name in ("Width", "Height")
        )
        tip = "PNG is made of pixels. SVG and PDF stay sharp at any size."
        self._format = choice("Format", ((name, key) for key, name in _FORMATS.items()), tip)
        tip = "Pixels to the inch, in a PNG and on the clipboard; 300 suits print."
        self._dpi = described(QSpinBox(suffix=" dpi", minimum=48, maximum=1200), "Resolution", tip)
        self._dpi.setSingleStep(50)
        for field in (
            self._subject,
            self._style,
            self._width,
            self._height,
            self._format,
            self._dpi,
        ):
            self.form.addRow(field.accessibleName(), field)
        self.preview = Preview(context.look, context.session.worker, self._draw)
        self._copy_button = button("Copy", self._copy, "Put the picture on the clipboard.")
        self.arrange(self.preview, self._copy_button)

        self._style.activated.connect(self._restyle)
        for changed in (
            self._subject.activated,
            self._width.valueChanged,
            self._height.valueChanged,
        ):
            changed.connect(self.preview.redraw)
        for changed in (self.preview.changed, self._format.activated, self._dpi.valueChanged):
            changed.connect(self._describe)
        self._restyle()

    @property
    def _medium(self) -> Medium:
        return replace(
            MEDIA[self._style.currentIndex()],
            width=self._width.value(),
            height=self._height.value(),
        )

    def save(self) -> None:
        drawing, files, name = self.preview.drawing, self.context.files, self._subject.currentText()
        suffix = self._format.currentData()
        kinds = {suffix: _FORMATS[suffix]} | _FORMATS
        stem = f"{files.saver.stem} {name.lower()}"
        if drawing and (path := files.choose_destination("Export a picture", stem, kinds)):
            forms = {
                ".png": partial(drawing.png, self._dpi.value()),
                ".svg": partial(drawing.svg, name),
                ".pdf": partial(drawing.pdf, name),
            }
            saving.save(self.context, path, forms[path.suffix.lower()])
            self.accept()

    def accept(self) -> None:
        preferences().setValue(_MEDIUM, self._medium.key)
        super().accept()

    def _copy(self) -> None:
        if drawing := self.preview.drawing:
            saving.copy(self.context, drawing, self._dpi.value(), self._subject.currentText())
            self.accept()

    def _draw(self) -> Steps[Drawing]:
        return picture_of(self.context, self.owner, self._subject.currentData(), self._medium)

    def _restyle(self) -> None:
        medium = MEDIA[self._style.currentIndex()]
        self._width.setValue(medium.width)
        self._height.setValue(medium.height)
        self._dpi.setValue(medium.dpi)
        self.preview.redraw()

    def _describe(self) -> None:
        drawing, is_png = self.preview.drawing, self._format.currentData() == ".png"
        # The working is as high as it needs to be.
        self._height.setEnabled(SUBJECTS[self._subject.currentData()].view is not None)
        self._dpi.setEnabled(is_png)
        fits = False
        if drawing:
            size = drawing.pixels_at(self._dpi.value())
            fits = size.width() * size.height() <= MOST_PIXELS
            pixels = f"{size.width():,} × {size.height():,} pixels" + " is too many." * (not fits)
            self.remark.setText(pixels if is_png else "Sharp at any size.")
        self.save_button.setEnabled(drawing is not None and (fits or not is_png))
        self._copy_button.setEnabled(fits)
