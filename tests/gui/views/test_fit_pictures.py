"""The Fit tab with groups, log axes, several inputs, penalties and other losses."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm
import statsmodels.formula.api as smf
from PySide6.QtCore import QPoint, Qt
from PySide6.QtGui import QColor
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication, QPlainTextEdit

from core.project.sources.samples import SAMPLES
from gui.features.export.animation import AnimationOptions, frames_of
from gui.features.export.offscreen import OffscreenRenderer
from gui.features.export.subjects import (
    MEDIA,
    PLOTS,
    current_plot_key,
    draw,
    offered_plots,
    picture_of,
)
from gui.views.common.equation import Equation
from gui.views.fit.view import FitView
from tests.gui.views.test_fit_view import FLOORS, at, double_click, drag, legend, line_of, pick


@pytest.fixture
def view(app):
    return app.window.fit_view


def measured(rows=90):
    """`y` rises with `a`, but falls with it unless `b` is allowed for."""
    random = np.random.default_rng(0)
    frame = pd.DataFrame({"g": np.resize(["p", "q", "r"], rows), "c": random.normal(size=rows)})
    frame["a"] = random.uniform(1, 5, rows) + 2 * (frame.g == "r")
    frame["b"] = frame.a + random.uniform(0, 1, rows)
    frame["y"] = 30 + 2 * frame.a - 4 * frame.b + random.normal(0, 0.3, rows)
    is_sick = random.random(rows) < 1 / (1 + np.exp(4 - frame.a - frame.c))
    return frame.assign(sick=np.where(is_sick, "yes", "no"), one=is_sick * 1.0)


def with_outliers():
    x = np.arange(20.0)
    y = 3 + x + np.random.default_rng(0).uniform(-0.5, 0.5, 20)
    y[[16, 17, 18]] += 40
    return pd.DataFrame({"x": x, "y": y})


def finished(app, steps):
    try:
        while True:
            next(steps)
            QApplication.processEvents()
    except StopIteration as stop:
        return stop.value


def test_each_group_has_its_colour_its_equation_and_its_range(app, view):
    frame = measured()
    app.open(frame, target="y", features=["a", "g"], interactions=[("a", "g")])
    curves, lines = view.plot.marks.curves, view.equation.text.splitlines()
    assert len({curve.pen.color().name() for curve in curves}) == 3
    for (level, rows), curve, line in zip(frame.groupby("g"), curves, lines, strict=True):
        slope, intercept = np.polyfit(rows.a, rows.y, 1)
        assert curve.x[[0, -1]] == pytest.approx([rows.a.min(), rows.a.max()])
        assert line_of(curve) == pytest.approx([intercept, slope])
        assert line == f"{level}: y ≈ {intercept:.4g} − {-slope:.4g} · a"
    pick(app, "Show", "Copy the equation")
    assert QApplication.clipboard().text().splitlines() == lines


def test_logged_columns_straighten_and_any_axis_can_be_switched(app, view):
    x = np.geomspace(1, 1000, 12)
    app.open({"x": x, "y": 5 * x**0.75}, target="y", log=["x", "y"])
    plot = view.plot
    assert view.equation.text == "ln(y) ≈ 1.6094379124 + 0.75 · ln(x)\ny ≈ 5 · x^0.75"
    assert line_of(plot.marks.curves[0]) == pytest.approx([np.log(5), 0.75])
    ticks = {text: place for place, text in plot.axes["bottom"]._tickLevels[0]}
    assert ticks["100"] == pytest.approx(np.log(100))
    pick(app, "Axes", "Natural logarithm")
    assert plot.titles == {"bottom": "ln(x)", "left": "y (log scale)"}
    pick(app, "Axes", "Linear")
    assert plot.cloud.xs == pytest.approx(x)
    app.open(FLOORS)
    pick(app, "Axes", "Log scale")
    assert plot.titles["bottom"] == "Floor"
    pick(app, "Axes", "Log scale", 1)
    assert plot.cloud.ys == pytest.approx(np.log(FLOORS["Price"]))


def test_a_point_dragged_on_a_log_axis_gets_the_value_under_the_pointer(app, view):
    app.open({"x": [1, 10, 100], "y": [2, 30, 900]}, target="y", log=["x", "y"])
    app.click("Move points")
    drag(view.plot, at(view.plot, *np.log([10, 30])), at(view.plot, *np.log([10, 300])))
    assert app.session.table["y"].values[1] == pytest.approx(300, rel=0.06)
    assert app.session.table["x"].values[1] == 10


def test_one_input_of_several_shows_partial_residuals(app, view):
    frame = measured()
    app.open(frame, target="y", features=["a", "b"])
    app.choose("Picture", "Line")
    fit = smf.ols("y ~ a + b", frame).fit()
    expected = fit.predict(frame.assign(b=frame.b.mean())) + fit.resid
    assert view.plot.cloud.ys == pytest.approx(expected.to_numpy())
    assert np.polyfit(frame.a, frame.y, 1)[0] < 0 < line_of(view.plot.marks.curves[0])[1]
    assert {"partial residuals", "with “b” at its mean"} <= set(legend(view))
    assert view.plot.titles["left"] == "y, adjusted"
    with pytest.raises(LookupError):
        app.find("Move points")


def test_own_points_move_only_after_move_points(app, view):
    app.open(FLOORS)
    plot = view.plot
    drag(plot, at(plot, 2, 1.1), at(plot, 2, 1.1) + QPoint(0, 20))
    double_click(plot, 1, 1.5)
    for key, modifier in ((Qt.Key_Right, Qt.NoModifier), (Qt.Key_Up, Qt.ShiftModifier)):
        QTest.keyClick(plot, key, modifier)
    QTest.keyClick(plot, Qt.Key_Return)
    assert app.session.undo_stack.count() == 0
    app.click("Move points")
    double_click(plot, 1, 1.5)
    assert app.session.table.row_count == 6
    app.open(app.session.document)
    assert not app.find("Move points").isChecked()
    app.open(SAMPLES[1].open())
    drag(plot, at(plot, 2, 1.1), at(plot, 2, 0.6))
    assert app.session.undo_stack.count() == 1


@pytest.mark.parametrize("kind", ["ridge", "lasso"])
def test_a_penalised_fit_is_named_with_its_strength(app, view, kind):
    app.open(FLOORS, **{kind: 0.25})
    assert f"{kind} fit, λ = 0.25" in legend(view)
    assert view.equation.text.endswith(f"{kind.title()} penalty with λ = 0.25")
    intercept, slope = app.coefficients
    x, y = np.array(list(FLOORS.values()))
    size = (slope * x.std()) ** (2 if kind == "ridge" else 1)
    least = np.mean((intercept + slope * x - y) ** 2) + 0.25 * size
    app.click("Guess")
    app.click("Reveal the best line")
    assert "MSE" not in view.scores.values
    assert view.scores.values["best possible"] == f"{least:.4g}"
    assert view.equation.text.splitlines()[1].startswith(f"{kind.title()} fit: Price ≈")


def test_revealing_shows_the_guess_and_the_best_line_by_name(app, view):
    app.open(FLOORS)
    app.click("Guess")
    assert view.equation.text == "Your guess: Price ≈ 1.05 + 0 · Floor"
    app.click("Reveal the best line")
    assert view.equation.text.splitlines()[1] == "Best line: Price ≈ 0.41 + 0.32 · Floor"
    assert legend(view)[:2] == ["your guess", "best fit"]


def test_the_predicted_point_stays_out_of_the_fit_tab_until_asked_for(app, view):
    app.open(FLOORS)
    app.session.set_view("predict.inputs", {"Floor": 5})
    assert view.plot.marks.forecast is None
    pick(app, "Show", "Predicted point")
    assert view.plot.marks.forecast[:, 0] == pytest.approx([5, 2.01])


def test_a_long_equation_opens_in_full_and_is_exported_whole(app, view):
    random = np.random.default_rng(0)
    app.open({f"input_{index}": random.random(150) for index in range(60)}, target="input_59")
    app.window.show_tab("fit")
    assert view.equation.arrangement.is_cut
    QTest.mouseClick(view.equation, Qt.LeftButton)
    page = app.find("The whole equation", QPlainTextEdit)
    assert page.toPlainText().endswith("· input_58")
    page.window().close()
    with OffscreenRenderer(app.context) as renderer:
        drawing = finished(app, draw(renderer, PLOTS["fit"], MEDIA[0].size))
        shown = next(iter(renderer._widgets)).findChild(Equation)
        (block,) = shown.arrangement.blocks
        assert "".join(piece.text for line in block for piece in line) == view.equation.text
        assert drawing.size.height() - shown.height() > 0.6 * MEDIA[0].size.height()


def test_one_input_and_two_classes_show_the_s_curve(app, view):
    frame = measured()
    app.open(frame, target="sick", features=["a"])
    fit, plot = smf.logit("one ~ a", frame).fit(disp=False), view.plot
    (curve,) = plot.marks.curves
    assert curve.y == pytest.approx(fit.predict(pd.DataFrame({"a": curve.x})).to_numpy())
    ticks = dict(plot.axes["left"]._tickLevels[0])
    assert (ticks[0], ticks[1], plot.titles["left"]) == ("no: 0", "yes: 1", "P(sick = yes)")
    intercept, slope = fit.params
    assert view.equation.text.startswith(f"P(sick = yes) = σ(−{-intercept:.4g} + {slope:.4g} · a)")
    right = 100 * ((fit.predict() > 0.5) == frame.one).mean()
    assert view.scores.values == {"Log loss": f"{-fit.llf / 90:.4g}", "Accuracy": f"{right:.3g}%"}
    pick(app, "Show", "Bands")
    (band,) = plot.marks.bands
    ends = fit.get_prediction(pd.DataFrame({"a": band.x})).conf_int().T
    assert band.ends == pytest.approx(ends, abs=1e-6)


def test_an_s_curve_is_guessed_by_handles_and_a_point_changes_class(app, view):
    app.open(measured(30), target="sick", features=["a"])
    plot, row = view.plot, measured(30).one.argmin()
    app.click("Move points")
    x = plot.cloud.xs[row]
    drag(plot, at(plot, x, 0), at(plot, x, 0.8))
    assert app.session.table["sick"].text_at(row) == "yes"
    double_click(plot, 3, 0.3)
    assert app.session.table["sick"].text_at(30) == "no"
    app.click("Guess")
    (left, right), (level, _) = plot.marks.handles
    drag(plot, at(plot, right, level), at(plot, right, 0.9))
    log_odds = np.polyval(app.coefficients[::-1], [left, right])
    assert 1 / (1 + np.exp(-log_odds)) == pytest.approx([level, 0.9], abs=0.01)


def test_two_inputs_show_the_classes_and_a_boundary_that_trains(app, view):
    frame = measured()
    app.open(frame, target="sick", features=["a", "c"], solver="batch")
    app.player.seek(5)
    app.settle()
    plot, best = view.plot, smf.logit("one ~ a + c", frame).fit(disp=False).params.to_numpy()
    for curve, (b, w1, w2) in zip(plot.marks.curves, (best, app.coefficients), strict=True):
        assert len(curve.x) > 10
        assert b + w1 * curve.x + w2 * curve.y == pytest.approx(0, abs=1e-6)
    (_, right), (_, top) = plot.box.viewRange()
    corner = 1 / (1 + np.exp(-app.coefficients @ [1, right, top]))
    assert plot.marks.probabilities[-1, -1] == pytest.approx(corner)
    shade = QColor(plot.grab().toImage().pixel(at(plot, right, top) + QPoint(-4, 4)))
    assert shade.red() > shade.blue()
    app.choose("Picture", "Surface")
    assert 0 < view.plot.surface.z.min() < 0.5 < view.plot.surface.z.max() < 1


def test_more_inputs_show_each_class_against_its_log_odds(app, view):
    frame = measured()
    app.open(frame, target="sick", features=["a", "b", "c"])
    fit = smf.logit("one ~ a + b + c", frame).fit(disp=False)
    assert view.plot.cloud.xs == pytest.approx(fit.fittedvalues.to_numpy())
    assert view.plot.cloud.ys == pytest.approx(frame.one.to_numpy(), abs=0.04)


@pytest.mark.parametrize("loss", ["huber", "absolute"])
def test_a_robust_fit_shows_least_squares_its_loss_and_slack_springs(app, view, loss):
    frame = with_outliers()
    app.open(frame, target="y", features=["x"], loss=loss)
    plot = view.plot
    ordinary, robust = plot.marks.curves
    assert line_of(ordinary) == pytest.approx(np.polyfit(frame.x, frame.y, 1)[::-1])
    assert line_of(robust)[1] == pytest.approx(1, abs=0.1)
    pick(app, "Show", "Springs")
    assert np.flatnonzero(plot.marks.down_weighted).tolist() == plot.cloud.hollow.tolist()
    assert {16, 17, 18} <= set(plot.cloud.hollow) and len(plot.cloud.hollow) < 10
    if loss == "huber":
        weights = sm.RLM(frame.y, sm.add_constant(frame.x)).fit().weights
        assert plot.cloud.hollow.tolist() == np.flatnonzero(weights < 1).tolist()
    assert "Down-weighted to" in view.content.describe(17)
    assert plot.inset.loss_shape.squared[0] > plot.inset.loss_shape.loss[0]
    assert plot.inset.zValue() < plot.cloud.zValue()
    pick(app, "Show", "Least-squares fit")
    pick(app, "Show", "Shape of the loss")
    assert (len(plot.marks.curves), plot.inset.loss_shape) == (1, None)


@pytest.mark.parametrize(
    "choices",
    [
        {"target": "sick", "features": ["a"]},
        {"target": "sick", "features": ["a", "c"]},
        {"target": "sick", "features": ["a", "b", "g"]},
        {"target": "y", "features": ["a", "g"], "loss": "huber"},
        {"target": "y", "features": ["a", "b"], "loss": "absolute"},
    ],
)
def test_every_picture_moves_in_an_animation(app, choices):
    app.open(measured(), solver="batch", **choices)
    frames = finished(app, frames_of(app.context, AnimationOptions(last_step=2)))
    # The left half, below the equation, holds the picture of the fit.
    first, last = (frame.image().copy(0, 130, 480, 330) for frame in (frames[0], frames[-1]))
    assert first != last


def test_every_plot_offered_for_two_classes_can_be_exported(app):
    app.open(measured(), target="sick", features=["a", "c"], solver="batch")
    app.window.show_tab("validate")
    assert current_plot_key(app.context) == "classes"
    assert "qq" not in offered_plots(app.context)
    for key, text in {"fit": "boundary", "classes": "AUC", "binned": "Binned"}.items():
        drawing = finished(app, picture_of(app.context, key, MEDIA[0]))
        assert text.encode() in drawing.svg("")


def test_a_copy_without_the_equation_names_the_groups_in_its_legend(app):
    app.open(measured(), target="y", features=["a", "g"])
    copy = FitView(replace(app.context, bare=True), with_equation=False)
    app.qtbot.addWidget(copy)
    copy.show()
    app.settle()
    assert legend(copy) == ["best fit", "p", "q", "r"]


def test_separated_classes_are_explained_and_ridge_is_offered(app, view):
    app.open({"x": [1, 2, 3, 4, 5, 6], "y": list("aaabbb")}, target="y", features=["x"])
    assert "The classes are separated" in view.equation.text
    assert "best fit" not in legend(view)
    results = app.window.show_tab("results")
    app.settle()
    app.click("Add a ridge penalty", results)
    app.window.show_tab("fit")
    assert legend(view)[0].startswith("ridge fit, λ = ")
    assert "separated" not in view.equation.text


def test_a_density_image_keeps_the_colours_of_the_groups(app, view):
    random, g = np.random.default_rng(0), np.resize(["p", "q"], 40_000)
    x = random.uniform(0, 1, len(g)) + 2 * (g == "q")
    app.open({"x": x, "g": g, "y": random.uniform(0, 1, len(g))}, target="y", features=["x", "g"])
    app.qtbot.waitUntil(lambda: view.plot.cloud.is_dense)
    image = view.plot.grab().toImage()
    blue, amber = (
        sum(np.array(image.pixelColor(at(view.plot, x, y)).getRgb()) for y in (0.2, 0.3, 0.8))
        for x in (0.5, 2.5)
    )
    assert blue[2] > blue[0] and amber[0] > amber[2]
