from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from PySide6.QtCore import QBuffer, QPoint, QPointF, Qt
from PySide6.QtGui import QContextMenuEvent, QFontMetricsF, QPainter
from PySide6.QtSvg import QSvgGenerator
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QAbstractButton, QApplication

from core.data.edits import DeleteRows
from core.data.table import RowUse
from core.project.document import Document
from core.project.sources.generator import Recipe, generate
from core.project.sources.samples import SAMPLES
from gui.views.fit.residuals import spring_corners, spring_pulls, squares
from gui.views.fit.view import FitView
from gui.widgets.look import Look

FLOORS = {"Floor": [0.0, 1, 2, 3, 4], "Price": [0.4, 0.7, 1.1, 1.4, 1.65]}


@pytest.fixture
def view(app):
    app.open(FLOORS)
    app.click("Move points")
    return app.window.findChild(FitView)


def at(plot, x, y):
    return (QPointF(*plot.cloud.pixels(x, y)[0]) + plot.box.scenePos()).toPoint()


def drag(plot, start, end):
    QTest.mousePress(plot.viewport(), Qt.LeftButton, pos=start)
    for share in (0.3, 0.7, 1):
        QTest.qWait(15)
        QTest.mouseMove(plot.viewport(), start + (end - start) * share)
    QTest.mouseRelease(plot.viewport(), Qt.LeftButton, pos=end)


def click(plot, place, modifier=Qt.NoModifier):
    QTest.mouseClick(plot.viewport(), Qt.LeftButton, modifier, place)


def double_click(plot, x, y):
    place = at(plot, x, y)
    QTest.mouseDClick(plot.viewport(), Qt.LeftButton, pos=place)
    QTest.mouseRelease(plot.viewport(), Qt.LeftButton, pos=place)
    QApplication.processEvents()


def pick(app, link, text, index=0):
    """Choose an entry of the Show or the Axes menu."""
    menu = app.find(link, within=app.window.fit_view).menu()
    menu.popup(QPoint(50, 50))
    action = [each for each in menu.actions() if each.text().replace("&", "") == text][index]
    QTest.mouseClick(menu, Qt.LeftButton, pos=menu.actionGeometry(action).center())
    menu.close()
    app.settle()


def legend(view):
    return [entry.text for entry in view.legend.entries]


def line_of(curve):
    return np.polyfit(curve.x, curve.y, 1)[::-1]


def test_one_input_shows_points_line_springs_and_scores(app, view):
    assert (legend(view), view.plot.marks.residual_style) == (["best fit", "data"], "none")
    pick(app, "Show", "Springs")
    marks = view.plot.marks
    assert view.equation.text == "Price ≈ 0.41 + 0.32 · Floor"
    assert view.scores.values == {"R²": "0.9942", "RMSE": "0.03464"}
    assert view.plot.cloud.ys.tolist() == FLOORS["Price"]
    assert line_of(marks.curves[0]) == pytest.approx([0.41, 0.32])
    assert marks.residual_style == "springs"
    assert marks.residuals[2] == pytest.approx(0.41 + 0.32 * np.arange(5))
    assert "Residual: 0.05" in view.content.describe(2)


def test_a_descent_shows_the_exact_fit_and_lights_its_batch(app, view):
    gappy = {"Floor": [9, *FLOORS["Floor"]], "Price": [None, *FLOORS["Price"]]}
    app.open(gappy, solver="minibatch", batch_size=2, shuffle=False)
    area = view.plot.geometry()
    app.player.seek(2)
    app.settle()
    exact, current = view.plot.marks.curves
    assert line_of(exact) == pytest.approx([0.41, 0.32])
    assert line_of(current) == pytest.approx(app.coefficients)
    assert view.plot.cloud.highlighted.tolist() == [3, 4]
    assert view.plot.geometry() == area
    assert view.notices.text.text() == "Skipped 1 row with no usable value in “Price”."


