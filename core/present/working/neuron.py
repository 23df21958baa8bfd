"""The model as one neuron, with a row of the table flowing through it."""

import math
from dataclasses import dataclass, replace

import numpy as np

from core.arrays import Floats, Mask
from core.model.design.rows import RowState
from core.model.equation import term_labels, weight_symbols
from core.model.losses.base import Loss
from core.model.prediction.intervals import in_target_units
from core.model.result import Result
from core.present.round_off import display_coef, zero_round_off
from core.present.working.sheet import unshifted_rows
from core.solvers.descent import TrainingState
from core.wording import MINUS, count, number

_CURVE_REACH = 6.0
_ROW_KINDS = {
    RowState.TRAINING: "",
    RowState.VALIDATION: " (validation)",
    RowState.EXCLUDED: " (excluded)",
    RowState.SKIPPED: " (skipped)",
}


@dataclass(frozen=True)
class Wire:
    """An input, the bias, or all the inputs for which there is no room. NaN is "not known"."""

    name: str
    symbol: str
    value: float
    weight: float
    # The size of the weight, from 0 to 1 for the largest that this model has or will have.
    strength: float = 0.0

    @property
    def is_rest(self) -> bool:
        """Its `value` is then what the other inputs add to the sum."""
        return not self.symbol


@dataclass(frozen=True)
class Neuron:
    row: int
    title: str
    wires: tuple[Wire, ...]
    # The weighted sum z.
    total: float
    # It supplies the activation σ.
    loss: Loss
    # What y stands for.
    target: str
    actual: float
    # In the target's own units, if the model fits its logarithm.
    unlogged: float | None

    @property
    def output(self) -> float:
        return float(self.loss.activation(np.array([self.total]))[0])

    @property
    def is_linear(self) -> bool:
        return self.loss.activation_formula == "z"

    @property
    def error(self) -> float:
        return float(zero_round_off(np.array(self.output - self.actual), abs(self.actual)))

    @property
    def arithmetic(self) -> str:
        """ "ŷ = 0.41 + 0.32 × 2 = 1.05"."""
        if any(math.isnan(wire.value) for wire in self.wires):
            return "This row has a missing or unusable input, so it has no prediction."
        is_whole = len(self.wires) <= 3 and not self.wires[-1].is_rest
        sum_ = ""
        for wire in self.wires if is_whole else self.wires[:2]:
            sign = f" {MINUS if wire.weight < 0 else '+'} " if sum_ else MINUS * (wire.weight < 0)
            value = f"({number(wire.value)})" if wire.value < 0 else number(wire.value)
            sum_ += sign + number(abs(wire.weight)) + f" × {value}" * (wire.symbol != "b")
        sum_ += " + …" * (not is_whole)
        if not self.is_linear:
            return f"z = {sum_} = {number(self.total)}, and ŷ = σ(z) = {number(self.output)}"
        undone = "" if self.unlogged is None else f", and exp(ŷ) = {number(self.unlogged)}"
        return f"ŷ = {sum_} = {number(self.total)}{undone}"

    def without_answer(self) -> "Neuron":
        wires = tuple(
            replace(wire, weight=math.nan, strength=0.0, value=math.nan)
            if wire.is_rest
            else replace(wire, weight=math.nan, strength=0.0)
            for wire in self.wires
        )
        return replace(self, wires=wires, total=math.nan, unlogged=None)


def default_row(result: Result, training_state: TrainingState | None) -> int:
    """The row that descent has just learnt from, or else the first training row."""
    first = (
        np.array([0])
        if training_state is None or training_state.batch is None
        else training_state.batch[:1]
    )
    return int(result.problem.design.training.at(first)[0])


def neuron_of(result: Result, row: int, most_wires: int = 8) -> Neuron:
    """`most_wires` is at least 3."""
    problem, rows = result.problem, np.array([row])
    terms, table = problem.terms, problem.design.table
    weights, values = result.solution.coef, unshifted_rows(terms, table, rows)[0]
    with np.errstate(all="ignore"):
        total = terms.evaluate(result.solution.shifted, terms.basis(terms.read(table, rows)))
        values[~np.isfinite(values) | _has_unknown_level(result, row)] = np.nan
        if np.isnan(values).any():
            total[0] = np.nan
        largest = max(np.abs(weights).max(), np.abs(problem.minimum.coef).max()) or 1.0
        shown = len(terms) if len(terms) <= most_wires else most_wires - 1
        tidy, labels, symbols = (
            display_coef(weights, problem),
            term_labels(terms),
            weight_symbols(terms),
        )
        wires = [
            Wire(
                labels[j] or "bias",
                symbols[j],
                float(values[j]),
                float(tidy[j]),
                float(abs(weights[j]) / largest),
            )
            for j in range(shown)
        ]
        if shown < len(terms):
            rest = float(values[shown:] @ weights[shown:])
            wires.append(Wire(count(len(terms) - shown, "more input"), "", rest, math.nan))
    return Neuron(
        row,
        f"Row {row + 1:,}{_ROW_KINDS[RowState(problem.design.states[row])]}",
        tuple(wires),
        float(total[0]),
        problem.objective.loss,
        f"1 = {terms.classes.positive}" if terms.classes else terms.target.name,
        _actual(result, row),
        float(in_target_units(terms, total)[0]) if terms.target.log else None,
    )


def _actual(result: Result, row: int) -> float:
    terms, table = result.problem.terms, result.problem.design.table
    if target := terms.classes:
        # A missing or unseen class would otherwise pass for 0.
        label = table[target.column].text_at(row)
        is_unseen = not (target.is_numeric or target.is_against_rest or label in target.classes)
        if is_unseen or table[target.column].missing[row]:
            return math.nan
    return float(terms.target.read(table, np.array([row]))[0])


def activation_curve(neuron: Neuron) -> tuple[Floats, tuple[float, float] | None]:
    """Points of σ, and this row's place on it, with both axes scaled to at most 1 in size."""
    reach = 1.0 if neuron.is_linear else _CURVE_REACH
    z = np.append(np.linspace(-reach, reach, 25), np.clip(neuron.total, -reach, reach))
    outputs = neuron.loss.activation(z)
    points = np.column_stack([z / reach, outputs / np.abs(outputs[:-1]).max()])
    is_placed = not neuron.is_linear and math.isfinite(neuron.total)
    return points[:-1], (float(points[-1, 0]), float(points[-1, 1])) if is_placed else None


def _has_unknown_level(result: Result, row: int) -> Mask:
    """For each term. A missing or unseen category would otherwise pass for the baseline."""
    terms, unknown = result.problem.terms, set()
    for name, known in terms.levels.items():
        codes, levels = result.problem.design.table[name].categories
        if codes[row] < 0 or levels[codes[row]] not in known:
            unknown.add(name)
    monomials = terms.monomials[terms.active]
    return np.array([any(terms.variables[i].column in unknown for i, _ in m) for m in monomials])
