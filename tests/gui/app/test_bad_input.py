"""Bad options, tables that cannot be fitted, and faults of Springline's own."""

import argparse

import pytest
from PySide6.QtGui import QPainter
from PySide6.QtWidgets import QApplication, QMessageBox

from core.cli.fit_options import add_fit_options
from core.errors import SpringlineError
from core.model.design.spec import ModelSpec
from gui.app.start import show_first_document
from gui.features.export.report import report_of
from gui.features.export.task import finish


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
    table, reporter = app.session.table, app.window.faults
    for _ in range(2):
        reporter.report(KeyError, KeyError("lost key"), None)
    app.settle()
    (box,) = app.window.findChildren(QMessageBox)
    app.click("Copy details", within=box)
    assert "KeyError: 'lost key'" in QApplication.clipboard().text()
    assert app.session.table is table


def test_a_report_of_a_fit_that_has_just_broken_is_refused(app):
    slices = report_of(app.context, None, as_pdf=False)
    app.session.edit("Roles", spec=ModelSpec())
    with pytest.raises(SpringlineError, match="no target"):
        finish(slices)


def test_a_long_name_does_not_hide_the_prediction(app, monkeypatch):
    app.open({"x": [0, 1, 2], "очень длинное имя " * 20: [1, 3, 5]})
    app.window.show_tab("predict")
    app.settle()
    answer, drawn = app.find("Prediction"), []
    monkeypatch.setattr(QPainter, "drawText", lambda *args: drawn.append(args[-1]))
    answer.grab()
    assert drawn[-1].endswith("≈ 3")
