"""Install from a built wheel and from a git URL, and test each: python3 scripts/check_install.py"""

import sys
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parents[1]))

from scripts.elsewhere import Elsewhere, elsewhere, require_resources
from scripts.environment import (
    ROOT,
    Word,
    create_venv,
    install,
    prepare,
    program,
    require_programs,
    run_step,
    say,
)


def check(place: Elsewhere, name: str, source: Word) -> None:
    say(f"Installing from {source}")
    venv = place.folder / name
    create_venv(venv)
    install(program("python", venv), "--quiet", source)
    require_resources(next(venv.glob("**/site-packages")))
    say(place.run(program("springline", venv), "selftest"))


if __name__ == "__main__":
    python = prepare("wheel")
    require_programs(git="git")
    with elsewhere() as place:
        # The wheel is built from a source distribution, which checks that too.
        run_step(python, "-m", "build", "--quiet", "--no-isolation", "--outdir", place.folder, ROOT)
        check(place, "wheel", next(place.folder.glob("*.whl")))
        check(place, "git", f"git+{ROOT.as_uri()}")
