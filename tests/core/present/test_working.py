"""The numbers are read back from the page's LaTeX, so these tests see what a student sees."""

import re
from dataclasses import replace
from itertools import cycle
from xml.etree import ElementTree

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from core.data.frames import table_from_frame
from core.errors import FitError
from core.model.design.spec import Input, ModelSpec
from core.model.problem import Problem
from core.present.measures import MEASURES
from core.present.tables.base import ReportTable
from core.present.working import work_out
from core.present.working.by_hand import by_hand
from core.present.working.latex import as_latex, escaped
from core.present.working.page import Formula, Section, tex
from core.present.working.typeset import HtmlWriter, typeset
from core.project.analysis import Analysis
from core.project.document import Document
from core.project.sources.samples import SAMPLES
from core.solvers.descent import Run
from core.solvers.optimizers import OPTIMIZERS
from core.solvers.settings import Settings
from core.solvers.solve import solve

APARTMENTS = {"Floor": [0, 1, 2, 3, 4], "Price": [0.4, 0.7, 1.1, 1.4, 1.65]}
DEPENDENT = {"a": [0, 1, 2, 3, 5], "b": [1, 3, 5, 7, 11], "y": [1, 0, 4, 3, 8]}


def document(columns, **spec):
    *inputs, target = (name for name in columns if name != spec.get("weights"))
    spec = ModelSpec(**{"target": target, "inputs": tuple(map(Input, inputs)), **spec})
    return Document(table_from_frame(pd.DataFrame(columns)), spec)


def problem_of(columns, **spec):
    source = document(columns, **spec)
    return Problem.of(source.table, source.spec)


def page_of(source, solver="qr", **options):
    frame = Analysis().snapshot(replace(source, settings=Settings(solver)))
    return work_out(frame.problem, frame.result, frame.training_state, **options)


def matrices(page, start):
    """The numeric matrices of the first formula that has a part which starts so."""
    formula = next(
        block
        for section in page
        for block in section.blocks
        if isinstance(block, Formula) and any(part.startswith(start) for part in block.parts)
    )
    latex = re.sub(r"\{\\times\}10\^\{(.*?)\}", r"e\1", " ".join(formula.parts))
    bodies = re.findall(r"\\begin\{bmatrix\}([-\de.&\\ ]*?)\\end", latex)
    grids = ([line.split("&") for line in body.split("\\\\")] for body in bodies)
    return [np.array(grid, dtype=float).squeeze() for grid in grids]


def tables(page):
    return [
        np.array(
            [[float(x.replace("−", "-") or "nan") for x in line.cells] for line in block.lines]
        )
        for section in page
        for block in section.blocks
        if isinstance(block, ReportTable)
    ]


def assert_shown(shown, expected, digits=6):
    np.testing.assert_allclose(shown, np.squeeze(expected), rtol=5.1 * 10.0**-digits, atol=1e-11)


def made_up(seed, rows=9):
    random = np.random.default_rng(seed)
    return {
        "a": random.normal(3, 1, rows).round(2),
        "g": random.permutation(np.resize(["p", "q"], rows)),
        "r": random.uniform(0.5, 3, rows).round(1),
        "y": random.normal(5, 2, rows).round(2),
    }


def varied(seed, intercept, weighted, ridge, degree):
    """A document with every kind of term, and its X, y and row weights made independently."""
    data = made_up(seed)
    spec = {"intercept": intercept, "ridge": ridge, "weights": "r" if weighted else None}
    source = document(data, inputs=(Input("a", degree), Input("g")), **spec)
    powers = [data["a"] ** power for power in range(not intercept, degree + 1)]
    x = np.column_stack([*powers, *(data["g"] == level for level in "pq"[intercept:])])
    return source, x, data["y"], data["r"] if weighted else np.ones(len(x))


def variances(x, r):
    return np.average((x - np.average(x, 0, r)) ** 2, 0, r)


MODELS = st.tuples(
    st.integers(0, 999), st.booleans(), st.booleans(), st.sampled_from([0, 0.3]), st.integers(1, 2)
)


