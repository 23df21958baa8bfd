"""The noise of a new row in a weighted fit, whose own weight is unknown."""

from weakref import WeakKeyDictionary

import numpy as np

from core.arrays import Floats
from core.model.design.uncertainties import uncertainty_behind
from core.model.problem import Problem

# With more different fitted values, neighbours are averaged.
_MOST_GROUPS = 30
_SAMPLE = 20_000
_known: WeakKeyDictionary[Problem, tuple[Floats, Floats]] = WeakKeyDictionary()


def has_uncertainty_weights(problem: Problem) -> bool:
    design = problem.design
    return bool(uncertainty_behind(design.table, design.spec.weights, design.terms.target.column))


def typical_noise(problem: Problem, z: Floats | float) -> Floats:
    """1/w of the rows whose fitted value is near `z`. Between them, 1/√w is interpolated."""
    if problem not in _known:
        _known[problem] = _deviations(problem)
    return np.square(np.interp(z, *_known[problem]))


def _deviations(problem: Problem) -> tuple[Floats, Floats]:
    design, terms, rows = problem.design, problem.terms, problem.design.training
    rows = rows.subset(np.arange(0, len(rows), 1 + len(rows) // _SAMPLE))
    if (weights := design.weights(rows)) is None:
        return np.zeros(1), np.ones(1)
    basis = terms.basis(terms.read(rows.table, rows.part()))
    fitted = terms.evaluate(problem.minimum.shifted, basis)
    shares = np.round((fitted - fitted.min()) / (np.ptp(fitted) or 1), 9)
    distinct, groups = np.unique(shares, return_inverse=True)
    if len(distinct) > _MOST_GROUPS:
        groups = groups * _MOST_GROUPS // len(distinct)
    sizes = np.bincount(groups)
    return np.bincount(groups, fitted) / sizes, np.bincount(groups, weights**-0.5) / sizes
