"""The Export menu, worked through its real dialogs."""

import base64
import html
import os
import re
import runpy
import shutil
import subprocess
import sys
from dataclasses import replace
from pathlib import Path
from xml.etree import ElementTree

import numpy as np
import pandas as pd
import pytest
from PIL import Image
from PySide6.QtCore import QEvent, QPoint, Qt
from PySide6.QtGui import QColor, QHelpEvent, QTextDocumentFragment
from PySide6.QtWidgets import (
    QApplication,
    QComboBox,
    QDialog,
    QLabel,
    QLineEdit,
    QProgressDialog,
    QTableView,
    QWidget,
)

import main
from core.data.frames import table_from_frame
from core.data.reading import ReadOptions
from core.present.working import work_out
from core.present.working.latex import as_latex
from core.project.choices import Choices
from core.project.document import Document
from core.project.lessons.model import Control, Step
from core.project.sources.large_files import surveyed
from core.project.sources.samples import SAMPLES
from core.project.storage.project_file import save_project
from core.streaming.files import Files
from gui.app import window
from gui.app.preferences import preferences
from gui.app.tabs import TABS
from gui.features.export.picture_dialog import last_used_style
from gui.features.export.subjects import MEDIA, current_plot_key, offered_plots, picture_of
from gui.features.export.task import finish
from gui.features.lessons import hand_in_pdf
from gui.views.common.equation import Equation
from gui.widgets.look import load_theme

NAMES = ["<b>x</b>", 'a"b', "50%_$", "=1+1", "back\\slash", "'''\"\"\"", "two\nlines", "価格 R&D"]
LIGHT = load_theme("light")


def done(user):
    """Wait for the worker, and for progress dialogs to close."""

    def is_idle():
        QApplication.sendPostedEvents(None, QEvent.DeferredDelete)
        return not (user.app.window.findChildren(QProgressDialog) or user.session.worker.is_busy())

    user.app.qtbot.waitUntil(is_idle, timeout=60_000)
    user.settle()


def opened(user, command):
    user.do(command)
    done(user)
    (dialog,) = [each for each in user.app.window.findChildren(QDialog) if each.isVisible()]
    return dialog


def save(user, dialog, path, *answers):
    user.app.qtbot.waitUntil(dialog.save_button.isEnabled, timeout=60_000)
    user.names.append((path, ""))
    user.answers += answers
    user.app.click("Save…", dialog)
    done(user)


def export(user, command, path):
    user.do(command, name=path)
    done(user)
    return path


def report(user, path, *switched):
    dialog = opened(user, "export_report")
    for key in switched:
        dialog.sections[key].click()
    save(user, dialog, path)
    return path


def drawn(app, key):
    return finish(picture_of(app.context, key, MEDIA[0]))


def words(svg):
    return "".join(ElementTree.fromstring(svg).itertext())


def coloured(image, colour):
    return (np.asarray(image.convert("RGB")) == QColor(colour).getRgb()[:3]).all(axis=2)


def test_every_plot_is_made_of_vectors(app):
    app.open(SAMPLES[2].open(), solver="batch")
    app.player.seek(9)
    app.settle()
    document, seen = app.session.document, set()
    for key in offered_plots(app.context):
        drawing = drawn(app, key)
        svg, pdf = drawing.svg(key), drawing.pdf(key)
        assert b"<image" not in svg
        assert b"/Subtype /Image" not in pdf
        seen.add(words(svg))
    assert len(seen) == len(offered_plots(app.context))
    assert app.session.document is document


def test_a_picture_has_the_chosen_size_and_paper_colours_in_a_dark_window(user, tmp_path):
    user.app.context.look.set("dark")
    dialog = opened(user, "export_picture")
    for name, value in (("Width", 12.7), ("Height", 12.7), ("Resolution", 200)):
        user.app.find(name, within=dialog).setValue(value)
    save(user, dialog, tmp_path / "fit")
    with Image.open(tmp_path / "fit.png") as image:
        assert image.size == (1000, 1000)
        assert image.info["dpi"] == pytest.approx((200, 200), abs=0.1)
        assert coloured(image, "white").mean() > 0.8
        assert coloured(image, LIGHT.fit).sum() > 1000


