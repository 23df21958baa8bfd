"""Fitting a document: once for a program, or after every change for the window."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace

import numpy as np

from core.data.formulas.columns import failure_notes
from core.data.table import Column, Kind
from core.errors import FitError, ReadError
from core.model.amending import amended
from core.model.design.spec import HoldOut, ModelSpec
from core.model.design.target import class_labels
from core.model.estimate import GUESS, Status
from core.model.problem import Problem, Solution
from core.model.result import Result
from core.present.coach import Advice, advise
from core.present.parameters import PARAMETERS
from core.project.document import Document
from core.project.editing.questions import open_questions, require_answers
from core.solvers.descent import Run, TrainingState
from core.solvers.plan import ROW_SOLVERS
from core.solvers.settings import Settings
from core.solvers.solve import solve
from core.solvers.space import Space
from core.streaming.problem import problem_of
from core.streaming.survey import SampledTable
from core.wording import quoted

# Up to this many numbers, an exact fit takes a few milliseconds.
_QUICK_CELLS = 20_000
_QUICK_TERMS = 40
# A loss other than the squared one makes about this many passes over the rows.
_PASSES = 10
_MOST_LEVELS = 2000


def fit_document(document: Document) -> Result:
    problem, settings = _problem(document), document.settings
    result = solve(problem, settings)
    remarks = list(result.remarks)
    if problem.rows_skipped:
        remarks += failure_notes(problem.design.table, problem.spec.columns)
    validates_on_file = problem.spec.validation.method is HoldOut.FILE
    has_mae = problem.has_all_rows or validates_on_file or not problem.objective.is_quadratic
    if problem.validation and not has_mae:
        remarks.append("The MAE needs all the rows in memory, so it is left out.")
    remarks += document.remarks
    if not settings.descends and (settings.learning_rate or settings.epochs is not None):
        remarks.append(f"The {settings.solver} solver is exact: it has no learning rate or epochs.")
    return replace(result, remarks=tuple(remarks))


def _problem(document: Document) -> Problem:
    require_answers(open_questions(document))
    if document.large_file and not isinstance(document.table, SampledTable):
        raise FitError(
            f"The table is only a sample of {quoted(document.large_file)}. Open that file."
        )
    return problem_of(document.table, document.spec)


@dataclass(frozen=True, eq=False)
class FitSnapshot:
    """All that the views show for one state of a document. It has a `result` or an `error`."""

    document: Document
    # Also set beside an error, if the problem could be built and only the solver refused.
    problem: Problem | None = None
    # The exact fit, the descent as it stands, or the user's guess.
    result: Result | None = None
    # Set when the result comes from a descent.
    training_state: TrainingState | None = None
    # One for each of the document's comparison runs.
    comparison_runs: tuple[TrainingState, ...] = ()
    # The coordinates of a descent with the document's settings.
    space: Space | None = None
    advice: Advice | None = None
    error: FitError | None = None
    # The levels of a text target, or the two values of a numeric one that has only two.
    target_levels: tuple[str, ...] = ()
    # The values worth trying for each of `PARAMETERS` that the model has.
    ranges: Mapping[str, tuple[float, float]] = field(default_factory=dict)


class Analysis:
    """Makes snapshots, keeping the problem and the runs for as long as they still apply.

    One thread at a time may use it.
    """

    def __init__(self) -> None:
        self._problem: Problem | None = None
        self._runs: dict[Settings, Run] = {}
        self._spaces: dict[bool, Space] = {}
        self._ranges: dict[tuple[str, str], tuple[float, float]] = {}
        self._levels: tuple[tuple[Column, bool] | None, tuple[str, ...]] = None, ()

    def snapshot(self, document: Document) -> FitSnapshot:
        return replace(self._fitted(document), target_levels=self._target_levels(document))

    def _fitted(self, document: Document) -> FitSnapshot:
        problem, known = None, self._problem and self._problem.qr
        try:
            problem = self._problem_of(document)
            snapshot = self._solved(document, problem)
            if snapshot.result and problem.qr is not known:
                # The first equation of these rows takes a pass over them, to choose its digits.
                _ = snapshot.result.equation
            return snapshot
        except FitError as error:
            return FitSnapshot(document, problem, error=error.with_traceback(None))
        except ReadError as error:
            # A large file has changed or gone.
            return FitSnapshot(document, error=FitError(str(error)))

    def is_quick(self, document: Document) -> bool:
        """Whether `snapshot` will take so little time that a thread would only add delay."""
        table, spec, second = document.table, document.spec, document.spec.validation.table
        rows = table.row_count + (second.row_count if second else 0)
        if document.large_file or document.comparison_runs or rows > _QUICK_CELLS:
            return False
        widths = {
            item.name: len(table[item.name].categories[1])
            if table[item.name].kind is Kind.TEXT
            else item.degree
            for item in spec.inputs
        }
        products = (widths.get(a, 1) * widths.get(b, 1) for a, b in spec.interactions)
        size = 1 + sum(widths.values()) + sum(products)
        passes = 1 if spec.loss == ModelSpec.loss else _PASSES
        if rows * size * passes > _QUICK_CELLS or size > _QUICK_TERMS:
            return False
        if not document.settings.descends:
            return True
        run = self._runs.get(document.settings) if self._applies(document) else None
        return run.is_quick(document.step) if run else document.step * size**2 < 2000

    def _applies(self, document: Document) -> bool:
        design = self._problem.design if self._problem else None
        return bool(design and design.table is document.table and design.spec == document.spec)

    def _problem_of(self, document: Document) -> Problem:
        earlier = self._problem
        if earlier and self._applies(document):
            return earlier
        self._problem, self._runs, self._spaces = None, {}, {}
        if earlier and _has_rows_and_terms(earlier, document):
            self._problem = earlier.with_spec(document.spec)
        else:
            self._ranges = {}
            is_edit = earlier and earlier.spec == document.spec and not document.large_file
            is_edit = is_edit and not (document.reading and document.reading.questions)
            problem = amended(earlier, document.table) if earlier and is_edit else None
            problem = problem or _problem(document)
            if not len(problem.design.training):
                raise FitError(
                    "No row of the sample has a value in all these columns, so there is nothing "
                    "to draw. Choose other columns, or fit the file with “springline fit”."
                )
            self._problem = problem
        return self._problem

    def _target_levels(self, document: Document) -> tuple[str, ...]:
        spec = document.spec
        if spec.target is None or spec.target not in document.table:
            return ()
        column = document.table[spec.target]
        if self._levels[0] != (key := (column, spec.is_binary)):
            if column.kind is Kind.TEXT:
                levels = document.table.levels(column.name)[:_MOST_LEVELS]
            elif column.kind is Kind.NUMBER:
                levels = (class_labels(column) if spec.is_binary else class_labels(column, 2)) or ()
            else:
                levels = ()
            self._levels = key, levels
        return self._levels[1]

    def _parameter_ranges(self, problem: Problem) -> dict[str, tuple[float, float]]:
        """They depend on the loss, but not on the parameters' values."""
        loss = problem.spec.loss
        names = [name for name, each in PARAMETERS.items() if each.applies_to(problem.spec)]
        for name in names:
            if (name, loss) not in self._ranges:
                self._ranges[name, loss] = PARAMETERS[name].range(problem)
        return {name: self._ranges[name, loss] for name in names}

    def _solved(self, document: Document, problem: Problem) -> FitSnapshot:
        wanted = {
            document.settings,
            *(comparison.settings for comparison in document.comparison_runs),
        }
        self._runs = {key: run for key, run in self._runs.items() if key in wanted}
        training_state = None
        if document.guess is not None and len(document.guess) == len(problem.terms):
            result = _guessed(problem, document.guess)
        elif document.settings.descends:
            training_state = self._run(problem, document.settings).at(document.step)
            result = training_state.result
        else:
            result = solve(problem, document.settings)
        comparison_runs = []
        for comparison in document.comparison_runs:
            run = self._run(problem, comparison.settings)
            comparison_runs.append(
                run.at(
                    _matching_step(run, training_state)
                    if comparison.step is None
                    else comparison.step
                )
            )
        space = self._space(problem, document.settings.scale)
        # Computed here, off the GUI thread, so that the views find them cached.
        if problem.spec.robust_errors and not problem.has_all_rows:
            _ = [each.uncertainty for each in (result, *(s.result for s in comparison_runs))]
        _ = result.training_loss, result.validation_loss, problem.objective.best_loss
        _ = problem.fits_perfectly
        space.prepare()
        _ = problem.separation, training_state and training_state.plan.stable_limit
        return FitSnapshot(
            document,
            problem,
            result,
            training_state,
            tuple(comparison_runs),
            space,
            advise(training_state) if training_state else None,
            ranges=self._parameter_ranges(problem),
        )

    def _space(self, problem: Problem, scaled: bool) -> Space:
        return self._spaces.setdefault(scaled, Space(problem, scaled))

    def _run(self, problem: Problem, settings: Settings) -> Run:
        if settings.solver in ROW_SOLVERS and not problem.has_all_rows:
            raise FitError(
                "Stochastic and mini-batch descent cannot be shown for a file this large. Use "
                "batch descent here, or run them with “springline fit”.",
                try_solver="batch",
            )
        if settings not in self._runs:
            # Starting weights of the wrong length are replaced by the default.
            fits = settings.start is None or len(settings.start) == len(problem.terms)
            usable = settings if fits else replace(settings, start=None)
            self._runs[settings] = Run(problem, usable, self._space(problem, settings.scale))
        return self._runs[settings]


def _has_rows_and_terms(problem: Problem, document: Document) -> bool:
    """Whether only the objective has changed, so that the rows need not be read again."""
    old, new = problem.spec, document.spec
    objective = ("loss", "robust_errors", "penalty_choice", *PARAMETERS)
    same = replace(old, **{name: getattr(new, name) for name in objective}) == new
    return same and problem.design.table is document.table and old.is_binary == new.is_binary


def _matching_step(run: Run, leader: TrainingState | None) -> int:
    if leader is None:
        return 0
    if leader.is_last:
        return run.plan.last_step
    return leader.step * run.plan.steps_per_epoch // leader.plan.steps_per_epoch


def _guessed(problem: Problem, guess: tuple[float, ...]) -> Result:
    coef = np.array(guess, dtype=np.float64)
    shifted = problem.terms.shifted(coef)
    solution = Solution(shifted, coef, float(problem.qr.mse(shifted)))
    return Result(problem, GUESS, solution, Status.STOPPED)
