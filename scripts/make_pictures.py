"""Redraw the manual's pictures: python -m scripts.make_pictures"""

import os
import tempfile
import time
from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any

from PIL import Image
from PySide6.QtWidgets import QApplication, QWidget

from core.present.asked import CALIBRATION_MODE, MODE, PERIODS_MODE
from core.present.asked import SAMPLES as READINGS
from core.project.choices import Choices
from core.project.sources.lessons import TRACKS
from core.project.sources.opening import open_document
from core.project.sources.samples import SAMPLES, with_finished_descent
from gui.app.application import make_application
from gui.app.window import MainWindow
from gui.features.course.start_page import StartPage
from gui.features.export.animation import AnimationOptions, frames_of, gif_of
from gui.features.export.report_dialog import ReportDialog
from gui.features.presentation.stage import Stage

DOCS = Path(__file__).resolve().parents[1] / "docs"
SIZE = (1120, 680)
HOMES = {"features": ["Area", "Age", "Region"]}
GROUPS = {"features": ["Area", "Region"], "interactions": [("Area", "Region")]}

# For each picture: the example file, the options of `core.fit`, and the window's view keys.
EXAMPLES: dict[str, tuple[str, Mapping[str, Any], Mapping[str, Any]]] = {
    "first-fit": ("plants.csv", {}, {}),
    "first-descent": ("plants.csv", {"solver": "batch"}, {}),
    "messy-file": ("kiosk.csv", {}, {}),
    "explore": ("homes.csv", {}, {"tab": "explore"}),
    "groups": ("homes.csv", GROUPS, {}),
    "results": ("homes.csv", HOMES, {"tab": "results"}),
    "checks": ("homes.csv", {"features": ["Area"]}, {"tab": "checks"}),
    "inputs": ("homes.csv", {}, {"tab": "validate", "validate.section": "inputs"}),
    "classes": ("loans.csv", {"target": "Late"}, {}),
    "threshold": (
        "loans.csv",
        {"target": "Late"},
        {"tab": "validate", "validate.section": "classes"},
    ),
    "forecast": ("sales.csv", {"season": True}, {"tab": "predict", MODE: PERIODS_MODE}),
    "calibration": (
        "standards.csv",
        {},
        {
            "tab": "predict",
            MODE: CALIBRATION_MODE,
            READINGS: "River: 0.51 0.53 0.50\nWell: 0.27",
        },
    ),
}


class Photographer:
    def __init__(self, window: MainWindow) -> None:
        self.window, self.session, self.player = window, window.session, window.context.player

    def settle(self) -> None:
        # Some views start their work after a short delay, so one idle moment is not enough.
        for _ in range(10):
            time.sleep(0.04)
            QApplication.processEvents()
            while self.session.worker.is_busy():
                QApplication.processEvents()

    def save(self, widget: QWidget, name: str, size: tuple[int, int] = SIZE) -> None:
        widget.showNormal()
        widget.resize(*size)
        self.settle()
        path = DOCS / "pictures" / f"{name}.png"
        widget.grab().save(str(path))
        with Image.open(path) as picture:
            picture.convert("RGB").save(path, optimize=True)
        if widget is not self.window:
            widget.close()

    def open(self, file: str, options: Mapping[str, Any], view: Mapping[str, Any]) -> None:
        document = open_document(DOCS / "examples" / file, choose=Choices(**options).applied_to)
        step = 0 if document.settings.solver == "qr" else 6
        self.session.open(replace(document, step=step, view=dict(view)))

    def draw_examples(self) -> None:
        for name, example in EXAMPLES.items():
            self.open(*example)
            self.save(self.window, name)
        self.open("standards.csv", {}, {"report.title": "Nitrate standards"})
        self.settle()
        self.save(ReportDialog(self.window.context, self.window), "report", (980, 720))

    def draw_animation(self) -> None:
        self.session.open(with_finished_descent(SAMPLES[0].open()))
        self.settle()
        options = AnimationOptions(seconds=4, with_landscape=True)
        path = DOCS / "pictures" / "descent.gif"
        self.session.worker.submit(
            "animation",
            frames_of(self.window.context, options),
            lambda frames: path.write_bytes(gif_of(frames, options)),
        )
        self.settle()

    def draw_teaching(self) -> None:
        self.save(StartPage(self.window, self.window.look), "course", (960, 668))
        self.session.open(TRACKS[0].lessons[0].open())
        self.save(self.window, "lesson")
        self.session.open(SAMPLES[2].open())
        self.player.restart(solver="batch")
        self.player.seek(14)
        self.window.look.set("dark")
        self.save(Stage(self.window.context, self.window), "presentation", (1280, 720))


def main() -> None:
    os.environ.setdefault("QT_QPA_PLATFORM", "offscreen")
    with tempfile.TemporaryDirectory() as home:
        os.environ["SPRINGLINE_HOME"] = home
        make_application()
        window = MainWindow()
        window.look.set("light")
        photographer = Photographer(window)
        photographer.draw_examples()
        photographer.draw_animation()
        photographer.draw_teaching()
        window.close()


if __name__ == "__main__":
    main()
