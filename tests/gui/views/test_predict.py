import io
import json
import time
from functools import partial

import numpy as np
import pandas as pd
import pytest
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QApplication, QLineEdit, QPushButton, QScrollArea

import core
from core.export.predictions import PredictedRows
from core.progress import report
from core.project.storage.project_file import save_project
from core.wording import number
from main import main

FLATS = {"Floor": [0, 1, 2, 3, 4], "Price": [0.4, 0.7, 1.1, 1.4, 1.65]}
SHOPS = {
    "Day": pd.date_range("2024-03-01", periods=6),
    "<b>R&D</b>": ["North", "South", "South", "North", "South", "West"],
    "Sales": [1, 4, 5, 4.5, 7, 3],
}


def show(app, data, **choices):
    app.open(data, **choices)
    tab = app.window.show_tab("predict")
    app.settle()
    return tab


@pytest.fixture
def tab(app):
    return show(app, FLATS)


def type_into(app, tab, name, text):
    field = app.find(name, QLineEdit, tab)
    field.selectAll()
    app.qtbot.keyClicks(field, text)
    app.settle()


def answer(app):
    return app.find("Prediction").text()


def paste(app, text):
    QApplication.clipboard().setText(text)
    app.click("Many rows")
    app.click("Paste rows")


def test_floor_five(app, tab):
    assert answer(app) == "Price ≈ 1.05"
    type_into(app, tab, "Floor", "5")
    assert answer(app) == "Price ≈ 2.01"
    assert app.find("95% confidence interval").text() == "1.86073 to 2.15927"
    assert app.find("95% prediction interval").text() == "1.80375 to 2.21625"
    assert "outside its training range, 0 to 4" in app.find("Notice").text()
    assert app.session.view("predict.inputs", {}) == {"Floor": 5}
    app.choose("Level", "80%")
    app.click("Copy", tab)
    copied = dict(line.split("\t") for line in QApplication.clipboard().text().splitlines())
    assert copied["Floor"] == "5"
    assert float(copied["80% confidence low"]) == pytest.approx(2.01 - 1.637744 * 0.0022**0.5)
    app.click("Typical values")
    assert answer(app) == "Price ≈ 1.05"


def test_a_narrow_interval_far_from_zero_keeps_its_digits(app):
    show(app, {**FLATS, "Price": np.add(FLATS["Price"], 1e7)})
    assert app.find("95% confidence interval").text() == "10000000.99 to 10000001.11"


def test_decimal_commas_and_words(app, tab):
    type_into(app, tab, "Floor", "2,5")
    assert answer(app) == "Price ≈ 1.21"
    type_into(app, tab, "Floor", "top")
    assert answer(app) == "No prediction"
    assert "“top” is not a number" in app.find("Notice").text()
    assert app.session.view("predict.inputs", {}) == {}


def test_dates_categories_and_an_unseen_level(app, tab):
    show(app, SHOPS, target="Sales", features=["Day", "<b>R&D</b>"])
    assert app.find("<b>R&D</b>", within=tab.form).currentText() == "South"
    type_into(app, tab, "Day", "2024-03-06")
    app.choose("<b>R&D</b>", "West", tab.form)
    assert answer(app) == "Sales ≈ 3"
    app.session.set_view("predict.inputs", {"<b>R&D</b>": "East"})
    assert "No training row has “East”" in app.find("Notice").text()


def test_the_plot_its_mark_and_its_bands(app, tab):
    app.click("Bands", tab)
    app.qtbot.waitUntil(lambda: tab.plot is not None and tab.plot.isVisible())
    assert app.session.view("fit.bands", False)
    assert app.session.view("predict.inputs", {}) == {}
    app.click("Mark", tab)
    assert app.session.view("predict.inputs", {}) == {"Floor": 2}
    app.click("Mark", tab)
    type_into(app, tab, "Floor", "3")
    assert (answer(app), app.session.view("predict.inputs", {})) == ("Price ≈ 1.37", {})


def test_a_visit_changes_nothing_that_is_exported(app):
    app.open(SHOPS, target="Sales", features=["Day", "<b>R&D</b>"])
    for stored in ({}, {"<b>R&D</b>": "West"}):
        app.session.set_view("predict.inputs", stored)
        app.window.show_tab("predict")
        app.settle()
        assert answer(app).startswith("Sales ≈")
        assert app.session.document.prediction_inputs == stored


