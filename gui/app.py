"""Starts the window."""

import argparse
import sys

from PySide6.QtWidgets import QApplication

from core.cli.fit_options import document_from
from core.project.samples import SAMPLES
from gui.window import MainWindow


def run_window(args: argparse.Namespace) -> int:
    app = QApplication(sys.argv[:1])
    app.setApplicationName("Springline")
    app.setStyle("Fusion")
    window = MainWindow()
    window.session.open(SAMPLES[0].open())
    window.show()
    if args.file:
        window.context.files.open_path(args.file, lambda: document_from(args.file, args))
    window.context.files.started()
    return app.exec()
