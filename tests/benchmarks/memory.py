"""Peak memory and time of the `fit` command as the file grows tenfold. Needs Linux."""

import tempfile
from functools import partial
from pathlib import Path

from tests.benchmarks.common import line, python, shape, table, timed, within
from tests.benchmarks.files import POLARS

FIT = "import sys, main; assert main.main(['fit', *sys.argv[1:]]) == 0"
# The `ru_maxrss` of a child process would include the memory of this one.
PRINT_PEAK = """
import pathlib, re
print(re.search(r"VmHWM:\\s*(\\d+)", pathlib.Path("/proc/self/status").read_text())[1])
"""


def peak_bytes(script, *words):
    return 1024 * int(python("-c", script + PRINT_PEAK, *words).split()[-1])


def write_repeated(path, frame, times):
    header, _, body = frame.to_csv(index=False).encode().partition(b"\n")
    with path.open("wb") as file:
        file.writelines([header + b"\n", *[body] * times])


def measure(rows):
    distinct = table(max(100, rows // 10), 9).round(4)
    with tempfile.TemporaryDirectory() as folder:
        small, large = Path(folder, "small.csv"), Path(folder, "large.csv")
        write_repeated(small, distinct, 10)
        write_repeated(large, distinct, 100)
        short, _ = timed(partial(peak_bytes, FIT, small, "--json"), 2)
        long, ours = timed(partial(peak_bytes, FIT, large, "--json"), 2)
        theirs = peak_bytes(POLARS, large)
    work = f"`fit` on a CSV of {shape(100 * len(distinct), 10)}, in memory"
    yield within(work, long, "a tenth of the rows", short, 10)
    beside = f"Polars and polars-ds, {theirs / 1e6:,.0f} MB"
    yield line("Its peak memory", f"{ours / 1e6:,.0f} MB", beside, f"{ours / theirs:.2f}× as much")