def test_a_few_skipped_rows_are_noted_below_the_plot(app, view):
    app.open({"x": range(40), "y": [None, *np.sqrt(range(39))]}, target="y", features=["x"])
    assert not view.notices.isVisible()
    assert view.hint.text() == "Skipped 1 row with no usable value in “y”."


def test_dragging_a_point_is_one_undo_step_on_still_axes(app, view):
    plot, before = view.plot, view.plot.box.viewRange()
    drag(plot, at(plot, 4, 1.65), at(plot, 4, 0.8) + QPoint(2, 0))
    price = app.session.table["Price"].values[4]
    assert price == pytest.approx(0.8, abs=0.02)
    assert price == round(price, 2)
    assert app.session.table["Floor"].values[4] == 4
    assert plot.box.viewRange() == before
    assert line_of(plot.marks.curves[0]) == pytest.approx(app.coefficients)
    assert app.session.undo_stack.count() == 1
    app.session.undo_stack.undo()
    assert plot.cloud.ys.tolist() == FLOORS["Price"]


def test_no_point_is_added_while_the_picture_shows_deleted_rows(app, view, monkeypatch):
    monkeypatch.setattr(view, "_ask_for_points", lambda: True)
    app.session.edit("Delete rows", DeleteRows(np.array([0, 1])))
    app.settle()
    table = app.session.table
    view.plot.add_point(QPointF(view.plot.viewport().rect().center()))
    assert app.session.table is table


def test_clicks_pick_and_keys_exclude_and_delete(app, view):
    plot = view.plot
    click(plot, at(plot, 1, 0.7))
    click(plot, at(plot, 3, 1.4), Qt.ControlModifier)
    assert plot.cloud.selected_positions.tolist() == app.session.selection.tolist() == [1, 3]
    assert app.session.undo_stack.count() == 0
    QTest.keyClick(plot, Qt.Key_X)
    assert app.session.table.use_of(3) is RowUse.EXCLUDED
    assert "excluded" in legend(view)
    QTest.keyClick(plot, Qt.Key_Delete)
    assert plot.cloud.xs.tolist() == [0, 2, 4]


def test_the_menu_acts_on_the_point_under_the_pointer(app, view):
    plot = view.plot
    place = at(plot, 2, 1.1)
    event = QContextMenuEvent(QContextMenuEvent.Mouse, place, plot.mapToGlobal(place))
    QApplication.sendEvent(plot.viewport(), event)
    QTest.keyClick(plot.row_actions.menu, Qt.Key_D)
    assert app.session.table["Floor"].values.tolist() == [0, 1, 3, 4]


def test_the_keyboard_picks_moves_and_adds_points(app, view):
    QTest.keyClick(view.plot, Qt.Key_Right)
    QTest.keyClick(view.plot, Qt.Key_Right)
    for _ in range(3):
        QTest.keyClick(view.plot, Qt.Key_Up, Qt.ShiftModifier)
    assert app.session.table["Price"].values[1] > 0.75
    assert app.session.undo_stack.count() == 1
    QTest.keyClick(view.plot, Qt.Key_Return)
    assert app.session.table["Floor"].values[5] == pytest.approx(2, abs=0.05)


def test_points_can_be_drawn_onto_an_empty_table(app, view):
    app.open(Document())
    assert "no rows" in view.notices.text.text()
    for x, y in ((2, 3), (8, 9), (5, 6)):
        double_click(view.plot, x, y)
    assert app.coefficients == pytest.approx([1, 1], abs=0.15)
    assert not view.notices.isVisible()
    for _ in range(3):
        app.session.undo_stack.undo()
    assert app.session.table.columns == ()


def test_a_read_only_table_is_not_edited(app, view):
    app.open(replace(SAMPLES[1].open(), read_only=True))
    click(view.plot, at(view.plot, 1, 0.7))
    QTest.keyClick(view.plot, Qt.Key_Delete)
    double_click(view.plot, 1, 1.5)
    drag(view.plot, at(view.plot, 2, 1.1), at(view.plot, 2, 0.5))
    assert app.session.undo_stack.count() == 0


