"""The window: frames, edits, stalls, start-up, idling and growth.

It uses the screen if there is one, and Qt's offscreen platform otherwise.
"""

import gc
import os
import sys
import tempfile
import time
from functools import partial
from itertools import cycle
from pathlib import Path

import numpy as np

if sys.platform == "linux" and not (os.environ.get("DISPLAY") or os.environ.get("WAYLAND_DISPLAY")):
    os.environ["QT_QPA_PLATFORM"] = "offscreen"

import pyqtgraph as pg
from PySide6.QtCore import QEventLoop, Qt, QTimer
from PySide6.QtTest import QTest

from core.data.frames import table_from_frame
from core.parallel import one_blas_thread
from core.project.choices import Choices
from core.project.document import Document
from core.project.sources.samples import SAMPLES
from gui.app.application import make_application
from gui.app.window import MainWindow
from tests.benchmarks.common import (
    duration,
    faster,
    line,
    python,
    shape,
    table,
    under,
    within,
)
from tests.editing import set_values

# Both print the clock once the first picture is on screen, or the imports are done.
LIBRARIES = """
import PySide6.QtWidgets, pyqtgraph, pandas, os, time
print(time.time(), flush=True)
os._exit(0)
"""
START = """
import os, sys, time, main
from PySide6.QtWidgets import QApplication

def look():
    app = QApplication.instance()
    window = next(each for each in app.topLevelWidgets() if hasattr(each, "session"))
    while not (window.windowHandle().isExposed() and window.fit_view.content):
        app.processEvents()
    app.processEvents()
    print(time.time())
    began = time.perf_counter()
    window.context.commands["run"].trigger()
    while not ((state := window.session.snapshot.training_state) and state.step):
        app.processEvents()
    window.repaint()
    print(time.perf_counter() - began, flush=True)
    os._exit(0)

QApplication.exec = staticmethod(look)
main.main([])
"""


class Bench:
    def __init__(self):
        self.app = make_application()
        self.window = MainWindow()
        self.session, self.player = self.window.session, self.window.context.player
        self.window.resize(1280, 720)
        self.window.show()
        gc.freeze()

    def settle(self):
        self.app.processEvents()
        while self.session.worker.is_busy():
            self.app.processEvents(QEventLoop.WaitForMoreEvents)
        self.app.processEvents()

    def wait(self, seconds):
        loop = QEventLoop()
        QTimer.singleShot(round(1000 * seconds), loop.quit)
        loop.exec()

    def open(self, data, **options):
        document = data if isinstance(data, Document) else Document(table_from_frame(data))
        self.session.open(Choices(**options).applied_to(document))
        self.settle()
        self.wait(0.3)

    def median(self, act, repeats=25, settle=None):
        """From an action to the end of the painting that it causes."""
        times = []
        for index in range(repeats):
            start = time.perf_counter()
            act(index)
            (settle or self.settle)()
            times.append(time.perf_counter() - start)
        return float(np.median(times))

    def stall(self, act, linger=0.3):
        """The longest gap between two turns of the event loop."""
        ticks = [time.perf_counter()]
        timer = QTimer(interval=2, timerType=Qt.PreciseTimer)
        timer.timeout.connect(lambda: ticks.append(time.perf_counter()))
        timer.start()
        act()
        self.wait(linger)
        self.player.pause()
        self.settle()
        self.wait(0.1)
        timer.stop()
        return float(np.diff(ticks).max())

    def edit(self, index):
        target = self.session.document.spec.target
        self.session.edit("Edit", set_values(self.session.table, 3, {target: 20.0 + index % 7}))


def measure(rows):
    with tempfile.TemporaryDirectory() as folder, one_blas_thread():
        os.environ["SPRINGLINE_HOME"] = folder
        yield from start_up()
        bench = Bench()
        # First, so that memory left over from the large tables does not blur the count.
        yield from at_rest(bench)
        yield from frames(bench, rows)
        yield from stalls(bench, rows, Path(folder))
        bench.session.undo_stack.setClean()
        bench.window.close()


