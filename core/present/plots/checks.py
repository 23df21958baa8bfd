"""The four diagnostic plots as data."""

from dataclasses import dataclass, field, replace
from statistics import NormalDist

import numpy as np

from core.arrays import Floats, Indices
from core.model.diagnostics import Diagnostics, extremes_with_ties
from core.present.plots.trend import trend
from core.present.tables.influence import COOKS_TIP, LEVERAGE_TIP
from core.wording import count

Range = tuple[float, float]
COOKS_LEVELS = (0.5, 1.0)


# Normal noise gets this far out about once in 500 million rows.
_GROSS = 6


@dataclass(frozen=True, eq=False)
class Curve:
    x: Floats
    y: Floats
    # True for a smoother through the points, and false for a reference line.
    is_trend: bool = False
    label: str = ""


@dataclass(frozen=True, eq=False)
class CheckPlot:
    title: str
    # What to look for, and one sentence on the plot's technical terms.
    advice: str
    tip: str
    x_title: str = ""
    y_title: str = ""
    # Why there is nothing to draw, if there is not.
    why_empty: str | None = None
    # One for each of `Diagnostics.rows`.
    x: Floats = field(default_factory=lambda: np.empty(0))
    y: Floats = field(default_factory=lambda: np.empty(0))
    x_range: Range = (0.0, 1.0)
    y_range: Range = (0.0, 1.0)
    curves: tuple[Curve, ...] = ()
    # Positions of the most extreme points.
    labelled: Indices = field(default_factory=lambda: np.arange(0))


BLANK_PLOTS = (
    CheckPlot(
        "Residuals against fitted",
        "Expect a level band. A bend means a missed curve.",
        "A residual is the actual value less the fitted one; the solid line is their local mean.",
    ),
    CheckPlot(
        "Normal Q-Q",
        "Expect points on the line. Stray ends mean heavy tails or skew.",
        "Sorted residuals against the values that normal noise would give at the same ranks.",
    ),
    CheckPlot(
        "Scale-location",
        "Expect a level line. A slope means unequal spread.",
        "The root of each standardised residual's size, which shows whether the spread is even.",
    ),
    CheckPlot(
        "Leverage and Cook's distance",
        "A row beyond the dashed curves moves the fit by itself.",
        f"Leverage: {LEVERAGE_TIP}\nCook's distance, D: {COOKS_TIP}",
    ),
)


def check_plots(checks: Diagnostics) -> list[CheckPlot]:
    if checks.why_no_residuals:
        return [replace(plot, why_empty=checks.why_no_residuals) for plot in BLANK_PLOTS]
    makers = (_against_fitted, _normal_quantiles, _scale_location, _leverage)
    return [make(checks, plot) for make, plot in zip(makers, BLANK_PLOTS, strict=True)]


def _against_fitted(checks: Diagnostics, plot: CheckPlot) -> CheckPlot:
    plot = _with_points(plot, checks.fitted, checks.residuals, checks.residuals)
    curves = (_straight(plot, 0, 0), Curve(*trend(plot.x, plot.y), is_trend=True))
    return replace(plot, x_title=_fitted_title(checks), y_title="Residual", curves=curves)


def _normal_quantiles(checks: Diagnostics, plot: CheckPlot) -> CheckPlot:
    plot = _with_points(plot, checks.normal_quantiles, checks.standardised, checks.standardised)
    # As R's qqline(): through the quartiles.
    low, high = np.nanquantile(checks.standardised, [0.25, 0.75])
    line = _straight(plot, (low + high) / 2, (high - low) / (2 * NormalDist().inv_cdf(0.75)))
    if gross := np.count_nonzero(np.abs(checks.standardised) > _GROSS):
        rows = f"{count(gross, 'row lies', 'rows lie')} over {_GROSS} deviations out"
        plot = replace(plot, advice=f"{rows}. Look for a slip in the data.")
    return replace(plot, x_title="Normal quantile", y_title=_scaled_title(checks), curves=(line,))


def _scale_location(checks: Diagnostics, plot: CheckPlot) -> CheckPlot:
    roots = np.sqrt(np.abs(checks.standardised))
    plot = _with_points(plot, checks.fitted, roots, roots)
    return replace(
        plot,
        x_title=_fitted_title(checks),
        y_title=f"√|{_scaled_title(checks)}|",
        curves=(Curve(*trend(plot.x, plot.y), is_trend=True),),
    )


def _leverage(checks: Diagnostics, plot: CheckPlot) -> CheckPlot:
    if checks.why_no_leverage:
        return replace(plot, why_empty=checks.why_no_leverage)
    leverage = np.where(checks.leverage < 1, checks.leverage, np.nan)
    plot = _with_points(plot, leverage, checks.standardised, checks.cooks_distance)
    plot = replace(plot, x_range=(0.0, plot.x_range[1]))
    places = np.linspace(0, min(plot.x_range[1], 1), 101)[1:]
    contours = (
        Curve(places, sign * checks.cooks_contour(level, places), label=f"D = {level:g}")
        for level in COOKS_LEVELS
        for sign in (1, -1)
    )
    advice = plot.advice
    if not checks.notes and np.nanmax(checks.cooks_distance) < COOKS_LEVELS[0]:
        advice = "No row moves the fit much: all distances are below 0.5."
    return replace(
        plot,
        advice=advice,
        x_title="Leverage",
        y_title=_scaled_title(checks),
        curves=(_straight(plot, 0, 0), *contours),
    )


def _with_points(plot: CheckPlot, x: Floats, y: Floats, sizes: Floats) -> CheckPlot:
    x_range, y_range = _padded(x, 0.06), _padded(np.append(y, 0), 0.1)
    return replace(
        plot, x=x, y=y, x_range=x_range, y_range=y_range, labelled=extremes_with_ties(sizes)
    )


def _padded(values: Floats, share: float) -> Range:
    low, high = float(np.nanmin(values)), float(np.nanmax(values))
    size = max(abs(low), abs(high)) or 1.0
    # Values that differ by rounding alone must not be spread over the whole axis.
    margin = share * (high - low if high - low > 4e-15 * size else size)
    return low - margin, high + margin


def _straight(plot: CheckPlot, level: float, slope: float) -> Curve:
    ends = np.array(plot.x_range)
    return Curve(ends, level + slope * ends)


def _fitted_title(checks: Diagnostics) -> str:
    return f"Fitted {checks.result.problem.terms.target.name}"


def _scaled_title(checks: Diagnostics) -> str:
    return "Residual ÷ RMSE" if checks.why_no_leverage else "Std. residual"
