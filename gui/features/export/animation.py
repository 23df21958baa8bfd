"""A training run as an animated GIF."""

import io
from collections.abc import Sequence
from dataclasses import dataclass

from PIL import Image
from PySide6.QtCore import QSize
from PySide6.QtWidgets import QWidget

from core.present.headline import loss_score
from core.present.plots.animation import animation_steps
from core.present.runs import position_text, run_label
from core.progress import report
from core.solvers.descent import TrainingState
from core.solvers.plan import THE_END
from core.wording import number
from gui.app.context import Context
from gui.app.worker import Steps
from gui.features.export.drawing import UNITS_PER_INCH, Drawing
from gui.features.export.offscreen import OffscreenRenderer
from gui.views.common.equation import Equation
from gui.views.descent.landscape import LandscapeView
from gui.views.descent.loss import LossView
from gui.views.fit.keys import EQUATION_KEY
from gui.views.fit.view import FitView
from gui.widgets.basics import ElidedLabel, column, row

SIZE = QSize(960, 540)
_ZOOM = 1.25
_FRAMES_PER_SECOND = 10
_FIRST_MILLISECONDS, _LAST_MILLISECONDS, _SLOWEST_MILLISECONDS = 800, 2500, 700


@dataclass(frozen=True)
class AnimationOptions:
    theme: str = "light"
    width: int = SIZE.width()
    seconds: int = 6
    with_landscape: bool = False
    last_step: int = THE_END


def frames_of(
    context: Context, options: AnimationOptions, *, only_last: bool = False
) -> Steps[list[Drawing]]:
    with OffscreenRenderer(
        context, options.theme, 1.0 if options.with_landscape else _ZOOM
    ) as renderer:
        end = (yield from renderer.go_to(options.last_step)).training_state
        assert end is not None
        steps = (
            [end.step] if only_last else animation_steps(end, options.seconds * _FRAMES_PER_SECOND)
        )
        caption = ElidedLabel(role="muted")
        widget = yield from _build_layout(renderer, caption, with_landscape=options.with_landscape)
        frames = []
        for done, step in enumerate(steps):
            yield done / len(steps)
            # Request `last_step` for the final frame, so that comparison runs reach their ends too.
            training_state = (
                yield from renderer.go_to(options.last_step if step == end.step else step)
            ).training_state
            assert training_state is not None
            caption.setText(_caption(training_state))
            frames.append((yield from renderer.draw(widget)))
        return frames


def _caption(training_state: TrainingState) -> str:
    score = loss_score(training_state.result)
    loss = f"{score.name} {number(score.value, steady=True)}"
    return f"{run_label(training_state.plan)}    {position_text(training_state)}    {loss}"


def _build_layout(
    renderer: OffscreenRenderer, caption: QWidget, *, with_landscape: bool
) -> Steps[QWidget]:
    context, gap = renderer.context, renderer.look.px(10)
    fit = FitView(context, with_equation=False)
    yield None
    side = column((LossView(context), 1), spacing=gap)
    if with_landscape:
        side.addWidget(LandscapeView(context), 1)
    yield None
    stretches = (2, 3) if renderer.session.is_race else (3, 2)
    plots = row((fit, stretches[0]), (side, stretches[1]), spacing=gap)
    session = renderer.session
    head = [Equation(session, renderer.look)] if session.view(EQUATION_KEY, True) else []
    return renderer.show_offscreen(column(*head, (plots, 1), caption), SIZE)


def _quantize(picture: Image.Image) -> Image.Image:
    reduced = picture.quantize(255, Image.Quantize.FASTOCTREE)
    # Restore the exact background colour: quantizing turns white into light grey.
    palette, background = reduced.getpalette() or [], 3 * reduced.tobytes()[0]
    palette[background : background + 3] = picture.crop((0, 0, 1, 1)).tobytes()
    reduced.putpalette(palette)
    return reduced


def gif_of(frames: Sequence[Drawing], options: AnimationOptions) -> bytes:
    def pixels(frame: Drawing) -> Image.Image:
        image = frame.image(UNITS_PER_INCH * options.width / SIZE.width())
        size = image.width(), image.height()
        return _quantize(Image.frombytes("RGB", size, bytes(image.constBits()), "raw", "BGRX"))

    pictures = []
    for done, frame in enumerate(frames):
        report("Exporting", done / len(frames))
        pictures.append(pixels(frame))
    frame_duration = min(round(100 * options.seconds / len(frames)) * 10, _SLOWEST_MILLISECONDS)
    durations = [_FIRST_MILLISECONDS, *[frame_duration] * (len(frames) - 1)]
    durations[-1] = _LAST_MILLISECONDS
    file = io.BytesIO()
    pictures[0].save(
        file, "GIF", save_all=True, append_images=pictures[1:], duration=durations, loop=0
    )
    return file.getvalue()
