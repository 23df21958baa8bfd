import subprocess
import sys
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from PySide6.QtCore import QPoint, Qt
from PySide6.QtWidgets import QApplication, QTableView

import core
from tests.editing import set_values
from tests.gui.labels import visible_text

random = np.random.default_rng(0)
ROWS = pd.DataFrame(random.normal(size=(20, 2)), columns=["x", "z"])
ROWS["y"] = 9 + ROWS.x + random.normal(size=20)


def show(app, data, **choices):
    app.open(data, **choices)
    view = app.window.show_tab("results")
    app.settle()
    return view


@pytest.fixture
def tab(app):
    view = show(app, {"Floor": range(5), "Price": [0.4, 0.7, 1.1, 1.4, 1.65]})
    yield view
    QApplication.clipboard().clear()


def cells(app, title):
    """What the table of this title shows, as {label: {heading: text}}."""
    model = app.find(title, QTableView).model()
    return {
        model.index(row, 0).data(): {
            model.headerData(place, Qt.Horizontal): model.index(row, place).data()
            for place in range(1, model.columnCount())
        }
        for row in range(model.rowCount())
    }


def test_the_apartments(app, tab):
    floor = cells(app, "Coefficients")["Floor"]
    assert list(floor.values()) == [
        "0.3200",
        "0.0141",
        "22.63",
        "0.0002",
        "0.2750",
        "0.3650",
        "0.997",
        "",
    ]
    assert cells(app, "Fit")["AIC"]["Value"] == "−13.44"
    assert cells(app, "Sequential ANOVA")["Floor"]["F"] == "512.00"
    assert "When “Floor” is 1 higher" in visible_text(tab)
    tip = app.find("Coefficients", QTableView).model().headerData(4, Qt.Horizontal, Qt.ToolTipRole)
    assert "chance" in tip


def test_robust_errors_are_labelled_and_undone(app, tab):
    show(app, ROWS)
    app.click("Robust errors")
    expected = core.fit(ROWS, robust_errors=True).std_errors[1]
    assert float(cells(app, "Coefficients")["x"]["Robust SE"]) == pytest.approx(expected, rel=5e-3)
    app.session.undo_stack.undo()
    app.settle()
    assert not tab.robust.isChecked()
    assert "Std. error" in cells(app, "Coefficients")["x"]


def test_copying(app, tab):
    show(app, ROWS.rename(columns={"x": "=1+1", "z": "<b>z</b>"}))
    assert "&lt;b&gt;z&lt;/b&gt;" in tab.meanings.sentences.text()
    app.click("Copy Coefficients")
    data = QApplication.clipboard().mimeData()
    lines = [line.split("\t") for line in data.text().splitlines()]
    assert [line[0] for line in lines] == ["Term", "Intercept", "'=1+1", "<b>z</b>"]
    assert [float(line[1]) for line in lines[1:]] == app.coefficients.tolist()
    assert "<table" in data.html()

    grid = app.find("Coefficients", QTableView)
    grid.setFocus()
    grid.setCurrentIndex(grid.model().index(1, 1))
    app.qtbot.keyClick(grid, Qt.Key_C, Qt.ControlModifier)
    assert float(QApplication.clipboard().text()) == app.coefficients[1]
    app.qtbot.keyClick(grid, Qt.Key_Down, Qt.ShiftModifier)
    app.qtbot.keyClick(grid, Qt.Key_C, Qt.ControlModifier)
    assert QApplication.clipboard().text().splitlines() == [
        "\t".join(line[:2]) for line in (lines[0], *lines[2:])
    ]


def test_a_pinned_model_follows_the_table(app, tab):
    show(app, ROWS)
    app.click("Pin this model")
    session = app.session
    session.edit(
        "Edit", set_values(session.table, 0, {"y": 30}), spec=session.document.spec.without("z")
    )
    app.settle()
    edited = ROWS.assign(y=ROWS.y.mask(ROWS.index == 0, 30))
    expected = [core.fit(edited, "y", inputs).goodness.aic for inputs in (["x", "z"], ["x"])]
    shown = cells(app, "Pinned and current fit")["AIC"]
    assert [float(shown["Pinned"]), float(shown["Current"])] == pytest.approx(expected, rel=1e-3)
    assert cells(app, "Pinned and current coefficients")["z"]["Current"] == ""
    assert "cannot be compared" not in visible_text(tab)

    session.edit("Clear", set_values(session.table, 1, {"z": np.nan}))
    app.settle()
    assert "The rows differ (19 and 20)" in visible_text(tab)
    app.click("Unpin")
    assert "Pinned" not in visible_text(tab)


