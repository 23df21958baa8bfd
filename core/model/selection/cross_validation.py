"""Cross-validation: every training row is predicted by an exact fit that did not see it."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from contextvars import copy_context
from dataclasses import dataclass, replace
from itertools import accumulate
from typing import Any, Literal, Self

import numpy as np

from core.arrays import Floats, Indices, Mask
from core.errors import FitError
from core.model.algebra.qr_factor import QRFactor, factorise
from core.model.design.matrix import Design
from core.model.design.terms import Terms
from core.model.estimate import Status
from core.model.losses import loss_of
from core.model.prediction.intervals import is_determined
from core.model.problem import Problem
from core.model.result import Result
from core.model.selection.classification import Classification
from core.model.selection.outputs import Outputs
from core.model.statistics.influence import leverage_blocks
from core.model.statistics.scores import Score
from core.model.strict_json import json_numbers
from core.parallel import map_slices
from core.progress import report, watching
from core.wording import count

LEAVE_ONE_OUT: Literal["loo"] = "loo"
DEFAULT_FOLDS = 5
MAX_FOLDS = 1000
# The most predictions that one pass over the rows makes, which bounds its memory.
_MOST_OUTPUTS = 1 << 25

FoldCount = int | Literal["loo"]


@dataclass(frozen=True)
class CrossValidation:
    folds: FoldCount
    # Over all predicted rows together.
    score: Score
    # NaN for a fold in which no row could be predicted. Empty for leave-one-out.
    fold_mse: tuple[float, ...]
    # The same for the model's own loss.
    fold_loss: tuple[float, ...]
    rows_unscored: int
    notes: tuple[str, ...]
    # For a yes/no target, how well the predicted probabilities tell the classes apart.
    classification: Classification | None

    def to_dict(self) -> dict[str, Any]:
        return {
            "folds": self.folds,
            **self.score.to_dict(),
            "fold_mse": json_numbers(self.fold_mse),
            "fold_loss": json_numbers(self.fold_loss),
            **({"classification": self.classification.to_dict()} if self.classification else {}),
            "rows_unscored": self.rows_unscored,
            "notes": list(self.notes),
        }


def folds_name(folds: FoldCount) -> str:
    return "leave-one-out" if folds == LEAVE_ONE_OUT else f"{folds}-fold"


@contextmanager
def reported_as(task: str) -> Iterator[None]:
    """Report many passes over the rows as one task, so that the progress bar fills only once."""
    outside = copy_context()
    # A context can be entered by one thread at a time, so each report takes a copy.
    with watching(lambda *_: outside.copy().run(report, task)):
        yield


@reported_as("Cross-validating")
def cross_validate(
    result: Result, folds: FoldCount = DEFAULT_FOLDS, seed: int = 0
) -> CrossValidation:
    """Score the model of `result` on rows that it was not fitted to.

    Rows that are held out for validation take no part.

    Parameters
    ----------
    result
        What `core.fit` returned. Its exact fit is scored, whatever its solver.
    folds
        The number of folds, or "loo" for leave-one-out.
    seed
        For shuffling the rows into folds.

    Returns
    -------
    CrossValidation
        Its `score` has `mse`, `rmse`, `mae`, `r2` and the model's `loss`, over all predicted rows.

    Examples
    --------
    >>> import core, pandas as pd
    >>> frame = pd.DataFrame({"x": [0, 1, 2, 3, 4], "y": [1, 3, 4, 7, 9]})
    >>> round(core.cross_validate(core.fit(frame), folds="loo").score.rmse, 2)
    0.54
    """
    problem, design = result.problem, result.problem.design
    if not problem.has_all_rows:
        raise FitError("Cross-validation needs all the rows in memory.")
    notes = []
    if result.status not in (Status.EXACT, Status.SEPARATED):
        notes.append("Cross-validation scores the exact fit of this model.")
    chosen = {"λ": problem.spec.cross_validated, "the inputs": problem.spec.has_selected_inputs}
    if what := " and ".join(name for name, is_chosen in chosen.items() if is_chosen):
        notes.append(
            f"The same rows were used to choose {what}, so cross-validation is optimistic."
        )
    if folds == LEAVE_ONE_OUT:
        parts, found = [], leave_one_out(problem)
        if problem.penalty and _has_closed_form(problem):
            notes.append(
                "Leave-one-out scales the ridge penalty once, using all the training rows."
            )
    else:
        parts = split_folds(len(design.training), folds, seed)
        folds = len(parts)
        found = _out_of_own_folds(problem, parts)
    scored = ~np.isnan(found.z)
    if not scored.any():
        raise FitError(
            "There are too few rows to cross-validate this model: once some are left out, the "
            "rest cannot determine the coefficients. Add rows, use fewer terms or set a ridge "
            "penalty."
        )
    if unscored := int(np.count_nonzero(~scored)):
        notes.append(
            f"Cross-validation leaves out {count(unscored, 'row')} that the other rows cannot "
            "predict. This happens when one row alone determines a coefficient."
        )
    if found.separated_fits:
        notes.append(
            f"The classes are separated in {found.separated_fits:,} of the cross-validation "
            "fits, so the log loss is unreliable. A ridge penalty avoids this."
        )
    qr = factorise(design, design.training.subset(scored)) if unscored else problem.qr
    loss = result.loss
    errors, losses = loss.activation(found.z) - found.y, found.losses(loss)
    squares = np.square(errors)
    mse = found.mean(squares)
    r2 = None if loss.is_binary else qr.r_squared(mse, centred=problem.terms.intercept)
    return CrossValidation(
        folds,
        Score(qr.rows, mse, found.mean(np.abs(errors)), r2, found.mean(losses)),
        tuple(found.mean(squares, part) for part in parts),
        tuple(found.mean(losses, part) for part in parts),
        unscored,
        tuple(notes),
        Classification.of(problem, found) if loss.is_binary else None,
    )


def split_folds(rows: int, folds: int, seed: int) -> list[Indices]:
    """Each fold's positions among the training rows. Sizes differ by one at most."""
    if rows < 2:
        raise FitError("Cross-validation needs at least 2 training rows.")
    if not isinstance(folds, int | np.integer) or not 2 <= folds <= min(rows, MAX_FOLDS):
        raise FitError(
            f"With {count(rows, 'training row')}, the number of folds must be a whole number "
            f"from 2 to {min(rows, MAX_FOLDS):,}. Leave-one-out (loo) works at any size."
        )
    if not isinstance(seed, int | np.integer) or seed < 0:
        raise FitError("The seed must be a whole number, at least 0.")
    order = np.random.default_rng(seed).permutation(rows)
    return [np.sort(part) for part in np.array_split(order, folds)]


