"""The exact fit of Huber loss, at which reweighted least squares no longer changes."""

from core.model.problem import Solution
from core.present.working import derivations
from core.present.working.page import Block, Formula, Page, Section, Text, aside, chain, stack, tex
from core.present.working.penalty import penalty_definition
from core.present.working.sheet import Sheet


def reweighting_method(sheet: Sheet) -> Section:
    fit = f"least squares{' with the penalty' * bool(sheet.penalty)}"
    blocks: list[Block] = [
        Text(
            "The normal equations apply only to squared loss. No formula gives the minimum of "
            f"the {sheet.loss_name}."
        ),
        *sheet.loss_definition(),
        *penalty_definition(sheet),
        Text(
            f"Give each row a weight c, computed from its error e, and fit by {fit}. That gives "
            "new errors and new c. The minimum is where w stops changing."
        ),
        *sheet.relative_weights_note(),
        chain("c_i", rf"\frac{{{sheet.row_slope}}}{{{'r_i ' * sheet.is_weighted}e_i}}"),
        aside("The solver needs fewer rounds, because it takes Newton steps."),
    ]
    return Section("Reweight the rows", tuple(blocks), derivations.reweighting(sheet))


def last_round(sheet: Sheet, best: Solution) -> Page:
    picks, rows = sheet.written_rows()
    sums, target, weights = sheet.sums(best, rows), sheet.target(rows), sheet.relative_weights(rows)
    shares = sheet.loss_function.row_weights(sums, target, 1.0 if weights is None else weights)
    e, c = (stack([tex(x) for x in each], picks) for each in (sums - target, shares))
    penalty = " and the penalty" * bool(sheet.penalty)
    blocks = (
        Formula((rf"e = Xw - Y = {e} \quad", f"c = {c}")),
        aside(f"Weighted least squares with these c{penalty} gives the same w again."),
    )
    return (Section("The last round", blocks),)