def test_reasons_stand_in_for_numbers_that_do_not_hold(app, tab):
    show(app, ROWS, ridge=0.5)
    assert list(cells(app, "Coefficients")["x"]) == ["Estimate", "Std. coef.", "Plot"]
    assert "AIC" not in cells(app, "Fit")
    assert "are not valid with a ridge penalty" in visible_text(tab)
    show(app, ROWS.head(2))
    assert visible_text(tab).startswith("Too few rows")


def test_a_hidden_answer_stays_hidden(app, tab):
    app.click("Pin this model")
    app.session.set_view("answer_hidden", True)
    assert visible_text(tab).startswith("The answer is hidden")
    assert not tab.body.isVisible()
    app.session.adjust(settings=replace(app.session.document.settings, solver="batch"), step=1)
    app.settle()
    assert cells(app, "Coefficients")["Floor"]["Estimate"] != "0.3200"
    assert not any(secret in visible_text(tab) for secret in ("0.0012", "0.32"))
    assert not tab.comparison.tables[0].isVisible()


def test_numbers_from_before_the_answer_was_hidden_never_flash_up(app, tab):
    app.window.show_tab("fit")
    app.session.set_view("answer_hidden", True)
    app.session.adjust(guess=(0.0, 1.0))
    app.window.show_tab("results")
    assert not tab.body.isVisible()
    app.settle()
    assert cells(app, "Coefficients")["Floor"]["Estimate"] == "1.000"


def test_playback_ends_on_the_last_steps_numbers(app, tab):
    show(app, ROWS, solver="batch", epochs=4, learning_rate=0.1)
    app.player.play()
    app.qtbot.waitUntil(lambda: not app.player.is_playing, timeout=60_000)
    app.settle()
    assert app.session.snapshot.result.steps == 4
    assert [
        line.cells[0] for line in tab.tables["coefficients"].table.lines
    ] == app.coefficients.tolist()


def test_with_many_terms_the_sentences_follow_the_selected_line(app, tab):
    show(app, pd.DataFrame(np.random.default_rng(1).normal(size=(90, 60))).add_prefix("c"))
    grid = app.find("Coefficients", QTableView)
    assert "“c58”" not in visible_text(tab)
    grid.setFocus()
    app.qtbot.keyClick(grid, Qt.Key_Down)
    app.qtbot.keyClick(grid, Qt.Key_End, Qt.ControlModifier)
    assert "When “c58” is 1 higher" in visible_text(tab)


def test_the_tables_fit_the_smallest_window(app, tab):
    app.window.resize(1024, 768)
    show(app, ROWS.rename(columns={"x": "A long name " * 9}))
    app.qtbot.waitUntil(
        lambda: tab.tables["coefficients"].grid.horizontalScrollBar().maximum() == 0
    )
    assert app.window.width() == 1024


def test_a_table_too_wide_to_fit_shows_its_terms_in_full(app):
    tab = show(app, {"flipper_length": range(5), "y": [0.4, 0.7, 1.1, 1.4, 1.65]}, degree=2)
    grid = tab.tables["coefficients"].grid
    grid.setFixedWidth(220)
    app.settle()
    assert grid.horizontalScrollBar().isVisible()
    assert grid.columnWidth(0) > grid.fontMetrics().horizontalAdvance("flipper_length^2")


def test_a_copied_table_does_not_crash_the_exit():
    script = (
        "from PySide6.QtWidgets import QApplication\n"
        "from core.present.tables.base import Heading, ReportTable\n"
        "from gui.widgets.report_table import copy_table\n"
        "app = QApplication(['-', '-platform', 'offscreen'])\n"
        "copy_table(ReportTable('', (Heading('a'),), ()))\n"
    )
    subprocess.run([sys.executable, "-c", script], cwd=Path(__file__).parents[3], check=True)


