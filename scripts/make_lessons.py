"""Write the lessons of scripts/course to resources/lessons: `python -m scripts.make_lessons`."""

from dataclasses import replace
from pathlib import Path

from scripts.course import further, learning, school

from core.project.document import Document
from core.project.lessons.model import Lesson
from core.project.lessons.navigation import started
from core.project.sources.lessons import LESSONS, BundledLesson
from core.project.storage.project_file import save_project

FOLDER = Path(__file__).resolve().parents[1] / "resources" / "lessons"
_STEPS = school.STEPS | learning.STEPS | further.STEPS


def make(lesson: BundledLesson) -> Document:
    # Fixed ids make the files reproducible.
    numbered = enumerate(_STEPS[lesson.name](), 1)
    steps = tuple(replace(step, id=f"{lesson.name}-{number}") for number, step in numbered)
    # The texts and the answer keys are true only of the data as it comes.
    return started(Lesson(lesson.title, steps, id=lesson.id, locks_data=True))


if __name__ == "__main__":
    FOLDER.mkdir(exist_ok=True)
    for each in LESSONS:
        save_project(make(each), FOLDER / each.file)
