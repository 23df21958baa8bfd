"""The centre tabs. All but the first are imported and built when first shown, for a quick start."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from importlib import import_module

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QTabWidget, QWidget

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

    return PredictTab(context, partial(FitView, replace(context, bare=True), with_equation=False))


TABS: dict[str, tuple[Callable[[Context], QWidget], str]] = {
    "Fit": (FitView, "The data and the fitted line or surface."),
    "Results": (_lazy("gui.views.results.view", "ResultsTab"), "Coefficients and statistics."),
    "Working": (_lazy("gui.views.working.view", "WorkingTab"), "The calculation, step by step."),
    "Checks": (
        _lazy("gui.views.checks.view", "ChecksTab"),
        "Do the residuals look as they should?",
    ),
    "Validate": (
        _lazy("gui.views.validate.view", "ValidateTab"),
        "How well does it do on unseen rows?",
    ),
    "Predict": (_predict_tab, "Use the model on new inputs."),
}


class CentreTabs(QTabWidget):
    def __init__(self, context: Context) -> None:
        super().__init__(elideMode=Qt.TextElideMode.ElideRight, usesScrollButtons=False)
        self._context = context
        self._views: dict[str, QWidget] = {}
        self.tabBar().setAccessibleName("Views")
        for index, (name, (_, tip)) in enumerate(TABS.items()):
            self.setTabToolTip(self.addTab(QWidget(), name), tip)
            context.commands.add(
                f"tab_{name.lower()}",
                name,
                partial(self.show_tab, name),
                menu="View",
                keys=(f"Ctrl+{index + 1}",),
                tip=tip.rstrip("."),
            )
        self.show_tab("Fit")
        self.currentChanged.connect(lambda index: self.show_tab(list(TABS)[index]))
        context.session.opened.connect(self._restore)
        context.session.view_changed.connect(self._restore)

    def show_tab(self, name: str) -> QWidget:
        """Bring a tab to the front and return its view."""
        index = list(TABS).index(name)
        holder = self.widget(index)
        if name not in self._views and holder is not None:
            self._views[name] = TABS[name][0](self._context)
            holder.setLayout(column(self._views[name]))
        # Or the focus would go from the page that hides to whichever button comes next.
        focus = self.window().focusWidget()
        if holder is not self.currentWidget() and focus and self.isAncestorOf(focus):
            self.tabBar().setFocus()
        self._context.session.set_view(TAB, name)
        self.setCurrentIndex(index)
        return self._views[name]

    def _restore(self) -> None:
        name = self._context.session.view(TAB, "Fit")
        name = name if name in TABS else "Fit"
        if name != list(TABS)[self.currentIndex()]:
            self.setCurrentIndex(list(TABS).index(name))
