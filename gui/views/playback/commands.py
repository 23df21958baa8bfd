"""The commands that choose a solver and run it, for the menus, the bars and the stage."""

from functools import partial
from typing import Any

from PySide6.QtGui import QActionGroup

from core.solvers.settings import SOLVERS
from gui.app.commands import Menu
from gui.app.context import Context


def add_run_commands(context: Context) -> None:
    player, session = context.player, context.session
    add = partial(context.commands.add, menu=Menu.RUN)
    add("run", "&Run or pause", player.toggle, keys=("Ctrl+R",), tip="Run or pause the descent")
    add("step", "&Step", player.forward, keys=("Ctrl+.", "F8"), tip="Make one update")
    add("back", "&Back", player.back, keys=("Ctrl+,", "F7"), tip="Go back one step")
    add("reset", "R&eset", player.reset, keys=("Ctrl+Shift+R",), tip="Go back to step 0")
    add("finish", "To the e&nd", player.finish, keys=("Ctrl+E",), tip="Skip to where the run ends")
    add("pin", "&Pin this run", player.pin, group=1, tip="Keep this run on the plots, to compare")
    add(
        "race",
        "R&ace three solvers",
        player.race,
        group=1,
        tip="Race batch, mini-batch and stochastic descent",
    )
    add("unpin", "&Clear pinned runs", lambda: session.adjust(comparison_runs=()), group=1)
    add(
        "advice",
        "Apply the suggested &fix",
        player.follow_advice,
        group=2,
        tip="Make the change that the status line suggests, and run again",
    )
    tip = (
        "Start a descent that is easy to check: no scaling, rows in order and a round learning rate"
    )
    add("by_hand", "Descend by &hand", partial(_descend_by_hand, context), group=2, tip=tip)
    _add_solver_commands(context)

    def enable_what_applies() -> None:
        can_run = session.snapshot.problem is not None
        has_moved = player.training_state is not None and player.training_state.step > 0
        for keys, enabled in (
            (("run", "race", "rate_up", "rate_down", "by_hand"), can_run),
            (("advice",), bool(session.snapshot.advice and session.snapshot.advice.fix)),
            (("step", "finish"), can_run and not player.at_end),
            (("back", "pin"), has_moved),
            (("reset",), has_moved or player.furthest > 0),
            (("unpin",), bool(session.document.comparison_runs)),
        ):
            for key in keys:
                context.commands[key].setEnabled(enabled)

    player.changed.connect(enable_what_applies)


def _add_solver_commands(context: Context) -> None:
    """The solvers and their main settings, in the Model menu."""
    player, session = context.player, context.session
    add, group = partial(context.commands.add, menu=Menu.MODEL), QActionGroup(session)
    for key, solver in SOLVERS.items():
        choose = partial(player.choose_solver, key)
        action = add(f"solver.{key}", solver.label, choose, group=1, tip=solver.description)
        action.setCheckable(True)
        group.addAction(action)
    scale = add(
        "scale",
        "&Scale inputs",
        lambda: player.restart(scale=not session.document.settings.scale),
        group=2,
        tip="Give every input mean 0 and standard deviation 1 during descent",
    )
    scale.setCheckable(True)
    for key, text, factor, keys in (
        ("rate_up", "&Double the learning rate", 2.0, ("Ctrl+]",)),
        ("rate_down", "&Halve the learning rate", 0.5, ("Ctrl+[",)),
    ):
        add(key, text, partial(player.scale_rate, factor), group=2, keys=keys)
    add(
        "rate_auto",
        "&Automatic learning rate",
        partial(player.restart, learning_rate=None),
        group=2,
    )

    def tick_what_holds() -> None:
        settings, spec = session.document.settings, session.document.spec
        for key, solver in SOLVERS.items():
            action = context.commands[f"solver.{key}"]
            action.setText(solver.label_for(spec))
            action.setToolTip(solver.description_for(spec))
            action.setEnabled(solver.applies_to(spec))
            action.setChecked(key == settings.solver)
        scale.setChecked(settings.scale)

    session.document_changed.connect(tick_what_holds)


def _descend_by_hand(context: Context) -> None:
    from core.present.working.by_hand import by_hand

    session, problem = context.session, context.session.snapshot.problem
    if problem is None:
        return

    def start(changes: dict[str, Any]) -> None:
        if problem.design.table is session.table:
            context.player.restart(**changes)

    context.player.pause()
    job = partial(by_hand, problem, session.document.settings)
    session.worker.submit("by hand", job, start, task="Choosing a rate")
