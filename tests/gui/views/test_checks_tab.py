from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose
from PySide6.QtCore import QPoint, QPointF, Qt
from PySide6.QtWidgets import QAbstractButton

import core
from gui.views.checks.view import ChecksTab

PHONES = Path(__file__).parents[2] / "core" / "model" / "outlier_data" / "phones.csv"
# Row 2 is skipped, so that rows and positions differ; row 10 is far off the line.
ROWS = pd.DataFrame({"x": np.arange(14.0), "y": np.arange(14) + np.sin(np.arange(14)) / 2})
ROWS.loc[1, "y"], ROWS.loc[9, "y"] = np.nan, 25


def show(app, data, **choices):
    app.open(data, **choices)
    view = app.window.show_tab("checks")
    app.settle()
    return view


@pytest.fixture
def tab(app):
    view = show(app, ROWS)
    app.qtbot.waitUntil(view.panels[0].canvas.isVisible)
    app.settle()
    return view


def place_of(panel, row):
    centre = panel.cloud.centres(panel.cloud.positions_of(np.array([row])))[0]
    return (QPointF(*centre) + panel.canvas.box.scenePos()).toPoint()


def test_the_plots_show_the_residuals_and_name_the_outlier(tab):
    used = ROWS.dropna()
    fitted = np.polyval(np.polyfit(used.x, used.y, 1), used.x)
    cloud = tab.panels[0].cloud
    assert_allclose([cloud.xs, cloud.ys], [fitted, used.y - fitted])
    for panel in tab.panels:
        assert panel.cloud.rows[panel.plot.labelled[0]] == 9
        assert panel.advice.isVisible()
        assert not panel.grab().isNull()


def test_the_selection_is_linked_both_ways(app, tab):
    for panel in tab.panels:
        app.session.select([])
        app.qtbot.mouseClick(panel.canvas.viewport(), Qt.LeftButton, pos=place_of(panel, 9))
        assert app.session.selection.tolist() == [9]
    app.session.select([1, 4])
    assert all(
        panel.cloud.rows[panel.cloud.selected_positions].tolist() == [4] for panel in tab.panels
    )


def test_dragging_a_box_selects_the_rows_in_it(app, tab):
    panel, margin = tab.panels[0], QPoint(4, 12)
    viewport, end = panel.canvas.viewport(), place_of(panel, 4) + margin
    app.qtbot.mousePress(viewport, Qt.LeftButton, pos=place_of(panel, 2) - margin)
    app.qtbot.mouseMove(viewport, end)
    app.qtbot.mouseRelease(viewport, Qt.LeftButton, pos=end)
    assert app.session.selection.tolist() == [2, 3, 4]


def test_excluding_a_row_and_taking_it_back(app, tab):
    assert not tab.exclude.isEnabled()
    app.click("Select extremes")
    assert 9 in app.session.selection
    app.session.select([9])
    app.click("Exclude 1 row")
    assert_allclose(app.coefficients, core.fit(ROWS.drop(9)).coefficients)
    assert 9 not in tab.panels[3].cloud.rows
    app.click("Include 1 row")
    assert 9 in tab.panels[3].cloud.rows


def test_a_table_that_cannot_be_edited_offers_no_exclusion(app, tab):
    app.session.open(replace(app.session.document, read_only=True))
    app.session.select([9])
    assert not tab.exclude.isEnabled()


def test_one_plot_can_fill_the_tab(app, tab):
    app.choose("Plots", "Normal Q-Q")
    assert [panel.isVisible() for panel in tab.panels] == [False, True, False, False]
    app.qtbot.waitUntil(lambda: tab.panels[1].width() > 0.9 * tab.width())


def test_a_plot_that_does_not_hold_says_why(app, tab):
    show(app, ROWS, ridge=1.0)
    assert [panel.canvas.isVisible() for panel in tab.panels] == [True, True, True, False]
    assert "ridge penalty" in tab.panels[3].advice.text()
    show(app, {"x": [1, 2, 3], "y": [2, 4, 6]})
    assert all("perfect" in panel.advice.text() for panel in tab.panels)
    app.click("Select extremes")
    assert not len(app.session.selection)
    app.session.set_view("answer_hidden", True)
    assert not tab.body.isVisible()


def test_many_rows_are_drawn_as_density(app, tab):
    show(app, pd.DataFrame(np.random.default_rng(0).normal(size=(60_000, 2)), columns=["x", "y"]))
    app.qtbot.waitUntil(lambda: all(panel.cloud.is_dense for panel in tab.panels), timeout=30_000)
    assert "60,000 rows drawn as density" in tab.notes.text()


