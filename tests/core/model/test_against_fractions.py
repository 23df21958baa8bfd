"""Small, awkward random models against the same formulas in rational arithmetic."""

from fractions import Fraction

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose

import core
from tests.core.model.test_statistics_against_peers import column_of

exactly = np.frompyfunc(Fraction, 1, 1)


def inverse(matrix):
    size = len(matrix)
    system = np.hstack([matrix, exactly(np.eye(size))])
    for line in range(size):
        system[line] /= system[line, line]
        for other in set(range(size)) - {line}:
            system[other] -= system[other, line] * system[line]
    return system[:, size:]


def model(seed):
    random = np.random.default_rng(seed)
    rows, intercept = random.choice([16, 24]), bool(random.random() < 0.75)
    far, wide = random.choice([0, 2000, 1e9, 1e14], 2) * intercept
    x = random.permutation(40)[:rows] + 1.0
    frame = pd.DataFrame(
        {
            "x": x + far,
            "z": random.normal(0, 8, rows).round() + wide,
            "g": np.resize(list("abc"), rows),
            "w": random.choice([0.25, 1, 7, 1000], rows) * random.choice([1, 2.0**-30, 2.0**30]),
            "y": x + random.normal(size=rows) + random.choice([0, 1e9]) * intercept,
        }
    )
    features = list(random.permutation(list("xzg"))[: random.integers(1, 4)])
    options = {
        "features": features,
        "intercept": intercept,
        "degree": random.integers(1, 3),
        "interactions": [(a, b) for a in features for b in features if a < b][: random.integers(2)],
        "weights": "w",
    }
    return frame, options


def matrices(frame, result):
    def term(name):
        factors = (factor.partition("^") for factor in name.split(":"))
        return np.prod([exactly(column_of(frame, x)) ** int(k or 1) for x, _, k in factors], axis=0)

    x = np.column_stack([term(name) for name in result.terms])
    return x, exactly(frame.y.to_numpy()), exactly(frame.w.to_numpy())


@pytest.mark.parametrize("seed", range(30))
def test_least_squares(seed):
    frame, options = model(seed)
    result = core.fit(frame, "y", **options)
    x, y, w = matrices(frame, result)
    bread = inverse(x.T * w @ x)
    best = bread @ (x.T * w @ y)
    misses, leverage = y - x @ best, (x @ bread * x).sum(axis=1) * w
    left_out = misses / (1 - leverage)
    classical = bread.diagonal() * (w @ misses**2) / (len(y) - len(best))
    robust = np.square(bread @ x.T * (w * left_out)).sum(axis=1)
    assert_allclose(result.coefficients, best.astype(float), rtol=1e-12)
    assert_allclose(result.std_errors**2, classical.astype(float), rtol=1e-9)
    sandwiched = core.fit(frame, "y", **options, robust_errors=True)
    assert_allclose(sandwiched.std_errors**2, robust.astype(float), rtol=1e-6)
    for folds in ("loo", len(y)):
        found = core.cross_validate(result, folds).score.mse
        assert found == pytest.approx(float(w @ left_out**2 / w.sum()), rel=1e-6)


@pytest.mark.parametrize("seed", range(30))
def test_ridge(seed):
    frame, options = model(seed)
    result = core.fit(frame, "y", **options, ridge=0.25)
    x, y, w = matrices(frame, result)
    penalty = np.diag(w @ (x - w @ x / w.sum()) ** 2 / 4)
    best = inverse(x.T * w @ x + penalty) @ (x.T * w @ y)
    assert_allclose(result.coefficients, best.astype(float), rtol=1e-7)
    assert result.mse == pytest.approx(float(w @ (y - x @ best) ** 2 / w.sum()), rel=1e-9)