def start_up():
    def run(code):
        began = time.time()
        first, *rest = map(float, python("-c", code).split())
        return first - began, *rest

    theirs, ours = zip(*((run(LIBRARIES), run(START)) for _ in range(7)), strict=True)
    reference = "importing PySide6, pyqtgraph and pandas"
    yield within("Start to a fitted sample on screen", min(ours)[0], reference, min(theirs)[0], 1.4)
    yield under("First Run, to the first step drawn", max(wait for _, wait in ours), 0.3)


def frames(bench, rows):
    one = table(rows, 1)
    plain = pg.PlotWidget()
    plain.resize(620, 400)
    plain.addItem(pg.ScatterPlotItem(one.x0.to_numpy(), one.y.to_numpy(), size=3, pen=None))
    plain.show()
    theirs = bench.median(lambda index: plain.getViewBox().translateBy(x=0.01), 5)
    plain.close()
    against = partial(faster, peer="pyqtgraph scatter", theirs=theirs, target=20)

    def step(index):
        bench.player.seek(index + 1)

    for inputs, frame in ((1, one), (2, table(rows, 2)), (20, table(rows, 20))):
        bench.open(frame, solver="batch")
        yield against(f"A frame while training, {shape(rows, inputs)}", bench.median(step))
        plot = bench.window.fit_view.plot
        if inputs == 1:
            pan = bench.median(
                lambda _, box=plot.box: box.translateBy(x=0.01), settle=bench.app.processEvents
            )
            yield against(f"A frame while panning, {shape(rows, 1)}", pan)
        if inputs == 2:
            turn = bench.median(lambda _, plot=plot: QTest.keyClick(plot, Qt.Key_Left))
            yield against(f"A frame while rotating, {shape(rows, 2)}", turn)
    bench.open(frame)
    yield under(f"An edit to the redrawn fit, {shape(rows, 20)}", bench.median(bench.edit, 15), 0.1)
    bench.open(SAMPLES[0].open())
    yield under("An edit to the redrawn fit, sample", bench.median(bench.edit), 1 / 60)


def stalls(bench, rows, folder):
    window, session = bench.window, bench.session
    source, files = folder / "large.csv", window.context.files
    table(rows, 20).round(3).to_csv(source, index=False)
    session.undo_stack.setClean()

    def train(solver):
        bench.player.restart(solver=solver)
        bench.player.play()

    def save():
        session.path = folder / "large.springline"
        window.commands["save"].trigger()

    def sort():
        window.data_panel.editor.sort("x3")

    for doing, act, linger in (
        ("opening", partial(files.open_path, source), 0.3),
        ("training", partial(train, "sgd"), 3),
        ("sorting", sort, 0.3),
        ("saving", save, 0.3),
        ("editing and autosaving", partial(bench.edit, 0), 3 + rows / 90_000),
        ("showing checks", partial(window.show_tab, "checks"), 1),
    ):
        yield under(
            f"Longest stall while {doing}, {shape(rows, 20)}", bench.stall(act, linger), 0.1
        )
        bench.player.restart(solver="qr")
        bench.settle()
    window.show_tab("fit")


def at_rest(bench):
    bench.open(SAMPLES[0].open())
    bench.wait(1)
    used = time.process_time()
    bench.wait(5)
    share = (time.process_time() - used) / 5
    yield line("Processor use of an idle window", f"{share:.2%}", target="none", met=share < 0.002)

    def resident():
        gc.collect()
        return (
            int(Path("/proc/self/statm").read_text().split()[1]) * os.sysconf("SC_PAGE_SIZE") / 1e6
        )

    def use(seconds):
        solvers, end = cycle(("batch", "qr", "sgd", "minibatch")), time.monotonic() + seconds
        while time.monotonic() < end:
            bench.median(bench.edit, 5)
            for _ in range(5):
                bench.session.undo_stack.undo()
            bench.player.restart(solver=next(solvers))
            bench.median(lambda index: bench.player.seek(3 * index), 20)
        return resident()

    seconds = float(os.environ.get("SOAK_SECONDS", 30))
    before, after = use(10), use(seconds)
    work = f"Growth of memory in {duration(seconds)} of non-stop editing and training"
    yield line(work, f"{after - before:.1f} MB", target="none", met=after - before < 5)
