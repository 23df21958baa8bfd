"""The solvers and their settings, declared as data for the window and the command line."""

import math
from dataclasses import dataclass

from core.errors import FitError
from core.model.design.spec import ModelSpec
from core.model.losses import exact_method
from core.solvers.optimizers import OPTIMIZERS, Optimizer
from core.wording import listed, quoted


@dataclass(frozen=True)
class Solver:
    """`label` and `description` are those for least squares."""

    key: str
    label: str
    description: str
    # The fields of `Settings` that it reads.
    settings: tuple[str, ...] = ()

    @property
    def descends(self) -> bool:
        return bool(self.settings)

    def applies_to(self, spec: ModelSpec) -> bool:
        return self.key != "normal" or exact_method(spec) is None

    def label_for(self, spec: ModelSpec) -> str:
        method = exact_method(spec)
        if method is None or self.descends or not self.applies_to(spec):
            return self.label
        name = "smallest coefficients" if self.key == "pinv" else method.removeprefix("an ")
        return f"Exact ({name})"

    def description_for(self, spec: ModelSpec) -> str:
        method = exact_method(spec)
        if method is None or self.descends:
            return self.description
        if not self.applies_to(spec):
            return "Solves least squares only, with or without a ridge penalty."
        found = f"Finds the best fit by {method}"
        if self.key == "pinv" and not (spec.lasso or spec.ridge):
            return f"{found}. If columns are dependent, it picks the smallest coefficients."
        return f"{found}, and sets the weakest coefficients to 0." if spec.lasso else f"{found}."


_DESCENT = ("learning_rate", "scale", "epochs", "rule", "start")
_NOISY = (*_DESCENT, "shuffle", "seed")

SOLVERS = {
    solver.key: solver
    for solver in (
        Solver("qr", "Exact (QR)", "Finds the best fit at once, by the most accurate method."),
        Solver("normal", "Exact (normal equations)", "Solves XᵀX w = XᵀY, as textbooks do."),
        Solver(
            "pinv",
            "Exact (pseudo-inverse)",
            "Works with dependent columns: gives the best fit with the smallest coefficients.",
        ),
        Solver("batch", "Batch gradient descent", "Each step uses every row.", _DESCENT),
        Solver(
            "minibatch",
            "Mini-batch gradient descent",
            "Each step uses a few rows.",
            (*_NOISY, "batch_size"),
        ),
        Solver("sgd", "Stochastic gradient descent", "Each step uses one row.", _NOISY),
    )
}


@dataclass(frozen=True)
class Settings:
    """How to solve. None means "chosen from the data". A run follows from these and the rows."""

    solver: str = "qr"
    learning_rate: float | None = None
    epochs: int | None = None
    batch_size: int | None = None
    seed: int = 0
    shuffle: bool = True
    scale: bool = True
    # A key of `OPTIMIZERS`.
    rule: str = "plain"
    # Starting weights in the user's units.
    start: tuple[float, ...] | None = None
    # (step, rate) pairs, ascending: after that step the run goes on at that constant rate.
    rate_changes: tuple[tuple[int, float], ...] = ()

    def __post_init__(self) -> None:
        if self.solver not in SOLVERS:
            raise FitError(f"There is no solver {quoted(self.solver)}. Use {listed(SOLVERS)}.")
        if self.rule not in OPTIMIZERS:
            raise FitError(
                f"There is no update rule {quoted(self.rule)}. Use {listed(OPTIMIZERS)}."
            )
        for rate in (self.learning_rate, *(rate for _, rate in self.rate_changes)):
            if rate is not None and not 0 < rate < math.inf:
                raise FitError("The learning rate must be a positive number.")
        for name, value, least in (
            ("number of epochs", self.epochs, 0),
            ("batch size", self.batch_size, 1),
            ("seed", self.seed, 0),
        ):
            if value is not None and not (least <= value < 2**63 and value == int(value)):
                raise FitError(f"The {name} must be a whole number, at least {least}.")
        if not all(map(math.isfinite, self.start or ())):
            raise FitError("The starting weights must be finite numbers.")

    @property
    def descends(self) -> bool:
        return SOLVERS[self.solver].descends

    @property
    def optimizer(self) -> Optimizer:
        return OPTIMIZERS[self.rule]
