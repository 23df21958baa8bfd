"""What to fit: the columns' roles, the shape of the model and the rows held out."""

from dataclasses import dataclass, field, replace
from enum import StrEnum

import numpy as np

from core.data.table import Kind, Table

MAX_DEGREE = 20
MAX_TERMS = 2000
# The fields of `ModelSpec` that hold a λ.
PENALTIES = ("ridge", "lasso")


@dataclass(frozen=True)
class Input:
    """A column used as an input. `degree` and `log` apply to numbers, `baseline` to categories."""

    name: str
    degree: int = 1
    log: bool = False
    baseline: str | None = None


class HoldOut(StrEnum):
    """Which rows validate, besides those marked `RowUse.HELD_OUT`, which always do."""

    NONE = "none"
    RANDOM = "random"
    LAST = "last"
    FILE = "file"


@dataclass(frozen=True)
class HeldOutRows:
    """The rows that a random hold-out drew, and what it drew them for.

    Make one with `core.model.design.holdout.held_out_rows`, and save all four fields.
    """

    fraction: float
    seed: int
    # A hash, in hexadecimal, of which rows were usable.
    usable_digest: str
    # One bit for each row of data, set if the row is held out.
    bits: bytes = field(repr=False)


@dataclass(frozen=True)
class Validation:
    method: HoldOut = HoldOut.NONE
    fraction: float = 0.2
    seed: int = 0
    # The second file's rows and name, for `HoldOut.FILE`.
    table: Table | None = None
    source: str = ""
    # `HoldOut.RANDOM` uses these rows while the usable rows, fraction and seed are those that they
    # were drawn for. Otherwise it ignores them and draws again, so they never need to be cleared.
    rows: HeldOutRows | None = field(default=None, compare=False)


@dataclass(frozen=True)
class PenaltyChoice:
    """How cross-validation chose a λ."""

    # "ridge" or "lasso".
    penalty: str
    strength: float
    folds: int
    seed: int


@dataclass(frozen=True)
class ModelSpec:
    target: str | None = None
    inputs: tuple[Input, ...] = ()
    intercept: bool = True
    log_target: bool = False
    interactions: tuple[tuple[str, str], ...] = ()
    weights: str | None = None
    ridge: float = 0.0
    robust_errors: bool = False
    validation: Validation = Validation()
    # A key of `core.model.losses.LOSSES`.
    loss: str = "squared"
    # For Huber loss, in the target's units. None chooses it from the residuals.
    huber_delta: float | None = None
    # With `ridge` as well, this makes an elastic net.
    lasso: float = 0.0
    # For logistic loss, the level or number of the target that counts as 1. None takes the later
    # of two.
    positive: str | None = None
    # Read it through `cross_validated`, which ignores it once λ has changed.
    penalty_choice: PenaltyChoice | None = None
    # The inputs that were chosen by how well they predict this target.
    selected: tuple[str, ...] = ()
    # For a pinned model: the kind that each retyped column had when it was pinned.
    kinds: tuple[tuple[str, Kind], ...] = ()

    @property
    def is_binary(self) -> bool:
        """Whether the target is read as 0 or 1."""
        return self.loss == "logistic"

    @property
    def cross_validated(self) -> PenaltyChoice | None:
        """How the current λ was chosen, if it was by cross-validation."""
        choice = self.penalty_choice
        return choice if choice and getattr(self, choice.penalty) == choice.strength else None

    @property
    def unpenalised(self) -> "ModelSpec":
        return replace(self, ridge=0.0, lasso=0.0, penalty_choice=None)

    @property
    def has_selected_inputs(self) -> bool:
        """Whether the data chose any of the inputs, which makes p-values optimistic."""
        return not set(self.selected).isdisjoint(self.features)

    @property
    def features(self) -> tuple[str, ...]:
        return tuple(item.name for item in self.inputs)

    @property
    def columns(self) -> tuple[str, ...]:
        """Every column that the model reads."""
        return tuple(name for name in (*self.features, self.target, self.weights) if name)

    @property
    def shape(self) -> tuple[object, ...]:
        """All that decides the terms and what they predict."""
        outcome = self.target, self.log_target, self.positive, self.is_binary
        return *outcome, self.inputs, self.interactions, self.intercept

    def with_target(self, name: str) -> "ModelSpec":
        """An input that becomes the target swaps places with the old target."""
        if name == self.target:
            return self
        swapped = name in self.features and self.target is not None
        spec = replace(
            self.without(name), target=name, log_target=False, positive=None, selected=()
        )
        return spec.with_input(Input(self.target)) if swapped and self.target else spec

    def with_strength(self, penalty: str, strength: float) -> "ModelSpec":
        """Set the λ of "ridge" or "lasso"."""
        if penalty == "lasso":
            return replace(self, lasso=strength)
        return replace(self, ridge=strength)

    def with_loss(self, loss: str) -> "ModelSpec":
        """Drops what does not apply with `loss`."""
        spec = replace(self, loss=loss)
        return replace(spec, log_target=False) if spec.is_binary else replace(spec, positive=None)

    def with_suitable_loss(self, table: Table) -> "ModelSpec":
        """For a new target. Text takes logistic loss; numbers keep it if they have two values."""
        if self.target is None:
            return self
        column = table[self.target]
        if column.kind is Kind.TEXT or self.positive is not None:
            return self.with_loss("logistic")
        if not self.is_binary:
            return self
        values = column.values
        low, high = np.fmin.reduce(values, initial=np.inf), np.fmax.reduce(values, initial=-np.inf)
        return self.with_loss("squared") if ((low < values) & (values < high)).any() else self

    def with_input(self, item: Input) -> "ModelSpec":
        """Add `item` as the last input, or change the input of that name."""
        if item.name in self.features:
            inputs = tuple(item if old.name == item.name else old for old in self.inputs)
            return replace(self, inputs=inputs)
        return replace(self.without(item.name), inputs=(*self.inputs, item))

    def with_degree(self, degree: int) -> "ModelSpec":
        return replace(self, inputs=tuple(replace(item, degree=degree) for item in self.inputs))

    def without(self, name: str) -> "ModelSpec":
        return replace(
            self,
            target=None if self.target == name else self.target,
            inputs=tuple(item for item in self.inputs if item.name != name),
            interactions=tuple(pair for pair in self.interactions if name not in pair),
            weights=None if self.weights == name else self.weights,
            kinds=tuple(pair for pair in self.kinds if pair[0] != name),
        )

    def renamed(self, old: str, new: str) -> "ModelSpec":
        def rename(name: str) -> str:
            return new if name == old else name

        validation = self.validation
        if validation.table is not None and new not in validation.table:
            columns = (replace(c, name=rename(c.name)) for c in validation.table.columns)
            validation = replace(validation, table=Table(tuple(columns)))
        return replace(
            self,
            target=self.target and rename(self.target),
            inputs=tuple(replace(item, name=rename(item.name)) for item in self.inputs),
            interactions=tuple((rename(a), rename(b)) for a, b in self.interactions),
            weights=self.weights and rename(self.weights),
            validation=validation,
            selected=tuple(map(rename, self.selected)),
            kinds=tuple((rename(name), kind) for name, kind in self.kinds),
        )
