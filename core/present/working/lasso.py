"""The exact fit of squared loss with a lasso penalty, which an active-set method finds."""

import numpy as np

from core.model.problem import Solution
from core.present.working import derivations
from core.present.working.exact import NormalEquations
from core.present.working.page import (
    SEAM,
    TIMES,
    Block,
    Formula,
    Page,
    Picks,
    Section,
    Text,
    aside,
    chain,
    matrix,
    tex,
    vector,
)
from core.present.working.penalty import penalty_definition
from core.present.working.sheet import Sheet
from core.wording import count

_MOST_NAMED = 8


def active_set_method(sheet: Sheet) -> Section:
    blocks = (
        *penalty_definition(sheet),
        Text(
            "The penalty has a corner at 0, so no single formula gives the minimum. But once the "
            "non-zero weights and their signs are known, linear equations give their values."
        ),
        Text(
            "The solver finds this active set A one input at a time. Starting with none, it adds "
            "the input whose slope most exceeds the penalty's slope, solves again, and drops any "
            "weight that reaches 0. It stops when no input is left to add."
        ),
    )
    return Section("Find the weights that are not 0", blocks, derivations.active_set(sheet))


def active_set_solution(sheet: Sheet, best: Solution) -> Page:
    problem, scales = sheet.problem, sheet.problem.penalised_scales
    active = np.flatnonzero((best.coef != 0) | (scales == 0))
    inputs, total = np.count_nonzero(best.coef * scales), np.count_nonzero(scales)
    kept = f"The lasso keeps {inputs:,} of {count(int(total), 'input')}"
    if not len(active):
        return (Section("Solve for the active weights", (Text(f"{kept}."),)),)
    numbers, picks = NormalEquations(sheet), Picks(len(active))
    shown = active[picks.indices]
    pulls = problem.qr.weight * sheet.penalty.thresholds(standardised=False) * np.sign(best.coef)
    left = derivations.transposed(sheet, "X_A")
    system = f"({left}X_A{' + P' * bool(sheet.penalty.ridge)})"
    rows = tex(problem.qr.weight)
    names = ", ".join(map(sheet.symbol, active[:_MOST_NAMED]))
    names += f" and {len(active) - _MOST_NAMED:,} more" * (len(active) > _MOST_NAMED)
    blocks: list[Block] = [
        Text(
            f"{kept}, so A contains {names}. For each weight, the penalty has a constant slope k, "
            "proportional to the input's standard deviation sd:"
        ),
        chain(
            "k",
            rf"{rows} \cdot {sheet.shared('lasso')} \cdot \text{{sd}} \cdot \mathrm{{sign}}(w)",
            vector(pulls[active]),
        ),
        chain(f"{left}Y - k", f"{vector(numbers.moments[active])}{SEAM}- {vector(pulls[active])}"),
        Formula(
            (
                f"w_A = {system}^{{-1}} ({left}Y - k)",
                f"{{}}= {{{matrix(numbers.system_of(shown), picks, picks)}}}^{{-1}}{TIMES}"
                f"{vector(numbers.moments[active] - pulls[active])}",
                f"{{}}= {vector(best.coef[active])}",
            )
        ),
    ]
    if sheet.penalty.ridge:
        blocks.append(aside("P is the diagonal matrix of the ridge penalty."))
    return (Section("Solve for the active weights", tuple(blocks)),)
