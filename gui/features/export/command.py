"""The `springline report` command, which renders the report without showing a window."""

import argparse
import os
import sys
from dataclasses import fields, replace
from pathlib import Path

from core.cli.fit_options import add_fit_options, document_from
from core.cli.terminal import DIVERGED_EXIT_CODE, progress_bar
from core.data.atomic import refuse_overwriting
from core.errors import SpringlineError, WriteError
from core.export.report.choices import PAPERS, SECTIONS, ReportChoices
from core.model.estimate import Status
from core.project.analysis import Analysis, FitSnapshot
from core.solvers.plan import THE_END, Plan
from core.wording import quoted
from gui.app.system_libraries import how_to_install, missing_libraries


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.usage = "%(prog)s FILE -o REPORT [options]"
    parser.add_argument("file", type=Path, metavar="FILE", help="a data file or a project")
    parser.add_argument(
        "-o", "--output", type=Path, required=True, metavar="REPORT", help="an .html or .pdf file"
    )
    parser.add_argument("--title", help="the report's title (default: what was fitted)")
    parser.add_argument("--author", metavar="NAME", help="the name under the title")
    parser.add_argument(
        "--sections",
        type=_sections,
        metavar="LIST",
        help=f"all, or some of these with commas between them: {', '.join(SECTIONS)}",
    )
    parser.add_argument("--paper", type=str.lower, choices=PAPERS, help="the size of a PDF's pages")
    add_fit_options(parser)


def _sections(text: str) -> dict[str, bool]:
    keys = text.lower().replace(",", " ").split()
    if unknown := [key for key in keys if key not in (*SECTIONS, "all")]:
        raise argparse.ArgumentTypeError(
            f"there is no section {quoted(unknown[0])}; give all, or some of {', '.join(SECTIONS)}"
        )
    return {key: key in keys or "all" in keys for key in SECTIONS}


def run(args: argparse.Namespace) -> int:
    output: Path = args.output
    if output.suffix.lower() not in (".html", ".htm", ".pdf"):
        raise WriteError(f"{quoted(output.name)} must end in .html or .pdf.")
    refuse_overwriting(output, (args.file, args.validation_file))
    if missing := missing_libraries():
        raise SpringlineError(how_to_install(missing))

    from gui.features.export.saving import write_bytes

    with progress_bar():
        document = replace(document_from(args.file, args), step=THE_END, guess=None)
        snapshot = Analysis().snapshot(document)
    if snapshot.result is None:
        raise snapshot.error or SpringlineError("Nothing was fitted.")
    if snapshot.training_state:
        # Raises if the starting weights do not match the model. The window ignores them instead.
        _ = Plan(snapshot.training_state.plan.space, document.settings).start
    write_bytes(output, _report(snapshot, args, as_pdf=output.suffix.lower() == ".pdf"))
    if snapshot.result.status is Status.DIVERGED:
        print(f"springline: {snapshot.result.remarks[0]}", file=sys.stderr)
        return DIVERGED_EXIT_CODE
    return 0


def _report(snapshot: FitSnapshot, args: argparse.Namespace, *, as_pdf: bool) -> bytes:
    from PySide6.QtCore import QEvent
    from PySide6.QtWidgets import QApplication, QMainWindow

    from gui.app.application import make_application
    from gui.app.commands import Commands
    from gui.app.context import Context
    from gui.app.fonts import font_hint, scripts_without_font
    from gui.app.player import Player
    from gui.app.session import Session
    from gui.features.export.report import report_of, saved_choices
    from gui.features.export.task import finish
    from gui.features.files.controller import Files
    from gui.views.playback.commands import add_run_commands
    from gui.widgets.look import Look

    if QApplication.instance() is None:
        # On other systems only the native platform plugin has fonts, and it needs no display.
        if sys.platform == "linux":
            os.environ["QT_QPA_PLATFORM"] = "offscreen"
        make_application()
    if scripts := scripts_without_font(snapshot.document):
        print(font_hint(scripts), file=sys.stderr)
    window = QMainWindow()
    session, look = Session(window), Look(parent=window)
    session.document, session.snapshot = snapshot.document, snapshot
    commands = Commands(window, look)
    context = Context(session, look, Player(session), Files(window, session, commands), commands)
    add_run_commands(context)
    given = {each.name: getattr(args, each.name) for each in fields(ReportChoices)}
    given = {name: value for name, value in given.items() if value is not None}
    choices = replace(saved_choices(session), **given)
    try:
        return finish(report_of(context, args.file.name, as_pdf=as_pdf, choices=choices))
    finally:
        session.worker.close()
        window.deleteLater()
        QApplication.sendPostedEvents(None, QEvent.Type.DeferredDelete)
