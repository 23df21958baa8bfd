"""The undo stack. A step holds only what the next swap needs: the opposite edit and old fields."""

from collections.abc import Callable
from functools import partial
from typing import Any

from PySide6.QtGui import QUndoCommand, QUndoStack

from core.data.edits import Edit, Prepared
from core.data.table import Table
from gui.app.worker import Worker

# An edit of the table, and values for other fields of the document.
Swap = tuple[Edit | None, dict[str, Any]]
# Up to this many cells, a table is copied in a few milliseconds.
_QUICK_CELLS = 2_000_000
_CHANNEL = "undo"


class _Step(QUndoCommand):
    def __init__(self, label: str, back: Swap, swap: Callable[[Swap], Swap]) -> None:
        super().__init__(label.replace("&", "&&"))
        self.edit, self._fields = back
        self._swap, self._already_done = swap, True

    def redo(self) -> None:
        if self._already_done:
            self._already_done = False
        else:
            self.undo()

    def undo(self) -> None:
        self.edit, self._fields = self._swap((self.edit, self._fields))


class UndoStack(QUndoStack):
    def __init__(
        self, worker: Worker, table: Callable[[], Table], swap: Callable[[Swap], Swap]
    ) -> None:
        """`swap` makes a change to the document, and returns what takes it back."""
        super().__init__(worker)
        self._worker, self._table, self._swap = worker, table, swap

    def record(self, label: str, back: Swap) -> None:
        """Note a change that has been made."""
        self.push(_Step(label, back, self._swap))

    def go_back(self) -> None:
        self._go_through(self.index() - 1, self.undo)

    def go_forward(self) -> None:
        self._go_through(self.index(), self.redo)

    def _go_through(self, index: int, go: Callable[[], None]) -> None:
        """The step's edit of a large table is worked out on the worker first."""
        step, table, start = self.command(index), self._table(), self.index()
        is_large = table.row_count * len(table.columns) > _QUICK_CELLS
        if not (is_large and isinstance(step, _Step) and step.edit):
            go()
            return

        def done(outcome: tuple[Table, Edit]) -> None:
            if self._table() is table and self.index() == start:
                step.edit = Prepared(outcome)
                go()

        if not self._worker.is_busy(_CHANNEL):
            self._worker.submit(_CHANNEL, partial(step.edit.apply, table), done, task="Editing")
