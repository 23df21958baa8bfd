from itertools import pairwise

import numpy as np
import pandas as pd
import pytest
from PySide6.QtCore import QEvent, QObject, Qt
from PySide6.QtGui import QTextLayout
from PySide6.QtWidgets import QAbstractButton, QApplication

import core
from core.project.pinned import fit_pinned
from gui.widgets.menus import close_menus

RNG = np.random.default_rng(1)
FRAME = pd.DataFrame(RNG.uniform(1, 9, (30, 4)), columns=["a", "b", "w", "y"])
FRAME["R&D"] = ["North", "South", "West"] * 10


@pytest.fixture
def bar(app):
    app.open(FRAME, target="y", features=["a", "b"])
    return app.window.model_bar


def assert_model(app, features=("a", "b"), target="y", **options):
    expected = core.fit(FRAME, target, features, **options)
    assert app.session.snapshot.result.terms == expected.terms
    assert app.coefficients == pytest.approx(expected.coefficients)


def sentence(bar):
    buttons = (bar.target, bar.level, *bar.chips.buttons[:-1])
    return [each.shown_text for each in buttons if each.isVisible()]


class ClickCounter(QObject):
    def __init__(self):
        super().__init__()
        self.times = set()
        QApplication.instance().installEventFilter(self)

    def eventFilter(self, watched, event):
        if event.type() is QEvent.MouseButtonPress:
            # One press can be passed on to several widgets.
            self.times.add((event.timestamp(), event.globalPosition().toTuple()))
        return False


@pytest.mark.parametrize(
    ("path", "inputs", "interactions"),
    [
        (["x11", "x3"], ("x3",), ()),
        (["x2", "x11"], ("x11",), ()),
        (["x2", "x9", "x0"], ("x9", "x0"), ()),
        (["x2", "species"], ("species",), ()),
        (["x2", "x9", "species, a slope for each level"], ("x9", "species"), (("x9", "species"),)),
    ],
)
def test_any_model_of_one_or_two_inputs_is_two_clicks_away(
    app, tmp_path, path, inputs, interactions
):
    frame = pd.DataFrame(RNG.normal(size=(300, 12))).add_prefix("x")
    frame.insert(0, "species", ["Adelie", "Gentoo", "Chinstrap"] * 100)
    frame.to_csv(tmp_path / "wide.csv", index=False)
    app.context.files.open_path(tmp_path / "wide.csv")
    app.settle()
    assert len(app.session.document.spec.inputs) == 11
    counter = ClickCounter()
    app.pick("Target", *path)
    QApplication.instance().removeEventFilter(counter)
    spec = app.session.snapshot.result.problem.spec
    assert (spec.target, spec.features, spec.interactions) == (path[0], inputs, interactions)
    assert len(counter.times) == 2 and app.window.fit_view.isVisible()
    assert app.session.undo_stack.count() == 1


def test_a_line_for_each_level_is_one_choice(app, bar):
    app.pick("Input a", "Use only this input")
    app.pick("Add input", "A line for each", "R&D")
    assert sentence(bar) == ["y", "a", "R&D", "a × R&D"]
    north = FRAME[FRAME["R&D"] == "North"]
    assert app.coefficients[:2] == pytest.approx(np.polyfit(north.a, north.y, 1)[::-1])
    app.pick("Input R&D", "A slope for each level")
    assert_model(app, ["a", "R&D"])


def test_a_category_with_a_baseline_and_an_interaction(app, bar):
    app.pick("Add input", "R&D")
    app.pick("Input R&D", "Baseline", "West")
    app.pick("Input a", "Interaction with", "R&D")
    shape = {"features": ["a", "b", "R&D"], "baselines": {"R&D": "West"}}
    assert_model(app, **shape, interactions=[("a", "R&D")])
    assert app.session.undo_stack.count() == 3
    app.pick("Interaction a × R&D", "Remove")
    assert_model(app, **shape)
    app.pick("Input a", "Remove")
    assert app.session.document.spec.features == ("b", "R&D")


