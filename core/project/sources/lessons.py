"""The bundled lessons: ordinary project files, which scripts/make_lessons.py writes."""

from dataclasses import dataclass
from importlib import resources

from core.project.document import Document
from core.project.sources.opening import PROJECT_SUFFIX, open_document
from core.project.sources.samples import EXAMPLE


@dataclass(frozen=True)
class Lesson:
    name: str
    title: str
    # One line on what it teaches.
    hint: str

    @property
    def file(self) -> str:
        return self.name + PROJECT_SUFFIX

    def open(self) -> Document:
        with resources.as_file(resources.files("resources") / "lessons" / self.file) as path:
            return open_document(path)


LESSONS = (
    Lesson("normal-equations", "The normal equations by hand", "Five rows and a 2×2 inverse"),
    Lesson("line-to-plane", "From line to plane", "What a second input changes"),
    Lesson("learning-rate", "A rate too large and too small", "Diverge, crawl, then converge"),
    Lesson("scaling", "Why scale?", "A flat loss curve that is far from the minimum"),
    Lesson("batch-and-stochastic", "Batch against stochastic", "Sure steps or many quick ones"),
    Lesson("why-descend", "Why descend at all?", "What an exact solve and an epoch cost"),
    Lesson("outlier", "An outlier’s pull", "How one point tilts the line"),
    Lesson("dependent-columns", "Dependent columns", "Two inputs that say the same thing"),
    Lesson("anscombe", "Anscombe’s quartet", "Four data sets with one line"),
    Lesson("overfitting", "Over- and underfitting", "Choose a degree with held-out rows"),
)


def bundled_lesson(document: Document) -> Lesson | None:
    """The lesson of the course that `document` is, or was saved from."""
    titled = (lesson for lesson in LESSONS if lesson.title == document.title)
    return next(titled, None) if document.view.get(EXAMPLE) else None


def lesson_after(document: Document) -> Lesson | None:
    """The next lesson of the course. None after the last, and for any other document."""
    following = dict(zip(LESSONS, LESSONS[1:], strict=False))
    lesson = bundled_lesson(document)
    return following.get(lesson) if lesson else None
