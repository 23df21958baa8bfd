import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm
from PySide6.QtCore import QPoint, Qt
from sklearn.linear_model import Lasso, LogisticRegression, QuantileRegressor, Ridge
from sklearn.preprocessing import StandardScaler

import core
from gui.widgets.menus import close_menus

RNG = np.random.default_rng(2)
X = pd.DataFrame(RNG.normal(size=(61, 2)) * [1, 30], columns=["a", "b"])
Y = 2 * X.a + X.b / 30 + RNG.normal(size=61) * 2
FRAME = X.assign(
    y=Y, flag=(Y > 0) * 1, answer=np.where(Y > 0, "yes", "no"), kind=RNG.choice(list("pqr"), 61)
)


@pytest.fixture
def bar(app):
    app.open(FRAME, target="y", features=["a", "b"])
    return app.window.model_bar


def logit(outcome):
    return sm.Logit(outcome * 1.0, sm.add_constant(X)).fit(disp=False).params.to_numpy()


def slopes(model, inputs, target):
    scaler = StandardScaler().fit(inputs)
    return model.fit(scaler.transform(inputs), target).coef_.ravel() / scaler.scale_


def drag(app, slider, *shares):
    """Yields after each move, while the button is still held."""
    app.qtbot.mousePress(slider, Qt.LeftButton, pos=slider.handle_area().center())
    for share in shares:
        app.qtbot.mouseMove(slider, spot := QPoint(int(share * slider.width()), 9))
        app.settle()
        yield
    app.qtbot.mouseRelease(slider, Qt.LeftButton, pos=spot)


def test_a_plain_model_shows_one_line(bar):
    assert not bar.parameters.isVisible() and not bar.offer.isVisible()


def test_absolute_loss(app, bar):
    app.pick("Loss", "Absolute error")
    expected = QuantileRegressor(alpha=0).fit(X, Y)
    assert app.coefficients == pytest.approx([expected.intercept_, *expected.coef_], rel=1e-6)
    assert bar.loss.text() == "Absolute"


def test_huber_shows_its_delta_which_can_be_set_and_goes_with_the_loss(app, bar):
    app.pick("Loss", "Huber")
    automatic = core.fit(FRAME, "y", ["a", "b"], loss="huber")
    assert float(app.find("Huber δ").text()) == pytest.approx(automatic.loss.parameter, rel=1e-3)
    app.enter("Huber δ", "0.5")
    fixed = core.fit(FRAME, "y", ["a", "b"], loss="huber", huber_delta=0.5)
    assert app.coefficients == pytest.approx(fixed.coefficients)
    app.click("Automatic Huber δ")
    assert app.coefficients == pytest.approx(automatic.coefficients)
    app.enter("Huber δ", "0.5")
    app.pick("Loss", "Squared error")
    assert app.session.document.spec.huber_delta is None and not bar.parameters.isVisible()


def test_a_target_of_two_levels_selects_logistic_and_a_number_leaves_it(app, bar):
    assert not app.entry(app.open_menu("Loss"), "Logistic").isEnabled()
    close_menus()
    app.pick("Target", "answer")
    assert (bar.loss.text(), bar.level.text()) == ("Logistic", "yes")
    assert app.coefficients == pytest.approx(logit(Y > 0))
    app.pick("Predicted level", "no")
    assert app.coefficients == pytest.approx(logit(Y <= 0))
    app.pick("Target", "y")
    assert bar.loss.text() == "Squared" and not bar.level.isVisible()
    assert app.coefficients == pytest.approx(sm.OLS(Y, sm.add_constant(X)).fit().params.to_numpy())


def test_of_more_levels_one_is_picked_against_the_rest(app, bar):
    app.window.resize(1024, 768)
    app.pick("Target", "kind")
    assert bar.level.text() == "which level?"
    assert bar.level.width() >= bar.level.sizeHint().width()
    app.qtbot.waitUntil(bar.level.menu().isVisible)
    app.click_entry(bar.level.menu(), "q")
    app.settle()
    assert app.coefficients == pytest.approx(logit(FRAME.kind == "q"))


def test_a_0_1_target_offers_logistic_in_one_click(app, bar):
    app.pick("Target", "flag")
    app.click("Use logistic regression")
    assert app.coefficients == pytest.approx(logit(Y > 0))
    assert not bar.offer.isVisible()
    app.click("Undo")
    app.click("Dismiss")
    app.pick("Input b", "Remove")
    assert not bar.offer.isVisible()


def test_separated_classes_are_explained_and_ridge_is_one_click(app):
    hours, passed = np.arange(10.0)[:, None], ["no"] * 5 + ["yes"] * 5
    app.open({"hours": hours[:, 0], "passed": passed}, target="passed")
    assert "separat" in app.find("Suggestion").text()
    assert app.find("Status").text() == "The classes are separated, so there is no best fit."
    app.click("Add a ridge penalty")
    model = LogisticRegression(C=1 / (2 * 10 * app.session.document.spec.ridge), tol=1e-10)
    assert app.coefficients[1:] == pytest.approx(slopes(model, hours, passed), rel=1e-5)
    assert not app.window.model_bar.offer.isVisible()


@pytest.mark.parametrize(
    ("name", "reference"),
    [("Ridge", lambda x: Ridge(61 * x)), ("Lasso", lambda x: Lasso(x / 2, tol=1e-12))],
)
def test_a_drag_of_lambda_is_live_reads_no_rows_and_is_one_undo_step(
    app, bar, monkeypatch, name, reference
):
    monkeypatch.delattr("core.project.analysis.problem_of")
    app.pick("Loss", name)
    first, seen = app.session.document.spec, set()
    for _ in drag(app, app.find(f"{name} λ slider"), 0.2, 0.6, 0.9):
        seen.add(strength := float(app.find(f"{name} λ").text()))
        assert app.coefficients[1:] == pytest.approx(slopes(reference(strength), X, Y))
    assert len(seen) == 3 and app.session.undo_stack.count() == 2
    app.click("Undo")
    assert app.session.document.spec == first
    app.pick("Loss", "No penalty")
    assert not bar.parameters.isVisible()


def test_a_typed_lambda_is_used_or_refused(app, bar):
    app.pick("Loss", "Ridge")
    app.enter("Ridge λ", "1,125")
    assert app.session.document.spec.ridge == 1.125
    for text in ("x", "-1", "1e999"):
        assert app.enter("Ridge λ", text).text() == "1.125"
        assert app.find("Status").text().startswith("Ridge λ must be a number from 0")


def test_the_coach_adds_ridge_to_a_descent_on_separated_classes(app):
    app.open({"x": range(10), "y": ["no"] * 5 + ["yes"] * 5}, target="y", solver="batch")
    app.click("Add a ridge penalty")
    app.player.finish()
    app.settle()
    assert app.session.snapshot.result.status == "converged"
    app.click("Undo")
    assert app.session.document.spec.ridge == 0


def test_a_target_of_codes_becomes_a_category_and_a_number_again(app):
    app.open(FRAME.assign(y=np.where(Y > 0, 3, np.arange(61) % 2)), target="y", features=["a", "b"])
    linear = app.coefficients
    app.pick("Target", "Treat as a category")
    app.pick("Predicted level", "3")
    assert app.coefficients == pytest.approx(logit(Y > 0))
    app.pick("Target", "Treat as a category")
    assert app.coefficients == pytest.approx(linear)
