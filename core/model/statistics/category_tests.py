"""Does a category matter at all? One Wald test of all its coefficients together."""

import math
from collections import defaultdict
from dataclasses import dataclass

from core.model.algebra.triangles import solve_transposed, triangular
from core.model.estimate import Estimate


@dataclass(frozen=True)
class CategoryTest:
    source: str
    degrees: int
    # F or, for a yes/no target, χ².
    statistic: float
    p_value: float


def category_tests(estimate: Estimate) -> list[CategoryTest]:
    """For each category or interaction of several terms that no other interaction contains.

    Under least squares this is the F test of R's drop1. The tests are classical, so there are
    none with robust errors. Without an intercept, a category's terms are not differences.
    """
    problem, terms = estimate.problem, estimate.problem.terms
    if not (terms.levels and terms.intercept) or problem.spec.robust_errors:
        return []
    if estimate.why_no_inference or estimate.why_nothing_to_test or not problem.is_unique:
        return []
    places, columns = defaultdict[str, list[int]](list), dict[str, set[str]]()
    for place, (source, monomial) in enumerate(zip(terms.sources, terms.monomials, strict=True)):
        places[source].append(place)
        columns[source] = {terms.variables[index].column for index, _ in monomial}
    return [
        _tested(estimate, source, own)
        for source, own in places.items()
        if len(own) > 1 and not any(columns[source] < other for other in columns.values())
    ]


def _tested(estimate: Estimate, source: str, places: list[int]) -> CategoryTest:
    from scipy.special import chdtrc, fdtrc

    root = triangular(estimate.problem.coef_covariance_root[places].T)
    whitened = solve_transposed(root, estimate.coefficients[places] / estimate.error_scale)
    degrees, wald = len(places), float(whitened @ whitened)
    if math.isinf(estimate.df_of_tests):
        return CategoryTest(source, degrees, wald, float(chdtrc(degrees, wald)))
    ratio = wald / degrees
    return CategoryTest(source, degrees, ratio, float(fdtrc(degrees, estimate.df_of_tests, ratio)))
