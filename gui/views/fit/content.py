"""The data and the fit that every plot of the Fit tab draws."""

from collections.abc import Iterable
from dataclasses import dataclass, replace

import numpy as np
from PySide6.QtCore import Qt
from PySide6.QtGui import QPen

from core.arrays import Floats, Indices, Mask
from core.caching import cached_property
from core.data.table import Kind
from core.model.design.rows import RowState
from core.model.estimate import Status
from core.model.result import Result
from core.present.headline import fit_name
from core.present.plots.dimensions import AxisKind, Dimension
from core.present.plots.error_bars import Bars, ErrorBars
from core.present.plots.figure import ColumnSetup
from core.present.plots.loss_shape import LossShape, loss_shape
from core.present.plots.pictures import Form
from core.present.plots.scatter import Scatter
from core.present.plots.slices import TypedPoint, typed_point
from core.present.tables.predictions import level_text
from core.project.analysis import FitSnapshot
from core.sampling.truth import Truth
from core.wording import count, listed, number, percent
from gui.app.session import Session
from gui.app.view_keys import PREDICT_INPUTS, RESIDUALS
from gui.plotting.legend import Entry
from gui.plotting.painting import Marker, Shape, stroke
from gui.plotting.rows import (
    faint,
    group_marker,
    highlight_marker,
    outlier_marker,
    row_marker,
    spread,
)
from gui.plotting.scales import Scale
from gui.views.fit.keys import ERROR_BARS_KEY, LEAST_SQUARES_KEY, LOSS_SHAPE_KEY, TRUTH_KEY
from gui.widgets.look import Look

MOST_RESIDUALS = 300
_MOST_SPRINGS_UNASKED = 100
RESIDUAL_STYLES = {
    "springs": "Springs",
    "lines": "Lines",
    "squares": "Squares",
    "none": "No residuals",
}
_STATE_NAMES = {
    RowState.TRAINING: ("training", "The rows that the model is fitted to."),
    RowState.VALIDATION: ("validation", "Rows held out of the fit, to test it on."),
    RowState.EXCLUDED: (
        "excluded",
        "Rows that take no part in the fit. Far ones are out of sight.",
    ),
}
_BAR_TIPS = {
    Bars.SD: "The standard deviation: how far single measurements scatter.",
    Bars.SE: "The standard error, SD / √n: how well each mean is known.",
    Bars.UNCERTAINTY: "Each row's own uncertainty, which also sets its weight.",
}
_UNFINISHED = (Status.STOPPED, Status.DIVERGED)
_MARGIN = 0.06
# Something that is not data may widen an axis by this share of the data's own range.
_MOST_WIDENING = 0.6


