"""The Explore tab, through its widgets."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from PySide6.QtCore import QPoint, Qt
from PySide6.QtWidgets import QPushButton

from core.data.edits import MarkRows
from core.data.table import RowUse
from gui.views.explore.columns import Field
from gui.views.explore.view import ExploreTab
from tests.gui.labels import visible_text

ROWS = 90


@pytest.fixture
def birds():
    random = np.random.default_rng(0)
    kind = np.arange(ROWS) % 3
    wing = 180 + 15 * kind + random.normal(0, 4, ROWS)
    frame = pd.DataFrame(
        {
            "sex": random.choice(["f", "m"], ROWS),
            "kind": np.array(["auk", "gull", "tern"])[kind],
            "bill": 40 + random.normal(0, 3, ROWS),
            "depth": 60 - wing / 5 + random.normal(0, 2, ROWS),
            "wing": wing,
            "mass": 20 * wing + random.normal(0, 90, ROWS),
            "year": 2007 + np.arange(ROWS) // 30,
            "site": 1,
        }
    ).round(1)
    frame.loc[[3, 4], "depth"] = np.nan
    return frame


@pytest.fixture
def tab(app, birds, tmp_path):
    birds.to_csv(path := tmp_path / "birds.csv", index=False)
    app.context.files.open_path(path)
    app.settle()
    assert app.session.view("tab", "") == "explore"
    return app.window.show_tab("explore")


def listed(tab):
    model = tab.columns.model()
    rows = ([model.index(row, f).data() for f in Field] for row in range(model.rowCount()))
    return {cells[0]: dict(zip(Field, cells, strict=True)) for cells in rows}


def click_column(app, tab, name):
    index = tab.columns.model().index(list(listed(tab)).index(name), 0)
    tab.columns.scrollTo(index)
    app.qtbot.mouseClick(
        tab.columns.viewport(), Qt.LeftButton, pos=tab.columns.visualRect(index).center()
    )
    app.settle()


def cell(grid, up, across):
    return grid.cell_rect((grid.names.index(up), grid.names.index(across))).toRect()


def test_a_guess_among_many_columns_opens_on_the_question(app, tab, birds):
    assert "What do you want to predict?" in visible_text(tab)
    assert "“mass” was chosen automatically" in visible_text(tab)
    assert app.session.snapshot.result.problem.spec.target == "mass"
    found = listed(tab)
    assert list(found)[:3] == ["mass", "wing", "kind"]
    assert found["depth"][Field.MISSING] == "2"
    assert found["depth"][Field.MEAN] == f"{birds.depth.mean():.4g}"
    assert found["depth"][Field.CORRELATION] == f"−{-birds.depth.corr(birds.mass):.2f}"
    assert not app.session.is_modified


def test_a_file_of_few_columns_opens_on_its_fit(app, tab, birds, tmp_path):
    birds[["wing", "mass", "year"]].to_csv(path := tmp_path / "few.csv", index=False)
    app.context.files.open_path(path)
    app.settle()
    assert app.window.fit_view.isVisible()


def test_a_click_chooses_the_target_and_can_be_undone(app, tab):
    click_column(app, tab, "wing")
    assert app.session.document.spec.target == next(iter(listed(tab))) == "wing"
    assert "guess" not in visible_text(tab)
    app.session.undo_stack.undo()
    app.settle()
    assert listed(tab)["mass"][Field.CORRELATION] == "target"


def test_a_constant_is_refused_with_the_reason(app, tab):
    with app.qtbot.waitSignal(app.session.announced) as said:
        click_column(app, tab, "site")
    assert "same in every row" in said.args[0]
    assert app.session.document.spec.target == "mass"


def test_a_click_on_a_plot_fits_that_pair(app, tab):
    app.qtbot.mouseClick(tab.matrix, Qt.LeftButton, pos=cell(tab.matrix, "depth", "wing").center())
    app.settle()
    spec = app.session.snapshot.result.problem.spec
    assert (spec.target, spec.features) == ("depth", ("wing",))
    assert app.window.fit_view.isVisible()
    assert not app.window.fit_view.tools.isAncestorOf(app.window.focusWidget())


def test_two_levels_of_text_are_predicted_by_logistic_regression(app, tab, birds):
    click_column(app, tab, "sex")
    assert app.session.snapshot.result.problem.spec.loss == "logistic"
    assert tab.matrix.overview.groups.name == "sex"
    r = (birds.sex == "m").corr(birds.bill)
    assert listed(tab)["bill"][Field.CORRELATION] == f"{r:.2f}".replace("-", "−")
    app.qtbot.mouseClick(tab.matrix, Qt.LeftButton, pos=cell(tab.matrix, "bill", "wing").center())
    spec = app.session.document.spec
    assert (spec.target, spec.features) == ("sex", ("wing", "bill"))


def test_the_keyboard_does_the_same(app, tab):
    tab.columns.setFocus()
    for key in (Qt.Key_Down, Qt.Key_Return):
        app.qtbot.keyClick(tab.columns, key)
    app.settle()
    assert app.session.document.spec.target == "wing"
    tab.matrix.setFocus()
    for key in (Qt.Key_Right, Qt.Key_Space):
        app.qtbot.keyClick(tab.matrix, key)
    assert app.session.document.spec.features == ("depth",)


def test_a_drag_selects_rows_and_changes_no_model(app, tab, birds):
    spec, rect = app.session.document.spec, cell(tab.matrix, "mass", "wing")
    end = QPoint(rect.center().x(), rect.bottom())
    app.qtbot.mousePress(tab.matrix, Qt.LeftButton, pos=rect.topLeft() + QPoint(1, 1))
    app.qtbot.mouseMove(tab.matrix, end)
    app.qtbot.mouseRelease(tab.matrix, Qt.LeftButton, pos=end)
    app.settle()
    chosen = birds.index.isin(app.session.selection)
    middle = (birds.wing.min() + birds.wing.max()) / 2
    assert birds.wing[chosen].max() < birds.wing[~chosen].min() == pytest.approx(middle, abs=2)
    assert app.session.document.spec is spec
    assert f"{chosen.sum()} rows selected" in visible_text(tab)
    app.click("Clear")
    assert not len(app.session.selection)


def test_a_selection_from_elsewhere_is_shown(app, tab):
    before = tab.grab().toImage()
    app.session.select([0, 3, 6])
    app.settle()
    assert tab.columns.selected.counts["kind"].tolist() == [3, 0, 0]
    assert tab.matrix.selected.counts["depth"].sum() == 2
    assert tab.grab().toImage() != before


def test_the_most_telling_category_colours_the_points_until_another_is_chosen(app, tab):
    assert app.find("Legend").accessibleDescription() == "auk, gull, tern"
    menu = app.find("Colour").menu()
    menu.aboutToShow.emit()
    next(action for action in menu.actions() if action.text() == "sex").trigger()
    app.settle()
    assert app.find("Legend").accessibleDescription() == "f, m"


def test_excluded_rows_are_left_out(app, tab, birds):
    app.session.edit("Exclude", MarkRows(np.arange(30), RowUse.EXCLUDED))
    app.settle()
    assert listed(tab)["mass"][Field.MEAN] == f"{birds.mass[30:].mean():.4g}"
    assert "30 excluded rows are left out" in visible_text(tab)
    assert tab.matrix.overview.rows_within({"mass": (0, 1)}).tolist() == list(range(30, ROWS))


def test_many_columns_get_a_map(app):
    frame = pd.DataFrame(np.random.default_rng(1).normal(size=(300, 90))).add_prefix("c")
    app.open(frame.assign(y=frame.c77 - frame.c5 / 2))
    tab = app.window.show_tab("explore")
    app.settle()
    assert tab.map.isVisible() and tab.map.names[:3] == ("y", "c77", "c5")
    assert "24 of 91 columns" in visible_text(tab)
    app.click("Scatter plots")
    assert tab.matrix.isVisible() and tab.matrix.names[:3] == ("y", "c77", "c5")
    app.click("Correlation map")
    app.qtbot.mouseClick(tab.map, Qt.LeftButton, pos=cell(tab.map, "y", "c5").center())
    assert app.session.document.spec.features == ("c5",)


@pytest.mark.parametrize(
    "columns",
    [
        {"x": [], "y": []},
        {"x": [1.0], "y": [np.nan]},
        {"<b>&a": ["p", "q"], "b": ["p", None]},
        {"x": [-1.7e308, 1.7e308, 0, np.inf], "y": [1e-320, 0, 3e-320, 0], "z": [np.inf] * 4},
        {"day": pd.date_range("2024-01-01", periods=3), "y": [1, 5, 2]},
    ],
)
def test_odd_tables_are_drawn(app, columns):
    app.open(columns)
    tab = app.window.show_tab("explore")
    app.session.select([0])
    app.settle()
    tab.grab()
    if app.session.table.row_count:
        assert listed(tab).keys() == columns.keys()
    else:
        assert "no rows" in visible_text(tab)


def test_a_narrow_presentation_shows_one_half_and_no_controls(app, qtbot):
    tab = ExploreTab(replace(app.context, bare=True))
    qtbot.addWidget(tab)
    tab.resize(570, 350)
    tab.show()
    app.settle()
    assert (tab.matrix.isVisible(), tab.columns.isVisible()) == (True, False)
    assert not any(each.isVisible() for each in tab.findChildren(QPushButton))
    app.session.set_view("explore.half", "columns")
    assert (tab.matrix.isVisible(), tab.columns.isVisible()) == (False, True)


def test_a_category_is_ranked_by_the_fit_to_its_groups_and_names_its_levels(app, tab, birds):
    means = birds.groupby("kind").mass.transform("mean")
    assert tab.columns.overview.with_target["kind"] == pytest.approx(birds.mass.corr(means))
    assert listed(tab)["kind"][Field.MEAN] == "auk, gull, tern"
    click_column(app, tab, "sex")
    is_male = (birds.sex == "m").astype(float)
    r = is_male.corr(is_male.groupby(birds.kind).transform("mean"))
    assert listed(tab)["kind"][Field.CORRELATION] == f"{r:.2f}"


def test_a_doubt_about_the_file_is_shown_beside_the_numbers_that_it_affects(app, birds, tmp_path):
    birds.loc[[5, 9, 20], "bill"] = -200
    birds.to_csv(path := tmp_path / "coded.csv", index=False)
    app.context.files.open_path(path)
    app.settle()
    for key in ("explore", "fit", "explore"):
        tab = app.window.show_tab(key)
        app.settle()
        assert visible_text(app.window).count("may be a code") == 1
    app.click("Read as missing")
    assert listed(tab)["bill"][Field.MISSING] == "3"
    assert "may be a code" not in visible_text(app.window)


def test_a_possible_summary_that_the_model_skips_can_be_left_out_here(app, birds, tmp_path):
    birds.to_csv(path := tmp_path / "summed.csv", index_label="id")
    path.write_text(path.read_text() + "Mean,,,,,200,9000,,\n")
    app.context.files.open_path(path)
    app.settle()
    tab = app.window.show_tab("explore")
    app.settle()
    assert "a summary of other rows?" in visible_text(app.window)
    app.click("Exclude from the fit")
    assert listed(tab)["mass"][Field.MEAN] == f"{birds.mass.mean():.4g}"
    assert "a summary of other rows?" not in visible_text(app.window)
