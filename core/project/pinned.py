"""The model that was kept for comparison."""

from collections.abc import Mapping
from dataclasses import replace

from core.data.cells import retype
from core.data.table import Kind, Table
from core.errors import FitError
from core.model.design.spec import ModelSpec
from core.model.result import Result
from core.solvers.exact import solve_pinv, solve_qr
from core.streaming.problem import problem_of
from core.streaming.survey import SampledTable
from core.wording import listed


def keeping_kinds(spec: ModelSpec, table: Table, new_kinds: Mapping[str, Kind]) -> ModelSpec:
    """The pinned `spec`, with the same meaning once these columns of `table` have changed kind."""
    kinds = dict(spec.kinds)
    for name, kind in new_kinds.items():
        if name not in spec.columns or name not in table:
            continue
        if kinds.setdefault(name, table[name].kind) is kind:
            del kinds[name]
    return replace(spec, kinds=tuple(kinds.items()))


def pinned_table(table: Table, spec: ModelSpec) -> Table:
    """`table` with each column of the kind that it had when `spec` was pinned."""
    kinds = {name: kind for name, kind in spec.kinds if name in table and table[name].kind != kind}
    if not kinds:
        return table
    if isinstance(table, SampledTable):
        raise FitError(f"The file is now read with another type for {listed(kinds)}.")
    columns = (retype(column, kinds.get(column.name, column.kind)) for column in table.columns)
    return replace(table, columns=tuple(columns))


def fit_pinned(table: Table, spec: ModelSpec) -> Result:
    """The exact fit of `spec` to `table`, which may have changed since it was pinned."""
    if gone := [name for name in spec.columns if name not in table]:
        raise FitError(f"The pinned model needs {listed(gone)}, which the table no longer has.")
    try:
        problem = problem_of(pinned_table(table, spec), spec)
    except FitError as error:
        raise FitError(f"The pinned model cannot be fitted. {error}") from error
    return solve_pinv(problem) if problem.qr.rows < len(problem.terms) else solve_qr(problem)