@dataclass(frozen=True, eq=False)
class FitContent:
    session: Session
    snapshot: FitSnapshot
    scatter: Scatter
    # Intervals need a library that loads slowly. Until it has, there are none.
    has_intervals: bool
    # Whether to draw the point of the Predict tab.
    with_prediction: bool = False
    # Whether the equations above the picture name the groups, so that the legend need not.
    groups_are_named: bool = False

    def setup(self, dimension: Dimension) -> ColumnSetup:
        return self.session.document.figure[dimension.name]

    @property
    def title(self) -> str:
        return self.setup(self.scatter.target).title

    @property
    def axes_key(self) -> list[str]:
        """What the axes measure, whatever they are labelled. A zoom holds while this does."""
        key = [axis.name for axis in self.dimensions]
        key += [f"log {i}" for i, axis in enumerate(self.dimensions) if axis.is_log]
        key += ["probability"] * bool(self.scatter.target.classes)
        return key + ["partial"] * self.scatter.is_partial

    @property
    def bars(self) -> Bars:
        """The user's choice, or else what suits the data. A sample is there to show each row."""
        offered, chosen = self.scatter.offered_bars, self.session.view(ERROR_BARS_KEY, "")
        usual = offered[0] if self.session.is_own_data or self.scatter.uncertainty else Bars.NONE
        return Bars(chosen) if chosen in offered else usual

    @cached_property
    def error_bars(self) -> ErrorBars | None:
        return self.scatter.error_bars(self.bars)

    @property
    def is_guess(self) -> bool:
        return self.snapshot.result is not None and self.snapshot.result.is_guess

    @property
    def result(self) -> Result | None:
        """The fit, unless it is an answer that is hidden."""
        result = self.snapshot.result
        return None if result and self.session.hides(result) else result

    @property
    def exact(self) -> Floats | None:
        """The shifted coefficients of the best fit, where that is drawn for reference."""
        result = self.snapshot.result
        if result is None or self.session.answer_hidden or result.problem.separation:
            return None
        return None if result.status is Status.EXACT else result.problem.minimum.shifted

    @property
    def least_squares(self) -> Floats | None:
        """Those of the least-squares fit, where that is drawn beside a robust one."""
        is_wanted = self.session.view(LEAST_SQUARES_KEY, True) and not self.session.answer_hidden
        return self.scatter.least_squares if is_wanted else None

    @property
    def has_truth(self) -> bool:
        """Whether the rows were generated from a function that this picture can show."""
        truth, scatter = self.snapshot.document.truth, self.scatter
        is_drawable = scatter.picture.form is not Form.PREDICTED and not scatter.picture.derived
        return bool(is_drawable and truth and truth.describes(scatter.table, scatter.spec))

    @property
    def truth(self) -> Truth | None:
        """That function, where it is drawn."""
        is_wanted = self.session.view(TRUTH_KEY, True) and not self.session.answer_hidden
        return self.snapshot.document.truth if is_wanted and self.has_truth else None

    @property
    def held_means(self) -> dict[str, float]:
        """Where the picture holds the numbers that are not along its axes."""
        if (problem := self.scatter.problem) is None:
            return {}
        return {
            variable.column: float(np.exp(mean) if variable.log else mean)
            for variable, mean in zip(problem.terms.variables, problem.variable_means, strict=True)
            if variable.column in self.scatter.picture.held
        }

    @property
    def loss_shape(self) -> LossShape | None:
        return loss_shape(self.scatter) if self.session.view(LOSS_SHAPE_KEY, True) else None

    @property
    def dimensions(self) -> tuple[Dimension, ...]:
        """The columns along the picture's axes."""
        scatter = self.scatter
        is_target_drawn = scatter.picture.form is not Form.CLASSES
        return (*scatter.inputs, *[scatter.target] * is_target_drawn)

    @property
    def has_movable_points(self) -> bool:
        """Whether a point's place is its own two values, so that a drag can set them."""
        is_flat = self.scatter.picture.form in (Form.LINE, Form.CLASSES)
        is_computed = any(self.scatter.table[axis.name].formula for axis in self.dimensions)
        return is_flat and not (
            self.scatter.picture.held or is_computed or self.session.is_read_only
        )

    @property
    def batch(self) -> Indices:
        training_state = self.snapshot.training_state
        if training_state is None or training_state.batch is None:
            return np.arange(0)
        return training_state.result.problem.design.training.at(spread(training_state.batch))

    @property
    def level(self) -> float:
        """Of the bands and the prediction's interval."""
        return self.session.document.interval_level

    @cached_property
    def forecast(self) -> TypedPoint | None:
        inputs: dict[str, object] = self.session.view(PREDICT_INPUTS, {})
        if not (inputs and self.result and self.with_prediction):
            return None
        return typed_point(self.result, inputs, self.level if self.has_intervals else None)

    @property
    def forecast_heights(self) -> Floats:
        """Its place on the target's axis, then the ends of its interval if it has one."""
        if (typed := self.forecast) is None:
            return np.empty(0)
        ends = () if typed.interval is None else typed.interval
        return self.scatter.target.place(np.append(typed.value, ends))

    @property
    def residual_style(self) -> str:
        style = residual_style(self.session, self.scatter.size, self.scatter.picture.form)
        return style if self.suits(style) else "lines"

    def suits(self, style: str) -> bool:
        """Log loss does not square the residuals."""
        return style != "squares" or not self.scatter.target.classes

    @property
    def residual_points(self) -> Indices:
        """The points whose residuals are drawn: training rows, since only those pull."""
        scatter, result = self.scatter, self.result
        if self.residual_style == "none" or not result or scatter.picture.form is Form.CLASSES:
            return np.arange(0)
        # Partial residuals are those of the best fit, and not the gaps to any other.
        if scatter.is_partial and (result.is_guess or result.status in _UNFINISHED):
            return np.arange(0)
        training = scatter.sample[scatter.states[scatter.sample] == RowState.TRAINING]
        return spread(training, MOST_RESIDUALS)

    def is_down_weighted(self, points: Indices) -> Mask:
        """Which of these points a robust loss gives less than their full weight."""
        slack = np.zeros(len(points), bool)
        if self.result:
            training = self.scatter.states[points] == RowState.TRAINING
            slack[training] = (
                self.scatter.row_weights(self.result.solution.shifted, points[training]) < 1
            )
        return slack

    def input_scale(self, index: int) -> Scale:
        dimension = self.scatter.inputs[index]
        place = self.forecast_place(index)
        return self._as_set_up(
            dimension, scale_of(dimension, must=[] if place is None else [place])
        )

    def target_scale(self, may: Iterable[float] = ()) -> Scale:
        """Takes in `may`, the best fit and the start of a descent, if they are not far off."""
        target, must = self.scatter.target, []
        may = [*may, *self.scatter.best_range]
        if self.snapshot.training_state and self.snapshot.document.settings.start is None:
            may += target.place(np.array([float(target.logged)])).tolist()
        if self.snapshot.training_state is None and not self.is_guess:
            must = self.forecast_heights.tolist()
        if bars := self.error_bars:
            may += [
                np.fmin.reduce(bars.y, None, initial=np.inf),
                np.fmax.reduce(bars.y, None, initial=-np.inf),
            ]
        scale = scale_of(target, may, must + [0.0, 1.0] * bool(target.classes))
        scale = self._as_set_up(target, scale)
        if self.scatter.is_partial:
            return replace(scale, title=f"{scale.title}, adjusted", classes=())
        return scale

    def _as_set_up(self, dimension: Dimension, scale: Scale) -> Scale:
        """With the user's label, and those of the user's ends that the axis can show."""
        setup, width = self.setup(dimension), scale.high - scale.low
        scale = replace(scale, title=dimension.title(setup.label))
        ends = dimension.place(np.array([setup.low, setup.high], float)).tolist()
        has_low, has_high = (abs(end) < 1e300 and not dimension.levels for end in ends)
        low, high = ends[0] if has_low else scale.low, ends[1] if has_high else scale.high
        if low >= high and has_low != has_high:
            low, high = (low, low + width) if has_low else (high - width, high)
        is_usable = high - low > max(1e-14 * max(abs(low), abs(high)), 1e-290)
        return replace(scale, low=low, high=high) if is_usable else scale

    def forecast_place(self, index: int) -> float | None:
        if self.forecast is None:
            return None
        dimension = self.scatter.inputs[index]
        given = self.forecast.inputs[dimension.name]
        if isinstance(given, int | float):
            return float(dimension.place(np.array(float(given))))
        return dimension.levels.index(given)

    def describe(self, point: int) -> str:
        scatter, row = self.scatter, int(self.scatter.rows[point])
        state = RowState(scatter.states[point])
        heading = "Validation file" if row < 0 else f"Row {row + 1:,}"
        lines = [heading + (f" ({_STATE_NAMES[state][0]})" if state and row >= 0 else "")]
        names = [axis.name for axis in scatter.inputs] + [scatter.picture.group]
        for name in filter(None, [*names, scatter.target.name]) if row >= 0 else ():
            column = scatter.table[name]
            is_number = column.kind is Kind.NUMBER
            lines.append(
                f"{name}: {number(column.values[row], 15) if is_number else column.text_at(row)}"
            )
        if self.result:
            shifted, points = self.result.solution.shifted, np.array([point])
            fitted = scatter.fitted(shifted, points)[0]
            if scatter.target.classes:
                lines.append(f"{scatter.target.title()}: {number(fitted)}")
            else:
                lines.append(f"Predicted: {number(fitted)}")
                lines.append(f"Residual: {number(scatter.actual[point] - fitted)}")
            if self.is_down_weighted(points)[0]:
                lines.append(f"Down-weighted to {percent(scatter.row_weights(shifted, points)[0])}")
        return "\n".join(lines)

    @property
    def fit_noun(self) -> str:
        """What the solid line or the surface is."""
        result = self.snapshot.result
        if result is None or result.is_guess:
            return "guess"
        if self.snapshot.training_state or result.status is not Status.EXACT:
            return "current fit"
        return fit_name(result.problem)

    def fit_entries(self, look: Look) -> list[Entry]:
        entries, result = [], self.result
        if result:
            name = "your guess" if result.is_guess else self.fit_noun
            if result.status is Status.EXACT:
                name += "".join(
                    f", λ = {number(x)}" for x in result.problem.penalty.strengths.values()
                )
            entries.append(Entry(name, self._for_legend(look, fit_pen(look))))
        return entries + self.reference_entries(look)

    def reference_entries(self, look: Look) -> list[Entry]:
        entries, problem = [], self.scatter.problem
        if problem and self.exact is not None:
            tip = "The minimum of the loss and any penalty, worked out in one go."
            entries.append(Entry(fit_name(problem), self._for_legend(look, exact_pen(look)), tip))
        if self.least_squares is not None:
            tip = "The fit under squared loss, where far rows pull hardest."
            pen = self._for_legend(look, least_squares_pen(look))
            entries.append(Entry("least squares", pen, tip))
        if truth := self.truth:
            tip = f"The rows were generated from {truth.equation}, with random noise."
            entries.append(Entry("true function", truth_pen(look), tip))
        return entries

    def _for_legend(self, look: Look, pen: QPen) -> QPen:
        """Where each level's line has its own colour, the legend shows only the kind of line."""
        if self.scatter.picture.group:
            pen.setColor(look.theme.muted)
        return pen

    def point_entries(self, look: Look, hollow: Indices | None = None) -> list[Entry]:
        """`hollow` are the points that are drawn as down-weighted."""
        scatter, training_state = self.scatter, self.snapshot.training_state
        counts = scatter.counts
        entries = [
            Entry(name, group_marker(look, level, 60))
            for level, name in enumerate(() if self.groups_are_named else scatter.group_names)
        ]
        # Without held-out rows, there is nothing to tell training rows from.
        names = (
            {}
            if counts[RowState.VALIDATION]
            else {RowState.TRAINING: "partial residuals" if scatter.is_partial else "data"}
        )
        bars = self.error_bars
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
            entries.append(Entry(bars.name, marker, _BAR_TIPS[self.bars], has_bar=True))
        if hollow is not None and len(hollow):
            marker = Marker(Shape.DISC, look.theme.card, look.px(4), look.theme.data, rim=0.55)
            text = f"{len(hollow):,} " * (scatter.size == len(scatter.sample)) + "down-weighted"
            tip = "These rows lie so far off that they pull less than in least squares."
            entries.append(Entry(text, marker, tip))
        if training_state and training_state.plan.is_noisy:
            tip = "The rows that the latest step learned from."
            entries.append(Entry("in this step", highlight_marker(look, 3000), tip))
        if self.forecast:
            text = (
                f"prediction {number(self.forecast.value)}" if not training_state else "prediction"
            )
            kind = (
                "confidence"
                if self.result and self.result.why_no_prediction_interval
                else "prediction"
            )
            tip = f"The Predict tab's point, with its {level_text(self.level)} {kind} interval."
            entries.append(Entry(text, forecast_marker(look, 7), tip))
        if 0 < (shown := len(self.residual_points)) < counts[RowState.TRAINING]:
            entries.append(Entry(f"residuals of {count(shown, 'row')}"))
        return entries

    def partial_entries(self) -> list[Entry]:
        if not self.scatter.is_partial:
            return []
        held = self.scatter.picture.held
        which = f"{len(held):,} other inputs at their means"
        tip = (
            f"The fit holds {listed(held)} at the mean. Each point is that fit plus the row's own "
            "residual under the best fit, so it shows what is left for this picture to explain."
        )
        which = f"{listed(held)} at its mean" if len(held) == 1 else which
        is_named = not (self.scatter.counts[RowState.VALIDATION] or self.scatter.group_names)
        return [Entry("partial residuals, " * (not is_named) + f"with {which}", tip=tip)]

    def sample_entries(self, look: Look) -> list[Entry]:
        scatter = self.scatter
        if len(scatter.sample) == scatter.size:
            return []
        text = f"{len(scatter.sample):,} of {scatter.size:,} rows drawn"
        entries = [Entry(text, tip="Only the drawing is thinned: the fit uses every row.")]
        if len(scatter.outliers):
            tip = "Added to the random draw: the worst fitted rows, and the ends of each axis."
            entries.insert(0, Entry("extremes", outlier_marker(look, 60), tip))
        return entries


