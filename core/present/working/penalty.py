"""The parts of the working that a ridge or lasso penalty adds."""

import numpy as np

from core.arrays import Floats
from core.model.penalty import soft_threshold
from core.model.problem import Solution
from core.present.round_off import zero_round_off
from core.present.tables.base import Heading, Line, ReportTable
from core.present.working import derivations
from core.present.working.page import (
    Block,
    Formula,
    Picks,
    Section,
    Text,
    aside,
    chain,
    table_texts,
    tex,
)
from core.present.working.sheet import Sheet

_MOST_TERMS = 12


def penalty_definition(sheet: Sheet) -> list[Block]:
    if not sheet.penalty:
        return []
    free = ". The intercept is not penalised" * sheet.problem.terms.intercept
    return [
        Text(
            f"A {sheet.penalty.description} is added to the {sheet.loss_name}. It applies to the "
            f"standardised weights u. Each u is w times its input's standard deviation{free}."
        ),
        chain(r"\text{penalty}", sheet.penalty.formula.replace("w_j", "u_j")),
    ]


def penalised_loss(sheet: Sheet, solution: Solution) -> list[Block]:
    """The loss plus the penalty, which is what the fit minimises."""
    if not sheet.penalty:
        return []
    loss, penalty = sheet.mean_loss(solution), float(sheet.penalty.value(solution.coef))
    total = chain(sheet.penalised_symbol, f"{tex(loss)} + {tex(penalty)}", tex(loss + penalty))
    return [Text(f"Add the {sheet.penalty.description}:"), total]


def loss_section(sheet: Sheet, best: Solution | None) -> Section:
    """The loss at the minimum. None leaves its value open."""
    blocks: list[Block] = [sheet.loss(best), *(penalised_loss(sheet, best) if best else ())]
    note = "Numbers are rounded only for display."
    if sheet.is_squared and not sheet.penalty:
        note = (
            "MSE, ½·MSE and the sum of squares (SSE) differ by a constant factor, so the same w "
            f"minimises all three. {note}"
        )
    return Section("The remaining loss", (*blocks, aside(note)))


def standardised_slopes(sheet: Sheet, best: Solution) -> Floats:
    """The gradient for each standardised weight, with the ridge's part but not the lasso's."""
    problem = sheet.problem
    gradient, scales = problem.objective.gradient(best.shifted), problem.penalised_scales
    # The intercept's slope is 0 at the minimum, and a large mean would magnify its round-off.
    gradient = np.where(scales > 0, gradient, 0.0) @ problem.terms.from_coef
    return np.divide(gradient, scales, out=np.zeros_like(gradient), where=scales > 0)


def soft_threshold_check(sheet: Sheet, best: Solution) -> Section:
    """Shows that a soft-thresholding step leaves each weight where it is."""
    penalty, scales = sheet.penalty, sheet.problem.penalised_scales
    slopes, weights = standardised_slopes(sheet, best), best.coef * scales
    thresholds = penalty.thresholds(standardised=True)
    moved = weights - slopes
    kept = zero_round_off(soft_threshold(moved, thresholds), 1e5 * thresholds)
    # The weights that are not zero come first, so that a wide model still shows both kinds.
    terms = np.flatnonzero(scales)
    terms = terms[np.argsort(weights[terms] == 0, kind="stable")]
    picks, numbers = Picks(len(terms), _MOST_TERMS), np.column_stack([weights, slopes, moved, kept])
    lines = [Line(sheet.symbol(j), tuple(table_texts(numbers[j]))) for j in terms[picks.indices]]
    headings = tuple(map(Heading, ("Input", "u", "g", "u − g", "soft(u − g)")))
    ridge = ", including the ridge penalty" * bool(penalty.ridge)
    blocks: list[Block] = [
        Text(
            f"g is the slope of {sheet.descended_name} for each standardised weight u{ridge}. "
            "Step to u − g, and then move towards 0 by t, stopping at 0:"
        ),
        Formula(
            (
                r"\text{soft}(q) = \mathrm{sign}(q)\, \max(|q| - t, 0) \quad",
                f"t = {sheet.shared('lasso')} = {tex(thresholds.max())}",
            )
        ),
        ReportTable("", headings, tuple(picks.spread(lines, Line("⋮", ("⋮",) * 4)))),
        Text(
            "No u changes, so this is the minimum. A weight is exactly 0 where its slope is "
            "smaller than t in size."
        ),
    ]
    if sheet.is_squared and sheet.problem.terms.intercept and not penalty.ridge:
        blocks.append(
            aside(
                "Coordinate descent repeats this update, one u at a time, and reaches the same "
                "minimum."
            )
        )
    return Section("Check by soft thresholding", tuple(blocks), derivations.soft_threshold("t"))
