"""A design, its QR factor, its objective, and the minimum that every solver aims at."""

from dataclasses import dataclass, replace

import numpy as np

from core.arrays import Floats
from core.caching import cached_property
from core.data.table import Table
from core.errors import FitError
from core.messages import Message
from core.model.algebra.collinearity import Collinearity, measure_collinearity
from core.model.algebra.magnitudes import check_magnitudes
from core.model.algebra.qr_factor import QRFactor, factorise, lengths, triangular
from core.model.algebra.rank import RANK_TOLERANCE, Rank, judge_rank
from core.model.algebra.refine import Refined, refine, worth_refining
from core.model.algebra.totals import SampledSource, model_totals
from core.model.design.chunks import HeldOutChunks, SingleChunk, TrainingChunks
from core.model.design.matrix import Design, build_design, sample_design
from core.model.design.notes import Code, merged
from core.model.design.rows import RowState
from core.model.design.spec import HoldOut, ModelSpec
from core.model.design.terms import Terms
from core.model.losses import loss_of
from core.model.losses.base import Loss
from core.model.objective import Objective, QuadraticObjective, RowObjective
from core.model.objective.by_rows import minimise
from core.model.objective.minimum import Minimisation, Minimum, Separation
from core.model.objective.passes import Passes
from core.model.penalty import Penalty
from core.wording import count, listed, quoted

_LARGEST_COEFFICIENT = 1e300


@dataclass(frozen=True, eq=False)
class Solution:
    """A coefficient vector in both bases, with its training error."""

    shifted: Floats
    coef: Floats
    # NaN for a yes/no target.
    mse: float


