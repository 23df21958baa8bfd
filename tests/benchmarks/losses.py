"""Logistic, Huber and absolute loss beside scikit-learn and glum."""

import time
import tracemalloc
from functools import partial
from importlib.util import find_spec

import numpy as np
from sklearn.linear_model import HuberRegressor, LogisticRegression, QuantileRegressor

import core
from core.model.problem import Problem
from core.solvers.exact import solve_qr
from tests.benchmarks.common import faster, line, shape, table, timed, under
from tests.benchmarks.fitting import fit_with_errors, split


def measure(rows):
    classes, outliers = tables(rows, 20)
    yield logistic(classes)
    yield huber(outliers)
    yield from absolute(outliers)
    for loss in ("logistic", "huber", "absolute"):
        yield memory(classes if loss == "logistic" else outliers, loss)
        yield refit(tables(200, 2)[loss != "logistic"], loss)


def tables(rows, inputs):
    """One with a yes/no target, and one with a tenth of its targets far too high."""
    frame, random = table(rows, inputs), np.random.default_rng(1)
    classes = frame.assign(y=1.0 * ((frame.y - 2) / 2 + random.logistic(size=rows) > 0))
    return classes, frame.assign(y=frame.y + 20 * (random.random(rows) < 0.1))


def logistic(frame):
    x, y = split(frame)
    ours, result = timed(partial(fit_with_errors, frame, target="y", loss="logistic"), 5)
    peers = {"`newton-cholesky`": LogisticRegression(C=np.inf, solver="newton-cholesky", tol=1e-8)}
    if find_spec("glum"):
        from glum import GeneralizedLinearRegressor

        peers["glum"] = GeneralizedLinearRegressor(family="binomial", alpha=0, gradient_tol=1e-8)
    times = {}
    for name, peer in peers.items():
        times[name], _ = timed(partial(peer.fit, x, y))
        np.testing.assert_allclose(
            result.coefficients, np.append(peer.intercept_, peer.coef_), 1e-6
        )
    best = min(times, key=times.get)
    beside = f"{best}, the faster of two" if len(peers) > 1 else f"{best} (glum is not installed)"
    work = f"Logistic regression with standard errors, {shape(*x.shape)}"
    return faster(work, ours, beside, times[best], 3)


def huber(frame):
    x, y = split(frame)
    ours, result = timed(partial(fit_with_errors, frame, loss="huber"), 5)
    theirs, peer = timed(partial(HuberRegressor(alpha=0).fit, x, y), 2)
    # It estimates the scale in another way, so the slopes agree only within their errors.
    assert (np.abs(result.coefficients[1:] - peer.coef_) < 2 * result.std_errors[1:]).all()
    work = f"Huber loss with standard errors, {shape(*x.shape)}"
    return faster(work, ours, "`HuberRegressor`", theirs, 4)


def absolute(frame):
    ours, _ = timed(partial(core.fit, frame, loss="absolute"))
    yield under(f"Absolute loss, {shape(len(frame), 20)}", ours, 2)
    few = frame.head(5000)
    ours, result = timed(partial(core.fit, few, loss="absolute"))
    theirs, peer = timed(partial(QuantileRegressor(alpha=0).fit, *split(few)), 1)
    np.testing.assert_allclose(result.coefficients, [peer.intercept_, *peer.coef_], 1e-8)
    yield faster(f"Absolute loss, {shape(len(few), 20)}", ours, "`QuantileRegressor`", theirs)


def memory(frame, loss):
    tracemalloc.start()
    core.fit(frame, "y", loss=loss).to_dict()
    numbers, extra = frame.size * 8, tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    ratio = 1 + extra / numbers
    return line(
        f"`{loss}`, {shape(len(frame), 20)}: peak memory with the table",
        f"{(numbers + extra) / 1e6:,.0f} MB",
        f"the numbers, {numbers / 1e6:,.0f} MB",
        f"{ratio:.2f}×",
        "within 3×",
        ratio <= 3,
    )


def refit(frame, loss):
    design, times = core.fit(frame, "y", loss=loss).problem.design, []
    for _ in range(50):
        start = time.perf_counter()
        _ = solve_qr(Problem.of(design.table, design.spec)).std_errors
        times.append(time.perf_counter() - start)
    return under(f"`{loss}`, a refit of {shape(len(frame), 2)}", float(np.median(times)), 0.005)
