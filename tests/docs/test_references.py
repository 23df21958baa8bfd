"""What the manual names exists: pages, headings, pictures, options and the window's labels."""

import ast
import re
from contextlib import suppress
from functools import cache
from pathlib import Path

import pytest

from main import COMMANDS, main

ROOT = Path(__file__).resolve().parents[2]
DOCS = ROOT / "docs"
MANUAL = sorted(DOCS.rglob("*.md"))
PAGES = [ROOT / "README.md", ROOT / "CHANGELOG.md", *MANUAL]


def each(pages):
    return pytest.mark.parametrize("page", pages, ids=lambda page: str(page.relative_to(ROOT)))


def prose(page):
    return re.sub(r"^```.*?^```", "", page.read_text("utf-8"), flags=re.M | re.S)


def links(page):
    """Each local link, as the file and the heading that it leads to."""
    for link in re.findall(r"\]\((?!https:)([^)]+)\)", prose(page)):
        name, _, anchor = link.partition("#")
        yield (page.parent / name).resolve() if name else page, anchor


def anchors(page):
    headings = re.findall(r"^#+ (.+)", prose(page), re.M)
    return {re.sub(r"[^\w\- ]", "", each.lower()).replace(" ", "-") for each in headings}


@cache
def strings_in_the_source():
    files = [*(ROOT / "core").rglob("*.py"), *(ROOT / "gui").rglob("*.py")]
    trees = (ast.parse(file.read_text("utf-8")) for file in files)
    nodes = (node for tree in trees for node in ast.walk(tree) if isinstance(node, ast.Constant))
    return {
        node.value.replace("&", "").strip("… ▾›‹") for node in nodes if isinstance(node.value, str)
    }


@each(PAGES)
def test_links_lead_somewhere(page):
    for file, anchor in links(page):
        assert file.is_file()
        assert not anchor or anchor in anchors(file), file


def test_the_contents_list_every_page():
    listed = [file for file, _ in links(DOCS / "README.md")]
    assert {*listed, DOCS / "README.md"} == set(MANUAL)


def test_every_picture_is_used():
    used = {file for page in PAGES for file, _ in links(page)}
    assert set((DOCS / "pictures").iterdir()) <= used


@each([ROOT / "README.md", *MANUAL])
def test_a_label_in_bold_is_one_that_the_window_has(page):
    text = re.sub(r"`[^`\n]*`", "", prose(page))
    paths = (" ".join(each.split()) for each in re.findall(r"\*\*(.+?)\*\*", text, re.S))
    labels = {label.strip("…") for path in paths for label in path.split(" ▸ ")}
    assert labels - strings_in_the_source() == set()


def test_every_option_is_documented_and_every_documented_option_exists(capsys):
    for command in COMMANDS:
        with suppress(SystemExit):
            main([command, "--help"])
    offered = set(re.findall(r"^  (?:-\w[^,\n]*, )?(--[a-z-]+)", capsys.readouterr().out, re.M))
    text = "".join(page.read_text("utf-8") for page in MANUAL)
    assert offered - set(re.findall(r"--[a-z-]+", text)) == set()
    listed = "".join(prose(DOCS / "reference" / name) for name in ("options.md", "commands.md"))
    assert set(re.findall(r"--[a-z][a-z-]*", listed)) - {"--no-header"} - offered == set()
