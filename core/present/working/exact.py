"""The normal equations, worked with the table's numbers."""

from dataclasses import dataclass

import numpy as np

from core.arrays import Floats, Indices
from core.caching import cached_property
from core.model.algebra.triangles import lengths
from core.model.result import Result
from core.present.round_off import display_coef, zero_round_off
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
    factor,
    matrix,
    signed,
    stack,
    tex,
    vector,
)
from core.present.working.penalty import loss_section, penalised_loss, penalty_definition
from core.present.working.sheet import Sheet
from core.solvers.exact import solve_pinv
from core.wording import count, listed, number

_SOLVER_NOTES = {
    "qr": "The QR solver reaches this w without forming XᵀX, which is more accurate.",
    "normal": "The solver finds this w by elimination, which is quicker than inverting.",
    "pinv": "When the inverse exists, the pseudo-inverse gives this same w.",
}


@dataclass(frozen=True, eq=False)
class NormalEquations:
    """The entries of the matrices that are written out, in the user's units."""

    sheet: Sheet

    @cached_property
    def gram(self) -> Floats:
        """XᵀX, with any row weights."""
        return _products(self.sheet.problem.unshifted_factor[:, self.sheet.columns.indices].T)

    @cached_property
    def moments(self) -> Floats:
        """XᵀY, all of it."""
        rows, sizes = self.sheet.problem.unshifted_factor, self.sheet.sizes
        return zero_round_off(rows[:, -1] @ rows[:, :-1], sizes[:-1] * sizes[-1])

    @cached_property
    def penalty(self) -> Floats:
        """What ridge adds to the diagonal, all of it."""
        return self.sheet.problem.qr.weight * self.sheet.penalty.curvatures(standardised=False)

    def system_of(self, terms: Indices) -> Floats:
        """XᵀX + P for these terms."""
        gram = _products(self.sheet.problem.unshifted_factor[:, terms].T)
        return np.asarray(gram + np.diag(self.penalty[terms]))

    @cached_property
    def system(self) -> Floats:
        return self.system_of(np.array(self.sheet.columns.indices))

    @cached_property
    def determinant(self) -> float:
        """From the triangular factor: the textbook's difference of products can cancel."""
        return float(np.prod(self.sheet.problem.penalised_factor.diagonal()[:-1]) ** 2)

    @cached_property
    def inverse(self) -> Floats:
        """The inverse of `system`, or its pseudo-inverse when there is none."""
        problem, picked = self.sheet.problem, self.sheet.columns.indices
        free = np.linalg.qr(problem.coef_null_space)[0]
        lines = np.eye(len(problem.terms))[picked] - free[picked] @ free.T
        lines = (lines @ problem.terms.to_coef)[:, problem.rank.kept]
        return _products(np.linalg.solve(problem.rank.factor[:-1, :-1].T, lines.T).T)

    @cached_property
    def adjugate(self) -> Floats | None:
        """Where it is small enough to work out by hand, and its numbers are within range."""
        if self.sheet.columns.size not in (2, 3) or not 0 < self.determinant < np.inf:
            return None
        return self.inverse * self.determinant


def _crosswise(p: float, t: float, q: float, s: float) -> str:
    """The determinant of [p q; s t]."""
    return rf"{factor(p)} \cdot {factor(t)}{SEAM}- {factor(q)} \cdot {factor(s)}"


def _cancelling(determinant: float, largest_product: float) -> list[Block]:
    cancels = bool(0 < determinant < largest_product / 1000)
    return [
        aside("The products nearly cancel, so use many digits if you check this by hand.")
    ] * cancels


def _products(lines: Floats) -> Floats:
    sizes = lengths(lines.T)
    return zero_round_off(lines @ lines.T, np.outer(sizes, sizes))


def exact_page(sheet: Sheet, result: Result | None, *, hidden: bool) -> Page:
    """Without a `result` the solver refused, and the page shows why or what it was after."""
    writer = _Writer(sheet, NormalEquations(sheet), result, hidden)
    middle = (writer.inverse(),) if sheet.problem.is_unique else writer.no_inverse()
    loss = loss_section(sheet, None if hidden else sheet.problem.minimum)
    return (data_section(sheet), writer.products(), *middle, writer.weights(), loss)


