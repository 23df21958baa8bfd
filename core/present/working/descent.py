"""One step of gradient descent, worked in the coordinates that the run really uses."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from core.arrays import Floats, Indices
from core.caching import cached_property
from core.present.round_off import without_dust
from core.present.tables.base import Heading, Line, ReportTable
from core.present.working import derivations, scaling
from core.present.working.page import (
    SEAM,
    Block,
    Formula,
    Page,
    Picks,
    Section,
    Text,
    aside,
    chain,
    rounded,
    stack,
    tex,
    vector,
)
from core.present.working.sheet import Sheet
from core.present.working.update import Update
from core.solvers import kernel
from core.solvers.descent import TrainingState
from core.solvers.settings import Rule
from core.wording import count, number, subscript

_TABLE_DIGITS = 5


def descent_page(sheet: Sheet, training_state: TrainingState) -> Page:
    if training_state.is_last and not training_state.step:
        start = chain(f"w = {sheet.weight_names}", vector(training_state.result.solution.coef))
        blocks = (
            Text("This run ends where it starts."),
            start,
            sheet.loss(training_state.result.mse),
        )
        return (Section("No step to take", blocks),)
    update = Update.of(training_state)
    writer, space = (
        _Writer(sheet, update, *sheet.written_rows(update.batch)),
        training_state.plan.space,
    )
    steps = (
        writer.start(taken=bool(training_state.step)),
        writer.predict(),
        writer.slope(),
        writer.move(),
    )
    if not space.scaled:
        return steps
    return *steps, scaling.way_back(sheet, space, update.after[0])


@dataclass(frozen=True, eq=False)
class _Writer:
    sheet: Sheet
    update: Update
    # Which rows of the batch are written out, and where they stand in the table.
    picks: Picks
    rows: Indices

    @property
    def x(self) -> str:
        return "z" if self.update.plan.space.scaled else "x"

    @property
    def w(self) -> str:
        return "u" if self.update.plan.space.scaled else "w"

    @cached_property
    def inputs(self) -> Floats:
        """The rows that are written out, as descent sees them."""
        problem, space = self.sheet.problem, self.update.plan.space
        if not space.scaled:
            return self.sheet.inputs(self.rows)
        values = problem.terms.read(problem.design.table, self.rows)
        return without_dust(problem.terms.basis(values).T @ space.columns, 1.0)

    @cached_property
    def predictions(self) -> Floats:
        weights = self.update.before[0]
        return without_dust(self.inputs @ weights, np.abs(self.inputs) @ np.abs(weights))

    @cached_property
    def errors(self) -> Floats:
        target = self.sheet.target(self.rows)
        return without_dust(self.predictions - target, np.abs(target))

    def weights(self, state: Floats) -> str:
        if self.update.plan.space.scaled:
            return vector(without_dust(state[0], np.abs(state[0]).max()))
        return self.sheet.coefficients(state[0])

    def slopes(self, values: Floats) -> Floats:
        problem = self.sheet.problem
        sizes = self.sheet.sizes / np.sqrt(problem.summary.weight)
        inputs = 1.0 if self.update.plan.space.scaled else sizes[:-1]
        return without_dust(values, inputs * sizes[-1])

    def start(self, *, taken: bool) -> Section:
        sheet, update, plan = self.sheet, self.update, self.update.plan
        epoch, place = divmod(update.step - 1, plan.steps_per_epoch)
        where = f"Epoch {epoch + 1:,}: the batch B is all {count(update.size, 'row')}."
        if plan.is_noisy:
            order = "shuffled" if plan.settings.shuffle else "in table order"
            where = (
                f"Epoch {epoch + 1:,}, batch {place + 1:,} of {plan.steps_per_epoch:,}: "
                f"B is {count(update.size, 'row')}, {order}."
            )
        blocks: list[Block] = [Text(where), *sheet.legend()]
        names = sheet.weight_names
        if plan.space.scaled:
            blocks += scaling.way_in(sheet, plan.space)
            names = stack([f"u_{{{j}}}" for j in sheet.numbers], sheet.columns)
        blocks.append(chain(f"{self.w} = {names}", self.weights(update.before)))
        title = f"Step {update.step:,} starts from" if taken else "Step 1 will start from"
        return Section(f"{title} these weights", tuple(blocks))

    def _cells(self, values: Floats) -> list[str]:
        """The written-out ones of a value for each term."""
        columns = self.sheet.columns
        return columns.spread(_texts(values[columns.indices]), "…")

    def _headings(self, prefix: str = "") -> list[str]:
        names = [f"{prefix}{self.x}{subscript(j)}" for j in self.sheet.numbers]
        return self.sheet.columns.spread(names, "…")

    def _table(self, headings: list[str], cells: list[list[str]], *footer: Line) -> ReportTable:
        lines = [
            Line(f"{row + 1:,}", tuple(each)) for row, each in zip(self.rows, cells, strict=True)
        ]
        lines = self.picks.spread(lines, Line("⋮", ("⋮",) * len(headings)))
        return ReportTable("", tuple(map(Heading, ("Row", *headings))), (*lines, *footer))

    def predict(self) -> Section:
        outcomes = np.column_stack([self.predictions, self.sheet.target(self.rows), self.errors])
        cells = [
            [*self._cells(inputs), *_texts(outcome)]
            for inputs, outcome in zip(self.inputs, outcomes, strict=True)
        ]
        table = self._table([*self._headings(), "ŷ", "y", "e = ŷ − y"], cells)
        title = "Predict each row, and take its error"
        return Section(title, (table,), derivations.prediction(self.x, self.w))

    def slope(self) -> Section:
        sheet, update, summary = self.sheet, self.update, self.sheet.problem.summary
        mean = self.slopes(update.mean_pull)
        leading, prefix, r = {"e": self.errors}, "e·", ""
        blocks: list[Block] = []
        if (weights := sheet.row_weights(self.rows)) is not None:
            leading["r"], prefix, r = weights * summary.rows / summary.weight, "r·e·", r"r_i\, "
            blocks.append(aside(f"r is {sheet.weights_name} divided by its mean."))
        cells = [
            [*_texts(lead), *self._cells(lead.prod() * inputs)]
            for lead, inputs in zip(np.array([*leading.values()]).T, self.inputs, strict=True)
        ]
        footer = Line("Mean", (*[""] * len(leading), *self._cells(mean)))
        blocks.append(self._table([*leading, *self._headings(prefix)], cells, footer))
        definition = rf"\frac{{1}}{{{update.size}}} \sum_{{i \in B}} {r} e_i\, {self.x}_i"
        if sheet.problem.spec.ridge:
            penalty = update.plan.space.penalty
            blocks += [
                Text("Ridge pulls each weight towards zero, with a strength p:"),
                chain("p", vector(penalty)),
                chain(
                    "g",
                    rf"{definition} + p \odot {self.w}",
                    f"{vector(mean)}{SEAM}+ {vector(update.penalty_pull)}",
                    self.gradient,
                ),
            ]
        else:
            blocks.append(chain("g", definition, self.gradient))
        blocks += self._whose_gradient()
        title = "Average error × input: the gradient"
        return Section(title, tuple(blocks), derivations.chain_rule(sheet, self.x, self.w))

    @property
    def gradient(self) -> str:
        return vector(self.slopes(self.update.gradient))

    def _whose_gradient(self) -> list[Block]:
        sheet, update, summary = self.sheet, self.update, self.sheet.problem.summary
        penalised = ", penalty included" * bool(sheet.problem.spec.ridge)
        whose = f"g is the gradient of ½·MSE on this batch{penalised}."
        if sheet.measure.key == "half":
            return [Text(whose)]
        times, name = 2.0, "MSE"
        if sheet.measure.key == "sum":
            times, name = 2 * update.size * summary.weight / summary.rows, "the sum of squares"
        same_step = f"takes the same step at a rate of {number(update.rate / times)}"
        if update.plan.settings.rule == Rule.ADAM:
            same_step = "takes all but the same step, since Adam divides the factor out"
        scaled = vector(times * self.slopes(update.gradient))
        often = "twice" if times == 2 else f"{number(times)} times"
        return [
            Text(f"{whose} That of {name} is {often} as large, and {same_step}."),
            chain(rf"\nabla {sheet.loss_symbol}", rf"{tex(times)}\, g", scaled),
        ]

    def move(self) -> Section:
        sheet, update, plan, w = self.sheet, self.update, self.update.plan, self.w
        rule, rate, g = plan.settings.rule, tex(update.rate), self.gradient
        decays = update.rate != plan.segment(update.step - 1)[0]
        note = ", which decays from step to step" * decays
        blocks: list[Block] = [Text(f"The learning rate is η = {number(update.rate, 6)}{note}.")]
        direction, amount = "g", rf"{rate} {g}"
        if rule == Rule.MOMENTUM:
            blocks.append(self._running("v", 1, kernel.MOMENTUM_DECAY, "", "g", g))
            direction, amount = "v", f"{rate} {vector(self.slopes(update.after[1]))}"
        elif rule == Rule.ADAM:
            first, second = kernel.ADAM_MEAN_DECAY, kernel.ADAM_SQUARE_DECAY
            squared = vector(self.slopes(update.gradient) ** 2)
            direction = "d"
            moved = vector((update.before[0] - update.after[0]) / update.rate)
            amount = f"{rate} {moved}"
            blocks += [
                self._running("m", 1, first, tex(1 - first), "g", g),
                self._running("v", 2, second, tex(1 - second), "g^2", squared),
                chain(
                    "d",
                    rf"\frac{{m / (1 - {first}^{{{update.step}}})}}"
                    rf"{{\sqrt{{v / (1 - {second}^{{{update.step}}})}} + "
                    rf"{tex(kernel.ADAM_EPSILON)}}}",
                    moved,
                ),
            ]
        parts = (
            rf"{w} \leftarrow {w} - \eta\, {direction}",
            f"{{}}= {self.weights(update.before)}{SEAM}- {amount}",
            f"{{}}= {self.weights(update.after)}",
        )
        before, after = (
            sheet.loss_value(float(sheet.problem.summary.mse(plan.space.shifted(state[0]))))
            for state in (update.before, update.after)
        )
        blocks += [
            Formula(parts, is_answer=not plan.space.scaled),
            Text("The loss on all training rows, before and after:"),
            Formula((rf"{sheet.loss_symbol} = {before} \to {after}",)),
        ]
        return Section("Step downhill", tuple(blocks), derivations.UPDATES[rule])

    def _running(self, name: str, line: int, keep: float, add: str, what: str, new: str) -> Formula:
        """A running mean's update, in symbols and in numbers."""
        old, now = vector(self.update.before[line]), vector(self.update.after[line])
        symbols = rf"{name} \leftarrow {keep}\, {name} + {add}\, {what}"
        return Formula((symbols, f"{{}}= {keep} {old}{SEAM}+ {add} {new}", f"{{}}= {now}"))


def _texts(values: Sequence[float] | Floats) -> list[str]:
    return [rounded(value, _TABLE_DIGITS) for value in values]
