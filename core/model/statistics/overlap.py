"""How strongly the inputs go together, with the target and with each other."""

import math

import numpy as np

from core.model.algebra.triangles import lengths
from core.model.problem import Problem

# From this variance inflation factor on, a standard error is more than doubled.
HIGH_INFLATION = 5.0


def pearson_r(problem: Problem) -> float:
    """The weighted correlation of the target with the model's only term; NaN if it has more."""
    if len(problem.terms.monomials) != 2 or problem.target_is_constant:
        return math.nan
    # Below its first line, the factor is centred.
    centred = problem.qr.factor[1:, 1:]
    with np.errstate(all="ignore"):
        term, target = (centred / lengths(centred)).T
    return float(np.clip(term @ target, -1, 1))


def inputs_overlap(problem: Problem) -> bool:
    """Whether an input nearly follows from the others, by Fox and Monette's generalised VIF.

    Powers, interactions and the levels of one category overlap by construction, and do not count.
    """
    terms = problem.terms
    lines = [terms.line_of(index) for index in range(len(terms.variables))]
    columns = np.array([variable.column for variable in terms.variables])
    if len(set(columns)) < 2:
        return False
    factor = problem.qr.factor[int(terms.intercept) :, lines]
    sizes = lengths(factor)
    unit = factor / np.where(sizes > 0, sizes, 1.0)
    # The ridge keeps an exact dependence from making the matrix singular.
    correlations = unit.T @ unit + np.diag(np.where(sizes > 0, 1e-12, 1.0))
    inverse = np.linalg.inv(correlations)
    for name in set(columns):
        block = np.ix_(*[np.flatnonzero(columns == name)] * 2)
        log_vif = sum(np.linalg.slogdet(each[block])[1] for each in (correlations, inverse))
        if log_vif >= block[0].size * math.log(HIGH_INFLATION):
            return True
    return False
