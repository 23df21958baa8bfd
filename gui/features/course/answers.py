"""Keeps a student's answers while they move between the bundled lessons."""

from core.project.document import Document
from core.project.sources.lessons import BundledLesson, bundled_lesson
from core.wording import quoted
from gui.app.session import Session


class KeptAnswers:
    """In memory only, since the next user of a shared computer must not find them."""

    def __init__(self, session: Session) -> None:
        self._session = session
        self._kept: dict[BundledLesson, Document] = {}

    def open(self, lesson: BundledLesson, fresh: Document) -> None:
        """Show `lesson` as it was left. If it is already on show, it starts again."""
        session, left = self._session, self._session.document
        other = bundled_lesson(left) if session.is_in_course else None
        is_unsaved = session.is_modified and left.progress.has_answers
        kept = self._kept.pop(lesson, None)
        session.open(kept or fresh, unsaved=kept is not None)
        if other and other != lesson and is_unsaved:
            self._kept[other] = left
            session.announced.emit(
                f"Your answers to {quoted(other.title)} are kept until you close Springline."
            )
