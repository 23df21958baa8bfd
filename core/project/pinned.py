"""The model that was kept for comparison."""

from core.data.table import Table
from core.errors import FitError
from core.model.design.spec import ModelSpec
from core.model.result import Result
from core.solvers.exact import solve_pinv, solve_qr
from core.streaming.problem import problem_of
from core.wording import listed


def fit_pinned(table: Table, spec: ModelSpec) -> Result:
    """The exact fit of `spec` to `table`, which may have changed since it was pinned."""
    if gone := [name for name in spec.columns if name not in table]:
        raise FitError(f"The pinned model needs {listed(gone)}, which the table no longer has.")
    try:
        problem = problem_of(table, spec)
    except FitError as error:
        raise FitError(f"The pinned model cannot be fitted. {error}") from error
    return solve_pinv(problem) if problem.qr.rows < len(problem.terms) else solve_qr(problem)
