import re
from dataclasses import replace

import numpy as np
import pytest
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QAbstractButton, QApplication, QComboBox, QSlider, QSpinBox

from core.present.working.cost import Cost
from core.project.sources.samples import SAMPLES
from gui.views.working.neuron import NeuronView
from gui.views.working.steps import StepsView
from gui.widgets.look import Look

APARTMENTS = next(sample for sample in SAMPLES if sample.title == "Apartments, one input")


def show(app, data=None, **choices):
    app.open(data or APARTMENTS.open(), **choices)
    tab = app.window.show_tab("working")
    app.settle()
    return tab


def copied(app):
    app.click("Copy as LaTeX")
    return QApplication.clipboard().text()


def has_ink(widget, colour):
    image = widget.grab().toImage()
    pixels = np.frombuffer(image.constBits(), np.uint32) & 0xFFFFFF
    return int(colour[1:], 16) in pixels


def test_the_steps_are_drawn_in_every_theme_and_copied(app):
    reader = show(app).steps.reader
    assert r"5 & 10 \\ 10 & 30" in copied(app)
    for theme in ("dark", "contrast", "light"):
        app.context.look.set(theme)
        app.settle()
        reader.verticalScrollBar().setValue(reader.verticalScrollBar().maximum())
        assert has_ink(reader, app.context.look.theme.fit)


def test_one_click_gives_the_run_to_check_by_hand(app):
    show(app)
    app.click("Descend by hand")
    settings = app.session.document.settings
    assert (settings.scale, settings.shuffle, settings.learning_rate) == (False, False, 0.1)
    app.player.forward()
    app.settle()
    assert app.coefficients == pytest.approx([0.105, 0.274])
    assert r"0.105 \\ 0.274" in copied(app)


def test_the_derivation_unfolds_and_the_measure_changes(app):
    reader = show(app, solver="batch").steps.reader
    assert "chain rule" not in reader.toPlainText()
    app.click("Derivation")
    assert "chain rule" in reader.toPlainText()
    app.choose("Loss shown as", "Sum of squares", within=reader.parent())
    assert app.session.view("loss.measure", "") == "sum"
    assert "the sum of squares is 10 times as large" in reader.toPlainText()


def test_playback_ends_on_the_step_on_show_and_keeps_the_scroll(app, qtbot):
    reader = show(app, solver="batch").steps.reader
    reader.verticalScrollBar().setValue(60)
    app.session.set_view("speed", 16.0)
    app.player.play()
    qtbot.waitUntil(lambda: not app.player.is_playing, timeout=30_000)
    title = f"Step {app.player.step} starts"
    qtbot.waitUntil(lambda: title in reader.toPlainText(), timeout=30_000)
    assert reader.verticalScrollBar().value() == 60


def test_a_refusal_is_explained_with_names_as_text(app):
    data = {"<b>収入</b>": [1, 2, 3, 4], "50%_$": [2, 4, 6, 8], "y": [1, 3, 2, 5]}
    reader = show(app, data, solver="normal").steps.reader
    assert app.session.snapshot.error
    assert "“50%_$” can be computed from “<b>収入</b>”" in reader.toPlainText()
    assert r"50\%\_\$" in copied(app)


def test_without_a_model_each_section_says_why(app):
    tab = show(app)
    app.session.edit("Clear", spec=replace(app.session.document.spec, inputs=()))
    app.settle()
    assert "There is no input" in tab.steps.reader.toPlainText()
    app.click("Neuron")
    assert tab.neuron.diagram.neuron is None
    app.click("Cost")
    assert tab.cost.cost.rows > 0


def test_a_hidden_answer_stays_hidden(app):
    tab = show(app)
    app.session.set_view("answer_hidden", True)
    app.settle()
    assert "0.32" not in copied(app)
    app.click("Neuron")
    neuron = tab.neuron.diagram.neuron
    assert np.isnan([neuron.total, *(wire.weight for wire in neuron.wires)]).all()
    assert not tab.neuron.diagram.accessibleDescription()