def test_panning_offers_a_way_back(app, view):
    plot, home = view.plot, view.plot.box.viewRange()
    drag(plot, at(plot, 1, 1.5), at(plot, 2, 1.5))
    assert plot.box.viewRange()[0][0] == pytest.approx(home[0][0] - 1, abs=0.05)
    app.click("Reset view")
    assert plot.box.viewRange() == home


def test_a_refusal_offers_the_solver_that_can_fit(app, view):
    app.open({"a": [1, 2, 3, 4], "b": [2, 4, 6, 8], "y": [1, 3, 2, 5]}, solver="normal")
    assert "dependent" in view.notices.text.text()
    assert len(view.plot.points) == 4
    app.click("Switch to pinv")
    assert view.plot.surface is not None


def test_bands_and_the_predicted_point(app, view):
    app.session.set_view("predict.inputs", {"Floor": 5})
    pick(app, "Show", "Predicted point")
    pick(app, "Show", "Bands")
    marks = view.plot.marks
    assert marks.forecast[1] == pytest.approx([2.01, 1.803754, 2.216246])
    assert view.plot.box.viewRange()[0][1] > 5
    band = marks.bands[1]
    ends = [np.interp(5, band.x, each) for each in band.ends]
    assert ends == pytest.approx([1.86073, 2.15927], abs=1e-4)
    app.click("Guess")
    assert not view.plot.marks.bands
    assert view.hint.text().startswith("No bands")


def test_guess_reveal_and_descend(app, view):
    app.click("Guess")
    plot = view.plot
    assert len(plot.marks.curves) == 1
    assert "best possible" not in view.scores.values
    (left, right), (level, _) = plot.marks.handles
    drag(plot, at(plot, left, level), at(plot, left, 0.5))
    assert np.polyval(app.coefficients[::-1], [left, right]) == pytest.approx([0.5, 1.05], abs=0.01)
    QTest.keyClick(plot, Qt.Key_Right)
    QTest.keyClick(plot, Qt.Key_Up)
    assert plot.marks.handles[1][1] > 1.055
    app.click("Reveal the best line")
    assert view.scores.values["best possible"] == "0.0012"
    guess = app.session.document.guess
    app.click("Descend from here")
    assert app.session.document.settings.start == guess
    assert not view.guess_bar.isVisible()


def test_a_revealed_guess_leaves_the_picture_room_in_a_small_window(app, view):
    app.window.resize(1024, 768)
    a, b, noise = np.random.default_rng(0).normal(size=(3, 60))
    app.open({"a": a, "b": b, "y": np.where(a + noise > b, "yes", "no")}, target="y")
    app.click("Guess")
    app.click("Reveal the best fit")
    assert view.plot.height() > view.height() / 2


def test_sliders_guess_a_plane_and_follow_in_the_tab_order(app, view):
    app.open(SAMPLES[2].open())
    app.click("Guess")
    app.find("Descend from here").setFocus()
    for _ in range(3):
        app.window.focusNextChild()
    assert app.window.focusWidget() is app.find("Guess for Bedrooms")
    QTest.keyClick(app.window.focusWidget(), Qt.Key_PageUp)
    assert app.coefficients[1] == 0 < app.coefficients[2]
    app.window.focusNextChild()
    assert app.window.focusWidget() is view.plot
    app.click("Guess")
    assert not app.session.view("answer_hidden", False)
    assert app.coefficients[2] == pytest.approx(0.2455284553)


def test_a_hidden_answer_can_be_revealed(app, view):
    app.open(replace(SAMPLES[2].open(), view={"answer_hidden": True}))
    assert view.equation.text == "Price (M$) ≈ ? + ? · Floor + ? · Bedrooms"
    assert view.plot.surface is None
    assert not view.scores.values
    app.click("Reveal the best fit")
    assert view.plot.surface is not None


