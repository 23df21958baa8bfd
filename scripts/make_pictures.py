"""Take the manual's screenshots: python -m scripts.make_pictures"""

import os
import tempfile
from pathlib import Path

from PySide6.QtWidgets import QApplication, QWidget

from core.project.sources.samples import SAMPLES
from gui.app.application import make_application
from gui.app.window import MainWindow
from gui.features.course.start_page import StartPage
from gui.features.presentation.stage import Stage

FOLDER = Path(__file__).resolve().parents[1] / "docs" / "pictures"


def draw(window: MainWindow) -> None:
    session, player = window.session, window.context.player

    def keep(widget: QWidget, name: str, size: tuple[int, int] = (1280, 720)) -> None:
        widget.showNormal()
        widget.resize(*size)
        QApplication.processEvents()
        while session.worker.is_busy():
            QApplication.processEvents()
        QApplication.processEvents()
        widget.grab().save(str(FOLDER / f"{name}.png"))

    session.open(SAMPLES[0].open())
    player.restart(solver="batch")
    player.seek(10)
    keep(window, "window")

    keep(StartPage(window, window.look), "course", (960, 668))

    session.open(SAMPLES[2].open())
    player.restart(solver="batch")
    player.seek(14)
    window.look.set("dark")
    keep(Stage(window.context, window), "presentation")


def main() -> None:
    os.environ.setdefault("QT_QPA_PLATFORM", "offscreen")
    FOLDER.mkdir(exist_ok=True)
    with tempfile.TemporaryDirectory() as home:
        os.environ["SPRINGLINE_HOME"] = home
        make_application()
        window = MainWindow()
        window.look.set("light")
        draw(window)
        window.close()


if __name__ == "__main__":
    main()
