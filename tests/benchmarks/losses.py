"""Logistic, Huber and absolute loss beside the fastest other libraries."""

from functools import partial

import numpy as np
from sklearn.linear_model import HuberRegressor, QuantileRegressor

import core
from tests.benchmarks import peers
from tests.benchmarks.common import faster, shape, table, timed, under
from tests.benchmarks.fitting import fit_with_errors, split


def measure(rows):
    classes, outliers = tables(rows, 20)
    yield logistic(classes)
    yield huber(outliers)
    yield from absolute(outliers)


def tables(rows, inputs):
    """One with a yes/no target, and one with a tenth of its targets far too high."""
    frame, random = table(rows, inputs), np.random.default_rng(1)
    classes = frame.assign(y=1.0 * ((frame.y - 2) / 2 + random.logistic(size=rows) > 0))
    return classes, frame.assign(y=frame.y + 20 * (random.random(rows) < 0.1))


def logistic(frame):
    ours, result = timed(partial(fit_with_errors, frame, target="y", loss="logistic"), 5)
    work, fits = f"Logistic regression, {shape(len(frame), 20)}", peers.logistic(*split(frame))
    return peers.against_fastest(work, ours, result.coefficients, fits, 3, atol=1e-4, repeats=2)


def huber(frame):
    x, y = split(frame)
    ours, result = timed(partial(fit_with_errors, frame, loss="huber"), 5)
    theirs, peer = timed(partial(HuberRegressor(alpha=0).fit, x, y), 1)
    # It estimates the scale in another way, so the slopes agree only within their errors.
    assert (np.abs(result.coefficients[1:] - peer.coef_) < 2 * result.std_errors[1:]).all()
    work = f"Huber loss, {shape(*x.shape)}"
    return faster(work, ours, "scikit-learn", theirs, 4)


def absolute(frame):
    ours, _ = timed(partial(core.fit, frame, loss="absolute"))
    yield under(f"Absolute loss, {shape(len(frame), 20)}", ours, 2)
    few = frame.head(5000)
    ours, result = timed(partial(core.fit, few, loss="absolute"))
    theirs, peer = timed(partial(QuantileRegressor(alpha=0).fit, *split(few)), 1)
    np.testing.assert_allclose(result.coefficients, [peer.intercept_, *peer.coef_], 1e-8)
    yield faster(f"Absolute loss, {shape(len(few), 20)}", ours, "scikit-learn", theirs)
