"""The exact fit of the log loss, which Newton's method finds."""

from contextlib import suppress

import numpy as np

from core.arrays import Floats
from core.model.algebra.triangles import triangular
from core.model.objective.newton import newton
from core.model.problem import Problem, Solution
from core.present.round_off import zero_round_off
from core.present.tables.base import Heading, Line, ReportTable
from core.present.working import derivations
from core.present.working.page import (
    SEAM,
    TIMES,
    Block,
    Formula,
    Page,
    Section,
    Text,
    aside,
    chain,
    matrix,
    rounded,
    table_texts,
    tex,
    vector,
)
from core.present.working.penalty import penalty_definition
from core.present.working.sheet import Sheet
from core.wording import subscript

_MOST_STEPS = 10
# Beyond this many multiplications for a step, the steps are not repeated for display.
_MOST_WORK = 50_000_000


class _EnoughStepsError(Exception):
    pass


def newton_method(sheet: Sheet) -> Section:
    left, ridge = derivations.transposed(sheet), bool(sheet.penalty.ridge)
    rows = tex(sheet.problem.qr.weight)
    blocks: list[Block] = [
        *sheet.activation_definition(),
        *sheet.loss_definition(),
        *penalty_definition(sheet),
        Text(
            "No formula gives the minimum. Newton's method fits a parabola to the loss, from its "
            "gradient g and its curvature H, jumps to the bottom of the parabola, and repeats:"
        ),
        chain("g", rf"\tfrac{{1}}{{{rows}}}\, {left}(\hat{{y}} - Y)" + r" + p \odot w" * ridge),
        chain("H", rf"\tfrac{{1}}{{{rows}}}\, {left}CX" + r" + \text{diag}(p)" * ridge),
        aside(
            "C has each row's ŷ(1 − ŷ) on its diagonal, so a step is a weighted least squares fit."
            + " p is the strength of the ridge penalty on each weight." * ridge
        ),
    ]
    if sheet.penalty.is_smooth:
        blocks.insert(-1, Formula((r"w \leftarrow w - H^{-1} g",)))
    else:
        blocks.append(
            Text(
                "Each jump goes to the bottom of the parabola plus the lasso penalty, which sets "
                "some weights to exactly 0. This is the proximal Newton method."
            )
        )
    return Section("Newton's method", tuple(blocks), derivations.newton())


def newton_steps(sheet: Sheet, best: Solution) -> Page:
    problem = sheet.problem
    if problem.minimisation.on_sample() or problem.qr.rows * len(problem.terms) ** 2 > _MOST_WORK:
        return ()
    path, is_whole = _path(problem)
    first = (_first_step(sheet, path[0]),) if sheet.penalty.is_smooth and problem.is_unique else ()
    return *first, _table(sheet, path, is_whole=is_whole)


def _path(problem: Problem) -> tuple[list[Floats], bool]:
    """The shifted coefficients that the solver's first steps start from, and whether it ended."""
    path: list[Floats] = []

    def record(shifted: Floats, *_: object) -> None:
        path.append(shifted)
        if len(path) > _MOST_STEPS:
            raise _EnoughStepsError

    with suppress(_EnoughStepsError):
        end = newton(problem.minimisation, problem.start, record).shifted
        return [*path, end] if path else [end], True
    return path, False


def _first_step(sheet: Sheet, start: Floats) -> Section:
    """Every row starts with the same ŷ, so the curvature comes from the QR factor."""
    problem, columns = sheet.problem, sheet.columns
    coef, factor = problem.terms.coef(start), problem.unshifted_factor / np.sqrt(problem.qr.weight)
    share = float(sheet.loss_function.activation(coef[:1])[0])
    slopes = problem.objective.gradient(start)
    gradient = zero_round_off(slopes @ problem.terms.from_coef, 10 * problem.term_sizes)
    curvature = share * (1 - share) * factor[:, :-1].T @ factor[:, :-1]
    curvature += np.diag(sheet.penalty.curvatures(standardised=False))
    # Solving in the shifted basis keeps the digits that large means would cost.
    root = problem.factor[:-1, :-1] * np.sqrt(share * (1 - share) / problem.qr.weight)
    root = np.vstack([root, sheet.penalty.rows(problem.terms.to_coef, 1.0)[:, :-1]])
    root = triangular(root)
    step = np.linalg.solve(root, np.linalg.solve(root.T, slopes))
    picked = np.ix_(columns.indices, columns.indices)
    opening = "the share of rows with y = 1" if problem.terms.intercept else "because w is 0"
    blocks = (
        Text(f"The method starts with every row at ŷ = {rounded(share)}, {opening}."),
        Formula(
            (
                rf"g = {vector(gradient)} \quad",
                f"H = {matrix(curvature[picked], columns, columns)}",
            )
        ),
        chain(
            "w - H^{-1} g",
            f"{vector(coef)}{SEAM}- H^{{-1}}{TIMES}{vector(gradient)}",
            sheet.coefficients(problem.terms.coef(start - step)),
        ),
    )
    return Section("The first step", blocks)


def _table(sheet: Sheet, path: list[Floats], *, is_whole: bool) -> Section:
    problem, columns = sheet.problem, sheet.columns
    names = [f"w{subscript(j)}" if j else "b" for j in sheet.numbers]
    loss = sheet.loss_function.title() + " + penalty" * bool(sheet.penalty)
    lines = []
    for step, (shifted, value) in enumerate(
        zip(path, problem.objective.value(np.array(path)), strict=True)
    ):
        cells = columns.spread(table_texts(problem.solution(shifted).coef[columns.indices]), "…")
        lines.append(Line(str(step), (*cells, rounded(value, 7))))
    headings = tuple(map(Heading, ("Step", *columns.spread(names, "…"), loss)))
    if not is_whole:
        lines.append(Line("⋮", ("⋮",) * (len(headings) - 1)))
    note = "Near the minimum, each step roughly doubles the number of correct digits."
    if problem.separation:
        note = "The weights keep growing, and the loss keeps falling."
    note += " A step that would overshoot is shortened."
    return Section("Step by step", (ReportTable("", headings, tuple(lines)), aside(note)))
