"""How well probabilities tell two classes apart: confusion matrix, ROC curve and calibration."""

import math
from bisect import bisect_right
from dataclasses import asdict, dataclass
from numbers import Real
from operator import neg
from typing import Any, Literal

import numpy as np

from core.arrays import Floats
from core.caching import cached_property
from core.errors import FitError
from core.model.problem import Problem
from core.model.result import Result
from core.model.selection.outputs import Outputs
from core.model.strict_json import json_number, json_numbers

THRESHOLD = 0.5
# Rows with the same inputs may get values of z that differ by this share, through round-off error.
_TIE = 1e-13
_MOST_ROC_POINTS = 1000
_MOST_BINS, _LEAST_BINS, _ROWS_PER_BIN = 10, 3, 20
# The 97.5% quantile of the normal distribution.
_Z = 1.959963984540054


@dataclass(frozen=True)
class Confusion:
    """Counts of rows, or sums of their weights. A rate is NaN if it has no rows."""

    threshold: float
    true_positives: float
    false_positives: float
    false_negatives: float
    true_negatives: float

    @property
    def accuracy(self) -> float:
        wrong = self.false_positives + self.false_negatives
        return _share(self.true_positives + self.true_negatives, wrong)

    @property
    def sensitivity(self) -> float:
        return _share(self.true_positives, self.false_negatives)

    @property
    def specificity(self) -> float:
        return _share(self.true_negatives, self.false_positives)

    @property
    def precision(self) -> float:
        return _share(self.true_positives, self.false_positives)

    def to_dict(self) -> dict[str, float | None]:
        rates = ("accuracy", "sensitivity", "specificity", "precision")
        return asdict(self) | {name: json_number(getattr(self, name)) for name in rates}


@dataclass(frozen=True, eq=False)
class CalibrationCurve:
    """For bins of about equal weight, from the lowest probabilities to the highest."""

    predicted: Floats
    observed: Floats
    # Wilson's 95% interval for each observed share.
    low: Floats
    high: Floats


