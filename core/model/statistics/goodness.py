"""How well the model fits as a whole, as R's summary(), anova(), AIC() and BIC() give it."""

import math
from dataclasses import dataclass, replace
from itertools import groupby
from math import nan

import numpy as np

from core.model.estimate import Estimate
from core.model.problem import Problem


@dataclass(frozen=True)
class AnovaLine:
    source: str
    degrees: int
    sum_of_squares: float
    f_statistic: float = nan
    p_value: float = nan

    @property
    def mean_square(self) -> float:
        return self.sum_of_squares / self.degrees if self.degrees else nan

    def tested_against(self, residuals: "AnovaLine") -> "AnovaLine":
        """This line with its F test, if the residuals leave any noise to compare it with."""
        from scipy.special import fdtrc

        if not residuals.mean_square > 0:
            return self
        ratio = self.mean_square / residuals.mean_square
        chance = float(fdtrc(self.degrees, residuals.degrees, ratio))
        return AnovaLine(self.source, self.degrees, self.sum_of_squares, ratio, chance)


@dataclass(frozen=True)
class Goodness:
    """NaN stands wherever a number does not hold, and `notes` says why."""

    notes: tuple[str, ...]
    df_model: int | None = None
    df_resid: int | None = None
    # What each source adds to those before it; the residuals come last.
    anova: tuple[AnovaLine, ...] = ()
    adjusted_r2: float = nan
    residual_std_error: float = nan
    f_statistic: float = nan
    f_p_value: float = nan
    log_likelihood: float = nan
    aic: float = nan
    bic: float = nan
    # These are for a yes/no target. The null model has only the intercept or, without one, ŷ = ½.
    deviance: float = nan
    null_deviance: float = nan
    df_null: int | None = None
    # McFadden's: the share of the null deviance that the model removes.
    pseudo_r2: float = nan
    # The likelihood-ratio test against the null model.
    lr_statistic: float = nan
    lr_p_value: float = nan

    @classmethod
    def of(cls, estimate: Estimate) -> "Goodness":
        problem = estimate.problem
        if estimate.loss.is_binary:
            return _of_classes(estimate)
        reason = estimate.why_not_least_squares or estimate.why_nothing_to_test
        notes = [*_about_r2(estimate), *filter(None, [reason])]
        if estimate.why_not_least_squares:
            return cls(tuple(notes))
        rows, left = problem.qr.rows, estimate.df_resid
        residuals = AnovaLine("Residuals", left, estimate.residual_deviation**2 * left)
        lines = [line.tested_against(residuals) for line in _sequential_sums(problem)]
        explained = math.fsum(line.sum_of_squares for line in lines)
        model = AnovaLine("Model", sum(line.degrees for line in lines), explained)
        model = model.tested_against(residuals)
        if not lines:
            notes.append("No input varies, so there is no F test.")
        if problem.spec.weights and not problem.has_all_rows:
            notes.append("AIC and BIC need every row's weight, and only a sample is in memory.")
        if problem.spec.robust_errors and math.isfinite(model.f_statistic):
            notes.append("F tests assume equal spread, even when the standard errors are robust.")
        likelihood = _log_likelihood(problem, residuals.sum_of_squares)
        # As in R, the variance counts as a parameter.
        parameters = len(problem.rank.kept) + 1
        unexplained = nan if estimate.r2 is None or not left else 1 - estimate.r2
        return cls(
            tuple(notes),
            model.degrees,
            left,
            (*lines, residuals),
            adjusted_r2=1 - unexplained * (rows - problem.terms.intercept) / max(left, 1),
            residual_std_error=estimate.residual_deviation if left else nan,
            f_statistic=model.f_statistic,
            f_p_value=model.p_value,
            log_likelihood=likelihood,
            aic=2 * parameters - 2 * likelihood,
            bic=math.log(rows) * parameters - 2 * likelihood,
        )


def _of_classes(estimate: Estimate) -> Goodness:
    """As R's glm: a row of weight w counts as w rows."""
    from scipy.special import chdtrc, entr

    problem, first = estimate.problem, int(estimate.problem.terms.intercept)
    qr, parameters = problem.qr, len(problem.rank.kept)
    share = float(np.clip(qr.means[-1], 0, 1)) if first else 0.5
    null = 2 * qr.weight * float(entr(share) + entr(1 - share))
    deviance = 2 * qr.weight * estimate.training_loss
    measures = Goodness(
        (), deviance=deviance, null_deviance=null, pseudo_r2=1 - deviance / null if null else nan
    )
    if estimate.why_not_minimum:
        return replace(measures, notes=(estimate.why_not_minimum,))
    degrees = parameters - first
    ratio = max(null - deviance, 0.0) if degrees else nan
    notes = () if degrees else ("No input varies, so there is no likelihood-ratio test.",)
    if problem.spec.robust_errors and degrees:
        notes = (
            "The likelihood-ratio test is classical: it does not use the robust standard errors.",
        )
    return replace(
        measures,
        notes=notes,
        df_model=degrees,
        df_resid=estimate.df_resid,
        df_null=qr.rows - first,
        lr_statistic=ratio,
        lr_p_value=float(chdtrc(degrees, ratio)),
        log_likelihood=-deviance / 2,
        aic=deviance + 2 * parameters,
        bic=deviance + math.log(qr.rows) * parameters,
    )


def _about_r2(estimate: Estimate) -> list[str]:
    if estimate.r2 is None:
        return ["The target is constant, so R² is not defined."]
    if estimate.problem.terms.intercept:
        return []
    return ["Without an intercept R² is uncentred: it compares the fit with 0, not with the mean."]


def _sequential_sums(problem: Problem) -> list[AnovaLine]:
    """The factor's last column holds what each term explains beyond the terms before it."""
    effects = zip(problem.rank.kept, np.square(problem.rank.factor[:-1, -1]), strict=True)
    slopes = list(effects)[problem.terms.intercept :]
    lines = []
    for source, group in groupby(slopes, key=lambda pair: problem.terms.sources[pair[0]]):
        squares = [square for _, square in group]
        lines.append(AnovaLine(source, len(squares), math.fsum(squares)))
    return lines


def _log_likelihood(problem: Problem, squared_errors: float) -> float:
    rows, weights = problem.qr.rows, problem.design.weights(problem.design.training)
    if not squared_errors or (weights is not None and not problem.has_all_rows):
        return nan
    log_weights = 0.0 if weights is None else float(np.log(weights).sum())
    return (log_weights - rows * (math.log(2 * math.pi / rows) + math.log(squared_errors) + 1)) / 2
