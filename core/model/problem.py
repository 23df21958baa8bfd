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
from core.model.design.chunks import SingleChunk, TrainingChunks
from core.model.design.matrix import Design, build_design, sample_design
from core.model.design.notes import Code, merged
from core.model.design.rows import RowState
from core.model.design.spec import HoldOut, ModelSpec
from core.model.design.terms import Terms
from core.model.losses import loss_of
from core.model.objective import Objective, QuadraticObjective, RowObjective
from core.model.penalty import RidgePenalty
from core.wording import count, listed, quoted

_LARGEST_COEFFICIENT = 1e300


@dataclass(frozen=True, eq=False)
class Solution:
    """A coefficient vector in both bases, with its training error."""

    shifted: Floats
    coef: Floats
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
        if not self.penalty:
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
        """What each coefficient is multiplied by in the ridge penalty."""
        scales = self.scales(self.terms.from_coef)
        if self.terms.intercept:
            scales[0] = 0.0
        return scales

    @cached_property
    def penalty(self) -> RidgePenalty:
        ridge = self.spec.ridge
        return RidgePenalty(ridge, self.penalised_scales if ridge else np.zeros(len(self.terms)))

    @cached_property
    def objective(self) -> Objective:
        loss, start = loss_of(self.spec), self.least_squares
        if loss.is_quadratic:
            root = self.penalised_factor[:-1, :-1]
            factors = self.qr, self.validation, root
            return QuadraticObjective(
                self.design, loss, self.penalty, start.shifted, *factors, start.mse
            )
        if not self.has_all_rows:
            raise FitError(
                f"The {loss.mean_name} needs all the rows in memory, and this file is read in "
                "pieces. Use squared loss, or a smaller file."
            )
        return RowObjective.minimised(
            self.design, loss, self.penalty, start.shifted, self.rank.kept
        )

    @property
    def not_least_squares(self) -> str | None:
        """What makes the objective differ from ordinary least squares, as in "a ridge penalty"."""
        if not self.objective.is_quadratic:
            return self.objective.loss.mean_name
        return f"a {self.penalty.name}" if self.penalty else None

    @cached_property
    def rank(self) -> Rank:
        # Such a penalty alone makes the standardised terms independent, well within tolerance.
        if self.spec.ridge > 100 * RANK_TOLERANCE**2:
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
        rank = self.rank
        shifted = np.zeros(len(self.terms))
        shifted[rank.kept] = np.linalg.solve(rank.factor[:-1, :-1], rank.factor[:-1, -1])
        best = self.solution(shifted)
        if not self.penalty and (refined := self._refined(shifted)):
            mse = refined.squared_errors / self.qr.weight
            best = Solution(refined.shifted, refined.coef, mse)
        return self._without_dependent(best)

    def _without_dependent(self, best: Solution) -> Solution:
        return best if self.is_unique else self.moved(best, -best.coef[self.rank.dropped])

    def _refined(self, shifted: Floats) -> Refined | None:
        rows = self.training_rows
        if rows is None or not worth_refining(self.terms, self.rank, shifted, self.qr.rows):
            return None
        return refine(self.terms, self.rank, shifted, rows)

    def solution(self, shifted: Floats) -> Solution:
        with np.errstate(over="ignore", invalid="ignore"):
            coef = self.terms.coef(shifted)
        if not np.abs(coef).max() < _LARGEST_COEFFICIENT:
            raise FitError(
                "The coefficients are too large to compute with (beyond about 1e300). "
                "Express the target in larger units, or lower the degree."
            )
        return Solution(shifted, coef, float(self.qr.mse(shifted)))

    @cached_property
    def covariance_root(self) -> Floats:
        """C with C·Cᵀ = (XᵀWX)⁻¹ in the shifted basis; dropped terms have lines of zeros."""
        root = np.zeros((len(self.terms), len(self.rank.kept)))
        root[self.rank.kept] = np.linalg.inv(self.rank.factor[:-1, :-1])
        return root

    @cached_property
    def coef_covariance_root(self) -> Floats:
        """`covariance_root` for the unshifted coefficients, with the dropped ones held at zero."""
        coef = self.terms.to_coef @ self.covariance_root
        return coef - self.coef_null_space @ coef[self.rank.dropped]

    @cached_property
    def collinearity(self) -> Collinearity:
        """Of the terms themselves, which a ridge penalty does not change."""
        if self.spec.ridge:
            unpenalised = replace(self.design, spec=replace(self.spec, ridge=0.0))
            return replace(self, design=unpenalised).collinearity
        factor, root = self.unshifted_factor[:-1, :-1], self.coef_covariance_root
        return measure_collinearity(factor, root, self.rank, intercept=self.terms.intercept)

    @cached_property
    def fits_perfectly(self) -> bool:
        """Whether the best fit has residuals no larger than round-off error."""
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