def test_a_fit_that_is_not_the_best_says_so_above_everything(app):
    tab = app.window.show_tab("results")
    app.settle()
    assert not tab.caveat.isVisible()
    app.session.adjust(guess=(0.0, 3.0))
    app.settle()
    assert tab.caveat.isVisible() and "your guess, not the best fit" in tab.caveat.text.text()
    app.player.forward()
    app.settle()
    assert tab.caveat.text.text().startswith("This is not the best fit")
    assert not tab.area.isAncestorOf(tab.caveat)
    app.player.finish()
    app.settle()
    assert not tab.caveat.isVisible()


def test_terms_sort_by_mouse_and_keyboard(app, tab):
    show(app, ROWS)
    grid = app.find("Coefficients", QTableView)
    header, estimates = (
        grid.horizontalHeader(),
        dict(zip(("Intercept", "x", "z"), app.coefficients, strict=True)),
    )
    place = QPoint(header.sectionViewportPosition(1) + 9, 9)
    app.qtbot.mouseClick(header.viewport(), Qt.LeftButton, pos=place)
    assert list(cells(app, "Coefficients")) == sorted(estimates, key=estimates.get)
    app.qtbot.keyClick(grid, Qt.Key_Return)
    assert list(cells(app, "Coefficients")) == sorted(estimates, key=estimates.get)[::-1]
    app.click("Robust errors")
    assert list(cells(app, "Coefficients")) == sorted(estimates, key=estimates.get)[::-1]
    app.qtbot.keyClick(grid, Qt.Key_Return)
    assert list(cells(app, "Coefficients")) == list(estimates)


def test_a_long_table_moves_with_the_page_and_keeps_its_header(app, tab):
    frame = pd.DataFrame(np.random.default_rng(1).normal(size=(200, 120))).add_prefix("c")
    show(app, frame, target="c0", features=list(frame.columns[1:]))
    app.qtbot.waitUntil(lambda: tab.area.verticalScrollBar().maximum() > 4000)
    grid, page = app.find("Coefficients", QTableView), tab.area.viewport()
    assert not any(
        each.verticalScrollBar().maximum()
        for each in tab.findChildren(QTableView)
        if each.isVisible()
    )
    grid.setFocus()
    grid.setCurrentIndex(grid.model().index(0, 0))
    for _ in range(3):
        app.qtbot.keyClick(grid, Qt.Key_PageDown)
    assert 15 < grid.currentIndex().row() < 119
    cell = grid.viewport().mapTo(page, grid.visualRect(grid.currentIndex()).center())
    assert page.rect().contains(cell)
    assert grid.horizontalHeader().mapTo(page, QPoint()).y() == 0
    app.click("Whole model")
    assert not app.find("Fit", QTableView).visibleRegion().isEmpty()


def test_models_with_different_gaps_can_be_compared_on_their_common_rows(app, tab):
    gappy = ROWS.assign(z=ROWS.z.mask(ROWS.index < 3))
    show(app, gappy, target="y", features=["x", "z"])
    app.click("Pin this model")
    app.session.edit("Remove", spec=app.session.document.spec.without("z"))
    app.settle()
    table = app.session.table
    assert "AIC" not in cells(app, "Pinned and current fit")
    app.click("Compare on common rows")
    shown = cells(app, "Pinned and current fit")
    assert shown["Rows used"] == {"Pinned": "17", "Current": "17"}
    expected = core.fit(gappy, "y", ["x", "z"]).uncertainty.p_values[2]
    assert shown["p of the extra terms"]["Pinned"] == f"{expected:.4f}"
    assert app.session.table is table and cells(app, "Fit")["Rows used"]["Value"] == "20"
    app.click("Use all rows")
    assert "The rows differ (17 and 20)" in visible_text(tab)


def test_down_weighted_rows_can_be_selected(app, tab):
    show(app, ROWS.assign(y=ROWS.y.mask(ROWS.index == 6, 90)), loss="huber", huber_delta=10)
    assert list(cells(app, "Down-weighted rows")) == ["7"]
    app.click("Select the down-weighted rows")
    assert app.session.selection.tolist() == [6]


def test_a_logistic_fit_shows_odds_ratios(app, tab):
    show(app, ROWS.assign(y=np.where(ROWS.y > 9, "yes", "no")), target="y")
    shown = float(cells(app, "Odds ratios")["x"]["Odds ratio"])
    assert shown == pytest.approx(np.exp(app.coefficients[1]), rel=1e-3)
    assert "the odds that “y” is “yes” are multiplied by" in visible_text(tab)
    assert "Deviance" in cells(app, "Fit")
