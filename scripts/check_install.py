"""Install from a built wheel and from a git URL, and test each: python3 scripts/check_install.py

The first gets the newest libraries, and the second the lowest that pyproject.toml allows.
"""

import sys
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parents[1]))

from scripts.clean_environment import CleanEnvironment, clean_environment, require_resources
from scripts.environment import (
    ROOT,
    Argument,
    create_venv,
    install,
    lowest_versions,
    prepare,
    program,
    require_programs,
    run_step,
    say,
)


def check(sandbox: CleanEnvironment, name: str, source: Argument, *pins: str) -> None:
    say(f"Installing from {source}" + f", with {' '.join(pins)}" * bool(pins))
    venv = sandbox.folder / name
    create_venv(venv)
    install(program("python", venv), "--quiet", source, *pins)
    require_resources(next(venv.glob("**/site-packages")))
    say(sandbox.run(program("springline", venv), "selftest"))


if __name__ == "__main__":
    python = prepare("wheel")
    require_programs(git="git")
    with clean_environment() as sandbox:
        # The wheel is built from a source distribution, which checks that too.
        run_step(
            python, "-m", "build", "--quiet", "--no-isolation", "--outdir", sandbox.folder, ROOT
        )
        check(sandbox, "wheel", next(sandbox.folder.glob("*.whl")))
        # The lowest versions have no wheels for much later Pythons.
        pins = lowest_versions() if sys.version_info < (3, 13) else []
        check(sandbox, "git", f"git+{ROOT.as_uri()}", *pins)