def test_a_bare_copy_has_plots_only(app, tab, qtbot):
    bare = ChecksTab(replace(app.context, bare=True))
    qtbot.addWidget(bare)
    bare.show()
    app.settle()
    assert all(panel.canvas.isVisible() and not panel.advice.isVisible() for panel in bare.panels)
    assert not any(each.isVisible() for each in bare.findChildren(QAbstractButton))


def test_gross_outliers_are_counted_and_the_selection_is_named(app):
    rng = np.random.default_rng(0)
    x = rng.normal(size=2000)
    y = x + rng.normal(size=2000)
    y[[4, 1500]] += 12
    app.open({"x": x, "y": y})
    tab = app.window.show_tab("checks")
    app.qtbot.waitUntil(lambda: tab.content is not None)
    assert tab.panels[1].advice.text().startswith("2 rows lie over 6 SD from zero")
    app.click("Select extremes")
    assert "1,501" in app.find("Status").text()


def test_masked_outliers_are_named_and_a_robust_loss_is_offered(app):
    tab = show(app, pd.read_csv(PHONES), target="calls")
    assert "rows 15–21" in app.find("Outliers").text()
    assert all(panel.cloud.highlighted.tolist() == [*range(14, 21)] for panel in tab.panels)
    app.click("Select outliers")
    assert app.session.selection.tolist() == [*range(14, 21)]
    app.click("Use Huber loss")
    assert app.session.document.spec.loss == "huber"
    assert tab.panels[3].plot.title == "Row weights" and not tab.use_robust.isVisible()
    app.session.undo_stack.undo()
    app.click("Exclude 7 rows")
    assert "rows 15–21" not in tab.summary.text()


def test_a_yes_no_target_gets_its_own_plots(app):
    rng = np.random.default_rng(0)
    x = rng.normal(size=200)
    tab = show(app, {"x": x, "y": np.where(rng.logistic(size=200) < x, "yes", "no")}, target="y")
    assert [panel.plot.title for panel in tab.panels[::2]] == [
        "Binned residuals",
        "Deviance residuals",
    ]
    assert all(panel.canvas.isVisible() and not panel.grab().isNull() for panel in tab.panels)
    app.click("Select extremes")
    assert len(app.session.selection) >= 3
    app.choose("Plots", "Binned by an input")
    assert [panel.isVisible() for panel in tab.panels] == [False, True, False, False]
    show(app, ROWS)
    assert all(panel.isVisible() for panel in tab.panels)


def choose(app, box, text):
    box.setCurrentIndex(box.findText(text))
    box.activated.emit(box.currentIndex())
    app.settle()


def test_residuals_against_a_column_and_the_added_variable_plot(app):
    rows = ROWS.assign(z=np.cos(ROWS.x), kind=["a", "b"] * 7)
    tab = show(app, rows, target="y", features=["x", "z"])
    assert not tab.subject.isVisible()
    choose(app, tab.which, "Residuals by column")
    cloud, used = tab.chosen_panel.cloud, rows.dropna()
    assert_allclose(cloud.xs, used.index + 1)
    choose(app, tab.subject, "kind")
    assert tab.chosen_panel.plot.x_levels == ("a", "b")
    assert not tab.grab().isNull()
    choose(app, tab.which, "Added-variable plot")
    choose(app, tab.subject, "z")
    assert_allclose(cloud.xs, used.z - np.polyval(np.polyfit(used.x, used.z, 1), used.x))
    app.qtbot.mouseClick(tab.extremes, Qt.LeftButton)
    assert 9 in app.session.selection
    choose(app, tab.which, "All four plots")
    assert all(panel.isVisible() for panel in tab.panels)
    assert not tab.chosen_panel.isVisible()


def test_the_tests_are_summed_up_under_the_plots_and_lead_to_their_plots(app, tab):
    assert tab.verdict.text() == "Tests suggest: residuals not normal."
    app.qtbot.mouseClick(tab.see_tests, Qt.LeftButton)
    app.settle()
    items = tab.findings.items
    assert [key for key, item in items.items() if not item.isVisible()] == ["lack_of_fit"]
    assert items["shapiro_wilk"].numbers.text().endswith("p < 0.0001")
    app.qtbot.mouseClick(items["durbin_watson"].link, Qt.LeftButton)
    app.settle()
    assert tab.chosen_panel.isVisible()
    assert tab.chosen_panel.plot.title == "Residuals against row order"
