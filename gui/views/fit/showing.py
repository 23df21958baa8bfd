"""The data and the fit that every plot of the Fit tab draws."""

from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np

from core.arrays import Floats, Indices
from core.caching import cached_property
from core.data.table import Kind
from core.model.design.rows import RowState
from core.model.estimate import Status
from core.model.result import Result
from core.present.plots.scatter import Dimension, Scatter
from core.present.plots.slices import TypedPoint, typed_point
from core.present.tables.predictions import level_text
from core.project.analysis import FitSnapshot
from core.wording import count, number
from gui.app.session import Session
from gui.app.view_keys import PREDICT_INPUTS, RESIDUALS
from gui.plotting.legend import Entry
from gui.plotting.painting import Marker, Shape, stroke
from gui.plotting.rows import highlight_marker, outlier_marker, row_marker, spread
from gui.plotting.scales import Scale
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
_MARGIN = 0.06
# Something that is not data may widen an axis by this share of the data's own range.
_MOST_WIDENING = 0.6


@dataclass(frozen=True, eq=False)
class FitDisplay:
    session: Session
    snapshot: FitSnapshot
    scatter: Scatter
    # Intervals need a library that loads slowly. Until it has, there are none.
    has_intervals: bool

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
        wanted = result and result.status is not Status.EXACT and not self.session.answer_hidden
        return result.problem.minimum.shifted if result and wanted else None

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
        if not (inputs and self.result):
            return None
        return typed_point(self.result, inputs, self.level if self.has_intervals else None)

    @property
    def residual_style(self) -> str:
        return residual_style(self.session, self.scatter.size)

    @property
    def pulling(self) -> Indices:
        """The points whose residuals are drawn: training rows, since only those pull."""
        scatter = self.scatter
        if self.residual_style == "none" or not self.result or scatter.picture.held:
            return np.arange(0)
        training = scatter.sample[scatter.states[scatter.sample] == RowState.TRAINING]
        return spread(training, MOST_RESIDUALS)

    def input_scale(self, index: int) -> Scale:
        dimension = self.scatter.inputs[index]
        place = self.forecast_place(index)
        return scale_of(dimension, must=[] if place is None else [place])

    def target_scale(self, may: Iterable[float] = ()) -> Scale:
        """Takes in `may`, the best fit and the start of a descent, if they are not far off."""
        may = [*may, *self.scatter.best_range]
        settings, must = self.snapshot.document.settings, []
        if self.snapshot.training_state and settings.start is None:
            may.append(0.0)
        if (typed := self.forecast) and self.snapshot.training_state is None and not self.is_guess:
            must = [typed.value, *(() if typed.interval is None else typed.interval)]
        return scale_of(self.scatter.target, may, must)

    def forecast_place(self, index: int) -> float | None:
        if self.forecast is None:
            return None
        dimension = self.scatter.inputs[index]
        given = self.forecast.inputs[dimension.name]
        return float(given) if isinstance(given, int | float) else dimension.levels.index(given)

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
            fitted = scatter.fitted(self.result.solution.shifted, np.array([point]))[0]
            lines.append(f"Predicted: {number(fitted)}")
            lines.append(f"Residual: {number(scatter.target.values[point] - fitted)}")
        return "\n".join(lines)

    def fit_entries(self, look: Look) -> list[Entry]:
        entries = []
        if self.result:
            name = (
                "your guess"
                if self.is_guess
                else "current"
                if self.snapshot.training_state
                else "best fit"
            )
            entries.append(Entry(name, stroke(look, look.theme.fit, 3)))
        if self.exact is not None:
            pen = stroke(look, look.theme.exact, 2, dashed=True)
            entries.append(Entry("exact", pen, "The best fit, worked out in one go."))
        return entries

    def point_entries(self, look: Look) -> list[Entry]:
        counts, training_state = self.scatter.counts, self.snapshot.training_state
        entries = [
            Entry(name, row_marker(look, state, 60), tip)
            for state, (name, tip) in _STATE_NAMES.items()
            if counts[state]
        ]
        if training_state and training_state.plan.is_noisy:
            tip = "The rows that the latest step learned from."
            entries.append(Entry("in this step", highlight_marker(look, 3000), tip))
        if self.forecast:
            text = (
                f"prediction {number(self.forecast.value)}" if not training_state else "prediction"
            )
            tip = f"The Predict tab's point, with its {level_text(self.level)} prediction interval."
            entries.append(Entry(text, forecast_marker(look, 7), tip))
        if 0 < (shown := len(self.pulling)) < counts[RowState.TRAINING]:
            entries.append(Entry(f"residuals of {count(shown, 'row')}"))
        return entries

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


def residual_style(session: Session, rows: int) -> str:
    """The user's choice, or else what suits so many rows."""
    if (style := session.view(RESIDUALS, "")) in RESIDUAL_STYLES:
        return style
    usual = "lines" if rows <= MOST_RESIDUALS else "none"
    return "springs" if rows <= _MOST_SPRINGS_UNASKED else usual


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
    return Scale(dimension.name, low - margin, high + margin, dimension.dates, dimension.levels)
