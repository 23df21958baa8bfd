"""The cross-validated errors of a sequence of models, and the rules that choose one."""

from dataclasses import dataclass

import numpy as np

from core.arrays import Floats
from core.caching import cached_property


@dataclass(frozen=True, eq=False)
class FoldErrors:
    # A line for each fold: the mean error of its rows under each model, the simplest first.
    fold_errors: Floats
    # The sum of the row weights of each fold.
    fold_weights: Floats
    error_name: str
    # Whether standard errors are those of the differences from the best model. An outlier adds the
    # same to every model's error, and would otherwise make them all look alike.
    is_paired: bool

    @property
    def folds(self) -> int:
        return len(self.fold_errors)

    @cached_property
    def errors(self) -> Floats:
        return np.asarray(np.average(self.fold_errors, axis=0, weights=self.fold_weights))

    @cached_property
    def standard_errors(self) -> Floats:
        """Of `errors`, from the spread of the folds, as in glmnet."""
        # Relative, because the square of an MSE can overflow.
        unit = np.where(self.errors > 0, self.errors, 1.0)
        deviations = self.fold_errors - self.errors
        if self.is_paired:
            deviations = deviations - deviations[:, [self.best]]
        squares = np.square(deviations / unit)
        variances = np.average(squares, axis=0, weights=self.fold_weights) / (self.folds - 1)
        return np.asarray(unit * np.sqrt(variances))

    @property
    def best(self) -> int:
        """The index of the model with the least error; of equals, the simplest."""
        return int(np.argmax(self.errors <= self.errors.min() * (1 + 1e-10)))

    @property
    def one_standard_error(self) -> int:
        """The index of the simplest model whose error is within a standard error of the least."""
        margins = self.standard_errors if self.is_paired else self.standard_errors[self.best]
        return int(np.argmax(self.errors <= self.errors[self.best] + margins))
