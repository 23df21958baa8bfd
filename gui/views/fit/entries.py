"""The entries of the legend that the pictures of a fit share."""

from PySide6.QtGui import QPen

from core.arrays import Indices
from core.model.design.rows import RowState
from core.model.estimate import Status
from core.present.headline import fit_name
from core.present.plots.error_bars import Bars
from core.present.tables.predictions import level_text
from core.wording import count, listed, number
from gui.plotting.legend import Entry
from gui.plotting.painting import Marker, Shape
from gui.plotting.rows import (
    faint,
    group_marker,
    highlight_marker,
    outlier_marker,
    row_marker,
)
from gui.views.fit.content import FitContent
from gui.views.fit.pens import exact_pen, fit_pen, forecast_marker, least_squares_pen, truth_pen
from gui.widgets.look import Look

_STATE_NAMES = {
    RowState.TRAINING: ("training", "The rows that the model is fitted to."),
    RowState.VALIDATION: ("validation", "Rows held out of the fit, to test it on."),
    RowState.EXCLUDED: (
        "excluded",
        "Rows that are not used in the fit. Distant ones may be outside the plot.",
    ),
}
_BAR_TIPS = {
    Bars.SD: "The standard deviation: how far single measurements scatter.",
    Bars.SE: "The standard error, SD / √n: how well each mean is known.",
    Bars.UNCERTAINTY: "Each row's own uncertainty, from the table.",
}


def fit_entries(content: FitContent, look: Look) -> list[Entry]:
    entries, result = [], content.result
    if result:
        name = content.session.guess_name.lower() if result.is_guess else content.fit_noun
        if result.status is Status.EXACT:
            name += "".join(f", λ = {number(x)}" for x in result.problem.penalty.strengths.values())
        entries.append(Entry(name, _for_legend(content, look, fit_pen(look))))
    return entries + reference_entries(content, look)


def reference_entries(content: FitContent, look: Look) -> list[Entry]:
    entries, problem = [], content.scatter.problem
    if problem and content.exact is not None:
        tip = "The fit that minimises the loss and any penalty, computed directly."
        entries.append(Entry(fit_name(problem), _for_legend(content, look, exact_pen(look)), tip))
    if content.least_squares is not None:
        tip = "The fit under squared loss, where outliers have the most influence."
        pen = _for_legend(content, look, least_squares_pen(look))
        entries.append(Entry("least squares", pen, tip))
    if truth := content.truth:
        tip = f"The rows were generated from {truth.equation}, with random noise."
        entries.append(Entry("true function", truth_pen(look), tip))
    return entries


def _for_legend(content: FitContent, look: Look, pen: QPen) -> QPen:
    """Where each level's line has its own colour, the legend shows only the kind of line."""
    if content.scatter.picture.group:
        pen.setColor(look.theme.muted)
    return pen


def point_entries(content: FitContent, look: Look, hollow: Indices | None = None) -> list[Entry]:
    """`hollow` are the points that are drawn as down-weighted."""
    scatter, training_state = content.scatter, content.snapshot.training_state
    counts = scatter.counts
    entries = [
        Entry(name, group_marker(look, level, 60))
        for level, name in enumerate(() if content.groups_are_named else scatter.group_names)
    ]
    # Without held-out rows, there is nothing to tell training rows from.
    names = (
        {}
        if counts[RowState.VALIDATION]
        else {RowState.TRAINING: "partial residuals" if scatter.is_partial else "data"}
    )
    bars = content.error_bars
    for state, (name, tip) in _STATE_NAMES.items():
        marker, is_training = row_marker(look, state, 60), state is RowState.TRAINING
        if counts[state] and not (is_training and scatter.group_names):
            is_faint = is_training and bars and bars.are_means
            entries.append(
                Entry(names.get(state, name), faint(marker) if is_faint else marker, tip)
            )
    if bars:
        colour = look.theme.muted if scatter.picture.group else look.theme.data
        marker = Marker(Shape.DISC, colour, look.px(3))
        entries.append(Entry(bars.name, marker, _BAR_TIPS[content.bars], has_bar=True))
    if hollow is not None and len(hollow):
        marker = Marker(Shape.DISC, look.theme.card, look.px(4), look.theme.data, rim=0.55)
        text = f"{len(hollow):,} " * (scatter.size == len(scatter.sample)) + "down-weighted"
        tip = "These rows have large residuals, so they count less than in least squares."
        entries.append(Entry(text, marker, tip))
    if training_state and training_state.plan.is_noisy:
        tip = "The rows that the latest step used."
        entries.append(Entry("in this step", highlight_marker(look, 3000), tip))
    if content.forecast:
        text = (
            f"prediction {number(content.forecast.value)}" if not training_state else "prediction"
        )
        kind = (
            "confidence"
            if content.result and content.result.why_no_prediction_interval
            else "prediction"
        )
        tip = (
            f"The prediction from the Predict tab, with its {level_text(content.level)} {kind} "
            "interval."
        )
        entries.append(Entry(text, forecast_marker(look, 7), tip))
    if 0 < (shown := len(content.residual_points)) < counts[RowState.TRAINING]:
        entries.append(Entry(f"residuals of {count(shown, 'row')}"))
    return entries


def partial_entries(content: FitContent) -> list[Entry]:
    if not content.scatter.is_partial:
        return []
    held = content.scatter.picture.held
    which = f"{len(held):,} other inputs at their means"
    tip = (
        f"The fit holds {listed(held)} at the mean. Each point is this fit plus the row's "
        "residual from the best fit. This removes the effect of the inputs that are not shown."
    )
    which = f"{listed(held)} at its mean" if len(held) == 1 else which
    is_named = not (content.scatter.counts[RowState.VALIDATION] or content.scatter.group_names)
    return [Entry("partial residuals, " * (not is_named) + f"with {which}", tip=tip)]


def sample_entries(content: FitContent, look: Look) -> list[Entry]:
    scatter = content.scatter
    if len(scatter.sample) == scatter.size:
        return []
    text = f"{len(scatter.sample):,} of {scatter.size:,} rows drawn"
    entries = [Entry(text, tip="Only a sample is drawn. The fit uses every row.")]
    if len(scatter.outliers):
        tip = "Also drawn: the rows with the largest residuals, and the extreme rows on each axis."
        entries.insert(0, Entry("extremes", outlier_marker(look, 60), tip))
    return entries
