"""What every kind of working needs of a problem: a few of its rows, its symbols and its loss."""

from dataclasses import dataclass, replace

import numpy as np

from core.arrays import Floats, Indices
from core.caching import cached_property
from core.data.table import Table
from core.model.algebra.qr_factor import lengths
from core.model.design.terms import Terms
from core.model.problem import Problem, Solution
from core.present.equation import term_labels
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

    def target(self, rows: Indices) -> Floats:
        return self.problem.terms.target.read(self.problem.design.table, rows)

    def row_weights(self, rows: Indices) -> Floats | None:
        name = self.problem.spec.weights
        return self.problem.design.table[name].values[rows] if name else None

    def coefficients(self, coef: Floats) -> str:
        return vector(display_coef(coef, self.problem))

    def legend(self) -> list[Text]:
        """Which column each symbol stands for."""
        problem, terms = self.problem, self.problem.terms
        labels = term_labels(terms)
        names = [
            f"x{subscript(j)} is {quoted(labels[index])}" if j else "x₀ is 1 (for the intercept b)"
            for index, j in zip(self.columns.indices, self.numbers, strict=True)
        ]
        inputs = ", ".join(self.columns.spread(names, "…"))
        texts = [Text(f"{inputs}; y is {quoted(terms.target.name)}.")]
        if terms.levels:
            texts.append(aside("A category's column is 1 in its own rows and 0 in the others."))
        if not terms.intercept:
            texts.append(aside("There is no intercept, so there is no column of ones."))
        if not problem.has_all_rows:
            texts.append(aside("The rows written out are a sample; the sums cover every row."))
        elif others := problem.design.table.row_count - problem.qr.rows:
            texts.append(aside(f"Leaves out {count(others, 'row')} not used for training."))
        return texts

    @property
    def weights_name(self) -> str:
        return quoted(self.problem.spec.weights or "")

    @property
    def is_squared(self) -> bool:
        return self.problem.objective.is_quadratic

    @property
    def loss_name(self) -> str:
        return self.problem.objective.loss.mean_name

    @property
    def loss_symbol(self) -> str:
        return _LOSS_SYMBOLS[self.measure.key] if self.is_squared else r"\text{loss}"

    def row_loss(self, error: str) -> str:
        """The loss of row i in LaTeX, given its error as one symbol or in brackets."""
        weighted = bool(self.problem.spec.weights)
        if self.is_squared:
            return "r_i " * weighted + f"{error}^2"
        return r"\ell(" + r"\sqrt{r_i}\, " * weighted + f"{error})"

    @property
    def row_slope(self) -> str:
        """Half the derivative of `row_loss` with respect to the error e."""
        if not self.problem.spec.weights:
            return "e_i" if self.is_squared else r"\psi(e_i)"
        return r"r_i\, e_i" if self.is_squared else r"\sqrt{r_i}\, \psi(\sqrt{r_i}\, e_i)"

    def relative_weights(self, rows: Indices) -> Floats | None:
        """The row weights divided by their mean."""
        weights, factor = self.row_weights(rows), self.problem.qr
        return None if weights is None else weights * factor.rows / factor.weight

    def relative_weights_note(self) -> list[Text]:
        note = aside(f"r is {self.weights_name} divided by its mean.")
        return [note] if self.problem.spec.weights else []

    def loss_definition(self) -> list[Text | Formula]:
        """What ℓ and ψ stand for. Squared loss is written without them."""
        if self.is_squared:
            return []
        loss = self.problem.objective.loss
        blocks: list[Text | Formula] = [
            Text(f"The {loss.mean_name} is the mean of ℓ, and ψ is half the slope of ℓ:"),
            chain(r"\ell(r)", loss.formula),
            chain(r"\psi(r)", loss.psi_formula),
        ]
        if loss.parameter_symbol:
            blocks.append(chain(loss.parameter_symbol, tex(loss.parameter)))
        return blocks

    def loss_value(self, mean_loss: float) -> str:
        """In the chosen measure, with round-off error shown as zero."""
        objective, size = self.problem.objective, np.sqrt(self.problem.target_mean_square)
        size = size if self.is_squared else np.sqrt(objective.loss.values(np.array([size]))[0])
        shown = zero_round_off(np.sqrt([mean_loss]), size)[0] ** 2
        return tex(shown * self.measure.factor(self.problem.qr))

    def loss(self, solution: Solution | None) -> Formula:
        """The chosen measure from its definition to its value; None leaves that open."""
        factor, objective = self.problem.qr, self.problem.objective
        total = r"\sum_i " + self.row_loss(r"(\hat{y}_i - y_i)" if self.is_squared else "e_i")
        rows = tex(factor.weight if self.is_squared else factor.rows)
        share = {"mse": rows, "half": rf"2 \cdot {rows}"}.get(self.measure.key)
        definition = rf"\frac{{1}}{{{share}}} {total}" if share else total
        if solution is None:
            return chain(self.loss_symbol, definition, "?")
        value = solution.mse if self.is_squared else objective.training_loss(solution.shifted)
        return chain(self.loss_symbol, definition, self.loss_value(float(value)))
