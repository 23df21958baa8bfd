"""The main toolbar."""

from PySide6.QtCore import QSize, Qt
from PySide6.QtGui import QAction
from PySide6.QtWidgets import QSizePolicy, QToolBar, QToolButton, QWidget

from gui.app.commands import Commands, Menu
from gui.app.session import Session
from gui.widgets.basics import described, with_role
from gui.widgets.icons import show_icon
from gui.widgets.look import Look

# An action's key, a menu with its text, icon and tooltip, or None for the spacer.
_BUTTONS = (
    "open",
    (Menu.SAMPLES, "Samples", "flask-outline", "Ready-made tables and lessons."),
    "save",
    "hand_in",
    "hand_out",
    "mark",
    (Menu.EXPORT, "Export", "export-variant", "Export the table, pictures, a report or code."),
    "undo",
    "redo",
    None,
    "present",
)
_ICON_ONLY = ("undo", "redo")
# Shown only in a lesson, with these texts.
_FOR_LESSONS = {"hand_in": "Hand in", "hand_out": "Hand out", "mark": "Mark"}


class Toolbar(QToolBar):
    def __init__(self, commands: Commands, look: Look, session: Session) -> None:
        super().__init__("Toolbar", movable=False)
        self._look, self._session = look, session
        self._for_lessons: dict[str, QAction] = {}
        self.setObjectName("toolbar")
        self.setContextMenuPolicy(Qt.ContextMenuPolicy.PreventContextMenu)
        self.setToolButtonStyle(Qt.ToolButtonStyle.ToolButtonTextBesideIcon)
        for entry in _BUTTONS:
            if entry is None:
                gap = QWidget()
                gap.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Preferred)
                self.addWidget(gap)
            elif entry in _FOR_LESSONS:
                self._add_for_lessons(str(entry), commands[str(entry)])
            elif isinstance(entry, str):
                button = self._add(commands[entry])
                if entry in _ICON_ONLY:
                    button.setToolButtonStyle(Qt.ToolButtonStyle.ToolButtonIconOnly)
            else:
                menu, text, icon, tip = entry
                action = QAction(text, self, toolTip=tip)
                action.setMenu(commands.menus[menu])
                show_icon(action, icon, look)
                with_role(self._add(action), "menu").setPopupMode(
                    QToolButton.ToolButtonPopupMode.InstantPopup
                )
        look.changed.connect(self._restyle)
        session.lesson_changed.connect(self._follow_lesson)
        self._restyle()
        self._follow_lesson()

    def _add_for_lessons(self, key: str, command: QAction) -> None:
        # An action of its own, since hiding the command would hide it in its menu too.
        action = self._for_lessons[key] = QAction(
            _FOR_LESSONS[key], self, toolTip=command.toolTip()
        )
        action.triggered.connect(command.trigger)
        command.changed.connect(lambda: action.setIcon(command.icon()))
        action.setIcon(command.icon())
        self._add(action)

    def _follow_lesson(self) -> None:
        in_lesson, is_writing = self._session.document.lesson is not None, self._session.is_writing
        for key, action in self._for_lessons.items():
            action.setVisible(in_lesson and is_writing != (key == "hand_in"))

    def _add(self, action: QAction) -> QToolButton:
        self.addAction(action)
        button = self.widgetForAction(action)
        assert isinstance(button, QToolButton)
        button.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        return described(button, action.iconText(), action.toolTip())

    def _restyle(self) -> None:
        # Wider than the icons, which leaves a gap before the text.
        self.setIconSize(QSize(self._look.px(23), self._look.px(17)))
