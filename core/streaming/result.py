"""Solving a problem whose rows stay in their files."""

from dataclasses import dataclass, fields, replace
from functools import cached_property, partial

import numpy as np

from core.arrays import Floats
from core.model.algebra.problem import Problem, Solution
from core.model.algebra.summary import Summary
from core.model.design.matrix import Design
from core.model.design.spec import HoldOut
from core.model.result import Result
from core.model.statistics.influence import leverage_blocks
from core.model.statistics.uncertainty import Uncertainty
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
    return _RobustResult(**given, robust=_robust_uncertainty(result, problem))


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


def _robust_uncertainty(result: Result, problem: StreamedProblem) -> Uncertainty:
    survey = problem.training.survey
    found = problem.training.each(
        partial(_squared_moves, problem.summary, problem.minimum), "Finding robust errors"
    )
    variances = np.zeros(len(problem.terms))
    notes: tuple[str, ...] = ()
    for piece, (squares, alone) in zip(survey.files.pieces, found, strict=True):
        variances += squares
        if alone is not None:
            notes = (
                f"{survey.files.prefix(piece.file)}Robust errors do not exist, because row "
                f"{survey.rows_above(piece) + alone + 1:,} has leverage 1: it fixes a coefficient "
                "by itself. Remove it, or use classical errors.",
            )
            break
    variances[problem.rank.dropped] = np.nan
    return Uncertainty(result.coefficients, np.sqrt(variances), result.residual_degrees, notes)


def _squared_moves(summary: Summary, best: Solution, design: Design) -> tuple[Floats, int | None]:
    """A piece's share of HC3, or NaN and the row that rules it out."""
    problem = _PieceProblem(design, summary, None, 0, best)
    squares = np.zeros(len(design.terms))
    for block in leverage_blocks(problem):
        if (alone := block.leverage == 1).any():
            return squares * np.nan, int(design.training.indices[block.positions][alone.argmax()])
        pulls = block.orthonormal * (block.residuals / (1 - block.leverage))
        squares += np.square(problem.plain_covariance_root @ pulls).sum(axis=1)
    return squares, None
