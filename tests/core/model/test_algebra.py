"""The shortcuts for large matrices give what NumPy's plain routines give."""

import numpy as np
import pandas as pd
import pytest

import core
from core.model.algebra import triangles
from core.model.algebra.gram import gram_matrix
from core.model.objective import absolute


def upper(size, seed=0):
    return np.linalg.qr(np.random.default_rng(seed).normal(size=(size + 50, size)), mode="r")


@pytest.mark.parametrize("shape", [(1, 4000), (2, 4001), (9, 5000), (22, 7321), (65, 4000)])
def test_the_gram_matrix(shape):
    lines = np.random.default_rng(0).normal(size=shape)
    found = gram_matrix(lines)
    np.testing.assert_allclose(found, lines @ lines.T, atol=1e-10)
    np.testing.assert_array_equal(found, found.T)


@pytest.mark.parametrize(
    "lower", [upper(400, 1), np.eye(400), np.eye(400)[::3], np.zeros((9, 400))]
)
@pytest.mark.parametrize("rows", [0, 30, 400])
def test_stacked_factors_merge(lower, rows):
    matrix = np.vstack([upper(400)[:rows], lower])
    matrix[:, 70] = 0
    factor = triangles.triangular(matrix)
    np.testing.assert_allclose(factor.T @ factor, matrix.T @ matrix, atol=1e-11)
    assert not np.tril(factor, -1).any()
    assert not factor[len(matrix) :].any()


def test_large_triangular_systems():
    factor, right = upper(203), np.arange(203.0)
    np.testing.assert_allclose(factor @ triangles.solve(factor, right), right, atol=1e-11)
    np.testing.assert_allclose(
        triangles.solve_transposed(factor, right) @ factor, right, atol=1e-11
    )
    np.testing.assert_allclose(triangles.inverse(factor), np.linalg.inv(factor), atol=1e-14)
    exact = np.linalg.cond(factor / np.linalg.norm(factor, axis=0))
    assert 0.85 * exact < triangles.condition_number(factor) <= exact
    factor[100, 100] = 0
    assert triangles.condition_number(factor) == np.inf


def test_lengths_neither_overflow_nor_underflow():
    sizes = np.array([0, 1e-200, 1, 1e200])
    np.testing.assert_allclose(triangles.lengths(np.ones((2500, 1)) * sizes), 50 * sizes, 1e-13)


@pytest.mark.parametrize("noise", [1.0, 1e-4])
@pytest.mark.parametrize("options", [{}, {"weights": "w"}, {"intercept": False}, {"degree": 2}])
def test_a_category_with_many_levels(noise, options):
    random, rows = np.random.default_rng(0), 20_000
    x, codes, w = random.normal(size=rows), random.integers(10, 40, rows), random.random(rows)
    y = x + codes % 7 + noise * random.normal(size=rows)
    frame = pd.DataFrame({"g": [f"g{code}" for code in codes], "x": x, "w": w, "y": y})
    result = core.fit(frame, "y", ["g", "x"], **options)
    columns = [1.0 * (codes == code) for code in range(10, 40)] + [x, x**2][
        : options.get("degree", 1)
    ]
    if options.get("intercept", True):
        columns[0] = np.ones(rows)
    roots = np.sqrt(w) if "weights" in options else np.ones(rows)
    expected, [squares], *_ = np.linalg.lstsq((columns * roots).T, y * roots)
    np.testing.assert_allclose(result.coefficients, expected, atol=1e-11)
    assert result.mse == pytest.approx(squares / (roots @ roots), rel=1e-9)


@pytest.mark.parametrize("options", [{}, {"lasso": 0.05}, {"ridge": 0.1}])
def test_absolute_refits_that_start_near_the_fit_reach_the_same_minimum(options, monkeypatch):
    random = np.random.default_rng(0)
    frame = pd.DataFrame(random.normal(size=(2001, 2)), columns=["a", "b"])
    frame["y"] = frame.a + random.standard_t(2, len(frame))

    def refits():
        result = core.fit(frame, loss="absolute", bootstrap=5, **options)
        return np.append(result.bootstrap.std_errors[1:], core.cross_validate(result, 3).score.mae)

    found = refits()
    monkeypatch.setattr(absolute, "_FEWEST_TO_REDUCE", 10**9)
    np.testing.assert_allclose(found, refits(), rtol=1e-5, atol=1e-9)
