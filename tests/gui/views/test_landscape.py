import numpy as np
import pytest
from PySide6.QtCore import QPointF, Qt

from core.project.sources.samples import SAMPLES
from tests.editing import set_values

X, Y = np.arange(5.0), np.array([0.4, 0.7, 1.1, 1.4, 1.65])


def terrain(app):
    return app.window.landscape_view.terrain


def test_contours_are_lines_of_equal_loss_and_the_arrow_is_the_negative_gradient(app):
    app.open(SAMPLES[1].open(), solver="batch", scale=False)
    landscape = terrain(app).landscape
    b, w = landscape.contour(0.3, longest_radius=1e3).T
    assert np.mean((b[:, None] + w[:, None] * X - Y) ** 2, axis=1) == pytest.approx(0.3012)
    assert landscape.minimum == pytest.approx([0.41, 0.32])
    assert terrain(app).downhill == pytest.approx([1.05, 2.74])
    assert app.window.landscape_view.contours.titles == {
        "bottom": "b",
        "left": "w₁",
    }


def test_scaling_turns_the_narrow_valley_round(app):
    def elongation():
        landscape = terrain(app).landscape
        radii = np.hypot(*(landscape.contour(1.0, longest_radius=1e9) - landscape.minimum).T)
        return radii.max() / radii.min()

    app.open(SAMPLES[0].open(), solver="batch", scale=False)
    assert elongation() > 50
    app.click("Scale inputs")
    assert elongation() == pytest.approx(1)
    across, upwards = app.window.landscape_view.contours.box.viewPixelSize()
    assert across == pytest.approx(upwards, rel=0.01)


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
    app.choose("Weight across", "w₂  Bedrooms")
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
    ],
)
def test_awkward_tables_paint(app, data, options, solid):
    app.open(data, solver="batch", epochs=20, **options)
    app.session.set_view("landscape.3d", solid)
    app.session.set_view("loss.log", solid)
    app.player.finish()
    app.settle()
    app.window.grab()
    assert np.isfinite(terrain(app).path).all()
    assert np.isfinite(app.window.loss_view.plot.box.viewRange()).all()