@dataclass(frozen=True, eq=False)
class Problem:
    design: Design
    qr: QRFactor
    validation: QRFactor | None
    rows_skipped: int
    # Set if the rows come from files. `design` then holds a sample of them, which may be all.
    chunks: TrainingChunks | None = None

    def __post_init__(self) -> None:
        check_magnitudes(self.terms, self.qr)

    @classmethod
    def of(cls, table: Table, spec: ModelSpec) -> "Problem":
        design = build_design(table, spec)
        validation = factorise(design, design.validation) if design.validation else None
        qr = factorise(design, design.training)
        return cls(design, qr, validation, design.count(RowState.SKIPPED))

    @classmethod
    def of_chunks(cls, source: SampledSource, sample: Table, spec: ModelSpec) -> "Problem":
        """The problem of all the rows of `source`, with the design of its `sample`."""
        selection, totals = model_totals(source, spec)
        terms, rows = selection.terms, sum(chunk.rows for chunk in source.chunks)
        assert terms is not None
        assert totals.training is not None
        training = totals.training.factor_in(terms)
        validation = totals.validation.factor_in(terms) if totals.validation else None
        skipped = rows - training.rows - (validation.rows if validation else 0)
        messages = merged(totals.skipped, spec.columns)
        if 0 < sample.row_count < rows:
            messages.insert(0, Message(Code.SAMPLED, {"count": rows, "sample": sample.row_count}))
        states = selection.sample_states(sample, source.sampled, source.chunks)
        design = sample_design(sample, spec, terms, states, messages)
        if spec.validation.method is HoldOut.FILE and design.validation:
            validation = factorise(design, design.validation)
        chunks = TrainingChunks(source, selection, totals.training_sizes)
        return cls(design, training, validation, skipped, chunks)

    @property
    def terms(self) -> Terms:
        return self.design.terms

    @property
    def spec(self) -> ModelSpec:
        return self.design.spec

    @property
    def rows_held_out(self) -> int:
        """Of the table's own rows; those of a validation file do not count."""
        if self.validation is None or self.spec.validation.method is HoldOut.FILE:
            return self.design.count(RowState.VALIDATION)
        return self.validation.rows

    @property
    def rows_excluded(self) -> int:
        if self.chunks:
            return self.chunks.source.rows_excluded
        return self.design.count(RowState.EXCLUDED)

    @property
    def has_all_rows(self) -> bool:
        """False when the design holds only a sample of the training or validation rows."""
        if self.validation and len(self.design.validation or ()) != self.validation.rows:
            return False
        return len(self.design.training) == self.qr.rows

    @property
    def training_rows(self) -> SingleChunk | TrainingChunks | None:
        """For a pass over all the training rows. None if only their QR factor is known."""
        return SingleChunk(self.design) if self.has_all_rows else self.chunks

    @cached_property
    def factor(self) -> Floats:
        """The triangular factor of [X y], without the column of ones if there is no intercept."""
        factor = self.qr.factor
        return factor if self.terms.intercept else triangular(factor[:, 1:])

    @cached_property
    def penalised_factor(self) -> Floats:
        """`factor` with the ridge penalty folded in, as rows that pull weights towards zero."""
        if not self.spec.ridge:
            return self.factor
        rows = self.penalty.rows(self.terms.to_coef, self.qr.weight)
        return triangular(np.vstack([self.factor, rows]))

    def scales(self, columns: Floats) -> Floats:
        """The deviation of each combination of shifted terms in `columns`; a constant's size."""
        mixed = self.qr.factor[:, self.terms.active] @ columns
        spread, level = lengths(mixed[1:]), np.abs(mixed[0])
        varies = spread > 1e-13 * level
        if self.terms.intercept:
            # Centring takes the level out exactly, however far from zero it is.
            varies = spread > 1e-13 * np.abs(self.qr.factor[0, 1:-1] @ columns[1:])
        scales = np.where(varies, spread, level) / np.sqrt(self.qr.weight)
        return np.where(scales > 1e-300, scales, 1.0)

    @cached_property
    def unshifted_factor(self) -> Floats:
        """`factor` in the user's units: a few rows [X y] with the same products as all the rows."""
        inputs, terms = self.factor[:, :-1], self.terms
        target = self.factor[:, -1] + inputs @ terms.target_offset
        return np.column_stack([inputs @ terms.from_coef, target])

    @cached_property
    def term_sizes(self) -> Floats:
        """The root mean square of each unshifted term."""
        return np.asarray(lengths(self.unshifted_factor[:, :-1]) / np.sqrt(self.qr.weight))

    @cached_property
    def penalised_scales(self) -> Floats:
        """What each coefficient is multiplied by in a penalty."""
        scales = self.scales(self.terms.from_coef)
        if self.terms.intercept:
            scales[0] = 0.0
        return scales

    @cached_property
    def _loss(self) -> Loss:
        """Before any parameter is chosen from the rows; `objective.loss` has it."""
        return loss_of(self.spec)

    @cached_property
    def penalty(self) -> Penalty:
        spec, loss = self.spec, self._loss
        is_needed = spec.ridge or spec.lasso or not loss.is_quadratic
        scales = self.penalised_scales if is_needed else np.zeros(len(self.terms))
        return Penalty(spec.ridge, scales, spec.lasso, loss.gradient_share)

    def with_spec(self, spec: ModelSpec) -> "Problem":
        """The same rows and terms under another penalty, or another loss for the same target."""
        return replace(self, design=replace(self.design, spec=spec))

    @property
    def unpenalised(self) -> "Problem":
        return self._unpenalised if self.penalty else self

    @cached_property
    def _unpenalised(self) -> "Problem":
        return self.with_spec(replace(self.spec, ridge=0.0, lasso=0.0))

    @cached_property
    def ordinary(self) -> "Problem":
        """The same rows and terms under squared loss, with no penalty."""
        spec = replace(self.spec, loss=ModelSpec.loss, huber_delta=None, ridge=0.0, lasso=0.0)
        return self.with_spec(spec)

    @cached_property
    def objective(self) -> Objective:
        if self._loss.is_quadratic:
            best, factors = self.least_squares, (self.qr, self.validation, self.penalised_factor)
            return QuadraticObjective(
                self.design, self._loss, self.penalty, best.shifted, *factors, best.mse
            )
        found, rows = self._found, (self.minimisation.rows, self.validation_passes)
        return RowObjective(self.design, found.loss, self.penalty, found.shifted, *rows, found)

    @cached_property
    def training_passes(self) -> Passes | None:
        """None if only the QR factor of the rows is known."""
        if self.training_rows is None:
            return None
        chunks = None if self.has_all_rows else self.chunks
        return Passes(self.design, self.qr.rows, self.qr.weight / self.qr.rows, chunks)

    @cached_property
    def validation_passes(self) -> Passes | None:
        rows, qr, chunks = self.design.validation, self.validation, self.chunks
        if chunks and qr and len(rows or ()) != qr.rows:
            held_out = HeldOutChunks(chunks.source, chunks.selection)
            return Passes(self.design, qr.rows, qr.weight / qr.rows, held_out)
        return Passes.of(self.design, rows) if rows else None

    @cached_property
    def minimisation(self) -> Minimisation:
        """The task of the exact method for a loss that is not quadratic."""
        rows, loss = self.training_passes, self._loss
        if rows is None or (rows.chunks and loss.why_not_streamed):
            reason = loss.why_not_streamed or f"The {loss.mean_name} needs all the rows"
            raise FitError(
                f"{reason}, and this file is read in pieces. Use squared loss, or a smaller file."
            )
        free = np.arange(len(self.terms)) if self.penalty else self.rank.kept
        metric = self.factor[:-1, :-1] / np.sqrt(self.qr.weight)
        return Minimisation(rows, loss, self.penalty, free, metric)

    @cached_property
    def _found(self) -> Minimum:
        task, start = self.minimisation, np.zeros(len(self.terms))
        if self._loss.is_robust:
            start = self._unrefined_least_squares()
        elif self.terms.intercept and self.terms.classes:
            share = min(max(float(self.qr.means[-1]), 1e-12), 1 - 1e-12)
            start[0] = np.log(share / (1 - share))
        return minimise(task, start)

    @property
    def separation(self) -> Separation | None:
        """Set if the classes are separated. `minimum` is then only a point far along the way."""
        return self._found.separation if self._loss.is_binary else None

    @property
    def has_flat_minimum(self) -> bool:
        """Whether other coefficients fit exactly as well, although no term depends on others."""
        return not (self._loss.is_quadratic or self._found.is_unique)

    @property
    def not_least_squares(self) -> str | None:
        """What makes the objective differ from ordinary least squares, as in "a ridge penalty"."""
        if not self._loss.is_quadratic:
            return self._loss.name
        return f"a {self.penalty.name}" if self.penalty else None

    @cached_property
    def rank(self) -> Rank:
        # Such a ridge penalty alone makes the standardised terms independent, well within
        # tolerance. A lasso penalty chooses among dependent terms by itself.
        if self.spec.ridge > 100 * RANK_TOLERANCE**2 or self.spec.lasso:
            return Rank.full(self.penalised_factor)
        return judge_rank(self.penalised_factor, intercept=self.terms.intercept)

    @property
    def is_unique(self) -> bool:
        return not len(self.rank.dropped)

    @cached_property
    def coef_null_space(self) -> Floats:
        """For each dropped term, the coefficient change that adds 1 to it and keeps the fit."""
        to_coef, space = self.terms.to_coef, self._null_space
        coef = to_coef @ space
        # Round-off error from cancelling large shifts would affect the minimum-norm solution.
        coef[np.abs(coef) <= 4e-15 * (np.abs(to_coef) @ np.abs(space))] = 0
        coef[self.rank.dropped] = np.eye(len(self.rank.dropped))
        return coef

    @cached_property
    def _null_space(self) -> Floats:
        space = self.rank.null_space
        return np.asarray(space @ np.linalg.inv((self.terms.to_coef @ space)[self.rank.dropped]))

    def moved(self, solution: Solution, amounts: Floats) -> Solution:
        """`solution` with `amounts` added to the dropped terms, the others making up for it."""
        step = self._null_space @ amounts
        # Far from zero, the rounding of a long step would spoil fitted values that must not change.
        inputs, target = self.factor[:, :-1], np.abs(self.factor[:, -1]).max()
        rounding = np.finfo(float).eps * (np.abs(inputs) @ np.abs(step)).max()
        is_free = rounding <= 1e-9 * target and np.abs(inputs @ step).max() <= 1e-6 * target
        shifted = solution.shifted + step if is_free else solution.shifted
        return Solution(shifted, solution.coef + self.coef_null_space @ amounts, solution.mse)

    @cached_property
    def minimum(self) -> Solution:
        """The best fit under the objective, with dependent terms at zero."""
        if self.objective.is_quadratic:
            return self.least_squares
        return self._without_dependent(self.solution(self.objective.best))

    @cached_property
    def least_squares(self) -> Solution:
        """The best fit under squared loss and the penalty, with dependent terms at zero."""
        shifted = self._unrefined_least_squares()
        best = self.solution(shifted)
        if not self.penalty and (refined := self._refined(shifted)):
            mse = refined.squared_errors / self.qr.weight
            best = Solution(refined.shifted, refined.coef, mse)
        return self._without_dependent(best)

    def _unrefined_least_squares(self) -> Floats:
        if not self.penalty.is_smooth:
            return self.penalty.minimum(self.factor, self.terms, self.qr.weight)
        rank, shifted = self.rank, np.zeros(len(self.terms))
        shifted[rank.kept] = np.linalg.solve(rank.factor[:-1, :-1], rank.factor[:-1, -1])
        return shifted

    def _without_dependent(self, best: Solution) -> Solution:
        return best if self.is_unique else self.moved(best, -best.coef[self.rank.dropped])

    def _refined(self, shifted: Floats) -> Refined | None:
        rows = self.training_rows
        if rows is None or not worth_refining(self.terms, self.rank, shifted, self.qr.rows):
            return None
        return refine(self.terms, self.rank, shifted, rows)

    def solution(self, shifted: Floats) -> Solution:
        with np.errstate(over="ignore", invalid="ignore"):
            coef = self.penalty.coef(shifted, self.terms)
        if not np.abs(coef).max() < _LARGEST_COEFFICIENT:
            raise FitError(
                "The coefficients are too large to compute with (beyond about 1e300). "
                "Express the target in larger units, or lower the degree."
            )
        mse = np.nan if self.terms.classes else float(self.qr.mse(shifted))
        return Solution(shifted, coef, mse)

    @cached_property
    def covariance_root(self) -> Floats:
        """C with C·Cᵀ = (XᵀWX)⁻¹ in the shifted basis; dropped terms have lines of zeros.

        W holds the row weights and, where logistic regression has standard errors, ŷ·(1 − ŷ).
        """
        if self._loss.is_binary and not self.penalty and self._found.hessian_root is not None:
            return self._inverse(self._found.hessian_root * np.sqrt(self.qr.weight / self.qr.rows))
        return self.design_covariance_root

    @cached_property
    def design_covariance_root(self) -> Floats:
        """`covariance_root` with only the row weights in W, whatever the loss."""
        if self.spec.lasso:
            return self.with_spec(replace(self.spec, lasso=0.0)).design_covariance_root
        return self._inverse(self.rank.factor[:-1, :-1])

    def _inverse(self, factor: Floats) -> Floats:
        root = np.zeros((len(self.terms), len(self.rank.kept)))
        root[self.rank.kept] = np.linalg.inv(factor)
        return root

    @cached_property
    def coef_covariance_root(self) -> Floats:
        """`covariance_root` for the unshifted coefficients, with the dropped ones held at zero."""
        return self._unshifted(self.covariance_root)

    def _unshifted(self, root: Floats) -> Floats:
        coef = self.terms.to_coef @ root
        return coef - self.coef_null_space @ coef[self.rank.dropped]

    @cached_property
    def collinearity(self) -> Collinearity:
        """Of the terms themselves, which neither the loss nor a penalty changes."""
        if self.penalty:
            return self.unpenalised.collinearity
        factor, root = self.unshifted_factor[:-1, :-1], self._unshifted(self.design_covariance_root)
        return measure_collinearity(factor, root, self.rank, intercept=self.terms.intercept)

    @cached_property
    def fits_perfectly(self) -> bool:
        """Whether the best fit has residuals no larger than round-off error."""
        if self.terms.classes:
            return False
        best, rounding = self.least_squares, np.finfo(float).eps
        columns = self.factor[:, :-1] / np.sqrt(self.qr.weight)
        arithmetic = 100 * rounding * (np.abs(best.shifted) @ lengths(columns))
        in_target = rounding * np.sqrt(self.target_mean_square)
        in_inputs = rounding * (np.abs(best.coef) @ self.term_sizes)
        # Inputs far from zero may be exact whole numbers, so their rounding explains only so much.
        in_inputs = min(in_inputs, 1e-10 * self.qr.deviations[-1])
        return bool(np.sqrt(best.mse) <= arithmetic + in_target + in_inputs)

    @property
    def target_variance(self) -> float:
        return float(self.qr.deviations[-1] ** 2)

    @property
    def target_mean_square(self) -> float:
        return self.target_variance + float(self.qr.means[-1] + self.terms.target.shift) ** 2

    @cached_property
    def target_is_constant(self) -> bool:
        return bool(self.qr.deviations[-1] <= 1e-14 * abs(self.qr.means[-1]))

    @cached_property
    def variable_means(self) -> Floats:
        lines = [self.terms.line_of(index) for index in range(len(self.terms.variables))]
        return np.asarray(self.qr.means[lines] + self.terms.shifts)

    @cached_property
    def dependencies(self) -> str:
        """Why the solution is not unique, in words."""
        names, rank = self.terms.names, self.rank
        if self.qr.rows < len(names):
            return f"There are {len(names):,} coefficients but only {count(self.qr.rows, 'row')}"
        sizes = lengths(self.factor[int(self.terms.intercept) :, :-1])
        reasons = []
        for term, combination in zip(rank.dropped[:3], rank.null_space.T, strict=False):
            parts = np.abs(combination) * sizes > RANK_TOLERANCE * sizes[term]
            others = [names[i] for i in rank.kept if parts[i]]
            what = f"can be computed from {listed(others)}" if others else "is constant"
            reasons.append(f"{quoted(names[term])} {what}")
        if rest := [names[term] for term in rank.dropped[3:]]:
            reasons.append(f"likewise {listed(rest)}")
        return "; ".join(reasons)
