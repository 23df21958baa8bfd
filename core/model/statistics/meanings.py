"""One plain sentence for each coefficient.

Each describes the model's predictions, never a cause, so it is true of any coefficients: a
guess, a ridge fit or a descent under way.
"""

import math
from collections import defaultdict

from core.data.table import Kind
from core.model.design.terms import Monomial, Variable
from core.model.estimate import Estimate
from core.wording import number, percent, quoted

_MOST_CONDITIONS = 4
# Past this, the exponential of a logarithm overflows.
_LARGEST_EXPONENT = 700


def meanings(estimate: Estimate) -> list[str]:
    narrator, terms = _Narrator(estimate), estimate.problem.terms
    left_out = set(estimate.problem.rank.dropped.tolist()) if estimate.omits_dependent else set()
    pairs = zip(terms.monomials[terms.active], estimate.coefficients.tolist(), strict=True)
    return [
        "Left out: it adds nothing to the terms before it."
        if index in left_out
        else narrator.sentence(monomial, value)
        for index, (monomial, value) in enumerate(pairs)
    ]


class _Narrator:
    def __init__(self, estimate: Estimate) -> None:
        self._terms = terms = estimate.problem.terms
        self._table = estimate.problem.design.table
        # One variable for each input, and how each input takes part in powers and products.
        self._inputs = {variable.column: variable for variable in terms.variables}
        self._degrees: dict[str, int] = defaultdict(int)
        self._partners: dict[str, dict[str, None]] = defaultdict(dict)
        for monomial, value in zip(
            terms.monomials[terms.active], estimate.coefficients, strict=True
        ):
            columns = [terms.variables[index].column for index, _ in monomial]
            if len(columns) == 1 and not math.isnan(value):
                self._degrees[columns[0]] = monomial[0][1]
            elif len(columns) == 2 and not math.isnan(value):
                self._partners[columns[0]][columns[1]] = None
                self._partners[columns[1]][columns[0]] = None
        self._predicted = f"the predicted {quoted(terms.target.column)}"
        # Slopes and gaps are on the scale that is fitted.
        self._fitted = quoted(terms.target.name)

    def sentence(self, monomial: Monomial, value: float) -> str:
        if not math.isfinite(value):
            return "It has grown past every number, so it means nothing."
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
        target = self._terms.target
        shown = _exponential(value) if target.log else number(value)
        if self._is_date(target):
            shown += " days after 1 January 1970"
        conditions = [f"{quoted(group.column)} is {quoted(group.level or '')}"] if group else []
        others = [name for name in self._inputs if group is None or name != group.column]
        where = " and ".join(filter(None, [*conditions, self._at_origin(others)]))
        return f"Where {where}, {self._predicted} is {shown}."

    def _slope(self, variable: Variable, value: float) -> str:
        step = "1 day later" if self._is_date(variable) else "1 higher"
        if variable.log:
            step, value = "1% higher", value * math.log(1.01)
        lead = f"When {quoted(variable.column)} is {step}"
        return f"{lead}, {self._predicted} is {self._change(value)}{self._provided(variable)}."

    def _level(self, variable: Variable, value: float) -> str:
        lead = f"When {quoted(variable.column)} is {self._against_baseline(variable)}"
        return f"{lead}, {self._predicted} is {self._change(value)}{self._provided(variable)}."

    def _curve(self, variable: Variable, power: int, value: float) -> str:
        slope = f"slope of {self._fitted} against {quoted(variable.name)}"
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
        if first.level is not None:
            lead = f"{quoted(first.column)} is {self._against_baseline(first)}"
        effect = f"the slope of {self._fitted} against {quoted(second.name)}"
        if second.level is not None:
            levels = self._against_baseline(second)
            effect = f"the change in {self._fitted} from {quoted(second.column)} being {levels}"
        return f"When {lead}, {effect} is {_difference(value)}."

    def _one_more(self, variable: Variable) -> str:
        is_date = self._is_date(variable) and not variable.log
        return f"{quoted(variable.name)} is {'1 day later' if is_date else '1 higher'}"

    def _against_baseline(self, variable: Variable) -> str:
        baseline = self._terms.levels[variable.column][0]
        return f"{quoted(variable.level or '')} rather than {quoted(baseline)}"

    def _change(self, value: float) -> str:
        """What adding `value` to the fitted scale does to the prediction."""
        target = self._terms.target
        if not value:
            return "the same"
        if target.log and abs(value) > math.log(10):
            return f"{_exponential(value)} times as large"
        if target.log:
            return f"{percent(abs(math.expm1(value)))} {'higher' if value > 0 else 'lower'}"
        if self._is_date(target):
            return f"{number(abs(value))} days {'later' if value > 0 else 'earlier'}"
        return _difference(value)

    def _provided(self, variable: Variable) -> str:
        partners = list(self._partners[variable.column])
        conditions = [self._at_origin(partners)] if partners else []
        if len(self._inputs) > 1 + len(partners):
            conditions.append("the other inputs stay the same")
        return f", if {' and '.join(conditions)}" if conditions else ""

    def _at_origin(self, columns: list[str]) -> str:
        """The clause which says that these inputs have the values that make their terms zero."""
        if len(columns) <= _MOST_CONDITIONS:
            return " and ".join(f"{quoted(name)} is {self._origin(name)}" for name in columns)
        variables = [self._inputs[name] for name in columns]
        exceptions = {
            "1 if logged": any(variable.log for variable in variables),
            "1 January 1970 if a date": any(map(self._is_date, variables)),
            "the baseline if a category": any(name in self._terms.levels for name in columns),
        }
        aside = ", ".join(text for text, applies in exceptions.items() if applies)
        which = "input" if len(columns) == len(self._inputs) else "input that it is combined with"
        return f"every {which} is 0" + (f" ({aside})" if aside else "")

    def _origin(self, column: str) -> str:
        variable = self._inputs[column]
        if variable.level is not None:
            return quoted(self._terms.levels[column][0])
        return (
            f"{1 + variable.log} January 1970" if self._is_date(variable) else f"{variable.log:d}"
        )

    def _is_date(self, variable: Variable) -> bool:
        return self._table[variable.column].kind is Kind.DATE


def _difference(value: float) -> str:
    return f"{number(abs(value))} {'higher' if value > 0 else 'lower'}" if value else "the same"


def _exponential(value: float) -> str:
    return number(math.exp(value)) if abs(value) < _LARGEST_EXPONENT else f"e^{number(value)}"
