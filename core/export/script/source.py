"""Writes the script. Users' text enters it only through `literal`, never in a comment."""

import json
import math
import re
import textwrap
from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np

from core.arrays import Floats
from core.caching import cached_property
from core.data.cells.marks import guarded
from core.data.formulas.sources import needed_columns
from core.data.table import Kind
from core.errors import FitError
from core.export.script.formulas import formula_code
from core.export.script.libraries import (
    KERAS_LOSSES,
    LIBRARIES,
    SGD_LOSSES,
    KerasLoss,
    sklearn_class,
    why_not,
)
from core.export.script.rows import held_out_name, rows_looked_back, script_columns
from core.export.templates import template
from core.model.algebra.triangles import lengths
from core.model.design.stated import Stated
from core.model.design.terms import BinaryTarget, Variable
from core.model.result import Result
from core.solvers.optimizers.proximal import NUMPY_EPOCH_SETUP, numpy_step
from core.solvers.plan import Plan
from core.solvers.stepper import Stepper

# Beyond this condition number, libraries lose digits or take a column for a dependent one.
_WELL_CONDITIONED = 1e5


def script_source(library: str, result: Result, plan: Plan | None, data_name: str) -> str:
    """The script that repeats `result` on the file `data_name` in its own folder."""
    if reason := why_not(library, result, plan):
        raise FitError(f"There is no {LIBRARIES[library]} script for this fit. {reason}")
    problem, model = result.problem, _Model(library, result, plan)
    spec, matrix = problem.spec, "Z" if model.is_standardised else "X"
    shuffles = bool(plan and plan.is_noisy and plan.settings.shuffle)
    whole_epochs = plan and result.steps and not (shuffles or result.steps % plan.steps_per_epoch)
    in_batches = plan and (plan.is_noisy if library == "numpy" else not whole_epochs)
    helpers, formulas = formula_code(problem.design.table, spec.columns, literal)
    kinds = [problem.design.table[name].kind for name in script_columns(problem.design)]
    values = {
        "library": library,
        "library_name": LIBRARIES[library],
        "data_name": data_name,
        "result": result,
        "spec": spec,
        "loss": problem.objective.loss,
        "penalty": problem.penalty,
        "model": model,
        "has_validation": problem.validation is not None,
        "held_out": held_out_name(problem.design),
        "has_dates": Kind.DATE in kinds,
        "helpers": helpers,
        "formulas": formulas,
        "has_statistics": any(
            problem.design.table[name].computation.statistics
            for name in needed_columns(problem.design.table, spec.columns)
        ),
        "has_lag": bool(rows_looked_back(problem.design)),
        "plan": plan,
        "decays": bool(plan and math.isfinite(plan.decay_steps)),
        "shuffles": shuffles,
        "whole_epochs": whole_epochs,
        "in_batches": in_batches,
        "epochs_per_shuffle": plan and Stepper(plan).epochs_per_shuffle,
        "proximal_step": numpy_step,
        "epoch_setup": NUMPY_EPOCH_SETUP,
        # Pieces of code.
        "Z": matrix,
        "inputs": f"{matrix}[:, 1:]" if spec.intercept else matrix,
        "rows": "[rows]" if in_batches else "",
        "sample_weight": ", sample_weight=r" if spec.weights else "",
        "literal": literal,
        "array": _array,
    }
    fitting = template(f"script_{library}.py.jinja").render(values).rstrip()
    source = template("script.py.jinja").render(values, fitting=fitting)
    return re.sub(r"\n{4,}", "\n\n\n", source).rstrip() + "\n"


def literal(value: str | float) -> str:
    if not isinstance(value, str):
        return repr(float(value))
    return json.dumps(value, ensure_ascii=False) if value.isprintable() else repr(value)


def _array(values: Iterable[float]) -> str:
    lines = textwrap.wrap(", ".join(map(literal, values)), 72, break_on_hyphens=False)
    inner = lines[0] if len(lines) == 1 else "".join(f"\n    {line}" for line in lines) + "\n"
    return f"np.array([{inner}])"


def _signed(amount: float) -> str:
    return f" {'-' if amount < 0 else '+'} {literal(abs(amount))}"


def _combination(factors: Floats) -> str:
    """The code for `factors @ w`."""
    parts = (f"{_signed(a)} * w[{j}]" for j, a in enumerate(factors) if a)
    return "".join(parts).replace(" 1.0 * ", " ").removeprefix(" +").strip()


