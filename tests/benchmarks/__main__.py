"""Times Springline beside its peers in one run: python -m tests.benchmarks [PART ...]"""

import argparse
import compileall
import os
import platform
from importlib import import_module

from tests.benchmarks.common import ROOT

PARTS = (
    "fitting",
    "losses",
    "penalties",
    "describing",
    "outliers",
    "residual_tests",
    "formulas",
    "bootstrap",
    "files",
    "window",
    "memory",
    "streaming",
)

parser = argparse.ArgumentParser("python -m tests.benchmarks", description=__doc__)
parser.add_argument("parts", nargs="*", metavar="PART", help=f"any of {', '.join(PARTS)}")
parser.add_argument("--rows", type=int, default=1_000_000, help="the size of the large tables")
args = parser.parse_args()
if unknown := set(args.parts) - set(PARTS):
    parser.error(f"no such part: {', '.join(unknown)}")

# An installed copy has bytecode. Without it, each timed process would compile the source.
for package in ("core", "gui"):
    compileall.compile_dir(ROOT / package, quiet=1)

print(f"{platform.platform()}, {os.cpu_count()} cores, Python {platform.python_version()}\n")
print("| Work | Springline | Beside | Ratio | Target | Met |\n|---|---|---|---|---|---|")
for part in args.parts or PARTS:
    for line in import_module(f"tests.benchmarks.{part}").measure(args.rows):
        print(line, flush=True)
