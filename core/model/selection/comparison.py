"""Two models of the same table, and whether their numbers can be compared."""

from dataclasses import dataclass

import numpy as np

from core.caching import cached_property
from core.model.design.rows import RowSet
from core.model.result import Result
from core.model.statistics.goodness import AnovaLine
from core.wording import quoted


@dataclass(frozen=True, eq=False)
class Comparison:
    pinned: Result
    current: Result

    @cached_property
    def obstacles(self) -> tuple[str, ...]:
        """Why errors, R², AIC and BIC of the two do not measure the same thing."""
        old, new = self.pinned.problem, self.current.problem
        causes = []
        if old.terms.target.name != new.terms.target.name:
            names = f"{quoted(old.terms.target.name)} and {quoted(new.terms.target.name)}"
            causes.append(f"The targets differ ({names})")
        if old.qr.rows != new.qr.rows:
            causes.append(f"The rows differ ({old.qr.rows:,} and {new.qr.rows:,})")
        elif not _same_rows(old.design.training, new.design.training):
            causes.append("The rows differ, though they are as many")
        if old.spec.weights != new.spec.weights:
            causes.append("The row weights differ")
        return tuple(f"{cause}, so MSE, R², AIC and BIC cannot be compared." for cause in causes)

    @property
    def warnings(self) -> tuple[str, ...]:
        old, new = self.pinned.problem, self.current.problem
        found = list(self.obstacles)
        if old.terms.intercept != new.terms.intercept:
            found.append("One model has no intercept, so its R² is uncentred and not comparable.")
        held_out = old.design.validation, new.design.validation
        if held_out[0] and held_out[1] and not _same_values(held_out[0], held_out[1]):
            found.append("The validation rows differ, so validation errors cannot be compared.")
        return tuple(found)

    @property
    def nested_test(self) -> AnovaLine | None:
        """R's anova(small, large), where one model's terms are among the other's."""
        small, large = sorted((self.pinned, self.current), key=lambda result: len(result.terms))
        if self.obstacles or small.why_nothing_to_test or large.why_nothing_to_test:
            return None
        before, after = small.goodness.anova[-1], large.goodness.anova[-1]
        if not (set(small.terms) < set(large.terms) and before.degrees > after.degrees):
            return None
        gain = max(before.sum_of_squares - after.sum_of_squares, 0.0)
        return AnovaLine("Extra terms", before.degrees - after.degrees, gain).tested_against(after)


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
