"""The diagnostic plots as data."""

from dataclasses import dataclass, field, replace
from statistics import NormalDist

import numpy as np

from core.arrays import Floats, Indices, Mask
from core.data.table import Kind
from core.model.design.stated import Stated
from core.model.diagnostics import Diagnostics, extremes_with_ties
from core.model.losses.base import Loss
from core.model.statistics.binned import BinnedResiduals
from core.present.plots.trend import trend
from core.present.tables.influence import COOKS_TIP, DEVIANCE_TIP, LEVERAGE_TIP, WEIGHT_TIP
from core.wording import count, number, quoted

Range = tuple[float, float]
COOKS_LEVELS = (0.5, 1.0)
_MOST_OUTLIERS_LABELLED = 7
# The input to bin by is chosen on this many rows.
_CHOICE_ROWS = 20_000
# Normal noise gets this far out about once in 500 million rows.
_GROSS = 6
_MOST_LEVELS = 100


@dataclass(frozen=True, eq=False)
class Curve:
    x: Floats
    y: Floats
    # True for a line fitted to the points, and false for a reference line.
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
    # Drawn in place of the rows.
    bins: BinnedResiduals | None = None
    # Whether x is in days since 1970, or else the names of the categories at 0, 1, 2 …
    x_is_date: bool = False
    x_levels: tuple[str, ...] = ()


_BINNED_TIP = (
    "Each point is a group of similar rows: its share of “yes” minus its mean predicted "
    "probability. With a good model, about 95% of the points lie between the dashed lines."
)
# Projects save these keys, so they must not be renamed.
BLANK_PLOTS = {
    "residuals": CheckPlot(
        "Residuals against fitted",
        "Expect a flat band. A bend suggests a curved relation.",
        "A residual is the actual value minus the fitted value. The solid line is the local mean "
        "of the residuals.",
    ),
    "qq": CheckPlot(
        "Normal Q-Q",
        "Expect points on the line. Bent ends mean heavy tails or skew.",
        "Sorted residuals against the values that normal noise would give at the same ranks.",
    ),
    "scale_location": CheckPlot(
        "Scale-location",
        "Expect a flat line. A slope means unequal spread.",
        "The square root of each absolute standardised residual. It shows whether the spread is "
        "even.",
    ),
    "leverage": CheckPlot(
        "Leverage and Cook's distance",
        "Rows beyond the dashed curves strongly affect the fit.",
        f"Leverage: {LEVERAGE_TIP}\nCook's distance, D: {COOKS_TIP}",
    ),
    "weights": CheckPlot(
        "Row weights", "Rows with a weight below 1 count less in the fit.", WEIGHT_TIP
    ),
    "binned": CheckPlot(
        "Binned residuals", "Expect about 5% outside, and no pattern.", _BINNED_TIP
    ),
    "binned_input": CheckPlot(
        "Binned by an input",
        "If the points bend, try a power or a logarithm.",
        f"{_BINNED_TIP} The plot shows the input with the worst fit.",
    ),
    "deviance": CheckPlot(
        "Deviance residuals",
        "Expect two arcs. Rows beyond ±3 are predicted badly.",
        DEVIANCE_TIP,
    ),
    "column": CheckPlot(
        "Residuals by column",
        "Expect a flat band. A pattern means that the model misses an effect of this column.",
        "The residuals against any column, in the model or not, or in the order of the rows.",
    ),
    "added": CheckPlot(
        "Added-variable plot",
        "Rows far to the left or right affect the slope most.",
        "The target against one term, after the effect of the other terms is removed from both.",
    ),
}
# These are shown alone, for a column or a term that the user chooses.
CHOSEN_KEYS = ("column", "added")


def plot_keys(loss: type[Loss] | Loss) -> tuple[str, ...]:
    """The four plots that suit a loss."""
    if loss.is_binary:
        return "binned", "binned_input", "deviance", "leverage"
    return "residuals", "qq", "scale_location", "weights" if loss.is_robust else "leverage"


def offered_keys(loss: type[Loss] | Loss) -> tuple[str, ...]:
    return *plot_keys(loss), *CHOSEN_KEYS


