"""Questions, excluded rows and other readings, through the real widgets."""

import json

import openpyxl
import pytest
from PySide6.QtCore import QPoint, Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication, QLabel, QPushButton

from core.data.table import RowUse
from core.model.design.spec import Input, ModelSpec
from core.project.sources.opening import open_document
from core.project.storage.project_file import save_project
from gui.widgets.dialogs import Answer

PRICES = "Weight,Price\n1,50¢\n2,$1.00\n3,$1.50\n4,$2.00\n"
MARKS = "Name,Hours,Score\nA,5,60\nB,8,72\nC,3,51\nD,9,80\nE,2,58\nAverage,5.4,64.2\nMax,9,80\n"


@pytest.fixture
def show(app, tmp_path):
    def show(content, name="data.csv"):
        path = tmp_path / name
        if isinstance(content, str | bytes):
            path.write_bytes(content.encode() if isinstance(content, str) else content)
        else:
            content.save(path)
        app.session.undo_stack.setClean()
        app.context.files.open_path(path)
        app.settle()

    return show


def answer(app, name):
    QTest.mouseClick(app.find(name, QPushButton), Qt.LeftButton)
    app.settle()


def test_a_question_stands_in_place_of_the_fit_until_it_is_answered(app, show):
    show(PRICES)
    assert app.session.snapshot.result is None and not app.window.tabs.isVisible()
    shown = [each.text() for each in app.find("In $", QPushButton).findChildren(QLabel)]
    assert shown[1:] == ["$1.00", "→", "1", "50¢", "→", "0.5"]
    answer(app, "In $")
    assert app.window.tabs.isVisible()
    assert app.coefficients == pytest.approx([0, 0.5], abs=1e-12)
    app.context.commands["undo"].trigger()
    app.settle()
    assert app.find("The question").isVisible() and app.session.snapshot.result is None


def test_a_question_waits_until_its_column_is_used_and_takes_the_keyboard(app, show):
    show("Day,x,y\n01/02/2024,1,2\n03/04/2024,2,5\n02/07/2024,4,7\n")
    assert app.session.snapshot.result and app.window.tabs.isVisible()
    app.session.edit("Roles", spec=ModelSpec("y", (Input("Day"),)))
    app.settle()
    app.find("Day first", QPushButton).setFocus()
    QTest.keyClick(QApplication.focusWidget(), Qt.Key_Space)
    app.settle()
    assert app.session.table["Day"].values.tolist() == [19754, 19816, 19906]
    assert app.session.snapshot.result and not app.player.is_playing


def test_an_answer_can_be_changed_in_a_reopened_project(app, show, tmp_path):
    show(PRICES)
    answer(app, "In $")
    save_project(app.session.document, tmp_path / "work.springline")
    app.open(open_document(tmp_path / "work.springline"))
    app.click("Change how the table was read")
    dialog = QApplication.activeModalWidget()
    for name in ("Choose again", "In ¢", "Apply"):
        app.click(name, dialog)
    app.settle()
    assert app.coefficients == pytest.approx([0, 50], abs=1e-9)


def test_a_doubtful_row_is_asked_about(app, show):
    show("Name,x,y\nA,1,2\nB,2,4\nC,4,8\nD,5,10\nAverage,3.7,9\n")
    answer(app, "Exclude from the fit")
    assert app.coefficients == pytest.approx([0, 2], abs=1e-12)


def test_a_summary_row_shows_its_reason_and_is_one_click_from_the_fit(app, show):
    show(MARKS)
    grid, used = app.find("Data table"), app.find("Rows used")
    assert used.text() == "5 of 7 rows used"
    assert app.window.fit_view.content.scatter.size == 5
    app.click("Show", app.window.data_panel)
    assert app.find("Excluded rows").text() == "Row 6 is the mean of other rows."
    app.click("Include")
    header = grid.row_header
    sign = QPoint(header.width() - 5, header.sectionViewportPosition(6) + 5)
    QTest.mouseClick(header.viewport(), Qt.LeftButton, pos=sign)
    app.settle()
    assert app.session.table.use_of(6) is RowUse.INCLUDED
    assert app.session.snapshot.problem.qr.rows == 7


@pytest.mark.parametrize(
    ("choice", "last"),
    [(Answer.OTHER, "E,2,58"), (Answer.ACCEPT, "Max,9,80,Yes: it is the maximum of other rows")],
)
def test_export_asks_about_excluded_rows(app, show, tmp_path, monkeypatch, choice, last):
    show(MARKS)
    monkeypatch.setattr("gui.features.files.controller.ask", lambda *_, **__: choice)
    monkeypatch.setattr(app.context.files, "choose_destination", lambda *_: tmp_path / "out.csv")
    app.context.commands["export_table"].trigger()
    app.settle()
    assert (tmp_path / "out.csv").read_text("utf-8-sig").splitlines()[-1] == last


def test_the_preview_shows_the_header_under_each_encoding(app, show):
    show("Вес;Рост\n1;2\n3;5\n4;9\n".encode("cp1251"))
    app.click("Change how the table was read")
    dialog = QApplication.activeModalWidget()
    app.choose("Encoding", "Cyrillic: Вес;Рост", dialog)
    app.click("Apply", dialog)
    app.settle()
    assert app.session.table.names == ("Вес", "Рост")


def test_hidden_rows_are_reported_and_a_cell_tells_what_it_said(app, show):
    book = openpyxl.Workbook()
    for row in (["x", "y"], [1, "2 p"], [2, 5], [4, 7]):
        book.active.append(row)
    book.active.row_dimensions[3].hidden = True
    show(book, "book.xlsx")
    assert (
        "has 1 hidden row (row 3 of the sheet)"
        in app.find("Change how the table was read").toolTip()
    )
    assert "2 p" in app.find("Data table").model().index(0, 1).data(Qt.ToolTipRole)


def test_each_shared_case_gives_its_fit_or_its_question(app, shared_data):
    for case in json.loads((shared_data / "cases" / "expected.json").read_text("utf-8")):
        app.session.undo_stack.setClean()
        app.context.files.open_path(shared_data / "cases" / case["file"])
        app.settle()
        app.session.edit(
            "Roles", spec=ModelSpec(case["target"], tuple(map(Input, case["features"])))
        )
        app.settle()
        if result := app.session.snapshot.result:
            assert result.problem.qr.rows == case["fit"]["rows_used"], case["file"]
            assert result.r2 == pytest.approx(case["fit"].get("r2", result.r2), rel=1e-7)
        else:
            assert case["or_ask_about"] in app.find("The question").text()