def test_a_yes_or_no_target_gets_a_probability(app):
    exam = pd.DataFrame(
        {"hours": [1, 2, 3, 4, 5, 6], "passed": ["no", "no", "yes", "no", "yes", "yes"]}
    )
    tab = show(app, exam)
    type_into(app, tab, "hours", "3.5")
    assert answer(app) == "P(passed = yes) ≈ 0.5"
    ends = core.predict(core.fit(exam), pd.DataFrame({"hours": [3.5]})).iloc[0, 1:3]
    assert app.find("95% confidence interval").text() == " to ".join(map(number, ends))
    with pytest.raises(LookupError):
        app.find("95% prediction interval")
    paste(app, "hours\n3.5\n9")
    headings = [heading.text for heading in tab.rows.table.table.headings]
    assert headings[1:3] == ["P(passed = yes)", "95% confidence interval"]


def test_typed_values_outlast_a_change_of_model(app, tab):
    type_into(app, tab, "Floor", "5")
    app.session.edit("Degree", spec=app.session.document.spec.with_degree(2))
    app.settle()
    assert answer(app) == f"Price ≈ {np.polyval(np.polyfit(*FLATS.values(), 2), 5):.6g}"


def test_a_hidden_answer_stays_hidden(app, tab):
    app.session.set_view("answer_hidden", True)
    assert answer(app) == "No prediction"


def test_two_hundred_inputs_scroll(app, tab):
    show(app, pd.DataFrame(np.random.default_rng(0).normal(size=(260, 201))).add_prefix("c"))
    fields = partial(tab.form.findChildren, QLineEdit)
    app.qtbot.waitUntil(lambda: sum(field.isVisible() for field in fields()) == 200)
    app.qtbot.waitUntil(lambda: tab.plot is not None and tab.plot.isVisible())
    areas = [area for area in tab.findChildren(QScrollArea) if area.isVisible()]
    assert [area for area in areas if area.verticalScrollBar().maximum()] == [tab.form]
    assert tab.form.height() < tab.height() / 3
    type_into(app, tab, "c199", "40")
    point = app.session.view("predict.inputs", {})
    assert answer(app) == f"c200 ≈ {number(app.coefficients @ [1, *point.values()], 6)}"
    assert point["c199"] == 40


def test_the_fields_of_a_closed_table_go_while_the_tab_is_hidden(app, tab):
    first = app.session.document
    show(app, pd.DataFrame(np.random.default_rng(0).normal(size=(160, 121))).add_prefix("c"))
    fields = partial(tab.form.findChildren, QLineEdit)
    app.qtbot.waitUntil(lambda: len(fields()) == 120)
    tab.hide()
    app.session.open(first)
    app.qtbot.waitUntil(lambda: not fields())
    tab.show()
    app.settle()
    type_into(app, tab, "Floor", "5")
    assert answer(app) == f"Price ≈ {np.polyval(np.polyfit(*FLATS.values(), 1), 5):.6g}"


def test_pasted_rows_are_previewed_and_copied_whole(app, tab):
    paste(app, "Name\tFLOOR\n" + "a\t5\nb\t\n" * 150)
    preview = tab.rows.table.table
    assert preview.title == "Predicted 150 of 300 rows; 150 extrapolate"
    assert preview.notes[0] == "Row 2 and 149 more: No usable number for “Floor”."
    app.click("Copy", tab.rows)
    copied = pd.read_csv(io.StringIO(QApplication.clipboard().text()), sep="\t")
    assert copied.Name.tolist() == ["a", "b"] * 150
    assert copied["Predicted Price"][298] == pytest.approx(2.01)


def test_copy_is_not_offered_for_too_many_cells(app, tab, monkeypatch):
    monkeypatch.setattr("core.export.predictions._MOST_COPIED_CELLS", 13)
    paste(app, "5\n6\n")
    assert "too many rows to copy" in tab.rows.table.table.notes[-1]
    with pytest.raises(LookupError):
        app.find("Copy", QPushButton, tab.rows)
    paste(app, "5\n")
    assert app.find("Copy", QPushButton, tab.rows).isEnabled()


