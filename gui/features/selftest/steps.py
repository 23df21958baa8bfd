"""What the self-test does. A feature that brings a library or a resource adds a step to STEPS."""

import pkgutil
from dataclasses import replace
from importlib import import_module
from typing import Any

import numpy as np
from PySide6.QtWidgets import QTextBrowser

from core.data.table import Column, Table
from core.data.writing import write_table
from core.model.losses import LOSSES
from core.project.document import Document
from core.project.sources.generator import Recipe, generate
from core.project.sources.lessons import LESSONS, BundledLesson
from core.project.sources.samples import SAMPLES, Sample
from core.project.storage.project_file import save_project
from core.solvers import compiler
from core.solvers.settings import SOLVERS, Settings
from gui.app.tabs import TABS
from gui.app.view_keys import SPEED
from gui.features.selftest import exports
from gui.features.selftest.trial import Step, Trial, expect
from gui.views.fit.line import LinePlot
from gui.views.fit.surface import SurfacePlot


def show_window(trial: Trial) -> None:
    trial.open(SAMPLES[0].open())
    trial.look_at(trial.window, "window")


def import_everything(_trial: Trial) -> None:
    """Much is imported on first use, so a missing module would otherwise fail only then."""
    for name in ("core", "gui"):
        for module in pkgutil.walk_packages(import_module(name).__path__, f"{name}."):
            import_module(module.name)


def open_samples(trial: Trial) -> None:
    bundled: tuple[Sample | BundledLesson, ...] = (*SAMPLES, *LESSONS)
    for sample in bundled:
        trial.open(sample.open())
        expect(trial.session.table.row_count, f"{sample.title} is empty.")


def open_files(trial: Trial) -> None:
    data = _made_up(inputs=2)
    *inputs, target = data.table.columns
    table = Table((*inputs, Column.of_numbers("Coût", target.values)))
    for suffix in (".csv", ".xlsx"):
        path = trial.folder / f"my data{suffix}"
        write_table(table, path, separator=";", decimal=",", encoding="cp1252")
        trial.open(path)
        expect("Coût" in trial.session.table, f"{path.name} was misread.")
        _expect_best_fit(trial, data)


def open_an_spss_file(trial: Trial) -> None:
    """It is read in a process of its own, which a bundle starts differently."""
    import pandas as pd
    import pyreadstat

    data, path = _made_up(inputs=2), trial.folder / "survey.sav"
    columns = {f"v{place}": column.values for place, column in enumerate(data.table.columns)}
    pyreadstat.write_sav(pd.DataFrame(columns), str(path))
    trial.open(path)
    _expect_best_fit(trial, data)


def train_with_every_solver(trial: Trial) -> None:
    data = _made_up(inputs=2)
    for solver in SOLVERS:
        _train(trial, data, solver=solver)


def train_compiled(trial: Trial) -> None:
    _train(trial, _made_up(inputs=2, rows=20_000), solver="sgd", epochs=30)
    expect(bool(compiler.LOOPS), "The long run did not use the compiled loop.")


def fit_a_wide_table(trial: Trial) -> None:
    """Threads and SciPy's iterative routines come in only at this size."""
    _train(trial, _made_up(inputs=450, rows=1500))
    found = trial.result.collinearity
    expect(found and found.condition >= 1, "The condition number is missing.")


def fit_with_every_loss(trial: Trial) -> None:
    data = _made_up(inputs=2)
    *inputs, target = data.table.columns
    # Alternating classes cannot be separated.
    classes = Column.of_numbers(target.name, np.resize([0.0, 1.0], len(target.values)))
    for key, loss in LOSSES.items():
        table = Table((*inputs, classes if loss.is_binary else target))
        for lasso in (0.0, 0.01):
            spec = replace(data.spec, loss=key, lasso=lasso)
            trial.open(replace(data, table=table, spec=spec))
            objective, best = trial.result.problem.objective, trial.result.solution.shifted
            nearby = best + 1e-3 * np.vstack([np.eye(len(best)), -np.eye(len(best))])
            is_least = objective.value(nearby).min() >= objective.value(best)
            expect(is_least, f"The fit with {loss.name} is not at its minimum.")


def draw_line_and_surface(trial: Trial) -> None:
    for inputs, name, kind in ((1, "line", LinePlot), (2, "surface", SurfacePlot)):
        trial.open(_made_up(inputs))
        trial.look_at(trial.shown(kind), name)


def visit_every_tab(trial: Trial) -> None:
    data = _made_up(inputs=2)
    for solver in ("qr", "batch"):
        _train(trial, data, solver=solver)
        for name in TABS:
            trial.look_at(trial.window.show_tab(name), f"{name}-{solver}")


def use_every_theme(trial: Trial) -> None:
    trial.open(SAMPLES[0].open())
    for theme in ("light", "dark", "contrast"):
        trial.context.look.set(theme)
        trial.look_at(trial.window, theme)


def read_the_guide(trial: Trial) -> None:
    trial.context.commands["guide"].trigger()
    page = trial.shown(QTextBrowser)
    expect(page.toPlainText().strip(), "The guide is empty.")
    trial.look_at(page, "guide")


def save_and_reopen(trial: Trial) -> None:
    _train(trial, _made_up(inputs=2), solver="minibatch", seed=7)
    saved, path = trial.result, trial.folder / "my project.springline"
    save_project(trial.session.document, path)
    trial.open(Document())
    trial.open(path)
    same = np.array_equal(trial.result.coefficients, saved.coefficients)
    expect(same and trial.result.steps == saved.steps, "The project came back changed.")


STEPS: dict[str, Step] = {
    "window": show_window,
    "modules": import_everything,
    "samples": open_samples,
    "files": open_files,
    "spss": open_an_spss_file,
    "solvers": train_with_every_solver,
    "compiler": train_compiled,
    "wide": fit_a_wide_table,
    "losses": fit_with_every_loss,
    "surface": draw_line_and_surface,
    "tabs": visit_every_tab,
    "themes": use_every_theme,
    "guide": read_the_guide,
    "project": save_and_reopen,
    "pictures": exports.export_pictures,
    "animation": exports.export_run,
    "reports": exports.export_reports,
    "script": exports.export_script,
}


def _made_up(inputs: int, rows: int = 60) -> Document:
    return generate(Recipe(rows=rows, inputs=inputs))


def _train(trial: Trial, data: Document, **settings: Any) -> None:
    trial.open(replace(data, settings=Settings(**settings), view={SPEED: 0.0}))
    if trial.session.document.settings.descends:
        trial.context.player.play()
        trial.settle()
    _expect_best_fit(trial, data)


def _expect_best_fit(trial: Trial, data: Document) -> None:
    """The current fit must be within 1% of NumPy's least squares."""
    *inputs, target = (column.values for column in data.table.columns)
    design = np.column_stack([np.ones(len(target)), *inputs])
    best = np.linalg.lstsq(design, target)[1][0]
    found = np.sum((design @ trial.result.coefficients - target) ** 2)
    expect(found <= 1.01 * best, f"{trial.result.solver} left an error of {found}, not {best}.")