def test_lines_keep_their_proportions_at_any_resolution(app):
    app.player.finish()
    app.settle()
    drawing = drawn(app, "loss")
    images = (Image.fromqimage(drawing.image(dpi)) for dpi in (300, 600))
    low, high = (coloured(image, LIGHT.fit).mean() for image in images)
    assert 1 <= high / low < 1.2


def test_the_dialog_begins_with_the_current_plot(user, tmp_path):
    user.app.window.show_tab("working")
    dialog = opened(user, "export_picture")
    assert user.app.find("Plot", within=dialog).currentText() == "Working"
    user.app.choose("Style", "Dark slides", dialog)
    user.app.choose("Format", "SVG drawing", dialog)
    save(user, dialog, tmp_path / "steps")
    svg = (tmp_path / "steps.svg").read_bytes()
    assert "The table as matrices" in words(svg)
    assert load_theme("dark").card.encode() in svg
    assert preferences().value("export/medium") == "dark_slides"


@pytest.mark.parametrize(
    ("stored", "key"),
    [("light_slides", "light_slides"), ("Dark slides", "dark_slides"), (["?", "!"], "paper")],
)
def test_the_stored_picture_style_is_read_as_any_version_wrote_it(stored, key):
    preferences().setValue("export/medium", stored)
    assert last_used_style().key == key


def test_the_current_plot_follows_the_check_that_is_chosen(app):
    app.window.show_tab("checks")
    app.settle()
    app.choose("Plots", "Normal Q-Q")
    assert current_plot_key(app.context) == "qq"


def test_a_picture_follows_the_users_camera_and_zoom(app):
    app.open(SAMPLES[2].open())
    before = {key: drawn(app, key).image() for key in ("fit", "landscape")}
    assert before["fit"] == drawn(app, "fit").image()
    app.qtbot.keyClick(app.window.fit_view.plot, Qt.Key_Left)
    box = app.window.landscape_view.contours.box
    box.scaleBy((0.3, 0.3))
    box.sigRangeChangedManually.emit([True, True])
    assert all(drawn(app, key).image() != image for key, image in before.items())


@pytest.mark.parametrize("plot", ["fit", "landscape"])
def test_a_hand_in_follows_the_camera_and_zoom_of_its_answer(app, plot):
    app.open(SAMPLES[2].open(), solver="batch")
    step = Step(app.session.document, controls=(Control.LANDSCAPE,))

    def picture():
        state = app.session.document
        return finish(hand_in_pdf._picture(app.context, step, state, window._build_tab)).image()

    before = picture()
    assert picture() == before
    if plot == "fit":
        app.qtbot.keyClick(app.window.fit_view.plot, Qt.Key_Left)
    else:
        app.qtbot.keyClick(app.window.landscape_view.contours, Qt.Key_Plus)
    assert picture() != before


def test_copy_picture(user):
    QApplication.clipboard().clear()
    user.do("copy_picture")
    done(user)
    assert QApplication.clipboard().image().width() == 1891
    QApplication.clipboard().clear()


def test_an_animation_leaves_the_playhead_alone(user, tmp_path):
    user.app.open(SAMPLES[1].open(), solver="batch", epochs=8)
    user.app.player.seek(3)
    dialog = opened(user, "export_animation")
    user.app.choose("Size", "640 × 360", dialog)
    user.app.click("Loss landscape", dialog)
    save(user, dialog, tmp_path / "run.gif")
    with Image.open(tmp_path / "run.gif") as gif:
        assert (gif.n_frames, gif.size, gif.info["loop"]) == (9, (640, 360), 0)
        gif.seek(5)
        assert coloured(gif, "white").mean() > 0.5
    assert (user.app.player.step, user.app.player.furthest) == (3, 3)


def test_an_animation_can_be_cancelled(user, tmp_path):
    user.app.open(SAMPLES[1].open(), solver="batch")
    dialog = opened(user, "export_animation")
    user.names.append((tmp_path / "run.gif", ""))
    dialog.save_button.click()
    bar = user.app.window.findChild(QProgressDialog)
    user.app.qtbot.waitUntil(lambda: bar.isVisible() and bar.value() > 0, timeout=60_000)
    user.app.click("Cancel", bar)
    done(user)
    assert not list(tmp_path.glob("*.gif"))


