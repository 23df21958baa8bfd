"""The modeless help window: guide, shortcuts, glossary and credits."""

from PySide6.QtWidgets import QDialog, QLineEdit, QTabWidget, QTextBrowser, QWidget

from gui.app.context import Context
from gui.app.preferences import guide_folder
from gui.features.help.guide import Guide
from gui.features.help.pages import about_page, glossary_page, keys_page
from gui.widgets.basics import column, described
from gui.widgets.dialogs import lay_out
from gui.widgets.focus import move_focus


class HelpWindow(QDialog):
    def __init__(self, context: Context, parent: QWidget) -> None:
        super().__init__(parent)
        self._context, self._owner = context, parent
        self.setWindowTitle("Springline Help")
        self._keys = described(QTextBrowser(), "Keys")
        self._terms = described(QTextBrowser(), "Glossary")
        self._search = described(QLineEdit(placeholderText="Find a term or synonym"), "Find a term")
        self._search.textChanged.connect(self._fill)
        about, glossary = described(QTextBrowser(), "About"), QWidget()
        about.setHtml(about_page())
        glossary.setLayout(column(self._search, self._terms))
        glossary.setFocusProxy(self._search)
        guide = Guide(context.look, guide_folder())
        guide.example_chosen.connect(context.files.open_path)
        self._pages: dict[str, QWidget] = {}
        self._tabs = QTabWidget()
        self._tabs.tabBar().setAccessibleName("Help pages")
        for key, title, page in (
            ("guide", "Guide", guide),
            ("keys", "Keys", self._keys),
            ("glossary", "Glossary", glossary),
            ("about", "About", about),
        ):
            self._pages[key] = page
            self._tabs.addTab(page, title)
        lay_out(self, self._tabs)
        context.look.changed.connect(self._fill)
        self.resize(context.look.px(880), context.look.px(620))
        self.resize(self.size().boundedTo(self.screen().availableSize() * 0.92))

    def focusNextPrevChild(self, forwards: bool) -> bool:
        return move_focus(self, forwards)

    def show_page(self, key: str) -> None:
        self._fill()
        self._tabs.setCurrentWidget(self._pages[key])
        self.show()
        self.raise_()
        self.activateWindow()
        self._pages[key].setFocus()

    def _fill(self) -> None:
        look = self._context.look
        self.setPalette(look.palette())
        presenting = any(each.isFullScreen() for each in self._owner.findChildren(QWidget, "stage"))
        self._keys.setHtml(keys_page(self._context.commands, look, presenting=presenting))
        self._terms.setHtml(glossary_page(self._search.text().strip(), look))
