"""One plain sentence for each coefficient.

Each describes the model's predictions, never a cause, so it is true of any coefficients: a
guess, a ridge fit or a descent under way.
"""

import math
from collections import defaultdict

import numpy as np

from core.arrays import Floats, Mask
from core.data.table import Kind
from core.model.design.seasons import level_name, season_inputs
from core.model.design.stated import Clock, Stated
from core.model.design.terms import Monomial, Terms, Variable
from core.model.estimate import Estimate, Status
from core.model.statistics.uncertainty import CONFIDENCE, Uncertainty, stated_coefficients
from core.wording import number, percent, quoted

_MOST_CONDITIONS = 4
# Past this, the exponential of a logarithm overflows.
_LARGEST_EXPONENT = 700
_MOST_DIGITS = 12
# With a smaller standard deviation, a step of 1 would reach far outside the data.
_SMALL_SPREAD = 0.2
_FIRST_ROWS = 256


def meanings(estimate: Estimate, shown: Floats | None = None) -> list[str]:
    """`shown` takes the place of `stated_coefficients`, so that round-off can be given as 0."""
    values = stated_coefficients(estimate) if shown is None else shown
    problem = estimate.problem
    narrator = _OddsNarrator(estimate) if problem.terms.classes else _Narrator(estimate)
    special = dict.fromkeys(
        np.flatnonzero(dropped_terms(estimate)).tolist(),
        "Dropped: the lasso sets it to exactly 0, so it plays no part in the prediction.",
    )
    if estimate.omits_dependent:
        left_out = "Left out: it adds nothing to the terms before it."
        special |= dict.fromkeys(np.flatnonzero(np.isnan(values)).tolist(), left_out)
    monomials = problem.terms.monomials[problem.terms.active]
    if estimate.status is Status.SEPARATED and problem.separation:
        unbounded = "This coefficient has no finite best value, because the classes are separated."
        for index, name in enumerate(estimate.terms):
            if name in problem.separation.terms or problem.separation.is_complete:
                special.setdefault(index, unbounded)
    return [
        special.get(index) or narrator.sentence(monomial, value)
        for index, (monomial, value) in enumerate(zip(monomials, values.tolist(), strict=True))
    ]


def dropped_terms(estimate: Estimate) -> Mask:
    """Marks the terms that a lasso has set to zero. The zeros of a guess do not count."""
    problem = estimate.problem
    is_sparse = not (problem.penalty.is_smooth or estimate.why_not_best)
    has_input = np.array([bool(each) for each in problem.terms.monomials[problem.terms.active]])
    return np.asarray((stated_coefficients(estimate) == 0) & has_input & is_sparse)


def curved_terms(estimate: Estimate) -> Mask:
    """Marks every power, the first too, of the inputs that have a higher power in the fit."""
    terms = estimate.problem.terms
    curved = {each[0][0] for each in _in_use(estimate) if len(each) == 1 and each[0][1] > 1}
    monomials = terms.monomials[terms.active]
    return np.array([len(each) == 1 and each[0][0] in curved for each in monomials])


def outcome(terms: Terms) -> str:
    """What a logistic model gives the probability of, as in: “sex” is “male”."""
    assert terms.classes is not None
    return f"{quoted(terms.classes.name)} is {quoted(terms.classes.positive)}"


def ratio(logarithm: float, *, steady: bool = False) -> str:
    """The exponential of `logarithm`, with the digits that it takes to tell it from 1."""
    if abs(logarithm) >= _LARGEST_EXPONENT:
        return f"e^{number(logarithm)}"
    digits = max(4, 2 - math.floor(math.log10(abs(logarithm) or 1)))
    return number(math.exp(logarithm), min(digits, _MOST_DIGITS), steady=steady)


def _in_use(estimate: Estimate) -> list[Monomial]:
    terms = estimate.problem.terms
    is_unused = np.isnan(stated_coefficients(estimate)) | dropped_terms(estimate)
    pairs = zip(terms.monomials[terms.active], is_unused, strict=True)
    return [monomial for monomial, unused in pairs if not unused]


