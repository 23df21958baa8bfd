"""The exact fit of a loss other than squared error, which reweighted least squares finds."""

import numpy as np

from core.model.result import Result
from core.present.working import derivations
from core.present.working.exact import data_section
from core.present.working.page import Block, Formula, Page, Section, Text, aside, chain, stack, tex
from core.present.working.sheet import Sheet


def reweighted_page(sheet: Sheet, result: Result | None, *, hidden: bool) -> Page:
    """Without a `result` the solver refused, and the page shows what it was after."""
    problem = sheet.problem
    best = result.solution if result else problem.minimum
    method = (
        Text(
            "The normal equations hold for squared loss only. No formula gives the minimum of "
            f"the {sheet.loss_name}."
        ),
        *sheet.loss_definition(),
        Text(
            "So the solver repeats weighted least squares. Each round weights every row by c, "
            "from its error e in the round before, until w stops changing."
        ),
        *sheet.relative_weights_note(),
        chain("c_i", rf"\frac{{{sheet.row_slope}}}{{{'r_i ' * bool(problem.spec.weights)}e_i}}"),
    )
    answer = "?" if hidden else sheet.coefficients(best.coef)
    blocks: list[Block] = [chain(f"w = {sheet.weight_names}", answer, is_answer=bool(result))]
    if result is None:
        blocks.append(Text("The chosen solver refuses this model; the QR solver gives this w."))
    if not hidden:
        picks, rows = sheet.written_rows()
        terms, weights = problem.terms, sheet.relative_weights(rows)
        fitted = terms.evaluate(best.shifted, terms.basis(terms.read(problem.design.table, rows)))
        errors = fitted - sheet.target(rows)
        shares = problem.objective.loss.weights(errors * np.sqrt(1 if weights is None else weights))
        e, c = (stack([tex(x) for x in each], picks) for each in (errors, shares))
        blocks += [
            Formula((rf"e = Xw - Y = {e} \quad", f"c = {c}")),
            aside("Weighted least squares with these c gives this same w."),
        ]
    return (
        data_section(sheet),
        Section("Reweight the rows", method, derivations.reweighting(sheet)),
        Section("The last round", tuple(blocks)),
        Section("The loss that is left", (sheet.loss(None if hidden else best),)),
    )
