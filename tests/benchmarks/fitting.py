"""`core.fit` beside scikit-learn, statsmodels and Keras."""

import os
from functools import partial
from importlib.util import find_spec

import numpy as np
import pandas as pd
import statsmodels.api as sm
from sklearn.linear_model import LinearRegression, SGDRegressor

import core
from core.present.plots.landscape import Landscape
from core.solvers.descent import Run
from core.solvers.settings import Settings
from core.wording import count
from tests.benchmarks.common import faster, line, shape, table, timed, within


def measure(rows):
    yield from exact(rows)
    yield from descent(rows)
    yield from independent_of_rows(rows)


def split(frame):
    return frame.iloc[:, :-1].to_numpy(), frame.y.to_numpy()


def fit_with_errors(frame, **options):
    result = core.fit(frame, **options)
    assert np.isfinite(result.std_errors).all()
    return result


def against_sklearn(work, frame, target, prepare=None, **options):
    ours, result = timed(partial(fit_with_errors, frame, **options), 5)
    arrays = None if prepare else split(frame)
    theirs, model = timed(lambda: LinearRegression().fit(*(arrays or split(prepare(frame)))))
    np.testing.assert_allclose(
        result.coefficients, [model.intercept_, *model.coef_], rtol=1e-6, atol=1e-9
    )
    return faster(f"Exact fit with standard errors, {work}", ours, "scikit-learn", theirs, target)


def exact(rows):
    frame = table(rows, 20)
    yield against_sklearn(shape(rows, 20), frame, 5)
    x, y = split(frame)
    ours, result = timed(partial(fit_with_errors, frame), 5)
    theirs, errors = timed(lambda: sm.OLS(y, sm.add_constant(x)).fit().bse, 2)
    np.testing.assert_allclose(result.std_errors, errors, rtol=1e-9)
    yield faster("The same", ours, "statsmodels", theirs, 10)
    yield against_sklearn(shape(rows, 2), table(rows, 2), 2)
    yield against_sklearn(shape(rows // 10, 200), table(rows // 10, 200), 2)
    yield against_sklearn(shape(rows // 30, 7), table(rows // 30, 7), None)
    yield against_sklearn(shape(200, 3), table(200, 3), None)
    yield against_sklearn(f"{shape(rows, 20)}, correlation 0.999999", table(rows, 20, 0.999999), 2)
    gaps = frame.mask(np.random.default_rng(1).random(frame.shape) < 0.002)
    yield against_sklearn(f"{shape(rows, 20)}, 4% of rows with gaps", gaps, 2, pd.DataFrame.dropna)
    mixed = table(rows, 5)
    mixed.insert(
        5, "group", pd.Categorical(np.random.default_rng(2).choice(list("abcdefghijkl"), rows))
    )

    def dummies(frame):
        coded = pd.get_dummies(frame.drop(columns="y"), drop_first=True, dtype=float)
        return coded.assign(y=frame.y)

    features = list(mixed.columns[:-1])
    yield against_sklearn(
        f"{shape(rows, 5)} and 12 categories", mixed, 2, dummies, features=features
    )


def descent(rows):
    frame = table(rows, 20)
    x, y = split(frame)
    ours, result = timed(partial(core.fit, frame, solver="sgd", epochs=5))
    theirs, model = timed(partial(SGDRegressor(max_iter=5, tol=None, random_state=0).fit, x, y), 2)
    assert result.mse <= np.mean((model.predict(x) - y) ** 2)
    yield faster(
        f"`sgd`, 5 epochs of {shape(rows, 20)}, to a lower loss", ours, "`SGDRegressor`", theirs, 2
    )

    for epochs in (1, 5):
        yield against_keras(frame, epochs)


def against_keras(frame, epochs):
    work = f"`minibatch` of 32, {count(epochs, 'epoch')} of {shape(len(frame), 20)}"
    if not find_spec("keras"):
        return line(work, "", "Keras is not installed")
    os.environ.setdefault("KERAS_BACKEND", "jax")
    import keras

    options = {"batch_size": 32, "epochs": epochs}
    ours, result = timed(
        partial(core.fit, frame, solver="minibatch", learning_rate=0.01, **options)
    )
    network = keras.Sequential([keras.Input((20,)), keras.layers.Dense(1)])
    network.compile(keras.optimizers.SGD(0.005), "mse", steps_per_execution=256)
    singles = [each.astype(np.float32) for each in split(frame)]
    theirs, _ = timed(partial(network.fit, *singles, verbose=0, **options), 2)
    kernel, bias = network.get_weights()
    np.testing.assert_allclose(result.coefficients, [*bias, *kernel[:, 0]], atol=0.1)
    return faster(work, ours, f"Keras 3 on {keras.backend.backend()}", theirs, 5)


def independent_of_rows(rows):
    def costs(size):
        problem = core.fit(table(size, 20)).problem
        run = Run(problem, Settings("batch", learning_rate=1e-6, epochs=10**6))
        start, steps = run.at(0).state, np.array([20_000])
        weights = np.random.default_rng(0).normal(size=(2000, 21))
        grid = np.stack(np.meshgrid(*[np.linspace(-3, 3, 200)] * 2), axis=-1)
        return (
            timed(lambda: run.stepper.advance(start, 0, steps))[0] / 20_000,
            timed(lambda: [problem.qr.mse(each) for each in weights])[0] / 2000,
            timed(lambda: [Landscape(run.plan.space, (0, 1)).excess(grid) for _ in range(20)], 5)[0]
            / 20,
        )

    names = ("One `batch` step", "The loss at any w", "A landscape of 200 × 200")
    # In turns, because the machine's speed drifts by more than the margin.
    best = np.min([(costs(rows), costs(100)) for _ in range(3)], axis=0)
    for name, large, small in zip(names, *best, strict=True):
        yield within(f"{name}, {shape(rows, 20)}", large, "at 100 rows", small, 1.3)
