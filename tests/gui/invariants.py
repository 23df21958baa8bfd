"""What must be true of the window whatever a user has done."""

import re
from dataclasses import fields, is_dataclass

import numpy as np
from PySide6 import QtWidgets as widgets

from core.data.table import Kind, Table
from core.model.design.spec import ModelSpec
from core.model.estimate import Status
from core.present.round_off import without_rounding
from core.project.analysis import Analysis
from core.project.document import VIEW_FIELDS, Document
from core.project.lessons.model import Control
from core.project.storage.project_file import load_project, save_project
from core.wording import number
from gui.features.help.window import HelpWindow
from gui.views.table.grid import Grid
from tests.gui.accessibility import shown_in

NOT_A_NUMBER = re.compile(r"(?<![^\W\d])(nan|inf)(?![^\W\d])", re.IGNORECASE)
FIELDS = tuple(each.name for each in fields(Document))
WORK = tuple(name for name in FIELDS if name not in VIEW_FIELDS)
UNDONE = ("table", "spec", "figure", "notes", "pinned_spec", "truth", "edited")
# Saving brings the reader's notes up to date.
SAVED = tuple(name for name in FIELDS if name != "reading")


def content(document, names):
    """These fields of a document, as plain values that can be compared."""
    return {name: _plain(getattr(document, name)) for name in names}


def _plain(value):
    if isinstance(value, Document):
        return content(value, SAVED)
    if isinstance(value, Table):
        marks = np.zeros(value.row_count, int) if value.marks is None else value.marks
        return [marks.tolist(), *map(_plain_column, value.columns)]
    if isinstance(value, ModelSpec):
        # Saving records which rows are held out. The fit shows whether they are the same.
        plain = {each.name: _plain(getattr(value, each.name)) for each in fields(value)}
        return plain | {"validation": plain["validation"] | {"rows": None}}
    if is_dataclass(value):
        return {each.name: _plain(getattr(value, each.name)) for each in fields(value)}
    if isinstance(value, dict):
        return {key: _plain(each) for key, each in value.items()}
    if isinstance(value, tuple | list | np.ndarray):
        return [_plain(each) for each in value]
    return "NaN" if value != value else value


def _plain_column(column):
    values = np.where(np.isnan(column.values), None, column.values).tolist()
    cells = [str(cell) for cell in column.cells()]
    about = column.name, column.kind, column.unit, column.formula
    return about, values, cells, column.changed_rows.tolist()


def check_same(found, expected):
    for name in expected:
        assert found[name] == expected[name], f"{name}: {found[name]}\nis not {expected[name]}"


def check_reopening(app, path):
    """A project opens as it was saved, and gives the same fit."""
    document = app.session.document
    save_project(document, path)
    reopened = load_project(path)
    check_same(content(reopened, SAVED), content(document, SAVED))
    assert reopened.reading_notes == document.reading_notes
    _check_same_fit(Analysis().snapshot(reopened), app.session.snapshot)


def _check_same_fit(found, expected):
    assert str(found.error) == str(expected.error)
    if (result := found.result) is None:
        assert expected.result is None
        return
    for name in ("terms", "status", "solver", "steps"):
        assert getattr(result, name) == getattr(expected.result, name), name
    if result.status is not Status.DIVERGED:
        np.testing.assert_allclose(result.coefficients, expected.result.coefficients, rtol=1e-6)


def check_texts(windows, painted, table):
    if any(map(NOT_A_NUMBER.search, table.names)):
        # A cell of 1e999 has become a column's name.
        return
    texts = set(painted)
    # The manual may speak of NaN.
    for window in windows:
        texts.update(() if isinstance(window, HelpWindow) else texts_in(window))
    wrong = [text for text in texts if NOT_A_NUMBER.search(text)]
    assert not wrong, wrong


def texts_in(parent):
    for widget in shown_in(parent):
        yield widget.accessibleDescription()
        if isinstance(widget, widgets.QLabel | widgets.QAbstractButton):
            yield widget.text()
        elif isinstance(widget, widgets.QTextEdit):
            yield widget.toPlainText()
        elif isinstance(widget, widgets.QTableView) and not isinstance(widget, Grid):
            model = widget.model()
            cells = np.ndindex(min(model.rowCount(), 20), min(model.columnCount(), 10))
            yield from (str(model.index(*cell).data()) for cell in cells)


def check_fit(app):
    """Once the work is done, the fit on show is the one that a fresh start gives."""
    session, window = app.session, app.window
    app.player.pause()
    app.settle()
    if session.is_stale:
        # The user cancelled it, and is told so.
        window.status_line.refresh()
        assert window.status_line.fix.text() == "Fit again"
        window.status_line.fix.click()
        app.settle()
    shown, fresh = session.snapshot, Analysis().snapshot(session.document)
    assert not session.is_stale
    assert window.findChild(Grid).cells.table is session.table
    _check_same_fit(shown, fresh)
    bar, spec = window.model_bar, session.document.spec
    assert bar.isVisibleTo(window.workspace) == session.shows(Control.MODEL)
    if bar.isVisible():
        assert (spec.target or "which column?") in bar.target.shown_text
        assert bar.solver.currentData() == session.document.settings.solver
        has_parameters = bool(spec.ridge or spec.lasso or spec.loss == "huber")
        assert bar.parameters.isVisible() == has_parameters
    if (result := shown.result) is None:
        return
    if result.status is Status.EXACT and spec.loss == "squared":
        scores = window.fit_view.scores
        if scores.isVisible() and not session.view("answer_hidden", False):
            mse = without_rounding(fresh.result.mse, fresh.problem)
            errors = {"MSE": number(mse), "RMSE": number(mse**0.5)}
            assert all(scores.values.get(name, text) == text for name, text in errors.items())
        _compare_with_numpy(result, session.document)


def _compare_with_numpy(result, document):
    """For a plain model of numbers on which lstsq itself is accurate."""
    spec, table = document.spec, document.table
    is_shaped = any(i.degree > 1 or i.log or table[i.name].kind is Kind.TEXT for i in spec.inputs)
    if is_shaped or spec.log_target or spec.interactions or spec.weights or result.problem.penalty:
        return
    rows = np.column_stack([table[name].values for name in spec.columns])
    if spec.validation.method in ("random", "last"):
        rows = rows[result.problem.design.training.indices]
    elif table.marks is not None:
        rows = rows[table.marks == 0]
    rows = rows[~np.isnan(rows).any(axis=1)]
    x, y = np.pad(rows[:, :-1], ((0, 0), (spec.intercept, 0)), constant_values=1), rows[:, -1]
    assert result.problem.qr.rows == len(y)
    if len(y) >= x.shape[1] and np.linalg.cond(x) < 1e5:
        expected = np.linalg.lstsq(x, y)[0]
        scale = np.abs(expected).max() + np.abs(y).max()
        np.testing.assert_allclose(result.coefficients, expected, atol=1e-6 * scale)
