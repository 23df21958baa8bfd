"""The Samples menu: the course, sample data and the generator."""

from collections.abc import Callable
from functools import partial

from PySide6.QtCore import QObject
from PySide6.QtGui import QAction
from PySide6.QtWidgets import QMainWindow

from core.project.document import Document
from core.project.sources.generator import Recipe, generate
from core.project.sources.lessons import TRACKS, BundledLesson
from core.project.sources.samples import SAMPLES
from gui.app.commands import Commands, Menu
from gui.app.session import Session
from gui.features.course.progress import note_position
from gui.widgets.basics import literal
from gui.widgets.look import Look


class SamplesMenu(QObject):
    def __init__(
        self,
        window: QMainWindow,
        commands: Commands,
        open_with: Callable[[Callable[[], Document]], None],
    ) -> None:
        super().__init__(window)
        self._window, self._open_with = window, open_with
        self._menu, self._recipe = commands.menus[Menu.SAMPLES], Recipe()
        self._captions: list[QAction] = []
        add = partial(commands.add, menu=Menu.SAMPLES)

        def caption(key: str, text: str, group: int) -> None:
            # A disabled action, because a widget would not show in the macOS menu bar.
            self._captions.append(add(f"caption.{key}", literal(text), lambda: None, group=group))
            self._captions[-1].setEnabled(False)

        tip = "Short lessons in three tracks, starting with “What is a residual?”"
        add("course", "The &course…", self._show_start_page, tip=tip)
        caption("course", "New to regression? Start here.", 0)
        for track in TRACKS:
            commands.submenu(track.name, track.title, menu=Menu.SAMPLES)
            for number, lesson in enumerate(track.lessons, 1):
                text, run = f"{number}.  {literal(lesson.title)}", partial(self._begin, lesson)
                commands.add(f"lesson.{lesson.name}", text, run, menu=track.name, tip=lesson.hint)
        for sample in SAMPLES:
            run = partial(open_with, sample.open)
            add(f"sample.{sample.file}", literal(sample.title), run, group=1)
            caption(sample.file, sample.hint, 1)
        add("generate", "&Generate data…", self._ask_for_recipe, group=1)
        caption("generate", "Choose the rows, inputs, noise, outliers and more.", 1)
        look, session = window.findChild(Look), window.findChild(Session)
        assert look is not None and session is not None
        session.opened.connect(lambda: note_position(session.document))
        self._look = look
        look.changed.connect(self._restyle)
        self._restyle()

    def _restyle(self) -> None:
        """Give captions more contrast than other disabled actions."""
        look = self._look
        self._menu.setStyleSheet(
            f"QMenu::item:disabled {{ color: {look.theme.muted}; padding-top: 0; }}"
            f"QMenu::item:enabled {{ padding-bottom: {look.px(3)}px; }}"
        )
        for caption in self._captions:
            caption.setFont(look.font(12))

    def _show_start_page(self) -> None:
        from gui.features.course.start_page import StartPage

        page = StartPage(self._window, self._look)
        page.chosen.connect(self._begin)
        page.open()

    def _begin(self, lesson: BundledLesson) -> None:
        self._open_with(lesson.open)

    def _ask_for_recipe(self) -> None:
        from gui.features.files.generator import GeneratorDialog

        dialog = GeneratorDialog(self._window, self._recipe)
        dialog.chosen.connect(self._generate)
        dialog.open()

    def _generate(self, recipe: Recipe) -> None:
        self._recipe = recipe
        self._open_with(partial(generate, recipe))
