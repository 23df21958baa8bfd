"""The window: start-up, idling, growth, frames, edits and stalls."""

import gc
import os
import tempfile
import time
from functools import partial
from itertools import cycle
from pathlib import Path

import pyqtgraph as pg
from PySide6.QtCore import Qt
from PySide6.QtTest import QTest

from core.parallel import one_blas_thread
from core.project.sources.samples import SAMPLES
from tests.benchmarks.bench import Bench
from tests.benchmarks.common import duration, faster, line, python, shape, table, under, within
from tests.benchmarks.stalls import Tour, tables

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


def measure(rows):
    with tempfile.TemporaryDirectory() as folder, one_blas_thread():
        os.environ["SPRINGLINE_HOME"] = folder
        yield from start_up()
        bench = Bench()
        # First, so that memory left over from the large tables does not blur the count.
        yield from at_rest(bench)
        yield from frames(bench, rows)
        yield from stalls(bench, rows, Path(folder))
        bench.close()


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
    tour = Tour(bench, folder, patience=0.5)
    for size, subject in tables(rows).items():
        timings = tour.through(*subject)
        worst = max(timings, key=lambda each: each.stall)
        work = f"Longest stall in {len(timings)} actions, {size}: {worst.action}"
        yield under(work, worst.stall, 0.1)
    longest = max(each.stall for each in tour.looks())
    yield under("Longest stall on a change of theme or zoom, with every tab opened", longest, 0.1)


def at_rest(bench):
    bench.open(SAMPLES[0].open())
    bench.wait(1)
    used = time.process_time()
    bench.wait(3)
    share = (time.process_time() - used) / 3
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

    seconds = float(os.environ.get("SOAK_SECONDS", 15))
    before, after = use(5), use(seconds)
    work = f"Growth of memory in {duration(seconds)} of non-stop editing and training"
    yield line(work, f"{after - before:.1f} MB", target="none", met=after - before < 5)