@dataclass(frozen=True, eq=False, repr=False)
class Classification:
    """What `core.classification` returns. All its numbers follow the row weights."""

    positive: str
    negative: str
    rows: int
    is_weighted: bool
    log_loss: float
    # For each different probability, in descending order: the weights of the positive rows and of
    # the negative rows that have it, and the sum of their squared weights.
    probabilities: Floats
    positives: Floats
    negatives: Floats
    squared_weights: Floats

    @classmethod
    def of(cls, problem: Problem, outputs: Outputs) -> "Classification":
        classes, loss = problem.terms.classes, problem.objective.loss
        assert classes is not None
        scored = np.flatnonzero(~np.isnan(outputs.z))
        if not len(scored):
            raise FitError("These coefficients give no probabilities.")
        order = scored[np.argsort(-outputs.z[scored])]
        z, y = outputs.z[order], outputs.y[order]
        weights = np.ones(len(z)) if outputs.weights is None else outputs.weights[order]
        with np.errstate(invalid="ignore"):
            differs = z[1:] < z[:-1] * (1 - _TIE * np.sign(z[:-1]))
        starts = np.flatnonzero(np.append(True, differs))
        return cls(
            classes.positive,
            classes.negative,
            len(z),
            outputs.weights is not None,
            outputs.mean(outputs.losses(loss)),
            loss.activation(z[starts]),
            np.add.reduceat(weights * y, starts),
            np.add.reduceat(weights * (1 - y), starts),
            np.add.reduceat(np.square(weights), starts),
        )

    def __repr__(self) -> str:
        numbers = f"log_loss={self.log_loss:.4g}, auc={self.auc:.4g}"
        return f"Classification(positive={self.positive!r}, rows={self.rows}, {numbers})"

    @cached_property
    def _cumulative(self) -> Floats:
        """The false and the true positives as the threshold passes each probability."""
        return np.pad(np.cumsum([self.negatives, self.positives], axis=1), ((0, 0), (1, 0)))

    @cached_property
    def auc(self) -> float:
        """The chance that a positive row outranks a negative one. NaN if a class has no rows."""
        false, true = self._cumulative
        if not (false[-1] and true[-1]):
            return math.nan
        return float((self.negatives / false[-1]) @ ((true[1:] + true[:-1]) / (2 * true[-1])))

    @cached_property
    def roc(self) -> Floats:
        """Lines of false and of true positive rates, thinned to about 1,000 points."""
        if math.isnan(self.auc):
            return np.empty((2, 0))
        rates = self._cumulative / self._cumulative[:, -1:]
        if rates.shape[1] <= _MOST_ROC_POINTS:
            return np.asarray(rates)
        # Evenly along the curve, so that a rare class keeps its steps.
        kept = np.searchsorted(rates.sum(axis=0), np.linspace(0, 2, _MOST_ROC_POINTS + 1))
        return np.asarray(rates[:, np.unique([kept, np.maximum(kept - 1, 0)])])

    @cached_property
    def calibration(self) -> CalibrationCurve:
        weights = (self.positives + self.negatives)[::-1]
        size = min(max(self.rows // _ROWS_PER_BIN, _LEAST_BINS), _MOST_BINS)
        middles = (np.cumsum(weights) - weights / 2) / weights.sum()
        starts = np.flatnonzero(np.diff(np.minimum(middles * size, size - 1) // 1, prepend=-1))
        totals, predicted, positives, squares = (
            np.add.reduceat(values, starts)
            for values in (
                weights,
                weights * self.probabilities[::-1],
                self.positives[::-1],
                self.squared_weights[::-1],
            )
        )
        # With unequal weights, a bin counts as Kish's effective number of rows.
        observed, spread = positives / totals, _Z**2 * squares / totals**2
        centre = (observed + spread / 2) / (1 + spread)
        margin = np.sqrt(spread * observed * (1 - observed) + spread**2 / 4) / (1 + spread)
        ends = np.clip([centre - margin, centre + margin], 0, 1)
        return CalibrationCurve(predicted / totals, observed, ends[0], ends[1])

    @property
    def baseline_accuracy(self) -> float:
        """The accuracy of always predicting the commoner class."""
        totals = self._cumulative[:, -1]
        return float(totals.max() / totals.sum())

    def confusion(self, threshold: float = THRESHOLD) -> Confusion:
        """A row is predicted positive if its probability is at least `threshold`."""
        if not (isinstance(threshold, Real) and 0 <= threshold <= 1):
            raise FitError("The threshold must be a probability, from 0 to 1.")
        above = bisect_right(self.probabilities, -threshold, key=neg)
        false, true = self._cumulative[:, above].tolist()
        negatives, positives = self._cumulative[:, -1].tolist()
        return Confusion(float(threshold), true, false, positives - true, negatives - false)

    def to_dict(self, threshold: float = THRESHOLD) -> dict[str, Any]:
        """Strict JSON data, with the confusion matrix at `threshold`."""
        false, true = map(json_numbers, self.roc)
        return {
            "positive": self.positive,
            "negative": self.negative,
            "rows": self.rows,
            "log_loss": json_number(self.log_loss),
            "auc": json_number(self.auc),
            "confusion": self.confusion(threshold).to_dict(),
            "roc": {"false_positive_rate": false, "true_positive_rate": true},
            "calibration": {k: json_numbers(v) for k, v in vars(self.calibration).items()},
        }


def classification(
    result: Result, rows: Literal["training", "validation"] | None = None
) -> Classification:
    """Judge the probabilities of a logistic model.

    Parameters
    ----------
    result : Result
        What `fit` returned.
    rows : "training" or "validation", optional
        By default, the held-out rows if there are any, and else the training rows.
        ``cross_validate(result).classification`` judges the rows by cross-validation.

    Returns
    -------
    Classification
        It has `log_loss`, `auc`, `roc`, `calibration` and `confusion(threshold)`, and
        `to_dict(threshold)` gives them all as JSON data.

    Raises
    ------
    SpringlineError
        If the model is not logistic, or has no such rows.

    Examples
    --------
    >>> import pandas as pd
    >>> import core
    >>> exam = pd.DataFrame({"hours": [1, 2, 3, 4, 5, 6], "passed": [0, 0, 1, 0, 1, 1]})
    >>> judged = core.classification(core.fit(exam, loss="logistic"))
    >>> round(judged.auc, 3), judged.confusion(0.3).true_positives
    (0.889, 3.0)
    """
    if not (isinstance(result, Result) and result.problem.terms.classes):
        raise FitError("Classification measures need a logistic regression.")
    problem, design = result.problem, result.problem.design
    if not problem.has_all_rows:
        raise FitError("The ROC curve and calibration need all the rows in memory.")
    if rows not in (None, "training", "validation"):
        raise FitError('The rows must be "training" or "validation".')
    if rows == "validation" and not design.validation:
        raise FitError("No rows are held out for validation.")
    chosen = design.training if rows == "training" else design.validation or design.training
    return Classification.of(problem, Outputs.of(design, result.solution.shifted, chosen))


def _share(part: float, rest: float) -> float:
    return part / (part + rest) if part + rest else math.nan
