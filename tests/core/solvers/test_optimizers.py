"""The contract that every optimizer meets, with every loss."""

import importlib.util
import json
import os
import runpy
import subprocess
import sys
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import core
from core.data.frames import table_from_frame
from core.data.writing import write_table
from core.export.script import LIBRARIES, script_rows, script_source, why_not
from core.model.design.roles import choose_roles
from core.model.design.spec import Input, ModelSpec
from core.model.losses import LOSSES
from core.model.problem import Problem
from core.present.coach import Verdict, advise
from core.present.runs import limit_text, run_label
from core.present.working import work_out
from core.present.working.latex import as_latex
from core.present.working.typeset import HtmlWriter
from core.solvers import compiler, stepper
from core.solvers.descent import Run
from core.solvers.optimizers import OPTIMIZERS
from core.solvers.settings import Settings

HAS_KERAS = importlib.util.find_spec("keras") and os.environ.get("KERAS_BACKEND")
every_rule = pytest.mark.parametrize("rule", OPTIMIZERS)
every_loss = pytest.mark.parametrize("loss", LOSSES)
every_solver = pytest.mark.parametrize("solver", ["batch", "minibatch", "sgd"])


def with_outliers(rows=60, intercept=5):
    a, b, noise = np.random.default_rng(0).normal(size=(3, rows))
    noise[::12] += 15
    return pd.DataFrame({"a": a, "b": a + b, "y": intercept + 2 * a - 3 * b + noise})


def problem_of(loss="squared", lasso=0.0, **shape):
    data = with_outliers(**shape)
    if LOSSES[loss].is_binary:
        noisy = data["y"] + np.random.default_rng(1).normal(scale=6, size=len(data))
        data["y"] = (noisy > noisy.quantile(0.4)).astype(float)
    table = table_from_frame(data)
    spec = ModelSpec("y", (Input("a"), Input("b")), loss=loss, lasso=lasso)
    return Problem.of(table, spec)


@every_rule
@every_loss
@every_solver
@pytest.mark.parametrize("intercept", [5, 3000])
def test_a_default_run_reaches_the_minimum(rule, loss, solver, intercept):
    problem = problem_of(loss, intercept=intercept)
    end = Run(problem, Settings(solver, rule=rule)).finish()
    assert advise(end).verdict is Verdict.CONVERGED
    assert end.result.coefficients == pytest.approx(problem.minimum.coef, abs=0.25)
    assert end.history.loss[-1] <= 1.0011 * problem.objective.best_loss


@every_rule
@every_loss
@pytest.mark.parametrize("lasso", [0, 0.05])
def test_compiled_and_interpreted_runs_give_the_same_bits(rule, loss, lasso, monkeypatch):
    def ending(work):
        monkeypatch.setattr(stepper, "_INTERPRETED_WORK", work)
        monkeypatch.setattr(compiler, "LOOPS", {})
        end = Run(problem_of(loss, lasso), Settings("minibatch", epochs=100, rule=rule)).finish()
        assert bool(compiler.LOOPS) == (work == 0)
        return end.state.tolist()

    assert ending(0) == ending(10**12)


@pytest.mark.filterwarnings("ignore")
@every_rule
@every_loss
@every_solver
@pytest.mark.parametrize("rate", [None, 0.01])
def test_every_exported_script_takes_the_same_steps(tmp_path, rule, loss, solver, rate):
    end = Run(problem_of(loss), Settings(solver, rate, epochs=4, rule=rule)).finish()
    write_table(script_rows(end.plan.problem.design), tmp_path / "rows.csv")
    offered = [key for key in LIBRARIES if not why_not(key, end.result, end.plan)]
    assert "numpy" in offered
    for library in offered:
        source = script_source(library, end.result, end.plan, "rows.csv")
        if library == "keras" and not HAS_KERAS:
            assert OPTIMIZERS[rule].keras_code in source
            compile(source, "script.py", "exec")
            continue
        (tmp_path / "script.py").write_text(source, "utf-8")
        found = runpy.run_path(str(tmp_path / "script.py"))["w"]
        tolerance = 1e-4 if library == "keras" else 1e-9
        assert found == pytest.approx(end.result.coefficients, rel=tolerance, abs=tolerance)


