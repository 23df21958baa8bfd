"""The model bar: dragging λ, and opening its menus."""

import os
import tempfile
from functools import partial

from core.parallel import one_blas_thread
from core.project.sources.samples import SAMPLES, with_finished_descent
from gui.widgets.menus import close_menus
from gui.widgets.sliders import LogSlider
from tests.benchmarks.common import shape, table, under
from tests.benchmarks.window import Bench


def measure(rows):
    with tempfile.TemporaryDirectory() as folder, one_blas_thread():
        os.environ["SPRINGLINE_HOME"] = folder
        bench = Bench()
        bar = bench.window.model_bar

        def slide(index):
            [slider] = (each for each in bar.findChildren(LogSlider) if each.isVisible())
            slider.setValue(slider.maximum() - 1 - index)

        def drag():
            for index in range(30):
                slide(index)
                bench.wait(0.016)

        def open_menu(button, _):
            button.showMenu()
            bench.app.processEvents()
            close_menus()

        bench.open(with_finished_descent(SAMPLES[0].open()))
        yield under("An edit on the first screen", bench.median(bench.edit), 1 / 60)
        for sample in (SAMPLES[0], *SAMPLES[3:5], SAMPLES[-1]):
            bench.open(sample.open(), lasso=0.1)
            yield under(f"A move of λ, {sample.title}", bench.median(slide), 1 / 60)
        frame = table(rows, 20)
        for options in ({"lasso": 0.1}, {"ridge": 0.1}):
            bench.open(frame, **options)
            bench.window.show_tab("fit")
            what = f"Longest stall while dragging {next(iter(options))} λ, {shape(rows, 20)}"
            yield under(what, bench.stall(drag), 0.1)
        bench.open(table(3000, 500))
        for button in (bar.target, bar.add):
            what = f"Opening the menu {button.accessibleName()}, 500 inputs"
            yield under(what, bench.median(partial(open_menu, button), 5), 0.1)
        bench.session.undo_stack.setClean()
        bench.window.close()
