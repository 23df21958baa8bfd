"""A result as text for a terminal."""

from core.model.equation import equation_of
from core.model.result import Result
from core.model.statistics.residual_tests import ResidualTests
from core.model.statistics.scores import scores
from core.present.tables.base import ReportTable, as_text, wrapped
from core.present.tables.fit import model_sentence
from core.present.tables.residual_tests import residual_test_table
from core.present.tables.results import class_table, result_tables
from core.present.tables.validation import score_table
from core.solvers.settings import SOLVERS
from core.wording import count

_MAX_MEANINGS = 20


def text_report(result: Result) -> str:
    head = [str(equation_of(result)), model_sentence(result), _how_solved(result)]
    coefficients, *others = result_tables(result)
    if result.problem.validation:
        place = 1 + next(index for index, table in enumerate(others) if table.title == "Fit")
        others.insert(place, score_table(result.problem.terms, scores(result), None, result.loss))
    if classes := class_table(result):
        others.append(classes)
    if not result.why_not_least_squares:
        others.append(residual_test_table(ResidualTests.if_quick(result)))
    sections = [as_text(coefficients, 7), _meanings(coefficients), *map(as_text, others)]
    return "\n\n".join(["\n".join([*head, *(f"Note: {note}" for note in result.notes)]), *sections])


def _how_solved(result: Result) -> str:
    if result.is_guess:
        return "These coefficients are a guess."
    solver = SOLVERS[result.solver]
    outcome = f", {result.status} after {count(result.steps, 'step')}" if solver.descends else ""
    return f"Solver: {solver.label_for(result.problem.spec)}{outcome}"


def _meanings(coefficients: ReportTable) -> str:
    lines = [f"{line.label}: {line.tip}" for line in coefficients.lines[:_MAX_MEANINGS]]
    if rest := len(coefficients.lines) - len(lines):
        lines.append(f"--json gives the other {rest:,}.")
    return "\n".join(["What they mean", *map(wrapped, lines)])
