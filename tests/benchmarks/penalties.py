"""The lasso, and its λ by cross-validation, beside the fastest other libraries."""

from functools import partial

import numpy as np
from sklearn.linear_model import Lasso, LassoCV

import core
from tests.benchmarks import peers
from tests.benchmarks.common import duration, faster, line, shape, table, timed


def measure(rows):
    frame = table(rows, 20)
    # Half the inputs are useless, so that the choice of λ matters.
    useless = frame.columns[10:-1]
    frame[useless] = np.random.default_rng(1).standard_normal((rows, len(useless)))
    x, y = frame.iloc[:, :-1].to_numpy(), frame.y.to_numpy()
    z = x / x.std(axis=0)

    ours, result = timed(partial(core.fit, frame, lasso=0.1), 5)
    expected = result.coefficients * np.append(1, x.std(axis=0))
    fits = peers.lasso(z, y, 0.05)
    yield peers.against_fastest(
        f"Lasso, {shape(rows, 20)}", ours, expected, fits, atol=1e-5, repeats=2
    )

    ours, result = timed(partial(core.fit, frame, lasso="cv"), 5)
    theirs, peer = timed(partial(LassoCV(cv=10).fit, z, y), 2)
    # The folds differ, so compare the fit at our λ, and the errors of the two choices.
    same = Lasso(result.problem.spec.lasso / 2, tol=1e-12, precompute=True).fit(z, y)
    np.testing.assert_allclose(result.coefficients[1:] * x.std(axis=0), same.coef_, atol=1e-8)
    assert result.mse <= np.mean((peer.predict(z) - y) ** 2) * (1 + 20 / rows)
    work = f"with λ by 10-fold cross-validation, {shape(rows, 20)}"
    yield faster(f"Lasso {work}", ours, "scikit-learn", theirs, 10)

    frame["y"] = y > np.median(y)
    ours, _ = timed(partial(core.fit, frame, loss="logistic", lasso="cv"), 1)
    yield line(f"Logistic lasso {work}", duration(ours))
