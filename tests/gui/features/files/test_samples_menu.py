import pytest
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QDialog, QDoubleSpinBox, QPushButton

from core.project.sources.generator import Recipe, generate
from core.project.sources.samples import SAMPLES
from gui.app.commands import Menu


@pytest.mark.parametrize("sample", SAMPLES, ids=lambda sample: sample.file)
def test_a_sample_shows_its_hint_in_the_menu_and_opens_on_a_click(app, qtbot, sample):
    app.open({"x": [0, 1], "y": [0, 1]})
    menu = app.context.commands.menus[Menu.SAMPLES]
    texts = [action.text() for action in menu.actions()]
    place = texts.index(sample.title)
    assert texts[place + 1] == sample.hint
    menu.popup(app.window.pos())
    qtbot.mouseClick(menu, Qt.LeftButton, pos=menu.actionGeometry(menu.actions()[place]).center())
    app.settle()
    assert app.session.document.title == sample.title and app.session.snapshot.result
    assert not app.session.is_modified


def generator(app, **typed):
    app.context.commands["generate"].trigger()
    dialog = app.find("Rows", QDoubleSpinBox).window()
    assert isinstance(dialog, QDialog)
    for name, value in typed.items():
        box = app.find(name.capitalize(), QDoubleSpinBox, dialog)
        box.selectAll()
        app.qtbot.keyClicks(box, str(value))
    return dialog


def test_the_generator_makes_what_was_typed_and_remembers_it(app):
    recipe = Recipe(1500, 3, 0.5, 0.02, -1.5, 0.7, 12)
    app.click("Generate", generator(app, **vars(recipe)))
    assert list(app.session.table["y"].values) == list(generate(recipe).table["y"].values)
    assert len(app.coefficients) == 4
    dialog = generator(app)
    assert app.find("Seed", QDoubleSpinBox, dialog).value() == 12
    dialog.reject()


def test_the_generator_does_not_offer_more_than_fits(app):
    dialog = generator(app, rows=20_000_000, inputs=100)
    assert not app.find("Generate", QPushButton, dialog).isEnabled()
    dialog.reject()
