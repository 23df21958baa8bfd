"""Peak memory and time of reading and fitting as the table grows tenfold. Needs Linux."""

import tempfile
from functools import partial
from pathlib import Path

from tests.benchmarks.common import line, python, shape, table, timed, within

FIT = """
import re, sys, pathlib
from core.project.analysis import fit_document
from core.project.sources.opening import open_document
fit_document(open_document(pathlib.Path(sys.argv[1]))).to_dict()
print(re.search(r"VmHWM:\\s*(\\d+)", pathlib.Path("/proc/self/status").read_text())[1])
"""


def measure(rows):
    with tempfile.TemporaryDirectory() as folder:
        small, large = Path(folder, "small.csv"), Path(folder, "large.csv")
        table(rows, 9).round(4).to_csv(small, index=False)
        header, _, body = small.read_bytes().partition(b"\n")
        large.write_bytes(header + b"\n" + body * 10)
        short, _ = timed(partial(python, "-c", FIT, small), 2)
        long, kilobytes = timed(partial(python, "-c", FIT, large), 2)
    peak, numbers = int(kilobytes) * 1024, 10 * rows * 10 * 8
    work = f"Reading and fitting {shape(10 * rows, 10)} in memory"
    beside = f"the numbers, {numbers / 1e6:,.0f} MB"
    yield line(
        f"{work}: peak",
        f"{peak / 1e6:,.0f} MB",
        beside,
        f"{peak / numbers:.2f}×",
        "within 3×",
        peak <= 3 * numbers,
    )
    yield within(f"{work}: time", long, "a tenth of the rows", short, 10)
