"""Features that were built apart, used together."""

import html
import re

import numpy as np
import pandas as pd
import pytest
from PySide6.QtCore import Qt
from PySide6.QtGui import QTextDocumentFragment
from PySide6.QtWidgets import QApplication, QFileDialog, QLabel, QLineEdit, QTableWidget, QTextEdit
from sklearn.linear_model import LogisticRegression

from gui.features.presentation.stage import Stage
from gui.views.common.equation import Equation
from tests.gui.features.files.test_export import report
from tests.gui.features.files.test_homework import type_in


def clinic(rows=200):
    random = np.random.default_rng(1)
    weight, height, sleep = random.normal((80, 1.72, 7), (14, 0.12, 1), (rows, 3)).round(2).T
    is_ill = random.logistic(size=rows) < 0.3 * (weight / height**2 - 27)
    return pd.DataFrame(
        {"weight": weight, "height": height, "sleep": sleep, "ill": np.where(is_ill, "yes", "no")}
    )


def lasso_by_scikit_learn(data, strength):
    inputs = np.column_stack([data.sleep, data.weight / data.height**2])
    means, spreads = inputs.mean(axis=0), inputs.std(axis=0)
    fit = LogisticRegression(
        l1_ratio=1, C=1 / (strength * len(data)), solver="saga", tol=1e-10, max_iter=10_000
    ).fit((inputs - means) / spreads, data.ill)
    slopes = fit.coef_[0] / spreads
    return np.array([fit.intercept_[0] - slopes @ means, *slopes])


def test_a_formula_in_a_logistic_lasso_goes_through_a_lesson_the_stage_and_a_report(
    app, user, tmp_path, monkeypatch
):
    data, handout, folder = clinic(), tmp_path / "lasso.springline", tmp_path / "in"
    weak, strong = (lasso_by_scikit_learn(data, strength) for strength in (0.001, 0.1))
    assert weak[1] != 0 == strong[1]
    folder.mkdir()
    app.open(data, target="ill", features=["sleep"])
    app.click("+ Formula")
    dialog = QApplication.activeModalWidget()
    app.qtbot.keyClicks(dialog.field, "weight / height^2")
    app.qtbot.keyClicks(app.find("Column name", QLineEdit, dialog), "BMI")
    app.choose("Use as", "Input", dialog)
    app.click("Add", dialog)
    app.pick("Loss", "Lasso")
    app.enter("Lasso λ", "0.001")
    assert app.coefficients == pytest.approx(weak, rel=1e-5)

    user.do("write_lesson")
    type_in(app, "Lesson title", "The lasso")
    app.pick("Controls", "Model bar")
    app.choose("Kind of question", "A goal to reach")
    assert app.find("Measure 1").currentText() == "mean loss"
    app.choose("Measure 1", "number of terms in use")
    type_in(app, "Question text", "Drop one input.", QTextEdit)
    type_in(app, "Goal 1", "2")
    user.do("hand_out", name=handout)
    user.do("save", name=tmp_path / "lasso")
    teachers_copy = app.session.path

    user.do("open", name=handout)
    assert app.coefficients == pytest.approx(weak, rel=1e-5)
    assert "Goal reached" not in app.find("Result").text()
    app.enter("Lasso λ", "0.1")
    assert app.coefficients == pytest.approx(strong, rel=1e-5)
    assert "Goal reached" in app.find("Result").text()

    def assert_states_the_fit(text):
        slope = re.search(r"P\(ill = yes\) = σ\(\S+ \+ (\S+) · BMI\)", " ".join(text.split()))[1]
        assert float(slope) == pytest.approx(strong[2], rel=1e-3)

    user.do("present")
    stage = app.window.findChild(Stage)
    app.qtbot.waitActive(stage)
    app.settle()
    assert_states_the_fit(next(e for e in stage.findChildren(Equation) if e.isVisible()).text)
    assert "Reached" in " ".join(each.text() for each in stage.findChildren(QLabel))
    app.qtbot.keyClick(stage, Qt.Key_Escape)

    page = report(user, tmp_path / "report.html").read_text("utf-8")
    text = " ".join(QTextDocumentFragment.fromHtml(page).toPlainText().split())
    # The equation is in the figure, and in its alternative text.
    assert_states_the_fit(html.unescape(re.search(r'alt="(The data and the fit[^"]*)', page)[1]))
    assert "λ = 0.1" in text and "weight / height^2" in text

    app.click("Hand in")
    type_in(app, "Your name", "A")
    user.names.append((folder / "A",))
    app.click("Save hand-in…")
    user.do("open", name=teachers_copy)
    monkeypatch.setattr(QFileDialog, "getExistingDirectory", lambda *_: str(folder))
    user.do("mark")
    marks = app.find("Marks", QTableWidget)
    assert [marks.item(0, place).text() for place in range(3)] == ["A", "1", "1"]
    app.click("Close", marks.window())
