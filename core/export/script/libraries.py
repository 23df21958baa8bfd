"""Which library can express which fit."""

import math
from dataclasses import dataclass

from core.model.estimate import Status
from core.model.result import Result
from core.solvers.plan import Plan

LIBRARIES = {
    "numpy": "NumPy",
    "sklearn": "scikit-learn",
    "statsmodels": "statsmodels",
    "keras": "Keras",
}
# The script lays out a row for every step.
_MOST_SGD_CELLS = 50_000_000
# SGDRegressor cuts an error off at 1e12.
_LARGEST_SGD_ERROR = 1e10
_UNSCALED_RIDGE = (
    "This library uses the same penalty for every weight, so ridge needs scaled inputs."
)
# The arguments that give scikit-learn's descent each loss, by its key.
SGD_LOSSES = {
    "squared": "",
    "huber": 'loss="huber", epsilon=huber_delta',
    "absolute": 'loss="epsilon_insensitive", epsilon=0',
    "logistic": 'loss="log_loss"',
}
# scikit-learn's exact estimator for a loss and a kind of penalty.
_SKLEARN_CLASSES = {
    "squared": {
        "": "LinearRegression",
        "ridge": "Ridge",
        "lasso": "Lasso",
        "elastic net": "ElasticNet",
    },
    "absolute": dict.fromkeys(("", "lasso"), "QuantileRegressor"),
    "logistic": dict.fromkeys(("", "ridge", "lasso", "elastic net"), "LogisticRegression"),
}
# The kinds of penalty with which statsmodels reaches the minimum of a loss to full precision.
_STATSMODELS_PENALTIES = {"squared": ("", "ridge"), "huber": ("",), "logistic": ("",)}


@dataclass(frozen=True)
class KerasLoss:
    code: str
    # Whether it is half of the loss as Springline shows it.
    is_halved: bool = False
    comment: str = ""


KERAS_LOSSES = {
    "squared": KerasLoss('"mse"'),
    "huber": KerasLoss("keras.losses.Huber(huber_delta)", is_halved=True),
    "absolute": KerasLoss(
        "lambda y, z: keras.ops.sign(z - y) * (z - y)",
        comment="This is the absolute error, with a slope of 0 at 0 on every backend.",
    ),
    "logistic": KerasLoss("keras.losses.BinaryCrossentropy(from_logits=True)"),
}


def sklearn_class(result: Result, *, descends: bool) -> str | None:
    if descends:
        return "SGDClassifier" if result.loss.is_binary else "SGDRegressor"
    return _SKLEARN_CLASSES.get(result.loss.key, {}).get(result.problem.penalty.kind)


def why_not(library: str, result: Result, plan: Plan | None) -> str | None:
    """Why `library` cannot reproduce `result`, if it cannot. A descent comes with its `plan`."""
    if result.is_guess:
        return "This line was placed by hand, so there is no fit to reproduce."
    if not result.problem.has_all_rows:
        return "Only a sample of this file's rows is in memory."
    used_closed_form = plan is not None and result.steps > plan.last_iterated
    if plan and used_closed_form and (library != "numpy" or plan.settings.rate_changes):
        return "This run has too many steps to repeat one by one."
    if result.status is Status.SEPARATED and not result.steps:
        return "The classes are separated, so there is no best fit. Add a ridge penalty."
    if library == "numpy":
        return None
    return _why_not_descent(library, result, plan) if plan else _why_not_exact(library, result)


def _why_not_exact(library: str, result: Result) -> str | None:
    loss, penalty = result.loss, result.problem.penalty
    model = loss.name + f" with a {penalty.name}" * bool(penalty)
    if library == "keras":
        return "Keras trains by descent. Choose a descent solver."
    if library == "sklearn" and not sklearn_class(result, descends=False):
        if loss.parameter_name:
            return (
                f"This library's {loss.name} also estimates the scale, so its minimum is different."
            )
        return f"This library has no estimator for {model}."
    if library == "statsmodels" and penalty.kind not in _STATSMODELS_PENALTIES.get(loss.key, ()):
        return f"This library has no exact solver for {model}."
    if not (result.problem.is_unique or result.omits_dependent):
        return (
            "The best fit is not unique, and this library may not find the smallest "
            "coefficients. Choose QR."
        )
    return None


def _why_not_descent(library: str, result: Result, plan: Plan) -> str | None:
    loss, penalty = result.loss, result.problem.penalty
    if library == "statsmodels":
        return "statsmodels solves exactly. Choose an exact solver."
    if loss.key not in (KERAS_LOSSES if library == "keras" else SGD_LOSSES):
        return f"This library's descent has no {loss.name}."
    if not penalty.is_smooth:
        return "This library's descent has no proximal step for the lasso."
    if result.problem.spec.weights and loss.weights_scale_residual and not loss.is_quadratic:
        return f"This library applies row weights to {loss.name} in another way."
    if plan.settings.rate_changes:
        return "The learning rate was changed during the run. Run again at one rate."
    if penalty and not plan.settings.scale:
        return _UNSCALED_RIDGE
    return _why_not_keras(plan) if library == "keras" else _why_not_sgd(result, plan)


def _why_not_keras(plan: Plan) -> str | None:
    optimizer = plan.optimizer
    if not optimizer.keras_code:
        return f"This library has no {optimizer.name}."
    if math.isfinite(plan.decay_steps) and not optimizer.keras_can_decay:
        return (
            f"This library's {optimizer.name} works differently with a decaying rate. Set a "
            "learning rate."
        )
    return None


def _why_not_sgd(result: Result, plan: Plan) -> str | None:
    if plan.batch_size > 1:
        return (
            "This library's descent uses one row for each step. Choose stochastic descent or an "
            "exact solver."
        )
    if not plan.optimizer.is_plain:
        return f"This library's descent has no {plan.optimizer.name}."
    if math.isfinite(plan.decay_steps):
        return "This library cannot decay the learning rate in the same way. Set a learning rate."
    sizes = (result.training_loss, result.problem.target_mean_square)
    if result.status is Status.DIVERGED or max(sizes) > _LARGEST_SGD_ERROR**2:
        return "The errors in this run are so large that this library would clip them."
    if not 0 < result.steps * len(result.terms) <= _MOST_SGD_CELLS:
        return "This run is too long for this library." if result.steps else "The run has no steps."
    if result.loss.is_binary and result.steps < plan.steps_per_epoch:
        return "This library must see rows of both classes. Run at least one epoch."
    return None
