"""A design, its QR factor, its objective, and the minimum that every solver aims at."""

from dataclasses import dataclass, replace

import numpy as np

from core.arrays import Floats
from core.caching import cached_property
from core.errors import FitError
from core.model.algebra.qr_factor import QRFactor
from core.model.design.matrix import Design
from core.model.design.spec import ModelSpec
from core.model.objective import Objective, QuadraticObjective, RowObjective
from core.model.objective.by_rows import minimise
from core.model.objective.minimum import Minimisation, Minimum, Separation, median, typical_size
from core.model.objective.passes import Passes
from core.model.problem.least_squares import LeastSquaresProblem, Solution

__all__ = ["Problem", "Solution"]

_SAMPLE_ROWS = 1000
# Only wild values make the deviation this many times the typical distance from the median.
_WILD = 1e3


@dataclass(frozen=True, eq=False)
class Problem(LeastSquaresProblem):
    # See `Minimisation.near`. It saves time, and does not change the minimum.
    near: Floats | None = None

    def on_similar_rows(self, design: Design, qr: QRFactor) -> "Problem":
        """The same model on a resample of the training rows, or on most of them."""
        near = None if self._loss.is_smooth else self._found.shifted
        return Problem(design, qr, None, 0, near=near)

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
    def minimum(self) -> Solution:
        """The best fit under the objective, with dependent terms at zero."""
        if self.objective.is_quadratic:
            return self.least_squares
        return self._without_dependent(self.solution(self.objective.best))

    @cached_property
    def target_scales(self) -> tuple[float, float]:
        """The target's variance and mean square, by which round-off error is judged.

        A robust fit ignores a wild value, such as 1e20 for "missing", so these do too.
        """
        if self._loss.is_robust and self.design.training:
            rows = Passes.of(self.design, self.design.training).sample(_SAMPLE_ROWS)
            values = rows.per_row(lambda block: block.target)
            middle = median(values)
            most = (_WILD * typical_size(values - middle)) ** 2
            if self.target_variance > most and np.ptp(values):
                return most, most + (middle + self.terms.target.shift) ** 2
        return self.target_variance, self.target_mean_square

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
        return Minimisation(rows, loss, self.penalty, free, metric, near=self.near)

    @cached_property
    def start(self) -> Floats:
        """Where the exact method begins: at least squares, or at the share of positive rows."""
        if not self._loss.is_binary:
            return self._unrefined_least_squares()
        start = np.zeros(len(self.terms))
        if self.terms.intercept:
            share = min(max(float(self.qr.means[-1]), 1e-12), 1 - 1e-12)
            start[0] = np.log(share / (1 - share))
        return start

    @cached_property
    def _found(self) -> Minimum:
        return minimise(self.minimisation, self.start)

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
    def ordinary(self) -> "Problem":
        """The same rows and terms under squared loss, with no penalty."""
        spec = replace(self.spec, loss=ModelSpec.loss, huber_delta=None, ridge=0.0, lasso=0.0)
        return self.with_spec(spec)

    @cached_property
    def covariance_root(self) -> Floats:
        """C with C·Cᵀ = (XᵀWX)⁻¹ in the shifted basis; dropped terms have lines of zeros.

        W holds the row weights and, where logistic regression has standard errors, ŷ·(1 − ŷ).
        """
        if self._loss.is_binary and not self.penalty and self._found.hessian_root is not None:
            return self._inverse(self._found.hessian_root * np.sqrt(self.qr.weight / self.qr.rows))
        return self.design_covariance_root

    @cached_property
    def coef_covariance_root(self) -> Floats:
        """`covariance_root` for the unshifted coefficients, with the dropped ones held at zero."""
        return self._unshifted(self.covariance_root)
