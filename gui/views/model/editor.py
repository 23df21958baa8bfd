"""The changes that the model bar makes. Each is one undo step."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from typing import Any

from core.data.cells import parse_column
from core.data.table import Column, Kind
from core.model.design.roles import retargeted, usable_inputs, with_supported_degree
from core.model.design.seasons import Season
from core.model.design.spec import PENALTIES, Input, ModelSpec
from core.present.parameters import first_strength
from core.project.document import Document
from core.project.editing.changes import Change, retype_column
from core.project.editing.model_columns import add_season, weight_by_uncertainty
from core.wording import listed
from gui.app.editing import submit_change
from gui.app.session import Session
from gui.app.view_keys import EXPLORE_TAB, FIT_TAB, TAB

# The first cells of a text column show whether it holds numbers.
_FIRST_CELLS = 50
_QUICK_TERMS = 100


class ModelEditor:
    def __init__(self, session: Session) -> None:
        self.session = session
        # Set from the choice of a target until the bar has seen whether it needs a level.
        self.has_new_target = False

    @property
    def spec(self) -> ModelSpec:
        return self.session.document.spec

    def is_category(self, name: str) -> bool:
        return self.session.table[name].kind is Kind.TEXT

    @property
    def numeric_inputs(self) -> list[str]:
        return [name for name in self.spec.features if not self.is_category(name)]

    def change(self, label: str, gesture: object = None, **fields: Any) -> None:
        self._apply(label, replace(self.spec, **fields), gesture)

    def set_target(self, name: str) -> None:
        self._apply("Change target", self._with_target(name))

    def set_model(self, target: str, *inputs: str, interact: bool = False) -> None:
        """Predict `target` from these inputs alone. Those already in use keep their shape."""
        shaped = {item.name: item for item in self.spec.inputs}
        spec = self._with_target(target)
        spec = replace(
            spec,
            inputs=tuple(shaped.get(name, Input(name)) for name in inputs),
            interactions=((inputs[0], inputs[1]),) if interact else (),
            weights=None if spec.weights in inputs else spec.weights,
        )
        self._apply("Change model", spec)
        if self.session.view(TAB, "") == EXPLORE_TAB:
            self.session.set_view(TAB, FIT_TAB)

    def add_inputs(self, *names: str) -> None:
        self._apply("Add input" + "s" * (len(names) > 1), self._with_inputs(names))

    def add_usable_inputs(self, names: Sequence[str]) -> None:
        """Add those of `names` that could help to predict, and say which could not."""

        def prepare(document: Document) -> Change:
            usable = usable_inputs(document.table, document.spec, names)
            spec = replace(document.spec, inputs=(*document.spec.inputs, *map(Input, usable)))
            left_out = listed(sorted({*names} - {*usable}, key=names.index), 6)
            remark = f"Not added: {left_out}." * (len(usable) < len(names))
            return Change("Add inputs", fields={"spec": spec}, remark=remark)

        def apply(change: Change) -> None:
            self._apply(change.label, change.fields["spec"])
            if change.remark:
                self.session.announced.emit(change.remark)

        submit_change(self.session, prepare, apply)

    def remove_inputs(self, *names: str) -> None:
        spec, gone = self.spec, set(names)
        self.change(
            "Remove input" + "s" * (len(names) > 1),
            inputs=tuple(item for item in spec.inputs if item.name not in gone),
            interactions=tuple(pair for pair in spec.interactions if gone.isdisjoint(pair)),
        )

    def keep_only(self, name: str) -> None:
        self.remove_inputs(*(other for other in self.spec.features if other != name))

    def reshape(self, label: str, names: Iterable[str], **fields: Any) -> None:
        """Set the degree, logarithm or baseline of these inputs."""
        chosen = set(names)
        inputs = (replace(i, **fields) if i.name in chosen else i for i in self.spec.inputs)
        self.change(label, inputs=tuple(inputs))

    def set_degree(self, names: Sequence[str], degree: int) -> None:
        """Of several inputs, each gets no higher a degree than its distinct values support."""
        if len(names) == 1:
            self.reshape("Change degree", names, degree=degree)
        else:
            self._apply(
                "Change degree", with_supported_degree(self.session.table, self.spec, degree)
            )

    def interacts(self, name: str, other: str) -> bool:
        return {name, other} in map(set, self.spec.interactions)

    def set_interactions(self, name: str, others: Iterable[str], wanted: bool) -> None:
        """Add or remove the interactions of `name` with `others`, making it an input if need be."""
        spec, pairs = self._with_inputs([name]), [(other, name) for other in others]
        changed = [set(pair) for pair in pairs]
        kept = [pair for pair in spec.interactions if set(pair) not in changed]
        spec = replace(spec, interactions=(*kept, *pairs * wanted))
        self._apply("Add interaction" if wanted else "Remove interaction", spec)

    def set_weights(self, name: str | None) -> None:
        self._apply("Change row weights", replace(self.spec.without(name or ""), weights=name))

    def set_loss(self, key: str) -> None:
        if key != self.spec.loss:
            # A δ that was fixed for Huber loss goes with it.
            self._apply("Change loss", replace(self.spec.with_loss(key), huber_delta=None))

    def set_penalty(self, name: str | None) -> None:
        """Use this penalty alone, at its present strength if it has one."""
        before, problem = self.session.document, self.session.snapshot.problem

        def strengths() -> dict[str, float]:
            found = dict.fromkeys(PENALTIES, 0.0)
            if name:
                found[name] = getattr(before.spec, name) or first_strength(problem, name)
            return found

        def done(found: dict[str, Any]) -> None:
            if self.session.table is before.table:
                self.change("Change penalty", **found)

        quick = problem is None or len(problem.terms) <= _QUICK_TERMS
        self.session.worker.submit("model.penalty", strengths, done, task="Fitting", quick=quick)

    def can_retype(self, name: str) -> bool:
        """Whether the column holds numbers, as such or as the names of levels."""
        column = self.session.table[name]
        return not self.session.is_read_only and _holds_numbers(column)

    def set_category(self, name: str, as_category: bool) -> None:
        kind = Kind.TEXT if as_category else Kind.NUMBER
        self._edit_table(retype_column, self.session.table.names.index(name), kind)

    def add_season(self, date: str, season: Season) -> None:
        self._edit_table(add_season, date, season)

    def weight_by_uncertainty(self, name: str) -> None:
        self._edit_table(weight_by_uncertainty, name)

    def _edit_table(self, make: Callable[..., Change], *arguments: object) -> None:
        """`make` gets the document first. It runs on the worker if the table is long."""
        rows = self.session.table.row_count
        submit_change(self.session, lambda document: make(document, *arguments), size=rows)

    def _with_target(self, name: str) -> ModelSpec:
        self.has_new_target = name != self.spec.target
        return retargeted(self.session.table, self.spec, name)

    def _with_inputs(self, names: Iterable[str]) -> ModelSpec:
        spec, used = self.spec, set(self.spec.features)
        new = tuple(Input(name) for name in names if name not in used)
        weights = None if Input(spec.weights or "") in new else spec.weights
        return replace(spec, inputs=(*spec.inputs, *new), weights=weights)

    def _apply(self, label: str, spec: ModelSpec, gesture: object = None) -> None:
        if spec != self.spec:
            self.session.edit(label, spec=spec, gesture=gesture)


def _holds_numbers(column: Column) -> bool:
    if column.kind is not Kind.TEXT:
        return column.kind is Kind.NUMBER
    cells = [column.text_at(row) for row in range(min(len(column), _FIRST_CELLS))]
    return parse_column("", cells).kind is Kind.NUMBER