@every_rule
@every_loss
def test_a_step_is_worked_out_and_labelled(rule, loss):
    state = Run(problem_of(loss), Settings("minibatch", rule=rule)).at(3)
    page = work_out(state.plan.problem, state.result, state)
    latex = as_latex(page, derivations=True)
    assert latex.isascii()
    assert "$" not in latex
    assert "data:image/svg+xml" in HtmlWriter(width=470).page(page, derivations=True)
    optimizer = OPTIMIZERS[rule]
    assert state.state.shape == (optimizer.state_size, 3)
    assert optimizer.is_plain or optimizer.name in run_label(state.plan)
    assert limit_text(state.plan)


@every_rule
def test_a_stable_limit_is_exact_on_all_rows(rule):
    problem = problem_of()
    limit = Run(problem, Settings("batch", rule=rule)).plan.stable_limit
    assert (limit is None) == OPTIMIZERS[rule].is_adaptive
    for share, status in [(0.99, "converged"), (1.01, "diverged")] * (limit is not None):
        run = Run(problem, Settings("batch", share * limit, rule=rule))
        assert run.finish().result.status == status


def test_an_unknown_rule_is_refused():
    with pytest.raises(core.SpringlineError, match="nadam"):
        Settings("sgd", rule="nadam")


def test_rmsprop_matches_keras():
    """From keras.optimizers.RMSprop(0.01, rho=0.99, epsilon=1e-16) in Keras 3.16."""
    data = pd.DataFrame({"Floor": range(5), "Price": [0.4, 0.7, 1.1, 1.4, 1.65]})
    table = table_from_frame(data)
    settings = Settings("sgd", 0.01, epochs=3, shuffle=False, scale=False, rule="rmsprop")
    end = Run(Problem.of(table, choose_roles(table)[0]), settings).finish()
    assert end.weights == pytest.approx([0.3622965, 0.3267138], abs=1e-5)


@every_rule
@pytest.mark.parametrize(("solver", "size"), [("sgd", 1), ("minibatch", 3), ("batch", 7)])
def test_logistic_descent_matches_keras_step_for_step(rule, solver, size):
    keras = json.loads(Path(__file__).with_name("keras_logistic.json").read_text())
    data = pd.DataFrame(keras["inputs"], columns=["a", "b"]).assign(y=keras["target"])
    spec = ModelSpec("y", (Input("a"), Input("b")), loss="logistic")
    settings = Settings(solver, 0.25, 3, size, shuffle=False, scale=False, rule=rule)
    end = Run(Problem.of(table_from_frame(data), spec), settings).finish()
    # Keras computes in single precision, and adds Adam's ε before the correction.
    assert end.history.weights[1:] == pytest.approx(
        np.array(keras["runs"][f"{rule} {size}"]), abs=2e-5
    )


def test_a_changed_optimizer_or_loss_is_not_run_from_the_disk_cache(tmp_path):
    source = """
import numpy as np
from core.solvers.compiler import compiled
SHARE = {}
def update(state, gradient, rate, step):
    state[0, 0] -= SHARE * rate * gradient[0]
def step_size(state, j, rate, step):
    return rate
def psi(z, y, weight, parameter):
    return {} * (z - y)
"""
    script = """
from edited import *
loop, ends, zero = compiled(update, step_size, psi), np.zeros((1, 1, 1)), np.zeros(1)
loop(np.ones((1, 2)), np.arange(1), 0, 1, 1, 0.0, zero, zero, 1.0, 1.0, ends[0], 0, np.ones(1, int),
     ends, np.zeros(1))
print(ends.item(), len(loop.stats.cache_hits))
"""
    paths = os.pathsep.join([str(tmp_path), str(Path(core.__file__).parents[1])])
    env = os.environ | {"NUMBA_CACHE_DIR": str(tmp_path), "PYTHONPATH": paths}

    def run(*numbers):
        (tmp_path / "edited.py").write_text(source.format(*numbers))
        command = [sys.executable, "-B", "-c", script]
        return subprocess.check_output(command, env=env, text=True).split()

    assert run(1, 1) == ["1.0", "0"]
    assert run(2, 1) == ["2.0", "0"]
    assert run(1, 3) == ["3.0", "0"]
    assert run(1, 1) == ["1.0", "1"]
