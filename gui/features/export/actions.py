"""The actions of the Export menu."""

from functools import partial

from PySide6.QtWidgets import QWidget

from core.data.table import Table
from core.data.writing import write_table
from core.errors import SpringlineError
from core.present.tables.history import history_table
from core.project.analysis import FitSnapshot
from gui.app.context import Context
from gui.app.worker import Steps
from gui.features.export import saving
from gui.features.export.offscreen import OffscreenRenderer
from gui.features.export.picture_dialog import PictureDialog, last_used_style
from gui.features.export.subjects import PLOTS, current_plot_key, picture_of
from gui.features.export.task import with_progress
from gui.features.files.questions import TABLE_KINDS


def export_picture(context: Context, window: QWidget) -> None:
    PictureDialog(context, window).open()


def copy_picture(context: Context, window: QWidget) -> None:
    key, style = current_plot_key(context), last_used_style()
    copy = partial(saving.copy, context, dpi=style.dpi, name=PLOTS[key].label)
    with_progress(context, window, "Drawing…", picture_of(context, key, style), copy)


def export_animation(context: Context, window: QWidget) -> None:
    from gui.features.export.animation_dialog import AnimationDialog

    _require_run(context)
    AnimationDialog(context, window).open()


def export_history(context: Context, window: QWidget) -> None:
    _require_run(context)
    files = context.files
    path = files.choose_destination(
        "Export the history", f"{files.saver.stem} history", TABLE_KINDS
    )
    if path is None:
        return

    def gather() -> Steps[tuple[Table, str]]:
        with OffscreenRenderer(context) as renderer:
            training_state = (yield from renderer.completed()).training_state
            assert training_state is not None
            table, thinned = yield from renderer.compute(partial(history_table, training_state))
        return table, thinned or f"The file contains steps 0 to {training_state.step:,}."

    def save(history: tuple[Table, str]) -> None:
        table, remark = history
        files.saver.export(path, partial(write_table, table, path), remark)

    with_progress(context, window, "Gathering the steps…", gather(), save)


def export_report(context: Context, window: QWidget) -> None:
    from gui.features.export.report_dialog import ReportDialog

    _require_fit(context)
    ReportDialog(context, window).open()


def export_script(context: Context, window: QWidget) -> None:
    from core.export.script import why_not
    from gui.features.export.script_dialog import ScriptDialog

    _require_fit(context)
    result = context.session.snapshot.result
    if result and (reason := why_not("numpy", result, None)):
        raise SpringlineError(reason)

    def completed() -> Steps[FitSnapshot]:
        with OffscreenRenderer(context) as renderer:
            return (yield from renderer.completed())

    with_progress(
        context,
        window,
        "Training…",
        completed(),
        lambda snapshot: ScriptDialog(context, window, snapshot).open(),
    )


def _require_fit(context: Context) -> None:
    if (snapshot := context.session.snapshot).result is None:
        raise SpringlineError(f"There is no fit to export. {snapshot.error or ''}".strip())


def _require_run(context: Context) -> None:
    _require_fit(context)
    if context.player.training_state is None:
        raise SpringlineError("There is no training run yet. Press Run, then export it.")
