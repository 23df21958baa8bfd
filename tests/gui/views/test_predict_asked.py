from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QLineEdit

import core
from core.present.asked import calibration_asked, forecast_asked
from core.project.storage.project_file import save_project
from gui.views.predict.asked import PeriodsPage
from gui.widgets.menus import close_menus

FOLDER = Path(__file__).parents[2] / "core/model/r_time"
SALES = pd.read_csv(FOLDER / "sales.csv", parse_dates=["Date"])
STANDARDS, DECAY = (pd.read_csv(FOLDER / f"{name}.csv") for name in ("standards", "decay"))


def page(app, name):
    tab = app.window.show_tab("predict")
    app.settle()
    app.click(name, tab)
    app.settle()
    return tab.asked["periods" if name == "Next periods" else "calibration"]


def column(view, place):
    return [line.cells[place] for line in view.table.table.lines]


def retype(app, field, text):
    field.setFocus()
    field.selectAll()
    app.qtbot.keyClicks(field, text)
    app.settle()


def test_a_season_is_one_click_and_one_undo_step(app):
    app.open(SALES)
    app.pick("Input Date", "Season: month of the year")
    assert app.coefficients == pytest.approx(core.fit(SALES, season="month").coefficients)
    assert len(app.window.fit_view.plot.marks.curves) == 1
    app.pick("Input Date", "Season: quarter of the year")
    assert app.session.document.spec.features == ("Date", "Quarter")
    app.pick("Input Date", "Season: quarter of the year")
    assert app.session.document.spec.features == ("Date",)
    assert app.session.undo_stack.count() == 3
    app.session.undo_stack.setIndex(0)
    assert app.session.table.names == ("Date", "Sales")


def test_too_short_a_series_says_why_it_has_no_season(app):
    app.open(SALES[:15])
    entry = app.entry(app.open_menu("Input Date"), "Season: month of the year")
    assert not entry.isEnabled()
    assert "two years" in entry.toolTip()
    close_menus(app.window.model_bar)


def test_the_forecast_is_drawn_tabled_saved_and_reported(app, tmp_path):
    app.open(SALES, season=True)
    result = app.session.snapshot.result
    app.window.show_tab("predict")
    app.settle()
    assert forecast_asked(result, app.session.document.view, 0.95) is None
    view = page(app, "Next periods")
    assert view.periods.value() == 12
    retype(app, view.periods, "5")
    app.choose("Level", "80%")
    expected = core.forecast(result, 5, 0.8)
    assert column(view, 0) == pytest.approx(list(expected.prediction))
    assert column(view, 1) == pytest.approx(list(expected.prediction_low))
    picture = view.plot.marks.picture
    assert picture.band[2] == pytest.approx(list(expected.prediction_high))
    assert picture.curve[1] == pytest.approx(list(core.predict(result, SALES).prediction))
    assert "seasonal pattern" in app.find("Assumption").text()
    assert forecast_asked(result, app.session.document.view, 0.8) == view.table.table
    save_project(app.session.document, tmp_path / "sales.springline")
    app.open(STANDARDS)
    app.context.files.open_path(tmp_path / "sales.springline")
    app.window.show_tab("predict")
    app.settle()
    assert view.isVisible()
    assert column(view, 0) == pytest.approx(list(expected.prediction))
    app.qtbot.addWidget(bare := PeriodsPage(replace(app.context, bare=True)))
    bare.show()
    app.settle()
    assert bare.plot.isVisible() and not bare.table.isVisible()


def test_another_input_is_held_at_a_value_that_can_be_typed(app):
    app.open(SALES.assign(Price=np.arange(60) % 7), target="Sales", features=["Date", "Price"])
    view = page(app, "Next periods")
    assert "“Price” is 3 throughout" in app.find("Assumption").text()
    retype(app, app.find("Price", QLineEdit, view), "4.50")
    expected = core.forecast(app.session.snapshot.result, at={"Price": 4.5})
    assert column(view, 0) == pytest.approx(list(expected.prediction))
    assert app.find("Price", QLineEdit, view).text() == "4.50"
    app.pick("Input Date", "Remove")
    assert "needs time" in app.find("Forecast notice").text()
    assert not view.plot.isVisible()