def test_a_category_gives_a_named_line_for_each_level(app, view):
    data = {"x": [1, 2, 3] * 2, "g": list("aaabbb"), "y": [1, 2, 3, 6, 7, 8]}
    app.open(data, features=["x", "g"])
    pick(app, "Show", "Equation")
    lines = {curve.name: line_of(curve) for curve in view.plot.marks.curves}
    assert lines == {"a": pytest.approx([0, 1]), "b": pytest.approx([5, 1])}
    app.click("Move points")
    double_click(view.plot, 1.5, 5.5)
    assert app.session.table["g"].text_at(6) == "b"
    app.open(data, features=["g"])
    assert view.plot.axes["bottom"]._tickLevels == [[(0, "a"), (1, "b")]]
    assert view.plot.marks.curves[0].y[[0, -1]] == pytest.approx([2, 7])


def test_dates_are_written_as_dates_and_a_logged_target_straightens(app, view):
    days = pd.date_range("2020-01-01", periods=30, freq="60D")
    app.open({"day": days, "y": np.exp(np.arange(30) / 10)}, log=["y"])
    assert dict(view.plot.axes["bottom"]._tickLevels[0])[18628].endswith("2021")
    (curve,) = view.plot.marks.curves
    assert curve.y == pytest.approx((curve.x - 18262) / 600)
    assert "(months since 2020-01-01)" in view.equation.text


def test_a_diverged_run_leaves_the_axes_alone(app, view):
    app.open(FLOORS, solver="batch", learning_rate=50)
    before = view.plot.box.viewRange()
    app.player.seek(500)
    app.settle()
    view.grab()
    assert view.plot.box.viewRange() == before
    assert "the plot" in view.plot.marks.message
    assert not view.notices.isVisible()


def test_inputs_near_1e14_can_be_told_apart_and_picked(app, view):
    app.open({"x": 1e14 + np.arange(5), "y": FLOORS["Price"]})
    pick(app, "Show", "Lines")
    click(view.plot, at(view.plot, 1e14 + 3, 1.4))
    assert app.session.selection.tolist() == [3]
    assert view.plot.marks.residuals[2] == pytest.approx(0.41 + 0.32 * np.arange(5))


def test_squares_are_square_and_springs_pull_harder_when_longer():
    points, anchors = np.array([[10.0, 50], [90, 180]]), np.array([[10.0, 80], [90, 60]])
    assert [(each.width(), each.height()) for each in squares(points, anchors)] == [
        (30, 30),
        (120, 120),
    ]
    short, long = spring_pulls(points, anchors, 400)
    assert short < long
    corners = spring_corners(points, anchors, 4)
    assert (corners[:, 0] == points).all()
    assert (corners[:, -1] == anchors).all()


def test_two_inputs_show_a_plane_that_turns_and_can_be_picked(app, view):
    app.open(SAMPLES[2].open())
    plot, surface = view.plot, view.plot.surface
    plane = -0.2086474501 + 0.0076127125 * surface.x[:, None] + 0.2455284553 * surface.y
    assert surface.z == pytest.approx(plane)
    drag(plot, QPoint(20, 20), QPoint(80, 40))
    assert app.session.view("fit.camera", []) == plot.camera.as_list() != plot.home.as_list()
    click(plot, QPointF(*plot.project(np.array([[4, 6, 1.5]]))[0]).toPoint())
    assert app.session.selection.tolist() == [4]
    QTest.keyClick(plot, Qt.Key_Right, Qt.ShiftModifier)
    assert app.session.selection.tolist() == [5]
    app.click("Reset view")
    assert plot.camera == plot.home


def test_more_inputs_show_predictions_or_a_chosen_slice(app, view):
    app.open(generate(Recipe(rows=50, inputs=3)))
    x = np.column_stack([np.ones(50), *(c.values for c in app.session.table.columns[:3])])
    w = np.linalg.lstsq(x, app.session.table["y"].values)[0]
    assert view.plot.cloud.ys == pytest.approx(x @ w)
    app.choose("Picture", "Line")
    app.choose("First input shown", "x2")
    assert line_of(view.plot.marks.curves[-1]) == pytest.approx(
        [x.mean(axis=0) @ w - x[:, 2].mean() * w[2], w[2]]
    )
    assert "with 2 other inputs at their means" in legend(view)
    app.choose("Picture", "Surface")
    assert [scale.title for scale in view.plot.scales] == ["x2", "x1", "y, adjusted"]


