"""The target's menu. Its submenus reach any model of one or two inputs with one more click."""

from functools import partial

from core.model.losses import LOSSES
from gui.views.model.editor import ModelEditor
from gui.views.model.input_menus import CATEGORY
from gui.widgets.menus import LiveMenu


def fill_target_menu(editor: ModelEditor, menu: LiveMenu) -> None:
    spec = editor.spec
    if target := spec.target:
        is_number = not (editor.is_category(target) or LOSSES[spec.loss].is_binary)
        menu.entry(
            f"Logarithm: ln({target})",
            partial(editor.change, "Change logarithm", log_target=not spec.log_target),
            "Fit the target's natural logarithm, so that the inputs' effects multiply instead of "
            "adding.",
            checked=spec.log_target,
            enabled=is_number or spec.log_target,
        )
        if editor.can_retype(target):
            is_category = editor.is_category(target)
            menu.entry(
                CATEGORY,
                partial(editor.set_category, target, not is_category),
                "For numbers that are codes: predict the probability of one of them.",
                checked=is_category,
            )
    menu.caption("Predict")

    def add(name: str) -> None:
        fill = partial(_fill_first_input, editor, name)
        action = menu.submenu(name, fill, partial(editor.set_target, name))
        font = menu.font()
        font.setBold(name == target)
        action.setFont(font)

    menu.listing(editor.session.table.names, add)


def fill_level_menu(editor: ModelEditor, menu: LiveMenu) -> None:
    """The level whose probability a logistic model gives."""
    menu.caption("Predict the probability of")
    chosen = predicted_level(editor)

    def add(level: str) -> None:
        run = partial(editor.change, "Change predicted level", positive=level)
        menu.entry(level, run, checked=level == chosen)

    menu.listing(target_levels(editor), add)


def target_levels(editor: ModelEditor) -> tuple[str, ...]:
    """They come with the fit, since finding those of a long column takes too long here."""
    snapshot = editor.session.snapshot
    return snapshot.target_levels if snapshot.document.spec.target == editor.spec.target else ()


def predicted_level(editor: ModelEditor) -> str | None:
    levels, positive = target_levels(editor), editor.spec.positive
    return levels[-1] if positive is None and len(levels) == 2 else positive


def _fill_first_input(editor: ModelEditor, target: str, menu: LiveMenu) -> None:
    def add(name: str) -> None:
        run = partial(editor.set_model, target, name)
        if len(others) > 1:
            menu.submenu(name, partial(_fill_second_input, editor, target, name), run)
        else:
            menu.entry(name, run)

    others = [name for name in editor.session.table.names if name != target]
    menu.caption("using only")
    menu.listing(others, add)


def _fill_second_input(editor: ModelEditor, target: str, first: str, menu: LiveMenu) -> None:
    def add(name: str) -> None:
        run = partial(editor.set_model, target, first, name)
        menu.entry(name, run)
        if editor.is_category(name) and not editor.is_category(first):
            tip = "Each level gets its own slope as well as its own intercept."
            menu.entry(f"{name}, a slope for each level", partial(run, interact=True), tip)

    menu.caption("and")
    menu.listing([name for name in editor.session.table.names if name not in (target, first)], add)
