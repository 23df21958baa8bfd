"""Timing, made-up tables and the lines of the report."""

import subprocess
import sys
import time
from pathlib import Path

import numpy as np
import pandas as pd

ROOT = Path(__file__).resolve().parents[2]


def timed(work, repeats=3):
    """The shortest time in seconds, and the last answer."""
    times = []
    for _ in range(repeats):
        # Idle BLAS threads spin for a while after a call, which would tax whoever comes next.
        time.sleep(0.15)
        start = time.perf_counter()
        answer = work()
        times.append(time.perf_counter() - start)
    return min(times), answer


def python(*words, **options):
    command = [sys.executable, *map(str, words)]
    return subprocess.run(
        command, capture_output=True, text=True, check=True, cwd=ROOT, **options
    ).stdout


def table(rows, inputs, correlation=0.0, seed=0):
    random = np.random.default_rng(seed)
    x = random.standard_normal((rows, inputs)) * np.sqrt(1 - correlation)
    x += np.sqrt(correlation) * random.standard_normal((rows, 1))
    y = 3 + x @ random.normal(size=inputs) + random.standard_normal(rows)
    return pd.DataFrame(x).add_prefix("x").assign(y=y)


def shape(rows, inputs):
    return f"{rows:,} × {inputs:,}"


def duration(seconds):
    for unit, size in (("s", 1), ("ms", 1e-3), ("µs", 1e-6), ("ns", 1e-9)):
        if seconds >= size:
            return f"{seconds / size:.3g} {unit}"
    return "0 s"


def line(work, ours, beside="", ratio="", target="", met=None):
    verdict = {None: "", True: "yes", False: "**no**"}[None if met is None else bool(met)]
    return f"| {work} | {ours} | {beside} | {ratio} | {target} | {verdict} |"


def faster(work, ours, peer, theirs, target=None):
    """A line for work that should be `target` times as fast as a peer's."""
    ratio = theirs / ours
    goal = (f"{target:g}×", ratio >= target) if target else ()
    return line(
        work, duration(ours), f"{peer}, {duration(theirs)}", f"{ratio:,.1f}× as fast", *goal
    )


def within(work, ours, reference, theirs, target):
    """A line for work that may take `target` times as long as a reference."""
    ratio = ours / theirs
    beside = f"{reference}, {duration(theirs)}"
    return line(
        work,
        duration(ours),
        beside,
        f"{ratio:.2f}× the time",
        f"within {target:g}×",
        ratio <= target,
    )


def under(work, ours, limit):
    return line(work, duration(ours), target=f"under {duration(limit)}", met=ours <= limit)