@pytest.mark.parametrize("solver", ["qr", "normal", "pinv"])
def test_the_apartments_by_the_normal_equations(solver):
    page = page_of(document(APARTMENTS), solver)
    x, y = matrices(page, "X =")
    assert x.tolist() == [[1, floor] for floor in range(5)]
    assert y.tolist() == APARTMENTS["Price"]
    gram, moments = matrices(page, r"X^{\top}X")
    assert (gram.tolist(), moments.tolist()) == ([[5, 10], [10, 30]], [5.25, 13.7])
    assert matrices(page, r"(X^{\top}X)^{-1}")[-1].tolist() == [[0.6, -0.2], [-0.2, 0.1]]
    assert matrices(page, "w =")[-1].tolist() == [0.41, 0.32]
    assert r"5 \cdot 30 - 10 \cdot 10 {}= 50" in as_latex(page)


@pytest.mark.parametrize(("key", "value"), [("mse", 0.0012), ("half", 0.0006), ("sum", 0.006)])
def test_the_loss_in_each_measure(key, value):
    loss = page_of(document(APARTMENTS), measure=MEASURES[key])[-1].blocks[0]
    assert loss.parts[-1] == f"{{}}= {value}"


@given(MODELS)
def test_exact_working_agrees_with_numpy(model):
    source, x, y, r = varied(*model)
    page = page_of(source)
    gram, moments = x.T * r @ x, x.T * r @ y
    system = gram + np.diag(source.spec.ridge * r.sum() * variances(x, r))
    assert_shown(matrices(page, "X =")[0], x)
    assert_shown(matrices(page, r"X^{\top}")[0], gram)
    inverse, right, weights = matrices(page, "w =")
    assert_shown(inverse, np.linalg.inv(system))
    assert_shown(right, moments)
    assert_shown(weights, np.linalg.solve(system, moments))


@pytest.mark.parametrize("solver", ["qr", "normal", "pinv"])
@pytest.mark.parametrize("rows", [5, 2])
def test_dependent_columns_get_the_pseudo_inverse(solver, rows):
    data = {name: values[:rows] for name, values in DEPENDENT.items()}
    page = page_of(document(data), solver)
    x = np.column_stack([np.ones(rows), data["a"], data["b"]])
    assert "No inverse exists" in [section.title for section in page]
    assert matrices(page, "v =")[0].tolist() == [-1, -2, 1]
    inverse, _, weights = matrices(page, r"w = \begin")
    assert_shown(inverse, np.linalg.pinv(x.T @ x, rtol=1e-10))
    assert_shown(weights, np.linalg.pinv(x) @ data["y"])


def test_a_column_of_zeros_is_itself_the_free_direction():
    page = page_of(document({"x": [0, 0, 0], "y": [1, 2, 4]}))
    assert matrices(page, "v =")[0].tolist() == [0, 1]
    assert r"3 \cdot 0 - 0 \cdot 0 {}= 0" in as_latex(page)


def test_the_determinant_is_right_where_its_products_cancel():
    latex = as_latex(page_of(document({"x": 1e9 + np.arange(5), "y": APARTMENTS["Price"]})))
    assert "{}= 50 " in latex
    assert "nearly cancel" in latex


@given(st.integers(0, 999), st.sampled_from([0, 0.3]))
def test_a_3_by_3_inverse_shows_its_determinant_and_adjugate(seed, ridge):
    source, x, _, r = varied(seed, True, False, ridge, 1)
    system = x.T @ x + np.diag(ridge * len(x) * variances(x, r))
    minors = [[np.delete(np.delete(system, i, 0), j, 1) for j in range(3)] for i in range(3)]
    cofactors = np.linalg.det(minors) * (-1) ** np.add.outer(range(3), range(3))
    invert = page_of(source)[2:3]
    assert_shown(matrices(invert, r"(X^{\top}X")[0], cofactors.T)
    ends = [block.parts[-1] for block in invert[0].blocks if isinstance(block, Formula)][:4]
    shown = [float(end.strip("{}= ")) for end in ends]
    assert_shown(shown, [*cofactors[0], np.linalg.det(system)])