def check_plots(checks: Diagnostics) -> list[CheckPlot]:
    keys = plot_keys(checks.result.loss)
    if checks.why_no_residuals:
        return [replace(BLANK_PLOTS[key], why_empty=checks.why_no_residuals) for key in keys]
    makers = {
        "residuals": _against_fitted,
        "qq": _normal_quantiles,
        "scale_location": _scale_location,
        "leverage": _leverage,
        "weights": _weights,
        "binned": _binned,
        "binned_input": _binned_by_input,
        "deviance": _deviance,
    }
    return [_with_outliers(checks, makers[key](checks, BLANK_PLOTS[key])) for key in keys]


def column_plot(checks: Diagnostics, name: str | None) -> CheckPlot:
    """The residuals against a column of the table or, with None, against the row number."""
    plot = replace(BLANK_PLOTS["column"], title=f"Residuals against {name or 'row order'}")
    if checks.why_no_residuals:
        return replace(plot, why_empty=checks.why_no_residuals)
    if name is None:
        x = (checks.rows + 1).astype(np.float64)
        advice = (
            "Expect a flat band. Runs or waves mean that neighbouring residuals are correlated."
        )
        plot = replace(plot, advice=advice, x_title="Row")
    else:
        x, plot = _along_column(checks, name, plot)
    known = np.isfinite(x)
    if plot.why_empty or not known.any():
        return replace(
            plot, why_empty=plot.why_empty or "No fitted row has a value in this column."
        )
    if checks.log_odds is not None:
        plot = replace(plot, advice=BLANK_PLOTS["binned"].advice, tip=_BINNED_TIP)
        plot = _with_bins(
            plot, _bins(checks, x[known], known, by_level=bool(plot.x_levels)), plot.x_title
        )
    else:
        plot = _with_points(plot, x, checks.residuals, np.where(known, checks.residuals, np.nan))
        curves = (_straight(plot, 0, 0), Curve(*trend(x, plot.y), is_trend=True))
        plot = replace(plot, y_title="Residual", curves=curves)
    if plot.x_levels:
        plot = replace(plot, x_range=(-0.5, len(plot.x_levels) - 0.5))
        band = plot.curves[1:] if plot.bins else ()
        plot = replace(plot, curves=(_straight(plot, 0, 0), *band))
    if missing := np.count_nonzero(~known):
        plot = replace(
            plot, advice=f"{plot.advice} {count(missing, 'row has', 'rows have')} no value."
        )
    return _with_outliers(checks, plot)


def _along_column(checks: Diagnostics, name: str, plot: CheckPlot) -> tuple[Floats, CheckPlot]:
    """Each row's place along the axis, NaN where it has none, and `plot` with that axis."""
    column = checks.result.problem.design.table[name]
    plot = replace(plot, x_title=name, x_is_date=column.kind is Kind.DATE)
    if column.kind is not Kind.TEXT:
        values = column.values[checks.rows]
        return np.where(np.abs(values) < 1e150, values, np.nan), plot
    codes, levels = column.categories
    codes = codes[checks.rows]
    present = np.flatnonzero(np.bincount(codes + 1)[1:])
    if len(present) > _MOST_LEVELS:
        reason = f"{quoted(name)} has {len(present):,} different values, too many to draw."
        return np.empty(0), replace(plot, why_empty=reason)
    x = np.where(codes < 0, np.nan, present.searchsorted(codes))
    if checks.log_odds is None:
        # Spread each category's rows sideways, so that they do not hide each other.
        x += np.random.default_rng(0).uniform(-0.15, 0.15, len(x))
    return x, replace(plot, x_levels=tuple(levels[code] for code in present))


def added_variable_plot(checks: Diagnostics, term: str) -> CheckPlot:
    plot = replace(BLANK_PLOTS["added"], title=f"What {term} adds to the other terms")
    if reason := checks.why_no_residuals or checks.why_no_added_variable(term):
        return replace(plot, why_empty=reason)
    result, (x, y) = checks.result, checks.added_variable(term, stated=True)
    plot = _with_points(plot, x, y, x * checks.residuals)
    units, index = Stated.of(result.problem.design), result.terms.index(term)
    slope = float(units.coefficients(result.coefficients, result.solution.shifted)[index])
    per = units.names[index].removeprefix(term)
    plot = replace(
        plot,
        advice=f"The line's slope is the coefficient, {number(slope)}{per}. {plot.advice}",
        x_title=f"{term}, given the others",
        y_title=f"{result.problem.terms.target.name}, given the others",
        curves=(replace(_straight(plot, 0, slope), is_trend=True),),
    )
    return _with_outliers(checks, plot)


