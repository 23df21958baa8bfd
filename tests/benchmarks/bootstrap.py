"""The bootstrap beside a scikit-learn loop."""

import numpy as np
from sklearn.linear_model import (
    HuberRegressor,
    Lasso,
    LinearRegression,
    LogisticRegression,
    QuantileRegressor,
)

import core
from tests.benchmarks.common import faster, shape, table, timed

RESAMPLES, ROWS = 2000, 200


def measure(rows):
    yield against_loop("least squares", table(ROWS, 10), LinearRegression())
    frame = table(ROWS, 5)
    frame = (frame - frame.mean()) / frame.std(ddof=0)
    yield against_loop("lasso", frame, Lasso(0.005), lasso=0.01)
    yield against_loop("Huber loss", table(ROWS, 1), HuberRegressor(), loss="huber")
    model = QuantileRegressor(alpha=0)
    yield against_loop("absolute loss", table(ROWS, 1), model, None, loss="absolute")
    noise = np.random.default_rng(0).logistic(size=ROWS)
    classes = frame.assign(y=(frame.y + noise > 0).astype(float))
    model = LogisticRegression(C=np.inf, solver="newton-cholesky")
    yield against_loop("logistic regression", classes, model, loss="logistic")


def against_loop(name, frame, model, target=20, **options):
    x, y = frame.iloc[:, :-1].to_numpy(), frame.y.to_numpy()

    def loop():
        random, slopes = np.random.default_rng(0), []
        for _ in range(RESAMPLES):
            rows = random.integers(ROWS, size=ROWS)
            slopes.append(model.fit(x[rows], y[rows]).coef_.ravel().copy())
        return np.std(slopes, axis=0, ddof=1)

    def bootstrap():
        return core.fit(frame, "y", bootstrap=RESAMPLES, **options).bootstrap.std_errors[1:]

    (ours, errors), (theirs, expected) = timed(bootstrap), timed(loop, 1)
    np.testing.assert_allclose(errors, expected, rtol=0.08)
    work = f"Bootstrap of {name}, {RESAMPLES:,} resamples of {shape(ROWS, x.shape[1])}"
    return faster(work, ours, "a scikit-learn loop", theirs, target)
