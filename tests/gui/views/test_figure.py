"""Setting up the Fit tab's figure: the title, the axes, what shows, and error bars."""

import numpy as np
import pandas as pd
import pytest
import statsmodels.formula.api as smf
from PySide6.QtCore import QEvent, Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication, QLineEdit

from core.data.formulas.columns import with_formulas
from core.data.frames import table_from_frame
from core.model.design.spec import Input
from core.present.plots.figure import ColumnSetup, Figure
from core.project.document import Document
from core.project.editing.changes import delete_columns, rename_column
from core.project.storage.project_file import load_project, save_project
from core.sampling.truth import TrueInput, Truth
from gui.features.export.subjects import MEDIA, current_plot_key, picture_of
from gui.views.fit.labels import TITLE_SIZE, LabelClicks
from tests.gui.views.test_fit_pictures import finished, measured
from tests.gui.views.test_fit_view import legend, pick

MARKUP = "<b>A</b> & $x$"


@pytest.fixture
def view(app):
    app.open(measured(), target="y", features=["a"])
    return app.window.fit_view


def assay():
    dose = np.repeat([1.0, 2, 4, 8, 16], 3)
    signal = 2 + dose + np.random.default_rng(0).normal(0, 0.4, 15)
    return pd.DataFrame({"dose": dose, "signal": signal})


def fill(app, key=Qt.Key_Return, **texts):
    """Type into the open pop-up, and press a key."""
    popup = QApplication.activePopupWidget()
    for name, text in texts.items():
        field = app.find(name, QLineEdit, popup)
        field.clear()
        QTest.keyClicks(field, text)
    QTest.keyClick(field, key)
    app.settle()


def click_axis(view, index):
    place = view.plot.axis_areas()[index].center().toPoint()
    QTest.mouseClick(view.plot.viewport(), Qt.LeftButton, pos=place)


def exported(app):
    key = current_plot_key(app.context)
    return finished(app, picture_of(app.context, key, MEDIA[0])).svg("").decode()


def test_a_click_on_an_axis_edits_its_label_and_range_as_one_undo_step(app, view):
    home = view.plot.box.viewRange()
    click_axis(view, 0)
    fill(app, Label="Dose (mg)", From="0", To="12.5")
    assert view.plot.titles == {"bottom": "Dose (mg)", "left": "y"}
    assert view.plot.box.viewRange() == [[0, 12.5], home[1]]
    assert app.session.is_modified
    app.session.undo_stack.undo()
    assert (view.plot.titles["bottom"], view.plot.box.viewRange()) == ("a", home)


def test_the_keyboard_reaches_the_title_and_the_axes(app, view, qtbot):
    opened = []
    view.tools.axes_menu.aboutToShow.connect(lambda: opened.append(True))
    QTest.keyClick(view.plot, Qt.Key_F2)
    assert opened
    for key in (Qt.Key_Down, Qt.Key_Return):
        QTest.keyClick(view.tools.axes_menu, key)
    fill(app, Title="Growth")
    assert (view.title.text, view.title.isVisible()) == ("Growth", True)
    assert view.equation.arrangement.size < TITLE_SIZE
    pick(app, "Axes", "Label and range…", 1)
    fill(app, Qt.Key_Escape, Label="dropped")
    assert view.plot.titles["left"] == "y"


def test_pointing_at_the_plot_offers_a_title_until_there_is_one(app, view):
    link = view.plot.findChild(LabelClicks).add_title
    QApplication.sendEvent(view.plot, QEvent(QEvent.Enter))
    app.click("Add a title")
    fill(app, Title="Growth")
    QApplication.sendEvent(view.plot, QEvent(QEvent.Enter))
    assert link.isHidden()
    QTest.mouseClick(view.title, Qt.LeftButton)
    app.click("No title", QApplication.activePopupWidget())
    assert view.title.isHidden()


@pytest.mark.parametrize(
    ("low", "high", "fault"),
    [("5", "2", "less than"), ("x", "", "not a number"), ("0", "", "zero")],
)
def test_a_range_that_cannot_be_shown_is_refused_in_place(app, view, low, high, fault):
    pick(app, "Axes", "Log scale")
    figure = app.session.document.figure
    click_axis(view, 0)
    fill(app, From=low, To=high)
    popup = QApplication.activePopupWidget()
    assert fault in popup.fault.text()
    popup.close()
    assert app.session.document.figure == figure


def test_a_range_is_in_the_columns_units_on_any_scale(app, view):
    click_axis(view, 0)
    fill(app, From="0.5", To="20")
    pick(app, "Axes", "Log scale")
    assert np.exp(view.plot.box.viewRange()[0]) == pytest.approx([0.5, 20])
    click_axis(view, 0)
    fill(app, From="100", To="")
    low, high = np.exp(view.plot.box.viewRange()[0])
    assert high > low == pytest.approx(100)
    assert "hides 90 points" in view.hint.text()


