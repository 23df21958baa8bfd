import numpy as np
import pytest
from PySide6.QtCore import QPointF, Qt

from core.project.sources.samples import PLAYBACK_FOLDED, SAMPLES, with_finished_descent
from tests.editing import set_values

X, Y = np.arange(5.0), np.array([0.4, 0.7, 1.1, 1.4, 1.65])


def terrain(app):
    return app.window.landscape_view.terrain


def test_contours_are_lines_of_equal_loss_and_the_arrow_is_the_negative_gradient(app):
    app.open(SAMPLES[1].open(), solver="batch", scale=False)
    landscape = terrain(app).landscape
    for b, w in (curve.T for curve in landscape.contours(np.array([[-1, -1], [1, 1]]))[0]):
        losses = np.mean((b[:, None] + w[:, None] * X - Y) ** 2, axis=1)
        assert losses == pytest.approx(losses[0])
    assert landscape.minimum == pytest.approx([0.41, 0.32])
    assert terrain(app).downhill == pytest.approx([1.05, 2.74])
    assert app.window.landscape_view.contours.titles == {
        "bottom": "b",
        "left": "w₁",
    }


def test_scaling_turns_the_narrow_valley_round(app):
    def elongation():
        landscape = terrain(app).landscape
        corners = landscape.minimum + np.array([[-1e3, -1e3], [1e3, 1e3]])
        radii = np.hypot(*(landscape.contours(corners)[0][-1] - landscape.minimum).T)
        return radii.max() / radii.min()

    app.open(SAMPLES[0].open(), solver="batch", scale=False)
    assert elongation() > 50
    app.click("Scale inputs")
    assert elongation() == pytest.approx(1)
    across, upwards = app.window.landscape_view.contours.box.viewPixelSize()
    assert across == pytest.approx(upwards, rel=0.01)


def test_numbers_read_from_it_agree_with_the_equation(app):
    app.open(SAMPLES[1].open(), solver="batch")
    plot = app.window.landscape_view.contours
    plot.grab()
    assert plot.map.star_text == ["b = 0.41", "w₁ = 0.32"]
    assert plot.titles == {"bottom": "mean ŷ = b + 2·w₁", "left": "w₁"}

    def on_axes(pixel):
        shares = pixel / plot.map.extent
        across = np.interp(shares[0], [0, 1], plot.axes["bottom"].range)
        return across, np.interp(shares[1], [0, 1], plot.axes["left"].range[::-1])

    star = plot.map.pixels(*terrain(app).landscape.minimum)[0]
    assert on_axes(star) == pytest.approx([0.41 + 2 * 0.32, 0.32])

    pixel = np.array([30.0, 40.0])
    plot.scene().sigMouseMoved.emit(plot.box.mapToScene(QPointF(*pixel)))
    plot.grab()
    mean, w = on_axes(pixel)
    shown = [float(line.split()[-1].replace("−", "-")) for line in plot.map.pointer_text]
    b = mean - 2 * w
    assert shown == pytest.approx([b, w, np.mean((b + w * X - Y) ** 2)], rel=0.02)

    app.click("3-D")
    slopes = app.window.landscape_view.bowl.scales[1]
    assert (slopes.low + slopes.high) / 2 == pytest.approx(0.32)
    assert "b = 0.41, w₁ = 0.32" in app.window.landscape_view.legend.accessibleDescription()


def test_a_penalised_loss_is_named_with_its_strength(app):
    app.open(SAMPLES[1].open(), solver="batch", ridge=0.5)
    app.player.finish()
    app.settle()
    b, w = app.coefficients
    plot = app.window.loss_view.plot
    assert plot.titles["left"] == "MSE + penalty"
    value = np.mean((b + w * X - Y) ** 2) + 0.5 * (w * X.std()) ** 2
    assert plot.training.getData()[1][-1] == pytest.approx(value)
    assert plot.minimum.getData()[1][0] == pytest.approx(value)
    for view in (app.window.loss_view, app.window.landscape_view):
        assert "ridge, λ = 0.5" in view.legend.accessibleDescription()
    assert "MSE + ridge penalty (λ = 0.5)" in app.session.snapshot.advice.sentence


def test_separated_classes_have_no_star_and_no_minimum(app):
    app.open({"x": X, "y": [0, 0, 1, 1, 1]}, target="y", loss="logistic", solver="batch")
    plot = app.window.landscape_view.contours
    plot.grab()
    assert (plot.map.star_text, plot.titles["bottom"]) == ([], "mean z = b + 2·w₁")
    assert "no minimum" in app.window.landscape_view.legend.accessibleDescription()
    assert app.window.loss_view.plot.minimum_label.toPlainText() == "never reaches 0"
    app.click("Add a ridge penalty")
    app.player.finish()
    app.settle()
    assert app.session.snapshot.result.status == "converged"
    shown = app.window.landscape_view.legend.accessibleDescription()
    assert f"w₁ = {app.coefficients[1]:.4g}, ridge, λ" in shown


