"""Keeps a student's answers while they move between the bundled lessons."""

from core.project.document import Document
from core.project.sources.lessons import BundledLesson, bundled_lesson
from core.wording import quoted
from gui.app.session import Session
from gui.features.files.autosave import Autosave, Slot
from gui.features.files.saving import Saver


class KeptAnswers:
    """Until the window closes, since the next user of a shared computer must not find them."""

    def __init__(self, session: Session, saver: Saver, autosave: Autosave) -> None:
        self._session, self._saver, self._autosave = session, saver, autosave
        self._kept: dict[BundledLesson, tuple[Document, Slot]] = {}

    def open(self, lesson: BundledLesson, fresh: Document) -> None:
        """Show `lesson` as it was left. If it is already on show, it starts again."""
        session, left = self._session, self._session.document
        other = bundled_lesson(left) if session.is_in_course else None
        is_unsaved = session.is_modified and left.progress.has_answers
        document, slot = self._kept.pop(lesson, (fresh, None))
        session.open(document, unsaved=slot is not None)
        if slot:
            self._autosave.adopt(slot)
        if other and other != lesson and is_unsaved:
            if other in self._kept:
                self._kept[other][1].delete()
            self._kept[other] = left, self._autosave.set_aside(left, other.title)
            session.announced.emit(
                f"Your answers to {quoted(other.title)} are kept until you close Springline."
            )

    def may_discard(self) -> bool:
        """Offer to save each lesson's answers. If the user cancels, all are still kept."""
        kept = list(self._kept.items())
        if not all(self._saver.offer_to_save(left, lesson.title) for lesson, (left, _) in kept):
            return False
        while self._kept:
            self._kept.popitem()[1][1].delete()
        return True
