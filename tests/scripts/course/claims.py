"""Checks what a bundled step says against numbers that a test has worked out."""

import re
from contextlib import contextmanager
from dataclasses import replace
from functools import cached_property

import numpy as np

from core.project.analysis import Analysis
from core.project.lessons.answers import is_right, key_text
from core.project.lessons.goals import check_goal
from core.project.sources.lessons import LESSONS

CODE = re.compile(r"```\n(.*?)```", re.DOTALL)
_WORDS = "three four five six seven eight nine ten eleven twelve".split()  # noqa: SIM905
# Digits after ^ or _ are a power or an index, unless they are in braces.
_NUMBER = re.compile(rf"(?<![\w^.\[])−?\d+(?:\.\d+)?|\b(?:{'|'.join(_WORDS)})\b", re.IGNORECASE)


def snapshot(document):
    return Analysis().snapshot(document)


def fit(document, **spec):
    return snapshot(replace(document, spec=replace(document.spec, **spec))).result


def run(document, **settings):
    """The state at the end of a descent with these settings changed."""
    changed = replace(document, settings=replace(document.settings, **settings), step=10**9)
    return snapshot(changed).training_state


def columns(document):
    return [document.table[name].values for name in document.spec.columns]


def correlation(document):
    return np.corrcoef(*columns(document))[0, 1]


def residuals(document):
    x, y = columns(document)
    return y - np.polynomial.polynomial.polyval(x, fit(document).coefficients)


class Claims:
    def __init__(self, step):
        self.step, self.setup, self.outcome = step, step.setup, step.outcome
        question = step.question
        asked = (question.prompt, key_text(question).split(" ±")[0]) if question else ()
        text = " ".join([step.text, *asked, question.explanation if question else ""])
        self.unchecked = set(
            _NUMBER.findall(CODE.sub("", text).replace("^{-1}", "").replace(" -", " −").lower())
        )
        self.numbers = frozenset(self.unchecked)
        self.has_unchecked_key = bool(question and question.key)

    @cached_property
    def before(self):
        return fit(self.setup)

    @cached_property
    def after(self):
        return fit(self.outcome)

    def says(self, *values):
        """Each value is in the step's text, to the digits that are written."""
        for value in values:
            found = {text for text in self.numbers if _rounds_to(value, text)}
            assert found, f"{self.step.id} does not say {value}: {sorted(self.numbers)}"
            self.unchecked -= found

    def answer(self, value):
        assert is_right(self.step.question, f"{value:.9f}"), (self.step.id, value)
        self.says(value)
        self.has_unchecked_key = False

    def chooses(self, words, because):
        assert words in key_text(self.step.question) and because, self.step.id
        self.has_unchecked_key = False

    def goal_limits(self):
        self.says(self.step.question.goals[0].value)

    def is_met_by(self, state):
        return check_goal(self.step, state).is_met


@contextmanager
def lesson(name):
    """The `Claims` of each step. On leaving, every number and key must have been checked."""
    (bundled,) = (each for each in LESSONS if each.name == name)
    steps = [Claims(step) for step in bundled.open().lesson.steps]
    yield steps
    left = {each.step.id: each.unchecked for each in steps if each.unchecked}
    assert not left, left
    keys = [each.step.id for each in steps if each.has_unchecked_key]
    assert not keys, keys


def _rounds_to(value, text):
    if text in _WORDS:
        return round(value) == _WORDS.index(text) + 3
    written, decimals = float(text.replace("−", "-")), len(text.partition(".")[2])
    return abs(value - written) <= 0.5 * 10**-decimals + 1e-9