def test_a_fit_finishes_while_an_export_is_running(app):
    def endless():
        while True:
            yield None

    worker, x = app.session.worker, np.arange(100_000.0)
    worker.submit("endless", endless(), print)
    app.session.open(
        Choices().applied_to(Document(table_from_frame(pd.DataFrame({"x": x, "y": 2 * x}))))
    )
    app.qtbot.waitUntil(lambda: not app.session.is_stale, timeout=60_000)
    assert app.coefficients == pytest.approx([0, 2], abs=1e-6)
    assert worker.is_busy("endless")


def test_a_plot_that_does_not_apply_says_why(user):
    user.app.open({"kind": list("aabb"), "y": [1, 2, 4, 6]}, features=["kind"])
    dialog = opened(user, "export_picture")
    user.app.choose("Plot", "Error against degree", dialog)
    user.app.qtbot.waitUntil(lambda: bool(dialog.preview.accessibleDescription()))
    assert "numeric" in dialog.preview.message
    assert not dialog.save_button.isEnabled()
    dialog.reject()


def test_history_needs_a_run_and_takes_a_waiting_one_to_its_end(user, tmp_path):
    user.do("export_history")
    assert "Press Run" in user.heard[-1]
    user.app.open(SAMPLES[1].open(), solver="batch", learning_rate=0.1, scale=False, epochs=5)
    history = pd.read_csv(export(user, "export_history", tmp_path / "steps.csv"))
    assert history["step"].tolist() == list(range(6))
    assert history.iloc[1, -2:].tolist() == pytest.approx([0.105, 0.274])
    assert user.app.player.step == 0


@pytest.mark.parametrize(
    ("answer", "data"), [("Keep both", "fit_data_2.csv"), ("Replace", "fit_data.csv")]
)
def test_a_script_replaces_no_file_unasked(user, tmp_path, answer, data):
    (tmp_path / "fit_data.csv").write_text("mine")
    dialog = opened(user, "export_script")
    keras = user.app.find("Keras", within=dialog)
    assert not keras.isEnabled()
    assert "descent" in keras.accessibleDescription()
    user.app.click("scikit-learn", dialog)
    assert "LinearRegression" in dialog.text.toPlainText()
    save(user, dialog, tmp_path / "fit.py", answer)
    found = runpy.run_path(str(tmp_path / "fit.py"))
    assert (found["path"].name, found["w"].tolist()) == (data, pytest.approx([1, 2]))
    assert ((tmp_path / "fit_data.csv").read_text("utf-8") == "mine") == (answer == "Keep both")


def test_a_report_stands_alone(user, tmp_path):
    user.session.edit("Notes", notes="<script>alert(1)</script>")
    user.session.set_view("answer_hidden", True)
    page = report(user, tmp_path / "r.html").read_text("utf-8")
    sections = ["Notes", "Coefficients", "Fit", "Checks", "Data"]
    assert re.findall("<h2>(.*)</h2>", page) == sections
    figure = base64.b64decode(re.search('base64,(.*?)" alt="The data and the fit: y ≈ 1', page)[1])
    assert "y≈1+2·x" in "".join(words(figure).split())
    assert "line.csv" in page
    assert "<script" not in page
    assert str(tmp_path) not in page
    assert all(address.startswith("data:") for address in re.findall('(?:src|href)="(.*?)"', page))


def test_a_report_on_a_large_file_counts_all_its_rows_and_hides_its_path(user, tmp_path):
    rows = pd.DataFrame(np.random.default_rng(0).normal(size=(5000, 2)), columns=["x", "y"])
    rows.to_csv(tmp_path / "large.csv", index=False)
    files = Files([tmp_path / "large.csv"], ReadOptions())
    user.session.open(surveyed(files, Choices(validation_last=0.2).applied_to, 200))
    user.settle()
    page = report(user, tmp_path / "r.html").read_text("utf-8")
    assert "4,000 for training, 1,000 for validation" in page
    assert "show a sample" in page
    assert str(tmp_path) not in page
    user.do("export_script")
    assert "Only a sample" in user.heard[-1]


