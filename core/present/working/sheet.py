"""What every kind of working needs of a problem: a few of its rows, its symbols and its loss."""

import re
from dataclasses import dataclass, replace

import numpy as np

from core.arrays import Floats, Indices
from core.caching import cached_property
from core.data.table import Table
from core.model.algebra.triangles import lengths
from core.model.design.stated import Stated
from core.model.design.terms import Terms
from core.model.equation import term_labels
from core.model.losses.base import Loss
from core.model.penalty import Penalty
from core.model.problem import Problem, Solution
from core.present.measures import Measure
from core.present.round_off import display_coef, zero_round_off
from core.present.working.page import Formula, Picks, Text, aside, chain, stack, tex, vector
from core.wording import count, quoted, subscript

_MOST_ROWS = 12
_LOSS_SYMBOLS = {"mse": r"\text{MSE}", "half": r"\tfrac{1}{2}\,\text{MSE}", "sum": r"\text{SSE}"}


def unshifted_rows(terms: Terms, table: Table, rows: Indices) -> Floats:
    """Each term's value in `rows`. No shift is taken off and put back, so no digit is lost."""
    unshifted = tuple(replace(variable, shift=0.0) for variable in terms.variables)
    return replace(terms, variables=unshifted).basis(terms.read(table, rows)).T