def test_a_saved_file_keeps_its_cells_and_its_marks(app, tab, tmp_path, monkeypatch):
    saved = tmp_path / "out.csv"
    monkeypatch.setattr(app.context.files, "choose_destination", lambda *_: saved)
    paste(app, "zip;sold;share;Floor\n02134;03/04/2021;1,50%;2,50\n")
    app.click("Save…", tab)
    *own, prediction = saved.read_text("utf-8-sig").splitlines()[1].split(";")[:5]
    assert own == ["02134", "03/04/2021", "1,50%", "2,50"]
    assert float(prediction.replace(",", ".")) == pytest.approx(1.21)
    assert "." not in prediction


@pytest.mark.parametrize("page", ["One row", "Many rows"])
@pytest.mark.parametrize(("guess", "word"), [(None, "unfinished"), ((0.0, 1.0), "by hand")])
def test_a_notice_leads_to_the_exact_fit(app, page, guess, word):
    tab = show(app, FLATS, solver="batch")
    app.session.adjust(step=0, guess=guess)
    app.click(page)
    assert word in app.find("Caveat", within=tab).text()
    app.click("Use the exact fit", tab)
    assert app.coefficients == pytest.approx([0.41, 0.32])
    with pytest.raises(LookupError):
        app.find("Caveat")


def test_the_paste_key_predicts_and_leaves_the_table_alone(app, tab):
    table = app.session.table
    QApplication.clipboard().setText("5\n6\n")
    app.click("Many rows")
    app.qtbot.keyClick(tab.rows, Qt.Key_V, Qt.ControlModifier)
    app.settle()
    assert [line.cells[0] for line in tab.rows.table.table.lines] == pytest.approx([2.01, 2.33])
    assert app.session.table is table


def test_rows_without_the_inputs_are_refused(app, tab):
    paste(app, "Rooms\tArea\n1\t2\n")
    assert "no column “Floor”" in app.find("About the rows").text()
    assert not app.find("Save…", QPushButton, tab).isEnabled()


def test_a_saved_file_equals_the_command_lines(app, tab, tmp_path, monkeypatch, capsys):
    show(app, FLATS, solver="sgd")
    app.session.adjust(step=7)
    source, saved, project = (tmp_path / name for name in ("new.csv", "out.csv", "p.springline"))
    source.write_text("floor\n1.5\n9\n")
    destinations, refusals = [saved, source], []
    monkeypatch.setattr(app.context.files, "choose_data_file", lambda title: source)
    monkeypatch.setattr(app.context.files, "choose_destination", lambda *_: destinations.pop())
    app.session.worker.refused.disconnect()
    app.session.worker.refused.connect(refusals.append)
    for name in ("Many rows", "From a file…", "Save…", "Save…"):
        app.click(name, tab)
    assert "would replace “new.csv”" in refusals[0]
    assert "unfinished" in app.find("Caveat").text()
    assert pd.read_csv(saved)["Prediction note"][0] == "From an unfinished descent (step 7)."
    save_project(app.session.document, project)
    assert main(["predict", str(project), str(source), "--json"]) == 0
    written = pd.read_csv(saved, dtype=str)["Predicted Price"].map(float).tolist()
    assert json.loads(capsys.readouterr().out)["prediction"] == written
    assert written == pytest.approx(np.polyval(app.coefficients[::-1], [1.5, 9]))


def test_closing_the_window_waits_for_the_predictions(app, tab, tmp_path, monkeypatch):
    save = PredictedRows.save

    def write_slowly(*args):
        time.sleep(0.2)
        report("Saving", 0.5)
        save(*args)

    show(app, FLATS)
    source, saved = tmp_path / "new.csv", tmp_path / "out.csv"
    source.write_text("floor\n1.5\n9\n")
    monkeypatch.setattr(app.context.files, "choose_data_file", lambda title: source)
    monkeypatch.setattr(app.context.files, "choose_destination", lambda *_: saved)
    monkeypatch.setattr(PredictedRows, "save", write_slowly)
    for name in ("Many rows", "From a file…"):
        app.click(name, tab)
    app.find("Save…", within=tab).click()
    assert app.window.close()
    assert len(pd.read_csv(saved)) == 2
