"""An estimate with its statistics. Immutable; they are computed on first use."""

from dataclasses import asdict, dataclass
from typing import Any

import numpy as np

from core.arrays import Floats
from core.caching import cached_property
from core.model.algebra.collinearity import Collinearity
from core.model.algebra.triangles import lengths
from core.model.design.stated import Stated
from core.model.equation import equation_of
from core.model.estimate import Estimate, Status
from core.model.losses import exact_method
from core.model.statistics.bootstrap import Bootstrap
from core.model.statistics.goodness import Goodness
from core.model.statistics.meanings import meanings
from core.model.statistics.overlap import pearson_r
from core.model.statistics.residual_tests import ResidualTests
from core.model.statistics.scores import scores
from core.model.statistics.uncertainty import CONFIDENCE, Uncertainty, stated_coefficients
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
_CLASS_KEYS = (
    "deviance",
    "null_deviance",
    "pseudo_r2",
    "lr_statistic",
    "lr_p_value",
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
        A date counts as days since 1970 here; `equation` counts from the first date.
    std_errors : ndarray
        NaN where they do not hold, as with a ridge penalty or an unfinished descent.
    equation : str
        The fitted equation, with enough digits to reproduce the fit.
    std_coefficients : ndarray
        The coefficients of standardised terms, for a standardised target.
    odds_ratios : ndarray or None
        For logistic regression, what one more unit of each term multiplies the odds by.
    mse : float
        The mean squared error on the training rows. For logistic regression, of the probabilities.
    r2 : float or None
        R² on the training rows, uncentred if there is no intercept. None for a constant or
        yes/no target.
    validation_mse : float or None
        The mean squared error on the held-out rows, if there are any.
    status : {"exact", "converged", "stopped", "diverged", "separated"}
        How the solver ended. With separated classes, no best fit exists.
    steps : int
        The number of updates that a descent made.
    notes : tuple of str
        What was skipped, left out or assumed.
    bootstrap : Bootstrap or None
        With ``bootstrap=N``: its `resamples`, `std_errors` and `confidence_intervals`.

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

    bootstrap: Bootstrap | None = None

    def __repr__(self) -> str:
        problem = self.problem
        is_exact = self.status in (Status.EXACT, Status.SEPARATED) and not self.steps
        solver = (is_exact and not self.is_guess and exact_method(problem.spec)) or self.solver
        method = [f"Solver: {solver} ({self.status}"]
        method[0] += f" after {count(self.steps, 'step')})" if self.steps else ")"
        method.append(f"loss: {problem.objective.loss.key}")
        parameters = self.loss_parameters | problem.penalty.strengths
        method += [f"{name}: {_figure(value)}" for name, value in parameters.items()]
        r2_name = "R²" if problem.terms.intercept else "uncentred R²"
        measures = {"MSE": self.mse, r2_name: self.r2, "validation MSE": self.validation_mse}
        title = f"Linear regression of {problem.terms.target.name}"
        if classes := problem.terms.classes:
            title = f"Logistic regression of {classes.name} = {classes.positive}"
            measures = {"Log loss": self.training_loss, "validation log loss": self.validation_loss}
        notes = [self.why_not_best, *self.uncertainty.notes, *self._coef_notes]
        notes += self.bootstrap.notes if self.bootstrap else ()
        notes = list(dict.fromkeys(filter(None, notes)))
        lines = [
            f"{title} on {count(problem.qr.rows, 'row')}",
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

    @property
    def _coef_notes(self) -> tuple[str, ...]:
        return (*self.notes, *Stated.of(self.problem.design).coef_notes)

    def _coefficient_lines(self) -> list[str]:
        tests, shown = self.uncertainty, slice(_MAX_TERMS_PRINTED)
        error = "Robust SE" if self.problem.spec.robust_errors else "Std. error"
        optional = {error: tests.std_errors, tests.statistic: tests.t_values, "p": tests.p_values}
        if self.bootstrap:
            optional["Bootstrap SE"] = self.bootstrap.std_errors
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
    def equation(self) -> str:
        """In full, with the digits that reproduce the fit."""
        return str(equation_of(self))

    @cached_property
    def std_coefficients(self) -> Floats:
        """Each coefficient times its term's standard deviation, over that of the target.

        NaN for the intercept. For a yes/no target, the change in log-odds for one standard
        deviation of the term.
        """
        return self.standardised(stated=False)

    def standardised(self, *, stated: bool) -> Floats:
        """With `stated`, of the terms as they are shown, where a date counts from its first."""
        problem, qr = self.problem, self.problem.qr
        values, to_shifted = self.coefficients, problem.terms.from_coef
        if stated and (shown := Stated.of(problem.design)).clocks:
            values, to_shifted = stated_coefficients(self), shown.to_shifted
        spreads = lengths(qr.factor[1:, problem.terms.active] @ to_shifted)
        if problem.terms.classes:
            unit = np.sqrt(qr.weight * (qr.rows - 1) / qr.rows)
        else:
            unit = np.nan if problem.target_is_constant else lengths(qr.factor[1:, -1])
        with np.errstate(all="ignore"):
            found = np.asarray(values * spreads / unit)
        found[: int(problem.terms.intercept)] = np.nan
        found.flags.writeable = False
        return found

    @property
    def odds_ratios(self) -> Floats | None:
        """The exponential of each coefficient, for a yes/no target. NaN under separation."""
        return self._as_odds(self.coefficients * (np.nan if self.problem.separation else 1))

    @property
    def odds_ratio_intervals(self) -> Floats | None:
        """A line of lower ends and a line of upper ends."""
        return self._as_odds(self.uncertainty.intervals)

    def _as_odds(self, log_odds: Floats) -> Floats | None:
        with np.errstate(over="ignore"):
            return np.exp(log_odds) if self.loss.is_binary else None

    @cached_property
    def row_weights(self) -> Floats | None:
        """For a robust loss, the share of its full pull that each training row in memory has."""
        if not self.loss.is_robust:
            return None
        problem, design = self.problem, self.problem.design
        y = design.terms.target.read(design.table, design.training.part())
        z = y - design.residuals(self.solution.shifted, design.training)
        weights = design.weights(design.training)
        scale = problem.qr.rows / problem.qr.weight
        return self.loss.row_weights(z, y, 1.0 if weights is None else weights * scale)

    @property
    def least_squares_fit(self) -> "Result | None":
        """For a robust loss, the fit of the same terms by ordinary least squares."""
        if not self.loss.is_robust:
            return None
        problem = self.problem.ordinary
        return Result(problem, "qr", problem.minimum, omits_dependent=True)

    @cached_property
    def goodness(self) -> Goodness:
        """Adjusted R², F, the sequential ANOVA, the likelihood and the deviance."""
        return Goodness.of(self)

    @cached_property
    def residual_tests(self) -> ResidualTests:
        """Durbin-Watson, Breusch-Pagan, Shapiro-Wilk and, with replicates, lack of fit."""
        return ResidualTests.of(self)

    @cached_property
    def collinearity(self) -> Collinearity | None:
        """None when dependent terms stay in the model, which makes these measures infinite."""
        found = self.problem.collinearity
        left_out = self.omits_dependent and not self.problem.penalty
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
        choice = problem.spec.cross_validated
        # Without held-out rows there is no need for the pass that the MAE takes.
        validation = scores(self).validation if problem.validation else None
        return {
            "target": problem.terms.target.name,
            "equation": self.equation,
            "terms": list(self.terms),
            "coefficients": json_numbers(self.coefficients),
            "std_coefficients": json_numbers(self.std_coefficients),
            "std_errors": json_numbers(tests.std_errors),
            "std_error_kind": "HC3" if problem.spec.robust_errors else "classical",
            "test_statistic": tests.statistic,
            "t_values": json_numbers(tests.t_values),
            "p_values": json_numbers(tests.p_values),
            "confidence_level": CONFIDENCE,
            "confidence_intervals": [json_numbers(ends) for ends in tests.intervals.T],
            **({"bootstrap": self.bootstrap.to_dict()} if self.bootstrap else {}),
            "meanings": meanings(self),
            "rows_used": problem.qr.rows,
            "rows_skipped": problem.rows_skipped,
            "rows_excluded": problem.rows_excluded,
            "mse": json_number(self.mse),
            "best_mse": json_number(problem.minimum.mse),
            "r": None if self.loss.is_binary else json_number(pearson_r(problem)),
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
            "tests": ResidualTests.if_quick(self).to_dict(),
            "vif": json_numbers(collinearity.inflations),
            "condition_number": json_number(collinearity.condition),
            "scaled_condition_number": json_number(collinearity.scaled_condition),
            "validation": validation and validation.to_dict(),
            "loss": problem.objective.loss.key,
            **self.loss_parameters,
            "training_loss": json_number(self.training_loss),
            **self._class_entries(),
            "ridge": problem.spec.ridge,
            "lasso": problem.spec.lasso,
            "penalty_choice": choice and asdict(choice),
            "solver": self.solver,
            "status": self.status.value,
            "steps": self.steps,
            "notes": list(dict.fromkeys([*self._coef_notes, *tests.notes, *fit.notes])),
        }

    def _class_entries(self) -> dict[str, Any]:
        classes, separation = self.problem.terms.classes, self.problem.separation
        ratios, intervals = self.odds_ratios, self.odds_ratio_intervals
        if classes is None or ratios is None or intervals is None:
            return {}
        return {
            "positive": classes.positive,
            "negative": classes.negative,
            "z_values": json_numbers(self.uncertainty.t_values),
            "odds_ratios": json_numbers(ratios),
            "odds_ratio_intervals": [json_numbers(ends) for ends in intervals.T],
            **{name: json_number(getattr(self.goodness, name)) for name in _CLASS_KEYS},
            "df_null": self.goodness.df_null,
            "separation": separation
            and ("complete" if separation.is_complete else "quasi-complete"),
        }


def _figure(value: float, digits: int = 4) -> str:
    """In Python's notation, so that it can be copied into code."""
    return f"{value:.{digits}g}"
