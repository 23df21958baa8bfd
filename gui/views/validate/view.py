"""The Validate tab: a row of buttons, and the section that they choose."""

from dataclasses import dataclass
from importlib import import_module

from PySide6.QtWidgets import QSizePolicy, QWidget

from core.model.design.spec import ModelSpec
from gui.app.context import Context, View
from gui.views.common.extras import Extras
from gui.widgets.basics import column, row
from gui.widgets.buttons import segments

SECTION = "validate.section"


@dataclass(frozen=True)
class Section:
    label: str
    tip: str
    # Imported when first shown, since all of them together would hold up the window.
    module: str
    view: str


# Projects save these keys, so they must not be renamed.
SECTIONS = {
    "classes": Section(
        "Classes",
        "The confusion matrix, ROC curve and calibration.",
        "gui.views.validate.classes",
        "ClassesPanel",
    ),
    "scores": Section(
        "Scores",
        "Hold rows out, compare errors and choose a degree.",
        "gui.views.validate.scores",
        "ScoresPanel",
    ),
    "penalty": Section(
        "Ridge and lasso",
        "Choose λ by cross-validation.",
        "gui.views.validate.penalty",
        "PenaltyPanel",
    ),
    "inputs": Section(
        "Which inputs matter?",
        "Rank the inputs by the lasso.",
        "gui.views.validate.ranking",
        "RankingPanel",
    ),
}
_KEYS = tuple(SECTIONS)


def offered_sections(spec: ModelSpec) -> dict[str, Section]:
    """The first is the default."""
    return {key: each for key, each in SECTIONS.items() if key != "classes" or spec.is_binary}


class ValidateTab(View):
    view_keys = (SECTION,)

    def __init__(self, context: Context) -> None:
        super().__init__(context)
        self._panels: dict[str, QWidget] = {}
        self._page = column(spacing=5)
        self.setLayout(self._page)
        self._buttons = segments(self, {each.label: each.tip for each in SECTIONS.values()})
        self._buttons.idClicked.connect(lambda index: self.session.set_view(SECTION, _KEYS[index]))
        for button in self._buttons.buttons():
            # At a high zoom they shrink rather than widen the window.
            button.setMinimumWidth(1)
            button.setSizePolicy(QSizePolicy.Policy.Maximum, QSizePolicy.Policy.Fixed)
        bar = QWidget()
        bar.setLayout(column(Extras(self.session, row(*self._buttons.buttons(), None, spacing=4))))
        self._page.addWidget(bar)
        bar.setVisible(not context.bare)
        self.session.document_changed.connect(self.invalidate)

    def panel(self, key: str) -> QWidget:
        """The section with this key of `SECTIONS`. It is built when first needed."""
        if key not in self._panels:
            section = SECTIONS[key]
            self._panels[key] = getattr(import_module(section.module), section.view)(self.context)
            self._page.addWidget(self._panels[key], 1)
        return self._panels[key]

    def refresh(self) -> None:
        keys = list(offered_sections(self.session.document.spec))
        key = self.session.view(SECTION, "")
        key = key if key in keys else keys[0]
        for index, each in enumerate(_KEYS):
            self._buttons.button(index).setVisible(each in keys)
        self._buttons.button(_KEYS.index(key)).setChecked(True)
        for other, panel in self._panels.items():
            if other != key:
                panel.hide()
        self.panel(key).show()
