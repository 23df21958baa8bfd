"""Edits of the table. Those of a large table are computed on the worker."""

from collections.abc import Callable
from dataclasses import replace

from core.data.edits import Prepared
from core.model.design.derived import with_current_formulas
from core.project.document import Document
from core.project.editing.changes import Change
from gui.app.session import EDIT_CHANNEL, Session

# Up to this many cells, work takes a few milliseconds and a thread would only add delay.
QUICK_CELLS = 20_000
# Copying a cell is this much faster than parsing one; a column's overhead equals this many rows.
COPY_SPEEDUP, _ROWS_PER_COLUMN = 25, 1000


def submit_change(
    session: Session,
    prepare: Callable[[Document], Change],
    apply: Callable[[Change], object] | None = None,
    *,
    size: int = 0,
) -> None:
    """Compute a change and pass it to `apply`, which is `session.apply` by default.

    `size` is the number of cells that `prepare` parses.
    """
    if session.worker.is_busy(EDIT_CHANNEL):
        session.announced.emit("The last change is still in progress.")
        return
    before = session.document

    def job() -> Change:
        change = prepare(before)
        if change.edit is None:
            return change
        table, undo = change.edit.apply(before.table)
        table = with_current_formulas(table, change.fields.get("spec", before.spec))
        return replace(change, edit=Prepared((table, undo)))

    def done(change: Change) -> None:
        now = session.document
        if now.table is not before.table or (change.fields and now.spec != before.spec):
            session.announced.emit(
                f"{change.label} was cancelled, because the table changed while it was running."
            )
        else:
            (apply or session.apply)(change)

    size += (before.table.row_count + _ROWS_PER_COLUMN) * len(before.table.columns) // COPY_SPEEDUP
    session.worker.submit(EDIT_CHANNEL, job, done, task="Editing", quick=size <= QUICK_CELLS)
