"""An estimate with its statistics. Immutable; they are computed on first use."""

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
from core.wording import count

_MAX_TERMS_PRINTED = 20
_MAX_NOTES_PRINTED = 5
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
    """A fitted model, as `core.fit` returns it. Print it for a summary.

    It is immutable, and computes each statistic on first use.

    Attributes
    ----------
    terms : tuple of str
        The name of each coefficient. The intercept comes first.
    coefficients : ndarray
        In the data's units. NaN for a term that was left out because it depends on others.
    std_errors : ndarray
        NaN where they do not hold, as with a ridge penalty or an unfinished descent.
    mse : float
        The mean squared error on the training rows.
    r2 : float or None
        R² on the training rows, uncentred if there is no intercept. None for a constant target.
    validation_mse : float or None
        The mean squared error on the held-out rows, if there are any.
    status : {"exact", "converged", "stopped", "diverged"}
        How the solver ended.
    steps : int
        The number of updates that a descent made.
    notes : tuple of str
        What was skipped, left out or assumed.

    Examples
    --------
    >>> import pandas as pd
    >>> import core
    >>> flats = pd.DataFrame({"Floor": [0, 1, 2, 3, 4], "Price": [0.4, 0.7, 1.1, 1.4, 1.65]})
    >>> result = core.fit(flats, target="Price")
    >>> result.terms
    ('Intercept', 'Floor')
    >>> result.std_errors.round(3).tolist()
    [0.035, 0.014]
    """

    def __repr__(self) -> str:
        problem = self.problem
        method = [f"Solver: {self.solver} ({self.status}"]
        method[0] += f" after {count(self.steps, 'step')})" if self.steps else ")"
        method.append(f"loss: {problem.objective.loss.key}")
        parameters = self.loss_parameters | (
            {"ridge": problem.spec.ridge} if problem.penalty else {}
        )
        method += [f"{name}: {_figure(value)}" for name, value in parameters.items()]
        r2_name = "R²" if problem.terms.intercept else "uncentred R²"
        measures = {"MSE": self.mse, r2_name: self.r2, "validation MSE": self.validation_mse}
        notes = [self.why_not_best, *self.uncertainty.notes, *self.notes]
        notes = list(dict.fromkeys(filter(None, notes)))
        lines = [
            f"Linear regression of {problem.terms.target.name} on " + count(problem.qr.rows, "row"),
            ", ".join(method),
            "",
            *self._coefficient_lines(),
            "",
            ", ".join(f"{name}: {_figure(x, 6)}" for name, x in measures.items() if x is not None),
            *(f"Note: {note}" for note in notes[:_MAX_NOTES_PRINTED]),
        ]
        if len(notes) > _MAX_NOTES_PRINTED:
            lines.append(f"... and {count(len(notes) - _MAX_NOTES_PRINTED, 'more note')}")
        return "\n".join(lines)

    def _coefficient_lines(self) -> list[str]:
        tests, shown = self.uncertainty, slice(_MAX_TERMS_PRINTED)
        error = "Robust SE" if self.problem.spec.robust_errors else "Std. error"
        optional = {error: tests.std_errors, "t": tests.t_values, "p": tests.p_values}
        columns = {"Term": list(self.terms[shown])}
        columns["Estimate"] = [_figure(value, 6) for value in self.coefficients[shown]]
        for heading, values in optional.items():
            if np.isfinite(values).any():
                columns[heading] = list(map(_figure, values[shown]))
        widths = [max(map(len, [heading, *cells])) for heading, cells in columns.items()]
        lines = [
            "  ".join([name.ljust(widths[0]), *map(str.rjust, cells, widths[1:])])
            for name, *cells in [list(columns), *zip(*columns.values(), strict=True)]
        ]
        hidden = len(self.terms) - _MAX_TERMS_PRINTED
        return [*lines, f"... and {count(hidden, 'more term')}"] if hidden > 0 else lines

    @property
    def loss_parameters(self) -> dict[str, float]:
        """The loss's parameter, if it has one, as given or chosen. Its key is the option's name."""
        loss = self.problem.objective.loss
        return {loss.parameter_name: loss.parameter} if loss.parameter_name else {}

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
        """The result as the object that `springline fit --json` prints.

        Returns
        -------
        dict
            Strict JSON data, with None wherever a number does not hold.
        """
        problem, tests, fit = self.problem, self.uncertainty, self.goodness
        collinearity = self.collinearity or Collinearity(np.full(len(self.terms), np.nan))
        # Without held-out rows there is no need for the pass that the MAE takes.
        validation = scores(self).validation if problem.validation else None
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
            "rows_used": problem.qr.rows,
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
            "loss": problem.objective.loss.key,
            **self.loss_parameters,
            "solver": self.solver,
            "status": self.status.value,
            "steps": self.steps,
            "notes": list(dict.fromkeys([*self.notes, *tests.notes, *fit.notes])),
        }


def _figure(value: float, digits: int = 4) -> str:
    """In Python's notation, so that it can be copied into code."""
    return f"{value:.{digits}g}"
