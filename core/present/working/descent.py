"""One step of gradient descent, worked in the coordinates that the run really uses."""

from collections.abc import Sequence
from dataclasses import dataclass
from string import Template

import numpy as np

from core.arrays import Floats, Indices
from core.caching import cached_property
from core.present.round_off import zero_round_off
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
    stack,
    table_texts,
    tex,
    vector,
)
from core.present.working.sheet import Sheet
from core.present.working.update import Update
from core.solvers.descent import TrainingState
from core.solvers.optimizers.proximal import ProximalStep
from core.wording import count, number, subscript


def descent_page(sheet: Sheet, training_state: TrainingState) -> Page:
    if training_state.is_last and not training_state.step:
        start = chain(f"w = {sheet.weight_names}", vector(training_state.result.solution.coef))
        blocks = (
            Text("This run ends where it starts."),
            start,
            sheet.loss(training_state.result.solution),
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
        *writer.move(),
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
        return self.sheet.scaled_input if self.update.plan.space.scaled else "x"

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
        return zero_round_off(problem.terms.basis(values).T @ space.columns, 1.0)

    @cached_property
    def sums(self) -> Floats:
        weights = self.update.before[0]
        return zero_round_off(self.inputs @ weights, np.abs(self.inputs) @ np.abs(weights))

    @cached_property
    def predictions(self) -> Floats:
        return self.sheet.loss_function.activation(self.sums)

    @cached_property
    def errors(self) -> Floats:
        target = self.sheet.target(self.rows)
        return zero_round_off(self.predictions - target, np.abs(target))

    def weights(self, state: Floats) -> str:
        if self.update.plan.space.scaled:
            return vector(zero_round_off(state[0], np.abs(state[0]).max()))
        return self.sheet.coefficients(state[0])

    def slopes(self, values: Floats) -> Floats:
        problem = self.sheet.problem
        sizes = self.sheet.sizes / np.sqrt(problem.qr.weight)
        inputs = 1.0 if self.update.plan.space.scaled else sizes[:-1]
        return zero_round_off(values, inputs * sizes[-1])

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
        return columns.spread(table_texts(values[columns.indices]), "…")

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
        sheet = self.sheet
        outcomes = {"ŷ": self.predictions, "y": sheet.target(self.rows), "e = ŷ − y": self.errors}
        if sheet.has_activation:
            outcomes = {"z": self.sums, "ŷ = σ(z)": outcomes.pop("ŷ"), **outcomes}
        cells = [
            [*self._cells(inputs), *table_texts(outcome)]
            for inputs, *outcome in zip(self.inputs, *outcomes.values(), strict=True)
        ]
        blocks = (
            *sheet.activation_definition(),
            self._table([*self._headings(), *outcomes], cells),
        )
        title = "Predict each row and find its error"
        return Section(title, blocks, derivations.prediction(sheet, self.x, self.w))

    def slope(self) -> Section:
        sheet, update = self.sheet, self.update
        mean = self.slopes(update.loss_gradient)
        blocks: list[Block] = [*sheet.loss_definition(), *sheet.relative_weights_note()]
        leading, prefix, row_slopes = self._row_slopes()
        cells = [
            [*table_texts(lead), *self._cells(slope * inputs)]
            for lead, slope, inputs in zip(
                np.array([*leading.values()]).T, row_slopes, self.inputs, strict=True
            )
        ]
        footer = Line("Mean", (*[""] * len(leading), *self._cells(mean)))
        blocks.append(self._table([*leading, *self._headings(prefix)], cells, footer))
        definition = rf"\frac{{1}}{{{update.size}}} \sum_{{i \in B}} {sheet.row_slope}\, {self.x}_i"
        if sheet.penalty.ridge:
            penalty = update.plan.space.penalty
            blocks += [
                Text("The ridge penalty shrinks each weight towards zero, with strength p:"),
                chain("p", vector(penalty)),
                chain(
                    "g",
                    rf"{definition} + p \odot {self.w}",
                    f"{vector(mean)}{SEAM}+ {vector(update.penalty_gradient)}",
                    self.gradient,
                ),
            ]
        else:
            blocks.append(chain("g", definition, self.gradient))
        blocks += self._whose_gradient()
        title = f"Average {'error' if sheet.psi_is_error else 'ψ'} × input: the gradient"
        return Section(title, tuple(blocks), derivations.chain_rule(sheet, self.x, self.w))

    def _row_slopes(self) -> tuple[dict[str, Floats], str, Floats]:
        """The columns that lead to each row's factor on its inputs, its symbols, and its values."""
        errors, weights = self.errors, self.sheet.relative_weights(self.rows)
        if self.sheet.psi_is_error:
            if weights is None:
                return {"e": errors}, "e·", errors
            return {"e": errors, "r": weights}, "r·e·", errors * weights
        slopes = self.sheet.loss_function.gradient(errors, 0.0, 1.0 if weights is None else weights)
        if weights is None:
            return {"e": errors, "ψ(e)": slopes}, "ψ·", slopes
        if self.sheet.weights_scale_error:
            psi = slopes / np.sqrt(weights)
            return {"e": errors, "r": weights, "ψ(√r·e)": psi}, "√r·ψ·", slopes
        return {"e": errors, "r": weights, "ψ(e)": slopes / weights}, "r·ψ·", slopes

    @property
    def gradient(self) -> str:
        return vector(self.slopes(self.update.gradient))

    def _whose_gradient(self) -> list[Block]:
        sheet, update, summary = self.sheet, self.update, self.sheet.problem.qr
        penalised = ", ridge penalty included" * bool(sheet.penalty.ridge)
        whose = f"g is the gradient of {sheet.descended_name} on this batch{penalised}."
        if sheet.measure.key == "half" or not sheet.is_squared:
            return [Text(whose)]
        times, name = 2.0, "the MSE"
        if sheet.measure.key == "sum":
            times, name = 2 * update.size * summary.weight / summary.rows, "the sum of squares"
        same_step = f"gives the same step with a learning rate of {number(update.rate / times)}"
        if (optimizer := update.plan.optimizer).is_adaptive:
            same_step = (
                f"gives almost the same step, because {optimizer.name} cancels constant factors"
            )
        scaled = vector(times * self.slopes(update.gradient))
        often = "twice" if times == 2 else f"{number(times)} times"
        return [
            Text(f"{whose} The gradient of {name} is {often} as large. It {same_step}."),
            chain(rf"\nabla {sheet.loss_symbol}", rf"{tex(times)}\, g", scaled),
        ]

    def move(self) -> Page:
        update, plan, w = self.update, self.update.plan, self.w
        decays = update.rate != plan.segment(update.step - 1)[0]
        note = ", which decays from step to step" * decays
        blocks: list[Block] = [Text(f"The learning rate is η = {number(update.rate, 6)}{note}.")]
        blocks += [Formula(self._filled(parts)) for parts in plan.optimizer.formulas]
        direction, values = self._filled(plan.optimizer.direction)
        amount = f"{tex(update.rate)} {values}"
        opening = rf"{w} \leftarrow" if update.proximal is None else "q ="
        parts = (
            rf"{opening} {w} - \eta\, {direction}",
            f"{{}}= {self.weights(update.before)}{SEAM}- {amount}",
            f"{{}}= {self.weights(update.moved[None])}",
        )
        derivation = derivations.update(plan.optimizer)
        if update.proximal is None:
            blocks += [Formula(parts, is_answer=not plan.space.scaled), *self._progress()]
            return (Section("Step downhill", tuple(blocks), derivation),)
        downhill = Section("Step downhill", (*blocks, Formula(parts)), derivation)
        return downhill, self._shrink(update.proximal)

    def _shrink(self, step: ProximalStep) -> Section:
        sheet, update, plan, w = self.sheet, self.update, self.update.plan, self.w
        strength = sheet.shared("lasso") + r"\, \text{sd}" * (not plan.space.scaled)
        size, moved = plan.optimizer.step_size_formula, "q"
        blocks: list[Block] = [
            Text(
                f"The lasso now moves each weight towards 0 by a threshold t, and stops at 0. "
                f"{'The intercept has none. ' * sheet.problem.terms.intercept}"
                f"Here λ = {number(sheet.penalty.lasso)}."
            )
        ]
        if plan.is_noisy:
            moved = "q + c"
            added = step.step_sizes * plan.space.thresholds
            blocks += [
                aside(
                    "The threshold t accumulates during an epoch. The amount c that was already "
                    "subtracted is added back first. This stops the noise of single rows from "
                    "moving a weight away from 0."
                ),
                Formula(
                    (
                        rf"t \leftarrow t + {size} \cdot {strength}",
                        f"{{}}= {vector(step.earlier_threshold)}{SEAM}+ {vector(added)}",
                        f"{{}}= {vector(step.threshold)}",
                    )
                ),
                chain(
                    moved,
                    f"{vector(step.moved)}{SEAM}+ {vector(step.carried)}",
                    vector(step.moved + step.carried),
                ),
            ]
        else:
            blocks.append(chain("t", rf"{size} \cdot {strength}", vector(step.threshold)))
        parts = (
            rf"{w} \leftarrow \mathrm{{sign}}({moved})\, \max(|{moved}| - t, 0)",
            f"{{}}= {self.weights(update.after)}",
        )
        blocks += [Formula(parts, is_answer=not plan.space.scaled), *self._progress()]
        title = "Shrink towards 0: the proximal step"
        return Section(title, tuple(blocks), derivations.soft_threshold("t"))

    def _progress(self) -> list[Block]:
        sheet, space = self.sheet, self.update.plan.space
        weights = np.array([self.update.before[0], self.update.after[0]])
        losses = sheet.problem.objective.training_loss(space.shifted(weights))
        before, after = (sheet.loss_value(float(loss)) for loss in losses)
        blocks: list[Block] = [
            Text("The loss on all training rows, before and after:"),
            Formula((rf"{sheet.loss_symbol} = {before} \to {after}",)),
        ]
        if sheet.penalty:
            before, after = map(tex, losses + sheet.penalty.value(space.coef(weights)))
            blocks.append(Formula((sheet.penalised_symbol, rf"{{}}= {before} \to {after}")))
        return blocks

    def _filled(self, parts: Sequence[str]) -> tuple[str, ...]:
        """An optimizer's LaTeX, with this step's numbers in its placeholders."""
        update = self.update
        numbers = {
            "g": self.gradient,
            "g2": vector(self.slopes(update.gradient) ** 2),
            "d": vector((update.before[0] - update.moved) / update.rate),
            "t": str(update.step),
        }
        for name, state in (("old", update.before), ("new", update.after)):
            numbers |= {f"{name}{row}": vector(values) for row, values in enumerate(state)}
        return tuple(Template(part).substitute(numbers) for part in parts)
