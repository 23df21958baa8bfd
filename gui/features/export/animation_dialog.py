"""The dialog that saves a run as an animated GIF."""

from functools import partial

from PySide6.QtWidgets import QCheckBox, QSpinBox, QWidget

from core.solvers.plan import THE_END
from gui.app.context import Context
from gui.app.worker import Steps
from gui.features.export import saving
from gui.features.export.animation import SIZE, AnimationOptions, frames_of, gif_of
from gui.features.export.dialog import ExportDialog
from gui.features.export.drawing import Drawing
from gui.features.export.preview import Preview
from gui.features.export.task import with_progress
from gui.widgets.basics import described
from gui.widgets.choices import choice

_WIDTHS = (640, 960, 1280, 1920)


class AnimationDialog(ExportDialog):
    def __init__(self, context: Context, window: QWidget) -> None:
        super().__init__(context, window, "Export an animation")
        player, defaults = context.player, AnimationOptions()
        extents = [("The whole run", None)]
        if player.step and not player.at_end:
            extents.append((f"Up to step {player.step:,}", None))
        self._last_steps = (THE_END, player.step)
        self._extent = choice("Steps", extents)
        # Default to the step at which a race was decided; later steps would compress the plot.
        self._extent.setCurrentIndex(len(extents) - 1 if player.race_report else 0)
        self._theme = choice("Colours", (("Light", "light"), ("Dark", "dark")))
        sizes = ((f"{wide} × {wide * SIZE.height() // SIZE.width()}", wide) for wide in _WIDTHS)
        self._width = choice("Size", sizes, "In pixels.")
        self._width.setCurrentIndex(_WIDTHS.index(defaults.width))
        tip = (
            "The length of the animation, not counting the pause at each end. A run with few "
            "steps is shorter."
        )
        self._seconds = described(QSpinBox(suffix=" s", minimum=2, maximum=20), "Motion", tip)
        self._seconds.setValue(defaults.seconds)
        tip = "Show the path of the descent on the loss landscape."
        self._landscape = described(QCheckBox("Loss landscape"), "Loss landscape", tip)
        for field in (self._extent, self._theme, self._width, self._seconds):
            self.form.addRow(field.accessibleName(), field)
        self.form.addRow("", self._landscape)
        self.preview = Preview(context.look, context.session.worker, self._last_frame)
        self.preview.changed.connect(self._show_remark)
        self.arrange(self.preview)
        for changed in (self._extent.activated, self._theme.activated, self._landscape.clicked):
            changed.connect(self.preview.redraw)
        self.preview.redraw()

    @property
    def _options(self) -> AnimationOptions:
        return AnimationOptions(
            self._theme.currentData(),
            self._width.currentData(),
            self._seconds.value(),
            self._landscape.isChecked(),
            self._last_steps[self._extent.currentIndex()],
        )

    def save(self) -> None:
        context, options, kinds = self.context, self._options, {".gif": "Animated GIF"}
        stem = f"{context.files.saver.stem} training"
        if path := context.files.choose_destination("Export an animation", stem, kinds):
            self.accept()
            with_progress(
                context,
                self.owner,
                "Drawing the frames…",
                frames_of(context, options),
                lambda frames: saving.save(context, path, partial(gif_of, frames, options)),
            )

    def _show_remark(self) -> None:
        remark = self.preview.drawing.remark if self.preview.drawing else ""
        self.remark.setText(f"The preview shows the last frame. {remark}".strip())

    def _last_frame(self) -> Steps[Drawing]:
        return (yield from frames_of(self.context, self._options, only_last=True))[0]
