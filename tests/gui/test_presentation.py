import pytest
from PySide6.QtCore import Qt
from PySide6.QtGui import QFontInfo, QPainter
from PySide6.QtWidgets import QAbstractButton, QLabel, QMenu, QWidget

from core.project.samples import SAMPLES
from gui.presentation.stage import Stage

EVERYTHING = ["Equation", "Fit", "Working", "Neuron", "Cost", "Loss", "Loss landscape", "Guidance"]


@pytest.fixture
def stage(app):
    app.open(SAMPLES[1].open())
    app.qtbot.keyClick(app.window, Qt.Key_F5)
    shown = app.window.findChild(Stage)
    app.qtbot.waitActive(shown)
    app.settle()
    return shown


def press(app, stage, key):
    app.qtbot.keyClick(stage, key)
    app.settle()


def pick(app, stage, *path):
    """Choose an entry of the Show menu."""
    menu = stage.menu
    menu.aboutToShow.emit()
    for text in path:
        action = next(each for each in menu.actions() if each.text().split("\t")[0] == text)
        menu = QMenu.menuInAction(action)
    action.trigger()
    app.settle()


def visible(stage):
    return [name for name in EVERYTHING if name in stage.cards and stage.cards[name].isVisible()]


def test_a_clicker_steps_hides_the_answer_and_leaves(app, stage):
    assert stage.isFullScreen()
    equation = stage.cards["Equation"]
    press(app, stage, Qt.Key_B)
    assert equation.text == "Price (M$) ≈ ? + ? · Floor"
    assert "MSE" not in stage.footer.position.text()
    press(app, stage, Qt.Key_B)
    assert equation.text == "Price (M$) ≈ 0.41 + 0.32 · Floor"
    for key in (Qt.Key_PageDown, Qt.Key_PageDown, Qt.Key_PageDown, Qt.Key_PageUp):
        press(app, stage, key)
    assert stage.footer.position.text().startswith("Step 2 ")
    app.qtbot.keyClick(stage, Qt.Key_Escape)
    assert app.find("Timeline").value() == 2


def test_the_teacher_picks_the_views(app, stage):
    def toggle(name):
        pick(app, stage, name)
        return visible(stage)

    assert toggle("Loss landscape") == ["Equation", "Fit", "Loss", "Loss landscape"]
    assert toggle("Fit") == ["Equation", "Loss", "Loss landscape"]
    assert toggle("Loss") == ["Equation", "Loss landscape"]
    assert toggle("Loss landscape") == ["Equation", "Loss landscape"]


@pytest.mark.parametrize("sample", SAMPLES[1:], ids=lambda sample: sample.file)
def test_all_text_is_at_least_20_pixels(app, stage, sample, monkeypatch):
    sizes, set_font = set(), QPainter.setFont

    def record(painter, font):
        sizes.add(QFontInfo(font).pixelSize() * abs(painter.transform().determinant()) ** 0.5)
        set_font(painter, font)

    app.open(sample.open(), solver="batch", learning_rate=3)
    stage.showNormal()
    stage.resize(1024, 768)
    app.player.seek(3)
    monkeypatch.setattr(QPainter, "setFont", record)
    for name in ("Fit", "Working", "Neuron"):
        app.session.set_view("present.views", ["Equation", name, "Loss", "Loss landscape"])
        app.settle()
        stage.grab()
    assert sizes
    for widget in stage.findChildren(QWidget):
        if isinstance(widget, QLabel | QAbstractButton) and widget.isVisible() and widget.text():
            sizes.add(widget.fontInfo().pixelSize())
    assert min(sizes) >= 20