class _Narrator:
    # The step of a logged input that the sentences describe, and its logarithm.
    _log_step = "1% higher", math.log(1.01)

    def __init__(self, estimate: Estimate) -> None:
        self._terms = terms = estimate.problem.terms
        self._table = estimate.problem.design.table
        self._seasons = season_inputs(self._table, estimate.problem.spec)
        clocks = Stated.of(estimate.problem.design).clocks
        self._clocks = {terms.variables[index].column: clock for index, clock in clocks.items()}
        # One variable for each input, and how each input takes part in powers and products.
        self._inputs = {variable.column: variable for variable in terms.variables}
        self._degrees: dict[str, int] = defaultdict(int)
        spreads = zip(terms.monomials, estimate.problem.qr.deviations.tolist(), strict=False)
        self._spreads = {
            terms.variables[monomial[0][0]]: spread
            for monomial, spread in spreads
            if len(monomial) == 1 and monomial[0][1] == 1
        }
        self._partners: dict[str, dict[str, None]] = defaultdict(dict)
        for monomial in _in_use(estimate):
            columns = [terms.variables[index].column for index, _ in monomial]
            if len(columns) == 1:
                self._degrees[columns[0]] = monomial[0][1]
            elif len(columns) == 2:
                self._partners[columns[0]][columns[1]] = None
                self._partners[columns[1]][columns[0]] = None
        self._predicted = f"the predicted {quoted(terms.target.column)}"
        # Slopes and gaps are on the scale that is fitted.
        self._fitted = quoted(terms.target.name)

    def sentence(self, monomial: Monomial, value: float) -> str:
        if not math.isfinite(value):
            return "The coefficient is too large to compute, so it means nothing."
        variables = [self._terms.variables[index] for index, _ in monomial]
        if not variables:
            return self._starting_value(value, None)
        if len(variables) == 2:
            first, second = sorted(variables, key=lambda variable: variable.level is None)
            return self._interaction(first, second, value)
        variable = variables[0]
        if variable.level is not None:
            stands_for_intercept = variable.column == next(iter(self._terms.levels))
            if stands_for_intercept and not self._terms.intercept:
                return self._starting_value(value, variable)
            return self._level(variable, value)
        if self._degrees[variable.column] > 1:
            return self._curve(variable, monomial[0][1], value)
        return self._slope(variable, value)

    def _starting_value(self, value: float, group: Variable | None) -> str:
        conditions = [f"{quoted(group.column)} is {quoted(group.level or '')}"] if group else []
        others = [name for name in self._inputs if group is None or name != group.column]
        where = " and ".join(filter(None, [*conditions, self._at_origin(others)]))
        return f"Where {where}, {self._predicted} is {self._prediction(value)}."

    def _prediction(self, value: float) -> str:
        target = self._terms.target
        shown = ratio(value) if target.log else number(value)
        return shown + " days after 1 January 1970" * self._is_date(target)

    def _slope(self, variable: Variable, value: float) -> str:
        step, size = self._log_step if variable.log else (self._step(variable), 1.0)
        if self._has_small_range(variable):
            size = 10.0 ** round(math.log10(self._spreads[variable]))
            step = f"{number(size)} higher"
        lead = f"When {quoted(variable.column)} is {step}"
        return f"{lead}, {self._effect(variable, value, size)}{self._provided(variable)}."

    def _has_small_range(self, variable: Variable) -> bool:
        if variable.log or variable.column in self._clocks:
            return False
        # A count that is mostly 0 has a small spread too, but moves in steps of 1.
        first = self._table[variable.column].values[:_FIRST_ROWS]
        has_fractions = bool((np.modf(first)[0] ** 2 > 0).any())
        return has_fractions and 0 < self._spreads.get(variable, 0) < _SMALL_SPREAD

    def _level(self, variable: Variable, value: float) -> str:
        lead = f"When {quoted(variable.column)} is {self._against_baseline(variable)}"
        return f"{lead}, {self._effect(variable, value, 1.0)}{self._provided(variable)}."

    def _effect(self, variable: Variable, value: float, step: float) -> str:
        """What happens when `variable`, whose coefficient is `value`, rises by `step`."""
        return f"{self._predicted} is {self._change(value * step)}"

    def _curve(self, variable: Variable, power: int, value: float) -> str:
        slope = self._slope_against(variable)
        if power == 1:
            where = self._at_origin([variable.column, *self._partners[variable.column]])
            return f"The {slope} is {number(value)} where {where}, and changes along the curve."
        if self._degrees[variable.column] > 2:
            return f"Shapes the curve in {quoted(variable.name)}, together with the other powers."
        bend = "bends upwards" if value > 0 else "bends downwards" if value else "is straight"
        lead = f"when {self._one_more(variable)}"
        return f"The curve {bend}: {lead}, the {slope} is {_difference(2 * value)}."

    def _interaction(self, first: Variable, second: Variable, value: float) -> str:
        """A category comes first, if there is one."""
        lead = self._one_more(first)
        effect = f"the {self._slope_against(second)}"
        if second.level is not None:
            name = second.column
            levels = f"from {self._origin(name)} to {self._level_name(name, second.level)}"
            effect = f"the effect on {self._fitted} of changing {quoted(name)} {levels}"
        return f"When {lead}, {effect} is {_difference(value)}."

    def _one_more(self, variable: Variable) -> str:
        if variable.level is not None:
            return f"{quoted(variable.column)} is {self._against_baseline(variable)}"
        return f"{quoted(variable.name)} is {self._step(variable)}"

    def _step(self, variable: Variable) -> str:
        clock = self._clocks.get(variable.column)
        return f"1 {clock.unit} later" if clock else "1 higher"

    def _slope_against(self, variable: Variable) -> str:
        clock = self._clocks.get(variable.column)
        unit = f" (per {clock.unit})" if clock else ""
        return f"slope of {self._fitted} against {quoted(variable.name)}{unit}"

    def _level_name(self, column: str, level: str | None) -> str:
        return level_name(self._table[column], level or "") or quoted(level or "")

    def _against_baseline(self, variable: Variable) -> str:
        level = self._level_name(variable.column, variable.level)
        return f"{level} rather than {self._origin(variable.column)}"

    def _change(self, value: float) -> str:
        """What adding `value` to the fitted scale does to the prediction."""
        target = self._terms.target
        if not value:
            return "the same"
        if target.log and abs(value) > math.log(10):
            return f"{ratio(value)} times as large"
        if target.log:
            return f"{percent(abs(math.expm1(value)))} {'higher' if value > 0 else 'lower'}"
        if self._is_date(target):
            return f"{number(abs(value))} days {'later' if value > 0 else 'earlier'}"
        return _difference(value)

    def _provided(self, variable: Variable) -> str:
        partners = list(self._partners[variable.column])
        conditions = [self._at_origin(partners)] if partners else []
        # A date and its season cannot change one without the other.
        seasons, name = self._seasons, variable.column
        tied = {other for other, date in seasons.items() if date == name}
        apart = ", apart from the season" * bool(tied - {*partners})
        if seasons.get(name) in self._inputs.keys() - {*partners}:
            tied, apart = {seasons[name]}, ", apart from the trend"
        if self._inputs.keys() - {name, *partners, *tied}:
            conditions.append("the other inputs stay the same")
        return apart + (f", if {' and '.join(conditions)}" if conditions else "")

    def _at_origin(self, columns: list[str]) -> str:
        """The clause which says that these inputs have the values that make their terms zero."""
        if len(columns) <= _MOST_CONDITIONS:
            return " and ".join(f"{quoted(name)} is {self._origin(name)}" for name in columns)
        variables = [self._inputs[name] for name in columns]
        exceptions = {
            "1 for a logarithm": any(variable.log for variable in variables),
            **{f"{self._origin(n)} for {quoted(n)}": True for n in columns if n in self._clocks},
            "the baseline for a category": any(name in self._terms.levels for name in columns),
        }
        aside = ", ".join(text for text, applies in exceptions.items() if applies)
        which = "input" if len(columns) == len(self._inputs) else "input that it is combined with"
        return f"every {which} is 0" + (f" ({aside})" if aside else "")

    def _origin(self, column: str) -> str:
        variable = self._inputs[column]
        if variable.level is not None:
            return self._level_name(column, self._terms.levels[column][0])
        if self._is_date(variable):
            return self._clocks.get(column, Clock(origin=1.0)).start
        return f"{variable.log:d}"

    def _is_date(self, variable: Variable) -> bool:
        return self._table[variable.column].kind is Kind.DATE


