"""Set up what is missing and test with no display: python3 scripts/test.py [pytest options]"""

import os
import sys
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parents[1]))

from scripts.environment import ROOT, exec_command, prepare, require_system

from gui.app.system_libraries import missing_libraries

if __name__ == "__main__":
    python = prepare("test")
    require_system(missing_libraries())
    os.environ["QT_QPA_PLATFORM"] = "offscreen"
    if os.name == "nt":
        # The offscreen platform does not find the Windows fonts by itself.
        os.environ.setdefault("QT_QPA_FONTDIR", str(Path(os.environ["SYSTEMROOT"], "Fonts")))
    os.chdir(ROOT)
    exec_command(python, "-m", "pytest", "--numprocesses=auto", "--maxprocesses=8", *sys.argv[1:])
