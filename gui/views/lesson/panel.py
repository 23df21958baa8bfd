"""The lesson's title, its current step, and the buttons that move through it."""

from PySide6.QtCore import Qt, QTimer
from PySide6.QtWidgets import QApplication, QLineEdit, QWidget

from core.project.lessons.model import MAX_LINE
from core.project.sources.lessons import lesson_after
from gui.app.context import Context
from gui.views.common.lesson_steps import change_lesson
from gui.views.lesson.editor import StepEditor
from gui.views.lesson.reader import StepReader
from gui.views.lesson.step_bar import StepBar
from gui.views.lesson.text_box import TextBox
from gui.widgets.basics import button, column, described, framed, label, row, scrolling
from gui.widgets.buttons import IconButton


class LessonPanel(QWidget):
    def __init__(self, context: Context) -> None:
        super().__init__()
        self._context, self._session = context, context.session
        self._commands = commands = context.commands
        self._shown: object = None
        self.title = label(role="title", wrap=True)
        self._title_field = described(QLineEdit(maxLength=MAX_LINE), "Lesson title")
        self._title_field.setPlaceholderText("The lesson’s title")
        self._title_field.textEdited.connect(lambda text: change_lesson(self._session, title=text))
        self.place = label(role="muted")
        self._icons = {
            key: IconButton(name, icon, commands[key].toolTip(), context.look)
            for key, name, icon in (
                ("delete_step", "Delete step", "trash-can-outline"),
                ("restart_step", "Start this step again", "restart"),
            )
        }
        for key, icon in self._icons.items():
            icon.clicked.connect(commands[key].trigger)
        self._banner_text = label(wrap=True)
        self._preview = button("Preview", commands["preview_lesson"].trigger, role="link")
        banner = row((self._banner_text, 1), self._preview)
        self._banner = framed(banner, "notice", (8, 4))
        steps = row(self.place, (StepBar(context), 1), *self._icons.values(), spacing=4)
        steps.insertSpacing(1, 6)
        head = column(self._banner, self.title, self._title_field, steps, spacing=5)

        self.reader, self.editor = StepReader(context), StepEditor(context)
        self._area = scrolling(column(self.reader, self.editor))
        self._area.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.back = button("‹  Back", commands["previous_step"].trigger)
        self._add = button("Add step", commands["add_step"].trigger, commands["add_step"].toolTip())
        self.next = button("Next  ›", self._go_on)
        self.back.setAccessibleName("Previous step")
        self.next.setAccessibleName("Next step")
        foot = row(self.back, None, self._add, None, self.next)
        layout = column(head, (self._area, 1), foot, spacing=10)
        layout.setContentsMargins(5, 0, 3, 3)
        self.setLayout(layout)
        self._session.lesson_changed.connect(self._display)
        self.reader.card.answered.connect(self._show_end)
        for box in self.findChildren(TextBox):
            box.cursorPositionChanged.connect(
                self._follow_typing, Qt.ConnectionType.QueuedConnection
            )
        self._display()

    def _display(self) -> None:
        session, lesson, step = self._session, self._session.lesson, self._session.lesson_step
        if lesson is None or step is None:
            return
        position, is_writing = session.document.progress.position, session.is_writing
        self.title.setText(lesson.title)
        if self._title_field.text() != lesson.title:
            self._title_field.setText(lesson.title)
        self.place.setText(f"Step {position + 1} of {len(lesson.steps)}")
        self._banner.setVisible(is_writing or session.is_previewing)
        self._banner_text.setText(
            "Teacher’s copy: not for students." if is_writing else "Previewing as a student."
        )
        self._preview.setText(name := "Preview" if is_writing else "Back to writing")
        self._preview.setAccessibleName(name)
        for widget in (self._title_field, self.editor, self._add):
            widget.setVisible(is_writing)
        self.title.setVisible(not is_writing)
        self.reader.setVisible(not is_writing)
        for key, icon in self._icons.items():
            icon.setVisible(is_writing != (key == "restart_step"))
            icon.setEnabled(self._commands[key].isEnabled())
        (self.editor if is_writing else self.reader).display(step)
        self.back.setEnabled(position > 0)
        onward = self._onward()
        self.next.setText(onward[0] if onward else "Next  ›")
        self.next.setEnabled(onward is not None)
        if self._shown != (shown := (step.id, is_writing)):
            self._shown = shown
            self._area.verticalScrollBar().setValue(0)
            if is_writing and not step.text:
                field = self.editor.text if lesson.title else self._title_field
                # A new lesson's panel is not on show yet, so it cannot take the focus.
                QTimer.singleShot(0, field, field.setFocus)

    def _onward(self) -> tuple[str, str] | None:
        """The text and the command of the button that goes on."""
        session = self._session
        if self._commands["next_step"].isEnabled():
            return "Next  ›", "next_step"
        if session.is_writing:
            return None
        if session.is_in_course:
            following = lesson_after(session.document)
            return (
                ("Next lesson  ›", f"lesson.{following.name}")
                if following
                else ("All lessons", "course")
            )
        return "Hand in…", "hand_in"

    def _go_on(self) -> None:
        if onward := self._onward():
            self._commands[onward[1]].trigger()

    def _show_end(self) -> None:
        """Bring the verdict into view, once the explanation below it has been laid out."""
        card = self.reader.card
        QTimer.singleShot(60, self, lambda: self._area.ensureWidgetVisible(card.end, 0, 20))

    def _follow_typing(self) -> None:
        box, contents = QApplication.focusWidget(), self._area.widget()
        if isinstance(box, TextBox) and contents and contents.isAncestorOf(box):
            point = box.mapTo(contents, box.cursorRect().center())
            self._area.ensureVisible(0, point.y(), 0, self._context.look.px(24))