def test_nothing_is_exported_without_a_fit(user):
    user.do("new")
    for command in ("export_report", "export_script", "export_animation", "export_history"):
        user.do(command)
        assert "no fit to export" in user.heard.pop()


@pytest.fixture
def odd_names(user):
    data = pd.DataFrame(np.random.default_rng(0).normal(size=(30, len(NAMES))), columns=NAMES)
    user.app.open(data, target=NAMES[0], features=NAMES[1:])
    return user


def test_names_stay_text_in_a_report(odd_names, tmp_path):
    page = report(odd_names, tmp_path / "r.html", "method").read_text("utf-8")
    assert "<b>" not in page
    labels = map(html.unescape, re.findall('class="label"[^>]*>([^<]*)<', page))
    assert set(NAMES) <= set(labels)
    fit = re.search('base64,(.*?)"', page)[1]
    assert NAMES[0] in words(base64.b64decode(fit))


@pytest.mark.skipif(not shutil.which("pdftotext"), reason="needs Poppler")
def test_a_pdf_report_has_real_text(odd_names, tmp_path):
    path = report(odd_names, tmp_path / "r.pdf", "working")
    text = subprocess.check_output(["pdftotext", "-enc", "UTF-8", path, "-"]).decode()
    assert all(name in text for name in (*NAMES[:6], "Normal Q-Q", "The table as matrices"))
    assert b"/Subtype /Image" not in path.read_bytes()


def possible_markup(widget):
    """Each of a widget's texts that Qt may take for HTML."""
    if isinstance(widget, Equation):
        QApplication.sendEvent(widget, QHelpEvent(QEvent.ToolTip, QPoint(), QPoint()))
    yield from (each.toolTip() for each in (widget, *widget.actions()))
    if isinstance(widget, QLabel) and widget.textFormat() != Qt.PlainText:
        yield widget.text()
    if isinstance(widget, QTableView | QComboBox):
        model = widget.model()
        for column in range(model.columnCount()):
            yield model.headerData(column, Qt.Horizontal, Qt.ToolTipRole) or ""
            for row in range(model.rowCount()):
                yield model.index(row, column).data(Qt.ToolTipRole) or ""


def test_names_stay_text_in_latex_and_in_the_history(odd_names, tmp_path):
    frame = odd_names.session.snapshot
    latex = as_latex(work_out(frame.problem, frame.result))
    assert all(text in latex for text in (r"\textless{}b\textgreater{}x", r"R\&D"))
    odd_names.app.player.forward()
    history = pd.read_csv(export(odd_names, "export_history", tmp_path / "steps.csv"))
    assert list(history)[5:] == [f"w{j} ({name})" for j, name in enumerate(NAMES[1:], 1)]


def test_names_stay_text_in_the_whole_window(odd_names):
    app = odd_names.app
    app.session.edit("Swap", spec=app.session.document.spec.with_target(NAMES[1]))
    for name in TABS:
        app.window.show_tab(name)
        app.settle()
    texts = [text for each in app.window.findChildren(QWidget) for text in possible_markup(each)]
    assert [text for text in texts if NAMES[0] in text] == []
    assert any(NAMES[0] in QTextDocumentFragment.fromHtml(text).toPlainText() for text in texts)


def test_the_report_command_needs_no_display(user, tmp_path):
    without = {"DISPLAY", "WAYLAND_DISPLAY", "QT_QPA_PLATFORM"}
    environment = {name: value for name, value in os.environ.items() if name not in without}
    command = [sys.executable, Path(main.__file__), "report", user.csv, "-o", tmp_path / "r.html"]
    run = subprocess.run([*command, "--solver", "batch"], env=environment, capture_output=True)
    assert (run.returncode, run.stderr) == (0, b"")
    assert "Converged after" in (tmp_path / "r.html").read_text("utf-8")