def test_the_neuron_follows_the_row_and_the_training(app, qtbot):
    diagram = show(app).neuron.diagram
    app.click("Neuron")
    app.session.select([2])
    assert diagram.neuron.total == pytest.approx(1.05)
    qtbot.keyClick(app.find("Row to follow", QSpinBox), Qt.Key_Up)
    assert app.session.selection.tolist() == [3]
    assert diagram.neuron.total == pytest.approx(1.37)
    app.player.restart(solver="batch", scale=False, learning_rate=0.1)
    app.player.forward()
    app.settle()
    assert [wire.weight for wire in diagram.neuron.wires] == pytest.approx([0.105, 0.274])
    assert has_ink(diagram, app.context.look.theme.fit)


def test_the_cost_starts_from_the_table_and_follows_the_sliders(app, qtbot):
    view = show(app).cost
    app.click("Cost")
    assert view.cost == Cost(5, 1)
    qtbot.keyClick(app.find("Inputs", QSlider), Qt.Key_Right)
    qtbot.keyClick(app.find("Rows", QSlider), Qt.Key_End)
    assert view.bars.lengths[1] == ("One epoch", 7 * 10**9)
    app.click("Back to this table")
    assert view.cost == Cost(5, 1)


def test_wide_tables_scroll_rather_than_widen_the_tab(app):
    values = np.random.default_rng(0).normal(size=(60, 40)) * 1e-7
    tab = show(app, {f"{'long name ' * 9}{j}": column for j, column in enumerate(values.T)})
    for section in ("Neuron", "Cost", "Steps"):
        app.click(section)
        assert tab.minimumSizeHint().width() < 450
    reader = tab.steps.reader
    room = reader.viewport().width() + reader.horizontalScrollBar().maximum()
    assert room >= reader.document().idealWidth() - 1


@pytest.mark.parametrize("view", [StepsView, NeuronView])
def test_a_bare_view_has_no_controls(app, qtbot, view):
    app.session.set_view("working.section", "cost")
    bare = view(replace(app.context, look=Look("dark", 1.7), bare=True))
    qtbot.addWidget(bare)
    bare.resize(900, 1500)
    bare.show()
    app.settle()
    controls = (QAbstractButton, QComboBox, QSpinBox)
    assert not [each for kind in controls for each in bare.findChildren(kind) if each.isVisible()]
    assert has_ink(bare, bare.look.theme.fit)


@pytest.mark.parametrize("solver", ["qr", "batch"])
def test_the_working_fits_a_card_on_the_stage(app, qtbot, solver):
    app.open(SAMPLES[2].open(), solver=solver)
    app.player.seek(25)
    bare = StepsView(replace(app.context, look=Look("light", 1.7), bare=True))
    qtbot.addWidget(bare)
    bare.resize(589, 600)
    bare.show()
    app.settle()
    reader = bare.reader
    assert reader.page
    assert reader.horizontalScrollBar().maximum() == 0
    assert all(int(size) >= 20 for size in re.findall(r"font-size:(\d+)px", reader.toHtml()))
    tables = [block for each in reader.page for block in each.blocks if hasattr(block, "grid")]
    assert {cell for table in tables for line in table.lines for cell in line.cells if cell} <= {
        *reader.toPlainText().split()
    }


def test_a_logistic_model_is_worked_out_in_every_section(app):
    tab = show(app, {"x": [1, 2, 3, 4, 5, 6], "y": list("nynnyy")}, target="y")
    app.click("Derivation")
    assert "Newton" in copied(app) and r"\sigma'(z)" in copied(app)
    app.click("Descend by hand")
    assert r"\sigma(z_i)" in copied(app)
    app.click("Neuron")
    assert "ŷ = σ(z) = 0.5" in app.find("Neuron diagram").accessibleDescription()
    app.click("Cost")
    assert tab.cost.cost.rounds > 1


def test_the_working_with_no_matrices_follows_the_model(app):
    app.open(SAMPLES[1].open())
    school = app.window.show_tab("working").school
    app.click("No matrices")
    assert "The line explains 99.4%" in school.reader.toPlainText()
    app.click("Copy as LaTeX")
    assert r"\frac{3.2}{10} {}= 0.32" in QApplication.clipboard().text()
    assert not school.note.isVisible()
    app.player.choose_solver("batch")
    app.settle()
    assert school.note.isVisible() and "not the descent" in school.note.text()
    app.pick("Loss", "Huber")
    assert "this model uses Huber" in school.reader.toPlainText()