def test_a_chip_says_its_degree_and_logarithm_and_follows_undo(app, bar):
    app.pick("Input b", "Degree 2: a parabola")
    app.pick("Input b", "Logarithm: ln(b)")
    assert app.session.snapshot.result.terms == ("Intercept", "a", "ln(b)", "ln(b)^2")
    assert sentence(bar) == ["y", "a", "ln(b), degree 2"]
    app.session.undo_stack.setIndex(0)
    assert sentence(bar) == ["y", "a", "b"]


def test_one_degree_for_all_leaves_a_0_1_column_alone(app):
    app.open(FRAME.assign(b=[0, 1] * 15), target="y", features=["a", "b"])
    app.pick("Add input", "All numeric inputs", "Higher degree", "Degree 4")
    assert [item.degree for item in app.session.document.spec.inputs] == [4, 1]


def test_target_intercept_weights_and_robust_errors(app, bar):
    app.pick("Target", "a")
    assert app.find("Status").text() == "The previous target, “y”, is now an input."
    app.pick("Target", "Logarithm: ln(a)")
    app.pick("Add input", "Intercept")
    app.pick("Loss", "Row weights", "w")
    assert_model(app, ["b", "y"], "a", log="a", intercept=False, weights="w")
    assert sentence(bar) == ["ln(a)", "b", "y", "no intercept", "weighted by w"]
    app.pick("Row weights", "Remove")
    app.pick("No intercept", "Remove")
    app.pick("Loss", "Robust standard errors")
    expected = core.fit(FRAME, "a", ["b", "y"], log="a", robust_errors=True)
    assert app.session.snapshot.result.std_errors == pytest.approx(expected.std_errors)


def test_the_list_of_inputs_stays_open_and_is_searched_by_typing(app):
    app.open(pd.DataFrame(RNG.normal(size=(260, 201))).add_prefix("c"), target="c200")
    menu = app.open_menu("Add input")
    app.click_entry(menu, "Remove all")
    app.settle()
    assert "There is no input" in app.session.why_no_result
    app.qtbot.keyClicks(menu, "C19")
    app.click_entry(menu, "Add all")
    app.click_entry(menu, "c191")
    assert not app.entry(menu, "c191").isChecked() and app.entry(menu, "c192").isChecked()
    close_menus()
    assert app.session.document.spec.features == ("c19", *(f"c19{i}" for i in range(10) if i != 1))


def test_add_all_takes_categories_but_not_identifiers_or_mostly_empty_columns(app):
    frame = pd.DataFrame(RNG.normal(size=(60, 3)), columns=["y", "a", "b"]).assign(
        id=range(60),
        name=[f"n{row}" for row in range(60)],
        plan=["basic", "plus", "full"] * 20,
        remark=["late", "early", None, None, None, None] * 10,
    )
    app.open(frame, target="y", features=["a"])
    app.click_entry(app.open_menu("Add input"), "Add all")
    close_menus()
    app.settle()
    assert app.session.document.spec.features == ("a", "b", "plan")
    assert app.session.undo_stack.count() == 1


def test_the_keyboard_alone_chooses_a_target_and_removes_an_input(app):
    frame = pd.DataFrame(RNG.normal(size=(60, 20))).add_prefix("c")
    app.open(frame, target="c0", features=["c1", "c2"])
    app.qtbot.keyClick(app.window, Qt.Key_M, Qt.ControlModifier)
    app.qtbot.keyClicks(QApplication.activePopupWidget(), "c17")
    app.qtbot.keyClick(QApplication.activePopupWidget(), Qt.Key_Return)
    assert app.session.document.spec.target == "c17" and not QApplication.activePopupWidget()
    app.qtbot.keyClick(app.window.focusWidget(), Qt.Key_Tab)
    app.qtbot.keyClick(app.window.focusWidget(), Qt.Key_Delete)
    assert app.session.document.spec.features == ("c2",)