def test_a_click_starts_the_descent_there(app):
    app.open(SAMPLES[1].open(), scale=False)
    plot = app.window.landscape_view.contours
    spot = plot.mapFromScene(plot.box.mapViewToScene(QPointF(0.1, 0.4)))
    app.qtbot.mouseClick(plot.viewport(), Qt.LeftButton, pos=spot)
    app.settle()
    assert app.session.snapshot.training_state.step == 0
    assert app.coefficients == pytest.approx([0.1, 0.4], abs=0.01)
    app.qtbot.keyClick(plot, Qt.Key_Right)
    app.settle()
    assert app.coefficients[0] > 0.12


def test_an_edit_reshapes_it(app):
    app.open(SAMPLES[1].open(), scale=False)
    app.session.edit("Edit", set_values(app.session.table, 4, {"Floor": 9.0}))
    assert terrain(app).landscape.minimum[::-1] == pytest.approx(np.polyfit([0, 1, 2, 3, 9], Y, 1))


def test_any_two_weights_and_the_bowl(app):
    app.open(SAMPLES[2].open(), solver="batch", scale=False)
    app.choose("Horizontal axis weight", "w₂  Bedrooms")
    assert terrain(app).landscape.minimum == pytest.approx([0.2455284553, 0.0076127125])
    app.click("3-D")
    bowl = app.window.landscape_view.bowl
    assert bowl.isVisible()
    assert bowl.surface.z.min() == pytest.approx(app.session.snapshot.problem.minimum.mse)
    app.qtbot.keyClick(bowl, Qt.Key_Left)
    assert app.session.view("landscape.camera", [])[0] == bowl.camera.azimuth != bowl.home.azimuth


@pytest.mark.parametrize("solid", [False, True])
@pytest.mark.parametrize(
    ("data", "options"),
    [
        ({"x": X, "y": Y}, {"intercept": False}),
        ({"x": X, "y": 0 * Y}, {}),
        ({"x": X, "y": 2 * X}, {}),
        ({"x": 0 * X, "y": Y}, {"features": ["x"]}),
        ({"x": X, "twice": 2 * X, "y": Y}, {}),
        ({"x": X + 1e14, "y": Y}, {"scale": False}),
        ({"x": X * 1e-100, "y": Y * 1e100}, {}),
        ({"x": X, "y": Y}, {"learning_rate": 1e100}),
        ({"x": X, "y": Y}, {"ridge": 0.5}),
        ({"x": X, "y": Y}, {"lasso": 1e6}),
        ({"x": X, "y": Y}, {"lasso": 0.1, "intercept": False}),
        ({"x": X, "twice": 2 * X, "y": Y}, {"lasso": 0.1, "features": ["x", "twice"]}),
        ({"x": X, "c": 0 * X, "y": Y}, {"lasso": 1e6, "features": ["x", "c"]}),
        ({"x": X, "y": 2 * X}, {"loss": "absolute"}),
        ({"x": X, "y": 0 * X}, {"loss": "absolute", "target": "y"}),
        (
            {"x": X, "twice": 2 * X, "y": Y},
            {"loss": "huber", "ridge": 1, "features": ["x", "twice"]},
        ),
        ({"x": X, "y": [0, 0, 1, 1, 1]}, {"loss": "logistic", "target": "y"}),
        (
            {"x": X - 2.5, "y": [0, 0, 0, 1, 1]},
            {"loss": "logistic", "target": "y", "intercept": False},
        ),
        (
            {"x": X, "y": [0, 1, 0, 1, 1]},
            {"loss": "logistic", "target": "y", "learning_rate": 1e100},
        ),
    ],
)
def test_awkward_tables_paint(app, data, options, solid):
    app.open(data, solver="batch", epochs=20, **{"target": "y", **options})
    app.session.set_view("landscape.3d", solid)
    app.session.set_view("loss.log", solid)
    app.player.finish()
    app.settle()
    app.window.grab()
    assert np.isfinite(terrain(app).path).all()
    assert np.isfinite(app.window.loss_view.plot.box.viewRange()).all()


def test_the_first_screen_names_the_loss_in_plain_words(app):
    app.session.open(with_finished_descent(SAMPLES[0].open()))
    app.settle()
    assert app.find("Loss curve").titles["left"] == "Average squared miss"
    assert "Average squared miss" in app.window.fit_view.scores.values
    app.session.set_view(PLAYBACK_FOLDED, False)
    assert app.find("Loss curve").titles["left"] == "MSE"
