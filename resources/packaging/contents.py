"""What goes into the self-contained application, beyond what PyInstaller finds by itself."""

import tomllib
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
NOTICES = "THIRD-PARTY-NOTICES.txt"
LISTS = tomllib.loads(Path(__file__).with_suffix(".toml").read_text(encoding="utf-8"))


def own_modules() -> list[str]:
    """All of them, because tabs and commands are imported by name."""
    sources = (path for package in ("core", "gui") for path in (ROOT / package).rglob("*.py"))
    names = (".".join(path.relative_to(ROOT).with_suffix("").parts) for path in sources)
    return sorted({"resources", *(name.removesuffix(".__init__") for name in names)})


def own_data() -> list[tuple[str, str]]:
    """Each file that is not code, with the folder that it goes to."""
    places = {"core": "core", "gui": "gui", "resources": "resources", "docs": "resources/guide"}
    return [
        (str(path), str(place / path.parent.relative_to(ROOT / top)))
        for top, place in places.items()
        for path in sorted((ROOT / top).rglob("*"))
        if path.is_file()
        and path.suffix != ".py"
        and not {"__pycache__", "packaging"} & set(path.relative_to(ROOT).parts)
    ]
