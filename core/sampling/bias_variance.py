"""Split the error of a model's predictions into bias and variance, over many samples."""

from dataclasses import dataclass

import numpy as np

from core.arrays import Floats
from core.model.design.rows import RowSet
from core.model.prediction.intervals import in_target_units
from core.model.problem import Problem
from core.progress import report
from core.sampling.experiment import TASK, Draws
from core.sampling.sources import FromTruth, Resampled
from core.sampling.truth import Truth

_TEST_ROWS = 400
# The test inputs stay the same whatever the samples' seed.
_TEST_SEED = 2**32
_CHANCE = 3.0
_CELLS = 1 << 20


@dataclass(frozen=True)
class Decomposition:
    """Of the mean squared error on a new row. For a yes/no target, that of the probability."""

    # Without a true function, this includes the noise.
    squared_bias: float
    variance: float
    noise: float = 0.0

    @property
    def total(self) -> float:
        return self.squared_bias + self.variance + self.noise


def decompose(problem: Problem, source: FromTruth | Resampled, draws: Draws) -> Decomposition:
    """Against the truth on new inputs or, for resamples, on the rows that each one left out."""
    design, terms = problem.design, problem.terms
    noise = 0.0
    if isinstance(source, FromTruth):
        rows, wanted, noise = _true_rows(source.truth)
    else:
        total = len(design.training)
        positions = np.linspace(0, total - 1, min(total, _TEST_ROWS)).astype(np.intp)
        rows = design.training.subset(positions)
        wanted = in_target_units(terms, terms.target.read(rows.table, rows.part()))
    basis = terms.basis(terms.read(rows.table, rows.part()))
    is_whole = draws.determine_function(problem)
    # For each test row: the number of predictions, and the sums of their errors and squares.
    sums = np.zeros((3, len(rows)))
    size = max(1, _CELLS // max(source.batch_cells(design), _TEST_ROWS))
    with np.errstate(all="ignore"):
        for start in range(0, len(draws), size):
            report(TASK)
            some = range(start, min(start + size, len(draws)))
            outputs = terms.evaluate(draws.shifted[some], basis)
            errors = in_target_units(terms, problem.objective.loss.activation(outputs)) - wanted
            counts = np.broadcast_to(is_whole[some, None], errors.shape)
            if isinstance(source, Resampled):
                counts = counts & (source.counts(design, some)[:, positions] == 0)
            errors = np.where(counts, errors, 0.0)
            sums += [counts.sum(axis=0), errors.sum(axis=0), np.square(errors).sum(axis=0)]
        is_known = sums[0] >= 2
        if not is_known.any():
            return Decomposition(np.nan, np.nan, noise)
        weights = None if isinstance(source, FromTruth) else design.weights(rows)
        means, squares = sums[1:, is_known] / sums[0, is_known]
        # The average of a few fits is itself noisy, which must not pass for bias.
        variances = np.maximum(squares - means**2, 0) / (1 - 1 / sums[0, is_known])
        bias, variance = np.average(
            [squares - variances, variances],
            axis=1,
            weights=None if weights is None else weights[is_known],
        )
    # One wild fit among the samples moves the estimate of bias this much.
    if bias < _CHANCE * variance / sums[0, is_known].mean():
        return Decomposition(0.0, float(variance + bias), noise)
    return Decomposition(float(bias), float(variance), noise)


def _true_rows(truth: Truth) -> tuple[RowSet, Floats, float]:
    """New inputs, the true mean at each, and the variance of the noise."""
    table = truth.table(_TEST_ROWS, _TEST_SEED, decimals=12)
    means = truth.at({name: table[name].values for name in truth.names})
    noise = float(np.mean(means * (1 - means))) if truth.is_binary else truth.noise_variance
    return RowSet(table), means, noise