def test_a_label_follows_its_column_and_passes_to_no_other(app, view):
    session = app.session
    click_axis(view, 0)
    fill(app, Label="Dose", To="9")
    session.apply(rename_column(session.document, session.table.names.index("a"), "new"))
    assert view.plot.titles["bottom"] == "Dose"
    session.edit("Swap", spec=session.document.spec.with_target("new"))
    assert view.plot.titles == {"bottom": "y", "left": "Dose"}
    assert view.plot.box.viewRange()[1][1] == 9
    session.apply(delete_columns(session.document, [session.table.names.index("new")]))
    assert not session.document.figure.columns


def test_a_zoom_outlasts_a_new_label_or_name_but_not_a_new_column(app, view):
    QTest.keyClick(view.plot, Qt.Key_Plus)
    zoomed = view.plot.box.viewRange()
    click_axis(view, 0)
    fill(app, Label="b")
    assert view.plot.box.viewRange() == zoomed
    app.session.apply(rename_column(app.session.document, app.session.table.names.index("a"), "z"))
    assert view.plot.box.viewRange() == zoomed
    app.session.undo_stack.undo()
    assert view.plot.box.viewRange() == zoomed
    app.session.edit("Input", spec=app.session.document.spec.without("a").with_input(Input("b")))
    assert not view.plot.is_moved


def test_a_surface_has_labels_too(app, view):
    app.open(measured(), target="y", features=["a", "b"])
    click_axis(view, 2)
    fill(app, Label="Yield", From="0")
    assert (view.plot.scales[2].title, view.plot.scales[2].low) == ("Yield", 0)


def test_the_figure_is_saved_and_exported_as_it_was_set_up(app, view, tmp_path):
    assert all(text in exported(app) for text in ("≈", "R²", "best fit"))
    pick(app, "Axes", "Title…")
    fill(app, Title=MARKUP)
    click_axis(view, 1)
    fill(app, Label="<i>mass", From="-700", To="900")
    for part in ("Equation", "R² and other scores", "Legend"):
        pick(app, "Show", part)
    assert all(part.isHidden() for part in (view.equation, view.scores, view.legend))
    save_project(app.session.document, tmp_path / "figure.springline")
    app.session.open(load_project(tmp_path / "figure.springline"))
    app.settle()
    svg = exported(app)
    assert all(text in svg for text in ("&lt;b&gt;A&lt;/b&gt; &amp; $x$", "&lt;i&gt;mass", "−500"))
    assert not any(text in svg for text in ("≈", "R²", "best fit"))


def test_a_click_on_a_point_does_not_change_the_export(app, view):
    plain = exported(app)
    app.session.select([3])
    assert exported(app) == plain


@pytest.mark.parametrize("options", [{}, {"loss": "huber"}, {"solver": "batch"}])
def test_own_data_has_no_springs_and_is_not_called_training(app, view, options):
    app.open(measured(30), target="y", features=["a"], **options)
    assert view.plot.marks.residual_style != "springs"
    assert "training" not in exported(app)


def test_replicates_show_as_means_with_bars_that_are_named(app, view):
    frame = assay()
    app.open(frame, target="signal", features=["dose"])
    sets = frame.groupby("dose").signal
    for name, margins in (("SD", sets.std()), ("SE", sets.sem())):
        bars = view.plot.marks.error_bars
        assert f"mean ± {name} (n = 3)" in legend(view)
        assert bars.x.tolist() == [1, 2, 4, 8, 16]
        assert bars.y == pytest.approx(sets.mean().values + np.outer([0, -1, 1], margins))
        pick(app, "Show", "Mean ± standard error (SE)")
    app.session.select([0])
    app.session.toggle_exclusion()
    assert "mean ± SE (n = 2 to 3)" in legend(view)
    assert view.plot.marks.error_bars.y[0, 0] == pytest.approx(frame.signal[1:3].mean())
    pick(app, "Show", "No error bars")
    assert view.plot.marks.error_bars is None


def test_values_that_tie_by_chance_are_not_taken_for_replicates(app, view):
    app.open(measured().round({"a": 1}), target="y", features=["a"])
    assert view.plot.marks.error_bars is None


def test_an_uncertainty_column_gives_each_row_its_bar(app, view):
    frame = assay().assign(signal_sd=np.linspace(0.1, 0.5, 15))
    app.open(frame, target="signal", features=["dose"])
    assert "± signal_sd" in legend(view)
    expected = frame.signal.values + np.outer([0, -1, 1], frame.signal_sd)
    assert view.plot.marks.error_bars.y == pytest.approx(expected)
    app.open(frame.assign(dose_err=0.25), target="signal", features=["dose"])
    assert view.plot.marks.error_bars.x_ends == pytest.approx(
        np.add.outer([-0.25, 0.25], frame.dose.values)
    )


