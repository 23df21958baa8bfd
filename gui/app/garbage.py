"""Keeps the cyclic garbage collector short, and on the GUI thread."""

import gc
import sys
from weakref import WeakSet

from PySide6.QtCore import QObject, QTimer

_INTERVAL_MILLISECONDS = 50
# Fewer new modules than this add little to a full collection.
_MANY_MODULES = 30
_active: WeakSet[QObject] = WeakSet()


class GuiThreadCollector(QObject):
    """While active, a timer takes over from Python's automatic collection, at the same thresholds.

    An automatic collection runs on whichever thread happens to allocate. On a worker thread it
    could destroy a Qt object that belongs to the GUI thread, which crashes.
    """

    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        self._timer = QTimer(self, interval=_INTERVAL_MILLISECONDS)
        self._timer.timeout.connect(_collect_if_due)

    def set_active(self, active: bool) -> None:
        if active and self not in _active:
            _active.add(self)
            gc.disable()
            self._timer.start()
        elif not active and self in _active:
            _active.remove(self)
            self._timer.stop()
            if not _active:
                gc.enable()


def exempt_imports() -> None:
    """Leave the objects so far, and later those of large imports, out of every collection.

    Scanning the objects of SciPy and the typesetter would stall each full collection.
    """
    gc.freeze()
    known = len(sys.modules)

    def freeze_if_imported(phase: str, info: dict[str, int]) -> None:
        nonlocal known
        # The young generations are empty now, so little garbage is frozen with the modules.
        if phase == "stop" and info["generation"] and len(sys.modules) > known + _MANY_MODULES:
            known = len(sys.modules)
            gc.freeze()

    gc.callbacks.append(freeze_if_imported)


def _collect_if_due() -> None:
    due = [count > limit for count, limit in zip(gc.get_count(), gc.get_threshold(), strict=True)]
    if due[0]:
        gc.collect(max(generation for generation, is_due in enumerate(due) if is_due))
