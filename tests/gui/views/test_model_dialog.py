import numpy as np
import pandas as pd
import pytest
from PySide6.QtCore import QPoint, QPointF, Qt
from PySide6.QtGui import QTextLayout, QWheelEvent
from PySide6.QtWidgets import QApplication, QComboBox, QLineEdit, QTreeWidget

import core
from gui.views.model.dialog import ModelDialog

RNG = np.random.default_rng(1)
FRAME = pd.DataFrame(RNG.uniform(1, 9, (30, 4)), columns=["a", "b", "w", "y"])
FRAME["R&D"] = ["North", "South", "West"] * 10


@pytest.fixture
def dialog(app):
    app.open(FRAME, target="y", features=["a", "b"])
    dialog = ModelDialog(app.context, app.window)
    dialog.show()
    app.qtbot.waitExposed(dialog)
    return dialog


def click_column(app, dialog, name, *, tick):
    tree = app.find("Inputs", QTreeWidget, dialog)
    [item] = tree.findItems(name, Qt.MatchExactly)
    area = tree.visualItemRect(item)
    position = QPoint(area.left() + (10 if tick else 80), area.center().y())
    app.qtbot.mouseClick(tree.viewport(), Qt.LeftButton, pos=position)
    app.settle()


def assert_model(app, features=("a", "b"), target="y", **options):
    expected = core.fit(FRAME, target, features, **options)
    assert app.session.snapshot.result.terms == expected.terms
    assert app.coefficients == pytest.approx(expected.coefficients)


def test_a_category_with_a_baseline_and_an_interaction(app, dialog):
    click_column(app, dialog, "R&D", tick=True)
    app.choose("Baseline", "Baseline: West", dialog)
    app.choose("Second input", "R&D", dialog)
    app.click("Add", dialog)
    shape = {"features": ["a", "b", "R&D"], "baselines": {"R&D": "West"}}
    assert_model(app, **shape, interactions=[("a", "R&D")])
    assert "a · R&D[North]" in app.find("Formula", within=dialog).text()
    assert app.session.undo_stack.count() == 3
    app.click("Remove", dialog)
    assert_model(app, **shape)
    click_column(app, dialog, "a", tick=True)
    assert app.session.document.spec.features == ("b", "R&D")


def test_degree_and_log_shape_the_highlighted_input_and_follow_undo(app, dialog):
    click_column(app, dialog, "b", tick=False)
    degree = app.find("Degree", within=dialog)
    app.qtbot.keyClick(degree, Qt.Key_Up)
    app.click("Log of the input", dialog)
    assert app.session.snapshot.result.terms == ("Intercept", "a", "log(b)", "log(b)^2")
    app.session.undo_stack.setIndex(0)
    assert (degree.value(), app.find("Log of the input", within=dialog).isChecked()) == (1, False)


def test_target_intercept_and_weights(app, dialog):
    app.choose("Target", "a", dialog)
    assert app.find("Status").text() == "“y”, the target until now, has become an input."
    app.click("Log of the target", dialog)
    app.click("Intercept", dialog)
    app.choose("Row weights", "w", dialog)
    assert_model(app, ["b", "y"], "a", log="a", intercept=False, weights="w")
    app.choose("Row weights", "All equal", dialog)
    assert_model(app, ["b", "y"], "a", log="a", intercept=False)


def test_a_typed_penalty_is_live_and_one_undo_step(app, dialog):
    field = app.find("Ridge λ", QLineEdit, dialog)
    app.qtbot.keyClicks(field, "1,125")
    assert_model(app, ridge=1.125)
    app.qtbot.keyClicks(field, "x")
    assert "must be zero or a positive" in app.find("Formula", within=dialog).text()
    app.qtbot.keyClick(field, Qt.Key_Return)
    assert (field.text(), dialog.isVisible()) == ("1.125", True)
    app.session.undo_stack.undo()
    assert (field.text(), app.session.undo_stack.canUndo()) == ("", False)


def test_it_shows_the_fits_error(app, dialog):
    app.click("None", dialog)
    assert "There is no input" in app.find("Formula", within=dialog).text()