@dataclass(frozen=True, eq=False)
class Sheet:
    problem: Problem
    measure: Measure

    @cached_property
    def columns(self) -> Picks:
        return Picks(len(self.problem.terms))

    @cached_property
    def numbers(self) -> list[int]:
        """The subscript of each column that is written out; the intercept's is 0."""
        return [index + self.problem.terms.active.start for index in self.columns.indices]

    def symbol(self, term: int) -> str:
        return f"x{subscript(int(term) + self.problem.terms.active.start)}"

    @property
    def loss_function(self) -> Loss:
        return self.problem.objective.loss

    @property
    def penalty(self) -> Penalty:
        return self.problem.penalty

    @property
    def is_weighted(self) -> bool:
        return self.problem.spec.weights is not None

    @property
    def has_activation(self) -> bool:
        """Whether σ is more than the identity. z then stands for the weighted sum."""
        return self.loss_function.activation_formula != "z"

    @property
    def scaled_input(self) -> str:
        """The symbol of a standardised input."""
        return "s" if self.has_activation else "z"

    @property
    def weight_names(self) -> str:
        return stack([f"w_{{{j}}}" if j else "b" for j in self.numbers], self.columns)

    @cached_property
    def sizes(self) -> Floats:
        """The length of each column of [X y]."""
        return lengths(self.problem.unshifted_factor)

    def written_rows(self, batch: Indices | None = None) -> tuple[Picks, Indices]:
        """Which training rows, or rows of `batch`, are written out, and their table rows."""
        training = self.problem.design.training
        picks = Picks(len(training if batch is None else batch), _MOST_ROWS)
        picked = np.array(picks.indices)
        return picks, training.at(picked if batch is None else batch[picked])

    def inputs(self, rows: Indices) -> Floats:
        """These rows of X, in the user's units."""
        return unshifted_rows(self.problem.terms, self.problem.design.table, rows)

    def sums(self, solution: Solution, rows: Indices) -> Floats:
        """These rows of Xw."""
        terms, table = self.problem.terms, self.problem.design.table
        return terms.evaluate(solution.shifted, terms.basis(terms.read(table, rows)))

    def target(self, rows: Indices) -> Floats:
        return self.problem.terms.target.read(self.problem.design.table, rows)

    def row_weights(self, rows: Indices) -> Floats | None:
        name = self.problem.spec.weights
        return self.problem.design.table[name].values[rows] if name else None

    def coefficients(self, coef: Floats) -> str:
        return vector(display_coef(coef, self.problem))

    def legend(self) -> list[Text]:
        """Which column each symbol stands for."""
        terms = self.problem.terms
        labels = term_labels(terms)
        names = [
            f"x{subscript(j)} is {quoted(labels[index])}" if j else "x₀ is 1 (for the intercept b)"
            for index, j in zip(self.columns.indices, self.numbers, strict=True)
        ]
        inputs = ", ".join(self.columns.spread(names, "…"))
        target = quoted(terms.target.name)
        if terms.classes:
            target = f"1 where {target} is {quoted(terms.classes.positive)}, and otherwise 0"
        texts = [Text(f"{inputs}; y is {target}.")]
        if terms.levels:
            texts.append(
                aside("A category's column is 1 in the rows of that level and 0 in the others.")
            )
        if not terms.intercept:
            texts.append(aside("There is no intercept, so there is no column of ones."))
        texts += map(aside, Stated.of(self.problem.design).coef_notes)
        return texts + self.rows_note()

    def rows_note(self) -> list[Text]:
        problem = self.problem
        if not problem.has_all_rows:
            return [aside("The rows shown are a sample; the sums cover every row.")]
        others = problem.design.table.row_count - problem.qr.rows
        return [aside(f"This leaves out {count(others, 'row')} that the fit does not use.")] * bool(
            others
        )

    @property
    def weights_name(self) -> str:
        return quoted(self.problem.spec.weights or "")

    @property
    def is_squared(self) -> bool:
        return self.problem.objective.is_quadratic

    @property
    def loss_name(self) -> str:
        return self.loss_function.mean_name

    @property
    def is_halved(self) -> bool:
        """Whether descent follows the gradient of half the loss."""
        return self.loss_function.gradient_share != 1

    @property
    def descended_name(self) -> str:
        if self.is_squared:
            return "½·MSE"
        return f"{'half ' * self.is_halved}the {self.loss_name}"

    def shared(self, penalty: str) -> str:
        """In LaTeX, the λ of "ridge" or "lasso", halved if the loss is."""
        symbol = self.penalty.symbols[penalty]
        return rf"\tfrac{{1}}{{2}} {symbol}" if self.is_halved else symbol

    @property
    def loss_symbol(self) -> str:
        return _LOSS_SYMBOLS[self.measure.key] if self.is_squared else rf"\text{{{self.loss_name}}}"

    @property
    def penalised_symbol(self) -> str:
        return rf"\text{{{self.loss_name}}} + \text{{penalty}}"

    @property
    def psi_is_error(self) -> bool:
        return self.loss_function.psi_formula == "r"

    @property
    def weights_scale_error(self) -> bool:
        """Whether the root of a row's weight goes inside ℓ and ψ."""
        return self.is_weighted and self.loss_function.weights_scale_residual

    def row_loss(self, error: str) -> str:
        """The loss of row i in LaTeX, given its error as one symbol or in brackets."""
        weight = r"r_i\, " * self.is_weighted
        if self.is_squared:
            return f"{weight}{error}^2"
        if self.has_activation:
            return rf"{weight}\ell_i"
        if self.weights_scale_error:
            return rf"\ell(\sqrt{{r_i}}\, {error})"
        return rf"{weight}\ell({error})"

    @property
    def row_slope(self) -> str:
        """What row i's inputs are multiplied by in the gradient."""
        weight = r"r_i\, " * self.is_weighted
        if self.psi_is_error:
            return f"{weight}e_i"
        if self.weights_scale_error:
            return r"\sqrt{r_i}\, \psi(\sqrt{r_i}\, e_i)"
        return rf"{weight}\psi(e_i)"

    def relative_weights(self, rows: Indices) -> Floats | None:
        """The row weights divided by their mean."""
        weights, factor = self.row_weights(rows), self.problem.qr
        return None if weights is None else weights * factor.rows / factor.weight

    def relative_weights_note(self) -> list[Text]:
        note = aside(f"r is {self.weights_name} divided by its mean.")
        return [note] if self.problem.spec.weights else []

    def activation_definition(self) -> list[Text | Formula]:
        if not self.has_activation:
            return []
        loss = self.loss_function
        # On these pages e is the error.
        formula = re.sub(r"e\^\{(.*?)\}", r"\\exp({\1})", loss.activation_formula)
        return [
            Text(f"The {loss.activation_name} σ turns a row's weighted sum z into a probability:"),
            chain(r"\hat{y}", r"\sigma(z)", formula),
        ]

    def loss_definition(self, *, with_psi: bool = True) -> list[Text | Formula]:
        """What ℓ and ψ stand for. Squared loss is written without them."""
        if self.is_squared:
            return []
        loss, opening = self.loss_function, f"The {self.loss_name} is the mean of ℓ"
        if self.has_activation:
            return [Text(f"{opening}:"), chain(r"\ell", loss.formula)]
        slope = f", and ψ is {'half ' * self.is_halved}the slope of ℓ" * with_psi
        blocks: list[Text | Formula] = [
            Text(f"{opening}{slope}:"),
            chain(r"\ell(e)", _of_error(loss.formula)),
            *[chain(r"\psi(e)", _of_error(loss.psi_formula))] * with_psi,
        ]
        if loss.parameter_symbol:
            blocks.append(chain(loss.parameter_symbol, tex(loss.parameter)))
        return blocks

    def mean_loss(self, solution: Solution) -> float:
        objective = self.problem.objective
        return solution.mse if self.is_squared else float(objective.training_loss(solution.shifted))

    def loss_value(self, mean_loss: float) -> str:
        """In the chosen measure, with round-off error shown as zero."""
        size = np.sqrt([self.problem.target_mean_square])
        size = np.sqrt(self.loss_function.value(size, 0.0))[0]
        shown = zero_round_off(np.sqrt([mean_loss]), size)[0] ** 2
        return tex(shown * self.measure.factor(self.problem.qr))

    def loss(self, solution: Solution | None) -> Formula:
        """The chosen measure from its definition to its value; None leaves that open."""
        factor = self.problem.qr
        total = r"\sum_i " + self.row_loss(r"(\hat{y}_i - y_i)" if self.is_squared else "e_i")
        # Only inside ℓ are the row weights divided by their mean.
        rows = tex(
            factor.rows if self.weights_scale_error and not self.is_squared else factor.weight
        )
        share = {"mse": rows, "half": rf"2 \cdot {rows}"}.get(self.measure.key)
        definition = rf"\frac{{1}}{{{share}}} {total}" if share else total
        if solution is None:
            return chain(self.loss_symbol, definition, "?")
        return chain(self.loss_symbol, definition, self.loss_value(self.mean_loss(solution)))


def _of_error(formula: str) -> str:
    """A loss's LaTeX with e for its r, which is a row weight on these pages."""
    return re.sub(r"(?<![\\a-zA-Z])r(?![a-zA-Z])", "e", formula)
