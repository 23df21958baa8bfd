from pathlib import Path

import pytest
from PySide6.QtCore import Qt, QUrl
from PySide6.QtGui import QImage, QKeySequence
from PySide6.QtWidgets import QFileDialog, QLineEdit, QListWidget, QTextBrowser

from core.present.glossary import GLOSSARY
from core.version import __version__
from gui.app.commands import Menu
from gui.features.files.questions import remember_folder


@pytest.fixture
def ask(app):
    commands = app.context.commands

    def ask(page):
        commands[page.lower()].trigger()
        app.settle()
        return app.find(page, QTextBrowser)

    return ask


@pytest.fixture
def manual(tmp_path, monkeypatch):
    picture = QImage(3000, 600, QImage.Format_RGB32)
    picture.fill(Qt.red)
    picture.save(str(tmp_path / "wide.png"))
    filler = "words\n\n" * 80
    first = "# Using\n\n[on](extra/more.md#far-down)\n\n![wide](wide.png)\n"
    (tmp_path / "using.md").write_text(first)
    (tmp_path / "extra").mkdir()
    (tmp_path / "extra" / "more.md").write_text(f"# More\n\n{filler}## Far down\n\n{filler}")
    contents = "## Guides\n\n- [Using](using.md)\n\n## Reference\n\n- [More](extra/more.md)\n"
    (tmp_path / "README.md").write_text(contents)
    monkeypatch.setattr("gui.features.help.window.guide_folder", lambda: tmp_path)


def test_the_guide_opens_on_the_first_page_with_pictures_that_fit(app, manual, ask):
    reader = ask("Guide")
    assert app.context.commands["guide"].shortcut().toString() == "F1"
    assert reader.toPlainText().startswith("Using")
    assert reader.horizontalScrollBar().maximum() == 0
    shown = reader.viewport().grab().toImage()
    column = shown.width() * 3 // 4
    assert any(shown.pixelColor(column, y) == Qt.red for y in range(shown.height()))


def test_a_link_leads_to_a_heading_of_another_page_and_back(app, manual, ask, qtbot):
    reader = ask("Guide")
    qtbot.keyClick(reader, Qt.Key_Tab)
    qtbot.keyClick(reader, Qt.Key_Return)
    assert app.find("Contents", QListWidget).currentItem().text() == "More"
    assert 0 < reader.verticalScrollBar().value() < reader.verticalScrollBar().maximum()
    reader.anchorClicked.emit(QUrl("missing.md"))
    assert reader.toPlainText().startswith("More")
    app.click("Back", within=reader.window())
    assert reader.toPlainText().startswith("Using")


def test_the_arrow_keys_pass_over_headings_in_the_contents(app, manual, ask, qtbot):
    reader = ask("Guide")
    contents = app.find("Contents", QListWidget)
    qtbot.keyClick(contents, Qt.Key_Down)
    assert reader.toPlainText().startswith("More")
    for _ in range(2):
        qtbot.keyClick(contents, Qt.Key_Up)
    assert reader.toPlainText().startswith("Using")


def test_a_link_to_an_example_file_opens_it_in_the_window(app, ask):
    reader = ask("Guide")
    assert reader.toPlainText().startswith("Your first fit")
    reader.anchorClicked.emit(QUrl("examples/plants.csv"))
    app.settle()
    assert app.session.table.names == ("Days", "Height")


def test_paragraphs_stand_apart(ask):
    document = ask("Guide").document()
    first = document.find("In Springline, choose").block()
    upper, lower = map(document.documentLayout().blockBoundingRect, (first, first.next()))
    assert lower.top() - upper.bottom() >= 6


def test_saving_an_example_does_not_start_in_the_manuals_folder(app, ask, tmp_path, monkeypatch):
    offered = []

    def cancel(_window, _title, path, _filters):
        offered.append(Path(path))
        return "", ""

    monkeypatch.setattr(QFileDialog, "getSaveFileName", cancel)
    remember_folder(tmp_path / "own.csv")
    ask("Guide").anchorClicked.emit(QUrl("examples/plants.csv"))
    app.settle()
    app.context.commands["save"].trigger()
    assert offered == [tmp_path / "plants.springline"]


def test_every_shortcut_is_listed(app, ask):
    commands = app.context.commands
    commands.submenu("inner", "Inner", menu=Menu.VIEW)
    commands.add("odd", "R&&D <b>", print, menu="inner", keys=("Ctrl+Alt+9",))
    text = ask("Keys").toPlainText()
    assert text.count("R&D <b>") == 1
    for action in commands.actions.values():
        assert action.shortcut().toString(QKeySequence.NativeText) in text
    assert "F16" not in text


@pytest.mark.parametrize(
    ("synonym", "term"), [("covariate", "Input"), ("LABEL", "Target"), ("cost", "Loss")]
)
def test_the_glossary_finds_a_term_by_its_synonym(app, ask, qtbot, synonym, term):
    page = ask("Glossary")
    assert all(entry.sentence in page.toPlainText() for entry in GLOSSARY)
    qtbot.keyClicks(app.find("Find a term", QLineEdit), synonym)
    assert term in page.toPlainText()
    assert "Epoch" not in page.toPlainText()


def test_about_gives_the_version(ask):
    assert __version__ in ask("About").toPlainText()
