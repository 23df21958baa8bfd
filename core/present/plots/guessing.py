"""Coefficients placed by hand: where a guess starts, and how handles and sliders set it."""

import numpy as np

from core.arrays import Floats
from core.model.problem import Problem
from core.present.plots.slices import values_along

Guess = tuple[float, ...]
# A handle stops this far from a probability of 0 or 1, where the log-odds are infinite.
_LEAST_PROBABILITY = 0.001
# The log-odds of a useful model vary by about this much.
_LOG_ODDS_SPREAD = 2.0


def as_guess(problem: Problem, shifted: Floats) -> Guess:
    return tuple(problem.terms.coef(shifted).tolist())


def level_fit(problem: Problem) -> Floats:
    """The shifted coefficients of a model that ignores its inputs."""
    shifted = np.zeros(len(problem.terms))
    if problem.terms.intercept:
        mean = problem.qr.means[-1]
        shifted[0] = _log_odds(mean) if problem.terms.classes else mean
    return shifted


def _log_odds(probability: Floats) -> Floats:
    inside = np.clip(probability, _LEAST_PROBABILITY, 1 - _LEAST_PROBABILITY)
    return np.asarray(np.log(inside / (1 - inside)))


def handle_count(problem: Problem) -> int:
    """How many points determine the model, if it is a simple line; otherwise 0."""
    terms = problem.terms
    return len(terms) if len(terms.monomials) == 2 and not terms.levels else 0


def guess_through(problem: Problem, x: Floats, y: Floats) -> Guess | None:
    """The line through `handle_count` points, if there is one."""
    terms = problem.terms
    basis = terms.basis(values_along(problem, {terms.variables[0].column: x}))
    wanted = _log_odds(y) if terms.classes else terms.target.transform(y) - terms.target.shift
    if not (np.isfinite(basis).all() and np.isfinite(wanted).all() and np.linalg.det(basis)):
        return None
    return as_guess(problem, np.linalg.solve(basis.T, wanted).astype(np.float64))


def slider_ranges(problem: Problem, most: int | None = None) -> Floats:
    """How far each of the first `most` shifted coefficients may be moved from `level_fit`.

    That is past the best value, but by a margin that does not give the answer away.
    """
    centred = problem.terms.intercept and not problem.target_is_constant
    spread = np.sqrt(problem.target_variance if centred else problem.target_mean_square) or 1.0
    scales = problem.scales(np.eye(len(problem.terms))[:, :most])
    usual = 2 * (_LOG_ODDS_SPREAD if problem.terms.classes else spread) / scales
    needed = 1.2 * np.abs(problem.minimum.shifted - level_fit(problem))[:most] / usual
    return np.asarray(usual * 2 ** np.ceil(np.log2(np.maximum(needed, 1))))
