"""A result as text for a terminal."""

from core.explain.equation import equation_text
from core.explain.result_tables import result_tables
from core.explain.tables import ReportTable, as_text, wrapped
from core.model.result import Result
from core.solvers.settings import SOLVERS
from core.wording import count

_MOST_SENTENCES = 20


def text_report(result: Result) -> str:
    solver = SOLVERS[result.solver]
    steps = f" after {count(result.steps, 'step')}" if solver.descends else ""
    head = [
        equation_text(result, 6, 12),
        f"Solver: {solver.label}, {result.status}{steps}",
        *(f"Note: {note}" for note in result.notes),
    ]
    coefficients, *others = result_tables(result)
    sections = [as_text(coefficients, 7), _sentences(coefficients), *map(as_text, others)]
    return "\n\n".join(["\n".join(head), *sections])


def _sentences(coefficients: ReportTable) -> str:
    told = [f"{line.label}: {line.tip}" for line in coefficients.lines[:_MOST_SENTENCES]]
    if rest := len(coefficients.lines) - len(told):
        told.append(f"--json gives the other {rest:,}.")
    return "\n".join(["What they mean", *map(wrapped, told)])
