"""The numbers in an objective that a slider can set."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

from core.model.design.spec import PENALTIES, ModelSpec
from core.model.losses import LOSSES
from core.model.problem import Problem

PENALTY_MEANINGS = {
    "ridge": "Shrinks every coefficient towards zero, by penalising the squared weights.",
    "lasso": "Shrinks the coefficients and sets the weakest to exactly zero.",
}


@dataclass(frozen=True)
class Parameter:
    # Its name in `ModelSpec`.
    field: str
    label: str
    meaning: str
    # The lowest and highest values that are worth trying on a problem.
    range: Callable[[Problem], tuple[float, float]]
    largest: float = 1e30

    @property
    def is_automatic(self) -> bool:
        """Whether it is chosen from the data unless it is given."""
        return self.field not in PENALTIES

    def applies_to(self, spec: ModelSpec) -> bool:
        if self.is_automatic:
            return LOSSES[spec.loss].parameter_name == self.field
        return bool(getattr(spec, self.field))

    def fitted_value(self, problem: Problem) -> float | None:
        is_chosen = self.is_automatic and self.applies_to(problem.spec)
        return problem.objective.loss.parameter if is_chosen else None


def first_strength(problem: Problem | None, penalty: str) -> float:
    """A round λ whose effect can be seen, for a penalty that has just been switched on."""
    if problem is None or penalty == "ridge":
        return 0.1
    return float(f"{_strength_range(penalty, problem)[1] / 10:.1g}")


def _strength_range(penalty: str, problem: Problem) -> tuple[float, float]:
    from core.model.selection.penalty_path import strength_range

    return strength_range(problem, penalty)


def _delta_range(problem: Problem) -> tuple[float, float]:
    spread = math.sqrt(problem.target_variance) or 1.0
    return spread / 300, spread * 4


PARAMETERS = {
    "huber_delta": Parameter(
        "huber_delta",
        "Huber δ",
        "Residuals larger than this, in the target's units, count linearly instead of being "
        "squared.",
        _delta_range,
    ),
    **{
        name: Parameter(
            name,
            f"{name.title()} λ",
            f"The penalty's strength. {meaning}",
            partial(_strength_range, name),
        )
        for name, meaning in PENALTY_MEANINGS.items()
    },
}
