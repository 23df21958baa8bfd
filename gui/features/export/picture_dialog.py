"""The dialog that saves or copies any plot."""

from dataclasses import replace
from functools import partial

from PySide6.QtWidgets import QCheckBox, QDoubleSpinBox, QLineEdit, QSpinBox, QWidget

from gui.app.context import Context
from gui.app.preferences import preferences
from gui.app.worker import Steps
from gui.features.export import saving
from gui.features.export.dialog import ExportDialog
from gui.features.export.drawing import MAX_PIXELS, Drawing
from gui.features.export.preview import Preview
from gui.features.export.subjects import (
    MEDIA,
    PLOTS,
    ExportStyle,
    current_plot_key,
    offered_plots,
    picture_of,
    title_key,
)
from gui.widgets.basics import button, described
from gui.widgets.choices import choice

_FORMATS = {".png": "PNG picture", ".svg": "SVG drawing", ".pdf": "PDF drawing"}
_STYLE_SETTING = "export/medium"
# Version 0.2.0 stored these values in place of the keys.
_KEYS_IN_0_2 = {"Paper": "paper", "Light slides": "light_slides", "Dark slides": "dark_slides"}


def last_used_style() -> ExportStyle:
    """The style that was used last."""
    stored = str(preferences().value(_STYLE_SETTING))
    key = _KEYS_IN_0_2.get(stored, stored)
    return next((style for style in MEDIA if style.key == key), MEDIA[0])


class PictureDialog(ExportDialog):
    def __init__(self, context: Context, window: QWidget) -> None:
        super().__init__(context, window, "Export a picture")
        offered = offered_plots(context)
        self._plot = choice("Plot", ((each.label, key) for key, each in offered.items()))
        self._plot.setMaxVisibleItems(len(PLOTS))
        self._plot.setCurrentIndex(self._plot.findData(current_plot_key(context)))
        self._title = described(QLineEdit(placeholderText="None", maxLength=300), "Title")
        tip = "Paper has a white background and small text. Slides have large text."
        self._style = choice("Style", ((each.label, None) for each in MEDIA), tip)
        self._style.setCurrentIndex(MEDIA.index(last_used_style()))
        self._width, self._height = (
            described(QDoubleSpinBox(suffix=" cm", decimals=1, minimum=6, maximum=60), name)
            for name in ("Width", "Height")
        )
        tip = "PNG is made of pixels. SVG and PDF stay sharp at any size."
        self._format = choice("Format", ((name, key) for key, name in _FORMATS.items()), tip)
        tip = "Pixels per inch, for a PNG or the clipboard. Use 300 for print."
        self._dpi = described(QSpinBox(suffix=" dpi", minimum=48, maximum=1200), "Resolution", tip)
        self._dpi.setSingleStep(50)
        for field in (
            self._plot,
            self._title,
            self._style,
            self._width,
            self._height,
            self._format,
            self._dpi,
        ):
            self.form.addRow(field.accessibleName(), field)
        self._rings = described(QCheckBox("Circle the selected rows"), "Circle the selected rows")
        self.form.addRow(self._rings)
        self.form.setRowVisible(self._rings, bool(len(context.session.selection)))
        self.preview = Preview(context.look, context.session.worker, self._draw)
        self._copy_button = button("Copy", self._copy, "Put the picture on the clipboard.")
        self.arrange(self.preview, self._copy_button)

        self._style.activated.connect(self._apply_style)
        self._plot.activated.connect(self._show_title)
        self._title.textEdited.connect(self._keep_title)
        for changed in (
            self._plot.activated,
            self._title.textEdited,
            self._rings.toggled,
            self._width.valueChanged,
            self._height.valueChanged,
        ):
            changed.connect(self.preview.redraw)
        for changed in (self.preview.changed, self._format.activated, self._dpi.valueChanged):
            changed.connect(self._update_controls)
        self._show_title()
        self._apply_style()

    @property
    def _export_style(self) -> ExportStyle:
        return replace(
            MEDIA[self._style.currentIndex()],
            width=self._width.value(),
            height=self._height.value(),
        )

    def save(self) -> None:
        drawing, files, name = self.preview.drawing, self.context.files, self._plot.currentText()
        suffix = self._format.currentData()
        kinds = {suffix: _FORMATS[suffix]} | _FORMATS
        stem = f"{files.saver.stem} {name.lower()}"
        if drawing and (path := files.choose_destination("Export a picture", stem, kinds)):
            encoders = {
                ".png": partial(drawing.png, self._dpi.value()),
                ".svg": partial(drawing.svg, name),
                ".pdf": partial(drawing.pdf, name),
            }
            saving.save(self.context, path, encoders[path.suffix.lower()])
            self.accept()

    def accept(self) -> None:
        preferences().setValue(_STYLE_SETTING, self._export_style.key)
        super().accept()

    def _show_title(self) -> None:
        key = self._plot.currentData()
        self._title.setText(self.context.session.view(title_key(key), ""))
        self.form.setRowVisible(self._title, PLOTS[key].takes_title)

    def _keep_title(self, text: str) -> None:
        self.context.session.set_view(title_key(self._plot.currentData()), text)

    def _copy(self) -> None:
        if drawing := self.preview.drawing:
            saving.copy(self.context, drawing, self._dpi.value(), self._plot.currentText())
            self.accept()

    def _draw(self) -> Steps[Drawing]:
        key, rings = self._plot.currentData(), self._rings.isChecked()
        return picture_of(self.context, key, self._export_style, with_selection=rings)

    def _apply_style(self) -> None:
        style = MEDIA[self._style.currentIndex()]
        self._width.setValue(style.width)
        self._height.setValue(style.height)
        self._dpi.setValue(style.dpi)
        self.preview.redraw()

    def _update_controls(self) -> None:
        drawing, is_png = self.preview.drawing, self._format.currentData() == ".png"
        # The height of the working follows from its content.
        self._height.setEnabled(PLOTS[self._plot.currentData()].view is not None)
        self._dpi.setEnabled(is_png)
        fits = False
        if drawing:
            size = drawing.pixels_at(self._dpi.value())
            fits = size.width() * size.height() <= MAX_PIXELS
            pixels = f"{size.width():,} × {size.height():,} pixels" + " is too many." * (not fits)
            sharpness = pixels if is_png else "Sharp at any size."
            self.remark.setText(f"{sharpness}\n{drawing.remark}".strip())
        self.save_button.setEnabled(drawing is not None and (fits or not is_png))
        self._copy_button.setEnabled(fits)
