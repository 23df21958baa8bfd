"""A result as text for a terminal."""

from core.explain.equation import equation_text
from core.model.result import Result
from core.solvers.settings import SOLVERS
from core.wording import count, number


def text_report(result: Result) -> str:
    problem = result.problem
    width = max(map(len, (*result.terms, "Term")))
    steps = f" after {count(result.steps, 'step')}" if SOLVERS[result.solver].descends else ""
    lines = [
        equation_text(result, 6, 12),
        "",
        f"{'Term':<{width}}  {'Coefficient':>14}  {'Std. error':>14}",
        *(
            f"{term:<{width}}  {number(value, 7):>14}  {number(error, 5):>14}"
            for term, value, error in zip(
                result.terms, result.coefficients, result.std_errors, strict=True
            )
        ),
        "",
        f"Rows    {problem.summary.rows:,} used, {problem.rows_skipped:,} skipped",
        f"MSE     {number(result.mse, 6)}",
        f"R²      {number(result.r2, 6)}",
        f"Solver  {SOLVERS[result.solver].label}: {result.status}{steps}",
        *(f"Note: {note}" for note in result.notes),
    ]
    return "\n".join(lines)
