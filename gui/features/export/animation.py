"""A training run as an animated GIF."""

import io
from collections.abc import Sequence
from dataclasses import dataclass

from PIL import Image
from PySide6.QtCore import QSize
from PySide6.QtWidgets import QWidget

from core.present.plots.animation import telling_steps
from core.present.round_off import without_rounding
from core.present.runs import position_text, run_label
from core.progress import report
from core.solvers.descent import TrainingState
from core.solvers.plan import THE_END
from core.wording import number
from gui.app.context import Context
from gui.app.worker import Steps
from gui.features.export.drawing import UNITS_PER_INCH, Drawing
from gui.features.export.studio import Studio
from gui.views.common.equation import Equation
from gui.views.descent.landscape import LandscapeView
from gui.views.descent.loss import LossView
from gui.views.fit.view import FitView
from gui.widgets.basics import ElidedLabel, column, row

SIZE = QSize(960, 540)
_ZOOM = 1.25
_FRAMES_PER_SECOND = 10
_FIRST_MILLISECONDS, _LAST_MILLISECONDS, _SLOWEST_MILLISECONDS = 800, 2500, 700


@dataclass(frozen=True)
class Film:
    theme: str = "light"
    width: int = SIZE.width()
    seconds: int = 6
    with_landscape: bool = False
    last_step: int = THE_END


def frames_of(context: Context, film: Film, *, only_last: bool = False) -> Steps[list[Drawing]]:
    with Studio(context, film.theme, 1.0 if film.with_landscape else _ZOOM) as studio:
        end = (yield from studio.go_to(film.last_step)).training_state
        assert end is not None
        steps = [end.step] if only_last else telling_steps(end, film.seconds * _FRAMES_PER_SECOND)
        caption = ElidedLabel(role="muted")
        sheet = yield from _stage(studio, caption, with_landscape=film.with_landscape)
        frames = []
        for done, step in enumerate(steps):
            yield done / len(steps)
            # At the last step itself, pinned and racing runs would not be at their ends.
            training_state = (
                yield from studio.go_to(film.last_step if step == end.step else step)
            ).training_state
            assert training_state is not None
            caption.setText(_caption(training_state))
            frames.append((yield from studio.draw(sheet)))
        return frames


def _caption(training_state: TrainingState) -> str:
    mse = number(
        without_rounding(training_state.result.mse, training_state.result.problem), steady=True
    )
    return f"{run_label(training_state.plan)}    {position_text(training_state)}    MSE {mse}"


def _stage(studio: Studio, caption: QWidget, *, with_landscape: bool) -> Steps[QWidget]:
    context, gap = studio.context, studio.look.px(10)
    fit = FitView(context, with_equation=False)
    yield None
    side = column((LossView(context), 1), spacing=gap)
    if with_landscape:
        side.addWidget(LandscapeView(context), 1)
    yield None
    shares = (2, 3) if studio.session.is_race else (3, 2)
    plots = row((fit, shares[0]), (side, shares[1]), spacing=gap)
    return studio.hang(column(Equation(studio.session, studio.look), (plots, 1), caption), SIZE)


def _in_few_colours(picture: Image.Image) -> Image.Image:
    reduced = picture.quantize(255, Image.Quantize.FASTOCTREE)
    # Averaged with its neighbours, white would show as a grey box on a white slide.
    palette, ground = reduced.getpalette() or [], 3 * reduced.tobytes()[0]
    palette[ground : ground + 3] = picture.crop((0, 0, 1, 1)).tobytes()
    reduced.putpalette(palette)
    return reduced


def gif_of(frames: Sequence[Drawing], film: Film) -> bytes:
    def pixels(frame: Drawing) -> Image.Image:
        image = frame.image(UNITS_PER_INCH * film.width / SIZE.width())
        size = image.width(), image.height()
        return _in_few_colours(
            Image.frombytes("RGB", size, bytes(image.constBits()), "raw", "BGRX")
        )

    pictures = []
    for done, frame in enumerate(frames):
        report("Exporting", done / len(frames))
        pictures.append(pixels(frame))
    pace = min(round(100 * film.seconds / len(frames)) * 10, _SLOWEST_MILLISECONDS)
    durations = [_FIRST_MILLISECONDS, *[pace] * (len(frames) - 1)]
    durations[-1] = _LAST_MILLISECONDS
    file = io.BytesIO()
    pictures[0].save(
        file, "GIF", save_all=True, append_images=pictures[1:], duration=durations, loop=0
    )
    return file.getvalue()
