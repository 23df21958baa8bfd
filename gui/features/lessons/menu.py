"""The commands of the Lesson menu. Handing in and marking are imported when first used."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial

from PySide6.QtCore import QObject
from PySide6.QtWidgets import QWidget

from core.errors import EditError, SpringlineError
from core.project.lessons.copies import students_copy
from core.project.lessons.model import MAX_STEPS, Progress, Step, new_id
from core.project.lessons.navigation import at_step
from core.project.lessons.writing import (
    TEACHER_ONLY,
    new_step,
    unfinished,
    with_new_lesson,
    with_steps,
)
from core.project.sources.lessons import bundled_lesson
from core.project.sources.opening import PROJECT_SUFFIX
from gui.app.commands import Menu
from gui.app.context import Context
from gui.features.files.questions import commit_editor, is_same_file
from gui.features.files.saving import write_project
from gui.features.lessons import TabBuilder
from gui.views.common.lesson_steps import go_to, may_leave_view
from gui.widgets.dialogs import Answer, ask

_MOST_FAULTS = 8


class LessonMenu(QObject):
    def __init__(self, context: Context, window: QWidget, build_tab: TabBuilder) -> None:
        super().__init__(window)
        self._context, self._session, self._window = context, context.session, window
        self._build_tab = build_tab
        add = self._add
        course = context.commands["course"]
        add("open_course", course.text(), course.trigger, -1, course.toolTip())
        add("previous_step", "&Previous step", partial(self._move, -1), 0, keys=("Alt+Left",))
        add("next_step", "&Next step", partial(self._move, 1), 0, keys=("Alt+Right",))
        tip = "Reset the data, the model and the view to the start of this step"
        add("restart_step", "Start this step a&gain", self._session.restart_step, 0, tip)
        tip = "Save your answers as a project and a PDF"
        add("hand_in", "&Hand in…", self._hand_in, 0, tip, icon="send-outline")
        tip = "Make a lesson with the current view as its first step"
        add("write_lesson", "&Write a lesson", self._write, 1, tip)
        tip = "Add a step after this one, with the current view"
        add("add_step", "&Add step", self._add_step, 1, tip, keys=("Ctrl+Shift+N",))
        for key, text, way in (("step_earlier", "&earlier", -1), ("step_later", "&later", 1)):
            tip = f"Move this step {text[1:]}"
            add(key, f"Move step {text}", partial(self._reorder, way), 1, tip)
        add("delete_step", "&Delete step", self._delete, 1, "Delete this step")
        tip = "See the lesson exactly as a student will"
        add("preview_lesson", "Pre&view as a student", self._toggle_preview, 1, tip)
        context.commands["preview_lesson"].setCheckable(True)
        tip = "Save the file to give to students"
        add("hand_out", "Hand &out…", self._hand_out, 2, tip, icon="account-multiple-outline")
        tip = "Mark a folder of hand-ins against this lesson"
        add("mark", "&Mark hand-ins…", self._mark, 2, tip, icon="check-all")
        self._session.lesson_changed.connect(self._enable)
        self._enable()

    def _add(
        self,
        key: str,
        text: str,
        run: Callable[[], object],
        group: int,
        tip: str = "",
        *,
        keys: tuple[str, ...] = (),
        icon: str | None = None,
    ) -> None:
        def guarded() -> None:
            commit_editor(self._window)
            self._context.player.pause()
            try:
                run()
            except SpringlineError as error:
                self._session.worker.refused.emit(str(error))
            self._enable()

        self._context.commands.add(
            key, text, guarded, menu=Menu.LESSON, group=group, tip=tip, keys=keys, icon=icon
        )

    def _enable(self) -> None:
        session, commands = self._session, self._context.commands
        lesson, position = session.document.lesson, session.document.progress.position
        steps, is_writing = len(lesson.steps) if lesson else 0, session.is_writing
        is_teachers = bool(lesson and lesson.is_teachers_copy)
        for key, enabled in {
            "previous_step": position > 0,
            "next_step": position + 1 < steps,
            "restart_step": steps > 0,
            "hand_in": steps > 0 and not is_writing,
            "write_lesson": lesson is None or not (is_teachers or lesson.withholds_answers),
            "add_step": is_writing,
            "step_earlier": is_writing and position > 0,
            "step_later": is_writing and position + 1 < steps,
            "delete_step": is_writing,
            "preview_lesson": is_teachers,
            "hand_out": is_teachers,
        }.items():
            commands[key].setEnabled(enabled)
        commands["preview_lesson"].setChecked(session.is_previewing)
        commands["write_lesson"].setText(
            "&Write a copy of this lesson" if lesson else "&Write a lesson"
        )

    def _move(self, way: int) -> None:
        go_to(self._context, self._window, self._session.document.progress.position + way)

    def _write(self) -> None:
        session, document = self._session, self._session.document
        if document.lesson is None:
            session.open(with_new_lesson(document), session.path, session.source, unsaved=True)
        elif self._context.files.saver.may_discard():
            # Hand-ins of the bundled lesson must not pass for those of its adaptation.
            own_id = new_id() if bundled_lesson(document) else document.lesson.id
            lesson = replace(document.lesson, id=own_id, is_teachers_copy=True)
            copy = replace(document, lesson=lesson, progress=Progress())
            session.open(at_step(copy, document.progress.position), unsaved=True)

    def _steps(self) -> tuple[list[Step], int]:
        document = self._session.document
        assert document.lesson is not None
        return list(document.lesson.steps), document.progress.position

    def _add_step(self) -> None:
        steps, position = self._steps()
        if len(steps) >= MAX_STEPS:
            raise EditError(f"A lesson can have up to {MAX_STEPS} steps.")
        steps.insert(position + 1, new_step(self._session.document))
        self._arrange("Add step", steps, position + 1)

    def _reorder(self, way: int) -> None:
        steps, position = self._steps()
        steps.insert(position + way, steps.pop(position))
        self._arrange("Move step", steps, position + way)

    def _arrange(self, label: str, steps: list[Step], position: int) -> None:
        self._session.rearrange_steps(label, with_steps(self._session.document, steps, position))

    def _delete(self) -> None:
        session, (steps, position) = self._session, self._steps()
        question = f"Delete step {position + 1}? You can undo that until you go to another step."
        if len(steps) == 1:
            question = "Delete the only step? The project will no longer be a lesson."
        if ask(self._window, question, destroy="Delete") is not Answer.DESTROY:
            return
        del steps[position]
        position = max(0, min(position, len(steps) - 1))
        left = with_steps(session.document, steps, position)
        session.rearrange_steps("Delete step", at_step(left, position) if steps else left)

    def _toggle_preview(self) -> None:
        session = self._session
        if may_leave_view(self._context, self._window):
            session.is_previewing = not session.is_previewing
            position = session.document.progress.position
            session.show_state(at_step(replace(session.document, progress=Progress()), position))

    def _hand_out(self) -> None:
        lesson = self._session.document.lesson
        assert lesson is not None
        self._session.worker.submit(
            "hand-out",
            lambda: list(unfinished(lesson)),
            partial(self._save_students_copy, lesson.id),
            task="Checking the lesson",
        )

    def _save_students_copy(self, lesson_id: str, faults: list[str]) -> None:
        session, files, lesson = self._session, self._context.files, self._session.document.lesson
        if not (lesson and lesson.is_teachers_copy and lesson.id == lesson_id):
            return
        if faults:
            text = "\n".join(faults[:_MOST_FAULTS])
            answer = ask(self._window, text, other="Hand out anyway", reject="Keep writing")
            if answer is Answer.REJECT:
                return
        has_answers = any(step.question and step.question.key for step in lesson.steps)
        if has_answers and not lesson.withholds_answers:
            text = (
                "Students will be able to check their answers as they go, so the file contains "
                "the right answers. For homework that you will mark, withhold them."
            )
            answer = ask(self._window, text, accept="Withhold answers", other="Include them")
            if answer is Answer.REJECT:
                return
            if answer is Answer.ACCEPT:
                lesson = replace(lesson, withholds_answers=True)
                session.update_lesson(lesson, session.document.progress)
        kinds = {PROJECT_SUFFIX: "Springline lesson"}
        path = files.choose_destination("Save the students’ copy", lesson.title, kinds)
        if path is None:
            return
        if is_same_file(path, session.path) or path.stem.endswith(TEACHER_ONLY):
            session.worker.refused.emit(
                "That is the name of a teacher’s copy. Choose another name for the students’ copy."
            )
            return
        more = "Give this file to your students."
        more += " Save your own copy too: marking needs it." * session.is_modified
        files.saver.export(path, partial(write_project, students_copy(lesson), path), more)

    def _hand_in(self) -> None:
        from gui.features.lessons.hand_in import HandInDialog

        HandInDialog(self._context, self._window, self._build_tab).open()

    def _mark(self) -> None:
        from gui.features.lessons.marks import mark_hand_ins

        mark_hand_ins(self._context, self._window)
