"""Predictions, leverage, and confidence and prediction intervals at new inputs."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from core.arrays import Floats, Mask
from core.errors import FitError
from core.model.algebra.rank import RANK_TOLERANCE
from core.model.algebra.triangles import lengths
from core.model.design.terms import Terms
from core.model.prediction.noise import has_uncertainty_weights, typical_noise
from core.model.problem import Problem
from core.model.result import Result


@dataclass(frozen=True, eq=False)
class Intervals:
    """Each array stacks the lower and upper bounds, in the target's units."""

    # For the mean response, or the probability.
    confidence: Floats
    # For one new observation. None if `Result.why_no_prediction_interval` is set.
    prediction: Floats | None


def variable_values(terms: Terms, inputs: Mapping[str, object]) -> list[float] | None:
    """Encode one point given as {column: number or level}. Return None if it is incomplete."""
    values = []
    for variable in terms.variables:
        given = inputs.get(variable.column)
        if variable.level is not None and given in terms.levels[variable.column]:
            values.append(float(given == variable.level))
        elif variable.level is None and isinstance(given, int | float):
            values.append(float(variable.transform(np.array(given, dtype=np.float64))))
        else:
            return None
    return values if np.isfinite(values).all() else None


def in_target_units(terms: Terms, fitted: Floats) -> Floats:
    """Undo the logarithm of a logged target."""
    with np.errstate(over="ignore"):
        return np.exp(fitted) if terms.target.log else fitted


def predict_at(result: Result, values: Sequence[Floats | float]) -> Floats:
    """Predict in the target's units, or a probability. `values` may broadcast into a grid."""
    terms = result.problem.terms
    return response(result.problem, terms.evaluate(result.solution.shifted, terms.basis(values)))


def response(problem: Problem, z: Floats) -> Floats:
    """The target, in its own units, or the probability that z = x·w stands for."""
    with np.errstate(all="ignore"):
        return in_target_units(problem.terms, problem.objective.loss.activation(z))


def variance_of_fit(problem: Problem, basis: Floats) -> Floats:
    """Return the variance of z at each column of `basis`, in units of `Result.error_scale`²."""
    with np.errstate(all="ignore"):
        return np.asarray(np.square(np.tensordot(problem.covariance_root.T, basis, 1)).sum(axis=0))


def check_level(level: float) -> None:
    if not 0 < level < 1:
        raise FitError("The level must lie between 0 and 1, such as 0.95.")


def is_determined(problem: Problem, basis: Floats) -> Mask:
    """Return whether the prediction is estimable at each column of `basis`.

    In a rank-deficient model, it is not if the inputs break a linear dependency of the training
    data.
    """
    free, qr = problem.rank.null_space.T, problem.qr
    sizes = lengths(problem.factor[:, :-1]) * np.sqrt(qr.rows / qr.weight)
    with np.errstate(all="ignore"):
        tolerance = RANK_TOLERANCE * (np.abs(free) @ (sizes[:, None] + np.abs(basis)))
        return np.asarray((np.abs(free @ basis) <= tolerance).all(axis=0))


def intervals_at(
    result: Result, values: Sequence[Floats | float], level: float = 0.95
) -> Intervals | None:
    """Return classical intervals, or None if `result.why_no_inference` is set.

    They are found for z and then transformed, so those of a probability stay within 0 to 1.
    """
    if result.why_no_inference:
        return None
    terms = result.problem.terms
    basis = terms.basis(values)
    fitted = terms.evaluate(result.solution.shifted, basis)
    return intervals_around(result, fitted, variance_of_fit(result.problem, basis), level)


def intervals_around(result: Result, fitted: Floats, of_fit: Floats, level: float) -> Intervals:
    """Return the intervals for z = `fitted`, whose variance is as `variance_of_fit` gives it."""
    scale = result.critical_value(level) * result.error_scale

    def around(variance: Floats) -> Floats:
        with np.errstate(all="ignore"):
            margin = scale * np.sqrt(variance)
            return response(result.problem, np.stack([fitted - margin, fitted + margin]))

    if result.why_no_prediction_interval:
        return Intervals(around(of_fit), None)
    # A new row has weight 1, as in R. Among weights of 1/σ², that would mean σ = 1.
    problem = result.problem
    noise = typical_noise(problem, fitted) if has_uncertainty_weights(problem) else 1.0
    return Intervals(around(of_fit), around(noise + of_fit))
