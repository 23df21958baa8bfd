"""The parts of a tab, which the stage chooses by a menu or a key instead of the tab's buttons."""

from dataclasses import dataclass

from core.model.losses import loss_of
from core.present.asked import MODE
from core.present.plots.checks import plot_keys
from gui.app.session import Session
from gui.app.view_keys import CHECK_PLOT
from gui.views.checks.view import pages
from gui.views.explore.view import HALF
from gui.views.predict.view import MODES
from gui.views.sampling import keys as sampling
from gui.views.validate import view as validate
from gui.views.working import view as working


@dataclass(frozen=True)
class Parts:
    session: Session
    view_key: str
    # For each value of the view key. The first is the default.
    labels: dict[str, str]

    @property
    def current(self) -> str:
        value = self.session.view(self.view_key, "")
        return value if value in self.labels else next(iter(self.labels))

    @property
    def following(self) -> str:
        values = list(self.labels)
        return values[(values.index(self.current) + 1) % len(values)]

    def choose(self, value: str) -> None:
        self.session.set_view(self.view_key, value)


def parts_of_tab(session: Session, tab: str) -> Parts | None:
    spec = session.document.spec
    if tab == "working":
        labels = {key: label for key, (label, _) in working.SECTIONS.items()}
        return Parts(session, working.SECTION, labels)
    if tab == "validate":
        sections = validate.offered_sections(spec).items()
        return Parts(session, validate.SECTION, {key: each.label for key, each in sections})
    if tab == "checks":
        return Parts(session, CHECK_PLOT, pages(plot_keys(loss_of(spec))))
    if tab == "explore":
        return Parts(session, HALF, {"plots": "Plots", "columns": "Columns"})
    if tab == "sampling":
        return Parts(session, sampling.SHOW, sampling.SHOW_LABELS)
    if tab == "predict":
        return Parts(session, MODE, {key: label for key, (label, _) in MODES.items()})
    return None
