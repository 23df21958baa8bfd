"""Set up what is missing and start Springline: python3 scripts/run.py [FILE] [options]"""

import sys
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parents[1]))

from scripts.environment import ROOT, exec_command, install_system, prepare

from gui.app.system_libraries import missing_libraries, screen_platform

if __name__ == "__main__":
    python = prepare()
    # Failure is not fatal: `fit` needs none of these, and the window reports any that are missing.
    install_system(missing_libraries([screen_platform()]).values())
    exec_command(python, ROOT / "main.py", *sys.argv[1:])
