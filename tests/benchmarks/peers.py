"""The fastest other libraries, each with its data already in the form that it reads fastest.

Each function gives a dict from a name to a fit. A fit returns the intercept and then the slopes.
A library that is not installed is left out: oneDAL, for one, exists only for x86-64.
"""

import warnings
from functools import partial
from importlib import import_module
from importlib.util import find_spec

import numpy as np
import sklearn
from sklearn import linear_model

from tests.benchmarks.common import faster, timed


def against_fastest(work, ours, expected, peers, target=None, atol=1e-8, repeats=5):
    """A line of the report. Every peer must find the `expected` coefficients."""
    times = {}
    for name, fit in peers.items():
        times[name], found = timed(fit, 1)
        np.testing.assert_allclose(found, expected, rtol=1e-6, atol=atol, err_msg=name)
    # A first call may load a library, but that cannot explain being a second behind.
    close = [name for name in peers if times[name] < min(times.values()) + 1]
    times = {name: min(times[name], timed(peers[name], repeats)[0]) for name in close}
    best = min(times, key=times.get)
    return faster(work, ours, best, times[best], target)


def fitted(model, x, y):
    # The check for gaps would be a further pass over the rows.
    with sklearn.config_context(assume_finite=True), warnings.catch_warnings(action="ignore"):
        model.fit(x, y)
    return np.append(model.intercept_, model.coef_)


def _models(name, x, y, **options):
    fits = {"scikit-learn": partial(fitted, getattr(linear_model, name)(**options), x, y)}
    if find_spec("sklearnex"):
        one_dal = import_module(f"sklearnex{'.preview' * (name == 'Lasso')}.linear_model")
        rows = np.ascontiguousarray(x)
        fits["oneDAL"] = partial(fitted, getattr(one_dal, name)(**options), rows, y)
    return fits


def _glum(x, y, **options):
    if not find_spec("glum"):
        return {}
    from glum import GeneralizedLinearRegressor

    return {"glum": partial(fitted, GeneralizedLinearRegressor(**options), x, y)}


def _polars(function, x, y, **options):
    if not find_spec("polars_ds"):
        return {}
    import polars
    import polars_ds

    frame = polars.from_numpy(np.column_stack([x, y]), orient="row")
    *inputs, target = frame.columns
    query = getattr(polars_ds, function)(*inputs, target=target, add_bias=True, **options)
    return {"polars-ds": lambda: np.roll(frame.select(query).item().to_numpy(), 1)}


def least_squares(x, y):
    # By default, polars-ds takes wide or correlated inputs for singular, and gives no fit.
    options = {"solver": "cholesky", "singular_x_tol": 0.0}
    return _models("LinearRegression", x, y) | _polars("lin_reg", x, y, **options)


def with_category(frame, y):
    """glum keeps a category as one column of codes."""
    return _glum(frame, y, alpha=0, drop_first=True, solver="irls-ls", gradient_tol=1e-8)


def logistic(x, y):
    newton = linear_model.LogisticRegression(C=np.inf, solver="newton-cholesky", tol=1e-8)
    fits = _models("LogisticRegression", x, y, C=1e12, tol=1e-8)
    fits["scikit-learn, newton-cholesky"] = partial(fitted, newton, x, y)
    fits |= _glum(x, y, family="binomial", alpha=0, gradient_tol=1e-8)
    return fits | _polars("logistic_reg", x, y, tol=1e-8)


def lasso(x, y, alpha):
    """For the MSE / 2 + alpha·‖w‖₁."""
    fits = _models("Lasso", x, y, alpha=alpha, tol=1e-8)
    from_gram = linear_model.Lasso(alpha, tol=1e-8, precompute=True)
    fits["scikit-learn"] = partial(fitted, from_gram, x, y)
    fits |= _glum(x, y, alpha=alpha, l1_ratio=1, gradient_tol=1e-8)
    return fits | _polars("lin_reg", x, y, l1_reg=alpha, tol=1e-8)
