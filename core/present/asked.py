"""What the user has set up in Predict, beyond one row: a forecast, or samples to read x for."""

import math
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Any

from core.data.table import Kind
from core.errors import SpringlineError
from core.model.prediction.calibration import Calibration, readable_inputs
from core.model.prediction.coverage import Coverage
from core.model.prediction.periods import MAX_PERIODS, Periods, next_periods, usual_periods
from core.model.prediction.points import Point
from core.model.prediction.unknowns import (
    parse_unknowns,
    read_unknowns,
    unknown_rows,
    unknowns_in_table,
)
from core.model.problem import Problem
from core.model.result import Result
from core.present.tables.base import ReportTable
from core.present.tables.calibration import calibration_table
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
    # Whether to read the table's own unknowns, if nothing is typed.
    reads_table: bool = False

    @classmethod
    def of(cls, view: Mapping[str, Any]) -> "Asked":
        """A value of the wrong type, as from an edited file, is ignored."""

        def get(key: str, default: Any) -> Any:
            return view[key] if type(view.get(key)) is type(default) else default

        periods = min(max(get(PERIODS, 0), 0), MAX_PERIODS)
        wanted = bool(periods) or view.get(MODE) == PERIODS_MODE
        reads_table = view.get(MODE) == CALIBRATION_MODE
        return cls(wanted, periods, get(SAMPLES, ""), get(READ, ""), get(HELD, {}), reads_table)

    def has_samples(self, problem: Problem | None) -> bool:
        return bool(
            self.samples.strip() or (self.reads_table and problem and len(unknown_rows(problem)))
        )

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

    def calibration(self, result: Result, level: float, coverage: Coverage) -> Calibration:
        unknowns, held = parse_unknowns(self.samples, result.problem), self.point(coverage)
        if self.reads_table and not unknowns:
            unknowns = unknowns_in_table(result.problem)
        held.pop(self.input_to_read(result.problem), None)
        return read_unknowns(result, unknowns, level, held)


def forecast_asked(result: Result, view: Mapping[str, Any], level: float) -> ReportTable | None:
    """None unless a forecast was set up, and this model can make it."""
    if (asked := Asked.of(view)).wants_periods:
        with suppress(SpringlineError):
            return periods_table(asked.forecast(result, level, Coverage.of(result.problem)))
    return None


def calibration_asked(result: Result, view: Mapping[str, Any], level: float) -> ReportTable | None:
    """None unless there are samples, and this model can read x from them."""
    if (asked := Asked.of(view)).has_samples(result.problem):
        with suppress(SpringlineError):
            return calibration_table(asked.calibration(result, level, Coverage.of(result.problem)))
    return None