def test_a_date_and_its_season_are_one_curve_against_time(app, view):
    frame = pd.DataFrame({"day": pd.date_range("2020-01-01", periods=48, freq="MS")})
    frame["t"], frame["m"] = (frame.day - pd.Timestamp(0)).dt.days, frame.day.dt.month
    frame["sales"] = frame.t / 50 + 9 * np.sin(frame.m) + np.random.default_rng(0).normal(size=48)
    table = table_from_frame(frame[["day", "sales"]])
    table = with_formulas(table, {"Month": "category(month(day))"})
    app.open(Document(table), target="sales", features=["day", "Month"])
    [curve] = view.plot.marks.curves
    assert view.plot.titles == {"bottom": "day", "left": "sales"}
    assert curve.x.tolist() == frame.t.tolist()
    assert curve.y == pytest.approx(smf.ols("sales ~ t + C(m)", frame).fit().fittedvalues.values)


@pytest.mark.parametrize(
    ("keys", "word"),
    [
        ({"tab": "predict", "predict.mode": "periods"}, ">forecast<"),
        ({"tab": "predict", "predict.mode": "calibration", "predict.samples": "7"}, ">sample<"),
        ({"tab": "sampling", "sampling.count": 20}, "20 "),
    ],
)
def test_the_picture_of_the_open_page_is_exported(app, view, keys, word):
    app.open({"year": np.arange(2001.0, 2016), "y": assay().signal}, target="y", features=["year"])
    for key, value in keys.items():
        app.session.set_view(key, value)
    app.settle()
    assert current_plot_key(app.context) != "fit"
    assert word in exported(app)


def test_formulas_of_one_column_are_one_curve_along_it(app, view):
    frame = measured()
    table = with_formulas(table_from_frame(frame), {"root": "sqrt(a)", "inverse": "1 / a"})
    app.open(Document(table), target="y", features=["root", "inverse"])
    [curve] = view.plot.marks.curves
    fit = smf.ols("y ~ np.sqrt(a) + I(1 / a)", frame).fit()
    assert curve.y == pytest.approx(fit.predict(pd.DataFrame({"a": curve.x})).values)
    app.open(Document(table), target="y", features=["inverse"])
    assert view.plot.titles["bottom"] == "inverse"
    assert not view.content.has_movable_points
    app.session.set_view("predict.inputs", {"a": 4.0})
    pick(app, "Show", "Predicted point")
    assert view.plot.marks.forecast[0, 0] == 0.25
    app.choose("First input shown", "a")
    assert (view.plot.titles["bottom"], view.plot.marks.forecast[0, 0]) == ("a", 4)


def test_generated_data_shows_its_true_function(app, view):
    truth = Truth("y", 3.0, (TrueInput("x", (2.0, -0.1)),))
    app.open(Document(truth.table(20), truth=truth), target="y", features=["x"])
    curve = view.plot.marks.curves[0]
    assert "true function" in legend(view)
    assert curve.y == pytest.approx(3 + 2 * curve.x - 0.1 * curve.x**2)
    app.click("Guess")
    assert "true function" not in legend(view)


@pytest.mark.parametrize("seed", range(4))
def test_any_setup_gives_a_picture_whose_axes_can_be_edited(app, view, seed):
    random, frame = np.random.default_rng(seed), measured(45).round({"a": 0})
    frame = frame.assign(day=pd.date_range("2021-01-01", periods=45, freq="W"), y_err=0.2)
    formulas = {
        "root": "sqrt(b - 3)",
        "band": "category(round(b))",
        "season": "category(month(day))",
    }
    table = with_formulas(table_from_frame(frame), formulas)
    inputs = ["a", "b", "g", "day", *formulas]
    ends = [None, None, 0.0, 1.0, -5.0, 30.0, 1e-320, 1e308, -1e308, np.nan, 1 + 1e-15]
    for _ in range(8):
        setups = tuple(
            ColumnSetup(
                name,
                MARKUP * random.integers(3),
                *(ends[i] for i in random.integers(len(ends), size=2)),
                str(random.choice(["", "log", "ln", "other"])),
                MARKUP,
            )
            for name in (*inputs, "y", "sick")
        )
        view_keys = {
            "fit.picture": str(random.choice(["", "line", "surface"])),
            "fit.first": str(random.choice(inputs)),
            "fit.error_bars": str(random.choice(["", "sd", "se", "other"])),
            "fit.bands": True,
        }
        app.open(
            Document(table, figure=Figure(setups), view=view_keys),
            target=str(random.choice(["y", "y", "sick"])),
            features=random.choice(inputs, random.integers(1, 4), replace=False).tolist(),
        )
        view.grab()
        assert view.title.text == MARKUP
        for index in view.plot.axis_areas():
            scale = view.plot.axis(index)[1]
            assert -np.inf < scale.low < scale.high < np.inf
            view.tools.axis_wanted.emit(index)
            fill(app, Label=f"Axis {index}")
            assert f"Axis {index}" in view.plot.axis(index)[1].title
