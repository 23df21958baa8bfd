"""A design with the QR factors of its rows, and what follows from those alone."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from core.arrays import Floats
from core.caching import cached_property
from core.data.table import Table
from core.messages import Message
from core.model.algebra.magnitudes import check_magnitudes
from core.model.algebra.qr_factor import QRFactor, factorise
from core.model.algebra.totals import SampledSource, model_totals
from core.model.algebra.triangles import lengths, triangular
from core.model.design.chunks import HeldOutChunks, SingleChunk, TrainingChunks
from core.model.design.matrix import Design, build_design, sample_design
from core.model.design.notes import Code, merged
from core.model.design.rows import RowState
from core.model.design.spec import HoldOut, ModelSpec
from core.model.design.terms import Terms
from core.model.objective.passes import Passes


@dataclass(frozen=True, eq=False)
class FactoredDesign:
    design: Design
    qr: QRFactor
    validation: QRFactor | None
    rows_skipped: int
    # Set if the rows come from files. `design` then holds a sample of them, which may be all.
    chunks: TrainingChunks | None = None

    def __post_init__(self) -> None:
        check_magnitudes(self.terms, self.qr)

    @classmethod
    def of(cls, table: Table, spec: ModelSpec) -> Self:
        design = build_design(table, spec)
        validation = factorise(design, design.validation) if design.validation else None
        qr = factorise(design, design.training)
        return cls(design, qr, validation, design.count(RowState.SKIPPED))

    @classmethod
    def of_chunks(cls, source: SampledSource, sample: Table, spec: ModelSpec) -> Self:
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

    def with_spec(self, spec: ModelSpec) -> Self:
        """The same rows and terms under another penalty, or another loss for the same target."""
        other, known = replace(self, design=replace(self.design, spec=spec)), vars(self)
        # These depend only on the rows and terms, and are slow to compute for a wide table.
        shared = ("factor", "unshifted_factor", "term_sizes", "penalised_scales")
        vars(other).update({name: known[name] for name in shared if name in known})
        return other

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
    def factor(self) -> Floats:
        """The triangular factor of [X y], without the column of ones if there is no intercept."""
        factor = self.qr.factor
        return factor if self.terms.intercept else triangular(factor[:, 1:])

    def scales(self, columns: Floats) -> Floats:
        """The deviation of each combination of shifted terms in `columns`; a constant's size."""
        mixed = self.qr.lines[:, self.terms.active] @ columns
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
