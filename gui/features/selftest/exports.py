"""The self-test's exports. With `--pictures` they are kept in that folder, to be looked at."""

import contextlib
import io
import runpy
from dataclasses import replace
from pathlib import Path

import numpy as np
from PIL import Image

from core.data.writing import write_table
from core.export.script import script_rows, script_source
from core.present.tables.history import history_table
from core.project.sources.samples import SAMPLES
from core.solvers.plan import THE_END
from core.solvers.settings import Settings
from gui.features.export.animation import AnimationOptions, frames_of, gif_of
from gui.features.export.report import KINDS, report_of
from gui.features.export.subjects import MEDIA, picture_of
from gui.features.export.task import finish
from gui.features.selftest.trial import Trial, expect

_STEPS = 12


def export_pictures(trial: Trial) -> None:
    folder = _trained(trial)
    for key in ("fit", "loss", "bowl", "working"):
        drawing = finish(picture_of(trial.context, key, MEDIA[0]))
        forms = {"png": drawing.png(150), "svg": drawing.svg(key), "pdf": drawing.pdf(key)}
        for suffix, content in forms.items():
            (folder / f"{key}.{suffix}").write_bytes(content)
        with Image.open(folder / f"{key}.png") as image:
            expect(image.getcolors(16) is None, f"The picture of {key} is blank.")
        expect(b"<text" in forms["svg"] and b"/Font" in forms["pdf"], f"{key} has no words.")


def export_run(trial: Trial) -> None:
    folder, film, training_state = (
        _trained(trial),
        AnimationOptions(with_landscape=True),
        trial.session.snapshot.training_state,
    )
    (folder / "run.gif").write_bytes(gif_of(finish(frames_of(trial.context, film)), film))
    with Image.open(folder / "run.gif") as gif:
        expect(getattr(gif, "n_frames", 0) == _STEPS + 1, "The animation lacks frames.")
    assert training_state is not None
    write_table(history_table(training_state)[0], folder / "history.csv")


def export_reports(trial: Trial) -> None:
    folder = _trained(trial)
    for suffix, sign in zip(KINDS, (b"/Font", b"image/svg+xml"), strict=True):
        content = finish(report_of(trial.context, None, as_pdf=suffix == ".pdf"))
        (folder / f"report{suffix}").write_bytes(content)
        expect(sign in content, f"report{suffix} is incomplete.")


def export_script(trial: Trial) -> None:
    folder, result, training_state = (
        _trained(trial),
        trial.result,
        trial.session.snapshot.training_state,
    )
    write_table(script_rows(result.problem.design), folder / "data.csv")
    source = script_source(
        "numpy", result, training_state.plan if training_state else None, "data.csv"
    )
    (folder / "script.py").write_text(source, "utf-8")
    with contextlib.redirect_stdout(io.StringIO()):
        found = runpy.run_path(str(folder / "script.py"))["w"]
    expect(np.allclose(found, result.coefficients), "The script found other coefficients.")


def _trained(trial: Trial) -> Path:
    """Show a finished run, and say where its exports go."""
    trial.open(replace(SAMPLES[2].open(), settings=Settings("batch", epochs=_STEPS), step=THE_END))
    folder = (trial.pictures or trial.folder) / "exports"
    folder.mkdir(parents=True, exist_ok=True)
    return folder
