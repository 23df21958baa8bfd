from itertools import combinations, product

import numpy as np
import pytest
from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtTest import QTest

from core.project.sources.generator import Recipe, generate
from gui.plotting.canvas import Canvas
from gui.plotting.cloud import Cloud
from gui.plotting.painting import clip_segments, simplified
from gui.plotting.scales import Scale
from gui.plotting.scene import Camera, Scene, Surface
from gui.plotting.scene.box import Box
from gui.widgets.look import Look


def test_a_crowd_turns_into_density_with_its_outlier_pickable(app):
    app.open(generate(Recipe(rows=20_000)))
    canvas = Canvas(app.context.look, "Crowd")
    canvas.setParent(app.window, Qt.Window)
    cloud = Cloud(canvas, app.session)
    x, y = np.random.default_rng(0).normal(size=(2, 20_000))
    x[5], y[5] = 8, 8
    cloud.set_points(x, y, np.arange(20_000)[::-1])
    canvas.box.setRange(xRange=(-9, 9), yRange=(-9, 9))
    canvas.show()
    app.qtbot.waitUntil(lambda: cloud.is_dense and 5 in cloud.singles)
    assert "20,000 rows" in cloud.note
    place = QPointF(*cloud.pixels(8, 8)[0]) + canvas.box.scenePos()
    QTest.mouseClick(canvas.viewport(), Qt.LeftButton, pos=place.toPoint())
    assert app.session.selection.tolist() == [19_994]
    assert cloud.selected_positions.tolist() == [5]
    canvas.box.setRange(xRange=(0, 0.2), yRange=(0, 0.2))
    app.qtbot.waitUntil(lambda: not cloud.note)
    assert set(np.flatnonzero((x > 0) & (x < 0.2) & (y > 0) & (y < 0.2))) <= set(cloud.singles)


@pytest.mark.parametrize("rows", [[0, 1, 2, 3, -1], [0, 1, 3, 2, 4], [2, 3, 4, 9, 8], [0, 1, 2]])
@pytest.mark.parametrize("most_markers", [2, 100])
def test_rows_are_found_among_the_points_in_any_order(app, rows, most_markers, monkeypatch):
    canvas = Canvas(app.context.look, "Points")
    canvas.setParent(app.window, Qt.Window)
    cloud = Cloud(canvas, app.session)
    cloud.set_points(np.zeros(len(rows)), np.zeros(len(rows)), np.array(rows))
    monkeypatch.setattr("gui.plotting.cloud.MAX_MARKERS", most_markers)
    for wanted in ([1], [1, 3], [4, 9], [20]):
        expected = [rows.index(row) for row in wanted if row in rows]
        assert sorted(cloud.positions_of(np.array(wanted))) == sorted(expected)


def test_segments_are_cut_to_a_box():
    starts = np.array([[-1, 0.5], [2, 0], [np.nan, 0]])
    cut = clip_segments(starts, np.array([[3, 0.5], [2, 1], [1, 1]]), 0, 1)
    assert [each.tolist() for each in cut] == [[[0, 0.5]], [[1, 0.5]]]


@pytest.fixture
def scene(qtbot):
    scene = Scene(Look(), "Scene")
    qtbot.addWidget(scene)
    scene.set_scales(Scale("x", -1, 1), Scale("y", -1, 1), Scale("z", -0.2, 1))
    scene.show()
    return scene


def test_a_plane_hides_what_is_on_its_far_side(scene):
    ends = np.array([-1.0, 1.0])
    scene.display(Surface(ends, ends, np.full((2, 2), 0.5), "red"))
    points = np.array([[0, 0, 0.4], [0, 0, 0.6]])
    assert scene.hidden(points).tolist() == [True, False]
    scene.set_camera(Camera(elevation=-20))
    assert scene.hidden(points).tolist() == [False, True]


def test_a_bowl_hides_its_inside_only_from_the_side(scene):
    grid = np.linspace(-1, 1, 25)
    scene.display(Surface(grid, grid, grid[:, None] ** 2 + grid**2, "red"))
    inside, in_front = [0, 0, 0.1], [0, -0.7, 0.1]
    scene.set_camera(Camera(0, 10))
    assert scene.hidden(np.array([inside, in_front])).tolist() == [True, False]
    scene.set_camera(Camera(0, 85))
    assert scene.hidden(np.array([inside, in_front])).tolist() == [False, True]


def test_keys_turn_zoom_and_reset_the_camera(scene):
    for key in (Qt.Key_Left, Qt.Key_Down, Qt.Key_Plus):
        QTest.keyClick(scene, key)
    assert (np.array(scene.camera.as_list()) > scene.home.as_list()).all()
    QTest.keyClick(scene, Qt.Key_Home)
    assert scene.camera == scene.home
    assert Camera.remembered(["a", 1, None], scene.home) == scene.home


@pytest.mark.parametrize(("zoom", "size"), [(1, (280, 200)), (1, (460, 420)), (1.7, (700, 520))])
def test_labels_never_overlap_or_leave_the_picture(qapp, zoom, size):
    scales = (
        Scale("A very long name of an input " * 3, 0, 123456),
        Scale("Day", 18000, 18400, dates=True),
        Scale("Price (M$)", -0.001, 0.002),
    )
    area, look = QRectF(0, 0, *size), Look(zoom=zoom)
    for angles in product(range(-180, 180, 15), (-89, -30, 0, 22, 60, 89)):
        labels = Box(scales, Camera(*angles), look, area).labels
        assert sum(label.is_title for label in labels) == 3
        assert all(area.adjusted(-0.1, -0.1, 0.1, 0.1).contains(label.area) for label in labels)
        assert not any(a.area.intersects(b.area) for a, b in combinations(labels, 2))


@pytest.mark.parametrize("seed", range(10))
def test_a_simplified_curve_keeps_its_shape_and_its_gaps(seed):
    random, x = np.random.default_rng(seed), np.linspace(0, 900, 180)
    y = 300 * np.tanh((x - 450) / random.uniform(5, 300)) + 20 * np.sin(x / random.uniform(40, 400))
    kept = simplified(np.column_stack([x, y]))
    assert len(kept) < len(x)
    assert np.interp(x, *kept.T) == pytest.approx(y, abs=1)
    y[gap := random.integers(2, 178)] = np.nan
    assert set(x[gap - 1 : gap + 2]) <= set(simplified(np.column_stack([x, y]))[:, 0])