def test_the_cofactors_are_worked_out():
    latex = as_latex(page_of(SAMPLES[2].open()))
    assert r"C_{12} = {-}(55 \cdot 238 - 236 \cdot 50) {}= {-1290}" in latex
    assert r"11 \cdot 35934 + 55 \cdot ({-1290}) + 50 \cdot ({-6270}) {}= 10824" in latex


@given(st.integers(100_000, 999_998), st.sampled_from([1, -1]))
def test_a_final_5_rounds_up(digits, sign):
    assert float(tex(sign * (digits * 10 + 5) / 1000)) == sign * (digits + 1) / 100


def lines_of(formula, width):
    """The LaTeX and the width of each picture, between forced line breaks."""
    markup = HtmlWriter(width=width).page((Section("", (formula,)),))
    pattern = r'alt="(.*?)" width="(\d+)"'
    return [[(t, int(w)) for t, w in re.findall(pattern, line)] for line in markup.split("<br>")]


def test_a_product_stays_whole_or_shows_its_times_sign():
    solve = page_of(SAMPLES[2].open())[3].blocks[0]
    for width in (900, 320):
        [line] = lines_of(solve, width)
        assert [latex[:3] for latex, _ in line] == ["w =", "{}=", "{}="]
        assert max(wide for _, wide in line) <= width
    _, product, answer = lines_of(solve, 200)
    assert [latex.split()[0] for latex, _ in product + answer] == ["{}=", r"{}\times", "{}="]
    assert max(wide for _, wide in product) <= 200


def test_a_hidden_answer_shows_neither_weights_nor_loss():
    latex = as_latex(page_of(document(APARTMENTS), answer_hidden=True))
    assert "13.7" in latex
    assert not any(value in latex for value in ("0.41", "0.32", "0.0012"))


def test_a_guess_is_worked_without_the_answer():
    page = page_of(replace(document(APARTMENTS), guess=(0.5, 0.25)))
    assert matrices(page, r"\hat{y} = Xw")[1].tolist() == [0.1, 0.05, -0.1, -0.15, -0.15]
    assert "{}= 0.0135" in as_latex(page)
    assert "0.32" not in as_latex(page)


def test_large_matrices_are_elided():
    values = np.random.default_rng(0).normal(size=(3000, 201))
    source = document({f"c{j}": column for j, column in enumerate(values.T)})
    for solver in ("qr", "batch"):
        latex = as_latex(page_of(source, solver))
        assert r"\ddots" in latex
        assert len(latex) < 5000


@pytest.mark.parametrize("solver", ["qr", "batch", "minibatch", "sgd"])
def test_the_rate_for_checking_by_hand_is_round(solver):
    assert by_hand(problem_of(APARTMENTS), Settings(solver))["learning_rate"] == 0.1


@pytest.mark.parametrize("step", [0, 1])
def test_the_first_step_on_the_apartments(step):
    problem = problem_of(APARTMENTS)
    training_state = Run(problem, Settings(**by_hand(problem, Settings()))).at(step)
    page = work_out(problem, training_state.result, training_state, MEASURES["sum"])
    assert matrices(page, "g =")[0].tolist() == [-1.05, -2.74]
    assert matrices(page, r"\nabla")[0].tolist() == [-10.5, -27.4]
    assert matrices(page, r"w \leftarrow")[-1].tolist() == [0.105, 0.274]


