"""The data and the fit that every plot of the Fit tab draws."""

from collections.abc import Iterable
from dataclasses import dataclass, replace

import numpy as np

from core.arrays import Floats, Indices, Mask
from core.caching import cached_property
from core.data.table import Kind
from core.model.design.rows import RowState
from core.model.estimate import Status
from core.model.result import Result
from core.present.headline import fit_name
from core.present.plots.dimensions import Dimension
from core.present.plots.error_bars import Bars, ErrorBars
from core.present.plots.figure import ColumnSetup
from core.present.plots.loss_shape import LossShape, loss_shape
from core.present.plots.pictures import Form
from core.present.plots.scatter import Scatter
from core.present.plots.slices import TypedPoint, typed_point
from core.project.analysis import FitSnapshot
from core.sampling.truth import Truth
from core.wording import number, percent
from gui.app.session import Session
from gui.app.view_keys import PREDICT_INPUTS, RESIDUALS
from gui.plotting.rows import (
    spread,
)
from gui.plotting.scales import Scale
from gui.views.fit.axes import as_set_up, scale_of
from gui.views.fit.keys import ERROR_BARS_KEY, LEAST_SQUARES_KEY, LOSS_SHAPE_KEY, TRUTH_KEY

MOST_RESIDUALS = 300
_MOST_SPRINGS_UNASKED = 100
RESIDUAL_STYLES = {
    "springs": "Springs",
    "lines": "Lines",
    "squares": "Squares",
    "none": "No residuals",
}
_UNFINISHED = (Status.STOPPED, Status.DIVERGED)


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
    def points_out_of_range(self) -> int:
        """How many points the user's ranges leave out, of a table that is drawn in full."""
        scatter = self.scatter
        if len(scatter.sample) < scatter.size:
            return 0
        is_out = np.zeros(scatter.size, bool)
        for axis in self.dimensions:
            setup, places = self.setup(axis), axis.values[scatter.sample]
            if not (axis.levels or axis.classes):
                low, high = axis.place(np.array([setup.low, setup.high], float))
                is_out |= (places < low) | (places > high)
        return int(is_out.sum())

    @property
    def bars(self) -> Bars:
        """The user's choice, or else what suits the data. A sample is there to show each row."""
        offered, chosen = self.scatter.offered_bars, self.session.view(ERROR_BARS_KEY, "")
        usual = offered[0] if self.session.is_own_data or self.scatter.uncertainties else Bars.NONE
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
        return as_set_up(
            scale_of(dimension, must=[] if place is None else [place]),
            dimension,
            self.setup(dimension),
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
        scale = as_set_up(scale, target, self.setup(target))
        if self.scatter.is_partial:
            return replace(scale, title=f"{scale.title}, adjusted", classes=())
        return scale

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
        lines = [heading + (f" ({state.name.lower()})" if state and row >= 0 else "")]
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
