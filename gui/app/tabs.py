"""The centre tabs. All but Fit are imported and built when first shown, for a quick start."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial
from importlib import import_module

from PySide6.QtCore import Qt
from PySide6.QtGui import QResizeEvent
from PySide6.QtWidgets import QTabWidget, QWidget

from gui.app.commands import Menu
from gui.app.context import Context
from gui.app.view_keys import TAB
from gui.views.fit.view import FitView
from gui.widgets.basics import column


def _lazy(module: str, view: str) -> Callable[[Context], QWidget]:
    def build(context: Context) -> QWidget:
        widget: QWidget = getattr(import_module(module), view)(context)
        return widget

    return build


def _predict_tab(context: Context) -> QWidget:
    from gui.views.predict.view import PredictTab

    bare = replace(context, bare=True)
    return PredictTab(context, partial(FitView, bare, with_equation=False, with_prediction=True))


@dataclass(frozen=True)
class Tab:
    label: str
    tip: str
    build: Callable[[Context], QWidget]


# Projects save these keys, so they must not be renamed.
TABS = {
    "explore": Tab(
        "Explore",
        "See every column and choose what to predict.",
        _lazy("gui.views.explore.view", "ExploreTab"),
    ),
    "fit": Tab("Fit", "The data and the fitted line or surface.", FitView),
    "results": Tab(
        "Results", "Coefficients and statistics.", _lazy("gui.views.results.view", "ResultsTab")
    ),
    "working": Tab(
        "Working", "The calculation, step by step.", _lazy("gui.views.working.view", "WorkingTab")
    ),
    "checks": Tab(
        "Checks",
        "Do the residuals look as they should?",
        _lazy("gui.views.checks.view", "ChecksTab"),
    ),
    "validate": Tab(
        "Validate",
        "How well does the model predict new rows?",
        _lazy("gui.views.validate.view", "ValidateTab"),
    ),
    "predict": Tab("Predict", "Use the model on new inputs.", _predict_tab),
    "sampling": Tab(
        "Sampling",
        "See how the fit varies from sample to sample.",
        _lazy("gui.views.sampling.view", "SamplingTab"),
    ),
}
_KEYS = tuple(TABS)
_USUAL = "fit"
# Beside a label, in pixels: the style sheet's padding, the least, and what Qt and the margin add.
_PADDING, _LEAST_PADDING, _EXTRA = 8, 2, 4


class CentreTabs(QTabWidget):
    def __init__(self, context: Context) -> None:
        super().__init__(elideMode=Qt.TextElideMode.ElideRight, usesScrollButtons=False)
        self._context = context
        self._views: dict[str, QWidget] = {}
        self.tabBar().setAccessibleName("Views")
        for index, (key, tab) in enumerate(TABS.items()):
            page = QWidget()
            page.setLayout(column())
            self.setTabToolTip(self.addTab(page, tab.label), tab.tip)
            context.commands.add(
                f"tab_{key}",
                tab.label,
                partial(self.show_tab, key),
                menu=Menu.VIEW,
                keys=(f"Ctrl+{index + 1}",),
                tip=tab.tip.rstrip("."),
            )
        self.show_tab(_USUAL)
        self.currentChanged.connect(lambda index: self.show_tab(_KEYS[index]))
        context.look.changed.connect(self._fit_labels)
        context.session.opened.connect(self._restore)
        context.session.view_changed.connect(self._restore)

    def show_tab(self, key: str) -> QWidget:
        """Make the tab with this key of `TABS` the current one, and return its view."""
        index = _KEYS.index(key)
        if key not in self._views:
            self._views[key] = TABS[key].build(self._context)
            self.destroyed.connect(self._views[key].deleteLater)
        view, page = self._views[key], self.widget(index)
        if view.parent() is None and page and (layout := page.layout()):
            layout.addWidget(view)
            view.show()
        self._context.session.set_view(TAB, key)
        self._go_to(index)
        self._detach_hidden()
        return view

    def _detach_hidden(self) -> None:
        """Qt restyles every widget in the window when the theme or zoom changes, shown or not."""
        for key, view in self._views.items():
            if key not in (_USUAL, _KEYS[self.currentIndex()]) and view.parent():
                view.setParent(None)

    def _go_to(self, index: int) -> None:
        # Otherwise Qt moves the focus from the hidden page to the next button in the tab order.
        focus = self.window().focusWidget()
        if index != self.currentIndex() and focus and self.isAncestorOf(focus):
            self.tabBar().setFocus()
        self.setCurrentIndex(index)

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._fit_labels()
        super().resizeEvent(event)

    def _fit_labels(self) -> None:
        """In a narrow window the labels move closer together before any is cut short."""
        bar, px = self.tabBar(), self._context.look.px
        widths = (bar.fontMetrics().horizontalAdvance(tab.label) for tab in TABS.values())
        needed = sum(widths) + len(TABS) * px(_EXTRA)
        padding = max((self.width() - needed) // (2 * len(TABS)), px(_LEAST_PADDING))
        rule = f"QTabBar::tab {{ padding-left: {padding}px; padding-right: {padding}px; }}"
        if (sheet := rule * (padding < px(_PADDING))) != bar.styleSheet():
            bar.setStyleSheet(sheet)

    def _restore(self) -> None:
        key = self._context.session.document.view.get(TAB)
        self._go_to(_KEYS.index(key if key in _KEYS else _USUAL))
