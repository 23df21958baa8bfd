"""The bootstrap beside a scikit-learn loop."""

import numpy as np
from sklearn.linear_model import HuberRegressor, Lasso, LinearRegression, LogisticRegression, Ridge

import core
from tests.benchmarks.common import faster, shape, table, timed

RESAMPLES, ROWS = 10_000, 200


def measure(rows):
    for inputs in (1, 10):
        yield against_loop("least squares", table(ROWS, inputs), LinearRegression())
    frame = table(ROWS, 5)
    frame = (frame - frame.mean()) / frame.std(ddof=0)
    yield against_loop("ridge", frame, Ridge(0.01 * ROWS), ridge=0.01)
    yield against_loop("lasso", frame, Lasso(0.005), lasso=0.01)
    yield against_loop("Huber", table(ROWS, 1), HuberRegressor(), loss="huber")
    noise = np.random.default_rng(0).logistic(size=ROWS)
    classes = frame.assign(y=(frame.y + noise > 0).astype(float))
    model = LogisticRegression(C=np.inf, solver="newton-cholesky")
    yield against_loop("logistic", classes, model, loss="logistic")


def against_loop(name, frame, model, **options):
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
    work = f"{RESAMPLES:,} resamples, {name}, {shape(ROWS, x.shape[1])}"
    return faster(work, ours, "a scikit-learn loop", theirs, 20)