def test_a_model_without_time_offers_no_forecast(app):
    app.open(STANDARDS, target="y")
    tab = app.window.show_tab("predict")
    app.settle()
    assert [b.text() for b in tab._modes.buttons() if b.isVisible()] == [
        "One row",
        "Many rows",
        "Read x from y",
    ]


def test_samples_are_typed_and_read(app):
    app.open(STANDARDS, target="y")
    view = page(app, "Read x from y")
    retype(app, view.samples, "River")
    assert "“River” is not a number" in app.find("Calibration notice").text()
    assert view.plot.isVisible()
    app.qtbot.keyClicks(view.samples, ": 0.51 0.53")
    app.qtbot.keyClick(view.samples, Qt.Key_Return)
    app.qtbot.keyClicks(view.samples, "1.5")
    app.settle()
    result = app.session.snapshot.result
    expected = core.calibrate(result, [[0.51, 0.53], 1.5])
    assert [line.label for line in view.table.table.lines] == ["River", "Sample 2 !"]
    for place, name in enumerate(["estimate", "low", "high", "std_error"], 2):
        assert column(view, place) == pytest.approx(list(expected[name]))
    assert view.plot.marks.picture.readings[0] == pytest.approx(list(expected.estimate))
    assert calibration_asked(result, app.session.document.view, 0.95) == view.table.table


def test_an_uncertainty_column_is_offered_as_weights_and_follows_a_logarithm(app):
    app.open(DECAY)
    app.click("Weight by 1/σ²")
    assert app.coefficients == pytest.approx(
        np.polyfit(DECAY.t, DECAY.y, 1, w=1 / DECAY.y_err)[::-1]
    )
    assert not app.window.model_bar.offer.isVisible()
    app.pick("Target", "Logarithm: ln(y)")
    app.click("Correct the weights")
    expected = np.polyfit(DECAY.t, np.log(DECAY.y), 1, w=DECAY.y / DECAY.y_err)[::-1]
    assert app.coefficients == pytest.approx(expected)
    assert "y ≈ 912 · e^(−0.04552 · t)" in app.window.fit_view.equation.text
    results = app.window.show_tab("results")
    app.settle()
    assert results.tables["natural_form"].isVisible()


def test_any_column_can_be_the_uncertainty(app):
    app.open(STANDARDS.rename(columns={"y_sd": "k"}), target="y", features=["x", "k"])
    app.pick("Loss", "Weights from an uncertainty", "k")
    expected = np.polyfit(STANDARDS.x, STANDARDS.y, 1, w=1 / STANDARDS.y_sd)[::-1]
    assert app.coefficients == pytest.approx(expected)
    assert app.window.fit_view.content.error_bars.name == "± k"


def saved(app, monkeypatch, view, name, path):
    monkeypatch.setattr(app.context.files, "choose_destination", lambda *_: path)
    app.click(name, view)
    app.settle()
    return pd.read_csv(path)


def test_a_forecast_is_saved(app, monkeypatch, tmp_path):
    app.open(SALES)
    table = saved(
        app, monkeypatch, page(app, "Next periods"), "Save the forecast", tmp_path / "a.csv"
    )
    expected = core.forecast(app.session.snapshot.result)
    assert list(table.iloc[:, 1]) == pytest.approx(list(expected.prediction))


def test_the_tables_own_unknowns_are_read_drawn_and_saved(app, monkeypatch, tmp_path):
    unknowns = pd.DataFrame({"ID": ["River", "River", "Well"], "y": [0.51, 0.53, 0.27]})
    app.open(pd.concat([STANDARDS, unknowns], ignore_index=True), target="y", features=["x"])
    view = page(app, "Read x from y")
    expected = core.calibrate(core.fit(STANDARDS, "y", ["x"]), [[0.51, 0.53], 0.27])
    assert column(view, 2) == pytest.approx(list(expected.estimate))
    assert view.plot.marks.picture.labels == ("River", "Well")
    table = saved(app, monkeypatch, view, "Save the calibration", tmp_path / "a.csv")
    assert list(table.Sample) == ["River", "Well"]
    assert list(table["95% to"]) == pytest.approx(list(expected.high))
    retype(app, view.samples, "Lake: 0.4")
    assert view.plot.marks.picture.labels == ("Lake",)
