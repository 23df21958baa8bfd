"""What each training row says about the fit, as R's plot.lm() and influence measures."""

from dataclasses import dataclass

import numpy as np

from core.arrays import Floats, Indices
from core.caching import cached_property
from core.errors import SpringlineError
from core.model.design.stated import Stated
from core.model.estimate import Status
from core.model.result import Result
from core.model.statistics.influence import leverage_blocks
from core.model.statistics.outliers import Outliers
from core.wording import count, listed, quoted

_ROWS_NAMED = 5
_SAMPLE = 10_000
# How many extreme rows are labelled: usually a few, and at most this many with ties.
_FEW, _MOST_WITH_TIES = 3, 10


@dataclass(frozen=True, eq=False)
class Diagnostics:
    """One value for each training row, on the scale that is fitted; NaN where none holds.

    For a yes/no target, `fitted` is the probability and `residuals` is 0 or 1 less that.
    """

    result: Result
    # The rows' places in the table, ascending.
    rows: Indices
    fitted: Floats
    residuals: Floats
    # Away from the least-squares fit, where leverage does not apply: residuals over the RMSE.
    # For a yes/no target: Pearson residuals, standardised where leverage applies.
    standardised: Floats
    leverage: Floats
    # Only for a yes/no target.
    log_odds: Floats | None = None
    deviance_residuals: Floats | None = None

    @classmethod
    def of(cls, result: Result) -> "Diagnostics":
        problem = result.problem
        if problem.terms.classes:
            return cls._of_logistic(result)
        design, training = problem.design, problem.design.training
        weights = design.weights(training)
        roots = 1.0 if weights is None else np.sqrt(weights)
        leverage, weighted = np.full((2, len(training)), np.nan)
        with np.errstate(all="ignore"):
            if result.why_not_least_squares:
                residuals = design.residuals(result.solution.shifted, training)
                mean_weight = problem.qr.weight / problem.qr.rows
                standardised = residuals * roots / np.sqrt(result.mse * mean_weight)
            else:
                for block in leverage_blocks(problem):
                    leverage[block.positions] = block.leverage
                    weighted[block.positions] = 0 if problem.fits_perfectly else block.residuals
                residuals = weighted / roots
                standardised = weighted / (result.residual_deviation * np.sqrt(1 - leverage))
            fitted = problem.terms.target.read(design.table, training.part()) - residuals
        standardised[~np.isfinite(standardised)] = np.nan
        return cls(result, training.indices, fitted, residuals, standardised, leverage)

    @classmethod
    def _of_logistic(cls, result: Result) -> "Diagnostics":
        problem = result.problem
        design, training = problem.design, problem.design.training
        weights = design.weights(training)
        roots = 1.0 if weights is None else np.sqrt(weights)
        actual = problem.terms.target.read(design.table, training.part())
        signs, leverage = 2 * actual - 1, np.full(len(training), np.nan)
        with np.errstate(all="ignore"):
            log_odds = actual - design.residuals(result.solution.shifted, training)
            # From the log odds of the actual level, which keeps the digits of tiny probabilities.
            margins = signs * log_odds
            misses = 1 / (1 + np.exp(margins))
            deviance = signs * roots * np.sqrt(2 * np.logaddexp(0, -margins))
            pearson = signs * roots * np.exp(-margins / 2)
            if result.why_no_variance is None:
                for block in leverage_blocks(problem):
                    leverage[block.positions] = block.leverage
                pearson /= np.sqrt(1 - leverage)
            fitted = result.loss.activation(log_odds)
        pearson[~np.isfinite(pearson)] = np.nan
        rows = training.indices
        return cls(result, rows, fitted, signs * misses, pearson, leverage, log_odds, deviance)

    @cached_property
    def outliers(self) -> Outliers:
        """The rows that lie far from a robust fit. A yes/no target has none."""
        if self.log_odds is not None or self.why_no_residuals:
            return Outliers()
        return Outliers.of(self.result.problem)

    def added_variable(self, term: str, *, stated: bool = False) -> tuple[Floats, Floats]:
        """What the other terms leave unexplained of `term` and of the target, as `car::avPlots`.

        The least-squares slope of the second on the first is the term's coefficient: with
        `stated`, the one that tables show, where a date has a unit and an origin of its own.
        """
        if reason := self.why_no_added_variable(term):
            raise SpringlineError(reason)
        problem, index = self.result.problem, self.result.terms.index(term)
        design, line = problem.design, problem.coef_covariance_root[index]
        slope = problem.minimum.coef[index]
        if stated and (units := Stated.of(design)).clocks:
            line = units.from_shifted[index] @ problem.covariance_root
            slope = units.of_shifted(problem.minimum.shifted)[index]
        size = np.hypot.reduce(line)
        # The term's column of (XᵀWX)⁻¹, over its diagonal entry, is orthogonal to the other terms.
        combination = problem.covariance_root @ (line / size) / size
        x = np.empty(len(self.rows))
        for positions, block in design.blocks(design.training, weighted=False):
            x[positions] = combination @ block[design.terms.active]
        return x, self.residuals + slope * x

    def why_no_added_variable(self, term: str) -> str | None:
        result = self.result
        if term not in result.terms:
            return f"There is no term {quoted(term)}. The terms are {listed(result.terms, 20)}."
        if cause := result.problem.not_least_squares:
            return f"Added-variable plots are valid for least squares, but not with {cause}."
        if result.why_not_least_squares:
            return "Added-variable plots are valid only for the exact fit."
        if result.terms.index(term) in result.problem.rank.dropped:
            return f"{quoted(term)} can be computed from the other terms, so it adds nothing."
        return None

    @property
    def _rank(self) -> int:
        return max(len(self.result.problem.rank.kept), 1)

    @cached_property
    def cooks_distance(self) -> Floats:
        return self.standardised**2 * self.leverage / (self._rank * (1 - self.leverage))

    def cooks_contour(self, distance: float, leverage: Floats) -> Floats:
        """The standardised residual at which a row of this leverage has this Cook's distance."""
        return np.sqrt(distance * self._rank * (1 - leverage) / leverage)

    @cached_property
    def normal_quantiles(self) -> Floats:
        """Where each standardised residual would lie, by its rank, if they were normal."""
        from scipy.special import ndtri

        known = np.count_nonzero(~np.isnan(self.standardised))
        offset = 3 / 8 if known <= 10 else 1 / 2
        shares = (np.arange(1, known + 1) - offset) / (known + 1 - 2 * offset)
        quantiles = np.full(len(self.rows), np.nan)
        quantiles[np.argsort(self.standardised)[:known]] = ndtri(shares)
        return quantiles

    @property
    def why_no_residuals(self) -> str | None:
        """Why the residuals are too large, or too small, to show any pattern."""
        result = self.result
        sizes = np.abs(self.residuals if self.log_odds is None else self.log_odds)
        if not sizes.max() < 1e150:
            return "The residuals are too large to draw."
        separation = result.problem.separation
        if separation and separation.is_complete and result.status is Status.SEPARATED:
            return "The classes are completely separated, so there are no residuals to check."
        if self.log_odds is not None:
            return None
        if not result.why_not_least_squares and result.df_resid < 1:
            return "No degrees of freedom are left, so the fit passes through every row. Add rows."
        if np.isnan(self.standardised).all():
            return "The fit is perfect, so there are no residuals to check."
        return None

    @property
    def why_no_leverage(self) -> str | None:
        if not np.isnan(self.leverage[0]):
            return None
        if cause := not_maximum_likelihood(self.result):
            return f"Leverage and Cook's distance are not valid with {cause}."
        if self.result.problem.separation:
            return "Leverage and Cook's distance are not valid when the classes are separated."
        return "Leverage and Cook's distance are valid only for the exact fit."

    @cached_property
    def notes(self) -> tuple[str, ...]:
        problem, notes = self.result.problem, []
        if not problem.has_all_rows:
            notes.append(
                f"These are a sample of {count(len(self.rows), 'row')} out of "
                f"{problem.qr.rows:,}: the other rows may be more extreme."
            )
        if len(alone := self.rows[self.leverage == 1] + 1) and not self.why_no_residuals:
            named = ", ".join(map(str, alone[:_ROWS_NAMED])) + " …" * (len(alone) > _ROWS_NAMED)
            notes.append(
                f"Leverage 1 in {'row' if len(alone) == 1 else 'rows'} {named}: the fit must pass "
                "through such a row, so it has no standardised residual or Cook's distance."
            )
        return tuple(notes)


