"""Writes a finished export to a file in the background, or copies it to the clipboard."""

from collections.abc import Callable
from pathlib import Path

from PySide6.QtGui import QGuiApplication, QImage

from core.data.atomic import atomic_write
from gui.app.context import Context
from gui.features.export.drawing import Drawing


def write_bytes(path: Path, content: bytes) -> None:
    with atomic_write(path) as file:
        file.write(content)


def save(context: Context, path: Path, make: Callable[[], bytes]) -> None:
    context.files.saver.export(path, lambda: write_bytes(path, make()))


def copy(context: Context, drawing: Drawing, dpi: int, name: str) -> None:
    def set_clipboard(image: QImage) -> None:
        QGuiApplication.clipboard().setImage(image)
        context.session.announced.emit(f"Copied a picture: {name}. {drawing.remark}".strip())

    context.session.worker.submit("copy", lambda: drawing.image(dpi), set_clipboard, task="Copying")
