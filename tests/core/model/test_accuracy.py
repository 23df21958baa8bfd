import json
from fractions import Fraction

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from numpy.testing import assert_allclose

from scripts import accuracy

import core
import main
from core.model.diagnostics import Diagnostics

NIST = ["Filip", "Longley", "NoInt1", "NoInt2", "Norris", "Pontius"]
NIST += [f"Wampler{number}" for number in range(1, 6)]


@pytest.mark.parametrize("route", ["python", "csv", "dat"])
@pytest.mark.parametrize("name", NIST)
def test_nist(shared_data, tmp_path, capsys, name, route):
    path = shared_data / "nist" / f"{name}.dat"
    reference = accuracy.Reference.read(path)
    options = reference.options
    if route == "python":
        found = core.fit(reference.frame, **options).to_dict()
    else:
        if route == "csv":
            reference.frame.to_csv(path := tmp_path / "rows.csv", index=False)
        words = ["fit", str(path), "--json", "--target", "y", "--degree", str(options["degree"])]
        assert main.main(words + ["--no-intercept"] * (not options["intercept"])) == 0
        found = json.loads(capsys.readouterr().out)
    digits = accuracy.digits_reached(reference, found)
    assert digits["Coefficients"] >= 13
    assert min(digits.values()) >= 10


def test_the_accuracy_table_has_every_file(shared_data, capsys):
    accuracy.main([str(shared_data / "nist")])
    rows = [line.split("|")[1:3] for line in capsys.readouterr().out.splitlines()[2:]]
    assert [name.strip() for name, _ in rows] == [*NIST, "**Worst**"]
    assert float(rows[-1][1]) == min(float(digits) for _, digits in rows)


def test_counting_digits():
    assert accuracy.correct_digits([1.001, 2.0], ["1", "2"]) == pytest.approx(3)
    assert accuracy.correct_digits([1e-9], ["0.0"]) == pytest.approx(9)
    assert accuracy.correct_digits([None], ["1"]) == accuracy.correct_digits([50.0], ["1"]) == 0


def exact_fit(x, y, powers):
    """Coefficients and standard errors from the normal equations, in rational arithmetic."""
    rows = np.array([[Fraction(value) ** power for power in powers] for value in x])
    y, size = np.array(list(map(Fraction, y))), len(powers)
    system = np.hstack([rows.T @ rows, np.eye(size, dtype=int).astype(object)])
    for line in range(size):
        system[line] /= system[line, line]
        for other in set(range(size)) - {line}:
            system[other] -= system[other, line] * system[line]
    inverse = system[:, size:]
    coefficients = inverse @ (rows.T @ y)
    variance = ((y - rows @ coefficients) ** 2).sum() / (len(y) - size)
    return coefficients.astype(float), (variance * inverse.diagonal()).astype(float) ** 0.5


@pytest.mark.parametrize(
    ("start", "degree", "intercept"), [(5, 9, True), (2000, 5, True), (1e9, 2, True), (5, 6, False)]
)
def test_ill_conditioned_powers_against_exact_arithmetic(start, degree, intercept):
    random = np.random.default_rng(0)
    x = start + random.uniform(0, 4, 40)
    y = np.sin(x) + random.normal(0, 0.01, 40)
    result = core.fit(pd.DataFrame({"x": x, "y": y}), degree=degree, intercept=intercept)
    coefficients, errors = exact_fit(x, y, range(1 - intercept, degree + 1))
    assert_allclose(result.coefficients, coefficients, rtol=1e-13)
    assert_allclose(result.std_errors, errors, rtol=1e-10 if intercept else 1e-8)


def test_cancelling_powers_keep_their_digits_on_a_large_periodic_table():
    x = np.arange(21.0)
    y = np.polyval(np.ones(6), x) + np.random.default_rng(0).integers(-9999, 9999, 21)
    result = core.fit(pd.DataFrame({"x": np.tile(x, 500), "y": np.tile(y, 500)}), degree=5)
    assert result.problem.terms.shifts == pytest.approx([10], abs=2)
    assert_allclose(result.coefficients, exact_fit(x, y, range(6))[0], rtol=1e-13)


