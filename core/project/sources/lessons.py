"""The bundled course: ordinary project files, which scripts/make_lessons.py writes."""

from dataclasses import dataclass
from importlib import resources
from itertools import pairwise

from core.project.document import Document
from core.project.sources.opening import PROJECT_SUFFIX, open_document


@dataclass(frozen=True)
class BundledLesson:
    name: str
    title: str
    # One line on what it teaches.
    hint: str

    @property
    def id(self) -> str:
        return f"course-{self.name}"

    @property
    def file(self) -> str:
        return self.name + PROJECT_SUFFIX

    def open(self) -> Document:
        with resources.as_file(resources.files("resources") / "lessons" / self.file) as path:
            return open_document(path)


@dataclass(frozen=True)
class Track:
    name: str
    title: str
    # Whom it suits.
    hint: str
    lessons: tuple[BundledLesson, ...]


def _lessons(*rows: tuple[str, str, str]) -> tuple[BundledLesson, ...]:
    return tuple(BundledLesson(*row) for row in rows)


TRACKS = (
    Track(
        "school",
        "School statistics",
        "Start here. All you need is the equation of a straight line.",
        _lessons(
            ("residuals", "What is a residual?", "How far each point is from the line"),
            ("least-squares", "The best line", "Find it by eye, then put it to use"),
            ("pen-and-paper", "A line with pen and paper", "Means, Sxx, Sxy and the slope"),
            ("correlation", "Correlation", "What r and R² can and cannot say"),
            ("outlier", "An outlier’s pull", "How one point tilts the line"),
            ("anscombe", "Always look first", "Anscombe’s four data sets with one line"),
            ("straightening", "Straightening a curve", "Logarithms turn growth into a line"),
            ("slope", "How sure is a slope?", "Sample after sample, and an interval"),
        ),
    ),
    Track(
        "learning",
        "How a model learns",
        "Machine learning from the start, with a model you can see.",
        _lessons(
            ("unknown-function", "The unknown function", "Candidate lines, and how to choose"),
            (
                "train-validate",
                "Train, validate, predict",
                "Test a model on rows it has never seen",
            ),
            ("normal-equations", "The normal equations by hand", "Five rows and a 2×2 inverse"),
            ("descent", "Walking downhill", "Gradient descent, step by step"),
            ("learning-rate", "The learning rate", "Too large, too small and just right"),
            ("scaling", "Why scale?", "A flat loss curve can fool you"),
            (
                "batch-and-stochastic",
                "Batch against stochastic",
                "A few careful steps or many quick ones",
            ),
            ("why-descend", "Why descend at all?", "The cost of an exact solver and of descent"),
            ("line-to-plane", "From line to plane", "What a second input changes"),
            ("neuron", "One neuron", "Inputs, weights and a sum"),
            ("numpy", "X, y and w in NumPy", "The whole fit in a few lines of Python"),
        ),
    ),
    Track(
        "further",
        "Going further",
        "When a plain line is not enough. Builds on “How a model learns”.",
        _lessons(
            ("overfitting", "Over- and underfitting", "How much should a curve bend?"),
            ("dependent-columns", "Dependent columns", "Two inputs that say the same thing"),
            ("ridge", "Ridge: calming a curve", "A penalty on large weights"),
            ("lasso", "Lasso: choosing inputs", "Find the few inputs that matter among sixty"),
            ("robust", "Robust losses", "Lines that outliers cannot drag away"),
            ("classification", "Yes or no?", "From a line to a probability"),
            ("threshold", "Two kinds of mistake", "Thresholds and false alarms"),
        ),
    ),
)
LESSONS = tuple(lesson for track in TRACKS for lesson in track.lessons)


def bundled_lesson(document: Document) -> BundledLesson | None:
    """The lesson of the course that `document` is, or was saved from."""
    wanted = document.lesson and document.lesson.id
    return next((lesson for lesson in LESSONS if lesson.id == wanted), None)


def lesson_after(document: Document) -> BundledLesson | None:
    """The next lesson of the course. None after the last, and for any other document."""
    following = dict(pairwise(LESSONS))
    lesson = bundled_lesson(document)
    return following.get(lesson) if lesson else None