def _with_outliers(checks: Diagnostics, plot: CheckPlot) -> CheckPlot:
    """Outliers that hide each other need not be the most extreme points, so label them too."""
    first = checks.outliers.positions
    if plot.why_empty or not 0 < len(first) <= _MOST_OUTLIERS_LABELLED:
        return plot
    first = first[np.isfinite(plot.x[first] + plot.y[first])]
    return replace(plot, labelled=np.append(first, plot.labelled[~np.isin(plot.labelled, first)]))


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
        rows = f"{count(gross, 'row lies', 'rows lie')} over {_GROSS} SD from zero"
        plot = replace(plot, advice=f"{rows}. Check the data for mistakes.")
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
    hidden = checks.cooks_distance[checks.outliers.positions] < COOKS_LEVELS[0]
    if len(hidden) > 1 and hidden.all():
        advice = "The outliers hide each other in this plot."
    elif not (checks.notes or len(hidden)) and np.nanmax(checks.cooks_distance) < COOKS_LEVELS[0]:
        advice = "No single row changes the fit much: every D is below 0.5."
    return replace(
        plot,
        advice=advice,
        x_title="Leverage",
        y_title=_scaled_title(checks),
        curves=(_straight(plot, 0, 0), *contours),
    )


def _weights(checks: Diagnostics, plot: CheckPlot) -> CheckPlot:
    weights = checks.result.row_weights
    assert weights is not None
    plot = _with_points(plot, (checks.rows + 1).astype(float), weights, 1 - weights)
    return replace(plot, x_title="Row", y_title="Weight", curves=(_straight(plot, 1, 0),))


def _deviance(checks: Diagnostics, plot: CheckPlot) -> CheckPlot:
    residuals, log_odds = checks.deviance_residuals, checks.log_odds
    assert residuals is not None
    assert log_odds is not None
    plot = _with_points(plot, log_odds, residuals, residuals)
    curves = (_straight(plot, 0, 0),)
    return replace(plot, x_title="Fitted log odds", y_title="Deviance residual", curves=curves)


def _binned(checks: Diagnostics, plot: CheckPlot) -> CheckPlot:
    return _with_bins(plot, _bins(checks, checks.fitted), "Fitted probability")


def _binned_by_input(checks: Diagnostics, plot: CheckPlot) -> CheckPlot:
    design = checks.result.problem.design
    numeric = [variable for variable in design.terms.variables if variable.level is None]
    if not numeric:
        return replace(plot, why_empty="Every input is a category, so there is no curve to check.")
    part = slice(None, None, len(checks.rows) // _CHOICE_ROWS + 1)
    worst = max(
        numeric, key=lambda x: _bins(checks, x.read(design.table, checks.rows[part]), part).misfit
    )
    return _with_bins(plot, _bins(checks, worst.read(design.table, checks.rows)), worst.name)


def _bins(
    checks: Diagnostics, x: Floats, part: slice | Mask = slice(None), *, by_level: bool = False
) -> BinnedResiduals:
    design = checks.result.problem.design
    weights = design.weights(design.training)
    weights = None if weights is None else weights[part]
    return BinnedResiduals.of(
        x, checks.fitted[part], checks.residuals[part], weights, by_level=by_level
    )


def _with_bins(plot: CheckPlot, bins: BinnedResiduals, x_title: str) -> CheckPlot:
    extent = np.concatenate([bins.means, bins.margins, -bins.margins])
    plot = replace(plot, x_range=_padded(bins.centres, 0.06), y_range=_padded(extent, 0.1))
    band = [Curve(bins.centres, sign * bins.margins) for sign in (1, -1)]
    if plot.x_levels:
        # Nothing lies between two levels, so each has its own piece of the band.
        ends = np.array([-0.3, 0.3])
        band = [Curve(x + ends, np.full(2, y)) for c in band for x, y in zip(c.x, c.y, strict=True)]
    outside = f"Outside the band: {bins.outside} of {count(len(bins.centres), 'bin')}."
    return replace(
        plot,
        advice=f"{outside} {plot.advice}",
        x_title=x_title,
        y_title="Mean residual",
        curves=(_straight(plot, 0, 0), *band),
        bins=bins,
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
    if checks.log_odds is not None:
        return "Std. Pearson residual"
    return "Residual ÷ RMSE" if checks.why_no_leverage else "Std. residual"