def not_maximum_likelihood(result: Result) -> str | None:
    """What sets the objective apart from those of R's lm and glm, as in "a ridge penalty"."""
    if penalty := result.problem.penalty:
        return f"{'an' if penalty.name[0] in 'aeiou' else 'a'} {penalty.name}"
    return result.loss.name if result.loss.is_robust else None


def most_extreme(values: Floats, amount: int) -> Indices:
    """The positions of the values farthest from zero, the farthest first."""
    sizes = np.abs(values)
    # The extremes of a sample rule out most values, which saves partitioning them all.
    sample = np.sort(np.fmax(sizes[:: 1 + len(sizes) // _SAMPLE], 0))
    top = np.flatnonzero(sizes >= (sample[-amount] if 0 < amount <= len(sample) else 0))
    top = top[np.argsort(-sizes[top], kind="stable")[:amount]]
    return top[sizes[top] > 0]


def extremes_with_ties(values: Floats) -> Indices:
    """The few most extreme values and their ties, or no tied value if there are too many."""
    top = most_extreme(values, _MOST_WITH_TIES + 1)
    sizes = np.abs(values[top])
    if len(top) <= _FEW:
        return top
    is_tied = np.isclose(sizes, sizes[_FEW - 1], rtol=1e-9, atol=0)
    is_beyond = (sizes > sizes[_FEW - 1]) & ~is_tied
    has_many_ties = len(top) > _MOST_WITH_TIES and is_tied[-1]
    return np.compress(is_beyond if has_many_ties else is_beyond | is_tied, top)
