import sys

import pytest
from PySide6.QtCore import Qt
from PySide6.QtGui import QGuiApplication
from PySide6.QtWidgets import (
    QAbstractButton,
    QAbstractSlider,
    QAbstractSpinBox,
    QComboBox,
    QLineEdit,
    QMessageBox,
    QScrollBar,
    QTabBar,
    QWidget,
)

from core.project.sources.samples import SAMPLES
from gui.app.tabs import TABS
from gui.app.window import MainWindow
from tests.editing import set_values


@pytest.mark.parametrize("sample", SAMPLES, ids=lambda sample: sample.file)
def test_every_tab_fits_a_small_projector_and_names_its_controls(app, sample):
    app.open(sample.open(), solver="minibatch")
    app.click("More settings")
    app.click("Race")
    app.click("Pause")
    controls = (QAbstractButton, QAbstractSlider, QAbstractSpinBox, QComboBox, QLineEdit)
    for name in TABS:
        app.window.show_tab(name)
        app.settle()
        needed = app.window.minimumSizeHint()
        assert needed.width() <= 1024, name
        assert needed.height() <= 700, name
        for widget in app.window.findChildren(QWidget):
            inner = isinstance(
                widget.parent(), (*controls, QTabBar)
            ) or widget.objectName().startswith("qt_")
            if (
                isinstance(widget, controls)
                and widget.isVisible()
                and not (inner or isinstance(widget, QScrollBar))
            ):
                text = widget.text() if isinstance(widget, QAbstractButton) else ""
                assert widget.accessibleName() or text, (name, widget, widget.parent())
                assert widget.focusPolicy() & Qt.TabFocus, (name, widget, widget.parent())


def test_no_key_has_two_meanings(app):
    keys = [
        key.toString()
        for action in app.context.commands.actions.values()
        for key in action.shortcuts()
    ]
    assert sorted(keys) == sorted(set(keys))


def test_the_theme_follows_the_system_until_one_is_chosen(app, monkeypatch):
    hints = QGuiApplication.styleHints()

    def system_turns(scheme):
        monkeypatch.setattr(type(hints), "colorScheme", lambda _: scheme)
        hints.colorSchemeChanged.emit(scheme)
        return app.window.look.theme.name

    assert system_turns(Qt.ColorScheme.Dark) == "dark"
    assert app.window.loss_view.plot.grab().toImage().pixelColor(2, 2).lightness() < 60
    assert system_turns(Qt.ColorScheme.Light) == "light"
    app.context.commands["theme_contrast"].trigger()
    assert system_turns(Qt.ColorScheme.Dark) == "contrast"


def test_zoom_theme_and_layout_are_remembered(app):
    before = app.find("Run").fontInfo().pixelSize()
    app.qtbot.keyClick(app.window, Qt.Key_Plus, Qt.ControlModifier)
    assert app.find("Run").fontInfo().pixelSize() > before
    app.context.commands["theme_dark"].trigger()
    splitter = app.window.workspace.plots
    splitter.setSizes([1000, 4000])
    app.window.close()
    again = MainWindow()
    assert (again.look.zoom, again.look.theme.name) == (1.15, "dark")
    assert again.workspace.plots.saveState() == splitter.saveState()
    again.close()
    again.deleteLater()


def test_a_fault_shows_copyable_details_and_loses_nothing(app, monkeypatch):
    app.session.edit("Edit", set_values(app.session.table, 0, {"Income": 99.0}))
    monkeypatch.setattr(sys, "excepthook", app.window.faults.report)
    app.session.worker.submit("test", lambda: {}["<b>lost</b>"], print)
    app.qtbot.waitUntil(lambda: app.window.findChild(QMessageBox) is not None)
    box = app.window.findChild(QMessageBox)
    app.click("Copy details", within=box)
    assert "KeyError: '<b>lost</b>'" in QGuiApplication.clipboard().text()
    assert app.session.table["Income"].values[0] == 99
    app.click("Undo")
    assert app.session.table["Income"].values[0] != 99


def test_a_fault_in_the_fit_stops_playback(app, monkeypatch):
    monkeypatch.setattr(sys, "excepthook", app.window.faults.report)
    app.click("Run")
    monkeypatch.setattr("core.project.analysis.Analysis.snapshot", lambda *_: 1 / 0)
    app.qtbot.waitUntil(lambda: app.window.findChild(QMessageBox) is not None)
    assert not app.player.is_playing


def test_a_fault_in_a_tab_that_is_being_shown_is_reported(app, monkeypatch):
    monkeypatch.setattr(sys, "excepthook", app.window.faults.report)
    monkeypatch.setattr("gui.views.results.view.ResultsTab.refresh", lambda _: 1 / 0)
    app.window.show_tab("results")
    app.qtbot.waitUntil(lambda: app.window.findChild(QMessageBox) is not None)
