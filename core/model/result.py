"""An estimate with its statistics. Immutable; they are worked out when first asked for."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from core.arrays import Floats
from core.caching import cached_property
from core.model.algebra.collinearity import Collinearity
from core.model.estimate import Estimate
from core.model.statistics.goodness import Goodness
from core.model.statistics.meanings import meanings
from core.model.statistics.scores import scores
from core.model.statistics.uncertainty import CONFIDENCE, Uncertainty
from core.model.strict_json import json_number, json_numbers

_GOODNESS_KEYS = (
    "adjusted_r2",
    "residual_std_error",
    "f_statistic",
    "f_p_value",
    "log_likelihood",
    "aic",
    "bic",
)
_ANOVA_KEYS = ("sum_of_squares", "mean_square", "f_statistic", "p_value")


@dataclass(frozen=True, eq=False)
class Result(Estimate):
    @cached_property
    def uncertainty(self) -> Uncertainty:
        """Standard errors, t, p and intervals. Robust ones take a pass over the rows."""
        return Uncertainty.of(self)

    @property
    def std_errors(self) -> Floats:
        """Classical, or HC3 if the model asks for robust errors; NaN where they do not hold."""
        return self.uncertainty.std_errors

    @cached_property
    def goodness(self) -> Goodness:
        """Adjusted R², F, the sequential ANOVA and the likelihood."""
        return Goodness.of(self)

    @cached_property
    def collinearity(self) -> Collinearity | None:
        """None when dependent terms stay in the model, which makes these measures infinite."""
        found = self.problem.collinearity
        left_out = self.omits_dependent and not self.problem.spec.ridge
        return found if left_out or found.is_full_rank else None

    def to_dict(self) -> dict[str, Any]:
        """The result as strict JSON data: None wherever a number does not hold."""
        problem, tests, fit = self.problem, self.uncertainty, self.goodness
        collinearity = self.collinearity or Collinearity(np.full(len(self.terms), np.nan))
        # Without held-out rows there is no need for the pass that the MAE takes.
        validation = scores(self).validation if problem.validation else None
        loss = problem.objective.loss
        parameter = {f"{loss.key}_{loss.parameter_name}": loss.parameter}
        return {
            "target": problem.terms.target.name,
            "terms": list(self.terms),
            "coefficients": json_numbers(self.coefficients),
            "std_errors": json_numbers(tests.std_errors),
            "std_error_kind": "HC3" if problem.spec.robust_errors else "classical",
            "t_values": json_numbers(tests.t_values),
            "p_values": json_numbers(tests.p_values),
            "confidence_level": CONFIDENCE,
            "confidence_intervals": [json_numbers(ends) for ends in tests.intervals.T],
            "meanings": meanings(self),
            "rows_used": problem.summary.rows,
            "rows_skipped": problem.rows_skipped,
            "rows_excluded": problem.rows_excluded,
            "mse": json_number(self.mse),
            "best_mse": json_number(problem.minimum.mse),
            "r2": json_number(self.r2),
            "r2_kind": "centred" if problem.terms.intercept else "uncentred",
            **{name: json_number(getattr(fit, name)) for name in _GOODNESS_KEYS},
            "df_model": fit.df_model,
            "df_residual": fit.df_resid,
            "anova": [
                {"source": line.source, "df": line.degrees}
                | {name: json_number(getattr(line, name)) for name in _ANOVA_KEYS}
                for line in fit.anova
            ],
            "vif": json_numbers(collinearity.inflations),
            "condition_number": json_number(collinearity.condition),
            "scaled_condition_number": json_number(collinearity.scaled_condition),
            "validation": validation and validation.to_dict(),
            "loss": loss.key,
            **(parameter if loss.parameter_name else {}),
            "solver": self.solver,
            "status": self.status.value,
            "steps": self.steps,
            "notes": list(dict.fromkeys([*self.notes, *tests.notes, *fit.notes])),
        }
