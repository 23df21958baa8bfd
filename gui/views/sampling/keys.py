"""The Sampling tab's view keys. Projects save them, so they must not be renamed."""

from dataclasses import fields

from core.present.plots.sampling.choices import SHOWS, SamplingChoices
from gui.app.session import Session

PREFIX = "sampling."
SHOW, SOURCE, ROWS, SEED = (PREFIX + name for name in ("show", "source", "rows", "seed"))
TERM, LEVEL, VARY = (PREFIX + name for name in ("term", "level", "vary"))
COUNT = PREFIX + "count"
# Which of `ALL_CONTROLS` are shown.
CONTROLS = PREFIX + "controls"
ALL_CONTROLS = ["draw", "rows", "show", "options"]
MOST_COUNT = 100_000
SHOW_LABELS = {value: label for value, (label, _) in SHOWS.items()}


def choices_of(session: Session) -> SamplingChoices:
    usual = SamplingChoices(seed=session.document.settings.seed)
    names = (each.name for each in fields(usual))
    return SamplingChoices(**{n: session.view(PREFIX + n, getattr(usual, n)) for n in names})


def count_of(session: Session) -> int:
    return min(max(session.view(COUNT, 0), 0), MOST_COUNT)


def draw_more(session: Session, samples: int) -> None:
    session.set_view(COUNT, min(count_of(session) + samples, MOST_COUNT))


def clear_samples(session: Session) -> None:
    session.set_view(COUNT, 0)
