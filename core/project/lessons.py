"""The bundled lessons: ordinary project files, which scripts/make_lessons.py writes."""

from dataclasses import dataclass
from importlib import resources

from core.project.document import Document
from core.project.opening import PROJECT_SUFFIX, open_document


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


LESSONS: tuple[Lesson, ...] = ()