@settings(max_examples=120)
@given(
    MODELS,
    st.sampled_from(["batch", "minibatch", "sgd"]),
    st.sampled_from(list(OPTIMIZERS)),
    st.booleans(),
    st.sampled_from([1, 2, 3, 14, 1030]),
)
def test_the_shown_step_leads_to_the_runs_weights(model, solver, rule, scale, step):
    source, x, y, r = varied(*model)
    problem = Problem.of(source.table, source.spec)
    run = Run(problem, Settings(solver, epochs=1100, batch_size=4, rule=rule, scale=scale))
    training_state, before = run.at(step), run.at(step - 1)
    page = work_out(problem, training_state.result, training_state)
    batch = np.arange(len(x)) if training_state.batch is None else training_state.batch
    seen = x @ run.plan.space.coef(np.eye(x.shape[1])).T
    errors = x[batch] @ before.result.solution.coef - y[batch]
    outcome = [seen[batch], errors + y[batch], y[batch], errors]
    assert_shown(tables(page)[0].squeeze(), np.column_stack(outcome), 5)

    pulls = (errors * r[batch] / r.mean())[:, None] * seen[batch]
    assert_shown(tables(page)[1][:, -x.shape[1] :], [*pulls, pulls.mean(axis=0)], 5)
    gradient = pulls.mean(axis=0) + source.spec.ridge * variances(seen, r) * before.weights
    assert_shown(matrices(page, "g =")[-1], gradient)

    # The update rules as Polyak, and Kingma and Ba, publish them.
    direction = gradient
    if rule == "momentum":
        direction = 0.9 * before.state[1] + gradient
    elif rule == "adam":
        mean = 0.9 * before.state[1] + 0.1 * gradient
        square = 0.999 * before.state[2] + 0.001 * gradient**2
        assert_shown(matrices(page, r"m \leftarrow")[-1], mean)
        assert_shown(matrices(page, r"v \leftarrow")[-1], square)
        direction = mean / (1 - 0.9**step) / (np.sqrt(square / (1 - 0.999**step)) + 1e-8)
    elif rule == "rmsprop":
        square = 0.99 * before.state[1] + 0.01 * gradient**2
        assert_shown(matrices(page, r"v \leftarrow")[-1], square)
        direction = gradient / np.sqrt(square + 1e-16)
    old, moved, new = matrices(page, rf"{'u' if scale else 'w'} \leftarrow")
    rate = float(re.search(r"\\eta\\\) = ([\d.e-]+\d)", as_latex(page).replace(r"\(-\)", "-"))[1])
    assert_shown(old, before.weights)
    assert_shown(moved, direction)
    assert_shown(new, training_state.weights)
    assert_shown(rate * direction, before.weights - training_state.weights)
    if scale:
        conversion, _, coef = matrices(page, "w =")
        assert_shown(conversion, np.linalg.lstsq(x, seen)[0])
        assert_shown(coef, training_state.result.coefficients)


def test_scaling_is_spelled_out():
    latex = as_latex(page_of(document(APARTMENTS), "batch"))
    assert r"z_{1} = \frac{x_{1} - 2}{1.41421}" in latex


def test_rows_keep_their_numbers_in_the_table():
    page = page_of(document({"x": [1, None, 3, 4], "y": [1, 2, 2, 5]}), "batch")
    assert [line.label for line in page[1].blocks[0].lines] == ["1", "3", "4"]


def test_a_run_of_no_epochs_has_no_step():
    training_state = Run(problem_of(APARTMENTS), Settings("batch", epochs=0)).finish()
    assert (
        work_out(training_state.plan.problem, training_state.result, training_state)[0].title
        == "No step to take"
    )


def test_names_stay_text():
    assert escaped("50%_$") == r"50\%\_\$"
    assert escaped("\\input{x} R&D x²") == r"\textbackslash{}input\{x\} R\&D x\(^{2}\)"
    page = page_of(document({"<b>収入</b>": [1, 2, 4], "50%_$": [2, 3, 3]}))
    assert r"50\%\_\$" in as_latex(page)
    assert "&lt;b&gt;収入&lt;/b&gt;" in HtmlWriter().page(page)


def every_kind_of_page():
    weighted = varied(1, True, True, 0.3, 2)[0]
    yield from (page_of(source) for source in (document(APARTMENTS), document(DEPENDENT), weighted))
    yield page_of(document({"x": [1e-90, 2e-90, 5e-90], "y": [1e80, 3e80, 2e80]}, intercept=False))
    for rule, measure in zip(OPTIMIZERS, cycle(MEASURES.values())):
        problem = Problem.of(weighted.table, weighted.spec)
        training_state = Run(problem, Settings("sgd", rule=rule, learning_rate=1e9)).at(9)
        yield work_out(problem, training_state.result, training_state, measure)


