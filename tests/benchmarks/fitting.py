"""`core.fit` with squared loss, beside the fastest other libraries."""

import os
from functools import partial
from importlib.util import find_spec

import numpy as np
import pandas as pd
import statsmodels.api as sm
from sklearn.linear_model import LinearRegression, SGDRegressor

import core
from core.model.selection.degrees import degree_curve
from core.solvers.descent import Run
from core.solvers.settings import Settings
from core.wording import count
from tests.benchmarks import peers
from tests.benchmarks.common import duration, faster, line, shape, table, timed, under, within


def measure(rows):
    yield from exact(rows)
    yield from descent(rows)


def split(frame):
    return frame.iloc[:, :-1].to_numpy(), frame.y.to_numpy()


def fit_with_errors(frame, **options):
    result = core.fit(frame, **options)
    assert np.isfinite(result.std_errors).all()
    return result


def least_squares(work, frame, target=None, **options):
    """Coefficients only, since the peers give no standard errors."""
    ours, result = timed(partial(core.fit, frame, **options), 9)
    fits = peers.least_squares(*split(frame.dropna()))
    return peers.against_fastest(f"Least squares, {work}", ours, result.coefficients, fits, target)


def exact(rows):
    frame = table(rows, 20)
    yield least_squares(shape(rows, 20), frame, 2)
    yield least_squares(shape(rows, 2), table(rows, 2))
    yield least_squares(shape(rows // 10, 200), table(rows // 10, 200), 1)
    yield least_squares(shape(3000, 1500), table(3000, 1500))
    yield least_squares(f"{shape(rows, 20)}, inputs correlated at 0.999", table(rows, 20, 0.999))
    yield categories(rows // 5, 300)
    yield few_rows(table(200, 3))
    x, y = split(frame)
    ours, result = timed(partial(fit_with_errors, frame), 5)
    theirs, errors = timed(lambda: sm.OLS(y, sm.add_constant(x)).fit().bse, 2)
    np.testing.assert_allclose(result.std_errors, errors, rtol=1e-9)
    yield faster(f"Standard errors, {shape(rows, 20)}", ours, "statsmodels", theirs, 10)
    seconds, inputs, top = max(degrees(rows, inputs) for inputs in (1, 5, 10, 20))
    work = f"Error against degree 1 to {top}, {shape(rows, inputs)}"
    yield under(f"{work} (the slowest of 1, 5, 10 and 20 inputs)", seconds, 1)


def degrees(rows, inputs):
    seconds, curve = timed(partial(degree_curve, core.fit(table(rows, inputs)).problem))
    assert curve.recommended == 1
    return seconds, inputs, curve.degrees[-1]


def categories(rows, levels):
    frame, work = table(rows, 5), f"Least squares, {shape(rows, 5)} and {levels} categories"
    codes = np.random.default_rng(2).integers(levels, size=rows)
    frame.insert(5, "group", pd.Categorical.from_codes(codes, [f"g{i:04}" for i in range(levels)]))
    inputs = frame.drop(columns="y")
    ours, result = timed(partial(core.fit, frame, features=list(inputs)), 5)
    if not (fits := peers.with_category(inputs, frame.y)):
        return line(work, duration(ours), "glum is not installed")
    return peers.against_fastest(work, ours, result.coefficients, fits, repeats=3)


def few_rows(frame, calls=100):
    """Both read a DataFrame, which at this size is much of the work."""
    inputs, y = frame.iloc[:, :-1], frame.y
    ours, results = timed(lambda: [core.fit(frame) for _ in range(calls)], 5)
    theirs, models = timed(lambda: [LinearRegression().fit(inputs, y) for _ in range(calls)], 5)
    np.testing.assert_allclose(results[0].coefficients, [models[0].intercept_, *models[0].coef_])
    work = f"Least squares, {shape(*inputs.shape)}"
    return faster(work, ours / calls, "scikit-learn", theirs / calls, 1)


def descent(rows):
    frame = table(rows, 20)
    x, y = split(frame)
    ours, result = timed(partial(core.fit, frame, solver="sgd", epochs=5))
    theirs, model = timed(partial(SGDRegressor(max_iter=5, tol=None, random_state=0).fit, x, y), 2)
    assert result.mse <= np.mean((model.predict(x) - y) ** 2)
    work = f"Stochastic descent, 5 epochs of {shape(rows, 20)}"
    yield faster(work, ours, "scikit-learn", theirs, 2)
    for epochs in (1, 5):
        yield against_keras(frame, epochs)
    yield batch_step(rows)


def against_keras(frame, epochs):
    work = f"Mini-batches of 32, {count(epochs, 'epoch')} of {shape(len(frame), 20)}"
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


def batch_step(rows, steps=20_000):
    def cost(size):
        run = Run(
            core.fit(table(size, 20)).problem, Settings("batch", learning_rate=1e-6, epochs=10**6)
        )
        start = run.at(0).state
        return timed(lambda: run.stepper.advance(start, 0, np.array([steps])), 5)[0] / steps

    work = f"One step of batch descent, {shape(rows, 20)}"
    return within(work, cost(rows), "at 100 rows", cost(100), 1.3)
