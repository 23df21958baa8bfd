"""Whatever a user does, nothing breaks and the fit on show is that of the table on show."""

import pytest

from gui.app.worker import Worker
from tests.gui.random_user import RandomUser


def delay_every_answer(monkeypatch):
    """Small tables take the way of large ones, so that every answer comes late."""
    submit = Worker.submit

    def submit_slowly(*args, **options):
        submit(*args, **{**options, "quick": False})

    monkeypatch.setattr(Worker, "submit", submit_slowly)


@pytest.mark.parametrize(
    ("seed", "rows", "late", "actions"),
    [(0, 30, False, 90), (1, 30, True, 70), (2, 4, False, 90), (3, 8000, False, 40)],
)
def test_random_use(app, tmp_path, monkeypatch, seed, rows, late, actions):
    if late:
        delay_every_answer(monkeypatch)
    user = RandomUser(app, seed, tmp_path, monkeypatch, rows)
    if seed:
        app.context.files.open_path(user.files[0])
        app.settle()
    try:
        for action in range(1, actions + 1):
            user.act()
            if action % 8 == 0:
                user.check_fit()
            user.check_texts()
            assert not user.faults, user.faults[0]
    finally:
        print("\n".join(user.log))


@pytest.mark.parametrize(("seed", "late"), [(4, False), (5, True)])
def test_random_use_of_the_model_bar(app, tmp_path, monkeypatch, seed, late):
    if late:
        delay_every_answer(monkeypatch)
    user = RandomUser(app, seed, tmp_path, monkeypatch)
    app.context.files.open_path(user.files[0])
    app.settle()
    app.window.show_tab("fit")
    try:
        for action in range(1, 81):
            user.act(user.use_model_bar if action % 5 else None)
            if action % 4 == 0:
                user.check_fit()
            user.check_texts()
            assert not user.faults, user.faults[0]
    finally:
        print("\n".join(user.log))
