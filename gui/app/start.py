"""Starts the window."""

import argparse
import gc
import os
import signal
import sys
from functools import partial
from importlib import import_module

from PySide6.QtCore import QTimer

from core.cli.fit_options import choices_from, document_from
from core.cli.read_options import read_options_from
from core.errors import ReadError, SpringlineError
from core.project.document import Document
from core.project.sources.opening import open_document
from core.project.sources.samples import SAMPLES, with_finished_descent
from core.solvers.settings import Settings
from gui.app.application import make_application
from gui.app.garbage import exempt_imports
from gui.app.window import MainWindow
from gui.widgets.dialogs import show_error

# Long enough for the first screen to be painted.
_PANDAS_DELAY_MILLISECONDS = 250


def run_window(args: argparse.Namespace) -> int:
    app = make_application()
    signal.signal(signal.SIGINT, signal.SIG_DFL)
    window = MainWindow()
    sys.excepthook = window.faults.report
    show_first_document(window, args)
    exempt_imports()
    gc.enable()
    QTimer.singleShot(_PANDAS_DELAY_MILLISECONDS, window, partial(_import_pandas, window))
    code = app.exec()
    if window.session.worker.is_busy():
        # A normal exit would wait for the cancelled job's thread.
        os._exit(code)
    return code


def _import_pandas(window: MainWindow) -> None:
    """In the background, so that the first action that needs it does not wait."""
    job = partial(import_module, "pandas")
    window.session.worker.submit("import", job, lambda _: None, task=None)


def show_first_document(window: MainWindow, args: argparse.Namespace) -> None:
    """Show a sample until the file has been read, or if it cannot be read."""
    sample = SAMPLES[0].open()
    try:
        sample = sample if args.file else _with_options(sample, args)
    except SpringlineError as error:
        show_error(window, str(error))
    if not args.file and args.solver is None and sample.settings == Settings():
        sample = with_finished_descent(sample)
    window.session.open(sample)
    window.show()
    if args.file:
        window.context.files.open_path(args.file, lambda: _read_with_options(window, args))
    window.context.files.started([*sys.orig_argv, *sys.argv, *filter(None, [args.file])])


def _with_options(sample: Document, args: argparse.Namespace) -> Document:
    choices = choices_from(args)
    return choices.tuned(choices.applied_to(sample))


def _read_with_options(window: MainWindow, args: argparse.Namespace) -> Document:
    """Read the file. If a model or solver option is invalid, open it without those options."""
    try:
        return document_from(args.file, args)
    except ReadError:
        raise
    except SpringlineError as error:
        document = open_document(args.file, read_options_from(args))
        window.session.worker.refused.emit(
            f"{error}\n\nThe file is opened without the model and solver options."
        )
        return document
