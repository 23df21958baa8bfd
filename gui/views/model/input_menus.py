"""The menu of an input's chip, and that of "+ Input"."""

from collections.abc import Sequence
from functools import partial

from PySide6.QtGui import QAction

from core.data.table import Kind, level_order
from core.model.design.seasons import SEASONS, possible_seasons, season_of
from core.model.design.spec import MAX_DEGREE, Input
from gui.views.model.editor import ModelEditor
from gui.widgets.menus import LiveMenu

CATEGORY = "Treat as a category"
_DEGREES = {1: "Straight line", 2: "Degree 2: a parabola", 3: "Degree 3"}
_SLOPES = "Each level gets its own slope as well as its own intercept."


def fill_input_menu(editor: ModelEditor, name: str, menu: LiveMenu) -> None:
    item = next(item for item in editor.spec.inputs if item.name == name)
    is_category, numbers = editor.is_category(name), editor.numeric_inputs
    if not is_category:
        _fill_seasons(editor, name, menu)
        _fill_shape(editor, [item], menu)
    else:
        has_slopes = bool(numbers) and all(editor.interacts(name, other) for other in numbers)
        run = partial(editor.set_interactions, name, numbers, not has_slopes)
        menu.entry(
            "A slope for each level", run, _SLOPES, checked=has_slopes, enabled=bool(numbers)
        )
        tip = "The level that the others are compared with."
        menu.submenu("Baseline", partial(_fill_baselines, editor, item), tip=tip)
    menu.entry(
        CATEGORY,
        partial(editor.set_category, name, not is_category),
        "For numbers that are codes: each value gets a coefficient of its own.",
        checked=is_category,
        enabled=editor.can_retype(name),
    )
    has_others = len(editor.spec.inputs) > 1
    tip = "An interaction lets the effect of one input depend on another."
    fill = partial(_fill_interactions, editor, name)
    menu.submenu("Interaction with", fill, tip=tip).setEnabled(has_others)
    menu.addSeparator()
    menu.entry("Use only this input", partial(editor.keep_only, name), enabled=has_others)
    menu.entry("Remove", partial(editor.remove_inputs, name))


def fill_add_menu(editor: ModelEditor, ranking: QAction, menu: LiveMenu) -> None:
    """`ranking` is the command "Which inputs matter?"."""
    spec, table = editor.spec, editor.session.table
    names = [name for name in table.names if name != spec.target]
    used, numbers = set(spec.features), editor.numeric_inputs
    found = menu.matching(names)
    unused = [name for name in found if name not in used and name != spec.weights]
    if len(names) > 2:
        add_all = partial(editor.add_usable_inputs, unused)
        tip = "Add the numbers and categories, but not identifiers or mostly empty columns."
        menu.entry("Add all", add_all, tip, enabled=bool(unused), stays_open=True)
        remove = partial(editor.remove_inputs, *found)
        menu.entry("Remove all", remove, enabled=not used.isdisjoint(found), stays_open=True)
        menu.addAction(ranking)
    # Entries are disabled rather than left out, so that the list holds still as it is ticked.
    if categories := [name for name in names if editor.is_category(name)]:
        fill = partial(_fill_groups, editor, categories)
        menu.submenu("A line for each", fill, tip=_SLOPES).setEnabled(bool(numbers))
    if len(names) - len(categories) > 1:
        items = [item for item in spec.inputs if not editor.is_category(item.name)]
        fill_shape = partial(_fill_shape, editor, items)
        menu.submenu("All numeric inputs", fill_shape).setEnabled(len(items) > 1)
    menu.entry(
        "Intercept",
        partial(editor.change, "Change intercept", intercept=not spec.intercept),
        "A constant term. Without it, the fit passes through the origin.",
        checked=spec.intercept,
    )
    menu.caption("Inputs" if names else "The table has no other column")

    def add(name: str) -> None:
        run = partial(editor.remove_inputs if name in used else editor.add_inputs, name)
        menu.entry(name, run, checked=name in used, stays_open=True)

    menu.listing(names, add)


def _fill_seasons(editor: ModelEditor, name: str, menu: LiveMenu) -> None:
    table = editor.session.table
    possible = possible_seasons(table[name]) if table[name].kind is Kind.DATE else {}
    for key, why_not in possible.items():
        season = SEASONS[key]
        used = [
            other for other in editor.spec.features if season_of(table[other]) == (season, name)
        ]
        run = (
            partial(editor.remove_inputs, *used)
            if used
            else partial(editor.add_season, name, season)
        )
        if editor.session.is_read_only:
            why_not = "A season needs a new column, but this table is read-only."
        tip = why_not or f"Give each {key} its own offset above or below the trend."
        text = f"Season: {season.label.lower()}"
        menu.entry(text, run, tip, checked=bool(used), enabled=bool(used) or not why_not)
    if possible:
        menu.addSeparator()


def _fill_shape(editor: ModelEditor, items: Sequence[Input], menu: LiveMenu) -> None:
    names, degrees = [item.name for item in items], {item.degree for item in items}

    def add_degrees(offered: Sequence[int], menu: LiveMenu) -> None:
        for degree in offered:
            run = partial(editor.set_degree, names, degree)
            menu.entry(_DEGREES.get(degree, f"Degree {degree}"), run, checked=degrees == {degree})

    add_degrees(list(_DEGREES), menu)
    menu.submenu("Higher degree", partial(add_degrees, range(len(_DEGREES) + 1, MAX_DEGREE + 1)))
    menu.addSeparator()
    is_logged = all(item.log for item in items)
    menu.entry(
        f"Logarithm: ln({names[0]})" if len(names) == 1 else "Logarithms",
        partial(editor.reshape, "Change logarithm", names, log=not is_logged),
        "Replace the input with its natural logarithm.",
        checked=is_logged,
    )


def _fill_baselines(editor: ModelEditor, item: Input, menu: LiveMenu) -> None:
    """The levels come from the fit, since sorting those of an identifier can take seconds."""
    problem = editor.session.snapshot.problem
    fitted = problem.terms.levels.get(item.name, ()) if problem else ()

    def add(level: str | None) -> None:
        run = partial(editor.reshape, "Change baseline", [item.name], baseline=level)
        menu.entry(level or "The first level", run, checked=level == item.baseline)

    add(None)
    menu.listing(sorted(filter(None, {*fitted, item.baseline}), key=level_order), add)


def _fill_interactions(editor: ModelEditor, name: str, menu: LiveMenu) -> None:
    def add(other: str) -> None:
        has = editor.interacts(name, other)
        menu.entry(other, partial(editor.set_interactions, other, [name], not has), checked=has)

    menu.listing([other for other in editor.spec.features if other != name], add)


def _fill_groups(editor: ModelEditor, categories: Sequence[str], menu: LiveMenu) -> None:
    def add(name: str) -> None:
        menu.entry(name, partial(editor.set_interactions, name, editor.numeric_inputs, True))

    menu.listing(categories, add)
