"""The working of each loss and penalty, read back from its LaTeX and checked with NumPy."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from sklearn.linear_model import Lasso

import core
from core.model.design.spec import Input
from core.model.losses import LOSSES
from core.model.problem import Problem
from core.present.working import work_out
from core.present.working.by_hand import by_hand
from core.present.working.cost import Cost, cost_page
from core.present.working.latex import as_latex
from core.present.working.neuron import activation_curve, neuron_of
from core.present.working.page import Formula
from core.present.working.typeset import HtmlWriter
from core.solvers.descent import Run
from core.solvers.optimizers import OPTIMIZERS
from core.solvers.settings import Settings
from tests.core.present.test_working import (
    DEPENDENT,
    assert_shown,
    document,
    matrices,
    page_of,
    tables,
    variances,
)

PENALTIES = {
    "none": {},
    "ridge": {"ridge": 0.1},
    "lasso": {"lasso": 0.15},
    "both": {"ridge": 0.05, "lasso": 0.1},
}
PSI = {
    "squared": lambda z, y, r: r * (z - y),
    "huber": lambda z, y, r: np.sqrt(r) * np.clip(np.sqrt(r) * (z - y), -0.5, 0.5),
    "absolute": lambda z, y, r: r * np.sign(z - y),
    "logistic": lambda z, y, r: r * (1 / (1 + np.exp(-z)) - y),
}
SHARE = {"squared": 0.5, "huber": 0.5, "absolute": 1, "logistic": 1}


def model(loss, weighted=True, intercept=True, **penalty):
    """A document, with its X, y and relative row weights made independently."""
    random = np.random.default_rng(5)
    a, b, r = random.normal(3, 1, 11), random.normal(0, 2, 11), random.uniform(0.5, 3, 11)
    y = 2 * a + random.normal(0, 1.5, 11)
    columns = {"a": a, "b": b, "r": r, "y": y}
    if loss == "logistic":
        y = 1.0 * (np.argsort(np.argsort(a)) % 7 > 2)
        columns["y"] = np.where(y, "yes", "no")
    source = document(
        columns,
        inputs=(Input("a"), Input("b")),
        loss=loss,
        huber_delta=0.5 if loss == "huber" else None,
        weights="r" if weighted else None,
        intercept=intercept,
        **penalty,
    )
    x = np.column_stack([np.ones(11), a, b])[:, 1 - intercept :]
    return source, x, y, r / r.mean() if weighted else np.ones(11)


def section(page, title):
    [found] = [each for each in page if each.title.startswith(title)]
    return (found,)


def answer(page):
    [formula] = [b for s in page for b in s.blocks if isinstance(b, Formula) and b.is_answer]
    return matrices([replace(page[0], blocks=(formula,))], "")[-1]


@pytest.mark.parametrize("scale", [False, True])
@pytest.mark.parametrize("solver", ["batch", "minibatch"])
@pytest.mark.parametrize("penalty", PENALTIES)
@pytest.mark.parametrize("loss", LOSSES)
def test_the_shown_step_leads_to_the_runs_weights(loss, penalty, solver, scale):
    source, x, y, r = model(loss, **PENALTIES[penalty])
    spec, rate = source.spec, 0.05
    run = Run(Problem.of(source.table, spec), Settings(solver, rate, batch_size=4, scale=scale))
    before, state = run.at(4), run.at(5)
    page = work_out(run.plan.problem, state.result, state)
    batch = np.arange(len(x)) if state.batch is None else state.batch
    seen = x @ run.plan.space.coef(np.eye(3)).T
    pulls = (PSI[loss](seen @ before.weights, y, r)[:, None] * seen)[batch]
    assert_shown(tables(page)[1][:, -3:], [*pulls, pulls.mean(axis=0)], 5)
    deviations = np.sqrt(variances(seen, r)).round(12)
    gradient = pulls.mean(axis=0) + 2 * SHARE[loss] * spec.ridge * deviations**2 * before.weights
    assert_shown(matrices(page, "g =")[-1], gradient)
    moved = before.weights - rate * gradient
    if spec.lasso:
        assert_shown(matrices(page, "q =")[-1], moved)
        threshold = rate * SHARE[loss] * spec.lasso * deviations
        if solver == "minibatch":
            # This is the second of an epoch's three steps.
            threshold, moved = 2 * threshold, moved + matrices(page, "q + c")[1]
        assert_shown(matrices(section(page, "Shrink"), "t ")[-1], threshold)
        moved = np.sign(moved) * np.maximum(np.abs(moved) - threshold, 0)
    np.testing.assert_allclose(moved, state.weights, atol=1e-7)
    assert_shown(matrices(page, rf"{'u' if scale else 'w'} \leftarrow")[-1], state.weights)
    assert_shown(answer(page), state.result.coefficients)


@pytest.mark.parametrize("rule", OPTIMIZERS)
def test_the_shown_threshold_gives_the_runs_weights_under_any_optimizer(rule):
    source = model("squared", lasso=1.0)[0]
    state = Run(Problem.of(source.table, source.spec), Settings("batch", rule=rule)).at(6)
    page = work_out(state.plan.problem, state.result, state)
    moved, threshold = matrices(page, "q =")[-1], matrices(section(page, "Shrink"), "t ")[-1]
    shrunk = np.sign(moved) * np.maximum(np.abs(moved) - threshold, 0)
    np.testing.assert_allclose(shrunk, state.weights, atol=1e-4)


@pytest.mark.parametrize("intercept", [True, False])
@pytest.mark.parametrize("ridge", [0, 0.1])
def test_newtons_steps(ridge, intercept):
    source, x, y, r = model("logistic", intercept=intercept, ridge=ridge)
    page = page_of(source)
    steps = tables(section(page, "Step by step"))[0]
    w, pull = np.zeros(x.shape[1]), 2 * ridge * variances(x, r)
    if intercept:
        w[0] = np.log(r @ y / (r @ (1 - y)))
    for index, line in enumerate(steps):
        fitted = 1 / (1 + np.exp(-x @ w))
        gradient = x.T @ (r * (fitted - y)) / len(y) + pull * w
        curvature = x.T * (r * fitted * (1 - fitted)) @ x / len(y) + np.diag(pull)
        assert_shown(line[:-1], w, 5)
        losses = -r * np.log(np.where(y, fitted, 1 - fitted))
        assert_shown(line[-1], losses.mean() + pull @ w**2 / 2)
        w = w - np.linalg.solve(curvature, gradient)
        if not index:
            first = section(page, "The first step")
            for shown, expected in zip(matrices(first, "g ="), (gradient, curvature), strict=True):
                assert_shown(shown, expected)
            assert_shown(matrices(first, "w - H")[-1], w)
    assert len(steps) > 2
    assert_shown(answer(page), w)


def test_separated_classes_are_not_called_a_minimum():
    page = page_of(document({"x": range(6), "y": list("nnnyyy")}, loss="logistic"))
    latex = as_latex(page)
    assert "Where the solver stopped" in latex and "completely separated" in latex
    assert "The weights at the minimum" not in latex


@pytest.mark.parametrize("weighted", [False, True])
def test_the_lassos_active_weights_and_their_check(weighted):
    source, x, y, r = model("squared", weighted, lasso=1.0)
    page, deviations = page_of(source), np.sqrt(variances(x, r))[1:]
    reference = Lasso(0.5, tol=1e-14).fit(x[:, 1:] / deviations, y, r)
    assert (reference.coef_ == 0).tolist() == [False, True]
    system, right, active = matrices(page, "w_A")
    np.testing.assert_allclose(np.linalg.solve(system, right), active, rtol=1e-3)
    assert_shown(answer(page), [reference.intercept_, *reference.coef_ / deviations])
    slopes = (r * (x @ answer(page) - y)) @ x[:, 1:] / deviations / len(y)
    check = tables(section(page, "Check"))[0]
    np.testing.assert_allclose(check[:, 1], slopes, rtol=1e-3)


@pytest.mark.parametrize("penalty", ["lasso", "both"])
@pytest.mark.parametrize("loss", ["squared", "huber", "logistic"])
def test_soft_thresholding_leaves_the_minimum_where_it_is(loss, penalty):
    check = tables(section(page_of(model(loss, **PENALTIES[penalty])[0]), "Check"))[0]
    assert_shown(check[:, -1], check[:, 0], 5)


def test_the_rows_on_an_absolute_fit_give_its_weights():
    source, x, y, _ = model("absolute")
    page = page_of(source)
    inputs, target, weights = matrices(page, "w = X_B")
    errors = x @ Problem.of(source.table, source.spec).minimum.coef - y
    on = np.abs(errors) < 1e-9
    assert_shown(inputs, x[on])
    assert_shown(target, y[on])
    assert_shown(weights, np.linalg.solve(x[on], y[on]))
    assert (
        f"{np.sum(errors[~on] < 0)} rows above it and {np.sum(errors[~on] > 0)} below"
        in as_latex(page)
    )


@pytest.mark.parametrize("penalty", PENALTIES)
@pytest.mark.parametrize("loss", LOSSES)
def test_every_page_gives_the_fit_and_names_its_loss_and_penalty(loss, penalty):
    source = model(loss, **PENALTIES[penalty])[0]
    exact, guess = page_of(source), page_of(replace(source, guess=(0.5, 0.25, 0.0)))
    assert_shown(answer(exact), Problem.of(source.table, source.spec).minimum.coef)
    hidden = as_latex(page_of(source, answer_hidden=True))
    assert f"{answer(exact)[0]:.6g}" not in hidden
    for page in (exact, guess, page_of(source, "sgd")):
        latex = as_latex(page, derivations=True)
        assert latex.isascii() and r"\log" not in latex
        assert ("MSE" in latex) == (loss == "squared")
        assert ("penalty" in latex) == (penalty != "none")
        assert (r"\sigma'(z)" in latex) == (loss == "logistic" and page is not guess)
        if penalty == "both":
            assert "data:image/svg+xml" in HtmlWriter(width=470).page(page, derivations=True)


@pytest.mark.parametrize("solver", ["qr", "pinv", "normal"])
@pytest.mark.parametrize("lasso", [0, 0.01, 1e6])
@pytest.mark.parametrize("intercept", [True, False])
@pytest.mark.parametrize("loss", LOSSES)
def test_dependent_inputs_and_extreme_penalties_have_a_page(loss, intercept, lasso, solver):
    data = DEPENDENT | {"y": [1, 0, 1, 0, 1]} if loss == "logistic" else DEPENDENT
    page = page_of(document(data, loss=loss, lasso=lasso, intercept=intercept), solver)
    assert page[-1].title == "The remaining loss"
    assert r"\infty" not in as_latex(page)


def test_a_row_flows_through_the_sigmoid():
    data = pd.DataFrame({"x": [1, 2, 3, 4, 5, 6], "y": ["no", "yes", "no", "yes", "yes", None]})
    result = core.fit(data, target="y")
    neuron, z = neuron_of(result, 3), result.coefficients @ [1, 4]
    assert (neuron.total, neuron.output) == pytest.approx((z, 1 / (1 + np.exp(-z))))
    assert neuron.error == pytest.approx(neuron.output - 1)
    assert neuron.arithmetic.startswith("z = ") and "ŷ = σ(z)" in neuron.arithmetic
    assert activation_curve(neuron)[1][1] == pytest.approx(neuron.output, rel=0.01)
    assert np.isnan(neuron_of(result, 5).actual)


@pytest.mark.parametrize("penalty", PENALTIES)
@pytest.mark.parametrize("loss", LOSSES)
def test_the_cost_counts_the_models_own_method(loss, penalty):
    source = model(loss, **PENALTIES[penalty])[0]
    cost, plain = Cost.of(10**7, 399, Problem.of(source.table, source.spec)), Cost(10**7, 399)
    assert (cost.exact > 2 * plain.exact) == (loss != "squared")
    assert cost.epoch - plain.epoch == 10**7 * 400 * len(PENALTIES[penalty])
    said = as_latex(cost_page(cost)).partition("cost the same at about ")[2].partition(" ")[0]
    top, _, bottom = said.partition("p")
    assert cost.break_even == pytest.approx(400 * int(top or 1) / int(bottom[1:] or 1), rel=0.03)


@pytest.mark.parametrize("loss", LOSSES)
def test_the_rate_for_checking_by_hand_lowers_the_loss(loss):
    source = model(loss)[0]
    problem = Problem.of(source.table, source.spec)
    losses = Run(problem, Settings(**by_hand(problem, Settings()))).at(1).history.loss
    assert losses[1] < losses[0]