def _out_of_own_folds(whole: Problem, parts: list[Indices]) -> Outputs:
    design = whole.design
    qr_factors = [factorise(design, design.training.subset(part)) for part in parts]
    return next(out_of_fold(design, parts, [FitsWithoutFolds.of(whole, parts, qr_factors)]))


@dataclass(frozen=True, eq=False)
class FitsWithoutFolds:
    """One model, fitted to all the folds but each."""

    terms: Terms
    # A line for each fold.
    shifted: Floats
    # The positions of the rows whose z the fit to the other folds does not fix.
    undetermined: list[Indices]
    separated: int

    @classmethod
    def of(cls, whole: Problem, parts: list[Indices], qr_factors: list[QRFactor]) -> Self:
        design, fits, undetermined, separated = whole.design, [], [], 0
        for part, others in zip(parts, all_but_each(qr_factors), strict=True):
            report("Cross-validating")
            if design.terms.classes and _lacks_a_class(design, part):
                raise FitError(
                    "One class is too rare to cross-validate: a single fold holds all its rows."
                )
            # A problem of its own, so that a penalty is scaled by these rows alone.
            fit = whole.on_similar_rows(_without_rows(design, part), others)
            fits.append(fit.minimum.shifted)
            separated += fit.separation is not None
            if not fit.is_unique:
                for positions, block in design.blocks(design.training.subset(part), weighted=False):
                    is_fixed = is_determined(fit, block[whole.terms.active])
                    undetermined.append(part[positions][~is_fixed])
        return cls(whole.terms, np.array(fits), undetermined, separated)


