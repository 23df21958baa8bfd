import os
import subprocess
import sys
from pathlib import Path

import pytest

from gui.app import fonts


@pytest.fixture
def hints(app, monkeypatch):
    """What is announced on a computer that has only Latin, Greek and Cyrillic fonts."""
    monkeypatch.setattr(fonts, "_has_glyph", lambda letter: letter < "\u0530")
    app.session.announced.connect((said := []).append)
    return said


def test_each_script_without_a_font_is_named_once(app, hints, capsys):
    app.open({"größe": [1, 2, 3], "цена": [2, 4, 7], "λ": [1, 0, 3]})
    assert not hints
    app.open({"कीमत": [1, 2, 3], "y": [2, 4, 7]})
    app.qtbot.waitUntil(lambda: "Devanagari" in app.window.status_line.message.text())
    app.open({"कीमत": [1, 2, 3], "city": ["서울", None, "ひらカタ"], "y": [2, 4, 7]})
    app.open({"가격": [1, 2, 3], "y": [2, 4, 7]})
    assert [hint.split(" text")[0] for hint in hints] == [
        "No font for Devanagari",
        "No font for Japanese or Korean",
    ]
    assert capsys.readouterr().err.splitlines() == hints


def test_the_installed_fonts_are_asked(qapp):
    assert fonts._has_glyph("é") and not fonts._has_glyph("\U0010fffd")


def test_a_report_prints_one_hint_at_most_and_none_of_qts_warnings(tmp_path):
    data = tmp_path / "data.csv"
    data.write_text("कीमत,விலை\n1,2\n2,4\n3,7\n4,8\n", encoding="utf-8")
    main = Path(__file__).parents[3] / "main.py"
    done = subprocess.run(
        [sys.executable, main, "report", data, "--output", tmp_path / "report.html"],
        capture_output=True,
        env=os.environ | {"QT_FORCE_STDERR_LOGGING": "1"},
        check=True,
    )
    assert b"OpenType" not in done.stderr and done.stderr.count(b"No font") <= 1
