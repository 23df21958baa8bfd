"""Solving a problem whose rows stay in their files."""

from collections.abc import Iterator
from dataclasses import dataclass, fields, replace
from functools import partial

from core.arrays import Floats
from core.caching import cached_property
from core.model.algebra.qr_factor import QRFactor
from core.model.design.matrix import Design
from core.model.design.spec import HoldOut
from core.model.problem import Problem, Solution
from core.model.result import Result
from core.model.statistics.uncertainty import Share, Uncertainty, squared_moves
from core.solvers.descent import Run
from core.solvers.settings import Settings
from core.solvers.solve import solve
from core.solvers.space import Space
from core.streaming.problem import StreamedProblem


def solve_all(problem: Problem, settings: Settings) -> Result:
    """Like `solve`, but steps on a few rows at a time read them from the files, if need be."""
    if not isinstance(problem, StreamedProblem) or problem.has_all_rows:
        return solve(problem, settings)
    remarks = []
    if settings.descends:
        run = Run(problem, settings, Space(problem, settings.scale, problem.training))
        result = run.finish().result
        if run.plan.is_noisy and settings.shuffle:
            remarks.append(
                "Rows were shuffled a stretch of the file at a time, so the steps differ from "
                "those of a fit in memory with the same seed."
            )
    else:
        result = solve(problem, settings)
    if problem.validation and problem.spec.validation.method is not HoldOut.FILE:
        remarks.append("The MAE needs all the rows in memory, so it is left out.")
    return with_all_rows(replace(result, remarks=(*result.remarks, *remarks)))


def with_all_rows(result: Result) -> Result:
    """`result` with robust errors from all the rows, where it holds only a sample of them."""
    problem = result.problem
    if not isinstance(problem, StreamedProblem) or problem.has_all_rows:
        return result
    if not problem.spec.robust_errors or result.why_no_inference or problem.fits_perfectly:
        return result
    given = {field.name: getattr(result, field.name) for field in fields(Result)}
    return _RobustResult(**given, robust=Uncertainty.of(result, _shares(problem)))


@dataclass(frozen=True, eq=False, kw_only=True)
class _RobustResult(Result):
    robust: Uncertainty

    @cached_property
    def uncertainty(self) -> Uncertainty:
        return self.robust


@dataclass(frozen=True, eq=False)
class _PieceProblem(Problem):
    """The rows of one piece under the fit of all."""

    best: Solution

    @cached_property
    def minimum(self) -> Solution:
        return self.best


def _shares(problem: StreamedProblem) -> Iterator[Share]:
    survey, files = problem.training.survey, problem.training.survey.files
    found = problem.training.each(
        partial(_squared_moves, problem.summary, problem.minimum), "Finding robust errors"
    )
    for piece, (squares, row) in zip(files.pieces, found, strict=True):
        if row is None:
            yield squares, None
        else:
            where = f" of {files.name(piece.file)}" if len(files.paths) > 1 else ""
            yield squares, f"row {survey.row_in_file(piece, row) + 1:,}{where}"


def _squared_moves(summary: QRFactor, best: Solution, design: Design) -> tuple[Floats, int | None]:
    return squared_moves(_PieceProblem(design, summary, None, 0, best))
