"""The undo stack. An edit's command stores only the inverse edit and the old field values."""

from collections.abc import Callable
from functools import partial
from typing import Any

from PySide6.QtGui import QUndoCommand, QUndoStack

from core.data.edits import Edit, Prepared
from core.data.table import Table
from gui.app.worker import Worker

# A table edit, and values for other fields of the document.
Swap = tuple[Edit | None, dict[str, Any]]
# Up to this many cells, a table is copied in a few milliseconds.
_QUICK_CELLS = 2_000_000
_CHANNEL = "undo"


class _Command(QUndoCommand):
    def __init__(self, label: str, inverse: Swap, swap: Callable[[Swap], Swap]) -> None:
        super().__init__(label.replace("&", "&&"))
        self.edit, self._fields = inverse
        self._swap, self._already_applied = swap, True

    def redo(self) -> None:
        if self._already_applied:
            self._already_applied = False
        else:
            self.undo()

    def undo(self) -> None:
        self.edit, self._fields = self._swap((self.edit, self._fields))


class UndoStack(QUndoStack):
    def __init__(
        self, worker: Worker, table: Callable[[], Table], swap: Callable[[Swap], Swap]
    ) -> None:
        """`swap` applies a change to the document and returns its inverse."""
        super().__init__(worker)
        self._worker, self._table, self._swap = worker, table, swap

    def record(self, label: str, inverse: Swap, swap: Callable[[Swap], Swap] | None = None) -> None:
        """Push a command for a change that has already been applied. It may have its own `swap`."""
        self.push(_Command(label, inverse, swap or self._swap))

    def clear(self) -> None:
        """Qt leaves a stack that is already empty marked as unsaved."""
        super().clear()
        self.setClean()

    def request_undo(self) -> None:
        self._run_command(self.index() - 1, self.undo)

    def request_redo(self) -> None:
        self._run_command(self.index(), self.redo)

    def _run_command(self, index: int, run: Callable[[], None]) -> None:
        """Undo or redo. For a large table, the edit is first computed on the worker."""
        command, table, start = self.command(index), self._table(), self.index()
        is_large = table.row_count * len(table.columns) > _QUICK_CELLS
        if not (is_large and isinstance(command, _Command) and command.edit):
            run()
            return

        def done(outcome: tuple[Table, Edit]) -> None:
            if self._table() is table and self.index() == start:
                command.edit = Prepared(outcome)
                run()

        if not self._worker.is_busy(_CHANNEL):
            self._worker.submit(_CHANNEL, partial(command.edit.apply, table), done, task="Editing")
