"""The exact fit of absolute loss, which is a linear programme."""

import numpy as np

from core.model.problem import Solution
from core.present.working import derivations
from core.present.working.page import (
    TIMES,
    Block,
    Formula,
    Page,
    Picks,
    Section,
    Text,
    aside,
    matrix,
    tex,
    vector,
)
from core.present.working.penalty import penalty_definition
from core.present.working.sheet import Sheet
from core.wording import count, row_numbers

# An error this small, relative to the numbers that it comes from, is 0 to the solver's accuracy.
_ON_THE_FIT = 1e-10


def programme_method(sheet: Sheet) -> Section:
    weight, penalty = "r_i " * sheet.is_weighted, sheet.penalty
    mean = rf"\frac{{1}}{{{tex(sheet.problem.qr.weight)}}} \sum_i {weight}(p_i + n_i)"
    kind = "This is a linear programme: its minimum lies at a corner of the allowed region."
    if penalty.ridge:
        kind = "The squares of the ridge penalty make this a quadratic programme."
    elif penalty:
        kind = f"Each |u| of the penalty is split in the same way. {kind}"
    blocks = (
        *sheet.loss_definition(with_psi=False),
        *penalty_definition(sheet),
        Text(
            "The absolute error has a corner at 0, so no formula gives the minimum. Split each "
            "error into a positive part p and a negative part n, and minimise their mean:"
        ),
        Formula((rf"\min \; {mean}" + r" + \text{penalty}" * bool(penalty),)),
        Formula((r"\text{with}\; Xw - Y = p - n, \quad", r"p \geq 0, \; n \geq 0")),
        Text(f"{kind} The solver reaches the minimum by an interior-point method."),
    )
    return Section("Make the loss linear", blocks, derivations.linear_programme(sheet))


def programme_solution(sheet: Sheet, best: Solution) -> Page:
    problem, size = sheet.problem, sheet.columns.size
    rows = problem.minimisation.rows
    errors = rows.per_row(lambda block: best.shifted @ block.inputs - block.target)
    sizes = rows.per_row(lambda block: abs(best.shifted) @ abs(block.inputs) + abs(block.target))
    is_on = np.abs(errors) <= _ON_THE_FIT * (sizes + np.median(sizes))
    on = problem.design.training.at(np.flatnonzero(is_on))
    above, below = (int(np.count_nonzero(~is_on & side)) for side in (errors < 0, errors > 0))
    through = row_numbers(on[:6].tolist(), len(on)) if len(on) else "no row"
    blocks: list[Block] = [
        Text(
            f"The fit passes exactly through {through}. It has {count(above, 'row')} above it and "
            f"{below:,} below. For those rows, only the side matters, not the distance."
        )
    ]
    if len(on) == size and problem.is_unique and not (sheet.penalty or problem.has_flat_minimum):
        picks = Picks(size)
        inputs = matrix(sheet.inputs(on[picks.indices])[:, picks.indices], picks, picks)
        parts = (
            "w = X_B^{-1} Y_B",
            f"{{}}= {{{inputs}}}^{{-1}}{TIMES}{vector(sheet.target(on))}",
            f"{{}}= {sheet.coefficients(best.coef)}",
        )
        blocks += [Text("So these rows B alone give the weights:"), Formula(parts)]
    if problem.has_flat_minimum:
        blocks.append(aside("Other weights fit exactly as well, as with the median of two values."))
    return (Section("The rows that determine the fit", tuple(blocks)),)
