"""Set up what is missing and check style, types and layers: python3 scripts/lint.py"""

import subprocess
import sys
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parents[1]))

from scripts.environment import ROOT, prepare, program, say

CHECKS = (("ruff", "check", "."), ("ruff", "format", "--check", "."), ("mypy",), ("lint-imports",))

if __name__ == "__main__":
    # mypy also checks uses of optional libraries, which are in the test group.
    prepare("test", "lint")
    failed = False
    for name, *arguments in CHECKS:
        say(" ".join([name, *arguments]))
        failed |= subprocess.call([program(name), *arguments], cwd=ROOT) != 0
    sys.exit(failed)