@pytest.mark.parametrize("solver", ["qr", "pinv"])
@pytest.mark.parametrize("degree", [1, 2])
@pytest.mark.parametrize("rows", [40, 20_000])
def test_dependent_inputs_keep_their_fitted_values_in_any_units(rows, degree, solver):
    random = np.random.default_rng(0)
    x, z = random.integers(0, 50, rows), random.normal(size=rows)
    y = x + z + random.normal(size=rows)

    def residuals(x):
        frame = pd.DataFrame({"x": x, "z": z, "twice": 2 * x, "y": y})
        result = core.fit(frame, degree=degree, solver=solver)
        design = result.problem.design
        return design.residuals(result.solution.shifted, design.training)

    for changed in (x + 1e14, x * 1e12, x * 1e-12):
        assert_allclose(residuals(changed), residuals(x), rtol=0, atol=1e-10)


@st.composite
def problems(draw):
    random = np.random.default_rng(draw(st.integers(0, 999)))
    # The larger tables are summarised through their Gram matrix.
    rows = draw(st.sampled_from([30, 200, 9000, 20_000]))
    x, z = random.integers(0, 50, rows).astype(float), random.normal(size=rows)
    # A near copy of an input sends a large table to the second, preconditioned pass.
    near = z + draw(st.sampled_from([1, 1e-3])) * random.normal(size=rows)
    y = 3 + 0.5 * x - 0.01 * x**2 + z + random.normal(size=rows)
    frame = pd.DataFrame({"x": x, "z": z, "near": near, "g": np.resize(list("ab"), rows), "y": y})
    options = {
        "features": ["x", "z", "near", "g"],
        "degree": draw(st.integers(1, 2)),
        "interactions": draw(st.sampled_from([[], [("x", "z"), ("x", "g")]])),
        "weights": draw(st.sampled_from([None, "w"])),
    }
    return frame.assign(w=random.uniform(0.5, 2, rows)), options


def assert_same_fit(frame, changed, options):
    before, after = (Diagnostics.of(core.fit(each, "y", **options)) for each in (frame, changed))
    assert after.result.problem.is_unique
    assert_allclose(after.fitted, before.fitted[changed.index], rtol=0, atol=1e-10)
    assert_allclose(after.leverage, before.leverage[changed.index], rtol=1e-9)
    old, new = before.result.to_dict(), after.result.to_dict()
    for key in ("mse", "r2", "f_statistic", "aic"):
        assert new[key] == pytest.approx(old[key], rel=1e-10), key
    return old, new


@settings(max_examples=30)
@given(problems(), st.sampled_from([1e14, -1e14]))
def test_shifting_a_whole_number_input_changes_nothing(problem, shift):
    frame, options = problem
    old, new = assert_same_fit(frame, frame.assign(x=frame.x + shift), options)
    highest = old["terms"].index("x^2" if options["degree"] == 2 else "near")
    assert new["t_values"][highest] == pytest.approx(old["t_values"][highest], rel=1e-8)


@settings(max_examples=30)
@given(problems(), st.sampled_from([1e12, 1e-12]), st.sampled_from(["x", "z"]))
def test_rescaling_an_input_changes_nothing(problem, factor, name):
    frame, options = problem
    old, new = assert_same_fit(frame, frame.assign(**{name: frame[name] * factor}), options)
    assert_allclose(new["t_values"], old["t_values"], rtol=1e-8, atol=1e-8)
    assert_allclose(new["vif"][1:], old["vif"][1:], rtol=1e-8)


@settings(max_examples=30)
@given(problems(), st.booleans())
def test_reordering_rows_changes_nothing(problem, by_value):
    frame, options = problem
    reordered = frame.sort_values("x") if by_value else frame.sample(frac=1, random_state=0)
    old, new = assert_same_fit(frame, reordered, options)
    assert_allclose(new["t_values"], old["t_values"], rtol=1e-8, atol=1e-8)
