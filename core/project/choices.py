"""The options of the command line and of `core.fit`, and what they do to a document."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any, TypeVar

from core.data.table import Column, Kind, NameIndex, Table, level_order
from core.errors import FitError
from core.model.design.roles import choose_roles
from core.model.design.spec import HoldOut, ModelSpec, Validation
from core.model.losses import loss_of
from core.project.document import Document
from core.solvers.settings import Settings
from core.wording import quoted

Part = TypeVar("Part", Settings, ModelSpec)
_SETTINGS = ("solver", "learning_rate", "epochs", "batch_size", "seed", "shuffle", "scale", "rule")
_SPEC = ("intercept", "loss", "huber_delta", "ridge", "robust_errors")


@dataclass(frozen=True)
class Choices:
    """None leaves a choice as the document has it."""

    target: str | None = None
    features: Sequence[str] | None = None
    solver: str | None = None
    learning_rate: float | None = None
    epochs: int | None = None
    batch_size: int | None = None
    seed: int | None = None
    shuffle: bool | None = None
    scale: bool | None = None
    rule: str | None = None
    start: Sequence[float] | None = None
    intercept: bool | None = None
    degree: int | None = None
    # Inputs, or the target, to replace by their natural logarithm.
    log: Sequence[str] | None = None
    interactions: Sequence[Sequence[str]] | None = None
    baselines: Mapping[str, str] | None = None
    weights: str | None = None
    loss: str | None = None
    huber_delta: float | None = None
    ridge: float | None = None
    robust_errors: bool | None = None
    # The share of rows to hold out: drawn by `seed`, or the last ones.
    validation: float | None = None
    validation_last: float | None = None
    validation_table: Table | None = None

    def applied_to(self, document: Document) -> Document:
        settings = self._changed(document.settings, *_SETTINGS)
        if self.start is not None:
            settings = replace(settings, start=tuple(map(float, self.start)))
        document = self._with_roles(document)
        spec = self._changed(document.spec, *_SPEC)
        loss = loss_of(spec)
        if self.huber_delta is not None and f"{loss.key}_{loss.parameter_name}" != "huber_delta":
            raise FitError("A Huber δ needs Huber loss. Choose that loss, or leave the δ out.")
        spec = self._with_terms(spec, document.table)
        if validation := self._validation(settings.seed):
            spec = replace(spec, validation=validation)
        return replace(document, spec=spec, settings=settings)

    def _given(self, *names: str) -> dict[str, Any]:
        return {name: value for name in names if (value := getattr(self, name)) is not None}

    def _changed(self, old: Part, *names: str) -> Part:
        return replace(old, **given) if (given := self._given(*names)) else old

    def _with_roles(self, document: Document) -> Document:
        old = document.spec
        if old.target is not None and not self._given("target", "features", "weights"):
            return document
        # Roles that somebody chose and saved outlast an option that names other ones.
        saved = old.target is not None and old != choose_roles(document.table)[0]
        target = old.target if saved and self.target is None else self.target
        keeps_inputs = saved and self.target is None and self.features is None
        features = old.features if keeps_inputs else self.features
        new, notes = choose_roles(document.table, target, features, self.weights or old.weights)
        return replace(document, spec=with_roles(old, new), role_notes=notes)

    def _with_terms(self, spec: ModelSpec, table: Table) -> ModelSpec:
        def changed(name: str, text: bool, purpose: str, **changes: Any) -> ModelSpec:
            column = table.find(name)
            item = next((item for item in spec.inputs if item.name == column.name), None)
            if item is None or (column.kind is Kind.TEXT) != text:
                kind = "categorical" if text else "numeric"
                raise FitError(f"{quoted(name)} is not a {kind} input, so it has no {purpose}.")
            return spec.with_input(replace(item, **changes))

        if self.degree is not None:
            spec = spec.with_degree(self.degree)
        for name in self.log or ():
            if table.find(name).name == spec.target:
                spec = replace(spec, log_target=True)
            else:
                spec = changed(name, False, "logarithm", log=True)
        for name, level in (self.baselines or {}).items():
            spec = changed(name, True, "baseline", baseline=_level_meant(level, table.find(name)))
        if self.interactions is not None:
            pairs = ((table.find(a).name, table.find(b).name) for a, b in self.interactions)
            spec = replace(spec, interactions=tuple(pairs))
        return spec

    def _validation(self, seed: int) -> Validation | None:
        if len(self._given("validation", "validation_last", "validation_table")) > 1:
            raise FitError("Choose one way to hold rows out: a fraction, the last rows or a file.")
        if self.validation_table is not None:
            return Validation(HoldOut.FILE, table=self.validation_table)
        if self.validation_last is not None:
            return Validation(HoldOut.LAST, self.validation_last)
        if self.validation is not None:
            return Validation(HoldOut.RANDOM, self.validation, int(seed))
        return None


def _level_meant(given: str, column: Column) -> str:
    """Whatever its letter case, and "2" for "2.0", unless that is ambiguous."""
    levels = column.categories[1]
    value = level_order(given)[0]
    places = NameIndex(levels).places(given) or [
        place for place, level in enumerate(levels) if level_order(level)[0] == value < math.inf
    ]
    return levels[places[0]] if len(places) == 1 else given


def with_roles(spec: ModelSpec, roles: ModelSpec) -> ModelSpec:
    """`spec` on the columns of `roles`. Those that it already had keep their shape."""
    shaped = {item.name: item for item in spec.inputs}
    return replace(
        spec,
        target=roles.target,
        inputs=tuple(shaped.get(item.name, item) for item in roles.inputs),
        weights=roles.weights,
        log_target=spec.log_target and roles.target == spec.target,
        interactions=tuple(pair for pair in spec.interactions if {*pair} <= {*roles.features}),
    )
