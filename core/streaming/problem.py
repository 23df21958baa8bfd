"""Build the problem of a table, whether it holds all its rows or is a sample of files."""

from core.data.table import Table
from core.model.design.roles import check_roles
from core.model.design.spec import ModelSpec
from core.model.problem import Problem
from core.streaming.formulas import with_training_statistics
from core.streaming.survey import SampledTable


def problem_of(table: Table, spec: ModelSpec) -> Problem:
    if not isinstance(table, SampledTable):
        return Problem.of(table, spec)
    check_roles(table.survey.outline, spec)
    table = with_training_statistics(table, spec)
    return Problem.of_chunks(table.survey, table, spec)
