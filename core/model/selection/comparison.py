"""Two models of the same table, and whether their numbers can be compared."""

from dataclasses import dataclass

import numpy as np

from core.arrays import Mask
from core.caching import cached_property
from core.model.design.rows import RowSet, RowState
from core.model.design.terms import Terms
from core.model.diagnostics import not_maximum_likelihood
from core.model.result import Result
from core.model.statistics.goodness import AnovaLine
from core.wording import quoted


@dataclass(frozen=True)
class NestedTest:
    """R's anova(small, large): an F test or, for a yes/no target, a likelihood-ratio test."""

    degrees: int
    p_value: float
    # One of the two is set.
    f_statistic: float | None = None
    lr_statistic: float | None = None


@dataclass(frozen=True, eq=False)
class Comparison:
    pinned: Result
    current: Result
    # How many rows were left out of both fits, because one of the models cannot use them.
    rows_left_out: int = 0

    @cached_property
    def why_outcomes_differ(self) -> str | None:
        """Set if the two predict different things, so that none of their numbers are alike."""
        old, new = self.pinned.problem.terms, self.current.problem.terms
        if old.target.name != new.target.name:
            return f"The targets differ ({quoted(old.target.name)} and {quoted(new.target.name)})"
        if bool(old.classes) != bool(new.classes):
            return "One model is logistic and the other is not"
        if old.classes and new.classes and old.classes.positive != new.classes.positive:
            levels = f"{quoted(old.classes.positive)} and {quoted(new.classes.positive)}"
            return f"The predicted levels differ ({levels})"
        return None

    @cached_property
    def obstacles(self) -> tuple[str, ...]:
        """Why the two models' measures of fit do not measure the same thing."""
        if cause := self.why_outcomes_differ:
            return (f"{cause}, so their fits and coefficients cannot be compared.",)
        old, new = self.pinned.problem, self.current.problem
        causes = []
        if old.qr.rows != new.qr.rows:
            causes.append(f"The rows differ ({old.qr.rows:,} and {new.qr.rows:,})")
        elif not _same_rows(old.design.training, new.design.training):
            causes.append("The models use the same number of rows, but not the same rows")
        if old.spec.weights != new.spec.weights:
            causes.append("The row weights differ")
        return tuple(f"{cause}, so the two fits cannot be compared." for cause in causes)

    @cached_property
    def shares_validation(self) -> bool:
        """Whether both are scored on the same held-out rows, in the same way."""
        old, new = self.pinned.problem, self.current.problem
        if self.why_outcomes_differ or old.spec.weights != new.spec.weights:
            return False
        first, second = old.design.validation, new.design.validation
        return bool(first and second and _same_values(first, second))

    @property
    def warnings(self) -> tuple[str, ...]:
        old, new = self.pinned.problem, self.current.problem
        found = list(self.obstacles)
        if old.terms.intercept != new.terms.intercept and not (found or new.terms.classes):
            found.append("One model has no intercept, so its R² is uncentred and not comparable.")
        first, second = old.design.validation, new.design.validation
        if first and second and not _same_values(first, second):
            found.append("The validation rows differ, so validation errors cannot be compared.")
        return tuple(found)

    @cached_property
    def unshared_rows(self) -> Mask | None:
        """The rows that only one model can use, if leaving them out would help to compare."""
        old, new = self.pinned.problem, self.current.problem
        if self.why_outcomes_differ or old.chunks or new.chunks:
            return None
        first, second = (each.design.states == int(RowState.SKIPPED) for each in (old, new))
        return first ^ second if (first != second).any() else None

    @cached_property
    def nested(self) -> tuple[Result, Result] | None:
        """The smaller model and the larger, if all the terms of one are among the other's."""
        old, new = (_sources(each.problem.terms) for each in (self.pinned, self.current))
        if self.why_outcomes_differ or not (old < new or new < old):
            return None
        return (self.pinned, self.current) if old < new else (self.current, self.pinned)

    @cached_property
    def why_no_test(self) -> str | None:
        """Why the extra terms of nested models are not tested, if they are not."""
        if self.nested is None or self.obstacles:
            return None
        small, large = self.nested
        for result in self.nested:
            if cause := not_maximum_likelihood(result):
                return f"The test is not valid with {cause}."
            if why := result.why_nothing_to_test:
                return why
        return (
            "The extra terms can be computed from the other terms."
            if small.df_resid <= large.df_resid
            else None
        )

    @cached_property
    def nested_test(self) -> NestedTest | None:
        if self.nested is None or self.obstacles or self.why_no_test:
            return None
        small, large = self.nested
        degrees = small.df_resid - large.df_resid
        if large.problem.terms.classes:
            from scipy.special import chdtrc

            gain = max(small.goodness.deviance - large.goodness.deviance, 0.0)
            return NestedTest(degrees, float(chdtrc(degrees, gain)), lr_statistic=gain)
        before, after = small.goodness.anova[-1], large.goodness.anova[-1]
        gain = max(before.sum_of_squares - after.sum_of_squares, 0.0)
        line = AnovaLine("Extra terms", degrees, gain).tested_against(after)
        return NestedTest(degrees, line.p_value, f_statistic=line.f_statistic)


def _sources(terms: Terms) -> set[frozenset[tuple[object, ...]]]:
    """The terms, whatever the order of the inputs and the baselines of the categories."""
    kinds = [(each.column, each.log, each.level is None) for each in terms.variables]
    return {
        frozenset((*kinds[index], power) for index, power in monomial)
        for monomial in terms.monomials[terms.active]
    }


def _same_rows(a: RowSet, b: RowSet) -> bool:
    if a.mask is not None or b.mask is not None:
        return bool(np.array_equal(a.indices, b.indices))
    return len(a) == len(b)


def _same_values(a: RowSet, b: RowSet) -> bool:
    """Validation rows may come from different files, where equal row numbers say nothing."""
    shared = () if a.table is b.table else {*a.table.names} & {*b.table.names}
    return _same_rows(a, b) and all(
        np.array_equal(a.table[name].values, b.table[name].values, equal_nan=True)
        for name in shared
    )
