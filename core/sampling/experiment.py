"""Draw sample after sample, and fit the same model exactly to each."""

import math
from collections import Counter
from contextlib import suppress
from dataclasses import dataclass, fields
from enum import IntEnum

import numpy as np
from numpy.typing import NDArray

from core.arrays import Floats, Mask
from core.errors import FitError
from core.model.algebra.qr_factor import factorise
from core.model.design.rows import RowSet
from core.model.estimate import Estimate
from core.model.problem import Problem
from core.model.statistics.uncertainty import Uncertainty
from core.parallel import one_blas_thread
from core.progress import report, within
from core.sampling.batch import SharedRows
from core.sampling.batch_fit import BatchFit
from core.sampling.sources import Source, design_of
from core.wording import count

TASK = "Drawing samples"
MOST_SAMPLES = 1_000_000
# Samples × terms, which must be kept, and samples × rows × terms, which must be read.
_MOST_KEPT, _MOST_READ = 20_000_000, 10**12
# A batch of this many numbers stays in the processor's cache.
_BATCH_CELLS = 1 << 16


class Outcome(IntEnum):
    FITTED = 0
    # These two have a fit, but some coefficients may have no estimate.
    LOST_LEVEL = 1
    DEPENDENT = 2
    # These two have no fit.
    SEPARATED = 3
    FAILED = 4


@dataclass(frozen=True, eq=False)
class Draws:
    """Each array has a line for each sample. NaN stands for what a sample does not give."""

    outcomes: NDArray[np.uint8]
    coefficients: Floats
    shifted: Floats
    # These are filled in only by a `detailed` experiment.
    losses: Floats
    std_errors: Floats
    df_of_tests: Floats

    @classmethod
    def blank(cls, samples: int, terms: int, *, detailed: bool) -> "Draws":
        shapes = [(terms,), (terms,), (), (terms * detailed,), ()]
        arrays = (np.full((samples, *shape), np.nan) for shape in shapes)
        return cls(np.full(samples, Outcome.FAILED, np.uint8), *arrays)

    def __len__(self) -> int:
        return len(self.outcomes)

    def first(self, samples: int) -> "Draws":
        return Draws(*(getattr(self, each.name)[:samples] for each in fields(self)))

    def determine_function(self, problem: Problem) -> Mask:
        """Which samples estimate every coefficient that the training rows of `problem` do."""
        return np.asarray(~np.isnan(self.coefficients[:, problem.rank.kept]).any(axis=1))

    @property
    def troubles(self) -> Counter[Outcome]:
        """How many samples had each outcome other than a plain fit."""
        totals = np.bincount(self.outcomes, minlength=len(Outcome))
        return +Counter({each: int(totals[each]) for each in Outcome if each})

    def notes(self, noun: str, *, penalised: bool) -> tuple[str, ...]:
        """A sentence for each kind of trouble. `noun` is what a sample is called."""
        partly = "They are used only for the coefficients that they can estimate."
        if penalised:
            partly = "In those fits, the penalty alone determines some coefficients."
        endings = {
            Outcome.LOST_LEVEL: f"had no rows for one level of a category. {partly}",
            Outcome.DEPENDENT: f"had too few different rows to estimate every term. {partly}",
            Outcome.SEPARATED: (
                "had separated classes, and so no best fit. They are left out, so the spread "
                "shown is too small. A ridge penalty gives a finite fit."
            ),
            Outcome.FAILED: "could not be fitted, and are left out.",
        }
        total = count(len(self), noun)
        return tuple(f"{n:,} of {total} {endings[each]}" for each, n in self.troubles.items())


