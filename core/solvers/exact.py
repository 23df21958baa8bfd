"""The three exact solvers.

They differ in what they do when the answer is fragile or not unique.

With another loss or a lasso, `qr` and `pinv` report the minimum that `exact_method` has found.
"""

import math
from collections.abc import Callable
from dataclasses import replace

import numpy as np

from core.arrays import Floats
from core.errors import FitError
from core.model.algebra.triangles import lengths
from core.model.losses import exact_method
from core.model.problem import Problem
from core.model.result import Result
from core.solvers.remarks import minimised_name
from core.wording import count

_DIGITS_WORTH_A_REMARK = 6


def solve_qr(problem: Problem) -> Result:
    _require_enough_rows(problem)
    remarks: tuple[str, ...] = ()
    if not problem.is_unique:
        outcome = "it was" if len(problem.rank.dropped) == 1 else "they were"
        remarks = (
            f"{problem.dependencies}, so {outcome} left out. "
            "Remove such inputs, or use the pseudo-inverse (pinv) to keep them.",
        )
    return Result(problem, "qr", problem.minimum, remarks=remarks, omits_dependent=True)


def solve_normal(problem: Problem) -> Result:
    _require_enough_rows(problem)
    if method := exact_method(problem.spec):
        raise FitError(
            f"The normal equations minimise the MSE, not the {minimised_name(problem.objective)}. "
            f"Use the default exact solver (qr), which finds that minimum by {method}.",
            try_solver="qr",
        )
    if not problem.is_unique:
        raise FitError(
            f"XᵀX has no inverse, because the columns are dependent: {problem.dependencies}. "
            "Remove one of them, or use the pseudo-inverse (pinv).",
            try_solver="pinv",
        )
    scales = lengths(problem.penalised_factor[:, :-1])
    columns = problem.penalised_factor[:, :-1] / scales
    gram = columns.T @ columns
    lost = math.log10(np.linalg.cond(gram))
    if lost >= 15:
        raise FitError(
            "XᵀX is so ill-conditioned that the normal equations would lose every digit. Use the "
            "QR solver (qr).",
            try_solver="qr",
        )
    shifted = np.linalg.solve(gram, columns.T @ problem.penalised_factor[:, -1]) / scales
    remarks: tuple[str, ...] = ()
    if lost >= _DIGITS_WORTH_A_REMARK:
        remarks = (
            f"XᵀX is ill-conditioned, so the normal equations lose about {lost:.0f} of 16 "
            "digits. The QR solver (qr) keeps them.",
        )
    return Result(problem, "normal", problem.solution(shifted), remarks=remarks)


def solve_pinv(problem: Problem) -> Result:
    best = problem.minimum
    if problem.is_unique:
        return Result(problem, "pinv", best)
    free = problem.coef_null_space
    orthonormal, triangle = np.linalg.qr(free)

    def to_smallest(coef: Floats) -> Floats:
        return np.asarray(np.linalg.solve(triangle, orthonormal.T @ -coef))

    best = problem.moved(best, to_smallest(best.coef))
    # A second pass removes what rounding left of a large intercept.
    best = replace(best, coef=best.coef + free @ to_smallest(best.coef))
    remark = f"{not_unique(problem)} The smallest coefficients are shown (minimum norm)."
    return Result(problem, "pinv", best, remarks=(remark,))


EXACT_SOLVERS: dict[str, Callable[[Problem], Result]] = {
    "qr": solve_qr,
    "normal": solve_normal,
    "pinv": solve_pinv,
}


def not_unique(problem: Problem) -> str:
    return f"{problem.dependencies}, so the best coefficients are not unique."


def _require_enough_rows(problem: Problem) -> None:
    rows, needed = problem.qr.rows, len(problem.terms)
    if rows < needed and not problem.penalty:
        skipped = (
            f" ({problem.rows_skipped:,} more have missing values)" if problem.rows_skipped else ""
        )
        raise FitError(
            f"Too few rows: {count(rows, 'row')}{skipped} cannot determine {needed:,} "
            "coefficients. Add rows, use fewer inputs, or use the pseudo-inverse (pinv).",
            try_solver="pinv",
        )
