"""The page of an exact fit that no single formula gives."""

from core.model.problem import Solution
from core.model.result import Result
from core.present.working import lasso, linear_programme, newton, reweighted
from core.present.working.exact import data_section
from core.present.working.method import Method, method_of
from core.present.working.page import Block, Page, Section, Text, aside, chain
from core.present.working.penalty import loss_section, soft_threshold_check
from core.present.working.sheet import Sheet

# The section that explains each method, and those that show its numbers.
_WRITERS = {
    Method.ACTIVE_SET: (lasso.active_set_method, lasso.active_set_solution),
    Method.NEWTON: (newton.newton_method, newton.newton_steps),
    Method.REWEIGHTING: (reweighted.reweighting_method, reweighted.last_round),
    Method.PROGRAMME: (linear_programme.programme_method, linear_programme.programme_solution),
}


def iterative_page(sheet: Sheet, result: Result | None, *, hidden: bool) -> Page:
    """Without a `result` the solver refused, and the page shows what it was after."""
    best = None if hidden else result.solution if result else sheet.problem.minimum
    explain, work = _WRITERS[method_of(sheet.loss_function, sheet.penalty)]
    sections = [data_section(sheet), explain(sheet), *(work(sheet, best) if best else ())]
    sections.append(_answer(sheet, best, is_refused=result is None))
    has_zeros = not sheet.penalty.is_smooth and sheet.problem.penalised_scales.any()
    if best and has_zeros and sheet.loss_function.is_smooth:
        sections.append(soft_threshold_check(sheet, best))
    return *sections, loss_section(sheet, best)


def _answer(sheet: Sheet, best: Solution | None, *, is_refused: bool) -> Section:
    problem, answer = sheet.problem, sheet.coefficients(best.coef) if best else "?"
    blocks: list[Block] = [chain(f"w = {sheet.weight_names}", answer, is_answer=not is_refused)]
    if is_refused:
        blocks.append(
            Text("The chosen solver cannot fit this model; the default solver gives this w.")
        )
    if not problem.is_unique:
        blocks.append(aside(f"{problem.dependencies}, so other weights give the same predictions."))
    if problem.separation:
        return Section("Where the solver stopped", (*blocks, Text(problem.separation.explanation)))
    return Section("The weights at the minimum", tuple(blocks))