@pytest.mark.parametrize("inputs", [1, 2, 5])
def test_many_rows_are_thinned_and_the_legend_says_so(app, view, inputs):
    app.open(generate(Recipe(rows=20_000, inputs=inputs)))
    app.qtbot.waitUntil(lambda: any("20,000 rows drawn" in text for text in legend(view)))


def test_a_long_equation_keeps_to_three_lines_of_its_room(app, view):
    random = np.random.default_rng(0)
    app.open({f"<b>{index}</b> " + "long " * index: random.random(40) for index in range(30)})
    app.window.show_tab("fit")
    size, (lines,) = view.equation.arrangement.size, view.equation.arrangement.blocks
    assert len(lines) == 3
    assert lines[-1][-1].text == "show all 30 terms"
    assert "<b>0</b>" in view.equation.text
    for line in lines:
        fonts = [QFontMetricsF(view.look.font(size, bold=piece.is_coefficient)) for piece in line]
        widths = map(QFontMetricsF.horizontalAdvance, fonts, [piece.text for piece in line])
        assert sum(widths) <= view.equation.width()


@pytest.mark.parametrize("inputs", [1, 2, 3])
def test_a_bare_copy_has_no_controls_and_paints_as_vectors(app, inputs):
    app.open(generate(Recipe(rows=300, inputs=inputs)), solver="batch")
    copy = FitView(replace(app.context, look=Look("dark", 1.7), bare=True), with_equation=False)
    app.qtbot.addWidget(copy)
    copy.resize(800, 600)
    copy.show()
    app.settle()
    assert not [each for each in copy.findChildren(QAbstractButton) if each.isVisible()]
    assert not copy.equation.isVisible()
    buffer, svg = QBuffer(), QSvgGenerator()
    svg.setOutputDevice(buffer)
    with QPainter(svg) as painter:
        copy.render(painter, QPoint())
    text = buffer.data().data().decode()
    assert "<image" not in text
    assert text.count("<circle") >= 300


@pytest.mark.parametrize("slopes", [(a, b) for a in (-3, -1, 0, 1, 3) for b in (-2, 0.5, 2)])
def test_a_plane_is_never_first_seen_edge_on(app, slopes):
    inputs = np.random.default_rng(0).uniform(0, 1, (30, 2))
    app.open({"a": inputs[:, 0], "b": inputs[:, 1], "y": inputs @ slopes})
    plot = app.window.fit_view.plot
    corners = np.array([(a, b, np.dot((a, b), slopes)) for a, b in ((0, 0), (1, 0), (0, 1))])
    origin, *others = plot.project(corners)
    area = abs(np.linalg.det(np.array(others) - origin))
    assert area > 0.1 * min(plot.width(), plot.height()) ** 2


@pytest.mark.parametrize(("stray", "in_view"), [(7, True), (9000, False)])
def test_the_axes_let_go_of_an_excluded_row_that_is_far_off(app, stray, in_view):
    app.open({"x": [1, 2, 3, 4, 5], "y": [1, 2, stray, 4, 5]})
    app.session.select([2])
    app.session.toggle_exclusion()
    top = app.window.fit_view.plot.box.viewRange()[1][1]
    assert 5 < top < 8 and (top > stray) == in_view


def test_a_thinned_picture_adds_only_true_outliers_and_marks_them(app):
    rng = np.random.default_rng(0)
    inputs = rng.normal(size=(50_000, 3))
    y = inputs.sum(axis=1) + rng.normal(size=50_000)
    y[[7, 8]] += 9
    app.open({"a": inputs[:, 0], "b": inputs[:, 1], "c": inputs[:, 2], "y": y})
    view = app.window.fit_view
    assert set(view.content.scatter.outliers) == {7, 8, y.argmin(), y.argmax()}
    assert "extremes" in [entry.text for entry in view.legend.entries]