def data_section(sheet: Sheet) -> Section:
    problem, terms = sheet.problem, sheet.problem.terms
    picks, rows = sheet.written_rows()
    inputs = sheet.inputs(rows)[:, sheet.columns.indices]
    parts = [
        rf"X = {matrix(inputs, picks, sheet.columns)} \quad",
        f"Y = {stack([tex(y) for y in sheet.target(rows)], picks)}",
    ]
    size = f"X has {count(problem.qr.rows, 'row')} and {count(len(terms), 'column')}."
    if (weights := sheet.row_weights(rows)) is not None:
        parts.append(rf"\quad r = {stack([tex(r) for r in weights], picks)}")
        size += f" The row weights r come from {sheet.weights_name}; R has them on its diagonal."
    blocks: tuple[Block, ...] = (*sheet.legend(), Formula(tuple(parts)), aside(size))
    return Section("The table as matrices", blocks, derivations.model(sheet))


@dataclass(frozen=True, eq=False)
class _Writer:
    sheet: Sheet
    numbers: NormalEquations
    result: Result | None
    hidden: bool

    @property
    def left(self) -> str:
        return derivations.transposed(self.sheet)

    @property
    def system(self) -> str:
        return derivations.system(self.sheet)

    def square(self, picked: Floats) -> str:
        return matrix(picked, self.sheet.columns, self.sheet.columns)

    def products(self) -> Section:
        numbers, ridge = self.numbers, self.sheet.penalty.ridge
        blocks: list[Block] = [
            Formula(
                (
                    rf"{self.left}X = {self.square(numbers.gram)} \quad",
                    f"{self.left}Y = {vector(numbers.moments)}",
                )
            )
        ]
        if ridge:
            blocks += [
                Text(
                    f"The ridge penalty λ = {number(ridge)} adds a diagonal matrix P: λ times "
                    "each input's sum of squares about its mean, and 0 for the intercept."
                ),
                chain(self.system, self.square(numbers.system)),
            ]
        return Section("Multiply", tuple(blocks), derivations.normal_equations(self.sheet))

    def _determinant(self, value: float) -> list[Block]:
        if self.sheet.columns.size != 2:
            return []
        (a, b), (_, d) = self.numbers.system
        name = rf"\det({self.system})"
        return [chain(name, _crosswise(a, d, b, b), tex(value)), *_cancelling(value, a * d)]

    def _by_cofactors(self, adjugate: Floats) -> list[Block]:
        system, determinant = self.numbers.system, self.numbers.determinant
        blocks: list[Block] = [
            Text(
                "For the cofactor C of an entry, strike out its row and column, take the 2×2 "
                "determinant that is left, and alternate the signs. Along the first row:"
            )
        ]
        for column, cofactor in enumerate(adjugate[0]):
            (p, q), (s, t) = np.delete(system[1:], column, axis=1)
            minor = _crosswise(p, t, q, s)
            term = f"{{-}}({minor})" if column == 1 else minor
            blocks.append(chain(f"C_{{1{column + 1}}}", term, signed(cofactor)))
        pairs = zip(system[0], adjugate[0], strict=True)
        expansion = f"{SEAM}+ ".join(rf"{factor(x)} \cdot {factor(c)}" for x, c in pairs)
        return [
            *blocks,
            Text("To get the determinant, multiply each cofactor by its entry and add:"),
            Formula((rf"\det({self.system})", f"{{}}= {expansion}", f"{{}}= {tex(determinant)}")),
            *_cancelling(determinant, float(np.abs(system[0] * adjugate[0]).max())),
            Text("All nine cofactors make the adjugate. Divide it by the determinant:"),
        ]

    def inverse(self) -> Section:
        numbers, size = self.numbers, self.sheet.columns.size
        steps, adjugate = [self.square(numbers.inverse)], numbers.adjugate
        blocks: list[Block] = []
        if adjugate is not None:
            steps.insert(
                0, rf"\frac{{1}}{{{tex(numbers.determinant)}}}{TIMES}{self.square(adjugate)}"
            )
            blocks = (
                self._by_cofactors(adjugate)
                if size == 3
                else self._determinant(numbers.determinant)
            )
        blocks.append(chain(f"({self.system})^{{-1}}", *steps))
        if size > 3:
            blocks.append(
                aside(
                    "To check the inverse, multiply it by the matrix. The result is the identity "
                    "matrix."
                )
            )
        return Section("Invert", tuple(blocks), derivations.inverse(size))

    def no_inverse(self) -> tuple[Section, Section]:
        problem = self.sheet.problem
        free = problem.coef_null_space[:, 0]
        free = display_coef(free, problem, float(np.abs(free) @ problem.term_sizes))
        rank = f"The rank is {len(problem.rank.kept):,}, not {len(problem.terms):,}."
        why: tuple[Block, ...] = (
            Text(f"{problem.dependencies}. {rank}"),
            *self._determinant(0.0),
            Text("This combination v of the columns gives zero in every row:"),
            Formula((rf"v = {vector(free)} \quad", "Xv = 0")),
            Text("Any multiple of v can be added to w without changing a single prediction."),
        )
        instead = (
            Text(
                "The pseudo-inverse inverts only the directions that the data determines. Of all "
                "the equally good w, it picks the shortest."
            ),
            chain(f"({self.system})^{{+}}", self.square(self.numbers.inverse)),
        )
        return (
            Section("No inverse exists", why, derivations.no_inverse(self.sheet)),
            Section("The pseudo-inverse", instead, derivations.PSEUDO_INVERSE),
        )

    def weights(self) -> Section:
        sheet, problem, result = self.sheet, self.sheet.problem, self.result
        best = (result if result and problem.is_unique else solve_pinv(problem)).solution.coef
        power = "-1" if problem.is_unique else "+"
        is_current_fit = bool(result and (problem.is_unique or not result.omits_dependent))
        parts = (
            f"w = {sheet.weight_names} = ({self.system})^{{{power}}} {self.left}Y",
            f"{{}}= {self.square(self.numbers.inverse)}{TIMES}{vector(self.numbers.moments)}",
            f"{{}}= {'?' if self.hidden else sheet.coefficients(best)}",
        )
        blocks: list[Block] = [Formula(parts, is_answer=is_current_fit)]
        if result is None:
            other = "QR solver" if problem.is_unique else "pseudo-inverse solver"
            blocks.append(
                Text(f"The chosen solver cannot fit this table; the {other} gives this w.")
            )
        elif problem.is_unique:
            blocks.append(aside(_SOLVER_NOTES.get(result.solver, "")))
        elif result.omits_dependent:
            dropped = listed(result.terms[term] for term in problem.rank.dropped)
            own = "?" if self.hidden else sheet.coefficients(result.solution.coef)
            blocks += [
                Text(
                    f"The QR solver leaves out {dropped} instead, and gives the same predictions:"
                ),
                chain("w", own, is_answer=True),
            ]
        return Section("Solve for the weights", tuple(blocks), derivations.solution(sheet))


def guess_page(sheet: Sheet, guess: Result) -> Page:
    picks, rows = sheet.written_rows()
    target, sums = sheet.target(rows), sheet.sums(guess.solution, rows)
    fitted = sheet.loss_function.activation(sums)
    fitted, errors = (zero_round_off(each, np.abs(target)) for each in (fitted, fitted - target))
    z, predictions, residuals = (
        stack([tex(x) for x in each], picks) for each in (sums, fitted, errors)
    )
    parts = [rf"\hat{{y}} = Xw = {predictions} \quad"]
    if sheet.has_activation:
        parts = [rf"z = Xw = {z} \quad", rf"\hat{{y}} = \sigma(z) = {predictions} \quad"]
    blocks = (
        chain(f"w = {sheet.weight_names}", vector(guess.solution.coef), is_answer=True),
        *sheet.activation_definition(),
        Formula((*parts, rf"e = \hat{{y}} - Y = {residuals}")),
        *sheet.loss_definition(with_psi=False),
        *sheet.relative_weights_note() * (sheet.weights_scale_error and not sheet.is_squared),
        sheet.loss(guess.solution),
        *penalty_definition(sheet),
        *penalised_loss(sheet, guess.solution),
    )
    return data_section(sheet), Section("Your guess", blocks)