def test_numbers_that_are_codes_become_a_category_and_back_and_the_pinned_model_stays(app):
    cars = FRAME.assign(origin=[1, 2, 3] * 10)
    app.open(cars, target="y", features=["origin"])
    app.pick("Input origin", "Degree 2: a parabola")
    app.session.edit("Pin", pinned_spec=app.session.document.spec)
    app.pick("Input origin", "Treat as a category")
    first, *others = cars.groupby("origin").y.mean()
    assert app.coefficients == pytest.approx([first, *(mean - first for mean in others)])
    pinned = fit_pinned(app.session.table, app.session.document.pinned_spec)
    assert pinned.coefficients == pytest.approx(np.polyfit(cars.origin, cars.y, 2)[::-1])
    app.pick("Input origin", "Treat as a category")
    assert app.coefficients == pytest.approx(np.polyfit(cars.origin, cars.y, 1)[::-1])


def test_words_cannot_become_numbers(app):
    app.open(FRAME, target="y", features=["R&D"])
    assert not app.entry(app.open_menu("Input R&D"), "Treat as a category").isEnabled()
    close_menus()


@pytest.mark.parametrize(("inputs", "name"), [(2, "a very long name " * 9), (60, "column ")])
def test_many_inputs_and_long_names_fit_a_small_screen(app, inputs, name):
    frame = pd.DataFrame(RNG.normal(size=(90, inputs + 1))).add_prefix(name)
    *features, target = frame.columns
    app.open(frame, target=target, features=features, loss="huber", lasso=0.1)
    app.window.resize(1024, 700)
    app.settle()
    bar = app.window.model_bar
    assert app.window.width() == 1024
    shown = [each for each in bar.chips.buttons if each.isVisible()]
    assert all(a.geometry().right() < b.x() for a, b in pairwise(shown))
    assert shown[-1].geometry().right() < bar.chips.width()
    if inputs > 2:
        assert shown[-2].text() == f"{inputs - len(shown) + 2} more"
        menu = app.open_menu("More inputs")
        app.qtbot.keyClicks(menu, "59")
        app.qtbot.keyClick(menu, Qt.Key_Right)
        app.click_entry(QApplication.activePopupWidget(), "Remove")
        assert app.session.document.spec.features == tuple(features[:-1])


def test_an_open_menu_closes_when_another_table_arrives(app, bar):
    menu = app.open_menu("Target", "a")
    app.open({"x": [1, 2, 3], "z": [2, 4, 7]})
    assert not menu.isVisible() and not QApplication.activePopupWidget()


def test_a_degree_keeps_its_place_beside_a_name_that_reads_leftwards(app):
    app.open({"שטח הבית": [1, 2, 3, 5], "y": [9, 7, 5, 1]}, degree=2)
    chip = app.find("Input שטח הבית", QAbstractButton)
    layout = QTextLayout(text := chip.text(), chip.font())
    layout.beginLayout()
    line = layout.createLine()
    layout.endLayout()
    assert line.cursorToX(len(text) - 1)[0] > line.cursorToX(text.index("ש") + 1)[0]


def test_a_long_list_holds_still_while_it_is_ticked(app):
    app.open(pd.DataFrame(RNG.normal(size=(9, 80))).add_prefix("c"), target="c0", features=["c1"])
    menu = app.open_menu("Add input")

    def places():
        return menu.size(), menu.actionGeometry(app.entry(menu, "c2"))

    before = places()
    app.qtbot.mouseClick(menu, Qt.LeftButton, pos=before[1].center())
    app.settle()
    assert app.session.document.spec.features == ("c1", "c2") and places() == before
    close_menus()


def test_typing_searches_the_targets_while_the_pointer_rests_on_one(app):
    app.open(pd.DataFrame(RNG.normal(size=(9, 20))).add_prefix("c"), target="c0", features=["c1"])
    app.open_menu("Target", "c3").setActiveAction(None)
    for key in (Qt.Key_1, Qt.Key_7, Qt.Key_Return):
        app.qtbot.keyClick(QApplication.activePopupWidget(), key)
    assert app.session.document.spec.columns == ("c1", "c17")
