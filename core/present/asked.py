"""What the user has set up in Predict, beyond one row: a forecast, or samples to read x for."""

import math
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Any

from core.data.table import Kind
from core.errors import SpringlineError
from core.model.prediction.calibration import Calibration, calibrate, readable_inputs
from core.model.prediction.coverage import Coverage
from core.model.prediction.periods import MAX_PERIODS, Periods, next_periods, usual_periods
from core.model.prediction.points import Point
from core.model.problem import Problem
from core.model.result import Result
from core.present.tables.base import ReportTable
from core.present.tables.calibration import calibration_table, parse_samples
from core.present.tables.periods import periods_table

# Keys of `Document.view`. Projects save them, so they must not be renamed.
MODE, PERIODS, SAMPLES = "predict.mode", "predict.periods", "predict.samples"
READ, HELD = "predict.read", "predict.held"
PERIODS_MODE, CALIBRATION_MODE = "periods", "calibration"


@dataclass(frozen=True)
class Asked:
    wants_periods: bool = False
    # 0 takes the usual number.
    periods: int = 0
    # The readings as typed, and the input to read from them.
    samples: str = ""
    read: str = ""
    # Values for the other inputs.
    held: Point = field(default_factory=dict)

    @classmethod
    def of(cls, view: Mapping[str, Any]) -> "Asked":
        """A value of the wrong type, as from an edited file, is ignored."""

        def get(key: str, default: Any) -> Any:
            return view[key] if type(view.get(key)) is type(default) else default

        periods = min(max(get(PERIODS, 0), 0), MAX_PERIODS)
        wanted = bool(periods) or view.get(MODE) == PERIODS_MODE
        return cls(wanted, periods, get(SAMPLES, ""), get(READ, ""), get(HELD, {}))

    def point(self, coverage: Coverage) -> dict[str, float | str]:
        """A value for every input: the one that is held, or a typical one."""
        point, table = dict(coverage.typical), coverage.problem.design.table
        for name in point.keys() & self.held.keys():
            value = self.held[name]
            is_number = isinstance(value, int | float) and math.isfinite(value)
            if isinstance(value, str) if table[name].kind is Kind.TEXT else is_number:
                point[name] = value
        return point

    def forecast(self, result: Result, level: float, coverage: Coverage) -> Periods:
        periods = self.periods or usual_periods(result.problem)
        return next_periods(result, periods, level, self.point(coverage), coverage)

    def input_to_read(self, problem: Problem) -> str:
        readable = readable_inputs(problem)
        return self.read if self.read in readable else next(iter(readable), "")

    def calibration(
        self, result: Result, level: float, coverage: Coverage
    ) -> tuple[Calibration, ReportTable]:
        samples, held = parse_samples(self.samples, result.problem), self.point(coverage)
        held.pop(self.input_to_read(result.problem), None)
        found = calibrate(result, [values for _, values in samples], level, held)
        return found, calibration_table(found, [name for name, _ in samples])


def forecast_asked(result: Result, view: Mapping[str, Any], level: float) -> ReportTable | None:
    """None unless a forecast was set up, and this model can make it."""
    if (asked := Asked.of(view)).wants_periods:
        with suppress(SpringlineError):
            return periods_table(asked.forecast(result, level, Coverage.of(result.problem)))
    return None


def calibration_asked(result: Result, view: Mapping[str, Any], level: float) -> ReportTable | None:
    """None unless readings were typed, and this model can read x from them."""
    if (asked := Asked.of(view)).samples.strip():
        with suppress(SpringlineError):
            return asked.calibration(result, level, Coverage.of(result.problem))[1]
    return None