@pytest.mark.parametrize(
    ("output", "options", "message"),
    [
        ("r.docx", [], "must end in"),
        ("data.html", [], "would replace “data.html”"),
        ("r.pdf", ["--target", "z"], "“z”"),
        ("r.pdf", ["--solver", "batch", "--start", "1"], "starting weights"),
    ],
)
def test_the_report_command_refuses(tmp_path, capsys, output, options, message):
    (data := tmp_path / "data.html").write_text("x,y\n0,1\n1,3\n2,6\n")
    assert main.main(["report", str(data), "-o", str(tmp_path / output), *options]) == 1
    assert message in capsys.readouterr().err
    assert [path.read_text()[:3] for path in tmp_path.glob("*.*")] == ["x,y"]


def test_the_report_has_the_typed_prediction_and_the_chosen_folds(user, tmp_path):
    user.app.open(SAMPLES[1].open())
    user.session.set_view("predict.inputs", {"Floor": 5.0})
    user.session.set_view("validate.folds", 2)
    text = report(user, tmp_path / "homework.html", "validation").read_text("utf-8")
    prediction = text[text.index("<h2>Prediction") : text.index("<h2>Validation")]
    for expected in (">2.01<", ">1.86073<", ">2.21625<", "xtrapolates"):
        assert expected in prediction
    assert "2-fold" in text


def test_the_report_has_the_forecast_the_readings_and_the_natural_form(user, tmp_path):
    hours = np.arange(12.0)
    counts = 900 * np.exp(-0.2 * hours + np.sin(hours**2) / 50)
    user.app.open(pd.DataFrame({"Year": 2000 + hours, "N": counts}), target="N", log=["N"])
    assert "<h2>Predictions" not in report(user, tmp_path / "a.html").read_text("utf-8")
    user.session.set_view("predict.periods", 3)
    user.session.set_view("predict.samples", "Vial: 400")
    page = report(user, tmp_path / "b.html").read_text("utf-8")
    for part in ("Half-life", "in the next 3 periods", 'alt="The forecast', ">2014<", ">Vial<"):
        assert part in page
    assert 'alt="The standards' in page
    assert 'class="equation"' not in page


def test_the_report_dialog_offers_predictions_that_were_just_set_up(user):
    user.app.open(SAMPLES[1].open())
    user.session.set_view("predict.samples", "1.2")
    dialog = opened(user, "export_report")
    assert dialog.sections["predictions"].isChecked()
    dialog.reject()


def test_any_plot_takes_a_title(user, tmp_path):
    user.app.open(SAMPLES[1].open())
    user.app.window.show_tab("checks")
    dialog = opened(user, "export_picture")
    user.app.qtbot.keyClicks(user.app.find("Title", QLineEdit, dialog), "Run <b>7")
    done(user)
    save(user, dialog, tmp_path / "checks.svg")
    assert "Run <b>7" in words((tmp_path / "checks.svg").read_bytes())
    assert "Run" not in words(drawn(user.app, "degrees").svg(""))


@pytest.mark.parametrize("width", [6, 8.5])
def test_a_figure_for_one_column_of_a_journal_loses_no_text(app, width):
    x = np.linspace(0.003, 0.0034, 9)
    frame = pd.DataFrame({"1/T (1/K)": x, "k (1/s)": np.exp(22 - 8700 * x + np.sin(x * 1e5) / 30)})
    app.open(frame, target="k (1/s)", log=["k (1/s)"])
    style = replace(MEDIA[0], width=width, height=6.5)
    drawing = finish(picture_of(app.context, "fit", style))
    assert drawing.size == style.size
    assert "…" not in words(drawing.svg(""))


def pdf_pages(path):
    text = subprocess.check_output(["pdftotext", "-layout", "-enc", "UTF-8", path, "-"]).decode()
    return [" ".join(page.split()) for page in text.split("\f")[:-1]]