def test_it_follows_another_document_with_many_columns(app, dialog):
    app.open(pd.DataFrame(RNG.normal(size=(260, 201))).add_prefix("c"))
    assert app.find("Target", QComboBox, dialog).currentText() == "c200"
    app.click("None", dialog)
    app.qtbot.keyClicks(app.find("Find a column", within=dialog), "C19")
    app.click("All numbers", dialog)
    assert app.session.document.spec.features == ("c19", *(f"c19{i}" for i in range(10)))


def test_the_undo_key_works_while_the_dialog_has_the_focus(app, dialog):
    app.click("Intercept", dialog)
    dialog.activateWindow()
    app.qtbot.waitUntil(dialog.isActiveWindow)
    app.qtbot.keyClick(dialog, Qt.Key_Z, Qt.ControlModifier)
    assert_model(app)


def test_numbers_that_are_codes_become_a_category_and_back(app, dialog):
    cars = FRAME.assign(origin=[1, 2, 3] * 10)
    app.open(cars, target="y", features=["origin", "R&D"])
    click_column(app, dialog, "R&D", tick=False)
    assert not app.find("Category", within=dialog).isEnabled()
    click_column(app, dialog, "R&D", tick=True)
    click_column(app, dialog, "origin", tick=False)
    app.click("Category", dialog)
    app.settle()
    first, *others = cars.groupby("origin").y.mean()
    assert app.coefficients == pytest.approx([first, *(mean - first for mean in others)])
    app.click("Category", dialog)
    app.settle()
    assert app.coefficients == pytest.approx(np.polyfit(cars.origin, cars.y, 1)[::-1])


def test_the_dialog_keeps_its_width_and_offers_two_different_inputs(app, dialog):
    width = dialog.width()
    click_column(app, dialog, "R&D", tick=True)
    click_column(app, dialog, "a", tick=True)
    assert app.find("Add", within=dialog).isEnabled()
    assert dialog.width() == width


def test_the_wheel_does_not_change_the_target(app, dialog):
    box, spec = app.find("Target", QComboBox, dialog), app.session.document.spec
    turn = QWheelEvent(
        QPointF(9, 9),
        QPointF(),
        QPoint(),
        QPoint(0, 120),
        Qt.NoButton,
        Qt.NoModifier,
        Qt.NoScrollPhase,
        False,
    )
    QApplication.sendEvent(box, turn)
    assert app.session.document.spec == spec and box.currentText() == "y"


def test_the_controls_hold_still_as_the_equation_grows(app, dialog):
    degree = app.find("Degree", within=dialog)
    place = degree.mapTo(dialog, QPoint())
    for _ in range(7):
        app.qtbot.keyClick(degree, Qt.Key_Up)
        app.settle()
        app.settle()
        assert degree.mapTo(dialog, QPoint()) == place
    assert app.session.document.spec.inputs[0].degree == 8


def test_numbers_keep_their_places_beside_a_name_that_reads_leftwards(app, dialog):
    app.open({"שטח הבית": [1, 2, 3, 5], "y": [9, 7, 5, 1]})
    text = app.find("Formula", within=dialog).text() + " + 3"
    layout = QTextLayout(text, dialog.font())
    layout.beginLayout()
    line = layout.createLine()
    layout.endLayout()
    assert line.cursorToX(len(text) - 1)[0] > line.cursorToX(text.index("ש") + 1)[0]


def test_huber_loss_reaches_the_fit_the_scores_and_the_loss_curve(app, dialog):
    app.choose("Loss", "Huber", dialog)
    assert_model(app, loss="huber")
    best = app.session.snapshot.problem.objective.best_loss
    assert float(app.find("Scores").values["Huber loss"]) == pytest.approx(best, rel=1e-3)
    assert app.find("Loss curve").minimum.getData()[1] == pytest.approx(best)
    app.session.undo_stack.undo()
    app.settle()
    assert_model(app)


def test_a_fixed_delta_goes_with_its_loss(app, dialog):
    app.open(FRAME, target="y", features=["a", "b"], loss="huber", huber_delta=0.5)
    assert_model(app, loss="huber", huber_delta=0.5)
    app.choose("Loss", "Squared error", dialog)
    app.choose("Loss", "Huber", dialog)
    assert_model(app, loss="huber")
