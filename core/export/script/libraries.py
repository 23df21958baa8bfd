"""Which library can express which fit."""

import math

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
_UNSCALED_RIDGE = "Its penalty is the same for every weight, so ridge needs scaled inputs."


def why_not(library: str, result: Result, plan: Plan | None) -> str | None:
    """Why `library` cannot reproduce `result`, if it cannot. A descent comes with its `plan`."""
    if result.is_guess:
        return "This line was placed by hand, so there is no fit to reproduce."
    if not result.problem.has_all_rows:
        return "Only a sample of this file's rows is in memory."
    used_closed_form = plan is not None and result.steps > plan.last_iterated
    if plan and used_closed_form and (library != "numpy" or plan.settings.rate_changes):
        return "This run has too many steps to repeat one by one."
    if library == "numpy":
        return None
    if not result.problem.objective.is_quadratic:
        name = result.problem.objective.loss.mean_name
        return f"Its script would minimise the MSE, not the {name}. Choose NumPy."
    if plan is None:
        if library == "keras":
            return "Keras trains by descent. Choose a descent solver."
        if not (result.problem.is_unique or result.omits_dependent):
            return "It cannot be relied on for the smallest of many best fits. Choose QR."
        return None
    if library == "statsmodels":
        return "statsmodels solves exactly. Choose an exact solver."
    if plan.settings.rate_changes:
        return "The learning rate was changed in mid-run. Run again at one rate."
    if result.problem.spec.ridge and not plan.settings.scale:
        return _UNSCALED_RIDGE
    return _why_not_keras(plan) if library == "keras" else _why_not_sgd_regressor(result, plan)


def _why_not_keras(plan: Plan) -> str | None:
    optimizer = plan.optimizer
    if not optimizer.keras_code:
        return f"It has no {optimizer.name}."
    if math.isfinite(plan.decay_steps) and not optimizer.keras_can_decay:
        return f"Its {optimizer.name} works differently under a decaying rate. Set a learning rate."
    return None


def _why_not_sgd_regressor(result: Result, plan: Plan) -> str | None:
    if plan.batch_size > 1:
        return "Its descent takes one row a step. Choose stochastic descent or an exact solver."
    if not plan.optimizer.is_plain:
        return f"Its descent has no {plan.optimizer.name}."
    if math.isfinite(plan.decay_steps):
        return "It has no rate that decays as this one does. Set a learning rate."
    sizes = (result.mse, result.problem.target_mean_square)
    if result.status is Status.DIVERGED or max(sizes) > _LARGEST_SGD_ERROR**2:
        return "It cuts off errors as large as this run's."
    if not 0 < result.steps * len(result.terms) <= _MOST_SGD_CELLS:
        return "This run is too long for it." if result.steps else "The run has no steps."
    return None
