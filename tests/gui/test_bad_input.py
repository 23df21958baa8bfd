"""Bad options, tables that cannot be fitted, and faults of Springline's own."""

import argparse

from PySide6.QtWidgets import QApplication, QMessageBox

from core.cli.fit_options import add_fit_options
from gui.app import show_first_document
from gui.faults import FaultReporter


def test_a_slip_in_an_option_is_named_and_the_file_still_opens(app, tmp_path):
    path = tmp_path / "line.csv"
    path.write_text("x,y\n0,1\n1,3\n2,5\n")
    parser = argparse.ArgumentParser()
    add_fit_options(parser)
    args = parser.parse_args(["--target", "why"], argparse.Namespace(file=path))
    show_first_document(app.window, args)
    app.settle()
    box = app.window.findChild(QMessageBox)
    assert box.text().startswith("There is no column “why”")
    assert app.session.table.names == ("x", "y")
    box.close()


def test_an_unexpected_fault_shows_details_to_copy_and_loses_nothing(app):
    table, reporter = app.session.table, FaultReporter(app.window)
    for _ in range(2):
        reporter.report(KeyError, KeyError("lost key"), None)
    app.settle()
    (box,) = app.window.findChildren(QMessageBox)
    app.click("Copy details", within=box)
    assert "KeyError: 'lost key'" in QApplication.clipboard().text()
    assert app.session.table is table