class _OddsNarrator(_Narrator):
    """For a yes/no target, whose coefficients add to the log odds."""

    _log_step = "twice as large", math.log(2)

    def __init__(self, estimate: Estimate) -> None:
        super().__init__(estimate)
        terms = self._terms
        self._outcome = outcome(terms)
        self._predicted = f"the predicted probability that {self._outcome}"
        self._fitted = "the log odds"
        # The interval of each term, by the variables that it multiplies.
        self._intervals: dict[frozenset[Variable], Floats] = {
            frozenset(terms.variables[index] for index, _ in monomial): ends
            for monomial, ends in zip(
                terms.monomials[terms.active],
                Uncertainty.of(estimate, stated=True).intervals.T,
                strict=True,
            )
            if all(power == 1 for _, power in monomial)
        }

    def _prediction(self, value: float) -> str:
        smaller = math.exp(-abs(value)) / (1 + math.exp(-abs(value)))
        if smaller < 1e-4:
            return "above 0.9999" if value > 0 else "below 0.0001"
        return number(1 - smaller if value > 0 else smaller)

    def _effect(self, variable: Variable, value: float, step: float) -> str:
        return f"the odds that {self._outcome} are {self._multiplied(value, step, variable)}"

    def _interaction(self, first: Variable, second: Variable, value: float) -> str:
        effect = f"the odds ratio for when {self._one_more(second)}"
        change = self._multiplied(value, 1.0, first, second)
        return f"When {self._one_more(first)}, {effect} is {change}."

    def _multiplied(self, value: float, step: float, *variables: Variable) -> str:
        low, high = step * self._intervals[frozenset(variables)]
        text = f"multiplied by {ratio(value * step)}"
        if not math.isfinite(high - low):
            return text
        return f"{text} ({percent(CONFIDENCE)} interval {ratio(low)} to {ratio(high)})"


def _difference(value: float) -> str:
    return f"{number(abs(value))} {'higher' if value > 0 else 'lower'}" if value else "the same"
