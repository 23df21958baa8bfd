"""Which lessons of the course this user has been through."""

from core.project.document import Document
from core.project.sources.lessons import LESSONS, BundledLesson, bundled_lesson
from gui.app.preferences import preferences

_KEY = "course/finished"


def finished_lessons() -> list[BundledLesson]:
    """The most recently finished is last."""
    named = {lesson.name: lesson for lesson in LESSONS}
    return [named[name] for name in str(preferences().value(_KEY, "")).split() if name in named]


def mark_finished(lesson: BundledLesson) -> None:
    others = [each.name for each in finished_lessons() if each != lesson]
    preferences().setValue(_KEY, " ".join([*others, lesson.name]))


def note_position(document: Document) -> None:
    """Reaching the last step of a bundled lesson finishes it."""
    bundled, lesson = bundled_lesson(document), document.lesson
    if bundled and lesson and document.progress.position == len(lesson.steps) - 1:
        mark_finished(bundled)


def forget_progress() -> None:
    preferences().remove(_KEY)


def suggested_lesson() -> BundledLesson:
    """The first unfinished lesson after the one that was finished last."""
    finished = finished_lessons()
    start = LESSONS.index(finished[-1]) if finished else 0
    in_turn = (*LESSONS[start:], *LESSONS[:start])
    return next((lesson for lesson in in_turn if lesson not in finished), LESSONS[0])
