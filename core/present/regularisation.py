"""What the penalty paths and the ranking of inputs say, in words."""

import numpy as np

from core.model.selection.cross_validation import folds_name
from core.model.selection.penalty_path import FOLDS, PenaltyPath
from core.model.selection.ranking import Ranking
from core.wording import count, listed, number

BEST_TIP = "The λ with the lowest cross-validated error."
ONE_STANDARD_ERROR_TIP = (
    "The largest λ whose error is within one standard error of the lowest. It gives a simpler "
    "model that predicts about as well."
)
OPTIMISTIC = (
    "P-values of inputs chosen this way are optimistic, because the same rows were used to "
    "choose the inputs."
)


def strength_text(strength: float) -> str:
    return f"λ = {number(strength)}"


def error_title(path: PenaltyPath) -> str:
    return f"Cross-validated {path.error_name}"


def method(path: PenaltyPath) -> str:
    """As in "10-fold cross-validation"."""
    return f"{folds_name(path.folds if path.folds == FOLDS else 'loo')} cross-validation"


def band_tip(path: PenaltyPath) -> str:
    of = "the difference from the best λ" if path.is_paired else f"the {path.error_name}"
    return f"The standard error of {of}, from the spread of the folds in {method(path)}."


def point_summary(path: PenaltyPath, index: int) -> str:
    """One λ of the path, as in "λ = 0.1: MSE 2.5 ± 0.3, 4 of 9 terms"."""
    spread = f" ± {number(path.standard_errors[index], 2)}" * (not path.is_paired)
    error = f"{path.error_name} {number(path.errors[index])}{spread}"
    kept = f", {_kept_terms(path, index)}" * (path.penalty == "lasso")
    return f"{strength_text(path.strengths[index])}: {error}{kept}"


def ranking_error_tip(ranking: Ranking) -> str:
    if ranking.is_refitted:
        fit, more = (
            "least squares on",
            "The inputs are ranked again for each fold, without that fold's rows.",
        )
    else:
        fit, more = "the lasso with", "Inputs that enter at the same λ share one error."
    inputs = "this input and those above it"
    return f"The {ranking.error_name} of {fit} {inputs}, by {method(ranking.path)}. {more}"


def path_verdict(path: PenaltyPath) -> str:
    best, errors = path.best, path.errors
    if best == 0 or not path.weights[best].any():
        return (
            "A constant prediction has the lowest error: these inputs do not help to predict new "
            "rows."
        )
    if errors[-1] <= errors[best] * 1.01:
        lead = "The penalty hardly lowers the error here."
    else:
        lead = (
            f"At {strength_text(path.strengths[best])} the {path.error_name} is "
            f"{number(errors[best])}, compared with {number(errors[-1])} at the smallest λ."
        )
    simpler = path.one_standard_error
    if simpler == best:
        return lead
    kept = f", with {_kept_terms(path, simpler)}" * (path.penalty == "lasso")
    return f"{lead} {strength_text(path.strengths[simpler])} predicts about as well{kept}."


def ranking_verdict(ranking: Ranking) -> str:
    total = count(len(ranking.inputs), "column")
    best, fewest = ranking.first(ranking.best_size), ranking.first(ranking.fewest)
    if not best:
        return f"No column helps to predict new rows ({total} tried)."
    if not fewest:
        return f"Of {total}, none clearly helps. The error is lowest with {listed(best, 4)}."
    if len(fewest) >= len(best):
        return f"Of {total}, the error is lowest with {listed(fewest, 4)}."
    verb = "predicts" if len(fewest) == 1 else "predict"
    return f"Of {total}, {listed(fewest, 4)} {verb} about as well as any larger set."


def leading_terms(path: PenaltyPath, most: int) -> list[int]:
    """The terms to name in a plot: those with the most weight over the stronger half of λ."""
    sizes = np.abs(path.weights)
    shares = sizes / np.maximum(sizes.max(axis=1, keepdims=True), 1e-300)
    totals = shares[: max(path.best, len(shares) // 2) + 1].sum(axis=0) + 1e-9 * shares[-1]
    return [int(term) for term in np.argsort(-totals, kind="stable")[:most] if totals[term]]


def _kept_terms(path: PenaltyPath, index: int) -> str:
    return f"{np.count_nonzero(path.weights[index]):,} of {count(len(path.terms), 'term')}"