def out_of_fold(
    design: Design, parts: list[Indices], models: Sequence[FitsWithoutFolds]
) -> Iterator[Outputs]:
    """Each training row's z under the fit to the other folds; NaN where that does not fix it.

    The terms of `design` include those of all the `models`, which share passes over the rows.
    """
    folds = np.empty(len(design.training), np.intp)
    for fold, part in enumerate(parts):
        folds[part] = fold
    alone, weights = _has_level_of_one_fold(design, folds), design.weights(design.training)
    y = design.terms.target.read(design.table, design.training.part()) - design.terms.target.shift
    step = max(1, _MOST_OUTPUTS // len(folds))
    for some in (models[first : first + step] for first in range(0, len(models), step)):
        for model, z in zip(some, _predicted(design, parts, some), strict=True):
            for unknown in (alone, *model.undetermined):
                z[unknown] = np.nan
            yield Outputs(z, y, weights, model.separated)


def _predicted(design: Design, parts: list[Indices], models: Sequence[FitsWithoutFolds]) -> Floats:
    """A line of z for each model."""
    lines = {monomial: line for line, monomial in enumerate(design.terms.monomials)}
    own_lines = [[lines[each] for each in m.terms.monomials[m.terms.active]] for m in models]
    kept = sorted({0}.union(*own_lines))
    design = replace(design, terms=design.terms.only(kept))
    fits = np.zeros((len(parts), len(models), len(kept)))
    for index, (model, own) in enumerate(zip(models, own_lines, strict=True)):
        fits[:, index, np.searchsorted(kept, own)] = model.shifted
    z, training = np.empty((len(models), len(design.training))), design.training

    def fill(share: slice) -> None:
        for part, fit in zip(parts, fits, strict=True):
            for at, block in design.blocks(training.subset(part), weighted=False, share=share):
                for line, values in zip(z, fit @ block[:-1], strict=True):
                    line[part[at]] = values

    map_slices(fill, len(training) * len(kept))
    return z


def _lacks_a_class(design: Design, left_out: Indices) -> bool:
    y = np.delete(design.terms.target.read(design.table, design.training.part()), left_out)
    return bool(y.min() == y.max())


def _without_rows(design: Design, positions: Indices) -> Design:
    """A quadratic loss reads only the QR factor, so its rows need not be picked."""
    if loss_of(design.spec).is_quadratic:
        return design
    kept = np.delete(np.arange(len(design.training)), positions)
    return replace(design, training=design.training.subset(kept))


def all_but_each(
    factors: Sequence[QRFactor], merge: Callable[[QRFactor, QRFactor], QRFactor] = QRFactor.merged
) -> Iterator[QRFactor]:
    """Merges from both ends, so that k folds cost 3k merges rather than k²."""
    later = list(accumulate(factors[:0:-1], merge))
    yield later.pop()
    for earlier in accumulate(factors[:-1], merge):
        yield merge(earlier, later.pop()) if later else earlier


def leave_one_out(problem: Problem) -> Outputs:
    """A row's residual divided by 1 − leverage is its error under the fit without it."""
    design = problem.design
    if not _has_closed_form(problem):
        return _refitted_without_each_row(problem)
    residuals = np.empty(len(design.training))
    for block in leverage_blocks(problem):
        slack = np.where(block.leverage < 1, 1 - block.leverage, np.nan)
        residuals[block.positions] = block.residuals / slack
    residuals[_has_level_of_one_fold(design, np.arange(len(residuals)))] = np.nan
    weights = design.weights(design.training)
    # Squared loss depends on the residual alone, which keeps its digits with z at zero.
    y = residuals if weights is None else residuals / np.sqrt(weights)
    return Outputs(np.where(np.isnan(y), np.nan, 0), y, weights)


def _has_closed_form(problem: Problem) -> bool:
    return problem.objective.is_quadratic and problem.penalty.is_smooth


def _refitted_without_each_row(problem: Problem) -> Outputs:
    rows = problem.qr.rows
    if rows > MAX_FOLDS:
        raise FitError(
            f"With {problem.not_least_squares}, leave-one-out needs one fit for each row, so it "
            f"works on at most {MAX_FOLDS:,} rows. Use 5 or 10 folds."
        )
    return _out_of_own_folds(problem, split_folds(rows, rows, 0))


def _has_level_of_one_fold(design: Design, folds: Indices) -> Mask:
    """Rows whose category no other fold has. A ridge penalty would hide that they are unknown."""
    alone = np.zeros(len(folds), dtype=bool)
    for name in design.terms.levels:
        codes, levels = design.table[name].categories
        codes = codes[design.training.part()]
        some_fold = np.zeros(len(levels), np.intp)
        some_fold[codes] = folds
        elsewhere = np.bincount(codes[folds != some_fold[codes]], minlength=len(levels))
        alone |= elsewhere[codes] == 0
    return alone