class Experiment:
    """It keeps the fits, so that more samples cost only their own time. For one thread at a time.

    A `detailed` one also finds each sample's loss and standard errors.
    """

    def __init__(self, problem: Problem, source: Source, *, detailed: bool = False) -> None:
        if not problem.has_all_rows:
            raise FitError(
                "The bootstrap and other repeated samples need all the rows in memory, and this "
                "file is read in pieces. Use a smaller file, or its robust standard errors."
            )
        self.problem, self.source, self._detailed = problem, source, detailed
        self._rows = source.size(problem.design)
        self._has_errors = detailed and not problem.penalty and problem.objective.loss.is_smooth
        self._draws, self._done = Draws.blank(0, len(problem.terms), detailed=detailed), 0
        needs_each = self._has_errors and problem.spec.robust_errors
        fits_in = source.batch_cells(problem.design) <= 64 * _BATCH_CELLS
        is_batched = fits_in and not needs_each and SharedRows.suits(problem)
        is_batched = is_batched and BatchFit.suits(problem, detailed=detailed)
        self._shared = SharedRows(problem) if is_batched else None

    @property
    def most_samples(self) -> int:
        terms = len(self.problem.terms)
        most = min(MOST_SAMPLES, _MOST_KEPT // terms, _MOST_READ // (terms * self._rows))
        unit = 10 ** int(math.log10(most))
        return int(most // unit * unit)

    def draw(self, samples: int) -> Draws:
        """The fits to the first `samples` samples."""
        if samples > self.most_samples:
            raise FitError(
                f"{samples:,} samples are too many for a model of this size. "
                f"Ask for {self.most_samples:,} or fewer; 1,000 to 10,000 are usually enough."
            )
        self._reserve(samples)
        size = 1
        if self._shared:
            # The products of many terms are worth reading for several samples at once.
            terms, cells = len(self.problem.terms), self.source.batch_cells(self.problem.design)
            size = max(_BATCH_CELLS // max(cells, terms**2 // 2), min(terms, 16))
        first = self._done
        with one_blas_thread(), np.errstate(all="ignore"):
            for start in range(first, samples, size):
                some = range(start, min(start + size, samples))
                with within(TASK, (start - first) / (samples - first)):
                    for index in self._fit_together(some):
                        report(TASK)
                        with suppress(FitError):
                            self._fit_one(index)
                self._done = some.stop
        return self._draws.first(samples)

    def _reserve(self, samples: int) -> None:
        if samples > len(old := self._draws):
            self._draws = Draws.blank(samples, len(self.problem.terms), detailed=self._detailed)
            for each in fields(old):
                getattr(self._draws, each.name)[: len(old)] = getattr(old, each.name)

    def _fit_together(self, samples: range) -> list[int]:
        """Returns the samples that are left to be fitted one by one."""
        if self._shared is None:
            return list(samples)
        fit, draws = BatchFit(self._shared, self.source.batch(self._shared, samples)), self._draws
        sound, indices = fit.is_sound, np.arange(samples.start, samples.stop)
        done = indices[sound]
        draws.outcomes[done] = Outcome.FITTED
        draws.coefficients[done], draws.shifted[done] = fit.coefficients[sound], fit.shifted[sound]
        if self._detailed:
            draws.losses[done] = fit.losses[sound]
        if self._has_errors:
            terms = self.problem.terms
            draws.std_errors[done] = fit.std_errors()[sound]
            draws.df_of_tests[done] = math.inf if terms.classes else self._rows - len(terms)
        return [int(index) for index in indices[~sound]]

    def _fit_one(self, index: int) -> None:
        whole, draws = self.problem, self._draws
        rows = self.source.sample(whole.design, index)
        design = design_of(whole.design, rows)
        problem = whole.on_similar_rows(design, factorise(design, rows))
        if problem.separation:
            draws.outcomes[index] = Outcome.SEPARATED
            return
        estimate = Estimate(problem, "qr", problem.minimum, omits_dependent=True)
        # A coefficient has no estimate if it can change while the fit stays the same.
        is_new = ~np.isin(problem.rank.dropped, whole.rank.dropped)
        is_open = problem.coef_null_space[:, is_new].any(axis=1)
        if self._detailed:
            draws.losses[index] = estimate.training_loss
        if self._has_errors:
            draws.std_errors[index] = np.where(is_open, np.nan, Uncertainty.of(estimate).std_errors)
            draws.df_of_tests[index] = estimate.df_of_tests
        draws.coefficients[index] = np.where(is_open, np.nan, estimate.coefficients)
        draws.shifted[index] = problem.minimum.shifted
        draws.outcomes[index] = Outcome.DEPENDENT if is_new.any() else Outcome.FITTED
        if (is_new.any() or problem.penalty) and self._lacks_level(rows):
            draws.outcomes[index] = Outcome.LOST_LEVEL

    def _lacks_level(self, rows: RowSet) -> bool:
        return any(
            np.count_nonzero(np.bincount(rows.table[name].categories[0][rows.part()])) < len(levels)
            for name, levels in self.problem.terms.levels.items()
        )