@pytest.mark.skipif(not shutil.which("pdftotext"), reason="needs Poppler")
@pytest.mark.parametrize("paper", ["a4", "letter"])
def test_a_straight_line_with_an_excluded_row_is_one_page(user, tmp_path, paper):
    x = np.repeat(np.arange(6.0), 3)
    user.app.open(pd.DataFrame({"Dose": x, "Signal": x + np.sin(np.arange(18) ** 2).round(2)}))
    user.session.select([7])
    user.session.toggle_exclusion()
    user.settle()
    dialog = opened(user, "export_report")
    assert dialog.title.placeholderText() == "Signal against Dose"
    user.app.qtbot.keyClicks(dialog.title, "<b>Lab</b> 4")
    user.app.qtbot.keyClicks(dialog.author, "Group B")
    dialog.format.setCurrentIndex(dialog.format.findData(paper))
    dialog.format.activated.emit(dialog.format.currentIndex())
    user.app.qtbot.waitUntil(lambda: dialog.is_current, timeout=60_000)
    assert dialog.remark.text() == "1 page"
    assert coloured(Image.fromqpixmap(dialog.preview.grab()), LIGHT.fit).any()
    save(user, dialog, tmp_path / "r.pdf")
    (page,) = pdf_pages(tmp_path / "r.pdf")
    assert page.startswith("<b>Lab</b> 4 Group B")
    assert page.count("Signal ≈") == 1
    for part in ("Lack of fit", "Shapiro-Wilk", "Adjusted R²", "Row 8: Dose = 2, Signal = 1.05."):
        assert part in page


def test_a_project_keeps_the_choices_and_the_command_can_change_them(user, tmp_path):
    dialog = opened(user, "export_report")
    user.app.qtbot.keyClicks(dialog.title, "Mine")
    dialog.sections["checks"].click()
    dialog.reject()
    save_project(user.session.document, project := tmp_path / "p.springline")

    def headings(*options):
        assert main.main(["report", str(project), "-o", str(tmp_path / "r.html"), *options]) == 0
        page = (tmp_path / "r.html").read_text("utf-8")
        return re.findall("<h[12]>(?:<span>)?([^<]*)", page)

    assert headings() == ["Mine", "Coefficients", "Fit", "Data"]
    assert headings("--title", "T", "--sections", "method,fit") == ["T", "Fit", "Method"]


@pytest.mark.skipif(not shutil.which("pdftotext"), reason="needs Poppler")
def test_a_report_of_many_terms_has_its_figure_and_every_coefficient(user, tmp_path):
    frame = pd.DataFrame(np.random.default_rng(0).normal(size=(400, 251))).add_prefix("x")
    user.app.open(frame, target="x250", features=list(frame.columns[:-1]))
    pages = pdf_pages(report(user, tmp_path / "wide.pdf"))
    text = " ".join(re.sub(r"\d+ of \d+$", "", page) for page in pages)
    assert "".join(user.session.snapshot.result.equation.split()) in "".join(text.split())
    assert "Actual x250" in pages[0] and "…" not in text
    assert all(page.endswith(f"{at} of {len(pages)}") for at, page in enumerate(pages, 1))
    row = re.compile(r"\b(x\d+)(?: −?\d+\.\d\S*){3}")
    assert row.findall(" ".join(pages)) == list(frame.columns[:-1])
    assert all("Estimate" in page for page in pages if row.search(page))


def test_a_picture_leaves_out_an_equation_that_is_too_long_and_says_so(user):
    frame = pd.DataFrame(np.random.default_rng(0).normal(size=(400, 251))).add_prefix("x")
    user.app.open(frame, target="x250", features=list(frame.columns[:-1]))
    dialog = opened(user, "export_picture")
    user.app.qtbot.waitUntil(dialog.save_button.isEnabled, timeout=60_000)
    assert "equation is too long to draw" in dialog.remark.text()
    shown = words(dialog.preview.drawing.svg(""))
    assert "Actual x250" in shown and "≈" not in shown
    dialog.reject()


def test_a_narrow_picture_has_every_letter_of_long_names(app):
    name, site = "Mean_daily_temperature_" * 4, "Northern field station beside the old mill"
    x = np.arange(12.0)
    data = {name: x, "site": [f"{site} {row % 2}" for row in range(12)], "y": x + np.sin(x)}
    app.open(data, target="y", features=[name, "site"], loss="huber", ridge=0.1)
    drawing = finish(picture_of(app.context, "fit", replace(MEDIA[0], width=6)))
    assert "".join(app.window.fit_view.equation.text.split()) in "".join(
        words(drawing.svg("")).split()
    )
