"""Whatever a user does, nothing breaks and the fit on show is that of the table on show.

`RANDOM_SEEDS=100:200 python -m pytest tests/gui/app/test_random_use.py` tries other seeds.
"""

import os
import time

import pytest

from tests.gui.conftest import Driver
from tests.gui.invariants import FIELDS, content
from tests.gui.modes import MODES, enter
from tests.gui.random_user import RandomUser

SEEDS = range(*map(int, os.environ.get("RANDOM_SEEDS", f"0:{len(MODES)}").split(":")))
ACTIONS = 160 if "RANDOM_SEEDS" in os.environ else 32
# Their number has no factor in common with that of the modes, so each mode meets each in turn.
CONDITIONS = ({}, {"late": True}, {}, {"rows": 4}, {"late": True}, {}, {"rows": 8000})


@pytest.mark.parametrize("seed", SEEDS)
def test_random_use(app, tmp_path, monkeypatch, seed):
    mode, conditions = MODES[seed % len(MODES)], CONDITIONS[seed % len(CONDITIONS)]
    RandomUser(app, seed, tmp_path, monkeypatch, mode, **conditions).work(ACTIONS)


def test_nearly_every_command_in_a_random_order(app, tmp_path, monkeypatch):
    user = RandomUser(app, 0, tmp_path, monkeypatch, "writing")
    every = user.commands_left()
    user.work(len(every), user.next_command)
    for mode in ("descent", "writing"):
        enter(app, mode, tmp_path)
        user.work(len(every) // 5, user.next_command)
    # Some need a state that may not have come up, such as pinned runs to clear.
    assert len(user.commands_left()) < 0.15 * len(every), user.commands_left()


def test_a_seed_repeats_its_run_however_long_the_work_takes(qtbot, tmp_path):
    runs = []
    for delay in (0, 0.01):
        folder = tmp_path / f"run{len(runs)}"
        folder.mkdir()
        with pytest.MonkeyPatch.context() as patch:
            patch.setenv("SPRINGLINE_HOME", str(folder / "home"))
            app = Driver(qtbot)
            user = RandomUser(app, 1, folder, patch, "descent", late=True)
            app.player.play()
            user.work(12, lambda user=user, delay=delay: (time.sleep(delay), user.act()))
            runs.append((user.log, user.clock.now, content(app.session.document, FIELDS)))
            app.close()
    assert runs[0] == runs[1]
