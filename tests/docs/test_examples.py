"""The manual's examples run on its example files, and print what it shows."""

import doctest
import os
import re
import shlex
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from core.data.reading import read_text

ROOT = Path(__file__).resolve().parents[2]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").rglob("*.md"))]
FLAGS = doctest.ELLIPSIS | doctest.NORMALIZE_WHITESPACE


def blocks(page, language):
    return re.findall(rf"^```{language}\n(.*?)^```", page.read_text("utf-8"), re.M | re.S)


COMMANDS = [
    example.partition("\n")[::2]
    for page in PAGES
    for block in blocks(page, "console")
    for example in re.split(r"^\$ ", block, flags=re.M)[1:]
]


@pytest.fixture(autouse=True)
def example_files(tmp_path, monkeypatch):
    monkeypatch.chdir(shutil.copytree(ROOT / "docs" / "examples", tmp_path / "examples"))


def springline(*words):
    done = subprocess.run(
        [sys.executable, ROOT / "main.py", *words],
        capture_output=True,
        encoding="utf-8",
        env={**os.environ, "PYTHONUTF8": "1"},
    )
    assert done.returncode == 0, done.stderr
    return done.stdout


@pytest.mark.parametrize(("command", "shown"), COMMANDS, ids=[each[0] for each in COMMANDS])
def test_a_command_prints_what_is_shown(command, shown):
    program, *words = shlex.split(command)
    assert program == "springline"
    printed = springline(*words)
    assert doctest.OutputChecker().check_output(shown or "...", printed, FLAGS), printed


@pytest.mark.parametrize(
    "page", [page for page in PAGES if blocks(page, "pycon")], ids=lambda page: page.name
)
def test_python_prints_what_is_shown(page):
    source = "\n".join(blocks(page, "pycon"))
    examples = doctest.DocTestParser().get_doctest(source, {}, page.name, str(page), 0)
    failed, tried = doctest.DocTestRunner(optionflags=FLAGS).run(examples)
    assert tried > 0
    assert failed == 0


def test_no_example_is_in_a_block_that_is_not_run():
    for page in PAGES:
        assert blocks(page, "(?:python|sh|bash)") == [], page
        unmarked = re.findall(r"^springline .*", page.read_text("utf-8"), re.M)
        assert unmarked == [], page


@pytest.mark.parametrize(
    ("page", "file", "row_count"),
    [("first-fit.md", "plants.csv", 8), ("predicting.md", "new_homes.csv", 3)],
)
def test_the_rows_to_copy_are_those_of_the_example_file(page, file, row_count):
    (rows,) = blocks(ROOT / "docs" / page, "csv")
    assert rows == Path(file).read_text("utf-8")
    assert read_text(rows).table.row_count == row_count


@pytest.mark.parametrize(
    ("page", "claim", "command", "printed"),
    [
        ("first-fit.md", "Height ≈ −0.1536 + 0.806 · Days", "fit plants.csv", None),
        ("yes-or-no.md", "by 1.13", "fit loans.csv --target Late", "1.13"),
        (
            "laboratory.md",
            "13.9 minutes",
            "fit decay.csv --log Counts --uncertainty Counts_err",
            "13.89",
        ),
    ],
)
def test_a_number_in_the_text_is_the_one_computed(page, claim, command, printed):
    assert claim in (ROOT / "docs" / page).read_text("utf-8")
    assert (printed or claim) in springline(*command.split())
