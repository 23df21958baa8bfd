"""The options that a user gave, and what they do to a document."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any, TypeVar

from core.data.formulas.columns import with_formulas
from core.data.formulas.sources import source_columns
from core.data.table import Column, Kind, NameIndex, Table, level_order
from core.errors import FitError
from core.model.design.profile import ProfiledTable
from core.model.design.roles import choose_roles, with_supported_degree
from core.model.design.seasons import SEASONS, suitable_season
from core.model.design.spec import PENALTIES, HoldOut, ModelSpec, Validation
from core.project.document import Document
from core.project.editing.model_columns import add_season, weight_by_uncertainty, with_change
from core.project.options import OPTIONS, VALIDATION_OPTIONS, checked
from core.project.options.value_types import CROSS_VALIDATE, Columns
from core.solvers.settings import Settings
from core.wording import quoted

Owner = TypeVar("Owner", Settings, ModelSpec)


class Choices:
    """Checked values of `OPTIONS`. One that is absent or None stays as the document has it."""

    def __init__(
        self, target: str | None = None, features: Sequence[str] | None = None, **options: Any
    ) -> None:
        self._given = checked({"target": target, "features": features, **options}, Columns())
        self._open = [name for name in PENALTIES if self._given.get(name) == CROSS_VALIDATE]
        if len(self._open) > 1:
            raise FitError(
                "Cross-validation chooses one λ at a time. Give a number for the ridge penalty "
                "or the lasso penalty, or use only one of them."
            )
        self._given |= dict.fromkeys(self._open, 0.0)
        if "uncertainty" in self._given:
            if "weights" in self._given:
                raise FitError("Give row weights or an uncertainty column, not both.")
            # It holds this role, and so no other, until its weights take its place.
            self._given["weights"] = self._given["uncertainty"]

    @property
    def formulas(self) -> Mapping[str, str]:
        return dict(self._given.get("derive", {}))

    @property
    def changes_fit(self) -> bool:
        return bool(self._given)

    def applied_to(self, document: Document) -> Document:
        """It reads no rows, so a λ that is to be cross-validated is 0 until `tuned`."""
        settings = self._with_fields(document.settings)
        old_target, document = document.spec.target, self._with_roles(self._derived(document))
        document = self._with_seasons(document)
        spec = self._with_loss(document.spec, document.table, old_target)
        spec = self._with_terms(self._with_fields(spec), document.table)
        if validation := self._validation(settings.seed):
            spec = replace(spec, validation=validation)
        return self._with_uncertainty(replace(document, spec=spec, settings=settings))

    def tuned(self, document: Document) -> Document:
        """Choose a λ that was given as "cv". `document` must be complete, with all its rows."""
        if not self._open:
            return document
        from core.model.selection.penalty_path import penalty_path
        from core.project.editing.questions import open_questions, require_answers
        from core.streaming.problem import problem_of

        require_answers(open_questions(document))
        spec = document.spec
        seed = self._given.get("seed", spec.validation.seed)
        path = penalty_path(problem_of(document.table, spec), self._open[0], seed)
        return replace(document, spec=path.applied_to(spec, path.best))

    def _derived(self, document: Document) -> Document:
        if not self.formulas:
            return document
        old, new = (
            document.spec,
            replace(document, table=with_formulas(document.table, self.formulas)),
        )
        has_default_roles = old.target is not None and old == choose_roles(document.table)[0]
        return new.with_default_roles() if has_default_roles else new

    def _with_seasons(self, document: Document) -> Document:
        for key in self._given.get("season", ()):
            table, spec = document.table, document.spec
            names = (*source_columns(table, spec.features), *table.names)
            dates = [n for n in names if table[n].kind is Kind.DATE and n != spec.target]
            if not dates:
                raise FitError("A season needs a column of dates, and there is none.")
            if key not in SEASONS and isinstance(table, ProfiledTable):
                raise FitError("With a large file or several, name the season: --season month.")
            season = SEASONS.get(key) or suitable_season(table[dates[0]])
            document = with_change(document, add_season(document, dates[0], season))
        return document

    def _with_uncertainty(self, document: Document) -> Document:
        spec = document.spec
        if "uncertainty" not in self._given or not (spec.weights and spec.target):
            return document
        return with_change(document, weight_by_uncertainty(document, spec.weights))

    def _with_fields(self, old: Owner) -> Owner:
        options = [OPTIONS[name] for name in self._given if OPTIONS[name].owner is type(old)]
        new = replace(old, **{option.name: self._given[option.name] for option in options})
        for option in options:
            if option.requires and not option.applies_to(new):
                name, value = option.requires
                raise FitError(
                    f"The {option.label} applies only with the {OPTIONS[name].label} "
                    f"{quoted(value)}. Choose that, or leave the {option.label} out."
                )
        return new

    def _with_loss(self, spec: ModelSpec, table: Table, old_target: str | None) -> ModelSpec:
        if "loss" in self._given:
            return spec.with_loss(self._given["loss"])
        if "positive" in self._given:
            return spec.with_loss("logistic")
        return spec if spec.target == old_target else spec.with_suitable_loss(table)

    def _with_roles(self, document: Document) -> Document:
        old = document.spec
        target, features, weights = map(self._given.get, ("target", "features", "weights"))
        wants_classes = self._given.get("loss") == "logistic" or "positive" in self._given
        keeps_roles = old.target is not None and (target, features, weights) == (None, None, None)
        if keeps_roles and not (wants_classes and old == choose_roles(document.table)[0]):
            return document
        # Roles that a user chose and saved are kept, unless an option replaces them.
        if target is None and old.target is not None and old != choose_roles(document.table)[0]:
            target = old.target
            features = old.features if features is None else features
        new, notes = choose_roles(
            document.table, target, features, weights or old.weights, wants_classes=wants_classes
        )
        return replace(document, spec=with_roles(old, new), role_notes=notes)

    def _with_terms(self, spec: ModelSpec, table: Table) -> ModelSpec:
        def changed(name: str, text: bool, purpose: str, **changes: Any) -> ModelSpec:
            column = table.find(name)
            item = next((item for item in spec.inputs if item.name == column.name), None)
            if item is None or (column.kind is Kind.TEXT) != text:
                kind = "categorical" if text else "numeric"
                raise FitError(f"{quoted(name)} is not a {kind} input, so it has no {purpose}.")
            return spec.with_input(replace(item, **changes))

        given = self._given
        if "degree" in given:
            spec = with_supported_degree(table, spec, given["degree"])
        for name in given.get("log", ()):
            if table.find(name).name == spec.target:
                spec = replace(spec, log_target=True)
            else:
                spec = changed(name, False, "logarithm", log=True)
        for name, level in given.get("baselines", {}).items():
            baseline = _matching_level(level, table.find(name))
            spec = changed(name, True, "baseline", baseline=baseline)
        if "positive" in given and spec.target:
            spec = replace(spec, positive=_matching_level(given["positive"], table[spec.target]))
        if "interactions" in given:
            pairs = ((table.find(a).name, table.find(b).name) for a, b in given["interactions"])
            spec = replace(spec, interactions=tuple(pairs))
        return spec

    def _validation(self, seed: int) -> Validation | None:
        given = self._given
        if sum(option.name in given for option in VALIDATION_OPTIONS) > 1:
            raise FitError("Choose one way to hold rows out: a fraction, the last rows or a file.")
        if "validation_table" in given:
            return Validation(HoldOut.FILE, table=given["validation_table"])
        if "validation_last" in given:
            return Validation(HoldOut.LAST, given["validation_last"])
        if "validation" in given:
            return Validation(HoldOut.RANDOM, given["validation"], int(seed))
        return None


def _matching_level(given: str, column: Column) -> str:
    """The one level that matches in any letter case, or as a number ("2" for "2.0")."""
    if column.kind is not Kind.TEXT:
        # A column of booleans is read as 0 and 1.
        return {"true": "1", "false": "0"}.get(given.lower(), given)
    levels = column.categories[1]
    value = level_order(given)[0]
    places = NameIndex(levels).places(given) or [
        place for place, level in enumerate(levels) if level_order(level)[0] == value < math.inf
    ]
    return levels[places[0]] if len(places) == 1 else given


def with_roles(spec: ModelSpec, roles: ModelSpec) -> ModelSpec:
    """`spec` on the columns of `roles`. Inputs that it already had keep their transformations."""
    shaped = {item.name: item for item in spec.inputs}
    if roles.target != spec.target:
        spec = replace(spec, log_target=False, positive=None, selected=())
    return replace(
        spec,
        target=roles.target,
        inputs=tuple(shaped.get(item.name, item) for item in roles.inputs),
        weights=roles.weights,
        interactions=tuple(pair for pair in spec.interactions if {*pair} <= {*roles.features}),
    )