@dataclass(frozen=True, eq=False)
class _Model:
    """The columns that the script fits, and the way back to the user's coefficients."""

    library: str
    result: Result
    plan: Plan | None

    @property
    def is_smallest(self) -> bool:
        """Whether it takes the pseudo-inverse to pick these coefficients."""
        result = self.result
        return not (self.plan or result.problem.is_unique or result.omits_dependent)

    @cached_property
    def kept(self) -> list[int]:
        is_dropped = np.isnan(self.result.coefficients) & self.result.omits_dependent
        return list(map(int, np.flatnonzero(~is_dropped)))

    @cached_property
    def _plain_factor(self) -> Floats:
        return self.result.problem.unshifted_factor[:, self.kept]

    @property
    def cut_off(self) -> str:
        """A share of the largest singular value that only the dependent directions lie below."""
        values = np.linalg.svd(self._plain_factor, compute_uv=False)
        least = values[max(len(self.result.problem.rank.kept), 1) - 1] / (values[0] or 1.0)
        return f"{min(1e-10, least / 30):.0e}"

    @cached_property
    def _is_ill_conditioned(self) -> bool:
        return bool(np.linalg.cond(self._plain_factor) > _WELL_CONDITIONED)

    @property
    def is_standardised(self) -> bool:
        if self.plan:
            return self.plan.settings.scale
        # statsmodels' QR needs no scaling, and its summary should be in the user's units.
        problem = self.result.problem
        is_iterative = self.library == "sklearn" and not problem.objective.is_quadratic
        wanted = self._is_ill_conditioned and self.library != "statsmodels" and not self.is_smallest
        return wanted or is_iterative or bool(problem.penalty)

    @property
    def sklearn_class(self) -> str | None:
        return sklearn_class(self.result, descends=self.plan is not None)

    @property
    def sgd_loss(self) -> str:
        return SGD_LOSSES[self.result.loss.key]

    @property
    def keras_loss(self) -> KerasLoss:
        return KERAS_LOSSES[self.result.loss.key]

    @property
    def sklearn_options(self) -> str:
        """By default it takes columns for dependent that merely differ little."""
        options = ["fit_intercept=False"] * (not self.result.problem.terms.intercept)
        return ", ".join(options + ["tol=1e-15"] * self._is_ill_conditioned)

    @cached_property
    def centres(self) -> Floats:
        """What is taken off each variable before powers and products are formed."""
        problem, terms = self.result.problem, self.result.problem.terms
        if self.plan:
            wanted, centres = self.plan.settings.scale, problem.variable_means
        else:
            factor = self._plain_factor
            is_fragile = np.linalg.cond(factor / np.maximum(lengths(factor), 1e-300)) > 1e7
            wanted, centres = bool(problem.is_unique and is_fragile), terms.shifts
        wanted &= terms.intercept and not problem.penalty
        # Standardising centres a lone first power by itself.
        wanted &= any(terms.factors) or not self.is_standardised
        return np.where([wanted and v.level is None for v in terms.variables], centres, 0.0)

    @property
    def columns(self) -> dict[str, str]:
        design = self.result.problem.design
        return {
            name: "str" if design.table[name].kind is Kind.TEXT else "float"
            for name in script_columns(design)
        }

    @property
    def terms(self) -> dict[str, str]:
        """Each kept term's name, and the expression for its values."""
        terms, found = self.result.problem.terms, {}
        monomials = terms.monomials[terms.active]
        for place in self.kept:
            factors = [
                self.expression(terms.variables[index], self.centres[index])
                + f" ** {power}" * (power > 1)
                for index, power in monomials[place]
            ]
            name = terms.names[place]
            while name in found:
                name += " "
            found[name] = " * ".join(factors) or "np.ones(len(data))"
        return found

    @staticmethod
    def expression(variable: Variable, centre: float = 0.0) -> str:
        text = f"data[{literal(variable.column)}]"
        if isinstance(variable, BinaryTarget) and variable.is_numeric:
            return f"({text} == {literal(float(variable.positive))})"
        if variable.level is not None:
            # The file guards text that a spreadsheet would take for a formula.
            return f"({text} == {literal(guarded(variable.level))})"
        text = f"np.log({text})" if variable.log else text
        return f"({text}{_signed(-centre)})" if centre else text

    @property
    def expansion(self) -> list[str]:
        """Each plain coefficient in terms of the centred ones, `w`; empty if they are the same."""
        if not self.centres.any():
            return []
        matrix = self.result.problem.terms.expansion_matrix(-self.centres)
        return list(map(_combination, matrix))

    @cached_property
    def stated_terms(self) -> list[tuple[str, str]]:
        """With dates, each term of the window's equation, and its coefficient in terms of `w`."""
        stated, terms = Stated.of(self.result.problem.design), self.result.problem.terms
        if not stated.clocks:
            return []
        matrix = stated.scales[:, None] * terms.expansion_matrix(stated.origins - self.centres)
        labels = (
            "".join(f" * {stated.labels[i]}" + f"^{power}" * (power > 1) for i, power in monomial)
            for monomial in terms.monomials[terms.active]
        )
        lines = zip(labels, matrix[:, self.kept], strict=True)
        return [(label, _combination(line)) for label, line in lines if line.any()]

    @property
    def constant_scales(self) -> dict[int, float]:
        """What stands in for a deviation of zero."""
        problem, terms = self.result.problem, self.result.problem.terms
        offsets = np.where(self.centres != 0, terms.shifts - self.centres, terms.shifts)
        columns = terms.expansion_matrix(offsets)
        spreads = lengths(problem.qr.factor[1:, terms.active] @ columns)
        spreads, scales = spreads / np.sqrt(problem.qr.weight), problem.scales(columns)
        return {
            place: float(scales[term])
            for place, term in enumerate(self.kept)
            if (term or not terms.intercept) and spreads[term] < scales[term] / 2
        }

    @property
    def curvatures(self) -> Floats:
        penalty = self.result.problem.penalty
        return np.asarray(penalty.curvatures(standardised=self.is_standardised)[self.kept])

    @property
    def thresholds(self) -> Floats:
        penalty = self.result.problem.penalty
        return np.asarray(penalty.thresholds(standardised=self.is_standardised)[self.kept])