def residual_style(session: Session, rows: int, form: Form = Form.LINE) -> str:
    """The user's choice, or else what suits so many rows."""
    if (style := session.view(RESIDUALS, "")) in RESIDUAL_STYLES:
        return style
    result = session.snapshot.result
    is_settled = result is not None and result.status is Status.EXACT
    usual = "lines" if rows <= MOST_RESIDUALS else "none"
    if session.is_own_data:
        # Lines show what a guess or a descent has left. In three dimensions they also show depth.
        return "none" if is_settled and form is not Form.SURFACE else usual
    return "springs" if rows <= _MOST_SPRINGS_UNASKED else usual


def fit_pen(look: Look) -> QPen:
    return stroke(look, look.theme.fit, 3)


def exact_pen(look: Look) -> QPen:
    return stroke(look, look.theme.exact, 2, dashed=True)


def least_squares_pen(look: Look) -> QPen:
    pen = stroke(look, look.theme.muted, 1.8, dashed=True)
    pen.setStyle(Qt.PenStyle.DotLine)
    return pen


def truth_pen(look: Look) -> QPen:
    pen = stroke(look, look.theme.text, 1.6, dashed=True)
    pen.setStyle(Qt.PenStyle.DashDotLine)
    return pen


def forecast_marker(look: Look, radius: float = 10) -> Marker:
    return Marker(Shape.STAR, look.theme.text, look.px(radius))


def scale_of(dimension: Dimension, may: Iterable[float] = (), must: Iterable[float] = ()) -> Scale:
    # Beyond this, the width of an axis would overflow.
    low, high = np.clip([dimension.low, dimension.high], -1e300, 1e300).tolist()
    if np.isnan(low):
        low, high = 0.0, 10.0
    elif low == high:
        low, high = low - (abs(low) or 2) / 2, high + (abs(high) or 2) / 2
    reach = _MOST_WIDENING * (high - low)
    values = [low, high, *(value for value in may if low - reach <= value <= high + reach)]
    values += [value for value in must if abs(value) < 1e300]
    low, high = float(min(values)), float(max(values))
    margin = max(_MARGIN * (high - low), 2e-15 * abs(high))
    kinds = dimension.dates, dimension.levels, dimension.kind is AxisKind.LOG, dimension.classes
    return Scale(dimension.title(), low - margin, high + margin, *kinds)
