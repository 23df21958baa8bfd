"""The Loss menu: all that decides what the fit minimises."""

from functools import partial

from core.data.table import Kind
from core.model.design.spec import PENALTIES, ModelSpec
from core.model.design.uncertainties import WEIGHTS_NAMES, uncertainty_behind
from core.model.losses import LOSSES
from core.present.parameters import PENALTY_MEANINGS
from gui.views.model.editor import ModelEditor
from gui.views.model.target_menu import target_levels
from gui.widgets.menus import LiveMenu

_NEEDS_CLASSES = "This loss needs a target that has two values or is a category."
_NEEDS_NUMBERS = "This loss needs a numeric target."


def loss_text(spec: ModelSpec) -> str:
    return " + ".join([LOSSES[spec.loss].label.removesuffix(" error"), *_penalties(spec)])


def _penalties(spec: ModelSpec) -> list[str]:
    return [name for name in PENALTIES if getattr(spec, name)]


def fill_loss_menu(editor: ModelEditor, menu: LiveMenu) -> None:
    spec = editor.spec
    is_category = spec.target is not None and editor.is_category(spec.target)
    has_classes = is_category or len(target_levels(editor)) == 2
    for key, loss in LOSSES.items():
        suits = has_classes if loss.is_binary else not is_category
        need = _NEEDS_CLASSES if loss.is_binary else _NEEDS_NUMBERS
        tip = loss.explanation if suits else need
        run = partial(editor.set_loss, key)
        menu.entry(loss.label, run, tip, checked=key == spec.loss, enabled=suits)
    menu.addSeparator()
    used = _penalties(spec)
    menu.entry("No penalty", partial(editor.set_penalty, None), checked=not used)
    for name, tip in PENALTY_MEANINGS.items():
        menu.entry(name.title(), partial(editor.set_penalty, name), tip, checked=name in used)
    menu.addSeparator()
    tip = "A column that says how much each row's error counts."
    menu.submenu("Row weights", partial(_fill_weights, editor), tip=tip)
    tip = "Weight each row by 1/σ², where a column gives the target's standard deviation σ."
    is_measured = spec.target is not None and not LOSSES[spec.loss].is_binary
    action = menu.submenu(
        "Weights from an uncertainty", partial(_fill_uncertainties, editor), tip=tip
    )
    action.setEnabled(is_measured and not editor.session.is_read_only)
    menu.entry(
        "Robust standard errors",
        partial(editor.change, "Change standard errors", robust_errors=not spec.robust_errors),
        "Standard errors that stay valid when the spread of the residuals is uneven.",
        checked=spec.robust_errors,
    )


def _fill_weights(editor: ModelEditor, menu: LiveMenu) -> None:
    spec = editor.spec

    def add(name: str | None) -> None:
        run = partial(editor.set_weights, name)
        menu.entry(name or "All equal", run, checked=name == spec.weights)

    add(None)
    menu.listing(_numbers(editor), add)


def _fill_uncertainties(editor: ModelEditor, menu: LiveMenu) -> None:
    spec, table = editor.spec, editor.session.table
    sigma, _ = uncertainty_behind(table, spec.weights, spec.target or "") or (None, False)

    def add(name: str) -> None:
        menu.entry(name, partial(editor.weight_by_uncertainty, name), checked=name == sigma)

    menu.caption("1/σ², where σ is")
    menu.listing([name for name in _numbers(editor) if not name.startswith(WEIGHTS_NAMES)], add)


def _numbers(editor: ModelEditor) -> list[str]:
    columns = editor.session.table.columns
    return [c.name for c in columns if c.kind is Kind.NUMBER and c.name != editor.spec.target]