def test_every_kind_of_page_typesets_and_copies_as_ascii():
    for page in every_kind_of_page():
        assert as_latex(page, derivations=True).isascii()
        assert "data:image/svg+xml" in HtmlWriter(width=470).page(page, derivations=True)


def test_a_picture_is_plain_outlines_in_the_colour_asked_for():
    picture = typeset(r"\frac{1}{2} \sqrt{x} \begin{bmatrix} 1 \\ 2 \end{bmatrix}", 17, "#123456")
    drawing = ElementTree.fromstring(picture.svg)
    assert not {"use", "symbol", "text"} & {part.tag.split("}")[1] for part in drawing.iter()}
    assert {part.get("fill") for part in drawing.iter()} <= {None, "#123456"}


def test_a_loss_without_a_minimum_has_no_working(monkeypatch):
    monkeypatch.setattr("core.model.objective.newton._MOST_STEPS", 0)
    problem = with_huber_loss(weighted=False)[0]
    with pytest.raises(FitError) as refusal:
        solve(problem, Settings())
    assert [section.blocks[0].text for section in work_out(problem, None)] == [str(refusal.value)]


def with_huber_loss(weighted):
    source, x, y, r = varied(1, True, weighted, 0, 2)
    spec = replace(source.spec, loss="huber", huber_delta=0.5)
    return Problem.of(source.table, spec), x, y, r / r.mean()


@pytest.mark.parametrize("weighted", [False, True])
@pytest.mark.parametrize("solver", ["batch", "minibatch"])
def test_a_step_on_another_loss_shows_its_psi(weighted, solver):
    problem, x, y, r = with_huber_loss(weighted)
    run = Run(problem, Settings(solver, 0.01, batch_size=4, scale=False))
    before, state = run.at(2), run.at(3)
    page = work_out(problem, state.result, state)
    batch = np.arange(len(x)) if state.batch is None else state.batch
    psi = np.clip(np.sqrt(r) * (x @ before.weights - y), -0.5, 0.5)
    products = ((np.sqrt(r) * psi)[:, None] * x)[batch]
    assert (np.abs(psi) == 0.5).any()
    assert_shown(tables(page)[1][:, -x.shape[1] :], [*products, products.mean(axis=0)], 5)
    assert_shown(matrices(page, "g =")[-1], (before.weights - state.weights) / 0.01)
    assert "MSE" not in as_latex(page, derivations=True)


@pytest.mark.parametrize("weighted", [False, True])
def test_the_shown_row_weights_give_the_exact_fit_of_another_loss(weighted):
    problem, x, y, r = with_huber_loss(weighted)
    page = work_out(problem, solve(problem, Settings()))
    errors, shares = matrices(page, "e =")
    roots = np.sqrt(shares * r)
    assert_shown(errors, x @ problem.minimum.coef - y)
    assert_shown(matrices(page, "w =")[-1], np.linalg.lstsq(x * roots[:, None], y * roots)[0], 4)
    assert as_latex(page, derivations=True).isascii()
    assert "data:image/svg+xml" in HtmlWriter(width=470).page(page, derivations=True)


@pytest.mark.parametrize("solver", ["qr", "batch"])
def test_working_on_dates_ends_with_the_fit_from_the_first_date(solver):
    source = document({"Day": pd.date_range("2020-03-01", periods=5), "y": APARTMENTS["Price"]})
    source = replace(source, settings=Settings(solver), step=10**6)
    shown = Analysis().snapshot(source)
    last = work_out(shown.problem, shown.result, shown.training_state)[-1]
    assert "days since 1 March 2020" in last.blocks[0].text
    stated = re.fullmatch(r"y ≈ (.+) \+ (.+) · \(days since 2020-03-01\)", last.blocks[1].text)
    assert tuple(map(float, stated.groups())) == (0.41, 0.32)
    assert last not in page_of(source, answer_hidden=True)
