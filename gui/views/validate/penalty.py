"""Choose λ from the coefficient paths and the cross-validated error."""

from dataclasses import replace

from core.model.design.spec import ModelSpec
from core.model.selection.fold_fits import TASK
from core.model.selection.penalty_path import PenaltyPath, penalty_path
from core.present.regularisation import (
    BEST_TIP,
    ONE_STANDARD_ERROR_TIP,
    band_tip,
    leading_terms,
    path_verdict,
    point_summary,
    strength_text,
)
from gui.app.context import Context
from gui.plotting.legend import Entry, Legend
from gui.views.validate.path_panel import PathPanel
from gui.views.validate.path_plots import (
    ErrorCurve,
    WeightPaths,
    band_colour,
    choice_markers,
    named_paths,
)
from gui.widgets.basics import ElidedLabel, button, column, described, label, row
from gui.widgets.buttons import segments

# The penalty whose paths were asked for, followed by those that the model had then.
PICKED = "validate.penalty"
_PENALTIES = {
    "Lasso": "Shrinks the coefficients, and sets those that help least to exactly zero.",
    "Ridge": "Shrinks all the coefficients, and shares the weight among correlated inputs.",
}
_KEYS = [name.lower() for name in _PENALTIES]


class PenaltyPanel(PathPanel[PenaltyPath]):
    view_keys = (*PathPanel.view_keys, PICKED)

    def __init__(self, context: Context) -> None:
        super().__init__(context, TASK)
        # The index of a λ of the path that was clicked, and is not in use yet.
        self._marked: int | None = None
        self._kinds = segments(self, _PENALTIES)
        self._kinds.idClicked.connect(self._pick)
        self.weights = WeightPaths(self.look, is_interactive=not context.bare)
        self.errors = ErrorCurve(self.look, is_interactive=not context.bare)
        for plot in (self.weights, self.errors):
            plot.strength_chosen.connect(self._mark)
        plots, self._legend = row((self.weights, 4), (self.errors, 3)), Legend(self.look)
        self._verdict = described(label(wrap=True), "Verdict")
        self._best = button("Use the best λ", lambda: self._use_advised(is_best=True))
        self._simpler = button(
            "Use the one-standard-error λ", lambda: self._use_advised(is_best=False)
        )
        self._hint = ElidedLabel(role="muted")
        self._use_marked = button("Use this λ", lambda: self._use(self._marked))
        if context.bare:
            self.body.setLayout(column((plots, 1), self._legend))
            self.arrange()
            return
        actions = row(self._best, self._simpler, None)
        self.body.setLayout(column((plots, 1), self._legend, self._verdict, actions, spacing=4))
        self.arrange(row(*self._kinds.buttons(), None, self._hint, self._use_marked, spacing=4))

    def refresh(self) -> None:
        problem, path = self.session.snapshot.problem, None
        name = self._shown_penalty()
        self._kinds.button(_KEYS.index(name)).setChecked(True)
        if problem is None:
            self.say(self.session.why_no_result)
        else:
            seed = (problem.spec.penalty_choice or problem.spec.validation).seed
            spec = replace(_without(problem.spec, name), robust_errors=False, selected=())
            key = problem.design.table, spec, name, seed
            path = self.ask(key, lambda: penalty_path(problem.with_spec(spec), name, seed))
        if not self.context.bare:
            self._hint.setVisible(path is not None)
        is_same = path is self.weights.path
        if path is not None:
            self._present(path)
        self._mark(self._marked if is_same else None)

    def _shown_penalty(self) -> str:
        """The one that was picked, until the model takes another."""
        used, picked = self._used_penalties(), self.session.view(PICKED, list[str]())
        is_valid = picked and picked[0] in _KEYS and picked[1:] == used
        return (picked if is_valid else used or _KEYS)[0]

    def _used_penalties(self) -> list[str]:
        return [name for name in _KEYS if getattr(self.session.document.spec, name)]

    def _pick(self, index: int) -> None:
        self.session.set_view(PICKED, [_KEYS[index], *self._used_penalties()])

    def _present(self, path: PenaltyPath) -> None:
        current = getattr(self.session.document.spec, path.penalty)
        named = self.weights.named
        if path is not self.weights.path:
            colours, model = len(self.look.theme.groups), self.session.snapshot.problem
            named = named_paths(path, leading_terms(path, colours), model, colours)
        self.weights.show_path(path, current, named)
        self.errors.show_path(path, current)
        self._verdict.setText(path_verdict(path))
        entries = []
        choices = (
            ("Best", self._best, path.best, BEST_TIP),
            ("One standard error", self._simpler, path.one_standard_error, ONE_STANDARD_ERROR_TIP),
        )
        for (name, use, index, tip), marker in zip(choices, choice_markers(self.look), strict=True):
            tip = f"{tip}\n{point_summary(path, index)}"
            entries.append(Entry(f"{name}: {strength_text(path.strengths[index])}", marker, tip))
            described(use, use.text(), tip)
            if path.strengths[index] == current and use.hasFocus():
                self.errors.setFocus()
            use.setEnabled(bool(path.strengths[index] != current))
        band = Entry("± 1 standard error", band_colour(self.look), band_tip(path))
        self._legend.set_entries([*entries, band])

    def _mark(self, index: int | None) -> None:
        path, strength, hint = self.weights.path, None, "Click a plot to look at another λ"
        if path is not None and index is not None:
            strength, hint = float(path.strengths[index]), point_summary(path, index)
        self._marked = index
        self._hint.setText(hint)
        for plot in (self.weights, self.errors):
            plot.mark(strength)
        if index is None and self._use_marked.hasFocus():
            self.errors.setFocus()
        self._use_marked.setVisible(index is not None)

    def _use(self, index: int | None) -> None:
        path, spec = self.work.value, self.session.document.spec
        self._mark(None)
        if path and index is not None and path.strengths[index] != getattr(spec, path.penalty):
            changed = path.applied_to(_without(spec, path.penalty), index)
            self.session.edit(f"Change {path.penalty} λ", spec=changed)
            self.invalidate()

    def _use_advised(self, *, is_best: bool) -> None:
        if path := self.work.value:
            self._use(path.best if is_best else path.one_standard_error)


def _without(spec: ModelSpec, name: str) -> ModelSpec:
    """A path takes the place of the model's penalty. Only an elastic net keeps its other λ."""
    if spec.ridge and spec.lasso:
        return replace(spec.with_strength(name, 0.0), penalty_choice=None)
    return spec.unpenalised
