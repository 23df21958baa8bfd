"""Whatever a user does, nothing breaks and the fit on show is that of the table on show.

`RANDOM_SEEDS=100:200 python -m pytest tests/gui/app/test_random_use.py` tries other seeds.
"""

import os

import pytest

from tests.gui.modes import MODES
from tests.gui.random_user import RandomUser

SEEDS = range(*map(int, os.environ.get("RANDOM_SEEDS", f"0:{len(MODES)}").split(":")))
# Their number has no factor in common with that of the modes, so each mode meets each in turn.
CONDITIONS = ({}, {"late": True}, {}, {"rows": 4}, {"late": True}, {}, {"rows": 8000})


@pytest.mark.parametrize("seed", SEEDS)
def test_random_use(app, tmp_path, monkeypatch, seed):
    mode, conditions = MODES[seed % len(MODES)], CONDITIONS[seed % len(CONDITIONS)]
    RandomUser(app, seed, tmp_path, monkeypatch, mode, **conditions).work(72)
